//! The binary, used from outside. The tests share one executable, because linking is most of their build time.

mod bad_input;
mod books;
#[cfg(unix)]
mod cluster;
mod commands;
#[cfg(unix)]
mod engines;
mod exact;
mod games;
mod library;
mod matches;
mod notebook_errors;
mod notebook_queries;
mod notebooks;
mod own_game;
mod pages;
mod play;
mod reference;
mod replay;
mod statistics;
mod storage;
mod support;
mod sweeps;
mod tuning;

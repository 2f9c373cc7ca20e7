//! A lab for game AI: thousands of games on every core, with honest statistics and charts.
//!
//! Most people use the `plylab` command. This library is that command, [`run`], and what it is built on: the [`Game`]
//! and [`Agent`] traits, and the built-in [`games`].
//!
//! ```
//! use plylab::games::connect4::{Column, Connect4};
//! use plylab::{Game, Rng, Seat, Turn};
//!
//! let game: Connect4 = plylab::configure("")?;
//! let mut board = game.start(&mut Rng::new(1));
//! game.play(&mut board, Column::ALL[3]);
//! assert_eq!(game.turn(&board), Turn::Seat(Seat::SECOND));
//! plylab::check_conformance(&game, 10)?;
//! # Ok::<(), plylab::Error>(())
//! ```

mod agents;
mod arena;
mod cli;
mod engines;
pub mod games;
mod input;
mod notebook;
mod report;
mod rules;
mod spec;
mod stats;
mod store;
mod studies;
#[cfg(test)]
mod testing;

pub use arena::{Registry, configure};
pub use cli::run;
pub use input::{Cell, Error, ErrorKind, Input, Result, Table};
pub use rules::{
    Agent, AgentKind, BuiltInBook, Context, Counter, Counters, Effort, Evaluation, Fate, Feature, Game, Ink, MoveValue,
    Outcome, PerfectInformation, Picture, Point, Pruner, PruningRule, Rng, Score, Seat, Solution, Solver, SolverKind,
    Square, Stop, Turn, WeightSet, Weights, WinInOne, Worth, check_conformance, grid_diagram,
};
pub use spec::{Setting, Settings, Value};

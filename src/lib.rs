//! A lab for game AI.
#![allow(dead_code, unused_imports)]

mod agents;
mod arena;
pub mod games;
mod input;
mod rules;
mod spec;
#[cfg(test)]
mod testing;

pub use arena::{Registry, configure};
pub use input::{Cell, Error, ErrorKind, Input, Result, Table};
pub use rules::{
    Agent, AgentKind, BuiltInBook, Context, Counter, Counters, Evaluation, Feature, Game, Ink, MoveValue, Outcome,
    PerfectInformation, Picture, Point, Pruner, PruningRule, Rng, Score, Seat, Square, Stop, Turn, WeightSet, Weights,
    WinInOne, Worth, check_conformance, grid_diagram,
};
pub use spec::{Setting, Settings, Value};

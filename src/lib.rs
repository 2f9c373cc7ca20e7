//! A lab for game AI.

mod agents;
mod arena;
mod cli;
pub mod games;
mod input;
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

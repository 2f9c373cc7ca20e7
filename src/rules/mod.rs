//! The [`Game`] and [`Agent`] traits, and all that can be done with the rules alone.

mod agent;
mod conformance;
mod context;
mod evaluation;
mod fault;
mod game;
mod grid;
mod notation;
mod perft;
mod picture;
mod pruning;
mod random;
mod solver;
mod turn;

pub(crate) use agent::Recipe;
pub use agent::{Agent, AgentKind, MoveValue, Worth};
pub use conformance::check_conformance;
pub(crate) use context::MAX_COUNTERS;
pub use context::{Context, Counter, Counters, Stop};
pub use evaluation::{Evaluation, Feature, WeightSet, Weights};
pub(crate) use evaluation::{MAX_EVALUATION, MAX_FEATURES, feature_values};
pub(crate) use fault::{Fault, FaultKind, Link, Trouble};
pub use game::{BuiltInBook, Game, PerfectInformation, WinInOne};
pub(crate) use game::{after, mirrored_lines, winning_move};
pub use grid::{Square, grid_diagram};
pub(crate) use notation::{find_move, line_text, move_text, parse_line, parse_move};
pub(crate) use perft::perft;
pub(crate) use picture::Shape;
pub use picture::{Ink, Picture, Point};
pub use pruning::{Pruner, PruningRule};
pub use random::Rng;
pub(crate) use random::mix;
pub(crate) use solver::{Bracket, SolverInfo, why_unsolvable};
pub use solver::{Effort, Fate, Solution, Solver, SolverKind};
pub(crate) use turn::{MAX_SEATS, PLY_LIMIT};
pub use turn::{Outcome, Score, Seat, Turn};

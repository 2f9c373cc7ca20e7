//! The [`Game`] and [`Agent`] traits, and the utilities that need only a game's rules.

mod agent;
mod clock;
mod conformance;
mod context;
mod counters;
mod game;
mod grid;
mod hash_key;
mod node_budget;
mod notation;
mod panic_guard;
mod perft;
mod picture;
mod position;
mod pruning;
mod rng;
mod search_report;
mod solver;
mod turn;
mod weight_settings;
mod weights;

pub use agent::{Agent, AgentKind, MoveValue};
pub(crate) use agent::{AgentCache, Preset, Recipe};
pub(crate) use clock::{GameClock, TimeControl};
pub(crate) use conformance::check_basics;
pub use conformance::check_conformance;
pub use context::Context;
pub(crate) use context::Limits;
pub(crate) use counters::MAX_COUNTERS;
pub use counters::{Counter, Counters};
pub use game::{BuiltInBook, Game, PerfectInformation, WinInOne};
pub(crate) use game::{
    MoveCounts, Outside, after, feature_values, legal_moves, mirrored_lines, plain_playout, winning_move,
};
pub(crate) use grid::winning_line;
pub use grid::{Square, grid_diagram};
pub(crate) use hash_key::KeyHasher;
pub use hash_key::hash_key;
pub(crate) use node_budget::NodeBudget;
pub(crate) use notation::{find_move, line_text, move_text, parse_move, split_moves};
pub(crate) use panic_guard::{
    abandon, catch_panic, check_notation, check_record, contain_panic, describe_position, explain_panic,
};
pub(crate) use perft::perft;
pub use picture::{Ink, Picture, Point};
pub(crate) use picture::{Overlay, Shape};
pub(crate) use position::{Position, position_class, state_after};
pub use pruning::{Dial, Pruner, PruningRule};
pub use rng::Rng;
pub(crate) use rng::mix;
pub use search_report::Worth;
pub(crate) use search_report::{CutCheck, MoveReport, SearchCounts, TreeRow};
pub(crate) use solver::{GameValue, Solution, Solver, SolverInfo, SolverKind};
pub(crate) use turn::{MAX_SEATS, PLY_LIMIT};
pub use turn::{Outcome, Score, Seat, Turn};
pub use weights::{Evaluation, Feature, WeightSet, Weights};
pub(crate) use weights::{MAX_EVALUATION, MAX_FEATURES, MAX_PLANES};

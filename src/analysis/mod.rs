//! Examining positions outside a match: analysis, solving, test positions and interactive play.

mod analyze;
mod branches;
mod interactive_game;
mod move_choices;
mod observe;
mod refutation;
mod search_evidence;
mod served_agent;
mod snapshot;
mod solve;
mod test_positions;

pub(crate) use analyze::{Analysis, AnalyzedMove, analyze};
pub(crate) use branches::{Branch, branches};
pub(crate) use interactive_game::{GameInProgress, InteractiveGame};
pub(crate) use move_choices::{Choice, ChoiceWork};
pub(crate) use observe::{Observed, observe};
pub(crate) use refutation::{Refutation, RefutationWork};
pub(crate) use search_evidence::{CheckedSearch, CutWork, SearchTree};
pub(crate) use served_agent::{MoveRequest, Reply, ServedAgent, ServedPlayer};
pub(crate) use snapshot::{Snapshot, movetext, replay};
pub(crate) use solve::{SolveWork, Solved, SolverLimits};
pub(crate) use test_positions::{Oracle, PositionSampler, PositionSource, SampledGame, TestPosition};

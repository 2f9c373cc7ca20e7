//! Depth-first search for two seats without chance: `minimax` and `alphabeta`.
//!
//! Both share one root, which deepens, keeps the budget and breaks ties. So with the same weights and no lossy
//! switch, they play the same moves.

mod alphabeta;
mod minimax;
mod prune;
mod root;
mod table;
#[cfg(test)]
mod tests;
mod value;

use self::alphabeta::AlphaBeta;
use self::minimax::Minimax;
pub(crate) use self::prune::pruning_rules;
use self::root::Searcher;
use super::budget::Budget;
use super::ties::Ties;
use crate::rules::{AgentKind, Game, PerfectInformation, Weights};
use crate::spec::Setting;

pub(super) fn minimax<G: PerfectInformation>() -> AgentKind<G> {
    AgentKind::new(
        "minimax",
        "the full tree: the plain reference that `alphabeta` equals in value",
        |game, settings| Ok(Searcher::new(game, settings, Minimax::new())),
    )
    .with_settings(|game| settings(game, Vec::new()))
    .unless(objection)
}

pub(super) fn alphabeta<G: PerfectInformation>() -> AgentKind<G> {
    AgentKind::new("alphabeta", "the values of `minimax`, fast, with optional lossy pruning", |game, settings| {
        Ok(Searcher::new(game, settings, AlphaBeta::new(game, settings)))
    })
    .with_settings(|game| settings(game, AlphaBeta::settings(game)))
    .unless(objection)
}

fn settings<G: Game>(game: &G, own: Vec<Setting>) -> Vec<Setting> {
    let discount = Setting::real("discount", 0.9, 0.01..=1.0, "below 1, wins come sooner and losses later");
    [Budget::settings(4, "budget: plies to look ahead"), own, vec![Ties::setting(), discount], Weights::settings(game)]
        .concat()
}

fn objection<G: Game>(game: &G) -> Option<&'static str> {
    match (game.has_chance(), game.seats()) {
        (true, _) => Some("it cannot search through dice"),
        (_, 2) => None,
        _ => Some("it needs exactly two seats"),
    }
}

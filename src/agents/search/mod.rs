//! Depth-first search for two seats without chance: `minimax` and `alphabeta`.
//!
//! Both use the same root code for iterative deepening, limits and tie-breaking. With the same weights and no lossy
//! setting, they play the same moves.

mod alphabeta;
mod forward_pruning;
mod inspection;
mod margins;
mod minimax;
mod move_ordering;
mod observer;
mod proofs;
mod root;
mod search_state;
mod selective;
mod tablebase;
mod techniques;
#[cfg(test)]
mod tests;
mod time_management;
mod transposition_table;

use std::sync::Arc;

use self::alphabeta::AlphaBeta;
pub(super) use self::forward_pruning::Pruning;
pub(crate) use self::forward_pruning::pruning_rules;
use self::inspection::AlphaBetaAgent;
use self::margins::{NODES_PER_POSITION, SearchSamples};
use self::minimax::Minimax;
use self::proofs::{Proofs, proof_settings};
use self::root::SearchAgent;
pub(super) use self::search_state::SearchState;
use self::tablebase::{TABLEBASE, Tablebase};
pub(crate) use self::techniques::lossy_techniques;
use self::techniques::{NodeCuts, exact_settings, selective_settings};
use self::time_management::TimeManager;
use super::limits::search_settings;
use crate::base::Result;
use crate::evaluation::{EVAL, Evaluator};
use crate::rules::{Agent, AgentCache, AgentKind, Game, PerfectInformation, Recipe};
use crate::solver::why_unsolvable;
use crate::spec::{Setting, Settings, Value, resolve};

pub(super) fn minimax<G: PerfectInformation>() -> AgentKind<G> {
    AgentKind::with_cache(
        "minimax",
        "plain full-width search, which gives the same values as `alphabeta`",
        |game, settings, cache| {
            let evaluator = Evaluator::from_settings(game, settings, cache)?;
            SearchAgent::new(game, settings, Minimax { stack: Vec::new() }, evaluator)
        },
    )
    .with_settings(|game| settings(game, Vec::new()))
    .unless(why_unsolvable)
}

pub(super) fn alphabeta<G: PerfectInformation>() -> AgentKind<G> {
    AgentKind::from_recipe(
        "alphabeta",
        "alpha-beta search: the same values as `minimax` but faster, with optional lossy pruning",
        Recipe::Built(Arc::new(build_alphabeta)),
    )
    .with_settings(alphabeta_settings)
    .unless(why_unsolvable)
}

fn alphabeta_settings<G: Game>(game: &G) -> Vec<Setting> {
    let pruning = Pruning::<G::Move>::settings(game, game.default_pruning());
    let search = [pruning, exact_settings(), selective_settings(game), proof_settings(), vec![TimeManager::setting()]];
    tablebase::exclude_later(settings(game, [vec![tablebase::setting()], search.concat()].concat()))
}

fn build_alphabeta<G: PerfectInformation>(
    game: &G,
    settings: &Settings,
    cache: &AgentCache,
) -> Result<Box<dyn Agent<G>>> {
    if settings.is_on(TABLEBASE) {
        return Ok(Box::new(Tablebase::new(game, cache)?));
    }
    let evaluator = Evaluator::from_settings(game, settings, cache)?;
    let mut cuts = NodeCuts::new(settings, evaluator.weights());
    if settings.is_on("probcut") || settings.optional_text("reverse_futility_margin").is_some() {
        let plain = sampling_settings(game, settings)?;
        let collect =
            || SearchSamples::collect(game, AlphaBeta::new(game, &plain, NodeCuts::default(), None), evaluator.clone());
        cache.get(plain.to_spec_text(""), collect).fit(settings, &mut cuts);
    }
    let tree = AlphaBeta::new(game, settings, cuts, Proofs::new(game, settings));
    Ok(Box::new(AlphaBetaAgent(SearchAgent::new(game, settings, tree, evaluator)?)))
}

/// The search that margins are fitted to: the default one, with the agent's evaluation, pruning rules and extensions.
fn sampling_settings<G: Game>(game: &G, settings: &Settings) -> Result<Settings> {
    let (mut plain, _) = resolve("alphabeta", &alphabeta_settings(game), &[])?;
    plain.insert("nodes", Value::Integer(NODES_PER_POSITION as i64));
    let of_rules = Pruning::<G::Move>::settings(game, "none");
    for (name, value) in settings.iter() {
        if name.starts_with("w.")
            || name == EVAL
            || name.starts_with("quiescence")
            || name.starts_with("extensions")
            || of_rules.iter().any(|setting| setting.name() == name)
        {
            plain.insert(name, value.clone());
        }
    }
    Ok(plain)
}

fn settings<G: Game>(game: &G, own: Vec<Setting>) -> Vec<Setting> {
    search_settings(game, 4, "budget: plies to look ahead", own)
}

/// `alphabeta:ties=first` at `depth`, for another agent to fall back on.
pub(super) fn plain_alphabeta<G: PerfectInformation>(game: &G, depth: i64) -> Result<Box<dyn Agent<G>>> {
    let (mut settings, _) = resolve("alphabeta", &alphabeta_settings(game), &[])?;
    settings.insert("depth", Value::Integer(depth));
    settings.insert("ties", Value::Text("first".into()));
    build_alphabeta(game, &settings, &AgentCache::default())
}

//! `alphabeta:tablebase=on`, which looks its moves up in a table of every position, and never searches.

use std::sync::Arc;

use parking_lot::Mutex;

use super::proofs::SOLVER_BYTES;
use super::techniques::switch;
use crate::base::{Error, Result, Stop};
use crate::rules::{
    Agent, AgentCache, Context, Game, MoveValue, NodeBudget, PerfectInformation, Rng, Solver, legal_moves,
};
use crate::solver::{generic_solver, solve_each_move};
use crate::spec::Setting;

pub(super) const TABLEBASE: &str = "tablebase";
const MAX_POSITIONS: u64 = 1_000_000;

pub(super) fn setting() -> Setting {
    switch(TABLEBASE, "solve every position before the first game, and play perfectly without a search")
}

/// Makes the settings that follow `tablebase` apply only while it is off.
pub(super) fn exclude_later(settings: Vec<Setting>) -> Vec<Setting> {
    let own = settings.iter().position(|setting| setting.name() == TABLEBASE).unwrap_or(settings.len());
    let excluded = |setting: Setting| setting.only_when("needs `tablebase=off`", |earlier| !earlier.is_on(TABLEBASE));
    let each = settings.into_iter().enumerate();
    each.map(|(index, setting)| if index > own { excluded(setting) } else { setting }).collect()
}

/// A solver that has solved every position. All threads share it.
pub(super) struct Tablebase<G>(Arc<Mutex<Box<dyn Solver<G>>>>);

impl<G: Game> Tablebase<G> {
    pub fn new(game: &G, cache: &AgentCache) -> Result<Self> {
        let solve_all = || {
            let mut solver = (generic_solver().build)(SOLVER_BYTES);
            let mut budget = NodeBudget::new(MAX_POSITIONS, &Stop::new());
            solver.survey(game, &game.start(&mut Rng::new(0)), &mut budget).map(|_| Arc::new(Mutex::new(solver)))
        };
        Option::clone(&cache.get(TABLEBASE.into(), solve_all)).map(Self).ok_or_else(|| {
            let message =
                format!("`tablebase` needs position keys and at most a million positions, unlike {}", G::NAME);
            Error::bad_input(message).with_help("solver=on solves the end of a game")
        })
    }
}

impl<G: PerfectInformation> Agent<G> for Tablebase<G> {
    fn choose(&mut self, game: &G, state: &G::State, context: &mut Context) -> G::Move {
        let solution = self.0.lock().solve(game, state, &mut NodeBudget::new(u64::MAX, context.stop()));
        context.add_nodes(1);
        context.report.worth = solution.as_ref().map(|solution| solution.game_value.worth(solution.plies));
        // Only an interruption leaves a position unsolved.
        solution.map_or_else(|| legal_moves(game, state)[0], |solution| solution.best)
    }

    fn analyze(&mut self, game: &G, state: &G::State, context: &mut Context) -> Vec<MoveValue<G::Move>> {
        solve_each_move(&mut **self.0.lock(), game, state, u64::MAX, context)
    }
}

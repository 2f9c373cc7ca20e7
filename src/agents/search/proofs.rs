//! How `alphabeta` uses a solver: after each iteration, or as a table of every position.

use std::sync::Arc;

use parking_lot::Mutex;

use super::techniques::{dial, switch};
use crate::base::{Error, Result, Stop};
use crate::rules::{AgentCache, Game, GameValue, NodeBudget, Rng, Solution, Solver, Turn, after};
use crate::solver::{generic_solver, solver_for};
use crate::spec::{Setting, Settings};

const SOLVER_BYTES: usize = 64 << 20;
const MAX_TABLEBASE_POSITIONS: u64 = 1_000_000;

pub(super) fn proof_settings() -> Vec<Setting> {
    let effort = Setting::real("solver_effort", 0.2, 0.01..=100.0, "the solver's nodes for each node of the search");
    vec![
        switch("solver", "run the solver after each iteration, and play a win or saving move that it proves"),
        dial("solver", effort),
        switch("tablebase", "solve every position before the first game, and play perfectly"),
    ]
}

/// A solver that has solved every position, unless there were too many. All threads share it.
type Tablebase<G> = Mutex<Option<Box<dyn Solver<G>>>>;

pub(super) enum Proofs<G: Game> {
    Solver { solver: Box<dyn Solver<G>>, effort: f64 },
    Tablebase(Arc<Tablebase<G>>),
}

impl<G: Game> Proofs<G> {
    /// `None` if the settings ask for no proofs.
    pub fn new(game: &G, settings: &Settings, cache: &AgentCache) -> Result<Option<Self>> {
        if !settings.is_on("tablebase") {
            let with_effort = |effort| Self::Solver { solver: (solver_for(game).build)(SOLVER_BYTES), effort };
            return Ok(settings.optional_real("solver_effort").map(with_effort));
        }
        let tablebase = cache.get("tablebase".into(), || tablebase(game));
        if tablebase.lock().is_none() {
            let message =
                format!("`tablebase` needs position keys and at most a million positions, unlike {}", G::NAME);
            return Err(Error::bad_input(message).with_help("solver=on solves the end of a game"));
        }
        Ok(Some(Self::Tablebase(tablebase)))
    }

    pub fn new_game(&mut self) {
        if let Self::Solver { solver, .. } = self {
            solver.forget();
        }
    }

    /// Whether the solver's results from earlier moves can change this one.
    pub fn has_memory(&self) -> bool {
        matches!(self, Self::Solver { .. })
    }

    /// A move to play without searching further, after an iteration that took `nodes` to choose `chosen`.
    pub fn at_root(
        &mut self,
        game: &G,
        state: &G::State,
        (chosen, nodes): (G::Move, u64),
        budget: &mut NodeBudget,
    ) -> Option<Solution<G::Move>> {
        /// Enough to find again the proof of the previous move, which the solver has stored.
        const MIN_NODES: u64 = 64;
        let (solver, nodes) = match self {
            Self::Solver { solver, effort } => (solver, MIN_NODES.max((nodes as f64 * *effort) as u64)),
            Self::Tablebase(tablebase) => {
                return tablebase.lock().as_mut()?.solve(game, state, &mut NodeBudget::new(u64::MAX, &Stop::new()));
            }
        };
        let solution = budget.within(nodes, |budget| solver.solve(game, state, budget))?;
        let child = after(game, state, chosen);
        // Short of a win, the search is better at finding a move that the opponent may answer badly.
        let may_search_on = match (solution.game_value, game.turn(state), game.turn(&child)) {
            (GameValue::Draw, Turn::Seat(mover), Turn::Seat(_)) => {
                budget.within(nodes, |budget| solver.secures(game, &child, mover, GameValue::Draw, budget))
                    == Some(true)
            }
            (value, ..) => value == GameValue::Loss,
        };
        (!may_search_on).then_some(solution)
    }
}

fn tablebase<G: Game>(game: &G) -> Tablebase<G> {
    let mut solver = (generic_solver().build)(SOLVER_BYTES);
    let mut budget = NodeBudget::new(MAX_TABLEBASE_POSITIONS, &Stop::new());
    Mutex::new(solver.survey(game, &game.start(&mut Rng::new(0)), &mut budget).map(|_| solver))
}

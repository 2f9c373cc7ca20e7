//! How `alphabeta` uses a solver after each iteration.

use super::techniques::{dial, switch};
use crate::rules::{Game, GameValue, NodeBudget, Solution, Solver, Turn, after};
use crate::solver::solver_for;
use crate::spec::{Setting, Settings};

pub(super) const SOLVER_BYTES: usize = 64 << 20;

pub(super) fn proof_settings() -> Vec<Setting> {
    let effort = Setting::real("solver_effort", 0.2, 0.01..=100.0, "the solver's nodes for each node of the search");
    vec![
        switch("solver", "run the solver after each iteration, and play a win or saving move that it proves"),
        dial("solver", effort),
    ]
}

pub(super) struct Proofs<G: Game> {
    solver: Box<dyn Solver<G>>,
    effort: f64,
}

impl<G: Game> Proofs<G> {
    /// `None` if the settings ask for no proofs.
    pub fn new(game: &G, settings: &Settings) -> Option<Self> {
        let effort = settings.optional_real("solver_effort")?;
        Some(Self { solver: (solver_for(game).build)(SOLVER_BYTES), effort })
    }

    pub fn new_game(&mut self) {
        self.solver.forget();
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
        let nodes = MIN_NODES.max((nodes as f64 * self.effort) as u64);
        let solver = &mut self.solver;
        let solution = budget.within(nodes, |budget| solver.solve(game, state, budget))?;
        // Short of a win, the search is better at finding a move that the opponent may answer badly.
        let may_search_on = match (solution.game_value, game.turn(state)) {
            (GameValue::Draw, Turn::Seat(mover)) => {
                let child = after(game, state, chosen);
                let holds = |budget: &mut _| solver.secures(game, &child, mover, GameValue::Draw, budget);
                matches!(game.turn(&child), Turn::Seat(_)) && budget.within(nodes, holds) == Some(true)
            }
            (value, _) => value == GameValue::Loss,
        };
        (!may_search_on).then_some(solution)
    }
}

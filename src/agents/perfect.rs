//! `perfect`: plays the exact solver's move, and falls back on `alphabeta` when the solver runs out of nodes.

use super::limits::MAX_DEPTH;
use super::search;
use crate::base::Result;
use crate::rules::{Agent, AgentKind, Context, Counter, MoveValue, NodeBudget, PerfectInformation, Solver};
use crate::solver::{solve_each_move, solver_for, why_unsolvable};
use crate::spec::{Setting, Settings};

pub(crate) const UNSOLVED: Counter =
    Counter::new("unsolved", "moves that `perfect` could not solve, and played with `alphabeta`");

pub(super) fn kind<G: PerfectInformation>() -> AgentKind<G> {
    let about = "the exact solver's move, or that of `alphabeta` where the solver finds none";
    AgentKind::new("perfect", about, Perfect::new)
        .with_settings(|game: &G| {
            let nodes = solver_for(game).info.budgets.play as i64;
            vec![
                Setting::integer(
                    "nodes",
                    nodes,
                    1..=1_000_000_000_000,
                    "the maximum number of positions to search per move",
                ),
                Setting::integer("table_mb", 256, 1..=1 << 20, "the solver's memory limit in megabytes"),
                Setting::integer("fallback_depth", 4, 1..=MAX_DEPTH.into(), "the depth of `alphabeta` when unsolved"),
            ]
        })
        .with_counters(&[UNSOLVED])
        .unless(why_unsolvable)
}

struct Perfect<G: PerfectInformation> {
    solver: Box<dyn Solver<G>>,
    nodes: u64,
    fallback: Box<dyn Agent<G>>,
}

impl<G: PerfectInformation> Perfect<G> {
    fn new(game: &G, settings: &Settings) -> Result<Self> {
        Ok(Self {
            solver: (solver_for(game).build)((settings.integer("table_mb") as usize) << 20),
            nodes: settings.integer("nodes") as u64,
            fallback: search::plain_alphabeta(game, settings.integer("fallback_depth"))?,
        })
    }
}

impl<G: PerfectInformation> Agent<G> for Perfect<G> {
    fn new_game(&mut self) {
        self.fallback.new_game();
    }

    fn has_memory(&self) -> bool {
        self.fallback.has_memory()
    }

    fn choose(&mut self, game: &G, state: &G::State, context: &mut Context) -> G::Move {
        let mut budget = NodeBudget::new(self.nodes, context.stop());
        self.solver.forget();
        let solution = self.solver.solve(game, state, &mut budget);
        context.add_nodes(budget.nodes().max(1));
        solution.map(|solution| solution.best).unwrap_or_else(|| {
            context.count(UNSOLVED.name, 1);
            self.fallback.choose(game, state, context)
        })
    }

    fn analyze(&mut self, game: &G, state: &G::State, context: &mut Context) -> Vec<MoveValue<G::Move>> {
        self.solver.forget();
        solve_each_move(&mut *self.solver, game, state, self.nodes, context)
    }
}

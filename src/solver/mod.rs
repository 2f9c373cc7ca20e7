//! Exact solving for two-seat games without chance.

mod bounds;
mod generic;
#[cfg(test)]
mod tests;

pub(crate) use bounds::Bounds;

use self::generic::GenericSolver;
use crate::rules::{
    Context, Game, GameValue, MoveValue, NodeBudget, PerfectInformation, Solver, SolverKind, Turn, after,
};

/// The game's own solver, or else the generic one.
pub(crate) fn solver_for<G: Game>(game: &G) -> SolverKind<G> {
    game.solver().unwrap_or_else(generic_solver)
}

pub(crate) fn generic_solver<G: Game>() -> SolverKind<G> {
    SolverKind::new(|bytes| Box::new(GenericSolver::new(bytes)))
}

/// Why no solver suits `game`, if none does.
pub(crate) fn why_unsolvable<G: Game>(game: &G) -> Option<&'static str> {
    match (game.has_chance(), game.seats()) {
        (true, _) => Some("it does not support games with dice"),
        (_, 2) => None,
        _ => Some("it needs exactly two seats"),
    }
}

/// All moves share the `nodes`. Moves that are not solved within them are omitted.
pub(crate) fn solve_each_move<G: PerfectInformation>(
    solver: &mut dyn Solver<G>,
    game: &G,
    state: &G::State,
    nodes: u64,
    context: &Context,
) -> Vec<MoveValue<G::Move>> {
    let mut moves = Vec::new();
    let mut budget = NodeBudget::new(nodes, context.stop());
    game.ordered_moves(state, &mut moves);
    let value = |mv| {
        let child = after(game, state, mv);
        let before = budget.nodes();
        let (sign, plies, reply) = match game.turn(&child) {
            Turn::Over(outcome) => (GameValue::of(outcome, context.seat()).sign(), Some(0), None),
            turn => {
                let solution = solver.solve(game, &child, &mut budget)?;
                let side = if turn == Turn::Seat(context.seat()) { 1 } else { -1 };
                (side * solution.game_value.sign(), solution.plies, Some(solution.best))
            }
        };
        let worth = GameValue::of_sign(sign).worth(plies.map(|plies| plies + 1));
        Some(MoveValue::new(mv, worth, budget.nodes() - before).followed_by(reply))
    };
    moves.into_iter().filter_map(value).collect()
}

//! The [`Solver`] for Connect6, which wraps the threat-space search.

use super::Connect6;
use super::board::Board;
use super::forced_win::{ForcedWin, ThreatSearch};
use crate::rules::{GameValue, NodeBudget, Seat, Solution, Solver, SolverKind, Square};

pub(super) fn kind() -> SolverKind<Connect6> {
    SolverKind::new(|bytes| Box::new(ThreatSearch::new(bytes)))
        .with_budgets(1_000, 20_000, 5_000_000)
        .finding_only_wins()
}

impl Solver<Connect6> for ThreatSearch {
    fn forget(&mut self) {
        self.clear();
    }

    fn solve(&mut self, game: &Connect6, board: &Board, budget: &mut NodeBudget) -> Option<Solution<Square>> {
        let ForcedWin { winner, plies, best } =
            self.forced_win(&game.geometry, board, &[Seat::FIRST, Seat::SECOND], budget)?;
        Some(Solution::new(if winner == board.mover() { GameValue::Win } else { GameValue::Loss }, Some(plies), best))
    }

    fn secures(
        &mut self,
        game: &Connect6,
        board: &Board,
        seat: Seat,
        _: GameValue,
        budget: &mut NodeBudget,
    ) -> Option<bool> {
        self.forced_win(&game.geometry, board, &[seat], budget).map(|_| true)
    }
}

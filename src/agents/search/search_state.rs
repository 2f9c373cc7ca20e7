//! The state that all nodes of a search share, and its scale of values: evaluations in the middle, and wins and losses
//! at the ends.

use std::ops::Range;

use crate::evaluation::Evaluator;
use crate::rules::{Game, MAX_EVALUATION, NodeBudget, Outcome, SearchCounts, Seat, Turn, Worth};

/// The value of a position for one seat. Its negative is the value for the other seat.
pub(crate) type Value = i32;

pub(super) const WIN: Value = 1_000_000_000;
pub(super) const INFINITE: Value = WIN + 1;

#[inline(always)]
pub(super) fn is_decisive(value: Value) -> bool {
    value.abs() > MAX_EVALUATION
}

/// A node's mover, remaining depth, distance from the root and search window.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The mover's index. As one byte it would be copied with its padding, and that load stalls the processor.
    pub mover: u32,
    pub depth: u32,
    pub ply: u32,
    pub alpha: Value,
    pub beta: Value,
}

impl Node {
    pub fn root(mover: Seat, depth: u32, window: Range<Value>) -> Self {
        Self { mover: mover.index() as u32, depth, ply: 0, alpha: window.start, beta: window.end }
    }

    #[inline(always)]
    pub fn mover(self) -> Seat {
        Seat::new(self.mover as usize % 2)
    }

    /// This node with a null window, which only tests whether its value is above `bound`.
    pub fn testing(self, bound: Value) -> Self {
        Self { alpha: bound, beta: bound + 1, ..self }
    }

    /// The node after a move, with `mover` to move, and the sign that turns its value into one for this node.
    #[inline(always)]
    pub fn child(self, mover: Seat, depth: u32) -> (Self, Value) {
        let mover = mover.index() as u32;
        let (sign, alpha, beta) =
            if mover == self.mover { (1, self.alpha, self.beta) } else { (-1, -self.beta, -self.alpha) };
        (Self { mover, depth, ply: self.ply + 1, alpha, beta }, sign)
    }
}

/// The evaluator, the node budget and the scoring of wins for one search.
pub(crate) struct SearchState {
    pub evaluator: Evaluator,
    pub budget: NodeBudget,
    /// The agent's seat. Positions are always evaluated for it, because own and opposing features may have different
    /// weights.
    pub seat: Seat,
    /// Subtracted from a win for each ply of distance. Without dice only the order of wins matters, so it is 0 or 1.
    pub ply_penalty: Value,
    /// Overrides `deeper_entries`, while an analysis gives all moves a value at the same depth.
    pub needs_exact_depth: bool,
    pub counts: SearchCounts,
}

impl SearchState {
    pub fn new(evaluator: Evaluator, ply_penalty: Value) -> Self {
        Self {
            evaluator,
            budget: NodeBudget::default(),
            seat: Seat::FIRST,
            ply_penalty,
            needs_exact_depth: false,
            counts: SearchCounts::default(),
        }
    }

    #[inline(always)]
    pub fn win_at(&self, ply: u32) -> Value {
        WIN - self.ply_penalty * ply as Value
    }

    #[inline(always)]
    pub fn terminal_value(&self, outcome: Outcome, seat: Seat, ply: u32) -> Value {
        outcome.score(seat).cmp(&outcome.score(seat.opponent())) as Value * self.win_at(ply)
    }

    #[inline(always)]
    pub fn static_value<G: Game>(&mut self, game: &G, state: &G::State, seat: Seat) -> Value {
        let value = self.evaluator.evaluate(game, state, self.seat);
        if seat == self.seat { value } else { -value }
    }

    /// The value for `seat` of a position that is not searched further.
    #[inline(always)]
    pub fn leaf_value<G: Game>(&mut self, game: &G, state: &G::State, seat: Seat, ply: u32) -> Value {
        match game.turn(state) {
            Turn::Over(outcome) => self.terminal_value(outcome, seat, ply),
            _ => self.static_value(game, state, seat),
        }
    }

    /// Adjusts the distance of a win or loss for a node `plies` further down the tree, or further up if negative.
    #[inline(always)]
    pub fn shifted(&self, value: Value, plies: i32) -> Value {
        if is_decisive(value) { value + value.signum() * self.ply_penalty * plies } else { value }
    }

    pub fn worth(&self, value: Value) -> Worth {
        let plies = (self.ply_penalty > 0).then(|| (WIN - value.abs()) as u32);
        match value {
            _ if !is_decisive(value) => Worth::Estimate(self.evaluator.weights().in_user_units(value)),
            1.. => Worth::Win(plies),
            _ => Worth::Loss(plies),
        }
    }
}

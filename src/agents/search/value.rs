//! Search values: evaluations in the middle of the range, and wins and losses beyond them.

use crate::rules::{Game, MAX_EVALUATION, Outcome, Seat, Weights, Worth};
use crate::spec::Settings;

/// What a position is worth to a given seat. Its negative is what it is worth to the other.
pub(super) type Value = i32;

pub(super) const WIN: Value = 1_000_000_000;
pub(super) const INFINITE: Value = WIN + 1;

#[inline(always)]
pub(super) fn is_decisive(value: Value) -> bool {
    value.abs() > MAX_EVALUATION
}

/// Puts values on the leaves of one agent's search.
pub(super) struct Judge {
    pub weights: Weights,
    /// The agent's seat. Features are always counted for it, since "own" and "opposing" may weigh differently.
    pub seat: Seat,
    /// What a win loses for each ply of distance. Without dice only the order of wins matters, so any discount is 1.
    pub delay_cost: Value,
}

impl Judge {
    pub fn new<G: Game>(game: &G, settings: &Settings) -> Self {
        let delay_cost = Value::from(settings.real("discount") < 1.0);
        Self { weights: Weights::from_settings(game, settings), seat: Seat::FIRST, delay_cost }
    }

    #[inline(always)]
    pub fn win_at(&self, ply: u32) -> Value {
        WIN - self.delay_cost * ply as Value
    }

    #[inline(always)]
    pub fn finished(&self, outcome: Outcome, seat: Seat, ply: u32) -> Value {
        outcome.score(seat).cmp(&outcome.score(seat.opponent())) as Value * self.win_at(ply)
    }

    #[inline(always)]
    pub fn unfinished<G: Game>(&self, game: &G, state: &G::State, seat: Seat) -> Value {
        let value = game.evaluate(state, self.seat, &self.weights);
        if seat == self.seat { value } else { -value }
    }

    /// A decisive value as seen from `plies` further down the tree; or, if negative, further up.
    #[inline(always)]
    pub fn shifted(&self, value: Value, plies: i32) -> Value {
        if is_decisive(value) { value + value.signum() * self.delay_cost * plies } else { value }
    }

    pub fn worth(&self, value: Value) -> Worth {
        let plies = (self.delay_cost > 0).then(|| (WIN - value.abs()) as u32);
        match value {
            _ if !is_decisive(value) => Worth::Estimate(self.weights.in_user_units(value)),
            1.. => Worth::Win(plies),
            _ => Worth::Loss(plies),
        }
    }
}

//! The [`Solver`] trait, through which a game offers an exact solver of its own.

use super::{Game, NodeBudget, Outcome, Seat, Turn, Worth};

/// How a game ends for one seat if both play perfectly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GameValue {
    /// It scores less than the other seat.
    Loss,
    /// They score the same.
    Draw,
    /// It scores more.
    Win,
}

impl GameValue {
    pub(crate) fn of(outcome: Outcome, seat: Seat) -> Self {
        Self::of_sign(outcome.score(seat).cmp(&outcome.score(seat.opponent())) as i32)
    }

    pub(crate) fn of_sign(value: i32) -> Self {
        match value {
            ..0 => Self::Loss,
            0 => Self::Draw,
            1.. => Self::Win,
        }
    }

    pub(crate) fn sign(self) -> i32 {
        self as i32 - 1
    }

    pub(crate) fn worth(self, plies: Option<u32>) -> Worth {
        match self {
            Self::Win => Worth::Win(plies),
            Self::Draw => Worth::Estimate(0.0),
            Self::Loss => Worth::Loss(plies),
        }
    }

    pub(crate) fn word(self) -> &'static str {
        ["loss", "draw", "win"][self as usize]
    }
}

/// The proved result of a position, for the seat to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Solution<M> {
    pub(crate) game_value: GameValue,
    pub(crate) plies: Option<u32>,
    pub(crate) best: M,
}

impl<M> Solution<M> {
    /// `best` achieves the value. `plies`, if known, is the remaining length of the game when the winner minimises it
    /// and the loser maximises it.
    pub fn new(game_value: GameValue, plies: Option<u32>, best: M) -> Self {
        Self { game_value, plies, best }
    }
}

/// An exact solver. It is called only when a seat is to move, and `None` always means "unknown".
pub(crate) trait Solver<G: Game>: Send {
    /// Clears all stored results, so that the next answer and its node count depend only on the position.
    fn forget(&mut self);

    /// The position's value, with a move that achieves it.
    fn solve(&mut self, game: &G, state: &G::State, budget: &mut NodeBudget) -> Option<Solution<G::Move>>;

    /// Whether `seat`, to move or not, can force at least the given value, which is a draw or a win. Override it if
    /// that is cheaper than solving.
    fn secures(
        &mut self,
        game: &G,
        state: &G::State,
        seat: Seat,
        game_value: GameValue,
        budget: &mut NodeBudget,
    ) -> Option<bool> {
        let sign = self.solve(game, state, budget)?.game_value.sign();
        Some(if game.turn(state) == Turn::Seat(seat) { sign } else { -sign } >= game_value.sign())
    }

    /// Solves every position reachable from `state`, and returns their number. `None` if there are too many.
    fn survey(&mut self, _game: &G, _state: &G::State, _effort: &mut NodeBudget) -> Option<u64> {
        None
    }
}

/// A solver's default node limits. Each solver has its own, because the cost of a node varies widely.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SolverBudgets {
    /// For each query in an audit.
    pub audit: u64,
    /// For each move of `perfect`.
    pub play: u64,
    pub solve: u64,
}

/// The properties of a solver that do not depend on its game's types.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SolverInfo {
    pub budgets: SolverBudgets,
    /// The solver finds some forced wins, not always the shortest, and never proves that there is none.
    pub finds_only_wins: bool,
}

/// The return type of [`Game::solver`]. It is not exported, so only built-in games can override that method.
pub struct SolverKind<G: Game> {
    pub(crate) info: SolverInfo,
    pub(crate) build: fn(usize) -> Box<dyn Solver<G>>,
}

impl<G: Game> SolverKind<G> {
    /// The solver that `build` makes from a memory limit in bytes.
    pub(crate) fn new(build: fn(usize) -> Box<dyn Solver<G>>) -> Self {
        let budgets = SolverBudgets { audit: 200_000, play: 2_000_000, solve: 20_000_000 };
        Self { info: SolverInfo { budgets, finds_only_wins: false }, build }
    }

    /// Sets the default node limits for one audit query, for one move of `perfect`, and for `solve`.
    pub(crate) fn with_budgets(mut self, audit: u64, play: u64, solve: u64) -> Self {
        self.info.budgets = SolverBudgets { audit, play, solve };
        self
    }

    /// The solver finds some forced wins, not always the shortest, and never proves that there is none.
    pub(crate) fn finding_only_wins(mut self) -> Self {
        self.info.finds_only_wins = true;
        self
    }
}

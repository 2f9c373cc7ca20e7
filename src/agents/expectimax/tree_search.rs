//! The expectimax recursion: the maximum at the agent's nodes, the minimum at other seats' nodes, and the mean at
//! chance nodes.
//!
//! Star pruning is the probing step of Bruce Ballard's Star2 ("The *-minimax search procedure for trees containing
//! chance nodes", 1983). One move after each roll bounds that roll's value, so it needs no bounds on the evaluation.

use std::ops::Range;

use crate::agents::limits::MAX_DEPTH;
use crate::base::{Avx2, CpuPath, Portable};
use crate::evaluation::Evaluator;
use crate::rules::{Evaluation, MAX_EVALUATION, NodeBudget, Outcome, PerfectInformation, Seat, Turn, Worth, after};
use crate::spec::Settings;

/// Rolls do not count towards the depth, so this ends a line in a game where rolls can follow each other for ever.
const MAX_PLIES: u32 = 4 * MAX_DEPTH;

/// The value of a position to the searching agent.
#[derive(Clone, Copy)]
pub(super) struct Expectation {
    /// The expected value, in the fixed point of the weights.
    pub value: f64,
    pub forced: ForcedResult,
}

/// Whether the result is the same for all rolls, and if so, the ply by which the game ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ForcedResult {
    Undecided,
    Won(u32),
    Lost(u32),
}

impl ForcedResult {
    #[inline(always)]
    fn combine(self, other: Self) -> Self {
        match (self, other) {
            (Self::Won(one), Self::Won(other)) => Self::Won(one.max(other)),
            (Self::Lost(one), Self::Lost(other)) => Self::Lost(one.max(other)),
            _ => Self::Undecided,
        }
    }
}

impl Expectation {
    #[inline(always)]
    fn undecided(value: f64) -> Self {
        Self { value, forced: ForcedResult::Undecided }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, forced: self.forced.combine(other.forced) }
    }
}

/// A node's remaining depth and its distance from the root.
#[derive(Clone, Copy)]
struct Level {
    /// Decisions still to search.
    depth: u32,
    ply: u32,
    /// With star pruning, the best value so far of the decision above, and the sign of the seat that makes it. A
    /// position that is worse for that seat may be given any value that shows it.
    rival: Option<(f64, f64)>,
}

const ALL_MOVES: Range<usize> = 0..usize::MAX;

pub(super) struct ExpectimaxSearch<M> {
    pub seat: Seat,
    pub budget: NodeBudget,
    evaluator: Evaluator,
    is_discounted: bool,
    pub uses_star: bool,
    /// The values of the rolls of all chance nodes on the current line that are being probed, concatenated.
    rolls: Vec<Expectation>,
    /// The value of a win at each ply.
    wins: Vec<f64>,
    /// The move lists of all nodes on the current line, concatenated.
    stack: Vec<M>,
}

/// The value of a win: from just above the largest evaluation to twice that. It is an integer, so that equal means
/// compare equal.
fn win_value(discount: f64, ply: u32) -> f64 {
    let max_evaluation = f64::from(MAX_EVALUATION);
    // This keeps distant wins in order after the discounted part has rounded to 0.
    let nearness = if discount < 1.0 { MAX_PLIES - ply } else { 0 };
    max_evaluation + 1.0 + f64::from(nearness) + (max_evaluation * libm::pow(discount, f64::from(ply))).round()
}

impl<M: Copy> ExpectimaxSearch<M> {
    pub fn new(evaluator: Evaluator, settings: &Settings) -> Self {
        let discount = settings.real("discount");
        Self {
            seat: Seat::FIRST,
            budget: NodeBudget::default(),
            evaluator,
            is_discounted: discount < 1.0,
            uses_star: settings.is_on("star"),
            rolls: Vec::new(),
            wins: (0..=MAX_PLIES).map(|ply| win_value(discount, ply)).collect(),
            stack: Vec::new(),
        }
    }

    /// The expected value after `mv`, which is the first of `depth` decisions. It is invalid once the budget is spent,
    /// and may be only a bound if it is below `floor`.
    pub fn value_of_move<G: PerfectInformation<Move = M>>(
        &mut self,
        game: &G,
        state: &G::State,
        mv: M,
        depth: u32,
        floor: f64,
    ) -> Expectation {
        let child = after(game, state, mv);
        let level = Level { depth: depth - 1, ply: 1, rival: self.rival(floor, self.seat) };
        match Avx2::detect() {
            Some(avx2) => self.visit(avx2, game, &child, level),
            None => self.visit(Portable, game, &child, level),
        }
    }

    /// 1 for a seat that maximises the agent's value, and -1 for one that minimises it.
    #[inline(always)]
    pub fn sign(&self, mover: Seat) -> f64 {
        if mover == self.seat { 1.0 } else { -1.0 }
    }

    #[inline(always)]
    fn rival(&self, best: f64, mover: Seat) -> Option<(f64, f64)> {
        (self.uses_star && best.is_finite()).then_some((best, self.sign(mover)))
    }

    /// The value that any move of `mover` improves on.
    #[inline(always)]
    fn worst_for(&self, mover: Seat) -> Expectation {
        Expectation::undecided(self.sign(mover) * f64::NEG_INFINITY)
    }

    pub fn worth(&self, expectation: Expectation) -> Worth {
        match expectation.forced {
            ForcedResult::Undecided => Worth::Estimate(expectation.value * self.evaluator.weights().in_user_units(1)),
            ForcedResult::Won(plies) => Worth::Win(self.is_discounted.then_some(plies)),
            ForcedResult::Lost(plies) => Worth::Loss(self.is_discounted.then_some(plies)),
        }
    }

    /// Each branch goes through `cpu.run`, so that the many callers share one copy of the evaluation.
    #[inline(always)]
    fn visit<G>(&mut self, cpu: impl CpuPath, game: &G, state: &G::State, level: Level) -> Expectation
    where
        G: PerfectInformation<Move = M>,
    {
        if self.budget.refuses(1) {
            return Expectation::undecided(0.0);
        }
        self.budget.count_node();
        match game.turn(state) {
            Turn::Over(outcome) => self.terminal_value(outcome, game.seats(), level.ply),
            _ if level.depth == 0 || level.ply == MAX_PLIES => {
                self.budget.hit_depth_limit = true;
                let value = cpu.run(
                    #[inline(always)]
                    || self.evaluator.evaluate(game, state, self.seat),
                );
                Expectation::undecided(f64::from(value))
            }
            Turn::Seat(mover) if level.depth == 1 => cpu.run(
                #[inline(always)]
                move || self.best_leaf(game, state, mover, level.ply + 1, ALL_MOVES),
            ),
            _ => cpu.run(
                #[inline(always)]
                move || self.expand(cpu, game, state, level),
            ),
        }
    }

    /// The last decisions lead to most of the nodes, so they have a loop without recursion.
    #[inline(always)]
    fn best_leaf<G>(&mut self, game: &G, state: &G::State, mover: Seat, ply: u32, part: Range<usize>) -> Expectation
    where
        G: PerfectInformation<Move = M>,
    {
        let first = self.stack.len();
        game.moves(state, &mut self.stack);
        let sign = if mover == self.seat { 1 } else { -1 };
        let mut best_estimate = Evaluation::MIN;
        let mut best_ending = Expectation::undecided(f64::from(sign) * f64::NEG_INFINITY);
        let moves = &self.stack[first..];
        for &mv in &moves[part.start..part.end.min(moves.len())] {
            if !self.budget.step() {
                break;
            }
            let child = after(game, state, mv);
            match game.turn(&child) {
                Turn::Over(outcome) => {
                    best_ending = self.better(mover, best_ending, self.terminal_value(outcome, game.seats(), ply));
                }
                _ => best_estimate = best_estimate.max(sign * self.evaluator.evaluate(game, &child, self.seat)),
            }
        }
        self.stack.truncate(first);
        if best_estimate == Evaluation::MIN {
            return best_ending;
        }
        self.budget.hit_depth_limit = true;
        self.better(mover, best_ending, Expectation::undecided(f64::from(sign * best_estimate)))
    }

    /// The one that `mover` prefers, or the first of equals.
    #[inline(always)]
    fn better(&self, mover: Seat, first: Expectation, second: Expectation) -> Expectation {
        if self.sign(mover) * second.value > self.sign(mover) * first.value { second } else { first }
    }

    #[inline(always)]
    fn terminal_value(&self, outcome: Outcome, seats: usize, ply: u32) -> Expectation {
        let win = self.wins[ply as usize];
        if outcome.is_won_by(self.seat) {
            Expectation { value: win, forced: ForcedResult::Won(ply) }
        } else if outcome.is_lost_by(self.seat, seats) {
            Expectation { value: -win, forced: ForcedResult::Lost(ply) }
        } else {
            Expectation::undecided(0.0)
        }
    }

    #[inline(always)]
    fn expand<G>(&mut self, cpu: impl CpuPath, game: &G, state: &G::State, level: Level) -> Expectation
    where
        G: PerfectInformation<Move = M>,
    {
        if let Turn::Seat(mover) = game.turn(state) {
            return self.decide(cpu, game, state, level, ALL_MOVES, (mover, self.worst_for(mover)));
        }
        let first = self.stack.len();
        game.moves(state, &mut self.stack);
        let end = self.stack.len();
        let below = Level { ply: level.ply + 1, rival: None, ..level };
        let mut sum = Expectation::undecided(0.0);
        if let Some(rival) = level.rival.filter(|_| below.ply < MAX_PLIES) {
            sum = cpu.run(
                #[inline(always)]
                || self.probe_rolls(cpu, game, state, first..end, below, rival),
            );
        } else {
            for index in first..end {
                let next = self.visit(cpu, game, &after(game, state, self.stack[index]), below);
                sum = if index == first { next } else { sum.plus(next) };
            }
        }
        self.stack.truncate(first);
        Expectation { value: sum.value / (end - first) as f64, ..sum }
    }

    /// The best for `mover` of `best` and the `part` of its moves.
    #[inline(always)]
    fn decide<G>(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        level: Level,
        part: Range<usize>,
        (mover, mut best): (Seat, Expectation),
    ) -> Expectation
    where
        G: PerfectInformation<Move = M>,
    {
        let first = self.stack.len();
        game.moves(state, &mut self.stack);
        for index in first + part.start..first + part.end.min(self.stack.len() - first) {
            let below = Level { depth: level.depth - 1, ply: level.ply + 1, rival: self.rival(best.value, mover) };
            let next = self.visit(cpu, game, &after(game, state, self.stack[index]), below);
            best = self.better(mover, best, next);
        }
        self.stack.truncate(first);
        best
    }

    /// The sum of the values after the rolls in the stack at `rolls`, or a bound on it that is worse than `rival`.
    ///
    /// The first pass searches one move after each roll. If the mover opposes the seat above, its other moves can only
    /// make things worse for that seat, so the second pass searches them only until the mean is below the rival.
    #[inline(always)]
    fn probe_rolls<G>(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        rolls: Range<usize>,
        level: Level,
        (rival, sign): (f64, f64),
    ) -> Expectation
    where
        G: PerfectInformation<Move = M>,
    {
        let first = self.rolls.len();
        let count = rolls.len();
        // Summing in the same order as a full search keeps a bound a bound, despite rounding.
        let sum = |values: &[Expectation]| values[1..].iter().fold(values[0], |sum, &next| sum.plus(next));
        for step in 0..2 * count {
            let is_probe = step < count;
            let roll = step % count;
            if !is_probe && sign * (sum(&self.rolls[first..]).value / count as f64) < sign * rival {
                break;
            }
            let rolled = after(game, state, self.stack[rolls.start + roll]);
            match game.turn(&rolled) {
                Turn::Seat(mover) if self.sign(mover) != sign => {
                    if is_probe {
                        self.budget.step();
                        self.rolls.push(self.worst_for(mover));
                    }
                    let part = if is_probe { 0..1 } else { 1..usize::MAX };
                    let best = self.rolls[first + roll];
                    self.rolls[first + roll] = if level.depth == 1 {
                        let last = self.best_leaf(game, &rolled, mover, level.ply + 1, part);
                        self.better(mover, best, last)
                    } else {
                        self.decide(cpu, game, &rolled, level, part, (mover, best))
                    };
                }
                _ if is_probe => {
                    let exact = self.visit(cpu, game, &rolled, level);
                    self.rolls.push(exact);
                }
                _ => {}
            }
        }
        let total = sum(&self.rolls[first..]);
        self.rolls.truncate(first);
        total
    }
}

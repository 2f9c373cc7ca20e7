//! The root of a search: iterative deepening, tie-breaking and analysis.

use std::ops::Range;

use super::search_state::{INFINITE, SearchState, Value, is_decisive};
use super::time_management::TimeManager;
use crate::agents::limits::IterativeDeepening;
use crate::agents::tie_break::Ties;
use crate::base::Result;
use crate::evaluation::Evaluator;
use crate::rules::{
    Agent, Context, Limits, MAX_EVALUATION, MoveReport, MoveValue, NodeBudget, PerfectInformation, Seat, Solution,
    Turn, Worth, after,
};
use crate::spec::Settings;

/// The search algorithm below the root.
pub(super) trait TreeSearch<G: PerfectInformation>: Send {
    fn new_game(&mut self) {}

    fn new_move(&mut self, _game: &G, _state: &G::State, _context: &mut Context) {}

    /// Appends the moves to choose between, in the order that `ties=first` means.
    fn candidates(
        &mut self,
        game: &G,
        state: &G::State,
        _mover: Seat,
        _search: &mut SearchState,
        moves: &mut Vec<G::Move>,
    ) {
        game.moves(state, moves);
    }

    /// Whether to search the candidates in the order of `Game::ordered_moves`, instead of as they are listed.
    fn orders_root(&self) -> bool {
        false
    }

    /// Whether shallower searches speed up a deeper one.
    fn benefits_from_deepening(&self) -> bool {
        false
    }

    /// See [`Agent::has_memory`].
    fn has_memory(&self, _limits: Limits) -> bool {
        false
    }

    fn uses_solver(&self) -> bool {
        false
    }

    /// A proved move, which ends the search. It is asked for after each iteration, given that one's choice and nodes.
    fn prove(&mut self, _: &G, _: &G::State, _: (G::Move, u64), _: &mut SearchState) -> Option<Solution<G::Move>> {
        None
    }

    /// The value of `mv` for the seat that plays it: exact if it is strictly inside `window`, and otherwise a bound.
    fn value(
        &mut self,
        game: &G,
        state: &G::State,
        step: SearchMove<G::Move>,
        window: Range<Value>,
        search: &mut SearchState,
    ) -> Value;
}

/// A move to search, with the plies left including itself.
#[derive(Clone, Copy)]
pub(super) struct SearchMove<M> {
    pub mover: Seat,
    pub mv: M,
    pub depth: u32,
}

#[derive(Clone, Copy)]
struct Candidate<M> {
    mv: M,
    /// Among moves of equal value, the lowest rank is played. Ranks are assigned before the search, so that move
    /// ordering cannot affect the choice.
    rank: u64,
}

/// The result of searching the candidates to one depth.
#[derive(Clone, Copy, Default)]
struct Iteration {
    depth: u32,
    value: Value,
    /// Whether another move equals the best.
    is_tied: bool,
    /// The number of candidates that were searched completely. They are at the front of the list.
    searched: usize,
    /// The value of the first candidate, if a solver chose it.
    proved: Option<Worth>,
}

pub(super) struct SearchAgent<G: PerfectInformation, T> {
    pub tree: T,
    pub search: SearchState,
    uses_aspiration: bool,
    /// The values of this move's last two iterations, the later first.
    earlier_values: [Option<Value>; 2],
    limits: Limits,
    has_even_depths: bool,
    ties: Ties,
    candidates: Vec<Candidate<G::Move>>,
    moves: Vec<G::Move>,
}

impl<G: PerfectInformation, T: TreeSearch<G>> SearchAgent<G, T> {
    pub fn new(game: &G, settings: &Settings, tree: T, evaluator: Evaluator) -> Result<Self> {
        let ply_penalty = Value::from(settings.real("discount") < 1.0);
        let search = SearchState::new(evaluator, ply_penalty);
        let limits =
            Limits { is_managed: settings.is_on("time_management"), ..Limits::from_settings(settings, "nodes") };
        let ties = Ties::from_settings(settings);
        let mut agent = Self {
            tree,
            search,
            uses_aspiration: settings.is_on("aspiration"),
            earlier_values: [None; 2],
            limits: Limits { depth: Some(1), ..Limits::default() },
            has_even_depths: settings.is_on("even_depths"),
            ties,
            candidates: Vec::new(),
            moves: Vec::new(),
        };
        limits.check_enough(game, |state, seat| {
            agent.begin(game, state, &mut Context::new(seat, 0));
            // Beam pruning knows its best move once it has evaluated all the moves.
            agent.moves.len().max(agent.search.budget.nodes() as usize)
        })?;
        agent.tree.new_game();
        Ok(Self { limits, ..agent })
    }

    fn begin(&mut self, game: &G, state: &G::State, context: &mut Context) {
        self.search.seat = context.seat();
        self.search.needs_exact_depth = false;
        self.search.budget.start(self.limits, context);
        self.earlier_values = [None; 2];
        self.tree.new_move(game, state, context);
        self.moves.clear();
        self.tree.candidates(game, state, context.seat(), &mut self.search, &mut self.moves);
    }

    fn rank_and_order(&mut self, game: &G, state: &G::State, context: &Context) {
        // Random ranks are wide enough never to collide, so each of several equal moves is as likely to be lowest.
        let mut rng = context.tie_rng();
        let mut rank = |index: usize| if self.ties == Ties::Random { rng.bits() } else { index as u64 };
        self.candidates.clear();
        self.candidates.extend(self.moves.iter().enumerate().map(|(index, &mv)| Candidate { mv, rank: rank(index) }));
        if !self.tree.orders_root() {
            return;
        }
        self.moves.clear();
        game.ordered_moves(state, &mut self.moves);
        let mut placed = 0;
        for &mv in &self.moves {
            if let Some(offset) = self.candidates[placed..].iter().position(|candidate| candidate.mv == mv) {
                self.candidates.swap(placed, placed + offset);
                placed += 1;
            }
        }
    }

    /// The depths to search. A deep fixed-depth search goes up in steps of two, so that the same side moves last.
    fn depths(&self, context: &Context) -> impl Iterator<Item = u32> + use<G, T> {
        const MIN_DEEPENING_DEPTH: u32 = 6;
        let (first, last) = self.limits.depths(context).into_inner();
        let is_deep = first >= MIN_DEEPENING_DEPTH && self.tree.benefits_from_deepening();
        let (first, step) = if is_deep { (2 + last % 2, 2) } else { (first, 1) };
        // The first depth gives a move to fall back on, and the last is the one that was asked for.
        let skips_odd = self.has_even_depths && !is_deep;
        (first..=last)
            .step_by(step)
            .filter(move |&depth| !skips_odd || depth % 2 == 0 || depth == first || depth == last)
    }

    /// The move's value, if it is inside a window around those of the last two iterations. The window extends beyond
    /// them by half their difference, so it needs no unit.
    fn search_with_aspiration(&mut self, game: &G, state: &G::State, step: SearchMove<G::Move>) -> Option<Value> {
        let (true, [Some(last), Some(earlier)]) = (self.uses_aspiration, self.earlier_values) else { return None };
        let margin = last.abs_diff(earlier).min(MAX_EVALUATION as u32) as Value / 2 + 1;
        let window = last.min(earlier) - margin..last.max(earlier) + margin;
        if is_decisive(window.start) || is_decisive(window.end) {
            return None;
        }
        let value = self.tree.value(game, state, step, window.clone(), &mut self.search);
        (window.start < value && value < window.end).then_some(value)
    }

    /// Moves the best candidate to the front. If the budget runs out, that is the best of those searched completely.
    fn search_to(&mut self, game: &G, state: &G::State, depth: u32, must_see_ties: bool) -> Iteration {
        let mover = self.search.seat;
        let mut best = -INFINITE;
        let mut is_tied = false;
        for index in 0..self.candidates.len() {
            let Candidate { mv, rank } = self.candidates[index];
            let wins_ties = rank < self.candidates[0].rank;
            // Proving equality costs more than proving "no better", so ask for it only when it matters.
            let floor = if index > 0 && (wins_ties || (must_see_ties && !is_tied)) { best - 1 } else { best };
            let step = SearchMove { mover, mv, depth };
            let guess = if index == 0 { self.search_with_aspiration(game, state, step) } else { None };
            let value = guess.unwrap_or_else(|| self.tree.value(game, state, step, floor..INFINITE, &mut self.search));
            if self.search.budget.is_spent() {
                return Iteration { depth, value: best, is_tied, searched: index, proved: None };
            }
            if value > floor {
                is_tied = value == best;
                if value > best || wins_ties {
                    best = value;
                    self.candidates[..=index].rotate_right(1);
                }
            }
        }
        Iteration { depth, value: best, is_tied, searched: self.candidates.len(), proved: None }
    }

    /// Searches as deeply as the limits allow, and returns the iteration that chose the first candidate.
    fn choose_by_deepening(&mut self, game: &G, state: &G::State, context: &mut Context) -> Iteration {
        // The statistics need to know only whether a game had any random choice, so ties matter until the first one.
        let must_see_ties = self.ties == Ties::Random && !context.has_used_randomness();
        let mut deciding = Iteration::default();
        let mut is_tied = false;
        let mut completed = 0;
        let mut time_manager = TimeManager::start(self.limits, context);
        self.search.counts = context.searches;
        self.deepen(self.depths(context), |this, depth| {
            let before = this.candidates[0].mv;
            let nodes_before = this.search.budget.nodes();
            let iteration = this.search_to(game, state, depth, must_see_ties);
            let is_complete = !this.search.budget.is_spent();
            this.earlier_values = [Some(iteration.value), this.earlier_values[0]];
            completed = if is_complete { depth } else { completed };
            is_tied = iteration.is_tied || (is_tied && !is_complete);
            let has_best_changed = this.candidates[0].mv != before;
            if is_complete || deciding.depth == 0 || has_best_changed {
                deciding = iteration;
            }
            deciding.proved = this.prove(game, state, this.search.budget.nodes() - nodes_before);
            deciding.proved.is_some()
                || (is_decisive(iteration.value) && this.search.ply_penalty > 0)
                || time_manager.as_mut().is_some_and(|manager| manager.should_stop(has_best_changed))
        });
        if is_tied && deciding.proved.is_none() && self.ties == Ties::Random {
            context.note_tie();
        }
        self.search.counts.add_search(completed.max(1), self.search.budget.nodes().max(1));
        context.searches = self.search.counts;
        let worth = deciding.proved.or((deciding.searched > 0).then(|| self.search.worth(deciding.value)));
        context.report = MoveReport { worth, depth: deciding.depth };
        deciding
    }

    /// If the solver proves a move, puts it first, even if it was pruned, and returns its value.
    fn prove(&mut self, game: &G, state: &G::State, nodes: u64) -> Option<Worth> {
        // One iteration has given a move to fall back on.
        self.search.budget.may_time_out = true;
        let solution = self.tree.prove(game, state, (self.candidates[0].mv, nodes), &mut self.search)?;
        self.candidates.retain(|candidate| candidate.mv != solution.best);
        self.candidates.insert(0, Candidate { mv: solution.best, rank: 0 });
        Some(solution.game_value.worth(solution.plies))
    }

    /// Like [`Agent::choose`], but it searches even a forced move. Returns the candidates, the best first.
    pub fn search_anyway(&mut self, game: &G, state: &G::State, context: &mut Context) -> Vec<G::Move> {
        self.begin(game, state, context);
        self.rank_and_order(game, state, context);
        self.choose_by_deepening(game, state, context);
        context.add_nodes(self.search.budget.nodes());
        self.candidates.iter().map(|candidate| candidate.mv).collect()
    }

    /// The principal variation after `state`.
    fn expected_line(&mut self, game: &G, mut state: G::State, depth: u32) -> Vec<G::Move> {
        let mut line = Vec::new();
        let mut moves = Vec::new();
        for depth in (1..=depth).rev() {
            let Turn::Seat(mover) = game.turn(&state) else { break };
            moves.clear();
            self.tree.candidates(game, &state, mover, &mut self.search, &mut moves);
            let mut best = (-INFINITE, moves[0]);
            for &mv in &moves {
                let value =
                    self.tree.value(game, &state, SearchMove { mover, mv, depth }, best.0..INFINITE, &mut self.search);
                best = if value > best.0 { (value, mv) } else { best };
            }
            game.play(&mut state, best.1);
            line.push(best.1);
        }
        line
    }
}

impl<G: PerfectInformation, T> IterativeDeepening for SearchAgent<G, T> {
    fn budget(&mut self) -> &mut NodeBudget {
        &mut self.search.budget
    }
}

impl<G: PerfectInformation, T: TreeSearch<G>> Agent<G> for SearchAgent<G, T> {
    fn new_game(&mut self) {
        self.tree.new_game();
    }

    fn has_memory(&self) -> bool {
        self.tree.has_memory(self.limits)
    }

    fn candidates(&mut self, game: &G, state: &G::State, context: &mut Context) -> Option<Vec<G::Move>> {
        self.begin(game, state, context);
        Some(self.moves.clone())
    }

    fn choose(&mut self, game: &G, state: &G::State, context: &mut Context) -> G::Move {
        self.begin(game, state, context);
        self.rank_and_order(game, state, context);
        if self.candidates.len() > 1 {
            self.choose_by_deepening(game, state, context);
        }
        context.add_nodes(self.search.budget.nodes().max(1));
        self.candidates[0].mv
    }

    /// Values the moves at the depth that decided the choice. Exact values for all moves may exceed the limits.
    fn analyze(&mut self, game: &G, state: &G::State, context: &mut Context) -> Vec<MoveValue<G::Move>> {
        self.begin(game, state, context);
        let mut moves = self.moves.clone();
        let mover = context.seat();
        let mut depths: Vec<u32> = self.depths(context).collect();
        let mut played = None;
        let mut proved_move = None;
        if self.limits.depth.is_none() || self.tree.uses_solver() {
            self.rank_and_order(game, state, context);
            let Iteration { depth, searched, proved, .. } = self.choose_by_deepening(game, state, context);
            moves.retain(|&mv| self.candidates[..searched.max(1)].iter().any(|candidate| candidate.mv == mv));
            depths = vec![depth];
            played = Some(self.candidates[0].mv);
            proved_move = played.zip(proved).map(|(mv, worth)| MoveValue::new(mv, worth, 0).played_if(true));
            moves.retain(|&mv| proved.is_none() || played != Some(mv));
            self.search.budget.lift_limits();
            self.search.needs_exact_depth = true;
        }
        let mut values = Vec::new();
        let mut nodes = vec![0; moves.len()];
        let mut reached = 0;
        self.deepen(depths, |Self { tree, search, .. }, depth| {
            let mut deeper = Vec::new();
            for (&mv, nodes) in moves.iter().zip(&mut nodes) {
                let before = search.budget.nodes();
                deeper.push(tree.value(game, state, SearchMove { mover, mv, depth }, -INFINITE..INFINITE, search));
                *nodes += search.budget.nodes() - before;
            }
            if !search.budget.is_spent() {
                values = deeper;
                reached = depth;
            }
            false
        });
        let rows = moves.into_iter().zip(values).zip(nodes).map(|((mv, value), nodes)| {
            let replies = self.expected_line(game, after(game, state, mv), reached - 1);
            MoveValue::new(mv, self.search.worth(value), nodes).followed_by(replies).played_if(played == Some(mv))
        });
        proved_move.into_iter().chain(rows).collect()
    }
}

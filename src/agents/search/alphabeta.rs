//! Fail-soft principal variation search.
//!
//! The transposition table, move ordering, null windows and the test for a win in one never change a value. For that
//! reason a stored value is reused only at exactly its own depth. Forward pruning, reductions and the steps in
//! `selective.rs` can change values.

use std::ops::Range;

use super::forward_pruning::Pruning;
use super::move_ordering::{CutoffMemory, move_to_front};
use super::observer::Observer;
use super::proofs::Proofs;
use super::root::{SearchMove, TreeSearch};
use super::search_state::{INFINITE, Node, SearchState, Value, is_decisive};
use super::techniques::{NodeCuts, Quiescence, Reductions};
use super::transposition_table::{Bound, StoredResult, TranspositionTable};
use crate::agents::limits::MAX_DEPTH;
use crate::base::{Avx2, CpuPath, Portable};
use crate::rules::{Context, Game, Limits, PerfectInformation, Seat, Solution, Turn, WinInOne, after, legal_moves};
use crate::spec::Settings;

pub(super) struct AlphaBeta<G: PerfectInformation> {
    pub pruning: Pruning<G::Move>,
    pub table: Option<TranspositionTable<G::Move>>,
    orders_moves: bool,
    memory: Option<Box<CutoffMemory<G::Move>>>,
    /// Later moves get a null window with more than this many plies left.
    null_window_depth: u32,
    reductions: Reductions,
    pub node_cuts: NodeCuts,
    proofs: Option<Proofs<G>>,
    /// The least depth at which a cut applies.
    node_cut_depth: u32,
    quiescence: Option<Quiescence>,
    /// The plies that are added after a move that is the only one searched.
    extension: u32,
    uses_deeper_entries: bool,
    /// The last ply needs only the game's move order and the evaluation.
    is_plain: bool,
    /// The last ply can use [`Self::search_leaves`].
    has_simple_leaves: bool,
    /// It has extensions, killers, history or an observer. One test for all keeps them cheap when they are off.
    has_hooks: bool,
    /// The ply of the position that the innermost null move reached.
    pub ply_after_pass: u32,
    pub observer: Option<Box<Observer<G>>>,
    /// The move lists of all nodes on the current line, concatenated.
    pub stack: Vec<G::Move>,
}

/// A move from a position, and its index in the order of the search.
pub(super) struct Step<'a, G: Game> {
    pub from: &'a G::State,
    pub mv: G::Move,
    pub place: usize,
}

impl<G: PerfectInformation> AlphaBeta<G> {
    /// For a small position, a probe costs about as much as evaluating all its children, so the last ply skips the
    /// table.
    const MIN_TABLE_DEPTH: u32 = if size_of::<G::State>() <= 64 { 2 } else { 1 };

    pub fn new(game: &G, settings: &Settings, node_cuts: NodeCuts, proofs: Option<Proofs<G>>) -> Self {
        let table =
            || TranspositionTable::new(settings.optional_integer("table_mb"), Limits::from_settings(settings, "nodes"));
        let pruning = Pruning::new(game, settings);
        let quiescence = Quiescence::new(settings);
        let node_cut_depth = node_cuts.min_depth();
        let has_other_steps = !pruning.is_off() || node_cut_depth == 1 || settings.switch("killers");
        Self {
            is_plain: settings.switch("ordering") && !has_other_steps && quiescence.is_none(),
            has_simple_leaves: quiescence.is_none(),
            has_hooks: ["extensions", "killers", "history"].iter().any(|name| settings.is_on(name)),
            pruning,
            table: settings.switch("table").then(table),
            orders_moves: settings.switch("ordering"),
            memory: CutoffMemory::new(settings),
            null_window_depth: if settings.switch("pvs") { 2 } else { u32::MAX },
            reductions: Reductions::new(settings),
            node_cut_depth,
            proofs,
            node_cuts,
            quiescence,
            extension: settings.optional_integer("extensions_plies").unwrap_or(0) as u32,
            uses_deeper_entries: settings.is_on("deeper_entries"),
            ply_after_pass: 0,
            observer: None,
            stack: Vec::new(),
        }
    }

    /// Also turns off the faster code for the last ply, which does not report to an observer.
    pub fn observe(&mut self, observer: Observer<G>) {
        self.observer = Some(Box::new(observer));
        self.is_plain = false;
        self.has_simple_leaves = false;
        self.has_hooks = true;
    }

    #[inline(always)]
    pub fn note_shortcut(&mut self, reason: &'static str) {
        if let Some(observer) = &mut self.observer {
            observer.note_shortcut(reason);
        }
    }

    /// The value for the mover of `node` of the position `child`, which its move has just reached.
    #[inline(always)]
    fn after_move(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        child: &G::State,
        node: Node,
        search: &mut SearchState,
    ) -> Value {
        let depth = node.depth - 1;
        let ply = node.ply + 1;
        let mover = match game.turn(child) {
            Turn::Over(outcome) => return search.terminal_value(outcome, node.mover(), ply),
            Turn::Seat(mover) if depth > 0 => mover,
            turn => {
                search.budget.hit_depth_limit = true;
                let (Turn::Seat(mover), Some(limits)) = (turn, self.quiescence) else {
                    return search.static_value(game, child, node.mover());
                };
                let (below, sign) = node.child(mover, 0);
                return sign * self.quiesce(cpu, game, child, (limits, below), search);
            }
        };
        let (below, sign) = node.child(mover, depth);
        if self.pruning.keeps_wins && matches!(game.win_in_one(child), WinInOne::Yes(_)) {
            self.note_shortcut("win in one");
            return sign * search.win_at(ply + 1);
        }
        if depth < Self::MIN_TABLE_DEPTH && self.is_plain {
            // Most calls end here, and have no use for the other steps of `visit`.
            let first = self.stack.len();
            game.ordered_moves(child, &mut self.stack);
            let (value, _) = self.search_leaves(game, child, first, below, search);
            self.stack.truncate(first);
            return sign * value;
        }
        sign * cpu.run(
            #[inline(always)]
            move || self.visit(cpu, game, child, below, search),
        )
    }

    #[inline(always)]
    fn visit(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        mut node: Node,
        search: &mut SearchState,
    ) -> Value {
        let quickest_win = search.win_at(node.ply + 1);
        if node.alpha >= quickest_win {
            self.note_shortcut("mate distance");
            return quickest_win;
        }
        node.beta = node.beta.min(quickest_win);

        let key = if node.depth >= Self::MIN_TABLE_DEPTH && self.table.is_some() { game.key(state) } else { None };
        let known = key.and_then(|key| {
            search.counts.probes += 1;
            self.table.as_ref()?.probe(key).inspect(|_| search.counts.hits += 1)
        });
        if let Some(value) = known.and_then(|known| self.table_cutoff(known, node, search)) {
            self.note_shortcut("table");
            search.budget.hit_depth_limit = true;
            return value;
        }
        if node.depth >= self.node_cut_depth
            && let Some(value) = self.cut_node(cpu, game, state, node, search)
        {
            search.budget.hit_depth_limit = true;
            return value;
        }

        let first = self.stack.len();
        self.list_moves(game, state, node, known.map(|known| known.best), search);
        let (value, best) = if node.depth == 1 && self.has_simple_leaves {
            self.search_leaves(game, state, first, node, search)
        } else {
            let depth = if self.has_hooks { self.extended_depth(node, first) } else { node.depth };
            self.search_children(cpu, game, state, first, Node { depth, ..node }, search)
        };
        if self.has_hooks {
            self.note_result(game, state, node, first, (value, best), search);
        }
        self.stack.truncate(first);

        if let (Some(key), Some(table), false) = (key, &mut self.table, search.budget.is_spent()) {
            let bound = match value {
                _ if value >= node.beta => Bound::Lower,
                _ if value <= node.alpha => Bound::Upper,
                _ => Bound::Exact,
            };
            // After a fail low no move is known to be best, so the stored move is kept.
            let best = known.filter(|_| bound == Bound::Upper).map_or(best, |known| known.best);
            let value = search.shifted(value, node.ply as i32);
            table.store(key, StoredResult { value, depth: node.depth as u8, bound, best });
        }
        value
    }

    /// The depth for searching the moves of `node`, which start at `first` in the stack.
    #[inline(never)]
    fn extended_depth(&self, node: Node, first: usize) -> u32 {
        let is_extended = self.stack.len() == first + 1 && node.depth > 1 && node.ply + node.depth < MAX_DEPTH;
        node.depth + u32::from(is_extended) * self.extension
    }

    #[inline(never)]
    fn note_result(
        &mut self,
        game: &G,
        state: &G::State,
        node: Node,
        first: usize,
        (value, best): (Value, G::Move),
        search: &SearchState,
    ) {
        if let Some(memory) = self.memory.as_mut().filter(|_| value >= node.beta) {
            memory.note_cutoff(game, node, best);
        }
        if let Some(observer) = self.observer.as_mut().filter(|_| !search.budget.is_spent()) {
            observer.note_moves(game, state, node, &self.stack[first..], (value, best), !self.pruning.is_off());
        }
    }

    #[inline(always)]
    fn table_cutoff(&self, known: StoredResult<G::Move>, node: Node, search: &SearchState) -> Option<Value> {
        let value = search.shifted(known.value, -(node.ply as i32));
        let causes_cutoff = match known.bound {
            Bound::Exact => true,
            Bound::Lower => value >= node.beta,
            Bound::Upper => value <= node.alpha,
        };
        let is_forced = || is_decisive(value) && known.bound != if value > 0 { Bound::Upper } else { Bound::Lower };
        let depth = u32::from(known.depth);
        let takes_deeper = self.uses_deeper_entries && !search.needs_exact_depth;
        let is_usable = depth == node.depth || (takes_deeper && (depth > node.depth || is_forced()));
        (is_usable && causes_cutoff && (self.uses_deeper_entries || !self.pruning.reads_history)).then_some(value)
    }

    #[inline(always)]
    pub fn list_moves(
        &mut self,
        game: &G,
        state: &G::State,
        node: Node,
        hint: Option<G::Move>,
        search: &mut SearchState,
    ) {
        let first = self.stack.len();
        match (self.pruning.is_off(), self.orders_moves) {
            (true, true) if node.depth > 1 && game.win_in_one(state) == WinInOne::No => {
                game.safe_moves(state, &mut self.stack)
            }
            (true, true) => game.ordered_moves(state, &mut self.stack),
            (true, false) => game.moves(state, &mut self.stack),
            (false, _) => self.pruning.keep_moves(game, state, node.mover(), search, &mut self.stack),
        }
        let moves = &mut self.stack[first..];
        if let Some(memory) = &mut self.memory {
            memory.order(game, node, moves);
        }
        if let Some(hint) = hint.filter(|_| self.orders_moves) {
            move_to_front(moves, hint);
        }
    }

    /// The last ply holds most of the nodes, so it has a loop without recursion or windows.
    #[inline(always)]
    fn search_leaves(
        &self,
        game: &G,
        state: &G::State,
        first: usize,
        node: Node,
        search: &mut SearchState,
    ) -> (Value, G::Move) {
        search.budget.hit_depth_limit = true;
        if search.budget.refuses(self.stack.len() - first) {
            return (0, self.stack[first]);
        }
        let mut best = (-INFINITE, self.stack[first]);
        for &mv in &self.stack[first..] {
            let child = after(game, state, mv);
            search.budget.count_node();
            let value = search.leaf_value(game, &child, node.mover(), node.ply + 1);
            best = if value > best.0 { (value, mv) } else { best };
            if value >= node.beta {
                break;
            }
        }
        best
    }

    #[inline(always)]
    fn search_children(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        first: usize,
        mut node: Node,
        search: &mut SearchState,
    ) -> (Value, G::Move) {
        let mut best = (-INFINITE, self.stack[first]);
        for index in first..self.stack.len() {
            let mv = self.stack[index];
            if search.budget.refuses(1) {
                return (0, mv);
            }
            let child = after(game, state, mv);
            search.budget.count_node();
            let step = Step { from: state, mv, place: index - first };
            let value = self.search_move(cpu, game, &child, node, Some(step), search);
            best = if value > best.0 { (value, mv) } else { best };
            if value >= node.beta {
                if node.depth > 1 {
                    search.counts.cutoffs += 1;
                    search.counts.first_cutoffs += u64::from(index == first);
                }
                break;
            }
            if search.budget.is_spent() {
                break;
            }
            node.alpha = node.alpha.max(value);
        }
        best
    }

    /// Searches the position `child`, which `step` reaches unless it is a technique's own search. Moves after the first
    /// are expected to fail low, so they get a null window, and with `reductions` a lower depth. A move that beats
    /// alpha is searched again at full depth, and then with the full window.
    #[inline(always)]
    fn search_move(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        child: &G::State,
        node: Node,
        step: Option<Step<G>>,
        search: &mut SearchState,
    ) -> Value {
        let place = step.as_ref().map_or(0, |step| step.place);
        let mut trial = node;
        let mut lower_bound = -INFINITE;
        if place > 0 && node.depth > self.null_window_depth {
            trial.beta = node.alpha + 1;
        }
        if place >= self.reductions.first_late_move
            && !(self.reductions.spares_threats && game.is_threatened(child) == Some(true))
        {
            trial.depth = self.reductions.depth_for(node, place);
        }
        loop {
            let value = match &step {
                Some(step) if self.observer.is_some() => {
                    self.search_observed(game, child, (node.depth, trial), lower_bound, (step.from, step.mv), search)
                }
                _ => self.after_move(cpu, game, child, trial, search).max(lower_bound),
            };
            if value > node.alpha && trial.depth < node.depth {
                trial.depth = node.depth;
            } else if value > node.alpha && value < node.beta && trial.beta < node.beta {
                // This lower bound is often the exact value, and raising alpha to it makes the re-search faster.
                lower_bound = value;
                trial.alpha = value;
                trial.beta = node.beta;
            } else {
                return value;
            }
        }
    }

    /// One search of a move, reported to the observer.
    #[cold]
    #[inline(never)]
    fn search_observed(
        &mut self,
        game: &G,
        child: &G::State,
        (full_depth, trial): (u32, Node),
        lower_bound: Value,
        (from, mv): (&G::State, G::Move),
        search: &mut SearchState,
    ) -> Value {
        self.observer.iter_mut().for_each(|observer| observer.enter(game, mv, trial, search));
        let value = self.search_on_best_path(game, child, trial, None, search).max(lower_bound);
        // A search from a known lower bound that finds nothing better has found the exact value.
        let window = Node { alpha: trial.alpha - Value::from(trial.alpha == lower_bound), ..trial };
        self.observer.iter_mut().for_each(|observer| observer.leave(from, mv, window, full_depth, value, search));
        value
    }

    /// [`Self::search_move`], for callers outside the main loop.
    pub fn search_apart(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        child: &G::State,
        node: Node,
        step: Option<Step<G>>,
        search: &mut SearchState,
    ) -> Value {
        cpu.run(
            #[inline(always)]
            move || self.search_move(cpu, game, child, node, step, search),
        )
    }

    pub fn search_on_best_path(
        &mut self,
        game: &G,
        child: &G::State,
        node: Node,
        step: Option<Step<G>>,
        search: &mut SearchState,
    ) -> Value {
        match Avx2::detect() {
            Some(avx2) => self.search_apart(avx2, game, child, node, step, search),
            None => self.search_apart(Portable, game, child, node, step, search),
        }
    }
}

impl<G: PerfectInformation> TreeSearch<G> for AlphaBeta<G> {
    fn new_game(&mut self) {
        self.pruning.new_game();
        self.proofs.iter_mut().for_each(Proofs::new_game);
        if let Some(table) = &mut self.table {
            table.clear();
        }
    }

    fn new_move(&mut self, game: &G, state: &G::State, context: &mut Context) {
        self.pruning.new_move(context);
        if let Some(memory) = &mut self.memory {
            memory.clear();
        }
        if let Some(table) = &mut self.table {
            table.allocate(|| legal_moves(game, state)[0]);
        }
    }

    fn candidates(
        &mut self,
        game: &G,
        state: &G::State,
        mover: Seat,
        search: &mut SearchState,
        moves: &mut Vec<G::Move>,
    ) {
        if self.pruning.is_off() {
            game.moves(state, moves);
        } else {
            self.pruning.keep_moves(game, state, mover, search, moves);
        }
    }

    fn orders_root(&self) -> bool {
        self.orders_moves && self.pruning.is_off()
    }

    fn benefits_from_deepening(&self) -> bool {
        self.orders_moves && self.table.is_some()
    }

    /// Entries from earlier moves affect the depth that a node or time limit reaches, and the result of a lossy search.
    fn has_memory(&self, limits: Limits) -> bool {
        let is_lossy = self.reductions.first_late_move < usize::MAX
            || self.node_cut_depth < u32::MAX
            || self.uses_deeper_entries
            || self.extension > 0;
        self.pruning.reads_history
            || self.proofs.is_some()
            || (self.table.is_some() && (limits.depth.is_none() || is_lossy))
    }

    fn uses_solver(&self) -> bool {
        self.proofs.is_some()
    }

    fn prove(
        &mut self,
        game: &G,
        state: &G::State,
        iteration: (G::Move, u64),
        search: &mut SearchState,
    ) -> Option<Solution<G::Move>> {
        self.proofs.as_mut()?.at_root(game, state, iteration, &mut search.budget)
    }

    fn value(
        &mut self,
        game: &G,
        state: &G::State,
        step: SearchMove<G::Move>,
        window: Range<Value>,
        search: &mut SearchState,
    ) -> Value {
        if search.budget.refuses(1) {
            return 0;
        }
        let child = after(game, state, step.mv);
        search.budget.count_node();
        let node = Node::root(step.mover, step.depth, window.clone());
        // Only the moves after the first have a floor and no ceiling.
        let place = usize::from(window.start > -INFINITE && window.end == INFINITE);
        self.search_on_best_path(game, &child, node, Some(Step { from: state, mv: step.mv, place }), search)
    }
}

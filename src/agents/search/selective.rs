//! The steps of `alphabeta` that cut a node before its moves are searched, and quiescence search.

use super::alphabeta::AlphaBeta;
use super::search_state::{INFINITE, Node, SearchState, Value, is_decisive};
use super::techniques::{Quiescence, Technique};
use crate::base::CpuPath;
use crate::rules::{MAX_EVALUATION, PerfectInformation, Turn, Weights, WinInOne, after};

/// `futility` applies with this many plies left, or fewer.
const FUTILITY_DEPTH: u32 = 2;

fn with_margin(value: Value, margin: Value, plies: u32) -> Value {
    Weights::clamp(i64::from(value) + i64::from(margin) * i64::from(plies))
}

impl<G: PerfectInformation> AlphaBeta<G> {
    /// A value outside the window, if a technique predicts one.
    #[inline(never)]
    pub(super) fn cut_node(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        node: Node,
        search: &mut SearchState,
    ) -> Option<Value> {
        let (technique, value) = cpu.run(
            #[inline(always)]
            || self.predict(cpu, game, state, node, search),
        )?;
        if let Some(observer) = self.observer.as_mut().filter(|_| !search.budget.is_spent()) {
            observer.note_node_cut(technique, state, node, value);
        }
        Some(value)
    }

    #[inline(always)]
    fn predict(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        node: Node,
        search: &mut SearchState,
    ) -> Option<(Technique, Value)> {
        let cuts = &self.node_cuts;
        let futility = cuts.futility_margin.filter(|_| node.depth <= FUTILITY_DEPTH && !is_decisive(node.alpha));
        let reverse_futility = cuts.reverse_futility.filter(|&(_, max_depth)| node.depth <= max_depth);
        let null_move = cuts.null_move_plies.filter(|_| node.depth > 1 && self.ply_after_pass != node.ply);
        let side = usize::from(node.mover() != search.seat);
        let probcut = cuts.probcut.get(node.depth as usize).and_then(|predictions| predictions[side]);
        // The evaluation of a position with a threat to answer says little.
        let may_cut_high = (reverse_futility.is_some() || null_move.is_some()) && !is_decisive(node.beta);
        let may_cut_high = may_cut_high && game.is_threatened(state) != Some(true);
        if futility.is_none() && probcut.is_none() && !may_cut_high {
            return None;
        }
        let estimate = search.static_value(game, state, node.mover());

        if let Some(optimistic) = futility.map(|margin| with_margin(estimate, margin, node.depth))
            && optimistic <= node.alpha
        {
            return Some((Technique::Futility, optimistic));
        }
        if let Some(pessimistic) = reverse_futility.map(|(margin, _)| with_margin(estimate, -margin, node.depth))
            && may_cut_high
            && pessimistic >= node.beta
        {
            return Some((Technique::ReverseFutility, pessimistic));
        }
        if let Some(plies) = null_move.filter(|_| may_cut_high && estimate >= node.beta)
            && let Some(passed) = game.after_pass(state)
            && search.budget.step()
        {
            let trial = Node { depth: node.depth.saturating_sub(plies).max(1), ..node.testing(node.beta - 1) };
            let outer = std::mem::replace(&mut self.ply_after_pass, node.ply + 1);
            let value = self.search_trial(cpu, game, &passed, (Technique::NullMove, trial), search);
            self.ply_after_pass = outer;
            if value >= node.beta {
                return Some((Technique::NullMove, node.beta));
            }
        }

        // ProbCut tests only the side of the window that the evaluation is on.
        let line = probcut?;
        let is_high = estimate >= node.beta;
        let (edge, margin) = if is_high { (node.beta, line.margin) } else { (node.alpha, -line.margin) };
        let bound = (f64::from(edge) + margin - line.intercept) / line.slope;
        if is_decisive(edge) || (!is_high && estimate > node.alpha) || bound.abs() >= f64::from(MAX_EVALUATION) {
            return None;
        }
        let shallow = if line.shallow_depth == 0 {
            estimate
        } else {
            let trial = Node { depth: line.shallow_depth + 1, ply: node.ply - 1, ..node.testing(bound as Value) };
            self.search_trial(cpu, game, state, (Technique::ProbCut, trial), search)
        };
        ((shallow > bound as Value) == is_high).then_some((Technique::ProbCut, edge))
    }

    /// A technique's own search of `state`, as if a move from `node` had reached it.
    fn search_trial(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        (technique, node): (Technique, Node),
        search: &mut SearchState,
    ) -> Value {
        if let Some(observer) = &mut self.observer {
            observer.begin_trial();
        }
        let before = search.budget.nodes();
        let value = self.search_apart(cpu, game, state, node, None, search);
        if let Some(observer) = &mut self.observer {
            observer.end_trial(technique, search.budget.nodes() - before);
        }
        value
    }

    /// The value of a position at or beyond the depth limit, once its forcing moves are played out. Here `node.depth`
    /// counts the plies beyond the limit.
    #[inline(never)]
    pub(super) fn quiesce(
        &mut self,
        cpu: impl CpuPath,
        game: &G,
        state: &G::State,
        (limits, mut node): (Quiescence, Node),
        search: &mut SearchState,
    ) -> Value {
        cpu.run(
            #[inline(always)]
            move || {
                if let WinInOne::Yes(_) = game.win_in_one(state) {
                    return search.win_at(node.ply + 1);
                }
                let first = self.stack.len();
                let may_continue = node.depth < limits.plies;
                if may_continue && game.is_threatened(state) == Some(true) {
                    game.forcing_moves(state, &mut self.stack);
                }
                let mut best = -INFINITE;
                if self.stack.len() == first {
                    // Without a threat to answer, the mover may stand pat.
                    best = search.static_value(game, state, node.mover());
                    if best >= node.beta || !may_continue || node.depth >= limits.attacks {
                        return best;
                    }
                    game.forcing_moves(state, &mut self.stack);
                }
                for index in first..self.stack.len() {
                    if best >= node.beta || !search.budget.step() {
                        break;
                    }
                    node.alpha = node.alpha.max(best);
                    let child = after(game, state, self.stack[index]);
                    best = best.max(match game.turn(&child) {
                        Turn::Seat(mover) => {
                            let (below, sign) = node.child(mover, node.depth + 1);
                            sign * self.quiesce(cpu, game, &child, (limits, below), search)
                        }
                        Turn::Over(outcome) => search.terminal_value(outcome, node.mover(), node.ply + 1),
                        Turn::Chance => best,
                    });
                }
                self.stack.truncate(first);
                best
            },
        )
    }
}

//! `mcts`: UCT (Kocsis and Szepesvári, 2006) with random playouts, for any number of seats, with or without dice.
//!
//! The solver is that of Winands, Björnsson and Saito ("Monte-Carlo tree search solver", 2008), with draws.

mod node;
mod rave;
mod settings;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::ops::Range;

use self::node::Node;
use self::rave::Rave;
use self::settings::{evaluates, settings};
use super::search::{Pruning, SearchState};
use crate::base::on_best_path;
use crate::evaluation::Evaluator;
use crate::rules::{
    Agent, AgentKind, Context, Game, Limits, MAX_SEATS, MoveValue, NodeBudget, Outcome, PLY_LIMIT, PerfectInformation,
    Rng, Score, Seat, Turn, Weights, WinInOne, Worth, winning_move,
};
use crate::spec::Settings;

pub(super) fn kind<G: PerfectInformation>() -> AgentKind<G> {
    AgentKind::with_cache("mcts", "Monte Carlo tree search (UCT) with random playouts", |game, settings, cache| {
        let evaluator = if evaluates(settings) {
            Evaluator::from_settings(game, settings, cache)?
        } else {
            Weights::new(&[]).into()
        };
        Ok(Mcts::new(game, settings, evaluator))
    })
    .with_settings(settings)
}

struct Mcts<M> {
    limits: Limits,
    exploration: f32,
    max_nodes: usize,
    budget: NodeBudget,
    tree: Vec<Node<M>>,
    path: Vec<(usize, Seat)>,
    moves: Vec<M>,
    /// c·√ln(visits) for small visit counts.
    exploration_term: Vec<f32>,
    solves: bool,
    rave: Option<Box<Rave>>,
    pruning: Pruning<M>,
    playout_plies: Option<u32>,
    /// The evaluator, and a budget of their own for the positions that pruning evaluates.
    evaluation: SearchState,
}

impl<M: Copy + Eq> Mcts<M> {
    fn new<G: Game>(game: &G, settings: &Settings, evaluator: Evaluator) -> Self {
        const { assert!(size_of::<Node<M>>() <= Node::<M>::BYTES) };
        let tree_bytes = (settings.integer("tree_mb") as u64) << 20;
        let rave = settings.optional_real("rave_visits").map(|visits| Box::new(Rave::new(visits)));
        let node_bytes = Node::<M>::BYTES + rave.as_ref().map_or(0, |_| Rave::BYTES_PER_NODE);
        Self {
            limits: Limits::from_settings(settings, "sims"),
            exploration: settings.real("c") as f32,
            max_nodes: (tree_bytes / node_bytes as u64).min(1 << 31) as usize,
            budget: NodeBudget::default(),
            tree: Vec::new(),
            path: Vec::new(),
            moves: Vec::new(),
            exploration_term: Vec::new(),
            solves: settings.is_on("solver"),
            rave,
            pruning: Pruning::new(game, settings),
            playout_plies: settings.optional_integer("playout_plies").map(|plies| plies as u32),
            evaluation: SearchState::new(evaluator, 0),
        }
    }

    fn exploration_term_at(exploration: f32, visits: u32) -> f32 {
        exploration * libm::logf(visits.max(1) as f32).sqrt()
    }

    fn grow<G: PerfectInformation<Move = M>>(&mut self, game: &G, state: &G::State, context: &mut Context) {
        if self.exploration_term.is_empty() {
            self.exploration_term =
                (0..2048).map(|visits| Self::exploration_term_at(self.exploration, visits)).collect();
        }
        self.budget.start(self.limits, context);
        self.budget.may_time_out = true;
        self.list_root_moves(game, state, context);
        self.tree.clear();
        self.tree.push(Node::new(self.moves[0]));
        self.rave.iter_mut().for_each(|rave| rave.clear());
        let seat = context.seat();
        if self.moves.len() > 1 {
            self.add_children(game, 0, seat, context.rng());
            self.simulate_to_budget(game, state, context.rng());
        }
        context.add_nodes(self.budget.nodes());
    }

    fn list_root_moves<G: PerfectInformation<Move = M>>(&mut self, game: &G, state: &G::State, context: &mut Context) {
        if !self.pruning.is_off() {
            self.pruning.new_move(context);
            self.evaluation.seat = context.seat();
            self.evaluation.budget = NodeBudget::new(u64::MAX, context.stop());
        }
        self.list_moves(game, state, context.seat());
    }

    #[inline(always)]
    fn list_moves<G: PerfectInformation<Move = M>>(&mut self, game: &G, state: &G::State, mover: Seat) {
        self.moves.clear();
        if self.pruning.is_off() {
            game.moves(state, &mut self.moves)
        } else {
            self.pruning.keep_moves(game, state, mover, &mut self.evaluation, &mut self.moves)
        }
    }

    fn simulate_to_budget<G: PerfectInformation<Move = M>>(&mut self, game: &G, root: &G::State, rng: &mut Rng) {
        on_best_path(
            #[inline(always)]
            || loop {
                let (outcome, is_exact) = self.select_and_simulate(game, root.clone(), rng);
                self.backpropagate(outcome);
                self.budget.count_node();
                if is_exact && self.solves && self.propagate_proof(outcome) {
                    break;
                }
                self.choose_next_children(outcome);
                if self.budget.refuses(1) || self.tree[0].visits == u32::MAX {
                    break;
                }
            },
        );
    }

    fn add_children<G: Game<Move = M>>(&mut self, game: &G, parent: usize, mover: Seat, rng: &mut Rng) {
        if let Some(rave) = &mut self.rave {
            // RAVE takes the first of equal children.
            rng.shuffle(&mut self.moves);
            rave.add_children(game, mover, &self.moves);
            self.tree[parent].next = self.tree.len() as u32;
        }
        self.tree[parent].first_child = self.tree.len() as u32;
        self.tree[parent].children = self.moves.len() as u32;
        self.tree.extend(self.moves.iter().map(|&mv| Node::new(mv)));
    }

    /// Walks down to a node that has not been visited, and plays the game out from it. Also returns whether the outcome
    /// is the exact value of that node.
    #[inline(always)]
    fn select_and_simulate<G: PerfectInformation<Move = M>>(
        &mut self,
        game: &G,
        mut state: G::State,
        rng: &mut Rng,
    ) -> (Outcome, bool) {
        self.path.clear();
        let mut current = 0;
        loop {
            let turn = game.turn(&state);
            let mover = match turn {
                Turn::Over(outcome) => return (outcome, true),
                Turn::Seat(mover) => mover,
                Turn::Chance => Seat::FIRST,
            };
            if self.tree[current].children == 0 {
                if self.solves
                    && let Some(outcome) = self.exact_outcome(game, &state, current, mover)
                {
                    return (outcome, true);
                }
                let may_grow = self.tree.len() < self.max_nodes && self.path.len() < PLY_LIMIT as usize;
                if self.tree[current].visits == 0 || !may_grow {
                    let is_plain = self.rave.is_none() && self.playout_plies.is_none();
                    let outcome = if is_plain {
                        game.playout(&mut state, rng, &mut self.moves)
                    } else {
                        self.play_out(game, &mut state, rng)
                    };
                    return (outcome, false);
                }
                self.list_moves(game, &state, mover);
                self.add_children(game, current, mover, rng);
            }
            let child = match turn {
                Turn::Seat(_) => self.select_child(current, rng),
                _ => self.tree[current].child_range().start + rng.below(self.tree[current].children as usize),
            };
            game.play(&mut state, self.tree[child].mv);
            self.path.push((child, mover));
            current = child;
        }
    }

    /// The outcome of a leaf that is proved already, or in which `mover` can win at once.
    #[inline(always)]
    fn exact_outcome<G: Game>(&self, game: &G, state: &G::State, leaf: usize, mover: Seat) -> Option<Outcome> {
        if !self.tree[leaf].is_proved() {
            return matches!(game.win_in_one(state), WinInOne::Yes(_)).then(|| Outcome::win(mover));
        }
        let score = f64::from(self.tree[leaf].mean);
        let of_first = if self.path.last()?.1 == Seat::FIRST { score } else { 1.0 - score };
        Some(Outcome::from_scores(&[of_first, 1.0 - of_first].map(Score::new)))
    }

    /// A playout whose moves RAVE sees, or which ends in an evaluation.
    #[inline(never)]
    fn play_out<G: PerfectInformation<Move = M>>(&mut self, game: &G, state: &mut G::State, rng: &mut Rng) -> Outcome {
        for ply in 0..PLY_LIMIT {
            let turn = game.turn(state);
            if let Turn::Over(outcome) = turn {
                return outcome;
            }
            if self.playout_plies == Some(ply) {
                let mut values = [0; MAX_SEATS];
                for (seat, value) in values[..game.seats()].iter_mut().enumerate() {
                    *value = self.evaluation.evaluator.evaluate(game, state, Seat::new(seat));
                }
                return Outcome::by_points(&values[..game.seats()]);
            }
            self.moves.clear();
            game.moves(state, &mut self.moves);
            let mv = rng.pick(&self.moves);
            if let (Some(rave), Turn::Seat(mover)) = (&mut self.rave, turn) {
                rave.note_move(game, mover, mv);
            }
            game.play(state, mv);
        }
        Outcome::unfinished(game.seats())
    }

    /// Children are first tried in a random order, and moved to the front as they are.
    #[inline(always)]
    fn select_child(&mut self, parent: usize, rng: &mut Rng) -> usize {
        if self.tree[parent].next != 0 {
            return self.tree[parent].next as usize;
        }
        let untried = self.untried_children(parent);
        rng.shuffle_front(&mut self.tree[untried.clone()], 1);
        untried.start
    }

    #[inline(always)]
    fn untried_children(&self, parent: usize) -> Range<usize> {
        let children = self.tree[parent].child_range();
        // The first visit to any node but the root was a playout from the node itself.
        children.start + self.tree[parent].visits as usize - usize::from(parent > 0)..children.end
    }

    #[inline(always)]
    fn exploration_term(&self, parent: usize) -> f32 {
        let visits = self.tree[parent].visits;
        let known = self.exploration_term.get(visits as usize).copied();
        known.unwrap_or_else(|| Self::exploration_term_at(self.exploration, visits))
    }

    #[inline(always)]
    fn highest_bound(&self, parent: usize) -> usize {
        let children = self.tree[parent].child_range();
        let exploration_term = self.exploration_term(parent);
        // Non-negative floats sort like their bit patterns, so one branch-free maximum finds the index too.
        let ranked = |(index, child): (usize, &Node<M>)| {
            u64::from((child.mean + exploration_term * child.inverse_sqrt_visits).to_bits()) << 32 | index as u64
        };
        let best = self.tree[children.clone()].iter().enumerate().map(ranked).fold(0, u64::max);
        children.start + best as u32 as usize
    }

    #[inline(always)]
    fn backpropagate(&mut self, outcome: Outcome) {
        self.tree[0].visits += 1;
        for &(index, mover) in &self.path {
            let node = &mut self.tree[index];
            node.visits += 1;
            let share = 1.0 / node.visits as f32;
            node.mean += (outcome.score(mover).fraction() as f32 - node.mean) * share;
            node.inverse_sqrt_visits = share.sqrt();
        }
    }

    /// Proves the last node of the path, and then each ancestor that has a winning child or only proved ones. Returns
    /// whether that includes the root.
    #[inline(never)]
    fn propagate_proof(&mut self, outcome: Outcome) -> bool {
        let Some(&(leaf, mut mover)) = self.path.last() else { return false };
        self.tree[leaf].prove(outcome.score(mover).fraction() as f32);
        while let Some(&(child, _)) = self.path.last() {
            let above = self.path.len().checked_sub(2).map(|index| self.path[index]);
            let children = &self.tree[self.tree[above.map_or(0, |(parent, _)| parent)].child_range()];
            let best = match self.tree[child].mean {
                1.0 => 1.0,
                _ if children.iter().all(Node::is_proved) => {
                    children.iter().fold(0.0, |best, child| child.mean.max(best))
                }
                _ => return false,
            };
            let Some((parent, parents_mover)) = above else { break };
            self.tree[parent].prove(if parents_mover == mover { best } else { 1.0 - best });
            // Later simulations end here.
            self.tree[parent].children = 0;
            self.path.pop();
            mover = parents_mover;
        }
        true
    }

    /// These choices are independent, so the processor overlaps them, which it could not do on the way down.
    #[inline(always)]
    fn choose_next_children(&mut self, outcome: Outcome) {
        if self.rave.is_some() {
            return self.choose_by_rave(outcome);
        }
        let mut parent = 0;
        for &(child, _) in &self.path {
            if self.untried_children(parent).is_empty() {
                self.tree[parent].next = self.highest_bound(parent) as u32;
            }
            parent = child;
        }
    }

    #[inline(never)]
    fn choose_by_rave(&mut self, outcome: Outcome) {
        let Some(mut rave) = self.rave.take() else { return };
        let parent_at = |path: &[(usize, Seat)], step: usize| step.checked_sub(1).map_or(0, |above| path[above].0);
        let steps = self.path.iter().enumerate().rev();
        rave.update(
            steps.map(|(step, &(child, mover))| (self.tree[parent_at(&self.path, step)].child_range(), child, mover)),
            outcome,
        );
        for step in 0..self.path.len() {
            let parent = parent_at(&self.path, step);
            self.tree[parent].next = rave.select_child(&self.tree, parent, self.exploration_term(parent)) as u32;
        }
        self.rave = Some(rave);
    }

    fn best_child(&self, parent: &Node<M>) -> Option<&Node<M>> {
        self.tree[parent.child_range()].iter().max_by(|a, b| a.rank().partial_cmp(&b.rank()).unwrap_or(Ordering::Equal))
    }
}

fn worth<M>(node: &Node<M>) -> Worth {
    match node.mean {
        1.0 if node.is_proved() => Worth::Win(None),
        0.0 if node.is_proved() => Worth::Loss(None),
        mean => Worth::Estimate(mean.into()),
    }
}

impl<G: PerfectInformation> Agent<G> for Mcts<G::Move> {
    fn new_game(&mut self) {
        self.pruning.new_game();
    }

    fn candidates(&mut self, game: &G, state: &G::State, context: &mut Context) -> Option<Vec<G::Move>> {
        self.list_root_moves(game, state, context);
        Some(self.moves.clone())
    }

    fn has_memory(&self) -> bool {
        self.pruning.reads_history
    }

    fn choose(&mut self, game: &G, state: &G::State, context: &mut Context) -> G::Move {
        // With hundreds of moves, a few visits cannot distinguish an immediate win from a move whose playouts happened
        // to win.
        if let Some(win) = winning_move(game, state, &mut self.moves) {
            context.add_nodes(1);
            context.report.worth = Some(Worth::Win(Some(1)));
            return win;
        }
        self.grow(game, state, context);
        let best = self.best_child(&self.tree[0]);
        context.report.worth = best.map(worth);
        best.unwrap_or(&self.tree[0]).mv
    }

    fn analyze(&mut self, game: &G, state: &G::State, context: &mut Context) -> Vec<MoveValue<G::Move>> {
        if let Some(win) = winning_move(game, state, &mut self.moves) {
            return vec![MoveValue::new(win, Worth::Win(Some(1)), 1).played_if(true)];
        }
        self.grow(game, state, context);
        let played = self.best_child(&self.tree[0]).map(|child| child.mv);
        let rows = self.tree[self.tree[0].child_range()].iter().filter(|child| child.visits > 0).map(|child| {
            let replies = std::iter::successors(self.best_child(child), |node| self.best_child(node));
            MoveValue::new(child.mv, worth(child), u64::from(child.visits))
                .followed_by(replies.take_while(|node| node.visits > 1).map(|node| node.mv))
                .played_if(played == Some(child.mv))
        });
        rows.collect()
    }
}

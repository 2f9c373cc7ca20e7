//! Forward pruning: which moves a node searches at all.

use super::search_state::{SearchState, Value};
use crate::base::on_best_path;
use crate::rules::{Context, Game, PerfectInformation, Pruner, PruningRule, Rng, Seat, WinInOne, after, mix};
use crate::spec::{self, Setting, Settings};

const NONE: PruningRule = PruningRule::new("none", "every legal move").keeping_wins();
const BEAM: PruningRule = PruningRule::new("beam", "the best `keep` moves by evaluation").with_keep(4).keeping_wins();
const RANDOM: PruningRule = PruningRule::new("random", "`keep` moves at random: a baseline that any rule should beat")
    .with_keep(4)
    .drawing_lots();

/// The rules that every game has, then its own.
pub(crate) fn pruning_rules<G: Game>(game: &G) -> Vec<PruningRule> {
    [&[NONE, BEAM, RANDOM], game.pruning_rules()].concat()
}

/// The largest `keep`.
const MAX_KEEP: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Beam,
    Random,
    Own(usize),
}

/// One rule of `prune=a+b`, with its settings.
struct Stage {
    method: Method,
    keep: usize,
    dials: Vec<usize>,
}

pub(crate) struct Pruning<M> {
    stages: Vec<Stage>,
    pub keeps_wins: bool,
    pub reads_history: bool,
    uses_rng: bool,
    /// Random pruning depends only on this seed and the position, so transpositions keep the same moves.
    game_seed: Option<u64>,
    beam: Vec<(Value, M)>,
    /// How many positions `beam` has ever evaluated.
    pub evaluated: u64,
}

/// The rules that `prune` names, in order.
fn chosen(rules: &[PruningRule], settings: &Settings) -> Vec<PruningRule> {
    let named = |name| rules[1..].iter().find(|rule| rule.name == name).copied();
    settings.optional_text("prune").unwrap_or_default().split('+').filter_map(named).collect()
}

/// The rule that `keep` applies to: the last that takes it.
fn last_sized(rules: &[PruningRule], settings: &Settings) -> Option<PruningRule> {
    chosen(rules, settings).into_iter().rfind(|rule| rule.default_keep.is_some())
}

/// The settings of one rule besides `keep`.
fn rule_settings(rule: PruningRule, all: &[PruningRule]) -> Vec<Setting> {
    let name = rule.name;
    let rules = all.to_vec();
    let is_chosen = move |settings: &Settings| chosen(&rules, settings).iter().any(|rule| rule.name == name);
    let dials = rule.dials.iter().map(|dial| {
        let setting = match dial.max {
            Some(max) => Setting::integer(dial.name, dial.default as i64, 0..=max as i64, dial.help),
            None => Setting::switch(dial.name, dial.default > 0, dial.help),
        };
        setting.only_when(&format!("needs `prune={name}`"), is_chosen.clone())
    });
    let own_keep = rule.default_keep.map(|keep| {
        let rules = all.to_vec();
        let is_chosen = is_chosen.clone();
        let help = format!("`keep` for {name}, if a later rule of A+B takes `keep` too");
        Setting::integer(&format!("{name}_keep"), keep as i64, 1..=MAX_KEEP as i64, &help).only_when(
            &format!("needs `prune={name}+RULE`, with a rule that takes `keep`; otherwise use `keep`"),
            move |settings| is_chosen(settings) && last_sized(&rules, settings).is_some_and(|last| last.name != name),
        )
    });
    dials.chain(own_keep).map(Setting::added_later).collect()
}

impl<M: Copy + Eq> Pruning<M> {
    pub fn settings<G: Game>(game: &G, default: &str) -> Vec<Setting> {
        let rules = pruning_rules(game);
        let names: Vec<&str> = rules.iter().map(|rule| rule.name).collect();
        let sized: Vec<&str> = rules.iter().filter(|rule| rule.default_keep.is_some()).map(|rule| rule.name).collect();
        let needs = format!("needs a pruning rule that takes it: prune={}", sized.join(" or "));
        let of_rules: Vec<Setting> = rules.iter().flat_map(|&rule| rule_settings(rule, &rules)).collect();
        let default_keep = move |settings: &Settings| last_sized(&rules, settings)?.default_keep;
        let takes_keep = default_keep.clone();
        let shared = vec![
            Setting::sequence(
                "prune",
                default,
                &names,
                "lossy: the rule that picks which moves to search; A+B applies both in turn",
            ),
            Setting::integer("keep", 4, 1..=MAX_KEEP as i64, "the maximum number of moves that the rule keeps")
                .default_from(move |settings| spec::Value::Integer(default_keep(settings).unwrap_or(1) as i64))
                .only_when(&needs, move |settings| takes_keep(settings).is_some()),
        ];
        [shared, of_rules].concat()
    }

    pub fn new<G: Game>(game: &G, settings: &Settings) -> Self {
        let rules = chosen(&pruning_rules(game), settings);
        let stage = |rule: &PruningRule| {
            let method = match game.pruning_rules().iter().position(|own| own.name == rule.name) {
                Some(index) => Method::Own(index),
                None if rule.name == BEAM.name => Method::Beam,
                None => Method::Random,
            };
            let keep = settings.optional_integer(&format!("{}_keep", rule.name)).or(settings.optional_integer("keep"));
            let dial =
                |name| settings.optional_integer(name).map_or(settings.is_on(name).into(), |count| count as usize);
            Stage {
                method,
                keep: rule.default_keep.and(keep).map_or(usize::MAX, |keep| keep as usize),
                dials: rule.dials.iter().map(|known| dial(known.name)).collect(),
            }
        };
        Self {
            stages: rules.iter().map(stage).collect(),
            keeps_wins: rules.iter().all(|rule| rule.keeps_wins),
            reads_history: rules.iter().any(|rule| rule.reads_history),
            uses_rng: rules.iter().any(|rule| rule.uses_rng),
            game_seed: None,
            beam: Vec::new(),
            evaluated: 0,
        }
    }

    pub fn is_off(&self) -> bool {
        self.stages.is_empty()
    }

    pub fn new_game(&mut self) {
        self.game_seed = None;
    }

    pub fn new_move(&mut self, context: &mut Context) {
        if self.uses_rng && self.game_seed.is_none() {
            self.game_seed = Some(context.rng().bits());
        }
    }

    /// Appends the moves that the rules keep. There is always at least one.
    ///
    /// A game's rules are long, so all callers share this one copy of them for each CPU path.
    #[inline(never)]
    pub fn keep_moves<G>(
        &mut self,
        game: &G,
        state: &G::State,
        mover: Seat,
        search: &mut SearchState,
        moves: &mut Vec<M>,
    ) where
        G: PerfectInformation<Move = M>,
    {
        on_best_path(
            #[inline(always)]
            || self.apply_stages(game, state, mover, search, moves),
        );
    }

    #[inline(always)]
    fn apply_stages<G>(&mut self, game: &G, state: &G::State, mover: Seat, search: &mut SearchState, moves: &mut Vec<M>)
    where
        G: PerfectInformation<Move = M>,
    {
        // Two rules might each keep a different win.
        if self.stages.len() > 1
            && self.keeps_wins
            && let WinInOne::Yes(win) = game.win_in_one(state)
        {
            return moves.push(win);
        }
        let first = moves.len();
        let seed = self.game_seed.map_or(0, |seed| mix(seed ^ game.key(state).unwrap_or(search.budget.nodes())));
        for index in 0..self.stages.len() {
            let Stage { method, keep, ref dials } = self.stages[index];
            if let Method::Own(rule) = method {
                // A later rule ranks all the moves, since its best may already have been dropped.
                let asked = if index == 0 { keep } else { keep.max(MAX_KEEP) };
                let earlier = moves.len();
                game.prune(
                    state,
                    &Pruner { rule, keep: asked, dials, weights: search.evaluator.weights(), seed },
                    moves,
                );
                if index > 0 {
                    intersect(moves, first, earlier);
                }
            }
            if moves.len() == first {
                game.ordered_moves(state, moves);
            }
            if moves.len() - first > keep {
                match method {
                    Method::Random => Rng::new(seed).shuffle_front(&mut moves[first..], keep),
                    Method::Beam => self.best_to_front(game, state, mover, keep, search, &mut moves[first..]),
                    Method::Own(_) => {}
                }
                moves.truncate(first + keep);
            }
        }
    }

    /// Moves the `keep` best moves to the front. The game's move order breaks ties.
    #[inline(always)]
    fn best_to_front<G>(
        &mut self,
        game: &G,
        state: &G::State,
        mover: Seat,
        keep: usize,
        search: &mut SearchState,
        moves: &mut [M],
    ) where
        G: PerfectInformation<Move = M>,
    {
        if search.budget.refuses(moves.len()) {
            return;
        }
        self.beam.clear();
        self.evaluated += moves.len() as u64;
        for &mv in &*moves {
            let child = after(game, state, mv);
            search.budget.count_node();
            let value = search.leaf_value(game, &child, mover, 0);
            if self.beam.len() == keep {
                if value <= self.beam[keep - 1].0 {
                    continue;
                }
                self.beam.pop();
            }
            let mut place = self.beam.len();
            self.beam.push((value, mv));
            while place > 0 && self.beam[place - 1].0 < value {
                self.beam.swap(place - 1, place);
                place -= 1;
            }
        }
        moves.iter_mut().zip(&self.beam).for_each(|(slot, &(_, mv))| *slot = mv);
    }
}

/// Replaces the lists at `first..second` and `second..` with the moves that are in both, in the order of the second. If
/// there are none, the first list stays.
fn intersect<M: Copy + Eq>(moves: &mut Vec<M>, first: usize, second: usize) {
    let mut end = second;
    for index in second..moves.len() {
        if moves[first..second].contains(&moves[index]) {
            moves[end] = moves[index];
            end += 1;
        }
    }
    moves.truncate(end);
    if end > second {
        moves.drain(first..second);
    }
}

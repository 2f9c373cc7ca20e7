//! The settings of the techniques of `alphabeta`, and their values as the search reads them.

use super::search_state::{Node, Value};
use crate::agents::limits::MAX_DEPTH;
use crate::rules::{Game, Rng, Weights};
use crate::spec::{Setting, Settings};

/// A way to leave out part of the tree, which can change values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Technique {
    Prune,
    Reductions,
    Futility,
    ReverseFutility,
    NullMove,
    ProbCut,
}

impl Technique {
    pub const ALL: [Self; 6] =
        [Self::Prune, Self::Reductions, Self::Futility, Self::ReverseFutility, Self::NullMove, Self::ProbCut];

    /// The name of its setting.
    pub fn name(self) -> &'static str {
        ["prune", "reductions", "futility", "reverse_futility", "null_move", "probcut"][self as usize]
    }
}

/// The techniques that the settings of an `alphabeta` turn on, each with its index in what
/// [`Agent::check_cuts`](crate::Agent::check_cuts) returns.
pub(crate) fn lossy_techniques(settings: &Settings) -> Vec<(usize, &'static str)> {
    let is_on = |name| settings.get(name).is_some_and(|value| !matches!(&*value.to_string(), "off" | "none"));
    Technique::ALL.map(Technique::name).into_iter().enumerate().filter(|&(_, name)| is_on(name)).collect()
}

/// A technique that is off by default.
pub(super) fn switch(name: &'static str, help: &'static str) -> Setting {
    Setting::switch(name, false, help).added_later()
}

/// A `setting` that applies only while `technique` is on.
pub(super) fn dial(technique: &'static str, setting: Setting) -> Setting {
    setting.only_when(&format!("needs `{technique}=on`"), move |settings| settings.is_on(technique)).added_later()
}

fn plies(name: &'static str, default: i64, min: i64, help: &'static str) -> Setting {
    Setting::integer(name, default, min..=i64::from(MAX_DEPTH), help)
}

pub(super) fn exact_settings() -> Vec<Setting> {
    vec![
        Setting::switch("table", true, "use a transposition table; never changes a value"),
        Setting::integer(
            "table_mb",
            1,
            1..=1 << 20,
            "table size in megabytes; `auto` sizes it to the budget, up to about 16",
        )
        .defaulting_to("auto")
        .only_when("needs `table=on`", |settings| settings.switch("table")),
        Setting::switch("ordering", true, "search promising moves first; never changes a value"),
        Setting::switch("pvs", true, "test later moves with a null window first; never changes a value").added_later(),
        // These are off, because they save no time in any built-in game.
        switch("aspiration", "start each iteration with a narrow window; never changes a value"),
        switch("killers", "search first the moves that caused cutoffs at this ply; never changes a value"),
        switch("history", "order moves by the cutoffs that they have caused; never changes a value"),
    ]
}

pub(super) fn selective_settings<G: Game>(game: &G) -> Vec<Setting> {
    let start = game.start(&mut Rng::new(0));
    let can_pass = game.after_pass(&start).is_some();
    let knows_threats = game.is_threatened(&start).is_some();
    let margin = |name, help| Setting::real(name, 0.0, 0.0..=1e9, help);
    vec![
        Setting::switch(
            "reductions",
            false,
            "lossy: search late moves less deeply, and again in full if they look best",
        ),
        dial("reductions", Setting::integer("reductions_after", 3, 1..=10_000, "the moves that are never reduced")),
        dial("reductions", plies("reductions_depth", 3, 2, "reduce only with at least this many plies left")),
        dial(
            "reductions",
            plies("reductions_plies", 1, 1, "the reduction; `auto` is 1, or 2 with five plies left")
                .defaulting_to("auto"),
        ),
        dial(
            "reductions",
            Setting::real(
                "reductions_growth",
                0.0,
                0.0..=4.0,
                "reduce further by this × ln(plies left) × ln(move number)",
            ),
        ),
        dial("reductions", switch("reductions_spare_threats", "never reduce a move that makes a threat")),
        margin("futility", "lossy: near the leaves, skip positions that trail by this margin per remaining ply")
            .defaulting_to("off"),
        switch("reverse_futility", "lossy: near the leaves, skip positions that lead by a margin"),
        dial(
            "reverse_futility",
            margin("reverse_futility_margin", "the lead per remaining ply; `auto` fits it to the game")
                .defaulting_to("auto"),
        ),
        dial("reverse_futility", plies("reverse_futility_depth", 3, 1, "cut only with at most this many plies left")),
        switch("null_move", "lossy: skip positions that are good enough even after a pass").only_when(
            &format!("needs a game in which a side can pass in search, and {} does not allow that", G::NAME),
            move |_| can_pass,
        ),
        dial("null_move", plies("null_move_plies", 2, 0, "how much less deeply the pass is searched than a move")),
        switch("probcut", "lossy: skip positions whose result a shallower search predicts"),
        dial(
            "probcut",
            Setting::real("probcut_sigmas", 1.5, 0.0..=10.0, "the margin, in standard deviations of the prediction"),
        ),
        dial("probcut", plies("probcut_plies", 4, 1, "how much less deep the predicting search is")),
        dial("probcut", plies("probcut_depth", 2, 1, "cut only with at least this many plies left")),
        switch("extensions", "search deeper after a move that is the only one searched; can change values"),
        dial(
            "extensions",
            Setting::integer("extensions_plies", 1, 1..=2, "the plies that it adds; 2 keeps the same side moving last"),
        ),
        switch("even_depths", "deepen and reduce by two plies at a time, so that the opponent always moves last"),
        switch("deeper_entries", "reuse table values from deeper searches, and forced results; can change values")
            .only_when("needs `table=on`", |settings| settings.switch("table")),
        switch("quiescence", "search forcing moves beyond the depth limit; can change values")
            .only_when(&format!("needs a game that lists its forcing moves, and {} does not", G::NAME), move |_| {
                knows_threats
            }),
        dial("quiescence", plies("quiescence_plies", 8, 1, "the longest line beyond the depth limit")),
        dial(
            "quiescence",
            plies(
                "quiescence_attacks",
                G::QUIESCENCE_ATTACKS,
                0,
                "after this many of those plies, only defences are searched",
            ),
        ),
    ]
}

fn plies_of(settings: &Settings, name: &str) -> Option<u32> {
    settings.optional_integer(name).map(|plies| plies as u32)
}

/// Late move reductions.
pub(super) struct Reductions {
    /// The index of the first move that is reduced. No move reaches it if reductions are off.
    pub first_late_move: usize,
    pub spares_threats: bool,
    keeps_parity: bool,
    min_depth: u32,
    plies: Option<u32>,
    /// For each `n`, ln(`n`) times the root of the growth. Empty without growth.
    factors: Vec<f32>,
}

impl Reductions {
    pub fn new(settings: &Settings) -> Self {
        let growth = settings.optional_real("reductions_growth").unwrap_or(0.0) as f32;
        let last = if growth > 0.0 { MAX_DEPTH + 1 } else { 0 };
        Self {
            first_late_move: settings.optional_integer("reductions_after").map_or(usize::MAX, |moves| moves as usize),
            spares_threats: settings.is_on("reductions_spare_threats"),
            keeps_parity: settings.is_on("even_depths"),
            min_depth: plies_of(settings, "reductions_depth").unwrap_or(0),
            plies: plies_of(settings, "reductions_plies"),
            factors: (0..last).map(|number| growth.sqrt() * libm::logf(number.max(1) as f32)).collect(),
        }
    }

    /// The depth of `node` for searching its late move at index `place`. The root's moves are never reduced.
    #[inline(never)]
    pub fn depth_for(&self, node: Node, place: usize) -> u32 {
        if node.depth < self.min_depth || node.ply == 0 {
            return node.depth;
        }
        let factor = |number: usize| self.factors.get(number).or(self.factors.last()).copied().unwrap_or(0.0);
        let growth = (factor(node.depth as usize) * factor(place + 1)) as u32;
        let plies = self.plies.unwrap_or(if node.depth >= 5 { 2 } else { 1 });
        if self.keeps_parity {
            // An even reduction leaves the same side to move last.
            return node.depth - (plies + growth).next_multiple_of(2).min((node.depth - 1) / 2 * 2);
        }
        node.depth.saturating_sub(plies + growth).max(1)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Quiescence {
    pub plies: u32,
    pub attacks: u32,
}

impl Quiescence {
    pub fn new(settings: &Settings) -> Option<Self> {
        Some(Self {
            plies: plies_of(settings, "quiescence_plies")?,
            attacks: plies_of(settings, "quiescence_attacks")?,
        })
    }
}

/// A line that predicts a deep search's value from a shallow one's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prediction {
    pub shallow_depth: u32,
    pub slope: f64,
    pub intercept: f64,
    /// How far the prediction must be outside the window.
    pub margin: f64,
}

/// The techniques that cut a node before its moves are searched.
#[derive(Default)]
pub(super) struct NodeCuts {
    pub futility_margin: Option<Value>,
    /// The margin per ply, and the maximum depth.
    pub reverse_futility: Option<(Value, u32)>,
    pub null_move_plies: Option<u32>,
    /// For each depth: when the agent is to move, and when its opponent is.
    pub probcut: Vec<[Option<Prediction>; 2]>,
}

impl NodeCuts {
    /// Without the margins that have to be fitted.
    pub fn new(settings: &Settings, weights: &Weights) -> Self {
        let margin = |name| settings.optional_real(name).map(|margin| weights.in_fixed_point(margin));
        Self {
            futility_margin: margin("futility"),
            reverse_futility: margin("reverse_futility_margin").zip(plies_of(settings, "reverse_futility_depth")),
            null_move_plies: plies_of(settings, "null_move_plies"),
            probcut: Vec::new(),
        }
    }

    /// The least depth at which any of them applies.
    pub fn min_depth(&self) -> u32 {
        let of_futility = (self.futility_margin.is_some() || self.reverse_futility.is_some()).then_some(1);
        let of_probcut =
            self.probcut.iter().position(|lines| lines.iter().any(Option::is_some)).map(|depth| depth as u32);
        [of_futility, self.null_move_plies.map(|_| 2), of_probcut].into_iter().flatten().min().unwrap_or(u32::MAX)
    }
}

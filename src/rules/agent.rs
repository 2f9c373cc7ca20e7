//! The [`Agent`] trait, and the declaration that lets users name an agent.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Context, Counter, CutCheck, Game, TreeRow, Worth};
use crate::base::Result;
use crate::spec::{Setting, Settings};

/// A player. Each thread builds its own, and uses it for one seat of one game at a time.
pub trait Agent<G: Game>: Send {
    /// Resets the agent. Its moves must not depend on the games that it played before.
    fn new_game(&mut self) {}

    /// A legal move for the seat to move.
    fn choose(&mut self, game: &G, view: &G::View, context: &mut Context) -> G::Move;

    /// The value of each move that the agent considers, for `analyze`. Empty if it does not value moves.
    fn analyze(&mut self, _game: &G, _view: &G::View, _context: &mut Context) -> Vec<MoveValue<G::Move>> {
        Vec::new()
    }

    /// The moves that remain after the agent's pruning, for `audit`. `None` means all legal moves.
    fn candidates(&mut self, _game: &G, _view: &G::View, _context: &mut Context) -> Option<Vec<G::Move>> {
        None
    }

    /// Whether its move can depend on how a position was reached, and not only on the position's key and ply.
    /// If so, `solve --against` replays each line to it, and merges no transpositions.
    fn has_memory(&self) -> bool {
        false
    }

    /// Searches as [`Self::choose`] does, and returns its move with the first `plies` of its tree. The tree is cut
    /// short after `max_rows`.
    #[doc(hidden)]
    fn search_tree(
        &mut self,
        _game: &G,
        _view: &G::View,
        _context: &mut Context,
        _plies: u32,
        _max_rows: usize,
    ) -> Option<(G::Move, Vec<TreeRow>)> {
        None
    }

    /// Searches as [`Self::choose`] does, and checks the cuts of each lossy technique.
    #[doc(hidden)]
    fn check_cuts(&mut self, _game: &G, _view: &G::View, _context: &mut Context) -> Vec<CutCheck> {
        Vec::new()
    }
}

/// One row of an analysis.
#[derive(Clone, Debug)]
pub struct MoveValue<M> {
    pub(crate) worth: Worth,
    pub(crate) nodes: u64,
    pub(crate) line: Vec<M>,
    /// The search that produced this row also chose the move. A second search under a time limit might choose another.
    pub(crate) is_played: bool,
}

impl<M> MoveValue<M> {
    /// `mv` is worth `worth`, which took `nodes` to find.
    pub fn new(mv: M, worth: Worth, nodes: u64) -> Self {
        Self { worth, nodes, line: vec![mv], is_played: false }
    }

    /// Adds the moves that the agent expects to follow.
    pub fn followed_by(mut self, replies: impl IntoIterator<Item = M>) -> Self {
        self.line.extend(replies);
        self
    }

    pub(crate) fn played_if(self, is_played: bool) -> Self {
        Self { is_played, ..self }
    }
}

type Entries = parking_lot::Mutex<HashMap<String, Arc<dyn Any + Send + Sync>>>;

/// What is slow to compute or to read when an agent is built, kept for all the agents of one variant of a game.
#[derive(Default)]
pub(crate) struct AgentCache {
    computed: Entries,
    files: Entries,
}

impl AgentCache {
    /// What [`Self::keep_file`] was given for `path`.
    pub fn file<T: Any + Send + Sync>(&self, path: &str) -> Option<Arc<T>> {
        self.files.lock().get(path)?.clone().downcast().ok()
    }

    pub fn keep_file<T: Any + Send + Sync>(&self, path: &str, contents: Arc<T>) {
        self.files.lock().insert(path.into(), contents);
    }

    /// `compute` must depend only on the game and `key`.
    pub fn get<T: Any + Send + Sync>(&self, key: String, compute: impl FnOnce() -> T) -> Arc<T> {
        // Tuning builds agents without end.
        const MAX_ENTRIES: usize = 1_000;
        let mut entries = self.computed.lock();
        if let Some(known) = entries.get(&key).and_then(|known| known.clone().downcast().ok()) {
            return known;
        }
        if entries.len() == MAX_ENTRIES {
            entries.clear();
        }
        let computed = Arc::new(compute());
        entries.insert(key, computed.clone());
        computed
    }
}

type Build<G> = Arc<dyn Fn(&G, &Settings, &AgentCache) -> Result<Box<dyn Agent<G>>> + Send + Sync>;
type OfGame<G, T> = Arc<dyn Fn(&G) -> T + Send + Sync>;

/// Another agent with some settings changed.
#[derive(Clone, Copy)]
pub(crate) struct Preset {
    /// As `NAME:key=value`.
    pub agent: &'static str,
    /// Its budget is only a default, which an engine's `go` may raise. The depth of `vega` is part of that agent.
    pub has_default_budget: bool,
}

pub(crate) enum Recipe<G: Game> {
    Built(Build<G>),
    Preset(Preset),
    /// An external engine, which declares further settings of its own.
    Engine,
}

/// An agent that users can name: its settings, and how to build it from them.
///
/// Every agent also gets `name`, `book`, `book_plies` and `noise` without declaring them.
pub struct AgentKind<G: Game> {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) recipe: Recipe<G>,
    pub(crate) settings: OfGame<G, Vec<Setting>>,
    pub(crate) objection: OfGame<G, Option<&'static str>>,
    pub(crate) counters: &'static [Counter],
    pub(crate) asks_book_itself: bool,
    /// True for the built-in `random`, and false for a user's agent of that name.
    pub(crate) is_random: bool,
}

impl<G: Game> AgentKind<G> {
    /// An agent that `build` makes. It is called before the first game, so that its errors come early, and again on
    /// each thread.
    pub fn new<A: Agent<G> + 'static>(
        name: &'static str,
        about: &'static str,
        build: impl Fn(&G, &Settings) -> Result<A> + Send + Sync + 'static,
    ) -> Self {
        Self::with_cache(name, about, move |game, settings, _| build(game, settings))
    }

    pub(crate) fn with_cache<A: Agent<G> + 'static>(
        name: &'static str,
        about: &'static str,
        build: impl Fn(&G, &Settings, &AgentCache) -> Result<A> + Send + Sync + 'static,
    ) -> Self {
        let boxed = move |game: &G, settings: &Settings, cache: &AgentCache| {
            Ok(Box::new(build(game, settings, cache)?) as Box<dyn Agent<G>>)
        };
        Self::from_recipe(name, about, Recipe::Built(Arc::new(boxed)))
    }

    /// A name for another agent with some settings changed, such as `alphabeta:depth=1`. Users can change them again.
    pub fn preset(name: &'static str, about: &'static str, agent: &'static str) -> Self {
        Self::from_recipe(name, about, Recipe::Preset(Preset { agent, has_default_budget: false }))
    }

    /// The strongest settings that we know for a built-in game.
    pub(crate) fn expert(agent: &'static str) -> Self {
        let about = "the strongest settings of `alphabeta` for this game; give it `ms` or `tc`";
        Self::from_recipe("expert", about, Recipe::Preset(Preset { agent, has_default_budget: true }))
    }

    pub(crate) fn from_recipe(name: &'static str, about: &'static str, recipe: Recipe<G>) -> Self {
        let settings = Arc::new(|_: &G| Vec::new());
        let objection = Arc::new(|_: &G| None);
        Self { name, about, recipe, settings, objection, counters: &[], asks_book_itself: false, is_random: false }
    }

    /// Declares the agent's settings.
    pub fn with_settings(mut self, settings: impl Fn(&G) -> Vec<Setting> + Send + Sync + 'static) -> Self {
        self.settings = Arc::new(settings);
        self
    }

    /// Declares what the agent reports through [`Context::count`].
    pub fn with_counters(mut self, counters: &'static [Counter]) -> Self {
        self.counters = counters;
        self
    }

    /// Refuses games for which `objection` gives a reason, such as "it needs two seats".
    pub fn unless(mut self, objection: impl Fn(&G) -> Option<&'static str> + Send + Sync + 'static) -> Self {
        self.objection = Arc::new(objection);
        self
    }

    /// The referee does not consult the book for this agent. The agent reads `book` and `book_plies`, and consults the
    /// book itself.
    pub(crate) fn asking_book_itself(mut self) -> Self {
        self.asks_book_itself = true;
        self
    }
}

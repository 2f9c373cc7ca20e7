//! The games that a program offers.

use std::any::Any;
use std::sync::Arc;

use super::AnyGame;
use super::hosted::Hosted;
use crate::agents::{all_agents, blind_agents};
use crate::input::{Error, Input, Result, did_you_mean};
use crate::rules::{AgentKind, Game, MAX_FEATURES, MAX_SEATS, PerfectInformation};
use crate::spec::{Assignment, Head, Layer, Setting, Settings, Spec, Unused, resolve};

/// The games that users can name, each with its agents.
#[derive(Default)]
pub struct Registry {
    entries: Vec<Box<dyn AnyEntry>>,
}

trait AnyEntry: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn declared(&self) -> Vec<Setting>;
    fn host(&self, settings: Settings) -> Result<Arc<dyn AnyGame>>;
}

struct Entry<G: Game> {
    agents: Vec<Arc<AgentKind<G>>>,
    has_secrets: bool,
}

impl<G: Game> AnyEntry for Entry<G> {
    fn name(&self) -> &'static str {
        G::NAME
    }

    fn declared(&self) -> Vec<Setting> {
        G::settings()
    }

    fn host(&self, settings: Settings) -> Result<Arc<dyn AnyGame>> {
        let game = G::new(&settings)?;
        if !(1..=MAX_SEATS).contains(&game.seats()) || game.features().len() > MAX_FEATURES {
            return Err(Error::failed(format!(
                "a game needs 1 to {MAX_SEATS} seats, and at most {MAX_FEATURES} features"
            )));
        }
        Ok(Arc::new(Hosted::new(game, settings, self.agents.clone(), self.has_secrets)))
    }
}

impl Registry {
    /// A registry with no games. [`games::registry`](crate::games::registry) has the built-in ones.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game in which agents see everything. It gets every generic agent, and replaces any game of its name.
    pub fn add_game<G: PerfectInformation>(&mut self) -> &mut Self {
        self.add::<G>(all_agents(), false)
    }

    /// Adds a game that hides part of its state. Of the generic agents it gets only `random`.
    pub fn add_game_with_secrets<G: Game>(&mut self) -> &mut Self {
        self.add::<G>(blind_agents(), true)
    }

    fn add<G: Game>(&mut self, generic: Vec<AgentKind<G>>, has_secrets: bool) -> &mut Self {
        self.entries.retain(|entry| entry.name() != G::NAME);
        self.entries.push(Box::new(Entry {
            agents: generic.into_iter().chain(G::agents()).map(Arc::new).collect(),
            has_secrets,
        }));
        self
    }

    #[cfg(test)]
    pub(crate) fn agent_kinds<G: Game>(&self) -> Vec<Arc<AgentKind<G>>> {
        self.entries.iter().find_map(|entry| (&**entry as &dyn Any).downcast_ref::<Entry<G>>()).unwrap().agents.clone()
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.entries.iter().map(|entry| entry.name()).collect()
    }

    /// The game as typed. A key that does not apply is an error.
    pub(crate) fn game(&self, typed: &Input) -> Result<Arc<dyn AnyGame>> {
        let (game, unused) = self.game_with(typed, &[])?;
        unused.into_iter().next().map_or(Ok(game), |unused| Err(unused.error))
    }

    /// The game with `changes` on top, and the keys that were dropped because they do not apply.
    pub(crate) fn game_with(&self, typed: &Input, changes: &[Assignment]) -> Result<(Arc<dyn AnyGame>, Vec<Unused>)> {
        let spec = Spec::parse(typed)?;
        let entry = self.entry(&spec)?;
        let (settings, unused) =
            resolve(entry.name(), &entry.declared(), &[Layer::typed(&spec.assignments), Layer::typed(changes)])?;
        let culprit = changes.last().map_or(typed, |change| &change.value);
        Ok((entry.host(settings).map_err(|error| error.at(culprit))?, unused))
    }

    /// The name and the declared settings of the game as typed, whether or not its values make a game.
    pub(crate) fn declared(&self, typed: &Input) -> Result<(&'static str, Vec<Setting>)> {
        self.entry(&Spec::parse(typed)?).map(|entry| (entry.name(), entry.declared()))
    }

    fn entry(&self, spec: &Spec) -> Result<&dyn AnyEntry> {
        let name = if let Head::Name(name) = &spec.head { name } else { &spec.typed };
        let found = self.entries.iter().find(|entry| entry.name().eq_ignore_ascii_case(name.text()));
        let unknown =
            || name.error(format!("there is no game `{name}`")).with_help(did_you_mean(name.text(), &self.names()));
        found.map(|entry| &**entry).ok_or_else(unknown)
    }
}

/// The game `G` with settings written as on the command line, such as `size=9`, or `""` for the defaults.
///
/// # Errors
/// If the settings are unknown, out of range or make no game.
pub fn configure<G: Game>(settings: &str) -> Result<G> {
    let spec = Spec::parse(&format!("{}:{settings}", G::NAME).as_str().into())?;
    let (settings, unused) = resolve(G::NAME, &G::settings(), &[Layer::typed(&spec.assignments)])?;
    unused.into_iter().next().map_or_else(|| G::new(&settings), |unused| Err(unused.error))
}

//! Turns an agent as typed into a [`ResolvedAgent`].

mod labels;

use std::path::Path;
use std::sync::Arc;

use self::labels::check_label;
use super::{AnyGame, EXTERNAL, GameInfo, NamedAgent, Scope};
use crate::base::{Error, Input, Result, Stop, did_you_mean, list_names};
use crate::engines::{ProcessPool, Protocol, is_launch_key, is_option_key};
use crate::evaluation::{EVAL, Network, network_path};
use crate::referee::ResolvedAgent;
use crate::spec::{
    AgentFile, Assignment, Head, Layer, Setting, Spec, Unused, Value, fingerprint_files, refuse_unused, resolve,
};

const MAX_CHAIN: usize = 32;

/// An agent as typed, with its preset, file or notebook name expanded into layers of settings.
#[derive(Clone)]
pub(crate) struct AgentRequest {
    spec: Spec,
    /// An index into [`GameInfo::agents`], never of a preset.
    kind: usize,
    inherited: Vec<Vec<Assignment>>,
    /// How many of the last inherited layers come from agents that a notebook named.
    named_layers: usize,
    /// If it is built on a preset whose budget is only a default, how many inherited layers lie over that preset.
    layers_over_default_budget: Option<usize>,
    scope: Arc<Scope>,
    /// An external engine that has been started, and the agent's declared settings, including the engine's options.
    engine: Option<(Arc<ProcessPool>, Vec<Setting>)>,
    stop: Stop,
}

impl AgentRequest {
    pub fn parse(typed: &Input, game: &GameInfo, scope: &Arc<Scope>) -> Result<Self> {
        let spec = Spec::parse(typed)?;
        let mut head = spec.head.clone();
        let mut inherited = Vec::new();
        let mut opened = Vec::<String>::new();
        let mut name = loop {
            let path = match &head {
                Head::File(path) => scope.path(path),
                // Inside its own definition, a name means the built-in agent that it shadows.
                Head::Name(name) if opened.contains(&name.text().to_lowercase()) => break name.clone(),
                Head::Name(name) => match scope.agent(name.text()) {
                    None => break name.clone(),
                    Some(NamedAgent::Saved(path)) => name.with_text(path.display().to_string()),
                    Some(_) if opened.len() == MAX_CHAIN => {
                        return Err(typed.error(format!("this agent is built on more than {MAX_CHAIN} others")));
                    }
                    Some(NamedAgent::Typed(definition)) => {
                        opened.push(name.text().to_lowercase());
                        let definition = Spec::parse(definition)?;
                        inherited.insert(0, scope.located(&definition.assignments));
                        head = definition.head;
                        continue;
                    }
                },
            };
            let file = read_file(&path, game)?;
            inherited.insert(0, file.assignments);
            break file.agent;
        };
        let mut layers_over_default_budget = None;
        // A preset may build on another, but a chain longer than the list of agents must be a cycle.
        for _ in 0..=game.agents.len() {
            let kind = find_agent(&name, game, scope)?;
            let Some(preset) = game.agents[kind].preset else {
                let folder = scope.engine_folder(&spec.typed).filter(|_| game.agents[kind].is_engine);
                inherited.insert(0, folder.into_iter().collect());
                let clock = scope.clock.clone().filter(|_| game.agents[kind].declared.iter().any(Setting::has_form));
                if let Some(value) = clock {
                    inherited
                        .insert(inherited.len() - opened.len(), vec![Assignment { key: value.with_text("tc"), value }]);
                }
                return Ok(Self {
                    spec,
                    kind,
                    inherited,
                    named_layers: opened.len(),
                    layers_over_default_budget,
                    scope: scope.clone(),
                    engine: None,
                    stop: Stop::new(),
                });
            };
            if preset.has_default_budget {
                layers_over_default_budget = Some(inherited.len());
            }
            let Spec { head: Head::Name(base) | Head::File(base), assignments, .. } =
                Spec::parse(&preset.agent.into())?;
            name = base;
            inherited.insert(0, assignments);
        }
        Err(Error::failed(format!("the preset `{name}` is defined in terms of itself")))
    }

    /// Starts the external engine to learn its options, if the agent is an engine and has a command.
    pub fn start_engine(mut self, game: &GameInfo, stop: &Stop) -> Result<Self> {
        self.stop = stop.clone();
        if game.agents[self.kind].is_engine && self.last_given("cmd", &[]).is_some() {
            self.engine = Some(self.open_engine(game, &[])?);
        }
        Ok(self)
    }

    fn open_engine(&self, game: &GameInfo, changes: &[Assignment]) -> Result<(Arc<ProcessPool>, Vec<Setting>)> {
        let kind = &game.agents[self.kind];
        let mut own = self.inherited.clone();
        own.extend([&self.spec.assignments[..], changes].map(|layer| self.scope.located(layer)));
        // Without a command there is nothing to start, and a misspelt `cmd` is the likely cause.
        let command = self.last_given("cmd", changes);
        let is_checked = |key: &str| if command.is_some() { is_launch_key(key) } else { !is_option_key(key) };
        own.iter_mut().for_each(|layer| layer.retain(|given| is_checked(given.key.text())));
        let layers: Vec<Layer> = own.iter().map(|layer| Layer::inherited(layer)).collect();
        let (mut settings, _) = resolve(kind.name, &kind.declared, &layers)?;
        let protocol = Protocol::of_agent(kind.name).unwrap_or(Protocol::Ugi);
        // A snapshot plays any variant of its game. Of an external game it has its own copy.
        if let Some(command) = command.filter(|_| protocol == Protocol::Snapshot && game.name != EXTERNAL) {
            settings.insert("cmd", Value::Text(format!("{command} '{}'", game.to_spec_text())));
        }
        let place = command.unwrap_or(&self.spec.typed);
        let program =
            self.scope.launcher.open(protocol, &settings, place, &self.stop).map_err(|error| error.at(place))?;
        let declared = [&kind.declared[..], &program.declared].concat();
        Ok((program, declared))
    }

    /// The value that the latest layer gives to `key`.
    fn last_given<'a>(&'a self, key: &str, changes: &'a [Assignment]) -> Option<&'a Input> {
        let mut all = self.inherited.iter().flatten().chain(&self.spec.assignments).chain(changes);
        all.rfind(|given| given.key.text().eq_ignore_ascii_case(key)).map(|given| &given.value)
    }

    /// Whether the budget `key` is set by nothing but a preset whose budget is only a default.
    pub fn is_default_budget(&self, key: &str) -> bool {
        self.layers_over_default_budget.is_some_and(|layers| {
            let mut own = self.inherited.iter().rev().take(layers).flatten().chain(&self.spec.assignments);
            !own.any(|given| given.key.text().eq_ignore_ascii_case(key))
        })
    }

    pub fn declared<'a>(&'a self, game: &'a GameInfo) -> &'a [Setting] {
        self.engine.as_ref().map_or(&game.agents[self.kind].declared, |(_, declared)| declared)
    }

    pub fn kind_name(&self, game: &GameInfo) -> &'static str {
        game.agents[self.kind].name
    }

    /// The agent as typed. A key that does not apply is an error.
    pub fn resolve(&self, game: &dyn AnyGame) -> Result<ResolvedAgent> {
        self.resolve_with(game, &[]).and_then(refuse_unused)
    }

    /// The agent with `changes` on top, and the keys that were dropped because they do not apply.
    pub fn resolve_with(&self, game: &dyn AnyGame, changes: &[Assignment]) -> Result<(ResolvedAgent, Vec<Unused>)> {
        let (agent, unused) = self.resolve_layers(game, changes, &[])?;
        game.check_agent(&agent).map_err(|error| error.at(&self.spec.typed))?;
        Ok((agent, unused))
    }

    /// The agent with `changes` and then `values` overriding its settings. The agent is not built here, so its own code
    /// may still reject them.
    pub fn with_values(
        &self,
        game: &dyn AnyGame,
        changes: &[Assignment],
        values: &[(Input, Value)],
    ) -> Result<ResolvedAgent> {
        self.resolve_layers(game, changes, values).and_then(refuse_unused)
    }

    /// Like [`Self::with_values`], with the keys that were dropped because they do not apply.
    pub fn resolve_layers(
        &self,
        game: &dyn AnyGame,
        changes: &[Assignment],
        values: &[(Input, Value)],
    ) -> Result<(ResolvedAgent, Vec<Unused>)> {
        let kind = &game.info().agents[self.kind];
        let needs_relaunch = changes.iter().any(|change| is_launch_key(change.key.text()));
        let must_open = kind.is_engine && (self.engine.is_none() || needs_relaunch);
        let opened = must_open.then(|| self.open_engine(game.info(), changes)).transpose()?;
        let (engine, declared) = match opened.as_ref().or(self.engine.as_ref()) {
            Some((program, declared)) => (Some(program), declared),
            None => (None, &kind.declared),
        };
        let mut layers: Vec<Layer> = self.inherited.iter().map(|layer| Layer::inherited(layer)).collect();
        let typed = [&self.spec.assignments[..], changes].map(|layer| self.scope.located(layer));
        layers.extend(typed.iter().map(|layer| Layer::typed(layer)));
        layers.push(Layer::of_values(values));
        let (mut settings, mut unused) = resolve(kind.name, declared, &layers)?;
        // A named agent's key is a mistake only if it applies neither there nor after the changes.
        for named in self.inherited.len() - self.named_layers..self.inherited.len() {
            let definition = [&layers[..named], &[Layer::typed(&self.inherited[named])]].concat();
            let (_, inapplicable) = resolve(kind.name, declared, &definition)?;
            unused.extend(inapplicable.into_iter().filter(|key| settings.get(&key.name).is_none()));
        }

        let place_of = |key: &str| self.last_given(key, changes).unwrap_or(&self.spec.typed);
        let label = settings.remove("name").map_or_else(|| self.typed().to_owned(), |name| name.to_string());
        check_label(&label).map_err(|error| error.at(place_of("name")))?;
        let takes_network = declared.iter().any(Setting::is_network);
        let path = network_path(&settings).filter(|_| takes_network).map(|path| place_of(EVAL).with_text(path));
        let network = path.map(|path| self.network(game, &path)).transpose()?;
        let mut readable = settings.clone();
        if self.scope.is_pending(settings.text("book")) {
            readable.insert("book", Value::Text("off".into()));
        }
        let (factory, book_fingerprint) = game
            .player_factory(self.kind, &readable, place_of("book"), engine.cloned())
            .map_err(|error| error.at(&self.spec.typed))?;
        let mut by_contents = settings.clone();
        if let Some(contents) = book_fingerprint {
            by_contents.insert("book", Value::Text(contents));
        }
        if let Some(network) = &network {
            by_contents.insert(EVAL, Value::Text(network.fingerprint().into()));
        }
        if let Some(program) = engine {
            program.fingerprint_files(&mut by_contents)?;
            program.fingerprint(&mut by_contents);
            program.check_ready(&settings, &self.stop).map_err(|error| error.at(&self.spec.typed))?;
        } else {
            let own = declared.iter().filter(|setting| setting.name() != "book");
            fingerprint_files(&mut by_contents, own, Path::new(""), &self.scope.launcher.files)?;
        }
        let mut identifying = settings.clone();
        for setting in declared.iter().filter(|setting| setting.is_implied_in(&settings)) {
            identifying.remove(setting.name());
        }
        let agent = ResolvedAgent {
            identifying,
            label,
            kind: kind.name,
            settings,
            counters: kind.counters,
            fingerprint: by_contents.to_spec_text(kind.name),
            is_engine: kind.is_engine,
            factory,
            network,
        };
        Ok((agent, unused))
    }

    fn network(&self, game: &dyn AnyGame, path: &Input) -> Result<Arc<Network>> {
        if let Some(stand_in) = self.scope.is_pending(path.text()).then(|| game.info().untrained_network()).flatten() {
            game.lend_network(path.text(), stand_in);
        }
        game.network(path)
    }
}

fn find_agent(name: &Input, game: &GameInfo, scope: &Scope) -> Result<usize> {
    let suitable: Vec<&str> = game.suitable_agents().map(|agent| agent.name).collect();
    let Some(index) = game.agents.iter().position(|agent| agent.name.eq_ignore_ascii_case(name.text())) else {
        let is_file = name.text().to_lowercase().ends_with(".toml");
        let known = [scope.agent_names(), suitable].concat();
        let help =
            if is_file { format!("an agent file is written `@{name}`") } else { did_you_mean(name.text(), &known) };
        let why = if game.has_hidden_state { ", whose hidden information rules out looking ahead" } else { "" };
        return Err(name.error(format!("`{name}` is not an agent for {}{why}", game.name)).with_help(help));
    };
    match game.agents[index].objection {
        None => Ok(index),
        Some(why) => Err(name
            .error(format!("`{name}` cannot play {}: {why}", game.name))
            .with_help(format!("the agents that can are {}", list_names(&suitable)))),
    }
}

/// The paths of a book, a network or an engine in the file are relative to the file's folder.
fn read_file(path: &Input, game: &GameInfo) -> Result<AgentFile> {
    let location = Path::new(path.text());
    let mut file = AgentFile::read(location, path)?;
    let made_for = file.game.text().split(':').next().unwrap_or_default().trim();
    if !made_for.eq_ignore_ascii_case(game.name) {
        return Err(file.game.error(format!("this agent is for {made_for}, not {}", game.name)));
    }
    let beside = Scope::in_folder(location.parent().unwrap_or(location));
    file.assignments = beside.located(&file.assignments);
    let has = |key: &str| file.assignments.iter().any(|given| given.key.text().eq_ignore_ascii_case(key));
    if has("cmd") && !has("dir") {
        file.assignments.extend(beside.engine_folder(path));
    }
    Ok(file)
}

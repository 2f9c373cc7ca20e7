//! The agent behind `plylab ugi` or `plylab uci`: its settings become options, and the limits of `go` set its budget.

use std::time::Duration;

use crate::analysis::{MoveRequest, ServedAgent};
use crate::base::{Error, Input, Result};
use crate::engines::{Notation, Protocol};
use crate::referee::ResolvedAgent;
use crate::registry::{AgentRequest, AnyGame};
use crate::rules::{GameClock, Limits, Rng, Seat};
use crate::spec::{Assignment, Setting, Spec, Value, find_setting};
use crate::studies::Environment;

/// These settings are set by `go`, so they are not offered as options.
const BUDGETS: [&str; 5] = ["depth", "nodes", "sims", "ms", "tc"];
/// The agent's `tc` while `go` gives it a clock. It only sizes the transposition table.
const NOMINAL_CONTROL: &str = "10+0.1";

/// A seat's agent, with the changes that it was built from.
type SeatedAgent<'a> = (String, Box<dyn ServedAgent + 'a>);

pub(super) struct ConfiguredAgent<'a> {
    pub game: &'a dyn AnyGame,
    protocol: Protocol,
    pub notation: Notation,
    env: &'a Environment<'a>,
    request: AgentRequest,
    pub initial: ResolvedAgent,
    /// The budget setting that the user gave explicitly, if any. `go` can lower it but not raise it.
    explicit_budget: Option<&'static str>,
    /// The settings offered as options. The last one is `random_seed`.
    offered: Vec<Setting>,
    changes: Vec<Assignment>,
    seed: u64,
    games_since_seed: u64,
    /// The seeds of the agent and of the hidden information that a snapshot was given for this game.
    pub seeds: Option<[u64; 2]>,
    /// Each seat has its own agent, as in a match.
    seats: Vec<Option<SeatedAgent<'a>>>,
}

impl<'a> ConfiguredAgent<'a> {
    pub fn new(env: &'a Environment<'a>, game: &'a dyn AnyGame, agent: &Input, protocol: Protocol) -> Result<Self> {
        let mut request = env.agent(agent, game.info())?;
        let notation = request.take_typed(Notation::SETTING).map(|typed| Notation::parse(&typed, game.info().name));
        let initial = request.resolve(game)?;
        if initial.is_engine {
            return Err(agent.error("this agent is already an external engine").with_help("run its command instead"));
        }
        env.check_memory([&initial].into_iter())?;
        let is_offered = |setting: &&Setting| {
            !setting.is_bundle() && !["name", "margin"].contains(&setting.name()) && !BUDGETS.contains(&setting.name())
        };
        let declared = request.declared(game.info());
        let seed_setting = Setting::integer("random_seed", 1, 0..=i32::MAX.into(), "");
        let offered = declared.iter().filter(is_offered).cloned().chain([seed_setting]).collect();
        let spec = Spec::parse(agent)?;
        let is_given = |key: &&str| {
            let default = declared.iter().find(|setting| setting.name() == *key).and_then(Setting::declared_default);
            let is_changed = initial.settings.get(key).is_some_and(|value| default != Some(value));
            let is_changed = is_changed && !request.is_default_budget(key);
            is_changed || spec.assignments.iter().any(|given| given.key.text().eq_ignore_ascii_case(key))
        };
        // A snapshot is always sent its budget, which the user may have changed.
        let explicit_budget = BUDGETS.into_iter().find(is_given).filter(|_| protocol != Protocol::Snapshot);
        Ok(Self {
            game,
            protocol,
            notation: notation.transpose()?.unwrap_or_default(),
            env,
            request,
            initial,
            explicit_budget,
            offered,
            changes: Vec::new(),
            seed: 1,
            games_since_seed: 0,
            seeds: None,
            seats: (0..game.info().seats).map(|_| None).collect(),
        })
    }

    pub fn name(&self) -> String {
        format!("plylab {} {} {}", env!("CARGO_PKG_VERSION"), self.game.info().name, self.initial.label)
    }

    /// One `option` line for each setting.
    pub fn options(&self) -> String {
        let line = |setting: &Setting| {
            let value = self.initial.settings.get(setting.name()).or(setting.declared_default());
            let words = setting.words();
            let kind = match (value, setting.numeric_range()) {
                (Some(Value::Switch(on)), _) => format!("check default {on}"),
                (Some(value), Some((low, high))) if setting.is_integer() && words.is_empty() => {
                    format!("spin default {value} min {low} max {high}")
                }
                // The decimal point tells a reader such as plylab that the text is a number.
                (Some(Value::Real(real)), _) if words.is_empty() && real.fract() == 0.0 => {
                    format!("string default {real:.1}")
                }
                (Some(value), _) if setting.is_choice() => format!("combo default {value} var {}", words.join(" var ")),
                (Some(value), _) => format!("string default {value}"),
                (None, _) => "string default <empty>".into(),
            };
            format!("option name {} type {kind}\n", setting.name())
        };
        self.offered.iter().map(line).collect()
    }

    /// An invalid value leaves all options unchanged.
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        let index = find_setting(self.initial.kind, &self.offered, &name.into())?;
        let setting = &self.offered[index];
        if index + 1 == self.offered.len() {
            self.seed = setting.parse(&value.into())?.number().unwrap_or_default() as u64;
            self.games_since_seed = 0;
            return Ok(());
        }
        let mut changes = self.changes.clone();
        changes.retain(|change| change.key.text() != setting.name());
        changes.push(Assignment { key: setting.name().into(), value: value.into() });
        self.env.check_memory([&self.request.resolve_with(self.game, &changes)?.0].into_iter())?;
        self.changes = changes;
        Ok(())
    }

    pub fn new_game(&mut self) {
        self.games_since_seed += 1;
        self.seats.iter_mut().flatten().for_each(|(_, served_agent)| served_agent.new_game());
    }

    /// The agent for `seat`, with its budget set from the arguments of `go`, and what to ask it.
    pub fn prepare(&mut self, seat: Seat, go: &[&str]) -> Result<(&mut (dyn ServedAgent + 'a), MoveRequest)> {
        let (mut limits, clock) = parse_limits(go, &self.protocol.clock_prefix(seat.index()))?;
        let takes_clock = self.request.declared(self.game.info()).iter().any(Setting::has_form);
        let budget = match clock.filter(|_| limits.time.is_none()) {
            Some(_) if takes_clock && self.explicit_budget.is_none_or(|own| own == "tc") => {
                Some(Assignment { key: "tc".into(), value: NOMINAL_CONTROL.into() })
            }
            Some(clock) => {
                limits.time = Some(clock.allowance());
                self.budget(limits)
            }
            None => self.budget(limits),
        };
        let changes = [self.changes.clone(), budget.into_iter().collect()].concat();
        let text: String = changes.iter().map(|change| format!("{}={}\n", change.key, change.value)).collect();
        let slot = &mut self.seats[seat.index()];
        let served_agent = match slot.take().filter(|(built_from, _)| *built_from == text) {
            Some((_, kept)) => kept,
            None => self.game.served_agent(&self.request.resolve_with(self.game, &changes)?.0)?,
        };
        let own_seed = Rng::derived_seed(&[self.seed, self.games_since_seed, seat.index() as u64]);
        let [seed, deal] = self.seeds.unwrap_or([own_seed, 0]);
        // Without limits of its own, a search counts CPU time, as the frozen agent did.
        let limits = (self.protocol != Protocol::Snapshot).then_some(limits);
        let clocks = clock.map_or(Vec::new(), |clock| vec![clock; seat.index() + 1]);
        Ok((&mut *slot.insert((text, served_agent)).1, MoveRequest { seed, deal, limits, clocks }))
    }

    /// The first limit that the agent has a setting for, preferring time, then nodes, then depth. If the user gave a
    /// budget, only a lower limit of the same kind applies.
    fn budget(&self, limits: Limits) -> Option<Assignment> {
        let nodes = limits.nodes.map(|nodes| nodes as f64);
        let time = limits.time.map(|time| time.as_secs_f64() * 1e3);
        let wanted = [("ms", time), ("nodes", nodes), ("sims", nodes), ("depth", limits.depth.map(f64::from))];
        wanted.into_iter().filter(|(key, _)| self.explicit_budget.is_none_or(|own| own == *key)).find_map(
            |(key, amount)| {
                let setting = self.request.declared(self.game.info()).iter().find(|setting| setting.name() == key)?;
                let (low, high) = setting.numeric_range()?;
                let high =
                    self.explicit_budget.and_then(|own| self.initial.settings.optional_real(own)).unwrap_or(high);
                let amount = if setting.is_integer() { amount?.round() } else { amount? };
                Some(Assignment { key: key.into(), value: amount.clamp(low, high).to_string().as_str().into() })
            },
        )
    }
}

/// Parses the arguments of `go`. The words for the mover's clock start with `prefix`.
fn parse_limits(words: &[&str], prefix: &str) -> Result<(Limits, Option<GameClock>)> {
    const MAX_MS: f64 = 1e12;
    let number = |key: &str| {
        let Some(index) = words.iter().position(|&word| word == key) else { return Ok(None) };
        let number = words.get(index + 1).and_then(|text| text.parse().ok()).filter(|it: &f64| it.is_finite());
        number.map(Some).ok_or_else(|| Error::bad_input(format!("`{key}` needs a number")))
    };
    let time = |ms: f64| Duration::from_secs_f64(ms.clamp(0.0, MAX_MS) / 1e3);
    let increment = time(number(&format!("{prefix}inc"))?.unwrap_or(0.0));
    let moves_to_go = number("movestogo")?.map(|moves| moves.clamp(1.0, 1e6) as u32);
    let clock = number(&format!("{prefix}time"))?.map(|left| GameClock { left: time(left), increment, moves_to_go });
    let limits = Limits {
        depth: number("depth")?.map(|depth| depth.round().max(1.0) as u32),
        nodes: number("nodes")?.map(|nodes| nodes.round().max(1.0) as u64),
        time: words.contains(&"infinite").then_some(MAX_MS).or(number("movetime")?).map(time),
        ..Limits::default()
    };
    Ok((limits, clock))
}

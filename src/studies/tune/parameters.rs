//! The settings being tuned, and the coordinates in which the optimisers see them.

use crate::base::{Input, Result, list_names};
use crate::engines::{Protocol, is_option_key};
use crate::referee::ResolvedAgent;
use crate::rules::Rng;
use crate::spec::{Setting, Value, find_setting};
use crate::stats::optimise::{Bounds, Point};

/// Without a range, a weight may reach this many times its size, with either sign: a start of 2 gives −400 to 400.
const WEIGHT_REACH: f64 = 200.0;
/// A starting value of at most this fraction of its default is too small to suggest a scale.
const NEGLIGIBLE_SHARE: f64 = 0.01;

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    pub name: String,
    /// The agent's own value, or the middle of the range if it has none.
    pub start: f64,
    pub low: f64,
    pub high: f64,
    pub is_integer: bool,
    pub is_weight: bool,
    /// Coordinates are asinh((value − origin) / unit). Near the origin a step adds, and far from it a step multiplies,
    /// which suits weights whose right size is unknown.
    origin: f64,
    pub unit: f64,
}

impl Parameter {
    /// `typical` is the median size of the agent's weights.
    fn new(
        setting: &Setting,
        range: Option<(f64, f64)>,
        agent: &ResolvedAgent,
        typical: f64,
        typed: &Input,
    ) -> Result<Self> {
        let name = setting.name();
        let (min, max) = setting.numeric_range().ok_or_else(|| {
            typed
                .error(format!("`{name}` is not a number, so it cannot be tuned"))
                .with_help("`plylab sweep` compares its values")
        })?;
        let no_value = || {
            typed
                .error(format!("the agent has no number for `{name}` to start from"))
                .with_help(format!("give a range: --param {name}=LO..HI"))
        };
        let own = agent.settings.optional_real(name);
        // A chess engine declares the ranges in which its options are meant to be tuned.
        let is_declared = agent.kind == Protocol::Uci.agent() && is_option_key(name) && max - min < 1e9;
        let range = range.or(is_declared.then_some((min, max)));
        let start = own.or(range.map(|(low, high)| (low + high) / 2.0)).ok_or_else(no_value)?;
        // The default is used only if the start is negligible, so that new defaults do not change an old tuning run.
        let default = setting.declared_default().and_then(Value::number).map_or(0.0, f64::abs);
        let size = if start.abs() > NEGLIGIBLE_SHARE * default { start.abs() } else { default };
        let size = if size > 0.0 { size } else { typical };
        let is_weight = setting.is_weight();
        let is_free_weight = is_weight && range.is_none();
        // Rounding to twelve digits makes 200 times 0.3706 print as 74.12.
        let far = format!("{:.11e}", WEIGHT_REACH * size).parse().unwrap_or(size);
        let (centre, reach) = if is_free_weight { (0.0, far) } else { (start, start.abs().max(1.0)) };
        let (low, high) = range.unwrap_or(((centre - reach).max(min), (centre + reach).min(max)));
        let is_integer = setting.is_integer();
        let (origin, unit) = match () {
            () if is_free_weight => (0.0, size / 2.0),
            () if low > 0.0 && high >= 20.0 * low && start < high / 4.0 => (0.0, low),
            // A perturbation must be large enough to reach the neighbouring integers.
            () => ((low + high) / 2.0, ((high - low) / 4.0).max(if is_integer { 3.0 } else { 0.0 })),
        };
        Ok(Self { name: name.into(), start: start.clamp(low, high), low, high, is_integer, is_weight, origin, unit })
    }

    pub fn coordinate(&self, value: f64) -> f64 {
        libm::asinh((value - self.origin) / self.unit)
    }

    fn exact_value(&self, coordinate: f64) -> f64 {
        self.origin + self.unit * libm::sinh(coordinate)
    }

    /// Like [`Self::value`], but an integer is rounded down after adding `offset`. If `offset` is uniform from 0 to 1,
    /// the mean is the exact value, so small steps still have an effect.
    fn value_at_random(&self, coordinate: f64, offset: f64) -> f64 {
        if self.is_integer {
            (self.exact_value(coordinate) + offset).floor().clamp(self.low, self.high)
        } else {
            self.value(coordinate)
        }
    }

    /// The values for a trial's two sides. An integer always gets two different values, or the trial would say nothing
    /// about it.
    fn trial_values(&self, coordinates: [f64; 2], rng: &mut Rng) -> [f64; 2] {
        let offset = rng.unit();
        let values = coordinates.map(|coordinate| self.value_at_random(coordinate, offset));
        if !self.is_integer || values[0] != values[1] {
            return values;
        }
        let middle = self.exact_value((coordinates[0] + coordinates[1]) / 2.0);
        let lower = (middle - 0.5 + rng.unit()).floor().clamp(self.low, (self.high - 1.0).max(self.low));
        let upper = (lower + 1.0).min(self.high);
        if coordinates[0] < coordinates[1] { [lower, upper] } else { [upper, lower] }
    }

    /// The value at `coordinate`, rounded to an integer or to as many digits as games could distinguish.
    pub fn value(&self, coordinate: f64) -> f64 {
        let exact = self.exact_value(coordinate);
        let places = if self.is_integer { 0 } else { (3.0 - libm::log10(self.unit).floor()).max(0.0) as usize };
        format!("{exact:.places$}").parse().unwrap_or(exact).clamp(self.low, self.high) + 0.0
    }

    pub fn is_at_edge(&self, value: f64) -> bool {
        [self.low, self.high].iter().any(|&end| {
            value == end || (!self.is_integer && (self.coordinate(value) - self.coordinate(end)).abs() < 0.15)
        })
    }
}

#[derive(Clone)]
pub(super) struct Parameters(pub Vec<Parameter>);

impl Parameters {
    /// Each of `typed` is `KEY` or `KEY=LO..HI`. With none, the weights are tuned.
    pub fn new(typed: &[Input], declared: &[Setting], agent: &ResolvedAgent, typed_agent: &Input) -> Result<Self> {
        let weights =
            || declared.iter().filter(|setting| setting.is_weight() && agent.settings.get(setting.name()).is_some());
        let mut sizes: Vec<f64> =
            weights().map(|setting| agent.settings.real(setting.name()).abs()).filter(|&size| size > 0.0).collect();
        sizes.sort_by(f64::total_cmp);
        let typical = sizes.get(sizes.len() / 2).copied().unwrap_or(1.0);

        let mut parameters: Vec<Parameter> = Vec::new();
        for input in typed {
            let (key, range) = input
                .text()
                .split_once('=')
                .map_or((input.text(), None), |(key, range)| (key, Some(input.part(range))));
            let key = input.part(key).trimmed();
            let setting = &declared[find_setting(agent.kind, declared, &key)?];
            if parameters.iter().any(|known| known.name == setting.name()) {
                return Err(key.error(format!("`{key}` is given twice")));
            }
            let range = range.filter(|_| setting.is_numeric()).map(|range| parse_range(setting, &range)).transpose()?;
            parameters.push(Parameter::new(setting, range, agent, typical, &key)?);
        }
        if typed.is_empty() {
            // Features that were added for a network or an expert are slow, so an agent without them stays so.
            let is_unused = |setting: &Setting| {
                setting.is_implied_in(&agent.settings) && agent.settings.real(setting.name()) == 0.0
            };
            parameters = weights()
                .filter(|setting| !is_unused(setting))
                .map(|setting| Parameter::new(setting, None, agent, typical, typed_agent))
                .collect::<Result<_>>()?;
        }
        if parameters.is_empty() {
            let numeric: Vec<&str> = declared
                .iter()
                .filter(|setting| agent.settings.optional_real(setting.name()).is_some())
                .map(Setting::name)
                .collect();
            let help = format!("name what to tune with --param; its numeric settings are {}", list_names(&numeric));
            let why = if agent.network.is_some() { ", but a network, which `plylab train` improves" } else { "" };
            return Err(typed_agent.error(format!("`{}` has no weights{why}", agent.label)).with_help(help));
        }
        Ok(Self(parameters))
    }

    pub fn start(&self) -> Vec<f64> {
        self.0.iter().map(|parameter| parameter.start).collect()
    }

    pub fn point(&self, values: &[f64]) -> Point {
        self.0.iter().zip(values).map(|(parameter, &value)| parameter.coordinate(value)).collect()
    }

    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        self.0.iter().zip(point).map(|(parameter, &coordinate)| parameter.value(coordinate)).collect()
    }

    /// See [`Parameter::value_at_random`].
    pub fn values_at_random(&self, point: &[f64], rng: &mut Rng) -> Vec<f64> {
        self.0
            .iter()
            .zip(point)
            .map(|(parameter, &coordinate)| parameter.value_at_random(coordinate, rng.unit()))
            .collect()
    }

    /// See [`Parameter::trial_values`].
    pub fn trial_values(&self, [first, second]: &[Point; 2], rng: &mut Rng) -> [Vec<f64>; 2] {
        let each =
            self.0.iter().enumerate().map(|(axis, parameter)| parameter.trial_values([first[axis], second[axis]], rng));
        each.map(<(f64, f64)>::from).collect::<(Vec<_>, Vec<_>)>().into()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds(
            self.0
                .iter()
                .map(|parameter| (parameter.coordinate(parameter.low), parameter.coordinate(parameter.high)))
                .collect(),
        )
    }

    /// Each value under its setting's name. An error about one points at `place`.
    pub fn named(&self, values: &[f64], place: &Input) -> Vec<(Input, Value)> {
        let name = |(parameter, &value): (&Parameter, &f64)| {
            let value = if parameter.is_integer { Value::Integer(value.round() as i64) } else { Value::Real(value) };
            (place.with_text(&parameter.name), value)
        };
        self.0.iter().zip(values).map(name).collect()
    }

    pub fn ranges(&self) -> Vec<String> {
        self.0.iter().map(|parameter| format!("{}={}..{}", parameter.name, parameter.low, parameter.high)).collect()
    }
}

fn parse_range(setting: &Setting, range: &Input) -> Result<(f64, f64)> {
    let malformed =
        || range.error(format!("`{range}` is not a range")).with_help("write LO..HI, such as w.centre=0..10");
    let (low, high) = range.text().split_once("..").ok_or_else(malformed)?;
    let end = |text: &str| setting.parse(&range.part(text).trimmed())?.number().ok_or_else(malformed);
    match (end(low)?, end(high)?) {
        (low, high) if high - low > 1e-9 => Ok((low, high)),
        _ => Err(range
            .error(format!("the range `{range}` is empty, so there is nothing to search"))
            .with_help("put the lower end first")),
    }
}

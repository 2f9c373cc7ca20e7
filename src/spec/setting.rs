//! Declares a setting, and validates values against the declaration.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Settings, Value};
use crate::base::{Error, Input, Result, did_you_mean};

type FromEarlier<T> = Arc<dyn Fn(&Settings) -> T + Send + Sync>;

/// The values that one word of a bundle assigns to other settings.
pub(super) type Bundled = Vec<(String, Value)>;

/// A setting of a game or an agent: its name, type, default, range and one line of help.
///
/// ```
/// use plylab::Setting;
///
/// let size = Setting::integer("size", 8, 4..=16, "cells along each side");
/// let margin = Setting::real("margin", 1.5, 0.0..=100.0, "how far behind a move may be")
///     .only_when("needs `careful=on`", |settings| settings.switch("careful"));
/// ```
#[derive(Clone)]
pub struct Setting {
    name: String,
    help: String,
    kind: Kind,
    /// Words that are valid in addition to the kind's own values.
    words: Vec<String>,
    default: Option<Value>,
    derived_default: Option<FromEarlier<Value>>,
    conditions: Vec<(String, FromEarlier<bool>)>,
    group: Option<&'static str>,
    is_later_addition: bool,
}

#[derive(Clone)]
enum Kind {
    Integer(RangeInclusive<i64>),
    Real(RangeInclusive<f64>),
    Switch,
    Choice,
    /// The first word alone, or any of the others joined by `+`.
    Sequence,
    Text,
    /// The path of a trained network.
    Network,
    /// Text of some form: its description, and the function that checks and normalises it.
    Form(&'static str, fn(&str) -> Option<String>),
    /// One entry for each word.
    Bundle(Vec<Bundled>),
}

impl Setting {
    fn new(name: &str, kind: Kind, default: Value, help: &str) -> Self {
        Self {
            name: name.into(),
            help: help.into(),
            kind,
            words: Vec::new(),
            default: Some(default),
            derived_default: None,
            conditions: Vec::new(),
            group: None,
            is_later_addition: false,
        }
    }

    /// A whole number within `range`.
    pub fn integer(name: &str, default: i64, range: RangeInclusive<i64>, help: &str) -> Self {
        Self::new(name, Kind::Integer(range), Value::Integer(default), help)
    }

    /// A number within `range`.
    pub fn real(name: &str, default: f64, range: RangeInclusive<f64>, help: &str) -> Self {
        Self::new(name, Kind::Real(range), Value::Real(default), help)
    }

    /// The weight `w.FEATURE`. By default, `tune` searches the weights.
    pub fn weight(feature: &str, default: f64, help: &str) -> Self {
        Self::real(&format!("w.{feature}"), default, -100_000.0..=100_000.0, help)
    }

    /// On or off.
    pub fn switch(name: &str, default: bool, help: &str) -> Self {
        Self::new(name, Kind::Switch, Value::Switch(default), help)
    }

    /// One of `words`.
    pub fn choice(name: &str, default: &str, words: &[&str], help: &str) -> Self {
        Self::new(name, Kind::Choice, Value::Text(default.into()), help).or_words(words)
    }

    /// Like [`Self::choice`], but the words after the first can be joined by `+`.
    pub(crate) fn sequence(name: &str, default: &str, words: &[&str], help: &str) -> Self {
        Self { kind: Kind::Sequence, ..Self::choice(name, default, words, help) }
    }

    /// Any text. Check it when the game or agent is built.
    pub fn text(name: &str, default: &str, help: &str) -> Self {
        Self::new(name, Kind::Text, Value::Text(default.into()), help)
    }

    /// `on`, `off`, or the path of a trained network.
    pub(crate) fn network(name: &str, help: &str) -> Self {
        Self::new(name, Kind::Network, Value::Text("off".into()), help).or_words(&["on", "off"])
    }

    /// Text that `read` accepts, and that has no default. `form` shows how it is written.
    pub(crate) fn of_form(name: &str, form: &'static str, read: fn(&str) -> Option<String>, help: &str) -> Self {
        Self::new(name, Kind::Form(form, read), Value::Text(String::new()), help).optional()
    }

    /// A shorthand in which each word sets several other settings, such as `weights=zero`.
    ///
    /// It is applied before the other keys of its layer, and does not appear in the resolved [`Settings`]. `default` is
    /// only shown by `list`, and must be the word that matches the other settings' defaults.
    pub(crate) fn bundle(name: &str, default: &str, words: Vec<(&str, Vec<(String, Value)>)>, help: &str) -> Self {
        let (words, values): (Vec<&str>, Vec<Bundled>) = words.into_iter().unzip();
        Self::new(name, Kind::Bundle(values), Value::Text(default.into()), help).or_words(&words)
    }

    /// Also accepts these words, in any letter case.
    pub fn or_words(mut self, words: &[&str]) -> Self {
        self.words.extend(words.iter().map(|&word| word.into()));
        self
    }

    /// Accepts `word`, such as `off` or `auto`, and makes it the default.
    pub fn defaulting_to(mut self, word: &str) -> Self {
        self.default = Some(Value::Text(word.into()));
        self.or_words(&[word])
    }

    /// Leaves the setting absent unless the user gives it.
    pub fn optional(mut self) -> Self {
        self.default = None;
        self
    }

    /// Computes the default from the settings declared before this one.
    pub(crate) fn default_from(mut self, default: impl Fn(&Settings) -> Value + Send + Sync + 'static) -> Self {
        self.derived_default = Some(Arc::new(default));
        self
    }

    /// Makes the setting apply only when the settings declared before it pass `test`. Otherwise, giving it is an error,
    /// whose message is the setting's name followed by `needs`.
    pub fn only_when(mut self, needs: &str, test: impl Fn(&Settings) -> bool + Send + Sync + 'static) -> Self {
        self.conditions.push((needs.into(), Arc::new(test)));
        self
    }

    /// Puts the setting in a group of alternatives, such as the budgets. Giving one of them removes the others.
    pub fn one_of(mut self, group: &'static str) -> Self {
        self.group = Some(group);
        self
    }

    /// For a setting that a released version of its agent lacks. At its default it is left out of a study's identity,
    /// so that stored studies keep their names.
    pub(crate) fn added_later(self) -> Self {
        Self { is_later_addition: true, ..self }
    }

    pub(crate) fn is_implied_in(&self, settings: &Settings) -> bool {
        let is_default = |value: &Value| self.default_given(settings).as_ref() == Some(value);
        self.is_later_addition && settings.get(&self.name).is_some_and(is_default)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn help(&self) -> &str {
        &self.help
    }

    pub(crate) fn declared_default(&self) -> Option<&Value> {
        self.default.as_ref()
    }

    pub(crate) fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Integer(_) | Kind::Real(_))
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Integer(_))
    }

    pub(crate) fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text)
    }

    pub(crate) fn has_form(&self) -> bool {
        matches!(self.kind, Kind::Form(..))
    }

    pub(crate) fn is_network(&self) -> bool {
        matches!(self.kind, Kind::Network)
    }

    pub(crate) fn is_choice(&self) -> bool {
        matches!(self.kind, Kind::Choice | Kind::Sequence)
    }

    /// The words that are valid in addition to any number or text.
    pub(crate) fn words(&self) -> &[String] {
        &self.words
    }

    pub(crate) fn is_weight(&self) -> bool {
        self.is_numeric() && self.name.starts_with("w.")
    }

    pub(crate) fn numeric_range(&self) -> Option<(f64, f64)> {
        match &self.kind {
            Kind::Integer(range) => Some((*range.start() as f64, *range.end() as f64)),
            Kind::Real(range) => Some((*range.start(), *range.end())),
            _ => None,
        }
    }

    pub(crate) fn is_bundle(&self) -> bool {
        matches!(self.kind, Kind::Bundle(_))
    }

    /// The setting's name and, for a bundle, the names of the settings that it sets.
    pub(crate) fn affected_names(&self) -> impl Iterator<Item = &str> {
        let bundled = if let Kind::Bundle(values) = &self.kind { &values[..] } else { &[] };
        bundled.iter().flatten().map(|(name, _)| name.as_str()).chain([self.name.as_str()])
    }

    pub(super) fn group(&self) -> Option<&'static str> {
        self.group
    }

    pub(super) fn default_given(&self, earlier: &Settings) -> Option<Value> {
        self.derived_default.as_ref().map(|derive| derive(earlier)).or_else(|| self.default.clone())
    }

    /// The setting's condition as text, if `earlier` does not meet it.
    pub(super) fn unmet_condition(&self, earlier: &Settings) -> Option<&str> {
        self.conditions.iter().rfind(|(_, test)| !test(earlier)).map(|(needs, _)| needs.as_str())
    }

    /// The values that `word` stands for, if this is a bundle.
    pub(super) fn bundled(&self, word: &Value) -> Option<&Bundled> {
        let Kind::Bundle(values) = &self.kind else { return None };
        values.get(self.words.iter().position(|known| *known == word.to_string())?)
    }

    /// A short description of the valid values.
    pub(crate) fn range(&self) -> String {
        let own = match &self.kind {
            Kind::Integer(range) => Some(format!("{} to {}", range.start(), range.end())),
            Kind::Real(range) => Some(format!("{} to {}", range.start(), range.end())),
            Kind::Switch => Some("on, off".into()),
            Kind::Text => Some("text".into()),
            Kind::Network => Some("FILE".into()),
            Kind::Form(form, _) => Some((*form).into()),
            Kind::Sequence => Some("A+B".into()),
            Kind::Choice | Kind::Bundle(_) => None,
        };
        self.words.iter().cloned().chain(own).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn parse(&self, input: &Input) -> Result<Value> {
        let name = &self.name;
        let text = input.text();
        if text.is_empty() {
            return Err(input.error(format!("`{name}` has no value")).with_help(format!("it takes {}", self.range())));
        }
        if let Some(word) = self.matching_word(text) {
            return Ok(Value::Text(word.into()));
        }
        let expected = |what: &str| {
            let words: String = self.words.iter().map(|word| format!(", or `{word}`")).collect();
            input.error(format!("`{name}` must be {what}{words}, but found `{text}`"))
        };
        match &self.kind {
            Kind::Integer(range) => whole_number(text)
                .filter(|number| range.contains(number))
                .map(Value::Integer)
                .ok_or_else(|| expected(&format!("a whole number from {} to {}", range.start(), range.end()))),
            Kind::Real(range) => (text.parse::<f64>().ok())
                .filter(|number| number.is_finite() && range.contains(number))
                .map(|number| Value::Real(number + 0.0))
                .ok_or_else(|| expected(&format!("a number from {} to {}", range.start(), range.end()))),
            Kind::Switch => switch_state(text).map(Value::Switch).ok_or_else(|| expected("`on` or `off`")),
            Kind::Text | Kind::Network if text.contains(char::is_control) => {
                Err(expected("text without control characters"))
            }
            Kind::Text | Kind::Network => Ok(Value::Text(text.into())),
            Kind::Form(form, read) => {
                read(text).map(Value::Text).ok_or_else(|| expected(&format!("written as {form}")))
            }
            Kind::Sequence => self.parse_sequence(input),
            Kind::Choice | Kind::Bundle(_) => Err(self.unknown_word(input, text)),
        }
    }

    fn unknown_word(&self, input: &Input, word: &str) -> Error {
        input.error(format!("`{}` cannot be `{word}`", self.name)).with_help(did_you_mean(word, &self.words))
    }

    fn parse_sequence(&self, input: &Input) -> Result<Value> {
        let mut words = Vec::new();
        for typed in input.text().split('+').map(str::trim) {
            let word = self.matching_word(typed).ok_or_else(|| self.unknown_word(input, typed))?;
            if word == self.words[0] {
                return Err(input.error(format!("`{word}` cannot be joined with `+`")));
            }
            if words.contains(&word) {
                return Err(input.error(format!("`{word}` is given twice")));
            }
            words.push(word);
        }
        Ok(Value::Text(words.join("+")))
    }

    /// Wherever `on` and `off` are valid, so are `true` and `false`.
    fn matching_word(&self, text: &str) -> Option<&str> {
        let state = switch_state(text);
        let matches =
            |word: &&String| word.eq_ignore_ascii_case(text) || (state.is_some() && switch_state(word) == state);
        self.words.iter().find(matches).map(String::as_str)
    }
}

fn switch_state(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "on" | "true" => Some(true),
        "off" | "false" => Some(false),
        _ => None,
    }
}

/// Also accepts `1e6` and `4.0`.
fn whole_number(text: &str) -> Option<i64> {
    let exact = |real: &f64| real.fract() == 0.0 && real.abs() < 9e15;
    text.parse().ok().or_else(|| text.parse::<f64>().ok().filter(exact).map(|real| real as i64))
}

//! From a cell's keys to a study's settings. The keys are read off the study's flags, so neither is declared twice.

use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::fields::{Field, Fields};
use super::params::separated;
use super::{Kind, showing};
use crate::input::{Input, Result};
use crate::spec::{quote, reads_as_number};
use crate::studies::exact::{AuditSettings, SolveSettings};
use crate::studies::{
    AnalyzeSettings, BookSettings, MatchSettings, Study, SweepSettings, TournamentSettings, TuneSettings,
};

/// What a flag's values are, by the name that its help gives them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Agent,
    File,
    /// Files of games, which a cell can stand for.
    Logs,
    Vary,
    /// `KEY=VALUE`, which a table can give.
    Pair,
    /// One value that is several words with this between them.
    Joined(&'static str),
    Switch,
    Plain,
}

pub(super) struct Key {
    pub name: String,
    pub role: Role,
    is_repeated: bool,
    is_required: bool,
    takes_numbers: bool,
    conflicts: Vec<String>,
}

impl Key {
    fn of(flag: &Arg, command: &Command) -> Self {
        let is_repeated = matches!(flag.get_action(), ArgAction::Append);
        let value_name = flag.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
        let role = match value_name {
            _ if !flag.get_action().takes_values() => Role::Switch,
            "AGENT" => Role::Agent,
            "FILE" if is_repeated => Role::Logs,
            "FILE" | "N|FILE" => Role::File,
            "KEY=VALUES" => Role::Vary,
            "MOVES" => Role::Joined(" "),
            "ELO0,ELO1" | "SCORES" | "METHOD" => Role::Joined(","),
            _ if value_name.starts_with("KEY") => Role::Pair,
            _ => Role::Plain,
        };
        let conflicts = command.get_arg_conflicts_with(flag).iter().map(|other| other.get_id().to_string()).collect();
        let (name, is_required) = (flag.get_id().to_string(), flag.is_required_set());
        Self { name, role, is_repeated, is_required, takes_numbers: value_name.starts_with("N|"), conflicts }
    }

    pub fn is_file(&self, value: &Input) -> bool {
        self.role == Role::File && !(self.takes_numbers && reads_as_number(value))
    }
}

type Build = fn(&ArgMatches) -> Result<Box<dyn Study>, clap::Error>;

fn declaration(kind: Kind) -> Option<(Command, Build)> {
    fn of<S: Args + FromArgMatches + Study + 'static>() -> Option<(Command, Build)> {
        let command = S::augment_args(Command::new("cell").no_binary_name(true).disable_help_flag(true));
        Some((command, |matches| Ok(Box::new(S::from_arg_matches(matches)?))))
    }
    match kind {
        Kind::Match => of::<MatchSettings>(),
        Kind::Sweep => of::<SweepSettings>(),
        Kind::Tournament => of::<TournamentSettings>(),
        Kind::Audit => of::<AuditSettings>(),
        Kind::Tune => of::<TuneSettings>(),
        Kind::Book => of::<BookSettings>(),
        Kind::Analyze => of::<AnalyzeSettings>(),
        Kind::Solve => of::<SolveSettings>(),
        Kind::Param | Kind::Agent | Kind::Table | Kind::Chart | Kind::Claim => None,
    }
}

/// None for a kind that is no study.
pub(super) fn keys_of(kind: Kind) -> Vec<Key> {
    let Some((command, _)) = declaration(kind) else { return Vec::new() };
    command.get_arguments().map(|flag| Key::of(flag, &command)).collect()
}

/// What the cell gives for `key`, as it would be typed after each use of the flag.
pub(super) fn flag_values(cell: &Fields, key: &Key) -> Result<Vec<Input>> {
    if matches!(key.role, Role::Vary | Role::Pair) {
        return cell.with_key(&key.name).try_fold(Vec::new(), |all, field| Ok([all, pairs(field)?].concat()));
    }
    let Some(field) = cell.plain(&key.name)? else { return Ok(Vec::new()) };
    match key.role {
        Role::Joined(separator) => Ok(vec![field.key.joined(separated(&field.values, separator))]),
        _ if key.is_repeated => Ok(field.some_values()?.to_vec()),
        _ => Ok(vec![field.value()?.clone()]),
    }
}

fn pairs(field: &Field) -> Result<Vec<Input>> {
    let Some(subkey) = &field.subkey else { return Ok(field.some_values()?.to_vec()) };
    // A list's items are whole values, whereas one piece of text is read as the flag reads it.
    let item = |value: &Input| match quote(value.text()) {
        quoted if field.is_list && quoted != value.text() => value.with_text(quoted),
        _ => value.clone(),
    };
    let items: Vec<Input> = field.some_values()?.iter().map(item).collect();
    Ok(vec![subkey.joined([vec![subkey.clone(), subkey.with_text("=")], separated(&items, ",")].concat())])
}

/// `locate` turns each value that names a file into a path that can be opened.
pub(super) fn settings(cell: &Fields, locate: impl Fn(&Key, &Input) -> Result<Input>) -> Result<Box<dyn Study>> {
    let keys = keys_of(cell.kind);
    cell.allow(&keys.iter().map(|key| key.name.as_str()).chain(showing::KEYS).collect::<Vec<_>>())?;
    // clap takes only plain text, so it is handed each value's number, and the value comes back with its place.
    let (mut words, mut values) = (Vec::new(), Vec::new());
    for key in &keys {
        let Some(field) = cell.with_key(&key.name).next() else {
            if key.is_required {
                return Err(cell.lacks(&key.name));
            }
            continue;
        };
        if let Some(rival) = key.conflicts.iter().find(|rival| cell.with_key(rival).next().is_some()) {
            return Err(field.key.error(format!("give either `{}` or `{rival}`, not both", key.name)));
        }
        if key.role == Role::Switch {
            words.extend(cell.switch(&key.name)?.then(|| format!("--{}", key.name)));
            continue;
        }
        for value in flag_values(cell, key)? {
            words.push(format!("--{}={}", key.name, values.len()));
            values.push(locate(key, &value)?);
        }
    }
    let (command, build) = declaration(cell.kind).ok_or_else(|| cell.name.error("this cell is no study"))?;
    let values = Arc::new(values);
    let command = command.mut_args(|flag| {
        let (name, values) = (clap::builder::Str::from(flag.get_id().clone()), values.clone());
        let by_number = move |number: &str| number.parse::<usize>().map(|index| values[index].clone());
        if flag.get_action().takes_values() { flag.long(name).value_parser(by_number) } else { flag.long(name) }
    });
    let study = command.try_get_matches_from(words).and_then(|matches| build(&matches));
    study.map_err(|cause| cell.name.error(format!("these keys do not go together: {}", cause.kind())))
}

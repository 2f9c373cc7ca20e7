//! An agent saved as TOML.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Assignment, Settings, Value};
use crate::input::{Document, Input, Result, did_you_mean};

const FORMAT: i64 = 1;
const TOP_KEYS: [&str; 4] = ["format", "game", "agent", "settings"];

/// The contents of an agent file, not yet checked against the agent's declarations.
pub(crate) struct AgentFile {
    pub game: Input,
    pub agent: Input,
    pub assignments: Vec<Assignment>,
}

impl AgentFile {
    /// The file that reads back as these settings.
    pub fn text(game: &str, agent: &str, settings: &Settings) -> String {
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let mut text = format!("format = {FORMAT}\ngame = {}\nagent = {}\n\n[settings]\n", quoted(game), quoted(agent));
        for (name, value) in settings.iter() {
            let is_bare = name
                .split('.')
                .all(|part| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
            let value = match value {
                Value::Switch(on) => on.to_string(),
                Value::Text(word) => quoted(word),
                number => number.to_string(),
            };
            text += &format!("{} = {value}\n", if is_bare { name.into() } else { quoted(name) });
        }
        text
    }

    pub fn read(path: &Path, named_by: &Input) -> Result<Self> {
        let document = Document::read(path, named_by)?;
        let top = DeTable::parse(document.text()).map_err(|cause| {
            document.locate(cause.span().unwrap_or(0..0)).error(format!("this is not valid TOML: {}", cause.message()))
        })?;
        let find = |name: &str| top.get_ref().iter().find(|(key, _)| key.get_ref().eq_ignore_ascii_case(name));
        let required = |name: &str| match find(name) {
            Some((_, value)) => scalar(&document, value),
            None => Err(named_by
                .error(format!("{} has no `{name}`", path.display()))
                .with_help("an agent file holds `format = 1`, `game`, `agent` and a `[settings]` table")),
        };

        // A newer format may have keys that we do not know, so its number is the more useful complaint.
        let format = required("format")?;
        if format.text() != FORMAT.to_string() {
            return Err(format
                .error(format!("this file has format `{format}`, but this plylab reads format {FORMAT}"))
                .with_help("a file from a newer plylab needs that version"));
        }
        if let Some(key) = top.get_ref().keys().find(|key| !TOP_KEYS.contains(&key.get_ref().to_lowercase().as_str())) {
            let error = document.locate(key.span()).error(format!("unknown key `{}`", key.get_ref()));
            return Err(error.with_help(did_you_mean(key.get_ref(), &TOP_KEYS)));
        }
        let mut assignments = Vec::new();
        if let Some((key, settings)) = find("settings") {
            let DeValue::Table(settings) = settings.get_ref() else {
                return Err(document.locate(key.span()).error("`settings` must be a table"));
            };
            flatten(&document, "", settings, &mut assignments)?;
        }
        Ok(Self { game: required("game")?, agent: required("agent")?, assignments })
    }
}

/// TOML reads `w.centre = 1` as a table `w`. To us it is one key.
fn flatten(document: &Document, prefix: &str, table: &DeTable, assignments: &mut Vec<Assignment>) -> Result<()> {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => flatten(document, &format!("{name}."), inner, assignments)?,
            _ => assignments
                .push(Assignment { key: document.locate(key.span()).with_text(name), value: scalar(document, value)? }),
        }
    }
    Ok(())
}

fn scalar(document: &Document, value: &Spanned<DeValue>) -> Result<Input> {
    let written = document.locate(value.span());
    match value.get_ref() {
        DeValue::String(text) => Ok(written.with_text(text.trim())),
        DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => {
            Ok(written.with_text(written.text().replace('_', "")))
        }
        _ => Err(written.error("expected text, a number, `true` or `false`")),
    }
}

//! The cells, agents and parameters that a notebook defines, before parameters are substituted.

use std::collections::HashMap;
use std::ops::Range;

use super::cell_spec::{CellField, split_at_dot};
use crate::base::{Input, OrderBy, Result, did_you_mean};
use crate::input::{Entry, Item, flattened, parse_toml};
use crate::store::StudyName;
use crate::studies::{Request, STUDIES, StudyKind};

/// The limit for cells, and separately for agents and parameters together.
const MAX_CELLS: usize = 1_000;
/// Each value stores its location and is copied during checking, so it takes about a kilobyte.
const MAX_VALUES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CellKind {
    Param,
    Agent,
    /// The `[charts]` block, with the default look of every chart.
    Charts,
    /// Holds the study's name in [`STUDIES`].
    Study(&'static str),
    Table,
    Chart,
    Claim,
    /// It is written in its own kind of block, so it has no [`Definition`].
    Python,
}

impl CellKind {
    pub const MATCH: Self = Self::Study("match");
    pub const TUNE: Self = Self::Study("tune");
    pub const TRAIN: Self = Self::Study("train");
    pub const BOOK: Self = Self::Study("book");
    pub const SWEEP: Self = Self::Study("sweep");
    pub const BOARD: Self = Self::Study("board");
    pub const AUDIT: Self = Self::Study("audit");

    pub(super) fn all() -> impl Iterator<Item = Self> {
        let studies = STUDIES.iter().map(|study| Self::Study(study.name));
        [Self::Param, Self::Agent, Self::Charts].into_iter().chain(studies).chain([
            Self::Table,
            Self::Chart,
            Self::Claim,
        ])
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Param => "params",
            Self::Agent => "agents",
            Self::Charts => "charts",
            Self::Python => "python",
            Self::Study(name) => name,
            Self::Table => "table",
            Self::Chart => "chart",
            Self::Claim => "claim",
        }
    }

    pub(super) fn named(word: &str) -> Option<Self> {
        Self::all().find(|kind| kind.word().eq_ignore_ascii_case(word))
    }

    /// An empty request, if this is a kind of study.
    pub(super) fn new_request(self) -> Option<Box<dyn Request>> {
        StudyKind::named(self.word()).map(|study| (study.new_request)())
    }

    /// Whether it can be run. Parameters, agents and `[charts]` only hold values.
    pub fn is_cell(self) -> bool {
        !self.is_value()
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Param | Self::Agent | Self::Charts)
    }

    /// Whether it only reads the results of other cells, or files.
    pub fn is_query(self) -> bool {
        matches!(self, Self::Table | Self::Chart | Self::Claim | Self::Python)
    }
}

#[derive(Clone)]
pub(super) struct Definition {
    pub kind: CellKind,
    pub name: Input,
    /// A parameter or an agent has one field, whose key is its own name.
    pub fields: Vec<CellField>,
}

impl Definition {
    fn new(kind: CellKind, entry: Entry) -> Result<Self> {
        let name = entry.key.clone();
        let word = kind.word();
        let fields = match (kind, entry.item.clone()) {
            (CellKind::Param, Item::One(_) | Item::List(_)) | (CellKind::Agent, Item::One(_)) => {
                vec![CellField::whole(entry)]
            }
            (CellKind::Param, _) => {
                return Err(name.error("a parameter must be text, a number, a boolean or a list of these"));
            }
            (CellKind::Agent, _) => {
                return Err(name
                    .error("an agent must be a single string")
                    .with_help("write NAME = \"alphabeta:depth=4\""));
            }
            (_, Item::Table(entries)) => flattened(entries).into_iter().map(CellField::split).collect(),
            _ => return Err(name.error(format!("this {word} has no name")).with_help(format!("write [{word}.NAME]"))),
        };
        // An agent's name is only a label. Other names become folders, or appear inside `${…}`.
        let is_allowed = |c: char| match kind {
            CellKind::Agent => !c.is_control() && !":,=@'\"".contains(c),
            _ => c.is_alphanumeric() || "_-".contains(c),
        };
        let is_folder = kind.is_value() || StudyName::parse(&name).is_ok();
        if name.text().trim().is_empty() || !name.text().chars().all(is_allowed) || !is_folder {
            return Err(name
                .error(format!("`{name}` cannot be a name"))
                .with_help("use up to 100 letters, digits, `_` and `-`, starting with a letter or digit"));
        }
        Ok(Self { kind, name, fields })
    }
}

/// All definitions, in the order written. They share one case-insensitive namespace.
#[derive(Default)]
pub(crate) struct Definitions {
    all: Vec<Definition>,
    by_name: HashMap<String, usize>,
    values: usize,
}

impl Definitions {
    pub(super) fn all(&self) -> &[Definition] {
        &self.all
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(&name.to_lowercase()).copied()
    }

    pub fn names(&self, is_wanted: impl Fn(CellKind) -> bool) -> Vec<&str> {
        self.all.iter().filter(|known| is_wanted(known.kind)).map(|known| known.name.text()).collect()
    }

    /// The index of a definition that must exist and be of a wanted kind. Errors call those kinds `what`.
    pub(super) fn expect(&self, name: &Input, what: &str, is_wanted: impl Fn(CellKind) -> bool) -> Result<usize> {
        self.find(name.text()).filter(|&index| is_wanted(self.all[index].kind)).ok_or_else(|| {
            name.error(format!("there is no {what} `{name}`"))
                .with_help(did_you_mean(name.text(), &self.names(is_wanted)))
        })
    }

    /// Adds the definitions in a block of TOML, and returns their names.
    pub fn add_block(&mut self, toml: &str, locate: &dyn Fn(Range<usize>) -> Input) -> Result<Vec<String>> {
        let mut entries = Vec::new();
        for Entry { key, item, offset } in parse_toml(toml, locate)? {
            match (CellKind::named(key.text()), item) {
                (Some(CellKind::Charts), item @ Item::Table(_)) => {
                    entries.push((CellKind::Charts, Entry { key, item, offset }))
                }
                (Some(kind), Item::Table(named)) if kind.is_value() || !named.is_empty() => {
                    entries.extend(named.into_iter().map(|entry| (kind, entry)));
                }
                (None, Item::Table(_)) => {
                    let help = did_you_mean(key.text(), &CellKind::all().map(CellKind::word).collect::<Vec<_>>());
                    return Err(key.error(format!("there is no kind of cell `{key}`")).with_help(help));
                }
                _ => {
                    let error = key.error(format!("`{key}` belongs to no named cell"));
                    return Err(error.with_help("start each cell with a header, such as [match.NAME] or [agents]"));
                }
            }
        }
        entries.order_by_key(|(_, entry)| entry.offset);
        entries.into_iter().map(|(kind, entry)| self.add(Definition::new(kind, entry)?)).collect()
    }

    fn add(&mut self, definition: Definition) -> Result<String> {
        let name = definition.name.clone();
        if let Some(first) = self.find(name.text()).map(|index| &self.all[index]) {
            let line = first.name.line_number().map(|line| format!(" on line {line}")).unwrap_or_default();
            let message = format!("the name `{name}` is already used by `{}.{}`{line}", first.kind.word(), first.name);
            return Err(name
                .error(message)
                .with_help("cells, agents and parameters need distinct names, ignoring case"));
        }
        if self.names(|kind| kind.is_value() == definition.kind.is_value()).len() == MAX_CELLS {
            let what = if definition.kind.is_value() { "agents and parameters" } else { "cells" };
            return Err(name.error(format!("this is more than the limit of 1,000 {what} per notebook")));
        }
        self.values += definition.fields.iter().map(|field| field.values.len().max(1)).sum::<usize>();
        if self.values > MAX_VALUES {
            return Err(name.error("this is more than the limit of 200,000 values per notebook"));
        }
        self.by_name.insert(name.text().to_lowercase(), self.all.len());
        self.all.push(definition);
        Ok(name.text().into())
    }

    /// Adds all of `newer`, replacing definitions that have the same names.
    #[cfg(feature = "kernel")]
    pub fn redefine(&mut self, newer: Self) -> Result<()> {
        for definition in newer.all {
            match self.find(definition.name.text()) {
                Some(index) => self.all[index] = definition,
                None => drop(self.add(definition)?),
            }
        }
        Ok(())
    }

    /// Applies `--set NAME=VALUE` to a parameter or an agent, or `--set CELL.KEY=VALUE` to a cell.
    pub fn set(&mut self, input: &Input) -> Result<()> {
        let Some((path, value)) = input.text().split_once('=') else {
            return Err(input.error("expected KEY=VALUE").with_help("KEY is a parameter, an agent or CELL.KEY"));
        };
        let path = input.part(path).trimmed();
        let item = parse_set_value(&input.part(value).trimmed());
        let is_value = self.find(path.text()).is_some_and(|index| self.all[index].kind.is_value());
        match split_at_dot(&path) {
            (cell, Some(key)) if !is_value => {
                let index = self.expect(&cell, "cell", |kind| kind.is_cell() || kind == CellKind::Charts)?;
                let field = CellField::split(Entry { key, item: item?, offset: 0 });
                self.all[index].fields.retain(|known| !field.replaces(known));
                self.all[index].fields.push(field);
            }
            _ => {
                let index = self.expect(&path, "parameter or agent", CellKind::is_value)?;
                let Definition { kind, name, .. } = self.all[index].clone();
                self.all[index] = Definition::new(kind, Entry { key: name, item: item?, offset: 0 })?;
            }
        }
        Ok(())
    }
}

/// Reads the value of a `--set` as TOML if it starts with `[` or `"`, and otherwise as plain text.
fn parse_set_value(value: &Input) -> Result<Item> {
    if !value.text().starts_with(['[', '"']) {
        return Ok(Item::One(value.clone()));
    }
    let toml = value.joined([value.with_text("value = "), value.clone()]);
    let locate = |span: Range<usize>| toml.text().get(span).map_or_else(|| value.clone(), |text| toml.part(text));
    Ok(parse_toml(toml.text(), &locate)?.swap_remove(0).item)
}

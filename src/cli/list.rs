//! `list`: the games, agents and settings, read from the declarations that also validate them.

use super::command_text::with_program_name;
use super::output::OutputFormat;
use crate::base::{Cell, Input, Result, Table, counted};
use crate::registry::{EXTERNAL, GameInfo, Registry};
use crate::report::to_text;
use crate::spec::Setting;

pub(super) fn run(registry: &Registry, game: Option<&Input>, format: OutputFormat) -> Result<()> {
    let Some(game) = game else {
        let mut table = Table::new(["game", "seats", "about"]);
        for name in registry.names().into_iter().filter(|&name| name != EXTERNAL) {
            let game = registry.game(&name.into())?;
            table.push([name.into(), game.info().seats.into(), game.info().about.into()]);
        }
        let hint = with_program_name(
            "`plylab list GAME` shows a game's settings and agents. `external:cmd=COMMAND` is a game of your own.\n",
        );
        return format.print_with(&table, &table, &hint, true);
    };
    let game = registry.game(game)?;
    let items = items(game.info());
    let table = as_table(&items);
    format.print(&table, std::slice::from_ref(&table), || for_people(game.info(), &items), "")
}

#[derive(Clone)]
struct ListItem {
    kind: &'static str,
    /// For an agent's setting, the agent's name.
    agent: &'static str,
    name: String,
    default: Cell,
    values: String,
    about: String,
}

impl ListItem {
    fn new(kind: &'static str, name: &str, default: Cell, about: &str) -> Self {
        Self { kind, agent: "", name: name.into(), default, values: String::new(), about: about.into() }
    }

    fn setting(kind: &'static str, agent: &'static str, setting: &Setting) -> Self {
        Self {
            agent,
            values: setting.range(),
            ..Self::new(kind, setting.name(), setting.declared_default().into(), setting.help())
        }
    }
}

fn items(game: &GameInfo) -> Vec<ListItem> {
    let mut items: Vec<ListItem> =
        game.declared.iter().map(|setting| ListItem::setting("game_setting", "", setting)).collect();
    for agent in game.suitable_agents() {
        items.push(ListItem::new("agent", agent.name, agent.preset.map(|preset| preset.agent).into(), agent.about));
        if agent.preset.is_none() {
            items.extend(agent.declared.iter().map(|setting| ListItem::setting("agent_setting", agent.name, setting)));
        }
    }
    for feature in &game.features {
        items.push(ListItem::new("feature", feature.name, feature.weight.into(), feature.help));
    }
    if items.iter().any(|item| item.name == "prune") {
        for rule in &game.pruning_rules {
            items.push(ListItem::new("pruning_rule", rule.name, rule.default_keep.into(), rule.help));
        }
    }
    let counters = game.counters.iter().chain(game.suitable_agents().flat_map(|agent| agent.counters));
    for counter in counters {
        if items.iter().all(|item| item.kind != "counter" || item.name != counter.name) {
            items.push(ListItem::new("counter", counter.name, Cell::Empty, counter.help));
        }
    }
    items.extend(game.book.map(|about| ListItem::new("book", "on", Cell::Empty, about)));
    items
}

fn as_table(items: &[ListItem]) -> Table {
    let mut table = Table::new(["kind", "agent", "name", "default", "values", "about"]);
    for ListItem { kind, agent, name, default, values, about } in items.iter().cloned() {
        table.push([kind.into(), agent.into(), name.into(), default, values.into(), about.into()]);
    }
    table
}

fn for_people(game: &GameInfo, items: &[ListItem]) -> String {
    let mut text = format!("{}: {}. {}.\n", game.title, game.about, counted(game.seats as u64, "seat"));
    if game.opening_plies > 0 {
        text += &format!(
            "Random openings: {}. With book=on, {} of them come first, and the rest after the book's moves.\n",
            counted(game.opening_plies.into(), "ply"),
            game.opening_plies_with_book
        );
    }
    text += &format!("Built-in book (book=on): {}.\n", game.book.unwrap_or("none"));
    let of_kind = |kind: &'static str| items.iter().filter(move |item| item.kind == kind);
    text += &section(["game setting", "default"], of_kind("game_setting"));
    // A long preset would make every row of the table too wide.
    let is_long = |item: &ListItem| item.default.to_string().len() > 60;
    let short = |item: &ListItem| {
        if is_long(item) { ListItem { default: "see below".into(), ..item.clone() } } else { item.clone() }
    };
    text += &section(["agent", "preset of"], of_kind("agent").map(short).collect::<Vec<_>>().iter());
    for item in of_kind("agent").filter(|item| is_long(item)) {
        text += &format!("\n`{}` is {}\n", item.name, item.default);
    }

    // Settings shared by the same agents are listed once, together. Feature weights are listed under features.
    let is_feature = |item: &ListItem| {
        game.features.iter().any(|feature| item.name == format!("w.{}", feature.name) && item.about == feature.help)
    };
    let mut groups: Vec<(Vec<&str>, Vec<&ListItem>)> = Vec::new();
    for item in of_kind("agent_setting").filter(|item| !is_feature(item)) {
        let is_same =
            |other: &&ListItem| (&other.name, &other.about, &other.default) == (&item.name, &item.about, &item.default);
        let owners: Vec<&str> = of_kind("agent_setting").filter(is_same).map(|other| other.agent).collect();
        match groups.iter_mut().find(|(known, _)| *known == owners) {
            Some((_, members)) => members.extend((owners[0] == item.agent).then_some(item)),
            None => groups.push((owners, vec![item])),
        }
    }
    let agents = game.suitable_agents().filter(|agent| agent.preset.is_none()).count();
    for (owners, members) in groups {
        let owners = if owners.len() == agents { "every agent".into() } else { owners.join(", ") };
        text += &format!("\nSettings of {owners}:{}", section(["setting", "default"], members.into_iter()));
    }
    text + &section(["feature (w.NAME)", "weight"], of_kind("feature"))
        + &section(["pruning rule", "keep"], of_kind("pruning_rule"))
        + &section(["counter", ""], of_kind("counter"))
}

/// A table of `entries`, without the columns that would be empty.
fn section<'a>([name, default]: [&str; 2], items: impl Iterator<Item = &'a ListItem> + Clone) -> String {
    let has_defaults = items.clone().any(|item| item.default != Cell::Empty);
    let has_values = items.clone().any(|item| !item.values.is_empty());
    let mut table = Table::default();
    for item in items.cloned() {
        let mut cells = vec![(name, item.name.into())];
        cells.extend(has_defaults.then_some((default, item.default)));
        cells.extend(has_values.then_some(("values", item.values.into())));
        cells.push(("about", item.about.into()));
        table.push_named(cells);
    }
    if table.rows().is_empty() { String::new() } else { format!("\n{}", to_text(&table)) }
}

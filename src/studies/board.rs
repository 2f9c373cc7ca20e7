//! `board`: a position as a figure, with an agent's values or a game's overlay drawn on it.

use super::figure_files::write_drawing;
use super::flags::{Flag, Given, Syntax};
use super::position_study::PositionStudy;
use super::worth::{ranked_moves, value_of, value_text};
use super::{Environment, Outline, Plan, PositionFlags, Request, Schema, StoredRow};
use crate::analysis::{Analysis, Snapshot};
use crate::base::{Cell, Input, Result, Table, did_you_mean, significant};
use crate::registry::AnyGame;
use crate::report::board_values::{BoardFigure, SquareValue};
use crate::report::chart::Look;
use crate::rules::{Overlay, Point, Turn};
use crate::store::{Export, FigureEntry};

/// `x` and `y` are in cells from the picture's top left corner.
const COLUMNS: [&str; 6] = ["name", "value", "text", "played", "x", "y"];
/// The most values that are listed under a board because they have no square of their own.
const MAX_LISTED: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct BoardRequest {
    pub game: Input,
    pub position: PositionFlags,
    pub agent: Option<Input>,
    pub overlay: Option<Input>,
    pub seed: Given<u64>,
}

impl Request for BoardRequest {
    fn flags(&mut self) -> Vec<Flag<'_>> {
        let [start, moves] = self.position.flags();
        let about_overlay = "Draw the game's own numbers: priority, steps or probabilities";
        vec![
            Flag::game(&mut self.game),
            start,
            moves,
            Flag::optional("agent", Syntax::Agent, &mut self.agent, "Draw this agent's value for each move"),
            Flag::optional("overlay", Syntax::Plain("NAME"), &mut self.overlay, about_overlay).conflicting(&["agent"]),
            Flag::seed(&mut self.seed, "The seed of the agent's random choices, and of any mines [default: 1]"),
        ]
    }

    fn plan(&self, env: &Environment) -> Result<Box<dyn Plan>> {
        let game = env.game(&self.game)?;
        let info = game.info();
        let seed = self.seed.value.unwrap_or(1);
        let moves = self.position.typed(game.info())?;
        let position = game.replay(&moves, seed, 0)?.pop().filter(|position| position.picture.is_some());
        let position = position.ok_or_else(|| self.game.error(format!("{} has no picture", info.name)))?;
        let agent = self.agent.as_ref().map(|typed| env.resolve_agent(typed, &*game)).transpose()?;
        let overlay = self.overlay.as_ref().map(|name| find_overlay(&*game, name, &moves, seed)).transpose()?;

        let mut outline = Outline::new("board", position_title(&*game, &position), info.name, seed);
        outline.set_game(info);
        outline.set_and_identify("moves", moves.text());
        let mut about = String::new();
        if let Some(agent) = &agent {
            info.mover(position.turn, &moves)?;
            outline.set_and_identify_agent("agent", agent);
            outline.depend_on_agent(agent);
            about = values_key(&agent.label);
        }
        if let Some(overlay) = &overlay {
            outline.set_and_identify("overlay", overlay.name);
            about = format!("The numbers are {}.", overlay.about);
        }
        let search = move |env: &Environment| {
            let analysis = agent.as_ref().map(|agent| game.analyze(agent, &moves, seed, &env.stop)).transpose()?;
            let values = analysis.as_ref().map(agent_values).or(overlay.as_ref().map(overlay_values));
            Ok((vec![values.unwrap_or_else(|| Table::new(COLUMNS))], Vec::new()))
        };
        let schemas = vec![("summary", Schema::of(COLUMNS))];
        let draw = move |title: &str, values: &Table, env: &Environment, export: &mut Export| {
            let Some(drawn) = figure(&position, values, title.into(), about.clone()) else { return Ok(None) };
            write_drawing(export, "board", drawn.to_svg(&env.look), values)?;
            Ok(Some(FigureEntry {
                name: "board".into(),
                title: format!("{title}. {}", drawn.subtitle).trim_end().into(),
            }))
        };
        Ok(Box::new(PositionStudy {
            outline,
            position: None,
            schemas,
            headline: |_| Table::default(),
            search: Box::new(search),
            figure: Some(Box::new(draw)),
        }))
    }
}

fn find_overlay(game: &dyn AnyGame, name: &Input, moves: &Input, seed: u64) -> Result<Overlay> {
    let overlays = game.overlays(moves, seed)?;
    let names: Vec<&str> = overlays.iter().map(|overlay| overlay.name).collect();
    let help = if names.is_empty() { "give an agent instead".into() } else { did_you_mean(name.text(), &names) };
    let found = overlays.into_iter().find(|overlay| overlay.name.eq_ignore_ascii_case(name.text()));
    found.ok_or_else(|| name.error(format!("{} has no overlay `{name}`", game.info().name)).with_help(help))
}

fn position_title(game: &dyn AnyGame, position: &Snapshot) -> String {
    let info = game.info();
    match position.turn {
        Turn::Seat(seat) if info.seats > 1 => format!("{}: {} to move", info.full_title(), info.seat_name(seat)),
        _ => info.full_title(),
    }
}

fn values_key(agent: &str) -> String {
    format!("The value of each move to {agent}, which plays the ringed one.")
}

fn push_value(table: &mut Table, name: &str, (value, text): (Option<f64>, String), is_played: bool, at: Option<Point>) {
    let [x, y] = [at.map(|at| at.x), at.map(|at| at.y)].map(|cells| Cell::from(cells.map(f64::from)));
    table.push([name.into(), Cell::rounded(value, 6), text.into(), is_played.then_some("yes").into(), x, y]);
}

fn agent_values(analysis: &Analysis) -> Table {
    let mut table = Table::new(COLUMNS);
    if analysis.moves.iter().all(|row| row.name != analysis.choice) {
        push_value(&mut table, &analysis.choice, (None, String::new()), true, analysis.choice_spot);
    }
    for row in ranked_moves(analysis) {
        let value = value_of(row.worth);
        let text = value_text(value).replace("win", "W").replace("loss", "L").replace(" in ", "");
        push_value(&mut table, &row.name, (Some(value), text), row.name == analysis.choice, row.spot);
    }
    table
}

fn overlay_values(overlay: &Overlay) -> Table {
    let mut table = Table::new(COLUMNS);
    for (name, at, value) in &overlay.values {
        let text = match value {
            _ if !overlay.is_percent => significant(*value),
            0.0 | 1.0 => (100.0 * value).to_string(),
            // Only a certainty is shown as 0 or 100.
            _ => (100.0 * value).round().clamp(1.0, 99.0).to_string(),
        };
        push_value(&mut table, name, (Some(*value), text), false, Some(*at));
    }
    table
}

/// The figure for `analyze --svg`.
pub(super) fn analysis_svg(game: &dyn AnyGame, agent: &str, analysis: &Analysis) -> Option<String> {
    let title = position_title(game, &analysis.position);
    Some(figure(&analysis.position, &agent_values(analysis), title, values_key(agent))?.to_svg(&Look::default()))
}

/// `None` if the game has no picture. A square shows the first of its `values`, and the rest are listed in the subtitle.
fn figure<'a>(position: &'a Snapshot, values: &Table, title: String, mut subtitle: String) -> Option<BoardFigure<'a>> {
    let mut squares = Vec::<SquareValue>::new();
    let mut others = Vec::new();
    for row in StoredRow::all(values) {
        let text = row.cell("text").to_string().replace('-', "−");
        let centre = row.number("x").zip(row.number("y")).map(|(x, y)| Point::new(x as f32, y as f32));
        let value = row.number("value").unwrap_or(f64::MAX);
        match centre.filter(|&centre| squares.iter().all(|square| square.centre != centre)) {
            Some(centre) => {
                squares.push(SquareValue { centre, text, value, is_ringed: *row.cell("played") != Cell::Empty })
            }
            None => others.push(format!("{} ({text})", row.cell("name"))),
        }
    }
    if squares.iter().any(|square| square.text.starts_with(['W', 'L'])) {
        subtitle += " W and L are a win and a loss in that many plies.";
    }
    if !others.is_empty() {
        let more = others.len().saturating_sub(MAX_LISTED);
        others.truncate(MAX_LISTED);
        others.extend((more > 0).then(|| format!("{more} more")));
        subtitle += &format!(" Moves without a square of their own: {}.", others.join(", "));
    }
    // With values on the board, a second kind of ring would confuse.
    let last_move = position.last_move.as_ref().and_then(|(_, at)| *at).filter(|_| squares.is_empty());
    Some(BoardFigure { picture: position.picture.as_ref()?, last_move, values: squares, title, subtitle })
}

//! `analyze`: an agent's value for each move of one position.

use std::sync::Arc;

use super::board::analysis_svg;
use super::flags::{Flag, Given};
use super::position_study::PositionStudy;
use super::worth::{ranked_moves, value_of, value_text};
use super::{Environment, Outline, Plan, PositionFlags, Request, Schema, StoredRow};
use crate::analysis::{Analysis, Snapshot};
use crate::base::{Cell, Input, Result, Table};
use crate::referee::ResolvedAgent;
use crate::registry::{AnyGame, GameInfo};
use crate::rules::Turn;

const MOVES_COLUMNS: [&str; 4] = ["move", "value", "nodes", "line"];
const FEATURES_COLUMNS: [&str; 4] = ["feature", "count", "weight", "value"];

#[derive(Clone, Debug, Default)]
pub(crate) struct AnalyzeRequest {
    pub game: Input,
    pub agent: Input,
    pub position: PositionFlags,
    pub seed: Given<u64>,
}

pub(crate) struct Analyzed {
    pub position: Snapshot,
    pub sentence: String,
    /// The move played, and then the others by value.
    pub moves: Table,
    pub features: Table,
    /// The position with the values on it, if the game has a picture.
    pub svg: Option<String>,
}

impl AnalyzeRequest {
    fn resolve(&self, env: &Environment) -> Result<(Arc<dyn AnyGame>, ResolvedAgent, u64)> {
        let game = env.game(&self.game)?;
        let agent = env.resolve_agent(&self.agent, &*game)?;
        Ok((game, agent, self.seed.value.unwrap_or(1)))
    }

    pub fn analyze(&self, env: &Environment) -> Result<Analyzed> {
        let (game, agent, seed) = self.resolve(env)?;
        let analysis = game.analyze(&agent, &self.position.typed(game.info())?, seed, &env.stop)?;

        let mut moves = Table::new(MOVES_COLUMNS);
        for row in ranked_moves(&analysis) {
            moves.push([
                row.name.as_str().into(),
                Cell::rounded(value_of(row.worth), 6),
                row.nodes.into(),
                row.line.as_str().into(),
            ]);
        }
        if analysis.moves.is_empty() {
            moves.push([analysis.choice.as_str().into(), Cell::Empty, Cell::Empty, analysis.choice.as_str().into()]);
        }
        let mover =
            if let Turn::Seat(seat) = analysis.position.turn { game.info().seat_name(seat) } else { String::new() };
        let source = if analysis.is_from_book { " from its book" } else { "" };
        let sentence = format!("In {mover}, `{}` plays {}{source}.", agent.label, analysis.choice);
        Ok(Analyzed {
            svg: analysis_svg(&*game, &agent.label, &analysis),
            features: features(game.info(), &agent, &analysis),
            position: analysis.position,
            sentence,
            moves,
        })
    }

    /// [`Analyzed::moves`] formatted for display. It is empty if the agent gave only its choice.
    pub fn headline(moves: &Table) -> Table {
        let mut table = Table::default();
        for row in StoredRow::all(moves).filter(|row| row.number("value").is_some()) {
            table.push_named([
                row.shown_as_is("move"),
                row.shown("value", "value", value_text),
                row.shown_count("nodes"),
                row.shown_as_is("line"),
            ]);
        }
        table
    }
}

impl Request for AnalyzeRequest {
    fn flags(&mut self) -> Vec<Flag<'_>> {
        let [start, moves] = self.position.flags();
        vec![
            Flag::game(&mut self.game),
            Flag::agent(&mut self.agent, "The agent to ask"),
            start,
            moves,
            Flag::seed(
                &mut self.seed,
                "The seed of the agent's random choices, and of any hidden information, as in round 1 of a match [default: 1]",
            ),
        ]
    }

    fn plan(&self, env: &Environment) -> Result<Box<dyn Plan>> {
        let (game, agent, seed) = self.resolve(env)?;
        let moves = self.position.typed(game.info())?;
        let position = game.replay(&moves, seed, 0)?.pop();
        position.as_ref().map(|position| game.info().mover(position.turn, &moves)).transpose()?;
        let mut outline =
            Outline::new("analyze", format!("{}: analysis by {}", game.info().full_title(), agent.label), "", seed);
        outline.set_game(game.info());
        outline.set("agent", agent.to_spec_text());
        outline.set("moves", moves.text());
        outline.set("seed", seed);
        outline.depend_on_agent(&agent);
        let request = self.clone();
        let search = move |env: &Environment| {
            let Analyzed { sentence, moves, features, .. } = request.analyze(env)?;
            Ok((vec![moves, features], vec![sentence]))
        };
        let schemas = vec![("summary", Schema::of(MOVES_COLUMNS)), ("features", Schema::of(FEATURES_COLUMNS))];
        Ok(Box::new(PositionStudy {
            outline,
            position,
            schemas,
            headline: Self::headline,
            search: Box::new(search),
            figure: None,
        }))
    }
}

/// The evaluation term by term, if the agent has weights for the game's features.
fn features(game: &GameInfo, agent: &ResolvedAgent, analysis: &Analysis) -> Table {
    let mut table = Table::new(FEATURES_COLUMNS);
    let mut total = 0.0;
    for (feature, &count) in game.features.iter().zip(&analysis.features) {
        let Some(weight) = agent.settings.optional_real(&format!("w.{}", feature.name)) else {
            return Table::new(FEATURES_COLUMNS);
        };
        table.push([
            feature.name.into(),
            Cell::Integer(count.into()),
            weight.into(),
            Cell::rounded(weight * f64::from(count), 4),
        ]);
        total += weight * f64::from(count);
    }
    if !game.features.is_empty() {
        table.push(["total".into(), Cell::Empty, Cell::Empty, Cell::rounded(total, 4)]);
    }
    table
}

//! `analyze`: what an agent makes of one position.

use super::Lab;
use crate::arena::{Analysis, Entrant, GameInfo, Snapshot};
use crate::input::{Cell, Input, Result, Table};
use crate::report::{count, significant};
use crate::rules::{Turn, Worth};
use crate::spec::integer_flag;

/// In the `value` column, a forced win is this less its length in plies, which is beyond any evaluation.
const WIN_VALUE: f64 = 1e9;

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct AnalyzeSettings {
    /// The game, as NAME or NAME:key=value,key=value
    #[arg(value_name = "GAME")]
    pub game: Input,

    /// The agent to ask
    #[arg(value_name = "AGENT")]
    pub agent: Input,

    /// The moves that lead to the position [default: none]
    #[arg(long, value_name = "MOVES")]
    pub moves: Option<Input>,

    /// Decides the agent's random choices, and any hidden deal as in round 1 of a match [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<Input>,
}

pub(crate) struct Analyzed {
    pub position: Snapshot,
    pub sentence: String,
    /// `move, value, nodes, line`, best first.
    pub moves: Table,
    /// The same for people.
    pub headline: Table,
    pub features: Table,
}

impl AnalyzeSettings {
    pub fn analyze(&self, lab: &Lab) -> Result<Analyzed> {
        let game = lab.registry.game(&self.game)?;
        let agent = lab.agent(&self.agent, game.info())?.resolve(&*game)?;
        lab.check_memory([&agent].into_iter())?;
        let seed = integer_flag("seed", &self.seed, 0..=u64::MAX)?.unwrap_or(1);
        let mut analysis = game.analyze(&agent, &self.moves.clone().unwrap_or_default(), seed, &lab.stop)?;
        analysis.moves.sort_by(|a, b| number(b.worth).total_cmp(&number(a.worth)));

        let (mut moves, mut headline) =
            (Table::new(["move", "value", "nodes", "line"]), Table::new(["move", "value", "nodes", "line"]));
        for row in &analysis.moves {
            let (name, line) = (Cell::from(row.name.as_str()), Cell::from(row.line.as_str()));
            moves.push([name.clone(), Cell::rounded(number(row.worth), 6), row.nodes.into(), line.clone()]);
            headline.push([name, words(row.worth).into(), count(row.nodes).into(), line]);
        }
        if analysis.moves.is_empty() {
            moves.push([analysis.choice.as_str().into(), Cell::Empty, Cell::Empty, analysis.choice.as_str().into()]);
        }
        let mover =
            if let Turn::Seat(seat) = analysis.position.turn { game.info().seat_name(seat) } else { String::new() };
        let source = if analysis.is_from_book { " from its book" } else { "" };
        let sentence = format!("In {mover}, `{}` plays {}{source}.", agent.label, analysis.choice);
        Ok(Analyzed {
            features: features(game.info(), &agent, &analysis),
            position: analysis.position,
            sentence,
            moves,
            headline,
        })
    }
}

fn number(worth: Worth) -> f64 {
    match worth {
        Worth::Estimate(value) => value,
        Worth::Win(plies) => WIN_VALUE - f64::from(plies.unwrap_or(0)),
        Worth::Loss(plies) => f64::from(plies.unwrap_or(0)) - WIN_VALUE,
    }
}

fn words(worth: Worth) -> String {
    let forced = |result: &str, plies: Option<u32>| plies.map_or(result.into(), |plies| format!("{result} in {plies}"));
    match worth {
        Worth::Estimate(value) => significant(value),
        Worth::Win(plies) => forced("win", plies),
        Worth::Loss(plies) => forced("loss", plies),
    }
}

/// The evaluation term by term, if the agent weighs the game's features.
fn features(game: &GameInfo, agent: &Entrant, analysis: &Analysis) -> Table {
    let (mut table, mut total) = (Table::new(["feature", "count", "weight", "value"]), 0.0);
    for (feature, &count) in game.features.iter().zip(&analysis.features) {
        let Some(weight) = agent.settings.optional_real(&format!("w.{}", feature.name)) else {
            return Table::default();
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

//! What each tuned setting is worth: the strength lost when a weight is set to 0, or another setting is put back.

use std::cmp::Ordering;

use super::charts;
use super::gain::Gain;
use super::objective::Objective;
use super::setup::TuneSetup;
use crate::base::{Cell, OrderBy, Result, Table, counted, list_names};
use crate::report::chart::{Axis, AxisKind, Chart, Series, Style};
use crate::stats::{Confidence, EloEstimate, Estimate};
use crate::studies::matches::{corrected_for, elo_cells, interval_cells, named_cells};

/// The verdict says how many games would show a setting to be worth this much.
const NOTABLE_ELO: f64 = 20.0;

pub(super) const COLUMNS: [&str; 9] =
    ["key", "without", "games", "elo", "elo_low", "elo_high", "loss", "loss_low", "loss_high"];

pub(super) struct Importance {
    key: String,
    /// The value that replaced the tuned one.
    without: f64,
    gain: Gain,
    /// The score lost.
    loss: Option<Estimate>,
    /// The same in Elo, for a game of two seats.
    elo: EloEstimate,
}

/// Plays `rounds` for each setting, and as many for the `tuned` agent unless it is their opponent.
pub(super) fn measure(objective: &mut Objective, tuned: &[f64], rounds: u64) -> Result<Vec<Importance>> {
    let parameters = &objective.subject().parameters.0;
    let mut others = vec![tuned.to_vec(); parameters.len()];
    for (index, parameter) in parameters.iter().enumerate() {
        others[index][index] = if parameter.is_weight { 0.0 } else { parameter.start };
    }
    let gains = Gain::measure(objective, tuned, &others, rounds, "measuring each setting's worth")?;
    let row = |(index, gain): (usize, Gain)| Importance {
        key: parameters[index].name.clone(),
        without: others[index][index],
        loss: gain.in_score(Confidence::DEFAULT),
        elo: gain.in_elo(Confidence::DEFAULT),
        gain,
    };
    let mut found: Vec<Importance> = gains.into_iter().enumerate().map(row).collect();
    let size = |importance: &Importance| importance.loss.map_or(0.0, |loss| loss.value);
    found.order_by(|a, b| size(b).total_cmp(&size(a)));
    Ok(found)
}

/// `importance.csv`.
pub(super) fn table(found: &[Importance]) -> Table {
    let mut table = Table::new(COLUMNS);
    for Importance { key, without, gain, loss, elo } in found {
        let about =
            named_cells([("key", Cell::from(&**key)), ("without", (*without).into()), ("games", gain.games.into())]);
        table.push_named([about, elo_cells(*elo), interval_cells("loss", *loss)].concat());
    }
    table
}

/// Which settings the agent needs, and which it can do without.
pub(super) fn verdict(tune: &TuneSetup, found: &[Importance]) -> Vec<String> {
    let confidence = Confidence::across(found.len());
    let mut needed = Vec::new();
    let mut harmful = Vec::new();
    let mut minor = Vec::new();
    let mut unknown = Vec::new();
    let mut factor: f64 = 0.0;
    for importance @ Importance { key, gain, .. } in found {
        let Some(loss) = gain.in_score(confidence) else { continue };
        match loss.compared_with(0.0) {
            Ordering::Greater => needed.push(importance),
            Ordering::Less => harmful.push(key),
            Ordering::Equal if gain.elo_of(loss.high).is_some_and(|most| most < NOTABLE_ELO) => minor.push(key),
            Ordering::Equal => {
                unknown.push(key);
                factor = factor.max(gain.games_factor(NOTABLE_ELO, confidence).unwrap_or(0.0));
            }
        }
    }
    let mut sentences = Vec::new();
    if let [top, others @ ..] = &needed[..] {
        let Importance { key, without, gain, .. } = top;
        let worth = gain.phrase(confidence) + &corrected_for(found.len());
        sentences.push(format!("Against a value of {without}, the tuned `{key}` is worth {worth}."));
        let others: Vec<&String> = others.iter().map(|importance| &importance.key).collect();
        sentences.extend((!others.is_empty()).then(|| format!("The agent also needs {}.", list_names(&others))));
    }
    if !harmful.is_empty() {
        sentences.push(format!("It is stronger without the tuned value of {}.", list_names(&harmful)));
    }
    if !minor.is_empty() {
        sentences.push(format!("Worth under {NOTABLE_ELO} Elo when left out alone: {}.", list_names(&minor)));
    }
    if !unknown.is_empty() {
        let which = if unknown.len() == found.len() { "any setting".into() } else { list_names(&unknown) };
        let advice = tune.advice(factor, &format!("a worth of {NOTABLE_ELO} Elo"));
        sentences.push(format!("The games are too few to tell the worth of {which}{advice}."));
    }
    sentences
}

pub(super) fn chart(tune: &TuneSetup, found: &[Importance]) -> Option<Chart> {
    let (unit, marks) = charts::gain_marks(&found.iter().map(|importance| &importance.gain).collect::<Vec<_>>())?;
    let games = counted(found.first()?.gain.games, "game");
    let note = format!("A weight is set to 0, and another setting to its start. 95% intervals; {games} each");
    Some(Chart {
        positions: Axis::new("", AxisKind::Names(found.iter().map(|importance| importance.key.clone()).collect())),
        values: Axis::new(format!("Strength lost ({unit})"), AxisKind::Linear),
        is_sideways: true,
        reference: Some(0.0),
        series: vec![Series::new("", Style::Points, marks)],
        ..charts::chart(tune, "importance", "What the tuned agent loses without each setting", &note)
    })
}

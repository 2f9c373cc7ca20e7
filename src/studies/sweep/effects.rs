//! The main effect of each key of a sweep, and its effect at each value of each other key.
//!
//! The matches with a value are averaged round by round, so an interval allows for their sharing openings.

use rayon::prelude::*;

use super::charts::with_unit;
use super::grid::{Combination, Design, Grid, Role};
use crate::base::{Cell, OrderBy, Table, list_names};
use crate::report::chart::{Axis, AxisKind, Chart, Mark, Series, Style};
use crate::stats::{Confidence, Estimate, RoundScore};
use crate::studies::matches::{Tally, corrected_for, interval_cells, named_cells, points_phrase};
use crate::studies::{Schema, Schemas, Tables};

const MAX_CHART_ROWS: usize = 40;
const MAX_SERIES: usize = 8;
const MAX_SENTENCES: usize = 6;

/// A key, and an index into its values.
type Level = (usize, usize);

/// One value of a key, and the rows that have it.
struct Effect {
    key: usize,
    /// `None` for the value as typed, in an ablation.
    value: Option<usize>,
    given: Option<Level>,
    rows: Vec<usize>,
    /// The rows with the key's first value. Empty if this is the first.
    first_rows: Vec<usize>,
    score: Option<Estimate>,
    vs_first: Option<Estimate>,
}

pub(super) struct Effects<'a> {
    grid: &'a Grid,
    tallies: &'a [Tally],
    main: Vec<Effect>,
    interactions: Vec<Effect>,
}

/// The effects of `key` among `combinations`, not yet measured.
fn effects_of<'a>(
    grid: &Grid,
    key: usize,
    given: Option<Level>,
    combinations: impl Iterator<Item = &'a Combination>,
) -> Vec<Effect> {
    let is_ablated = grid.design == Design::Each && !grid.dimensions[key].is_condition();
    let mut as_typed = Vec::new();
    let mut by_value = vec![Vec::new(); grid.dimensions[key].values.len()];
    for Combination { coordinates, point } in combinations {
        match coordinates[key] {
            Some(index) => by_value[index].push(*point),
            None if grid
                .dimensions
                .iter()
                .zip(coordinates)
                .all(|(key, index)| key.is_condition() || index.is_none()) =>
            {
                as_typed.push(*point);
            }
            None => {}
        }
    }
    let mut levels: Vec<(Option<usize>, Vec<usize>)> = (0..).map(Some).zip(by_value).collect();
    if is_ablated {
        as_typed.dedup();
        levels.retain(|(_, rows)| *rows != as_typed);
        levels.insert(0, (None, as_typed));
    }
    levels.retain(|(_, rows)| !rows.is_empty());
    let effect = |(place, (value, rows)): (usize, &(Option<usize>, Vec<usize>))| {
        let first_rows = if place > 0 { levels[0].1.clone() } else { Vec::new() };
        Effect { key, value: *value, given, rows: rows.clone(), first_rows, score: None, vs_first: None }
    };
    levels.iter().enumerate().map(effect).collect()
}

impl<'a> Effects<'a> {
    fn unmeasured(grid: &'a Grid, tallies: &'a [Tally]) -> Self {
        let keys = 0..grid.dimensions.len();
        let mut interactions = Vec::new();
        for (key, given) in keys.clone().flat_map(|key| keys.clone().map(move |given| (key, given))) {
            if key == given || (grid.design == Design::Each && !grid.dimensions[given].is_condition()) {
                continue;
            }
            let mut by_value = vec![Vec::new(); grid.dimensions[given].values.len()];
            for combination in &grid.combinations {
                combination.coordinates[given].into_iter().for_each(|index| by_value[index].push(combination));
            }
            for (index, combinations) in by_value.into_iter().enumerate() {
                interactions.extend(effects_of(grid, key, Some((given, index)), combinations.into_iter()));
            }
        }
        let main = keys.flat_map(|key| effects_of(grid, key, None, grid.combinations.iter())).collect();
        Self { grid, tallies, main, interactions }
    }

    /// It runs on the calling thread pool.
    pub fn new(grid: &'a Grid, tallies: &'a [Tally]) -> Self {
        let mut effects = Self::unmeasured(grid, tallies);
        effects.main.par_iter_mut().chain(&mut effects.interactions).for_each(|effect| {
            let rounds = mean_rounds(tallies, &effect.rows);
            effect.score = RoundScore::gather(&rounds).estimate_at(Confidence::DEFAULT);
            effect.vs_first = RoundScore::lead(&rounds, &mean_rounds(tallies, &effect.first_rows), Confidence::DEFAULT);
        });
        effects
    }

    pub fn schemas(grid: &Grid) -> Schemas {
        let effects = Effects::unmeasured(grid, &[]);
        let main = Schema::with_keys(&effects.table(&effects.main), &["key", "value"]);
        let interactions =
            Schema::with_keys(&effects.table(&effects.interactions), &["key", "value", "given", "given_value"]);
        [("effects", main), ("interactions", interactions)]
            .into_iter()
            .take(if effects.interactions.is_empty() { 1 } else { 2 })
            .collect()
    }

    fn value(&self, effect: &Effect) -> Cell {
        let as_typed = || self.grid.value(&self.grid.points[effect.rows[0]], effect.key);
        effect
            .value
            .map(|index| &self.grid.dimensions[effect.key].values[index])
            .or_else(as_typed)
            .map_or("as typed".into(), Cell::from)
    }

    fn name(&self, effect: &Effect) -> String {
        format!("{}={}", self.grid.dimensions[effect.key].name, self.value(effect))
    }

    fn table(&self, effects: &[Effect]) -> Table {
        let mut table = Table::default();
        for effect in effects {
            let mut cells = named_cells([
                ("key", self.grid.dimensions[effect.key].name.as_str().into()),
                ("value", self.value(effect)),
            ]);
            if let Some((key, index)) = effect.given {
                let given = &self.grid.dimensions[key];
                cells.extend(named_cells([
                    ("given", given.name.as_str().into()),
                    ("given_value", Cell::from(&given.values[index])),
                ]));
            }
            table.push_named(
                [cells, interval_cells("score", effect.score), interval_cells("vs_first", effect.vs_first)].concat(),
            );
        }
        table
    }

    pub fn add_tables(&self, tables: Tables) -> Tables {
        let tables = tables.and("effects", self.table(&self.main));
        if self.interactions.is_empty() { tables } else { tables.and("interactions", self.table(&self.interactions)) }
    }

    /// With only one key, the ranking says all that the effects would.
    fn add_to_ranking(&self) -> bool {
        self.grid.dimensions.len() > 1 || self.grid.design == Design::Each
    }

    /// The changes that a user can choose between. More search is known to help, so budgets are left out.
    fn choices(&self) -> Vec<&Effect> {
        let is_choice = |effect: &&Effect| {
            let dimension = &self.grid.dimensions[effect.key];
            !dimension.is_condition() && (self.grid.design == Design::Each || !dimension.is_budget())
        };
        self.main.iter().filter(|effect| effect.vs_first.is_some()).filter(is_choice).collect()
    }

    pub fn verdict(&self) -> Vec<String> {
        let choices = self.choices();
        if choices.is_empty() || !self.add_to_ranking() {
            return Vec::new();
        }
        let lead = |effect: &Effect| {
            let [own, first] = [&effect.rows, &effect.first_rows].map(|rows| mean_rounds(self.tallies, rows));
            RoundScore::lead(&own, &first, Confidence::across(choices.len())).filter(|lead| !lead.covers(0.0))
        };
        let mut clear: Vec<(&Effect, Estimate)> =
            choices.iter().filter_map(|&effect| Some((effect, lead(effect)?))).collect();
        clear.order_by(|a, b| b.1.value.abs().total_cmp(&a.1.value.abs()));
        let averaged = if self.grid.design == Design::Each { "" } else { "Averaged over the other keys, " };
        let sentence = |&(effect, lead): &(&Effect, Estimate)| {
            let first = self.main.iter().find(|first| first.key == effect.key).unwrap_or(effect);
            let corrected = corrected_for(choices.len());
            format!(
                "{averaged}`{}` in place of `{}` changes the score by {}{corrected}.",
                self.name(effect),
                self.value(first),
                points_phrase(lead)
            )
        };
        let mut sentences: Vec<String> = clear.iter().take(MAX_SENTENCES).map(sentence).collect();
        if clear.len() > MAX_SENTENCES {
            sentences.push(format!("{} smaller effects are clear too; see effects.csv.", clear.len() - MAX_SENTENCES));
        }
        let mut unclear: Vec<usize> = choices.iter().map(|effect| effect.key).collect();
        unclear.dedup();
        unclear.retain(|&key| clear.iter().all(|(effect, _)| effect.key != key));
        let names: Vec<&str> = unclear.iter().map(|&key| &*self.grid.dimensions[key].name).collect();
        sentences.extend((!names.is_empty()).then(|| format!("No clear effect was found for {}.", list_names(&names))));
        sentences
    }

    pub fn charts(&self, subtitle: &str) -> Vec<Chart> {
        let chart = |name: &str, title: String| Chart {
            values: Axis::new("Change in score (percentage points)", AxisKind::Linear),
            reference: Some(0.0),
            ..Chart::new(name, title, subtitle)
        };
        let mark = |effect: &Effect, place: usize| {
            Some(Mark::estimated(place as f64, effect.vs_first?.map(|lead| 100.0 * lead)))
        };
        let choices = self.choices();
        let mut charts = Vec::new();
        if self.add_to_ranking() && (1..=MAX_CHART_ROWS).contains(&choices.len()) {
            let title = match self.grid.design {
                Design::Each => "The effect of each change to the agent as typed",
                Design::Grid => "Each value against its key's first, averaged over the other keys",
            };
            let marks = choices.iter().enumerate().filter_map(|(place, effect)| mark(effect, place));
            charts.push(Chart {
                positions: Axis::new("", AxisKind::Names(choices.iter().map(|effect| self.name(effect)).collect())),
                is_sideways: true,
                series: vec![Series::new("", Style::Points, marks)],
                ..chart("effects", title.into())
            });
        }
        if let Some((key, given)) = self.strongest_interaction(&choices) {
            let dimension = &self.grid.dimensions[given];
            let style = if dimension.values.iter().all(|value| value.number().is_some()) {
                Style::Joined
            } else {
                Style::Points
            };
            let series = choices.iter().filter(|choice| choice.key == key).map(|choice| {
                let marks = self.across(choice, given).filter_map(|effect| mark(effect, effect.given?.1));
                Series::new(self.name(choice), style, marks)
            });
            let first = self.main.iter().find(|first| first.key == key && self.grid.design == Design::Grid);
            let first = first.map_or("the agent as typed".into(), |first| self.name(first));
            let name = if dimension.role == Role::Opponent { "opponent" } else { &dimension.name };
            let names = dimension.values.iter().map(ToString::to_string).collect();
            charts.push(Chart {
                positions: Axis::new(with_unit(name), AxisKind::Names(names)),
                series: series.collect(),
                ..chart("interaction", format!("The gain over {first}, by {name}"))
            });
        }
        charts
    }

    /// The effect of `choice` at each value of the key `given`.
    fn across(&self, choice: &Effect, given: usize) -> impl Iterator<Item = &Effect> {
        let wanted = (choice.key, choice.value, Some(given));
        self.interactions
            .iter()
            .filter(move |effect| (effect.key, effect.value, effect.given.map(|(key, _)| key)) == wanted)
    }

    /// Of the pairs of keys that fit in a chart, that in which the effect of one varies most with the other.
    fn strongest_interaction(&self, choices: &[&Effect]) -> Option<(usize, usize)> {
        let size = |key: usize| self.grid.dimensions[key].values.len();
        let mut strongest = None;
        for choice in choices.iter().filter(|choice| size(choice.key) <= MAX_SERIES) {
            for given in (0..self.grid.dimensions.len()).filter(|&given| size(given) <= MAX_CHART_ROWS) {
                let leads = || self.across(choice, given).filter_map(|effect| Some(effect.vs_first?.value));
                let spread = leads().fold(f64::NEG_INFINITY, f64::max) - leads().fold(f64::INFINITY, f64::min);
                if spread > strongest.map_or(0.0, |(spread, _)| spread) {
                    strongest = Some((spread, (choice.key, given)));
                }
            }
        }
        strongest.map(|(_, keys)| keys)
    }
}

fn mean_rounds(tallies: &[Tally], rows: &[usize]) -> Vec<RoundScore> {
    RoundScore::means(&rows.iter().map(|&row| (&tallies[row].agents[0].round_scores[..], 1.0)).collect::<Vec<_>>())
}

//! The charts of a sweep: a ranking, strength against each key, a heat map, and strength against cost.

use super::grid::{Design, Grid};
use super::ranking::{Ranking, pareto_front};
use crate::base::{OrderBy, counted};
use crate::report::chart::{Axis, AxisKind, Chart, Mark, Series, Style};
use crate::rules::Seat;
use crate::stats::{Confidence, EloEstimate, Estimate};
use crate::studies::matches::{PlannedMatch, Schedule, Tally, score_axis};

/// There are eight colours, and more lines than that would be hard to follow.
const MAX_SERIES: usize = 8;
const MAX_PANELS: usize = 9;
const MAX_ROWS: usize = 40;

pub(super) fn subtitle(title: &str, schedule: &Schedule) -> String {
    format!("{title}. 95% intervals; {} each, {}", counted(schedule.first().games(), "game"), schedule.conditions())
}

pub(super) fn draw(
    grid: &Grid,
    schedule: &Schedule,
    tallies: &[Tally],
    ranking: &Ranking,
    subtitle: &str,
) -> Vec<Chart> {
    let info = schedule.first().info();
    let keys = 0..grid.dimensions.len();
    let strength = Strength::overall(&schedule.matches, tallies);
    let builder = SweepCharts { grid, schedule, subtitle, ranking, strength, seat: None };
    let mut charts = vec![builder.ranking()];
    if grid.design == Design::Each {
        return charts;
    }
    charts.extend(keys.clone().map(|key| builder.against_key(key)));
    charts.extend(builder.heat_map());
    let agents = || tallies.iter().map(|tally| &tally.agents[0]);
    let nodes = agents().map(|agent| agent.nodes_per_move.value());
    let cpu_ms = agents().map(|agent| Some(agent.cpu_nanos_per_move.value()? / 1e6));
    charts.extend(builder.against_cost("cost-nodes", nodes, "nodes per move"));
    charts.extend(builder.against_cost("cost-time", cpu_ms, "CPU milliseconds per move"));
    for seat in 0..info.roles.len() {
        let estimates: Vec<_> =
            agents().map(|agent| agent.score_by_seat.get(seat)?.estimate_at(Confidence::DEFAULT)).collect();
        if estimates[0].is_some() {
            let label = format!("Score in {} (%)", info.seat_name(Seat::new(seat)));
            let strength = Strength { estimates, axis: Axis::new(label, AxisKind::Percent), reference: None };
            let builder = SweepCharts { strength, seat: Some(Seat::new(seat)), ..builder };
            charts.extend(keys.clone().map(|key| builder.against_key(key)));
        }
    }
    charts
}

/// The measure of strength that a chart shows.
struct Strength {
    /// One for each row of the sweep.
    estimates: Vec<Option<Estimate>>,
    axis: Axis,
    reference: Option<f64>,
}

impl Strength {
    /// Elo if every row has it, and otherwise the score. Elo needs two seats, and a score between 0% and 100%.
    fn overall(matches: &[PlannedMatch], tallies: &[Tally]) -> Self {
        let in_elo = |tally: &Tally| {
            let EloEstimate { value, low, high } = tally.score(0)?.into();
            Some(Estimate { value: value?, low: low?, high: high? })
        };
        let estimates: Vec<_> = tallies.iter().map(in_elo).collect();
        if matches.iter().all(|planned| planned.info().seats == 2) && estimates.iter().all(Option::is_some) {
            let axis = Axis::new("Strength (Elo above the opponent)", AxisKind::Linear);
            return Self { estimates, axis, reference: Some(0.0) };
        }
        let share = matches[0].fair_share(0);
        Self {
            estimates: tallies.iter().map(|tally| tally.score(0)).collect(),
            axis: score_axis(share.is_none()),
            reference: share.filter(|_| matches.iter().all(|planned| planned.fair_share(0) == share)),
        }
    }
}

struct SweepCharts<'a> {
    grid: &'a Grid,
    schedule: &'a Schedule,
    subtitle: &'a str,
    ranking: &'a Ranking,
    strength: Strength,
    /// The seat whose results these are, if they are those of one.
    seat: Option<Seat>,
}

/// The rows that a chart shows, in named groups.
struct Slice {
    groups: Vec<(String, Vec<usize>)>,
    /// The keys that did not fit, and are held at the best row's values.
    held: String,
}

impl SweepCharts<'_> {
    fn chart(&self, name: &str, about: &str, held: &str) -> Chart {
        let schedule = self.schedule;
        let held = if held.is_empty() { String::new() } else { format!(", at {held} as in the best row") };
        let suffix = self.seat.map(|seat| format!("-seat{}", seat.index() + 1)).unwrap_or_default();
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-") + &suffix;
        let seat = self.seat.map(|seat| format!(" in {}", schedule.first().info().seat_name(seat))).unwrap_or_default();
        Chart {
            values: self.strength.axis.clone(),
            reference: self.strength.reference,
            ..Chart::new(name, format!("{about}{seat}{held}"), self.subtitle)
        }
    }

    fn mark(&self, position: impl Into<Option<f64>>, row: usize) -> Option<Mark> {
        Some(Mark::estimated(position, self.strength.estimates[row]?).about(self.describe(row, |_| true)))
    }

    fn describe(&self, row: usize, include: impl Fn(usize) -> bool) -> String {
        self.grid.describe(&self.grid.points[row], include)
    }

    fn value_count(&self, key: usize) -> usize {
        self.grid.dimensions[key].values.len()
    }

    fn widest_key(&self) -> usize {
        (0..self.grid.dimensions.len()).rev().max_by_key(|&key| self.value_count(key)).unwrap_or(0)
    }

    /// As many keys other than `along` as give at most `most` combinations, those with more values first.
    fn grouping_keys(&self, along: usize, max: usize) -> Vec<usize> {
        let mut keys: Vec<usize> = (0..self.grid.dimensions.len()).filter(|&key| key != along).collect();
        keys.order_by_key(|&key| std::cmp::Reverse(self.value_count(key)));
        let mut combinations = 1;
        keys.retain(|&key| {
            let fits = combinations * self.value_count(key) <= max;
            combinations *= if fits { self.value_count(key) } else { 1 };
            fits
        });
        keys
    }

    fn group(&self, rows: impl Iterator<Item = usize>, keys: &[usize]) -> Vec<(String, Vec<usize>)> {
        let mut groups: Vec<(String, Vec<usize>)> = Vec::new();
        for row in rows {
            let name = self.describe(row, |key| keys.contains(&key));
            match groups.iter_mut().find(|(known, _)| *known == name) {
                Some((_, members)) => members.push(row),
                None => groups.push((name, vec![row])),
            }
        }
        groups
    }

    fn slice(&self, along: usize, max_groups: usize) -> Slice {
        let points = &self.grid.points;
        let keys = self.grouping_keys(along, max_groups);
        let is_held = |key: usize| key != along && !keys.contains(&key);
        // A key that does not apply at the best row takes its value from the best row where it does apply.
        let held_at = |key: usize| {
            self.ranking
                .order()
                .filter(|&row| points[row].coordinates[along].is_some())
                .find_map(|row| points[row].coordinates[key])
        };
        let held: Vec<(usize, Option<usize>)> =
            (0..self.grid.dimensions.len()).filter(|&key| is_held(key)).map(|key| (key, held_at(key))).collect();
        let is_shown = |&row: &usize| {
            let coordinates = &points[row].coordinates;
            held.iter().all(|&(key, at)| coordinates[key].is_none() || coordinates[key] == at)
        };
        let named = |&(key, at): &(usize, Option<usize>)| {
            let dimension = &self.grid.dimensions[key];
            Some(format!("{}={}", dimension.name, dimension.values[at?]))
        };
        Slice {
            groups: self.group((0..points.len()).filter(is_shown), &keys),
            held: held.iter().filter_map(named).collect::<Vec<_>>().join(", "),
        }
    }

    fn series(
        &self,
        groups: Vec<(String, Vec<usize>)>,
        style: Style,
        mark: impl Fn(usize) -> Option<Mark>,
    ) -> Vec<Series> {
        let series = groups.into_iter().map(|(name, rows)| {
            let mut marks: Vec<Mark> = rows.into_iter().filter_map(&mark).collect();
            marks.order_by(Mark::by_position);
            Series::new(name, style, marks)
        });
        series.collect()
    }

    fn names_axis(&self, key: usize) -> Axis {
        let dimension = &self.grid.dimensions[key];
        Axis::new(
            with_unit(&dimension.name),
            AxisKind::Names(dimension.values.iter().map(ToString::to_string).collect()),
        )
    }

    /// A row to which `key` does not apply has no position, and so becomes a level line.
    fn mark_at(&self, row: usize, key: usize, position: impl Fn(usize) -> f64) -> Option<Mark> {
        self.mark(self.grid.points[row].coordinates[key].map(position), row)
    }

    fn ranking(&self) -> Chart {
        let shown: Vec<usize> = self.ranking.order().take(MAX_ROWS).collect();
        let name = |&row: &usize| {
            Some(self.describe(row, |_| true)).filter(|name| !name.is_empty()).unwrap_or("as typed".into())
        };
        let names = shown.iter().map(name).collect();
        let marks = shown.iter().enumerate().filter_map(|(place, &row)| self.mark(place as f64, row));
        let about = match (shown.len() < self.grid.points.len(), self.ranking.groups.len() > 1) {
            (true, false) => format!("Strength of the best {MAX_ROWS} settings"),
            (false, false) => "Strength of every setting, best first".into(),
            (true, true) => format!("Strength of the first {MAX_ROWS} settings, condition by condition"),
            (false, true) => "Strength of every setting, condition by condition".into(),
        };
        let positions = Axis::new("", AxisKind::Names(names));
        let series = vec![Series::new("", Style::Points, marks)];
        Chart { positions, is_sideways: true, series, ..self.chart("ranking", &about, "") }
    }

    fn against_key(&self, key: usize) -> Chart {
        let dimension = &self.grid.dimensions[key];
        let Slice { groups, held } = self.slice(key, MAX_SERIES);
        let base =
            self.chart(&format!("strength-{}", dimension.name), &format!("Strength by {}", dimension.name), &held);
        match dimension.values.iter().map(|value| value.number()).collect::<Option<Vec<f64>>>() {
            Some(numbers) => {
                let series = self.series(groups, Style::Joined, |row| self.mark_at(row, key, |index| numbers[index]));
                Chart { positions: Axis::new(with_unit(&dimension.name), spread_of(&numbers)), series, ..base }
            }
            // With few values and many groups, the values stand side by side within each group, where they compare best.
            None if groups.len() > dimension.values.len() => {
                let place = |row: usize| groups.iter().position(|(_, rows)| rows.contains(&row));
                let by_value = self.group(groups.iter().flat_map(|(_, rows)| rows).copied(), &[key]);
                let named =
                    |(name, rows): (String, _)| (if name.is_empty() { "does not apply".into() } else { name }, rows);
                let series = self.series(by_value.into_iter().map(named).collect(), Style::Points, |row| {
                    self.mark(place(row)? as f64, row)
                });
                let names = AxisKind::Names(groups.into_iter().map(|(name, _)| name).collect());
                Chart { positions: Axis::new("", names), is_sideways: true, series, ..base }
            }
            None => {
                let series = self.series(groups, Style::Points, |row| self.mark_at(row, key, |index| index as f64));
                Chart { positions: self.names_axis(key), is_sideways: true, series, ..base }
            }
        }
    }

    fn heat_map(&self) -> Option<Chart> {
        let along = self.widest_key();
        let Slice { groups, held } = self.slice(along, 100);
        (groups.len() > 1).then(|| {
            let series = self.series(groups, Style::HeatRow, |row| self.mark_at(row, along, |index| index as f64));
            Chart {
                positions: self.names_axis(along),
                series,
                ..self.chart("heatmap", "Strength across the grid", &held)
            }
        })
    }

    /// `None` unless every row has a cost, and all have the same opponent.
    fn against_cost(&self, name: &str, costs: impl Iterator<Item = Option<f64>>, cost: &str) -> Option<Chart> {
        let points = costs
            .zip(&self.strength.estimates)
            .map(|(cost, &strength)| Some((cost.filter(|&cost| cost > 0.0)?, strength?.value)));
        let points: Vec<(f64, f64)> = points.collect::<Option<_>>().filter(|_| self.ranking.groups.len() == 1)?;
        let front = pareto_front(&points);
        let dimensions = &self.grid.dimensions;
        let budget = dimensions.iter().position(|dimension| dimension.is_budget());
        let along = budget.unwrap_or(self.widest_key());
        let keys = self.grouping_keys(along, MAX_SERIES);
        let others: Vec<usize> = (0..dimensions.len()).filter(|key| *key != along && !keys.contains(key)).collect();
        let panels = self.group(0..points.len(), &others);
        let on_front = front.iter().map(|&row| Mark::new(points[row].0, points[row].1));
        let mut series = vec![Series::new("Pareto front", Style::Guide, on_front)];
        let mut title = format!("Strength against {cost}");
        if panels.len() <= MAX_PANELS {
            // Each line runs along one key, whose value is beside each point.
            let coordinate = |row: usize| self.grid.points[row].coordinates[along];
            let value_at = |row| coordinate(row).map(|index| dimensions[along].values[index].to_string());
            let has_order = dimensions[along].values.iter().all(|value| value.number().is_some());
            let style = if has_order { Style::Joined } else { Style::Points };
            let mark = |row: usize| Some(self.mark(points[row].0, row)?.labelled(value_at(row).unwrap_or_default()));
            for (panel, mut rows) in panels {
                rows.order_by(|&a, &b| {
                    let [a, b] = [a, b].map(|row| dimensions[along].values[coordinate(row).unwrap_or(0)].number());
                    a.unwrap_or_default().total_cmp(&b.unwrap_or_default())
                });
                for (name, rows) in self.group(rows.into_iter(), &keys) {
                    series.push(Series::new(name, style, rows.into_iter().filter_map(mark)).in_panel(&panel));
                }
            }
            title += &format!(", labelled by {}", dimensions[along].name);
        } else {
            let label = |row: usize| self.describe(row, |key| front.contains(&row) && !keys.contains(&key));
            let mark = |row: usize| Some(self.mark(points[row].0, row)?.labelled(label(row)));
            series.extend(self.series(self.group(0..points.len(), &keys), Style::Points, mark));
        }
        let positions = match spread_of(&points.iter().map(|(cost, _)| *cost).collect::<Vec<_>>()) {
            AxisKind::Log => Axis::new(format!("Cost ({cost}, log scale)"), AxisKind::Log),
            kind => Axis::new(format!("Cost ({cost})"), kind),
        };
        Some(Chart { positions, series, ..self.chart(name, &title, "") })
    }
}

/// Chooses a log axis if most of the numbers would crowd into the start of a linear one.
pub(super) fn spread_of(numbers: &[f64]) -> AxisKind {
    let min = numbers.iter().copied().fold(f64::MAX, f64::min);
    let max = numbers.iter().copied().fold(0.0, f64::max);
    let crowded = numbers.iter().filter(|&&number| number < max / 4.0).count();
    if min > 0.0 && max >= 10.0 * min && 2 * crowded >= numbers.len() { AxisKind::Log } else { AxisKind::Linear }
}

/// A setting as the title of an axis.
pub(crate) fn with_unit(key: &str) -> &str {
    match key {
        "depth" => "depth (plies)",
        "ms" => "ms (milliseconds per move)",
        "nodes" => "nodes (positions per move)",
        "sims" => "sims (simulations per move)",
        "keep" => "keep (moves per position)",
        "noise" => "noise (probability per move)",
        other => other,
    }
}

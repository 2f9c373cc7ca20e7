//! Compares the settings of a sweep at equal cost, by interpolating each one between the budgets that it played.

use std::collections::BTreeMap;

use super::charts::spread_of;
use super::grid::{Design, Grid};
use crate::base::{Cell, OrderBy, Table, counted, significant};
use crate::report::chart::{Axis, AxisKind, Chart, Mark, Series, Style};
use crate::stats::{Confidence, Estimate, RoundScore, elo_of, score_of};
use crate::studies::matches::{
    PlannedMatch, Tally, elo_cells, elo_phrase, interval_cells, named_cells, points_phrase, rate_phrase, score_axis,
};
use crate::studies::{Schema, Schemas};

const MAX_COSTS: usize = 5;
const MAX_SERIES: usize = 8;
const MAX_SENTENCES: usize = 12;
const COLUMNS: [&str; 13] = [
    "cost",
    "per_move",
    "setting",
    "score",
    "score_low",
    "score_high",
    "elo",
    "elo_low",
    "elo_high",
    "vs_best",
    "vs_best_low",
    "vs_best_high",
    "best",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cost {
    Nodes,
    CpuTime,
}

impl Cost {
    fn of(self, tally: &Tally) -> Option<f64> {
        let agent = &tally.agents[0];
        let per_move =
            if self == Self::Nodes { agent.nodes_per_move.value()? } else { agent.cpu_nanos_per_move.value()? / 1e6 };
        (per_move > 0.0).then_some(per_move)
    }

    /// The relative error that an interval allows for. A machine's speed drifts from one match to the next.
    fn tolerance(self) -> f64 {
        if self == Self::Nodes { 0.0 } else { 0.05 }
    }

    fn name(self) -> &'static str {
        if self == Self::Nodes { "nodes" } else { "cpu_ms" }
    }

    fn unit(self) -> &'static str {
        if self == Self::Nodes { "nodes per move" } else { "CPU ms per move" }
    }
}

/// The rows that differ only in the budget, each with its cost, cheapest first.
struct Curve(Vec<(f64, usize)>);

/// A setting's results at one cost.
struct Interpolated {
    /// One of the setting's rows.
    row: usize,
    rounds: Vec<RoundScore>,
    /// How far the score may be off because of the interpolation and the error in the cost.
    slack: f64,
    score: Estimate,
    /// Its score minus the best's.
    gap: Option<Estimate>,
}

fn widened(estimate: Estimate, slack: f64, min: f64) -> Estimate {
    Estimate { low: (estimate.low - slack).max(min), high: (estimate.high + slack).min(1.0), ..estimate }
}

impl Curve {
    fn range(&self) -> (f64, f64) {
        (self.0[0].0, self.0[self.0.len() - 1].0)
    }

    /// The score is taken as linear in the logarithm of the cost. `None` outside the costs that were played.
    fn at(&self, cost: f64, tolerance: f64, tallies: &[Tally]) -> Option<Interpolated> {
        let pair = self.0.windows(2).find(|pair| (pair[0].0..=pair[1].0).contains(&cost));
        let pair = pair.map(|pair| [pair[0], pair[1]]).or((self.range() == (cost, cost)).then_some([self.0[0]; 2]))?;
        let span = libm::log(pair[1].0 / pair[0].0).max(f64::MIN_POSITIVE);
        let share = libm::log(cost / pair[0].0) / span;
        let [below, above] = pair.map(|(_, row)| &tallies[row].agents[0]);
        let rounds = RoundScore::means(&[(&below.round_scores, 1.0 - share), (&above.round_scores, share)]);
        let score = RoundScore::gather(&rounds).estimate_at(Confidence::DEFAULT)?;
        // Strength may as well be linear in Elo, so the interval reaches that answer too.
        let [low, high] = [below.score.mean()?, above.score.mean()?];
        let [low_elo, high_elo] = [low, high].map(|score| elo_of(score.clamp(0.001, 0.999)).unwrap_or_default());
        let curvature = (score_of(low_elo + share * (high_elo - low_elo)) - score.value).abs();
        let slack = curvature + (high - low).abs() * (tolerance / span).min(1.0);
        Some(Interpolated { row: pair[0].1, rounds, slack, score: widened(score, slack, 0.0), gap: None })
    }
}

/// The settings of one group at one cost, best first.
struct Comparison {
    cost: Cost,
    per_move: f64,
    settings: Vec<Interpolated>,
    /// How many settings of the group did not play at this cost.
    absent: usize,
}

impl Comparison {
    fn is_tied(&self, place: usize) -> bool {
        self.settings[place].gap.is_none_or(|gap| gap.high >= 0.0)
    }

    fn rivals(&self) -> Vec<&Interpolated> {
        (1..self.settings.len()).filter(|&place| self.is_tied(place)).map(|place| &self.settings[place]).collect()
    }
}

pub(super) struct EqualCost<'a> {
    grid: &'a Grid,
    budget: usize,
    has_elo: bool,
    /// The cost that the verdict and the chart use.
    main_cost: Cost,
    comparisons: Vec<Comparison>,
}

/// The varied budget, if other keys of the agent are varied beside it.
fn budget_key(grid: &Grid) -> Option<usize> {
    let varied = || grid.dimensions.iter().enumerate().filter(|(_, key)| !key.is_condition() && key.values.len() > 1);
    let (budget, _) = varied().find(|(_, key)| key.is_budget())?;
    (grid.design == Design::Grid && varied().any(|(other, key)| other != budget && !key.is_of_game())).then_some(budget)
}

/// Costs that are evenly spaced on a log scale. They span what every curve covers, or else what at least two do.
fn common_costs(curves: &[Curve]) -> Vec<f64> {
    let (mut starts, mut ends): (Vec<f64>, Vec<f64>) = curves.iter().map(Curve::range).unzip();
    starts.sort_by(f64::total_cmp);
    ends.sort_by(f64::total_cmp);
    let [.., last_start] = starts[..] else { return Vec::new() };
    let (low, high) = match (&starts[..], &ends[..]) {
        (_, &[first_end, ..]) if last_start <= first_end => (last_start, first_end),
        (&[_, second_start, ..], &[.., second_last_end, _]) if second_start <= second_last_end => {
            (second_start, second_last_end)
        }
        _ => return Vec::new(),
    };
    let budgets = curves.iter().map(|curve| curve.0.len()).max().unwrap_or(1);
    let steps = budgets.min(MAX_COSTS).min(1 + libm::log2(high / low).round() as usize).max(2) - 1;
    let mut costs: Vec<f64> =
        (0..=steps).map(|step| (low * libm::pow(high / low, step as f64 / steps as f64)).clamp(low, high)).collect();
    costs.dedup();
    costs
}

impl<'a> EqualCost<'a> {
    pub fn schemas(grid: &Grid) -> Schemas {
        let schema = |budget| {
            let keys = grid.keys().into_iter().enumerate().filter(|&(key, _)| key != budget).map(|(_, name)| name);
            let schema = Schema::of(COLUMNS.into_iter().chain(keys.clone()));
            (
                "equal_cost",
                Schema { labels: Some(COLUMNS[..3].iter().copied().chain(keys).map(String::from).collect()), ..schema },
            )
        };
        budget_key(grid).map(schema).into_iter().collect()
    }

    pub fn new(grid: &'a Grid, matches: &[PlannedMatch], tallies: &[Tally]) -> Option<Self> {
        let budget = budget_key(grid)?;
        let mut comparisons = Vec::new();
        for cost in [Cost::Nodes, Cost::CpuTime] {
            // A setting is compared only with those that have the same opponent and play the same game.
            let mut groups = BTreeMap::<_, BTreeMap<_, Curve>>::new();
            for (row, point) in grid.points.iter().enumerate() {
                let Some(per_move) = cost.of(&tallies[row]) else { continue };
                let group = grid.part_of(&point.coordinates, |key| key.is_condition() || key.is_of_game());
                let mut setting = point.coordinates.clone();
                setting[budget] = None;
                groups.entry(group).or_default().entry(setting).or_insert(Curve(Vec::new())).0.push((per_move, row));
            }
            for group in groups.into_values() {
                let mut curves: Vec<Curve> = group.into_values().collect();
                curves.iter_mut().for_each(|curve| curve.0.order_by(|a, b| a.0.total_cmp(&b.0)));
                for per_move in common_costs(&curves) {
                    let mut settings: Vec<_> =
                        curves.iter().filter_map(|curve| curve.at(per_move, cost.tolerance(), tallies)).collect();
                    settings.order_by(|a, b| b.score.value.total_cmp(&a.score.value));
                    let absent = curves.len() - settings.len();
                    comparisons.extend((settings.len() > 1).then_some(Comparison { cost, per_move, settings, absent }));
                }
            }
        }
        let pairs = comparisons.iter().map(|each| each.settings.len() * (each.settings.len() - 1) / 2);
        let confidence = Confidence::across(pairs.sum());
        for (best, others) in comparisons.iter_mut().filter_map(|each| each.settings.split_first_mut()) {
            for other in others {
                let gap = RoundScore::lead(&other.rounds, &best.rounds, confidence);
                other.gap = gap.map(|gap| widened(gap, other.slack + best.slack, -1.0));
            }
        }
        let counts_nodes = matches!(&*grid.dimensions[budget].name, "nodes" | "sims")
            && comparisons.iter().any(|each| each.cost == Cost::Nodes);
        let main_cost = if counts_nodes { Cost::Nodes } else { Cost::CpuTime };
        Some(Self {
            grid,
            budget,
            has_elo: matches.iter().all(|planned| planned.info().seats == 2),
            main_cost,
            comparisons,
        })
    }

    fn describe(&self, setting: &Interpolated, is_of_group: bool) -> String {
        self.grid.describe(&self.grid.points[setting.row], |key| {
            let dimension = &self.grid.dimensions[key];
            key != self.budget && (dimension.is_condition() || dimension.is_of_game()) == is_of_group
        })
    }

    fn name(&self, setting: &Interpolated) -> String {
        self.describe(setting, false)
    }

    pub fn table(&self) -> Table {
        let mut table = Table::new(Self::schemas(self.grid).into_iter().flat_map(|(_, schema)| schema.columns));
        for comparison in &self.comparisons {
            for (place, setting) in comparison.settings.iter().enumerate() {
                let best = match comparison.is_tied(place) {
                    true if comparison.rivals().is_empty() => "yes",
                    true => "tied",
                    false => "no",
                };
                let mut keys = self.grid.cells(&self.grid.points[setting.row]);
                keys.remove(self.budget);
                let per_move = Cell::rounded(comparison.per_move, if comparison.cost == Cost::Nodes { 1 } else { 6 });
                let cells = [
                    named_cells([
                        ("cost", comparison.cost.name().into()),
                        ("per_move", per_move),
                        ("setting", self.name(setting).into()),
                    ]),
                    interval_cells("score", Some(setting.score)),
                    elo_cells(if self.has_elo { setting.score.into() } else { Default::default() }),
                    interval_cells("vs_best", setting.gap),
                    named_cells([("best", best)]),
                    keys,
                ];
                table.push_named(cells.concat());
            }
        }
        table
    }

    fn main(&self) -> impl Iterator<Item = &Comparison> + Clone {
        self.comparisons.iter().filter(|each| each.cost == self.main_cost)
    }

    pub fn verdict(&self) -> Vec<String> {
        let mut sentences: Vec<String> = self.main().take(MAX_SENTENCES).map(|each| self.sentence(each)).collect();
        if sentences.is_empty() {
            let budget = &self.grid.dimensions[self.budget].name;
            sentences.push(format!(
                "No two settings were played at the same cost. A wider range of `{budget}` would compare them."
            ));
        }
        sentences
            .extend((self.main().count() > MAX_SENTENCES).then(|| "equal_cost.csv has the other comparisons.".into()));
        sentences
    }

    fn sentence(&self, comparison: &Comparison) -> String {
        let [best, second] = [0, 1].map(|place| &comparison.settings[place]);
        let group = match &*self.describe(best, true) {
            "" => String::new(),
            conditions => format!(" with `{conditions}`"),
        };
        let strength = if self.has_elo { elo_phrase(best.score.into()) } else { rate_phrase(best.score) };
        let finding = match (&comparison.rivals()[..], second.gap) {
            ([], Some(gap)) => {
                let lead = points_phrase(Estimate { value: -gap.value, low: -gap.high, high: -gap.low });
                format!("is best, at {strength}. It leads `{}` by {lead}", self.name(second))
            }
            ([rival], _) => format!("scores most, at {strength}, but is not clearly ahead of `{}`", self.name(rival)),
            (rivals, _) => format!("scores most, at {strength}, but is not clearly ahead of {} others", rivals.len()),
        };
        let absent = match comparison.absent as u64 {
            0 => String::new(),
            absent => format!(" This leaves out {} that never had this cost.", counted(absent, "setting")),
        };
        format!(
            "At {} {}{group}, `{}` {finding}.{absent}",
            significant(comparison.per_move),
            comparison.cost.unit(),
            self.name(best)
        )
    }

    /// `None` if it would have too many lines.
    pub fn chart(&self, subtitle: &str) -> Option<Chart> {
        let settings = || self.main().flat_map(|each| each.settings.iter().map(|setting| (each.per_move, setting)));
        let mut lines = BTreeMap::<_, Series>::new();
        for (per_move, setting) in settings() {
            let mut key = self.grid.points[setting.row].coordinates.clone();
            key[self.budget] = None;
            let mark = if self.has_elo {
                Mark::elo(per_move, setting.score.into())
            } else {
                Mark::estimated(per_move, setting.score)
            };
            let series = || Series::new(self.name(setting), Style::Joined, []).in_panel(self.describe(setting, true));
            lines.entry(key).or_insert_with(series).marks.push(mark);
        }
        let most = self.main().map(|each| each.settings.len() + each.absent).max()?;
        let kind = spread_of(&self.main().map(|each| each.per_move).collect::<Vec<_>>());
        let scale = if kind == AxisKind::Log { ", log scale" } else { "" };
        (most <= MAX_SERIES && lines.len() <= MAX_SERIES * MAX_SERIES).then(|| Chart {
            positions: Axis::new(format!("Cost ({}{scale})", self.main_cost.unit()), kind),
            values: if self.has_elo {
                Axis::new("Strength (Elo above the opponent)", AxisKind::Linear)
            } else {
                score_axis(false)
            },
            series: lines.into_values().collect(),
            ..Chart::new("equal-cost", "Strength at equal cost, interpolated between the budgets played", subtitle)
        })
    }
}

//! `tune --target`: difficulty levels, as the values of one setting at which the agent scores what is asked.
//!
//! The score is taken to rise or fall steadily with the setting, so all the levels share one fitted curve.

use super::gym::{Bout, Gym};
use super::{Tune, charts};
use crate::arena::Entrant;
use crate::input::{Cell, Result, Table};
use crate::report::{percent, significant};
use crate::stats::{Estimate, Reading, Sample, crossing};
use crate::store::{Export, Folder, Manifest, Store};
use crate::studies::matches::{Cells, Figures, interval_cells, rate_phrase, summary_row, warnings};
use crate::studies::{Findings, Lab, Layout, Layouts, Outline, Plan, Tables};

/// The first pass spreads this many readings over the range. Each later one reads where the curve meets each target.
const FIRST_READINGS: u64 = 5;
const LATER_PASSES: u64 = 8;

pub(super) fn least_rounds(targets: usize) -> u64 {
    40 + 30 * targets as u64
}

pub(super) struct LevelsPlan {
    pub tune: Tune,
    pub targets: Vec<f64>,
}

/// What has been measured along the setting.
struct Curve {
    /// The pass, the setting's value, and the scores there.
    points: Vec<(u64, f64, Sample)>,
}

impl LevelsPlan {
    fn measure(&self, gym: &mut Gym, curve: &mut Curve, pass: u64, values: &[f64], rounds: u64) -> Result<()> {
        let fresh = gym.fresh_rounds(rounds);
        let bouts: Vec<Bout> = values
            .iter()
            .flat_map(|&value| fresh.clone().map(move |round| Bout { values: vec![value], rival: None, round }))
            .collect();
        for (&value, scores) in values
            .iter()
            .zip(gym.scores(&bouts, &format!("pass {}/{}", pass + 1, LATER_PASSES + 1))?.chunks(rounds as usize))
        {
            let mut sample = Sample::default();
            scores.iter().for_each(|&score| sample.add(score));
            curve.points.push((pass, value, sample));
        }
        Ok(())
    }

    /// The setting's value for each target, by the curve so far.
    fn guesses(&self, curve: &Curve) -> Vec<f64> {
        let parameter = &self.tune.subject.parameters.0[0];
        let ends = [0, FIRST_READINGS as usize - 1].map(|index| curve.points[index].2.mean());
        let way = if ends[1] >= ends[0] { 1.0 } else { -1.0 };
        let reading = |(_, value, sample): &(u64, f64, Sample)| {
            Some(Reading { position: way * parameter.coordinate(*value), score: sample.mean()?, weight: sample.size() })
        };
        let readings: Vec<Reading> = curve.points.iter().filter_map(reading).collect();
        self.targets.iter().map(|&target| parameter.value(way * crossing(&readings, target))).collect()
    }

    fn table_of(&self, level: Entrant) -> Vec<Entrant> {
        [level].into_iter().chain(self.tune.subject.pool.first().cloned()).collect()
    }

    fn keys(&self, target: f64, value: f64, standing: &str) -> Cells {
        let name = self.tune.subject.parameters.0[0].name.clone();
        vec![("target".into(), target.into()), (name, value.into()), ("note".into(), standing.into())]
    }

    fn standing(&self, target: f64, value: f64, score: Option<Estimate>) -> &'static str {
        let parameter = &self.tune.subject.parameters.0[0];
        match score {
            Some(score) if score.covers(target) => "on target",
            _ if value == parameter.low || value == parameter.high || parameter.is_integer => "out of reach",
            _ => "missed",
        }
    }
}

impl Plan for LevelsPlan {
    fn outline(&self) -> &Outline {
        &self.tune.outline
    }

    fn layouts(&self, lab: &Lab) -> Result<Layouts> {
        let (subject, mut summary) = (&self.tune.subject, Table::default());
        let table = |label: String| {
            let mut level = subject.start.clone();
            level.label = label;
            self.table_of(level)
        };
        let schedule = self.tune.closing_schedule(lab, self.agent_files().into_iter().map(table).collect(), 1)?;
        for (index, (planned, tally)) in schedule.matches.iter().zip(schedule.blank_tallies()).enumerate() {
            summary.push_named(summary_row(index + 1, planned, &tally, 0, self.keys(self.targets[index], 0.0, "")));
        }
        let history = Layout::of(["step", &subject.parameters.0[0].name, "games", "score", "score_low", "score_high"]);
        Ok([schedule.layouts(&summary, &["target"]), vec![("history", history)]].concat())
    }

    fn preview(&self, lab: &Lab, _: &Store) -> Result<(Table, String)> {
        self.tune.preview(lab)
    }

    fn run(&self, lab: &Lab, store: &Store, export: &mut Export, manifest: &mut Manifest) -> Result<Findings> {
        let (tune, subject, levels) = (&self.tune, &self.tune.subject, self.targets.len() as u64);
        let parameter = &subject.parameters.0[0];
        let (first, later) = (tune.rounds / 6 / FIRST_READINGS, (tune.rounds * 7 / 12 / LATER_PASSES / levels).max(1));
        let searched = first * FIRST_READINGS + later * LATER_PASSES * levels;
        let (mut gym, mut curve) = (Gym::new(lab, store, subject), Curve { points: Vec::new() });
        let progress = lab.progress(searched * subject.games_a_round(), "game");
        let (low, high) = subject.parameters.bounds().0[0];
        let mut values: Vec<f64> = (0..FIRST_READINGS)
            .map(|index| parameter.value(low + (high - low) * index as f64 / (FIRST_READINGS - 1) as f64))
            .collect();
        for pass in 0..=LATER_PASSES {
            self.measure(&mut gym, &mut curve, pass, &values, if pass == 0 { first } else { later })?;
            values = self.guesses(&curve);
        }
        drop(progress);

        let files = values.iter().zip(self.agent_files());
        let tables = files
            .map(|(&value, file)| Ok(self.table_of(tune.save(&file, &[value], export)?)))
            .collect::<Result<_>>()?;
        let schedule = tune.closing_schedule(lab, tables, (tune.rounds - searched) / levels)?;
        schedule.play(lab, store)?;
        let tallies = schedule.tally(lab, store, export, u64::MAX)?;
        let faults = gym.warnings();
        (manifest.matches, manifest.logs) = (schedule.entries(), gym.logs);

        let (mut summary, mut verdict) = (Table::default(), Vec::new());
        for (index, (planned, tally)) in schedule.matches.iter().zip(&tallies).enumerate() {
            let (target, value, score) = (self.targets[index], values[index], tally.agents[0].score.estimate());
            let standing = self.standing(target, value, score);
            summary.push_named(summary_row(index + 1, planned, tally, 0, self.keys(target, value, standing)));
            let (level, scored) = (planned.label(0), score.map(rate_phrase).unwrap_or_default());
            let found = format!("`{level}`, with {}={value}, scores {scored} on a fresh seed", parameter.name);
            verdict.push(match standing {
                "on target" => format!("{found}, which meets its target of {}.", percent(target)),
                "missed" => {
                    format!("{found}, which misses its target of {}; more --games would aim better.", percent(target))
                }
                _ => format!(
                    "A score of {} is out of reach by `{}` from {} to {}. The nearest, {found}.",
                    percent(target),
                    parameter.name,
                    parameter.low,
                    parameter.high
                ),
            });
        }
        verdict.push(format!(
            "The first level is `@{}`, and the others are beside it.",
            export.folder(Folder::Data).join("level1.toml").display()
        ));

        let mut history = Table::default();
        for (pass, value, sample) in &curve.points {
            let games = Cell::from(sample.size() as u64 * subject.games_a_round());
            history.push_named(
                [
                    vec![
                        ("step".into(), (*pass).into()),
                        (parameter.name.clone(), (*value).into()),
                        ("games".into(), games),
                    ],
                    interval_cells("score", sample.estimate()),
                ]
                .concat(),
            );
        }
        let charts = vec![charts::of_levels(tune, &history, &summary)];
        Ok(Findings {
            tables: Tables::with_summary(summary).and("history", history),
            charts,
            verdict,
            warnings: [faults, warnings(&schedule.matches, &tallies)].concat(),
        })
    }

    fn agent_files(&self) -> Vec<String> {
        (1..=self.targets.len()).map(|level| format!("level{level}")).collect()
    }

    fn headline(&self, tables: &Tables) -> Table {
        let (name, mut table) = (&self.tune.subject.parameters.0[0].name, Table::default());
        for row in Figures::all(tables.summary()) {
            let text = |column: &str| vec![(column.to_owned(), row.cell(column).clone())];
            let aims = vec![
                row.shown(name, name, significant),
                row.shown("target", "target", percent),
                row.shown_count("games"),
            ];
            table.push_named([text("agent"), aims, row.shown_rate("score", "score", percent), text("note")].concat());
        }
        table
    }
}

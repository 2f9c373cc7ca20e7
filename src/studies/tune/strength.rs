//! Tuning for strength: the search, a look at each setting's effect, and the closing match that alone states the gain.

use super::gym::{Bout, Gym};
use super::methods::{Method, Step, search};
use super::parameters::Parameter;
use super::{Tune, charts};
use crate::arena::{Entrant, Seating};
use crate::input::{Cell, Result, Table};
use crate::report::{counted, percent, points, significant};
use crate::stats::{Confidence, Estimate, Sample};
use crate::store::{Export, Folder, Manifest, Store};
use crate::studies::match_study::summarise;
use crate::studies::matches::{Figures, Tally, elo_phrase, interval_cells, rate_phrase, warnings};
use crate::studies::{Findings, Lab, Layout, Layouts, Outline, Plan, Schedule, Tables};

const BEST: &str = "best";
const SETTINGS_COLUMNS: [&str; 6] = ["setting", "start", "tuned", "low", "high", "note"];
const LOSS_COLUMNS: [&str; 2] = ["fit_loss", "validation_loss"];
const MOST_CHECKPOINTS: u64 = 10;
/// Fewer games than this cannot show that a setting has no effect.
const LEAST_GAMES_WITHOUT_EFFECT: u64 = 16;

pub(super) fn least_rounds(parameters: usize) -> u64 {
    40 + 6 * parameters as u64
}

/// How the rounds are shared out.
struct Budget {
    search: u64,
    /// For each of the checkpoints that chart the progress.
    checkpoint: u64,
    /// For each of the two values at which each setting's effect is tried.
    effect: u64,
    closing: u64,
}

impl Budget {
    fn new(rounds: u64, parameters: u64) -> Self {
        let (closing, checkpoint) = ((rounds / 8).max(10), rounds / 25 / MOST_CHECKPOINTS);
        let effect = (rounds / 30 / (2 * parameters)).clamp(1, 200);
        Self {
            search: rounds - closing - MOST_CHECKPOINTS * checkpoint - 2 * parameters * effect,
            checkpoint,
            effect,
            closing,
        }
    }
}

pub(super) struct StrengthPlan {
    pub tune: Tune,
    pub chain: Vec<Method>,
}

impl Plan for StrengthPlan {
    fn outline(&self) -> &Outline {
        &self.tune.outline
    }

    fn layouts(&self, lab: &Lab) -> Result<Layouts> {
        let schedule = self.tune.closing_schedule(lab, self.closing_tables(self.tune.subject.start.clone()), 1)?;
        let names = || self.tune.subject.parameters.0.iter().map(|parameter| parameter.name.as_str());
        let losses = LOSS_COLUMNS.into_iter().filter(|_| self.chain.contains(&Method::Texel));
        let history =
            ["step", "method", "games", "score", "score_low", "score_high"].into_iter().chain(names()).chain(losses);
        let mut settings = Table::new(SETTINGS_COLUMNS);
        names().for_each(|name| settings.push([name.into()]));
        let own = vec![("history", Layout::of(history)), ("settings", Layout::with_keys(&settings, &["setting"]))];
        Ok([schedule.layouts(&summarise(&schedule, &schedule.blank_tallies(), &Vec::new()), &[]), own].concat())
    }

    fn preview(&self, lab: &Lab, _: &Store) -> Result<(Table, String)> {
        self.tune.preview(lab)
    }

    fn run(&self, lab: &Lab, store: &Store, export: &mut Export, manifest: &mut Manifest) -> Result<Findings> {
        let (tune, subject) = (&self.tune, &self.tune.subject);
        let mut budget = Budget::new(tune.rounds, subject.parameters.0.len() as u64);
        let mut gym = Gym::new(lab, store, subject);
        let progress = lab.progress((tune.rounds - budget.closing) * subject.games_a_round(), "game");
        let trail = search(&mut gym, &self.chain, budget.search)?;
        let history = self.history(&trail, &mut gym, budget.checkpoint)?;
        let mut values = trail[trail.len() - 1].values.clone();
        let (settings, flags) = self.review(&mut values, &mut gym, &mut budget)?;
        drop(progress);

        let tuned = tune.save(BEST, &values, export)?;
        let is_unchanged = tuned.fingerprint == subject.start.fingerprint;
        let tables = self.closing_tables(tuned);
        let rounds = budget.closing / tables.len() as u64;
        let schedule = tune.closing_schedule(lab, tables, rounds)?;
        schedule.play(lab, store)?;
        let tallies = schedule.tally(lab, store, export, u64::MAX)?;
        let faults = gym.warnings();
        (manifest.matches, manifest.logs) = (schedule.entries(), gym.logs);

        let file = export.folder(Folder::Data).join(format!("{BEST}.toml"));
        let verdict =
            vec![gain(&schedule, &tallies, is_unchanged), format!("The tuned agent is `@{}`.", file.display())];
        Ok(Findings {
            charts: charts::of_search(tune, &history, &settings),
            tables: Tables::with_summary(summarise(&schedule, &tallies, &Vec::new()))
                .and("history", history)
                .and("settings", settings),
            verdict,
            warnings: [flags, faults, warnings(&schedule.matches, &tallies)].concat(),
        })
    }

    fn agent_files(&self) -> Vec<String> {
        vec![BEST.into()]
    }

    fn headline(&self, tables: &Tables) -> Table {
        Figures::match_headline(tables.summary())
    }

    fn details(&self, tables: &Tables) -> Option<Table> {
        let mut table = Table::default();
        for row in Figures::all(tables.get("settings")) {
            let text = |column: &str| (column.to_owned(), row.cell(column).clone());
            table.push_named([
                text("setting"),
                row.shown("start", "start", significant),
                row.shown("tuned", "tuned", significant),
                text("note"),
            ]);
        }
        Some(table)
    }
}

impl StrengthPlan {
    fn closing_tables(&self, mut tuned: Entrant) -> Vec<Vec<Entrant>> {
        let (subject, mut start) = (&self.tune.subject, self.tune.subject.start.clone());
        (tuned.label, start.label) = ("tuned".into(), "start".into());
        // Where the two cannot exchange seats, each meets the same opposition, and the seat's own worth cancels.
        if subject.is_solitaire() {
            vec![vec![tuned], vec![start]]
        } else if subject.seating == Seating::Rotate {
            vec![vec![tuned, start]]
        } else {
            let opponent = subject.pool.first().cloned().unwrap_or_else(|| {
                let mut opponent = start.clone();
                opponent.label = "opponent".into();
                opponent
            });
            vec![vec![tuned, opponent.clone()], vec![start, opponent]]
        }
    }

    /// The trail as a table, with a few of its steps measured on the same fresh rounds. Nothing is chosen by them.
    fn history(&self, trail: &[Step], gym: &mut Gym, rounds: u64) -> Result<Table> {
        let last = trail.len() - 1;
        let mut measured: Vec<usize> = (0..MOST_CHECKPOINTS)
            .map(|index| (index * index) as usize * last / (MOST_CHECKPOINTS as usize - 1).pow(2))
            .collect();
        measured.dedup();
        let fresh = gym.fresh_rounds(rounds);
        let bouts = measured.iter().flat_map(|&step| {
            fresh.clone().map(move |round| Bout { values: trail[step].values.clone(), rival: None, round })
        });
        let scores = gym.play(&bouts.collect::<Vec<_>>(), "measuring the progress", |round| {
            (!round.is_repeat).then(|| round.score_of(0))
        })?;

        let mut history = Table::default();
        for (index, step) in trail.iter().enumerate() {
            let mut sample = Sample::default();
            if let Ok(place) = measured.binary_search(&index) {
                scores
                    .iter()
                    .skip(place * rounds as usize)
                    .take(rounds as usize)
                    .flatten()
                    .for_each(|&score| sample.add(score));
            }
            let counts = vec![
                ("step".into(), index.into()),
                ("method".into(), step.method.name().into()),
                ("games".into(), step.games.into()),
            ];
            let values = self
                .tune
                .subject
                .parameters
                .0
                .iter()
                .zip(&step.values)
                .map(|(parameter, &value)| (parameter.name.clone(), value.into()));
            let losses = step.losses.iter().flat_map(|losses| LOSS_COLUMNS.into_iter().zip(*losses));
            let losses = losses.map(|(name, loss)| (name.into(), Cell::rounded(loss, 5)));
            history.push_named(
                [counts, interval_cells("score", sample.estimate()), values.collect(), losses.collect()].concat(),
            );
        }
        Ok(history)
    }

    /// Those of `settings` whose values well below and well above the tuned one play the same moves.
    fn idle(&self, settings: &[usize], values: &[f64], gym: &mut Gym, rounds: u64) -> Result<Vec<usize>> {
        const FAR: f64 = 2.5;
        let (fresh, mut bouts) = (gym.fresh_rounds(rounds), Vec::new());
        for &index in settings {
            let parameter = &self.tune.subject.parameters.0[index];
            let shifted = |shift: f64| parameter.value(parameter.coordinate(values[index]) + shift);
            // The two trials span the start too, so that going back to it is safe.
            for trial in [shifted(-FAR).min(parameter.start), shifted(FAR).max(parameter.start)] {
                let mut values = values.to_vec();
                values[index] = trial;
                bouts.extend(fresh.clone().map(|round| Bout { values: values.clone(), rival: None, round }));
            }
        }
        let moves = gym.play(&bouts, "trying each setting", |round| {
            round.games.iter().map(|game| game.moves.clone()).collect::<Vec<_>>()
        })?;
        let trial = |place: usize| &moves[place * rounds as usize..][..rounds as usize];
        Ok(settings
            .iter()
            .enumerate()
            .filter(|(place, _)| trial(2 * place) == trial(2 * place + 1))
            .map(|(_, &index)| index)
            .collect())
    }

    /// Gives a table of the settings, and warnings. One that changes no move goes back to its start, since noise alone
    /// moved it. Before that it is tried again, on up to half of the closing match's rounds.
    fn review(&self, values: &mut [f64], gym: &mut Gym, budget: &mut Budget) -> Result<(Table, Vec<String>)> {
        let (subject, parameters) = (&self.tune.subject, &self.tune.subject.parameters.0);
        let suspects = self.idle(&(0..values.len()).collect::<Vec<_>>(), values, gym, budget.effect)?;
        let again = (budget.closing / 4 / suspects.len().max(1) as u64).min(100);
        budget.closing -= 2 * again * suspects.len() as u64;
        let (idle, tried) =
            (self.idle(&suspects, values, gym, again)?, (budget.effect + again) * subject.games_a_round());

        let (mut table, mut flags) = (Table::new(SETTINGS_COLUMNS), Vec::new());
        for (index, (parameter, value)) in parameters.iter().zip(values).enumerate() {
            let Parameter { name, low, high, .. } = parameter;
            let note = if idle.contains(&index) && tried >= LEAST_GAMES_WITHOUT_EFFECT {
                *value = parameter.start;
                let tried = counted(tried, "game");
                flags.push(format!(
                    "`{name}` has no effect: far apart values changed no move in {tried}, so it is left at {value}"
                ));
                "no effect"
            } else if parameter.is_at_edge(*value) {
                flags.push(format!(
                    "`{name}` ended at the edge of its range, {low} to {high}; try a wider --param {name}=LO..HI"
                ));
                "at the edge"
            } else {
                ""
            };
            let own = subject.start.settings.optional_real(name);
            table.push([name.as_str().into(), own.into(), (*value).into(), (*low).into(), (*high).into(), note.into()]);
        }
        Ok((table, flags))
    }
}

/// The closing match in a sentence.
fn gain(schedule: &Schedule, tallies: &[Tally], is_unchanged: bool) -> String {
    let (first, score) = (schedule.first(), tallies[0].agents[0].score.estimate());
    let lead = |score: Estimate| score.map(|score| score - first.fair_share(0).unwrap_or(0.0));
    let (lead, amount) = match (tallies, score) {
        ([tuned, start], _) => {
            let lead = tuned.lead_over(start, Confidence::USUAL);
            (
                lead,
                lead.map(|lead| {
                    format!(
                        "{} points of score (95% interval {} to {})",
                        points(lead.value),
                        points(lead.low),
                        points(lead.high)
                    )
                }),
            )
        }
        (_, score) if first.info().seats == 2 => (score.map(lead), score.map(|score| elo_phrase(score.into()))),
        (_, score) => (
            score.map(lead),
            score.map(|score| {
                format!(
                    "a score of {} from one seat, whose fair share is {},",
                    rate_phrase(score),
                    percent(first.fair_share(0).unwrap_or(0.0))
                )
            }),
        ),
    };
    let measured = format!(
        "{} against its start, over {} on a fresh seed",
        amount.unwrap_or_default(),
        counted(tallies[0].games, "game")
    );
    match lead {
        _ if is_unchanged => "Tuning found no gain: the tuned agent is the same as its start.".into(),
        Some(lead) if lead.low > 0.0 => format!("The tuned agent is stronger: {measured}."),
        Some(lead) if lead.high < 0.0 => {
            format!("Tuning found no gain, and the result is weaker: {measured}. Keep the start.")
        }
        _ => format!("Tuning found no gain that these games can show: {measured}."),
    }
}

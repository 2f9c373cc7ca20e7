//! `--sprt`: its flags, and the test applied after each round in round order.

use super::matches::Cells;
use super::tasks::Watch;
use super::{Decision, Outline};
use crate::arena::{Flow, GameInfo, Round};
use crate::input::{Cell, Error, Input, Result, Table};
use crate::report::chart::{Axis, AxisKind, Chart, Mark, Series, Style};
use crate::report::{counted, percent};
use crate::spec::{choice_flag, real_flag, real_list_flag};
use crate::stats::{Model, Sample, Sprt, Verdict};

/// So many repeats in a row mean that no more evidence is coming.
const MOST_REPEATS_IN_A_ROW: u32 = 1_000;
const MODELS: [(&str, Model); 2] = [("logistic", Model::Logistic), ("normalized", Model::Normalized)];

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Sequential test")]
pub(crate) struct SprtFlags {
    /// Test whether the first agent leads by ELO0 or by ELO1, and stop at a verdict; --games then defaults to 200000
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    pub sprt: Option<Input>,

    /// The scale of the bounds: logistic, or normalized as in fishtest [default: logistic]
    #[arg(long, value_name = "MODEL")]
    pub sprt_model: Option<Input>,

    /// The chance of accepting ELO1 when ELO0 is true [default: 0.05]
    #[arg(long, value_name = "P")]
    pub alpha: Option<Input>,

    /// The chance of accepting ELO0 when ELO1 is true [default: 0.05]
    #[arg(long, value_name = "P")]
    pub beta: Option<Input>,
}

impl SprtFlags {
    pub fn check(&self) -> Result<Option<Sprt>> {
        let Some(bounds) = &self.sprt else {
            let stray = [&self.sprt_model, &self.alpha, &self.beta].into_iter().flatten().next();
            return stray.map_or(Ok(None), |flag| Err(flag.error("this needs --sprt ELO0,ELO1")));
        };
        let model = choice_flag("sprt-model", &self.sprt_model, &MODELS)?;
        let limit = if model == Model::Normalized { 200.0 } else { 2_000.0 };
        let [elo0, elo1] = real_list_flag("sprt", bounds, -limit..=limit)?[..] else {
            return Err(bounds.error("expected two bounds, ELO0,ELO1").with_help("for example --sprt 0,10"));
        };
        if elo0 >= elo1 {
            return Err(bounds.error("ELO0 must be below ELO1"));
        }
        let rate = |name, flag| Ok::<_, Error>(real_flag(name, flag, 0.000_001..=0.49)?.unwrap_or(0.05));
        Ok(Some(Sprt { model, elo0, elo1, alpha: rate("alpha", &self.alpha)?, beta: rate("beta", &self.beta)? }))
    }

    pub fn check_for(&self, game: &GameInfo) -> Result<Option<Sprt>> {
        match &self.sprt {
            Some(bounds) if game.seats != 2 => Err(bounds.error("a test of Elo needs a game with exactly two seats")),
            _ => self.check(),
        }
    }

    pub fn describe(sprt: &Sprt, outline: &mut Outline) {
        outline.set("sprt", vec![sprt.elo0, sprt.elo1]);
        outline.set("sprt_model", model_name(sprt));
        outline.set("alpha", sprt.alpha);
        outline.set("beta", sprt.beta);
        outline.identify("sprt", terms(sprt));
    }
}

fn model_name(sprt: &Sprt) -> &'static str {
    MODELS.iter().find(|(_, model)| *model == sprt.model).map_or("", |(name, _)| name)
}

fn terms(sprt: &Sprt) -> String {
    let (alpha, beta) = (percent(sprt.alpha), percent(sprt.beta));
    format!("{} model, H0: {} Elo, H1: {} Elo, error rates {alpha} and {beta}", model_name(sprt), sprt.elo0, sprt.elo1)
}

pub(super) struct SequentialTest {
    sprt: Sprt,
    games_a_round: usize,
    sample: Sample,
    /// The log-likelihood ratio after each round.
    path: Vec<f32>,
    llr: f64,
    repeats_in_a_row: u32,
    round: Round,
}

impl SequentialTest {
    pub fn new(sprt: Sprt, games_a_round: usize) -> Self {
        Self {
            sprt,
            games_a_round,
            sample: Sample::default(),
            path: Vec::new(),
            llr: 0.0,
            repeats_in_a_row: 0,
            round: Round::default(),
        }
    }

    /// The test of rounds that were counted elsewhere, applied once to all of them.
    pub fn of_sample(sprt: Sprt, sample: &Sample, games_a_round: usize) -> Self {
        Self { llr: sprt.llr(sample, games_a_round), ..Self::new(sprt, games_a_round) }
    }

    pub fn rounds(&self) -> u64 {
        self.path.len() as u64
    }

    pub fn cells(&self) -> Cells {
        vec![("llr".into(), Cell::rounded(self.llr, 8)), ("verdict".into(), self.sprt.verdict(self.llr).name().into())]
    }

    /// From the `verdict` column that [`Self::cells`] wrote.
    pub fn decision(summary: &Table) -> Option<Decision> {
        let verdict = summary.cell(0, "verdict").to_string();
        let meanings = [
            (Verdict::H1, Decision::Holds),
            (Verdict::H0, Decision::Fails),
            (Verdict::Inconclusive, Decision::Undecided),
        ];
        meanings.into_iter().find(|(known, _)| known.name() == verdict).map(|(_, decision)| decision)
    }

    pub fn sentences(&self, agent: &str, opponent: &str) -> Vec<String> {
        let (Sprt { elo0, elo1, .. }, (lower, upper)) = (self.sprt, self.sprt.bounds());
        let unit = if self.sprt.model == Model::Normalized { "normalized Elo" } else { "Elo" };
        let finding = match self.sprt.verdict(self.llr) {
            Verdict::H1 => format!("H1 accepted: relative to `{opponent}`, `{agent}` is above {elo0} {unit}"),
            Verdict::H0 => format!("H0 accepted: relative to `{opponent}`, `{agent}` is below {elo1} {unit}"),
            Verdict::Inconclusive if self.repeats_in_a_row >= MOST_REPEATS_IN_A_ROW => {
                "The test is inconclusive: 1,000 rounds in a row were repeats, so it needs longer openings or `noise`"
                    .into()
            }
            Verdict::Inconclusive => "The test is inconclusive: it needs more games".into(),
        };
        let llr = Cell::rounded(self.llr, 2);
        vec![
            format!("{finding}. The LLR is {llr}, with bounds {lower:.2} and {upper:.2} ({}).", terms(&self.sprt)),
            "An Elo read off a test that stops at a bound is biased towards that bound. To measure it, play a fixed number of games.".into(),
        ]
    }

    pub fn chart(&self, title: &str, conditions: &str) -> Chart {
        const MOST_POINTS: usize = 600;
        let (games, (lower, upper)) = (self.path.len() * self.games_a_round, self.sprt.bounds());
        let stride = self.path.len().div_ceil(MOST_POINTS).max(1);
        let points = self
            .path
            .iter()
            .zip(1..self.path.len() + 1)
            .rev()
            .step_by(stride)
            .map(|(&llr, round)| Mark::new((round * self.games_a_round) as f64, llr.into()));
        let bound = |name: &str, llr: f64| {
            Series::new("", Style::Guide, [Mark::new(0.0, llr).labelled(name), Mark::new(games as f64, llr)])
        };
        Chart {
            name: "llr".into(),
            title: title.into(),
            subtitle: format!(
                "Sequential test, {}. {}, {conditions}",
                terms(&self.sprt),
                counted(games as u64, "game")
            ),
            positions: Axis::new("Games played", AxisKind::Linear),
            values: Axis::new("Log-likelihood ratio", AxisKind::Linear),
            reference: Some(0.0),
            series: vec![
                Series::new("", Style::Band, points.chain([Mark::new(0.0, 0.0)])),
                bound("accept H1", upper),
                bound("accept H0", lower),
            ],
            ..Chart::default()
        }
    }
}

impl Watch for SequentialTest {
    fn needs_history(&self) -> bool {
        true
    }

    fn see(&mut self, _: usize, payload: &[u8]) -> Flow {
        self.round.decode(payload);
        if self.round.is_repeat {
            self.repeats_in_a_row += 1;
        } else {
            self.repeats_in_a_row = 0;
            self.sample.add(self.round.score_of(0));
            self.llr = self.sprt.llr(&self.sample, self.games_a_round);
        }
        self.path.push(self.llr as f32);
        let goes_on =
            self.sprt.verdict(self.llr) == Verdict::Inconclusive && self.repeats_in_a_row < MOST_REPEATS_IN_A_ROW;
        if goes_on { Flow::More } else { Flow::Enough }
    }

    fn status(&self, _: usize) -> String {
        format!("score {}, LLR {:.2}", percent(self.sample.mean().unwrap_or(0.5)), self.llr)
    }
}

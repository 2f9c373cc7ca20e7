//! A builder for each kind of study.
//!
//! Each collects the words of its command, which then fill the study's one settings type. So code gets the checks of
//! the command line, and the manifest gets a command that repeats the run.

use std::fmt::Display;
use std::path::Path;

use crate::input::{Error, Input, Result};
use crate::studies::exact::AuditSettings;
use crate::studies::{self, BookSettings, MatchSettings, SweepSettings, TournamentSettings, TuneSettings};

/// Any study. Each of the builders converts into it.
#[derive(Clone, Debug)]
pub struct Study {
    verb: &'static str,
    arguments: Vec<String>,
    flags: Vec<(&'static str, Option<String>)>,
    name: Option<String>,
    parse: fn(Vec<String>) -> Result<Box<dyn studies::Study>>,
}

impl Study {
    fn new<S: clap::Args + studies::Study + 'static>(verb: &'static str, game: &str, agents: Vec<String>) -> Self {
        Self { verb, arguments: [vec![game.into()], agents].concat(), flags: Vec::new(), name: None, parse: parse::<S> }
    }

    /// Gives a flag once more.
    fn add(mut self, flag: &'static str, value: impl Display) -> Self {
        self.flags.push((flag, Some(value.to_string())));
        self
    }

    /// Gives a flag in place of any earlier value.
    fn set(self, flag: &'static str, value: impl Display) -> Self {
        self.without(flag).add(flag, value)
    }

    fn switch_on(self, flag: &'static str) -> Self {
        let mut study = self.without(flag);
        study.flags.push((flag, None));
        study
    }

    fn without(mut self, flag: &str) -> Self {
        self.flags.retain(|(given, _)| *given != flag);
        self
    }

    fn words(&self) -> impl Iterator<Item = String> {
        let flags = self.flags.iter().map(|(flag, value)| match value {
            Some(value) => format!("--{flag}={value}"),
            None => format!("--{flag}"),
        });
        [self.verb.into()].into_iter().chain(self.arguments.iter().cloned()).chain(flags)
    }

    pub(super) fn command(&self) -> impl Iterator<Item = String> {
        self.words().chain(self.name.as_ref().map(|name| format!("--name={name}")))
    }

    pub(super) fn name(&self) -> Option<Input> {
        self.name.as_ref().map(|name| Input::from_flag("--name", name))
    }

    pub(super) fn settings(&self) -> Result<Box<dyn studies::Study>> {
        (self.parse)(self.words().collect())
    }
}

fn parse<S: clap::Args + studies::Study + 'static>(words: Vec<String>) -> Result<Box<dyn studies::Study>> {
    let command = S::augment_args(clap::Command::new("study").disable_help_flag(true));
    match command.try_get_matches_from(words).and_then(|matches| S::from_arg_matches(&matches)) {
        Ok(settings) => Ok(Box::new(settings)),
        Err(error) => {
            // What follows the first paragraph is the usage of a command.
            let text = error.to_string();
            Err(Error::bad_input(text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default()))
        }
    }
}

fn texts(items: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// Declares a builder, with what every study takes.
macro_rules! builder {
    ($(#[$doc:meta])+ $builder:ident) => {
        $(#[$doc])+
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $builder(Study);

        impl From<$builder> for Study {
            fn from(builder: $builder) -> Self {
                builder.0
            }
        }

        impl $builder {
            /// Writes to `data/NAME` and `reports/NAME`. The default name is made from the settings.
            pub fn name(self, name: &str) -> Self {
                Self(Study { name: Some(name.into()), ..self.0 })
            }

            /// Decides all that is random; 1 by default.
            pub fn seed(self, seed: u64) -> Self {
                Self(self.0.set("seed", seed))
            }
        }
    };
}

/// Adds what every study that plays rounds takes.
macro_rules! with_rounds {
    ($($builder:ident),+) => {$(
        impl $builder {
            /// Games for each match, rounded up to whole rounds. For a tune, the whole budget.
            pub fn games(self, games: u64) -> Self {
                Self(self.0.set("games", games))
            }

            /// How many random plies start each round. The default is the game's own.
            pub fn opening_plies(self, plies: u32) -> Self {
                Self(self.0.set("opening-plies", plies))
            }

            /// Takes the openings from a file, one move list a line.
            pub fn openings(self, file: impl AsRef<Path>) -> Self {
                Self(self.0.set("openings", file.as_ref().display()))
            }

            /// Keeps the first, varied or tuned agent in `seat`. Otherwise the seats rotate.
            pub fn seat(self, seat: crate::Seat) -> Self {
                Self(self.0.set("seat", seat.index() + 1))
            }
        }
    )+};
}

with_rounds!(Match, Sweep, Tournament, Tune);

builder! {
    /// Plays agents against each other.
    Match
}

impl Match {
    /// One agent for each seat; or two, of which the second fills the other seats.
    pub fn new(game: &str, agents: impl IntoIterator<Item = impl Display>) -> Self {
        Self(Study::new::<MatchSettings>("match", game, texts(agents)))
    }

    /// Tests whether the first agent leads by `elo0` or by `elo1`, and stops at a verdict.
    pub fn sprt(self, elo0: f64, elo1: f64) -> Self {
        Self(self.0.set("sprt", format!("{elo0},{elo1}")))
    }

    /// The scale of the test's bounds: `logistic`, the default, or `normalized`.
    pub fn sprt_model(self, model: &str) -> Self {
        Self(self.0.set("sprt-model", model))
    }

    /// The test's chances of wrongly accepting H1 and H0; each is 0.05 by default.
    pub fn error_rates(self, alpha: f64, beta: f64) -> Self {
        Self(self.0.set("alpha", alpha).set("beta", beta))
    }
}

builder! {
    /// Plays one match for each point of a grid of settings.
    Sweep
}

impl Sweep {
    /// A sweep of `agent`'s settings. It needs at least one [`Self::vary`].
    pub fn new(game: &str, agent: &str) -> Self {
        Self(Study::new::<SweepSettings>("sweep", game, texts([agent])))
    }

    /// Adds a key to the grid, with values such as `a,b,c`, `1..8` or `0..1:0.25`. `game.KEY` varies the game.
    pub fn vary(self, key: &str, values: &str) -> Self {
        Self(self.0.add("vary", format!("{key}={values}")))
    }

    /// The opponent in every match. The default is the agent as given.
    pub fn against(self, opponent: &str) -> Self {
        Self(self.0.set("against", opponent))
    }
}

builder! {
    /// Plays every pair of agents, and rates them all jointly.
    Tournament
}

impl Tournament {
    /// A round robin of two or more agents.
    pub fn new(game: &str, agents: impl IntoIterator<Item = impl Display>) -> Self {
        Self(Study::new::<TournamentSettings>("tournament", game, texts(agents)))
    }

    /// Plays only the first agent against each of the others.
    pub fn gauntlet(self) -> Self {
        Self(self.0.switch_on("gauntlet"))
    }

    /// Rates the agent with this label 0. Otherwise the ratings average 0.
    pub fn anchor(self, label: &str) -> Self {
        Self(self.0.set("anchor", label))
    }
}

builder! {
    /// Searches an agent's numeric settings. [`Results::agents`](super::Results::agents) names what it found.
    Tune
}

impl Tune {
    /// A tune of every weight of `agent`.
    pub fn new(game: &str, agent: &str) -> Self {
        Self(Study::new::<TuneSettings>("tune", game, texts([agent])))
    }

    /// Adds a setting to tune in place of the weights, as `KEY` or `KEY=LO..HI`.
    pub fn param(self, param: &str) -> Self {
        Self(self.0.add("param", param))
    }

    /// `spsa`, the default, `cmaes` or `texel`; or a chain, such as `texel,spsa`.
    pub fn method(self, method: &str) -> Self {
        Self(self.0.set("method", method))
    }

    /// Adds an opponent to tune against. Without one, the candidates play each other.
    pub fn against(self, opponent: &str) -> Self {
        Self(self.0.add("against", opponent))
    }

    /// Makes difficulty levels that score this much.
    pub fn targets(self, scores: &[f64]) -> Self {
        Self(self.0.set("target", texts(scores).join(",")))
    }
}

builder! {
    /// Measures what an agent's pruning keeps and loses, against the truth.
    Audit
}

impl Audit {
    /// An audit of `agent` on 200 positions from play.
    pub fn new(game: &str, agent: &str) -> Self {
        Self(Study::new::<AuditSettings>("audit", game, texts([agent])))
    }

    /// Adds a key to the grid, as [`Sweep::vary`] does.
    pub fn vary(self, key: &str, values: &str) -> Self {
        Self(self.0.add("vary", format!("{key}={values}")))
    }

    /// How many positions to take from play.
    pub fn positions(self, count: u64) -> Self {
        Self(self.0.set("positions", count))
    }

    /// Takes the positions from a file, one move list a line.
    pub fn positions_from(self, file: impl AsRef<Path>) -> Self {
        Self(self.0.set("positions", file.as_ref().display()))
    }

    /// The agent whose games supply the positions.
    pub fn players(self, agent: &str) -> Self {
        Self(self.0.set("players", agent))
    }

    /// Takes the moves that this agent values highest as the truth, in place of the solver.
    pub fn reference(self, agent: &str) -> Self {
        Self(self.0.set("reference", agent))
    }

    /// The most nodes that the solver may spend on a position.
    pub fn nodes(self, nodes: u64) -> Self {
        Self(self.0.set("nodes", nodes))
    }
}

builder! {
    /// Writes an opening book, as `book.csv` in [`Results::data_dir`](super::Results::data_dir).
    Book
}

impl Book {
    /// A book of the moves that `agent` chooses.
    pub fn search(game: &str, agent: &str) -> Self {
        Self(Study::new::<BookSettings>("book", game, Vec::new()).set("search", agent))
    }

    /// A book of the moves that did well in these logs, such as a study's `games.csv`.
    pub fn from_logs(game: &str, logs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let study = Study::new::<BookSettings>("book", game, Vec::new());
        Self(logs.into_iter().fold(study, |study, log| study.add("from", log.as_ref().display())))
    }

    /// The book gives moves up to this ply.
    pub fn plies(self, plies: u32) -> Self {
        Self(self.0.set("plies", plies))
    }

    /// A searched book covers every opening of this length.
    pub fn opening_plies(self, plies: u32) -> Self {
        Self(self.0.set("opening-plies", plies))
    }

    /// The fewest games of the logs in which a move must have been played; 20 by default.
    pub fn min_count(self, games: u64) -> Self {
        Self(self.0.set("min-count", games))
    }
}

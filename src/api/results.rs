//! Typed access to the results of a finished study.

use std::fmt;
use std::path::Path;

use super::{EloEstimate, Estimate, Verdict};
use crate::base::{OrderBy, Table};
use crate::spec::quote;
use crate::studies::{self, StoredRow};

/// A finished study, either just played or loaded from stored results.
pub struct Results(pub(super) studies::Results);

/// How one agent did in one match.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Performance {
    /// The agent's label.
    pub agent: String,
    /// The labels of the other agents. It is empty in a single-player game.
    pub opponent: String,
    /// The number of games in the match.
    pub games: u64,
    /// The games that the agent won.
    pub wins: u64,
    /// The games that the agent drew.
    pub draws: u64,
    /// The games that the agent lost.
    pub losses: u64,
    /// The agent's mean score, from 0 to 1.
    pub score: Estimate,
    /// The agent's Elo minus its opponent's, in a two-player game.
    pub elo: EloEstimate,
    /// The likelihood of superiority: how likely the agent is to be the stronger, in a two-player game.
    pub los: Option<f64>,
    /// The nodes searched per move, if the agent made any moves.
    pub nodes_per_move: Option<f64>,
    /// The elapsed milliseconds per move.
    pub ms_per_move: Option<f64>,
    /// The CPU milliseconds per move, which other work on the machine does not inflate.
    pub cpu_ms_per_move: Option<f64>,
}

/// An agent's rating in a tournament.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// The agent's label.
    pub agent: String,
    /// The rating relative to the anchor, or to the average if there is no anchor.
    pub elo: EloEstimate,
    /// The number of games that the agent played.
    pub games: u64,
}

/// The result of a sequential test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SprtResult {
    /// Which hypothesis it accepted, if either.
    pub verdict: Verdict,
    /// The log-likelihood ratio.
    pub llr: f64,
}

impl Results {
    /// The name under which the study's files are saved.
    pub fn name(&self) -> &str {
        &self.0.manifest.name
    }

    /// One entry per row of [`Self::summary`]: each agent of each match, or only the varied agent in a sweep. For a
    /// tune, these are the closing matches. An audit and a book have none.
    pub fn performances(&self) -> Vec<Performance> {
        let read = |row: StoredRow| {
            let count = |column| row.number(column).map(|count| count as u64);
            Some(Performance {
                agent: row.cell("agent").to_string(),
                opponent: row.cell("opponent").to_string(),
                games: count("games")?,
                wins: count("wins")?,
                draws: count("draws")?,
                losses: count("losses")?,
                score: row.estimate("score")?,
                elo: row.elo(),
                los: row.number("los"),
                nodes_per_move: row.number("nodes_per_move"),
                ms_per_move: row.number("ms_per_move"),
                cpu_ms_per_move: row.number("cpu_ms_per_move"),
            })
        };
        StoredRow::all(self.summary()).filter_map(read).collect()
    }

    /// A tournament's ratings, strongest first. Other studies have none.
    pub fn ratings(&self) -> Vec<Rating> {
        let read = |row: StoredRow| Rating {
            agent: row.cell("agent").to_string(),
            elo: row.elo(),
            games: row.number("games").unwrap_or_default() as u64,
        };
        StoredRow::all(self.0.tables.get("ratings")).map(read).collect()
    }

    /// The outcome of [`Match::sprt`](super::Match::sprt).
    pub fn sprt(&self) -> Option<SprtResult> {
        let row = StoredRow::all(self.summary()).next()?;
        let name = row.cell("verdict").to_string();
        let verdict = [Verdict::H0, Verdict::H1, Verdict::Inconclusive].into_iter().find(|known| known.name() == name);
        Some(SprtResult { verdict: verdict?, llr: row.number("llr")? })
    }

    /// The agents that a tune saved, each as `@FILE` for use in other studies: the best agent, or the levels in order.
    pub fn agents(&self) -> Vec<String> {
        let files = self.0.manifest.files.iter().filter(|file| file.name.ends_with(".toml"));
        let mut names: Vec<&str> = files.map(|file| file.name.as_str()).collect();
        // `level10` comes after `level9`.
        names.order_by_key(|name| (name.bytes().filter(u8::is_ascii_digit).count(), *name));
        names.iter().map(|name| format!("@{}", quote(&self.data_dir().join(name).display().to_string()))).collect()
    }

    /// Any value of [`Self::summary`] that has an interval, such as `draw_rate`, a counter, or an audit's `recall`.
    pub fn estimate(&self, row: usize, column: &str) -> Option<Estimate> {
        StoredRow { table: self.summary(), row }.estimate(column)
    }

    /// `summary.csv`, with every column.
    pub fn summary(&self) -> &Table {
        self.0.tables.summary()
    }

    /// The table saved as `NAME.csv`, such as `ratings` or a tune's `history`. `games.csv` can be too long to hold in
    /// memory, so it is only in [`Self::data_dir`].
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.0.manifest.tables.iter().any(|saved| saved == name).then(|| self.0.tables.get(name))
    }

    /// What the study found, in the sentences that its command prints.
    pub fn verdict(&self) -> &[String] {
        &self.0.manifest.verdict
    }

    /// Warnings about anything that may make the results misleading, each with its fix.
    pub fn warnings(&self) -> &[String] {
        &self.0.manifest.warnings
    }

    /// The folder of the CSV files and the manifest.
    pub fn data_dir(&self) -> &Path {
        &self.0.data
    }

    /// The folder of the charts.
    pub fn reports_dir(&self) -> &Path {
        &self.0.reports
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results").field("name", &self.name()).field("verdict", &self.verdict()).finish_non_exhaustive()
    }
}

//! `stats`: our statistics on results that were played elsewhere, or earlier.

use super::Decision;
use super::matches::{Figures, elo_phrase, strength_cells};
use super::results_file::Results;
use super::sequential::{SequentialTest, SprtFlags};
use super::standings::{Standings, find_anchor};
use crate::input::{Error, Input, Result, Table};
use crate::report::{counted, likelihood, percent};
use crate::rules::Stop;
use crate::spec::real_list_flag;
use crate::stats::{Sample, Sprt};

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct StatsSettings {
    /// CSV files with the columns seat1, seat2 and score1, such as a study's games.csv
    #[arg(value_name = "FILE", required_unless_present = "pairs")]
    pub files: Vec<Input>,

    /// In place of files: how many pairs of games totalled 0, ½, 1, 1½ and 2
    #[arg(long, value_name = "N0,N1,N2,N3,N4", conflicts_with_all = ["files", "anchor"], allow_hyphen_values = true)]
    pub pairs: Option<Input>,

    /// The agent to rate 0, and to test the other against [default: the ratings average 0]
    #[arg(long, value_name = "NAME")]
    pub anchor: Option<Input>,

    #[command(flatten)]
    pub sprt: SprtFlags,
}

#[derive(Default)]
pub(crate) struct Statistics {
    pub summary: Table,
    /// Empty for bare counts.
    pub ratings: Table,
    pub verdict: Vec<String>,
    pub warnings: Vec<String>,
    pub decision: Option<Decision>,
}

impl StatsSettings {
    pub fn compute(&self, stop: &Stop) -> Result<Statistics> {
        let (sprt, mut found) = (self.sprt.check()?, Statistics::default());
        match &self.pairs {
            Some(pairs) => {
                let rounds = parse_pairs(pairs)?;
                let test = found.test(sprt, &rounds, 2, ["the first side", "the second"]);
                let games = 2 * rounds.size() as u64;
                found
                    .summary
                    .push_named([vec![("games".into(), games.into())], strength_cells(&rounds, true), test].concat());
                found.verdict.extend(rounds.estimate().map(|score| {
                    let standing = match score.covers(0.5) {
                        true => "not clearly different",
                        false if score.value > 0.5 => "stronger",
                        false => "weaker",
                    };
                    format!(
                        "The first side is {standing}: {}. It scores {} over {}.",
                        elo_phrase(score.into()),
                        percent(score.value),
                        counted(games, "game")
                    )
                }));
            }
            None => self.of_files(sprt, stop, &mut found)?,
        }
        found.decision = SequentialTest::decision(&found.summary);
        Ok(found)
    }

    fn of_files(&self, sprt: Option<Sprt>, stop: &Stop, found: &mut Statistics) -> Result<()> {
        let mut results = Results::new(self.files.len(), self.anchor.as_ref().map(Input::text));
        self.files.iter().try_for_each(|path| results.read(path, stop))?;
        if results.records.is_empty() {
            return Err(Error::bad_input("every game has the same name in both seats, so there is nothing to compare"));
        }
        if sprt.is_some() && results.records.len() > 1 {
            return Err(Error::bad_input(format!(
                "--sprt tests one pair of agents, and these games have {} pairs",
                results.records.len()
            )));
        }
        for ((record, &is_paired), number) in results.records.iter().zip(&results.is_paired).zip(1usize..) {
            let [agent, opponent] = record.players.map(|player| results.names[player].as_str());
            let test = found.test(sprt, &record.rounds, 1 + usize::from(is_paired), [agent, opponent]);
            let who = vec![
                ("match".into(), number.into()),
                ("agent".into(), agent.into()),
                ("opponent".into(), opponent.into()),
            ];
            let counts = ["games", "wins", "draws", "losses"]
                .into_iter()
                .zip([record.results.iter().sum()].into_iter().chain(record.results));
            let counts = counts.map(|(name, count): (&str, u64)| (name.into(), count.into())).collect();
            found.summary.push_named([who, counts, strength_cells(&record.rounds, true), test].concat());
        }
        let standings = Standings::new(&results.names, &results.records, find_anchor(&self.anchor, &results.names)?);
        found.ratings = standings.table();
        found.verdict.extend(standings.verdict());
        found.warnings.extend(results.duplicates.warning());
        if results.self_games > 0 {
            found
                .warnings
                .push(format!("left out {} with the same name in both seats", counted(results.self_games, "game")));
        }
        Ok(())
    }
}

impl Statistics {
    /// Applies the test, if there is one, and gives its cells.
    fn test(
        &mut self,
        sprt: Option<Sprt>,
        rounds: &Sample,
        games_a_round: usize,
        [agent, opponent]: [&str; 2],
    ) -> super::matches::Cells {
        let Some(test) = sprt.map(|sprt| SequentialTest::of_sample(sprt, rounds, games_a_round)) else {
            return Vec::new();
        };
        self.verdict.extend(test.sentences(agent, opponent));
        test.cells()
    }

    /// The summary and the ratings, set out for people.
    pub fn headlines(&self) -> [Table; 2] {
        let mut summary = Table::default();
        for row in Figures::all(&self.summary) {
            let has = |column: &&str| self.summary.column(column).is_some();
            let names =
                ["agent", "opponent"].into_iter().filter(has).map(|column| (column.into(), row.cell(column).clone()));
            let counts =
                ["games", "wins", "draws", "losses"].into_iter().filter(has).map(|column| row.shown_count(column));
            summary.push_named(
                names.chain(counts).chain(row.shown_strength()).chain([row.shown("los", "los", likelihood)]),
            );
        }
        [summary, Standings::headline(&self.ratings)]
    }
}

fn parse_pairs(typed: &Input) -> Result<Sample> {
    let counts = real_list_flag("pairs", typed, 0.0..=1e12)?;
    if counts.len() != 5 || counts.iter().any(|count| count.fract() != 0.0) || counts.iter().all(|&count| count == 0.0)
    {
        return Err(typed
            .error("expected five whole counts, not all 0")
            .with_help("for example --pairs 10,40,100,55,15"));
    }
    Ok(Sample::from_counts(&counts.iter().map(|&count| count as u64).collect::<Vec<_>>()))
}

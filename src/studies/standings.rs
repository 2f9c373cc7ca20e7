//! Ratings as a table, a verdict and charts, for tournaments and for results from anywhere.

use super::matches::{Cells, Figures};
use crate::input::{Cell, Input, Result, Table, did_you_mean, list_names};
use crate::report::chart::{Axis, AxisKind, Chart, Mark, Series, Style};
use crate::report::{elo, percent};
use crate::stats::{Meeting, Rating, Sample, rate};

/// The fit takes time by the cube of this.
pub(super) const MOST_PLAYERS: usize = 500;
pub(super) const COLUMNS: [&str; 10] =
    ["agent", "elo", "elo_low", "elo_high", "games", "wins", "draws", "losses", "score", "group"];

/// All that happened between two players, seen from the first.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub players: [usize; 2],
    /// Wins, draws and losses.
    pub results: [u64; 3],
    pub rounds: Sample,
}

pub(super) struct Standings<'a> {
    names: &'a [String],
    records: &'a [Record],
    ratings: Vec<Rating>,
    anchor: Option<usize>,
    /// By group, then strongest first.
    order: Vec<usize>,
}

pub(super) fn find_anchor(typed: &Option<Input>, names: &[String]) -> Result<Option<usize>> {
    let find = |anchor: &Input| {
        let unknown =
            || anchor.error(format!("no agent is labelled `{anchor}`")).with_help(did_you_mean(anchor.text(), names));
        names.iter().position(|name| name == anchor.text().trim_start_matches('@')).ok_or_else(unknown)
    };
    typed.as_ref().map(find).transpose()
}

impl<'a> Standings<'a> {
    pub fn new(names: &'a [String], records: &'a [Record], anchor: Option<usize>) -> Self {
        let meetings: Vec<Meeting> =
            records.iter().map(|record| Meeting { players: record.players, rounds: &record.rounds }).collect();
        let ratings = rate(names.len(), &meetings, anchor);
        let height = |player: usize| ratings[player].height;
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by(|&a, &b| ratings[a].group.cmp(&ratings[b].group).then(height(b).total_cmp(&height(a))));
        Self { names, records, ratings, anchor, order }
    }

    /// `ratings.csv`.
    pub fn table(&self) -> Table {
        let mut table = Table::new(COLUMNS);
        for &player in &self.order {
            let mut results = [0; 3];
            for record in self.records.iter().filter(|record| record.players.contains(&player)) {
                (0..3).for_each(|kind| {
                    results[kind] += record.results[if record.players[0] == player { kind } else { 2 - kind }]
                });
            }
            let (Rating { group, elo, .. }, games) = (self.ratings[player], results.iter().sum::<u64>());
            let score = Cell::rounded((results[0] as f64 + results[1] as f64 / 2.0) / games as f64, 7);
            let elo = [elo.value, elo.low, elo.high].map(|elo| Cell::rounded(elo, 2));
            let cells = [self.names[player].as_str().into()]
                .into_iter()
                .chain(elo)
                .chain([games.into()])
                .chain(results.map(Cell::from));
            table.push(cells.chain([score, (group + 1).into()]));
        }
        table
    }

    pub fn headline(ratings: &Table) -> Table {
        let (has_groups, mut table) =
            (Figures::all(ratings).any(|row| row.number("group") > Some(1.0)), Table::default());
        for row in Figures::all(ratings) {
            let group: Cells = has_groups.then(|| row.shown_count("group")).into_iter().collect();
            let counts = ["games", "wins", "draws", "losses"].map(|column| row.shown_count(column));
            let agent = vec![("agent".into(), row.cell("agent").clone())];
            table.push_named(
                [group, agent, row.shown_elo(), counts.into(), vec![row.shown("score", "score", percent)]].concat(),
            );
        }
        table
    }

    pub fn verdict(&self) -> Vec<String> {
        let groups: Vec<&[usize]> =
            self.order.chunk_by(|&a, &b| self.ratings[a].group == self.ratings[b].group).collect();
        let mut sentences: Vec<String> = groups.iter().filter_map(|group| self.leader_of(group)).collect();
        if groups.len() > 1 {
            let members =
                |group: &&[usize]| list_names(&group.iter().map(|&player| &self.names[player]).collect::<Vec<_>>());
            let listed = groups.iter().take(5).map(members).collect::<Vec<_>>().join("; ");
            sentences.push(format!(
                "These {} groups never met, so their ratings cannot be compared: {listed}.",
                groups.len()
            ));
        }
        sentences.push(match self.anchor {
            Some(anchor) => format!("Ratings are relative to `{}`.", self.names[anchor]),
            None => "Ratings are relative to the average; --anchor NAME puts one agent at 0 instead.".into(),
        });
        sentences
    }

    fn leader_of(&self, group: &[usize]) -> Option<String> {
        let (&first, &second) = (group.first()?, group.get(1)?);
        // Two ratings' own intervals may overlap although their difference is clear, so the difference is fitted.
        let lead = Self::new(self.names, self.records, Some(second)).ratings[first].elo;
        let (name, other, amount) = (&self.names[first], &self.names[second], super::matches::elo_phrase(lead));
        Some(if lead.low.is_none() {
            format!("`{name}` and `{other}` head the table, and no result tells them apart.")
        } else if lead.low > Some(0.0) {
            format!("`{name}` is the strongest. It leads `{other}` by {amount}.")
        } else {
            format!("`{name}` is rated highest, but cannot be told apart from `{other}`: {amount}.")
        })
    }

    pub fn charts(&self, title: &str, conditions: &str) -> Vec<Chart> {
        let chart = |name: &str, about: &str| Chart {
            name: name.into(),
            title: title.into(),
            subtitle: format!("{about}; {conditions}"),
            ..Chart::default()
        };
        let (mut names, mut marks) = (Vec::new(), Vec::new());
        for (place, &player) in self.order.iter().enumerate() {
            let (name, rating) = (&self.names[player], self.ratings[player].elo);
            marks.extend(
                rating
                    .value
                    .map(|value| Mark { interval: rating.low.zip(rating.high), ..Mark::new(place as f64, value) }),
            );
            names.push(match (rating.value, rating.low, rating.high) {
                (None, Some(low), _) => format!("{name} (at least {})", elo(low)),
                (None, _, Some(high)) => format!("{name} (at most {})", elo(high)),
                _ => name.clone(),
            });
        }
        let ratings = Chart {
            positions: Axis::new("", AxisKind::Names(names)),
            values: Axis::new("Rating (Elo)", AxisKind::Linear),
            is_sideways: true,
            reference: Some(0.0),
            series: vec![Series::new("", Style::Points, marks)],
            ..chart("ratings", "Joint ratings with 95% intervals")
        };
        let rows = self.order.iter().zip(1..).map(|(&player, rank)| {
            let cells = self.order.iter().enumerate().filter_map(|(column, &opponent)| {
                let record = self
                    .records
                    .iter()
                    .find(|record| record.players == [player, opponent] || record.players == [opponent, player])?;
                let score = record.rounds.estimate()?;
                Some(Mark::estimated(
                    column as f64,
                    if record.players[0] == player { score } else { score.complement() },
                ))
            });
            Series::new(format!("{} ({rank})", self.names[player]), Style::HeatRow, cells)
        });
        let cross_table = Chart {
            positions: Axis::new(
                "Opponent, numbered as in the rows",
                AxisKind::Names((1..=self.order.len()).map(|rank| format!("({rank})")).collect()),
            ),
            values: Axis::new("The row's score against the column (%)", AxisKind::Percent),
            reference: Some(0.5),
            series: rows.collect(),
            ..chart("crosstable", "Cross table with 95% intervals")
        };
        vec![ratings, cross_table]
    }
}

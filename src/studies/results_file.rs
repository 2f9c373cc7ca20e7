//! Reading anyone's results: CSV with `seat1,seat2,score1`.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::standings::{MOST_PLAYERS, Record};
use crate::input::{CsvFile, Input, Result, Row, TextFile};
use crate::rules::Stop;

/// The games of some files, gathered by pair of players.
#[derive(Default)]
pub(super) struct Results {
    pub names: Vec<String>,
    pub records: Vec<Record>,
    /// For each record, whether any of its rounds is a pair of games.
    pub is_paired: Vec<bool>,
    /// Games in which a player met themselves, which say nothing about strength.
    pub self_games: u64,
    players: HashMap<String, usize>,
    pairs: HashMap<[usize; 2], usize>,
}

/// A game that waits for its partner: its record, its score for the record's first player, and whether they began.
type Half = (u32, f32, bool);

impl Results {
    /// With a `round` column, two games of the same match, round and players with the seats exchanged are one round.
    pub fn read(&mut self, path: &Input, stop: &Stop) -> Result<()> {
        let mut file = CsvFile::new(TextFile::open(Path::new(path.text()), path)?, &["seat1", "seat2", "score1"])?;
        if file.column("seat3").is_some() {
            return Err(path
                .error("these games have more than two seats, so they have no ratings")
                .with_help("their summary.csv has the win rates"));
        }
        let [seat1, seat2, score1] = ["seat1", "seat2", "score1"].map(|name| file.column(name).unwrap_or_default());
        let [match_column, round, repeat] = ["match", "round", "repeat"].map(|name| file.column(name));
        let (mut waiting, mut games) = (HashMap::<u64, Half>::new(), 0);
        while let Some(row) = file.next_row()? {
            if stop.is_raised() {
                return Err(crate::input::Error::interrupted());
            }
            games += 1;
            let (seated, score) = ([self.player(&row, seat1)?, self.player(&row, seat2)?], read_score(&row, score1)?);
            if seated[0] == seated[1] {
                self.self_games += 1;
                continue;
            }
            let index = self.record_of(seated);
            let began = self.records[index].players == seated;
            let score = if began { score } else { 1.0 - score };
            self.records[index].results[(1 - score.total_cmp(&0.5) as i8) as usize] += 1;
            if repeat.is_some_and(|column| row.text(column) == "1") {
                continue;
            }
            let Some(round) = round.map(|column| row.text(column)).filter(|round| !round.is_empty()) else {
                self.records[index].rounds.add(score);
                continue;
            };
            let mut hasher = DefaultHasher::new();
            (index, match_column.map(|column| row.text(column)), round).hash(&mut hasher);
            match waiting.remove(&hasher.finish()) {
                Some((_, earlier, earlier_began)) if earlier_began != began => {
                    self.records[index].rounds.add((f64::from(earlier) + score) / 2.0);
                    self.is_paired[index] = true;
                }
                unmatched => {
                    unmatched.inspect(|&half| self.add_alone(half));
                    waiting.insert(hasher.finish(), (index as u32, score as f32, began));
                }
            }
        }
        waiting.into_values().for_each(|half| self.add_alone(half));
        if games == 0 { Err(path.error(format!("{path} holds no games"))) } else { Ok(()) }
    }

    fn add_alone(&mut self, (index, score, _): Half) {
        self.records[index as usize].rounds.add(score.into());
    }

    fn player(&mut self, row: &Row, column: usize) -> Result<usize> {
        let name = row.text(column);
        if let Some(&known) = self.players.get(name) {
            return Ok(known);
        }
        if name.is_empty() {
            return Err(row.located(column).error("the player's name is missing"));
        }
        if self.names.len() == MOST_PLAYERS {
            return Err(row.located(column).error(format!("the limit is {MOST_PLAYERS} players")));
        }
        self.names.push(name.into());
        Ok(*self.players.entry(name.into()).or_insert(self.names.len() - 1))
    }

    fn record_of(&mut self, players: [usize; 2]) -> usize {
        *self.pairs.entry([players[0].min(players[1]), players[0].max(players[1])]).or_insert_with(|| {
            self.records.push(Record { players, ..Record::default() });
            self.is_paired.push(false);
            self.records.len() - 1
        })
    }
}

/// A number from 0 to 1, or a result as chess players write it.
pub(super) fn read_score(row: &Row, column: usize) -> Result<f64> {
    let score = match row.text(column) {
        "1" | "1-0" => 1.0,
        "0" | "0-1" => 0.0,
        "1/2" | "½" | "1/2-1/2" | "½-½" | "0,5" => 0.5,
        _ => row.number(column)?,
    };
    if (0.0..=1.0).contains(&score) {
        return Ok(score + 0.0);
    }
    Err(row.located(column).error("a score must be from 0 to 1").with_help("a win is 1, a draw 0.5 and a loss 0"))
}

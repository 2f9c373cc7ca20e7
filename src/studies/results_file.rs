//! Reading anyone's results: CSV with `seat1,seat2,score1`.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::standings::{MOST_PLAYERS, Record};
use crate::input::{CsvFile, Error, Input, Result, Row, TextFile, move_words};
use crate::report::counted;
use crate::rules::Stop;
use crate::store::Manifest;

/// The games of some files, gathered by pair of players.
#[derive(Default)]
pub(super) struct Results {
    pub names: Vec<String>,
    pub records: Vec<Record>,
    /// For each record, whether any of its rounds is a pair of games.
    pub is_paired: Vec<bool>,
    /// Games in which a player met themselves, which say nothing about strength.
    pub self_games: u64,
    pub duplicates: Duplicates,
    /// (agent, opponent), from the manifests beside our own logs.
    sides: HashSet<(String, String)>,
    baseline: Option<String>,
    players: HashMap<String, usize>,
    pairs: HashMap<[usize; 2], usize>,
}

/// A game that waits for its partner: its record, its score for the record's first player, and whether they began.
type Half = (u32, f32, bool);

impl Results {
    /// For so many `files`. A record is seen from the side of whoever is not the `baseline`; or else of the first agent
    /// in the log's manifest; or else of whoever began the pair's first game.
    pub fn new(files: usize, baseline: Option<&str>) -> Self {
        Self { duplicates: Duplicates::among(files), baseline: baseline.map(Into::into), ..Self::default() }
    }

    /// With a `round` column, two games of the same match, round and players with the seats exchanged are one round.
    pub fn read(&mut self, path: &Input, stop: &Stop) -> Result<()> {
        let mut file = CsvFile::new(TextFile::open(Path::new(path.text()), path)?, &["seat1", "seat2", "score1"])?;
        if file.column("seat3").is_some() {
            return Err(path
                .error("these games have more than two seats, so they have no ratings")
                .with_help("their summary.csv has the win rates"));
        }
        let [seat1, seat2, score1] = ["seat1", "seat2", "score1"].map(|name| file.column(name).unwrap_or_default());
        let ([match_column, round], repeats) = (["match", "round"].map(|name| file.column(name)), Repeats::of(&file));
        let manifest = Path::new(path.text()).parent().and_then(|folder| Manifest::read(folder).ok()?);
        let sides =
            manifest.iter().flat_map(|manifest| &manifest.matches).filter_map(|entry| entry.agents.first_chunk());
        self.sides.extend(sides.map(|[agent, opponent]| (agent.label.clone(), opponent.label.clone())));
        self.duplicates.start_file(&file);
        let (mut waiting, mut games) = (HashMap::<u64, Half>::new(), 0);
        while let Some(row) = file.next_row()? {
            if stop.is_raised() {
                return Err(Error::interrupted());
            }
            games += 1;
            if self.duplicates.has_seen(&row) {
                continue;
            }
            let (seated, score) = ([self.player(&row, seat1)?, self.player(&row, seat2)?], read_score(&row, score1)?);
            if seated[0] == seated[1] {
                self.self_games += 1;
                continue;
            }
            let index = self.record_of(seated);
            let began = self.records[index].players == seated;
            let score = if began { score } else { 1.0 - score };
            self.records[index].results[(1 - score.total_cmp(&0.5) as i8) as usize] += 1;
            if repeats.holds(&row) {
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
            let [first, second] = players.map(|player| self.names[player].clone());
            let is_reversed = match &self.baseline {
                Some(baseline) if *baseline == first || *baseline == second => *baseline == first,
                _ => self.sides.contains(&(second, first)),
            };
            let players = if is_reversed { [players[1], players[0]] } else { players };
            self.records.push(Record { players, ..Record::default() });
            self.is_paired.push(false);
            self.records.len() - 1
        })
    }
}

/// The games that a file marks as repeats, which are no further evidence.
pub(super) struct Repeats(Option<usize>);

impl Repeats {
    pub fn of(file: &CsvFile) -> Self {
        Self(file.column("repeat"))
    }

    pub fn holds(&self, row: &Row) -> bool {
        let is_yes = |text: &str| ["1", "1,0", "true", "yes"].iter().any(|yes| text.eq_ignore_ascii_case(yes));
        self.0.is_some_and(|column| is_yes(row.text(column)))
    }
}

/// Finds the games that an earlier file holds too, as the logs of studies on the same seed often do.
#[derive(Default)]
pub(super) struct Duplicates {
    is_needed: bool,
    /// Those that identify a game in the current file. Without its round and moves, equal rows may be different games.
    columns: Vec<usize>,
    earlier: HashSet<u64>,
    current: Vec<u64>,
    count: u64,
}

impl Duplicates {
    pub fn among(files: usize) -> Self {
        Self { is_needed: files > 1, ..Self::default() }
    }

    pub fn start_file(&mut self, file: &CsvFile) {
        self.earlier.extend(self.current.drain(..));
        let columns: Option<Vec<usize>> =
            ["round", "seat1", "seat2", "moves"].map(|name| file.column(name)).into_iter().collect();
        self.columns = columns.filter(|_| self.is_needed).unwrap_or_default();
    }

    pub fn has_seen(&mut self, row: &Row) -> bool {
        if self.columns.is_empty() {
            return false;
        }
        let mut hasher = DefaultHasher::new();
        // A spreadsheet may have changed the letter case of the moves, or the space between them.
        self.columns.iter().for_each(|&column| match Some(&column) == self.columns.last() {
            true => move_words(&row.text(column).to_lowercase()).for_each(|word| word.hash(&mut hasher)),
            false => row.text(column).hash(&mut hasher),
        });
        self.current.push(hasher.finish());
        let is_known = self.earlier.contains(&hasher.finish());
        self.count += u64::from(is_known);
        is_known
    }

    pub fn warning(&self) -> Option<String> {
        (self.count > 0).then(|| format!("left out {} that an earlier file holds too", counted(self.count, "game")))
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

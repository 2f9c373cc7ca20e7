//! `games.csv`: one row a game, with no timings, so that it is the same byte for byte however it was played.

use super::Match;
use crate::arena::{GameRecord, Round, SeatRecord};
use crate::input::{Cell, Result};
use crate::report::csv_field;
use crate::rules::Score;
use crate::store::{Export, Folder, StagedFile};

pub(super) struct GamesCsv {
    file: StagedFile,
    /// The most of any match, as are the counters.
    seats: usize,
    counters: Vec<&'static str>,
}

fn most_seats(matches: &[Match]) -> usize {
    matches.iter().map(|planned| planned.info().seats).max().unwrap_or(1)
}

fn all_counters(matches: &[Match]) -> Vec<&'static str> {
    let mut counters = Vec::new();
    for counter in matches.iter().flat_map(Match::counters) {
        if !counters.contains(&counter.name) {
            counters.push(counter.name);
        }
    }
    counters
}

pub(super) fn columns(matches: &[Match]) -> Vec<String> {
    let (by_seat, seats) =
        (["seat", "score", "nodes", "book"].into_iter().chain(all_counters(matches)), most_seats(matches));
    let by_seat = by_seat.flat_map(|name| (1..=seats).map(move |seat| format!("{name}{seat}")));
    let last = ["plies", "opening_plies", "ending", "repeat", "moves"].map(String::from);
    ["match", "game", "round"].map(String::from).into_iter().chain(by_seat).chain(last).collect()
}

impl GamesCsv {
    pub fn new(export: &Export, matches: &[Match]) -> Result<Self> {
        let mut file = export.create(Folder::Data, "games.csv")?;
        file.write(format!("{}\n", columns(matches).join(",")).as_bytes())?;
        Ok(Self { file, seats: most_seats(matches), counters: all_counters(matches) })
    }

    pub fn rows_of(&mut self, number: u64, planned: &Match) -> Rows<'_> {
        let own = planned.counters();
        let counters = self.counters.iter().map(|&name| own.iter().position(|counter| counter.name == name)).collect();
        let labels = planned.lineup.agents.iter().map(|agent| csv_field(&agent.label)).collect();
        Rows { csv: self, number, labels, counters, rounds: 0, games: 0, line: Vec::new() }
    }

    pub fn finish(self, export: &mut Export) -> Result<()> {
        export.keep(self.file)
    }
}

/// Writes one match. Only labels can need quoting, so rows are put together by hand, which is several times faster.
pub(super) struct Rows<'a> {
    csv: &'a mut GamesCsv,
    number: u64,
    labels: Vec<String>,
    /// For each counter of the file, its index in this match.
    counters: Vec<Option<usize>>,
    rounds: u64,
    games: u64,
    line: Vec<u8>,
}

impl Rows<'_> {
    pub fn write(&mut self, round: &Round) -> Result<()> {
        self.rounds += 1;
        self.line.clear();
        round.games.iter().for_each(|game| self.add_row(game, round.is_repeat));
        self.csv.file.write(&self.line)
    }

    fn add_row(&mut self, game: &GameRecord, is_repeat: bool) {
        self.games += 1;
        let (line, seats) = (&mut self.line, self.csv.seats);
        for number in [self.number, self.games, self.rounds] {
            push_number(line, number);
            line.push(b',');
        }
        by_seat(line, game, seats, |line, seat| line.extend_from_slice(self.labels[usize::from(seat.slot)].as_bytes()));
        by_seat(line, game, seats, |line, seat| match seat.score {
            Score::LOSS => line.push(b'0'),
            Score::WIN => line.push(b'1'),
            Score::DRAW => line.extend_from_slice(b"0.5"),
            score => line.extend_from_slice(Cell::rounded(score.fraction(), 6).to_string().as_bytes()),
        });
        by_seat(line, game, seats, |line, seat| push_number(line, seat.nodes));
        by_seat(line, game, seats, |line, seat| push_number(line, seat.book_moves.into()));
        for counter in &self.counters {
            by_seat(line, game, seats, |line, seat| {
                if let Some(count) = counter.and_then(|index| seat.counters[index]) {
                    push_number(line, count.into());
                }
            });
        }
        for number in [game.plies, game.opening_plies] {
            push_number(line, number.into());
            line.push(b',');
        }
        for text in [game.ending.name(), if is_repeat { ",1," } else { ",0," }, &game.moves, "\n"] {
            line.extend_from_slice(text.as_bytes());
        }
    }
}

/// One field for each of the file's `seats`, empty for those that this game lacks.
#[inline]
fn by_seat(line: &mut Vec<u8>, game: &GameRecord, seats: usize, write: impl Fn(&mut Vec<u8>, &SeatRecord)) {
    for index in 0..seats {
        if let Some(seat) = game.seats.get(index) {
            write(line, seat);
        }
        line.push(b',');
    }
}

#[inline]
fn push_number(line: &mut Vec<u8>, number: u64) {
    if number < 10 {
        line.push(b'0' + number as u8);
    } else {
        line.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
}

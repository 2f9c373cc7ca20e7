//! What is kept of a round. It names agents by slot, never by label.

use std::time::Duration;

use super::{Decoder, Encoder};
use crate::rules::{Fault, FaultKind, MAX_COUNTERS, Score};

/// One opening, played once for each rotation of the agents.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Round {
    /// Its opening was used before and no luck entered it, so it is no new evidence.
    pub is_repeat: bool,
    pub games: Vec<GameRecord>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GameRecord {
    pub ending: Ending,
    pub plies: u32,
    pub opening_plies: u32,
    pub moves: String,
    pub seats: Vec<SeatRecord>,
    /// What the loser did, if the ending is a fault.
    pub fault: Option<Box<Fault>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    #[default]
    Rules,
    PlyLimit,
    Fault(FaultKind),
}

impl Ending {
    /// An ending's place here is its code in a log.
    const ALL: [Self; 5] = [
        Self::Rules,
        Self::PlyLimit,
        Self::Fault(FaultKind::Crash),
        Self::Fault(FaultKind::Timeout),
        Self::Fault(FaultKind::IllegalMove),
    ];

    #[inline]
    fn code(self) -> u32 {
        Self::ALL.iter().position(|&ending| ending == self).unwrap_or_default() as u32
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::PlyLimit => "ply_limit",
            Self::Fault(FaultKind::Crash) => "crash",
            Self::Fault(FaultKind::Timeout) => "timeout",
            Self::Fault(FaultKind::IllegalMove) => "illegal_move",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SeatRecord {
    /// Which of the match's agents sat here.
    pub slot: u8,
    pub score: Score,
    pub nodes: u64,
    /// The moves that the agent chose, which leaves out the opening and the dice.
    pub moves: u32,
    pub book_moves: u32,
    /// The moves that `nanos` covers. Agents that are quicker than the clock are timed only now and then.
    pub timed_moves: u32,
    pub nanos: u64,
    pub slowest_nanos: u64,
    pub counters: [Option<u32>; MAX_COUNTERS],
}

impl SeatRecord {
    /// Notes how long one move took.
    #[inline]
    pub fn add_time(&mut self, took: Duration) {
        let nanos = took.as_nanos() as u64;
        (self.timed_moves, self.nanos) = (self.timed_moves + 1, self.nanos + nanos);
        self.slowest_nanos = self.slowest_nanos.max(nanos);
    }
}

impl Round {
    pub fn encode(&self, counters: usize, buffer: &mut Vec<u8>) {
        Encoder::frame(buffer, |out| {
            let seats = self.games.first().map_or(0, |game| game.seats.len());
            out.numbers([usize::from(self.is_repeat), self.games.len(), seats, counters].map(|size| size as u64));
            for game in &self.games {
                out.numbers([game.ending.code(), game.plies, game.opening_plies].map(u64::from));
                out.text(&game.moves);
                if let Some(fault) = &game.fault {
                    [&fault.detail, &fault.stdout, &fault.stderr].into_iter().for_each(|text| out.text(text));
                }
                for seat in &game.seats {
                    out.numbers([seat.slot.into(), seat.moves, seat.book_moves, seat.timed_moves].map(u64::from));
                    out.numbers([seat.nodes, seat.nanos, seat.slowest_nanos]);
                    out.pair_of_bytes(seat.score.units());
                    seat.counters[..counters]
                        .iter()
                        .for_each(|count| out.number(count.map_or(0, |n| u64::from(n) + 1)));
                }
            }
        });
    }

    /// Overwrites this round, reusing its memory.
    pub fn decode(&mut self, payload: &[u8]) {
        let mut input = Decoder(payload);
        let [is_repeat, games, seats, counters] = input.numbers().map(|size| usize::from(size as u8));
        self.is_repeat = is_repeat != 0;
        self.games.resize_with(games, GameRecord::default);
        for game in &mut self.games {
            let [ending, plies, opening_plies] = input.numbers();
            game.ending = Ending::ALL.get(ending as usize).copied().unwrap_or_default();
            (game.plies, game.opening_plies) = (plies as u32, opening_plies as u32);
            input.text().clone_into(&mut game.moves);
            game.fault = None;
            if let Ending::Fault(kind) = game.ending {
                let [detail, stdout, stderr] = [(); 3].map(|()| input.text().into());
                game.fault = Some(Box::new(Fault { kind, detail, stdout, stderr }));
            }
            game.seats.resize_with(seats, SeatRecord::default);
            for seat in &mut game.seats {
                let [slot, moves, book_moves, timed_moves] = input.numbers().map(|number| number as u32);
                (seat.slot, seat.moves, seat.book_moves, seat.timed_moves) =
                    (slot as u8, moves, book_moves, timed_moves);
                [seat.nodes, seat.nanos, seat.slowest_nanos] = input.numbers();
                seat.score = Score::from_units(input.pair_of_bytes());
                seat.counters = Default::default();
                for count in seat.counters.iter_mut().take(counters) {
                    *count = input.number().checked_sub(1).map(|count| count as u32);
                }
            }
        }
    }

    /// The total over the round of the agent in `slot`, in units of [`Score`].
    pub fn units_of(&self, slot: usize) -> u32 {
        self.games.iter().map(|game| game.units_of(slot)).sum()
    }

    /// The share of the round that the agent in `slot` scored.
    pub fn score_of(&self, slot: usize) -> f64 {
        f64::from(self.units_of(slot)) / (f64::from(Score::UNITS) * self.games.len() as f64)
    }
}

impl GameRecord {
    /// The seats that the agent in `slot` held. It has several when it fills the table.
    pub fn seats_of(&self, slot: usize) -> impl Iterator<Item = &SeatRecord> {
        self.seats.iter().filter(move |seat| usize::from(seat.slot) == slot)
    }

    pub fn units_of(&self, slot: usize) -> u32 {
        self.seats_of(slot).map(|seat| u32::from(seat.score.units())).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::frames;

    #[test]
    fn a_round_reads_back_whole() {
        let mut counters = [None; MAX_COUNTERS];
        (counters[0], counters[2]) = (Some(0), Some(u32::MAX));
        let (moves, book_moves, timed_moves, nanos, slowest_nanos) = (3, 4, 5, 6, 7);
        let seat = SeatRecord {
            slot: 1,
            score: Score::DRAW,
            nodes: 1 << 40,
            moves,
            book_moves,
            timed_moves,
            nanos,
            slowest_nanos,
            counters,
        };
        let game = GameRecord {
            ending: Ending::PlyLimit,
            plies: 9,
            opening_plies: 2,
            moves: "a1".into(),
            seats: vec![seat; 2],
            fault: None,
        };
        let (kind, [detail, stdout, stderr]) = (FaultKind::Timeout, ["hung", "info", ""].map(String::from));
        let fault = Some(Box::new(Fault { kind, detail, stdout, stderr }));
        let forfeit = GameRecord { ending: Ending::Fault(kind), fault, ..game.clone() };
        let (round, mut buffer, mut read) =
            (Round { is_repeat: true, games: vec![forfeit, game] }, Vec::new(), Round::default());
        round.encode(3, &mut buffer);
        read.decode(frames(&buffer).next().unwrap().0);
        assert_eq!(read, round);
    }
}

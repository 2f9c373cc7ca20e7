//! Everything that is counted about one match.
//!
//! Counts of games cover all that were played. Estimates leave out repeats, and take the round as their unit.

use super::Match;
use crate::arena::{Ending, GameRecord, Round};
use crate::rules::{Score, mix};
use crate::stats::{Confidence, Estimate, Ratio, Sample};

/// How many points the chart of the running score has.
const TRACE_POINTS: u64 = 100;

/// Indexes the counts of wins, draws and losses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Result {
    Win,
    Draw,
    Loss,
}

#[derive(Clone, Default)]
pub(crate) struct AgentTally {
    /// Wins, draws and losses.
    pub results: [u64; 3],
    pub results_by_seat: Vec<[u64; 3]>,
    pub score: Sample,
    pub score_by_seat: Vec<Sample>,
    /// Games played, and the score's sample at that time.
    pub trace: Vec<(u64, Sample)>,
    pub win_plies: Ratio,
    pub nodes_a_move: Ratio,
    pub nanos_a_move: Ratio,
    pub slowest_nanos: u64,
    /// Games that it lost by a fault, as only an outside engine can.
    pub faults: u64,
    pub book_rate: Ratio,
    pub counters: Vec<Ratio>,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub rounds: u64,
    pub repeats: u64,
    pub games: u64,
    pub distinct_games: u64,
    pub distinct_rounds: u64,
    pub cut_off_games: u64,
    pub draws: Sample,
    pub plies: Ratio,
    /// By length in plies, the first agent's wins, draws and losses.
    pub lengths: Vec<[u64; 3]>,
    pub agents: Vec<AgentTally>,
    /// Equal for matches with the same moves and the same node counts.
    pub digest: u64,
    /// The first agent's score in each round, and whether the round is a repeat.
    round_scores: Vec<(f32, bool)>,
    game_hashes: Vec<u64>,
    round_hashes: Vec<u64>,
    planned_rounds: u64,
}

impl Tally {
    pub fn new(planned: &Match, rounds: u64) -> Self {
        let seats = planned.info().seats;
        let agent = AgentTally {
            results_by_seat: vec![[0; 3]; seats],
            score_by_seat: vec![Sample::default(); seats],
            counters: vec![Ratio::default(); planned.counters().len()],
            ..AgentTally::default()
        };
        Self {
            agents: vec![agent; planned.lineup.agents.len()],
            round_scores: Vec::with_capacity(rounds as usize),
            game_hashes: Vec::with_capacity((rounds * planned.games_a_round) as usize),
            round_hashes: Vec::with_capacity(rounds as usize),
            planned_rounds: rounds,
            ..Self::default()
        }
    }

    pub fn add(&mut self, round: &Round) {
        self.rounds += 1;
        self.repeats += u64::from(round.is_repeat);
        self.round_scores.push((round.score_of(0) as f32, round.is_repeat));
        let round_hash = round.games.iter().fold(0, |hash, game| mix(hash) ^ self.count_game(game));
        self.round_hashes.push(round_hash);
        if !round.is_repeat {
            let games = round.games.len() as f64;
            self.draws.add(round.games.iter().filter(|game| result_of(game, 0) == Result::Draw).count() as f64 / games);
            self.plies.add(round.games.iter().map(|game| f64::from(game.plies)).sum(), games);
            self.agents.iter_mut().enumerate().for_each(|(slot, agent)| agent.add_evidence(round, slot));
        }
        if self.rounds * TRACE_POINTS % self.planned_rounds < TRACE_POINTS {
            self.agents.iter_mut().for_each(|agent| agent.trace.push((self.games, agent.score.clone())));
        }
    }

    /// Gives the hash of its moves.
    fn count_game(&mut self, game: &GameRecord) -> u64 {
        self.games += 1;
        self.cut_off_games += u64::from(game.ending == Ending::PlyLimit);
        let hash = hash_of(game.moves.as_bytes());
        self.game_hashes.push(hash);
        self.digest = mix(self.digest ^ hash) ^ game.seats.iter().map(|seat| seat.nodes).sum::<u64>();
        self.lengths.resize(self.lengths.len().max(game.plies as usize + 1), [0; 3]);
        self.lengths[game.plies as usize][result_of(game, 0) as usize] += 1;
        for (slot, agent) in self.agents.iter_mut().enumerate() {
            agent.results[result_of(game, slot) as usize] += 1;
        }
        for (index, seat) in game.seats.iter().enumerate() {
            let agent = &mut self.agents[usize::from(seat.slot)];
            agent.results_by_seat[index][result(game, seat.score > Score::DRAW) as usize] += 1;
            agent.slowest_nanos = agent.slowest_nanos.max(seat.slowest_nanos);
            agent.faults += u64::from(game.fault.is_some() && seat.score == Score::LOSS);
        }
        hash
    }

    pub fn finished(mut self) -> Self {
        let distinct = |hashes: &mut Vec<u64>| {
            let mut hashes = std::mem::take(hashes);
            hashes.sort_unstable();
            hashes.dedup();
            hashes.len() as u64
        };
        (self.distinct_games, self.distinct_rounds) =
            (distinct(&mut self.game_hashes), distinct(&mut self.round_hashes));
        self
    }

    /// How much more the first agent scored here than in `other`, from their differences round by round.
    pub fn lead_over(&self, other: &Self, confidence: Confidence) -> Option<Estimate> {
        let pairs = self.round_scores.iter().zip(&other.round_scores).filter(|(ours, theirs)| !(ours.1 && theirs.1));
        Sample::difference(pairs.map(|(ours, theirs)| f64::from(ours.0) - f64::from(theirs.0)), confidence)
    }
}

impl AgentTally {
    fn add_evidence(&mut self, round: &Round, slot: usize) {
        self.score.add(round.score_of(slot));
        let held = || round.games.iter().flat_map(|game| game.seats_of(slot));
        let (mut moves, mut nodes, mut book_moves, mut timed_moves, mut nanos) = (0, 0, 0, 0, 0);
        for seat in held() {
            (moves, nodes, book_moves) = (moves + seat.moves, nodes + seat.nodes, book_moves + seat.book_moves);
            (timed_moves, nanos) = (timed_moves + seat.timed_moves, nanos + seat.nanos);
        }
        self.nodes_a_move.add(nodes as f64, moves.into());
        self.book_rate.add(book_moves.into(), moves.into());
        self.nanos_a_move.add(nanos as f64, timed_moves.into());
        let won =
            round.games.iter().filter(|game| result_of(game, slot) == Result::Win).map(|game| f64::from(game.plies));
        add_all(&mut self.win_plies, won);
        for (index, counter) in self.counters.iter_mut().enumerate() {
            add_all(counter, held().filter_map(|seat| seat.counters[index]).map(f64::from));
        }
        for (index, sample) in self.score_by_seat.iter_mut().enumerate() {
            let here = round.games.iter().map(|game| &game.seats[index]).filter(|seat| usize::from(seat.slot) == slot);
            let (total, games) = sum_and_count(here.map(|seat| seat.score.fraction()));
            if games > 0.0 {
                sample.add(total / games);
            }
        }
    }
}

fn sum_and_count(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0))
}

fn add_all(ratio: &mut Ratio, values: impl Iterator<Item = f64>) {
    let (sum, count) = sum_and_count(values);
    ratio.add(sum, count);
}

fn result_of(game: &GameRecord, slot: usize) -> Result {
    result(game, game.seats_of(slot).any(|seat| seat.score > Score::DRAW))
}

/// A game that no seat won is a draw, except in a solitaire.
fn result(game: &GameRecord, has_won: bool) -> Result {
    match has_won {
        true => Result::Win,
        false if game.seats.len() > 1 && game.seats.iter().all(|seat| seat.score <= Score::DRAW) => Result::Draw,
        false => Result::Loss,
    }
}

fn hash_of(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks::<8>();
    let start = rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte));
    mix(words.iter().fold(start, |hash, word| mix(hash) ^ u64::from_le_bytes(*word)))
}

//! Everything that is counted about one match.
//!
//! Counts of games cover all that were played. Estimates leave out repeats, and take the round as their unit.

use std::ops::Range;

use super::Match;
use crate::arena::{Ending, GameRecord, Round};
use crate::rules::{MAX_SEATS, Score, mix};
use crate::stats::{Confidence, Estimate, Ratio, Sample};

/// How many points the chart of the running score has.
const TRACE_POINTS: u64 = 100;

/// Fewer hashes than this are not worth sorting on two threads.
const LEAST_SHARED_SORT: usize = 1 << 16;

/// Who won a game, if anyone did.
#[derive(Clone, Copy)]
struct Verdict {
    /// A bit for the slot whose seat scored more than half.
    winners: u32,
    /// No seat won, and it is not a solitaire.
    is_draw: bool,
}

impl Verdict {
    fn of(game: &GameRecord) -> Self {
        let winners = game.seats.iter().fold(0, |slots, seat| slots | u32::from(seat.score > Score::DRAW) << seat.slot);
        Self { winners, is_draw: (winners == 0) & (game.seats.len() > 1) }
    }

    fn is_won_by(self, slot: usize) -> bool {
        self.winners >> slot & 1 != 0
    }

    /// An index into the counts of wins, draws and losses. It is a sum, since a branch could not be predicted.
    fn result(self, has_won: bool) -> usize {
        2 * usize::from(!has_won) - usize::from(self.is_draw)
    }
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
    /// How many rounds of the match come before these, and how many it has in all.
    earlier_rounds: u64,
    planned_rounds: u64,
}

impl Tally {
    /// With room for the rounds in `stretch`, of the `planned_rounds` that count.
    pub fn new(planned: &Match, stretch: Range<u64>, planned_rounds: u64) -> Self {
        let (seats, rounds) = (planned.info().seats, stretch.end - stretch.start);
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
            earlier_rounds: stretch.start,
            planned_rounds,
            ..Self::default()
        }
    }

    pub fn add(&mut self, round: &Round) {
        self.rounds += 1;
        self.repeats += u64::from(round.is_repeat);
        self.round_scores.push((round.score_of(0) as f32, round.is_repeat));
        let round_hash = round.games.iter().fold(0, |hash, game| mix(hash) ^ self.count_game(game));
        self.round_hashes.push(round_hash);
        let number = self.earlier_rounds + self.rounds;
        let nodes = round.games.iter().flat_map(|game| &game.seats).map(|seat| seat.nodes).sum::<u64>();
        self.digest ^= mix(mix(round_hash ^ number) ^ nodes);
        if !round.is_repeat {
            let games = round.games.len() as f64;
            self.draws.add(round.games.iter().filter(|game| Verdict::of(game).is_draw).count() as f64 / games);
            self.plies.add(round.games.iter().map(|game| f64::from(game.plies)).sum(), games);
            self.agents.iter_mut().enumerate().for_each(|(slot, agent)| agent.add_evidence(round, slot));
        }
        if number * TRACE_POINTS % self.planned_rounds < TRACE_POINTS {
            self.agents.iter_mut().for_each(|agent| agent.trace.push((self.games, agent.score.clone())));
        }
    }

    /// Gives the hash of its moves.
    fn count_game(&mut self, game: &GameRecord) -> u64 {
        self.games += 1;
        self.cut_off_games += u64::from(game.ending == Ending::PlyLimit);
        let hash = hash_of(game.moves.as_bytes());
        self.game_hashes.push(hash);
        let verdict = Verdict::of(game);
        self.lengths.resize(self.lengths.len().max(game.plies as usize + 1), [0; 3]);
        self.lengths[game.plies as usize][verdict.result(verdict.is_won_by(0))] += 1;
        for (slot, agent) in self.agents.iter_mut().enumerate() {
            agent.results[verdict.result(verdict.is_won_by(slot))] += 1;
        }
        for (index, seat) in game.seats.iter().enumerate() {
            let agent = &mut self.agents[usize::from(seat.slot)];
            agent.results_by_seat[index][verdict.result(seat.score > Score::DRAW)] += 1;
            agent.slowest_nanos = agent.slowest_nanos.max(seat.slowest_nanos);
            agent.faults += u64::from(game.fault.is_some() && seat.score == Score::LOSS);
        }
        hash
    }

    /// Adds the rounds that follow these.
    pub fn append(&mut self, later: Self) {
        self.agents.iter_mut().zip(later.agents).for_each(|(agent, later)| agent.append(later, self.games));
        self.rounds += later.rounds;
        self.repeats += later.repeats;
        self.games += later.games;
        self.cut_off_games += later.cut_off_games;
        self.draws.merge(&later.draws);
        self.plies.merge(&later.plies);
        self.lengths.resize(self.lengths.len().max(later.lengths.len()), [0; 3]);
        add_counts(self.lengths.as_flattened_mut(), later.lengths.as_flattened());
        self.digest ^= later.digest;
        self.round_scores.extend(later.round_scores);
        self.game_hashes.extend(later.game_hashes);
        self.round_hashes.extend(later.round_hashes);
    }

    /// It uses the threads of the pool that calls it.
    pub fn finished(mut self) -> Self {
        let distinct = |hashes: &mut Vec<u64>| {
            let mut hashes = std::mem::take(hashes);
            sort_together(&mut hashes);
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
    fn append(&mut self, later: Self, earlier_games: u64) {
        for (games, mut score) in later.trace {
            score.merge(&self.score);
            self.trace.push((earlier_games + games, score));
        }
        add_counts(&mut self.results, &later.results);
        add_counts(self.results_by_seat.as_flattened_mut(), later.results_by_seat.as_flattened());
        self.score.merge(&later.score);
        self.score_by_seat.iter_mut().zip(&later.score_by_seat).for_each(|(sample, later)| sample.merge(later));
        self.win_plies.merge(&later.win_plies);
        self.nodes_a_move.merge(&later.nodes_a_move);
        self.nanos_a_move.merge(&later.nanos_a_move);
        self.slowest_nanos = self.slowest_nanos.max(later.slowest_nanos);
        self.faults += later.faults;
        self.book_rate.merge(&later.book_rate);
        self.counters.iter_mut().zip(&later.counters).for_each(|(counter, later)| counter.merge(later));
    }

    fn add_evidence(&mut self, round: &Round, slot: usize) {
        let held = || round.games.iter().flat_map(|game| game.seats_of(slot));
        let (mut moves, mut nodes, mut book_moves, mut timed_moves, mut nanos) = (0, 0, 0, 0, 0);
        let (mut wins, mut win_plies, mut units_by_seat, mut games_by_seat) = (0, 0, [0; MAX_SEATS], [0; MAX_SEATS]);
        for game in &round.games {
            for (index, seat) in game.seats.iter().enumerate().filter(|(_, seat)| usize::from(seat.slot) == slot) {
                (moves, nodes, book_moves) = (moves + seat.moves, nodes + seat.nodes, book_moves + seat.book_moves);
                (timed_moves, nanos) = (timed_moves + seat.timed_moves, nanos + seat.nanos);
                let won = u32::from(seat.score > Score::DRAW);
                (wins, win_plies) = (wins + won, win_plies + won * game.plies);
                units_by_seat[index] += u32::from(seat.score.units());
                games_by_seat[index] += 1;
            }
        }
        let mean = |units: u32, games: u32| f64::from(units) / f64::from(u32::from(Score::UNITS) * games);
        self.score.add(mean(units_by_seat.iter().sum(), round.games.len() as u32));
        self.nodes_a_move.add(nodes as f64, moves.into());
        self.book_rate.add(book_moves.into(), moves.into());
        self.nanos_a_move.add(nanos as f64, timed_moves.into());
        self.win_plies.add(win_plies.into(), wins.into());
        for (index, counter) in self.counters.iter_mut().enumerate() {
            add_all(counter, held().filter_map(|seat| seat.counters[index]).map(f64::from));
        }
        for (index, sample) in self.score_by_seat.iter_mut().enumerate().filter(|&(index, _)| games_by_seat[index] > 0)
        {
            sample.add(mean(units_by_seat[index], games_by_seat[index]));
        }
    }
}

fn add_all(ratio: &mut Ratio, values: impl Iterator<Item = f64>) {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    ratio.add(sum, count);
}

fn add_counts(counts: &mut [u64], more: &[u64]) {
    counts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
}

/// The standard sort of each part is quicker than rayon's own of the whole.
fn sort_together(hashes: &mut [u64]) {
    if hashes.len() < LEAST_SHARED_SORT || rayon::current_num_threads() == 1 {
        return hashes.sort_unstable();
    }
    let (low, _, high) = hashes.select_nth_unstable(hashes.len() / 2);
    rayon::join(|| sort_together(low), || sort_together(high));
}

fn hash_of(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks::<8>();
    // The last word may overlap the one before it, which the length tells apart.
    let short = || rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let start = mix(bytes.len() as u64) ^ bytes.last_chunk().map_or_else(short, |word| u64::from_le_bytes(*word));
    mix(words.iter().fold(start, |hash, word| mix(hash) ^ u64::from_le_bytes(*word)))
}

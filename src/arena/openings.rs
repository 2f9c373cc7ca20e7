//! The openings of a study. Round r has the same one in every match.

use std::any::Any;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::streams::Stream;
use crate::input::{Error, Input, MoveLists, Result};
use crate::rules::{Game, Rng, Stop, Turn, line_text, mirrored_lines, parse_line, winning_move};

/// Random openings have run out after this many draws in a row that give nothing new.
const PATIENCE: u32 = 1_000;

#[derive(Clone, Debug)]
pub(crate) enum OpeningRule {
    Random { plies: u32 },
    File(Input),
}

impl std::fmt::Display for OpeningRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Random { plies: 0 } => f.write_str("no random openings"),
            Self::Random { plies } => write!(f, "{plies}-ply random openings"),
            Self::File(path) => write!(f, "openings from {path}"),
        }
    }
}

/// An [`Openings`] of some game, which the matches of a study share.
#[derive(Clone)]
pub(crate) struct SharedOpenings {
    pub(super) openings: Arc<dyn Any + Send + Sync>,
    /// The same for the same openings, however their file was saved.
    pub fingerprint: String,
}

/// One round's opening as text, and whether an earlier round started from the same position.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Opening(String, bool);

pub(super) struct Openings<G: Game>(Mutex<List<G>>);

/// Drawn as they are needed, so that a study of a billion games starts at once.
struct List<G: Game> {
    lines: Lines<G::Move>,
    /// The round of the first line. It is 0 but on a cluster's worker, which is given only the lines that it needs.
    first_round: u64,
    seen: HashSet<u64>,
    /// `None` once the list is complete.
    source: Option<(u32, Rng)>,
}

/// Move lists end to end, each marked if it reaches a position that an earlier round started from.
pub(super) struct Lines<M> {
    moves: Vec<M>,
    ends: Vec<usize>,
    are_reused: Vec<bool>,
}

impl<M: Copy> Lines<M> {
    pub fn new() -> Self {
        Self { moves: Vec::new(), ends: Vec::new(), are_reused: Vec::new() }
    }

    fn push(&mut self, line: &[M], is_reused: bool) {
        self.moves.extend_from_slice(line);
        self.ends.push(self.moves.len());
        self.are_reused.push(is_reused);
    }

    pub fn get(&self, index: usize) -> (&[M], bool) {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        (&self.moves[start..self.ends[index]], self.are_reused[index])
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }
}

impl<G: Game> Openings<G> {
    pub fn share(game: &G, rule: &OpeningRule, seed: u64) -> Result<SharedOpenings> {
        let mut list = List::<G>::from_round(0);
        let fingerprint = match *rule {
            OpeningRule::Random { plies: 0 } => {
                list.lines.push(&[], false);
                "0 plies".into()
            }
            OpeningRule::Random { plies } => {
                list.source = Some((plies, Rng::derived(&[seed, Stream::Openings as u64])));
                list.draw_one(game);
                if list.lines.len() == 0 {
                    let message = format!("found no {plies}-ply opening of {} that leaves the game undecided", G::NAME);
                    return Err(Error::bad_input(message).with_help("lower --opening-plies"));
                }
                format!("{plies} plies")
            }
            OpeningRule::File(ref path) => list.read(game, path)?,
        };
        Ok(SharedOpenings { openings: Arc::new(Self(Mutex::new(list))), fingerprint })
    }

    pub fn of(shared: &SharedOpenings) -> Result<Arc<Self>> {
        shared.openings.clone().downcast().map_err(|_| Error::failed("the openings are for another game"))
    }

    /// The openings of `rounds`, for another process to [`Self::read_back`].
    pub fn write(&self, game: &G, rounds: Range<u64>, stop: &Stop) -> Result<Vec<Opening>> {
        let mut batch = Lines::new();
        self.fetch(game, rounds, stop, &mut batch);
        stop.check()?;
        let lines = (0..batch.len()).map(|index| batch.get(index));
        Ok(lines.map(|(line, is_reused)| Opening(line_text(game, line), is_reused)).collect())
    }

    /// Openings that serve only the rounds that were written, which start at `first_round`.
    pub fn read_back(game: &G, first_round: u64, written: &[Opening]) -> Result<SharedOpenings> {
        let mut list = List::<G>::from_round(first_round);
        for Opening(text, is_reused) in written {
            list.lines.push(&parse_line(game, &text.as_str().into(), &mut Rng::new(0))?.0, *is_reused);
        }
        Ok(SharedOpenings { openings: Arc::new(Self(Mutex::new(list))), fingerprint: String::new() })
    }

    /// Replaces `batch` with the openings of `rounds`, counted from 0. It comes up short only if stopped.
    pub fn fetch(&self, game: &G, rounds: Range<u64>, stop: &Stop, batch: &mut Lines<G::Move>) {
        let mut list = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        batch.moves.clear();
        batch.ends.clear();
        batch.are_reused.clear();
        while list.source.is_some() && (list.lines.len() as u64) < rounds.end {
            if stop.is_raised() {
                return;
            }
            list.draw_one(game);
        }
        let count = list.lines.len() as u64;
        for index in rounds.map(|round| round - list.first_round) {
            let (line, is_reused) = list.lines.get((index % count) as usize);
            batch.push(line, is_reused || index >= count);
        }
    }
}

impl<G: Game> List<G> {
    fn from_round(first_round: u64) -> Self {
        Self { lines: Lines::new(), first_round, seen: HashSet::new(), source: None }
    }

    fn draw_one(&mut self, game: &G) {
        let Some((plies, rng)) = &mut self.source else { return };
        let (mut line, mut moves) = (Vec::new(), Vec::new());
        for _ in 0..PATIENCE {
            if random_line(game, *plies, rng, &mut line, &mut moves) && self.seen.insert(position_class(game, &line)) {
                return self.lines.push(&line, false);
            }
        }
        (self.source, self.seen) = (None, HashSet::new());
    }

    /// Gives the file's fingerprint.
    fn read(&mut self, game: &G, path: &Input) -> Result<String> {
        let (parse, mut digest) = (|typed: &Input| parse_line(game, typed, &mut Rng::new(0)), blake3::Hasher::new());
        MoveLists::open(path, |line| parse(line).is_ok())?.each("openings", |typed| {
            let (line, state) = parse(&typed)?;
            if let Turn::Over(_) = game.turn(&state) {
                return Err(typed.error("this opening ends the game"));
            }
            self.lines.push(&line, !self.seen.insert(position_class(game, &line)));
            digest.update(line_text(game, &line).as_bytes()).update(b"\n");
            Ok(())
        })?;
        Ok(format!("file {}", digest.finalize()))
    }
}

/// Fills `line` with random moves. False if they end the game or leave a win on the move.
fn random_line<G: Game>(
    game: &G,
    plies: u32,
    rng: &mut Rng,
    line: &mut Vec<G::Move>,
    moves: &mut Vec<G::Move>,
) -> bool {
    let mut state = game.start(&mut Rng::new(0));
    line.clear();
    for _ in 0..plies {
        opening_choices(game, &state, moves);
        let mv = rng.pick(moves);
        game.play(&mut state, mv);
        line.push(mv);
        if let Turn::Over(_) = game.turn(&state) {
            return false;
        }
    }
    winning_move(game, &state, moves).is_none()
}

/// Replaces `moves` with those that a random opening may play.
pub(super) fn opening_choices<G: Game>(game: &G, state: &G::State, moves: &mut Vec<G::Move>) {
    moves.clear();
    game.opening_moves(state, moves);
    if moves.is_empty() {
        game.moves(G::view(state), moves);
    }
}

/// Equal for lines that reach the same position or mirror images of it. Without keys, only mirrored lines are equal.
pub(super) fn position_class<G: Game>(game: &G, line: &[G::Move]) -> u64 {
    let key_of = |image: Vec<G::Move>| {
        let mut state = game.start(&mut Rng::new(0));
        image.iter().for_each(|&mv| game.play(&mut state, mv));
        game.key(&state).unwrap_or_else(|| {
            let mut hasher = DefaultHasher::new();
            line_text(game, &image).hash(&mut hasher);
            hasher.finish()
        })
    };
    mirrored_lines(game, line).map(key_of).min().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::connect4::Connect4;
    use crate::games::tictactoe::TicTacToe;

    fn fetch<G: Game>(game: &G, plies: u32, rounds: Range<u64>) -> Lines<G::Move> {
        let shared = Openings::share(game, &OpeningRule::Random { plies }, 1).unwrap();
        let mut batch = Lines::new();
        shared.openings.downcast_ref::<Openings<G>>().unwrap().fetch(game, rounds, &Stop::new(), &mut batch);
        batch
    }

    #[test]
    fn mirror_images_count_once_and_the_list_then_repeats_in_order() {
        let batch = fetch(&TicTacToe, 2, 0..30);
        for round in 0..30 {
            assert_eq!(batch.get(round), (batch.get(round % 12).0, round >= 12));
        }
    }

    #[test]
    fn a_round_has_its_opening_whatever_else_is_fetched() {
        assert_eq!(fetch(&Connect4, 8, 0..100).get(70), fetch(&Connect4, 8, 70..71).get(0));
    }

    #[test]
    fn no_opening_leaves_a_win_on_the_move() {
        let batch = fetch(&Connect4, 12, 0..500);
        for round in 0..500 {
            let board = crate::testing::position(&Connect4, &line_text(&Connect4, batch.get(round).0));
            assert_eq!(winning_move(&Connect4, &board, &mut Vec::new()), None);
        }
    }

    #[test]
    fn finding_no_opening_is_an_error() {
        let error = Openings::share(&TicTacToe, &OpeningRule::Random { plies: 9 }, 1).err().unwrap();
        assert!(error.message().contains("no 9-ply opening"));
    }
}

//! A list of openings, which the rounds cycle through in order.

use std::collections::{HashMap, HashSet};

use super::random::every_opening;
use super::rule::{OpeningOrder, OpeningSubset};
use crate::base::{Input, Result};
use crate::input::{MoveLists, with_start};
use crate::referee::Stream;
use crate::rules::{Game, Position, Rng, Turn, line_text, mirrored_lines, position_class};
use crate::stats::Origin;

/// Random openings are listed if there are at most this many. With more, repeats are rare, so each round generates its
/// own.
const MAX_LISTED: usize = 10_000;

pub(super) struct OpeningList<M> {
    /// The round of the first line. It is 0 except on a cluster's worker, which is given only the lines that it needs.
    pub first_round: u64,
    pub lines: Vec<Line<M>>,
}

pub(super) struct Line<M> {
    /// Empty for the game's own start.
    pub start: Box<str>,
    pub moves: Vec<M>,
    pub origin: Origin,
}

impl<M: Copy> Line<M> {
    pub fn of<G: Game<Move = M>>(position: Position<G>, origin: Origin) -> Self {
        Self { start: position.start.into(), moves: position.moves, origin }
    }
}

impl<M: Copy> OpeningList<M> {
    /// Every even opening of this many `plies`, unless there are too many. They are shuffled, so that each position is
    /// equally likely in any round, and the expected result does not depend on the number of rounds.
    pub fn of_all<G: Game<Move = M>>(game: &G, plies: u32, seed: u64, is_even: &dyn Fn(&[M]) -> bool) -> Option<Self> {
        let (even, uneven): (Vec<_>, Vec<_>) =
            every_opening(game, plies, MAX_LISTED)?.into_iter().partition(|line| is_even(line));
        let mut lines = if even.is_empty() { uneven } else { even };
        let mut rng = Rng::derived(&[seed, Stream::Openings as u64]);
        let count = lines.len();
        rng.shuffle_front(&mut lines, count);
        let numbered = lines.iter().zip(1..).filter_map(|(line, opening)| {
            let mirrored = mirrored_lines(game, line).nth(rng.below(game.symmetries()))?;
            Some(Line { start: "".into(), moves: mirrored, origin: Origin { opening, ..Origin::default() } })
        });
        Some(Self { first_round: 0, lines: numbered.collect() })
    }

    /// Lines that reach the same position, or mirror images of it, get the same number.
    pub fn read<G: Game<Move = M>>(game: &G, path: &Input, part: OpeningSubset, order: OpeningOrder) -> Result<Self> {
        let parse = |typed: &Input| Position::parse(game, typed);
        let mut lines = Vec::new();
        let mut numbers = HashMap::new();
        MoveLists::open(path, |line| parse(line).is_ok())?.each("openings", G::COMPACT_MOVES, |typed| {
            let position = parse(&typed)?;
            if let Turn::Over(_) = game.turn(&position.state) {
                return Err(typed.error("this opening ends the game"));
            }
            let next = numbers.len() as u32 + 1;
            let opening = *numbers.entry(position.class(game)).or_insert(next);
            lines.push(Line::of(position, Origin { opening, ..Origin::default() }));
            Ok(())
        })?;
        // Checks whether the file holds every opening of its length. Earlier plies rarely have many more positions than
        // the last.
        let plies = lines[0].moves.len();
        let has_all = lines.iter().all(|line| line.moves.len() == plies && line.start.is_empty())
            && every_opening(game, plies as u32, 2 * numbers.len())
                .is_some_and(|all| all.iter().all(|line| numbers.contains_key(&position_class(game, line))));
        if let Some(seed) = order.shuffle_seed {
            Rng::derived(&[seed, Stream::Openings as u64]).shuffle(&mut lines);
        }
        if order.skipped >= lines.len() {
            return Err(path.error(format!("--opening-start is past the {} openings of {path}", lines.len())));
        }
        lines.rotate_left(order.skipped);
        let mut list = Self { first_round: 0, lines };
        if numbers.len() > 1 && !has_all {
            list.lines.iter_mut().for_each(|line| line.origin.is_cluster = true);
            list.keep(part, numbers.len());
        }
        Ok(list)
    }

    fn keep(&mut self, part: OpeningSubset, openings: usize) {
        let (OpeningSubset::Training(seed) | OpeningSubset::HeldOut(seed)) = part else { return };
        let mut numbers: Vec<u32> = (1..=openings as u32).collect();
        Rng::derived(&[seed, Stream::HeldOut as u64]).shuffle_front(&mut numbers, openings.div_ceil(3));
        let held_out: HashSet<u32> = numbers.into_iter().take(openings.div_ceil(3)).collect();
        self.lines.retain(|line| held_out.contains(&line.origin.opening) == (part == OpeningSubset::HeldOut(seed)));
    }

    /// The same for the same openings, however their file was saved.
    pub fn fingerprint<G: Game<Move = M>>(&self, game: &G) -> String {
        let mut digest = blake3::Hasher::new();
        for Line { start, moves, origin } in &self.lines {
            let text = with_start(start, &line_text(game, moves));
            digest.update(format!("{text} {} {}\n", origin.opening, origin.is_cluster).as_bytes());
        }
        format!("file {}", digest.finalize())
    }

    /// The number of rounds before an opening is first used again.
    pub fn distinct_rounds(&self) -> u64 {
        let mut seen = HashSet::new();
        self.lines.iter().take_while(|line| seen.insert(line.origin.opening)).count() as u64
    }

    pub fn get(&self, round: u64) -> &Line<M> {
        &self.lines[((round - self.first_round) % self.lines.len() as u64) as usize]
    }
}

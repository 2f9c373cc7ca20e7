//! The openings of a study. A given round has the same opening in every match.

mod balance;
mod list;
mod random;
mod rule;

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use self::balance::Balance;
use self::list::{Line, OpeningList};
pub(crate) use self::random::{opening_choices, random_plies};
pub(crate) use self::rule::{BookReach, LaterPlies, OpeningOrder, OpeningRule, OpeningSubset};
use super::{PlayerFactory, Stream};
use crate::base::{Error, Result, Stop};
use crate::input::with_start;
use crate::rules::{Game, Position, Rng, line_text, state_after};
use crate::stats::Origin;

/// An [`Openings`] of some game, which the matches of a study share.
#[derive(Clone)]
pub(crate) struct SharedOpenings {
    openings: Arc<dyn Any + Send + Sync>,
    /// The same for the same openings, however their file was saved.
    pub fingerprint: String,
    /// A lower bound on the number of rounds before an opening is used again.
    pub distinct_rounds: u64,
    /// Every round starts from the same position, and has no random ply.
    pub is_single: bool,
    /// Some rounds begin at a given position.
    pub has_starts: bool,
}

/// One round's opening, as it is sent to another process.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Opening {
    moves: String,
    number: u32,
    is_cluster: bool,
    later_plies: Option<LaterPlies>,
}

pub(crate) struct Openings<G: Game> {
    plies: u32,
    seed: u64,
    /// `None` if each round generates its own opening. Built on first use, since a study may have nothing left to play.
    list: OnceLock<Option<OpeningList<G::Move>>>,
    pub later_plies: Option<LaterPlies>,
    balance: Option<Balance<G>>,
}

impl<G: Game> Openings<G> {
    /// Balanced openings need a `judge`.
    pub fn share(game: &G, rule: &OpeningRule, seed: u64, judge: Option<PlayerFactory<G>>) -> Result<SharedOpenings> {
        let (plies, later_plies) = match *rule.unfiltered() {
            OpeningRule::Balanced(_) => return Err(Error::failed("the openings are balanced twice")),
            OpeningRule::Random { plies } => (plies, None),
            OpeningRule::AroundBook { plies, later } => (plies, Some(later)),
            OpeningRule::File(ref path, part, order) => {
                let list = OpeningList::read(game, path, part, order)?;
                return Ok(SharedOpenings {
                    is_single: list.lines.iter().all(|line| line.origin.opening == list.lines[0].origin.opening),
                    has_starts: list.lines.iter().any(|line| !line.start.is_empty()),
                    fingerprint: list.fingerprint(game),
                    distinct_rounds: list.distinct_rounds(),
                    openings: Self::listed(list, None),
                });
            }
        };
        if plies > 0 && random_plies(game, &state_after(game, &[]), plies, &mut Rng::new(0)).is_empty() {
            let message = format!("found no {plies}-ply opening of {} that leaves the game undecided", G::NAME);
            return Err(Error::bad_input(message).with_help("lower --opening-plies"));
        }
        if judge.is_some() && plies == 0 {
            let error = Error::bad_input("these games start with no random plies, so there are no openings to balance");
            return Err(error.with_help("add --opening-plies"));
        }
        let balance = judge.map(|judge| Balance::new(judge, plies));
        Ok(SharedOpenings {
            openings: Arc::new(Self { plies, seed, list: OnceLock::new(), later_plies, balance }),
            fingerprint: rule.to_string(),
            distinct_rounds: 0,
            is_single: plies == 0 && later_plies.is_none(),
            has_starts: false,
        })
    }

    fn listed(list: OpeningList<G::Move>, later_plies: Option<LaterPlies>) -> Arc<Self> {
        Arc::new(Self { plies: 0, seed: 0, list: Some(list).into(), later_plies, balance: None })
    }

    pub fn of(shared: &SharedOpenings) -> Result<Arc<Self>> {
        shared.openings.clone().downcast().map_err(|_| Error::failed("the openings are for another game"))
    }

    /// The openings of `rounds`, for another process to [`Self::read_back`].
    pub fn write(&self, game: &G, rounds: Range<u64>, stop: &Stop) -> Result<Vec<Opening>> {
        let mut line = Vec::new();
        let mut scratch = Vec::new();
        let written = rounds.map(|round| {
            stop.check()?;
            let Origin { opening, is_cluster, .. } = self.fetch(game, round, &mut line, &mut scratch);
            let moves = with_start(self.start_of(round), &line_text(game, &line));
            Ok(Opening { moves, number: opening, is_cluster, later_plies: self.later_plies })
        });
        written.collect()
    }

    /// Openings that serve only the rounds that were written, which start at `first_round`.
    pub fn read_back(game: &G, first_round: u64, written: &[Opening]) -> Result<SharedOpenings> {
        let read = |opening: &Opening| {
            let position = Position::parse(game, &opening.moves.as_str().into())?;
            Ok(Line::of(
                position,
                Origin { opening: opening.number, is_cluster: opening.is_cluster, ..Origin::default() },
            ))
        };
        let list = OpeningList { first_round, lines: written.iter().map(read).collect::<Result<_>>()? };
        let openings = Self::listed(list, written.first().and_then(|opening| opening.later_plies));
        Ok(SharedOpenings {
            openings,
            fingerprint: String::new(),
            distinct_rounds: 0,
            is_single: false,
            has_starts: false,
        })
    }

    /// The position from which the opening of `round` is played. It is empty for the game's own start.
    #[inline]
    pub fn start_of(&self, round: u64) -> &str {
        G::START_FORM.and(self.list.get()).and_then(Option::as_ref).map_or("", |list| &list.get(round).start)
    }

    /// Does now what the first [`Self::fetch`] would. Judging the balance of a whole list can take seconds.
    pub fn prepare(&self, game: &G) {
        self.list(game);
    }

    /// Lists the openings on the first call, if they are few enough.
    #[inline]
    fn list(&self, game: &G) -> Option<&OpeningList<G::Move>> {
        let of_all = || OpeningList::of_all(game, self.plies, self.seed, &|line| self.is_even(game, line));
        self.list.get_or_init(of_all).as_ref()
    }

    fn is_even(&self, game: &G, line: &[G::Move]) -> bool {
        self.balance.as_ref().is_none_or(|balance| balance.is_even(game, line))
    }

    /// Replaces `line` with the opening of `round`, counted from 0.
    #[inline]
    pub fn fetch(&self, game: &G, round: u64, line: &mut Vec<G::Move>, scratch: &mut Vec<G::Move>) -> Origin {
        if let Some(list) = self.list(game) {
            let listed = list.get(round);
            line.clone_from(&listed.moves);
            return listed.origin;
        }
        // `share` has found that such a line exists.
        let mut rng = Rng::derived(&[self.seed, Stream::Openings as u64, round]);
        // At least a tenth of the lines are even, unless nearly all are lost by force.
        for _ in 0..100 {
            while !random::try_line(game, state_after(game, &[]), self.plies, &mut rng, line, scratch) {}
            if self.is_even(game, line) {
                break;
            }
        }
        Origin::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::connect4::Connect4;
    use crate::games::tictactoe::TicTacToe;
    use crate::rules::{position_class, winning_move};

    fn fetch<G: Game>(game: &G, plies: u32, seed: u64, rounds: Range<u64>) -> Vec<Vec<G::Move>> {
        let shared = Openings::share(game, &OpeningRule::Random { plies }, seed, None).unwrap();
        let openings = Openings::<G>::of(&shared).unwrap();
        let line = |round| {
            let mut line = Vec::new();
            openings.fetch(game, round, &mut line, &mut Vec::new());
            line
        };
        rounds.map(line).collect()
    }

    #[test]
    fn mirror_images_count_once_and_the_list_then_repeats_in_order() {
        let lines = fetch(&TicTacToe, 2, 1, 0..30);
        let classes: std::collections::HashSet<u64> =
            lines.iter().map(|line| position_class(&TicTacToe, line)).collect();
        assert_eq!((classes.len(), &lines[..18]), (12, &lines[12..]));
    }

    /// Random moves reach some of these positions twice as often as others.
    #[test]
    fn each_listed_position_is_as_likely_in_the_first_round_as_any_other() {
        let mut counts = std::collections::HashMap::<u64, u32>::new();
        for seed in 0..2_400 {
            *counts.entry(position_class(&TicTacToe, &fetch(&TicTacToe, 2, seed, 0..1)[0])).or_default() += 1;
        }
        assert!(counts.len() == 12 && counts.values().all(|count| (160..=240).contains(count)), "{counts:?}");
    }

    #[test]
    fn a_round_has_its_opening_whatever_else_is_fetched() {
        assert_eq!(fetch(&Connect4, 8, 1, 0..100)[70], fetch(&Connect4, 8, 1, 70..71)[0]);
    }

    #[test]
    fn no_opening_leaves_a_win_on_the_move() {
        for line in [6, 12].into_iter().flat_map(|plies| fetch(&Connect4, plies, 1, 0..2_000)) {
            assert_eq!(winning_move(&Connect4, &state_after(&Connect4, &line), &mut Vec::new()), None);
        }
    }

    #[test]
    fn finding_no_opening_is_an_error() {
        let error = Openings::share(&TicTacToe, &OpeningRule::Random { plies: 9 }, 1, None).err().unwrap();
        assert!(error.message().contains("no 9-ply opening"));
    }
}

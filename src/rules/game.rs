//! The [`Game`] trait.

use std::fmt::Debug;

use super::{
    AgentKind, Counter, Counters, Evaluation, Feature, MAX_FEATURES, Outcome, Overlay, PLY_LIMIT, Picture, Point,
    Pruner, PruningRule, Rng, Seat, SolverKind, Turn, WeightSet, Weights,
};
use crate::base::Result;
use crate::spec::{Setting, Settings};

/// The rules of a game. The value holds its settings and lookup tables; positions are [`Game::State`].
///
/// Only the methods without a default are required. Features enable the search agents and tuners, a key enables
/// transposition tables and books, and most other methods add speed. [`check_conformance`](crate::check_conformance)
/// tests the contracts stated here.
///
/// Search calls these methods at every node, so they should not allocate.
pub trait Game: Sized + Send + Sync + 'static {
    /// The name that users type.
    const NAME: &'static str;
    /// The name in titles.
    const TITLE: &'static str;
    /// One line for `list`.
    const ABOUT: &'static str;
    /// Whether every move is one character, so that a move list needs no spaces.
    const COMPACT_MOVES: bool = false;
    /// Whether the cells of one turn may be typed as one word, as in `i9k9`.
    #[doc(hidden)]
    const JOINS_CELLS: bool = false;
    /// What [`Self::read_start`] takes, if the game can start from a given position.
    #[doc(hidden)]
    const START_FORM: Option<&'static str> = None;
    /// The default of `quiescence_attacks`.
    #[doc(hidden)]
    const QUIESCENCE_ATTACKS: i64 = 2;

    /// A whole position, including hidden information. Search copies it for every move, so avoid heap data in it.
    type State: Clone + Send;
    /// What an agent may see. In a game without hidden information, this is `State`.
    type View;
    /// One ply: a stone, a step, a roll of the die, a pass.
    type Move: Copy + Eq + Debug + Send + Sync;

    /// The settings that [`Self::new`] reads.
    fn settings() -> Vec<Setting> {
        Vec::new()
    }

    /// The game with these settings.
    ///
    /// # Errors
    /// If each setting is in range, but their combination is invalid.
    fn new(settings: &Settings) -> Result<Self>;

    /// How many seats there are, from 1 to 8.
    fn seats(&self) -> usize {
        2
    }

    /// What each seat is called, if the seats play different roles. Charts are then split by seat.
    fn roles(&self) -> &[&'static str] {
        &[]
    }

    /// Whether [`Turn::Chance`] ever comes up.
    fn has_chance(&self) -> bool {
        false
    }

    /// The position before the first move. Only a game with hidden information, such as mines, may use `rng`.
    fn start(&self, rng: &mut Rng) -> Self::State;

    /// The part of `state` that agents see.
    fn view(state: &Self::State) -> &Self::View;

    /// Who moves next, or how the game ended.
    fn turn(&self, state: &Self::State) -> Turn;

    /// Appends every legal move, each once. It is called only in unfinished positions, and must add at least one.
    /// At a chance node, a move that is listed twice is twice as likely.
    fn moves(&self, view: &Self::View, moves: &mut Vec<Self::Move>);

    /// Makes a legal move.
    fn play(&self, state: &mut Self::State, mv: Self::Move);

    /// Appends the move's notation: lower case, with no spaces, commas, semicolons or quotes.
    fn write_move(&self, mv: Self::Move, text: &mut String);

    /// The position as text, for a terminal.
    fn diagram(&self, view: &Self::View) -> String;

    /// Why the lower-case `text` is not a legal move here, such as "column 4 is full".
    fn why_illegal(&self, _view: &Self::View, _text: &str) -> Option<String> {
        None
    }

    /// Whether `mv` is among [`Self::moves`]. The referee calls this once per move. `scratch` may be overwritten.
    fn is_legal(&self, view: &Self::View, mv: Self::Move, scratch: &mut Vec<Self::Move>) -> bool {
        scratch.clear();
        self.moves(view, scratch);
        scratch.contains(&mv)
    }

    /// The position as a drawing, for reports.
    fn picture(&self, _view: &Self::View) -> Option<Picture> {
        None
    }

    /// Where `mv` would land in [`Self::picture`], so that a report can mark it.
    fn move_spot(&self, _view: &Self::View, _mv: Self::Move) -> Option<Point> {
        None
    }

    /// A number that is equal for equal positions, side to move included, and almost never otherwise.
    /// It need not look random. Either every position has a key, or none has.
    fn key(&self, _state: &Self::State) -> Option<u64> {
        None
    }

    /// How many symmetries the start position has, the identity included.
    fn symmetries(&self) -> usize {
        1
    }

    /// Turns a line of moves from the start into its image under `symmetry`, in `1..self.symmetries()`.
    fn mirror(&self, _line: &mut [Self::Move], _symmetry: usize) {}

    /// The features of the evaluation function, at most 60.
    fn features(&self) -> &[Feature] {
        &[]
    }

    /// Named alternatives to the default weights.
    fn weight_sets(&self) -> &[WeightSet] {
        &[]
    }

    /// Counts each feature of an unfinished position into `values`, which start at 0.
    /// `seat` is the agent that evaluates, which need not be the one to move.
    fn measure(&self, _state: &Self::State, _seat: Seat, _values: &mut [i32]) {}

    /// Weights times [`Self::measure`]. Override it only to get the same number faster.
    #[inline]
    fn evaluate(&self, state: &Self::State, seat: Seat, weights: &Weights) -> Evaluation {
        weights.dot(&feature_values(self, state, seat)[..self.features().len()])
    }

    /// Lists the inputs of a network for `train` and `eval`, which otherwise sees only the features. Each bit of a plane
    /// is one input, such as "the mover has a stone on this cell". Every unfinished position gives the same number of
    /// planes, at most 64. Search is fastest if few inputs differ between positions with the same seat to move.
    #[inline]
    fn inputs(&self, _state: &Self::State, _plane: impl FnMut(u64)) {}

    /// Appends the same moves as [`Self::moves`], the most promising first.
    #[inline]
    fn ordered_moves(&self, view: &Self::View, moves: &mut Vec<Self::Move>) {
        self.moves(view, moves);
    }

    /// Like [`Self::ordered_moves`], but may omit moves that let the opponent win at once, provided that one move
    /// remains. Search calls it only when there is no win in one, and when it would find those losses anyway.
    #[inline]
    fn safe_moves(&self, state: &Self::State, moves: &mut Vec<Self::Move>) {
        self.ordered_moves(Self::view(state), moves);
    }

    /// Whether the seat to move can win with one move. Override it if that is much cheaper than trying each move.
    #[inline]
    fn win_in_one(&self, _state: &Self::State) -> WinInOne<Self::Move> {
        WinInOne::Unknown
    }

    /// The position after the seat to move gives up its turn, for `null_move`. It needs a key of its own. Either every
    /// unfinished position has one, or none has. Leave it out if having to move is often a disadvantage.
    #[inline]
    fn after_pass(&self, _state: &Self::State) -> Option<Self::State> {
        None
    }

    /// Whether the seat to move must answer a threat, as when it is in check. An answer enables `quiescence`. Either
    /// every unfinished position has one, or none has.
    #[inline]
    fn is_threatened(&self, _state: &Self::State) -> Option<bool> {
        None
    }

    /// Appends the moves that `quiescence` searches, the most promising first: the defences if the seat to move is
    /// threatened, and otherwise its captures and threats.
    #[inline]
    fn forcing_moves(&self, _state: &Self::State, _moves: &mut Vec<Self::Move>) {}

    /// Plays uniformly random moves to the end. Override it only to get the same distribution of outcomes faster.
    /// `state` and `scratch` may be left in any condition.
    #[inline]
    fn playout(&self, state: &mut Self::State, rng: &mut Rng, scratch: &mut Vec<Self::Move>) -> Outcome {
        plain_playout(self, state, rng, scratch)
    }

    /// The game's own pruning rules. Every game also has `none`, `beam` and `random`.
    fn pruning_rules(&self) -> &[PruningRule] {
        &[]
    }

    /// The rule that `alphabeta` uses unless told otherwise.
    fn default_pruning(&self) -> &'static str {
        "none"
    }

    /// Appends the legal moves that a rule keeps, each once, the most promising first. Appending none keeps all moves.
    fn prune(&self, _state: &Self::State, _pruner: &Pruner, _moves: &mut Vec<Self::Move>) {}

    /// The default number of random plies in an opening. With a book, this is the number of random plies before the
    /// book takes over, and should be no more than the game's own book can answer.
    fn opening_plies(&self, _with_book: bool) -> u32 {
        if self.has_chance() || self.seats() == 1 { 0 } else { 4 }
    }

    /// Appends the legal moves that a random opening may choose from. Appending none allows all moves.
    fn opening_moves(&self, _state: &Self::State, _moves: &mut Vec<Self::Move>) {}

    /// What `book=on` plays.
    fn book(&self) -> Option<BuiltInBook> {
        None
    }

    /// Appends the moves of a [`BuiltInBook::rule`] with their weights, or nothing if the book has no move here.
    fn book_moves(&self, _view: &Self::View, _moves: &mut Vec<(Self::Move, f64)>) {}

    /// The counters that [`Self::count`] records, at most 8 including the agents' own. Each becomes a results column.
    fn counters(&self) -> &[Counter] {
        &[]
    }

    /// Called before each move of a real game, never in search.
    fn count(&self, _before: &Self::State, _mv: Self::Move, _counters: &mut Counters) {}

    /// A solver that `solve`, `audit` and `perfect` use in place of the generic one.
    #[doc(hidden)]
    fn solver(&self) -> Option<SolverKind<Self>> {
        None
    }

    /// The file of the network that `eval=on` means.
    #[doc(hidden)]
    fn built_in_network(&self) -> Option<&'static [u8]> {
        None
    }

    /// Numbers that `board` can draw on the picture of an unfinished position.
    #[doc(hidden)]
    fn overlays(&self, _view: &Self::View) -> Vec<Overlay> {
        Vec::new()
    }

    /// The position that `text` describes, and its standard text, which is empty for the usual start and otherwise has
    /// no commas, quotes or brackets. The error says what is wrong.
    #[doc(hidden)]
    fn read_start(&self, _text: &str) -> Result<(Self::State, String), String> {
        Err("this game has only one start".into())
    }

    /// The legal move that `text` names, in any notation that the game reads.
    #[doc(hidden)]
    fn read_move(&self, _view: &Self::View, _text: &str) -> Option<Self::Move> {
        None
    }

    /// The move as game records write it, if that differs from [`Self::write_move`].
    #[doc(hidden)]
    fn recorded_move(&self, _state: &Self::State, _mv: Self::Move) -> Option<String> {
        None
    }

    /// The same position in play, if it is a draw that people often leave unclaimed.
    #[doc(hidden)]
    fn resumed(&self, _state: &Self::State) -> Option<Self::State> {
        None
    }

    /// The counts that a FEN holds, in a game that has them.
    #[doc(hidden)]
    fn move_counts(&self, _state: &Self::State) -> Option<MoveCounts> {
        None
    }

    /// Set if the rules run in another program.
    #[doc(hidden)]
    fn outside(&self) -> Option<Outside> {
        None
    }

    /// Agents and presets for this game alone.
    fn agents() -> Vec<AgentKind<Self>> {
        Vec::new()
    }

    /// Checks the incrementally updated parts of `state` against a full recount. Only the conformance check calls it.
    ///
    /// # Errors
    /// What is wrong with the position.
    fn check_invariants(&self, _state: &Self::State) -> Result<(), String> {
        Ok(())
    }
}

/// A game in which agents see the whole position, and so can search it.
pub trait PerfectInformation: Game<View = <Self as Game>::State> {}

impl<G: Game<View = <G as Game>::State>> PerfectInformation for G {}

/// The return type of [`Game::outside`].
pub struct Outside {
    pub(crate) title: &'static str,
    /// A hash of the program's command and files.
    pub(crate) identity: String,
}

/// The return type of [`Game::move_counts`].
pub struct MoveCounts {
    /// The plies since the last capture or pawn move.
    pub(crate) reversible_plies: u32,
    /// From 1.
    pub(crate) move_number: u32,
}

/// The answer of [`Game::win_in_one`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WinInOne<M> {
    /// This move wins at once.
    Yes(M),
    /// No move does.
    No,
    /// Only trying each move would tell.
    Unknown,
}

/// The opening book that comes with a game.
#[derive(Clone, Debug)]
pub struct BuiltInBook {
    pub(crate) about: &'static str,
    pub(crate) csv: Option<std::borrow::Cow<'static, str>>,
}

impl BuiltInBook {
    /// A book in the format of book files: CSV with `moves,move,weight`.
    pub fn table(about: &'static str, csv: impl Into<std::borrow::Cow<'static, str>>) -> Self {
        Self { about, csv: Some(csv.into()) }
    }

    /// A book that [`Game::book_moves`] computes.
    pub fn rule(about: &'static str) -> Self {
        Self { about, csv: None }
    }
}

/// The position after `mv`.
#[inline(always)]
pub(crate) fn after<G: Game>(game: &G, state: &G::State, mv: G::Move) -> G::State {
    let mut child = state.clone();
    game.play(&mut child, mv);
    child
}

/// A move with which the seat to move wins at once. `scratch` is overwritten.
pub(crate) fn winning_move<G: Game>(game: &G, state: &G::State, scratch: &mut Vec<G::Move>) -> Option<G::Move> {
    let Turn::Seat(mover) = game.turn(state) else { return None };
    match game.win_in_one(state) {
        WinInOne::Yes(mv) => Some(mv),
        WinInOne::No => None,
        WinInOne::Unknown => {
            scratch.clear();
            game.moves(G::view(state), scratch);
            scratch.iter().copied().find(|&mv| wins(game, state, mover, mv))
        }
    }
}

pub(super) fn wins<G: Game>(game: &G, state: &G::State, mover: Seat, mv: G::Move) -> bool {
    matches!(game.turn(&after(game, state, mv)), Turn::Over(outcome) if outcome.is_won_by(mover))
}

/// `line` and each of its images under the game's symmetries.
pub(crate) fn mirrored_lines<'a, G: Game>(game: &'a G, line: &'a [G::Move]) -> impl Iterator<Item = Vec<G::Move>> + 'a {
    (0..game.symmetries()).map(move |symmetry| {
        let mut image = line.to_vec();
        if symmetry > 0 {
            game.mirror(&mut image, symmetry);
        }
        image
    })
}

#[inline]
pub(crate) fn plain_playout<G: Game>(
    game: &G,
    state: &mut G::State,
    rng: &mut Rng,
    moves: &mut Vec<G::Move>,
) -> Outcome {
    for _ in 0..PLY_LIMIT {
        if let Turn::Over(outcome) = game.turn(state) {
            return outcome;
        }
        moves.clear();
        game.moves(G::view(state), moves);
        game.play(state, rng.pick(moves));
    }
    Outcome::unfinished(game.seats())
}

/// Every feature of `state` for `seat`, followed by zeros.
#[inline]
pub(crate) fn feature_values<G: Game>(game: &G, state: &G::State, seat: Seat) -> [i32; MAX_FEATURES] {
    let mut values = [0; MAX_FEATURES];
    game.measure(state, seat, &mut values[..game.features().len()]);
    values
}

/// The legal moves of an unfinished position. It allocates, so it is not for hot loops.
#[inline(never)]
pub(crate) fn legal_moves<G: Game>(game: &G, view: &G::View) -> Vec<G::Move> {
    let mut moves = Vec::new();
    game.moves(view, &mut moves);
    moves
}

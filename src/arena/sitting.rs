//! One game that goes forward and back a move at a time, for a person to play or to look through.

use super::hosted::Factory;
use super::inspect::snapshot;
use super::streams::{Stream, chance_stream};
use super::{Entrant, Snapshot};
use crate::agents::Player;
use crate::input::{Error, Input, Result};
use crate::rules::{Context, Game, Outcome, PLY_LIMIT, Rng, Stop, Turn, move_text, parse_line, parse_move};

pub(crate) trait Sitting {
    fn turn(&self) -> Turn;

    fn position(&self) -> Snapshot;

    /// The moves so far.
    fn line(&self) -> Vec<String>;

    fn legal_moves(&self) -> Vec<String>;

    fn play(&mut self, typed: &Input) -> Result<()>;

    /// Goes back to the position after so many plies.
    fn rewind(&mut self, plies: usize);

    /// The roll of the dice, or else the move that `agent` would make; it is the same agent at every call.
    /// Luck depends only on the seed and the ply, so taking a move back does not change it.
    fn propose(&mut self, agent: &Entrant, stop: &Stop) -> Result<String>;
}

pub(super) struct Board<'a, G: Game> {
    game: &'a G,
    seed: u64,
    start: G::State,
    line: Vec<G::Move>,
    /// Before the last move of `line`, and after it.
    previous: G::State,
    state: G::State,
    player: Option<Player<G>>,
}

impl<'a, G: Game> Board<'a, G> {
    pub fn new(game: &'a G, moves: &Input, seed: u64, round: u64) -> Result<Self> {
        let (line, _) = parse_line(game, moves, &mut chance_stream(seed, round))?;
        let start = game.start(&mut chance_stream(seed, round));
        let (previous, state) = (start.clone(), start.clone());
        let mut board = Self { game, seed, start, line: Vec::new(), previous, state, player: None };
        line.into_iter().for_each(|mv| board.make(mv));
        Ok(board)
    }

    fn make(&mut self, mv: G::Move) {
        self.previous.clone_from(&self.state);
        self.game.play(&mut self.state, mv);
        self.line.push(mv);
    }

    fn legal(&self) -> Vec<G::Move> {
        let mut legal = Vec::new();
        if !matches!(self.turn(), Turn::Over(_)) {
            self.game.moves(G::view(&self.state), &mut legal);
        }
        legal
    }
}

impl<G: Game> Sitting for Board<'_, G> {
    fn turn(&self) -> Turn {
        match self.game.turn(&self.state) {
            Turn::Over(outcome) => Turn::Over(outcome),
            _ if self.line.len() >= PLY_LIMIT as usize => Turn::Over(Outcome::unfinished(self.game.seats())),
            turn => turn,
        }
    }

    fn position(&self) -> Snapshot {
        let described = |&mv| (move_text(self.game, mv), self.game.move_spot(G::view(&self.previous), mv));
        Snapshot { last_move: self.line.last().map(described), ..snapshot(self.game, &self.state) }
    }

    fn line(&self) -> Vec<String> {
        self.line.iter().map(|&mv| move_text(self.game, mv)).collect()
    }

    fn legal_moves(&self) -> Vec<String> {
        self.legal().into_iter().map(|mv| move_text(self.game, mv)).collect()
    }

    fn play(&mut self, typed: &Input) -> Result<()> {
        parse_move(self.game, &self.state, typed, self.line.len() + 1).map(|mv| self.make(mv))
    }

    fn rewind(&mut self, plies: usize) {
        self.state.clone_from(&self.start);
        std::mem::take(&mut self.line).into_iter().take(plies).for_each(|mv| self.make(mv));
    }

    fn propose(&mut self, agent: &Entrant, stop: &Stop) -> Result<String> {
        let luck = |stream: Stream| [self.seed, stream as u64, 0, self.line.len() as u64];
        let seat = match self.turn() {
            Turn::Seat(seat) => seat,
            Turn::Chance => return Ok(move_text(self.game, Rng::derived(&luck(Stream::Chance)).pick(&self.legal()))),
            Turn::Over(_) => return Err(Error::bad_input("the game is over")),
        };
        let mut context = Context::watching(seat, Rng::derived_seed(&luck(Stream::Agent)), stop.clone());
        let player = match &mut self.player {
            Some(player) => player,
            none => none.insert(Factory::of(agent)?.player(self.game)?),
        };
        // What it remembers may be of another seat, or of moves that were taken back.
        player.agent.new_game();
        let mv = player.choose_after(self.game, &self.line, &self.state, &mut context);
        if stop.is_raised() { Err(Error::interrupted()) } else { Ok(move_text(self.game, mv?)) }
    }
}

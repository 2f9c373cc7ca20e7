//! Finding positions in which the choice of move matters, and which moves are right there.

use super::{Limits, decode_fate, encode_fate, mover, one_by_one, read, state_after};
use crate::agents::Player;
use crate::arena::hosted::Factory;
use crate::arena::openings::opening_choices;
use crate::arena::streams::Stream;
use crate::arena::{Decoder, Encoder, Entrant, Work, Worker};
use crate::input::Result;
use crate::rules::{Context, Effort, Fate, Game, PLY_LIMIT, Rng, Seat, Solver, Stop, Turn, Worth, after, line_text};

/// Where positions come from.
pub(crate) enum Source {
    /// One from each game that this agent plays against itself, so that they are independent.
    Play(Entrant),
    Lines(Vec<String>),
}

/// Who says which moves are right.
pub(crate) enum Judge {
    Solver(Limits),
    Reference(Entrant),
}

/// A position in which some moves keep the best outcome and some do not.
pub(crate) struct Truth {
    pub moves: String,
    /// `None` if a reference agent only estimates it.
    pub fate: Option<Fate>,
    pub legal: u64,
    pub right_moves: Vec<String>,
}

/// What one game or line gave.
#[derive(Default)]
pub(crate) struct Examined {
    /// Positions passed over because the solver did not settle them.
    pub unsettled: u64,
    /// Positions passed over because every move comes to the same.
    pub indifferent: u64,
    pub truth: Option<Truth>,
}

impl Examined {
    pub fn decode(payload: &[u8]) -> Self {
        let mut input = Decoder(payload);
        let [unsettled, indifferent, legal, fate] = [(); 4].map(|()| input.number());
        let truth = || Truth { moves: input.text().into(), fate: decode_fate(fate), legal, right_moves: input.words() };
        Self { unsettled, indifferent, truth: (legal > 0).then(truth) }
    }

    fn encode(&self, out: &mut Encoder) {
        out.number(self.unsettled);
        out.number(self.indifferent);
        if let Some(truth) = &self.truth {
            out.number(truth.legal);
            out.number(encode_fate(truth.fate));
            out.text(&truth.moves);
            out.text(&truth.right_moves.join(" "));
        }
    }
}

pub(super) struct Examination<'a, G> {
    pub game: &'a G,
    pub source: &'a Source,
    pub judge: &'a Judge,
    pub seed: u64,
}

impl<G: Game> Work for Examination<'_, G> {
    fn worker(&self, stop: &Stop) -> Result<Box<dyn Worker + '_>> {
        let game = self.game;
        let mut oracle = match self.judge {
            Judge::Solver(limits) => {
                let kind = game.solver();
                let (solver, finds_only_wins) = ((kind.build)(limits.bytes), kind.info.finds_only_wins);
                Oracle::Solver(Prover { solver, nodes: limits.nodes, finds_only_wins, stop: stop.clone() })
            }
            Judge::Reference(agent) => Oracle::Reference(Factory::of(agent)?.player(game)?),
        };
        Ok(one_by_one(stop, move |unit, stop, frames| {
            let mut rng = Rng::derived(&[self.seed, Stream::Sample as u64, unit]);
            let (line, lengths) = match self.source {
                Source::Play(agent) => self.play(agent, &mut rng, stop)?,
                Source::Lines(lines) => {
                    read(game, &lines[unit as usize]).map(|(line, _)| (line.clone(), vec![line.len()]))?
                }
            };
            let examined = self.examine(&mut oracle, &line, &lengths, rng.bits(), stop)?;
            Encoder::frame(frames, |out| examined.encode(out));
            Ok(())
        }))
    }
}

impl<G: Game> Examination<'_, G> {
    /// A game from a random opening, and in random order the plies at which an agent chose.
    fn play(&self, agent: &Entrant, rng: &mut Rng, stop: &Stop) -> Result<(Vec<G::Move>, Vec<usize>)> {
        let game = self.game;
        let seat = |index| {
            Ok((Factory::of(agent)?.player(game)?, Context::watching(Seat::new(index), rng.bits(), stop.clone())))
        };
        let mut seats: Vec<(Player<G>, Context)> = (0..game.seats()).map(seat).collect::<Result<_>>()?;
        let (mut state, mut line, mut lengths, mut moves) =
            (state_after(game, &[]), Vec::new(), Vec::new(), Vec::new());
        for ply in (0..PLY_LIMIT).take_while(|_| !stop.is_raised()) {
            let mv = match game.turn(&state) {
                Turn::Over(_) => break,
                Turn::Seat(seat) if ply >= game.opening_plies(false) => {
                    let (player, context) = &mut seats[seat.index()];
                    lengths.push(line.len());
                    player.choose_after(game, &line, &state, context)?
                }
                Turn::Seat(_) => {
                    opening_choices(game, &state, &mut moves);
                    rng.pick(&moves)
                }
                Turn::Chance => {
                    moves.clear();
                    game.moves(G::view(&state), &mut moves);
                    rng.pick(&moves)
                }
            };
            game.play(&mut state, mv);
            line.push(mv);
        }
        rng.shuffle(&mut lengths);
        Ok((line, lengths))
    }

    /// Takes the first of `lengths` at which the choice matters.
    fn examine(
        &self,
        oracle: &mut Oracle<G>,
        line: &[G::Move],
        lengths: &[usize],
        seed: u64,
        stop: &Stop,
    ) -> Result<Examined> {
        let (game, mut examined, mut earliest) = (self.game, Examined::default(), 0);
        for &length in lengths.iter().take_while(|_| !stop.is_raised()) {
            if length < earliest {
                examined.unsettled += 1;
                continue;
            }
            let (state, mut legal) = (state_after(game, &line[..length]), Vec::new());
            let Some(seat) = mover(game, &state) else { continue };
            game.moves(G::view(&state), &mut legal);
            let verdict = match oracle {
                Oracle::Solver(prover) => {
                    let verdict = prover.judge(game, &state, seat, &legal);
                    // Positions before one that is too hard are seldom easier, and each costs a whole budget.
                    earliest = if verdict.is_none() && !prover.finds_only_wins { length } else { earliest };
                    verdict
                }
                Oracle::Reference(player) => {
                    let mut context = Context::watching(seat, seed, stop.clone());
                    Some(consult(player, game, &line[..length], &state, &mut context)?)
                }
            };
            match verdict {
                None => examined.unsettled += 1,
                Some(Verdict { fate, right }) if fate != Some(Fate::Loss) && right.len() < legal.len() => {
                    let right_moves = line_text(game, &right).split(' ').map(String::from).collect();
                    let moves = line_text(game, &line[..length]);
                    examined.truth = Some(Truth { moves, fate, legal: legal.len() as u64, right_moves });
                    break;
                }
                Some(_) => examined.indifferent += 1,
            }
        }
        Ok(examined)
    }
}

enum Oracle<G: Game> {
    Solver(Prover<G>),
    Reference(Player<G>),
}

struct Verdict<M> {
    fate: Option<Fate>,
    right: Vec<M>,
}

struct Prover<G: Game> {
    solver: Box<dyn Solver<G>>,
    nodes: u64,
    finds_only_wins: bool,
    stop: Stop,
}

impl<G: Game> Prover<G> {
    fn secures(&mut self, game: &G, state: &G::State, seat: Seat, fate: Fate, nodes: u64) -> Option<bool> {
        match game.turn(state) {
            Turn::Over(outcome) => Some(Fate::of(outcome, seat) >= fate),
            _ => self.solver.secures(game, state, seat, fate, &mut Effort::new(nodes, &self.stop)),
        }
    }

    fn judge(&mut self, game: &G, state: &G::State, seat: Seat, legal: &[G::Move]) -> Option<Verdict<G::Move>> {
        self.solver.forget();
        // Where a move is wrong for want of a proof, each gets far more nodes than the position's own proof took.
        let nodes = if self.finds_only_wins { self.nodes.div_ceil(4) } else { self.nodes };
        let fate = if self.secures(game, state, seat, Fate::Win, nodes)? {
            Fate::Win
        } else if self.secures(game, state, seat, Fate::Draw, nodes)? {
            Fate::Draw
        } else {
            return Some(Verdict { fate: Some(Fate::Loss), right: Vec::new() });
        };
        let mut right = Vec::new();
        for &mv in legal {
            let is_right = self.secures(game, &after(game, state, mv), seat, fate, self.nodes);
            if is_right.or(self.finds_only_wins.then_some(false))? {
                right.push(mv);
            }
        }
        (!right.is_empty()).then_some(Verdict { fate: Some(fate), right })
    }
}

/// The moves that the agent values highest, with all forced wins alike; or, if it values none, the one that it plays.
fn consult<G: Game>(
    player: &mut Player<G>,
    game: &G,
    line: &[G::Move],
    state: &G::State,
    context: &mut Context,
) -> Result<Verdict<G::Move>> {
    let height = |worth: Worth| match worth {
        Worth::Win(_) => f64::INFINITY,
        Worth::Estimate(value) => value,
        Worth::Loss(_) => f64::NEG_INFINITY,
    };
    player.agent.new_game();
    let rows = player.analyze_after(game, line, state, context)?;
    let Some(top) = rows.iter().map(|row| height(row.worth)).reduce(f64::max) else {
        return Ok(Verdict { fate: None, right: vec![player.choose_after(game, line, state, context)?] });
    };
    Ok(Verdict {
        fate: top.is_infinite().then_some(if top > 0.0 { Fate::Win } else { Fate::Loss }),
        right: rows.iter().filter(|row| height(row.worth) == top).map(|row| row.line[0]).collect(),
    })
}

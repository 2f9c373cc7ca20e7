//! The rounds of a match as units of work. Each is a pure function of the settings, the seed and its number.

use std::ops::Range;
use std::sync::Arc;

use super::game_loop::Referee;
use super::{GameRecord, MatchConfig, Openings, ResolvedAgent, Round, chance_stream};
use crate::base::{Error, Result, Stop, Work, Worker, on_best_path};
use crate::rules::{Game, MAX_COUNTERS, catch_panic, check_record, explain_panic};

pub(crate) struct MatchWork<G: Game> {
    game: Arc<G>,
    config: MatchConfig,
    openings: Arc<Openings<G>>,
    /// Set for a user's game, whose notation for a rare move could corrupt the results.
    checks_notation: bool,
}

impl<G: Game> MatchWork<G> {
    pub fn new(game: Arc<G>, config: MatchConfig, checks_notation: bool) -> Result<Self> {
        if config.counters(game.counters()).len() > MAX_COUNTERS {
            return Err(Error::bad_input(format!("the game and these agents have more than {MAX_COUNTERS} counters")));
        }
        let openings = Openings::of(&config.openings)?;
        Ok(Self { game, config, openings, checks_notation })
    }
}

impl<G: Game> Work for MatchWork<G> {
    fn worker(&self, stop: &Stop) -> Result<Box<dyn Worker + '_>> {
        // An estimate of a study's time must not take this for the cost of every round.
        self.openings.prepare(&self.game);
        let referee = Referee::new(&*self.game, &self.config, self.openings.later_plies, stop)?;
        let games = vec![GameRecord::default(); self.config.seating.rotations(self.game.seats()).len()];
        Ok(Box::new(MatchWorker {
            match_work: self,
            opening: Vec::new(),
            round: Round { games, ..Round::default() },
            referee,
        }))
    }

    fn needs_own_core(&self) -> bool {
        let is_on_wall_clock = |agent: &ResolvedAgent| {
            agent.engine_move_time().is_some() || (agent.is_engine && agent.time_control().is_some())
        };
        self.config.agents.iter().any(is_on_wall_clock)
    }
}

/// One thread's state while it plays rounds of a match.
struct MatchWorker<'a, G: Game> {
    match_work: &'a MatchWork<G>,
    opening: Vec<G::Move>,
    round: Round,
    referee: Referee<'a, G>,
}

impl<G: Game> Worker for MatchWorker<'_, G> {
    fn run(&mut self, rounds: Range<u64>, frames: &mut Vec<u8>) -> Result<()> {
        let referee = &mut self.referee;
        for number in rounds {
            self.round.origin =
                self.match_work.openings.fetch(referee.game, number, &mut self.opening, &mut referee.scratch);
            let opening = (self.match_work.openings.start_of(number), &self.opening[..]);
            let mut was_random = false;
            for (rotation, record) in referee.config.seating.rotations(referee.game.seats()).zip(&mut self.round.games)
            {
                let played = catch_panic(|| {
                    on_best_path(
                        #[inline(always)]
                        || referee.play(number, rotation, opening, record),
                    )
                });
                let deal = || chance_stream(referee.config.seed, number);
                was_random |=
                    played.map_err(|panic| explain_panic(referee.game, &mut deal(), &record.moves, panic))??;
                if self.match_work.checks_notation && opening.0.is_empty() {
                    check_record(G::NAME, &record.moves, record.plies)?;
                }
            }
            if referee.stop.is_raised() {
                break;
            }
            self.round.replay_key =
                if was_random || self.round.origin.opening == 0 { 0 } else { self.round.hash() | 1 };
            self.round.encode(referee.counter_count, frames);
        }
        Ok(())
    }
}

//! `faults.csv`: one row for each game that an outside engine lost by a fault.

use super::Match;
use crate::arena::Round;
use crate::input::Result;
use crate::report::csv_field;
use crate::rules::Score;
use crate::store::{Export, Folder, StagedFile};

/// Only a study with an outside engine has the file, and then even if it has no rows.
pub(super) struct FaultsCsv(Option<StagedFile>);

impl FaultsCsv {
    pub fn new(export: &Export, matches: &[Match]) -> Result<Self> {
        if !matches.iter().flat_map(|planned| &planned.lineup.agents).any(|agent| agent.is_engine()) {
            return Ok(Self(None));
        }
        let mut file = export.create(Folder::Data, "faults.csv")?;
        file.write(b"match,game,round,seat,ply,agent,ending,detail,moves,stdout,stderr\n")?;
        Ok(Self(Some(file)))
    }

    /// `round_number` counts from 1 within the match numbered `number`.
    pub fn write(&mut self, number: u64, planned: &Match, round_number: u64, round: &Round) -> Result<()> {
        let Some(file) = &mut self.0 else { return Ok(()) };
        for (game, game_number) in round.games.iter().zip((round_number - 1) * planned.games_a_round + 1..) {
            let Some(fault) = &game.fault else { continue };
            let seat = game.seats.iter().position(|seat| seat.score == Score::LOSS).unwrap_or_default();
            let agent = planned.label(game.seats[seat].slot.into());
            let texts = [agent, game.ending.name(), &fault.detail, &game.moves, &fault.stdout, &fault.stderr];
            let texts = texts.map(|text| if text.is_empty() { String::new() } else { csv_field(text) }).join(",");
            let (seat, ply) = (seat + 1, game.plies + 1);
            file.write(format!("{number},{game_number},{round_number},{seat},{ply},{texts}\n").as_bytes())?;
        }
        Ok(())
    }

    pub fn finish(self, export: &mut Export) -> Result<()> {
        self.0.map_or(Ok(()), |file| export.keep(file))
    }
}

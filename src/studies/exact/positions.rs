//! Positions as users give them: one on the command line, or a file of them.

use std::path::Path;

use crate::arena::{AnyGame, GameInfo, Position};
use crate::input::{Input, Result, TextFile};
use crate::rules::{Seat, Turn};

/// The moves as the game writes them, and the seat that is then to move.
pub(super) fn open_position(game: &dyn AnyGame, typed: &Input) -> Result<(String, Seat)> {
    let Position { moves, turn } = game.exact().position(typed)?;
    Ok((moves, mover(game.info(), turn, typed)?))
}

/// The seat that is to move after the `typed` moves, which must leave one.
pub(in crate::studies) fn mover(game: &GameInfo, turn: Turn, typed: &Input) -> Result<Seat> {
    match turn {
        Turn::Seat(seat) => Ok(seat),
        Turn::Chance => Err(typed.error("the dice are to be rolled here").with_help("end the moves with a roll")),
        Turn::Over(outcome) => {
            let winner = (0..game.seats).map(Seat::new).find(|&seat| outcome.is_won_by(seat));
            let winner = winner.map_or("nobody".into(), |seat| game.seat_name(seat));
            let message = format!("the game is over after these moves, and {winner} has won");
            Err(typed.error(message).with_help("leave out the last one"))
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"')).filter(|word| !word.is_empty())
}

/// One move list a line, with `#` before a comment. In a file of move strings such as `4453`, the rest of a line is
/// ignored.
pub(super) fn read_positions(game: &dyn AnyGame, path: &Input) -> Result<Vec<String>> {
    let (mut file, mut lines) = (TextFile::open(Path::new(path.text()), path)?, Vec::new());
    while file.advance()? {
        let whole = file.located_line();
        let typed = whole.part(whole.text().split('#').next().unwrap_or_default());
        let is_wanted = |first: &str| !(lines.is_empty() && first.eq_ignore_ascii_case("moves"));
        if words(typed.text()).next().is_some_and(is_wanted) {
            lines.push(typed);
        }
    }
    if lines.is_empty() {
        return Err(path.error(format!("{path} holds no positions")).with_help("write one move list a line"));
    }
    // `4 1` alone could be two moves, or one and its score. The other lines tell which.
    let is_string = |line: &Input| words(line.text()).next().is_some_and(|first| first.len() > 1);
    let has_strings = game.exact().has_compact_moves() && lines.iter().any(is_string);
    let moves_of = |line: &Input| {
        let is_spaced =
            words(line.text()).take(3).filter(|word| word.parse::<u8>().is_ok() && word.len() == 1).count() == 3;
        words(line.text())
            .next()
            .filter(|_| has_strings && !is_spaced)
            .map_or_else(|| line.clone(), |first| line.part(first))
    };
    lines.iter().map(|line| Ok(open_position(game, &moves_of(line))?.0)).collect()
}

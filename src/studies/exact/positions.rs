//! Positions as users give them: one on the command line, or a file of them.

use crate::arena::{AnyGame, Position};
use crate::input::{Input, MoveLists, Result, move_words};
use crate::rules::Seat;

/// The moves as the game writes them, and the seat that is then to move.
pub(super) fn open_position(game: &dyn AnyGame, typed: &Input) -> Result<(String, Seat)> {
    let Position { moves, turn } = game.exact().position(typed)?;
    Ok((moves, game.info().mover(turn, typed)?))
}

/// In a plain file of move strings such as `4453`, the rest of a line is ignored.
pub(super) fn read_positions(game: &dyn AnyGame, path: &Input) -> Result<Vec<String>> {
    let first_word = |line: &Input| line.part(move_words(line.text()).next().unwrap_or(line.text()));
    let file = MoveLists::open(path, |line| game.turn_after(&first_word(line)).is_ok())?;
    let (is_table, mut lines) = (file.is_table(), Vec::new());
    file.each("positions", |line| {
        lines.push(line);
        Ok(())
    })?;
    // `4 1` alone could be two moves, or one and its score. The other lines tell which.
    let has_strings =
        !is_table && game.exact().has_compact_moves() && lines.iter().any(|line| first_word(line).text().len() > 1);
    let moves_of = |line: &Input| {
        let digits = move_words(line.text()).take(3).filter(|word| word.parse::<u8>().is_ok() && word.len() == 1);
        if has_strings && digits.count() < 3 { first_word(line) } else { line.clone() }
    };
    lines.iter().map(|line| Ok(open_position(game, &moves_of(line))?.0)).collect()
}

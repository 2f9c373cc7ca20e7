//! Connect Four positions as UGI programs write them: the rows from the top, with `r` for seat 1, `y` for seat 2 and a
//! digit for a run of empty cells. The side to move follows from the stones, so the other fields are only checked.

use super::board::{BOTTOM, Board, CELLS, COLUMNS, ROWS};
use super::lines::{completing_cells, has_four};

pub(super) fn read(text: &str) -> Result<(Board, String), String> {
    let text = text.to_lowercase();
    let mut fields = text.split_whitespace();
    let placement = fields.next().unwrap_or_default();
    let expand = |symbol: char| symbol.to_digit(10).map_or(symbol.to_string(), |run| ".".repeat(run as usize));
    let rows: Vec<String> = placement.split('/').map(|row| row.chars().map(expand).collect()).collect();
    let is_row = |row: &String| row.len() == COLUMNS && row.chars().all(|symbol| "ry.".contains(symbol));
    if rows.len() != ROWS || !rows.iter().all(is_row) {
        return Err("expected 6 rows of 7 cells, such as 7/7/7/7/7/3r3 y".into());
    }
    let stones = |colour| {
        let cells =
            rows.iter().rev().enumerate().flat_map(|(height, row)| {
                row.match_indices(colour).map(move |(column, _)| 1u64 << (7 * column + height))
            });
        cells.sum::<u64>()
    };
    let [first, second] = ['r', 'y'].map(stones);
    let taken = first | second;
    let (own, opposing, mover) = match first.count_ones().checked_sub(second.count_ones()) {
        Some(0) => (first, second, "r"),
        Some(1) => (second, first, "y"),
        _ => return Err("`r` moves first, so it must have as many stones as `y`, or one more".into()),
    };
    if fields.next().is_some_and(|side| side != mover) {
        return Err(format!("with these stones, `{mover}` is to move"));
    }
    if (taken + BOTTOM) & taken != 0 || has_four(own) {
        return Err("a stone has nothing under it, or the side to move has already won".into());
    }
    let [own_threats, opposing_threats] = [own, opposing].map(|stones| completing_cells(stones) & CELLS & !taken);
    let plies = taken.count_ones();
    let board = Board { own, opposing, own_threats, opposing_threats, plies, wins: has_four(opposing).into() };
    Ok((board, if taken == 0 { String::new() } else { format!("{placement} {mover}") }))
}

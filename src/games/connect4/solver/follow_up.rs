//! Bounds from zugzwang, after Victor Allis's rules *claimeven* and *baseinverse*.
//!
//! The side that has just moved can pair up the empty cells and answer each stone with its partner: the cell above, or
//! another unpaired playable cell. If the mover cannot make four from the remaining cells, it cannot win.

use crate::games::connect4::board::{BOTTOM, Board, CELLS, Column, ODD_ROWS};
use crate::games::connect4::lines::has_four;

const EVEN_ROWS: u64 = CELLS & !ODD_ROWS;

/// In each column, the cells below the lowest of `cells`, or all if it has none.
#[inline(always)]
fn below(cells: u64) -> u64 {
    let capped = cells | BOTTOM << 6;
    (capped - BOTTOM) & !capped
}

/// An upper bound on the mover's score against follow-up play, if that bound is a draw or less.
#[inline(always)]
pub(super) fn upper_bound(board: &Board) -> Option<i32> {
    let playable = board.playable();
    let empty = CELLS & !board.taken();
    let mut follower_rows = EVEN_ROWS;
    if board.plies % 2 == 1 {
        // An odd number of cells pair off only if a threat on an odd row puts the top of its column out of reach.
        let threats = board.opposing_threats & ODD_ROWS & !playable;
        if threats == 0 {
            return None;
        }
        follower_rows ^= Column::of(threats).cells();
    }
    let claimed = empty & follower_rows & !playable;
    let reachable = empty & !claimed & below(board.opposing_threats & claimed);
    if has_four(board.own | reachable) { None } else { Some(-i32::from(has_four(board.opposing | claimed))) }
}

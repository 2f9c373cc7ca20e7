//! The pruning rule `routes`, which scores each hole by the pegs and the cheapest paths around it.
//!
//! A score is in eighths of log-odds. Its terms are a softmax regression on the moves that a two-ply search with
//! `prune=near` and `weights=resistance` chose in 14,671 positions of self-play.

use wide::bytemuck::cast;
use wide::i8x32;

use super::board::{Board, Move};
use super::byte_lines::Mask;
use super::holes::{Holes, MARGIN};
use super::layout::Layout;
use super::paths::{Corridor, FindCorridor, query_routes};
use super::ranked_holes::RankedHoles;
use super::stencil::{Scores, Stencil};
use crate::base::set_bits;
use crate::rules::Square;

/// What a peg adds to the holes around it, by their distance along the mover's direction and then across it.
type Stencils = [Stencil<9>; 2];

static OPPOSING_PEG: Stencils =
    Stencil::for_each_seat([[0, 4, 5, -1, 2], [2, 4, 2, 2, 2], [0, -1, -3, -1, 0], [0, 0, -1, 0, 0], [0, -1, 0, 0, 0]]);
static OWN_PEG: Stencils = Stencil::for_each_seat([
    [0, -5, -11, -2, 1],
    [-9, -9, -8, -2, 2],
    [-4, -4, -3, -2, 3],
    [-3, 1, -2, 1, 0],
    [3, 0, 3, 0, 0],
]);
/// These two are added as well.
static LAST_OPPOSING_PEG: Stencils = Stencil::for_each_seat([
    [0, 11, 16, 14, 10],
    [16, 18, 13, 5, 9],
    [7, -1, 6, 5, 5],
    [-3, 0, 2, 2, 2],
    [3, 3, 0, 2, 0],
]);
static LAST_OWN_PEG: Stencils = Stencil::for_each_seat([
    [0, -10, 1, -2, 0],
    [-2, -7, 4, 2, 0],
    [-3, 6, -1, -1, -2],
    [-8, 3, 0, 3, 0],
    [4, 0, 1, -1, 0],
]);

/// Sets of holes, and what each adds to a score.
#[inline(always)]
fn bonuses(board: &Board, [own_paths, opposing_paths]: &[Corridor; 2]) -> [(Holes, i8); 11] {
    let own = board.side(board.mover());
    let opposing = board.side(board.mover().opponent());
    let [links, joins] = own.open_links.spread_counts(&own.pegs);
    let [opposing_links, opposing_joins] = opposing.open_links.spread_counts(&opposing.pegs);
    let beside_best = opposing_paths.best.widened();
    let beside_close = opposing_paths.close.widened();
    [
        (own_paths.best, 7),
        (own_paths.close, 11),
        (links, 31),
        (links & own_paths.close, -5),
        (joins, 18),
        (opposing_paths.best, -1),
        (opposing_links & opposing_paths.best, 5),
        (opposing_joins & opposing_paths.close, 4),
        (beside_best, 12),
        (beside_close, 19),
        (links & beside_close, -10),
    ]
}

/// A score for each hole, row by row.
#[inline(always)]
fn scores(board: &Board, paths: &[Corridor; 2]) -> Scores {
    let mover = board.mover();
    let mut scores = Scores::ZERO;
    for (seat, of_any, of_last) in
        [(mover, &OWN_PEG, &LAST_OWN_PEG), (mover.opponent(), &OPPOSING_PEG, &LAST_OPPOSING_PEG)]
    {
        let side = board.side(seat);
        for peg in side.pegs.squares() {
            scores.add(&of_any[mover.index() % 2], (peg.column.into(), peg.row.into()));
        }
        if let Some(peg) = side.last {
            scores.add(&of_last[mover.index() % 2], (peg.column.into(), peg.row.into()));
        }
    }
    for (holes, bonus) in &bonuses(board, paths) {
        let mask = Mask::<true>::new(*holes);
        for (row, scores) in scores.lines().iter_mut().enumerate() {
            *scores = scores.saturating_add(i8x32::splat(*bonus) & !cast::<_, i8x32>(mask.outside(row)));
        }
    }
    scores
}

/// Appends at most `keep` holes, best first, whose scores are within `margin` of the best.
#[inline(always)]
pub(super) fn push_best(layout: &Layout, board: &Board, keep: usize, margin: usize, moves: &mut Vec<Move>) {
    let free = board.free(layout, board.mover());
    let paths = [board.mover(), board.mover().opponent()].map(|seat| query_routes(layout, board, seat, FindCorridor));
    if paths.iter().all(|paths| paths.best.is_empty()) {
        // Both seats are cut off, so any hole will do for the draw.
        return moves.extend(free.squares().take(keep.min(1)).map(Move::Peg));
    }
    let near =
        free & if board.side(board.mover()).last.is_some() { board.taken().surroundings() } else { layout.middle };
    let offered = if near.is_empty() { free } else { near };
    let mut scores = scores(board, &paths);
    let scores = scores.lines();
    let mask = Mask::<true>::new(offered);
    let mut best = i8x32::splat(i8::MIN);
    for (row, &scores) in scores.iter().enumerate() {
        best = best.max(cast::<_, i8x32>(mask.outside(row)).select(best, scores));
    }
    let floor = i8x32::splat(best.reduce_max().saturating_sub_unsigned(margin as u8));

    let mut ranked = RankedHoles::new();
    for (row, scores) in scores.iter().enumerate() {
        for column in set_bits(offered.0[MARGIN + row] & !floor.simd_gt(*scores).to_bitmask()) {
            ranked.push(layout, Square::new(column, row), scores.as_array()[column].abs_diff(i8::MIN), true);
        }
    }
    moves.extend(ranked.best_first().take(keep).map(|(_, hole)| Move::Peg(hole)));
}

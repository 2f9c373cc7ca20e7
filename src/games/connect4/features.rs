//! The features of Connect Four's evaluation function.

use super::board::{BOTTOM, Board, CELLS, Column, ODD_ROWS};
use super::lines::window_counts;
use crate::rules::{Feature, WeightSet};

/// The cheap features come first, so that an evaluation which gives the rest no weight can skip them.
pub(super) const FEATURES: [Feature; 11] = [
    Feature::new("centre", 0.3706, "stones in columns 3 to 5; this and all later features are own minus opposing"),
    Feature::new("threat_now", 7.944, "winning cells that can be played now"),
    Feature::new("threat_next", 6.124, "winning cells directly above a playable cell"),
    Feature::new(
        "threat_good",
        5.241,
        "winning cells not yet playable, on the side's own rows: odd for seat 1, even for seat 2",
    ),
    Feature::new("threat_other", 2.699, "winning cells not yet playable, on the other rows"),
    Feature::new("threat_lowest", 29.146, "those of `threat_good` with no opposing winning cell below them"),
    Feature::new("threat_stacked", 11.451, "winning cells directly above another of the same side"),
    Feature::new(
        "win_next",
        120.92,
        "the side to move can win at once, or faces two threats that it cannot both block",
    ),
    Feature::new("middle", 1.38, "stones in column 4"),
    Feature::new("twos", 4.535, "windows of four, other than vertical ones, with two stones and two empty cells"),
    Feature::new("open", 2.3423, "windows of four that hold no opposing stone"),
];

/// `untuned` holds the weights from which the defaults were tuned, so that the tuning run can be repeated.
pub(super) const WEIGHT_SETS: [WeightSet; 2] = [
    WeightSet::new(
        "untuned",
        &[
            ("centre", 1.0),
            ("threat_now", 10.0),
            ("threat_next", 5.0),
            ("threat_good", 12.0),
            ("threat_other", 5.0),
            ("threat_lowest", 8.0),
            ("threat_stacked", 15.0),
            ("win_next", 50.0),
            ("middle", 2.0),
            ("twos", 2.0),
            ("open", 0.5),
        ],
    ),
    WeightSet::new("baseline", &[("centre", 1.0), ("threat_now", 10.0), ("threat_next", 5.0)]),
];

pub(super) const BASELINE_FEATURES: usize = 3;
const MIDDLE: u64 = Column::ALL[3].cells();
const CENTRE: u64 = Column::ALL[2].cells() | MIDDLE | Column::ALL[4].cells();

#[inline(always)]
fn count_difference(own: u64, opposing: u64) -> i32 {
    own.count_ones() as i32 - opposing.count_ones() as i32
}

#[inline(always)]
pub(super) fn baseline_features(board: &Board) -> [i32; BASELINE_FEATURES] {
    let playable = board.playable();
    [
        count_difference(board.own & CENTRE, board.opposing & CENTRE),
        count_difference(board.own_threats & playable, board.opposing_threats & playable),
        count_difference(board.own_threats & playable << 1, board.opposing_threats & playable << 1),
    ]
}

/// Every feature, for the side to move.
#[inline(always)]
pub(super) fn all_features(board: &Board) -> [i32; FEATURES.len()] {
    let [centre, threat_now, threat_next] = baseline_features(board);
    let playable = board.playable();
    let own = board.own_threats & !playable;
    let opposing = board.opposing_threats & !playable;
    let own_rows = ODD_ROWS << board.mover().index();
    let own_good = own & own_rows;
    let opposing_good = opposing & !own_rows;
    let must_block = board.opposing_threats & playable;
    let cannot_block = must_block & must_block.wrapping_sub(1) | must_block << 1 & board.opposing_threats != 0;
    let windows = window_counts((board.own, CELLS & !board.opposing), (board.opposing, CELLS & !board.own));
    [
        centre,
        threat_now,
        threat_next,
        count_difference(own_good, opposing_good),
        count_difference(own & !own_rows, opposing & own_rows),
        count_difference(own_good & up_to_lowest(opposing), opposing_good & up_to_lowest(own)),
        count_difference(
            board.own_threats & board.own_threats << 1,
            board.opposing_threats & board.opposing_threats << 1,
        ),
        if board.own_threats & playable != 0 { 1 } else { -i32::from(cannot_block) },
        count_difference(board.own & MIDDLE, board.opposing & MIDDLE),
        windows.twos,
        windows.open,
    ]
}

/// In each column, the cells up to and including the lowest of `cells`; or all of them if it has none.
#[inline(always)]
fn up_to_lowest(cells: u64) -> u64 {
    let capped = cells | BOTTOM << 6;
    capped ^ (capped - BOTTOM)
}

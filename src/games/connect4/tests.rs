//! Tests of Connect Four.

use std::collections::BTreeSet;

use super::priority_agent::windows_through;
use super::*;
use crate::rules::{Worth, check_conformance, feature_values};
use crate::testing::{analysis, kept_moves, position, random_positions};

#[test]
fn it_keeps_the_contracts() {
    check_conformance(&Connect4, 300).unwrap();
}

#[test]
fn priority_sums_the_windows_through_each_landing_cell() {
    for (moves, expected) in [("4453", [0, 0, 7, 1, 9, 4, 4]), ("443322", [101, 1, 5, 2, 108, 7, 3])] {
        let mut sums = analysis(&Connect4, "priority", &position(&Connect4, moves));
        sums.sort_by_key(|&(column, _)| column);
        let sums: Vec<Worth> = sums.into_iter().map(|(_, worth)| worth).collect();
        assert_eq!(sums, expected.map(|sum| Worth::Estimate(f64::from(sum))));
    }
}

#[test]
fn forced_wins_then_blocks_then_stays_out_from_under_a_threat() {
    assert_eq!(kept_moves(&Connect4, "forced", "121212"), "1");
    assert_eq!(kept_moves(&Connect4, "forced", "12121"), "1");
    // Column 5 makes a threat, so it comes first.
    assert_eq!(kept_moves(&Connect4, "forced", "1 2 1 7 2 3 3"), "5 3 2 6 1 7");
}

/// Each feature for one side, cell by cell and window by window.
fn plain_counts(own: u64, opposing: u64, seat: Seat, playable: u64) -> [i32; 11] {
    let cells = || (0..49).map(|bit| 1u64 << bit).filter(|cell| cell & CELLS != 0);
    let wins = |stones: u64, cell: u64| cell & CELLS & !(own | opposing) != 0 && has_four(stones | cell);
    let later = |stones: u64, cell: u64| wins(stones, cell) && cell & playable == 0;
    let height = |cell: u64| cell.trailing_zeros() as usize % 7;
    let good = |cell| later(own, cell) && height(cell) % 2 == seat.index();
    let count = |test: &dyn Fn(u64) -> bool| cells().filter(|&cell| test(cell)).count() as i32;
    let open: BTreeSet<u64> = cells().flat_map(windows_through).filter(|window| window & opposing == 0).collect();
    let is_upright = |window: u64| window & window >> 1 != 0;
    [
        count(&|cell| cell & own != 0 && (2..=4).contains(&Column::of(cell).index())),
        count(&|cell| wins(own, cell) && cell & playable != 0),
        count(&|cell| wins(own, cell) && cell >> 1 & playable != 0),
        count(&good),
        count(&|cell| later(own, cell) && !good(cell)),
        count(&|cell| good(cell) && (1..=height(cell)).all(|down| !later(opposing, cell >> down))),
        count(&|cell| wins(own, cell) && wins(own, cell >> 1)),
        0,
        count(&|cell| cell & own != 0 && Column::of(cell).index() == 3),
        open.iter().filter(|&&window| (window & own).count_ones() == 2 && !is_upright(window)).count() as i32,
        open.len() as i32,
    ]
}

#[test]
fn the_bitboard_features_equal_a_plain_count() {
    let can_win = |board: &Board| Connect4.win_in_one(board) != WinInOne::No;
    for board in random_positions(&Connect4, 500) {
        let own = plain_counts(board.own, board.opposing, board.mover(), board.playable());
        let opposing = plain_counts(board.opposing, board.own, board.mover().opponent(), board.playable());
        let mut expected: Vec<i32> = own.iter().zip(opposing).map(|(own, opposing)| own - opposing).collect();
        let mut open = Column::ALL.into_iter().filter(|&column| board.height(column) < ROWS);
        let cannot_block =
            opposing[1] > 0 && open.all(|column| can_win(&crate::rules::after(&Connect4, &board, column)));
        expected[7] = if can_win(&board) { 1 } else { -i32::from(cannot_block) };
        assert_eq!(feature_values(&Connect4, &board, board.mover())[..11], expected, "\n{}", Connect4.diagram(&board));
    }
}

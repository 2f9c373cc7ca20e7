//! The crossings against a count of one cell at a time.

use super::*;
use crate::games::connect6::crossings::{COUNTS, count};
use crate::testing::random_positions;

/// What a stone of `seat` at `cell` would make along `(right, down)`: the length of the longest live line, and that of
/// the longest threat.
fn lengths(size: usize, board: &Board, seat: Seat, cell: Square, (right, down): (i32, i32)) -> [usize; 2] {
    let at = |steps: i32| {
        let [column, row] = [i32::from(cell.column) + right * steps, i32::from(cell.row) + down * steps];
        let is_inside = [column, row].iter().all(|at| (0..size as i32).contains(at));
        is_inside.then(|| board.owner(Square::new(column as usize, row as usize)))
    };
    let is_room = |steps: i32| at(steps).is_some_and(|owner| owner != Some(seat.opponent()));
    [(4, 2), (6, 0)].map(|(cells, spare)| {
        let stones = |first: i32| 1 + (first..first + cells).filter(|&steps| at(steps) == Some(Some(seat))).count();
        (1 - cells..=0)
            .filter(|first| (first - spare..first + cells + spare).all(is_room))
            .map(stones)
            .max()
            .unwrap_or(0)
    })
}

/// The lengths that count in each direction, longest first, and whether one is a live four.
fn made(size: usize, board: &Board, seat: Seat, cell: Square) -> ([usize; 4], bool) {
    let ways = [(1, 0), (0, 1), (1, 1), (-1, 1)].map(|way| lengths(size, board, seat, cell, way));
    let mut longest = ways.map(|[live, threat]| if threat >= 4 { threat } else { live });
    longest.sort_by(|a, b| b.cmp(a));
    (longest, ways.iter().any(|&[live, _]| live == 4))
}

#[test]
fn crossings_are_counted_as_their_definition_says() {
    let mut totals = [0; COUNTS];
    for size in [9, 14, 19] {
        let game = game(size);
        for board in random_positions(&game, 60) {
            let seat = board.mover();
            let mut expected = [0; COUNTS];
            for cell in legal(&game, &board) {
                let ([first, second, third, _], is_live_four) = made(size, &board, seat, cell);
                let ([opposing, ..], _) = made(size, &board, seat.opponent(), cell);
                let is_counted = [
                    first >= 2,
                    second >= 2,
                    third >= 2,
                    first >= 3 && second >= 2,
                    second >= 3,
                    first >= 4,
                    first >= 4 && second >= 2,
                    first >= 4 && second >= 3,
                    is_live_four,
                    is_live_four && second >= 2,
                    second >= 2 && opposing >= 2,
                    first >= 3 && opposing >= 4,
                    first >= 2 && opposing >= 5,
                    first >= 3 && opposing >= 5,
                    first >= 4 && opposing >= 5,
                ];
                expected.iter_mut().zip(is_counted).for_each(|(count, is_counted)| *count += i32::from(is_counted));
            }
            assert_eq!(count(&game.geometry, &board, seat)[0], expected, "\n{}", game.diagram(&board));
            assert_eq!(count(&game.geometry, &board, seat.opponent())[1], expected);
            totals.iter_mut().zip(expected).for_each(|(total, count)| *total += count);
        }
    }
    assert!(totals.iter().all(|&total| total > 0), "{totals:?}");
}

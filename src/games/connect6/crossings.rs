//! Counts of the empty cells at which one stone would do two things at once. A run of double threats depends on them.
//!
//! A line is *live* if it lies within four cells that have two more without an opposing stone on each side, so that it
//! could become an open four. All cells are tested at once, in loops that compile to vector code.

use wide::bytemuck::cast;

use super::board::Board;
use super::geometry::{Geometry, MAX_SIZE};
use crate::rules::Seat;

/// The number of counts for each side.
pub(super) const COUNTS: usize = 15;
/// Empty rows around the board, so that a line needs no test for the edge.
const MARGIN: usize = 5;
/// The rows that are computed, which fill whole vectors.
const ROWS: usize = MAX_SIZE.next_multiple_of(8);

/// A bit for each cell.
type Cells = [u32; ROWS];
type Padded = [u32; ROWS + 2 * MARGIN];

/// The empty cells at which a stone of one side would make each of these, or better.
#[derive(Default)]
struct Makers {
    /// A live two, in one direction, in two and in three.
    two: [Cells; 3],
    /// A live three, in one direction and in two.
    three: [Cells; 2],
    four: Cells,
    open_four: Cells,
    five: Cells,
}

/// The counts for `seat` and for its opponent, in the order of the features.
#[inline(always)]
pub(super) fn count(geometry: &Geometry, board: &Board, seat: Seat) -> [[i32; COUNTS]; 2] {
    let mut makers = [Makers::default(), Makers::default()];
    for (makers, seat) in makers.iter_mut().zip([seat, seat.opponent()]) {
        makers.find(geometry, board, seat);
    }
    let mut counts = [[0; COUNTS]; 2];
    for (side, counts) in counts.iter_mut().enumerate() {
        let [own, opposing] = [&makers[side], &makers[1 - side]];
        *counts = [
            in_both(&own.two[0], &own.two[0]),
            in_both(&own.two[1], &own.two[1]),
            in_both(&own.two[2], &own.two[2]),
            in_both(&own.three[0], &own.two[1]),
            in_both(&own.three[1], &own.three[1]),
            in_both(&own.four, &own.four),
            in_both(&own.four, &own.two[1]),
            in_both(&own.four, &own.three[1]),
            in_both(&own.open_four, &own.open_four),
            in_both(&own.open_four, &own.two[1]),
            in_both(&own.two[1], &opposing.two[0]),
            in_both(&own.three[0], &opposing.four),
            in_both(&own.two[0], &opposing.five),
            in_both(&own.three[0], &opposing.five),
            in_both(&own.four, &opposing.five),
        ];
    }
    counts
}

#[inline(always)]
fn in_both(these: &Cells, those: &Cells) -> i32 {
    let [these, those]: [[u64; ROWS / 2]; 2] = [cast(*these), cast(*those)];
    (0..MAX_SIZE.div_ceil(2)).map(|pair| (these[pair] & those[pair]).count_ones() as i32).sum()
}

impl Makers {
    #[inline(always)]
    fn find(&mut self, geometry: &Geometry, board: &Board, seat: Seat) {
        let [own, opposing] = [seat, seat.opponent()].map(|seat| &board.lines()[seat.index() % 2]);
        let mut stones = [0; _];
        let mut room = [0; _];
        for row in 0..MAX_SIZE {
            let cells = if row < geometry.size { (1 << geometry.size) - 1 } else { 0 };
            stones[MARGIN + row] = own[row] & cells;
            room[MARGIN + row] = !opposing[row] & cells;
        }
        self.add_direction::<1, 0>(&stones, &room);
        self.add_direction::<0, 1>(&stones, &room);
        self.add_direction::<1, 1>(&stones, &room);
        self.add_direction::<-1, 1>(&stones, &room);
    }

    #[inline(always)]
    fn add_direction<const RIGHT: i32, const DOWN: i32>(&mut self, stones: &Padded, room: &Padded) {
        let ahead = |rows: &Padded, row: usize, steps: i32| {
            let word = rows[(MARGIN as i32 + row as i32 + steps * DOWN) as usize];
            if steps * RIGHT >= 0 { word >> (steps * RIGHT) } else { word << -(steps * RIGHT) }
        };
        // The first of four live cells with 1, 2 and 3 stones or more, and of six cells with 3 and 4 or more.
        let mut firsts: [Padded; 5] = [[0; _]; 5];
        for row in 0..ROWS {
            let has_room = (0..6).fold(u32::MAX, |all, steps| all & ahead(room, row, steps));
            let is_live = has_room & ahead(room, row, -1) & ahead(room, row, -2);
            let pair = |steps: i32| {
                let [one, other] = [ahead(stones, row, steps), ahead(stones, row, steps + 1)];
                (one | other, one & other)
            };
            let [(any_a, both_a), (any_b, both_b), (any_c, both_c)] = [pair(0), pair(2), pair(4)];
            let two = both_a | both_b | any_a & any_b;
            let three = both_a & any_b | both_b & any_a;
            firsts[0][MARGIN + row] = is_live & (any_a | any_b);
            firsts[1][MARGIN + row] = is_live & two;
            firsts[2][MARGIN + row] = is_live & three;
            firsts[3][MARGIN + row] = has_room & (three | two & any_c | (any_a | any_b) & both_c);
            firsts[4][MARGIN + row] = has_room & (both_a & both_b | three & any_c | two & both_c);
        }
        for row in 0..ROWS {
            let covered = |level: usize, length: i32| {
                (0..length).fold(0, |cells, steps| cells | ahead(&firsts[level], row, -steps)) & !stones[MARGIN + row]
            };
            let four = covered(3, 6);
            let three = covered(1, 4) | four;
            let two = covered(0, 4) | four;
            self.two[2][row] |= self.two[1][row] & two;
            self.two[1][row] |= self.two[0][row] & two;
            self.two[0][row] |= two;
            self.three[1][row] |= self.three[0][row] & three;
            self.three[0][row] |= three;
            self.four[row] |= four;
            self.open_four[row] |= covered(2, 4);
            self.five[row] |= covered(4, 6);
        }
    }
}

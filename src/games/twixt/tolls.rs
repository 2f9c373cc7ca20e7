//! What a route pays for its holes and links, in the [resistance](super::resistance).
//!
//! The numbers were fitted together, by gradient descent through the cheapest route, to predict the TD(0.8) labels of
//! 450,000 positions of two-ply self-play.

use wide::bytemuck::cast;
use wide::{i8x32, u8x32, u16x16};

use super::board::Board;
use super::byte_lines::LANES;
use super::holes::MAX_SIZE;
use super::stencil::{Scores, Stencil};
use crate::rules::{Seat, Square};

/// For a shallow link and for a steep one, if the opponent could cross it with one peg.
pub(super) const CONTESTED: [u8; 2] = [7, 5];
/// If it has no own peg at either end.
pub(super) const UNSUPPORTED: [u8; 2] = [0, 4];
/// More if both are true.
pub(super) const BOTH: [u8; 2] = [25, 19];

/// An empty hole's toll in quarters, by its distance from the seat's nearer border, and then from the nearer side edge
/// less one. It is high outside the steep diagonals from the corners, where a ladder runs into the side edge.
const BY_PLACE: [[u8; MAX_SIZE / 2 - 1]; MAX_SIZE / 2] = [
    [12, 16, 9, 8, 9, 8, 9, 9, 8, 8, 8],
    [9, 11, 11, 7, 9, 9, 8, 10, 9, 8, 8],
    [98, 28, 13, 11, 10, 9, 8, 9, 9, 9, 9],
    [83, 25, 24, 30, 15, 10, 9, 9, 10, 9, 9],
    [84, 70, 21, 21, 23, 20, 13, 12, 12, 10, 11],
    [61, 66, 18, 17, 22, 20, 19, 16, 12, 12, 10],
    [71, 66, 48, 15, 15, 17, 16, 13, 13, 12, 11],
    [53, 68, 49, 16, 15, 18, 17, 16, 13, 14, 15],
    [60, 58, 46, 35, 17, 15, 17, 14, 14, 15, 14],
    [52, 55, 45, 34, 19, 17, 18, 17, 16, 16, 15],
    [48, 63, 49, 33, 26, 18, 17, 16, 15, 17, 16],
    [47, 55, 45, 31, 24, 18, 17, 15, 17, 16, 17],
];

/// The quarters that a peg adds to that, by its distance along the seat's direction and then across it.
static OPPOSING_PEG: Stencil<13> = Stencil::new([
    [0, -5, -6, 5, 15, 9, 7],
    [8, -6, 3, 12, 6, 4, 4],
    [23, 8, 9, 0, 6, 1, 2],
    [11, 3, -1, 2, 7, 1, 1],
    [1, 2, 1, 2, 1, 3, 3],
    [-2, 5, 0, -2, 1, 2, 2],
    [-1, -1, 0, 1, 0, 1, 1],
]);
static OWN_PEG: Stencil<13> = Stencil::new([
    [0, 17, 3, 2, -1, 2, -1],
    [12, 7, -4, -4, -1, -1, -1],
    [-5, 0, 1, 2, -2, -1, 0],
    [10, -2, 1, 2, -2, -2, -4],
    [-1, 2, -4, 9, 0, 0, -1],
    [-4, 6, 4, 3, 2, 2, -1],
    [1, -1, -2, -3, 1, 0, 0],
]);

/// The score that stands for a toll of 0. Sums can then go a little below 0, and far above it.
const FREE: i8 = -96;

/// The tolls of the holes of an empty board.
#[derive(Clone, Debug)]
pub(super) struct HoleTolls(Scores);

impl HoleTolls {
    pub fn new(size: usize) -> Self {
        let from_edge = |at: usize| at.min(size - 1 - at);
        let mut scores = Scores::ZERO;
        for (line, scores) in scores.lines().iter_mut().enumerate().take(size) {
            let mut lanes = [0; LANES];
            for (lane, score) in lanes.iter_mut().enumerate().take(size - 1).skip(1) {
                *score = FREE.saturating_add_unsigned(BY_PLACE[from_edge(line)][from_edge(lane) - 1]);
            }
            *scores = i8x32::new(lanes);
        }
        Self(scores)
    }

    /// The toll of each hole for `seat`, line by line.
    #[inline(always)]
    pub fn among_pegs(&self, board: &Board, seat: Seat) -> [u8x32; MAX_SIZE] {
        let mut scores = self.0.clone();
        for (owner, stencil) in [(seat, &OWN_PEG), (seat.opponent(), &OPPOSING_PEG)] {
            // Sums saturate, so each seat must add the pegs in the order in which it sees them.
            let pegs = board.side(owner).pegs;
            let pegs = if seat == Seat::FIRST { pegs } else { pegs.squares().map(Square::transposed).collect() };
            for peg in pegs.squares() {
                scores.add(stencil, (peg.column.into(), peg.row.into()));
            }
        }
        let mut tolls = [u8x32::ZERO; _];
        for (tolls, scores) in tolls.iter_mut().zip(scores.lines()) {
            let quarters = scores.max(i8x32::splat(FREE)) - i8x32::splat(FREE - 2);
            // Processors cannot shift single bytes, so pairs are shifted and then masked.
            *tolls = cast::<_, u8x32>(cast::<_, u16x16>(quarters) >> 2) & u8x32::splat(u8::MAX >> 2);
        }
        tolls
    }
}

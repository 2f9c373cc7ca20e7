//! The fixed layout of a game: the shape of the board, and which links block.

use super::board::SEATS;
use super::holes::Holes;
use super::tolls::HoleTolls;
use crate::rules::{Seat, Square};

/// The part of the board that one seat plays on.
#[derive(Clone, Debug)]
pub(super) struct SeatArea {
    /// Every hole but those of the opponent's borders.
    pub holes: Holes,
    /// Top and bottom, or left and right.
    pub borders: [Holes; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub size: usize,
    pub own_links_block: bool,
    areas: [SeatArea; 2],
    /// The central square in which random openings are played.
    pub middle: Holes,
    pub hole_tolls: HoleTolls,
}

/// A hole's place across and along the direction in which `seat` connects.
#[inline(always)]
pub(super) fn across_and_along(seat: Seat, square: Square) -> (usize, usize) {
    let column = usize::from(square.column);
    let row = usize::from(square.row);
    if seat == Seat::FIRST { (column, row) } else { (row, column) }
}

impl Layout {
    pub fn new(size: usize, own_links_block: bool) -> Self {
        let areas = SEATS.map(|seat| {
            let holes = Holes::matching(size, |square| (1..size - 1).contains(&across_and_along(seat, square).0));
            let border = |line| holes & Holes::matching(size, |square| across_and_along(seat, square).1 == line);
            SeatArea { holes, borders: [border(0), border(size - 1)] }
        });
        let rim = (size - size.div_ceil(2).max(3)) / 2;
        let is_inside = |line: u8| (rim..size - rim).contains(&usize::from(line));
        let middle = Holes::matching(size, |square| is_inside(square.column) && is_inside(square.row));
        Self { size, own_links_block, areas, middle, hole_tolls: HoleTolls::new(size) }
    }

    #[inline(always)]
    pub fn area(&self, seat: Seat) -> &SeatArea {
        &self.areas[seat.index() % 2]
    }

    /// Whether `square` is on the board, and not a corner.
    pub fn has_hole(&self, square: Square) -> bool {
        square.is_within(self.size) && self.areas.iter().any(|area| area.holes.contains(square))
    }

    /// How many lines lie between `line` and the middle one, or the nearer of the middle two.
    #[inline(always)]
    pub fn off_centre(&self, line: u8) -> usize {
        (2 * usize::from(line)).abs_diff(self.size - 1) / 2
    }

    /// The distance to the nearer side edge plus that to the nearer of top and bottom.
    #[inline(always)]
    pub fn centrality(&self, square: Square) -> u16 {
        square.centrality(self.size).into()
    }
}

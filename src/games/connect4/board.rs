//! The Connect Four bitboard.
//!
//! Bit `7 * column + height` is a cell, with height 0 at the bottom. The seventh bit of each column stays clear, so
//! that no shifted line wraps into the next column.

use super::lines::{cells_beside_twos, completing_cells, has_four};
use crate::rules::{Outcome, Rng, Seat, Square};

pub(super) const COLUMNS: usize = 7;
pub(super) const ROWS: usize = 6;
pub(super) const BOTTOM: u64 = 0x0408_1020_4081;
pub(super) const CELLS: u64 = BOTTOM * 0x3f;
pub(super) const TOP_ROW: u64 = BOTTOM << (ROWS - 1);
/// Rows 1, 3 and 5 from the bottom. When the board fills up, they go to the first player.
pub(super) const ODD_ROWS: u64 = BOTTOM * 0b01_0101;
pub(super) const CENTRE_FIRST: [Column; COLUMNS] =
    [Column(3), Column(2), Column(4), Column(1), Column(5), Column(0), Column(6)];

/// A move: the column into which a stone is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Column(u8);

impl Column {
    /// All seven, from left to right.
    pub const ALL: [Self; COLUMNS] = [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6)];

    /// The column's position, from 0 at the left.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(super) const fn cells(self) -> u64 {
        0x3f << (7 * self.0)
    }

    /// The column of the lowest bit of `cells`.
    #[inline(always)]
    pub(super) const fn of(cells: u64) -> Self {
        Self((cells.trailing_zeros() / 7) as u8)
    }

    /// The bytes of `word` from the lowest up, each of which must be the index of a column.
    #[inline(always)]
    pub(super) fn unpacked(word: u64) -> [Self; 8] {
        word.to_le_bytes().map(Self)
    }

    pub(super) const fn mirrored(self) -> Self {
        Self(6 - self.0)
    }
}

/// A Connect Four position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board {
    /// The stones of the side to move.
    pub(super) own: u64,
    pub(super) opposing: u64,
    /// The empty cells that would complete a four for the side to move.
    pub(super) own_threats: u64,
    pub(super) opposing_threats: u64,
    pub(super) plies: u32,
    /// 1 if the last move won. A `bool` would leave padding, which each copy of the board would move bytewise.
    pub(super) wins: u32,
}

impl Board {
    /// The seat to move.
    #[inline(always)]
    pub fn mover(&self) -> Seat {
        Seat::new(self.plies as usize % 2)
    }

    /// Whose stone is on `square`. Row 0 is the top.
    pub fn owner(&self, square: Square) -> Option<Seat> {
        let column = usize::from(square.column);
        let row = usize::from(square.row);
        let cell = if column < COLUMNS && row < ROWS { 1 << (7 * column + ROWS - 1 - row) } else { 0 };
        let sides = [(self.own, self.mover()), (self.opposing, self.mover().opponent())];
        sides.into_iter().find(|(stones, _)| stones & cell != 0).map(|(_, seat)| seat)
    }

    /// How many stones `column` holds.
    pub fn height(&self, column: Column) -> usize {
        (self.taken() & column.cells()).count_ones() as usize
    }

    #[inline(always)]
    pub(super) fn taken(&self) -> u64 {
        self.own | self.opposing
    }

    /// The lowest empty cell of each column.
    #[inline(always)]
    pub(super) fn playable(&self) -> u64 {
        (self.taken() + BOTTOM) & CELLS
    }

    /// The playable cells that win at once.
    #[inline(always)]
    pub(super) fn winning_cells(&self) -> u64 {
        self.own_threats & self.playable()
    }

    /// The playable cells that do not lose at once: the block if one is needed, and none under an opposing threat.
    /// Against two threats it is one of the blocks.
    #[inline(always)]
    pub(super) fn viable_cells(&self) -> u64 {
        let playable = self.playable();
        let blocks = playable & self.opposing_threats;
        if blocks == 0 { playable & !(self.opposing_threats >> 1) } else { blocks }
    }

    /// Among the playable cells, those where a stone of the side to move would be its third in a window that the
    /// opponent has not entered. Other cells may be set too.
    #[inline(always)]
    pub(super) fn threatening_cells(&self) -> u64 {
        cells_beside_twos(self.own, CELLS & !self.opposing)
    }

    /// Unique to the position: in each column, the mover's stones under a marker bit.
    #[inline(always)]
    pub(super) fn key(&self) -> u64 {
        self.own + self.taken() + BOTTOM
    }

    #[inline(always)]
    pub(super) fn drop_stone(&mut self, column: Column) {
        let cell = self.playable() & column.cells();
        let stones = self.own | cell;
        *self = Self {
            own: self.opposing,
            opposing: stones,
            own_threats: self.opposing_threats & !cell,
            opposing_threats: completing_cells(stones) & CELLS & !(stones | self.opposing),
            plies: self.plies + 1,
            wins: u32::from(self.own_threats & cell != 0),
        };
    }

    /// Random play from an unfinished position, on the stones alone.
    #[inline(always)]
    pub(super) fn play_out(&self, rng: &mut Rng) -> Outcome {
        let mut own = self.own;
        let mut taken = self.taken();
        let mut plies = self.plies;
        while taken != CELLS {
            // Each group of three bits selects a column. Rejecting full columns and the value 7 keeps the choice
            // uniform.
            let mut bits = rng.bits();
            for _ in 0..21 {
                let cell = (taken + BOTTOM) & CELLS & (0x3f << (7 * (bits & 7)));
                bits >>= 3;
                let stones = own | cell;
                if has_four(stones) {
                    return Outcome::win(Seat::new(plies as usize % 2));
                }
                // Branch-free: XOR with all stones passes the turn, and the mask skips that for a rejected column.
                let did_move = u64::from(cell != 0);
                own ^= taken & did_move.wrapping_neg();
                taken |= cell;
                plies += did_move as u32;
            }
        }
        Outcome::DRAW
    }
}

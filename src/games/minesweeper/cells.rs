//! Sets of cells as one word a row, so that a cell's whole neighbourhood is read in a few instructions.

use std::ops::{Index, IndexMut};

use crate::rules::Square;

/// The most cells along a side.
pub(super) const MAX_SIDE: usize = 64;

/// `bits` and the bits beside them.
#[inline(always)]
const fn widened(bits: u64) -> u64 {
    bits | bits << 1 | bits >> 1
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Some of the nine cells at and around `centre`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    centre: Square,
    /// One byte a row, of which three bits are used.
    bits: u32,
}

impl Patch {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// Cheaper than `count_ones` where the processor's own count cannot be assumed.
    #[inline(always)]
    pub fn len(self) -> u8 {
        let by_row = self.bits - (self.bits >> 1 & 0x03_0303) - (self.bits >> 2 & 0x01_0101);
        (by_row.wrapping_mul(0x01_0101) >> 16) as u8
    }

    /// Without the centre itself.
    #[inline(always)]
    pub fn ring(self) -> Self {
        Self { bits: self.bits & !0x200, ..self }
    }

    /// The cells that do not touch `other`, which is at most two columns and two rows from the centre.
    #[inline(always)]
    pub fn away_from(self, other: Square) -> Self {
        let columns = 7 << (other.column + 2 - self.centre.column) >> 2 & 7;
        let rows = (0x01_0101_u64 << (8 * (other.row + 2 - self.centre.row)) >> 16) as u32 & 0x01_0101;
        Self { bits: self.bits & !(columns * rows), ..self }
    }

    /// In reading order.
    #[inline(always)]
    pub fn cells(self) -> impl Iterator<Item = Square> {
        let (column, row) = (usize::from(self.centre.column), usize::from(self.centre.row));
        ones(self.bits.into()).map(move |bit| Square::new(column + bit % 8 - 1, row + bit / 8 - 1))
    }
}

/// A set of cells. An empty row above and below spares neighbourhoods a test for the border.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CellSet([u64; MAX_SIDE + 2]);

impl Default for CellSet {
    fn default() -> Self {
        Self([0; MAX_SIDE + 2])
    }
}

impl CellSet {
    /// Every cell of a board.
    pub fn full(width: usize, height: usize) -> Self {
        let mut set = Self::default();
        set.0[1..=height].fill(u64::MAX >> (MAX_SIDE - width));
        set
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> u64 {
        self.0[row % MAX_SIDE + 1]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut u64 {
        &mut self.0[row % MAX_SIDE + 1]
    }

    #[inline(always)]
    pub fn contains(&self, cell: Square) -> bool {
        self.row(cell.row.into()) >> cell.column & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, cell: Square) {
        *self.row_mut(cell.row.into()) |= 1 << cell.column;
    }

    #[inline(always)]
    pub fn remove(&mut self, cell: Square) {
        *self.row_mut(cell.row.into()) &= !(1 << cell.column);
    }

    /// The members at and around `centre`.
    #[inline(always)]
    pub fn around(&self, centre: Square) -> Patch {
        let (columns, top) = (widened(1 << centre.column), usize::from(centre.row) % MAX_SIDE);
        let row = |row: usize| (self.0[row] & columns).rotate_right(u32::from(centre.column).wrapping_sub(1)) as u32;
        Patch { centre, bits: row(top) | row(top + 1) << 8 | row(top + 2) << 16 }
    }

    /// The members at most two columns and two rows from `centre`: those whose neighbourhoods can overlap its own.
    #[inline(always)]
    pub fn within_two(&self, centre: Square) -> impl Iterator<Item = Square> + use<> {
        let (column, row) = (usize::from(centre.column), usize::from(centre.row));
        let columns = widened(widened(1 << column));
        let mut bits = 0;
        for line in row.saturating_sub(2)..(row + 3).min(MAX_SIDE) {
            bits |= (self.row(line) & columns).rotate_right((column as u32).wrapping_sub(2)) << (8 * (line + 2 - row));
        }
        ones(bits).map(move |bit| Square::new(column + bit % 8 - 2, row + bit / 8 - 2))
    }

    /// The members in the first `height` rows, in reading order.
    #[inline]
    pub fn cells(&self, height: usize) -> impl Iterator<Item = Square> + '_ {
        (0..height).flat_map(|row| ones(self.row(row)).map(move |column| Square::new(column, row)))
    }
}

/// Cells that wait to be looked at.
#[derive(Clone, Debug, Default)]
pub(super) struct Worklist {
    cells: CellSet,
    /// The rows that may hold any.
    rows: u64,
}

impl Worklist {
    #[inline(always)]
    pub fn add(&mut self, row: usize, columns: u64) {
        *self.cells.row_mut(row) |= columns;
        self.rows |= u64::from(columns != 0) << row;
    }

    /// Adds these cells of `row` and all their neighbours.
    #[inline(always)]
    pub fn add_around(&mut self, row: usize, columns: u64) {
        self.cells.0[row % MAX_SIDE..][..3].iter_mut().for_each(|line| *line |= widened(columns));
        self.rows |= widened(u64::from(columns != 0) << row);
    }

    /// Takes out the first cell that is in `wanted`, and drops the unwanted ones before it.
    #[inline(always)]
    pub fn pop_among(&mut self, wanted: &CellSet) -> Option<Square> {
        while self.rows != 0 {
            let row = self.rows.trailing_zeros() as usize;
            let columns = self.cells.row(row) & wanted.row(row);
            let rest = columns & columns.wrapping_sub(1);
            *self.cells.row_mut(row) = rest;
            self.rows &= !(u64::from(rest == 0) << row);
            if columns != 0 {
                return Some(Square::new(columns.trailing_zeros() as usize, row));
            }
        }
        None
    }
}

/// A value for each cell of the largest board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct CellMap<T>([T; MAX_SIDE * MAX_SIDE]);

impl<T: Copy + Default> Default for CellMap<T> {
    fn default() -> Self {
        Self([T::default(); MAX_SIDE * MAX_SIDE])
    }
}

#[inline(always)]
fn place(cell: Square) -> usize {
    (usize::from(cell.row) * MAX_SIDE + usize::from(cell.column)) % (MAX_SIDE * MAX_SIDE)
}

impl<T> Index<Square> for CellMap<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, cell: Square) -> &T {
        &self.0[place(cell)]
    }
}

impl<T> IndexMut<Square> for CellMap<T> {
    #[inline(always)]
    fn index_mut(&mut self, cell: Square) -> &mut T {
        &mut self.0[place(cell)]
    }
}

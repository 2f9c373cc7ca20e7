//! Sets of holes, as one word for each row.

use std::ops::{BitAnd, BitOr, Range, Sub};

use crate::base::set_bits;
use crate::rules::{Seat, Square};

pub(super) const MAX_SIZE: usize = 24;
/// Empty rows above and below the board, so that a knight's move needs no test for the edge.
pub(super) const MARGIN: usize = 2;
const ROWS: Range<usize> = MARGIN..MARGIN + MAX_SIZE;

/// A displacement: columns to the right and rows down.
pub(super) type Offset = (i32, i32);

/// `square` moved by `offset`, which must not leave the largest board.
#[inline(always)]
pub(super) fn moved(square: Square, (right, down): Offset) -> Square {
    Square { row: (i32::from(square.row) + down) as u8, column: (i32::from(square.column) + right) as u8 }
}

#[inline(always)]
pub(super) fn reversed((right, down): Offset) -> Offset {
    (-right, -down)
}

/// The offset of a step `across` and `along` the direction in which `seat` connects.
#[inline(always)]
pub(super) fn facing(seat: Seat, (across, along): Offset) -> Offset {
    if seat == Seat::FIRST { (across, along) } else { (along, across) }
}

/// The bit of the row at `index`, or 0 if `word` is. Unlike a shift by the row, a table lets the caller vectorise.
#[inline(always)]
pub(super) fn row_bit_unless_empty(index: usize, word: u32) -> u32 {
    const BITS: [u32; ROWS.end] = {
        let mut bits = [0; ROWS.end];
        let mut row = 0;
        while row < MAX_SIZE {
            bits[MARGIN + row] = 1 << row;
            row += 1;
        }
        bits
    };
    BITS[index] & u32::from(word != 0).wrapping_neg()
}

/// A set of holes. Bit c of word `MARGIN + r` is column c of row r, so set operations compile to vector code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(16))]
pub(super) struct Holes(pub [u32; MAX_SIZE + 2 * MARGIN]);

impl Holes {
    pub const NONE: Self = Self([0; MAX_SIZE + 2 * MARGIN]);

    /// The set with `word(index)` at each index that is a row of the board.
    #[inline(always)]
    pub fn from_words(word: impl Fn(usize) -> u32) -> Self {
        let mut holes = Self::NONE;
        for index in ROWS {
            holes.0[index] = word(index);
        }
        holes
    }

    /// The holes of a board of `size` that pass `test`.
    pub fn matching(size: usize, test: impl Fn(Square) -> bool) -> Self {
        Square::all(size).filter(|&square| test(square)).collect()
    }

    /// The holes at most `reach` columns and rows from `centre`.
    #[inline(always)]
    pub fn around(centre: Square, reach: i32) -> Self {
        let columns = ((((2u64 << (2 * reach)) - 1) << centre.column) >> reach) as u32;
        let middle = i32::from(centre.row) + MARGIN as i32;
        Self::from_words(|index| if (index as i32 - middle).abs() <= reach { columns } else { 0 })
    }

    #[inline(always)]
    pub fn contains(&self, square: Square) -> bool {
        self.0[usize::from(square.row) + MARGIN] >> square.column & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, square: Square) {
        self.0[usize::from(square.row) + MARGIN] |= 1 << square.column;
    }

    #[inline(always)]
    pub fn with(mut self, square: Square) -> Self {
        self.insert(square);
        self
    }

    /// Adds the hole at `offset` from `square`, unless it is off the largest board.
    #[inline(always)]
    pub fn insert_offset(&mut self, square: Square, offset: Offset) {
        let target = moved(square, offset);
        if target.is_within(MAX_SIZE) {
            self.insert(target);
        }
    }

    /// Whether the set has the hole at `offset` from `square`, which may be up to 4 lines off the board.
    #[inline(always)]
    pub fn has_offset(&self, square: Square, (right, down): Offset) -> bool {
        let index = (usize::from(square.row) + MARGIN).wrapping_add_signed(down as isize).min(ROWS.end);
        self.0[index] << 4 >> (i32::from(square.column) + 4 + right) & 1 != 0
    }

    /// The word at `index` of this set moved by `offset`: at most 4 columns, and `MARGIN` rows.
    #[inline(always)]
    pub fn moved_word(&self, index: usize, (right, down): Offset) -> u32 {
        let word = self.0[index.wrapping_add_signed(-down as isize)];
        if right >= 0 { word << right } else { word >> -right }
    }

    #[inline(always)]
    pub fn moved(&self, offset: Offset) -> Self {
        Self::from_words(
            #[inline(always)]
            |index| self.moved_word(index, offset),
        )
    }

    /// These holes and their eight neighbours.
    #[inline(always)]
    pub fn widened(&self) -> Self {
        Self::from_words(|index| {
            let word = self.0[index - 1] | self.0[index] | self.0[index + 1];
            word | word << 1 | word >> 1
        })
    }

    /// These holes and all within a knight's move of one: the 5 by 5 square without its corners.
    #[inline(always)]
    pub fn surroundings(&self) -> Self {
        let widened = |word: u32| word | word << 1 | word >> 1;
        let words = &self.0;
        Self::from_words(|at| {
            widened(widened(words[at - 1] | words[at] | words[at + 1]) | words[at - 2] | words[at + 2])
        })
    }

    /// A bit for each column that holds a hole.
    #[inline(always)]
    pub fn columns(&self) -> u32 {
        self.0[ROWS].iter().fold(0, |columns, word| columns | word)
    }

    /// A bit for each row that holds a hole.
    #[inline(always)]
    pub fn rows(&self) -> u32 {
        ROWS.fold(0, |rows, index| rows | row_bit_unless_empty(index, self.0[index]))
    }

    /// A bit for each line that holds a hole, counted from the first border of `seat`.
    #[inline(always)]
    pub fn lines(&self, seat: Seat) -> u32 {
        if seat == Seat::FIRST { self.rows() } else { self.columns() }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.columns() == 0
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        self.0[ROWS].iter().zip(&other.0[ROWS]).fold(0, |shared, (a, b)| shared | a & b) != 0
    }

    /// The holes in reading order.
    #[inline(always)]
    pub fn squares(&self) -> impl Iterator<Item = Square> {
        let mut rows = set_bits(self.rows());
        let mut row = 0;
        let mut word = 0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                if word == 0 {
                    row = rows.next()?;
                    word = self.0[row + MARGIN];
                }
                let column = word.trailing_zeros() as usize;
                word &= word - 1;
                Some(Square::new(column, row))
            },
        )
    }
}

impl FromIterator<Square> for Holes {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        let mut holes = Self::NONE;
        squares.into_iter().for_each(|square| holes.insert(square));
        holes
    }
}

impl BitAnd for Holes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self::from_words(|index| self.0[index] & other.0[index])
    }
}

impl BitOr for Holes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self::from_words(|index| self.0[index] | other.0[index])
    }
}

impl Sub for Holes {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::from_words(|index| self.0[index] & !other.0[index])
    }
}

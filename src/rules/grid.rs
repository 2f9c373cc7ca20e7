//! Helpers for games on a grid: cell names, symmetries and text diagrams.

use super::Seat;
use std::fmt::{self, Write};

/// A cell of a grid. It is written as a column letter and a row number from the top left: `a1`, and after `z`, `aa`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// From 0 at the top.
    pub row: u8,
    /// From 0 at the left.
    pub column: u8,
}

impl Square {
    /// The cell in `column` and `row`, both from 0.
    #[inline]
    pub const fn new(column: usize, row: usize) -> Self {
        Self { row: row as u8, column: column as u8 }
    }

    /// The cell that lower-case `text` names, whether or not a board is that large.
    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.find(|c: char| !c.is_ascii_lowercase())?);
        let is_well_formed = (1..=2).contains(&letters.len()) && !digits.starts_with(['+', '0']);
        let column = letters.bytes().take(2).fold(0, |column, letter| column * 26 + usize::from(letter - b'a') + 1);
        let row = digits.parse::<u8>().ok().filter(|_| is_well_formed)?;
        Some(Self { row: row - 1, column: u8::try_from(column - 1).ok()? })
    }

    /// Whether the cell is on a square board of `size`.
    #[inline(always)]
    pub(crate) fn is_within(self, size: usize) -> bool {
        usize::from(self.row.max(self.column)) < size
    }

    /// The distance to the nearer side edge plus the distance to the nearer of top and bottom, on a square board.
    #[inline(always)]
    pub(crate) fn centrality(self, size: usize) -> u8 {
        let margin = |line: u8| line.min(size as u8 - 1 - line);
        margin(self.column) + margin(self.row)
    }

    /// Every cell of a square board, in reading order.
    #[inline]
    pub(crate) fn all(size: usize) -> impl Iterator<Item = Self> {
        (0..size * size).map(move |index| Self::new(index % size, index / size))
    }

    /// Appends the cell's name.
    #[inline]
    pub fn write(self, text: &mut String) {
        write_column(self.column, text);
        // Logging is a large part of the cost of a fast game, and pushing digits is faster than `write!`.
        let row = u16::from(self.row) + 1;
        for unit in [100, 10, 1].into_iter().filter(|&unit| row >= unit) {
            text.push(char::from(b'0' + (row / unit % 10) as u8));
        }
    }

    /// The cell's image on a square board. Bit 0 of `symmetry` flips left and right, bit 1 flips top and bottom, and
    /// bit 2 then exchanges columns with rows.
    pub fn mirrored(self, size: usize, symmetry: usize) -> Self {
        let flipped = |index: u8, bit: usize| if symmetry & bit == 0 { index } else { size as u8 - 1 - index };
        let (column, row) = (flipped(self.column, 1), flipped(self.row, 2));
        let image = Self { row, column };
        if symmetry & 4 == 0 { image } else { image.transposed() }
    }

    #[inline(always)]
    pub(crate) fn transposed(self) -> Self {
        Self { row: self.column, column: self.row }
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        f.pad(&text)
    }
}

#[inline]
fn write_column(column: u8, text: &mut String) {
    if column >= 26 {
        text.push(char::from(b'a' + column / 26 - 1));
    }
    text.push(char::from(b'a' + column % 26));
}

pub(super) fn column_name(column: usize) -> String {
    let mut name = String::new();
    write_column(column as u8, &mut name);
    name
}

/// A text diagram with column letters and row numbers, and one character for each cell.
pub fn grid_diagram(columns: usize, rows: usize, symbol: impl Fn(Square) -> char) -> String {
    let width = if columns > 26 { 3 } else { 2 };
    let mut text = String::from("  ");
    for column in 0..columns {
        let _ = write!(text, "{:>width$}", column_name(column));
    }
    for row in 0..rows {
        let _ = write!(text, "\n{:>2}", row + 1);
        for column in 0..columns {
            let _ = write!(text, "{:>width$}", symbol(Square::new(column, row)));
        }
    }
    text
}

/// The ends of the longest straight line of one seat's pieces, if it is at least `length` long.
pub(crate) fn winning_line(size: usize, length: usize, owner: impl Fn(Square) -> Option<Seat>) -> Option<[Square; 2]> {
    let line = |first: Square, (right, down): (i8, i8)| {
        let next = |square: &Square| {
            Some(Square { column: square.column.checked_add_signed(right)?, row: square.row.checked_add_signed(down)? })
        };
        let is_own = |&square: &Square| square.is_within(size) && owner(square) == owner(first);
        let (steps, last) = std::iter::successors(Some(first), next).take_while(is_own).enumerate().last()?;
        (steps + 1 >= length).then_some((steps, [first, last]))
    };
    let pieces = Square::all(size).filter(|&square| owner(square).is_some());
    let lines = pieces.flat_map(|first| [(1, 0), (0, 1), (1, 1), (-1, 1)].map(|step| line(first, step))).flatten();
    lines.max_by_key(|&(steps, _)| steps).map(|(_, ends)| ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_z_comes_aa() {
        for (name, column, row) in [("a1", 0, 0), ("z9", 25, 8), ("aa10", 26, 9), ("bl64", 63, 63)] {
            assert_eq!(Square::new(column, row).to_string(), name);
            assert_eq!(Square::parse(name), Some(Square::new(column, row)));
        }
        for name in ["", "a", "1", "a0", "a+1", "a1x", "zz1", "aaa1", "a256", "é1"] {
            assert_eq!(Square::parse(name), None, "{name}");
        }
    }
}

//! The board as the player sees it, and the deal that lies under it.

use super::cells::{CellMap, CellSet, Worklist};
use crate::rules::Square;

/// The most cells that the first move protects.
pub(super) const MOST_PROTECTED: usize = 9;

/// What the player sees. Nothing in it depends on where the unseen mines are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(super) hidden: CellSet,
    /// The open cells that show more than 0.
    pub(super) numbered: CellSet,
    /// 0 for a hidden cell.
    pub(super) numbers: CellMap<u8>,
    opened: u16,
    exploded: Option<Square>,
}

impl Field {
    /// Whether `cell` is on the board and not yet open.
    #[inline]
    pub fn is_hidden(&self, cell: Square) -> bool {
        usize::from(cell.column | cell.row) < super::cells::MAX_SIDE && self.hidden.contains(cell)
    }

    /// How many mines touch `cell`, a cell of the board, if it is open and safe.
    #[inline]
    pub fn number(&self, cell: Square) -> Option<u8> {
        (!self.is_hidden(cell) && self.exploded != Some(cell)).then(|| self.numbers[cell])
    }

    /// How many safe cells are open.
    #[inline]
    pub fn opened(&self) -> usize {
        self.opened.into()
    }

    /// The mine that ended the game.
    #[inline]
    pub fn exploded(&self) -> Option<Square> {
        self.exploded
    }
}

/// A whole position: the field and the mines under it.
#[derive(Clone, Debug)]
pub struct Deal {
    field: Field,
    mines: CellSet,
    /// The cells that follow the mines in the shuffle. They take over from mines that the first move displaces.
    spares: [Option<Square>; MOST_PROTECTED],
}

impl Deal {
    /// A hidden board with mines on the first `mines` cells of `shuffled`.
    pub(super) fn new(board: &CellSet, shuffled: &[Square], mines: usize) -> Self {
        let (numbered, numbers) = Default::default();
        let field = Field { hidden: board.clone(), numbered, numbers, opened: 0, exploded: None };
        let spares = std::array::from_fn(|index| shuffled.get(mines + index).copied());
        let mut deal = Self { field, mines: CellSet::default(), spares };
        shuffled[..mines].iter().for_each(|&cell| deal.mines.insert(cell));
        deal
    }

    #[inline(always)]
    pub(super) fn field(&self) -> &Field {
        &self.field
    }

    pub(super) fn mines(&self) -> &CellSet {
        &self.mines
    }

    /// The mines once every cell within `reach` of `first` is protected.
    pub(super) fn mines_sparing(&self, first: Square, reach: u8) -> CellSet {
        let is_protected =
            |cell: &Square| cell.column.abs_diff(first.column).max(cell.row.abs_diff(first.row)) <= reach;
        let spares = self.spares.into_iter().flatten().filter(|cell| !is_protected(cell));
        let mut mines = self.mines.clone();
        for (displaced, spare) in self.mines.around(first).cells().filter(is_protected).zip(spares) {
            mines.remove(displaced);
            mines.insert(spare);
        }
        mines
    }

    pub(super) fn protect(&mut self, first: Square, reach: u8) {
        self.mines = self.mines_sparing(first, reach);
    }

    #[inline]
    pub(super) fn open(&mut self, cell: Square) {
        if self.mines.contains(cell) {
            self.field.hidden.remove(cell);
            self.field.exploded = Some(cell);
        } else if self.reveal(cell) == 0 {
            self.cascade(cell);
        }
    }

    fn cascade(&mut self, zero: Square) {
        let mut waiting = Worklist::default();
        waiting.add_around(zero.row.into(), 1 << zero.column);
        while let Some(cell) = waiting.pop_among(&self.field.hidden) {
            let is_zero = self.reveal(cell) == 0;
            waiting.add_around(cell.row.into(), u64::from(is_zero) << cell.column);
        }
    }

    #[inline(always)]
    fn reveal(&mut self, cell: Square) -> u8 {
        let (field, number) = (&mut self.field, self.mines.around(cell).len());
        field.hidden.remove(cell);
        *field.numbered.row_mut(cell.row.into()) |= u64::from(number > 0) << cell.column;
        field.numbers[cell] = number;
        field.opened += 1;
        number
    }
}

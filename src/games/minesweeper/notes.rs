//! An agent's flags and safe cells, and the local rules that find them.
//!
//! The notes follow the field, not the agent's moves, so it does not matter who opened a cell. A number is looked at
//! again only when something beside it has changed.

use super::cells::{CellSet, Patch, Worklist};
use super::{Field, Minesweeper};
use crate::rules::Square;

/// Which rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tier {
    /// One number at a time.
    Single,
    /// Also two numbers that share cells.
    Pair,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Notes {
    height: usize,
    /// The field's hidden cells when it was last read.
    hidden: CellSet,
    /// Hidden cells that are neither flagged nor known to be safe.
    unknown: CellSet,
    flags: CellSet,
    /// Numbers that touch an unknown cell.
    clues: CellSet,
    /// Cells proved safe. Some may have been opened since.
    safe: Vec<Square>,
    for_single_rule: Worklist,
    for_pair_rule: Worklist,
    mines_left: usize,
    /// How many cells were open at the last call, or `None` before the first of a game.
    opened: Option<usize>,
}

impl Notes {
    pub fn forget(&mut self) {
        self.opened = None;
    }

    pub fn unknown(&self) -> &CellSet {
        &self.unknown
    }

    pub fn flags(&self) -> &CellSet {
        &self.flags
    }

    pub fn clues(&self) -> &CellSet {
        &self.clues
    }

    /// The mines that are not flagged.
    pub fn mines_left(&self) -> usize {
        self.mines_left
    }

    /// A clue's number less its flagged neighbours.
    #[inline(always)]
    pub fn need(&self, field: &Field, clue: Square) -> u8 {
        field.numbers[clue].saturating_sub(self.flags.around(clue).len())
    }

    /// A hidden cell that is proved safe. If there is none, no rule of `tier` fires any more.
    #[inline]
    pub fn safe_cell(&mut self, game: &Minesweeper, field: &Field, tier: Tier) -> Option<Square> {
        // Fewer open cells than before means that moves were taken back.
        if self.opened.replace(field.opened()).is_none_or(|before| before > field.opened()) {
            self.start(game);
        }
        while let Some(&cell) = self.safe.last() {
            if field.hidden.contains(cell) {
                return Some(cell);
            }
            self.safe.pop();
        }
        self.read(game, field);
        while self.safe.is_empty() && self.apply_rules(field, tier) {}
        self.safe.last().copied()
    }

    /// Applies the rules until none fires, whether or not a safe cell is known already.
    pub fn deduce_all(&mut self, game: &Minesweeper, field: &Field, tier: Tier) {
        self.start(game);
        self.opened = Some(field.opened());
        self.read(game, field);
        while self.apply_rules(field, tier) {}
    }

    fn start(&mut self, game: &Minesweeper) {
        let mut safe = std::mem::take(&mut self.safe);
        safe.clear();
        let (hidden, unknown) = (game.board.clone(), game.board.clone());
        let (height, mines_left, opened) = (game.height, game.mines, self.opened);
        *self = Self { height, hidden, unknown, safe, mines_left, opened, ..Self::default() };
    }

    /// Takes in the cells that have been opened since the last reading.
    fn read(&mut self, game: &Minesweeper, field: &Field) {
        let (mut changed_rows, mut closed_again) = (0, 0);
        for row in 0..self.height {
            changed_rows |= u64::from(self.hidden.row(row) != field.hidden.row(row)) << row;
            closed_again |= field.hidden.row(row) & !self.hidden.row(row);
        }
        if closed_again != 0 {
            self.start(game);
            return self.read(game, field);
        }
        for row in super::cells::ones(changed_rows) {
            let fresh = self.hidden.row(row) & !field.hidden.row(row);
            self.for_single_rule.add(row, fresh);
            self.for_single_rule.add_around(row, fresh & self.unknown.row(row));
            *self.hidden.row_mut(row) &= !fresh;
            *self.unknown.row_mut(row) &= !fresh;
            *self.clues.row_mut(row) |= fresh & field.numbered.row(row);
        }
    }

    /// Uses up the single rule, which is the cheaper, then tries the pair rule on one clue unless a safe cell has
    /// turned up. Tells whether there may be more to find.
    fn apply_rules(&mut self, field: &Field, tier: Tier) -> bool {
        let known_safe = self.safe.len();
        while let Some(clue) = self.for_single_rule.pop_among(&self.clues) {
            self.single_rule(field, clue);
        }
        if tier == Tier::Single || self.safe.len() > known_safe {
            return tier == Tier::Pair;
        }
        self.for_pair_rule.pop_among(&self.clues).inspect(|&clue| self.pair_rule(field, clue)).is_some()
    }

    #[inline(always)]
    fn single_rule(&mut self, field: &Field, clue: Square) {
        let (cells, need) = (self.unknown.around(clue), self.need(field, clue));
        if need == 0 {
            self.clues.remove(clue);
            cells.cells().for_each(|cell| self.mark_safe(cell));
        } else if need >= cells.len() {
            self.clues.remove(clue);
            cells.cells().for_each(|cell| self.flag(cell));
        } else {
            self.for_pair_rule.add(clue.row.into(), 1 << clue.column);
        }
    }

    fn pair_rule(&mut self, field: &Field, clue: Square) {
        let (cells, need) = (self.unknown.around(clue), self.need(field, clue));
        for other in self.clues.within_two(clue) {
            let (own, others) = (cells.away_from(other), self.unknown.around(other).away_from(clue));
            if own.len() == cells.len() || (own.is_empty() && others.is_empty()) {
                continue;
            }
            let other_need = self.need(field, other);
            if need == other_need + own.len() {
                return self.settle(clue, own, others);
            } else if other_need == need + others.len() {
                return self.settle(clue, others, own);
            }
        }
    }

    /// `clue` goes back on the list, since its other partners have not been tried.
    fn settle(&mut self, clue: Square, mined: Patch, safe: Patch) {
        mined.cells().for_each(|cell| self.flag(cell));
        safe.cells().for_each(|cell| self.mark_safe(cell));
        self.for_pair_rule.add(clue.row.into(), 1 << clue.column);
    }

    /// `cell` must be unknown.
    #[inline(always)]
    pub fn mark_safe(&mut self, cell: Square) {
        self.safe.push(cell);
        self.resolve(cell);
    }

    /// `cell` must be unknown.
    #[inline(always)]
    pub fn flag(&mut self, cell: Square) {
        self.flags.insert(cell);
        self.mines_left = self.mines_left.saturating_sub(1);
        self.resolve(cell);
    }

    #[inline(always)]
    fn resolve(&mut self, cell: Square) {
        self.unknown.remove(cell);
        self.for_single_rule.add_around(cell.row.into(), 1 << cell.column);
    }
}

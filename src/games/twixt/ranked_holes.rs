//! Sorting holes by a score. Ties go to the more central hole.

use super::holes::MAX_SIZE;
use super::layout::Layout;
use crate::rules::Square;

pub(super) struct RankedHoles {
    /// A rank packs the score, centrality, row and column into one number, which sorts much faster than a tuple.
    ranks: [u32; MAX_SIZE * MAX_SIZE],
    count: usize,
}

impl RankedHoles {
    #[inline(always)]
    pub fn new() -> Self {
        Self { ranks: [0; _], count: 0 }
    }

    /// `is_kept` saves the caller a branch that is hard to predict.
    #[inline(always)]
    pub fn push(&mut self, layout: &Layout, hole: Square, score: u8, is_kept: bool) {
        self.ranks[self.count] = u32::from_be_bytes([score, layout.centrality(hole) as u8, hole.row, hole.column]);
        self.count += usize::from(is_kept);
    }

    #[inline(always)]
    pub fn best_first(&mut self) -> impl Iterator<Item = (u8, Square)> {
        let ranks = &mut self.ranks[..self.count];
        ranks.sort_unstable();
        ranks.iter().rev().map(|rank| rank.to_be_bytes()).map(|[score, _, row, column]| (score, Square { row, column }))
    }
}

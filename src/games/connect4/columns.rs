//! From a set of cells to a list of their columns, by table: listing moves is on the path of every node.

use super::board::{BOTTOM, CELLS, CENTRE_FIRST, COLUMNS, Column};

pub(super) static LEFT_TO_RIGHT: ColumnLists = ColumnLists::new(Column::ALL);
pub(super) static CENTRE_OUTWARDS: ColumnLists = ColumnLists::new(CENTRE_FIRST);

/// For each set of columns, its members in a fixed order, padded to a whole word.
pub(super) struct ColumnLists([[Column; 8]; 1 << COLUMNS]);

impl ColumnLists {
    const fn new(order: [Column; COLUMNS]) -> Self {
        let (mut lists, mut set) = ([[order[0]; 8]; 1 << COLUMNS], 0);
        while set < lists.len() {
            let (mut place, mut count) = (0, 0);
            while place < COLUMNS {
                lists[set][count] = order[place];
                count += set >> order[place].index() & 1;
                place += 1;
            }
            set += 1;
        }
        Self(lists)
    }

    /// Appends the columns that hold any of `cells`.
    #[inline(always)]
    pub fn append(&self, cells: u64, moves: &mut Vec<Column>) {
        // Adding full columns carries into each spare bit, and one product gathers the seven of them side by side.
        const GATHER: u64 = 0x10_4104_1041;
        let occupied = (cells + CELLS) >> 6 & BOTTOM;
        let set = (occupied.wrapping_mul(GATHER) >> 36) as usize % self.0.len();
        let length = moves.len() + set.count_ones() as usize;
        moves.extend_from_slice(&self.0[set]);
        moves.truncate(length);
    }
}

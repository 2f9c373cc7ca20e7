//! Lookup tables that turn a set of cells into a list of columns, for fast move generation.

use super::board::{BOTTOM, CELLS, CENTRE_FIRST, COLUMNS, Column};

pub(super) static LEFT_TO_RIGHT: ColumnLists = ColumnLists::new(Column::ALL);
pub(super) static CENTRE_OUTWARDS: ColumnLists = ColumnLists::new(CENTRE_FIRST);

/// For each set of columns, its members in a fixed order, as the bytes of a word from the lowest up.
pub(super) struct ColumnLists([u64; 1 << COLUMNS]);

impl ColumnLists {
    const fn new(order: [Column; COLUMNS]) -> Self {
        let mut lists = [0; 1 << COLUMNS];
        let mut set = 0;
        while set < lists.len() {
            let mut place = COLUMNS;
            while place > 0 {
                place -= 1;
                if set >> order[place].index() & 1 != 0 {
                    lists[set] = lists[set] << 8 | order[place].index() as u64;
                }
            }
            set += 1;
        }
        Self(lists)
    }

    /// Appends the columns that hold any cell of each group in turn. No two groups may share a column.
    #[inline(always)]
    pub fn append<const GROUPS: usize>(&self, groups: [u64; GROUPS], moves: &mut Vec<Column>) {
        // The addition carries into the spare bit of each non-empty column, and one multiplication gathers those seven
        // bits.
        const GATHER: u64 = 0x10_4104_1041;
        let mut list = 0;
        let mut count = 0;
        for cells in groups {
            let occupied = (cells + CELLS) >> 6 & BOTTOM;
            let set = (occupied.wrapping_mul(GATHER) >> 36) as usize % self.0.len();
            list |= self.0[set] << (8 * count);
            count += usize::from(SIZES[set]);
        }
        let length = moves.len() + count;
        moves.extend_from_slice(&Column::unpacked(list));
        moves.truncate(length);
    }
}

/// Population counts. The referee and the simple agents generate moves too, and are not compiled with POPCNT.
static SIZES: [u8; 1 << COLUMNS] = {
    let mut sizes = [0; 1 << COLUMNS];
    let mut set = 0;
    while set < sizes.len() {
        sizes[set] = set.count_ones() as u8;
        set += 1;
    }
    sizes
};

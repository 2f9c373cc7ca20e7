//! The patterns for any processor. The larger functions stay out of line, so that they do not crowd the AVX2 search.

use super::{DIRECTIONS, WindowCounts};

#[inline(always)]
pub(super) fn completing_cells(stones: u64) -> u64 {
    let along = |step: u32| {
        let below = stones << step;
        let above = stones >> step;
        let two_below = below & (stones << (2 * step));
        let two_above = above & (stones >> (2 * step));
        two_below & (above | stones << (3 * step)) | two_above & (below | stones >> (3 * step))
    };
    (stones << 1 & stones << 2 & stones << 3) | along(7) | along(6) | along(8)
}

/// The first cell of each window along `step` that lies wholly within `free`.
#[inline(always)]
pub(super) fn windows_within(free: u64, step: u32) -> u64 {
    let pairs = free & free >> step;
    pairs & pairs >> (2 * step)
}

/// Those of [`windows_within`] that hold exactly two of `stones`.
#[inline(always)]
fn windows_with_two(stones: u64, free: u64, step: u32) -> u64 {
    let both = stones & stones >> step;
    let one = stones ^ stones >> step;
    let far_both = both >> (2 * step);
    let far_one = one >> (2 * step);
    windows_within(free, step) & (one & far_one | (both ^ far_both) & !(one | far_one))
}

#[inline(never)]
pub(super) fn cells_beside_twos(stones: u64, free: u64) -> u64 {
    let mut cells = 0;
    for step in DIRECTIONS {
        let windows = windows_with_two(stones, free, step);
        let halves = windows | windows << step;
        cells |= halves | halves << (2 * step);
    }
    cells
}

#[inline(never)]
pub(super) fn window_counts(own: (u64, u64), opposing: (u64, u64)) -> WindowCounts {
    let mut counts = WindowCounts { open: 0, twos: 0 };
    for (sign, (stones, free)) in [(1, own), (-1, opposing)] {
        for step in DIRECTIONS {
            counts.open += sign * windows_within(free, step).count_ones() as i32;
            if step > 1 {
                counts.twos += sign * windows_with_two(stones, free, step).count_ones() as i32;
            }
        }
    }
    counts
}

//! Patterns along the lines of a bitboard. A window is four cells in a line.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

/// The shifts that step up, across, and along both diagonals.
pub(super) const DIRECTIONS: [u32; 4] = [1, 7, 6, 8];

/// Own minus opposing counts.
#[derive(Debug, PartialEq)]
pub(super) struct WindowCounts {
    /// The windows that hold no stone of the other side.
    pub open: i32,
    /// Those that are not vertical, and hold exactly two stones.
    pub twos: i32,
}

/// Calls the function of this name in `avx2.rs` if the processor can run it, and otherwise the portable one.
macro_rules! on_this_processor {
    ($name:ident($($argument:expr),*)) => {{
        #[cfg(target_arch = "x86_64")]
        if crate::base::Avx2::if_detected().is_some() {
            // SAFETY: the processor has AVX2. benches/speed.py measures the speed gained.
            return unsafe { avx2::$name($($argument),*) };
        }
        portable::$name($($argument),*)
    }};
}

/// The cells, on the board or off it, in line with three of `stones`.
#[inline(always)]
pub(super) fn completing_cells(stones: u64) -> u64 {
    on_this_processor!(completing_cells(stones))
}

/// The cells of every window within `free` that holds exactly two of `stones`.
#[inline(always)]
pub(super) fn cells_beside_twos(stones: u64, free: u64) -> u64 {
    on_this_processor!(cells_beside_twos(stones, free))
}

/// Each side is given as its stones, and the cells that the other side has not taken.
#[inline(always)]
pub(super) fn window_counts(own: (u64, u64), opposing: (u64, u64)) -> WindowCounts {
    on_this_processor!(window_counts(own, opposing))
}

#[inline(always)]
pub(super) fn has_four(stones: u64) -> bool {
    let fours = DIRECTIONS.map(|step| portable::windows_within(stones, step));
    fours[0] | fours[1] | fours[2] | fours[3] != 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::connect4::board::CELLS;
    use crate::rules::Rng;

    #[test]
    fn this_processor_finds_the_same_patterns_as_any_other() {
        crate::testing::require_avx2();
        let mut rng = Rng::new(1);
        for _ in 0..2_000 {
            let stones = rng.bits() & CELLS;
            let others = rng.bits() & rng.bits() & CELLS & !stones;
            let own = (stones, CELLS & !others);
            let opposing = (others, CELLS & !stones);
            assert_eq!(completing_cells(stones), portable::completing_cells(stones));
            assert_eq!(cells_beside_twos(own.0, own.1), portable::cells_beside_twos(own.0, own.1));
            assert_eq!(window_counts(own, opposing), portable::window_counts(own, opposing));
        }
    }
}

//! Adding a pattern of scores around each peg, a whole line of holes at a time.

use wide::i8x32;

use super::byte_lines::LANES;
use super::holes::MAX_SIZE;

/// A stencil covers holes up to this many lines from its peg.
const MAX_REACH: usize = 6;

/// A score for each hole, line by line, with [`MAX_REACH`] spare lines before and after.
#[derive(Clone, Debug)]
pub(super) struct Scores([i8x32; MAX_SIZE + 2 * MAX_REACH]);

impl Scores {
    pub const ZERO: Self = Self([i8x32::ZERO; _]);

    #[inline(always)]
    pub fn lines(&mut self) -> &mut [i8x32; MAX_SIZE] {
        self.0[MAX_REACH..].first_chunk_mut().expect("there are spare lines")
    }

    /// Adds `stencil` around a peg. Sums saturate.
    #[inline(always)]
    pub fn add<const LINES: usize>(&mut self, stencil: &Stencil<LINES>, (lane, line): (usize, usize)) {
        let first = line.min(MAX_SIZE - 1) + MAX_REACH - LINES / 2;
        for (scores, pattern) in self.0[first..][..LINES].iter_mut().zip(&stencil.0) {
            let added = pattern[LANES - lane % LANES..].first_chunk().expect("a stencil has two widths");
            *scores = scores.saturating_add(i8x32::new(*added));
        }
    }
}

/// What a peg adds to each of the lines around it, with the peg in the middle lane.
#[repr(align(64))]
pub(super) struct Stencil<const LINES: usize>([[i8; 2 * LANES]; LINES]);

impl<const LINES: usize> Stencil<LINES> {
    /// `quarter` goes by the distance in lines, and then by that in lanes.
    pub const fn new<const N: usize>(quarter: [[i8; N]; N]) -> Self {
        assert!(LINES == 2 * N - 1 && N - 1 <= MAX_REACH);
        let mut lines = [[0; _]; LINES];
        let mut case = 0;
        while case < LINES * LINES {
            let [line, lane] = [case / LINES, case % LINES];
            lines[line][LANES - (N - 1) + lane] = quarter[line.abs_diff(N - 1)][lane.abs_diff(N - 1)];
            case += 1;
        }
        Self(lines)
    }

    /// This stencil, and the same with lines and lanes exchanged.
    pub const fn for_each_seat<const N: usize>(quarter: [[i8; N]; N]) -> [Self; 2] {
        let mut turned = quarter;
        let mut case = 0;
        while case < N * N {
            turned[case / N][case % N] = quarter[case % N][case / N];
            case += 1;
        }
        [Self::new(quarter), Self::new(turned)]
    }
}

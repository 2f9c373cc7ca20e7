//! The patterns with one AVX2 lane per direction. They are most of the cost of a move, of move ordering and of an
//! evaluation, and the compiler vectorises them badly.

use std::arch::x86_64::*;

use super::{DIRECTIONS, WindowCounts};

/// The shifts for `count` steps in each direction, with the given step for the vertical lane.
#[inline]
#[target_feature(enable = "avx2")]
fn steps(count: i64, up: u32) -> __m256i {
    let [_, across, falling, rising] = DIRECTIONS.map(i64::from);
    _mm256_set_epi64x(count * i64::from(up), count * across, count * falling, count * rising)
}

#[inline]
#[target_feature(enable = "avx2")]
fn union(lanes: __m256i) -> u64 {
    let halves = _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
    _mm_cvtsi128_si64(_mm_or_si128(halves, _mm_unpackhi_epi64(halves, halves))) as u64
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn completing_cells(stones: u64) -> u64 {
    let stones = _mm256_set1_epi64x(stones as i64);
    let below = |count| _mm256_sllv_epi64(stones, steps(count, 1));
    // No stone lies over an empty cell, so that lane is shifted out altogether.
    let above = |count| _mm256_srlv_epi64(stones, steps(count, u64::BITS));
    let two_below = _mm256_and_si256(_mm256_and_si256(below(1), below(2)), _mm256_or_si256(above(1), below(3)));
    let two_above = _mm256_and_si256(_mm256_and_si256(above(1), above(2)), _mm256_or_si256(below(1), above(3)));
    union(_mm256_or_si256(two_below, two_above))
}

/// The first cells of the windows within `free`, and of those among them that hold exactly two of `stones`.
#[inline]
#[target_feature(enable = "avx2")]
fn windows(stones: u64, free: u64) -> (__m256i, __m256i) {
    let ahead = |cells, count| _mm256_srlv_epi64(cells, steps(count, 1));
    let stones = _mm256_set1_epi64x(stones as i64);
    let free = _mm256_set1_epi64x(free as i64);
    let pairs = _mm256_and_si256(free, ahead(free, 1));
    let open = _mm256_and_si256(pairs, ahead(pairs, 2));
    let both = _mm256_and_si256(stones, ahead(stones, 1));
    let one = _mm256_xor_si256(stones, ahead(stones, 1));
    let split = _mm256_and_si256(one, ahead(one, 2));
    let together = _mm256_andnot_si256(_mm256_or_si256(one, ahead(one, 2)), _mm256_xor_si256(both, ahead(both, 2)));
    (open, _mm256_and_si256(open, _mm256_or_si256(split, together)))
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn cells_beside_twos(stones: u64, free: u64) -> u64 {
    let spread = |cells, count| _mm256_or_si256(cells, _mm256_sllv_epi64(cells, steps(count, 1)));
    union(spread(spread(windows(stones, free).1, 1), 2))
}

/// The number of set bits in each byte.
#[inline]
#[target_feature(enable = "avx2")]
fn count_ones(bytes: __m256i) -> __m256i {
    const LOW: i64 = 0x0302_0201_0201_0100;
    const HIGH: i64 = 0x0403_0302_0302_0201;
    let by_nibble = _mm256_set_epi64x(HIGH, LOW, HIGH, LOW);
    let count = |bytes| _mm256_shuffle_epi8(by_nibble, _mm256_and_si256(bytes, _mm256_set1_epi8(0xf)));
    _mm256_add_epi8(count(bytes), count(_mm256_srli_epi64::<4>(bytes)))
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn window_counts(own: (u64, u64), opposing: (u64, u64)) -> WindowCounts {
    let (own_open, own_twos) = windows(own.0, own.1);
    let (opposing_open, opposing_twos) = windows(opposing.0, opposing.1);
    let total = |windows| _mm256_sad_epu8(count_ones(windows), _mm256_setzero_si256());
    let open = _mm256_sub_epi32(total(own_open), total(opposing_open));
    let twos = _mm256_sub_epi32(total(own_twos), total(opposing_twos));
    // Each lane holds `open` in its lower half, and all but the vertical one hold `twos` in the upper half.
    let lanes = _mm256_blend_epi32::<0b0010_1010>(open, _mm256_slli_epi64::<32>(twos));
    let halves = _mm_add_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
    let sums = _mm_cvtsi128_si64(_mm_add_epi32(halves, _mm_unpackhi_epi64(halves, halves)));
    WindowCounts { open: sums as i32, twos: (sums >> 32) as i32 }
}

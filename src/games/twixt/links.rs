//! Sets of links, their crossings, and the holes that they connect.

use super::holes::{Holes, MARGIN, MAX_SIZE, Offset, moved, reversed};
use crate::rules::Square;

/// The knight's moves from a link's upper end to its lower end.
pub(super) const SLANTS: [Offset; 4] = [(2, 1), (-2, 1), (1, 2), (-1, 2)];

/// A knight's move between two holes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Link {
    pub upper: Square,
    /// An index into [`SLANTS`].
    pub slant: usize,
}

impl Link {
    pub fn lower(self) -> Square {
        moved(self.upper, SLANTS[self.slant])
    }
}

/// Positive if `point` is on one side of the line from `start` along `step`, and negative on the other.
const fn side_of(start: Offset, step: Offset, point: Offset) -> i32 {
    step.0 * (point.1 - start.1) - step.1 * (point.0 - start.0)
}

/// Whether the link from `start` along `step` has the two ends of the other on different sides.
const fn separates(start: Offset, step: Offset, other: Offset, other_step: Offset) -> bool {
    side_of(start, step, other) * side_of(start, step, (other.0 + other_step.0, other.1 + other_step.1)) < 0
}

/// Both ends of a link are at most this many columns and rows from either end of one that it crosses.
pub(super) const CROSSING_REACH: i32 = 3;

/// For each slant, the nine links that cross it: their slants, and the offsets of their upper ends from its own.
pub(super) const CROSSINGS: [[(usize, Offset); 9]; 4] = {
    let mut table = [[(0, (0, 0)); 9]; 4];
    let mut found = [0; 4];
    let mut case = 0;
    while case < 4 * 4 * 7 * 3 {
        let slant = case % 4;
        let other = case / 4 % 4;
        let offset = ((case / 16 % 7) as i32 - CROSSING_REACH, (case / 112) as i32 - 1);
        if separates((0, 0), SLANTS[slant], offset, SLANTS[other])
            && separates(offset, SLANTS[other], (0, 0), SLANTS[slant])
        {
            table[slant][found[slant]] = (other, offset);
            found[slant] += 1;
        }
        case += 1;
    }
    assert!(found[0] + found[1] + found[2] + found[3] == 4 * 9);
    table
};

/// [`CROSSINGS`] as masks, by slant, crossing slant and row.
const STENCILS: [[[u32; 3]; 4]; 4] = {
    let mut stencils = [[[0; 3]; 4]; 4];
    let mut case = 0;
    while case < 4 * 9 {
        let (other, (right, down)) = CROSSINGS[case / 9][case % 9];
        stencils[case / 9][other][(down + 1) as usize] |= 1 << (right + CROSSING_REACH);
        case += 1;
    }
    stencils
};

/// A set of links, as their upper ends for each slant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Links(pub [Holes; 4]);

impl Links {
    pub const ALL: Self = Self([Holes([u32::MAX; MAX_SIZE + 2 * MARGIN]); 4]);

    #[inline(always)]
    pub fn uppers(&self) -> &[Holes; 4] {
        &self.0
    }

    /// Whether the set has the link from `end` along the knight's move `step`.
    #[inline(always)]
    pub fn has(&self, end: Square, step: Offset) -> bool {
        let (upper, step) = if step.1 > 0 { (end, step) } else { (moved(end, step), reversed(step)) };
        self.0.iter().zip(SLANTS).any(|(uppers, slant)| slant == step && uppers.contains(upper))
    }

    /// Removes the links that cross `link`.
    #[inline(always)]
    pub fn cut_by(&mut self, link: Link) {
        let first = usize::from(link.upper.row) + MARGIN - 1;
        for (uppers, stencil) in self.0.iter_mut().zip(&STENCILS[link.slant]) {
            for (word, mask) in uppers.0[first..first + 3].iter_mut().zip(stencil) {
                *word &= !(mask << link.upper.column >> CROSSING_REACH);
            }
        }
    }

    /// The links that cross none of `others`.
    #[inline(never)]
    pub fn clear_of(&self, others: &Self) -> Self {
        Self([self.clear::<0>(others), self.clear::<1>(others), self.clear::<2>(others), self.clear::<3>(others)])
    }

    #[inline(always)]
    fn clear<const SLANT: usize>(&self, others: &Self) -> Holes {
        Holes::from_words(
            #[inline(always)]
            |index| {
                let mut word = self.0[SLANT].0[index];
                for &(other, offset) in &CROSSINGS[SLANT] {
                    word &= !others.0[other].moved_word(index, reversed(offset));
                }
                word
            },
        )
    }

    /// The links with one end in `these` and the other in `those`.
    #[inline(never)]
    pub fn between(&self, these: &Holes, those: &Holes) -> Self {
        Self([
            self.joining::<0>(these, those),
            self.joining::<1>(these, those),
            self.joining::<2>(these, those),
            self.joining::<3>(these, those),
        ])
    }

    #[inline(always)]
    fn joining<const SLANT: usize>(&self, these: &Holes, those: &Holes) -> Holes {
        let back = reversed(SLANTS[SLANT]);
        Holes::from_words(|at| {
            self.0[SLANT].0[at] & (these.0[at] & those.moved_word(at, back) | those.0[at] & these.moved_word(at, back))
        })
    }

    /// The links in reading order of their upper ends.
    pub fn list(&self) -> Vec<Link> {
        let of_slant = |slant: usize| self.0[slant].squares().map(move |upper| Link { upper, slant });
        let mut links: Vec<Link> = (0..SLANTS.len()).flat_map(of_slant).collect();
        links.sort_by_key(|link| (link.upper, link.lower()));
        links
    }

    /// The holes one link away from any of `holes`. Some may be off the board.
    #[inline(never)]
    pub fn spread(&self, holes: &Holes) -> Holes {
        Holes::from_words(|index| self.spread_to(index, holes))
    }

    /// The holes one link away from at least one of `holes`, and from at least two.
    #[inline(always)]
    pub fn spread_counts(&self, holes: &Holes) -> [Holes; 2] {
        let [mut once, mut twice] = [Holes::NONE; 2];
        for index in MARGIN..MARGIN + MAX_SIZE {
            for slant in 0..SLANTS.len() {
                let [from_above, from_below] = self.spread_along(slant, index, holes);
                twice.0[index] |= once.0[index] & (from_above | from_below) | from_above & from_below;
                once.0[index] |= from_above | from_below;
            }
        }
        [once, twice]
    }

    /// The word at `index` of [`Self::spread`].
    #[inline(always)]
    pub fn spread_to(&self, index: usize, holes: &Holes) -> u32 {
        let mut word = 0;
        for slant in 0..SLANTS.len() {
            let [from_above, from_below] = self.spread_along(slant, index, holes);
            word |= from_above | from_below;
        }
        word
    }

    /// The word at `index` of the holes that links of one `slant` reach from `holes`, downwards and upwards.
    #[inline(always)]
    fn spread_along(&self, slant: usize, index: usize, holes: &Holes) -> [u32; 2] {
        let (uppers, step) = (&self.0[slant], SLANTS[slant]);
        [
            uppers.moved_word(index, step) & holes.moved_word(index, step),
            uppers.0[index] & holes.moved_word(index, reversed(step)),
        ]
    }

    /// Where the holes of `word`, at `index`, lead: the index and word of each row that they reach.
    #[inline(always)]
    fn spread_from(&self, index: usize, word: u32) -> [(usize, u32); 4] {
        let uppers = |slant: usize, index: usize| self.0[slant].0[index];
        [
            (index - 2, uppers(2, index - 2) & word >> 1 | uppers(3, index - 2) & word << 1),
            (index - 1, uppers(0, index - 1) & word >> 2 | uppers(1, index - 1) & word << 2),
            (index + 1, (uppers(0, index) & word) << 2 | (uppers(1, index) & word) >> 2),
            (index + 2, (uppers(2, index) & word) << 1 | (uppers(3, index) & word) >> 1),
        ]
    }

    /// Adds to `reached` the `pegs` in `adjacent` and all pegs linked to them, and adds their neighbours to `adjacent`.
    /// `rows` has a bit for each row in which there is such a peg.
    #[inline(never)]
    pub fn follow(&self, pegs: &Holes, rows: u32, reached: &mut Holes, adjacent: &mut Holes) {
        let mut pending = rows << MARGIN;
        while pending != 0 {
            let index = (pending.trailing_zeros() as usize).clamp(MARGIN, MARGIN + MAX_SIZE - 1);
            pending &= pending - 1;
            let found = adjacent.0[index] & pegs.0[index];
            reached.0[index] |= found;
            for (at, word) in self.spread_from(index, found) {
                adjacent.0[at] |= word;
                pending |= u32::from(word & pegs.0[at] & !reached.0[at] != 0) << at;
            }
        }
    }

    /// The chains of `pegs` that have a peg in `seeds`.
    #[inline(always)]
    pub fn chains(&self, pegs: &Holes, seeds: Holes) -> Holes {
        let mut chains = Holes::NONE;
        let mut seeds = seeds & *pegs;
        self.follow(pegs, seeds.rows(), &mut chains, &mut seeds);
        chains
    }

    /// The links from `hub` to any of `holes`.
    #[inline(always)]
    pub fn fan(&self, hub: Square, holes: &Holes) -> Fan {
        let index = usize::from(hub.row).min(MAX_SIZE - 1) + MARGIN;
        let [a, b, c, d] = self.spread_from(index, 1 << hub.column);
        let ends = |(at, word): (usize, u32)| word & holes.0[at];
        let five_columns = |word: u32| word << 2 >> hub.column;
        Fan { hub, spokes: five_columns(ends(a) | ends(b)) | five_columns(ends(c) | ends(d)) << 5 }
    }
}

/// Links that share an end.
#[derive(Clone)]
pub(super) struct Fan {
    hub: Square,
    /// The columns of the other ends: five bits for those above the hub, then five for those below.
    spokes: u32,
}

impl Fan {
    #[inline(always)]
    pub fn size(&self) -> u32 {
        self.spokes.count_ones()
    }
}

impl Iterator for Fan {
    type Item = Link;

    #[inline(always)]
    fn next(&mut self) -> Option<Link> {
        /// For each bit, the way from the hub to the link's upper end, and its slant. No link is upright.
        const SPOKES: [(Offset, usize); 10] = {
            let hub = (0, 0);
            let none = ((0, 0), 0);
            [
                ((-2, -1), 0),
                ((-1, -2), 2),
                none,
                ((1, -2), 3),
                ((2, -1), 1),
                (hub, 1),
                (hub, 3),
                none,
                (hub, 2),
                (hub, 0),
            ]
        };
        let &(to_upper, slant) = SPOKES.get(self.spokes.trailing_zeros() as usize)?;
        self.spokes &= self.spokes - 1;
        Some(Link { upper: moved(self.hub, to_upper), slant })
    }
}

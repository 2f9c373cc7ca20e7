//! Stable sorts for code that is not hot.
//!
//! Each call of the standard `sort_by` compiles a new copy of the algorithm, which adds up to seconds of a build. These
//! sort a list of indices, so that one copy serves every type and comparison.

use std::cmp::Ordering;

pub(crate) trait OrderBy<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> OrderBy<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (place, source) in sorting_swaps(self.len(), &|a, b| compare(&self[a], &self[b])).into_iter().enumerate() {
            self.swap(place, source);
        }
    }
}

/// For each place in turn, the index to swap it with.
#[inline(never)]
fn sorting_swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..length {
        // An item before this place has been swapped away by then.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        for length in 0..200 {
            let mut ours: Vec<(usize, usize)> = (0..length).map(|index| (index * index * length % 23, index)).collect();
            let mut standard = ours.clone();
            ours.order_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}

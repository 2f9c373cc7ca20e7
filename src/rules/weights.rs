//! Features and their weights, from which the evaluation function is computed.

/// The maximum number of features in a game.
pub(crate) const MAX_FEATURES: usize = 60;

/// The maximum number of planes of 64 inputs that a game gives to a network.
pub(crate) const MAX_PLANES: usize = 64;

/// The largest magnitude of an evaluation. Larger values are reserved for wins and losses.
pub(crate) const MAX_EVALUATION: Evaluation = 999_000_000;

/// How good a position is for a seat, in the fixed point of its [`Weights`].
pub type Evaluation = i32;

/// A number measured on a position. Users set its weight with `w.NAME`.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    pub(crate) name: &'static str,
    pub(crate) weight: f64,
    pub(crate) help: &'static str,
    pub(crate) is_later_addition: bool,
}

impl Feature {
    /// A feature with its default weight and one line of help.
    pub const fn new(name: &'static str, weight: f64, help: &'static str) -> Self {
        Self { name, weight, help, is_later_addition: false }
    }

    /// A feature that a released version of its game lacks, and whose default weight is therefore 0.
    pub(crate) const fn added_later(name: &'static str, help: &'static str) -> Self {
        Self { name, weight: 0.0, help, is_later_addition: true }
    }

    /// The names and default weights of `features`, for a [`WeightSet`].
    pub(crate) const fn defaults<const N: usize>(features: &[Self; N]) -> [(&'static str, f64); N] {
        let mut weights = [("", 0.0); N];
        let mut index = 0;
        while index < N {
            weights[index] = (features[index].name, features[index].weight);
            index += 1;
        }
        weights
    }
}

/// Weights that users select together with `weights=NAME`.
#[derive(Clone, Copy, Debug)]
pub struct WeightSet {
    pub(super) name: &'static str,
    pub(super) weights: &'static [(&'static str, f64)],
}

impl WeightSet {
    /// The listed features get these weights, and the rest 0.
    pub const fn new(name: &'static str, weights: &'static [(&'static str, f64)]) -> Self {
        Self { name, weights }
    }

    pub(crate) fn weight_of(&self, feature: &Feature) -> f64 {
        self.weights.iter().find(|(name, _)| *name == feature.name).map_or(0.0, |&(_, weight)| weight)
    }
}

/// One weight for each feature, in fixed point.
///
/// Integers make an incremental evaluation equal the plain sum exactly, on every machine. The largest weight is scaled
/// to 17 bits, so a weight under 1/131,072 of it may round to 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    scaled: [i32; MAX_FEATURES],
    /// One past the last weight that is not 0.
    used: usize,
    scale: f64,
}

impl Weights {
    /// `weights` in the order of [`Game::features`](crate::Game::features).
    pub fn new(weights: &[f64]) -> Self {
        let largest = weights.iter().fold(0.0, |largest: f64, weight| largest.max(weight.abs()));
        let scale = if largest > 1e-200 { libm::scalbn(1.0, 16 - libm::ilogb(largest)) } else { 1.0 };
        Self::from_fixed_point(weights.iter().map(|weight| (weight * scale).round() as i32), scale)
    }

    /// `scale` is the fixed-point value of one of the user's units.
    pub(crate) fn from_fixed_point(weights: impl Iterator<Item = i32>, scale: f64) -> Self {
        let mut scaled = [0; MAX_FEATURES];
        scaled.iter_mut().zip(weights).for_each(|(slot, weight)| *slot = weight);
        Self { scaled, used: scaled.iter().rposition(|&weight| weight != 0).map_or(0, |last| last + 1), scale }
    }

    /// The fixed-point weight of the feature at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> i64 {
        i64::from(self.scaled[index])
    }

    /// How many leading features matter. A fast evaluation need not count the rest.
    #[inline]
    pub fn used(&self) -> usize {
        self.used
    }

    /// The weighted sum of the leading features.
    #[inline(always)]
    pub fn dot(&self, features: &[i32]) -> Evaluation {
        Self::clamp(
            self.scaled.iter().zip(features).map(|(&weight, &count)| i64::from(weight) * i64::from(count)).sum(),
        )
    }

    /// A sum of [`Self::get`] times features, as an evaluation.
    #[inline(always)]
    pub fn clamp(sum: i64) -> Evaluation {
        sum.clamp(-i64::from(MAX_EVALUATION), i64::from(MAX_EVALUATION)) as Evaluation
    }

    /// An evaluation in the units in which the user gave the weights.
    pub fn in_user_units(&self, evaluation: Evaluation) -> f64 {
        f64::from(evaluation) / self.scale
    }

    pub(crate) fn in_fixed_point(&self, amount: f64) -> Evaluation {
        Self::clamp((amount * self.scale).round() as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_of_any_size_keep_their_ratios() {
        for size in [1e-9, 1.0, 1e4] {
            let weights = Weights::new(&[size, -2.5 * size, 0.0]);
            let value = weights.in_user_units(weights.dot(&[3, 2, 9]));
            assert!((value / size + 2.0).abs() < 1e-4, "{value}");
            assert_eq!(weights.used(), 2);
        }
    }

    #[test]
    fn a_huge_evaluation_stays_below_a_win() {
        assert_eq!(Weights::new(&[1e5]).dot(&[i32::MAX]), MAX_EVALUATION);
    }
}

//! A figure with its interval.

use statrs::distribution::{ContinuousCDF, Normal};

/// A figure with its interval, which is at 95% in all results.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure as measured.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// The estimate of a rising function of the figure.
    pub(crate) fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { value: rising(self.value), low: rising(self.low), high: rising(self.high) }
    }

    /// The same score, seen from the other side.
    pub(crate) fn complement(self) -> Self {
        Self { value: 1.0 - self.value, low: 1.0 - self.high, high: 1.0 - self.low }
    }

    /// Whether `value` lies in the interval.
    pub fn covers(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

/// How sure an interval is, as the chi-squared quantile that bounds it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Confidence(pub(super) f64);

impl Confidence {
    /// 95%.
    pub const USUAL: Self = Self(3.841_458_820_694_124);

    /// 95% for all of `comparisons` at once, by Bonferroni's correction.
    pub fn across(comparisons: usize) -> Self {
        Self(Normal::standard().inverse_cdf(1.0 - 0.025 / comparisons.max(1) as f64).powi(2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_comparisons_need_wider_intervals() {
        assert!((Confidence::across(1).0 - Confidence::USUAL.0).abs() < 1e-8);
        assert!((Confidence::across(5).0 - 6.634_897).abs() < 1e-5);
    }
}

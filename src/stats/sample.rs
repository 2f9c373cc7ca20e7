//! Scores from 0 to 1, one a round, and the likelihood interval of their mean.
//!
//! The interval is the empirical likelihood one (Owen, 1988), with the ends 0 and 1 always counted as possible. It
//! stays honest on small and one-sided samples, where mean ± 1.96 standard errors does not.

use super::{Confidence, Estimate};

/// How many rounds had each score.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sample {
    /// (score, count), by rising score.
    pub(super) bins: Vec<(f64, f64)>,
}

impl Sample {
    /// Counts over equally spaced scores from 0 to 1, such as the five totals of a pair of games.
    pub fn from_counts(counts: &[u64]) -> Self {
        let bins =
            counts.iter().enumerate().map(|(index, &count)| (index as f64 / (counts.len() - 1) as f64, count as f64));
        Self { bins: bins.filter(|&(_, count)| count > 0.0).collect() }
    }

    #[inline]
    pub fn add(&mut self, score: f64) {
        self.add_many(score, 1.0);
    }

    pub fn merge(&mut self, other: &Self) {
        other.bins.iter().for_each(|&(score, rounds)| self.add_many(score, rounds));
    }

    #[inline]
    fn add_many(&mut self, score: f64, rounds: f64) {
        // Many games between two seats soon show every score in halves or in quarters, which puts each at a known place.
        let guess = (score * self.bins.len().saturating_sub(1) as f64) as u32 as usize;
        match self.bins.get_mut(guess) {
            Some((known, count)) if *known == score => *count += rounds,
            _ => self.add_by_search(score, rounds),
        }
    }

    fn add_by_search(&mut self, score: f64, rounds: f64) {
        let index = self.bins.partition_point(|&(known, _)| known < score);
        match self.bins.get_mut(index) {
            Some((known, count)) if *known == score => *count += rounds,
            _ => self.bins.insert(index, (score, rounds)),
        }
    }

    pub fn size(&self) -> f64 {
        self.bins.iter().map(|(_, count)| count).sum()
    }

    pub fn distinct_scores(&self) -> usize {
        self.bins.len()
    }

    pub fn mean(&self) -> Option<f64> {
        (!self.bins.is_empty()).then(|| self.bins.iter().map(|(score, count)| score * count).sum::<f64>() / self.size())
    }

    pub fn variance(&self) -> Option<f64> {
        let mean = self.mean()?;
        Some(self.bins.iter().map(|(score, count)| count * (score - mean).powi(2)).sum::<f64>() / self.size())
    }

    /// The likelihood of superiority. It rests on the normal approximation, so small or constant samples have none.
    pub fn los(&self) -> Option<f64> {
        let deviations = (self.mean()? - 0.5) / (self.variance()? / self.size()).sqrt();
        (self.bins.len() > 1 && self.size() >= 10.0).then(|| 0.5 * libm::erfc(-deviations / std::f64::consts::SQRT_2))
    }

    /// The mean with its 95% interval.
    pub fn estimate(&self) -> Option<Estimate> {
        self.estimate_at(Confidence::USUAL)
    }

    pub fn estimate_at(&self, confidence: Confidence) -> Option<Estimate> {
        let value = self.mean()?;
        let edge = |mut outside: f64| {
            let mut inside = value;
            while (outside - inside).abs() > 1e-12 {
                let middle = (inside + outside) / 2.0;
                *(if -2.0 * self.log_likelihood(middle) < confidence.0 { &mut inside } else { &mut outside }) = middle;
            }
            inside
        };
        Some(Estimate { value, low: edge(0.0), high: edge(1.0) })
    }

    /// The mean of paired differences, each from −1 to 1.
    pub fn difference(differences: impl Iterator<Item = f64>, confidence: Confidence) -> Option<Estimate> {
        let mut sample = Self::default();
        differences.for_each(|difference| sample.add((difference + 1.0) / 2.0));
        Some(sample.estimate_at(confidence)?.map(|mapped| 2.0 * mapped - 1.0))
    }

    /// Of the likeliest distribution with this `mean`, relative to the likeliest of all. `mean` is strictly inside 0 to 1.
    pub(super) fn log_likelihood(&self, mean: f64) -> f64 {
        let terms = || self.bins.iter().map(|&(score, count)| (score - mean, count));
        let tilt = balancing_tilt(terms, -1.0 / (1.0 - mean), 1.0 / mean);
        -terms().map(|(offset, count)| count * libm::log1p(tilt * offset)).sum::<f64>()
    }
}

/// The λ in `low..high` that maximises Σ count · ln(1 + λ · offset), which may be at an end.
///
/// The derivative falls steadily, so Newton's steps are taken while they stay inside a shrinking bracket.
pub(super) fn balancing_tilt<I: Iterator<Item = (f64, f64)>>(
    terms: impl Fn() -> I,
    mut low: f64,
    mut high: f64,
) -> f64 {
    let mut tilt: f64 = 0.0;
    for _ in 0..200 {
        let (mut slope, mut curvature) = (0.0, 0.0);
        for (offset, count) in terms() {
            let pull = offset / (1.0 + tilt * offset);
            slope += count * pull;
            curvature += count * pull * pull;
        }
        if slope == 0.0 {
            break;
        }
        *(if slope > 0.0 { &mut low } else { &mut high }) = tilt;
        let newton = tilt + slope / curvature;
        let tolerance = 1e-14 * tilt.abs().max(1.0);
        if (newton - tilt).abs() < tolerance || high - low < tolerance {
            break;
        }
        tilt = if newton > low && newton < high { newton } else { (low + high) / 2.0 };
    }
    tilt
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rng;
    use crate::testing::{draw_counts, reference_pairs};

    #[test]
    fn intervals_equal_the_reference() {
        for row in reference_pairs() {
            let estimate = Sample::from_counts(&row.counts).estimate().unwrap();
            for (ours, expected) in [estimate.value, estimate.low, estimate.high].into_iter().zip(row.score) {
                assert!((ours - expected).abs() < 1e-7, "{:?}: {estimate:?}", row.counts);
            }
        }
    }

    #[test]
    fn coverage_holds_where_the_usual_interval_fails() {
        const MATCHES: u32 = 20_000;
        let mut rng = Rng::new(1);
        for (odds, pairs, expected) in [
            ([0.1, 0.2, 0.4, 0.2, 0.1], 20, [0.93, 0.92]),
            ([0.01, 0.01, 0.08, 0.1, 0.8], 20, [0.98, 0.86]),
            ([0.0, 0.0, 0.03, 0.0, 0.97], 20, [0.98, 0.47]),
            ([0.0, 0.0, 0.03, 0.0, 0.97], 100, [0.97, 0.80]),
        ] {
            let truth: f64 = odds.iter().enumerate().map(|(index, chance)| chance * index as f64 / 4.0).sum();
            let mut covered = [0u32; 2];
            for _ in 0..MATCHES {
                let sample = Sample::from_counts(&draw_counts(&odds, pairs, &mut rng));
                let usual_margin = 1.96 * (sample.variance().unwrap() / sample.size()).sqrt();
                covered[0] += u32::from(sample.estimate().unwrap().covers(truth));
                covered[1] += u32::from((sample.mean().unwrap() - truth).abs() <= usual_margin);
            }
            let coverage = covered.map(|count| f64::from(count) / f64::from(MATCHES));
            println!("{odds:?} × {pairs}: {coverage:.3?}");
            for (ours, expected) in coverage.into_iter().zip::<[f64; 2]>(expected) {
                // The expected figures are simulations of 3,000 matches, rounded to whole percents.
                let both_samples = 1.0 / 3_000.0 + 1.0 / f64::from(MATCHES);
                let allowed = 3.0 * (expected * (1.0 - expected) * both_samples).sqrt() + 0.005;
                assert!((ours - expected).abs() < allowed, "{odds:?} × {pairs}: {coverage:?}");
            }
        }
    }

    #[test]
    fn los_needs_ten_rounds_that_differ() {
        assert_eq!(Sample::from_counts(&[0, 0, 50, 0, 0]).los(), None);
        assert_eq!(Sample::from_counts(&[1, 0, 0, 0, 8]).los(), None);
        assert!((Sample::from_counts(&[40, 60]).los().unwrap() - 0.979_387).abs() < 1e-6);
    }

    #[test]
    fn pairing_sees_a_small_steady_difference() {
        let differences = (0..1_000).map(|round| if round % 50 == 0 { 0.5 } else { 0.0 });
        let estimate = Sample::difference(differences, Confidence::USUAL).unwrap();
        assert!((estimate.value - 0.01).abs() < 1e-12 && estimate.low > 0.0, "{estimate:?}");
    }
}

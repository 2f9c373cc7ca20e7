//! The mean of a column, with an interval that takes the round as its unit where the rows are games.

use crate::stats::{Ratio, Sample};

/// Beyond this many distinct values, the usual interval does as well as the likelihood one.
const MOST_BINS: usize = 256;

pub(super) struct Mean {
    ratio: Ratio,
    /// While every round is as large as the first and lies from 0 to 1, as scores do.
    sample: Option<(Sample, f64)>,
    round: u64,
    /// The open round's total, and its rows.
    open: (f64, f64),
}

impl Default for Mean {
    fn default() -> Self {
        let sample = Some((Sample::default(), 0.0));
        Self { ratio: Ratio::default(), sample, round: 0, open: (0.0, 0.0) }
    }
}

impl Mean {
    /// The rows of one `round` come together.
    pub fn add(&mut self, value: f64, round: u64) {
        if std::mem::replace(&mut self.round, round) != round {
            self.close_round();
        }
        self.sample.take_if(|_| !(0.0..=1.0).contains(&value));
        self.open = (self.open.0 + value, self.open.1 + 1.0);
    }

    fn close_round(&mut self) {
        let (total, rows) = std::mem::take(&mut self.open);
        if rows == 0.0 {
            return;
        }
        self.ratio.add(total, rows);
        self.sample.take_if(|(sample, size)| (*size != 0.0 && *size != rows) || sample.distinct_scores() > MOST_BINS);
        if let Some((sample, size)) = &mut self.sample {
            *size = rows;
            sample.add(total / rows);
        }
    }

    /// The mean, and its 95% bounds if there are enough rounds. `is_score` vouches that 0 and 1 are its limits.
    pub fn finish(mut self, is_score: bool) -> [Option<f64>; 3] {
        self.close_round();
        let by_likelihood = self.sample.filter(|_| is_score).and_then(|(sample, _)| sample.estimate());
        let estimate = by_likelihood.or_else(|| self.ratio.signed_estimate());
        [self.ratio.value(), estimate.map(|estimate| estimate.low), estimate.map(|estimate| estimate.high)]
    }
}

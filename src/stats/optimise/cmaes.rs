//! CMA-ES, the covariance matrix adaptation evolution strategy, with the rates of Hansen's tutorial (2016).
//!
//! The `cmaes` crate is not used because it calls the objective itself, and plylab plays a whole generation at once.

use nalgebra::{DMatrix, DVector};

use super::{Bounds, Point, normal, tail_mean};
use crate::base::OrderBy;
use crate::rules::Rng;

/// The step size is kept small, because widely spread candidates optimise a smoothed score whose peak may be elsewhere.
const INITIAL_STEP_SIZE: f64 = 0.25;
const MAX_STEP_SIZE: f64 = 0.5;

pub(crate) struct Cmaes {
    bounds: Bounds,
    rates: Rates,
    centres: Vec<Point>,
    step_size: f64,
    covariance: DMatrix<f64>,
    /// The symmetric square root of the covariance.
    covariance_root: DMatrix<f64>,
    step_size_path: DVector<f64>,
    covariance_path: DVector<f64>,
    /// The standard normal draws behind the current generation.
    draws: Vec<DVector<f64>>,
    rng: Rng,
}

struct Rates {
    /// The recombination weights by rank. They sum to 1, and are 0 for the worse half.
    weights: Vec<f64>,
    effective_parents: f64,
    step_size_rate: f64,
    step_size_damping: f64,
    covariance_path_rate: f64,
    rank_one_rate: f64,
    rank_mu_rate: f64,
}

impl Rates {
    fn new(size: f64, population: usize) -> Self {
        let raw = |rank: usize| (libm::log(population as f64 / 2.0 + 0.5) - libm::log(rank as f64 + 1.0)).max(0.0);
        let total: f64 = (0..population).map(raw).sum();
        let weights: Vec<f64> = (0..population).map(|rank| raw(rank) / total).collect();
        let parents = 1.0 / weights.iter().map(|weight| weight * weight).sum::<f64>();
        let step_size_rate = (parents + 2.0) / (size + parents + 5.0);
        let rank_one_rate = 2.0 / ((size + 1.3).powi(2) + parents);
        Self {
            weights,
            effective_parents: parents,
            step_size_rate,
            step_size_damping: 1.0 + step_size_rate + 2.0 * (((parents - 1.0) / (size + 1.0)).sqrt() - 1.0).max(0.0),
            covariance_path_rate: (4.0 + parents / size) / (size + 4.0 + 2.0 * parents / size),
            rank_one_rate,
            rank_mu_rate: (2.0 * (parents - 2.0 + 1.0 / parents) / ((size + 2.0).powi(2) + parents))
                .min(1.0 - rank_one_rate),
        }
    }
}

impl Cmaes {
    /// `population` is at least 4.
    pub fn new(start: Point, bounds: Bounds, population: usize, rng: Rng) -> Self {
        let size = start.len();
        Self {
            bounds,
            rates: Rates::new(size as f64, population),
            centres: vec![start],
            step_size: INITIAL_STEP_SIZE,
            covariance: DMatrix::identity(size, size),
            covariance_root: DMatrix::identity(size, size),
            step_size_path: DVector::zeros(size),
            covariance_path: DVector::zeros(size),
            draws: Vec::new(),
            rng,
        }
    }

    pub fn centre(&self) -> &Point {
        &self.centres[self.centres.len() - 1]
    }

    fn moved(&self, step: &DVector<f64>) -> Point {
        self.bounds.clamp(self.centre().iter().zip(step).map(|(at, step)| at + self.step_size * step))
    }

    pub fn ask(&mut self) -> Vec<Point> {
        let size = self.bounds.0.len();
        self.draws = self.rates.weights.iter().map(|_| DVector::from_fn(size, |_, _| normal(&mut self.rng))).collect();
        self.draws.iter().map(|draw| self.moved(&(&self.covariance_root * draw))).collect()
    }

    /// Higher scores are better.
    pub fn tell(&mut self, scores: &[f64]) {
        let rates = &self.rates;
        let size = self.bounds.0.len();
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.order_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let mut mean_draw = DVector::zeros(size);
        let mut scatter = DMatrix::zeros(size, size);
        for (&index, &weight) in order.iter().zip(&rates.weights) {
            let step = &self.covariance_root * &self.draws[index];
            mean_draw += weight * &self.draws[index];
            scatter += weight * &step * step.transpose();
        }
        let mean_step = &self.covariance_root * &mean_draw;
        let next = self.moved(&mean_step);

        let update_path = |path: &mut DVector<f64>, rate: f64, step: &DVector<f64>| {
            *path = (1.0 - rate) * &*path + (rate * (2.0 - rate) * rates.effective_parents).sqrt() * step;
        };
        update_path(&mut self.step_size_path, rates.step_size_rate, &mean_draw);
        let count = size as f64;
        let path_length =
            self.step_size_path.norm() / (count.sqrt() * (1.0 - 1.0 / (4.0 * count) + 1.0 / (21.0 * count * count)));
        // The covariance path is stalled while the step size is growing fast (Hansen's h-sigma).
        let is_settled = path_length < 1.4 + 2.0 / (count + 1.0);
        update_path(&mut self.covariance_path, rates.covariance_path_rate, &(mean_step * f64::from(is_settled)));
        self.covariance = (1.0 - rates.rank_one_rate - rates.rank_mu_rate) * &self.covariance
            + rates.rank_one_rate * &self.covariance_path * self.covariance_path.transpose()
            + rates.rank_mu_rate * scatter;
        // At a bound, or on a flat score, the step size would otherwise grow without limit.
        let max_deviation = self.covariance.diagonal().max().sqrt().max(1e-12);
        self.step_size = (self.step_size
            * libm::exp(rates.step_size_rate / rates.step_size_damping * (path_length - 1.0)))
        .min(MAX_STEP_SIZE / max_deviation);

        if let Some(mut parts) = self.covariance.clone().try_symmetric_eigen(f64::EPSILON, 10_000) {
            parts.eigenvalues.apply(|value| *value = value.max(1e-24).sqrt());
            self.covariance_root = parts.recompose();
        }
        self.centres.push(next);
    }

    pub fn best(&self) -> Point {
        tail_mean(&self.centres)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimise(cost: fn(&[f64]) -> f64, generations: u32) -> f64 {
        let mut cmaes = Cmaes::new(vec![-1.0; 6], Bounds(vec![(-5.0, 5.0); 6]), 12, Rng::new(1));
        for _ in 0..generations {
            let scores: Vec<f64> = cmaes.ask().iter().map(|point| -cost(point)).collect();
            cmaes.tell(&scores);
        }
        cost(cmaes.centre())
    }

    #[test]
    fn it_solves_the_sphere_a_skewed_ellipsoid_and_rosenbrocks_valley() {
        assert!(minimise(|x| x.iter().map(|x| x * x).sum(), 120) < 1e-9);
        assert!(
            minimise(|x| (1..=6).map(|n| 10f64.powi(n as i32) * x[..n].iter().sum::<f64>().powi(2)).sum(), 300) < 1e-9
        );
        assert!(
            minimise(|x| x.windows(2).map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2)).sum(), 450)
                < 1e-9
        );
    }
}

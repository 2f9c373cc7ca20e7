//! Pure functions from counts to estimates. Nothing here knows a game.

mod elo;
mod estimate;
pub(crate) mod optimise;
mod ratings;
mod ratio;
mod regression;
mod sample;
mod sprt;

pub(crate) use elo::{EloEstimate, score_of};
pub(crate) use estimate::{Confidence, Estimate};
pub(crate) use ratings::{Meeting, Rating, rate};
pub(crate) use ratio::Ratio;
pub(crate) use regression::{Observation, Reading, crossing, fit_logistic, log_loss};
pub(crate) use sample::Sample;
pub(crate) use sprt::{Model, Sprt, Verdict};

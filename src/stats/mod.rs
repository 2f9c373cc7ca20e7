//! Pure functions from counts to estimates. Nothing here knows a game.

mod elo;
mod estimate;
mod ratio;
mod sample;
mod sprt;

pub(crate) use elo::{EloEstimate, elo_of, score_of};
pub(crate) use estimate::{Confidence, Estimate};
pub(crate) use ratio::Ratio;
pub(crate) use sample::Sample;
pub(crate) use sprt::{Model, Sprt, Verdict};

//! Static evaluation: the estimated value of an unfinished position.

mod accumulator;
mod inputs;
mod network;
mod network_file;

use std::sync::Arc;

use self::accumulator::Accumulators;
pub(crate) use self::inputs::{InputLayout, list_inputs, listed_planes};
pub(crate) use self::network::{Network, UNITS_PER_LOGIT};
pub(crate) use self::network_file::NetworkHeader;
use crate::base::{Error, Result};
use crate::rules::{AgentCache, Evaluation, Game, Seat, Weights};
use crate::spec::{Setting, Settings};

/// The name of the setting that holds a network's file.
pub(crate) const EVAL: &str = "eval";

/// The value of `eval` for the network that comes with a game.
pub(crate) const BUILT_IN: &str = "on";

/// Weights times the game's features, plus the output of a network if there is one.
///
/// It is one type, so that each search is compiled only once for each game.
#[derive(Clone)]
pub(crate) struct Evaluator {
    weights: Weights,
    accumulators: Option<Box<Accumulators>>,
}

/// The value of `eval`, if it names a network.
pub(crate) fn network_path(settings: &Settings) -> Option<&str> {
    settings.optional_text(EVAL).filter(|&path| path != "off")
}

impl Evaluator {
    /// The declarations of `eval`, `weights` and every `w.FEATURE`.
    pub fn settings<G: Game>(game: &G) -> Vec<Setting> {
        let has_inputs = InputLayout::exists(game);
        let needs = format!("needs a game in Rust with two seats, no dice, and features or inputs, unlike {}", G::NAME);
        let eval =
            Setting::network(EVAL, "a network in place of the weights: `on` for the built-in one, or one from `train`");
        let weights = Weights::settings(game).into_iter().map(|setting| {
            setting.only_when("needs `eval=off`, since a network has its own weights", |earlier| {
                network_path(earlier).is_none()
            })
        });
        std::iter::once(eval.only_when(&needs, move |_| has_inputs).added_later()).chain(weights).collect()
    }

    pub fn from_settings<G: Game>(game: &G, settings: &Settings, cache: &AgentCache) -> Result<Self> {
        let Some(path) = network_path(settings) else { return Ok(Weights::from_settings(game, settings).into()) };
        let network = cache.file(path).ok_or_else(|| Error::failed(format!("the network {path} is not loaded")))?;
        Ok(Self::with_network(game, network))
    }

    pub fn with_network<G: Game>(game: &G, network: Arc<Network>) -> Self {
        let weights = network.weights(game.features());
        Self { weights, accumulators: Some(Box::new(Accumulators::new(network, listed_planes(game) == 0))) }
    }

    /// The value of an unfinished position for `seat`, which need not be the seat to move.
    #[inline(always)]
    pub fn evaluate<G: Game>(&mut self, game: &G, state: &G::State, seat: Seat) -> Evaluation {
        match &mut self.accumulators {
            None => game.evaluate(state, seat, &self.weights),
            Some(accumulators) => accumulators.evaluate(game, state, seat, &self.weights),
        }
    }

    /// The weights that a game's pruning rules may read. They also set the fixed-point scale of an evaluation.
    #[inline(always)]
    pub fn weights(&self) -> &Weights {
        &self.weights
    }
}

impl From<Weights> for Evaluator {
    fn from(weights: Weights) -> Self {
        Self { weights, accumulators: None }
    }
}

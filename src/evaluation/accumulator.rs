//! Evaluating with a network. The hidden layer's sums are kept from one position to the next, and only the inputs that
//! differ are added or subtracted. Search evaluates siblings in turn, so few do.

use std::sync::Arc;

use super::inputs::feature_input;
use super::network::{FULL_SUM, Network, OUTPUT_DIVISOR, Row};
use crate::base::{on_best_path, set_bits};
use crate::rules::{Evaluation, Game, MAX_PLANES, Seat, Turn, Weights, feature_values};

/// The inputs of the last position, and the hidden layer's sums for them.
#[derive(Clone)]
struct Accumulator {
    sums: Row,
    planes: [u64; MAX_PLANES],
}

#[derive(Clone)]
pub(super) struct Accumulators {
    network: Arc<Network>,
    /// One for each seat to move, since a game may list its inputs from the mover's side.
    by_mover: [Accumulator; 2],
    /// Whether the inputs come from the features, because the game lists none.
    reads_features: bool,
}

impl Accumulators {
    pub fn new(network: Arc<Network>, reads_features: bool) -> Self {
        let by_mover = [0, 1].map(|seat| Accumulator { sums: *network.layer(seat).0, planes: [0; MAX_PLANES] });
        Self { network, by_mover, reads_features }
    }

    /// Integer sums wrap, so the result does not depend on earlier positions, nor on the width of the instructions.
    #[inline(never)]
    pub fn evaluate<G: Game>(&mut self, game: &G, state: &G::State, seat: Seat, weights: &Weights) -> Evaluation {
        let Turn::Seat(mover) = game.turn(state) else { return 0 };
        let side = mover.index() % 2;
        let network = &*self.network;
        let value = if self.reads_features {
            of_features(network, side, &feature_values(game, state, mover)[..game.features().len()], weights)
        } else {
            on_best_path(
                #[inline(always)]
                || {
                    let sums = self.by_mover[side].update(game, state, &network.rows);
                    total(network, side, &sums, game.evaluate(state, mover, weights))
                },
            )
        };
        if seat == mover { value } else { -value }
    }
}

/// One input is on for each feature, so a fresh sum costs less than finding those that changed.
#[inline(never)]
fn of_features(network: &Network, side: usize, values: &[i32], weights: &Weights) -> Evaluation {
    on_best_path(
        #[inline(always)]
        || {
            let mut sums = *network.layer(side).0;
            for (&value, rows) in values.iter().zip(network.rows.as_chunks::<64>().0) {
                for (sum, &weight) in sums.0.iter_mut().zip(&rows[feature_input(value)].0) {
                    *sum = sum.wrapping_add(weight);
                }
            }
            total(network, side, &sums, weights.dot(values))
        },
    )
}

#[inline(always)]
fn total(network: &Network, side: usize, sums: &Row, linear: Evaluation) -> Evaluation {
    let hidden = output(sums, network.layer(side).1) / OUTPUT_DIVISOR;
    Weights::clamp([hidden, linear, network.header.offsets[side]].map(i64::from).iter().sum())
}

impl Accumulator {
    #[inline(always)]
    fn update<G: Game>(&mut self, game: &G, state: &G::State, rows: &[Row]) -> Row {
        let mut sums = self.sums;
        let mut slots = self.planes.iter_mut().zip(rows.as_chunks::<64>().0);
        game.inputs(
            state,
            #[inline(always)]
            |plane| {
                let Some((last, rows)) = slots.next() else { return };
                for bit in set_bits(plane ^ std::mem::replace(last, plane)) {
                    let sign = (plane >> bit & 1) as i16 * 2 - 1;
                    for (sum, &weight) in sums.0.iter_mut().zip(&rows[bit % 64].0) {
                        *sum = sum.wrapping_add(weight.wrapping_mul(sign));
                    }
                }
            },
        );
        self.sums = sums;
        sums
    }
}

/// The weighted sum of the squares of the clipped sums. Multiplying by the weight first keeps the product in 16 bits.
#[inline(always)]
fn output(sums: &Row, weights: &Row) -> i32 {
    let mut total = 0i32;
    for (&sum, &weight) in sums.0.iter().zip(&weights.0) {
        let clipped = sum.clamp(0, FULL_SUM);
        total = total.wrapping_add(i32::from(clipped.wrapping_mul(weight)).wrapping_mul(i32::from(clipped)));
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluation::{Evaluator, InputLayout, NetworkHeader, UNITS_PER_LOGIT, list_inputs};
    use crate::rules::Rng;
    use crate::spec::Settings;
    use crate::stats::{Examples, FloatNetwork};
    use crate::testing::random_positions;

    fn agrees_with_a_fresh_sum_and_with_floats<G: Game>(game: &G) {
        let inputs = InputLayout::of(game).unwrap();
        let floats = FloatNetwork::random(inputs.planes, &mut Rng::new(1));
        let header = NetworkHeader::new(G::NAME, &Settings::default(), inputs);
        let network = Arc::new(Network::quantised(header, game.features(), &floats));
        let floats = network.in_floats(game.features());
        let mut kept = Evaluator::with_network(game, network.clone());
        let mut values = Vec::new();
        for state in random_positions(game, 300) {
            let Turn::Seat(mover) = game.turn(&state) else { unreachable!() };
            let value = kept.evaluate(game, &state, mover);
            assert_eq!(-value, Evaluator::with_network(game, network.clone()).evaluate(game, &state, mover.opponent()));
            let mut planes = Vec::new();
            let features = &feature_values(game, &state, mover)[..game.features().len()];
            list_inputs(game, &state, features, &mut planes);
            let mut example = Examples::new(inputs.planes, game.features().len());
            example.push(&planes, features, mover.index(), 0.5);
            let expected = f64::from(floats.logit(&example, 0)) * UNITS_PER_LOGIT;
            assert!((kept.weights().in_user_units(value) - expected).abs() < 0.5, "{value} {expected}");
            values.push(value);
        }
        assert!(values.iter().any(|&value| value.abs() > 2_000), "the network says nothing");
    }

    #[test]
    fn incremental_sums_are_exact() {
        agrees_with_a_fresh_sum_and_with_floats(&crate::configure::<crate::games::connect4::Connect4>("").unwrap());
        agrees_with_a_fresh_sum_and_with_floats(&crate::configure::<crate::games::connect6::Connect6>("").unwrap());
        agrees_with_a_fresh_sum_and_with_floats(
            &crate::configure::<crate::games::factorblocks::FactorBlocks>("").unwrap(),
        );
    }
}

//! The inputs of a network: those that a game lists, or else one for each value of each feature.

use std::hash::Hasher;

use crate::rules::{Game, KeyHasher, Rng, Turn, legal_moves, move_text};

/// What a game gives to a network.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct InputLayout {
    /// The number of groups of 64 inputs.
    pub planes: usize,
    /// A hash of the inputs along one game, or of the features' names, which changes if their meaning does.
    pub checksum: u32,
}

/// The number of planes that the game itself lists.
pub(crate) fn listed_planes<G: Game>(game: &G) -> usize {
    let mut planes = 0;
    game.inputs(&game.start(&mut Rng::new(0)), |_| planes += 1);
    planes
}

/// The one input that is on for a feature's `value`. Each value up to 8 has its own, and then each doubling has four.
#[inline(always)]
pub(super) fn feature_input(value: i32) -> usize {
    let size = value.unsigned_abs();
    let dropped_bits = (size | 4).ilog2() - 2;
    let step = (4 * dropped_bits + (size >> dropped_bits)).min(31) as usize;
    if value < 0 { 32 + step } else { step }
}

/// Replaces `planes` with the inputs of a position, whose `features` are those of its mover.
pub(crate) fn list_inputs<G: Game>(game: &G, state: &G::State, features: &[i32], planes: &mut Vec<u64>) {
    planes.clear();
    game.inputs(state, |plane| planes.push(plane));
    if planes.is_empty() {
        planes.extend(features.iter().map(|&value| 1 << feature_input(value)));
    }
}

impl InputLayout {
    pub(super) fn exists<G: Game>(game: &G) -> bool {
        let is_suitable = game.seats() == 2 && !game.has_chance() && game.outside().is_none();
        is_suitable && (!game.features().is_empty() || listed_planes(game) > 0)
    }

    pub fn of<G: Game>(game: &G) -> Option<Self> {
        const PLIES: usize = 30;
        let planes = Self::exists(game).then(|| listed_planes(game))?;
        let mut hasher = KeyHasher::default();
        if planes == 0 {
            game.features().iter().for_each(|feature| hasher.write(feature.name.as_bytes()));
            return Some(Self { planes: game.features().len(), checksum: hasher.finish() as u32 });
        }
        let mut rng = Rng::new(0);
        let mut state = game.start(&mut rng);
        for _ in 0..PLIES {
            let Turn::Seat(_) = game.turn(&state) else { break };
            game.inputs(&state, |plane| hasher.write(&plane.to_le_bytes()));
            // Stored networks must outlive a change in the order of the moves.
            let mut moves = legal_moves(game, G::view(&state));
            moves.sort_by_cached_key(|&mv| move_text(game, mv));
            game.play(&mut state, rng.pick(&moves));
        }
        Some(Self { planes, checksum: hasher.finish() as u32 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_values_have_an_input_each_and_large_ones_share() {
        let values = [0, 1, 7, 8, 9, 10, 16, 447, 448, i32::MAX, -1, i32::MIN];
        assert_eq!(values.map(feature_input), [0, 1, 7, 8, 8, 9, 12, 30, 31, 31, 33, 63]);
    }
}

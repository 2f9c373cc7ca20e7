//! Replays a recorded game, to give a regression or a network the positions in it.

use crate::base::{Input, Result};
use crate::evaluation::{list_inputs, listed_planes};
use crate::rules::{Game, Position, Seat, Turn, feature_values, mirrored_lines};

/// A position in which a seat is to move.
pub(crate) struct Observed<'a> {
    /// Its index among the plies that were asked for.
    pub index: usize,
    pub mover: Seat,
    pub inputs: &'a [u64],
    /// For the mover.
    pub features: &'a [i32],
}

/// See [`AnyGame::observe`](crate::registry::AnyGame::observe). Chance nodes are skipped, and so are chess
/// positions in the middle of an exchange, whose material says little.
pub(crate) fn observe<G: Game>(
    game: &G,
    moves: &Input,
    plies: &[u32],
    has_images: bool,
    visit: &mut dyn FnMut(Observed),
) -> Result<()> {
    let end = Position::parse(game, moves)?;
    let mut inputs = Vec::new();
    // A mirror image has the same features, so it teaches nothing unless the game lists inputs.
    let images = if has_images && end.start.is_empty() && listed_planes(game) > 0 { usize::MAX } else { 1 };
    for image in mirrored_lines(game, &end.moves).take(images) {
        let mut state = end.rewound(game).state;
        let mut wanted = plies.iter().enumerate().peekable();
        for (mv, ply) in image.into_iter().zip(0..) {
            if let Some((index, _)) = wanted.next_if(|&(_, &next)| next == ply)
                && let Turn::Seat(mover) = game.turn(&state)
                && game.move_counts(&state).is_none_or(|_| is_quiet(game, &state, mv))
            {
                let features = &feature_values(game, &state, mover)[..game.features().len()];
                list_inputs(game, &state, features, &mut inputs);
                visit(Observed { index, mover, inputs: &inputs, features });
            }
            game.play(&mut state, mv);
        }
    }
    Ok(())
}

fn is_quiet<G: Game>(game: &G, state: &G::State, played: G::Move) -> bool {
    let mut forcing = Vec::new();
    game.forcing_moves(state, &mut forcing);
    !forcing.contains(&played)
}

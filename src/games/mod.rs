//! The built-in games, one folder each.

pub mod connect4;
pub mod connect6;
pub mod factorblocks;
pub mod foxhounds;
pub mod minesweeper;
pub mod pentup;
pub mod tictactoe;
pub mod twixt;

use crate::arena::Registry;

/// Every built-in game.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add_game::<tictactoe::TicTacToe>();
    registry.add_game::<connect4::Connect4>();
    foxhounds::register(&mut registry);
    connect6::register(&mut registry);
    twixt::register(&mut registry);
    factorblocks::register(&mut registry);
    pentup::register(&mut registry);
    minesweeper::register(&mut registry);
    registry
}

//! The built-in games, one folder each.

pub mod connect4;
pub mod connect6;
pub mod factorblocks;
pub mod foxhounds;
pub mod minesweeper;
pub mod pentup;
#[cfg(test)]
mod tests;
pub mod tictactoe;
pub mod twixt;

use crate::arena::Registry;

/// Every built-in game.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add_game::<tictactoe::TicTacToe>();
    registry.add_game::<connect4::Connect4>();
    registry.add_game::<foxhounds::FoxHounds>();
    registry.add_game::<connect6::Connect6>();
    registry.add_game::<twixt::Twixt>();
    registry.add_game::<factorblocks::FactorBlocks>();
    registry.add_game::<pentup::PentUp>();
    registry.add_game_with_secrets::<minesweeper::Minesweeper>();
    registry.into_stock()
}

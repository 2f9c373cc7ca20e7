//! Connect Four self-play by the `board-game` crate's MCTS: `mcts SIMULATIONS < OPENINGS`.
//!
//! Each line of input is one game's opening, as columns from 1 to 7. It prints the simulations that it ran, which are
//! fewer than asked for wherever it proves the result, and then the moves that it made.

use board_game::ai::mcts::mcts_build_tree;
use board_game::board::Board;
use board_game::games::connect4::Connect4;
use rand::SeedableRng;
use rand::rngs::SmallRng;

/// As in plylab, and on the same scale of scores.
const EXPLORATION: f32 = 0.7;

fn main() {
    let budget: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (mut rng, mut simulations, mut moves) = (SmallRng::seed_from_u64(1), 0, 0);
    for opening in std::io::stdin().lines() {
        let mut board = Connect4::default();
        for column in opening.unwrap().split_whitespace() {
            board.play(column.parse::<u8>().unwrap() - 1).unwrap();
        }
        while !board.is_done() {
            let tree = mcts_build_tree(&board, budget, EXPLORATION, &mut rng);
            (simulations, moves) = (simulations + tree[0].visits, moves + 1);
            board.play(tree.best_move()).unwrap();
        }
    }
    println!("{simulations} {moves}");
}

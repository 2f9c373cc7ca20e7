//! Connect Four self-play by the `minimax` crate: `peers negamax|iterative DEPTH < OPENINGS`.
//!
//! Each line of input is one game's opening, as columns from 1 to 7. It prints the games and plies played.

include!(concat!(env!("OUT_DIR"), "/example.rs"));

use connect4::{BasicEvaluator, Board, Game, Place};
use minimax::{Game as _, IterativeOptions, IterativeSearch, Negamax, Strategy};

fn strategy(name: &str, depth: u8) -> Box<dyn Strategy<Game>> {
    if name == "negamax" {
        return Box::new(Negamax::new(BasicEvaluator, depth));
    }
    // The options that the example itself gives its depth-8 player.
    let mut search = IterativeSearch::new(BasicEvaluator, IterativeOptions::new().with_double_step_increment());
    search.set_max_depth(depth);
    Box::new(search)
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let mut players = [(); 2].map(|()| strategy(&arguments[1], arguments[2].parse().unwrap()));
    let (mut games, mut plies) = (0, 0);
    for opening in std::io::stdin().lines() {
        let (mut board, mut ply) = (Board::default(), 0);
        let mut opening = opening
            .unwrap()
            .split_whitespace()
            .map(|column| column.parse::<u8>().unwrap())
            .collect::<Vec<_>>()
            .into_iter();
        while Game::get_winner(&board).is_none() {
            let place =
                opening.next().map(|column| Place { col: column - 1 }).or_else(|| players[ply % 2].choose_move(&board));
            board = Game::apply(&mut board, place.unwrap()).unwrap();
            ply += 1;
        }
        (games, plies) = (games + 1, plies + ply);
    }
    println!("{games} {plies}");
}

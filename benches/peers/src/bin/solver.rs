//! Connect Four scores by the `connect-four-ai` crate, without its book: `solver < POSITIONS`.
//!
//! Each line of input is a string of columns from 1 to 7. As in plylab, each starts from an empty table.

use connect_four_ai::{Position, Solver};

fn main() {
    let mut solver = Solver::empty();
    for moves in std::io::stdin().lines() {
        solver.reset();
        println!("{}", solver.solve(&Position::from_moves(&moves.unwrap()).unwrap()));
    }
}

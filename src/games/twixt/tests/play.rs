//! Pruning, search and the book.

use std::collections::BTreeSet;

use super::twixt;
use crate::games::twixt::{Board, Move, Twixt, pruning};
use crate::rules::{Game, Rng, Turn, WinInOne, after, line_text, move_text};
use crate::testing::{
    assert_alphabeta_equals_minimax, choice, context_for, kept_moves, player, position, random_positions,
};

#[test]
fn alphabeta_without_pruning_equals_minimax() {
    let mut rng = Rng::new(1);
    for (settings, depth) in [("size=5", 3), ("size=5,links=pp", 4), ("size=7", 2)] {
        (0..4).for_each(|_| assert_alphabeta_equals_minimax(&twixt(settings), depth, &mut rng));
    }
}

#[test]
fn near_keeps_the_twenty_holes_around_a_peg_and_the_swap() {
    let kept = kept_moves(&twixt("size=12"), "near", "f6");
    assert_eq!(kept, "swap e4 f4 g4 d5 e5 f5 g5 h5 d6 e6 g6 h6 d7 e7 f7 g7 h7 e8 f8 g8");
}

fn kept_by_setups(game: &Twixt, board: &Board) -> Vec<Move> {
    let mut kept = Vec::new();
    let pruner =
        crate::Pruner { rule: 1, keep: usize::MAX, dials: &[1; 9], weights: &crate::Weights::new(&[]), seed: 0 };
    pruning::ranked(&game.layout, board, &pruner, false, &mut kept);
    kept
}

#[test]
fn setups_completes_a_setup_that_is_attacked() {
    // Either k12 or m12 would join the beam from l10 to l14.
    for (attack, completion) in [("k12", "m12"), ("m12", "k12")] {
        let kept = kept_moves(&twixt(""), "setups", &format!("l10 p11 l14 {attack}"));
        assert_eq!(kept.split(' ').next(), Some(completion), "{kept}");
    }
}

#[test]
fn setups_keeps_exactly_the_moves_that_stop_a_win() {
    let mut blocks_seen = 0;
    for settings in ["size=6,swap=off", "size=9,links=pp,swap=off"] {
        let game = twixt(settings);
        for board in random_positions(&game, 400).filter(|board| game.win_in_one(board) == WinInOne::No) {
            let mut blocks = Vec::new();
            game.moves(&board, &mut blocks);
            blocks.retain(|&mv| game.win_in_one(&after(&game, &board, mv)) == WinInOne::No);
            if board.winning_holes(&game.layout, board.mover().opponent()).is_some() && !blocks.is_empty() {
                assert_eq!(kept_by_setups(&game, &board), blocks, "\n{}", game.diagram(&board));
                blocks_seen += 1;
            }
        }
    }
    assert!(blocks_seen > 30, "{blocks_seen}");
}

#[test]
fn setups_never_falls_back_on_every_move() {
    let game = twixt("size=10");
    assert!(random_positions(&game, 300).all(|board| !kept_by_setups(&game, &board).is_empty()));
}

#[test]
fn the_search_swaps_a_central_peg_and_leaves_one_in_a_corner() {
    for (settings, central) in [("size=12", "f6"), ("size=24", "l12")] {
        assert_eq!(choice(&twixt(settings), "alphabeta", central), "swap");
        assert_ne!(choice(&twixt(settings), "alphabeta", "b2"), "swap");
    }
}

/// Plays from a random opening until the game ends or has `plies`.
fn play_on(game: &Twixt, agents: [&str; 2], seed: u64, plies: u16) -> Board {
    let mut rng = Rng::new(seed);
    let mut players = agents.map(|agent| player(game, agent));
    let mut board = game.start(&mut rng);
    while board.plies < plies
        && let Turn::Seat(mover) = game.turn(&board)
    {
        let mv = if u32::from(board.plies) < game.opening_plies(false) {
            let mut moves = Vec::new();
            game.opening_moves(&board, &mut moves);
            rng.pick(&moves)
        } else {
            players[mover.index()].pick(game, &board, &mut context_for(game, &board, rng.bits()))
        };
        game.play(&mut board, mv);
    }
    board
}

#[test]
fn the_search_wastes_no_time_against_a_random_player() {
    let game = twixt("");
    for seed in 0..5 {
        // The full board takes at least 13 pegs to cross, and the opening places two at random.
        let board = play_on(&game, ["alphabeta:depth=2", "random"], seed, 2 * 17);
        assert!(board.is_won && board.plies % 2 == 1, "\n{}", game.diagram(&board));
    }
}

#[test]
fn six_plies_on_the_full_board_take_at_most_100_000_nodes() {
    let game = twixt("");
    let nodes = |seed| {
        let board = play_on(&game, ["alphabeta:depth=2"; 2], seed, 16);
        let mut context = context_for(&game, &board, seed);
        player(&game, "alphabeta:depth=6").pick(&game, &board, &mut context);
        context.nodes
    };
    let mean = (0..20).map(nodes).sum::<u64>() / 20;
    println!("{mean} nodes a position");
    assert!(mean <= 100_000, "{mean}");
}

fn book_moves(game: &Twixt, board: &Board) -> Vec<Move> {
    let mut offers = Vec::new();
    game.book_moves(board, &mut offers);
    assert!(offers.iter().all(|&(mv, _)| game.is_legal(board, mv, &mut Vec::new())));
    offers.into_iter().map(|(mv, _)| mv).collect()
}

#[test]
fn the_book_answers_each_of_its_first_moves_at_every_size() {
    for (size, swap) in (5..=24).flat_map(|size| [(size, "on"), (size, "off")]) {
        let game = twixt(&format!("size={size},swap={swap}"));
        let start = position(&game, "");
        assert!(!book_moves(&game, &start).is_empty());
        for first in book_moves(&game, &start) {
            let mut board = after(&game, &start, first);
            if swap == "on" {
                assert_eq!(book_moves(&game, &board), [Move::Swap], "size {size}, {}", move_text(&game, first));
                game.play(&mut board, Move::Swap);
            }
            let reply = *book_moves(&game, &board).first().unwrap();
            assert_eq!(book_moves(&game, &after(&game, &board, reply)), []);
        }
    }
}

#[test]
fn the_full_book_has_ten_first_moves_and_blocks_on_the_longer_side() {
    let game = twixt("");
    let without_swap = twixt("swap=off");
    let class = |mv| (0..4).map(|symmetry| mirrored(&game, mv, symmetry)).min();
    assert_eq!(book_moves(&game, &position(&game, "")).into_iter().map(class).collect::<BTreeSet<_>>().len(), 10);
    for (game, moves, reply) in [(&without_swap, "l10", "l14"), (&game, "l10 swap", "n12"), (&game, "b2", "")] {
        assert_eq!(line_text(game, &book_moves(game, &position(game, moves))), reply);
    }
}

fn mirrored(game: &Twixt, mv: Move, symmetry: usize) -> String {
    let mut line = [mv];
    game.mirror(&mut line, symmetry);
    line_text(game, &line)
}

//! Resistance, and the rule `routes`.

use super::twixt;
use crate::games::twixt::paths::{NO_PATH, PortableRoutes, Routes};
use crate::games::twixt::resistance::resistance;
use crate::games::twixt::{Board, Move, Twixt};
use crate::rules::{Game, Rng, Seat, Square, Turn, legal_moves};
use crate::testing::{choice, kept_moves, position};

const CUT_OFF: i32 = 9_338;

fn of(game: &Twixt, board: &Board, seat: Seat) -> i32 {
    resistance(&game.layout, board, seat, &PortableRoutes::new(&game.layout, board, seat).safe_links())
}

#[test]
fn both_seats_get_the_same_resistance_on_a_transposed_board_and_the_most_when_cut_off() {
    let mut rng = Rng::new(1);
    let mut cut_off = 0;
    for size in [5, 6, 11, 17, 24].repeat(4) {
        let game = twixt(&format!("size={size},swap=off"));
        let mut board = game.start(&mut rng);
        let mut transposed = game.after_pass(&board).unwrap();
        while let Turn::Seat(mover) = game.turn(&board) {
            assert_eq!(of(&game, &board, mover), of(&game, &transposed, mover.opponent()));
            if PortableRoutes::new(&game.layout, &board, mover).length() == NO_PATH {
                assert_eq!(of(&game, &board, mover), CUT_OFF);
                cut_off += 1;
            }
            let Move::Peg(Square { row, column }) = rng.pick(&legal_moves(&game, &board)) else { unreachable!() };
            game.play(&mut board, Move::Peg(Square { row, column }));
            game.play(&mut transposed, Move::Peg(Square { row: column, column: row }));
        }
    }
    assert!(cut_off > 100, "{cut_off}");
}

#[test]
fn a_peg_in_front_of_a_chain_adds_resistance_and_a_distant_one_adds_none() {
    let game = twixt("");
    let after = |reply: &str| of(&game, &position(&game, &format!("l3 a2 m5 a3 l7 a4 m9 {reply}")), Seat::FIRST);
    assert!(after("m12") > after("a5"));
    assert_eq!(after("x2"), after("a5"));
}

#[test]
fn a_peg_outside_the_diagonals_from_the_corners_is_worth_less_than_one_inside() {
    let game = twixt("");
    let with_peg = |hole: &str| of(&game, &position(&game, hole), Seat::FIRST);
    assert!(with_peg("c12") > with_peg("h12"));
    assert_eq!(with_peg("h12"), with_peg("q13"));
}

#[test]
fn routes_keeps_the_peg_that_completes_an_attacked_setup() {
    let kept = kept_moves(&twixt(""), "routes", "l10 c3 l14 k12");
    assert!(kept.split(' ').take(3).any(|hole| hole == "m12"), "{kept}");
}

#[test]
fn the_expert_opens_in_the_middle_and_swaps_only_a_good_first_peg_at_every_size() {
    for size in [8, 12, 16, 24] {
        let game = twixt(&format!("size={size}"));
        let first = Square::parse(&choice(&game, "expert", "")).unwrap();
        assert!(game.layout.middle.contains(first), "{size}");
        assert_eq!(choice(&game, "expert", &Square::new(size / 2, size / 2).to_string()), "swap", "{size}");
        assert_ne!(choice(&game, "expert", "b1"), "swap", "{size}");
    }
}

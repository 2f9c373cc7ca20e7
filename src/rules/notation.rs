//! Moves to and from text. A game only writes moves; we read them by writing the legal ones.

use super::{Game, Rng, Turn};
use crate::input::{Error, Input, Result, list_names, move_words};

pub(crate) fn move_text<G: Game>(game: &G, mv: G::Move) -> String {
    line_text(game, &[mv])
}

/// The moves, separated by spaces.
pub(crate) fn line_text<G: Game>(game: &G, line: &[G::Move]) -> String {
    let mut text = String::new();
    for &mv in line {
        if !text.is_empty() {
            text.push(' ');
        }
        game.write_move(mv, &mut text);
    }
    text
}

/// The legal move that `typed` names in an unfinished position, or why there is none.
pub(crate) fn find_move<G: Game>(game: &G, view: &G::View, typed: &str) -> Result<G::Move, String> {
    let (mut legal, mut text) = (Vec::new(), String::new());
    game.moves(view, &mut legal);
    let found = legal.iter().copied().find(|&mv| {
        text.clear();
        game.write_move(mv, &mut text);
        text.eq_ignore_ascii_case(typed)
    });
    found.ok_or_else(|| {
        game.why_illegal(view, &typed.to_lowercase()).unwrap_or_else(|| {
            let names: Vec<String> = legal.iter().map(|&mv| move_text(game, mv)).collect();
            format!("the legal moves are {}", list_names(&names))
        })
    })
}

fn next_move<G: Game>(game: &G, state: &G::State, typed: &str) -> Result<G::Move, String> {
    match game.turn(state) {
        Turn::Over(_) => Err("the game is already over".into()),
        _ => find_move(game, G::view(state), typed),
    }
}

/// One move in any letter case. `number` counts it from 1 within its game, for the message.
pub(crate) fn parse_move<G: Game>(game: &G, state: &G::State, typed: &Input, number: usize) -> Result<G::Move> {
    next_move(game, state, typed.text()).map_err(|why| illegal(typed, number, &why))
}

fn illegal(typed: &Input, number: usize, why: &str) -> Error {
    typed.error(format!("move {number}, `{typed}`, is illegal: {why}"))
}

/// A list of moves from the start, and the position that it reaches. `rng` deals any secrets.
pub(crate) fn parse_line<G: Game>(game: &G, typed: &Input, rng: &mut Rng) -> Result<(Vec<G::Move>, G::State)> {
    let (mut line, mut state) = (Vec::new(), game.start(rng));
    for word in move_words(typed.text()) {
        // Every character ends a compact move; nothing inside a word ends any other.
        for token in word.split_inclusive(|_| G::COMPACT_MOVES) {
            let mv = next_move(game, &state, token).map_err(|why| illegal(&typed.part(token), line.len() + 1, &why))?;
            game.play(&mut state, mv);
            line.push(mv);
        }
    }
    Ok((line, state))
}

//! `priority`: the priority map described at jgaunt.com, with its point values. A column's score is the sum over the
//! windows of four that contain its lowest empty cell.

use super::Connect4;
use super::board::{Board, CELLS, CENTRE_FIRST, Column};
use super::lines::DIRECTIONS;
use crate::rules::{Agent, AgentKind, Context, Game, MoveValue, Overlay, Worth, move_text};
use crate::spec::Setting;

/// Indexed by the number of stones already in the window: one, two, three.
const MAKE: [(&str, f64); 3] = [("make2", 3.0), ("make3", 4.0), ("make4", 100.0)];
const BLOCK: [(&str, f64); 3] = [("block2", 1.0), ("block3", 2.0), ("block4", 50.0)];

pub(super) fn kind() -> AgentKind<Connect4> {
    AgentKind::new(
        "priority",
        "scores each column by the windows of four through its lowest empty cell, with no look-ahead",
        |_, settings| {
            let weights = |named: [(&str, f64); 3]| named.map(|(name, _)| settings.real(&format!("w.{name}")));
            Ok(PriorityAgent { make: weights(MAKE), block: weights(BLOCK) })
        },
    )
    .with_settings(|_| {
        let declare = |named: [(&'static str, f64); 3], whose: &'static str| {
            named.into_iter().zip(["one", "two", "three"]).rev().map(move |((name, default), count)| {
                Setting::weight(name, default, &format!("a window with {count} of {whose} stones and no other"))
            })
        };
        declare(MAKE, "the mover's").chain(declare(BLOCK, "the opponent's")).collect()
    })
}

/// The priority map with the article's points, for the seat to move.
pub(super) fn overlay(board: &Board) -> Overlay {
    let [make, block] = [MAKE, BLOCK].map(|named| named.map(|(_, points)| points));
    let value =
        |(column, sum): (Column, f64)| Some((move_text(&Connect4, column), Connect4.move_spot(board, column)?, sum));
    let values = PriorityAgent { make, block }.sums(board).filter_map(value).collect();
    Overlay { name: "priority", about: "the priority map's points for each column", is_percent: false, values }
}

struct PriorityAgent {
    make: [f64; 3],
    block: [f64; 3],
}

impl PriorityAgent {
    /// Each open column with its sum, in the order that breaks ties.
    fn sums<'a>(&'a self, board: &'a Board) -> impl Iterator<Item = (Column, f64)> + 'a {
        CENTRE_FIRST.into_iter().filter_map(|column| {
            let cell = board.playable() & column.cells();
            (cell != 0).then(|| (column, windows_through(cell).map(|window| self.score(board, window)).sum()))
        })
    }

    fn score(&self, board: &Board, window: u64) -> f64 {
        match ((board.own & window).count_ones() as usize, (board.opposing & window).count_ones() as usize) {
            (own @ 1.., 0) => self.make[own - 1],
            (0, opposing @ 1..) => self.block[opposing - 1],
            _ => 0.0,
        }
    }
}

pub(super) fn windows_through(cell: u64) -> impl Iterator<Item = u64> {
    let placings = DIRECTIONS.into_iter().flat_map(|step| (0..4).map(move |before| (step, before)));
    let windows = placings.map(move |(step, before)| {
        let first = cell >> (step * before);
        (first | first << step | first << (2 * step) | first << (3 * step)) & CELLS
    });
    windows.filter(|window| window.count_ones() == 4)
}

impl Agent<Connect4> for PriorityAgent {
    fn choose(&mut self, _: &Connect4, board: &Board, _: &mut Context) -> Column {
        self.sums(board)
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map_or(CENTRE_FIRST[0], |best| best.0)
    }

    fn analyze(&mut self, _: &Connect4, board: &Board, _: &mut Context) -> Vec<MoveValue<Column>> {
        self.sums(board).map(|(column, sum)| MoveValue::new(column, Worth::Estimate(sum), 0)).collect()
    }
}

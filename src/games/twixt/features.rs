//! What Twixt's evaluation counts.

use super::board::Board;
use super::holes::{Offset, facing, moved};
use super::layout::Layout;
use super::paths::Terrain;
use crate::rules::{Evaluation, Feature, Seat, Square, WeightSet, Weights};

pub(super) const FEATURES: [Feature; 9] = [
    Feature::new("own_path", 0.0, "pegs still needed to connect, around blocking links; 48 if there is no path"),
    Feature::new("opposing_path", 0.0, "the same for the opponent"),
    Feature::new("own_cost", -10.0, "as `own_path`, plus 1 for each link that the opponent could cross at once"),
    Feature::new("opposing_cost", 10.0, "the same for the opponent"),
    Feature::new("win_next", 200.0, "1 if the seat is to move and can connect at once, -1 if the opponent is and can"),
    Feature::new("span", 0.25, "lines that the best chain advances, own minus opposing, as are all the rest"),
    Feature::new("links", 0.0, "links made"),
    Feature::new("setups", 1.0, "pairs of pegs in a beam, tilt, coign or mesh that either of two holes would join"),
    Feature::new("centre", 0.5, "each peg's distance from the nearest side edge plus that from the top or bottom"),
];

pub(super) const WEIGHT_SETS: [WeightSet; 1] = [WeightSet::new("race", &[("own_path", -1.0), ("opposing_path", 1.0)])];

const PATH: usize = 0;
const COST: usize = 2;
const WIN_NEXT: usize = 4;
const SPAN: usize = 5;
const LINKS: usize = 6;
const SETUPS: usize = 7;
const CENTRE: usize = 8;

/// The four knight's moves that advance, as (across, along). Any two of them, in either order, make a setup.
const ADVANCES: [Offset; 4] = [(2, 1), (-2, 1), (1, 2), (-1, 2)];

/// The steps of the mesh (0, 2), the beam (0, 4), the tilts (±3, 3) and the coigns (±1, 3).
pub(super) const SETUP_STEPS: [(Offset, Offset); 6] = {
    let [a, b, c, d] = ADVANCES;
    [(a, b), (c, d), (a, c), (b, d), (a, d), (b, c)]
};

/// Every feature for `seat`. Of the dear ones, those that `is_wanted` refuses may be left at 0.
pub(super) fn count(
    layout: &Layout,
    board: &Board,
    seat: Seat,
    is_wanted: impl Fn(usize) -> bool,
) -> [i32; FEATURES.len()] {
    let mut values = [0; FEATURES.len()];
    for (place, counted) in [seat, seat.opponent()].into_iter().enumerate() {
        let (side, sign) = (board.side(counted), 1 - 2 * place as i32);
        let terrain = Terrain::new(layout, board, counted);
        if is_wanted(PATH + place) {
            values[PATH + place] = terrain.length() as i32;
        }
        if is_wanted(COST + place) {
            values[COST + place] = terrain.cost() as i32;
        }
        if counted == board.mover() && is_wanted(WIN_NEXT) && board.winning_holes(layout, counted).is_some() {
            values[WIN_NEXT] = sign;
        }
        if is_wanted(SETUPS) {
            values[SETUPS] += sign * setups(layout, board, counted);
        }
        values[SPAN] += sign * i32::from(side.span);
        values[LINKS] += sign * i32::from(side.links);
        values[CENTRE] += sign * i32::from(side.centrality);
    }
    values
}

pub(super) fn evaluate(layout: &Layout, board: &Board, seat: Seat, weights: &Weights) -> Evaluation {
    weights.dot(&count(layout, board, seat, |feature| weights.get(feature) != 0))
}

fn setups(layout: &Layout, board: &Board, seat: Seat) -> i32 {
    let (side, free) = (board.side(seat), board.free(layout, seat));
    let is_open = |peg: Square, there: Offset, on: Offset| {
        let via = moved(peg, there);
        layout.has_hole(via) && free.contains(via) && side.ways.has(peg, there) && side.ways.has(via, on)
    };
    let steps = SETUP_STEPS.map(|(first, second)| (facing(seat, first), facing(seat, second)));
    let mut count = 0;
    for peg in side.pegs.squares() {
        // Few pegs have a partner, so they are all looked for without a branch.
        let mut partners = 0u32;
        for (index, (first, second)) in steps.iter().enumerate() {
            partners |= u32::from(side.pegs.has_offset(peg, (first.0 + second.0, first.1 + second.1))) << index;
        }
        while let Some(&(first, second)) = steps.get(partners.trailing_zeros() as usize) {
            count += i32::from(is_open(peg, first, second) && is_open(peg, second, first));
            partners &= partners - 1;
        }
    }
    count
}

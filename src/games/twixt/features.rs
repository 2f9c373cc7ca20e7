//! The features of Twixt's evaluation function.

use super::board::Board;
use super::layout::Layout;
use super::links::Links;
use super::paths::{RouteQuery, Routes, query_routes};
use super::resistance::resistance;
use crate::rules::{Feature, Seat, WeightSet};

pub(super) const FEATURES: [Feature; 11] = [
    Feature::new("own_path", 0.0, "pegs still needed to connect, around blocking links; 48 if there is no path"),
    Feature::new("opposing_path", 0.0, "the same for the opponent"),
    Feature::new("own_cost", -12.664, "as `own_path`, plus 1 for each link that the opponent could cross at once"),
    Feature::new("opposing_cost", 29.402, "the same for the opponent"),
    Feature::new("win_next", 109.3, "1 if the seat is to move and can connect at once, -1 if the opponent is and can"),
    Feature::new(
        "span",
        0.4832,
        "lines that the best chain advances; this and the next three features are own minus opposing",
    ),
    Feature::new("links", 0.679, "links made"),
    Feature::new("setups", 4.9726, "pairs of pegs in a beam, tilt, coign or mesh that either of two holes would join"),
    Feature::new("centre", 0.0642, "each peg's distance from the nearest side edge plus that from the top or bottom"),
    Feature::added_later("own_resistance", "like `own_cost`, with fitted costs for the pegs and edges near each step"),
    Feature::added_later("opposing_resistance", "the same for the opponent"),
];

/// `untuned` holds the weights from which the defaults were tuned, so that the tuning run can be repeated.
pub(super) const WEIGHT_SETS: [WeightSet; 4] = [
    WeightSet::new(
        "untuned",
        &[
            ("own_cost", -10.0),
            ("opposing_cost", 10.0),
            ("win_next", 200.0),
            ("span", 0.25),
            ("setups", 1.0),
            ("centre", 0.5),
        ],
    ),
    WeightSet::new("race", &[("own_path", -1.0), ("opposing_path", 1.0)]),
    WeightSet::new("large", &Feature::defaults(&FEATURES)),
    WeightSet::new("resistance", &[("own_resistance", -0.14), ("opposing_resistance", 0.1), ("win_next", 2000.0)]),
];

/// The tuned weights lose on small boards, which therefore keep the untuned ones.
pub(super) fn for_size(size: usize) -> [Feature; FEATURES.len()] {
    const MIN_TUNED_SIZE: usize = 16;
    let untuned = |feature: Feature| Feature { weight: WEIGHT_SETS[0].weight_of(&feature), ..feature };
    if size < MIN_TUNED_SIZE { FEATURES.map(untuned) } else { FEATURES }
}

const PATH: usize = 0;
const COST: usize = 2;
const WIN_NEXT: usize = 4;
const SPAN: usize = 5;
const LINKS: usize = 6;
const SETUPS: usize = 7;
const CENTRE: usize = 8;
const RESISTANCE: usize = 9;

/// Which of a seat's features that need a pass over the whole board to compute.
struct Wanted {
    path: bool,
    cost: bool,
    setups: bool,
    resistance: bool,
}

impl RouteQuery for Wanted {
    /// The path, cost and setups, and the safe links from which resistance is computed.
    type Answer = ([i32; 3], Option<Links>);

    #[inline(always)]
    fn answer(self, routes: &impl Routes) -> Self::Answer {
        let counts = [
            if self.path { routes.length() as i32 } else { 0 },
            if self.cost { routes.cost() as i32 } else { 0 },
            if self.setups { routes.setups() as i32 } else { 0 },
        ];
        (counts, if self.resistance { Some(routes.safe_links()) } else { None })
    }
}

/// Every feature for `seat`. Expensive features for which `is_wanted` is false may be left at 0.
pub(super) fn count(
    layout: &Layout,
    board: &Board,
    seat: Seat,
    is_wanted: impl Fn(usize) -> bool,
) -> [i32; FEATURES.len()] {
    let mut values = [0; FEATURES.len()];
    for (place, counted) in [seat, seat.opponent()].into_iter().enumerate() {
        let side = board.side(counted);
        let sign = 1 - 2 * place as i32;
        let wanted = Wanted {
            path: is_wanted(PATH + place),
            cost: is_wanted(COST + place),
            setups: is_wanted(SETUPS),
            resistance: is_wanted(RESISTANCE + place),
        };
        let ([path, cost, setups], safe_links) = &query_routes(layout, board, counted, wanted);
        values[PATH + place] = *path;
        values[COST + place] = *cost;
        values[SETUPS] += sign * setups;
        values[RESISTANCE + place] = safe_links.as_ref().map_or(0, |safe| resistance(layout, board, counted, safe));
        if counted == board.mover() && is_wanted(WIN_NEXT) && board.winning_holes(layout, counted).is_some() {
            values[WIN_NEXT] = sign;
        }
        values[SPAN] += sign * i32::from(side.span);
        values[LINKS] += sign * i32::from(side.links);
        values[CENTRE] += sign * i32::from(side.centrality);
    }
    values
}

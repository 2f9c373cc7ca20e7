//! The features of Connect6's evaluation function.

use super::board::Board;
use super::crossings::{self, COUNTS};
use super::geometry::Geometry;
use super::line_threats::TallyIndex;
use super::tactics::{Threats, stones_to_win};
use crate::base::on_best_path;
use crate::rules::{Feature, Seat};

/// How many of a tally's counts are features. They come first for each side, in the order of [`TallyIndex`].
const TALLIED: usize = TallyIndex::Windows as usize + 1;
/// How many features come from the tallies alone. The rest need a pass over the board.
pub(super) const CHEAP: usize = 2 * TALLIED + 8;

/// The weights were fitted together to self-play, and the features overlap: every two is also counted in `own_windows`.
/// So a single weight, or its sign, means little alone.
pub(super) const FEATURES: [Feature; CHEAP + 2 * COUNTS] = [
    Feature::new("own_open_five", 26.0, "own fives that take two stones to stop"),
    Feature::new("own_closed_five", 13.0, "own fives that one stone stops"),
    Feature::new("own_open_four", 28.0, "own fours that take two stones to stop"),
    Feature::new("own_closed_four", 15.0, "own fours that one stone stops"),
    Feature::new("own_open_three", 3.0, "own threes that take two stones to stop"),
    Feature::new("own_closed_three", 1.5, "own threes that one stone stops"),
    Feature::new("own_open_two", -0.8, "own twos that take two stones to stop"),
    Feature::new("own_closed_two", -0.4, "own twos that one stone stops"),
    Feature::new("own_live_three", -1.2, "own closed threes that can still become open fours"),
    Feature::new("own_live_two", -0.8, "own closed twos that can still become open fours"),
    Feature::new("own_windows", 0.75, "own threats of two or more stones, window by window"),
    Feature::new("opp_open_five", -26.0, "opposing open fives"),
    Feature::new("opp_closed_five", -13.0, "opposing closed fives"),
    Feature::new("opp_open_four", -28.0, "opposing open fours"),
    Feature::new("opp_closed_four", -15.0, "opposing closed fours"),
    Feature::new("opp_open_three", -3.0, "opposing open threes"),
    Feature::new("opp_closed_three", -1.5, "opposing closed threes"),
    Feature::new("opp_open_two", 0.8, "opposing open twos"),
    Feature::new("opp_closed_two", 0.4, "opposing closed twos"),
    Feature::new("opp_live_three", 1.2, "opposing closed threes that can still become open fours"),
    Feature::new("opp_live_two", 0.8, "opposing closed twos that can still become open fours"),
    Feature::new("opp_windows", -0.75, "opposing threats of two or more stones, window by window"),
    Feature::new(
        "centre",
        0.12,
        "each stone's distance from the edges; this and all later features are own minus opposing",
    ),
    Feature::new("win_next", 1000.0, "the mover can make six in this turn, or cannot stop the other side in the next"),
    Feature::new("spare_stones", 5.0, "stones of this turn that the mover does not need for blocks"),
    Feature::new("lead", -8.5, "having the lead: being the next side that is free to make fours"),
    Feature::new("lead_strong_three", 14.0, "open and live threes of the side with the lead"),
    Feature::new("lead_weak_three", 3.5, "its other threes"),
    Feature::new("lead_strong_two", 5.5, "its open and live twos"),
    Feature::new("lead_weak_two", -0.4, "its other twos"),
    Feature::added_later("own_seeds", "cells where an own stone would make a live two, a live three or any four"),
    Feature::added_later("own_cross_twos", "those where it would in two directions"),
    Feature::added_later("own_star_twos", "those where it would in three"),
    Feature::added_later("own_cross_three_two", "cells of `own_cross_twos` where one is a three or better"),
    Feature::added_later("own_cross_threes", "those where two are"),
    Feature::added_later("own_four_cells", "cells where an own stone would make a four or better"),
    Feature::added_later("own_cross_four_two", "those that are also in `own_cross_twos`"),
    Feature::added_later("own_cross_four_three", "those that are also in `own_cross_threes`"),
    Feature::added_later("own_open_four_cells", "cells where an own stone would make a live four"),
    Feature::added_later("own_cross_open_four", "those that are also in `own_cross_twos`"),
    Feature::added_later("own_contested_twos", "cells of `own_cross_twos` that are also in `opp_seeds`"),
    Feature::added_later("own_contested_threes", "cells of `opp_four_cells` where an own stone would make a three"),
    Feature::added_later(
        "own_blocks_with_two",
        "cells of opposing fours where an own stone would make a two or better",
    ),
    Feature::added_later("own_blocks_with_three", "those where it would make a three or better"),
    Feature::added_later("own_blocks_with_four", "those where it would make a four or better"),
    Feature::added_later("opp_seeds", "as `own_seeds`, for the opponent"),
    Feature::added_later("opp_cross_twos", "as `own_cross_twos`, for the opponent"),
    Feature::added_later("opp_star_twos", "as `own_star_twos`, for the opponent"),
    Feature::added_later("opp_cross_three_two", "as `own_cross_three_two`, for the opponent"),
    Feature::added_later("opp_cross_threes", "as `own_cross_threes`, for the opponent"),
    Feature::added_later("opp_four_cells", "as `own_four_cells`, for the opponent"),
    Feature::added_later("opp_cross_four_two", "as `own_cross_four_two`, for the opponent"),
    Feature::added_later("opp_cross_four_three", "as `own_cross_four_three`, for the opponent"),
    Feature::added_later("opp_open_four_cells", "as `own_open_four_cells`, for the opponent"),
    Feature::added_later("opp_cross_open_four", "as `own_cross_open_four`, for the opponent"),
    Feature::added_later("opp_contested_twos", "as `own_contested_twos`, for the opponent"),
    Feature::added_later("opp_contested_threes", "as `own_contested_threes`, for the opponent"),
    Feature::added_later("opp_blocks_with_two", "as `own_blocks_with_two`, for the opponent"),
    Feature::added_later("opp_blocks_with_three", "as `own_blocks_with_three`, for the opponent"),
    Feature::added_later("opp_blocks_with_four", "as `own_blocks_with_four`, for the opponent"),
];

/// Every feature for `seat`.
#[inline(never)]
pub(super) fn measure(geometry: &Geometry, board: &Board, seat: Seat, values: &mut [i32]) {
    on_best_path(
        #[inline(always)]
        || {
            let (cheap, rest) = values.split_at_mut(CHEAP);
            cheap.copy_from_slice(&measure_cheap(geometry, board, seat));
            rest.copy_from_slice(crossings::count(geometry, board, seat).as_flattened());
        },
    );
}

/// The first [`CHEAP`] features for `seat`.
#[inline(always)]
pub(super) fn measure_cheap(geometry: &Geometry, board: &Board, seat: Seat) -> [i32; CHEAP] {
    let own = board.side(seat);
    let opposing = board.side(seat.opponent());
    let sign = |side: Seat| if side == seat { 1 } else { -1 };
    let mover = board.mover();
    let winner = match stones_to_win(board) {
        Some(_) => 1,
        None => -i32::from(!Threats::facing_mover(geometry, board).can_be_stopped_by(board.stones_left())),
    };
    let spare_stones = (board.stones_left() as i16 - board.side(mover.opponent()).tally[TallyIndex::Blocks]).max(0);
    let leader = if can_keep_lead(board, spare_stones) { mover } else { mover.opponent() };
    let lead = &board.side(leader).tally;
    let of_leader = |count: i16| sign(leader) * i32::from(count);

    let mut values = [0; CHEAP];
    for count in 0..TALLIED {
        values[count] = i32::from(own.tally.counts()[count]);
        values[TALLIED + count] = i32::from(opposing.tally.counts()[count]);
    }
    values[2 * TALLIED..].copy_from_slice(&[
        i32::from(own.centrality - opposing.centrality),
        sign(mover) * winner,
        sign(mover) * i32::from(spare_stones),
        of_leader(1),
        of_leader(lead.strong_threes()),
        of_leader(lead[TallyIndex::ClosedThree] - lead[TallyIndex::LiveThree]),
        of_leader(lead.strong_twos()),
        of_leader(lead[TallyIndex::ClosedTwo] - lead[TallyIndex::LiveTwo]),
    ]);
    values
}

/// Whether the mover needs no stone for blocking, or has enough spare stones to make the opponent need two blocks.
#[inline(always)]
fn can_keep_lead(board: &Board, spare_stones: i16) -> bool {
    let tally = &board.side(board.mover()).tally;
    let blocks_from_one_stone =
        if tally.strong_threes() > 0 { 2 } else { i16::from(tally[TallyIndex::ClosedThree] > 0) };
    spare_stones == 2 || tally[TallyIndex::Blocks] + spare_stones * blocks_from_one_stone >= 2
}

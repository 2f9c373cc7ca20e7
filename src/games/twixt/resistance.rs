//! A seat's resistance: the cost of its cheapest route across the board, which pays [tolls](super::tolls).
//!
//! One pass finds the totals of a whole line of holes at a time, in saturating bytes. A route goes backwards only along
//! links that are already made.

use wide::u8x32;

use super::board::{Board, Side};
use super::byte_lines::{Grid, LANES, Mask};
use super::holes::{MAX_SIZE, facing};
use super::layout::Layout;
use super::links::{Links, SLANTS};
use super::tolls;
use crate::base::on_best_path;
use crate::rules::{Seat, Square};

/// The route's total at which resistance is half of its limit. A difference matters less the higher both totals are.
const HALFWAY: i32 = 18;
const LIMIT: i32 = 10_000;

const BLOCKED: u8 = u8::MAX;
/// The total at the first border. It is not 0, so that 0 can mean "no peg".
const START: u8 = 1;
/// Going back along a chain must save more than this to be worth another pass over those lines.
const MIN_SAVING: u8 = 4;
/// This bounds the time that a position with winding chains takes.
const MAX_RETURNS: u32 = 40;

/// `safe` holds the open links that are not contested.
#[inline(never)]
pub(super) fn resistance(layout: &Layout, board: &Board, seat: Seat, safe: &Links) -> i32 {
    let total = on_best_path(
        #[inline(always)]
        || if seat == Seat::FIRST { cross::<true>(layout, board, safe) } else { cross::<false>(layout, board, safe) },
    );
    let total = i32::from(total - START);
    LIMIT * total / (total + HALFWAY)
}

#[inline(always)]
fn cross<const DOWN: bool>(layout: &Layout, board: &Board, safe: &Links) -> u8 {
    let all = u8x32::splat;
    let seat = if DOWN { Seat::FIRST } else { Seat::SECOND };
    let size = layout.size.min(MAX_SIZE);
    let side = board.side(seat);
    let open = Mask::<DOWN>::arrivals(&side.open_links);
    let safe = Mask::<DOWN>::arrivals(safe);
    let pegs = Mask::<DOWN>::new(side.pegs);
    let usable = Mask::<DOWN>::new(layout.area(seat).holes - board.side(seat.opponent()).pegs);
    let hole_tolls = layout.hole_tolls.among_pegs(board, seat);

    let mut totals = Grid::filled_with(BLOCKED);
    let mut peg_totals = Grid::filled_with(0);
    let mut returns = 0;
    let mut line = 0;
    while line < size {
        let empty = pegs.outside(line);
        let mut arrival = all(if line == 0 { START } else { BLOCKED });
        let mut highest_peg = all(0);
        for (step, slant) in SLANTS.into_iter().enumerate() {
            let toll = |tolls: [u8; 2]| all(tolls[step / 2]);
            let blocked = open[step].outside(line);
            let contested = safe[step].outside(line);
            let peg_before = u8x32::new(*peg_totals.before(line, slant));
            let unsupported = peg_before.simd_eq(all(0)) & empty;
            let extra = unsupported & (toll(tolls::UNSUPPORTED) + (contested & toll(tolls::BOTH)));
            let link_toll = ((contested & toll(tolls::CONTESTED)) + extra) | blocked;
            arrival = arrival.min(u8x32::new(*totals.before(line, slant)).saturating_add(link_toll));
            highest_peg = highest_peg.max(peg_before & !blocked);
        }
        let next = arrival.saturating_add(hole_tolls[line] & empty | usable.outside(line));
        let next = next.min(u8x32::new(*totals.line(line)));
        *totals.line(line) = next.to_array();
        *peg_totals.line(line) = (next & !empty).to_array();

        let savings = highest_peg.saturating_sub(next | empty).saturating_sub(all(MIN_SAVING));
        if savings == all(0) || returns == MAX_RETURNS {
            line += 1;
        } else {
            returns += 1;
            line = pass_back(side, seat, line, &savings.to_array(), &mut totals);
        }
    }
    totals.line(size - 1).iter().fold(BLOCKED, |least, &total| least.min(total))
}

/// Passes the totals of the pegs with `savings` back along their links. Returns the line from which to go on.
#[inline(never)]
fn pass_back(side: &Side, seat: Seat, line: usize, savings: &[u8; LANES], totals: &mut Grid) -> usize {
    let mut earliest = line + 1;
    for lane in (0..MAX_SIZE).filter(|&lane| savings[lane] > 0) {
        let total = totals.line(line)[lane];
        let (column, row) = facing(seat, (lane as i32, line as i32));
        let peg = Square::new(column as usize, row as usize);
        for (across, along) in SLANTS {
            let back = facing(seat, (-across, -along));
            let earlier = &mut totals.before(line, (across, along))[lane];
            if *earlier > total && side.pegs.has_offset(peg, back) && side.open_links.has(peg, back) {
                *earlier = total;
                earliest = earliest.min(line - along as usize);
            }
        }
    }
    earliest
}

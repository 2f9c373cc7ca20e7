//! The pruning rules `near`, `setups` and `routes`, and the order of moves.

use super::board::{Board, Move};
use super::holes::{Holes, facing};
use super::layout::{Layout, across_and_along};
use super::links::CROSSING_REACH;
use super::paths::{FindCorridor, query_routes};
use super::ranked_holes::RankedHoles;
use super::route_ranking;
use super::setups::SETUP_STEPS;
use crate::base::on_best_path;
use crate::rules::{Dial, Pruner, PruningRule, Seat, Square};

pub(super) const RULES: [PruningRule; 3] = [
    PruningRule::new("near", "holes within a knight's move of a peg").keeping_wins(),
    PruningRule::new("setups", "wins, blocks, then the best setups, completions, racing links and hammers")
        .with_keep(16)
        .with_dials(&[
            Dial::switch("meshes", true, "`setups` offers the holes that form a mesh"),
            Dial::switch("beams", true, "`setups` offers the holes that form a beam"),
            Dial::switch("tilts", true, "`setups` offers the holes that form a tilt"),
            Dial::switch("coigns", true, "`setups` offers the holes that form a coign"),
            Dial::switch("completions", true, "`setups` favours the holes that join two own pegs"),
            Dial::switch("racing_links", true, "`setups` offers the links along the cheapest path"),
            Dial::switch("hammers", true, "`setups` offers the links next to the opponent's last peg"),
            Dial::switch("cutting_links", true, "`setups` offers the links across the opponent's cheapest path"),
            Dial::switch("blocks", true, "`setups` offers the holes that the opponent wants next"),
        ])
        .keeping_wins()
        .reading_history(),
    PruningRule::new("routes", "wins, blocks, then the holes that a fitted model of good moves scores highest")
        .with_keep(16)
        .with_dials(&[Dial::count("routes_margin", 36, 255, "how far below the best score `routes` keeps a hole")])
        .keeping_wins()
        .reading_history(),
];
pub(super) const NEAR: usize = 0;
const ROUTES: usize = 2;
const ROUTES_MARGIN: usize = 0;

/// The index of each dial of `setups`.
mod dial {
    /// For each of [`SETUP_STEPS`](super::SETUP_STEPS).
    pub const SETUPS: [usize; 6] = [0, 1, 2, 2, 3, 3];
    pub const COMPLETIONS: usize = 4;
    pub const RACING_LINKS: usize = 5;
    pub const HAMMERS: usize = 6;
    pub const CUTS: usize = 7;
    pub const BLOCKS: usize = 8;
}

pub(super) fn push_pegs(holes: &Holes, moves: &mut Vec<Move>) {
    for square in holes.squares() {
        moves.push(Move::Peg(square));
    }
}

/// Appends `holes`: first those that link to an own peg, then those near the opponent's last one, then the rest.
pub(super) fn push_in_order(board: &Board, holes: Holes, moves: &mut Vec<Move>) {
    let own = board.side(board.mover());
    let opposing = board.side(board.mover().opponent());
    let linking = holes & own.open_links.spread(&own.pegs);
    let answering = opposing.last.map_or(Holes::NONE, |peg| holes & Holes::around(peg, CROSSING_REACH));
    for tier in [linking & answering, linking - answering, answering - linking, holes - linking - answering] {
        push_pegs(&tier, moves);
    }
}

pub(super) fn near(layout: &Layout, board: &Board, moves: &mut Vec<Move>) {
    let area = if board.plies == 0 { layout.middle } else { board.taken().surroundings() };
    push_in_order(board, area & board.free(layout, board.mover()), moves);
}

/// The rules `setups` and `routes`. Appends from one to `keep` moves. If the mover `would_swap`, `routes` keeps only that.
pub(super) fn ranked(layout: &Layout, board: &Board, pruner: &Pruner, would_swap: bool, moves: &mut Vec<Move>) {
    if would_swap {
        moves.push(Move::Swap);
        if pruner.rule() == ROUTES {
            return;
        }
    }
    let mover = board.mover();
    let keep = pruner.keep() - usize::from(would_swap);
    let limit = moves.len().saturating_add(keep);
    if let Some(wins) = board.winning_holes(layout, mover) {
        moves.extend(wins.squares().take(keep.min(1)).map(Move::Peg));
    } else if let Some(threats) = board.winning_holes(layout, mover.opponent()) {
        push_blocks(layout, board, &threats, moves);
        moves.truncate(limit);
    } else if pruner.rule() == ROUTES {
        on_best_path(
            #[inline(always)]
            || route_ranking::push_best(layout, board, keep, pruner.dial(ROUTES_MARGIN), moves),
        );
    } else {
        on_best_path(
            #[inline(always)]
            || MoveRanking::new(layout, board, pruner).push_best(layout, keep, moves),
        );
    }
}

/// Appends every peg that leaves the opponent no win in one. If none does, the game is lost, and one try will do.
pub(super) fn push_blocks(layout: &Layout, board: &Board, threats: &Holes, moves: &mut Vec<Move>) {
    let mover = board.mover();
    let first = moves.len();
    let own = board.side(mover);
    let free = board.free(layout, mover);
    let threat = threats.squares().next().unwrap_or_default();
    let cutting = own.open_links.spread(&own.pegs) & Holes::around(threat, CROSSING_REACH);
    let tries = (cutting | *threats) & free;
    for square in tries.squares() {
        let mut blocked = *board;
        blocked.set_peg(layout, mover, square);
        if blocked.winning_holes(layout, mover.opponent()).is_none() {
            moves.push(Move::Peg(square));
        }
    }
    if moves.len() == first {
        let distance = |hole: &Square| hole.row.abs_diff(threat.row) + hole.column.abs_diff(threat.column);
        moves.extend(free.squares().min_by_key(distance).map(Move::Peg));
    }
}

/// The twelve setups from the last peg of `seat`, and from each end of its best chain, as far as they are `wanted`.
fn setup_holes(board: &Board, seat: Seat, wanted: [bool; SETUP_STEPS.len()]) -> Holes {
    let side = board.side(seat);
    let mut holes = Holes::NONE;
    let (Some(last), Some(leader)) = (side.last, side.leader) else { return holes };
    let along = |peg: Square| across_and_along(seat, peg).1;
    let mut rear = leader;
    let mut front = leader;
    for peg in side.best_chain.squares() {
        rear = if along(peg) < along(rear) { peg } else { rear };
        front = if along(peg) > along(front) { peg } else { front };
    }
    for ((first, second), _) in SETUP_STEPS.into_iter().zip(wanted).filter(|&(_, is_wanted)| is_wanted) {
        let (right, down) = facing(seat, (first.0 + second.0, first.1 + second.1));
        for peg in [last, rear, front] {
            holes.insert_offset(peg, (right, down));
            holes.insert_offset(peg, (-right, -down));
        }
    }
    holes
}

/// What each property adds to the score of a hole.
mod bonus {
    pub const OWN_BEST_PATH: u8 = 4;
    pub const OWN_CLOSE_PATH: u8 = 4;
    pub const OPPOSING_BEST_PATH: u8 = 3;
    pub const OPPOSING_CLOSE_PATH: u8 = 3;
    pub const LINK: u8 = 3;
    pub const COMPLETION: u8 = 7;
    pub const SETUP: u8 = 2;
    pub const HAMMER: u8 = 2;
    pub const CUT: u8 = 2;
    pub const NEAR_LAST_PEG: u8 = 2;
    pub const BLOCK: u8 = 1;
}

/// The candidate holes and their bonuses, in a position where neither seat threatens to win.
struct MoveRanking {
    offered: Holes,
    bonuses: [(Holes, u8); 11],
}

impl MoveRanking {
    #[inline(always)]
    fn new(layout: &Layout, board: &Board, pruner: &Pruner) -> Self {
        let if_on = |dial: usize, holes: Holes| if pruner.dial(dial) > 0 { holes } else { Holes::NONE };
        let mover = board.mover();
        let opponent = board.mover().opponent();
        let own = board.side(mover);
        let opposing = board.side(opponent);
        let free = board.free(layout, mover);
        let [own_paths, opposing_paths] = [mover, opponent].map(|seat| query_routes(layout, board, seat, FindCorridor));
        let around_last = |reach| opposing.last.map_or(Holes::NONE, |peg| Holes::around(peg, reach));
        let linking = own.open_links.spread(&own.pegs) & free;
        let near_last_peg = around_last(CROSSING_REACH);

        let wanted = dial::SETUPS.map(|dial| pruner.dial(dial) > 0);
        let setups = if own.last.is_some() { setup_holes(board, mover, wanted) } else { layout.middle };
        let racing = linking & own_paths.close;
        let joins_two = |&hole: &Square| own.open_links.fan(hole, &own.pegs).size() > 1;
        let completions = if_on(dial::COMPLETIONS, (racing & near_last_peg).squares().filter(joins_two).collect());
        let racing = if_on(dial::RACING_LINKS, racing) | completions;
        let hammers = if_on(dial::HAMMERS, linking & around_last(1));
        let opposing_racing = opposing.open_links.spread(&opposing.pegs) & opposing_paths.best;
        let cuts = if_on(dial::CUTS, linking & (opposing_racing.surroundings() | opposing_paths.best));
        let blocks =
            if_on(dial::BLOCKS, (setup_holes(board, opponent, [true; _]) & opposing_paths.best) | opposing_racing);

        let on_paths = own_paths.best | opposing_paths.best;
        let offered = if on_paths.is_empty() {
            // Both seats are cut off, so any hole will do for the draw.
            free.squares().take(1).collect()
        } else {
            let choices = [(setups | racing | hammers | cuts | blocks) & free, on_paths & free];
            choices.into_iter().find(|holes| !holes.is_empty()).unwrap_or(free)
        };
        let bonuses = [
            (own_paths.best, bonus::OWN_BEST_PATH),
            (own_paths.close, bonus::OWN_CLOSE_PATH),
            (opposing_paths.best, bonus::OPPOSING_BEST_PATH),
            (opposing_paths.close, bonus::OPPOSING_CLOSE_PATH),
            (linking, bonus::LINK),
            (completions, bonus::COMPLETION),
            (setups, bonus::SETUP),
            (hammers, bonus::HAMMER),
            (cuts, bonus::CUT),
            (near_last_peg, bonus::NEAR_LAST_PEG),
            (blocks, bonus::BLOCK),
        ];
        Self { offered, bonuses }
    }

    /// Appends the holes with at least half the best score, best first.
    #[inline(always)]
    fn push_best(&self, layout: &Layout, keep: usize, moves: &mut Vec<Move>) {
        let mut ranked = RankedHoles::new();
        let mut max_score = 0;
        for square in self.offered.squares() {
            let score: u8 = self.bonuses.iter().map(|(holes, bonus)| u8::from(holes.contains(square)) * bonus).sum();
            max_score = max_score.max(score);
            ranked.push(layout, square, score, score >= max_score / 2);
        }
        let promising = ranked.best_first().take(keep).take_while(|&(score, _)| score >= max_score / 2);
        moves.extend(promising.map(|(_, hole)| Move::Peg(hole)));
    }
}

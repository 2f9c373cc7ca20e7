//! Positions, and what placing a peg does to them.

use super::holes::{Holes, MAX_SIZE};
use super::layout::Layout;
use super::links::{Fan, Link, Links};
use crate::rules::{Seat, Square, mix};

pub(super) const SEATS: [Seat; 2] = [Seat::FIRST, Seat::SECOND];

/// One ply of Twixt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// A peg in this hole, with every link that it can make.
    Peg(Square),
    /// The pie rule: seat 2 takes over the first peg, with its column and row exchanged.
    Swap,
}

/// One seat's part of a position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub pegs: Holes,
    /// The links that are not blocked for this side. Those between two of its pegs are the links that it has made,
    /// because a link is made as soon as possible and a blocked link stays blocked.
    pub open_links: Links,
    /// The pegs that are connected to each of its borders.
    pub anchored: [Holes; 2],
    /// The largest number of lines that one chain advances.
    pub span: u8,
    /// The latest peg to give a chain that span.
    pub leader: Option<Square>,
    /// The chain of that peg.
    pub best_chain: Holes,
    pub last: Option<Square>,
    pub links: u16,
    /// The sum of [`Layout::centrality`] over its pegs.
    pub centrality: u16,
    /// How many holes it can still play.
    pub room: u16,
}

impl Side {
    pub fn made_links(&self) -> Vec<Link> {
        self.open_links.between(&self.pegs, &self.pegs).list()
    }

    #[inline(always)]
    pub fn chain_of(&self, peg: Square) -> Holes {
        self.open_links.chains(&self.pegs, Holes::NONE.with(peg))
    }
}

/// A Twixt position.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    sides: [Side; 2],
    /// A hash of the pegs and links.
    hash: u64,
    pub(super) plies: u16,
    pub(super) is_won: bool,
}

impl Board {
    pub(super) fn new(layout: &Layout) -> Self {
        let side = Side {
            pegs: Holes::NONE,
            open_links: Links::ALL,
            anchored: [Holes::NONE; 2],
            span: 0,
            leader: None,
            best_chain: Holes::NONE,
            last: None,
            links: 0,
            centrality: 0,
            room: (layout.size * (layout.size - 2)) as u16,
        };
        Self { sides: [side; 2], hash: 0, plies: 0, is_won: false }
    }

    /// The seat whose turn it is, or would be.
    #[inline(always)]
    pub fn mover(&self) -> Seat {
        Seat::new(usize::from(self.plies % 2))
    }

    /// Whose peg is in `square`.
    pub fn owner(&self, square: Square) -> Option<Seat> {
        SEATS.into_iter().find(|&seat| square.is_within(MAX_SIZE) && self.side(seat).pegs.contains(square))
    }

    /// The two ends of each link that `seat` has made.
    pub fn links(&self, seat: Seat) -> Vec<(Square, Square)> {
        self.side(seat).made_links().into_iter().map(|link| (link.upper, link.lower())).collect()
    }

    #[inline(always)]
    pub(super) fn side(&self, seat: Seat) -> &Side {
        &self.sides[seat.index() % 2]
    }

    #[inline(always)]
    pub(super) fn key(&self) -> u64 {
        self.hash ^ u64::from(self.plies % 2)
    }

    #[inline(always)]
    pub(super) fn taken(&self) -> Holes {
        self.sides[0].pegs | self.sides[1].pegs
    }

    /// The empty holes that `seat` may use.
    #[inline(always)]
    pub(super) fn free(&self, layout: &Layout, seat: Seat) -> Holes {
        layout.area(seat).holes - self.taken()
    }

    /// The holes in which a peg would complete the connection of `seat`, if there are any.
    pub(super) fn winning_holes(&self, layout: &Layout, seat: Seat) -> Option<Holes> {
        let side = self.side(seat);
        let [first, second] = &layout.area(seat).borders;
        // One peg joins at most two chains on the way, and adds at most four lines to their spans.
        if 2 * usize::from(side.span) + 4 < layout.size - 1 {
            return None;
        }
        let joining_first = side.open_links.spread(&side.anchored[0]) | *first;
        let joining_second = side.open_links.spread(&side.anchored[1]) | *second;
        let holes = joining_first & joining_second & self.free(layout, seat);
        (!holes.is_empty()).then_some(holes)
    }

    /// Sets a peg and its links, and updates nothing else.
    #[inline(always)]
    pub(super) fn set_peg(&mut self, layout: &Layout, seat: Seat, square: Square) -> Fan {
        let own = seat.index() % 2;
        self.sides[own].pegs.insert(square);
        let made = self.sides[own].open_links.fan(square, &self.sides[own].pegs);
        for link in made.clone() {
            self.sides[own ^ 1].open_links.cut_by(link);
            if layout.own_links_block {
                self.sides[own].open_links.cut_by(link);
            }
        }
        made
    }

    #[inline(always)]
    pub(super) fn play(&mut self, layout: &Layout, mv: Move) {
        let square = match mv {
            Move::Peg(square) => square,
            Move::Swap => self.lift_first_peg(layout),
        };
        let seat = self.mover();
        let made = self.set_peg(layout, seat, square);
        self.hash = made.clone().fold(self.hash ^ peg_hash(seat, square), |hash, link| hash ^ link_hash(link));
        for user in SEATS {
            self.sides[user.index()].room -= u16::from(layout.area(user).holes.contains(square));
        }
        self.plies += 1;

        let side = &mut self.sides[seat.index()];
        side.last = Some(square);
        side.links += made.size() as u16;
        side.centrality += layout.centrality(square);
        let chain = if made.size() == 0 { Holes::NONE.with(square) } else { side.chain_of(square) };
        let lines = chain.lines(seat);
        let first = lines.trailing_zeros() as usize;
        let last = lines.ilog2() as usize;
        if first == 0 {
            side.anchored[0] = side.anchored[0] | chain;
        }
        if last == layout.size - 1 {
            side.anchored[1] = side.anchored[1] | chain;
        }
        if last - first >= usize::from(side.span) {
            side.span = (last - first) as u8;
            side.leader = Some(square);
            side.best_chain = chain;
        }
        self.is_won = last - first == layout.size - 1;
    }

    /// Clears the board for a swap, and gives the hole that seat 2 gets.
    #[cold]
    fn lift_first_peg(&mut self, layout: &Layout) -> Square {
        let square = self.swapped_peg();
        *self = Self { plies: self.plies, ..Self::new(layout) };
        square
    }

    /// Where a swap would put the peg of seat 2.
    pub(super) fn swapped_peg(&self) -> Square {
        self.sides[0].last.unwrap_or_default().transposed()
    }

    /// Checks the incrementally updated fields against the pegs and links.
    pub(super) fn recount(&self, layout: &Layout) -> Result<(), String> {
        let mut hash = 0;
        let mut is_won = false;
        for seat in SEATS {
            let side = self.side(seat);
            let made = side.made_links();
            hash = side.pegs.squares().fold(hash, |hash, peg| hash ^ peg_hash(seat, peg));
            hash = made.iter().fold(hash, |hash, &link| hash ^ link_hash(link));
            let mut open_links = Links::ALL;
            self.side(seat.opponent()).made_links().into_iter().for_each(|link| open_links.cut_by(link));
            made.iter().filter(|_| layout.own_links_block).for_each(|&link| open_links.cut_by(link));
            let anchored = layout.area(seat).borders.map(|border| side.open_links.chains(&side.pegs, border));
            is_won |= anchored[0].meets(&anchored[1]);
            let span_at = |peg| {
                let lines = side.chain_of(peg).lines(seat);
                (lines.ilog2() - lines.trailing_zeros()) as u8
            };
            let checks = [
                ("open links", open_links == side.open_links),
                ("anchored pegs", anchored == side.anchored),
                ("span", side.pegs.squares().map(span_at).max().unwrap_or(0) == side.span),
                ("leader", side.leader.map_or(0, span_at) == side.span),
                ("best chain", side.leader.map_or(Holes::NONE, |peg| side.chain_of(peg)) == side.best_chain),
                ("links", made.len() == usize::from(side.links)),
                ("centrality", side.pegs.squares().map(|peg| layout.centrality(peg)).sum::<u16>() == side.centrality),
                ("room", self.free(layout, seat).squares().count() == usize::from(side.room)),
            ];
            if let Some((what, _)) = checks.iter().find(|(_, agrees)| !agrees) {
                return Err(format!("a recount of the {what} of {seat} differs"));
            }
        }
        if (hash, is_won) == (self.hash, self.is_won) { Ok(()) } else { Err("the key or the result is stale".into()) }
    }
}

#[inline(always)]
fn hash_at(square: Square, kind: usize) -> u64 {
    mix((kind as u64) << 16 | u64::from(square.row) << 8 | u64::from(square.column))
}

#[inline(always)]
fn peg_hash(seat: Seat, square: Square) -> u64 {
    hash_at(square, seat.index())
}

#[inline(always)]
fn link_hash(link: Link) -> u64 {
    hash_at(link.upper, SEATS.len() + link.slant)
}

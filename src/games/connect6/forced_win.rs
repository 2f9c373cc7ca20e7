//! Threat-space search: the attacker makes fours on every turn, until the defender cannot block them all.
//!
//! The attacker tries only some stones, and the defender tries every stone that does not lose at once. So a win that is
//! found is forced, and finding none proves nothing.

use std::ops::Range;

use super::board::Board;
use super::geometry::Geometry;
use super::line_segments::Segment;
use super::line_threats::TallyIndex;
use super::move_ordering::CellScores;
use super::tactics::{Threats, stones_to_win, winning_stone};
use crate::rules::{NodeBudget, Seat, Square, Turn};

/// The searches in the order tried: whether the mover attacks, and the total number of free stones that the defender
/// may get. A free stone can go anywhere, so each one multiplies the size of a proof by the number of empty cells.
const STAGES: [(bool, u8); 5] = [(true, 0), (false, 0), (true, 1), (false, 1), (true, 2)];
/// The maximum number of turns of threats before the winning turn.
const MAX_TURNS: u8 = 30;
/// How many cells the attacker tries for a stone that need not make a four.
const QUIET_STONES: usize = 4;

/// A forced result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ForcedWin {
    pub winner: Seat,
    /// The winner makes six within this many plies. A quicker win may exist.
    pub plies: u32,
    /// The mover's next stone: a winning one, or else the one that delays the loss longest.
    pub best: Square,
}

/// What earlier searches have learnt. It holds for any position, so a search that ran out of nodes can be resumed.
pub(super) struct ThreatSearch {
    max_slots: usize,
    table: Vec<Option<(u64, ProofResult)>>,
    /// The candidate stones of all nodes on the current line, concatenated.
    stack: Vec<Square>,
    /// For each ply, the stone that last won or refuted there. Against most free stones, the same attack wins.
    killers: [Square; 4 * (MAX_TURNS as usize + 2)],
}

impl ThreatSearch {
    pub fn new(bytes: usize) -> Self {
        let max_slots = (bytes / SLOT_BYTES).clamp(1 << 6, 1 << 20);
        Self { max_slots, table: Vec::new(), stack: Vec::new(), killers: [Square::default(); _] }
    }

    pub fn clear(&mut self) {
        self.table.clear();
        self.killers.fill(Square::default());
    }

    /// Looks for a win by threats for any of `attackers`, the fewest turns first. `None` means unknown, never a draw.
    pub fn forced_win(
        &mut self,
        geometry: &Geometry,
        board: &Board,
        attackers: &[Seat],
        budget: &mut NodeBudget,
    ) -> Option<ForcedWin> {
        self.reserve(budget.nodes_left());
        STAGES.into_iter().enumerate().find_map(|(stage, (mover_attacks, free_stones))| {
            let attacker = if mover_attacks { board.mover() } else { board.mover().opponent() };
            // Half of what is left is saved for the later stages.
            let share = budget.nodes_left().div_ceil(if stage + 1 < STAGES.len() { 2 } else { 1 });
            let prove = |budget: &mut NodeBudget| self.prover(geometry, attacker, budget).deepen(board, free_stones);
            let Win { plies, stone } = attackers.contains(&attacker).then(|| budget.within(share, prove))??;
            Some(ForcedWin { winner: attacker, plies, best: stone })
        })
    }

    /// Makes the table large enough for a search of `nodes`. It stays small if it can, since that is faster.
    fn reserve(&mut self, nodes: u64) {
        let slots = 1 << (nodes / 4).clamp(1 << 6, self.max_slots as u64).ilog2();
        if self.table.is_empty() {
            self.table.resize(slots, None);
        }
        // Each entry is then in both of the slots that its key could have.
        while self.table.len() < slots {
            self.table.extend_from_within(..);
        }
    }

    fn prover<'a>(&'a mut self, geometry: &'a Geometry, attacker: Seat, budget: &'a mut NodeBudget) -> Prover<'a> {
        let Self { table, stack, killers, .. } = self;
        Prover { geometry, budget, attacker, was_cut_short: false, table, stack, killers }
    }
}

/// What the attacker may still spend.
#[derive(Clone, Copy)]
struct AttackBudget {
    turns: u8,
    /// The number of stones that the defender may be left free to place anywhere.
    free_stones: u8,
}

#[derive(Clone, Copy)]
struct Win {
    plies: u32,
    /// The mover's stone, whichever side that is.
    stone: Square,
}

#[derive(Clone, Copy)]
enum ProofResult {
    Won(Win),
    /// No win was found within `turns`, which is [`MAX_TURNS`] if more turns would not help.
    Failed {
        turns: u8,
    },
}

/// What one table slot counts against the memory limit. It is explicit, because the table's size affects node counts.
const SLOT_BYTES: usize = 24;
const _: () = assert!(size_of::<Option<(u64, ProofResult)>>() <= SLOT_BYTES);

/// One search for one attacker.
struct Prover<'a> {
    geometry: &'a Geometry,
    budget: &'a mut NodeBudget,
    attacker: Seat,
    /// Whether a line was abandoned because it ran out of turns or nodes.
    was_cut_short: bool,
    table: &'a mut [Option<(u64, ProofResult)>],
    stack: &'a mut Vec<Square>,
    killers: &'a mut [Square],
}

impl Prover<'_> {
    fn deepen(&mut self, board: &Board, free_stones: u8) -> Option<Win> {
        for turns in 0..=MAX_TURNS {
            self.was_cut_short = false;
            let win = self.prove(board, AttackBudget { turns, free_stones }, 0);
            if win.is_some() || !self.was_cut_short || self.budget.is_spent() {
                return win;
            }
        }
        None
    }

    /// The attacker's win from `board`, whoever is to move.
    fn prove(&mut self, board: &Board, attack_budget: AttackBudget, ply: usize) -> Option<Win> {
        let Turn::Seat(mover) = board.turn(self.geometry) else { return None };
        let is_attacking = mover == self.attacker;
        if let Some(plies) = stones_to_win(board) {
            return winning_stone(self.geometry, board).filter(|_| is_attacking).map(|stone| Win { plies, stone });
        }
        if !Threats::facing_mover(self.geometry, board).can_be_stopped_by(board.stones_left()) {
            return if is_attacking { None } else { self.longest_defence(board) };
        }
        if attack_budget.turns == 0 {
            self.was_cut_short = true;
            return None;
        }

        let key = board.key() ^ (2 * u64::from(attack_budget.free_stones) + self.attacker.index() as u64);
        let slot = key as usize & (self.table.len() - 1);
        match self.table[slot].filter(|&(known, _)| known == key) {
            Some((_, ProofResult::Won(win))) => return Some(win),
            Some((_, ProofResult::Failed { turns })) if turns >= attack_budget.turns => {
                self.was_cut_short |= turns < MAX_TURNS;
                return None;
            }
            _ => {}
        }
        let first = self.stack.len();
        let was_cut_short = std::mem::take(&mut self.was_cut_short);
        let win =
            if is_attacking { self.attack(board, attack_budget, ply) } else { self.defend(board, attack_budget, ply) };
        self.stack.truncate(first);
        if !self.budget.is_spent() {
            let turns = if self.was_cut_short { attack_budget.turns } else { MAX_TURNS };
            self.table[slot] = Some((key, win.map_or(ProofResult::Failed { turns }, ProofResult::Won)));
        }
        self.was_cut_short |= was_cut_short;
        win
    }

    /// The defender cannot stop every four. It delays the end by a stone if it can stop every five.
    fn longest_defence(&self, board: &Board) -> Option<Win> {
        let fives = Threats::of(self.geometry, board, self.attacker, 5);
        let stones = board.stones_left();
        let stone =
            fives.gaps_of_one().or_else(|| Threats::facing_mover(self.geometry, board).gaps_of_one())?.next()?;
        Some(Win { plies: stones + 1 + u32::from(fives.can_be_stopped_by(stones)), stone })
    }

    fn step(&mut self, board: &Board, stone: Square) -> Option<Board> {
        self.budget.step().then(|| {
            let mut child = board.clone();
            child.place(self.geometry, stone);
            child
        })
    }

    /// The stones from `first` on, with this ply's killer in front.
    fn listed(&mut self, first: usize, ply: usize) -> Range<usize> {
        if let Some(place) = self.stack[first..].iter().position(|&stone| stone == self.killers[ply]) {
            self.stack[first..=first + place].rotate_right(1);
        }
        first..self.stack.len()
    }

    /// An OR node: one winning stone is enough.
    fn attack(&mut self, board: &Board, attack_budget: AttackBudget, ply: usize) -> Option<Win> {
        let first = self.stack.len();
        self.list_attacks(board, attack_budget);
        for index in self.listed(first, ply) {
            let stone = self.stack[index];
            let child = self.step(board, stone)?;
            let left = if child.mover() == self.attacker {
                Some(attack_budget)
            } else {
                self.budget_after_turn(&child, attack_budget)
            };
            if let Some(win) = left.and_then(|left| self.prove(&child, left, ply + 1)) {
                self.killers[ply] = stone;
                return Some(Win { plies: win.plies + 1, stone });
            }
        }
        None
    }

    /// The attacker's remaining budget after its turn has reached `board`, or `None` if that turn made too few threats.
    fn budget_after_turn(&self, board: &Board, attack_budget: AttackBudget) -> Option<AttackBudget> {
        let threats = Threats::facing_mover(self.geometry, board);
        if threats.can_be_stopped_by(0) {
            return None;
        }
        let free_stones = attack_budget.free_stones.checked_sub(u8::from(threats.can_be_stopped_by(1)))?;
        Some(AttackBudget { turns: attack_budget.turns - 1, free_stones })
    }

    /// An AND node: every stone must lose. Stones that are not listed leave a four unblocked, and so lose sooner.
    fn defend(&mut self, board: &Board, attack_budget: AttackBudget, ply: usize) -> Option<Win> {
        let first = self.stack.len();
        if !self.list_blocks(board) {
            CellScores::new(self.geometry, board).append_best(board, usize::MAX, self.stack);
        }
        let mut longest: Option<Win> = None;
        for index in self.listed(first, ply) {
            let stone = self.stack[index];
            let child = self.step(board, stone)?;
            let Some(win) = self.prove(&child, attack_budget, ply + 1) else {
                self.killers[ply] = stone;
                return None;
            };
            if longest.is_none_or(|longest| win.plies + 1 > longest.plies) {
                longest = Some(Win { plies: win.plies + 1, stone });
            }
        }
        longest
    }

    /// Lists the blocks, or returns false if the mover faces no four. A turn that stops all fours must fill a gap of
    /// the first one, and can do so with its first stone.
    fn list_blocks(&mut self, board: &Board) -> bool {
        let threats = Threats::facing_mover(self.geometry, board);
        let Some(gaps) = threats.gaps_of_one() else { return false };
        self.stack.extend(gaps.filter(|&gap| threats.blocked_at(gap).can_be_stopped_by(board.stones_left() - 1)));
        true
    }

    fn list_attacks(&mut self, board: &Board, attack_budget: AttackBudget) {
        if self.list_blocks(board) {
            return;
        }
        // On the last turn the threats must be more than two stones can stop.
        let needed = if attack_budget.turns == 1 { 3 } else { 2 - i16::from(attack_budget.free_stones > 0) };
        self.was_cut_short |= attack_budget.turns == 1;
        let first = self.stack.len();
        let made = board.side(self.attacker).tally[TallyIndex::Blocks];
        let mut cells = Threats::of(self.geometry, board, self.attacker, 4 - board.stones_left()).gaps();
        for cell in cells.iter() {
            let (blocks, threes) = self.gains(board, cell);
            let is_promising = match board.stones_left() {
                1 => blocks > 0 && made + blocks >= needed,
                _ => blocks > 0 || threes > 0 || needed == 1,
            };
            if !is_promising {
                cells.remove(cell);
            }
        }
        let has_stone_to_spare = board.stones_left() == 1 && made >= needed;
        if cells.is_empty() && !has_stone_to_spare {
            return;
        }
        let scores = CellScores::new(self.geometry, board);
        if has_stone_to_spare {
            scores.append_best(board, QUIET_STONES, self.stack);
            self.stack.drain(first..).for_each(|cell| cells.insert(cell));
        }
        scores.append_best_of(cells, usize::MAX, self.stack);
    }

    /// How many more blocks a stone at `cell` would demand, and how many more strong threes it would make.
    fn gains(&self, board: &Board, cell: Square) -> (i16, i16) {
        self.geometry.lines_through(cell).fold((0, 0), |(blocks, threes), (line, offset)| {
            let segment = Segment::around(board.line(self.geometry, self.attacker, line), offset);
            let mut gain = segment.joined_at(offset).tally();
            gain -= segment.tally();
            (blocks + gain[TallyIndex::Blocks], threes + gain.strong_threes())
        })
    }
}

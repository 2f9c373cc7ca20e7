//! The Connect Four solver: null-window searches over the moves that do not lose at once.
//!
//! A score is 0 for a draw. For a win it is 22 minus the number of stones that the winner plays, as in Pascal Pons's
//! test sets.

mod bounds_table;
mod follow_up;
#[cfg(test)]
mod tests;

use self::bounds_table::BoundsTable;
use super::Connect4;
use super::board::{BOTTOM, Board, CELLS, CENTRE_FIRST, COLUMNS, Column};
use super::lines::completing_cells;
use crate::base::{Avx2, CpuPath, Portable};
use crate::rules::{GameValue, NodeBudget, Seat, Solution, Solver, SolverKind};
use crate::solver::Bounds;

const LAST_PLY: u32 = 42;
/// Later than this, a search seldom meets both a position and its mirror image.
const LAST_MIRRORED_PLY: u32 = 10;

pub(super) fn kind() -> SolverKind<Connect4> {
    SolverKind::new(|bytes| Box::new(Connect4Solver { table: BoundsTable::new(bytes) })).with_budgets(
        1_000_000,
        100_000_000,
        100_000_000_000,
    )
}

/// The score of a win by the stone of this ply, counting from 1.
#[inline(always)]
fn win_at(ply: u32) -> i32 {
    (LAST_PLY as i32 + 2 - ply as i32) >> 1
}

/// The cells after which the opponent cannot win at once.
#[inline(always)]
fn safe_cells(board: &Board) -> u64 {
    let blocks = board.playable() & board.opposing_threats;
    if blocks & blocks.wrapping_sub(1) == 0 { board.viable_cells() & !(board.opposing_threats >> 1) } else { 0 }
}

#[inline(always)]
fn hash_of(key: u64, plies: u32) -> u64 {
    let mirrored = || (0..7).fold(0, |image, column| image << 7 | key >> (7 * column) & 0x7f);
    BoundsTable::hash(if plies <= LAST_MIRRORED_PLY { key.min(mirrored()) } else { key })
}

/// The mover's threats after a stone on `cell`.
#[inline(always)]
fn threats_after(board: &Board, cell: u64) -> u64 {
    completing_cells(board.own | cell) & CELLS & !(board.taken() | cell)
}

/// `cell` must not win.
#[inline(always)]
fn child(board: &Board, cell: u64, threats: u64) -> Board {
    Board {
        own: board.opposing,
        opposing: board.own | cell,
        own_threats: board.opposing_threats & !cell,
        opposing_threats: threats,
        plies: board.plies + 1,
        wins: 0,
    }
}

/// Moves in the order to try them: those that leave the most threats first, and then from the centre outwards.
struct MoveOrder {
    /// A move's priority in the high bits and its column in the low bits, or 0 once it has been tried.
    ranks: [u32; 8],
    threats: [u64; 8],
}

impl MoveOrder {
    const CENTRALITY: [u32; 8] = {
        let mut centrality = [0; 8];
        let mut place = 0;
        while place < COLUMNS {
            centrality[CENTRE_FIRST[place].index()] = (COLUMNS - place) as u32;
            place += 1;
        }
        centrality
    };

    #[inline(always)]
    fn new(board: &Board, mut cells: u64) -> Self {
        let mut choices = Self { ranks: [0; 8], threats: [0; 8] };
        while cells != 0 {
            let cell = cells & cells.wrapping_neg();
            let column = Column::of(cells).index() % 8;
            cells ^= cell;
            let threats = threats_after(board, cell);
            // A threat directly above an opposing threat seldom matters, and one directly above an own threat wins.
            let priority =
                (threats & !(board.opposing_threats << 1)).count_ones() + (threats & threats << 1).count_ones();
            choices.ranks[column] = priority << 6 | Self::CENTRALITY[column] << 3 | column as u32;
            choices.threats[column] = threats;
        }
        choices
    }

    #[inline(always)]
    fn next(&mut self, board: &Board) -> Option<(Column, Board)> {
        let rank = self.ranks.iter().fold(0, |highest, &rank| rank.max(highest));
        let index = rank as usize % 8;
        self.ranks[index] = 0;
        let column = *Column::ALL.get(index).filter(|_| rank != 0)?;
        Some((column, child(board, board.playable() & column.cells(), self.threats[index])))
    }
}

struct Connect4Solver {
    table: BoundsTable,
}

impl Connect4Solver {
    /// A lower bound on the score if it is at least `target`, and otherwise an upper one. The mover has no win in one.
    #[inline(always)]
    fn bound(&mut self, cpu: impl CpuPath, board: &Board, target: i32, budget: &mut NodeBudget) -> i32 {
        let cells = safe_cells(board);
        if cells == 0 {
            return -win_at(board.plies + 2);
        }
        let low = -win_at(board.plies + 4).max(0);
        let high = win_at(board.plies + 3).max(0);
        if low >= target {
            return low;
        }
        if high < target {
            return high;
        }
        if target >= 0
            && let Some(upper_bound) = follow_up::upper_bound(board).filter(|&upper_bound| upper_bound < target)
        {
            return upper_bound;
        }
        cpu.run(
            #[inline(always)]
            move || self.expand(cpu, board, cells, target, budget),
        )
    }

    #[inline(always)]
    fn expand(
        &mut self,
        cpu: impl CpuPath,
        board: &Board,
        mut cells: u64,
        target: i32,
        budget: &mut NodeBudget,
    ) -> i32 {
        if !budget.step() {
            return 0;
        }
        if cells & (cells - 1) == 0 {
            return -self.bound(cpu, &child(board, cells, threats_after(board, cells)), 1 - target, budget);
        }
        let hash = hash_of(board.key(), board.plies);
        let (low, high) = self.table.bounds(hash);
        if low >= target {
            return low;
        }
        if high < target {
            return high;
        }

        // Looking up every child first often saves a search, and lets their cache misses overlap.
        let mut best = -win_at(board.plies + 4);
        let mut unseen = cells;
        let nodes_before = budget.nodes();
        while unseen != 0 {
            let cell = unseen & unseen.wrapping_neg();
            unseen ^= cell;
            let key = board.opposing + (board.taken() | cell) + BOTTOM;
            let (child_low, child_high) = self.table.bounds(hash_of(key, board.plies + 1));
            if -child_high >= target {
                return -child_high;
            }
            if -child_low < target {
                best = best.max(-child_low);
                cells ^= cell;
            }
        }
        let mut choices = MoveOrder::new(board, cells);
        while best < target
            && let Some((_, child)) = choices.next(board)
        {
            best = best.max(-self.bound(cpu, &child, 1 - target, budget));
        }
        if !budget.is_spent() {
            let (low, high) = if best >= target { (best, high) } else { (low, best) };
            self.table.store(hash, low, high, budget.nodes() - nodes_before);
        }
        best
    }

    /// As [`Self::bound`], or `None` if the budget ends.
    fn try_bound(&mut self, board: &Board, target: i32, budget: &mut NodeBudget) -> Option<i32> {
        let bound = match Avx2::detect() {
            _ if board.plies == LAST_PLY => 0,
            Some(avx2) => self.bound(avx2, board, target, budget),
            None => self.bound(Portable, board, target, budget),
        };
        (!budget.is_spent()).then_some(bound)
    }
}

impl Solver<Connect4> for Connect4Solver {
    fn forget(&mut self) {
        self.table.forget();
    }

    fn solve(&mut self, _: &Connect4, board: &Board, budget: &mut NodeBudget) -> Option<Solution<Column>> {
        let wins = board.winning_cells();
        let cells = safe_cells(board);
        budget.step();
        if wins != 0 {
            return Some(Solution::new(GameValue::Win, Some(1), Column::of(wins)));
        }
        if cells == 0 {
            let blocks = board.playable() & board.opposing_threats;
            return Some(Solution::new(
                GameValue::Loss,
                Some(2),
                Column::of(if blocks == 0 { board.playable() } else { blocks }),
            ));
        }
        let mut choices = MoveOrder::new(board, cells);
        let columns: Vec<Column> = std::iter::from_fn(|| choices.next(board)).map(|(column, _)| column).collect();
        let low = -win_at(board.plies + 4).max(0);
        let high = win_at(board.plies + 3).max(0);
        let mut bounds = Bounds { low, high, best: columns[0] };
        while bounds.low < bounds.high {
            // A target far from a draw needs only a shallow search, so those are tested first.
            let Bounds { low, high, .. } = bounds;
            let middle = (low + high) >> 1;
            let target = 1 + if middle <= 0 { middle.min(low / 2) } else { middle.max(high / 2) };
            let bound = |column: Column| {
                let mut child = *board;
                child.drop_stone(column);
                Some(-self.try_bound(&child, 1 - target, budget)?)
            };
            if bounds.test(target, &columns, bound).is_none() {
                break;
            }
        }
        bounds.solution(|score| {
            let winner_is_first = (score > 0) == (board.mover() == Seat::FIRST);
            let end = if score == 0 {
                LAST_PLY
            } else {
                LAST_PLY + 2 - 2 * score.unsigned_abs() - u32::from(winner_is_first)
            };
            Some(end - board.plies)
        })
    }

    fn secures(
        &mut self,
        _: &Connect4,
        board: &Board,
        seat: Seat,
        game_value: GameValue,
        budget: &mut NodeBudget,
    ) -> Option<bool> {
        let is_mover = board.mover() == seat;
        let target = if is_mover { game_value.sign() } else { 1 - game_value.sign() };
        let mover_gets_it = board.winning_cells() != 0 || self.try_bound(board, target, budget)? >= target;
        Some(mover_gets_it == is_mover)
    }
}

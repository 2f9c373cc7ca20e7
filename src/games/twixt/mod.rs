//! Twixt, by Alex Randolph: join two borders with pegs linked by knight's moves.

mod board;
mod book;
mod byte_lines;
mod drawing;
mod features;
mod holes;
#[cfg(target_arch = "x86_64")]
mod holes_avx2;
mod layout;
mod links;
mod paths;
#[cfg(target_arch = "x86_64")]
mod paths_avx2;
mod playout;
mod pruning;
mod ranked_holes;
mod resistance;
mod route_ranking;
mod setups;
mod stencil;
#[cfg(test)]
mod tests;
mod tolls;

use std::sync::Arc;

pub use self::board::{Board, Move};
use self::holes::MAX_SIZE;
use self::layout::Layout;
use crate::base::Result;
use crate::rules::{
    AgentKind, BuiltInBook, Counter, Counters, Evaluation, Feature, Game, Outcome, Picture, Point, Pruner, PruningRule,
    Rng, Seat, Square, Turn, WeightSet, Weights, WinInOne,
};
use crate::spec::{Setting, Settings};

const SWAPS: Counter = Counter::new("swaps", "1 if the seat took over the first peg");

/// The rules of Twixt, for one size of board.
#[derive(Clone, Debug)]
pub struct Twixt {
    layout: Arc<Layout>,
    has_pie_rule: bool,
    features: [Feature; features::FEATURES.len()],
}

impl Twixt {
    /// The holes along each side, the missing corners included.
    pub fn size(&self) -> usize {
        self.layout.size
    }

    #[inline(always)]
    fn may_swap(&self, board: &Board) -> bool {
        self.has_pie_rule && board.plies == 1
    }

    #[inline(always)]
    fn offer_swap(&self, board: &Board, moves: &mut Vec<Move>) {
        if self.may_swap(board) {
            moves.push(Move::Swap);
        }
    }

    fn why_not_hole(&self, board: &Board, square: Square) -> String {
        let size = self.size();
        let mover = board.mover();
        if !square.is_within(size) {
            format!("{square} is off the board, which runs from a1 to {}", Square::new(size - 1, size - 1))
        } else if !self.layout.has_hole(square) {
            format!("{square} is a corner, and the corners have no holes")
        } else if let Some(owner) = board.owner(square) {
            format!("{square} already holds a peg of {owner}")
        } else {
            format!("{square} is on a border line of {}, which {mover} may not use", mover.opponent())
        }
    }
}

impl Game for Twixt {
    const NAME: &'static str = "twixt";
    const TITLE: &'static str = "Twixt";
    const ABOUT: &'static str = "join your two borders with pegs linked by knight's moves";

    type State = Board;
    type View = Board;
    type Move = Move;

    fn settings() -> Vec<Setting> {
        vec![
            Setting::integer("size", MAX_SIZE as i64, 5..=MAX_SIZE as i64, "holes along each side"),
            Setting::choice("links", "block", &["block", "pp"], "whose links block: anyone's, or only the opponent's"),
            Setting::switch("swap", true, "the pie rule: seat 2 may take over the first peg"),
        ]
    }

    fn new(settings: &Settings) -> Result<Self> {
        let layout = Layout::new(settings.integer("size") as usize, settings.text("links") == "block");
        Ok(Self {
            features: features::for_size(layout.size),
            layout: Arc::new(layout),
            has_pie_rule: settings.switch("swap"),
        })
    }

    fn start(&self, _: &mut Rng) -> Board {
        Board::new(&self.layout)
    }

    #[inline(always)]
    fn view(board: &Board) -> &Board {
        board
    }

    #[inline(always)]
    fn turn(&self, board: &Board) -> Turn {
        if board.is_won {
            Turn::Over(Outcome::win(board.mover().opponent()))
        } else if board.side(board.mover()).room == 0 {
            Turn::Over(Outcome::DRAW)
        } else {
            Turn::Seat(board.mover())
        }
    }

    #[inline]
    fn moves(&self, board: &Board, moves: &mut Vec<Move>) {
        pruning::push_pegs(&board.free(&self.layout, board.mover()), moves);
        self.offer_swap(board, moves);
    }

    #[inline(always)]
    fn play(&self, board: &mut Board, mv: Move) {
        board.play(&self.layout, mv);
    }

    #[inline]
    fn write_move(&self, mv: Move, text: &mut String) {
        match mv {
            Move::Peg(square) => square.write(text),
            Move::Swap => text.push_str("swap"),
        }
    }

    fn diagram(&self, board: &Board) -> String {
        drawing::diagram(&self.layout, board)
    }

    fn why_illegal(&self, board: &Board, text: &str) -> Option<String> {
        Some(match Square::parse(text) {
            Some(square) => self.why_not_hole(board, square),
            None if text != "swap" => "a move is a hole, such as c3, or `swap`".into(),
            None if self.has_pie_rule => "only the second move of a game can be a swap".into(),
            None => "this game has swap=off".into(),
        })
    }

    #[inline]
    fn is_legal(&self, board: &Board, mv: Move, _: &mut Vec<Move>) -> bool {
        match mv {
            Move::Peg(square) => {
                self.layout.has_hole(square) && board.free(&self.layout, board.mover()).contains(square)
            }
            Move::Swap => self.may_swap(board),
        }
    }

    fn picture(&self, board: &Board) -> Option<Picture> {
        Some(drawing::picture(&self.layout, board))
    }

    fn move_spot(&self, board: &Board, mv: Move) -> Option<Point> {
        Some(Point::of(match mv {
            Move::Peg(square) => square,
            Move::Swap => board.swapped_peg(),
        }))
    }

    #[inline(always)]
    fn key(&self, board: &Board) -> Option<u64> {
        Some(board.key())
    }

    fn symmetries(&self) -> usize {
        4
    }

    fn mirror(&self, line: &mut [Move], symmetry: usize) {
        // A swap exchanges the first peg's column and row, so that peg must be flipped on the other axis.
        let exchanged = symmetry >> 1 | (symmetry & 1) << 1;
        let is_swapped = line.get(1) == Some(&Move::Swap);
        for (ply, mv) in line.iter_mut().enumerate() {
            if let Move::Peg(square) = mv {
                *square = square.mirrored(self.size(), if is_swapped && ply == 0 { exchanged } else { symmetry });
            }
        }
    }

    fn features(&self) -> &[Feature] {
        &self.features
    }

    fn weight_sets(&self) -> &[WeightSet] {
        &features::WEIGHT_SETS
    }

    fn measure(&self, board: &Board, seat: Seat, values: &mut [i32]) {
        values.copy_from_slice(&features::count(&self.layout, board, seat, |_| true));
    }

    fn evaluate(&self, board: &Board, seat: Seat, weights: &Weights) -> Evaluation {
        weights.dot(&features::count(&self.layout, board, seat, |feature| weights.get(feature) != 0))
    }

    #[inline]
    fn ordered_moves(&self, board: &Board, moves: &mut Vec<Move>) {
        self.offer_swap(board, moves);
        pruning::push_in_order(board, board.free(&self.layout, board.mover()), moves);
    }

    #[inline(always)]
    fn win_in_one(&self, board: &Board) -> WinInOne<Move> {
        let hole = board.winning_holes(&self.layout, board.mover()).and_then(|holes| holes.squares().next());
        hole.map_or(WinInOne::No, |square| WinInOne::Yes(Move::Peg(square)))
    }

    #[inline(always)]
    fn after_pass(&self, board: &Board) -> Option<Board> {
        let mut passed = *board;
        // Three plies change the mover as one does, and can never lead to the ply on which a swap is allowed.
        passed.plies += 3;
        Some(passed)
    }

    #[inline(always)]
    fn is_threatened(&self, board: &Board) -> Option<bool> {
        Some(board.winning_holes(&self.layout, board.mover().opponent()).is_some())
    }

    fn forcing_moves(&self, board: &Board, moves: &mut Vec<Move>) {
        if let Some(threats) = board.winning_holes(&self.layout, board.mover().opponent()) {
            pruning::push_blocks(&self.layout, board, &threats, moves);
        }
    }

    #[inline(always)]
    fn playout(&self, board: &mut Board, rng: &mut Rng, moves: &mut Vec<Move>) -> Outcome {
        // The fast playout places pegs only, so the plies that decide on a swap are played in full.
        while self.has_pie_rule && board.plies < 2 {
            moves.clear();
            self.moves(board, moves);
            self.play(board, rng.pick(moves));
        }
        match self.turn(board) {
            Turn::Over(outcome) => outcome,
            _ => playout::play_out(&self.layout, board, rng),
        }
    }

    fn pruning_rules(&self) -> &[PruningRule] {
        &pruning::RULES
    }

    fn default_pruning(&self) -> &'static str {
        "setups"
    }

    #[inline(always)]
    fn prune(&self, board: &Board, pruner: &Pruner, moves: &mut Vec<Move>) {
        if pruner.rule() == pruning::NEAR {
            self.offer_swap(board, moves);
            pruning::near(&self.layout, board, moves);
        } else {
            let would_swap = self.may_swap(board) && book::is_worth_swapping(&self.layout, board);
            pruning::ranked(&self.layout, board, pruner, would_swap, moves);
        }
    }

    fn opening_plies(&self, with_book: bool) -> u32 {
        if with_book { 0 } else { 4 }
    }

    fn opening_moves(&self, board: &Board, moves: &mut Vec<Move>) {
        pruning::push_pegs(&(self.layout.middle & board.free(&self.layout, board.mover())), moves);
    }

    fn book(&self) -> Option<BuiltInBook> {
        Some(BuiltInBook::rule(book::ABOUT))
    }

    fn book_moves(&self, board: &Board, moves: &mut Vec<(Move, f64)>) {
        book::offer(self, board, moves);
    }

    fn counters(&self) -> &[Counter] {
        &[SWAPS]
    }

    fn count(&self, before: &Board, mv: Move, counters: &mut Counters) {
        if mv == Move::Swap {
            counters.add(SWAPS.name, before.mover(), 1);
        }
    }

    fn agents() -> Vec<AgentKind<Self>> {
        vec![AgentKind::expert(
            "alphabeta:nodes=2000,weights=resistance,prune=routes,even_depths=on,reductions=on,reductions_after=1,\
             reductions_plies=2,reductions_growth=0.5,killers=on,deeper_entries=on,time_management=on",
        )]
    }

    fn check_invariants(&self, board: &Board) -> Result<(), String> {
        board.recount(&self.layout)
    }
}

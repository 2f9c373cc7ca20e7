//! Connect Four, on 7 columns and 6 rows.

mod board;
mod column_lists;
mod features;
mod fen;
mod lines;
mod priority_agent;
mod solver;
#[cfg(test)]
mod tests;

pub use self::board::{Board, Column};
use self::board::{CELLS, COLUMNS, ROWS, TOP_ROW};
use self::column_lists::{CENTRE_OUTWARDS, LEFT_TO_RIGHT};
use self::features::{BASELINE_FEATURES, all_features, baseline_features};
use self::lines::{completing_cells, has_four};
use crate::base::{Result, set_bits};
use crate::rules::{
    AgentKind, BuiltInBook, Evaluation, Feature, Game, Ink, Outcome, Overlay, Picture, Point, Pruner, PruningRule, Rng,
    Seat, SolverKind, Square, Turn, WeightSet, Weights, WinInOne, winning_line,
};
use crate::spec::Settings;

const FORCED: PruningRule =
    PruningRule::new("forced", "win, else block, else never play under the opponent's winning cell").keeping_wins();

/// The rules of Connect Four.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Connect4;

/// Appends the columns of `cells` that make a new threat, then the rest of `cells`, then those of `last`.
/// Each group is ordered from the centre outwards.
#[inline(always)]
fn append_threats_first(board: &Board, cells: u64, last: u64, moves: &mut Vec<Column>) {
    let threatening = cells & board.threatening_cells();
    CENTRE_OUTWARDS.append([threatening, cells & !threatening, last], moves);
}

impl Game for Connect4 {
    const NAME: &'static str = "connect4";
    const TITLE: &'static str = "Connect Four";
    const ABOUT: &'static str = "drop stones into 7 columns to make four in a row";
    const COMPACT_MOVES: bool = true;
    const START_FORM: Option<&'static str> = Some("a FEN, such as 7/7/7/7/7/3r3 y");

    type State = Board;
    type View = Board;
    type Move = Column;

    fn new(_: &Settings) -> Result<Self> {
        Ok(Self)
    }

    fn start(&self, _: &mut Rng) -> Board {
        Board::default()
    }

    #[inline(always)]
    fn view(board: &Board) -> &Board {
        board
    }

    #[inline(always)]
    fn turn(&self, board: &Board) -> Turn {
        if board.wins > 0 {
            Turn::Over(Outcome::win(board.mover().opponent()))
        } else if board.plies as usize == COLUMNS * ROWS {
            Turn::Over(Outcome::DRAW)
        } else {
            Turn::Seat(board.mover())
        }
    }

    #[inline(always)]
    fn moves(&self, board: &Board, moves: &mut Vec<Column>) {
        // This branch is predictable, whereas a table lookup must wait for the board to be computed.
        if board.taken() & TOP_ROW == 0 {
            moves.extend(Column::ALL);
        } else {
            LEFT_TO_RIGHT.append([board.playable()], moves);
        }
    }

    #[inline(always)]
    fn play(&self, board: &mut Board, column: Column) {
        board.drop_stone(column);
    }

    #[inline]
    fn write_move(&self, column: Column, text: &mut String) {
        // The remainder shows the compiler that this is one byte of UTF-8.
        text.push(char::from(b'1' + column.index() as u8 % 8));
    }

    fn why_illegal(&self, _: &Board, text: &str) -> Option<String> {
        let is_column = matches!(text.as_bytes(), [b'1'..=b'7']);
        Some(if is_column { format!("column {text} is full") } else { "a move is a column from 1 to 7".into() })
    }

    #[inline]
    fn is_legal(&self, board: &Board, column: Column, _: &mut Vec<Column>) -> bool {
        board.playable() & column.cells() != 0
    }

    fn diagram(&self, board: &Board) -> String {
        let symbol =
            |column, row| board.owner(Square::new(column, row)).map_or(" .", |seat| [" X", " O"][seat.index()]);
        let rows = (0..ROWS).map(|row| (0..COLUMNS).map(|column| symbol(column, row)).collect::<String>() + "\n");
        rows.collect::<String>() + " 1 2 3 4 5 6 7"
    }

    fn picture(&self, board: &Board) -> Option<Picture> {
        let mut picture = Picture::new(COLUMNS as f32, ROWS as f32 + 0.7);
        for column in 0..COLUMNS {
            for row in 0..ROWS {
                let centre = Point::new(column as f32 + 0.5, row as f32 + 0.5);
                picture.tile(centre, 1.02, Ink::Shade);
                picture.disc(centre, 0.42, board.owner(Square::new(column, row)).map_or(Ink::Paper, Ink::Seat));
            }
            picture.label(
                Point::new(column as f32 + 0.5, ROWS as f32 + 0.38),
                &(column + 1).to_string(),
                0.4,
                Ink::Text,
            );
        }
        if let Some(ends) = winning_line(COLUMNS, 4, |square| board.owner(square)) {
            picture.mark_win(&ends.map(|end| Point::new(f32::from(end.column) + 0.5, f32::from(end.row) + 0.5)));
        }
        Some(picture)
    }

    fn overlays(&self, board: &Board) -> Vec<Overlay> {
        vec![priority_agent::overlay(board)]
    }

    fn move_spot(&self, board: &Board, column: Column) -> Option<Point> {
        Some(Point::new(column.index() as f32 + 0.5, (ROWS - board.height(column)) as f32 - 0.5))
    }

    #[inline(always)]
    fn key(&self, board: &Board) -> Option<u64> {
        Some(board.key())
    }

    fn symmetries(&self) -> usize {
        2
    }

    fn mirror(&self, line: &mut [Column], _: usize) {
        line.iter_mut().for_each(|column| *column = column.mirrored());
    }

    fn features(&self) -> &[Feature] {
        &features::FEATURES
    }

    fn weight_sets(&self) -> &[WeightSet] {
        &features::WEIGHT_SETS
    }

    fn measure(&self, board: &Board, seat: Seat, values: &mut [i32]) {
        let sign = if seat == board.mover() { 1 } else { -1 };
        values.iter_mut().zip(all_features(board)).for_each(|(value, count)| *value = sign * count);
    }

    #[inline(always)]
    fn evaluate(&self, board: &Board, seat: Seat, weights: &Weights) -> Evaluation {
        let for_mover = if weights.used() <= BASELINE_FEATURES {
            weights.dot(&baseline_features(board))
        } else {
            weights.dot(&all_features(board))
        };
        if seat == board.mover() { for_mover } else { -for_mover }
    }

    /// Each seat's stones and winning cells. The planes go by seat, since each row favours one.
    #[inline(always)]
    fn inputs(&self, board: &Board, mut plane: impl FnMut(u64)) {
        let mut sides = [(board.own, board.own_threats), (board.opposing, board.opposing_threats)];
        if board.mover() == Seat::SECOND {
            sides.reverse();
        }
        for (stones, threats) in sides {
            plane(stones);
            plane(threats);
        }
    }

    #[inline(always)]
    fn ordered_moves(&self, board: &Board, moves: &mut Vec<Column>) {
        let viable = board.viable_cells();
        append_threats_first(board, viable, board.playable() & !viable, moves);
    }

    #[inline(always)]
    fn safe_moves(&self, board: &Board, moves: &mut Vec<Column>) {
        let viable = board.viable_cells();
        append_threats_first(board, if viable == 0 { board.playable() } else { viable }, 0, moves);
    }

    #[inline(always)]
    fn win_in_one(&self, board: &Board) -> WinInOne<Column> {
        match board.winning_cells() {
            0 => WinInOne::No,
            cells => WinInOne::Yes(Column::of(cells)),
        }
    }

    #[inline(always)]
    fn is_threatened(&self, board: &Board) -> Option<bool> {
        Some(board.playable() & board.opposing_threats != 0)
    }

    /// A block, or else the safe moves that force one.
    #[inline(always)]
    fn forcing_moves(&self, board: &Board, moves: &mut Vec<Column>) {
        let viable = board.viable_cells();
        if board.playable() & board.opposing_threats != 0 {
            return moves.push(Column::of(viable));
        }
        let mut forcing = viable & board.own_threats >> 1;
        for index in set_bits(viable & board.threatening_cells()) {
            let cell = 1 << index;
            let playable = board.playable() + cell;
            forcing |= if completing_cells(board.own | cell) & playable & CELLS != 0 { cell } else { 0 };
        }
        CENTRE_OUTWARDS.append([forcing], moves);
    }

    #[inline(always)]
    fn playout(&self, board: &mut Board, rng: &mut Rng, _: &mut Vec<Column>) -> Outcome {
        match self.turn(board) {
            Turn::Over(outcome) => outcome,
            _ => board.play_out(rng),
        }
    }

    fn pruning_rules(&self) -> &[PruningRule] {
        &[FORCED]
    }

    #[inline(always)]
    fn prune(&self, board: &Board, _: &Pruner, moves: &mut Vec<Column>) {
        let wins = board.winning_cells();
        append_threats_first(board, if wins == 0 { board.viable_cells() } else { wins }, 0, moves);
    }

    fn opening_plies(&self, with_book: bool) -> u32 {
        if with_book { 4 } else { 8 }
    }

    fn book(&self) -> Option<BuiltInBook> {
        Some(BuiltInBook::table(
            "two moves per side after any four-ply opening, by deep search",
            include_str!("book.csv"),
        ))
    }

    fn read_start(&self, text: &str) -> Result<(Board, String), String> {
        fen::read(text)
    }

    fn solver(&self) -> Option<SolverKind<Self>> {
        Some(solver::kind())
    }

    fn built_in_network(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("network.bin"))
    }

    fn agents() -> Vec<AgentKind<Self>> {
        vec![
            priority_agent::kind(),
            AgentKind::expert(
                "alphabeta:nodes=5000,eval=on,solver=on,reductions=on,reverse_futility=on,\
             reverse_futility_margin=60,deeper_entries=on,time_management=on",
            ),
        ]
    }

    fn check_invariants(&self, board: &Board) -> Result<(), String> {
        let threats = |stones| completing_cells(stones) & CELLS & !board.taken();
        let recounted = Board {
            own_threats: threats(board.own),
            opposing_threats: threats(board.opposing),
            plies: board.taken().count_ones(),
            wins: has_four(board.opposing).into(),
            ..*board
        };
        if recounted == *board { Ok(()) } else { Err(format!("kept {board:?}, but recounted {recounted:?}")) }
    }
}

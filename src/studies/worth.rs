//! An agent's value for a move, as a number in a table and as text.

use crate::analysis::{Analysis, AnalyzedMove};
use crate::base::{OrderBy, significant};
use crate::rules::{PLY_LIMIT, Worth};

/// In the `value` column, a forced win is this minus its length in plies, which exceeds any evaluation.
const WIN_VALUE: f64 = 1e9;

pub(super) fn value_of(worth: Worth) -> f64 {
    match worth {
        Worth::Estimate(value) => value,
        Worth::Win(plies) => WIN_VALUE - f64::from(plies.unwrap_or(0)),
        Worth::Loss(plies) => f64::from(plies.unwrap_or(0)) - WIN_VALUE,
    }
}

/// The best first. A search's own move comes before them all, but a book's move keeps the place of its value.
pub(super) fn ranked_moves(analysis: &Analysis) -> Vec<&AnalyzedMove> {
    let mut rows: Vec<_> = analysis.moves.iter().collect();
    rows.order_by(|a, b| value_of(b.worth).total_cmp(&value_of(a.worth)));
    rows.order_by_key(|row| analysis.is_from_book || row.name != analysis.choice);
    rows
}

/// The inverse of [`value_of`].
pub(super) fn value_text(value: f64) -> String {
    let result = if value > 0.0 { "win" } else { "loss" };
    match WIN_VALUE - value.abs() {
        0.0 => result.into(),
        plies if plies.fract() == 0.0 && (0.0..=f64::from(PLY_LIMIT)).contains(&plies) => {
            format!("{result} in {plies}")
        }
        _ => significant(value),
    }
}

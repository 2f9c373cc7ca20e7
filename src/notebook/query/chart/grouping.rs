//! Divides a chart cell's rows into series and panels.

use std::collections::{HashMap, HashSet};

use super::cell::{ChartCell, ChartKind};
use super::rows::Row;
use crate::base::{Cell, OrderBy};
use crate::notebook::query::filter::compare;
use crate::studies::BUDGET_KEYS;

fn texts<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> Vec<String> {
    cells.into_iter().map(Cell::to_string).collect()
}

/// The distinct `combinations`. A column of numbers is in ascending order, and any other in the order of the rows.
pub(super) fn distinct<'a>(combinations: impl Iterator<Item = &'a [Cell]>) -> Vec<&'a [Cell]> {
    let mut seen = HashSet::new();
    let mut found: Vec<&[Cell]> = combinations.filter(|cells| seen.insert(texts(*cells))).collect();
    let in_row_order = found.clone();
    for column in (0..found.first().map_or(0, |cells| cells.len())).rev() {
        if found.iter().all(|cells| !matches!(cells[column], Cell::Text(_))) {
            found.order_by(|a, b| compare(&a[column], &b[column]));
        } else {
            let first_rows: HashMap<String, usize> =
                in_row_order.iter().enumerate().rev().map(|(row, cells)| (cells[column].to_string(), row)).collect();
            found.sort_by_cached_key(|cells| first_rows[&cells[column].to_string()]);
        }
    }
    found
}

/// The combinations of the facets that get a panel. A row to which a facet does not apply needs none of its own.
pub(super) fn panels<'a>(cell: &ChartCell, rows: &'a [Row]) -> Vec<&'a [Cell]> {
    let all = distinct(rows.iter().map(|row| &row.facets[..]));
    let is_shared =
        |own: &[Cell]| own.contains(&Cell::Empty) && all.iter().any(|&other| other != own && belongs(cell, own, other));
    all.iter().copied().filter(|own| !is_shared(own)).collect()
}

/// Whether a row with these `facets` is drawn in `panel`.
pub(super) fn belongs(cell: &ChartCell, facets: &[Cell], panel: &[Cell]) -> bool {
    let mut pairs = facets.iter().zip(panel).zip(&cell.facets);
    pairs.all(|((own, wanted), column)| own == wanted || (*own == Cell::Empty && cell.is_label(column)))
}

/// What the cell's own keys leave open. Both hold indices into the cell's settings.
#[derive(Default)]
pub(super) struct FreeSettings {
    /// The settings that also divide the series, so that a line or a bar never mixes different ones.
    pub splitting: Vec<usize>,
    /// The setting that a line runs along, if its `x` is a result such as a cost.
    pub along: Option<usize>,
}

pub(super) fn free_settings(cell: &ChartCell, rows: &[Row]) -> FreeSettings {
    if matches!(cell.kind, ChartKind::Scatter | ChartKind::Histogram) {
        return FreeSettings::default();
    }
    // The number of distinct values that `more` adds to those of the series and panels.
    let combinations = |more: &dyn Fn(&Row) -> Vec<String>| {
        let key = |row: &Row| (row.y_index, texts(row.by.iter().chain(&row.facets)), more(row));
        rows.iter().map(key).collect::<HashSet<_>>().len()
    };
    let groups = combinations(&|_| Vec::new());
    let variety = |&setting: &usize| combinations(&|row| texts([&row.settings[setting]]));
    let is_free = |setting: &usize| cell.settings[*setting] != cell.x.0 && variety(setting) > groups;
    let mut splitting: Vec<usize> = (0..cell.settings.len()).filter(is_free).collect();
    if cell.kind == ChartKind::Line && !cell.is_label(&cell.x.0) {
        let rank = |setting: &usize| (BUDGET_KEYS.contains(&&*cell.settings[*setting]), variety(setting));
        let along = splitting.iter().copied().rev().max_by_key(rank);
        splitting.retain(|&setting| Some(setting) != along);
        return FreeSettings { splitting, along };
    }
    if combinations(&|row| texts([&row.x])) == rows.len() {
        splitting.clear();
    }
    FreeSettings { splitting, along: None }
}

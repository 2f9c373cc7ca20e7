//! Builds a chart's series, axes and titles from a chart cell's rows.

use std::collections::HashMap;

use super::cell::{ChartCell, ChartKind};
use super::grouping::{FreeSettings, belongs, distinct, free_settings, panels};
use super::rows::Row;
use crate::base::{Cell, OrderBy, Result, counted, significant};
use crate::notebook::query::column_labels::{is_proportion, label, unit_of};
use crate::notebook::query::filter::compare;
use crate::report::chart::{Axis, AxisKind, Chart, Mark, Series, Style};

/// The limit for series, and for categories along an axis.
const MAX_CATEGORIES: usize = 100;
const MAX_PANELS: usize = 64;

/// The chart, and a row of the cell's summary for each of `rows`. Only a histogram has a `bin_width`.
pub(super) fn draw(
    cell: &ChartCell,
    mut rows: Vec<Row>,
    bin_width: Option<f64>,
    warnings: &mut Vec<String>,
) -> Result<(Chart, Vec<[Cell; 6]>)> {
    let FreeSettings { splitting, along } = free_settings(cell, &rows);
    let by: Vec<&String> = cell.by.iter().chain(splitting.iter().map(|&setting| &cell.settings[setting])).collect();
    for row in &mut rows {
        row.by.extend(splitting.iter().map(|&setting| row.settings[setting].clone()));
    }
    let is_categorical = matches!(cell.kind, ChartKind::Bar | ChartKind::Heatmap)
        || rows.iter().any(|row| matches!(row.x, Cell::Text(_)));
    let categories = is_categorical.then(|| {
        limited(
            distinct(rows.iter().map(|row| std::slice::from_ref(&row.x))),
            &format!("values of `{}`", cell.x.0),
            warnings,
        )
    });
    // Columns of different units cannot share an axis, so each gets its own panel.
    let has_own_scales = cell.ys.iter().any(|(name, _)| unit_of(name) != unit_of(&cell.ys[0].0));
    let builder = ChartBuilder { cell, rows: &rows, by, along, categories, bin_width, has_own_scales };
    let series = builder.series(warnings)?;
    let summary = rows.iter().map(|row| builder.summary_row(row)).collect();
    Ok((builder.chart(series), summary))
}

fn limited<T>(mut values: Vec<T>, what: &str, warnings: &mut Vec<String>) -> Vec<T> {
    if values.len() > MAX_CATEGORIES {
        warnings.push(format!("the chart shows the first {MAX_CATEGORIES} {what}"));
        values.truncate(MAX_CATEGORIES);
    }
    values
}

fn shown(cell: &Cell) -> String {
    match *cell {
        Cell::Empty => "n/a".into(),
        Cell::Real(value) if value != 0.0 && !(1e-6..1e16).contains(&value.abs()) => format!("{value:e}"),
        _ => cell.to_string(),
    }
}

/// `depth=4, book=on`. A key that does not apply is left out, unless no other does.
fn describe(columns: &[impl AsRef<str>], cells: &[Cell]) -> String {
    let has_value = cells.iter().any(|cell| *cell != Cell::Empty);
    let pairs = columns.iter().zip(cells).filter(|(_, cell)| !has_value || **cell != Cell::Empty);
    let parts = pairs.map(|(column, cell)| match column.as_ref() {
        "agent" | "study" => shown(cell),
        column => format!("{column}={}", shown(cell)),
    });
    parts.collect::<Vec<_>>().join(", ")
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

struct ChartBuilder<'a> {
    cell: &'a ChartCell,
    rows: &'a [Row],
    /// The columns of each row's `by`.
    by: Vec<&'a String>,
    /// See [`FreeSettings::along`].
    along: Option<usize>,
    /// The values of `x`, if they are not placed as numbers.
    categories: Option<Vec<&'a [Cell]>>,
    bin_width: Option<f64>,
    has_own_scales: bool,
}

impl ChartBuilder<'_> {
    /// The name of a plotted column, if it is wanted `in_panel` titles, or else in those of series.
    fn y_name(&self, y_index: usize, in_panel: bool) -> String {
        let is_named = self.cell.ys.len() > 1 && in_panel == self.has_own_scales;
        if is_named { label(&self.cell.ys[y_index].0) } else { String::new() }
    }

    fn series(&self, warnings: &mut Vec<String>) -> Result<Vec<Series>> {
        let cell = self.cell;
        let panels = panels(cell, self.rows);
        let count = panels.len() * if self.has_own_scales { cell.ys.len() } else { 1 };
        if count > MAX_PANELS {
            let message = format!("this chart would have {count} panels, and the limit is {MAX_PANELS}");
            return Err(cell.name.error(message).with_help("facet it by fewer columns, or select rows with `where`"));
        }
        let combinations = distinct(self.rows.iter().map(|row| &row.by[..]));
        let names = limited(combinations.iter().map(|by| describe(&self.by, by)).collect(), "series", warnings);
        let mut groups = HashMap::<(usize, String), Vec<&Row>>::new();
        self.rows
            .iter()
            .for_each(|row| groups.entry((row.y_index, describe(&self.by, &row.by))).or_default().push(row));
        let mut all = Vec::new();
        // Series are listed before panels, so that their colours follow their order even if a panel lacks one.
        for (y_index, name) in (0..cell.ys.len().max(1)).flat_map(|y| names.iter().map(move |name| (y, name))) {
            let Some(rows) = groups.get(&(y_index, name.clone())) else { continue };
            for panel in &panels {
                let own = rows.iter().copied().filter(|row| belongs(cell, &row.facets, panel)).collect();
                let name = joined([self.y_name(y_index, false), name.clone()], ", ");
                let title = joined([self.y_name(y_index, true), describe(&cell.facets, panel)], ", ");
                all.extend(self.series_of(name, own).into_iter().map(|series| series.in_panel(&title)));
            }
        }
        self.separate_duplicates(&mut all, warnings);
        Ok(all)
    }

    /// One series, and in a histogram a second for the rows that have only a bound.
    fn series_of(&self, name: String, mut rows: Vec<&Row>) -> Vec<Series> {
        if let Some(setting) = self.along {
            rows.order_by(|a, b| compare(&a.settings[setting], &b.settings[setting]));
        }
        let mut marks: Vec<Mark> = rows.iter().filter_map(|row| self.mark(row)).collect();
        let has_order =
            self.along.is_some_and(|setting| rows.iter().all(|row| row.settings[setting].number().is_some()));
        if !has_order {
            marks.order_by(Mark::by_position);
        }
        let style = match (self.cell.kind, self.bin_width) {
            (_, Some(width)) => {
                let (bounds, bars): (Vec<_>, Vec<_>) =
                    marks.into_iter().partition(|mark| mark.position_limit.is_some());
                let bounds = (!bounds.is_empty()).then(|| Series::new(&name, Style::Points, bounds));
                return [Series::new(name, Style::Stacked(width), bars)].into_iter().chain(bounds).collect();
            }
            (ChartKind::Line, _) => Style::Joined,
            (ChartKind::Bar, _) => Style::Bars,
            (ChartKind::Heatmap, _) => Style::HeatRow,
            _ => Style::Points,
        };
        vec![Series::new(name, style, marks)]
    }

    /// `None` for a category past the limit.
    fn mark(&self, row: &Row) -> Option<Mark> {
        let cell = self.cell;
        let mark = match (&self.categories, row.x.number()) {
            (Some(categories), _) => Mark::bounded(categories.iter().position(|x| x[0] == row.x)? as f64, row.y),
            // A missing result has no place, but a setting that does not apply makes a level line.
            (None, None) if !cell.is_label(&cell.x.0) => Mark::default(),
            (None, x) => Mark { position_limit: row.x_limit, ..Mark::bounded(x, row.y) },
        };
        let label = match &row.labels[..] {
            [Cell::Real(value)] => significant(*value),
            [only] => only.to_string(),
            several => describe(&cell.labels, several),
        };
        Some(mark.labelled(label).about(describe(&cell.settings, &row.settings)))
    }

    fn separate_duplicates(&self, all: &mut [Series], warnings: &mut Vec<String>) {
        let is_same = |a: &Mark, b: &Mark| a.position.is_some() && a.position == b.position;
        let has_duplicates = |series: &Series| series.marks.windows(2).any(|pair| is_same(&pair[0], &pair[1]));
        let may_repeat = matches!(self.cell.kind, ChartKind::Scatter | ChartKind::Histogram) || self.along.is_some();
        if may_repeat || !all.iter().any(has_duplicates) {
            return;
        }
        let mut dropped = 0;
        for series in all {
            if series.style == Style::Joined {
                series.style = Style::Points;
                continue;
            }
            // Overlapping bars or squares would hide each other, so none of them is drawn.
            let alone: Vec<Mark> =
                series.marks.chunk_by(is_same).filter(|marks| marks.len() == 1).flatten().cloned().collect();
            dropped += std::mem::replace(&mut series.marks, alone).len() - series.marks.len();
        }
        let effect = match dropped {
            0 => "its points are not joined".into(),
            dropped => format!("it leaves out {}", counted(dropped as u64, "row")),
        };
        let help = "separate them with `by` or `where`, or take their `mean` in a `table` cell";
        warnings.push(format!("several rows have the same `{}`, so {effect}; {help}", self.cell.x.0));
    }

    fn chart(&self, series: Vec<Series>) -> Chart {
        let cell = self.cell;
        let axis = |columns: &[&str], title: String, is_log: bool, numbers: &mut dyn Iterator<Item = f64>| {
            let is_percent = !columns.is_empty() && columns.iter().all(|column| is_proportion(column));
            match is_log {
                true => Axis::new(format!("{title} (log scale)"), AxisKind::Log),
                false if is_percent && numbers.filter(|number| !(0.0..=1.0).contains(number)).count() == 0 => {
                    Axis::new(title, AxisKind::Percent)
                }
                false => Axis::new(title, AxisKind::Linear),
            }
        };
        let positions = match &self.categories {
            Some(categories) => {
                Axis::new(label(&cell.x.0), AxisKind::Names(categories.iter().map(|x| shown(&x[0])).collect()))
            }
            None => {
                axis(&[&cell.x.0], label(&cell.x.0), cell.log_x, &mut self.rows.iter().filter_map(|row| row.x.number()))
            }
        };
        let ys: Vec<&str> = cell.ys.iter().map(|(name, _)| name.as_str()).collect();
        let y_title = match ys[..] {
            [] => "Count".into(),
            _ if self.has_own_scales => String::new(),
            [first, _, ..] if ys.iter().all(|name| name.starts_with("score")) => label(&first[.."score".len()]),
            _ => joined(ys.iter().map(|name| label(name)), ", "),
        };
        let title = match &ys[..] {
            [] => format!("{}: how often each value occurs", label(&cell.x.0)),
            ys => format!("{} by {}", joined(ys.iter().map(|name| label(name)), " and "), cell.x.0.replace('_', " ")),
        };
        let marks = || series.iter().flat_map(|series| &series.marks);
        let notes = [
            (true, cell.source.title.clone()),
            (true, cell.filter.to_string()),
            (marks().any(|mark| mark.low.is_some()), "95% intervals".into()),
            (
                marks().any(|mark| mark.is_bound()) && cell.kind != ChartKind::Heatmap,
                "an arrow starts at a 95% bound".into(),
            ),
        ];
        let subtitle = joined(notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note), "; ");
        let last_facet = self.rows.iter().filter_map(|row| row.facets.last().filter(|value| **value != Cell::Empty));
        Chart {
            positions,
            values: axis(&ys, y_title, cell.log_y, &mut self.rows.iter().filter_map(|row| row.y[0])),
            reference: (ys == ["elo"]).then_some(0.0),
            panels_per_row: (cell.facets.len() + usize::from(self.has_own_scales) > 1)
                .then(|| distinct(last_facet.map(std::slice::from_ref)).len().max(1)),
            has_own_scales: self.has_own_scales,
            needs_labels: !cell.labels.is_empty(),
            series,
            ..Chart::new(cell.name.text(), title, subtitle)
        }
    }

    fn summary_row(&self, row: &Row) -> [Cell; 6] {
        let series = match &row.by[..] {
            [only] if self.cell.ys.len() < 2 => only.clone(),
            by => {
                let y = self.cell.ys.get(row.y_index).filter(|_| self.cell.ys.len() > 1).map(|(name, _)| name.clone());
                joined(y.into_iter().chain([describe(&self.by, by)]), ", ").into()
            }
        };
        let [y, low, high] = row.y.map(Cell::from);
        let x = if row.x_limit.is_some() { Cell::Empty } else { row.x.clone() };
        [series, x, y, low, high, describe(&self.cell.facets, &row.facets).into()]
    }
}

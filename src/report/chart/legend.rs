//! The legend under a chart's plots: a key to its series, or a heat map's colour bar.

use super::canvas::{Align, Area, Canvas, Xy};
use super::heatmap::{COLOUR_BAR_HEIGHT, ColourScale};
use super::marks::LEVEL_DASHES;
use super::palette::series_dashes;
use super::panel::{Layer, Panel};
use super::short_labels::fitted;
use super::text::{EM, PLAIN};
use super::{Chart, Style};
use crate::base::OrderBy;

const SWATCH: f64 = 2.0 * EM;
const SPACE: f64 = EM;
const ROW_HEIGHT: f64 = 1.35 * EM;
/// The number of distinct combinations of colour and marker.
const MAX_ENTRIES: usize = 40;

pub(super) struct Legend<'a> {
    chart: &'a Chart,
    pub width: f64,
    /// Each entry's layer, text and offset. An entry without a layer says how many were left out.
    entries: Vec<(Option<Layer<'a>>, String, Xy)>,
    colours: Option<ColourScale>,
}

impl<'a> Legend<'a> {
    /// If the entries need more than one row of this width, they are set in columns of equal width.
    pub fn new(chart: &'a Chart, panels: &[Panel<'a>], room: f64) -> Self {
        if let Some(colours) = panels[0].colours {
            return Self { chart, width: room.min(30.0 * EM), entries: Vec::new(), colours: Some(colours) };
        }
        let mut seen = std::collections::HashSet::from([""]);
        let drawn = panels.iter().flat_map(|panel| &panel.layers).filter(|layer| !layer.marks.is_empty());
        let mut layers: Vec<&Layer> = drawn.filter(|layer| seen.insert(&layer.series.name)).collect();
        layers.order_by_key(|layer| (layer.series.style == Style::Guide, layer.index));
        let more = layers.len().saturating_sub(MAX_ENTRIES);
        layers.truncate(MAX_ENTRIES);
        let names: Vec<&str> = layers.iter().map(|layer| &*layer.series.name).collect();
        let mut texts = fitted(&names, PLAIN, room - SWATCH);
        texts.extend((more > 0).then(|| format!("and {more} more")));

        let width_of = |text: &String| SWATCH + PLAIN.width(text) + SPACE;
        let is_one_row = texts.iter().map(width_of).sum::<f64>() - SPACE <= room;
        let column_width = texts.iter().map(width_of).fold(0.0, f64::max);
        let mut legend = Self { chart, width: 0.0, entries: Vec::new(), colours: None };
        let mut x = 0.0;
        let mut y = 0.3 * EM + ROW_HEIGHT / 2.0;
        for (index, text) in texts.into_iter().enumerate() {
            let width = if is_one_row { width_of(&text) } else { column_width };
            if x > 0.0 && x + width - SPACE > room + 0.1 {
                x = 0.0;
                y += ROW_HEIGHT;
            }
            legend.entries.push((layers.get(index).map(|&layer| layer.clone()), text, (x, y)));
            x += width;
            legend.width = legend.width.max(x - SPACE);
        }
        legend
    }

    pub fn height(&self) -> f64 {
        let entries = self.entries.last().map_or(0.0, |(_, _, (_, y))| y + ROW_HEIGHT / 2.0);
        if self.colours.is_some() { COLOUR_BAR_HEIGHT } else { entries }
    }

    pub fn draw(&self, canvas: &mut Canvas, (left, top): Xy) {
        if let Some(colours) = self.colours {
            colours.draw_bar(canvas, self.chart, (left, top), self.width);
        }
        for (layer, text, (dx, dy)) in &self.entries {
            let middle = (left + dx + 0.8 * EM, top + dy);
            canvas.text(text, (left + dx + SWATCH, middle.1), PLAIN, Align::Start);
            let Some(Layer { series, colour, index, marks }) = layer else { continue };
            let line = [-0.8, 0.8].map(|ems| (middle.0 + ems * EM, middle.1));
            let is_level = marks.iter().all(|mark| mark.position.is_none());
            match series.style {
                _ if is_level => canvas.dashed_line(&line, *colour, 3, LEVEL_DASHES),
                Style::Stacked(_) | Style::Bars => canvas.rectangle(Area::around(middle, (13.0, 10.0)), *colour),
                Style::Points | Style::HeatRow => {}
                style => canvas.dashed_line(&line, *colour, 3, series_dashes(style, *index)),
            }
            if matches!(series.style, Style::Points | Style::Joined) && !is_level {
                canvas.marker(middle, *index, *colour, 1.0);
            }
        }
    }
}

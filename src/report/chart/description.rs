//! What a chart shows: its axes, series and marks.

use serde::{Deserialize, Serialize};

use super::Look;
use crate::base::{percent, significant};
use crate::stats::{EloEstimate, Estimate};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Chart {
    /// The file name, without an extension.
    pub name: String,
    /// What is shown. It differs between the charts of a study.
    pub title: String,
    pub subtitle: String,
    /// What is compared, such as a setting or games played.
    pub positions: Axis,
    /// What is measured. Intervals lie along this axis.
    pub values: Axis,
    /// Positions are on the vertical axis. Names that do not fit side by side go there in any case.
    pub is_sideways: bool,
    /// A value to draw a dashed line at, such as an even score.
    pub reference: Option<f64>,
    pub series: Vec<Series>,
    /// How many panels to put in a row, if they fit.
    pub panels_per_row: Option<usize>,
    /// Whether each panel has its own scale of values.
    pub has_own_scales: bool,
    /// Whether to warn of a label that has no room.
    pub needs_labels: bool,
    pub look: Look,
}

impl Chart {
    pub fn new(name: impl Into<String>, title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self { name: name.into(), title: title.into(), subtitle: subtitle.into(), ..Self::default() }
    }

    pub(super) fn is_heat_map(&self) -> bool {
        self.series.iter().any(|series| series.style == Style::HeatRow)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Axis {
    pub label: String,
    pub kind: AxisKind,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum AxisKind {
    #[default]
    Linear,
    /// Fractions, shown as percentages.
    Percent,
    Log,
    /// Categories, at positions 0, 1, 2 and so on.
    Names(Vec<String>),
}

impl Axis {
    pub fn new(label: impl Into<String>, kind: AxisKind) -> Self {
        Self { label: label.into(), kind }
    }

    pub(super) fn names(&self) -> Option<&[String]> {
        if let AxisKind::Names(names) = &self.kind { Some(names) } else { None }
    }

    /// A place on this axis, as people read it.
    pub(super) fn text_of(&self, place: f64) -> String {
        match &self.kind {
            AxisKind::Names(names) => names.get(place as usize).cloned().unwrap_or_default(),
            AxisKind::Percent if (0.0..=1.0).contains(&place) => percent(place),
            _ => significant(place).replace('-', "−"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Series {
    /// Shown in the legend, unless it is empty. Series of one name look the same in every panel.
    pub name: String,
    pub style: Style,
    pub marks: Vec<Mark>,
    /// The title of its panel. With `None` it is in every panel.
    pub panel: Option<String>,
}

impl Series {
    pub fn new(name: impl Into<String>, style: Style, marks: impl IntoIterator<Item = Mark>) -> Self {
        Self { name: name.into(), style, marks: marks.into_iter().collect(), panel: None }
    }

    pub fn in_panel(self, title: impl Into<String>) -> Self {
        Self { panel: Some(title.into()).filter(|title| !title.is_empty()), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Style {
    /// Markers with whiskers.
    Points,
    /// Markers with whiskers, joined by a line in the order given.
    Joined,
    /// A line inside a shaded band.
    Band,
    /// A grey line that explains the others, such as a Pareto front.
    Guide,
    /// Bars of this thickness, in position units, stacked on those of the previous series.
    Stacked(f64),
    /// Bars side by side, with whiskers.
    Bars,
    /// One row of a heat map. If any series has this style, all must.
    HeatRow,
}

/// One row of data. All its numbers are finite.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mark {
    /// `None` if the position does not apply to this row, which is then a level line across the chart.
    pub position: Option<f64>,
    /// Set if the position is only a bound.
    pub position_limit: Option<Limit>,
    /// A row that won or lost every game has one bound and no value, and is drawn as an arrow.
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Written beside the mark if there is room.
    pub label: String,
    /// The settings behind the mark, for its tooltip.
    pub about: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Limit {
    AtLeast,
    AtMost,
}

impl Limit {
    /// The bound of an interval that has only one.
    pub fn of(low: Option<f64>, high: Option<f64>) -> Option<(Self, f64)> {
        match (low, high) {
            (Some(low), None) => Some((Self::AtLeast, low)),
            (None, Some(high)) => Some((Self::AtMost, high)),
            _ => None,
        }
    }

    pub fn sign(self) -> &'static str {
        if self == Self::AtLeast { "≥" } else { "≤" }
    }
}

impl Mark {
    pub fn by_position(&self, other: &Self) -> std::cmp::Ordering {
        self.position.unwrap_or_default().total_cmp(&other.position.unwrap_or_default())
    }

    pub fn new(position: f64, value: f64) -> Self {
        Self::bounded(position, [Some(value), None, None])
    }

    pub fn estimated(position: impl Into<Option<f64>>, estimate: Estimate) -> Self {
        Self::bounded(position, [estimate.value, estimate.low, estimate.high].map(Some))
    }

    pub fn elo(position: impl Into<Option<f64>>, elo: EloEstimate) -> Self {
        Self::bounded(position, [elo.value, elo.low, elo.high])
    }

    /// From a value and its two bounds.
    pub fn bounded(position: impl Into<Option<f64>>, numbers: [Option<f64>; 3]) -> Self {
        let finite = |number: Option<f64>| number.filter(|number| number.is_finite());
        let [value, low, high] = numbers.map(finite);
        Self { position: finite(position.into()), value, low, high, ..Self::default() }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn about(self, about: impl Into<String>) -> Self {
        Self { about: about.into(), ..self }
    }

    pub(super) fn limit(&self) -> Option<(Limit, f64)> {
        Limit::of(self.low, self.high)
    }

    /// Whether it is drawn with an arrow.
    pub fn is_bound(&self) -> bool {
        self.limit().is_some() || self.position_limit.is_some()
    }

    /// Its value, or else its one bound.
    pub fn level(&self) -> Option<f64> {
        self.value.or(self.limit().map(|(_, bound)| bound))
    }
}

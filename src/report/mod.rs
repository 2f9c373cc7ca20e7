//! Tables as terminal text, CSV and JSON, and charts as SVG and PNG. Nothing here knows a game.

pub(crate) mod chart;
mod numbers;
pub(crate) mod page;
pub(crate) mod picture;
mod tables;

pub(crate) use numbers::{count, counted, duration, elo, likelihood, percent, points, significant};
pub(crate) use tables::{csv_field, from_csv, json_value, to_csv, to_json, to_text};

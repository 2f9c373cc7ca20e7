//! HTML fragments shared by the page and Jupyter. They are readable without the page's style sheet and script.

use maud::{Markup, html};

use super::content::Excerpt;
use super::text::{code_pieces, url};
use super::{Claim, Decision, Link};
use crate::base::{Cell, OrderBy, Table};
use crate::report::tables::is_numeric;

pub(super) fn sentence(text: &str) -> Markup {
    html! {
        @for (piece, is_code) in code_pieces(text) {
            @if is_code { code { (piece) } } @else { (piece) }
        }
    }
}

pub(super) fn sentences(sentences: &[String]) -> Markup {
    html! { @for text in sentences { p { (sentence(text)) } } }
}

pub(super) fn warnings(warnings: &[String]) -> Markup {
    html! { @for text in warnings { p.warning { strong { "Warning: " } (sentence(text)) } } }
}

/// Counts of games follow the results, which a narrow window must show first.
fn column_order(table: &Table) -> Vec<usize> {
    let names = table.columns();
    let is_count = |&column: &usize| matches!(&*names[column], "games" | "wins" | "draws" | "losses");
    let last_result = names.iter().rposition(|name| name.starts_with("score") || name.starts_with("elo"));
    let mut order: Vec<usize> = (0..names.len()).collect();
    order[..last_result.map_or(0, |last| last + 1)].order_by_key(is_count);
    order
}

pub(super) fn table(Excerpt { table, note }: &Excerpt) -> Markup {
    let align = |column| if is_numeric(table, column) { "text-align:right" } else { "text-align:left" };
    // Only long text may wrap. An interval is not long.
    let is_long = |cell: &Cell| matches!(cell, Cell::Text(text) if text.len() > 14 && !text.contains(" to "));
    let columns: Vec<(usize, &str)> = column_order(table).into_iter().map(|column| (column, align(column))).collect();
    html! {
        div.scrolls {
            table.results {
                thead { tr { @for &(column, style) in &columns { th scope="col" style=(style) { (table.columns()[column]) } } } }
                tbody {
                    @for row in table.rows() {
                        tr { @for &(column, style) in &columns { td.long[is_long(&row[column])] style=(style) { (row[column]) } } }
                    }
                }
            }
        }
        @if let Some(note) = note { p.aside { (note) } }
    }
}

/// The badge has a sign and a word, so that it does not rely on colour.
pub(super) fn badge(decision: Decision) -> Markup {
    let sign = match decision {
        Decision::Holds => "✓",
        Decision::Undecided => "?",
        Decision::Fails => "✗",
    };
    html! { strong.badge.(decision.word()) { span aria-hidden="true" { (sign) " " } (decision.word()) } }
}

pub(super) fn claim(claim: &Claim) -> Markup {
    html! {
        blockquote.claim.(claim.decision.word()) {
            p {
                (badge(claim.decision)) " " (sentence(&claim.text))
                @if let Some(source) = &claim.source { " " cite { "(" (source) ")" } }
            }
            p.aside { (sentence(&claim.evidence)) }
        }
    }
}

pub(super) fn files(links: &[Link]) -> Markup {
    html! {
        p.aside {
            "Data: "
            @for (index, link) in links.iter().enumerate() {
                @if index > 0 { ", " }
                a href=(url(&link.path)) download=(link.name.replace('/', "-")) { (link.name) }
            }
        }
    }
}

//! Every game against figures computed outside plylab.

use crate::support::{Row, Sandbox, rows};

/// Othello is not built in: an example adds it through the public API.
fn sandbox_for(row: &Row) -> Sandbox {
    if row.text("game") == "othello" { Sandbox::for_example("othello") } else { Sandbox::new() }
}

#[test]
fn perft_counts_equal_the_reference() {
    for row in rows(include_str!("../reference/perft.csv")) {
        let sandbox = sandbox_for(&row);
        for (expected, depth) in row.text("counts_from_depth_1").split(' ').zip(1..) {
            let line = format!("perft {} {depth}", row.text("game"));
            assert_eq!(sandbox.run(&line).stdout, format!("{expected}\n"), "{line}");
        }
    }
}

#[test]
fn outcomes_are_within_four_standard_errors_of_the_reference() {
    const PLIES_TO_PLAY: f64 = 2e6;
    for row in rows(include_str!("../reference/outcomes.csv")) {
        let sandbox = sandbox_for(&row);
        let games = (PLIES_TO_PLAY / row.text("mean_plies").parse().unwrap_or(100.0)).round();
        let agents = format!("{} {}", row.text("seat1"), row.text("others"));
        let line = format!("match {} {agents} --opening-plies 0 --seat 1 --games {games}", row.text("game"));
        let ours = &sandbox.summary(&line)[0];
        let both_samples = 1.0 / games + 1.0 / row.text("sample").parse().unwrap_or(f64::INFINITY);
        let assert_near = |what: &str, found: f64, expected: f64, deviation: f64| {
            assert!(
                (found - expected).abs() <= 4.0 * deviation * both_samples.sqrt(),
                "{line}: {what} is {found}, not {expected}"
            );
        };
        for (count, rate) in [("wins", "seat1_wins"), ("draws", "draws")] {
            // The reference is rounded, so a rate of 0 may hide a few in a million.
            let variance = (row.number(rate) * (1.0 - row.number(rate))).max(5e-6);
            assert_near(rate, ours.number(count) / games, row.number(rate), variance.sqrt());
        }
        if let Ok(plies) = row.text("mean_plies").parse() {
            let deviation = (ours.number("mean_plies_high") - ours.number("mean_plies")) / 1.96 * games.sqrt();
            assert_near("mean_plies", ours.number("mean_plies"), plies, deviation);
        }
    }
}

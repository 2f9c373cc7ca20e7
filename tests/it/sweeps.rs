//! The grid of a sweep, and its ranking.

use crate::support::{Sandbox, column, rows};

#[test]
fn a_sweep_ranks_its_rows_and_names_those_tied_with_the_best() {
    let sandbox = Sandbox::new();
    let line = "sweep connect4 alphabeta --vary depth=1,5 --vary table=on,off --against greedy --games 200 --name s";
    sandbox
        .run(line)
        .says("The best of 4 settings is `depth=5, table=on`")
        .says("not clearly ahead of `depth=5, table=off`");
    let summary = rows(&sandbox.read("data/s/summary.csv"));
    assert_eq!(column(&summary, "tied_with_best"), ["no", "no", "yes", "yes"]);
    assert_eq!((summary[3].text("agent"), summary[3].text("vs_best")), ("alphabeta:depth=5,table=off", "0"));
    assert!((summary[0].number("vs_best") - (summary[0].number("score") - summary[2].number("score"))).abs() < 1e-6);
    let charts =
        ["cost-nodes", "cost-time", "effects", "equal-cost", "heatmap", "ranking", "strength-depth", "strength-table"];
    assert_eq!(sandbox.charts("reports/s"), charts);
}

#[test]
fn a_key_is_dropped_where_it_does_not_apply_and_equal_points_are_played_once() {
    let summary = Sandbox::new()
        .summary("sweep connect4 alphabeta:depth=2,keep=9 --vary prune=none,beam --vary keep=2..3 --games 2");
    assert_eq!(column(&summary, "keep"), ["", "2", "3"]);
    assert_eq!(column(&summary, "agent")[..2], ["alphabeta:depth=2,prune=none", "alphabeta:depth=2,prune=beam,keep=2"]);
}

#[test]
fn every_match_has_the_same_openings() {
    let sandbox = Sandbox::new();
    sandbox.study("sweep connect4 alphabeta --vary depth=1,2 --games 20 --name s");
    let games = rows(&sandbox.read("data/s/games.csv"));
    let openings: Vec<&str> = games.iter().map(|game| &game.text("moves")[..15]).collect();
    assert_eq!(openings[..20], openings[20..]);
    assert_ne!(openings[0], openings[2]);
}

#[test]
fn a_new_value_plays_only_its_own_matches_unless_it_changes_the_openings() {
    let sandbox = Sandbox::new();
    let sweep = |values: &str| sandbox.study(&format!("sweep connect4 alphabeta --games 20 {values}"));
    assert_eq!(sweep("--vary depth=1,3 --vary book=off").played(), 40);
    assert_eq!(sweep("--vary depth=1..3 --vary book=off").played(), 20);
    assert_eq!(sweep("--vary depth=1..3 --vary book=off,on").says("the opening length changed").played(), 120);
    // The games from the earlier openings are set aside.
    assert!(matches!(&sandbox.files("data")[..], [name, aside] if *aside == format!("{name}.old-1")));
}

#[test]
fn a_key_that_changes_nothing_is_warned_about() {
    Sandbox::new()
        .study("sweep connect4 alphabeta:depth=2 --vary discount=0.5,0.9 --games 20")
        .says("varying `discount` changed no move");
}

#[test]
fn a_dry_run_shows_the_plan_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .run("sweep connect4 alphabeta --vary depth=1,2 --games 10 --dry-run --format csv")
        .says("alphabeta:depth=2,tablebase=off,prune=none")
        .says("Estimated time");
    assert!(sandbox.files(".").is_empty());
}

#[test]
fn labels_and_verdicts_claim_nothing_that_is_not_so() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary("sweep connect4 greedy:w.centre=50 --vary weights=zero --games 2");
    assert_eq!(summary[0].text("agent"), "greedy:weights=zero");
    sandbox.study("sweep pentup tree --vary game.players=2,5 --games 10").says("different numbers of seats");
    sandbox.study("sweep foxhounds greedy --vary noise=0 --seat 1 --games 10").says("always had seat 1 (fox)");
}

//! The preset `expert`, and the settings that it is made of.

use std::collections::BTreeMap;

use crate::bad_input::assert_refused;
use crate::support::{Sandbox, rows};

#[test]
fn each_expert_beats_the_plain_search_on_the_same_nodes() {
    let sandbox = Sandbox::new();
    for (game, nodes, games) in [
        ("connect4", 300, 200),
        ("factorblocks", 300, 100),
        ("factorblocks:clips=2", 300, 200),
        ("connect6", 200, 100),
        ("twixt:size=12", 200, 100),
    ] {
        let line = format!("match {game} expert:nodes={nodes} alphabeta:nodes={nodes} --games {games} --log-moves");
        let summary = sandbox.summary(&format!("{line} --name m --force"));
        assert!(summary[0].number("elo_low") > 0.0, "{game}: {}", summary[0].text("elo"));
        assert!(rows(&sandbox.read("data/m/moves.csv")).iter().all(|row| row.number("nodes") <= f64::from(nodes)));
    }
}

#[test]
fn with_a_tablebase_the_hounds_beat_every_line_of_the_fox() {
    let sandbox = Sandbox::new();
    let result = |agent: &str| {
        let run = sandbox.run(&format!("solve foxhounds --against {agent} --format csv"));
        rows(&run.stdout).iter().map(|row| row.text("beaten").to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(result("expert"), ["yes", "no"]);
    assert_eq!(result("expert:tablebase=off,depth=1,ties=first"), ["yes", "yes"]);
}

#[test]
fn a_tablebase_gives_every_move_its_exact_value() {
    let sandbox = Sandbox::new();
    let [expert, perfect] = ["expert", "perfect"].map(|agent| {
        let run = sandbox.run(&format!("analyze foxhounds {agent} --moves 30-25 --format csv"));
        let value = |row: &crate::support::Row| (row.text("move").to_owned(), row.text("value").to_owned());
        rows(&run.stdout).iter().map(value).collect::<BTreeMap<_, _>>()
    });
    assert_eq!((expert.len(), &expert), (7, &perfect));
}

#[test]
fn an_unfinished_iteration_does_not_lower_the_analysed_value_of_the_played_move() {
    let run = Sandbox::new().run("analyze connect4 expert --moves 67363615 --format csv");
    let values: Vec<f64> = rows(&run.stdout).iter().map(|row| row.number("value")).collect();
    assert!(values.len() > 1 && values.iter().all(|&value| value <= values[0]), "{values:?}");
}

#[test]
fn the_solver_finds_a_win_beyond_the_depth_and_analysis_shows_it() {
    let sandbox = Sandbox::new();
    let moves = "j10 a1 s1 k10 j11 a19 s19 k11 l12 a10 s10";
    let first_row = |agent: &str| {
        let run = sandbox.run(&format!("analyze connect6 alphabeta:{agent} --moves '{moves}' --format csv"));
        rows(&run.stdout)[0].number("value")
    };
    assert!(first_row("depth=2") < 1e3);
    assert!(first_row("depth=2,solver=on,solver_effort=100") > 999e6);
}

#[test]
fn the_solver_holds_a_proved_draw_and_leaves_the_search_its_choice_of_how() {
    let sandbox = Sandbox::new();
    let against_perfect = |solver: &str| {
        let line = format!("match tictactoe alphabeta:depth=2,weights=zero{solver} perfect --opening-plies 0");
        sandbox.summary(&format!("{line} --games 100 --name m --force")).remove(0)
    };
    assert!(against_perfect("").number("losses") > 0.0);
    let solved = against_perfect(",solver=on,solver_effort=100");
    assert_eq!(solved.number("losses"), 0.0);
    assert!(solved.number("distinct_games") > 10.0);
}

#[test]
fn even_depths_skips_the_odd_iterations() {
    let sandbox = Sandbox::new();
    sandbox.study("match twixt:size=8 alphabeta:nodes=600,even_depths=on greedy --games 4 --log-moves --name m");
    let depths: Vec<String> =
        rows(&sandbox.read("data/m/moves.csv")).iter().map(|row| row.text("depth").into()).collect();
    assert!(depths.contains(&"4".into()) && !depths.contains(&"3".into()), "{depths:?}");
}

#[test]
fn a_part_that_the_game_lacks_is_refused() {
    assert_refused(
        &Sandbox::new(),
        "analyze tictactoe alphabeta:eval=on => has no built-in network
        analyze foxhounds expert:solver=on => needs `tablebase=off`
        analyze foxhounds expert:prune=beam => needs `tablebase=off`
        tree foxhounds expert => cannot show its tree
        tune foxhounds expert => `expert` has no weights
        tune connect4 expert => `expert` has no weights, but a network
        analyze connect4 alphabeta:tablebase=on => at most a million positions
        analyze connect4 alphabeta:solver_effort=1 => needs `solver=on`
        analyze connect4 expert:weights=zero => needs `eval=off`
        analyze connect4 exprt => did you mean `expert`",
    );
}

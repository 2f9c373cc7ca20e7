//! `tune`: real gains, no false ones, and difficulty levels.

use crate::bad_input::assert_refused;
use crate::support::{Sandbox, column, rows};

#[test]
fn every_method_gains_from_nothing_and_its_agent_file_plays() {
    for method in ["spsa", "cmaes", "texel", "texel,spsa"] {
        let sandbox = Sandbox::new();
        let run = sandbox
            .study(&format!("tune connect4 alphabeta:depth=2,weights=zero --games 4000 --method {method} --name t"));
        assert!((3_500..=4_000).contains(&run.says("The tuned agent is stronger").played()), "{method}");
        assert_eq!(column(&rows(&sandbox.read("data/t/summary.csv")), "agent"), ["tuned", "start"]);
        let check = sandbox.summary("match connect4 @data/t/best.toml alphabeta:depth=2,weights=baseline --seed 9");
        assert!(check[0].number("elo_low") > 0.0, "{method}: {}", check[0].text("elo"));
    }
}

#[test]
fn a_killed_tune_continues_to_the_result_of_an_unbroken_one() {
    let line = "tune connect4 alphabeta:depth=3 --games 2000 --method texel,cmaes,spsa --name t --no-charts";
    let (broken, unbroken) = (Sandbox::new(), Sandbox::new());
    for threads in [1, 7, 2] {
        let mut child = broken.spawn_until_it_logs(&format!("{line} --threads {threads}"));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert!(broken.run(line).played() < unbroken.run(&format!("{line} --threads 1")).played());
    for file in ["best.toml", "history.csv", "games.csv"].map(|name| format!("data/t/{name}")) {
        assert_eq!(broken.read(&file), unbroken.read(&file), "{file}");
    }
    unbroken.run("clean").says("Removed 0 logs");
}

#[test]
fn a_setting_with_no_effect_is_flagged_and_gives_no_gain() {
    let sandbox = Sandbox::new();
    sandbox
        .run("tune connect4 alphabeta:depth=2 --param discount=0.1..0.95 --games 1000 --name t")
        .says("no gain")
        .says("`discount` has no effect");
    assert!(sandbox.read("data/t/best.toml").contains("discount = 0.9\n"));
    assert!(["convergence.png", "weights.png"].iter().all(|chart| sandbox.path("reports/t").join(chart).exists()));
}

#[test]
fn an_integer_is_tuned_against_a_pool_and_flagged_at_the_edge() {
    let sandbox = Sandbox::new();
    let line =
        "tune connect4 alphabeta:depth=1 --param depth=1..2 --against safe --against greedy --games 1000 --name t";
    sandbox.study(line).says("`depth` ended at the edge of its range");
    assert!(sandbox.read("data/t/best.toml").contains("depth = 2\n"));
}

#[test]
fn tune_runs_on_all_eight_games() {
    for subject in [
        "tictactoe greedy",
        "connect4 priority",
        "foxhounds alphabeta:depth=2",
        "connect6:size=7 vega",
        "twixt:size=6 greedy --method texel,spsa",
        "factorblocks greedy",
        "pentup:players=3 tree",
        "minesweeper:level=beginner rules:noise=0.2 --param noise",
    ] {
        Sandbox::new().study(&format!("tune {subject} --games 600")).says("best.toml");
    }
}

#[test]
fn levels_meet_their_targets_or_are_said_to_be_out_of_reach() {
    let sandbox = Sandbox::new();
    sandbox
        .run("tune connect4 alphabeta:depth=2 --target 0.4,0.7,0.999 --against greedy --games 12000 --name t")
        .says("99.90% is out of reach");
    let levels = rows(&sandbox.read("data/t/summary.csv"));
    assert!(
        levels[..2].iter().all(|level| (level.number("score") - level.number("target")).abs() < 0.06),
        "{:?}",
        column(&levels, "score")
    );
    assert!(levels[0].number("noise") > levels[1].number("noise") && levels[2].text("noise") == "0");
    assert_eq!(sandbox.summary("match connect4 @data/t/level1.toml safe --games 2").len(), 2);
}

#[test]
fn bad_tunes_are_refused() {
    assert_refused(
        &Sandbox::new(),
        "tune connect4 alphabeta --param w.center => did you mean `w.centre`?
        tune connect4 alphabeta --param w.centre=3..3 => is empty
        tune connect4 alphabeta --param w.centre=5..1 => is empty
        tune connect4 alphabeta --param depth=0..3 => from 1 to 64
        tune connect4 alphabeta --param prune => not a number
        tune connect4 alphabeta --param keep=1..5 => needs a pruning rule
        tune connect4 alphabeta --param futility => give a range
        tune connect4 alphabeta --games 50 => too small a budget | the least is 212
        tune connect4 alphabeta --method spas => did you mean `spsa`?
        tune connect4 priority --method texel => `texel` cannot tune this
        tune connect4 mcts => has no weights | `c`
        tune connect4 alphabeta --target 0.5 => needs an opponent
        tune connect4 alphabeta --target 50 --against safe => from 0 to 1",
    );
}

#[test]
fn the_worth_of_a_fixed_seat_is_not_taken_for_a_gain() {
    let sandbox = Sandbox::new();
    sandbox
        .study("tune foxhounds alphabeta:depth=2 --seat 1 --param table_mb=20..30 --games 800 --name t")
        .says("no gain");
    assert_eq!(rows(&sandbox.read("data/t/settings.csv"))[0].text("start"), "");
}

//! The commands that are not studies, and the examples in the help.

use crate::support::{Run, Sandbox, column, rows};

#[test]
#[ignore = "it runs whole studies, so .ci/run runs it separately"]
fn every_help_shows_an_example_that_runs() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 9, "{commands:?}");
    for command in commands {
        let help = sandbox.run(&format!("{command} --help")).stdout;
        let examples: Vec<&str> = help.lines().filter_map(|line| line.strip_prefix("  plylab ")).collect();
        assert!(examples.iter().any(|example| example.starts_with(command)), "{help}");
        examples.iter().for_each(|example| assert!(!sandbox.run(example).stdout.is_empty(), "{example}"));
    }
}

#[test]
fn list_shows_settings_with_their_defaults() {
    let sandbox = Sandbox::new();
    sandbox.run("list connect4").says("priority").says("threat_now").says("forced").says("Built-in book");
    let entries = rows(&sandbox.run("list connect4 --format csv").stdout);
    let depth =
        entries.iter().find(|entry| (entry.text("agent"), entry.text("name")) == ("alphabeta", "depth")).unwrap();
    assert_eq!((depth.text("default"), depth.text("values")), ("4", "1 to 64"));
}

#[test]
fn analyze_shows_the_board_the_moves_and_the_features() {
    let sandbox = Sandbox::new();
    let line = "analyze connect4 alphabeta:weights=baseline --moves 4455";
    sandbox.run(line).says(" . . . X X . .").says("win in 3").says("threat_next");
    let moves = rows(&sandbox.run(&format!("{line} --format csv")).stdout);
    assert_eq!(column(&moves, "move")[..2], ["3", "6"]);
    assert_eq!((moves.len(), moves[0].text("value"), moves[0].text("line").len()), (7, "999999997", 5));
    let json: serde_json::Value = serde_json::from_str(&sandbox.run(&format!("{line} --format json")).stdout).unwrap();
    assert_eq!(json[0]["value"], 999_999_997);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(Sandbox::new().command("list connect4").stdout(writer).spawn().unwrap());
    assert_eq!((run.status, run.stderr.as_str()), (Some(0), ""));
}

#[test]
fn quiet_leaves_only_the_results() {
    let run = Sandbox::new().study("match connect4 safe random --games 20 --quiet --format csv");
    assert_eq!((rows(&run.stdout).len(), run.stderr.as_str()), (2, ""));
}

#[test]
fn the_quickstart_and_the_manuals_own_cells_run_as_previews() {
    let sandbox = Sandbox::new();
    let root = env!("CARGO_MANIFEST_DIR");
    for notebook in ["experiments/quickstart.md", "docs/notebooks.md"] {
        sandbox.run(&format!("run '{root}/{notebook}' --games 4")).says("Claims: ");
    }
}

#[test]
#[ignore = "it runs whole studies, so .ci/run runs it separately"]
fn the_examples_in_the_manual_run() {
    for page in [
        include_str!("../../docs/first-study.md"),
        include_str!("../../docs/notebooks.md"),
        include_str!("../../docs/reports.md"),
        include_str!("../../docs/tuning.md"),
        include_str!("../../docs/statistics.md"),
        include_str!("../../docs/search.md"),
        include_str!("../../docs/sweeps.md"),
    ] {
        let sandbox = Sandbox::new();
        let blocks = page.split("```sh\n").skip(1).filter_map(|block| block.split("```").next());
        let examples: Vec<&str> = blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("plylab ")).collect();
        assert!(!examples.is_empty());
        examples.iter().for_each(|example| _ = sandbox.run(example));
    }
}

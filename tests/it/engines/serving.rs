//! `plylab ugi`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::bad_input::assert_refused;
use crate::support::{Run, Sandbox, column};

/// The agent that runs `plylab ugi GAME AGENT`, with `keys` of its own, quoted as one word.
pub(super) fn served(game: &str, agent: &str, keys: &str) -> String {
    let spec = format!("ugi:cmd='\"{}\" ugi {game} {agent}',{keys}", env!("CARGO_BIN_EXE_plylab"));
    shlex::try_quote(&spec).unwrap().into()
}

/// What it says to `script`, less its banner and its figures.
fn answers(arguments: &str, script: impl AsRef<[u8]>) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("script", script);
    let script = std::fs::File::open(sandbox.path("script")).unwrap();
    let run = Run::of(sandbox.command(&format!("ugi {arguments}")).stdin(script).spawn().unwrap());
    assert_eq!(run.status, Some(0), "{run:?}");
    run.stdout.lines().skip(1).filter(|line| !line.starts_with("info nodes")).map(String::from).collect()
}

#[test]
fn a_served_agent_plays_the_same_games_as_it_does_in_process() {
    for (game, typed, sent, whole) in [
        ("connect4", "ties=first", "depth=5", "depth=5"),
        ("connect4", "ties=first", "nodes=400,opt.w.centre=0.25,opt.table=off", "nodes=400,w.centre=0.25,table=off"),
        ("connect4", "ties=first,prune=beam", "nodes=400,opt.keep=2", "nodes=400,keep=2"),
        ("connect6:size=9", "ties=first", "depth=2", "depth=2"),
        ("foxhounds", "ties=first", "depth=3", "depth=3"),
        ("twixt:size=6", "ties=first", "depth=1", "depth=1"),
    ] {
        let engine = served(game, &format!("alphabeta:{typed}"), &format!("name=a,{sent}"));
        let [outside, inside] = [engine, format!("alphabeta:name=a,{typed},{whole}")].map(|agent| {
            let sandbox = Sandbox::new();
            sandbox.study(&format!("match {game} {agent} safe --games 8 --threads 2 --name m"));
            sandbox.read("data/m/games.csv")
        });
        assert_eq!(outside, inside, "{game} {whole}");
    }
}

#[test]
fn go_sets_the_budget_of_an_expert_unless_the_user_gave_one() {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", "format = 1\ngame = 'connect4'\nagent = 'expert'\n[settings]\nnodes = 5000");
    let small = format!("@{}", sandbox.path("small.toml").display());
    for (agent, may_exceed) in [("expert", true), ("expert:nodes=5000", false), (&small, false)] {
        let engine = served("connect4", agent, "nodes=20000");
        let summary = sandbox.summary(&format!("match connect4 {engine} greedy --games 4 --opening-plies 0 --force"));
        assert_eq!(summary[0].number("nodes_per_move") > 5000.0, may_exceed, "{agent}");
    }
}

#[test]
fn with_a_seed_option_a_random_engine_varies_by_game_and_repeats_on_any_number_of_threads() {
    let engine = served("connect4", "mcts", "name=e,nodes=20,seed=random_seed");
    let [one, three] = [1, 3].map(|threads| {
        let sandbox = Sandbox::new();
        let rounds = format!("--games 12 --opening-plies 0 --threads {threads} --name m");
        sandbox.study(&format!("match connect4 {engine} greedy:ties=first {rounds}"));
        assert!(sandbox.table("summary")[0].number("distinct_games") > 6.0);
        sandbox.table("games")
    });
    assert_eq!(column(&one, "moves"), column(&three, "moves"));
}

#[test]
fn queries_are_answered_by_the_rules() {
    let asked = |game: &str, moves: &str| {
        let script = format!("position startpos moves {moves}\nquery p1turn\nquery gameover\nquery result\n");
        answers(&format!("{game} random"), script).join(" ").replace("response ", "")
    };
    assert_eq!(asked("connect4", ""), "true false none");
    assert_eq!(asked("connect4", "1 2 1 2 1 2 1"), "false true p1win");
    assert_eq!(asked("connect4", "3 2 1 2 1 2 1 2"), "false true p2win");
    assert_eq!(asked("tictactoe", "a1 b2 c3 b1 b3 a3 c1 c2 a2"), "false true draw");
    assert_eq!(asked("connect6", "j10 k10"), "false false none");
}

#[test]
fn settings_are_offered_as_options_with_the_typed_values_as_defaults() {
    let said = answers("connect4 alphabeta:table=off,w.centre=3", "ugi\n");
    for option in [
        "table type check default false",
        "ties type combo default random var random var first",
        "w.centre type string default 3.0",
        "random_seed type spin default 1 min 0 max 2147483647",
    ] {
        assert!(said.contains(&format!("option name {option}")), "{option} in {said:?}");
    }
    assert_eq!(said.last().unwrap(), "ugiok");
}

#[test]
fn bad_commands_are_reported_and_survived() {
    let cases = [
        ("isredy", "did you mean `isready`?"),
        ("setoption name tabel value on", "did you mean `table`?"),
        ("setoption name noise value 2", "from 0 to 1"),
        ("setoption", "expected `setoption name"),
        ("query", "response none"),
        ("go depth x", "bestmove none"),
        ("go movetime -5 nodes 1e99", "bestmove"),
        ("position sfen x", "expected `position startpos`"),
        ("position fen x", "expected 6 rows"),
        ("position startpos moves 4 9\ngo depth 1", "bestmove none"),
        ("position startpos moves 1 2 1 2 1 2 1\ngo", "the game is over"),
        (&"x".repeat(3 << 20), "no command"),
    ];
    for (command, expected) in cases {
        let script =
            [command.as_bytes(), b"\n\xff\r\n\nposition startpos moves 1 2 1 2 1 2\r\ngo p1time 900 p2time 1"].concat();
        let said = answers("connect4 alphabeta", script);
        assert!(said.iter().any(|line| line.contains(expected)), "{expected} in {said:?}");
        assert_eq!(said.last().unwrap(), "bestmove 1");
    }
}

#[test]
fn a_search_answers_isready_and_ends_at_stop() {
    for (agent, limit) in [("minimax", "depth 64"), ("mcts", "infinite"), ("random", "infinite")] {
        let sandbox = Sandbox::new();
        let mut child = sandbox.command(&format!("ugi connect4 {agent}")).stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut said = output.lines().map(Result::unwrap).filter(|line| !line.starts_with("info"));
        for (command, expected) in
            [(&*format!("go {limit}\nisready"), "readyok"), ("isready", "readyok"), ("stop", "bestmove")]
        {
            writeln!(input, "{command}").unwrap();
            assert!(said.next().unwrap().starts_with(expected), "{agent}: {command}");
        }
        writeln!(input, "go {limit}\nquit").unwrap();
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn what_cannot_be_served_is_refused() {
    let engine = served("connect4", "mcts", "opt.c=-1");
    assert_refused(
        &Sandbox::new(),
        &format!(
            "ugi minesweeper rules => hid
            ugi connect4 alphabeta:detph=1 => did you mean `depth`?
            match connect4 {engine} random => refuses its options: `c` must be a number from 0 to 100"
        ),
    );
}

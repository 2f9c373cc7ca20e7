//! `train`, and the networks that it writes.

use crate::bad_input::assert_refused;
use crate::support::{Run, Sandbox, column, rows};

fn bytes(sandbox: &Sandbox, path: &str) -> Vec<u8> {
    std::fs::read(sandbox.path(path)).unwrap()
}

#[test]
fn a_network_learnt_from_nothing_beats_the_default_weights_in_every_agent() {
    let sandbox = Sandbox::new();
    sandbox
        .run("train connect4 alphabeta:depth=2,weights=zero --games 16000 --name t")
        .says("At equal depth (`depth=2`), the trained agent is stronger")
        .says("At equal time (`ms=");
    assert_eq!(sandbox.charts("reports/t"), ["learning"]);
    assert_eq!(column(&rows(&sandbox.read("data/t/summary.csv")), "equal"), ["depth", "depth", "time", "time"]);
    assert_eq!(rows(&sandbox.read("data/t/history.csv")).last().unwrap().text("games"), "16000");
    let check = sandbox.summary("match connect4 @data/t/best.toml alphabeta:depth=2,weights=baseline --seed 9");
    assert!(check[0].number("elo_low") > 50.0, "{}", check[0].text("elo"));
    for agent in ["greedy:ties=first", "minimax:depth=2", "expectimax:depth=2", "mcts:sims=20,playout_plies=0"] {
        let line = format!("match connect4 {agent},eval=data/t/network.bin {agent},weights=zero --games 200");
        assert!(sandbox.summary(&line)[0].number("elo_low") > 0.0, "{agent}");
    }

    // The portable code gives the same values, and so does a search without any of the exact speed-ups.
    let values = |agent: &str, cpu| {
        let line = format!("analyze connect4 {agent}:eval=data/t/network.bin --moves 4453 --format csv");
        let run = Run::of(sandbox.command(&line).env("PLYLAB_CPU", cpu).spawn().unwrap());
        column(&rows(&run.stdout), "value").join(" ")
    };
    assert_eq!(values("alphabeta", ""), values("minimax", "portable"));
    sandbox.run("clean").says("Removed 0 logs");
}

#[test]
fn a_killed_run_ends_with_the_same_network_on_any_threads_and_processor() {
    let line = "train factorblocks:clips=2 alphabeta:depth=1 --games 2000 --name t --no-charts";
    let broken = Sandbox::new();
    let unbroken = Sandbox::new();
    for threads in [1, 5] {
        let mut child = broken.spawn_until_it_logs(&format!("{line} --threads {threads}"));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let mut portable = unbroken.command(&format!("{line} --threads 1"));
    assert!(broken.run(line).played() < Run::of(portable.env("PLYLAB_CPU", "portable").spawn().unwrap()).played());
    for file in ["network.bin", "best.toml", "history.csv"].map(|name| format!("data/t/{name}")) {
        assert!(bytes(&broken, &file) == bytes(&unbroken, &file), "{file}");
    }
}

#[test]
fn a_network_that_is_damaged_or_for_another_game_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("train factorblocks:clips=2 alphabeta:depth=1 --games 1000 --name t --dir n");
    let network = bytes(&sandbox, "n/data/t/network.bin");
    let mut flipped = network.clone();
    flipped[network.len() / 2] ^= 1;
    sandbox.write("flipped.bin", flipped);
    sandbox.write("short.bin", &network[..network.len() - 100]);
    sandbox.write("newer.bin", [b"plylab network 2", &network[16..]].concat());
    sandbox.write("empty.bin", "");
    assert_refused(
        &sandbox,
        "analyze factorblocks:clips=2 greedy:eval=flipped.bin => is damaged
        analyze factorblocks:clips=2 greedy:eval=short.bin => is damaged
        analyze factorblocks:clips=2 greedy:eval=newer.bin => has format `2`
        analyze factorblocks:clips=2 greedy:eval=empty.bin => is not a network
        analyze factorblocks:clips=2 greedy:eval=missing.bin => cannot read missing.bin
        analyze factorblocks greedy:eval=n/data/t/network.bin => trained with clips=2, but this game has clips=3
        analyze connect4 greedy:eval=n/data/t/network.bin => trained for factorblocks, not connect4
        analyze twixt greedy:eval=n/data/t/network.bin => trained for factorblocks, not twixt
        analyze factorblocks:clips=2 @n/data/t/best.toml:weights=zero => needs `eval=off`
        analyze factorblocks:clips=2 @n/data/t/best.toml:w.own_twos=1 => needs `eval=off`
        analyze connect4 mcts:weights=zero => needs `playout_plies` or `prune`
        train pentup expectimax => cannot be trained
        train connect4 mcts => cannot label positions
        train foxhounds expert => `expert` cannot label positions
        train connect4 alphabeta --games 10 => the minimum is 1,000",
    );
}

#[test]
fn a_notebook_uses_a_network_by_the_name_of_its_cell_and_plays_again_when_it_changes() {
    let sandbox = Sandbox::new();
    let notebook = |seed: u32| {
        format!(
            "[train.learnt]\ngame = 'connect4'\nagent = 'alphabeta:depth=1'\ngames = 1000\nseed = {seed}\n\
             [match.m]\ngame = 'connect4'\nagents = ['learnt:depth=2', 'greedy:eval=learnt']\ngames = 20\n"
        )
    };
    let mut games = Vec::new();
    for seed in [1, 2] {
        sandbox.write("experiments/n.toml", notebook(seed));
        sandbox.run("run experiments/n.toml");
        games.push(sandbox.read("data/n/m/games.csv"));
    }
    assert_ne!(games[0], games[1]);
    assert!(sandbox.read("data/n/learnt/best.toml").contains("eval = \"network.bin\""));
}

//! The same runner on every game: large boards, dice, five seats and hidden mines.

use crate::bad_input::assert_refused;
use crate::support::{Sandbox, column, rows};

#[test]
fn every_agent_plays_every_game_that_it_suits_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    for game in [
        "tictactoe",
        "connect4",
        "foxhounds",
        "connect6:size=7",
        "twixt:size=6",
        "factorblocks:clips=2",
        "pentup",
        "minesweeper:level=beginner",
    ] {
        let entries = rows(&sandbox.run(&format!("list {game} --format csv")).stdout);
        let book = if column(&entries, "kind").contains(&"book") { "on" } else { "off" };
        for agent in entries.iter().filter(|entry| entry.text("kind") == "agent").map(|entry| entry.text("name")) {
            let budget = match agent {
                "minimax" | "expectimax" => ",depth=2",
                "expert" => ",nodes=1000",
                "perfect" => ",nodes=5000",
                "mcts" => ",sims=8",
                "ugi" => continue,
                _ => "",
            };
            let line = format!("match {game} {agent}:noise=0.1,book={book}{budget} random --games 6 --name m");
            let [one, three] = [1, 3].map(|threads| {
                let sandbox = Sandbox::new();
                sandbox.study(&format!("{line} --threads {threads}"));
                sandbox.read("data/m/games.csv")
            });
            assert_eq!(one, three, "{line}");
        }
    }
}

#[test]
fn a_sweep_can_vary_the_game_and_splits_its_charts_where_the_sides_differ() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary("sweep twixt random --vary game.size=5,12 --games 20");
    assert!(summary[0].number("mean_plies") < 22.0 && summary[1].number("mean_plies") > 60.0);
    sandbox.run("sweep foxhounds alphabeta --vary depth=1,2 --games 20 --name s");
    assert!(sandbox.read("reports/s/strength-depth-seat2.svg").contains("Score in seat 2 (hounds)"));
}

#[test]
fn a_round_rotates_the_agents_through_five_seats_on_the_same_dice() {
    let sandbox = Sandbox::new();
    let summary = sandbox.summary("match pentup:players=5 tree:name=a tree:name=b --games 5 --name m");
    assert_eq!((column(&summary, "fair_share"), column(&summary, "elo")), (vec!["0.2", "0.8"], vec!["", ""]));
    let games = rows(&sandbox.read("data/m/games.csv"));
    for (game, seat) in games.iter().zip(1..) {
        assert_eq!((game.text(&format!("seat{seat}")), game.text("moves")), ("a", games[0].text("moves")));
    }
    assert_eq!(summary[0].text("wins"), "1");
}

#[test]
fn five_random_agents_each_get_their_fair_share() {
    let summary = Sandbox::new().summary("match pentup:players=5 random random random random random");
    assert!(
        summary.len() == 5 && summary.iter().all(|row| row.covers("score", 0.2)),
        "{:?}",
        column(&summary, "score")
    );
}

#[test]
fn solitaire_agents_play_the_same_deals_and_are_compared_in_pairs() {
    let sandbox = Sandbox::new();
    let line = "match minesweeper:level=beginner rules:tier=single rules --games 500 --name m";
    sandbox.study(line).says("On the same deals it is stronger");
    let summary = rows(&sandbox.read("data/m/summary.csv"));
    assert_eq!((column(&summary, "games"), column(&summary, "elo")), (vec!["500", "500"], vec!["", ""]));
    let games = rows(&sandbox.read("data/m/games.csv"));
    assert_eq!(column(&games[..500], "first_zero1"), column(&games[500..], "first_zero1"));
    assert_eq!(sandbox.summary("sweep minesweeper rules --vary first=corner,middle --games 50").len(), 2);
}

#[test]
fn impossible_boards_unsuitable_agents_and_illegal_moves_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("o.txt", "j10 k10\nj10 k10 J10\n");
    assert_refused(
        &sandbox,
        "match connect6:size=20 safe safe => from 7 to 19
        match twixt:size=4 safe safe => from 5 to 24
        match minesweeper:width=0 rules => `width` must be
        match minesweeper:level=beginner,mines=81 rules => mines
        match minesweeper alphabeta => not an agent for minesweeper | `probability`
        match minesweeper rules --opening-plies 2 => cannot use openings
        sweep minesweeper rules --vary book=off,on --against rules => single-player
        sweep twixt safe --vary size=8,9 => `game.size`
        match pentup alphabeta tree => games with dice | `expectimax`
        match pentup:players=4 tree tree tree => has 4 seats, but got 3 agents
        match factorblocks safe:book=on safe => no built-in book
        match connect6 safe safe --openings o.txt => o.txt:2:9 | move 3, `J10`, is illegal
        analyze twixt safe --moves a1 => move 1, `a1`, is illegal | corner
        analyze foxhounds wall --moves '30-25 0-9' => move 2, `0-9`, is illegal
        analyze factorblocks safe --moves '2 3 4 5-6' => move 4, `5-6`, is illegal",
    );
}

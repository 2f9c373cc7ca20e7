//! Books: reading them, making them, and the built-in ones.

use crate::support::{Sandbox, column, rows};

#[test]
fn a_book_is_matched_through_transpositions_and_mirror_images() {
    let sandbox = Sandbox::new();
    sandbox.write("b.csv", "My book\r\nWeight;Move;Moves\r\n0,5; 1.0 ;2 4 3\r\n");
    for (moves, answer) in [("243", "1 from its book"), ("342", "1 from its book"), ("546", "7 from its book")] {
        sandbox.run(&format!("analyze connect4 priority:book=b.csv --moves {moves}")).says(answer);
    }
    assert!(!sandbox.run("analyze connect4 priority:book=b.csv,book_plies=3 --moves 243").stdout.contains("its book."));
}

#[test]
fn the_built_in_connect_four_book_gives_each_side_two_moves_after_any_opening() {
    let sandbox = Sandbox::new();
    sandbox.study("match connect4 random:book=on random --games 4000 --name m");
    for game in rows(&sandbox.read("data/m/games.csv")).iter().filter(|game| game.number("plies") >= 8.0) {
        let expected = if game.text("seat1") == "random" { ["0", "2"] } else { ["2", "0"] };
        assert_eq!(
            [game.text("book1"), game.text("book2"), game.text("opening_plies")],
            [expected[0], expected[1], "4"]
        );
    }
}

#[test]
fn a_searched_book_holds_its_agents_moves_and_resumes() {
    let sandbox = Sandbox::new();
    let line = "book connect4 --search alphabeta:depth=5,ties=first --opening-plies 1 --name b";
    assert_eq!(column(&sandbox.summary(&format!("{line} --plies 2")), "positions"), ["1", "4"]);
    sandbox.study(&format!("{line} --plies 4 --force")).says("found 5 stored");
    for entry in rows(&sandbox.read("data/b/book.csv")).iter().step_by(9) {
        let analysis = format!("analyze connect4 alphabeta:depth=5,ties=first --moves '{}'", entry.text("moves"));
        sandbox.run(&analysis).says(&format!("plays {}.", entry.text("move")));
    }
    let summary = sandbox.summary("match connect4 safe:book=data/b/book.csv safe --opening-plies 1 --games 20");
    assert!(summary[0].number("book_rate") > 0.05);
}

#[test]
fn a_book_that_never_plays_is_warned_about() {
    Sandbox::new()
        .study("match connect4 safe:book=on safe --opening-plies 10 --games 10")
        .says("never played a move; lower --opening-plies");
}

#[test]
fn a_mined_book_keeps_proven_moves_and_leaves_out_lucky_ones() {
    let sandbox = Sandbox::new();
    let games = |moves: &str, wins: usize, losses: usize| {
        format!("{moves},1\n").repeat(wins) + &format!("{moves},0\n").repeat(losses)
    };
    // 4 is proven, 3 is rare, and 2 is common but only a little lucky. Mirror images prove a reply to 1 together.
    let log =
        games("4", 80, 20) + &games("3", 5, 0) + &games("2", 13, 9) + &games("1 2 4", 1, 14) + &games("7 6", 1, 14);
    sandbox.write("log.csv", format!("moves,score1\n{log}"));
    sandbox.study("book connect4 --from log.csv --plies 2 --name b");
    let book = rows(&sandbox.read("data/b/book.csv"));
    assert_eq!(
        (column(&book, "moves"), column(&book, "move"), column(&book, "games")),
        (vec!["", "1"], vec!["4", "2"], vec!["100", "30"])
    );
    sandbox.run("analyze connect4 random:book=data/b/book.csv --moves 7").says("6 from its book");
    sandbox.exits(2, "book connect4 --from log.csv --min-count 500").says("no move was played in 500 games or more");
}

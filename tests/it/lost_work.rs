//! No command destroys what it cannot make again, and a rerun leaves nothing behind.

use crate::stale::{MODULE, ORDERS, bot_match, with_bot};
use crate::support::{Run, Sandbox, rows};

const MATCH: &str = "match tictactoe safe random --name m";
/// It logs its first match, and never ends its second.
const ENDLESS: &str = "sweep connect4 minimax --vary depth=1,64 --against random --games 2 --name long --threads 1";

fn signal(sandbox: &Sandbox, child: &std::process::Child, name: &str) {
    assert!(sandbox.program("sh", &format!("-c 'kill -s {name} {}'", child.id())).status().unwrap().success());
}

fn games_in(sandbox: &Sandbox, study: &str) -> usize {
    rows(&sandbox.read(&format!("data/{study}/games.csv"))).len()
}

#[test]
fn clean_keeps_the_games_of_a_study_that_was_moved_or_whose_manifest_is_broken() {
    let sandbox = Sandbox::new();
    sandbox.study(&format!("{MATCH} --games 2"));
    let mut place = "data/m".to_owned();
    for folder in ["data/a/b/c", "archive/a/b"] {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
        std::fs::rename(sandbox.path(&place), sandbox.path(&format!("{folder}/m"))).unwrap();
        place = format!("{folder}/m");
        sandbox.run("clean").says("Removed 0 logs");
    }
    let manifest = format!("{place}/manifest.json");
    sandbox.write(&manifest, "{\"form");
    sandbox.run("clean --unfinished").says("Removed 0 logs").says(&format!("{manifest} is missing or unreadable"));
    std::fs::remove_file(sandbox.path(&manifest)).unwrap();
    sandbox.run("clean").says("Removed 0 logs");
    assert_eq!(sandbox.logs().len(), 1);

    std::fs::remove_dir_all(sandbox.path("archive")).unwrap();
    sandbox.write("data/m/summary.csv", "");
    sandbox.run("clean").says("Removed 0 logs");
    std::fs::rename(sandbox.path("data/m"), sandbox.path("data/published")).unwrap();
    sandbox.write("data/published/.plylab", "");
    sandbox.run("clean").says("Removed 1 log").says("MB) of `m`");
    assert!(sandbox.logs().is_empty());
}

#[test]
fn sigterm_and_sighup_stop_a_study_in_order_and_clean_keeps_its_games_until_told() {
    use std::os::unix::process::CommandExt;

    for name in ["TERM", "HUP"] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(ENDLESS);
        // SAFETY: `signal` may be called after a fork. Under `nohup`, the child would ignore SIGHUP and never end.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        let child = sandbox.await_log(command.spawn().unwrap(), 0);
        signal(&sandbox, &child, name);
        assert_eq!(Run::of(child).says("run the same command to continue it").status, Some(130));
        let logged = sandbox.logged_bytes();
        sandbox.run("clean").says("Removed 0 logs").says("of `long`, which did not finish");
        assert_eq!(sandbox.logged_bytes(), logged);
        sandbox.run("clean --unfinished").says("of `long`");
        assert!(sandbox.logs().is_empty());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_study_under_nohup_still_ignores_sighup() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.await_log(sandbox.limited("trap '' HUP", ENDLESS).spawn().unwrap(), 0);
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
    assert_eq!(u64::from_str_radix(ignored.trim(), 16).unwrap() & 1, 1);
}

#[test]
fn an_edited_file_is_set_aside_under_a_name_that_even_a_quiet_run_gives() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "n.toml",
        "tune.t = { game = 'tictactoe', agent = 'greedy', param = 'noise=0..1', games = 200, show = [] }",
    );
    sandbox.run("run n.toml");
    for (path, kept) in [
        ("data/n/t/best.toml", "data/n/t/best-edited-1.toml"),
        ("data/n/t/best.toml", "data/n/t/best-edited-2.toml"),
        ("reports/n/README.md", "reports/n/README-edited-1.md"),
    ] {
        let original = sandbox.read(path);
        let edited = format!("{original}# {kept}\n");
        sandbox.write(path, &edited);
        sandbox.run("run n.toml --quiet").says(&format!("is kept as {kept}"));
        assert_eq!([sandbox.read(path), sandbox.read(kept)], [original, edited]);
    }
}

#[test]
fn a_long_tune_is_set_aside_by_a_short_one_and_still_opens() {
    let sandbox = Sandbox::new();
    let tune =
        |games: u32| sandbox.study(&format!("tune tictactoe greedy --param noise=0..1 --games {games} --name t"));
    tune(2_000);
    let long = ["best.toml", "games.csv", "history.csv"].map(|name| (name, sandbox.read(&format!("data/t/{name}"))));
    tune(200).says("is kept in data/t.old-1");
    long.iter().for_each(|(name, text)| assert_eq!(sandbox.read(&format!("data/t.old-1/{name}")), *text));
    sandbox.run("replay data/t.old-1 --game 1");
    sandbox.run("analyze tictactoe @data/t.old-1/best.toml");
    sandbox.run("clean").says("Removed 0 logs");

    assert_eq!([2_000, 200, 2_000].map(|games| tune(games).played()), [0; 3]);
    assert_eq!(sandbox.files("data"), ["t", "t.old-1", "t.old-2"]);
}

#[test]
fn the_games_of_an_engine_that_has_changed_are_set_aside_with_their_page() {
    let sandbox = with_bot();
    let line = bot_match("", 4).replace(" --no-charts", "");
    sandbox.run(&line);
    let games = sandbox.read("data/m/games.csv");
    sandbox.write(MODULE, ORDERS[1]);
    sandbox.run(&line).says("is kept in data/m.old-1");
    assert!(sandbox.read("data/m.old-1/games.csv") == games && sandbox.read("data/m/games.csv") != games);
    assert!(sandbox.read("reports/m.old-1/index.html").contains("href=\"../../data/m.old-1/games.csv\""));
    assert_eq!(sandbox.files("reports/m.old-1"), sandbox.files("reports/m"));
    sandbox.run("stats data/m.old-1/games.csv");
}

#[test]
fn what_the_same_command_makes_again_is_simply_replaced() {
    let sandbox = with_bot();
    sandbox.run(&bot_match("", 2));
    sandbox.run(&bot_match("", 4));
    sandbox.run(&bot_match("", 4).replace("name=e", "name=renamed"));
    sandbox.write(MODULE, format!("{}# The same moves.\n", ORDERS[0]));
    assert_eq!(sandbox.run(&bot_match("", 4).replace("name=e", "name=renamed")).played(), 4);
    assert_eq!(sandbox.files("data"), ["m"]);
    assert_eq!(sandbox.files("data/m"), ["faults.csv", "games.csv", "manifest.json", "summary.csv"]);
}

/// Windows refuses to rename a file that Excel has open. Here a folder in the way has the same effect.
#[test]
fn a_file_that_cannot_be_replaced_is_named_and_leaves_the_old_set_whole() {
    let sandbox = Sandbox::new();
    sandbox.study(&format!("{MATCH} --games 4"));
    let files =
        || sandbox.files("data/m").iter().map(|name| sandbox.read(&format!("data/m/{name}"))).collect::<Vec<_>>();
    let before = files();
    sandbox.write("data/m/.partial-old-summary.csv/held", "");
    sandbox.exits(1, &format!("{MATCH} --games 8 --no-charts")).says("cannot replace data/m/summary.csv");
    assert_eq!(files(), before);
    std::fs::remove_dir_all(sandbox.path("data/m/.partial-old-summary.csv")).unwrap();
    assert_eq!(sandbox.study(&format!("{MATCH} --games 8")).played(), 0);
    assert_eq!(games_in(&sandbox, "m"), 8);
}

#[test]
fn a_rerun_leaves_an_unchanged_report_alone_and_draws_no_board_twice() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::new();
    let cell = "solve.v.game = 'tictactoe'";
    sandbox.write("n.toml", cell);
    sandbox.run("run n.toml");
    let file_number = || sandbox.path("reports/n/n.ipynb").metadata().unwrap().ino();
    let first = file_number();
    sandbox.run("run n.toml");
    assert_eq!(file_number(), first);

    let [drawing] = &sandbox.tree("data/.store/drawings")[..] else { panic!("one board is drawn") };
    sandbox.write(drawing, "stored");
    sandbox.write("n.toml", format!("{cell} # edited"));
    sandbox.run("run n.toml");
    assert!(sandbox.read("reports/n/n.ipynb").contains("\"image/png\": \"c3RvcmVk\""));
}

#[test]
fn a_study_plays_its_free_matches_and_then_waits_for_one_that_another_study_holds() {
    use std::io::{BufRead, BufReader};
    let sandbox = with_bot();
    // The engine thinks until the gate is opened.
    let gate = "go*) : > thinking; while [ ! -e gate ]; do sleep 0.01; done";
    sandbox.write("bot/bot.sh", sandbox.read("bot/bot.sh").replace("go*)", gate));
    let agents = "random 'ugi:cmd=sh bot/bot.sh,depth=1,timeout=600'";
    let mut first = sandbox.spawn(&format!("match tictactoe {agents} --games 2 --name first --no-charts"));
    while !sandbox.path("thinking").exists() && first.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let mut second =
        sandbox.spawn(&format!("tournament tictactoe {agents} safe --gauntlet --games 2 --name m --no-charts"));
    let mut notes = BufReader::new(second.stderr.take().unwrap()).lines().map(Result::unwrap);
    let waiting = notes.find(|line| line.contains("waiting"));
    let logged_meanwhile = sandbox.logged_bytes();
    sandbox.write("gate", "");
    let rest: String = notes.collect();
    assert_eq!([Run::of(first).status, Run::of(second).status], [Some(0); 2], "{rest}");
    assert_eq!(waiting.unwrap(), "note: waiting for match 1, which the study `first` is running");
    assert!(logged_meanwhile > 0 && rest.contains("played 2 games") && games_in(&sandbox, "m") == 4, "{rest}");
}

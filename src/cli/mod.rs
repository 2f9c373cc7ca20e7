//! Flags, progress and exit codes.

mod analyze;
mod args;
mod bench;
mod exact;
#[cfg(feature = "kernel")]
mod kernel;
mod list;
mod notebook;
mod output;
mod play;
mod progress;
mod replay;
mod stats;
mod study;
mod ugi;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
use self::output::{print, warn_line};
use crate::arena::Registry;
use crate::input::{ErrorKind, Result};
use crate::report::{counted, significant};
use crate::rules::Stop;
use crate::spec::integer_flag;
use crate::studies::Decision;

const INTERRUPTED: u8 = 130;

/// Runs the command line over the games of `registry`. It is all that a `main` needs.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     plylab::run(&plylab::games::registry())
/// }
/// ```
pub fn run(registry: &Registry) -> ExitCode {
    let cli = Cli::parse();
    let stop = Stop::new();
    let handle = stop.clone();
    // Failing to set the handler only makes Ctrl-C end the process at once, which loses nothing either.
    let _ = ctrlc::set_handler(move || {
        if handle.is_raised() {
            std::process::exit(INTERRUPTED.into());
        }
        handle.raise();
    });
    let says_how_to_continue = matches!(cli.command, Command::Play(_));
    ExitCode::from(match dispatch(cli.command, registry, &stop) {
        Ok(None | Some(Decision::Holds)) => 0,
        Ok(Some(Decision::Fails)) => 3,
        Ok(Some(Decision::Undecided)) => 4,
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            if !says_how_to_continue {
                warn_line("interrupted", "a study keeps its finished games, and the same command continues it");
            }
            INTERRUPTED
        }
        Err(error) => {
            output::error_line(&error);
            if error.kind() == ErrorKind::BadInput { 2 } else { 1 }
        }
    })
}

/// Gives a decision only under `--strict`.
fn dispatch(command: Command, registry: &Registry, stop: &Stop) -> Result<Option<Decision>> {
    match command {
        Command::Match { settings, strict, run } => return study::run(&settings, &run, strict, registry, stop),
        Command::Sweep { settings, run } => return study::run(&settings, &run, false, registry, stop),
        Command::Tournament { settings, run } => return study::run(&settings, &run, false, registry, stop),
        Command::Tune { settings, run } => return study::run(&settings, &run, false, registry, stop),
        Command::Stats(arguments) => return stats::run(&arguments, stop),
        Command::Book { settings, run } => return study::run(&settings, &run, false, registry, stop),
        Command::Notebook(command) => return notebook::run(command, registry, stop),
        Command::Exact(command) => exact::run(command, registry, stop)?,
        Command::List { game, output } => list::run(registry, game.as_ref(), output.format)?,
        Command::Analyze(arguments) => analyze::run(&arguments, registry, stop)?,
        Command::Replay(arguments) => replay::run(&arguments, registry, stop)?,
        Command::Play(arguments) => play::run(&arguments, registry, stop)?,
        Command::Perft { game, depth, moves } => {
            let depth = integer_flag("DEPTH", &Some(depth), 0..=64)?.unwrap_or_default() as u32;
            print(&format!("{}\n", registry.game(&game)?.perft(&moves.unwrap_or_default(), depth, stop)?))?;
        }
        Command::Ugi(arguments) => ugi::run(&arguments, registry, stop)?,
        Command::Bench { output } => bench::run(registry, stop, output.format)?,
        Command::Clean { dir, dry_run } => {
            let cleaning = crate::store::clean(&dir, dry_run)?;
            let (verb, size) =
                (if dry_run { "Would remove" } else { "Removed" }, significant(cleaning.bytes as f64 / 1e6));
            let removed = counted(cleaning.removed as u64, "log");
            print(&format!("{verb} {removed} ({size} MB) that no manifest names, leaving {}.\n", cleaning.kept))?;
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "plylab", &mut script);
            print(&String::from_utf8_lossy(&script))?;
        }
    }
    Ok(None)
}

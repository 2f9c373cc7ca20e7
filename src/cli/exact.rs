//! The commands that rest on exact solvers.

use super::output::{OutputFlags, paragraphs};
use super::progress::TerminalMonitor;
use super::study::{self, RunFlags};
use crate::arena::Registry;
use crate::input::{Input, Result};
use crate::report::to_text;
use crate::rules::Stop;
use crate::studies::Lab;
use crate::studies::exact::{AuditSettings, SolveSettings};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Measure what an agent's pruning keeps and loses, move by move, against the truth
    #[command(allow_negative_numbers = true)]
    #[command(
        after_help = "Example:\n  plylab audit connect4 alphabeta --vary prune=forced,random --positions 20 --nodes 50000"
    )]
    Audit {
        #[command(flatten)]
        settings: Box<AuditSettings>,
        #[command(flatten)]
        run: Box<RunFlags>,
    },

    /// Give the exact value of positions, or the shortest game that beats a deterministic agent
    #[command(allow_negative_numbers = true)]
    #[command(
        after_help = "Example:\n  plylab solve connect4 --moves 4444413555\n  plylab solve connect4 --against priority"
    )]
    Solve(Box<SolveArguments>),
}

#[derive(clap::Args)]
pub(super) struct SolveArguments {
    #[command(flatten)]
    settings: SolveSettings,

    /// Threads to solve on, each with a position or a seat of its own [default: every core]
    #[arg(long, value_name = "N")]
    threads: Option<Input>,

    /// Show no progress and no notes
    #[arg(long, short)]
    quiet: bool,

    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(command: Command, registry: &Registry, stop: &Stop) -> Result<()> {
    match command {
        Command::Audit { settings, run } => study::run(&*settings, &run, false, registry, stop).map(drop),
        Command::Solve(arguments) => solve(&arguments, registry, stop),
    }
}

fn solve(arguments: &SolveArguments, registry: &Registry, stop: &Stop) -> Result<()> {
    let monitor = TerminalMonitor::new(arguments.quiet);
    let mut lab = Lab::new(registry, stop.clone(), &monitor);
    lab.set_threads(&arguments.threads)?;
    let found = arguments.settings.solve(&lab)?;
    let verdict = paragraphs(&found.verdict);
    let for_people = || {
        let diagram = found.diagram.as_ref().map(|diagram| format!("{}\n\n", diagram.trim_end())).unwrap_or_default();
        format!("{diagram}{}\n{verdict}", to_text(&found.table))
    };
    arguments.output.format.print(&found.table, for_people, if arguments.quiet { "" } else { &verdict })
}

//! `analyze`: one position, move by move and feature by feature.

use super::output::OutputFlags;
use super::progress::TerminalMonitor;
use crate::arena::Registry;
use crate::input::Result;
use crate::report::to_text;
use crate::rules::Stop;
use crate::studies::{AnalyzeSettings, Lab};

#[derive(clap::Args)]
pub(super) struct AnalyzeArguments {
    #[command(flatten)]
    settings: AnalyzeSettings,
    #[command(flatten)]
    output: OutputFlags,
}

pub(super) fn run(arguments: &AnalyzeArguments, registry: &Registry, stop: &Stop) -> Result<()> {
    let monitor = TerminalMonitor::new(true);
    let mut lab = Lab::new(registry, stop.clone(), &monitor);
    lab.threads = 1;
    let found = arguments.settings.analyze(&lab)?;
    let for_people = || {
        let headline = AnalyzeSettings::headline(&found.moves);
        let tables = [&headline, &found.features].into_iter().filter(|table| !table.rows().is_empty());
        let tables: String = tables.map(|table| format!("\n{}", to_text(table))).collect();
        format!("{}\n\n{}\n{tables}", found.position.diagram.trim_end(), found.sentence)
    };
    arguments.output.format.print(&found.moves, for_people, "")
}

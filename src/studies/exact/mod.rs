//! `solve` and `audit`: what rests on the exact solvers.

mod audit;
mod positions;
mod solve;

pub(crate) use audit::AuditSettings;
pub(crate) use solve::SolveSettings;

use crate::arena::Limits;
use crate::input::{Input, Result};
use crate::spec::integer_flag;

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct SolverFlags {
    /// The most positions to search for one answer, before it is "unknown" [default: suits the game]
    #[arg(long, value_name = "N")]
    pub nodes: Option<Input>,

    /// The most megabytes that the search may hold on each thread [default: 256]
    #[arg(long, value_name = "N")]
    pub table_mb: Option<Input>,
}

impl SolverFlags {
    fn limits(&self, default_nodes: u64) -> Result<Limits> {
        let nodes = integer_flag("nodes", &self.nodes, 1..=1_000_000_000_000_000)?.unwrap_or(default_nodes);
        let megabytes = integer_flag("table-mb", &self.table_mb, 1..=1 << 20)?.unwrap_or(256);
        Ok(Limits { nodes, bytes: usize::try_from(megabytes << 20).unwrap_or(usize::MAX) })
    }
}

//! The commands that rest on exact solvers.

use crate::arena::Registry;
use crate::input::Result;
use crate::rules::Stop;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _: &Registry, _: &Stop) -> Result<()> {
    match command {}
}

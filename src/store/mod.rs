//! Match logs, exports, manifests and locks.
//!
//! One rule gives resume, more or fewer games, and new sweep values: a study is a list of (key, units wanted), and does
//! only what its logs lack. Exports are made from the logs, and are never resumed from.

mod clean;
mod export;
mod lock;
mod log;
mod manifest;
mod name;

pub(crate) use clean::clean;
pub(crate) use export::{Export, Folder, StagedFile, is_intact};
pub(crate) use log::{Key, LogReader, LogWriter, Store};
pub(crate) use manifest::{AgentEntry, FigureEntry, FileEntry, GameEntry, Manifest, MatchEntry};
pub(crate) use name::StudyName;

//! From `name:key=value` text to typed, validated settings.
//!
//! A [`Setting`] is declared once. Parsing, errors, `list`, sweeps and the cache key all read that declaration.

mod agent_file;
mod flag;
mod resolve;
mod setting;
mod settings;
mod syntax;
mod vary;

pub(crate) use agent_file::AgentFile;
pub(crate) use flag::{choice_flag, integer_flag, real_flag, real_list_flag};
pub(crate) use resolve::{Layer, Unused, find_setting, resolve};
pub use setting::Setting;
pub use settings::{Settings, Value};
pub(crate) use syntax::{Assignment, Head, Spec, quote};
pub(crate) use vary::{MOST_MATCHES, Vary};

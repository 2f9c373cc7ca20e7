//! Utilities for all other modules: errors and their locations, tables, CPU dispatch, bit helpers and units of work.

mod bits;
mod build_id;
mod codec;
mod cpu_dispatch;
mod error;
mod located_text;
mod notices;
mod number_format;
mod paths;
mod python_process;
mod sorting;
mod stop;
mod table;
mod thread_time;
mod work;

pub(crate) use bits::set_bits;
pub(crate) use build_id::{Build, program_name};
pub(crate) use codec::{Decoder, Encoder, frames, read_frame};
pub(crate) use cpu_dispatch::{Avx2, CpuPath, Portable, on_best_path};
pub use error::{Error, ErrorKind, Result};
pub(crate) use error::{did_you_mean, list_names};
pub use located_text::Input;
pub(crate) use notices::Notices;
pub(crate) use number_format::{count, counted, duration, elo, likelihood, percent, points, rough_count, significant};
pub(crate) use paths::{from_here, relative_path, without_absolute_paths};
pub(crate) use python_process::PythonProcess;
pub(crate) use sorting::OrderBy;
pub use stop::Stop;
pub use table::{Cell, Table};
pub(crate) use thread_time::{counting_wait, thread_time};
pub(crate) use work::{Work, Worker, unit_worker};

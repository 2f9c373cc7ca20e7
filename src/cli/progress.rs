//! Progress on stderr: a bar on a terminal, and elsewhere a plain line now and then.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output::note_line;
use crate::studies::{Monitor, Progress};

const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(10);

pub(crate) struct TerminalMonitor {
    is_quiet: bool,
    current: Mutex<Option<Showing>>,
}

struct Showing {
    progress: Progress,
    bar: Option<ProgressBar>,
    last_line: Instant,
}

impl TerminalMonitor {
    pub fn new(is_quiet: bool) -> Self {
        Self { is_quiet, current: Mutex::new(None) }
    }

    fn with_current<T>(&self, act: impl FnOnce(&mut Option<Showing>) -> T) -> T {
        act(&mut self.current.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Monitor for TerminalMonitor {
    fn note(&self, text: &str) {
        if !self.is_quiet {
            match self.with_current(|current| current.as_ref()?.bar.clone()) {
                Some(bar) => bar.suspend(|| note_line(text)),
                None => note_line(text),
            }
        }
    }

    fn start(&self, total: u64, noun: &'static str) {
        if self.is_quiet {
            return;
        }
        let bar = std::io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{spinner} {bar:20.cyan/dim} {wide_msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(total).with_style(style);
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        self.with_current(|current| {
            *current = Some(Showing { progress: Progress::new(total, noun), bar, last_line: Instant::now() })
        });
    }

    fn advance(&self, done: u64, status: &str) {
        self.with_current(|current| {
            let Some(Showing { progress, bar, last_line }) = current else { return };
            progress.advance(done);
            if let Some(bar) = bar {
                bar.set_position(progress.position());
                bar.set_message(progress.line(status));
            } else if last_line.elapsed() >= BETWEEN_PLAIN_LINES {
                *last_line = Instant::now();
                let _ = writeln!(std::io::stderr(), "{}", progress.line(status));
            }
        });
    }

    fn skip(&self, found: u64) {
        self.with_current(|current| current.iter_mut().for_each(|showing| showing.progress.found += found));
    }

    fn finish(&self) {
        if let Some(Showing { progress, bar, .. }) = self.with_current(Option::take) {
            bar.inspect(|bar| bar.finish_and_clear());
            note_line(&progress.closing_line());
        }
    }
}

//! How far some work has got, in words.

use std::time::{Duration, Instant};

use crate::report::{count, counted, duration, significant};

/// Is told how a study is going.
pub(crate) trait Monitor: Sync {
    fn note(&self, text: &str);
    /// Work on `total` of `noun` begins.
    fn start(&self, total: u64, noun: &'static str);
    fn advance(&self, done: u64, status: &str);
    /// So many were found done already.
    fn skip(&self, found: u64);
    fn finish(&self);
}

pub(crate) struct Progress {
    total: u64,
    noun: &'static str,
    started: Instant,
    pub done: u64,
    pub found: u64,
}

impl Progress {
    pub fn new(total: u64, noun: &'static str) -> Self {
        Self { total, noun, started: Instant::now(), done: 0, found: 0 }
    }

    pub fn position(&self) -> u64 {
        (self.done + self.found).min(self.total)
    }

    fn rate(&self) -> f64 {
        self.done as f64 / self.started.elapsed().as_secs_f64().max(1e-6)
    }

    pub fn line(&self, status: &str) -> String {
        let left = Duration::from_secs_f64(((self.total - self.position()) as f64 / self.rate().max(1e-6)).min(1e15));
        let (position, total) = (count(self.position()), counted(self.total, self.noun));
        format!("{position}/{total}, {}/s, {} left; {status}", significant(self.rate()), duration(left))
    }

    pub fn closing_line(&self) -> String {
        let verb = if self.noun == "game" { "played" } else { "searched" };
        let mut line = format!("{verb} {}", counted(self.done, self.noun));
        if self.done > 0 {
            line += &format!(" in {} ({} a second)", duration(self.started.elapsed()), significant(self.rate()));
        }
        if self.found > 0 {
            line += &format!(", and found {} stored", count(self.found));
        }
        line
    }
}

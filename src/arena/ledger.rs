//! The books of an executor: which units are handed out, and which results wait for those before them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Flow, Job, Sink, frames};
use crate::input::Result;
use crate::rules::Stop;

/// Hands out the units of all jobs in order, and passes their results to the sink in order, however they come back.
pub(crate) struct Ledger<'a> {
    jobs: &'a [Job<'a>],
    sink: &'a mut dyn Sink,
    stop: Stop,
    /// One for each job that has been opened. Only the last has units left to hand out.
    opened: Vec<Account>,
    closed: usize,
    buffered_bytes: usize,
}

struct Account {
    /// The units that the sink lacked when the job was opened.
    missing: Range<u64>,
    unclaimed: Range<u64>,
    next_to_deliver: u64,
    /// Finished batches by their first unit.
    waiting: BTreeMap<u64, Vec<u8>>,
    is_closed: bool,
    stop: Stop,
}

/// The job whose units are being handed out.
pub(crate) struct Demand {
    pub job: usize,
    /// How many units it lacked at first.
    pub missing: u64,
    pub unclaimed: u64,
}

#[derive(Clone)]
pub(crate) struct Batch {
    pub job: usize,
    pub units: Range<u64>,
    /// Raised once the results are no longer wanted.
    pub stop: Stop,
}

impl<'a> Ledger<'a> {
    pub fn new(jobs: &'a [Job<'a>], sink: &'a mut dyn Sink, stop: &Stop) -> Self {
        Self { jobs, sink, stop: stop.clone(), opened: Vec::new(), closed: 0, buffered_bytes: 0 }
    }

    /// The size of the results that wait for earlier ones.
    pub fn buffered_bytes(&self) -> usize {
        self.buffered_bytes
    }

    /// Opens jobs until one has units to hand out. `None` when all are handed out, or if stopped.
    pub fn demand(&mut self) -> Result<Option<Demand>> {
        while !self.stop.is_raised() {
            let opened = self.opened.len();
            if let Some(account) = self.opened.last().filter(|account| !account.unclaimed.is_empty()) {
                let [missing, unclaimed] = [&account.missing, &account.unclaimed].map(|units| units.end - units.start);
                return Ok(Some(Demand { job: opened - 1, missing, unclaimed }));
            }
            let Some(job) = self.jobs.get(opened) else { break };
            let missing = self.sink.open(opened)?..job.units;
            self.opened.push(Account {
                unclaimed: missing.clone(),
                next_to_deliver: missing.start,
                waiting: BTreeMap::new(),
                is_closed: false,
                stop: self.stop.child(),
                missing,
            });
            if self.opened[opened].missing.is_empty() {
                self.close(opened)?;
            }
        }
        Ok(None)
    }

    /// Hands out up to `size` units of the latest `demand`.
    pub fn claim(&mut self, demand: &Demand, size: u64) -> Batch {
        let account = &mut self.opened[demand.job];
        let start = account.unclaimed.start;
        account.unclaimed.start += size.min(demand.unclaimed);
        Batch { job: demand.job, units: start..account.unclaimed.start, stop: account.stop.clone() }
    }

    /// Takes the frames of the batch's first units, or of all of them.
    pub fn deliver(&mut self, batch: &Batch, finished: Vec<u8>) -> Result<()> {
        let account = &mut self.opened[batch.job];
        if account.is_closed {
            return Ok(());
        }
        self.buffered_bytes += finished.len();
        account.waiting.insert(batch.units.start, finished);
        while let Some(ready) = account.waiting.remove(&account.next_to_deliver) {
            self.buffered_bytes -= ready.len();
            let flow = self.sink.accept(batch.job, &ready)?;
            account.next_to_deliver += frames(&ready).count() as u64;
            if flow == Flow::Enough || account.next_to_deliver >= account.missing.end {
                return self.close(batch.job);
            }
        }
        Ok(())
    }

    /// How many jobs the sink has open.
    pub fn open_jobs(&self) -> usize {
        self.opened.len() - self.closed
    }

    fn close(&mut self, job: usize) -> Result<()> {
        let account = &mut self.opened[job];
        (account.is_closed, account.unclaimed) = (true, 0..0);
        account.stop.raise();
        self.buffered_bytes -= std::mem::take(&mut account.waiting).values().map(Vec::len).sum::<usize>();
        self.closed += 1;
        self.sink.close(job)
    }
}

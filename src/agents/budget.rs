//! How much work a move may take, and the meter that holds a search to it.

use std::time::{Duration, Instant};

use crate::rules::Stop;
use crate::spec::{Setting, Settings};

/// The deepest that any search goes.
pub(crate) const MAX_DEPTH: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Budget {
    Depth(u32),
    Nodes(u64),
    Time(Duration),
}

impl Budget {
    /// `depth`, `nodes` and `ms`, for a search that deepens.
    pub fn settings(default_depth: i64, depth_help: &str) -> Vec<Setting> {
        vec![
            Setting::integer("depth", default_depth, 1..=i64::from(MAX_DEPTH), depth_help).one_of("budget"),
            Setting::integer("nodes", 1, 1..=1_000_000_000_000, "budget: positions to search for each move")
                .optional()
                .one_of("budget"),
            Self::time_setting(),
        ]
    }

    pub fn time_setting() -> Setting {
        Setting::real(
            "ms",
            1.0,
            0.001..=3_600_000.0,
            "budget: milliseconds for each move; such games do not repeat exactly",
        )
        .optional()
        .one_of("budget")
    }

    /// `count` names the setting that limits nodes.
    pub fn from_settings(settings: &Settings, count: &str) -> Self {
        match (settings.optional_real("ms"), settings.optional_integer(count)) {
            (Some(ms), _) => Self::Time(Duration::from_secs_f64(ms / 1000.0)),
            (_, Some(nodes)) => Self::Nodes(nodes as u64),
            _ => Self::Depth(settings.integer("depth") as u32),
        }
    }

    pub fn deepest(self) -> u32 {
        if let Self::Depth(depth) = self { depth } else { MAX_DEPTH }
    }
}

/// Counts nodes, and now and then looks at the clock and the stop flag.
pub(super) struct Meter {
    nodes: u64,
    next_look: u64,
    /// Nodes between looks. Under a time budget it adapts, because a node's cost varies a thousandfold between games.
    stride: u64,
    node_limit: u64,
    clock: Option<Clock>,
    is_enforced: bool,
    is_spent: bool,
    stop: Stop,
}

struct Clock {
    deadline: Instant,
    last_look: Instant,
    tolerance: Duration,
}

impl Meter {
    const UNTIMED_STRIDE: u64 = 1024;

    pub fn new() -> Self {
        let stop = Stop::new();
        Self {
            nodes: 0,
            next_look: 0,
            stride: 1,
            node_limit: 0,
            clock: None,
            is_enforced: false,
            is_spent: false,
            stop,
        }
    }

    /// Begins a move. Only `stop` can end the search until [`Self::enforce`] is called.
    pub fn start(&mut self, budget: Budget, stop: &Stop) {
        (self.nodes, self.node_limit, self.clock, self.stride) = (0, u64::MAX, None, Self::UNTIMED_STRIDE);
        match budget {
            Budget::Depth(_) => {}
            Budget::Nodes(limit) => self.node_limit = limit,
            Budget::Time(time) => {
                let now = Instant::now();
                let tolerance = (time / 100).min(Duration::from_millis(1));
                (self.clock, self.stride) = (Some(Clock { deadline: now + time, last_look: now, tolerance }), 1);
            }
        }
        (self.next_look, self.is_enforced, self.is_spent) = (self.stride, false, false);
        self.stop.follow(stop);
    }

    /// From now on the budget may end the search, because there is a move to fall back on.
    pub fn enforce(&mut self) {
        self.is_enforced = true;
        self.next_look = self.next_look.min(self.node_limit);
    }

    #[inline(always)]
    pub fn count_node(&mut self) {
        self.nodes += 1;
    }

    /// Whether the search must end. Once true, it stays so.
    #[inline(always)]
    pub fn check(&mut self) -> bool {
        self.nodes >= self.next_look && self.look()
    }

    /// Whether an earlier [`Self::check`] ended the search.
    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    #[cold]
    fn look(&mut self) -> bool {
        let mut is_over_budget = self.nodes >= self.node_limit;
        if let Some(clock) = &mut self.clock {
            let now = Instant::now();
            is_over_budget = now >= clock.deadline;
            self.stride =
                if now - clock.last_look < clock.tolerance / 2 { self.stride * 2 } else { self.stride.div_ceil(2) };
            clock.last_look = now;
        }
        self.is_spent |= (self.is_enforced && is_over_budget) || self.stop.is_raised();
        if !self.is_spent {
            self.next_look = (self.nodes + self.stride).min(if self.is_enforced { self.node_limit } else { u64::MAX });
        }
        self.is_spent
    }
}

//! Descriptions of a configured game and its agents.

use super::EXTERNAL;
use crate::base::{Build, Input, Result};
use crate::engines::Protocol;
use crate::evaluation::InputLayout;
use crate::input::split_start;
use crate::rules::{Counter, Feature, Preset, PruningRule, Seat, SolverInfo, Turn};
use crate::spec::{Setting, Settings, resolve};

/// The facts about a configured game that need no play.
pub(crate) struct GameInfo {
    pub build: Build,
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    pub declared: Vec<Setting>,
    pub settings: Settings,
    /// The name with every setting, and the contents of files in place of their paths.
    pub fingerprint: String,
    pub seats: usize,
    /// Whether a list of moves needs no spaces.
    pub has_compact_moves: bool,
    /// What `--position` takes, if the game can start from a given position.
    pub start_form: Option<&'static str>,
    pub roles: Vec<&'static str>,
    pub has_hidden_state: bool,
    pub has_chance: bool,
    pub opening_plies: u32,
    pub opening_plies_with_book: u32,
    pub features: Vec<Feature>,
    /// `None` if the game cannot use a network.
    pub inputs: Option<InputLayout>,
    pub pruning_rules: Vec<PruningRule>,
    pub counters: Vec<Counter>,
    pub book: Option<&'static str>,
    /// `None` for a game with chance or hidden information, or without exactly two seats.
    pub solver: Option<SolverInfo>,
    pub agents: Vec<AgentInfo>,
}

impl GameInfo {
    /// The seat to move after the `typed` moves. It is an error if there is none.
    pub fn mover(&self, turn: Turn, typed: &Input) -> Result<Seat> {
        match turn {
            Turn::Seat(seat) => Ok(seat),
            Turn::Chance => {
                Err(typed.error("the next ply is a roll of the dice").with_help("end the moves with a roll"))
            }
            Turn::Over(outcome) => {
                let winner = (0..self.seats).map(Seat::new).find(|&seat| outcome.is_won_by(seat));
                let winner = winner.map_or("nobody".into(), |seat| self.seat_name(seat));
                let message = format!("the game is over after these moves, and {winner} has won");
                Err(typed.error(message).with_help("leave out the last move"))
            }
        }
    }

    /// Splits the text of a position into its start, which is empty for the usual one, and its moves.
    pub fn split_position<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let (start, moves) = self.start_form.map_or((None, text), |_| split_start(text));
        (start.unwrap_or_default(), moves)
    }

    /// The name with every setting.
    pub fn to_spec_text(&self) -> String {
        self.settings.to_spec_text(self.name)
    }

    /// The title, with the settings that differ from the defaults.
    pub fn full_title(&self) -> String {
        let defaults = resolve(self.name, &self.declared, &[]).map(|(settings, _)| settings).unwrap_or_default();
        let changed =
            self.settings.iter().filter(|&(name, value)| defaults.get(name) != Some(value) && self.name != EXTERNAL);
        let changed: Vec<String> = changed.map(|(name, value)| format!("{name}={value}")).collect();
        if changed.is_empty() { self.title.into() } else { format!("{} ({})", self.title, changed.join(", ")) }
    }

    /// `seat 1`, or `seat 1 (fox)`.
    pub fn seat_name(&self, seat: Seat) -> String {
        self.roles.get(seat.index()).map_or_else(|| seat.to_string(), |role| format!("{seat} ({role})"))
    }

    pub fn suitable_agents(&self) -> impl Iterator<Item = &AgentInfo> {
        self.agents.iter().filter(|agent| agent.objection.is_none() && agent.name != Protocol::Snapshot.agent())
    }
}

pub(crate) struct AgentInfo {
    pub name: &'static str,
    pub about: &'static str,
    pub preset: Option<Preset>,
    pub is_engine: bool,
    /// Its own settings, then those that every agent has.
    pub declared: Vec<Setting>,
    pub counters: &'static [Counter],
    /// Why the agent cannot play this game, if it cannot.
    pub objection: Option<&'static str>,
}

//! Choosing the few games that a report shows, and setting a logged game out for people.

use super::Lab;
use crate::arena::{Ending, GameInfo, GameRecord, Round};
use crate::input::{Result, Table};
use crate::report::page::{Frame, SampleGame};
use crate::report::significant;
use crate::rules::{Score, Seat, Turn};
use crate::store::{GameEntry, Manifest, MatchEntry, Store};

/// Samples come from the start of a match, so choosing them costs the same however long it is.
const ROUNDS_READ: u64 = 500;
/// A game whose pictures hold more shapes than this in all is too heavy for a page.
const MOST_SHAPES: usize = 1_500_000;
const MOST_PLIES: u32 = 2_000;

/// Each with the reason for choosing it.
pub(super) fn choose(manifest: &Manifest, summary: &Table, store: &Store) -> Result<Vec<GameEntry>> {
    let mut chosen = Vec::new();
    for entry in telling_matches(manifest, summary) {
        let mut games = first_games(entry, store)?;
        games.retain(|(game, _)| game.plies <= MOST_PLIES);
        games.sort_by_key(|(game, _)| game.plies);
        let (agent, is_alone) = (&entry.agents[0].label, manifest.matches.len() == 1);
        let against = entry.agents.get(1).filter(|_| !is_alone && entry.agents.len() == 2);
        let against = against.map_or(String::new(), |opponent| format!(" against {}", opponent.label));
        let mut picks = Vec::new();
        for fate in ["win", "loss", "draw"] {
            let alike: Vec<_> = games.iter().filter(|(game, _)| fate_of(game) == fate).collect();
            picks.extend(
                alike.get(alike.len() / 2).map(|&game| (format!("A typical {fate} for {agent}{against}"), game)),
            );
        }
        if is_alone {
            let extremes = [("A short game", games.first()), ("A long game", games.last())];
            for (title, game) in extremes.into_iter().filter_map(|(title, game)| Some((title, game?))) {
                if picks.iter().all(|(_, picked)| picked.0.plies != game.0.plies) {
                    picks.push((title.into(), game));
                }
            }
        } else {
            picks.truncate(2);
        }
        chosen.extend(picks.into_iter().map(|(title, (_, game))| GameEntry { title, ..game.clone() }));
    }
    Ok(chosen)
}

/// The matches in which the first agent scored the most, the median and the least.
fn telling_matches<'a>(manifest: &'a Manifest, summary: &Table) -> Vec<&'a MatchEntry> {
    let mut scores = std::collections::HashMap::new();
    for row in (0..summary.rows().len()).rev() {
        scores.insert(summary.cell(row, "match").to_string(), summary.cell(row, "score").number());
    }
    let score = |entry: &MatchEntry| scores.get(&entry.number.to_string()).copied().flatten().unwrap_or(0.0);
    let mut ranked: Vec<&MatchEntry> = manifest.matches.iter().collect();
    ranked.sort_by(|a, b| score(b).total_cmp(&score(a)));
    let mut places = vec![0, ranked.len() / 2, ranked.len().saturating_sub(1)];
    places.dedup();
    places.into_iter().filter_map(|place| ranked.get(place).copied()).collect()
}

fn first_games(entry: &MatchEntry, store: &Store) -> Result<Vec<(GameRecord, GameEntry)>> {
    let (mut log, mut round, mut games) = (store.read(&entry.key)?, Round::default(), Vec::new());
    for round_number in 1..=entry.rounds.min(ROUNDS_READ) {
        let Some(payload) = log.next()? else { break };
        round.decode(payload);
        for record in &round.games {
            let game = GameEntry {
                title: String::new(),
                match_number: entry.number,
                game: games.len() as u64 + 1,
                round: round_number,
                seats: record.seats.iter().map(|seat| entry.agents[usize::from(seat.slot)].label.clone()).collect(),
                scores: record.seats.iter().map(|seat| seat.score.fraction()).collect(),
                ending: record.ending.name().into(),
                opening_plies: record.opening_plies as usize,
                moves: record.moves.clone(),
            };
            games.push((record.clone(), game));
        }
    }
    Ok(games)
}

/// How it went for the first agent.
fn fate_of(game: &GameRecord) -> &'static str {
    match game.seats.iter().find(|seat| seat.score > Score::DRAW) {
        Some(winner) if winner.slot == 0 => "win",
        None if game.seats.len() > 1 => "draw",
        _ => "loss",
    }
}

/// `Seat 1 wins.`, and the like.
pub(crate) fn result_sentence(info: &GameInfo, scores: &[f64], ending: &str) -> String {
    let result = match (scores, scores.iter().position(|&score| score == 1.0)) {
        ([_], Some(_)) => "Won".into(),
        ([0.0], _) => "Lost".into(),
        (_, Some(winner)) => info.seat_name(Seat::new(winner)).replacen('s', "S", 1) + " wins",
        ([first, second, ..], _) if first == second && scores.iter().all(|score| score == first) => "Drawn".into(),
        _ => format!("Scored {}", scores.iter().map(|&score| significant(score)).collect::<Vec<_>>().join(" to ")),
    };
    if ending == Ending::Rules.name() { result + "." } else { format!("{result} ({}).", ending.replace('_', " ")) }
}

/// The chosen games of `manifest`, position by position.
pub(super) fn replayed(manifest: &Manifest, lab: &Lab) -> Result<Vec<SampleGame>> {
    let mut games = Vec::new();
    for sample in &manifest.samples {
        let Some(entry) = manifest.matches.iter().find(|entry| entry.number == sample.match_number) else { continue };
        let game = lab.registry.game(&entry.game.as_str().into())?;
        let replay = |moves: &str| game.replay(&moves.into(), entry.seed, sample.round.saturating_sub(1));
        let shapes = replay("")?[0].picture.as_ref().map_or(0, |picture| picture.shapes.len());
        if shapes * sample.moves.split(' ').count() > MOST_SHAPES {
            continue;
        }
        let mut mover = None;
        let frames = replay(&sample.moves)?.into_iter().map(|position| {
            let next = if let Turn::Seat(seat) = position.turn { Some(seat) } else { None };
            let mover = std::mem::replace(&mut mover, next);
            Frame { picture: position.picture, diagram: position.diagram, last_move: position.last_move, mover }
        });
        games.push(SampleGame {
            title: sample.title.clone(),
            place: sample.place(manifest.matches.len() > 1),
            seats: sample.seating(game.info()),
            result: result_sentence(game.info(), &sample.scores, &sample.ending),
            opening_plies: sample.opening_plies,
            frames: frames.collect(),
        });
    }
    Ok(games)
}

impl GameEntry {
    /// `Game 7`, or `Match 2, game 7`.
    pub fn place(&self, names_match: bool) -> String {
        if names_match {
            format!("Match {}, game {}", self.match_number, self.game)
        } else {
            format!("Game {}", self.game)
        }
    }

    /// Each seat's name, and who sat there.
    pub fn seating(&self, info: &GameInfo) -> Vec<(String, String)> {
        (0..info.seats).map(|index| info.seat_name(Seat::new(index))).zip(self.seats.iter().cloned()).collect()
    }
}

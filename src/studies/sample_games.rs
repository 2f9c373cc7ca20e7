//! Choosing the few games that a report shows.

use std::collections::HashMap;

use super::matches::GameResult;
use super::{Environment, result_sentence};
use crate::base::{OrderBy, Result, Table};
use crate::referee::Round;
use crate::report::page::{SampleGame, SamplePosition};
use crate::rules::Turn;
use crate::store::{GameEntry, Manifest, MatchEntry, Store};

/// Samples come from the start of a match, so choosing them costs the same however long it is.
const ROUNDS_READ: u64 = 500;
/// A game whose pictures hold more shapes than this in all is too heavy for a page.
const MAX_SHAPES: usize = 1_500_000;
/// The limit on the plies of all of a page's games together.
const MAX_PLIES_PER_PAGE: u32 = 5_000;

struct CandidateGame {
    plies: u32,
    /// The first agent's result.
    result: &'static str,
    game: GameEntry,
}

/// The games to show, each with a title that says why it was chosen.
pub(super) fn choose(manifest: &Manifest, summary: &Table, store: &Store) -> Result<Vec<GameEntry>> {
    let mut chosen = Vec::new();
    let mut plies = 0;
    for entry in representative_matches(manifest, summary) {
        let mut candidates = first_games(entry, store)?;
        candidates.order_by_key(|candidate| candidate.plies);
        for (title, pick) in picks(&candidates, entry, manifest.matches.len() == 1) {
            if chosen.is_empty() || plies + pick.plies <= MAX_PLIES_PER_PAGE {
                plies += pick.plies;
                chosen.push(GameEntry { title, ..pick.game.clone() });
            }
        }
    }
    Ok(chosen)
}

/// For each result, the game of median length. If the study has only one match, also the shortest and the longest
/// games.
fn picks<'a>(
    by_length: &'a [CandidateGame],
    entry: &MatchEntry,
    is_only_match: bool,
) -> Vec<(String, &'a CandidateGame)> {
    let opponent = entry.agents.get(1).filter(|_| !is_only_match).map(|agent| format!(" against {}", agent.label));
    let mut picks = Vec::new();
    for result in ["win", "loss", "draw"] {
        let alike: Vec<&CandidateGame> = by_length.iter().filter(|candidate| candidate.result == result).collect();
        let title =
            format!("A typical {result} for {}{}", entry.agents[0].label, opponent.as_deref().unwrap_or_default());
        picks.extend(alike.get(alike.len() / 2).map(|&median| (title, median)));
    }
    if !is_only_match {
        picks.truncate(2);
        return picks;
    }
    for (title, extreme) in [("A short game", by_length.first()), ("A long game", by_length.last())] {
        let extreme = extreme.filter(|extreme| picks.iter().all(|(_, picked)| picked.plies != extreme.plies));
        picks.extend(extreme.map(|extreme| (title.into(), extreme)));
    }
    picks
}

/// The matches in which the first agent scored the most, the median and the least.
fn representative_matches<'a>(manifest: &'a Manifest, summary: &Table) -> Vec<&'a MatchEntry> {
    // In reverse, so that the first row of each match is the one kept.
    let mut scores = HashMap::new();
    for row in (0..summary.rows().len()).rev() {
        scores.insert(summary.cell(row, "match").to_string(), summary.cell(row, "score").number());
    }
    let score = |entry: &MatchEntry| scores.get(&entry.number.to_string()).copied().flatten().unwrap_or(0.0);
    let mut ranked: Vec<&MatchEntry> = manifest.matches.iter().collect();
    ranked.order_by(|a, b| score(b).total_cmp(&score(a)));
    let mut places = vec![0, ranked.len() / 2, ranked.len().saturating_sub(1)];
    places.dedup();
    places.into_iter().filter_map(|place| ranked.get(place).copied()).collect()
}

fn first_games(entry: &MatchEntry, store: &Store) -> Result<Vec<CandidateGame>> {
    let mut log = store.read(&entry.key)?;
    let mut round = Round::default();
    let mut games = Vec::new();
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
            games.push(CandidateGame {
                plies: record.plies,
                result: ["win", "draw", "loss"][GameResult::of(record).result_of(0)],
                game,
            });
        }
    }
    Ok(games)
}

/// The chosen games of `manifest`, position by position.
pub(super) fn replayed(manifest: &Manifest, env: &Environment) -> Result<Vec<SampleGame>> {
    let mut games = Vec::new();
    let mut opened = HashMap::new();
    for sample in &manifest.samples {
        let Some(entry) = manifest.matches.iter().find(|entry| entry.number == sample.match_number) else { continue };
        if !opened.contains_key(&entry.game) {
            opened.insert(&entry.game, env.registry.game(&entry.game.as_str().into())?);
        }
        let game = &opened[&entry.game];
        let replay = |moves: &str| game.replay(&moves.into(), entry.seed, sample.round.saturating_sub(1));
        let shapes = replay("")?[0].picture.as_ref().map_or(0, |picture| picture.shapes.len());
        if shapes * sample.moves.split(' ').count() > MAX_SHAPES {
            continue;
        }
        let mut mover = None;
        let frames = replay(&sample.moves)?.into_iter().map(|position| {
            let next = if let Turn::Seat(seat) = position.turn { Some(seat) } else { None };
            let mover = std::mem::replace(&mut mover, next);
            SamplePosition {
                picture: position.picture,
                diagram: position.diagram,
                last_move: position.last_move,
                mover,
            }
        });
        games.push(SampleGame {
            title: sample.title.clone(),
            place: match manifest.matches.len() {
                1 => format!("`--game {}`", sample.game),
                _ => format!("`--match {} --game {}`", sample.match_number, sample.game),
            },
            seats: sample.seating(game.info()),
            result: result_sentence(game.info(), &sample.seats, &sample.scores, &sample.ending),
            opening_plies: sample.opening_plies,
            frames: frames.collect(),
        });
    }
    Ok(games)
}

//! The answers of an external game, as it sends them and after checking. An error completes "the game ...".

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::Value;

use super::node::Move;
use crate::rules::{Feature, MAX_FEATURES, MAX_SEATS, Outcome, Score, Seat, Turn, check_notation, hash_key};

const PROTOCOL: u64 = 1;
/// A larger count, times the largest weight, could saturate an evaluation.
const MAX_COUNT: f64 = 5_000.0;
const MAX_NAMES: usize = 1_000_000;

/// One copy of each name, kept until the process ends.
fn intern(name: &str) -> Result<&'static str, String> {
    static NAMES: LazyLock<RwLock<HashSet<&'static str>>> = LazyLock::new(RwLock::default);
    if let Some(known) = NAMES.read().get(name) {
        return Ok(known);
    }
    let mut names = NAMES.write();
    if names.len() == MAX_NAMES || name.len() > 1_000 {
        return Err("has more than 1,000,000 different moves, or a name of more than 1,000 bytes".into());
    }
    let name = String::leak(name.into());
    names.insert(name);
    Ok(name)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GameAnswer {
    protocol: u64,
    title: Option<String>,
    seats: usize,
    #[serde(default)]
    chance: bool,
    #[serde(default)]
    hidden_information: bool,
    #[serde(default)]
    simultaneous_moves: bool,
    #[serde(default)]
    features: Vec<FeatureAnswer>,
    opening_plies: Option<u32>,
    #[serde(default)]
    playouts: bool,
    #[serde(default)]
    board: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FeatureAnswer {
    name: String,
    weight: f64,
    #[serde(default)]
    help: String,
}

pub(super) struct Description {
    /// As it was sent.
    pub text: String,
    pub title: &'static str,
    pub seats: usize,
    pub has_chance: bool,
    pub features: Vec<Feature>,
    pub opening_plies: Option<u32>,
    pub has_playouts: bool,
    pub has_board: bool,
}

impl GameAnswer {
    pub fn checked(self, text: String) -> Result<Description, String> {
        let too_many_features = format!("has more than {MAX_FEATURES} features");
        let refusals = [
            (self.protocol != PROTOCOL, "speaks another version of the protocol than 1"),
            (self.hidden_information, "has hidden information, which an external game cannot have"),
            (self.simultaneous_moves, "has simultaneous moves, but plylab's seats take turns"),
            (!(1..=MAX_SEATS).contains(&self.seats), "must have from 1 to 8 seats"),
            (self.features.len() > MAX_FEATURES, &too_many_features),
            (self.opening_plies > Some(1_000), "has more than 1,000 opening plies"),
        ];
        if let Some((_, reason)) = refusals.into_iter().find(|&(applies, _)| applies) {
            return Err(reason.into());
        }
        let plain = |text: &str| intern(&format!("{:.200}", text.replace(char::is_control, " ")));
        let mut features: Vec<Feature> = Vec::new();
        for FeatureAnswer { name, weight, help } in &self.features {
            let is_word = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            if !is_word || features.iter().any(|known| known.name.eq_ignore_ascii_case(name)) || weight.abs() > 1e5 {
                return Err(format!(
                    "has the feature `{name:.60}`, which needs a name of its own in letters, digits and `_`, and a weight within ±100,000"
                ));
            }
            features.push(Feature::new(intern(name)?, *weight, plain(help)?));
        }
        Ok(Description {
            text,
            title: plain(self.title.as_deref().unwrap_or("An external game"))?,
            seats: self.seats,
            has_chance: self.chance,
            features,
            opening_plies: self.opening_plies,
            has_playouts: self.playouts,
            has_board: self.board,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PositionAnswer<'a> {
    turn: Option<Value>,
    #[serde(default, borrow)]
    moves: Vec<Name<'a>>,
    key: Option<Value>,
    #[serde(default)]
    features: Vec<Vec<Value>>,
    scores: Option<Vec<f64>>,
}

#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
pub(super) struct ChildrenAnswer<'a> {
    #[serde(borrow)]
    pub children: Vec<PositionAnswer<'a>>,
}

#[derive(Deserialize)]
pub(super) struct BoardAnswer {
    pub board: String,
}

/// What the program says of one position.
pub(super) struct Facts {
    pub turn: Turn,
    pub moves: Vec<Move>,
    pub key: Option<u64>,
    /// Every feature of the first seat, then those of the second, and so on.
    pub features: Vec<i32>,
}

impl PositionAnswer<'_> {
    /// `known` holds moves that were checked before, so that threads seldom share a lock.
    pub fn checked(self, game: &Description, known: &mut HashSet<Move>) -> Result<Facts, String> {
        let key = self.key.as_ref().map(|key| hash_key(&key.to_string()));
        if let Some(scores) = &self.scores {
            return Ok(Facts {
                turn: Turn::Over(outcome(scores, game.seats)?),
                moves: Vec::new(),
                key,
                features: Vec::new(),
            });
        }
        let turn = match &self.turn {
            Some(turn) if turn == "chance" && game.has_chance => Turn::Chance,
            Some(turn) if turn == "chance" => return Err("has a chance turn, but did not declare `chance`".into()),
            Some(turn) => match turn.as_u64().filter(|seat| (1..=game.seats as u64).contains(seat)) {
                Some(seat) => Turn::Seat(Seat::new(seat as usize - 1)),
                None => return Err(format!("gave the turn {turn}, but its seats are numbered 1 to {}", game.seats)),
            },
            None => return Err("gave a position with neither `turn` nor `scores`".into()),
        };
        let mut moves = Vec::with_capacity(self.moves.len());
        for Name(name) in &self.moves {
            if !known.contains(&**name) {
                check_notation(name).map_err(|problem| format!("is at fault: {problem:.300}"))?;
                known.insert(intern(name)?);
            }
            moves.extend(known.get(&**name));
        }
        if moves.is_empty() {
            return Err("gave no moves and no `scores`; a seat that cannot move needs a move such as `pass`".into());
        }
        let mut sorted = moves.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1] && turn != Turn::Chance) {
            return Err(format!("lists the move `{}` twice", pair[0]));
        }
        Ok(Facts { turn, moves, key, features: self.counts(game)? })
    }

    fn counts(&self, game: &Description) -> Result<Vec<i32>, String> {
        let size = game.features.len();
        let has_all = self.features.len() == game.seats && self.features.iter().all(|counts| counts.len() == size);
        if !has_all && (size > 0 || self.features.iter().any(|counts| !counts.is_empty())) {
            return Err(format!("must give `features` as {} lists, one for each seat, of {size} numbers", game.seats));
        }
        let count = |(value, feature): (&Value, &Feature)| match value.as_f64().or(value.as_bool().map(f64::from)) {
            Some(count) if count.fract() == 0.0 && count.abs() <= MAX_COUNT => Ok(count as i32),
            _ => Err(format!("gave {value} for `{}`, but a feature is a whole number within ±5,000", feature.name)),
        };
        self.features.iter().flat_map(|counts| counts.iter().zip(&game.features)).map(count).collect()
    }
}

fn outcome(scores: &[f64], seats: usize) -> Result<Outcome, String> {
    let total: f64 = scores.iter().sum();
    let are_shares =
        scores.iter().all(|score| (0.0..=1.0).contains(score)) && (seats == 1 || (total - 1.0).abs() < 0.011);
    if scores.len() != seats || !are_shares {
        let rule = if seats == 1 {
            "one score from 0 to 1".into()
        } else {
            format!("{seats} scores from 0 to 1 that add up to 1")
        };
        return Err(format!("gave the scores {scores:?}, but must give {rule}"));
    }
    let share = |score: &f64| Score::new(if seats == 1 { *score } else { score / total });
    Ok(Outcome::from_scores(&scores.iter().map(share).collect::<Vec<_>>()))
}

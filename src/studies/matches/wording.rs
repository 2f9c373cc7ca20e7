//! Verdicts: sentences that say who is stronger, by how much and how surely.

use super::{Match, Tally};
use crate::arena::Seating;
use crate::report::{counted, elo, likelihood, percent, significant};
use crate::stats::{EloEstimate, Estimate};

/// `+120 Elo (95% interval +95 to +146)`, or only a bound after a clean sweep.
pub(crate) fn elo_phrase(estimate: EloEstimate) -> String {
    match estimate {
        EloEstimate { value: Some(value), low: Some(low), high: Some(high) } => {
            format!("{} Elo (95% interval {} to {})", elo(value), elo(low), elo(high))
        }
        EloEstimate { low: Some(low), .. } => format!("at least {} Elo (95% bound)", elo(low)),
        EloEstimate { high: Some(high), .. } => format!("at most {} Elo (95% bound)", elo(high)),
        _ => "an unknown amount".into(),
    }
}

pub(crate) fn rate_phrase(rate: Estimate) -> String {
    format!("{} (95% interval {} to {})", percent(rate.value), percent(rate.low), percent(rate.high))
}

/// What to say if the first agent, called `who`, never left its seat.
pub(crate) fn seat_caveat(planned: &Match, who: &str) -> Option<String> {
    let Seating::Fixed(seat) = planned.lineup.seating else { return None };
    Some(format!(
        "{who} always had {}, so its result includes whatever that seat is worth.",
        planned.info().seat_name(seat)
    ))
}

/// The games that count as evidence.
fn evidence(tally: &Tally) -> String {
    let games = counted(tally.games / tally.rounds * (tally.rounds - tally.repeats), "game");
    if tally.repeats == 0 { games } else { format!("{games}, repeats left out") }
}

/// For a match with two or more seats.
pub(crate) fn match_verdict(planned: &Match, tally: &Tally) -> Vec<String> {
    if planned.info().seats == 2 {
        return two_seat_verdict(planned, tally).into_iter().flatten().collect();
    }
    // When the second agent fills the table, its share is only the rest of the first one's.
    let judged = if tally.agents.len() == 2 { 1 } else { tally.agents.len() };
    let sentence = |slot: usize| {
        let (score, share) = (tally.agents[slot].score.estimate()?, planned.fair_share(slot)?);
        let standing = match score.covers(share) {
            true => "which is consistent with",
            false if score.value > share => "clearly above",
            false => "clearly below",
        };
        Some(format!(
            "`{}` scores {}, {standing} its fair share of {}.",
            planned.label(slot),
            rate_phrase(score),
            percent(share)
        ))
    };
    (0..judged).filter_map(sentence).chain(seat_caveat(planned, &format!("`{}`", planned.label(0)))).collect()
}

fn two_seat_verdict(planned: &Match, tally: &Tally) -> Option<Vec<String>> {
    let first = tally.agents[0].score.estimate()?;
    let leader = usize::from(!first.covers(0.5) && first.value < 0.5);
    let (ahead, behind) = (&tally.agents[leader], &tally.agents[1 - leader]);
    let (score, name, other) = (ahead.score.estimate()?, planned.label(leader), planned.label(1 - leader));
    let (lead, games) = (elo_phrase(score.into()), evidence(tally));
    let mut sentences = vec![if first.covers(0.5) {
        format!(
            "No clear difference: `{name}` scores {} against `{other}` over {games}, which is {lead}.",
            percent(score.value)
        )
    } else {
        let los = ahead.score.los().map(|los| format!(", and its likelihood of superiority is {}", likelihood(los)));
        format!(
            "`{name}` is stronger than `{other}`: {lead}. It scores {} over {games}{}.",
            percent(score.value),
            los.unwrap_or_default()
        )
    }];
    sentences.extend(seat_caveat(planned, &format!("`{}`", planned.label(0))));
    if let (Some(own @ 2.0..), Some(theirs @ 2.0..)) = (ahead.nodes_a_move.value(), behind.nodes_a_move.value())
        && !(0.9..1.1).contains(&(own / theirs))
    {
        sentences.push(format!("`{name}` searches {} times as many nodes a move.", significant(own / theirs)));
    }
    Some(sentences)
}

//! Ranking the rows of a sweep: the best, those statistically tied with it, and the Pareto front.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::grid::Grid;
use crate::base::{OrderBy, count, counted, percent, significant};
use crate::referee::Seating;
use crate::stats::{Confidence, Estimate};
use crate::studies::matches::{
    Cells, PlannedMatch, Tally, elo_phrase, games_to_decide, interval_cells, named_cells, points_phrase, rate_phrase,
    seat_caveat,
};

/// How many rows a sentence names before it only counts them.
const MAX_NAMED: usize = 5;
/// How many groups get a verdict in words.
const MAX_GROUPS: usize = 12;

/// The rows that share their conditions.
pub(super) struct Group {
    /// Best first.
    pub order: Vec<usize>,
    /// The best row's score, with an interval that allows for picking it from all the rows of the sweep.
    best_score: Option<Estimate>,
    /// That score compared with the fair share. `None` in a single-player game.
    winner: Option<Ordering>,
}

pub(super) struct Ranking {
    pub groups: Vec<Group>,
    /// Each row's group, and its place in it from 0.
    places: Vec<(usize, usize)>,
    /// Each row's score minus that of the best of its group, paired by round. The intervals are corrected for comparing
    /// every pair of rows in every group.
    gaps: Vec<Option<Estimate>>,
    /// Whether each row is on the Pareto front of its group.
    is_on_front: Vec<bool>,
    /// Each row's nodes per move, and its score.
    points: Vec<(f64, f64)>,
}

impl Ranking {
    pub fn new(grid: &Grid, matches: &[PlannedMatch], tallies: &[Tally]) -> Self {
        let cost_and_score = |tally: &Tally| {
            (tally.agents[0].nodes_per_move.value().unwrap_or(0.0), tally.agents[0].score.mean().unwrap_or(0.0))
        };
        let points: Vec<(f64, f64)> = tallies.iter().map(cost_and_score).collect();
        let rows = points.len();
        let members = grid.groups();
        let of_any_pair = Confidence::across(members.iter().map(|rows| rows.len() * (rows.len() - 1) / 2).sum());
        let mut ranking = Self {
            groups: Vec::new(),
            places: vec![(0, 0); rows],
            gaps: vec![None; rows],
            is_on_front: vec![false; rows],
            points,
        };
        for mut order in members {
            let points = &ranking.points;
            if order.iter().all(|&row| points[row].0 > 0.0) {
                let front = pareto_front(&order.iter().map(|&row| points[row]).collect::<Vec<_>>());
                front.into_iter().for_each(|index| ranking.is_on_front[order[index]] = true);
            }
            order.order_by(|&a, &b| points[b].1.total_cmp(&points[a].1).then(points[a].0.total_cmp(&points[b].0)));
            let best = &tallies[order[0]];
            for (place, &row) in order.iter().enumerate() {
                ranking.places[row] = (ranking.groups.len(), place);
                ranking.gaps[row] = tallies[row].lead_over(best, of_any_pair).filter(|_| place > 0);
            }
            let planned = &matches[order[0]];
            let best_score = best.agents[0].score.estimate_at(Confidence::across(rows));
            let winner = planned.fair_share(0).zip(best_score).map(|(share, score)| match planned.config.seating {
                Seating::Rotate => score.compared_with(share),
                Seating::Fixed(_) => Ordering::Equal,
            });
            ranking.groups.push(Group { order, best_score, winner });
        }
        ranking
    }

    /// The rows, group by group and best first.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().flat_map(|group| group.order.iter().copied())
    }

    fn is_tied(&self, row: usize) -> bool {
        self.gaps[row].is_none_or(|gap| gap.high >= 0.0)
    }

    pub fn cells(&self, row: usize) -> Cells {
        let yes_or_no = |is_so: bool| Some(if is_so { "yes" } else { "no" });
        let (group, place) = self.places[row];
        let winner = self.groups[group].winner.filter(|_| place == 0).map(|comparison| match comparison {
            Ordering::Greater => "stronger",
            Ordering::Less => "weaker",
            Ordering::Equal => "undecided",
        });
        let flags = named_cells([
            ("tied_with_best", yes_or_no(self.is_tied(row))),
            ("pareto", yes_or_no(self.is_on_front[row])),
            ("winner", winner),
        ]);
        [named_cells([("rank", place + 1)]), interval_cells("vs_best", self.gaps[row]), flags].concat()
    }

    pub fn verdict(&self, grid: &Grid, matches: &[PlannedMatch], tallies: &[Tally]) -> Vec<String> {
        if matches.iter().any(|other| other.fair_share(0) != matches[0].fair_share(0)) {
            return vec!["These games have different numbers of seats, so the ranking says little. Compare each score with its `fair_share` in the summary.".into()];
        }
        let of_group = |group: &Group| self.verdict_of(group, grid, &matches[group.order[0]], &tallies[group.order[0]]);
        if let [only] = &self.groups[..] {
            return of_group(only);
        }
        let paragraph =
            |group: &Group| grid.conditions_phrase(&grid.points[group.order[0]]) + &of_group(group).join(" ");
        let mut sentences: Vec<String> = self.groups.iter().take(MAX_GROUPS).map(paragraph).collect();
        if self.groups.len() > MAX_GROUPS {
            sentences.push("The column `winner` has the verdicts for the other conditions.".into());
        }
        sentences.push(format!("These intervals are corrected for all {}.", counted(matches.len() as u64, "match")));
        sentences.extend(seat_caveat(&matches[0], "The agent"));
        sentences
    }

    fn verdict_of(&self, group: &Group, grid: &Grid, planned: &PlannedMatch, tally: &Tally) -> Vec<String> {
        let name = |row: usize| format!("`{}`", grid.name(&grid.points[row]));
        let best = group.order[0];
        let Some(score) = group.best_score else { return Vec::new() };
        let opponent = planned.opponents(0);
        let lead = elo_phrase(score.into());
        let is_alone = self.groups.len() > 1 && group.order.len() == 1;
        let still = if is_alone { "" } else { "still " };
        let result = match (planned.info().seats, planned.config.seating, group.winner) {
            (1, ..) => format!("wins {}", rate_phrase(score)),
            (2, Seating::Fixed(_), _) => format!("scores {} against `{opponent}`", rate_phrase(score)),
            (2, _, Some(Ordering::Greater)) => format!("is stronger than `{opponent}`: {lead}"),
            (2, _, Some(Ordering::Less)) => format!("is {still}weaker than `{opponent}`: {lead}"),
            (2, ..) => format!("is not clearly different from `{opponent}`: {lead}"),
            _ => format!(
                "has a fair share of {} against `{opponent}`, and scores {}",
                percent(planned.fair_share(0).unwrap_or(0.0)),
                rate_phrase(score)
            ),
        };
        if is_alone {
            return vec![format!("{} {result}.", name(best))];
        }
        let rows = group.order.len() as u64;
        let mut sentences = vec![format!("The best of {} is {}. It {result}.", counted(rows, "setting"), name(best))];
        if self.groups.len() == 1 {
            if rows > 1 {
                sentences[0] += &format!(" The interval allows for picking the best of {}.", count(rows));
            }
            sentences.extend(seat_caveat(planned, "It"));
            let share = planned.fair_share(0).filter(|_| planned.config.seating == Seating::Rotate);
            sentences.extend(
                share.and_then(|share| games_to_decide(tally, score, share, Confidence::across(rows as usize))),
            );
        }
        let Some(&second) = group.order.get(1) else { return sentences };

        let tied: Vec<usize> = group.order[1..].iter().copied().filter(|&row| self.is_tied(row)).collect();
        sentences.push(match (&tied[..], self.gaps[second]) {
            ([], Some(gap)) => {
                let lead = points_phrase(Estimate { value: -gap.value, low: -gap.high, high: -gap.low });
                format!(
                    "It is clearly ahead of every other setting. Its score is above that of {} by {lead}.",
                    name(second)
                )
            }
            _ => {
                let named: Vec<String> = tied.iter().take(MAX_NAMED).map(|&row| name(row)).collect();
                let more = if tied.len() > MAX_NAMED {
                    format!(" and {} more", count((tied.len() - MAX_NAMED) as u64))
                } else {
                    String::new()
                };
                format!("It is not clearly ahead of {}{more}.", named.join("; "))
            }
        });
        let nodes = |row: usize| self.points[row].0;
        let cheapest = tied.iter().copied().min_by(|&a, &b| nodes(a).total_cmp(&nodes(b)));
        if let Some(row) = cheapest.filter(|&row| nodes(row) > 0.0 && nodes(row) < 0.8 * nodes(best)) {
            sentences.push(format!(
                "Of those, {} is cheapest: {} nodes per move, compared with {}.",
                name(row),
                significant(nodes(row)),
                significant(nodes(best))
            ));
        }
        sentences
    }
}

/// The indices of the (cost, strength) points that are stronger than every point that costs no more, cheapest first.
pub(super) fn pareto_front(points: &[(f64, f64)]) -> Vec<usize> {
    let mut front: Vec<usize> = (0..points.len()).collect();
    front.order_by(|&a, &b| points[a].0.total_cmp(&points[b].0).then(points[b].1.total_cmp(&points[a].1)));
    let mut strongest = f64::NEG_INFINITY;
    front.retain(|&index| {
        let is_stronger = points[index].1 > strongest;
        strongest = strongest.max(points[index].1);
        is_stronger
    });
    front
}

/// A warning for each key whose values all gave the same moves at the same cost.
pub(super) fn keys_without_effect(grid: &Grid, tallies: &[Tally]) -> Vec<String> {
    let has_no_effect = |dimension: usize| {
        let mut digests = HashMap::new();
        let mut has_compared = false;
        let is_alike = grid.points.iter().zip(tallies).filter(|(point, _)| point.coordinates[dimension].is_some()).all(
            |(point, tally)| {
                let others = grid.describe(point, |other| other != dimension);
                digests
                    .insert(others, tally.digest)
                    .inspect(|_| has_compared = true)
                    .is_none_or(|earlier| earlier == tally.digest)
            },
        );
        // A key that decides whether other keys apply has rows that cannot be compared.
        let is_gate = grid.points.iter().any(|point| {
            point.coordinates.iter().enumerate().any(|(other, index)| other != dimension && index.is_none())
        });
        is_alike && has_compared && !is_gate
    };
    let idle = grid.dimensions.iter().enumerate().filter(|&(index, _)| has_no_effect(index));
    idle.map(|(_, dimension)| {
        format!("varying `{}` changed no move and no node count; try values further apart, or drop it", dimension.name)
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_front_leaves_out_what_is_more_expensive_and_no_stronger() {
        assert_eq!(pareto_front(&[(5.0, 0.9), (1.0, 0.2), (2.0, 0.2), (3.0, 0.6), (3.0, 0.7), (9.0, 0.8)]), [1, 4, 0]);
    }
}

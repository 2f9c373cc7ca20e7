//! Joint ratings by the Bradley–Terry model, with a draw as half a win.
//!
//! Intervals come from the sandwich estimate of the fit's covariance, with the round as the unit of evidence.

use nalgebra::{DMatrix, DVector};

use super::{Confidence, EloEstimate, Sample};

const ELO_A_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// All the rounds between two players, scored for the first.
pub(crate) struct Meeting<'a> {
    pub players: [usize; 2],
    pub rounds: &'a Sample,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rating {
    /// Players who never met, even through others, are in different groups, whose ratings cannot be compared.
    pub group: usize,
    /// Those who won or lost everything against the main body of their group have only a bound.
    pub elo: EloEstimate,
}

/// Within each group the ratings average 0, unless `anchor` is there to be 0.
pub(crate) fn rate(players: usize, meetings: &[Meeting], anchor: Option<usize>) -> Vec<Rating> {
    let edges: Vec<Edge> = meetings.iter().filter_map(Edge::of).collect();
    let met = reachable(players, edges.iter().flat_map(|edge| [(edge.first, edge.second), (edge.second, edge.first)]));
    let took_points = reachable(players, edges.iter().flat_map(Edge::scorers));
    let peers_of = |player: usize| {
        (0..players).filter(|&other| took_points[player][other] && took_points[other][player]).collect::<Vec<_>>()
    };

    let mut ratings = vec![Rating::default(); players];
    for (group, founder) in (0..players).filter(|&player| !met[player][..player].contains(&true)).enumerate() {
        let members: Vec<usize> = (0..players).filter(|&player| met[founder][player]).collect();
        let anchor = anchor.filter(|anchor| members.contains(anchor));
        let core = anchor.map_or_else(
            || members.iter().map(|&member| peers_of(member)).max_by_key(Vec::len).unwrap_or_default(),
            peers_of,
        );
        let zero = anchor.map_or(core.clone(), |anchor| vec![anchor]);
        let exact = Fit::new(&core, &edges);
        // With each clean sweep taken at its lower bound, everyone has a finite rating, which serves as their bound.
        let cautious = Fit::new(&members, &edges.iter().map(|edge| edge.softened(&took_points)).collect::<Vec<_>>());
        for &player in &members {
            let bound = |is_bounded: bool| is_bounded.then(|| cautious.elo(player, &zero).0);
            let elo = if core.contains(&player) {
                let (value, margin) = exact.elo(player, &zero);
                EloEstimate { value: Some(value), low: Some(value - margin), high: Some(value + margin) }
            } else {
                EloEstimate {
                    value: None,
                    low: bound(took_points[player][core[0]]),
                    high: bound(took_points[core[0]][player]),
                }
            };
            ratings[player] = Rating { group, elo };
        }
    }
    ratings
}

#[derive(Clone, Copy)]
struct Edge {
    first: usize,
    second: usize,
    rounds: f64,
    score: f64,
    /// Of the first player's total over the rounds.
    variance: f64,
}

impl Edge {
    fn of(meeting: &Meeting) -> Option<Self> {
        let (rounds, score) = (meeting.rounds.size(), meeting.rounds.mean()?);
        // As if one more round had gone each way, so that a few equal results do not pass for certainty.
        let variance =
            rounds * meeting.rounds.variance()? + (score * score + (1.0 - score).powi(2)) * rounds / (rounds + 2.0);
        Some(Self { first: meeting.players[0], second: meeting.players[1], rounds, score, variance })
    }

    /// (who, against whom), for each side that scored anything.
    fn scorers(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        [
            (self.score > 0.0).then_some((self.first, self.second)),
            (self.score < 1.0).then_some((self.second, self.first)),
        ]
        .into_iter()
        .flatten()
    }

    fn softened(&self, took_points: &[Vec<bool>]) -> Self {
        if took_points[self.first][self.second] && took_points[self.second][self.first] {
            return *self;
        }
        let bound = libm::exp(-Confidence::USUAL.0 / 2.0 / self.rounds);
        Self { score: if self.score > 0.5 { bound } else { 1.0 - bound }, ..*self }
    }
}

/// Who reaches whom along `links`. Everyone reaches themselves.
fn reachable(players: usize, links: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<bool>> {
    let mut reach: Vec<Vec<bool>> = (0..players).map(|from| (0..players).map(|to| from == to).collect()).collect();
    links.for_each(|(from, to)| reach[from][to] = true);
    for via in 0..players {
        let onward = reach[via].clone();
        for row in reach.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(reaches, &further)| *reaches |= further);
        }
    }
    reach
}

struct Fit<'a> {
    members: &'a [usize],
    logits: DVector<f64>,
    covariance: DMatrix<f64>,
}

impl<'a> Fit<'a> {
    /// By Newton's method, on the edges among `members`.
    fn new(members: &'a [usize], edges: &[Edge]) -> Self {
        let (size, place) = (members.len(), |player| members.binary_search(&player).ok());
        let edges: Vec<(usize, usize, &Edge)> =
            edges.iter().filter_map(|edge| Some((place(edge.first)?, place(edge.second)?, edge))).collect();
        let laplacian = |weight: &dyn Fn(usize, usize, &Edge) -> f64| {
            let mut matrix = DMatrix::zeros(size, size);
            for &(a, b, edge) in &edges {
                let weight = weight(a, b, edge);
                [(a, a, weight), (b, b, weight), (a, b, -weight), (b, a, -weight)]
                    .into_iter()
                    .for_each(|(row, column, add)| matrix[(row, column)] += add);
            }
            matrix
        };
        let (mut logits, mut inverse) = (DVector::<f64>::zeros(size), DMatrix::zeros(size, size));
        for _ in 0..200 {
            let expected = |a: usize, b: usize| 1.0 / (1.0 + libm::exp(logits[b] - logits[a]));
            let mut surplus = DVector::zeros(size);
            for &(a, b, edge) in &edges {
                surplus[a] += edge.rounds * (edge.score - expected(a, b));
                surplus[b] -= edge.rounds * (edge.score - expected(a, b));
            }
            // Only differences are determined. Adding a constant pins the mean, and makes the matrix invertible.
            let information = laplacian(&|a, b, edge| edge.rounds * expected(a, b) * expected(b, a)).add_scalar(1.0);
            let Some(next) = information.try_inverse() else { break };
            inverse = next;
            let step: DVector<f64> = &inverse * surplus;
            logits += &step / step.amax().max(1.0);
            if step.amax() < 1e-10 {
                break;
            }
        }
        Self { members, logits, covariance: &inverse * laplacian(&|_, _, edge| edge.variance) * &inverse }
    }

    /// The player's rating above the mean of `zero`, and the margin of its 95% interval.
    fn elo(&self, player: usize, zero: &[usize]) -> (f64, f64) {
        let share =
            |member: &usize| f64::from(*member == player) - f64::from(zero.contains(member)) / zero.len() as f64;
        let contrast = DVector::from_iterator(self.members.len(), self.members.iter().map(share));
        let variance = contrast.dot(&(&self.covariance * &contrast)).max(0.0);
        (ELO_A_LOGIT * contrast.dot(&self.logits), ELO_A_LOGIT * (Confidence::USUAL.0 * variance).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rng;
    use crate::stats::score_of;
    use crate::testing::draw_counts;

    /// Each meeting is two players, and the first one's losses and wins.
    fn rated(players: usize, results: &[(usize, usize, [u64; 2])], anchor: Option<usize>) -> Vec<Rating> {
        let samples: Vec<Sample> = results.iter().map(|(_, _, counts)| Sample::from_counts(counts)).collect();
        let meetings: Vec<Meeting> =
            results.iter().zip(&samples).map(|(&(a, b, _), rounds)| Meeting { players: [a, b], rounds }).collect();
        rate(players, &meetings, anchor)
    }

    fn values(ratings: &[Rating]) -> Vec<Option<f64>> {
        ratings.iter().map(|rating| rating.elo.value.map(|elo| (elo * 100.0).round() / 100.0)).collect()
    }

    #[test]
    fn ratings_are_fitted_jointly() {
        let results = [(0, 1, [250, 750]), (1, 2, [250, 750]), (0, 2, [100, 900])];
        assert_eq!(values(&rated(3, &results, None)), [Some(190.85), Some(0.0), Some(-190.85)]);
        assert_eq!(values(&rated(3, &results, Some(2))), [Some(381.7), Some(190.85), Some(0.0)]);
    }

    #[test]
    fn a_clean_sweep_gives_a_bound_and_leaves_the_others_alone() {
        let ratings = rated(4, &[(0, 1, [0, 100]), (1, 2, [50, 50]), (2, 3, [0, 100])], None);
        assert_eq!(values(&ratings), [None, Some(0.0), Some(0.0), None]);
        assert_eq!((ratings[0].elo.low.map(f64::round), ratings[0].elo.high), (Some(685.0), None));
        assert_eq!((ratings[3].elo.low, ratings[3].elo.high.map(f64::round)), (None, Some(-685.0)));
    }

    #[test]
    fn groups_that_never_met_are_rated_apart() {
        let ratings = rated(4, &[(0, 2, [25, 75]), (1, 3, [50, 50])], None);
        assert_eq!(ratings.iter().map(|rating| rating.group).collect::<Vec<_>>(), [0, 1, 0, 1]);
        assert_eq!(values(&ratings), [Some(95.42), Some(0.0), Some(-95.42), Some(0.0)]);
    }

    #[test]
    fn intervals_cover_the_true_ratings_about_95_times_in_100() {
        let (truth, mut rng, mut covered) = ([150.0, 30.0, -60.0, -120.0], Rng::new(1), 0);
        for _ in 0..500 {
            let pairs = (0..4).flat_map(|a| (0..a).map(move |b| (a, b)));
            let play = |(a, b): (usize, usize)| {
                let score = score_of(truth[a] - truth[b]);
                (a, b, draw_counts(&[1.0 - score, score], 60, &mut rng).try_into().unwrap())
            };
            let ratings = rated(4, &pairs.map(play).collect::<Vec<_>>(), None);
            covered += ratings
                .iter()
                .zip(truth)
                .filter(|(rating, truth)| rating.elo.low < Some(*truth) && Some(*truth) < rating.elo.high)
                .count();
        }
        assert!((1860..=1950).contains(&covered), "{covered} of 2000");
    }
}

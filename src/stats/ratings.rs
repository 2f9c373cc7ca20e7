//! Joint ratings by the Bradley–Terry model, with a draw as half a win.
//!
//! Intervals are by profile likelihood, which follows the skew of lopsided results. A round varies less than the coin
//! toss that the model takes it for, so the likelihood is scaled by how much the rounds really did vary.

use nalgebra::{DMatrix, DVector};

use super::{Confidence, EloEstimate, Sample};

const ELO_A_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// Profiling costs the fourth power of the number of players. Beyond this many, intervals come from the curvature.
const MOST_PROFILED: usize = 40;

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
    /// A place in the ranking, even for those who have no estimate.
    pub height: f64,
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
        // If every result was a clean sweep there is no main body, and all have at most a bound.
        let core = if anchor.is_none() && core.len() == 1 { Vec::new() } else { core };
        let zero =
            anchor.map_or_else(|| if core.is_empty() { members.clone() } else { core.clone() }, |anchor| vec![anchor]);
        let exact = Fit::new(&core, &edges);
        // With each clean sweep taken at its lower bound, everyone has a finite rating, which serves as their bound.
        let cautious = Fit::new(&members, &edges.iter().map(|edge| edge.softened(&took_points)).collect::<Vec<_>>());
        for &player in &members {
            let guess = cautious.elo(player, &zero);
            let others = || members.iter().copied().filter(|&other| other != player);
            let (is_above, is_below) = match core.first() {
                Some(&peer) => (took_points[player][peer], took_points[peer][player]),
                None => (
                    others().all(|other| !took_points[other][player]),
                    others().all(|other| !took_points[player][other]),
                ),
            };
            let elo = if core.contains(&player) {
                exact.estimate(player, &zero)
            } else {
                EloEstimate { value: None, low: is_above.then_some(guess), high: is_below.then_some(guess) }
            };
            let height = elo.value.unwrap_or(guess + 1e6 * (f64::from(is_above) - f64::from(is_below)));
            ratings[player] = Rating { group, elo, height };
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
    /// Of one round's score.
    variance: f64,
}

impl Edge {
    fn of(meeting: &Meeting) -> Option<Self> {
        let (rounds, score) = (meeting.rounds.size(), meeting.rounds.mean()?);
        let variance = meeting.rounds.variance()?;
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
    /// Those among the members, with players numbered by their place in `members`.
    edges: Vec<Edge>,
    logits: DVector<f64>,
    /// Of the information at `logits`.
    inverse: DMatrix<f64>,
}

impl<'a> Fit<'a> {
    fn new(members: &'a [usize], edges: &[Edge]) -> Self {
        let (size, place) = (members.len(), |player| members.binary_search(&player).ok());
        let edges = edges
            .iter()
            .filter_map(|edge| Some(Edge { first: place(edge.first)?, second: place(edge.second)?, ..*edge }));
        let mut fit =
            Self { members, edges: edges.collect(), logits: DVector::zeros(size), inverse: DMatrix::zeros(size, size) };
        let mut logits = fit.logits.clone();
        fit.inverse = fit.climb(&mut logits, None);
        Self { logits, ..fit }
    }

    /// Newton's method, with a contrast of the ratings held at a value if `held` is given. Gives the inverse of the
    /// information at the top.
    fn climb(&self, logits: &mut DVector<f64>, held: Option<(&DVector<f64>, f64)>) -> DMatrix<f64> {
        let size = self.members.len();
        let mut inverse = DMatrix::zeros(size, size);
        for _ in 0..if size == 0 { 0 } else { 200 } {
            // Only differences are determined. Starting from a constant pins the mean, and makes the matrix invertible.
            let (mut surplus, mut information) = (DVector::zeros(size), DMatrix::from_element(size, size, 1.0));
            for &Edge { first: a, second: b, rounds, score, .. } in &self.edges {
                let expected = 1.0 / (1.0 + libm::exp(logits[b] - logits[a]));
                for (own, other, sign) in [(a, b, 1.0), (b, a, -1.0)] {
                    surplus[own] += sign * rounds * (score - expected);
                    information[(own, own)] += rounds * expected * (1.0 - expected);
                    information[(own, other)] -= rounds * expected * (1.0 - expected);
                }
            }
            let Some(next) = information.try_inverse() else { break };
            inverse = next;
            let mut step: DVector<f64> = &inverse * surplus;
            if let Some((contrast, value)) = held {
                let way: DVector<f64> = &inverse * contrast;
                step += &way * ((value - contrast.dot(&(&*logits + &step))) / contrast.dot(&way));
            }
            *logits += &step / step.amax().max(1.0);
            if step.amax() < 1e-9 {
                break;
            }
        }
        inverse
    }

    fn log_likelihood(&self, logits: &DVector<f64>) -> f64 {
        let of_edge = |edge: &Edge| {
            let gap = logits[edge.first] - logits[edge.second];
            -edge.rounds
                * (edge.score * libm::log1p(libm::exp(-gap)) + (1.0 - edge.score) * libm::log1p(libm::exp(gap)))
        };
        self.edges.iter().map(of_edge).sum()
    }

    /// How much rounds vary, relative to coin tosses. With few results it stays near 1, which is the cautious end.
    fn dispersion(&self) -> f64 {
        let total =
            |variance: fn(&Edge) -> f64| 1.0 + self.edges.iter().map(|edge| edge.rounds * variance(edge)).sum::<f64>();
        total(|edge| edge.variance) / total(|edge| edge.score * (1.0 - edge.score))
    }

    /// What to multiply the ratings by to get the player's, less the mean of `zero`.
    fn contrast(&self, player: usize, zero: &[usize]) -> DVector<f64> {
        let share =
            |member: &usize| f64::from(*member == player) - f64::from(zero.contains(member)) / zero.len() as f64;
        DVector::from_iterator(self.members.len(), self.members.iter().map(share))
    }

    fn elo(&self, player: usize, zero: &[usize]) -> f64 {
        ELO_A_LOGIT * self.contrast(player, zero).dot(&self.logits)
    }

    fn estimate(&self, player: usize, zero: &[usize]) -> EloEstimate {
        let (contrast, allowed) = (self.contrast(player, zero), Confidence::USUAL.0 * self.dispersion());
        let (value, peak) = (contrast.dot(&self.logits), self.log_likelihood(&self.logits));
        let by_curvature = (allowed * contrast.dot(&(&self.inverse * &contrast)).max(0.0)).sqrt();
        let end = |way: f64| {
            if by_curvature == 0.0 || self.members.len() > MOST_PROFILED {
                return value + way * by_curvature;
            }
            let (mut logits, mut inside, mut outside) = (self.logits.clone(), 0.0, 4.0 * by_curvature);
            for _ in 0..20 {
                let margin = (inside + outside) / 2.0;
                self.climb(&mut logits, Some((&contrast, value + way * margin)));
                *(if 2.0 * (peak - self.log_likelihood(&logits)) < allowed { &mut inside } else { &mut outside }) =
                    margin;
            }
            value + way * outside
        };
        let [value, low, high] = [value, end(-1.0), end(1.0)].map(|logit| Some(ELO_A_LOGIT * logit));
        EloEstimate { value, low, high }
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
    fn a_lopsided_result_has_the_skewed_interval_of_a_match() {
        let ours = rated(2, &[(0, 1, [1, 19])], Some(1))[0].elo;
        let of_match = EloEstimate::from(Sample::from_counts(&[1, 19]).estimate().unwrap());
        for (ours, expected) in [(ours.low, of_match.low), (ours.high, of_match.high)] {
            assert!((ours.unwrap() - expected.unwrap()).abs() < 0.1, "{ours:?} {expected:?}");
        }
    }

    #[test]
    fn when_all_results_are_sweeps_nobody_has_an_estimate() {
        let ratings = rated(3, &[(0, 1, [10, 0]), (0, 2, [10, 0])], None);
        assert_eq!(values(&ratings), [None; 3]);
        assert!(
            ratings[0].elo.high < Some(0.0) && ratings[0].elo.high.is_some() && ratings[0].height < ratings[1].height
        );
        assert!(ratings[1..].iter().all(|rating| rating.elo.low > Some(0.0)));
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

//! Rates a group of players who are all connected by games, directly or through others.

use nalgebra::DVector;

use super::SeatAdvantage;
use super::dispersion::Dispersion;
use super::fit::{Edge, Fit};
use super::rounds::{RoundList, RoundResult};
use crate::base::OrderBy;
use crate::stats::{Confidence, EloEstimate, Sample, elo_of};

const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// Within a group, a player is an index into `members`.
pub(super) struct Group {
    pub members: Vec<usize>,
    /// Who took points from whom, directly or through others.
    took_points: Vec<Vec<bool>>,
    /// Players who all took points from each other, so that their ratings are finite. Empty if no two did.
    pub core: Vec<usize>,
    exact: Option<Fit>,
    /// The fit of all members, with up to one drawn game added to each one's results. It gives the ranking and the
    /// bounds.
    padded: Fit,
    dispersion: Dispersion,
    seats: SeatModel,
    confidence: Confidence,
}

#[derive(Clone, Copy, PartialEq)]
enum SeatModel {
    /// No pairing was played in both orders.
    Unknown,
    /// Every pairing was played in both orders, which are weighted equally. The value is the first seat's mean score.
    Balanced(f64),
    /// Only some pairings were, so the first seat's advantage is fitted together with the ratings.
    Fitted,
}

type Pairing<'a> = ([usize; 2], &'a RoundList);

impl SeatModel {
    fn of(pairings: &[Pairing]) -> Self {
        match pairings.iter().filter(|(_, rounds)| rounds.has_both_orders()).count() {
            0 => return Self::Unknown,
            both if both < pairings.len() => return Self::Fitted,
            _ => {}
        }
        let mut scores = Sample::default();
        for (games, points) in pairings.iter().map(|(_, rounds)| rounds.totals()) {
            let score = (points[0] / games[0] + 1.0 - points[1] / games[1]) / 2.0;
            scores.add_many((score * 1e4).round() / 1e4, games[0] * games[1] / (games[0] + games[1]));
        }
        Self::Balanced(scores.mean().unwrap_or(0.5))
    }

    fn observations(self, rounds: &RoundList) -> Box<dyn Iterator<Item = RoundResult> + '_> {
        if self == Self::Fitted { Box::new(rounds.0.iter().copied()) } else { Box::new(rounds.balanced()) }
    }

    /// One edge for each order of the seats.
    fn edges(self, &([first, second], rounds): &Pairing) -> [Edge; 2] {
        let seat = f64::from(self == Self::Fitted);
        let mut edges = [seat, -seat].map(|seat| Edge { first, second, seat, rounds: 0.0, points: 0.0 });
        for round in self.observations(rounds) {
            for (order, edge) in edges.iter_mut().enumerate() {
                edge.rounds += f64::from(round.weight) * f64::from(round.games[order]);
                edge.points += f64::from(round.weight) * f64::from(round.points[order]);
            }
        }
        edges
    }
}

impl Group {
    pub fn new(members: Vec<usize>, pairings: &[Pairing], anchor: Option<usize>, confidence: Confidence) -> Self {
        let size = members.len();
        let seats = SeatModel::of(pairings);
        let orders: Vec<[Edge; 2]> = pairings.iter().map(|pairing| seats.edges(pairing)).collect();
        let edges: Vec<Edge> = orders.iter().flatten().copied().filter(|edge| edge.rounds > 0.0).collect();
        let scorers = edges.iter().flat_map(|edge| {
            let first = (edge.points > 0.0).then_some([edge.first, edge.second]);
            first.into_iter().chain((edge.points < edge.rounds).then_some([edge.second, edge.first]))
        });
        let took_points = reachable(size, scorers);
        let peers_of = |player: usize| -> Vec<usize> {
            (0..size).filter(|&other| took_points[player][other] && took_points[other][player]).collect()
        };
        let largest = || (0..size).map(peers_of).max_by_key(Vec::len).filter(|peers| peers.len() > 1);
        let core = anchor.map(peers_of).or_else(largest).unwrap_or_default();
        let in_core = |edge: &Edge| {
            let [first, second] = [edge.first, edge.second].map(|player| core.binary_search(&player).ok());
            Some(Edge { first: first?, second: second?, ..*edge })
        };
        let exact = (core.len() > 1).then(|| Fit::new(core.len(), edges.iter().filter_map(in_core).collect()));

        let mut played = vec![0.0; size];
        for edge in &edges {
            played[edge.first] += edge.rounds;
            played[edge.second] += edge.rounds;
        }
        let padding = edges.iter().map(|edge| (*edge, edge.rounds / f64::max(played[edge.first], played[edge.second])));
        let pad = |(edge, draws): (Edge, f64)| Edge {
            rounds: edge.rounds + draws,
            points: edge.points + draws / 2.0,
            ..edge
        };
        let padded = Fit::new(size, padding.clone().map(pad).collect());
        let rounds = pairings.iter().zip(&orders);
        let rounds =
            rounds.flat_map(|((_, rounds), &edges)| seats.observations(rounds).map(move |round| (edges, round)));
        let dispersion = Dispersion::new(&padded, rounds, padding);
        Self { members, took_points, core, exact, padded, dispersion, seats, confidence }
    }

    /// The members, strongest first. Members of the core are in the order of their exact ratings.
    pub fn order(&self) -> Vec<usize> {
        let by_logits = |fit: &Fit| {
            let mut order: Vec<usize> = (0..fit.logits.len() - 1).collect();
            // Rounding keeps players with equal results in their original order, despite noise in the fit.
            order.order_by_key(|&player| (-1e6 * fit.logits[player]).round() as i64);
            order
        };
        let mut core = self.exact.iter().flat_map(by_logits).map(|place| self.core[place]);
        let placed = |player| if self.core.contains(&player) { core.next().unwrap_or(player) } else { player };
        by_logits(&self.padded).into_iter().map(placed).collect()
    }

    /// The player's rating minus the mean rating of `zero`, or of all members if `zero` is empty. The players in `zero`
    /// must all have taken points from each other.
    pub fn rating(&self, player: usize, zero: &[usize]) -> EloEstimate {
        if zero == [player] {
            return EloEstimate { value: Some(0.0), low: Some(0.0), high: Some(0.0) };
        }
        let everyone: Vec<usize> = (0..self.members.len()).collect();
        let others = || everyone.iter().filter(|&&other| other != player);
        let (has_low, has_high) = match zero.first() {
            Some(&peer) => (self.took_points[player][peer], self.took_points[peer][player]),
            None => (
                others().all(|&other| !self.took_points[other][player]),
                others().all(|&other| !self.took_points[player][other]),
            ),
        };
        if !has_low && !has_high {
            return EloEstimate::default();
        }
        let zero = if zero.is_empty() { &everyone } else { zero };
        let mut shares = vec![0.0; self.members.len()];
        zero.iter().for_each(|&member| shares[member] -= 1.0 / zero.len() as f64);
        shares[player] += 1.0;
        let contrast = |players: &[usize]| {
            DVector::from_iterator(players.len() + 1, players.iter().map(|&member| shares[member]).chain([0.0]))
        };

        let of_all = contrast(&everyone);
        let allowed = self.dispersion.allowed_drop(&(&self.padded.covariance * &of_all), self.confidence);
        let mut value = of_all.dot(&self.padded.logits);
        let [mut low, mut high] = self.padded.bounds(&of_all, player, allowed);
        if let (Some(exact), Ok(place), true) = (&self.exact, self.core.binary_search(&player), has_low && has_high) {
            let of_core = contrast(&self.core);
            let [exact_low, exact_high] = exact.bounds(&of_core, place, allowed);
            value = of_core.dot(&exact.logits);
            low = low.min(exact_low);
            high = high.max(exact_high);
        }
        let elo = |logit: f64, exists: bool| exists.then_some(ELO_PER_LOGIT * logit);
        EloEstimate { value: elo(value, has_low && has_high), low: elo(low, has_low), high: elo(high, has_high) }
    }

    pub fn seat_advantage(&self) -> SeatAdvantage {
        match self.seats {
            SeatModel::Unknown => SeatAdvantage::Unknown,
            SeatModel::Balanced(score) => SeatAdvantage::Allowed { score, elo: elo_of(score) },
            SeatModel::Fitted => {
                let elo = ELO_PER_LOGIT * self.padded.logits[self.members.len()];
                SeatAdvantage::Allowed { score: crate::stats::score_of(elo), elo: Some(elo) }
            }
        }
    }
}

/// The reflexive and transitive closure of `links`.
pub(super) fn reachable(players: usize, links: impl Iterator<Item = [usize; 2]>) -> Vec<Vec<bool>> {
    let mut reach: Vec<Vec<bool>> = (0..players).map(|from| (0..players).map(|to| from == to).collect()).collect();
    links.for_each(|[from, to]| reach[from][to] = true);
    for via in 0..players {
        let onward = reach[via].clone();
        for row in reach.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(reaches, &further)| *reaches |= further);
        }
    }
    reach
}

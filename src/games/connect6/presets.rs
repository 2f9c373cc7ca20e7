//! The weight sets, `expert`, and three presets of `alphabeta` modelled on the Connect6 bots of Vying Games. Their description
//! gives no weights, so the numbers are plylab's.

use super::Connect6;
use super::features::FEATURES;
use crate::rules::{AgentKind, Feature, WeightSet};

pub(super) fn presets() -> Vec<AgentKind<Connect6>> {
    vec![
        AgentKind::preset(
            "vega",
            "defends: opposing threats weigh most, and it looks one stone ahead",
            "alphabeta:weights=vega,prune=neighbors,depth=1",
        ),
        AgentKind::preset(
            "sirius",
            "balanced: searches only the most severe threats",
            "alphabeta:weights=sirius,prune=severity,depth=4",
        ),
        AgentKind::preset(
            "capella",
            "attacks: own threats weigh most, and it samples each class of threat",
            "alphabeta:weights=capella,prune=sampled,depth=4",
        ),
        AgentKind::expert(
            "alphabeta:nodes=5000,eval=on,keep=12,reductions=on,reductions_growth=0.5,\
             reverse_futility=on,reverse_futility_margin=60,deeper_entries=on,time_management=on",
        ),
    ]
}

/// `untuned` is the defaults, since no tuning run has beaten them.
/// `vega` gives `win_next` no weight, because that feature would let it see a second stone ahead.
pub(super) const WEIGHT_SETS: [WeightSet; 4] = [
    WeightSet::new("untuned", &Feature::defaults(&FEATURES)),
    WeightSet::new("vega", &bot_weights(1.0, -10.0, -2.0, 0.0)),
    WeightSet::new("sirius", &bot_weights(1.0, -1.0, -1.0, 2000.0)),
    WeightSet::new("capella", &bot_weights(1.5, -1.0, -1.0, 2000.0)),
];

/// One scale of threats, multiplied by `own` for the bot's own threats, by `urgent` for the opponent's fours and fives,
/// and by `quiet` for the opponent's twos and threes.
const fn bot_weights(own: f64, urgent: f64, quiet: f64, win_next: f64) -> [(&'static str, f64); 18] {
    [
        ("own_open_five", 120.0 * own),
        ("own_closed_five", 60.0 * own),
        ("own_open_four", 100.0 * own),
        ("own_closed_four", 40.0 * own),
        ("own_open_three", 30.0 * own),
        ("own_closed_three", 16.0 * own),
        ("own_open_two", 10.0 * own),
        ("own_closed_two", 5.0 * own),
        ("opp_open_five", 120.0 * urgent),
        ("opp_closed_five", 60.0 * urgent),
        ("opp_open_four", 100.0 * urgent),
        ("opp_closed_four", 40.0 * urgent),
        ("opp_open_three", 30.0 * quiet),
        ("opp_closed_three", 16.0 * quiet),
        ("opp_open_two", 10.0 * quiet),
        ("opp_closed_two", 5.0 * quiet),
        ("centre", 0.1),
        ("win_next", win_next),
    ]
}

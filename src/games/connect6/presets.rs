//! Three settings of `alphabeta`, after the Connect6 bots of Vying Games. The numbers are ours.

use super::Connect6;
use crate::rules::{AgentKind, WeightSet};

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
    ]
}

/// Vega has no `win_next`, which would let it see a second stone ahead.
pub(super) const WEIGHT_SETS: [WeightSet; 3] = [
    WeightSet::new(
        "vega",
        &[
            ("own_open_five", 120.0),
            ("own_closed_five", 60.0),
            ("own_open_four", 100.0),
            ("own_closed_four", 40.0),
            ("own_open_three", 30.0),
            ("own_closed_three", 16.0),
            ("own_open_two", 10.0),
            ("own_closed_two", 5.0),
            ("opp_open_five", -1200.0),
            ("opp_closed_five", -600.0),
            ("opp_open_four", -1000.0),
            ("opp_closed_four", -400.0),
            ("opp_open_three", -60.0),
            ("opp_closed_three", -32.0),
            ("opp_open_two", -20.0),
            ("opp_closed_two", -10.0),
            ("centre", 0.1),
        ],
    ),
    WeightSet::new(
        "sirius",
        &[
            ("own_open_five", 120.0),
            ("own_closed_five", 60.0),
            ("own_open_four", 100.0),
            ("own_closed_four", 40.0),
            ("own_open_three", 30.0),
            ("own_closed_three", 16.0),
            ("own_open_two", 10.0),
            ("own_closed_two", 5.0),
            ("opp_open_five", -120.0),
            ("opp_closed_five", -60.0),
            ("opp_open_four", -100.0),
            ("opp_closed_four", -40.0),
            ("opp_open_three", -30.0),
            ("opp_closed_three", -16.0),
            ("opp_open_two", -10.0),
            ("opp_closed_two", -5.0),
            ("centre", 0.1),
            ("win_next", 2000.0),
        ],
    ),
    WeightSet::new(
        "capella",
        &[
            ("own_open_five", 180.0),
            ("own_closed_five", 90.0),
            ("own_open_four", 150.0),
            ("own_closed_four", 60.0),
            ("own_open_three", 45.0),
            ("own_closed_three", 24.0),
            ("own_open_two", 15.0),
            ("own_closed_two", 7.5),
            ("opp_open_five", -120.0),
            ("opp_closed_five", -60.0),
            ("opp_open_four", -100.0),
            ("opp_closed_four", -40.0),
            ("opp_open_three", -30.0),
            ("opp_closed_three", -16.0),
            ("opp_open_two", -10.0),
            ("opp_closed_two", -5.0),
            ("centre", 0.1),
            ("win_next", 2000.0),
        ],
    ),
];

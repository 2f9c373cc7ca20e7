"""Our `mcts` against OpenSpiel's at Connect Four, given equal time: python3 benches/engines.py

The Python that runs this needs `open-spiel`. Its bot plays through examples/openspiel_bridge.py, once for each value of
its exploration constant, so that no poor choice of that flatters us. It fails unless ours is the stronger every time.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Row, build_plylab, study

BRIDGE = ROOT / "examples" / "openspiel_bridge.py"


def play(plylab: Path, exploration: float, ms: int, games: int) -> tuple[Row, Row]:
    """Our summary and theirs. The sides take turns on one thread, so they never compete for a core."""
    command = f'"{sys.executable}" "{BRIDGE}" connect4'
    theirs = f"ugi:cmd='{command}',ms={ms},opt.C={exploration},seed=Seed,max_faults=1,name=openspiel"
    with tempfile.TemporaryDirectory() as folder:
        run = study(
            plylab, Path(folder), "match", "connect4", f"mcts:ms={ms}", theirs, f"--games={games}", "--threads=1"
        )
    our_row, their_row = run.rows()
    return our_row, their_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ms", type=int, default=10, help="milliseconds a move [default: 10]")
    parser.add_argument("--games", type=int, default=400, help="games for each constant [default: 400]")
    parser.add_argument("--exploration", type=float, nargs="+", default=[1.0, 2.0, 3.0], help="[default: 1 2 3]")
    parser.add_argument("--plylab", type=Path, help="a binary to measure [default: a new release build]")
    arguments = parser.parse_args()
    plylab = arguments.plylab or build_plylab()
    print("their C  our score (95% interval)   Elo   ms a move: ours theirs   simulations a move: ours theirs")
    is_stronger = True
    for exploration in arguments.exploration:
        ours, theirs = play(plylab, exploration, arguments.ms, arguments.games)
        score, low, high = (float(ours[column]) for column in ("score", "score_low", "score_high"))
        ms, nodes = ([float(row[column]) for row in (ours, theirs)] for column in ("ms_per_move", "nodes_per_move"))
        print(
            f"{exploration:>7} {score:>8.1%} ({low:.1%} to {high:.1%}) {float(ours['elo'] or 'inf'):>+6.0f}"
            f" {ms[0]:>17.2f} {ms[1]:>6.2f} {nodes[0]:>26,.0f} {nodes[1]:>6,.0f}",
            flush=True,
        )
        is_stronger &= low > 0.5
    sys.exit(0 if is_stronger else "our `mcts` is not clearly the stronger")


if __name__ == "__main__":
    main()

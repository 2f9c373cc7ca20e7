"""Runs plylab and its peers in turn on the same work, and prints the ratios: python3 benches/speed.py

The peer is the Connect Four example of the `minimax` crate, whose evaluation is plylab's `weights=baseline`. Both sides
play themselves from the same four-ply openings, on one thread.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, Run, build_plylab, study, timed

PEERS = ROOT / "benches" / "peers"
GAMES_AT_DEPTH = {4: 10_000, 6: 2_000, 8: 400}
# The peer plays fewer games, since it needs no more to be timed.
PEER_SHARE = 4


def build_peers() -> Path:
    listing = subprocess.run(["cargo", "metadata", "--format-version=1"], cwd=PEERS, stdout=subprocess.PIPE, check=True)
    packages = json.loads(listing.stdout)["packages"]
    manifest = next(Path(package["manifest_path"]) for package in packages if package["name"] == "minimax")
    environment = {**os.environ, "MINIMAX_DIR": str(manifest.parent)}
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=PEERS, env=environment, check=True)
    return PEERS / "target" / "release" / "peers"


def self_play(plylab: Path, depth: int, games: int, threads: int) -> tuple[Run, list[str]]:
    """The run, and each game's opening."""
    agent = f"alphabeta:depth={depth},weights=baseline"
    flags = ["--games", str(games), "--opening-plies", "4", "--seat", "1", "--threads", str(threads), "--name", "bench"]
    with tempfile.TemporaryDirectory() as folder:
        run = study(plylab, Path(folder), "match", "connect4", agent, agent, *flags)
        with (Path(folder) / "data" / "bench" / "games.csv").open() as log:
            return run, [" ".join(row["moves"].split()[:4]) for row in csv.DictReader(log)]


def against_minimax(plylab: Path, peers: Path, repeats: int) -> None:
    print("Connect Four self-play on one thread, in games a CPU-second (median)")
    print(f"{'depth':>5} {'plylab':>8} {'Negamax':>8} {'Iterative':>9} {'ratio to the faster':>20}")
    for depth, games in GAMES_AT_DEPTH.items():
        rates: dict[str, list[float]] = {"plylab": [], "negamax": [], "iterative": []}
        for _ in range(repeats):
            run, openings = self_play(plylab, depth, games, threads=1)
            rates["plylab"].append(games / run.cpu_seconds)
            for strategy in ("negamax", "iterative"):
                peer = timed([str(peers), strategy, str(depth)], "\n".join(openings[: games // PEER_SHARE]))
                rates[strategy].append(int(peer.output.split()[0]) / peer.cpu_seconds)
        ours, negamax, iterative = (statistics.median(measured) for measured in rates.values())
        print(f"{depth:>5} {ours:>8.0f} {negamax:>8.0f} {iterative:>9.0f} {ours / max(negamax, iterative):>20.2f}")


def scaling(plylab: Path, repeats: int) -> None:
    def seconds(threads: int) -> float:
        return self_play(plylab, 8, 1_000, threads)[0].seconds

    ratios = sorted(seconds(1) / seconds(2) for _ in range(repeats))
    print(
        f"Two threads against one, by the clock: {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    )


def portable_path(plylab: Path, repeats: int) -> None:
    def seconds(path: str) -> float:
        os.environ["PLYLAB_CPU"] = path
        return self_play(plylab, 8, 200, threads=1)[0].cpu_seconds

    ratio = statistics.median(seconds("portable") / seconds("") for _ in range(repeats))
    print(f"The POPCNT, BMI2 and AVX2 path against the portable one: {ratio:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats: int = parser.parse_args().repeats
    plylab = build_plylab()
    against_minimax(plylab, build_peers(), repeats)
    scaling(plylab, repeats)
    portable_path(plylab, repeats)


if __name__ == "__main__":
    main()

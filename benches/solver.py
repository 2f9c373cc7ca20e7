"""Checks the Connect Four solver's scores, and times it beside a peer: python3 benches/solver.py FOLDER

FOLDER holds Pascal Pons's test sets, `Test_L3_R1` and the rest, whose lines are a move string and a score. The peer is
the `connect-four-ai` crate. Neither side has a book, each runs on one thread, and each position starts from an empty
table. plylab also finds a best move, and the peer only the score.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import Row, build_peers, build_plylab, timed

# Every n-th position of each set is solved.
STRIDES = {"L3_R1": 1, "L2_R1": 1, "L2_R2": 1, "L1_R1": 1, "L1_R2": 1, "L1_R3": 100}
RACED = ("L2_R2", "L1_R2")


def score(row: Row) -> int | None:
    """22 less the winner's stones, negative if the side to move loses."""
    if not row["plies"]:
        return None
    length = len(row["moves"].split()) + int(row["plies"])
    return {"win": 1, "draw": 0, "loss": -1}[row["result"]] * ((44 - length) // 2)


def compare(name: str, lines: list[str], plylab: Path, peer: Path) -> int:
    """Prints one row, and gives the number of our scores that are wrong."""
    moves, expected = [line.split()[0] for line in lines], [int(line.split()[1]) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / name
        file.write_text("\n".join(lines))
        ours = timed([str(plylab), "solve", "connect4", f"--positions={file}", "--threads=1", "--format=csv", "-q"])
    wrong = sum(score(row) != truth for row, truth in zip(ours.rows(), expected, strict=True))
    nodes = sum(int(row["nodes"]) for row in ours.rows()) // len(lines)
    text = f"{name} {len(lines):>9} {wrong:>5} {nodes:>12,} {ours.cpu_seconds:>9.2f}"
    if name in RACED:
        theirs = timed([str(peer)], "\n".join(moves))
        peer_wrong = sum(int(line) != truth for line, truth in zip(theirs.output.split(), expected, strict=True))
        text += f" {peer_wrong:>10} {theirs.cpu_seconds:>10.2f} {theirs.cpu_seconds / ours.cpu_seconds:>6.2f}"
    print(text, flush=True)
    return wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=list(STRIDES), default=list(STRIDES))
    parser.add_argument("--every", type=int, help="solve every n-th position [default: all, and every 100th of L1_R3]")
    parser.add_argument("--plylab", type=Path, help="a binary to measure [default: a new release build]")
    arguments = parser.parse_args()
    plylab, peer = arguments.plylab or build_plylab(), build_peers() / "solver"
    print("set   positions wrong nodes (mean)  CPU time peer wrong  peer time  ratio")
    wrong = 0
    for name in arguments.sets:
        lines = (arguments.folder / f"Test_{name}").read_text().splitlines()
        wrong += compare(name, lines[:: arguments.every or STRIDES[name]], plylab, peer)
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()

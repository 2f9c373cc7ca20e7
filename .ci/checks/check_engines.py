"""The engines in examples/, the commands of docs/engines.md, and a short race against OpenSpiel."""

import csv
import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from support import PLYLAB, ROOT, TIMEOUT_SECONDS, plylab, workspace

EXAMPLE = ["python3", "examples/engine.py"]
BRIDGE = ["python3", "examples/openspiel_bridge.py"]


def rows(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def check_engine(folder: Path, game: str, command: list[str], budget: str) -> None:
    """It beats `random` with no fault, and answers each query as plylab does at every ply of those games."""
    name = f"{game}-{Path(command[1]).stem}-{budget}"
    agent = f"ugi:cmd={' '.join(command)},{budget},max_faults=1"
    study = ["--games=40", "--opening-plies=0", "--name", name, "--format=csv", "--no-charts"]
    assert float(rows(plylab(folder, "match", game, agent, "random", *study))[0]["score_low"]) > 0.5, name

    script = ""
    for row in rows((folder / "data" / name / "games.csv").read_text()):
        moves = row["moves"].split()
        for ply in range(len(moves) + 1):
            script += f"position startpos moves {' '.join(moves[:ply])}\nquery gameover\nquery result\n"
            script += "query p1turn\n" if ply < len(moves) else ""

    def responses(engine: list[str]) -> list[str]:
        said = subprocess.check_output(engine, input=script, cwd=folder, text=True, timeout=TIMEOUT_SECONDS)
        return [line for line in said.splitlines() if line.startswith("response")]

    expected = responses([str(PLYLAB), "ugi", game, "random"])
    assert len(expected) == script.count("query") and responses(command) == expected, name


def check_manual(folder: Path) -> None:
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "engines.md").read_text(), re.DOTALL)
    commands = [shlex.split(line) for block in blocks for line in block.splitlines() if line.startswith("plylab ")]
    assert commands
    for command in commands:
        plylab(folder, *command[1:])


def main() -> None:
    os.environ["PATH"] = os.pathsep.join([str(PLYLAB.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    with workspace() as folder:
        (folder / "examples").symlink_to(ROOT / "examples")
        for budget in ("depth=2", "nodes=200", "ms=2"):
            check_engine(folder, "connect4", EXAMPLE, budget)
        for game in ("connect4", "tictactoe"):
            check_engine(folder, game, [*BRIDGE, game], "nodes=200")
        check_manual(folder)
    race = [sys.executable, ROOT / "benches" / "engines.py", "--ms=5", "--games=200", "--exploration=2"]
    subprocess.run([*map(str, race), f"--plylab={PLYLAB}"], check=True, timeout=TIMEOUT_SECONDS)


if __name__ == "__main__":
    main()

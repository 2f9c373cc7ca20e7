"""What the checks share. Each check_*.py is a script that fails by raising; .ci/run runs them all."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLYLAB = Path(os.environ.get("PLYLAB", ROOT / "target" / "debug" / "plylab")).resolve()
TIMEOUT_SECONDS = 600


@contextmanager
def workspace() -> Iterator[Path]:
    """An empty folder that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="plylab-check-") as folder:
        yield Path(folder)


def plylab(folder: Path, *arguments: str | Path) -> str:
    """Runs plylab in `folder`, requires it to succeed, and gives what it printed to stdout."""
    done = subprocess.run(
        [PLYLAB, *arguments], cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )
    assert done.returncode == 0, f"{done.args} exited with {done.returncode}:\n{done.stderr}"
    return done.stdout

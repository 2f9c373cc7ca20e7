"""What the benchmarks share: building plylab, and running it as a user would."""

import csv
import io
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Row = dict[str, str]


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float

    def rows(self) -> list[Row]:
        return list(csv.DictReader(io.StringIO(self.output)))


def timed(command: list[str], stdin: str = "") -> Run:
    """Runs a command to its end. Its CPU time is right only while no other child of ours ends meanwhile."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    started, cpu_before = time.perf_counter(), cpu()
    output = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Run(output, time.perf_counter() - started, cpu() - cpu_before)


def build_plylab() -> Path:
    """The default release build."""
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target" / "release" / "plylab"


def study(plylab: Path, folder: Path, *arguments: str) -> Run:
    """One study through the whole runner, with its log and CSV files written."""
    return timed([str(plylab), *arguments, "--dir", str(folder), "--format", "csv", "--quiet", "--no-charts"])

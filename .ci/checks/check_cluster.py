"""`--cluster` against a real Dask scheduler and workers, all on the loopback address."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from distributed import LocalCluster

from support import PLYLAB, ROOT, TIMEOUT_SECONDS, plylab, workspace

# Without the second flag, Dask serves HTTP on every address.
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
OTHELLO = PLYLAB.parent / "examples" / "othello"
ENDLESS = "match connect4 minimax:depth=40 minimax:depth=40 --name endless"

Process = subprocess.Popen[str]


def wait_until(what: str, is_so: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


def children(process: Process) -> list[Path]:
    """The /proc folders of the processes that it has started."""
    found: list[Path] = []
    for listing in Path(f"/proc/{process.pid}/task").glob("*/children"):
        with suppress(OSError):
            found += [Path("/proc", pid) for pid in listing.read_text().split()]
    return found


def has_ended(process: Path) -> bool:
    try:
        return "State:\tZ" in (process / "status").read_text()
    except OSError:
        return True


@contextmanager
def running(command: list[str | Path], folder: Path, variables: dict[str, str], log: Path) -> Iterator[Process]:
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | variables, text=True, stdout=output, stderr=subprocess.STDOUT
        )
    with process:
        try:
            yield process
        finally:
            process.kill()


@dataclass
class Cluster:
    address: str
    scheduler: Process
    workers: list[Process]


@contextmanager
def cluster(workers: int, *flags: str) -> Iterator[Cluster]:
    """Its processes work in a folder of their own, and find the programs on their PATH."""
    with workspace() as folder, ExitStack() as stack:

        def start(log: str, *arguments: str) -> Process:
            variables = {"PATH": os.pathsep.join([str(PLYLAB.parent), str(OTHELLO.parent)])}
            command: list[str | Path] = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, *flags]
            return stack.enter_context(running(command, folder, variables, folder / log))

        file = folder / "scheduler.json"
        scheduler = start("scheduler", "scheduler", "--port", "0", "--scheduler-file", str(file))
        worker = ["worker", "--scheduler-file", str(file), "--nthreads", "1", "--no-nanny"]
        started = [start(f"worker{number}", *worker) for number in range(workers)]
        wait_until("the scheduler starts", lambda: file.exists() and file.read_text().endswith("}"))
        wait_until("the workers join", lambda: (folder / "scheduler").read_text().count("Register worker") == workers)
        yield Cluster(json.loads(file.read_text())["address"], scheduler, started)


@dataclass
class Study:
    """A run of plylab on a cluster."""

    process: Process
    folder: Path

    def exits(self, status: int, saying: str = "") -> None:
        self.process.wait(TIMEOUT_SECONDS)
        said = (self.folder / "output").read_text()
        assert self.process.returncode == status and saying in said, f"{self.process}:\n{said}"
        assert "Traceback" not in said, said


@contextmanager
def study(folder: Path, line: str, address: str, program: Path = PLYLAB, **variables: str) -> Iterator[Study]:
    command: list[str | Path] = [program, *line.split(), "--no-charts", "--cluster", address]
    with running(command, folder, {"PLYLAB_PYTHON": sys.executable} | variables, folder / "output") as process:
        yield Study(process, folder)


def expect(status: int, saying: str, folder: Path, line: str, address: str, **variables: str) -> None:
    with study(folder, line, address, PLYLAB, **variables) as run:
        run.exits(status, saying)


def assert_same_as_local(folder: Path, line: str, program: Path = PLYLAB) -> None:
    name = line.split()[-1]
    command: list[str | Path] = [program, *line.split(), "--no-charts", "--dir", "local"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=TIMEOUT_SECONDS)
    remote, local = ((root / "data" / name / "games.csv").read_bytes() for root in (folder, folder / "local"))
    assert remote == local and remote.count(b"\n") > 1, f"`{line}` plays other games on a cluster"


def check_studies(folder: Path, address: str) -> None:
    book = "book connect4 --search greedy --opening-plies 2 --plies 4 --name book --no-charts"
    plylab(folder, *book.split())
    # The bridge must not take a user's file for a module.
    (folder / "json.py").write_text("raise SystemExit(9)\n")
    for program, line in [
        (PLYLAB, "sweep connect4 greedy:book=data/book/book.csv --vary noise=0,0.2 --opening-plies 2 --name booked"),
        (PLYLAB, "match connect4 alphabeta:depth=2 greedy --sprt 0,20 --name test"),
        (PLYLAB, "tune connect4 greedy --param w.centre --games 600 --name tuned"),
        (OTHELLO, "match othello greedy random --games 50 --name own"),
    ]:
        with study(folder, line, address, program) as run:
            run.exits(0, "has 2 worker threads")
        assert_same_as_local(folder, line, program)


def check_wrong_workers(folder: Path, address: str) -> None:
    line = "match connect4 safe random"
    expect(1, "cannot start `absent`", folder, line, address, PLYLAB_WORKER="absent")
    expect(1, "but the study uses build", folder, line, address, PLYLAB_WORKER=str(OTHELLO))


def check_interrupts(folder: Path, dask: Cluster) -> None:
    """Neither the bridge nor a search on a worker outlives the study, however it ends."""

    def is_playing(worker: Process) -> bool:
        """A task of the study before this one may still be failing."""
        with suppress(OSError):
            return any((child / "exe").readlink() == PLYLAB for child in children(worker))
        return False

    for how, status in [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)]:
        with study(folder, ENDLESS, dask.address) as run:
            wait_until("the bridge starts", partial(children, run.process))
            wait_until("both workers play", lambda: all(map(is_playing, dask.workers)))
            (bridge,) = children(run.process)
            run.process.send_signal(how)
            run.exits(status)
        wait_until("the bridge ends", partial(has_ended, bridge))
        wait_until("the searches end", lambda: not any(map(children, dask.workers)))


def freeze_player(worker: Process) -> int:
    """Pauses a plylab process of this worker in the middle of its task, so that no race decides what a kill hits."""
    while True:
        wait_until("the worker plays", lambda: children(worker))
        with suppress(OSError, IndexError):
            player = children(worker)[0]
            if (player / "exe").resolve() == PLYLAB:
                os.kill(int(player.name), signal.SIGSTOP)
                if not has_ended(player):
                    return int(player.name)


def check_losses(folder: Path, dask: Cluster) -> None:
    first, second = dask.workers
    line = "match connect4 alphabeta:depth=5 mcts:sims=100 --games 16000 --name survivor"
    with study(folder, line, dask.address) as run:
        os.kill(freeze_player(first), signal.SIGKILL)
        logs = set(folder.glob("data/.store/*/log"))
        wait_until("games are logged", lambda: max(logs, key=os.path.getmtime).stat().st_size)
        player = freeze_player(second)
        second.kill()
        os.kill(player, signal.SIGKILL)
        run.exits(0)
    assert_same_as_local(folder, line)

    with study(folder, ENDLESS, dask.address, PLYLAB_CLUSTER_TIMEOUT="2") as run:
        wait_until("the last worker plays", lambda: children(first))
        (search,) = children(first)
        first.kill()
        run.exits(1, "has lost all its workers")
    wait_until("a dead worker's search ends", partial(has_ended, search))
    expect(1, "has no workers", folder, ENDLESS, dask.address, PLYLAB_CLUSTER_TIMEOUT="2")


def said_when_cut_short(address: str) -> str:
    """Dask's deadline may fall within its last attempt to connect. With this timeout it always does."""
    source = (ROOT / "src" / "executor" / "cluster" / "bridge.py").read_text()
    command = [sys.executable, "-c", source, address, "0.0001", "plylab", "build"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bridge:
        assert bridge.stdout
        return next(line for line in bridge.stdout if line.strip())


def check_without_a_cluster(folder: Path) -> None:
    line = "match connect4 safe random --name resumed"
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"tcp://127.0.0.1:{server.getsockname()[1]}"
        expect(1, "it does not answer", folder, line, address, PLYLAB_CLUSTER_TIMEOUT="0.5")
    expect(1, "Connection refused", folder, line, address, PLYLAB_CLUSTER_TIMEOUT="0.5")
    assert "Connection refused" in said_when_cut_short(address)
    venv.create(folder / "bare")
    expect(1, "cannot import Dask", folder, line, address, PLYLAB_PYTHON=str(folder / "bare" / "bin" / "python"))
    assert "1,000" in plylab(folder, *line.split(), "--no-charts")


def check_tls(folder: Path) -> None:
    """With the manual's own command for a certificate."""
    manual = (ROOT / "docs" / "clusters.md").read_text()
    command = next(line for line in manual.splitlines() if line.startswith("openssl "))
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    certificate, key = str(folder / "cluster.pem"), str(folder / "cluster.key")
    names = {"CA_FILE": certificate, "CLIENT__CERT": certificate, "CLIENT__KEY": key}
    variables = {f"DASK_DISTRIBUTED__COMM__TLS__{name}": path for name, path in names.items()}
    line = "match connect4 greedy safe --name secure"
    with cluster(1, "--tls-ca-file", certificate, "--tls-cert", certificate, "--tls-key", key) as dask:
        assert dask.address.startswith("tls://")
        expect(1, "DASK_DISTRIBUTED__COMM__TLS__CA_FILE", folder, line, dask.address)
        expect(0, "has 1 worker thread", folder, line, dask.address, **variables)
        assert_same_as_local(folder, line)
        with study(folder, ENDLESS, dask.address, PLYLAB, **variables) as run:
            wait_until("the worker plays", lambda: children(dask.workers[0]))
            dask.scheduler.kill()
            run.exits(1, "lost the Dask scheduler")


def check_other_versions(folder: Path) -> None:
    """A preloaded script has the scheduler and its worker report a Python that does not exist."""
    preload = folder / "other_python.py"
    preload.write_text("import distributed.versions as v\nv.get_system_info = lambda: {'python': '3.99.0.final.0'}\n")
    ours = f"this machine has Python {sys.version_info.major}.{sys.version_info.minor} and Dask"
    with cluster(1, "--preload", str(preload)) as dask:
        with study(folder, "match connect4 safe random --seed 2 --name versions", dask.address) as run:
            run.exits(1, "the scheduler has Python 3.99 and Dask")
            run.exits(1, ours)
        assert dask.workers[0].poll() is None


def check_adaptive(folder: Path) -> None:
    """The cluster starts with no worker, and must grow while the study cannot end."""
    line = "match connect4 alphabeta:depth=7 mcts:sims=200 --games {games} --name grown"
    variables = {"PLYLAB_WORKER": str(PLYLAB), "PLYLAB_CLUSTER_TIMEOUT": str(TIMEOUT_SECONDS)}
    local: Any = LocalCluster
    with local(n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as dask:
        dask.adapt(minimum=0, maximum=3)
        with study(folder, line.format(games=10**9), dask.scheduler_address, PLYLAB, **variables) as run:
            wait_until("the cluster grows", lambda: len(dask.scheduler.workers) == 3)
            run.process.send_signal(signal.SIGINT)
            run.exits(130)
        expect(0, "", folder, line.format(games=4000), dask.scheduler_address, **variables)
    assert_same_as_local(folder, line.format(games=4000))


def main() -> None:
    with workspace() as folder:
        with cluster(2) as dask:
            check_studies(folder, dask.address)
            check_wrong_workers(folder, dask.address)
            check_interrupts(folder, dask)
            check_losses(folder, dask)
        check_without_a_cluster(folder)
        check_tls(folder)
        check_other_versions(folder)
        check_adaptive(folder)


if __name__ == "__main__":
    main()

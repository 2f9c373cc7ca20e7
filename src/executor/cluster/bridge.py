"""Submits plylab's tasks to a Dask scheduler. plylab embeds this file, and runs it with the arguments of `main`.

It reads lines of `play ID PAYLOAD` and `cancel ID`, and exits at the end of its input. It writes lines of JSON:

    {"threads": COUNT}              twice a second, once connected
    {"played": [ID, REPLY]}
    {"failed": [CAUSE, DETAIL]}     after which plylab kills it

It does not interpret payloads or replies. Each task carries the source of this file, so the workers need no copy.
Otherwise Dask would send `play` as bytecode, which crashes a worker that has another version of Python.
"""

# Dask raises errors of many types, and all of them are passed on to plylab.
# ruff: noqa: BLE001

import asyncio
import contextlib
import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import uuid
import warnings
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

RETRIES = 3
POLL_SECONDS = 0.5
LAST_ATTEMPT_SECONDS = 2
LAST_BYTES_KEPT = 1500
TASK = "exec(source, scope := {'__name__': 'plylab'}) or scope['play'](**arguments)"

# The source of this file, set by plylab's loader.
SOURCE: str


def play(payload: bytes, program: str, build: str, folder: str) -> tuple[str, str]:
    """Runs on a worker. Returns `played` and the reply, or a cause and its detail. Raises if a retry may help."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    program = os.environ.get("PLYLAB_WORKER") or program
    try:
        found = shutil.which(program)
        process = subprocess.Popen(
            [os.path.abspath(found) if found else program, "worker", build],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # On a shared disk, this makes relative paths refer to the same files as in the study.
            cwd=folder if os.access(folder, os.X_OK) else None,
        )
    except (FileNotFoundError, PermissionError) as error:
        return "no_program", f"the worker {worker.address} cannot start `{program}`: {error.strerror}"
    assert process.stdin and process.stdout
    with process, ThreadPoolExecutor(1) as pool:
        reading = pool.submit(process.stdout.read)
        # A program that rejects the task may exit without reading it.
        with contextlib.suppress(OSError), process.stdin:
            process.stdin.write(payload)
            process.stdin.flush()
            # Dask cannot stop a running task. The program stops when its input is closed, or when this worker dies.
            while task.state != "cancelled" and wait([reading], POLL_SECONDS).not_done:
                pass
        output = reading.result().rstrip()

    # A user's agent may print, so the reply is the last line.
    last_line = output.rpartition(b"\n")[2]
    if process.returncode == 0 and last_line.startswith(b'{"frames":'):
        return "played", last_line.decode()
    message = output[-LAST_BYTES_KEPT:].decode(errors="replace").removeprefix("error: ")
    if process.returncode in (0, 1, 2) and task.state != "cancelled":
        return "refused", f"`{program}` failed on the worker {worker.address}: {message or 'it printed nothing'}"
    raise RuntimeError(f"`{program}` ended with status {process.returncode} on the worker {worker.address}. {message}")


def send(kind: str, content: object) -> None:
    # The first newline ends any partial line that was being printed.
    sys.stdout.write(f"\n{json.dumps({kind: content})}\n")
    sys.stdout.flush()


def root_cause(error: BaseException) -> BaseException:
    """Dask reports a refused connection or a bad certificate as a timeout."""
    return root_cause(error.__cause__) if error.__cause__ else error


def describe(error: BaseException) -> str:
    cause = root_cause(error)
    return str(cause).strip() or type(cause).__name__


def was_cut_short(error: BaseException) -> bool:
    return isinstance(root_cause(error), asyncio.CancelledError | asyncio.TimeoutError)


def read_requests(loop: asyncio.AbstractEventLoop, requests: asyncio.Queue[str]) -> None:
    for line in sys.stdin:
        loop.call_soon_threadsafe(requests.put_nowait, line)
    os._exit(0)


def software(versions: dict[str, Any]) -> str:
    python = ".".join(versions["host"]["python"].split(".")[:2])
    return f"Python {python} and Dask {versions['packages']['distributed']}"


async def mismatch(client: Any) -> str | None:
    """Describes the first machine whose versions differ from this machine's."""
    versions = await client.get_versions()
    ours = software(versions["client"])
    workers = {f"the worker {address}": found for address, found in versions["workers"].items()}
    for machine, found in ({"the scheduler": versions["scheduler"]} | workers).items():
        if software(found) != ours:
            return f"{machine} has {software(found)}, but this machine has {ours}"
    return None


async def report_threads(client: Any) -> None:
    """plylab sends no task before the first report, so the versions are compared before any game is played."""
    compared: set[str] | None = None
    try:
        while True:
            threads = await client.nthreads()
            if compared is None or not compared.issuperset(threads):
                compared = set(threads)
                if difference := await mismatch(client):
                    return send("failed", ["versions", difference])
            send("threads", sum(threads.values()))
            await asyncio.sleep(POLL_SECONDS)
    except Exception as error:
        send("failed", ["lost", describe(error)])


async def run_task(client: Any, number: int, payload: str, program: str, build: str) -> None:
    future = None
    try:
        key = f"plylab-{uuid.uuid4().hex}"
        arguments = {"payload": payload.encode(), "program": program, "build": build, "folder": os.getcwd()}
        scope = {"source": SOURCE, "arguments": arguments}  # noqa: F821
        future = client.submit(eval, TASK, scope, key=key, retries=RETRIES, priority=-number)
        outcome, text = await future
    except (CancelledError, OSError) as error:
        send("failed", ["lost", describe(error)])
    except Exception as error:
        send("failed", ["gave_up" if client.status == "running" else "lost", describe(error)])
    else:
        if outcome == "played":
            send("played", [number, json.loads(text)])
        else:
            send("failed", [outcome, text])
    finally:
        if future is not None:
            future.release()


async def serve(client: Any, requests: asyncio.Queue[str], program: str, build: str) -> None:
    running: dict[int, asyncio.Task[None]] = {}

    def forget(number: int, _: asyncio.Task[None]) -> None:
        del running[number]

    while True:
        verb, number, *payload = (await requests.get()).split(" ", 2)
        if verb == "play":
            running[int(number)] = asyncio.create_task(run_task(client, int(number), payload[0], program, build))
            running[int(number)].add_done_callback(partial(forget, int(number)))
        elif int(number) in running:
            running[int(number)].cancel()


async def why_unreachable(client: Any, address: str, error: Exception) -> str:
    """Dask retries until its deadline, which may cut the last attempt short and so hide the cause."""
    from distributed.comm.addressing import parse_address
    from distributed.comm.registry import get_backend

    if was_cut_short(error):
        scheme, location = parse_address(address)
        backend: Any = get_backend(scheme)
        try:
            attempt = backend.get_connector().connect(location, **client.connection_args)
            await asyncio.wait_for(attempt, LAST_ATTEMPT_SECONDS)
        except Exception as last:
            error = last
    return "it does not answer" if was_cut_short(error) else describe(error)


async def main(address: str, timeout: str, program: str, build: str) -> None:
    requests: asyncio.Queue[str] = asyncio.Queue()
    threading.Thread(target=read_requests, args=(asyncio.get_running_loop(), requests), daemon=True).start()
    try:
        from distributed import Client
    except ImportError as error:
        return send("failed", ["no_dask", describe(error)])
    # Failures are reported to plylab, so Dask's own logging would only repeat them.
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    client: Any = None
    try:
        client = Client(address, asynchronous=True, timeout=float(timeout), name="plylab")  # type: ignore[no-untyped-call, unused-ignore]
        # Dask's own timeout does not cover a port that accepts and then stays silent.
        await asyncio.wait_for(client, float(timeout) + 1)
    except Exception as error:
        return send("failed", ["unreachable", await why_unreachable(client, address, error)])
    await asyncio.gather(
        report_threads(client), serve(client, requests, os.environ.get("PLYLAB_WORKER") or program, build)
    )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

"""Submits plylab's orders to a Dask scheduler. plylab embeds this file, and starts it with the arguments of `main`.

It reads lines of `play ID ORDER` and `cancel ID`, and ends with its input. It writes lines of JSON:

    {"threads": COUNT}              twice a second, once connected
    {"played": [ID, REPLY]}
    {"failed": [TROUBLE, DETAIL]}   after which plylab ends it

Orders and replies mean nothing to it. Dask sends `play` to the workers by value, so they need no copy of this file.
"""

# Dask raises errors of every kind, and each is passed on to plylab.
# ruff: noqa: BLE001

import asyncio
import contextlib
import json
import logging
import os
import subprocess
import sys
import threading
import uuid
import warnings
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import Any

RETRIES = 3
SECONDS_BETWEEN_LOOKS = 0.5
LAST_BYTES_KEPT = 1500


def play(order: bytes, program: str, build: str) -> tuple[str, str]:
    """Runs on a worker. Gives `played` and the reply, or a trouble and its detail. It raises where a retry may help."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    program = os.environ.get("PLYLAB_WORKER") or program
    try:
        process = subprocess.Popen(
            [program, "worker", build], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except (FileNotFoundError, PermissionError) as error:
        return "no_program", f"the worker {worker.address} cannot start `{program}`: {error.strerror}"
    assert process.stdin and process.stdout
    with process, ThreadPoolExecutor(1) as pool:
        reading = pool.submit(process.stdout.read)
        # A program that refuses the order need not have read it.
        with contextlib.suppress(OSError), process.stdin:
            process.stdin.write(order)
            process.stdin.flush()
            # Dask cannot stop a task that has begun. The program stops when its input is closed, or this worker dies.
            while task.state != "cancelled" and wait([reading], SECONDS_BETWEEN_LOOKS).not_done:
                pass
        output = reading.result().rstrip()

    # A user's agent may print, so the reply is the last line.
    last_line = output.rpartition(b"\n")[2]
    if process.returncode == 0 and last_line.startswith(b'{"frames":'):
        return "played", last_line.decode()
    said = output[-LAST_BYTES_KEPT:].decode(errors="replace").removeprefix("error: ")
    if process.returncode in (0, 1, 2) and task.state != "cancelled":
        return "refused", f"`{program}` failed on the worker {worker.address}: {said or 'it printed nothing'}"
    raise RuntimeError(f"`{program}` ended with status {process.returncode} on the worker {worker.address}. {said}")


def tell(kind: str, content: object) -> None:
    # The first newline ends whatever else was being printed.
    sys.stdout.write(f"\n{json.dumps({kind: content})}\n")
    sys.stdout.flush()


def describe(error: BaseException) -> str:
    """The root cause, since Dask reports a refused connection or a bad certificate as a timeout."""
    while error.__cause__:
        error = error.__cause__
    return str(error).strip() or type(error).__name__


def read_requests(loop: asyncio.AbstractEventLoop, requests: asyncio.Queue[str]) -> None:
    for line in sys.stdin:
        loop.call_soon_threadsafe(requests.put_nowait, line)
    os._exit(0)


async def report_threads(client: Any) -> None:
    try:
        while True:
            tell("threads", sum((await client.nthreads()).values()))
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
    except Exception as error:
        tell("failed", ["lost", describe(error)])


async def see_through(client: Any, number: int, order: str, program: str, build: str) -> None:
    future = None
    try:
        key = f"plylab-{uuid.uuid4().hex}"
        future = client.submit(play, order.encode(), program, build, key=key, retries=RETRIES, priority=-number)
        outcome, text = await future
    except (CancelledError, OSError) as error:
        tell("failed", ["lost", describe(error)])
    except Exception as error:
        tell("failed", ["gave_up" if client.status == "running" else "lost", describe(error)])
    else:
        if outcome == "played":
            tell("played", [number, json.loads(text)])
        else:
            tell("failed", [outcome, text])
    finally:
        if future is not None:
            future.release()


async def serve(client: Any, requests: asyncio.Queue[str], program: str, build: str) -> None:
    running: dict[int, asyncio.Task[None]] = {}
    while True:
        verb, number, *order = (await requests.get()).split(" ", 2)
        running = {known: task for known, task in running.items() if not task.done()}
        if verb == "play":
            running[int(number)] = asyncio.create_task(see_through(client, int(number), order[0], program, build))
        elif int(number) in running:
            running[int(number)].cancel()


async def main(address: str, timeout: str, program: str, build: str) -> None:
    requests: asyncio.Queue[str] = asyncio.Queue()
    threading.Thread(target=read_requests, args=(asyncio.get_running_loop(), requests), daemon=True).start()
    try:
        from distributed import Client
    except ImportError as error:
        return tell("failed", ["no_dask", describe(error)])
    # What goes wrong is told above, once.
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    client: Any
    try:
        client = Client(address, asynchronous=True, timeout=float(timeout), name="plylab")  # type: ignore[no-untyped-call, unused-ignore]
        # Dask's own timeout does not cover a port that accepts and then stays silent.
        await asyncio.wait_for(client, float(timeout) + 1)
    except TimeoutError:
        return tell("failed", ["unreachable", "it does not answer"])
    except Exception as error:
        return tell("failed", ["unreachable", describe(error)])
    await asyncio.gather(
        report_threads(client), serve(client, requests, os.environ.get("PLYLAB_WORKER") or program, build)
    )


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

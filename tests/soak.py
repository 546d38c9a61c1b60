#!/usr/bin/env python3
"""Runs a server while viewers and publishers come and go, views are resized and files are saved.

python3 tests/soak.py MINUTES

Prints what the server holds in a quiet moment after each round, and fails if that keeps growing.
FARGLASS_BINARY and FARGLASS_BACKEND are as for the end-to-end tests.
"""

import asyncio
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent / "e2e"))

from client import connect  # noqa: E402
from conftest import BACKEND, LIBRARY_FOLDER, PACKAGE_FOLDER, Server  # noqa: E402
from processes import descriptor_count, resident_bytes, thread_count  # noqa: E402
from shaders import SQUARE, STORM  # noqa: E402

ROUNDS = 10
STREAMS = ["storm", "lit_mesh", "sine_wave", "published"]
CODECS = [["jpeg", "png"], ["jpeg"], ["h264", "png"], ["png"]]
SLACK = {"resident_mb": 40, "gpu_mb": 40, "descriptors": 2, "threads": 2}
PUBLISHER = f"""
import random, time, farglass, {"cupy" if BACKEND == "cuda" else "numpy"} as arrays
view = farglass.Stream("published", then="blur", quiet=True)
view.param("rate", 0.5)
x = arrays.ones((random.randrange(50, 400), 300, 3), "f4")
print(flush=True)
while True:
    x[random.randrange(50)] = random.random()
    view.show(x)
    time.sleep(0.01)
"""


async def view(server, end):
    while time.time() < end:
        async with connect(server, random.choice(STREAMS), random.choice(CODECS)) as viewer:
            await viewer.set({"view.size": [random.randrange(1, 640), random.randrange(1, 360)]})
            await viewer.listen(random.random())


async def publish(end):
    while True:
        command = [sys.executable, "-c", PUBLISHER]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
            await asyncio.to_thread(program.stdout.readline)
            await asyncio.sleep(0.2 + random.random())
            program.kill()
        if time.time() > end:
            return


async def edit(folder, end):
    while time.time() < end:
        await asyncio.sleep(random.random())
        (folder / "storm.frag").write_text(STORM + random.choice(["", "//", "broken"]))
        (folder / "square.cu").write_text(SQUARE + "\n" * random.randrange(9))
    (folder / "storm.frag").write_text(STORM)


def gpu_megabytes():
    """All of the card's, which includes the driver's own."""
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query).split()[0]) if BACKEND == "cuda" else 0


async def measure(server):
    for name in STREAMS:
        server.json(f"api/streams/{name}/params", {"view.size": [320, 180]})
        server.get(f"api/streams/{name}/frame.jpg")
    await asyncio.sleep(1)
    pid = server.process.pid
    return {
        "resident_mb": resident_bytes(pid) >> 20,
        "gpu_mb": gpu_megabytes(),
        "descriptors": descriptor_count(pid),
        "threads": thread_count(pid),
    }


async def soak(server, folder, seconds):
    await publish(0)
    readings = []
    for number in range(1, ROUNDS + 1):
        end = time.time() + seconds / ROUNDS
        await asyncio.gather(
            *(view(server, end) for _ in range(4)), publish(end), edit(folder, end)
        )
        readings.append(await measure(server))
        print(
            f"round {number}",
            *(f"{key} {value}" for key, value in readings[-1].items()),
            flush=True,
        )
    early, late = readings[: ROUNDS // 2], readings[-2:]
    grown = [k for k in SLACK if min(r[k] for r in late) > max(r[k] for r in early) + SLACK[k]]
    assert not grown and "restarting" not in server.log(), (grown, server.log()[-2000:])


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "storm.frag").write_text(STORM)
        (folder / "square.cu").write_text(SQUARE)
        os.environ.update(
            FARGLASS_BACKEND=BACKEND,
            FARGLASS_SOCKET=f"{name}/socket",
            PYTHONPATH=str(PACKAGE_FOLDER),
            LD_LIBRARY_PATH=f"{LIBRARY_FOLDER}:{os.environ.get('LD_LIBRARY_PATH', '')}",
        )
        arguments = ["--port", "0", "storm.frag", "--then", "square.cu", "lit_mesh", "sine_wave"]
        server = Server(arguments, folder, folder / "log", stdin=subprocess.DEVNULL)
        try:
            server.await_address()
            asyncio.run(soak(server, folder, 60 * float(sys.argv[1])))
        finally:
            server.stop()


main()

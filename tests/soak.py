#!/usr/bin/env python3
"""Runs a server while viewers and publishers come and go, views are resized and files are saved.
The programs send overlays, layers and curves, and record; the viewers scrub, measure and probe.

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
from processes import descriptor_count, family, resident_bytes, thread_count  # noqa: E402
from shaders import SQUARE, STORM  # noqa: E402

ROUNDS = 10
STREAMS = ["storm", "lit_mesh", "sine_wave", "published", "world"]
CODECS = [["jpeg", "png"], ["jpeg"], ["h264", "png"], ["png"]]
SLACK = {"resident_mb": 40, "gpu_mb": 40, "descriptors": 2, "threads": 2}
PUBLISHER = f"""
import itertools, random, sys, time, farglass, {"cupy" if BACKEND == "cuda" else "numpy"} as arrays
view = farglass.Stream("published", then="blur", quiet=True, record=sys.argv[1] or None)
world = farglass.Stream("world", quiet=True, capture=random.random() < 0.3)
view.param("rate", 0.5)
view.param("prompt", "a cat" * 200)
x = arrays.ones((random.randrange(50, 400), 300, 3), "f4")
xyz = arrays.random.rand(3000, 3).astype("f4")
world.mesh(xyz[:300], arrays.arange(300).reshape(-1, 3), name="hull")
view.show(x)
view.flush(), world.flush()
print(flush=True)
for step in itertools.count(1):
    x[random.randrange(50)] = random.random()
    boxes = [[10, 10, 20 + step % 30, 40]]
    view.show(x, labels=x[..., 0] > 0.5, boxes=boxes, box_names=["box"], caption=f"step {{step}}")
    view.plot({{"loss": x[0, 0, 0], "rate": 1 / step}})
    if world.camera().changed or step % 3 == 0:
        world.points(xyz + 0.01 * step, color=xyz[:, 0])
    if step % 10 == 0:
        world.lines(xyz[:100].reshape(-1, 2, 3), name=f"tracks{{step % 3}}")
        world.volume(arrays.random.rand(12, 12, 12), spacing=0.1, name="smoke")
    list(world.events())
    time.sleep(0.01)
"""


def random_request():
    """The server may refuse some of these for some streams, which is part of the soak."""
    update = random.choice(
        [
            {"history.back": random.randrange(40)},
            {"history.back": 0},
            {"history.step": random.randrange(100)},
            {"history.previous": True},
            {"history.pin": True, "history.compare": random.choice(["wipe", "difference"])},
            {"history.unpin": True},
            {"camera.yaw": random.randrange(-180, 180)},
            {"labels.outline": random.random() < 0.5},
            {"hull.visible": random.random() < 0.5},
        ]
    )
    return random.choice(
        [
            *[("set", {"params": update})] * 3,
            ("probe", {"x": 5, "y": 5}),
            ("measure", {"rect": [0, 0, 20, 20]}),
            ("input", {"event": "keydown", "key": "KeyW"}),
        ]
    )


async def view(server, end):
    while time.time() < end:
        async with connect(server, random.choice(STREAMS), random.choice(CODECS)) as viewer:
            await viewer.set({"view.size": [random.randrange(1, 640), random.randrange(1, 360)]})
            for _ in range(3):
                type, fields = random_request()
                await viewer.ask(type, **fields)
                await viewer.listen(random.random() / 3)


async def publish(server, end):
    while True:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            command = [sys.executable, "-c", PUBLISHER, random.choice(["", f"{scratch}/run"])]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
                await asyncio.to_thread(program.stdout.readline)
                await asyncio.sleep(0.2 + 2 * random.random())
                assert program.poll() is None, "the program failed"
                program.kill()
            await asyncio.to_thread(server.get, "api/streams/published/plots")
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
        server.json(f"api/streams/{name}/params", {"view.size": [320, 180], "history.back": 0})
        server.get(f"api/streams/{name}/frame.jpg")
    await asyncio.sleep(1)
    pid = server.process.pid
    while len(family(pid)) > 2:  # a compiler, beside the supervisor and the server
        await asyncio.sleep(0.1)
    return {
        "resident_mb": resident_bytes(pid) >> 20,
        "gpu_mb": gpu_megabytes(),
        "descriptors": descriptor_count(pid),
        "threads": thread_count(pid),
    }


async def soak(server, folder, seconds):
    await publish(server, 0)
    readings = []
    for number in range(1, ROUNDS + 1):
        end = time.time() + seconds / ROUNDS
        await asyncio.gather(
            *(view(server, end) for _ in range(4)), publish(server, end), edit(folder, end)
        )
        readings.append(await measure(server))
        print(
            f"round {number}",
            *(f"{key} {value}" for key, value in readings[-1].items()),
            flush=True,
        )
    early, late = readings[: ROUNDS // 2], readings[-2:]
    grown = [k for k in SLACK if min(r[k] for r in late) > max(r[k] for r in early) + SLACK[k]]
    assert not grown and "restarting" not in server.log(), grown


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
        arguments += ["--history-memory", "16M"]  # which the first rounds fill
        server = Server(arguments, folder, folder / "log", stdin=subprocess.DEVNULL)
        try:
            server.await_address()
            asyncio.run(soak(server, folder, 60 * float(sys.argv[1])))
        except Exception:
            print(server.log()[-4000:])
            raise
        finally:
            server.stop()


main()

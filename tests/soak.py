#!/usr/bin/env python3
"""Looks for slow leaks, by using every feature of one server over and over.

python3 tests/soak.py MINUTES

Programs come and go. They send overlays, layers and curves, render for the viewer's camera, and
record, while the server replays one of their recordings. Viewers come and go too, and resize,
scrub, measure and probe. A script sets parameters and downloads, and files are saved.

Prints what the server holds in a quiet moment after each round, and fails if that keeps growing,
or if a feature was never used. FARGLASS_BINARY and FARGLASS_BACKEND are as in tests/e2e.
"""

import asyncio
import collections
import contextlib
import ctypes
import importlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent / "e2e"))

from client import connect  # noqa: E402
from conftest import BACKEND, LIBRARY_FOLDER, OPENER, PACKAGE_FOLDER, Server  # noqa: E402
from processes import descriptor_count, family, resident_bytes, thread_count  # noqa: E402
from shaders import SQUARE, STORM  # noqa: E402

ROUNDS = 10
STREAMS = ["storm", "lit_mesh", "sine_wave", "published", "world", "driven", "replayed"]
CODECS = [["jpeg", "png"], ["jpeg"], ["h264", "png"], ["png"]]
SLACK = {"resident_mb": 40, "gpu_mb": 40, "descriptors": 2, "threads": 2}
PUBLISHER = f"""
import itertools, random, signal, sys, time, farglass
import {"cupy" if BACKEND == "cuda" else "numpy"} as arrays
signal.signal(signal.SIGUSR1, lambda *_: sys.exit())
view = farglass.Stream("published", then="blur", quiet=True, record=sys.argv[1] or None)
world = farglass.Stream("world", quiet=True, record=sys.argv[2] or None)
driven = farglass.Stream("driven", quiet=True, capture=random.random() < 0.3)
view.param("rate", 0.5)
prompt = view.param("prompt", "a cat" * 200)
x = arrays.ones((random.randrange(50, 400), 300, 3), "f4")
xyz = arrays.random.rand(3000, 3).astype("f4")
world.mesh(xyz[:300], arrays.arange(300).reshape(-1, 3), name="hull")
driven.look_at(eye=(0, 0, -5))
driven.points(xyz)
view.show(x)
view.flush(), world.flush(), driven.flush()
print(flush=True)
for step in itertools.count(1):
    x[random.randrange(50)] = random.random()
    overlays = dict(labels=x[..., 0] > 0.5, boxes=[[10, 10, 20 + step % 30, 40]], marks=[[5, 5]])
    view.show(x, **overlays, names=["sky", "road"], box_names=["box"], caption=prompt.value[:99])
    view.plot({{"loss": x[0, 0, 0], "rate": 1 / step}})
    if step % 3 == 0:
        world.points(xyz + 0.01 * step, color=xyz[:, 0])
    if step % 10 == 0:
        world.lines(xyz[:100].reshape(-1, 2, 3), name=f"tracks{{step % 3}}")
        world.remove(f"tracks{{(step + 1) % 3}}")
        world.volume(arrays.random.rand(12, 12, 12), spacing=0.1, name="smoke")
        world.plot({{"energy": step}})
    if (camera := driven.camera()).changed:
        depth = 4 + 2 * arrays.random.rand(camera.height // 4 + 1, camera.width // 4 + 1)
        driven.show(depth, camera=camera, depth=depth)
    view.events(), driven.events()
    time.sleep(0.01)
"""
UPDATES = [
    lambda: {"history.back": random.randrange(40)},
    lambda: {"history.back": 0},
    lambda: {"history.step": random.randrange(100)},
    lambda: {"history.previous": True},
    lambda: {"history.pin": True, "history.compare": random.choice(["wipe", "difference"])},
    lambda: {"history.unpin": True},
    lambda: {"camera.yaw": random.randrange(-180, 180)},
    lambda: {"labels.outline": random.random() < 0.5},
    lambda: {"hull.visible": random.random() < 0.5},
    lambda: {"smoke.visible": random.random() < 0.8},
    lambda: {"prompt": "a dog" * random.randrange(1600)},
]
QUESTIONS = [
    ("probe", {"x": 5, "y": 5}),
    ("measure", {"rect": [0, 0, 20, 20]}),
    ("measure", {"line": [0, 0, 30, 20]}),
    ("input", {"event": "keydown", "key": "KeyW"}),
]
DOWNLOADS = ["data.npy", "plots", "plots.csv", "charts?curves=0", "video.mp4"]
FEATURES = {
    *(name for update in UPDATES for name in update()),
    *(type for type, _ in QUESTIONS),
    *DOWNLOADS,
    *(f"frame of {stream}" for stream in STREAMS),
    *("jpeg", "png", "h264", "moment", "answers", "overlays", "shapes", "world", "snapshot"),
}
used = collections.Counter()  # The server refuses much for some streams, which does not count.


async def view(server, end):
    while time.time() < end:
        stream = random.choice(STREAMS)
        async with connect(server, stream, random.choice(CODECS)) as viewer:
            await viewer.set({"view.size": [random.randrange(1, 640), random.randrange(1, 360)]})
            for _ in range(3):
                update, (type, fields) = random.choice(UPDATES)(), random.choice(QUESTIONS)
                if (await viewer.set(update))["type"] != "error":
                    used.update(list(update))
                used[(await viewer.ask(type, **fields))["type"]] += 1
                for frame in await viewer.listen(random.random() / 3):
                    used.update([f"frame of {stream}", frame.codec, *frame.annotations])


def control(server, folder, end):
    farglass = importlib.import_module("farglass")
    remote = farglass.Remote()
    while time.time() < end:
        stream, update = random.choice(STREAMS), random.choice(UPDATES)()
        with contextlib.suppress(ValueError):
            remote.set(stream, update)
            used.update(list(update))
        with contextlib.suppress(farglass.Error):
            remote.snapshot(stream, folder / random.choice(["a.png", "a.jpg", "a.npy"]))
            used["snapshot"] += 1
        for route in random.sample(DOWNLOADS, 2):
            query = f"{'&' if '?' in route else '?'}access_token={server.token}"
            url = f"{server.url}api/streams/{stream}/{route}{query}"
            with contextlib.suppress(OSError), OPENER.open(url, timeout=2) as response:
                used[route] += bool(response.read(2000))  # and hangs up on the rest
        time.sleep(random.random() / 2)


async def publish(folder, end):
    while True:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            open(folder / "said", "w") as said,
        ):
            is_replayed = not end or random.random() < 0.1
            records = random.choice(["", f"{scratch}/run"]), is_replayed * f"{folder}/replayed"
            command = [sys.executable, "-c", PUBLISHER, *records]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=said) as program:
                await asyncio.to_thread(program.stdout.readline)
                await asyncio.sleep(0.2 + 2 * random.random())
                assert program.poll() is None, (folder / "said").read_text()
                program.send_signal(random.choice([signal.SIGKILL, signal.SIGUSR1]))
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
    await publish(folder, 0)
    readings = []
    for number in range(1, ROUNDS + 1):
        end = time.time() + seconds / ROUNDS
        viewers = [view(server, end) for _ in range(4)]
        script = asyncio.to_thread(control, server, folder, end)
        await asyncio.gather(*viewers, script, publish(folder, end), edit(folder, end))
        readings.append(await measure(server))
        print(
            f"round {number}",
            *(f"{key} {value}" for key, value in readings[-1].items()),
            flush=True,
        )
    early, late = readings[: ROUNDS // 2], readings[-2:]
    grown = [k for k in SLACK if min(r[k] for r in late) > max(r[k] for r in early) + SLACK[k]]
    assert not grown and "restarting" not in server.log(), grown
    print("used:", ", ".join(f"{feature} {used[feature]}" for feature in sorted(FEATURES)))
    assert all(used[feature] for feature in FEATURES), "a feature was never used: run for longer"


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "storm.frag").write_text(STORM)
        (folder / "square.cu").write_text(SQUARE)
        (folder / "replayed").mkdir()  # an empty recording, which programs continue
        header = {"format": "farglass-recording", "version": 1}
        (folder / "replayed/recording.json").write_text(json.dumps(header))
        ctypes.CDLL(LIBRARY_FOLDER / "libfarglass.so.0")
        sys.path.append(str(PACKAGE_FOLDER))
        os.environ.update(
            HOME=name,
            XDG_RUNTIME_DIR=name,
            FARGLASS_BACKEND=BACKEND,
            FARGLASS_SOCKET=f"{name}/socket",
            PYTHONPATH=str(PACKAGE_FOLDER),
            LD_LIBRARY_PATH=f"{LIBRARY_FOLDER}:{os.environ.get('LD_LIBRARY_PATH', '')}",
        )
        arguments = ["--port", "0", "storm.frag", "--then", "square.cu", "lit_mesh", "sine_wave"]
        arguments += ["replayed", "--history-memory", "16M"]  # the first rounds fill it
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

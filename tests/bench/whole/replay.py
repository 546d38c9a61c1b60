"""Opening a recording of 10,000 frames, and stepping back through it.

One frame is really recorded. The others are hard links to its files, under names of their own, so
each is read anew, from the page cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from client import connect
from conftest import LIBRARY_FOLDER, PACKAGE_FOLDER, Server

FRAMES = 10_000
PROGRAM = """
import farglass, numpy as np, sys
height, width, dtype = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
y, x = np.mgrid[:height, :width]
picture = np.stack([x * 255 / width, y * 255 / height, (x ^ y) % 256], -1).astype(dtype)
with farglass.Stream("job", record="run", quiet=True) as view:
    view.show(picture, labels=(x // 200 % 3).astype("u1"), boxes=[[8, 8, 99, 99]], caption="val")
"""


def start(folder, *arguments):
    arguments = ["--port", "0", "--socket", f"{folder}/socket", *arguments]
    server = Server(arguments, folder, folder / "log", stdin=subprocess.DEVNULL)
    server.await_address()
    return server


def record_one_frame(folder, *shape):
    server = start(folder, "--idle-exit", "60")
    paths = {"PYTHONPATH": PACKAGE_FOLDER, "FARGLASS_SOCKET": folder / "socket"}
    paths["LD_LIBRARY_PATH"] = f"{LIBRARY_FOLDER}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    try:
        command = [sys.executable, "-c", PROGRAM, *map(str, shape)]
        subprocess.run(command, cwd=folder, env=os.environ | paths, check=True)
    finally:
        server.stop()


def lengthen(run):
    frame = json.loads((run / "frames.jsonl").read_text())
    with open(run / "frames.jsonl", "a") as lines:
        for step in range(1, FRAMES):
            for role in ["picture", "labels", "boxes"]:
                name = f"{step:08}.{role}.npy"
                os.link(run / frame[role]["file"], run / name)
                frame[role]["file"] = name
            frame |= {"step": step, "time": frame["time"] + 0.1}
            print(json.dumps(frame, separators=(",", ":")), file=lines)


async def step_back(folder):
    """From the `set` until the client has decoded its picture."""
    began = time.monotonic()
    server = start(folder, "run")
    try:
        server.frame("run", "frame.jpg")
        opened, delays = time.monotonic() - began, []
        async with connect(server, "run") as viewer:
            await viewer.next_frame()
            for step in range(FRAMES // 2, FRAMES // 2 - 30, -1):
                await viewer.listen(0.1)
                began = time.monotonic()
                answer = await viewer.set({"history.step": step})
                await viewer.frame_of(answer["revision"])
                delays.append(time.monotonic() - began)
        median, worst = 1e3 * np.percentile(delays, [50, 95])
        return {"open_seconds": opened, "step_ms": median, "step_p95_ms": worst}
    finally:
        server.stop()


async def replay(photos, seconds):
    for height, width, dtype in [(512, 512, "float32"), (1080, 1920, "uint8")]:
        with tempfile.TemporaryDirectory() as folder:
            record_one_frame(Path(folder), height, width, dtype)
            lengthen(Path(folder, "run"))
            figures = await step_back(Path(folder))
        yield f"{FRAMES} recorded frames of {width}x{height} {dtype} RGB, with a mask", figures

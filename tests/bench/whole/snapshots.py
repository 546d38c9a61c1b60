"""What a guest's snapshots cost the viewer of another stream, and the server's memory."""

import asyncio
import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from conftest import Server
from lean_viewer import watch
from processes import resident_bytes
from scenes import LIGHT_SHADER, mosaic

WARM_UP = 1  # seconds


async def fetch(server, path, statuses, pause=0):
    """With a `pause` between reads it is a slow download."""
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    with contextlib.closing(writer):
        writer.write(f"GET /api/streams/{path}?access_token=guest HTTP/1.0\r\n\r\n".encode())
        statuses.append(int((await reader.readline()).split()[1]))
        while await reader.read(1 << 16 if pause else 1 << 22):
            await asyncio.sleep(pause)


async def crowd(server, statuses):
    while True:
        await asyncio.gather(*(fetch(server, "huge/frame.jpg", statuses) for _ in range(40)))


async def loop(server, statuses):
    while True:
        await fetch(server, "huge/frame.jpg", statuses)


async def slow(server, statuses):
    await asyncio.gather(*(fetch(server, "field/frame.npy", statuses, 0.2) for _ in range(30)))


async def observe(server, viewer, seconds):
    """The viewer's frames a second, and the most memory that the server held."""
    first, start, peak = len(viewer.arrivals), time.time(), 0
    while time.time() < start + seconds:
        peak = max(peak, resident_bytes(server.process.pid))
        await asyncio.sleep(0.1)
    return (len(viewer.arrivals) - first) / (time.time() - start), peak


@contextlib.contextmanager
def serving_all(photos):
    """With no --size, so that a snapshot is as large as its data."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "picture.frag").write_text(LIGHT_SHADER)
        np.save(folder / "huge.npy", mosaic(photos, (8192, 8192)))
        np.save(folder / "field.npy", np.random.default_rng(1).random((4096, 4096), "f4"))
        options = f"--port 0 --socket {name}/socket --view-token guest --fps 30".split()
        arguments = ["picture.frag", "huge.npy", "field.npy", *options]
        server = Server(arguments, folder, folder / "log", stdin=subprocess.DEVNULL)
        try:
            server.await_address()
            yield server
        finally:
            server.stop()


async def snapshots(photos, seconds):
    loads = {
        "40 JPEGs of 8192x8192 at once": crowd,
        "one such JPEG after another": loop,
        "30 slow downloads of 4096x4096 floats": slow,
    }
    with serving_all(photos) as server:
        for name in "huge", "field":
            server.frame(name, "frame.png?fit=8")
        viewer = await watch(server, ["jpeg"])
        await asyncio.sleep(WARM_UP)
        alone, at_rest = await observe(server, viewer, seconds)
        for label, load in loads.items():
            statuses = []
            task = asyncio.create_task(load(server, statuses))
            rate, peak = await observe(server, viewer, seconds)
            task.cancel()
            figures = {
                "fps_alone": alone,
                "fps": rate,
                "growth_mb": (peak - at_rest) / 1e6,
                "served": statuses.count(200),
                "refused": statuses.count(429),
            }
            yield label, figures
            await asyncio.sleep(WARM_UP)

"""From starting the server on a large file or folder to its first picture.

The files are sparse and the frames are hard links, so they take little disk and come from the
page cache.
"""

import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from conftest import Server
from numpy.lib.format import open_memmap

SIDE = 512
PLANE = np.random.default_rng(1).integers(0, 4096, (SIDE, SIDE), "u2")
LINKS_PER_FILE = 50_000  # ext4 allows 65,000


def write_npy(path, count):
    open_memmap(path, "w+", PLANE.dtype, (count, SIDE, SIDE))[0] = PLANE


def write_tiff(path, count):
    """BigTIFF, with each page's directory before its samples, as a camera's software writes it."""
    with open(path, "wb") as file:
        file.write(b"II" + struct.pack("<3HQ", 43, 8, 0, 4096))
        for page in range(count):
            start = 4096 + page * (4096 + PLANE.nbytes)
            tags = {256: SIDE, 257: SIDE, 258: 16, 262: 1, 273: start + 4096, 279: PLANE.nbytes}
            file.seek(start)
            file.write(struct.pack("<Q", len(tags)))
            file.writelines(struct.pack("<2H2Q", tag, 16, 1, value) for tag, value in tags.items())
            file.write(struct.pack("<Q", (start + 4096 + PLANE.nbytes) * (page < count - 1)))
        file.truncate(start + 4096 + PLANE.nbytes)
        file.seek(2 * 4096)
        file.write(PLANE.tobytes())


def write_folder(path, count):
    path.mkdir()
    for i in range(count):
        if i % LINKS_PER_FILE:
            os.link(path / f"frame_{i - i % LINKS_PER_FILE}.npy", path / f"frame_{i}.npy")
        else:
            np.save(path / f"frame_{i}.npy", PLANE)


def peak_megabytes(pid):
    """Of the process and its children, since the supervisor starts the server as one."""
    status = Path(f"/proc/{pid}/status").read_text()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return int(status.split("VmHWM:")[1].split()[0]) / 1e3 + sum(map(peak_megabytes, children))


def first_picture(path):
    arguments = ["--port", "0", "--socket", f"{path.parent}/socket", path.name]
    start = time.monotonic()
    server = Server(arguments, path.parent, path.parent / "log", stdin=subprocess.DEVNULL)
    try:
        server.await_address()
        server.frame("data", "frame.jpg")
        return {"seconds": time.monotonic() - start, "peak_mb": peak_megabytes(server.process.pid)}
    finally:
        server.stop()


async def opening(photos, seconds):
    planes = 4 * 2**30 // PLANE.nbytes
    cases = [
        ("data.npy", write_npy, planes, "a .npy of {gigabytes} GB"),
        ("data.tif", write_tiff, planes, "a TIFF of {gigabytes} GB, {count} pages"),
        ("data", write_folder, 10_000, "a folder of {count} frames"),
    ]
    for name, write, count, label in cases:
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder, name), count * scale)
                figures = first_picture(Path(folder, name))
            yield (
                "first picture: " + label.format(gigabytes=4 * scale, count=count * scale),
                figures,
            )

"""The benchmarks of the whole server, each with viewers on loopback."""

import itertools
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from drain import Server, Viewer, drain, serve
from PIL import Image

HERE = Path(__file__).resolve().parent
SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160), "8K": (7680, 4320)}
WARM_FRAMES = 20  # history has filled by then

Row = dict[str, Any]


@dataclass
class Bench:
    binary: Path
    folder: Path
    pictures: Sequence[Path]
    seconds: float

    def serve(self, *arguments: str) -> AbstractContextManager[Server]:
        return serve(self.binary, self.folder, *arguments)

    def mosaic(self, size: str) -> str:
        """Writes the same mosaic as mosaic.c makes of equal pictures, and gives its stream's name."""
        tiles = [np.asarray(Image.open(path).convert("RGB")) for path in self.pictures]
        turned = itertools.cycle(t if t.shape[1] >= t.shape[0] else np.rot90(t) for t in tiles)
        (width, height), (short, long) = SIZES[size], sorted(tiles[0].shape[:2])
        rows = [
            np.hstack([next(turned) for _ in range(0, width, long)])
            for _ in range(0, height, short)
        ]
        np.save(self.folder / f"photo{size}.npy", np.vstack(rows)[:height, :width])
        return f"photo{size}"

    def panning(self, size: str) -> list[str]:
        return [f"{self.mosaic(size)}.npy", "--then", str(HERE / "pan.cu")]

    def watch(self, name: str, server: Server, viewers: Sequence[Viewer]) -> Row:
        """Frame rates are the slowest viewer's. The viewers are closed afterwards."""
        while min(viewer.frames for viewer in viewers) < WARM_FRAMES:
            drain(viewers, 0.05)
        before = [(viewer.frames, viewer.bytes) for viewer in viewers]
        start, cpu = time.monotonic(), server.cpu_seconds()
        drain(viewers, self.seconds)
        elapsed, cpu = time.monotonic() - start, server.cpu_seconds() - cpu
        frames = [viewer.frames - was[0] for viewer, was in zip(viewers, before, strict=True)]
        for viewer in viewers:
            viewer.socket.close()
        return {
            "name": name,
            "fps": min(frames) / elapsed,
            "bytes": (viewers[0].bytes - before[0][1]) / frames[0],
            "percent_of_a_core": 100 * cpu / elapsed,
            "cpu_us_per_frame": 1e6 * cpu / sum(frames),
            "stages": viewers[0].stats.get("stages"),
        }


def uncapped(bench: Bench) -> Iterator[Row]:
    sources = [argument for size in SIZES for argument in bench.panning(size)]
    with bench.serve("--fps", "0", *sources) as server:
        for size in SIZES:
            viewer = Viewer(server, f"photo{size}")
            yield bench.watch(f"{size} panning photo, uncapped", server, [viewer])


@contextmanager
def pytorch() -> Iterator["subprocess.Popen[str]"]:
    command = [sys.executable, str(HERE / "torch_peer.py")]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def ask(peer: "subprocess.Popen[str]", command: str) -> str:
    assert peer.stdin and peer.stdout
    print(command, file=peer.stdin, flush=True)
    if not (answer := peer.stdout.readline()):
        raise RuntimeError("these rows need PyTorch and torchvision, with CUDA")
    return answer


def capped(bench: Bench) -> Iterator[Row]:
    """Eight streams of each kind at 1080p and 60 fps: one alone, then all beside PyTorch."""
    photo, _, pan = bench.panning("1080p")
    sources = []
    for i in range(8):
        shutil.copy(bench.folder / photo, bench.folder / f"photo{i}.npy")
        shutil.copy(HERE / "waves.frag", bench.folder / f"shader{i}.frag")
        sources += [f"photo{i}.npy", "--then", pan, f"shader{i}.frag"]
    with pytorch() as peer, bench.serve("--size", "1920x1080", *sources) as server:
        for kind in "photo", "shader":
            yield bench.watch(f"1080p {kind} at 60 fps", server, [Viewer(server, f"{kind}0")])
        microseconds = float(ask(peer, f"encode {bench.folder / photo}"))
        yield {"name": "1080p RGB float to JPEG, torchvision", "us": microseconds}
        ask(peer, f"saturate {10 + 2 * bench.seconds}")
        for kind in "photo", "shader":
            viewers = [Viewer(server, f"{kind}{i}") for i in range(8)]
            yield bench.watch(f"Eight 1080p {kind}s beside a saturating process", server, viewers)


def panned_by_hand(bench: Bench) -> Iterator[Row]:
    """The viewer drags a 4K photo, so the server runs no code but its own."""

    def drag(frame: int) -> dict[str, Any]:
        return {"view.center": [0.25 + 3 * (frame % 600) / 3840, 0.25]}

    name = bench.mosaic("4K")
    with bench.serve("--size", "1920x1080", f"{name}.npy", "--set", "view.zoom=2") as server:
        yield bench.watch("1080p photo, dragged", server, [Viewer(server, name, drag)])


def footprint(bench: Bench) -> Iterator[Row]:
    """A shader at 1080p, from the program's start until its viewer has left."""
    start = time.monotonic()
    with bench.serve("--size", "1920x1080", str(HERE / "waves.frag")) as server:
        viewer = Viewer(server, "waves")
        with closing(viewer.socket):
            viewer.await_frames(1)
            first_frame = time.monotonic() - start
            row = bench.watch("1080p shader, from the start", server, [viewer])
        time.sleep(0.3)
        cpu = server.cpu_seconds()
        time.sleep(bench.seconds)
        yield row | {
            "first_frame_ms": 1e3 * first_frame,
            "peak_resident_mb": server.peak_resident_bytes() / 1e6,
            "idle_percent_of_a_core": 100 * (server.cpu_seconds() - cpu) / bench.seconds,
        }

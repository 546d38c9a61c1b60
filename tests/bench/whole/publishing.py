"""What publishing from PyTorch costs: pictures, beside the usual ways of getting a JPEG, and
curves and volumes."""

import asyncio
import contextlib
import ctypes
import itertools
import os
import sys
import time

import numpy as np
from conftest import LIBRARY_FOLDER, PACKAGE_FOLDER
from lean_viewer import watch
from neighbour import neighbour
from scenes import HD, mosaic, serving
from stages import run_program

# How many watch, and how many of them have stalled.
AUDIENCES = [("nobody", 0, 0), ("1 viewer", 1, 0), ("20 viewers", 20, 0), ("1 of 2 stalled", 2, 1)]


@contextlib.contextmanager
def hosting(files, *options):
    with serving(files, HD, "--idle-exit", "600", *options) as server:
        os.environ["FARGLASS_SOCKET"] = str(server.log_path.with_name("socket"))
        os.environ["PYTHONPATH"] = str(PACKAGE_FOLDER)
        os.environ["LD_LIBRARY_PATH"] = f"{LIBRARY_FOLDER}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        yield server


def load_package():
    ctypes.CDLL(LIBRARY_FOLDER / "libfarglass.so.0")
    sys.path.append(str(PACKAGE_FOLDER))
    return __import__("farglass")


def median_us(run, count):
    times = []
    for _ in range(count):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e6 * np.median(times)


def time_peers(tensor):
    """Both find the range, as Farglass does."""
    import cv2
    import torch
    import torchvision

    def levels(x):
        low, high = torch.aminmax(x)
        return ((x - low) * (255 / (high - low))).to(torch.uint8)

    def on_host():
        pixels = levels(tensor.cpu()).permute(1, 2, 0).numpy()
        cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])

    def on_gpu():
        torchvision.io.encode_jpeg(levels(tensor), quality=85).cpu()

    return {"cv2_us": median_us(on_host, 20), "torchvision_us": median_us(on_gpu, 200)}


async def showing(photos, seconds):
    import torch

    farglass = load_package()
    photo = torch.from_numpy(mosaic(photos, HD).copy()).cuda().permute(2, 0, 1) / 64 - 1
    frames = [photo.roll(3 * i, 2).contiguous() for i in range(2)]
    yield "tensor to JPEG bytes, peers", time_peers(frames[0])
    with hosting({}, "--fps", "0") as server, farglass.Stream("picture", quiet=True) as view:
        view.show(frames[0])
        viewer = await watch(server, quality=85)
        delays, end = [], time.time() + seconds
        while (start := time.time()) < end:
            view.show(frames[1 - len(delays) % 2])
            delays.append(1e3 * ((await viewer.next_arrival()).at - start))
            await asyncio.sleep(0.005)
        yield (
            "show() to the frame at a client",
            {"median_ms": np.median(delays), "p95_ms": np.percentile(delays, 95)},
        )
        yield "show() from Python", {"us": median_us(lambda: view.show(frames[0]), 400)}
        for row in run_program("publish"):
            yield row


async def watched_loop(photos, seconds):
    """The card's clock drifts as it warms, so each figure has a baseline before and after it."""
    with (
        hosting({"photo.npy": mosaic(photos, HD)}, "--fps", "30") as server,
        neighbour(server.log_path.with_name("photo.npy")) as ask,
    ):
        await ask(f"multiply {seconds}")
        before = await ask(f"multiply {seconds}")
        for products_per_show, (label, count, stalled) in itertools.product((4, 1), AUDIENCES):
            viewers = [await watch(server, quality=85) for _ in range(count)]
            for viewer in viewers[:stalled]:
                viewer.transport.pause_reading()
            start, rate = time.time(), await ask(f"publish {seconds} {products_per_show}")
            fps = len(viewers[-1].between(start, start + seconds)) / seconds if viewers else 0
            for viewer in viewers:
                viewer.transport.abort()
            after = await ask(f"multiply {seconds}")
            yield (
                f"a show() every {products_per_show} products, {label}",
                {"lost_percent": 100 - 200 * rate / (before + after), "fps": fps, "per_s": rate},
            )
            before = after


def time_behind_queued_work(call, count):
    """Behind a second of work, which a wait for the GPU could not hide. CUDA itself blocks any call
    once its queue is full, so this also gives how many returned before the work had ended."""
    import torch

    torch.cuda.synchronize()
    torch.cuda._sleep(2 * 10**9)
    asleep, times = torch.cuda.current_stream().record_event(), []
    while len(times) < count and not asleep.query():
        times.append(median_us(call, 1))
    return {"us": np.median(times), "calls_ahead": len(times) - asleep.query(), "of": count}


async def plotting(photos, seconds):
    """The second round has its events already. The rows of plain PyTorch show how far CUDA lets any
    program run ahead."""
    import torch

    values, pinned = torch.rand(10, device="cuda"), torch.zeros(()).pin_memory()
    loss, ten = values[0], {f"loss{i}": value for i, value in enumerate(values)}
    event = torch.cuda.current_stream().record_event()
    with hosting({}), load_package().Stream("curves", quiet=True) as view:
        view.plot({"loss": loss})
        view.flush()
        for label, call in {
            "plot() of a number": lambda: view.plot({"loss": 0.5}, step=7),
            "plot() of a GPU scalar": lambda: view.plot({"loss": loss}, step=7),
            "plot() of a GPU scalar, again": lambda: view.plot({"loss": loss}, step=7),
            "plot() of ten GPU scalars": lambda: view.plot(ten, step=7),
            "PyTorch: a copy to pinned memory": lambda: pinned.copy_(loss, non_blocking=True),
            "PyTorch: that and an event": lambda: (
                pinned.copy_(loss, non_blocking=True),
                event.record(),
            ),
        }.items():
            yield label, time_behind_queued_work(call, 2000)
            view.flush()
        yield "PyTorch: item() on an idle GPU", {"us": median_us(loss.item, 200)}


async def volume_anew(photos, seconds):
    """The program offers more volumes than can be drawn, and the viewer counts its pictures."""
    import torch

    line = torch.linspace(-1, 1, 512, device="cuda")
    radius = (line[:, None, None] ** 2 + line[:, None] ** 2 + line**2).sqrt()
    volumes = [(1 - radius).clamp(min=0) * (30 * radius + turn).sin().abs() for turn in range(3)]
    with hosting({}, "--fps", "0") as server, load_package().Stream("picture", quiet=True) as view:
        view.volume(volumes[0])
        viewer = await watch(server, quality=85)
        start, turns = time.time(), itertools.cycle(volumes)
        while time.time() < start + seconds:
            view.volume(next(turns))
            await asyncio.sleep(0.002)
        fps = len(viewer.between(start, start + seconds)) / seconds
        took = median_us(lambda: view.volume(volumes[0]), 20)
        yield "a 512³ volume, published anew", {"fps": fps, "call_us": took}


ALL = [showing, watched_loop, plotting, volume_anew]

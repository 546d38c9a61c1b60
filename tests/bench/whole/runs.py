"""What a whole run costs: its loop's throughput, and the server's memory as the run goes on."""

import asyncio
import itertools
import tempfile
import time

import numpy as np
from conftest import BACKEND
from lean_viewer import watch
from neighbour import neighbour
from processes import cpu_seconds, resident_bytes
from publishing import hosting, load_package
from scenes import HD, mosaic

ROUNDS = 3
LONG_RUN = 100_000


async def measure_loop(server, seconds, is_watched, *folder):
    """The card's clock drifts as it warms, so each round has a baseline before and after it."""
    with neighbour(server.log_path.with_name("photo.npy"), *folder) as ask:
        await ask("train 2")
        viewer = await watch(server, quality=85) if is_watched else None
        before, losses, cores = await ask(f"multiply {seconds}"), [], []
        for _ in range(ROUNDS):
            used = cpu_seconds(server.process.pid)
            rate = await ask(f"train {seconds}")
            cores.append((cpu_seconds(server.process.pid) - used) / seconds)
            after = await ask(f"multiply {seconds}")
            losses.append(100 - 200 * rate / (before + after))
            before = after
        if viewer:
            viewer.transport.abort()
    return {"lost_percent": np.mean(losses), "spread": np.ptp(losses), "cores": np.mean(cores)}


async def run_loop(photos, seconds):
    files = {"photo.npy": mosaic(photos, HD)}
    for label in "unwatched", "watched", "recorded":
        with tempfile.TemporaryDirectory() as scratch, hosting(files, "--fps", "30") as server:
            folder = [f"{scratch}/run"] if label == "recorded" else []
            figures = await measure_loop(server, seconds, label == "watched", *folder)
            yield f"10 frames a second with mask, curves and history, {label}", figures


def make_frames():
    """Returns pictures, a mask, and a function that gives the megabytes in use on the card."""
    if BACKEND != "cuda":
        pictures = np.random.default_rng(1).random((2, 3, 180, 320), "f4")
        return pictures, (pictures[0, 0] * 4).astype("u1"), lambda: 0
    import torch

    pictures = torch.rand(2, 3, 1080, 1920, device="cuda")
    mask = (pictures[0, 0] * 4).to(torch.uint8)
    free_at_first = torch.cuda.mem_get_info()[0]
    return pictures, mask, lambda: (free_at_first - torch.cuda.mem_get_info()[0]) / 1e6


async def long_run(photos, seconds):
    """Every hundredth frame is flushed, and so stored. A viewer watches the second half."""
    farglass = load_package()
    pictures, mask, on_card = make_frames()

    def show(steps):
        for step in steps:
            view.show(pictures[step % 2], labels=mask, step=step)
            view.plot({"loss": 1 / (1 + step)}, step=step)
            if step % 100 == 0:
                view.flush()

    with hosting({}, "--fps", "30") as server, farglass.Stream("picture", quiet=True) as view:
        tenth = LONG_RUN // 10
        for end in range(tenth, LONG_RUN + 1, tenth):
            await asyncio.to_thread(show, range(end - tenth, end))
            host = resident_bytes(server.process.pid) / 1e6
            yield f"after {end:,} frames", {"host_mb": host, "card_mb": on_card()}
            if end == LONG_RUN // 2:
                viewer = await watch(server, quality=85)
        viewer.transport.abort()


async def history_delay(photos, seconds):
    """The live picture with history and without. Eleven frames take turns, so that a server that
    draws every second or third of them still gets a new picture each time."""
    import torch

    pictures = torch.rand(11, 3, 27, 48, device="cuda")
    pictures = torch.nn.functional.interpolate(pictures, (1080, 1920), mode="bilinear")
    coarse = torch.rand(11, 1, 8, 8, 8, device="cuda")
    for depth in 16, 0:
        with hosting({}, "--fps", "0") as server, load_package().Stream("picture") as view:
            server.json("api/streams/picture/params", {"history.depth": depth})
            view.show(pictures[-1])
            viewer, delays, end = await watch(server, quality=85), [], time.time() + seconds
            while (start := time.time()) < end:
                view.show(pictures[len(delays) % 11])
                delays.append(1e3 * ((await viewer.next_arrival()).at - start))
                await asyncio.sleep(0.005)
            figures = {"median_ms": np.median(delays), "p95_ms": np.percentile(delays, 95)}
            for side in 256, 512:
                volumes = [
                    torch.nn.functional.interpolate(one[None], side, mode="trilinear")[0, 0]
                    for one in coarse
                ]
                torch.cuda.synchronize()
                start, turns = time.time(), itertools.cycle(volumes)
                while time.time() < start + seconds:
                    view.volume(next(turns))
                    await asyncio.sleep(0.002)
                figures[f"volume_{side}_fps"] = (
                    len(viewer.between(start, start + seconds)) / seconds
                )
            viewer.transport.abort()
            yield f"show() to a client, and volumes published anew, history.depth={depth}", figures


ON_GPU = [run_loop, history_delay, long_run]

"""Many viewers on loopback. Each benchmark yields labelled figures."""

import asyncio
import time

import numpy as np
from lean_viewer import watch
from links import observe
from processes import cpu_seconds, resident_bytes
from scenes import HD, mosaic, serving_photo, serving_shader


def read_metric(server, name):
    lines = server.get("metrics").body.decode().splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(f"farglass_{name}"))


async def grow(server, viewers, count):
    viewers += await asyncio.gather(*(watch(server) for _ in range(count - len(viewers))))


async def measure_crowd(server, viewers, seconds):
    def read_totals():
        names = ["pictures_total", "jpeg_encodes_total"]
        return np.array([*(read_metric(server, n) for n in names), cpu_seconds(server.process.pid)])

    await asyncio.sleep(seconds / 3)
    before, start = read_totals(), time.time()
    await asyncio.sleep(seconds)
    elapsed = time.time() - start
    pictures, encodes, cpu = read_totals() - before
    seen = [viewer.between(start, start + elapsed) for viewer in viewers]
    arrivals = [arrival for each in seen for arrival in each]
    return {
        "least_fps": min(map(len, seen)) / elapsed,
        "mean_fps": len(arrivals) / len(seen) / elapsed,
        "median_width": np.median([arrival.width for arrival in arrivals]),
        "mbytes_s": sum(arrival.size for arrival in arrivals) / 1e6 / elapsed,
        "encodes_per_picture": encodes / pictures,
        "server_cores": cpu / elapsed,
    }


async def photo_crowd(photos, seconds):
    with serving_photo(mosaic(photos, HD), "pan") as server:
        viewers = []
        for count in (1, 10, 50):
            await grow(server, viewers, count)
            yield f"1080p photo, {count} viewers", await measure_crowd(server, viewers, seconds)


async def shader_crowd(photos, seconds):
    with serving_shader((640, 360)) as server:
        viewers = []
        for count in (1, 10, 50, 200):
            await grow(server, viewers, count)
            figures = await measure_crowd(server, viewers, seconds)
            if count == 1:
                alone = resident_bytes(server.process.pid)
            else:
                growth = resident_bytes(server.process.pid) - alone
                figures["mbytes_each"] = growth / 1e6 / (count - 1)
            yield f"640x360 shader, {count} viewers", figures


async def stalled(photos, seconds):
    with serving_photo(mosaic(photos, HD), "pan") as server:
        healthy = await watch(server)
        await asyncio.sleep(seconds / 3)
        before = len(await observe(healthy, seconds))
        memory, viewers = resident_bytes(server.process.pid), []
        await grow(server, viewers, 10)
        for viewer in viewers:
            await viewer.next_arrival()  # so that each holds on to a different picture
            viewer.transport.pause_reading()
        stalled_at = time.time()
        during = len(await observe(healthy, seconds))
        growth = resident_bytes(server.process.pid) - memory
        while read_metric(server, "viewers") > 1 and time.time() < stalled_at + 60:
            await asyncio.sleep(0.25)
        figures = {
            "fps_before": before / seconds,
            "fps_during": during / seconds,
            "mbytes_more": growth / 1e6,
            "dropped_after_s": time.time() - stalled_at,
        }
        yield "10 viewers that stop reading", figures


GROWING = [photo_crowd, shader_crowd]
ALL = [*GROWING, stalled]

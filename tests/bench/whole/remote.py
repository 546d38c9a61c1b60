"""Viewers on ordinary links, with our encoder and with OpenH264. The photo turns and zooms.

Each benchmark yields labelled figures.
"""

import asyncio
import collections
import time

import numpy as np
from lean_viewer import Link, watch
from neighbour import neighbour
from processes import cpu_seconds
from scenes import HD, HEADER, SIZES, mosaic, serving

ENCODERS = ["farglass", "openh264"]
CODECS = ["jpeg", "png", "h264"]
ROUND_TRIP = 0.03
SETTLING = 1.8  # seconds, for the server to measure a link and choose its codec
TURN = """__device__ float mirror(float at) { return fabsf(at - 2 * floorf(at / 2 + 0.5f)); }
__device__ float4 pixel(int x, int y)
{
    float zoom = 0.85f + 0.15f * cosf(0.6f * TIME);
    float c = zoom * cosf(0.1f * TIME), s = zoom * sinf(0.1f * TIME);
    float u = x + 0.5f - RENDERSIZE.x / 2, v = y + 0.5f - RENDERSIZE.y / 2;
    return IMG_NORM_PIXEL(inputImage, mirror((c * u - s * v) / RENDERSIZE.x + 0.5f),
                          mirror((s * u + c * v) / RENDERSIZE.y + 0.5f));
}"""


def serving_turn(photo, encoder, *options):
    files = {"picture.npy": photo, "turn.cu": HEADER + TURN}
    arguments = ["picture.npy", "--then", "turn.cu", "--video-encoder", encoder, *options]
    return serving(files, photo.shape[1::-1], *arguments)


async def join(server, megabits, count=1):
    """One after the other, so that the server does not probe all their links at one moment."""
    viewers = []
    for _ in range(count):
        viewers.append(await watch(server, CODECS, link=Link(megabits, ROUND_TRIP)))
    return viewers


def summarise(viewers, start, seconds):
    seen = [viewer.between(start, start + seconds) for viewer in viewers]
    arrivals = [arrival for each in seen for arrival in each]
    codecs = collections.Counter(arrival.codec for arrival in arrivals)
    return {
        "least_fps": min(map(len, seen)) / seconds,
        "least_width": min(arrival.width for arrival in arrivals),
        "video_percent": 100 * codecs["h264"] / len(arrivals),
        "key_frames": sum(arrival.is_whole for arrival in arrivals),
        "age_p95_ms": 1e3 * np.percentile([arrival.age for arrival in arrivals], 95),
        "mbit_s": sum(arrival.size for arrival in arrivals) * 8e-6 / seconds / len(viewers),
    }


async def measure(server, viewers, seconds):
    await asyncio.sleep(SETTLING)
    cpu, start = cpu_seconds(server.process.pid), time.time()
    await asyncio.sleep(seconds)
    cores = (cpu_seconds(server.process.pid) - cpu) / (time.time() - start)
    return {**summarise(viewers, start, seconds), "server_cores": cores}


async def remote_1080p(photos, seconds):
    photo = mosaic(photos, HD)
    for encoder in ENCODERS:
        with serving_turn(photo, encoder) as server:
            viewers = await join(server, 20)
            yield f"1080p, 20 Mbit/s, {encoder}", await measure(server, viewers, seconds)
            viewers += await join(server, 20, 15)
            yield "  the same with 16 viewers", await measure(server, viewers, seconds)


async def remote_4k(photos, seconds):
    photo = mosaic(photos, SIZES["4K"])
    for encoder in ENCODERS:
        with serving_turn(photo, encoder) as server:
            viewers = await join(server, 50)
            yield f"4K, 50 Mbit/s, {encoder}", await measure(server, viewers, seconds)


async def remote_fast(photos, seconds):
    """A link that nearly carries JPEG."""
    with serving_turn(mosaic(photos, HD), ENCODERS[0]) as server:
        viewers = await join(server, 100)
        yield f"1080p, 100 Mbit/s, {ENCODERS[0]}", await measure(server, viewers, seconds)


async def remote_beside(photos, seconds):
    """The card's clock drifts as it warms, so each figure has a baseline before and after it."""
    photo = mosaic(photos, HD)
    with neighbour() as ask:
        await ask(f"multiply {seconds / 2}")
        before = await ask(f"multiply {seconds / 2}")
        for encoder in ENCODERS:
            with serving_turn(photo, encoder, "--fps", "30") as server:
                viewers = await join(server, 20)
                await ask(f"multiply {SETTLING}")
                start, rate = time.time(), await ask(f"multiply {seconds}")
                viewers[0].transport.abort()
                after = await ask(f"multiply {seconds / 2}")
            lost = {"lost_percent": 100 - 200 * rate / (before + after)}
            label = f"matrix products beside one viewer at 30 fps, {encoder}"
            yield label, lost | summarise(viewers, start, seconds)
            before = after


ALL = [remote_1080p, remote_4k, remote_fast, remote_beside]

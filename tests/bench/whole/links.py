"""One viewer, over links from a trickle to loopback. Each benchmark yields labelled figures."""

import asyncio
import time

import numpy as np
from lean_viewer import watch
from scenes import HD, decode_samples, mosaic, panned_psnr, serving_photo
from throttle import throttled

SETTLING = 3  # seconds
CODEC_SETS = {"JPEG": ["jpeg", "png"], "with H.264": ["jpeg", "png", "h264"]}


async def observe(viewer, seconds):
    start = time.time()
    await asyncio.sleep(seconds)
    return viewer.between(start, start + seconds)


def summarise(arrivals, seconds):
    return {
        "fps": len(arrivals) / seconds,
        "least_width": min(arrival.width for arrival in arrivals),
        "age_p95_ms": 1e3 * np.percentile([arrival.age for arrival in arrivals], 95),
        "mbit_s": sum(arrival.size for arrival in arrivals) * 8e-6 / seconds,
    }


async def slow_link(photos, seconds):
    photo = mosaic(photos, HD)
    for label, codecs in CODEC_SETS.items():
        with serving_photo(photo, "pan") as server:
            async with throttled(server, 10, 0.05) as link:
                viewer = await watch(link, codecs, keeps_frames=True)
                await asyncio.sleep(SETTLING)
                early = await observe(viewer, seconds)
                kept = viewer.between(0, time.time())
                viewer.keeps_frames = False
                await asyncio.sleep(5 * seconds)
                late = await observe(viewer, seconds)
        psnr = np.median([panned_psnr(picture, photo) for picture in decode_samples(kept)])
        yield f"10 Mbit/s, 50 ms, {label}", {**summarise(early, seconds), "psnr_db": psnr}
        key_frames = sum(arrival.is_whole for arrival in viewer.between(early[0].at, time.time()))
        figures = {**summarise(late, seconds), "changes_of_size_or_codec": key_frames}
        yield f"  the same after {SETTLING + 6 * seconds:g} s", figures


async def return_to_jpeg(photos, seconds):
    with serving_photo(mosaic(photos, HD), "pan") as server:
        async with throttled(server, 10, 0.05) as link:
            viewer = await watch(link, CODEC_SETS["with H.264"])
            await asyncio.sleep(SETTLING + 2)
            link.megabits, rose_at = 300, time.time()
            after = await observe(viewer, 2 * seconds)
    video = [arrival.at for arrival in after if arrival.codec == "h264"]
    yield "10 to 300 Mbit/s", {"last_video_s": max(video, default=rose_at) - rose_at}


async def long_link(photos, seconds):
    with serving_photo(mosaic(photos, HD), "pan") as server:
        async with throttled(server, 100, 0.15) as link:
            viewer = await watch(link)
            await asyncio.sleep(SETTLING)
            yield "100 Mbit/s, 150 ms", summarise(await observe(viewer, seconds), seconds)


async def collapse(photos, seconds):
    """Quality is back with the last frame that is narrower, or a third smaller, than any before."""
    for label, codecs in CODEC_SETS.items():
        with serving_photo(mosaic(photos, HD), "pan") as server:
            async with throttled(server, 50, 0.05) as link:
                viewer = await watch(link, codecs)
                await asyncio.sleep(SETTLING + 2)
                before = await observe(viewer, 2)
                link.megabits, fell_at = 2, time.time()
                during = await observe(viewer, seconds)
                link.megabits, rose_at = 50, time.time()
                after = await observe(viewer, seconds)
        width, size = before[-1].width, min(arrival.size for arrival in before)
        stale = [arrival.at for arrival in during if arrival.age >= 0.3]
        worse = [each.at for each in after if each.width < width or each.size < size * 2 / 3]
        figures = {
            "current_after_s": max(stale, default=fell_at) - fell_at,
            "quality_back_s": max(worse, default=rose_at) - rose_at,
            "width_at_50": width,
            "width_at_2": during[-1].width,
            "fps_at_2": sum(arrival.at > rose_at - 2 for arrival in during) / 2,
        }
        yield f"50 to 2 Mbit/s and back, {label}", figures


async def small_change(photos, seconds):
    with serving_photo(mosaic(photos, HD), "square") as server:
        viewer = await watch(server)
        arrivals = await observe(viewer, seconds)
    size = np.mean([arrival.size for arrival in arrivals])
    figures = {"fps": len(arrivals) / seconds, "percent": 100 * size / viewer.arrivals[0].size}
    yield "a 64-pixel square over a still photo", figures


async def latency(photos, seconds):
    """Until the last byte of the frame, in which every pixel has changed."""
    with serving_photo(mosaic(photos, HD), "shift") as server:
        viewer = await watch(server)
        delays, end = [], time.time() + seconds
        while (start := time.time()) < end:
            revision = len(delays) + 1
            viewer.send("set", params={"move.shift": revision})
            arrival = await viewer.next_arrival(lambda each, r=revision: each.revision >= r)
            delays.append(1e3 * (arrival.at - start))
            await asyncio.sleep(0.02)
    figures = {"median_ms": np.median(delays), "p95_ms": np.percentile(delays, 95)}
    yield "set to frame, 1080p", {**figures, "kbytes": arrival.size / 1e3}


ALL = [slow_link, return_to_jpeg, long_link, collapse, small_change, latency]

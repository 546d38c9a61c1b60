"""A program that renders for the viewer's camera, and one that shows a GL texture."""

import asyncio
import ctypes
import subprocess
import sys
import time

import gl as GL
import numpy as np
from conftest import BACKEND, LIBRARY_FOLDER, PACKAGE_FOLDER
from lean_viewer import watch
from publishing import hosting
from scenes import HD, mosaic

# Its pictures are ready-made. It skips the one at rest, which would pass for the next answer.
RENDERER = """
import sys, farglass, numpy as np
pictures = [np.roll(np.load(sys.argv[1]), 3 * i, 1) for i in range(2)]
if sys.argv[2] == "cuda":
    import torch
    pictures = [torch.from_numpy(picture).cuda() for picture in pictures]
view = farglass.Stream("picture", quiet=True)
view.show(pictures[0], camera=view.camera())
view.flush()
print(flush=True)
while True:
    if (camera := view.camera(None)).moving:
        pictures.reverse()
        view.show(pictures[0], camera=camera)
"""


async def time_answers(viewer, seconds):
    delays, end = [], time.time() + seconds
    while (start := time.time()) < end:
        revision = len(delays) + 1
        viewer.send("set", params={"camera.yaw": revision % 25})
        answer = await viewer.next_arrival(
            lambda each, r=revision: each.revision >= r and each.size > 10_000
        )
        delays.append(1e3 * (answer.at - start))
        await asyncio.sleep(0.02)
    return {"median_ms": np.median(delays), "p95_ms": np.percentile(delays, 95)}


async def camera(photos, seconds):
    """Until the last byte of the frame, in which every pixel has changed."""
    for memory in ["cuda", "host"] if BACKEND == "cuda" else ["host"]:
        with hosting({"photo.npy": mosaic(photos, HD)}) as server:
            command = [
                sys.executable,
                "-c",
                RENDERER,
                server.log_path.with_name("photo.npy"),
                memory,
            ]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as renderer:
                try:
                    renderer.stdout.readline()
                    figures = await time_answers(await watch(server, ["jpeg"], quality=85), seconds)
                finally:
                    renderer.kill()
        yield f"camera set to frame, 1080p in {memory} memory", figures


def make_target(gl, pixels):
    """A texture that is drawn into, as a renderer's is. One that is only uploaded to may be kept
    where the driver reads it slowly."""
    height, width = pixels.shape[:2]
    name = gl.generate("Textures")
    gl.BindTexture(GL.TEXTURE_2D, name)
    gl.TexStorage2D(GL.TEXTURE_2D, 1, GL.RGBA8, width, height)
    whole = 0, 0, width, height, GL.RGBA, GL.TYPES["uint8"]
    gl.TexSubImage2D(GL.TEXTURE_2D, 0, *whole, pixels.tobytes())
    gl.BindFramebuffer(GL.FRAMEBUFFER, gl.generate("Framebuffers"))
    gl.FramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, name, 0)
    assert gl.CheckFramebufferStatus(GL.FRAMEBUFFER) == GL.FRAMEBUFFER_COMPLETE
    gl.Enable(GL.SCISSOR_TEST)
    gl.Scissor(0, 0, 64, 64)
    return name


async def time_call(gl, call, seconds):
    """Drawing has finished before each call. `finished_us` includes GL's work after the call."""
    times, end = [], time.time() + seconds
    while time.time() < end:
        gl.ClearBufferfv(GL.COLOR, 0, (ctypes.c_float * 4)(len(times) % 2, 0, 0, 1))
        gl.Finish()
        start = time.perf_counter()
        call()
        returned = time.perf_counter()
        gl.Finish()
        times.append((returned - start, time.perf_counter() - start))
        await asyncio.sleep(0.005)
    assert gl.GetError() == 0
    us, finished_us = 1e6 * np.median(times, axis=0)
    return {"us": us, "finished_us": finished_us, "calls": len(times)}


async def texture(photos, seconds):
    ctypes.CDLL(LIBRARY_FOLDER / "libfarglass.so.0")
    sys.path.append(str(PACKAGE_FOLDER))
    import farglass

    width, height = HD
    pixels = np.full((height, width, 4), 255, np.uint8)
    pixels[..., :3] = mosaic(photos, HD)
    with hosting({}) as server, GL.Context() as gl, farglass.Stream("picture", quiet=True) as view:
        name = make_target(gl, pixels)
        to = ctypes.c_void_p(pixels.ctypes.data)

        def read():
            gl.ReadPixels(0, 0, width, height, GL.RGBA, GL.TYPES["uint8"], to)

        yield "glReadPixels(), 1080p", await time_call(gl, read, seconds / 2)
        view.show_texture(name)
        await watch(server, ["jpeg"], quality=85)
        figures = await time_call(gl, lambda: view.show_texture(name), seconds / 2)
        yield "show_texture(), 1080p, watched", figures


ALL = [camera, texture]

"""What the server costs and can do on loopback. Each benchmark yields labelled figures."""

import asyncio
import ctypes
import socket
import subprocess
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from conftest import BINARY
from lean_viewer import watch
from links import observe
from neighbour import neighbour
from PIL import Image
from processes import cpu_seconds, resident_bytes
from scenes import (
    HD,
    HEADER,
    LIGHT_SHADER,
    PASSES,
    SIZES,
    mosaic,
    serving,
    serving_photo,
    serving_shader,
)


async def measure(server, viewers, seconds):
    """The frame rate is the slowest viewer's."""
    await asyncio.sleep(min(seconds / 3, 1))
    cpu, own, start = cpu_seconds(server.process.pid), time.process_time(), time.time()
    await asyncio.sleep(seconds)
    seen = [viewer.between(start, start + seconds) for viewer in viewers]
    cpu, own = cpu_seconds(server.process.pid) - cpu, time.process_time() - own
    for viewer in viewers:
        viewer.transport.close()
    return {
        "fps": min(map(len, seen)) / seconds,
        "kbytes": np.mean([arrival.size for arrival in seen[0]]) / 1e3,
        "server_cpu_percent": 100 * cpu / seconds,
        "cpu_ms_per_frame": 1e3 * cpu / sum(map(len, seen)),
        "client_cpu_percent": 100 * own / seconds,
    }


async def uncapped(photos, seconds):
    for label, size in SIZES.items():
        with serving_photo(mosaic(photos, size), "pan", "--fps", "0") as server:
            viewer = await watch(server, quality=85)
            yield f"{label} panning photo, --fps 0", await measure(server, [viewer], seconds)


def bare_socket_percent(kbytes):
    """The CPU time of only sending that much 60 times a second, and reading an acknowledgement."""
    frame, times = bytes(round(1e3 * kbytes)), []

    def read(connection):
        space = bytearray(len(frame))
        while connection.recv_into(space, flags=socket.MSG_WAITALL):
            connection.send(b"!")

    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        ThreadPoolExecutor() as pool,
        socket.create_connection(listener.getsockname()) as sender,
    ):
        sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        pool.submit(read, listener.accept()[0])
        for _ in range(60):
            start = time.thread_time()
            time.sleep(1 / 60)
            sender.sendall(frame)
            sender.recv(1)
            times.append(time.thread_time() - start)
    return 100 * 60 * np.median(times)


async def capped(photos, seconds):
    for kind, started in (
        ("photo", serving_photo(mosaic(photos, HD), "pan")),
        ("shader", serving_shader(HD)),
    ):
        with started as server:
            viewer = await watch(server, quality=85)
            figures = await measure(server, [viewer], seconds)
        floor = {"floor_cpu_percent": bare_socket_percent(figures["kbytes"])}
        yield f"1080p {kind} at 60 fps", figures | floor


async def beside(photos, seconds):
    files, sources, photo = {"move.cu": HEADER + PASSES["pan"]}, [], mosaic(photos, HD)
    for i in range(8):
        files |= {f"photo{i}.npy": photo, f"shader{i}.frag": LIGHT_SHADER}
        sources += [f"photo{i}.npy", "--then", "move.cu", f"shader{i}.frag"]
    with neighbour() as ask, serving(files, HD, *sources) as server:
        for kind in "photo", "shader":
            viewers = [await watch(server, stream=f"{kind}{i}", quality=85) for i in range(8)]
            await ask("wake")
            saturating = asyncio.create_task(ask(f"multiply {seconds + 1.5}"))
            figures = await measure(server, viewers, seconds)
            await saturating
            yield f"eight 1080p {kind}s beside a saturating process", figures


def turbo_milliseconds(photo):
    """libjpeg-turbo alone, on one core, with the server's settings."""
    rgbx, sampling_420, keeps_buffer_and_accuracy = 2, 2, 1024 | 4096
    turbo = ctypes.CDLL("libturbojpeg.so.0")
    turbo.tjInitCompress.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(turbo.tjInitCompress())
    pixels = np.dstack([photo, photo[..., :1]]).tobytes()
    file, size = ctypes.create_string_buffer(2 * len(pixels)), ctypes.c_ulong()
    picture = pixels, photo.shape[1], 0, photo.shape[0], rgbx
    output = ctypes.byref(ctypes.c_void_p(ctypes.addressof(file))), ctypes.byref(size)

    def compress():
        settings = sampling_420, 85, keeps_buffer_and_accuracy
        assert turbo.tjCompress2(handle, *picture, *output, *settings) == 0

    times = timeit.repeat(compress, number=1, repeat=5)
    turbo.tjDestroy(handle)
    return 1e3 * np.median(times)


async def dragged(photos, seconds):
    """The viewer drags a 4K photo, so the server runs no code but its own.

    The peer takes turns with it, on the same pixels, since a shared machine's speed wanders.
    """
    photo, steps, turns = mosaic(photos, SIZES["4K"]), 30, []
    with serving({"picture.npy": photo}, HD, "picture.npy", "--set", "view.zoom=2") as server:
        viewer = await watch(server, quality=85)
        for turn in range(int(2 * seconds)):
            left, cpu = 3 * steps * (turn % 20), cpu_seconds(server.process.pid)
            for x in range(left, left + 3 * steps, 3):
                viewer.send("set", params={"view.center": [0.25 + (x + 3) / 3840, 0.25]})
                await viewer.next_arrival()
            ours = 1e3 * (cpu_seconds(server.process.pid) - cpu) / steps
            peer = turbo_milliseconds(photo[: HD[1], left : left + HD[0]])
            turns.append((ours, peer, ours / peer))
    names = "cpu_ms_per_frame", "turbo_ms", "times_turbo"
    yield "1080p photo, dragged", dict(zip(names, np.median(turns, axis=0), strict=True))


async def footprint(photos, seconds):
    start = time.time()
    with serving_shader(HD) as server:
        viewer, pid = await watch(server), server.process.pid
        await observe(viewer, seconds)
        memory = resident_bytes(pid)
        viewer.transport.close()
        await asyncio.sleep(0.5)
        cpu = cpu_seconds(pid)
        await asyncio.sleep(seconds)
        figures = {
            "first_frame_ms": 1e3 * (viewer.arrivals[0].at - start),
            "resident_mbytes": memory / 1e6,
            "idle_cpu_percent": 100 * (cpu_seconds(pid) - cpu) / seconds,
        }
        yield "1080p shader, from the start", figures


async def loading(photos, seconds):
    """Sixteen-bit grey, to a 720p picture."""
    for side in 4000, 12650:
        pixels = np.resize(mosaic(photos, (side, 2048))[..., 1], (side, side)).astype("u2") * 257
        for kind in "npy", "tif", "png":
            with tempfile.TemporaryDirectory() as folder:
                path = f"{folder}/large.{kind}"
                if kind == "npy":
                    np.save(path, pixels)
                else:
                    Image.fromarray(pixels).save(path, compress_level=1)
                command = [BINARY, "render", path, "--size", "1280x720", "-o", f"{folder}/out.jpg"]
                timed = subprocess.run(
                    ["time", "-f", "%e %M", *command], capture_output=True, check=True
                )
            elapsed, kibibytes = map(float, timed.stderr.split()[-2:])
            yield (
                f"{side * side / 1e6:.0f} megapixels, .{kind}",
                {"s": elapsed, "peak_mbytes": kibibytes * 1024e-6},
            )


ON_GPU = [uncapped, capped, beside]
ON_CPU = [dragged, footprint, loading]

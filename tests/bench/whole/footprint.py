"""How much of the card Farglass takes from a program that shows a 1080p RGB float tensor."""

import asyncio
import ctypes
import subprocess
import sys
import time

from conftest import LIBRARY_FOLDER, PACKAGE_FOLDER
from lean_viewer import watch
from publishing import hosting

# A context alone, with the usual stacks and then with none. It waits for a line after each.
BARE_CONTEXT = """
import ctypes
cuda, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == 0
input("made\\n")
assert cuda.cuCtxSetLimit(0, ctypes.c_size_t(0)) == 0
input("trimmed\\n")
"""


def bare_context(taken):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", BARE_CONTEXT], **pipes) as process:
        figures = {}
        for name in ("mb", "without_stacks_mb"):
            process.stdout.readline()
            figures[name] = taken()
            print(file=process.stdin, flush=True)
    return figures


async def gpu_memory(photos, seconds):
    """Each figure is the fall in the card's free memory, so other users of the card disturb it."""
    import torch

    ctypes.CDLL(LIBRARY_FOLDER / "libfarglass.so.0")
    sys.path.append(str(PACKAGE_FOLDER))
    import farglass

    frames = [torch.rand(3, 1080, 1920, device="cuda") * 2 for _ in range(3)]
    torch.cuda.synchronize()
    free_at_first = torch.cuda.mem_get_info()[0]

    def taken():
        return (free_at_first - torch.cuda.mem_get_info()[0]) / 1e6

    async def show_for(view, duration):
        most, count, end = 0, 0, time.time() + duration
        while time.time() < end:
            view.show(frames[(count := count + 1) % len(frames)])
            await asyncio.sleep(1 / 60)
            most = max(most, taken())
        return {"mb": taken(), "peak_mb": most}

    yield "a bare CUDA context", bare_context(taken)
    with hosting({}, "--fps", "30") as server:
        yield "a server with no stream", {"mb": taken()}
        with farglass.Stream("picture", quiet=True) as view:
            yield "publishing, unwatched", await show_for(view, 1)
            viewer = await watch(server, quality=85)
            yield "with a viewer", await show_for(view, seconds)
            server.json("api/streams/picture/params", {"history.pin": True, "history.back": 9})
            yield "with a pin, nine frames back", await show_for(view, 1)
            viewer.transport.abort()
        await asyncio.sleep(3)
        yield "once the program has left", {"mb": taken()}


ALL = [gpu_memory]

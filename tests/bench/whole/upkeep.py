"""How soon the server follows an edit or comes back, and how well it demosaics."""

import asyncio
import contextlib
import time

import numpy as np
from lean_viewer import watch
from PIL import Image
from scenes import HD, serving

FLAT = "void mainImage(out vec4 color, in vec2 at) { color = vec4(%f, 0, 0, 1); }"
WILD = """/*{ "INPUTS": [{ "NAME": "wild", "TYPE": "bool" }] }*/
__device__ float4 pixel(int x, int y)
{
    if (wild)
        *(volatile int *)8 = y;
    return make_float4(0, 1, 0, 1);
}"""


async def edit(photos, seconds):
    with serving({"picture.frag": FLAT % 0}, HD, "picture.frag") as server:
        viewer, delays = await watch(server, ["jpeg"]), []
        for step in range(1, 11):
            await asyncio.sleep(0.313)
            draft = server.log_path.with_name("draft")
            draft.write_text(FLAT % (step / 10))
            draft.replace(draft.with_name("picture.frag"))
            start = time.time()
            delays.append(1e3 * ((await viewer.next_arrival()).at - start))
    yield (
        "a saved edit to its frame, with compiling",
        {"median_ms": np.median(delays), "most_ms": max(delays)},
    )


async def recovery(photos, seconds):
    """Not among the GPU's usual groups: see what docs/deploy.md says of faults."""
    with serving(
        {"picture.frag": FLAT % 1, "wild.cu": WILD}, HD, "picture.frag", "wild.cu"
    ) as server:
        server.json("api/streams/wild/params", {"wild": True})
        start = time.time()
        with contextlib.suppress(OSError):
            server.get("api/streams/wild/frame.jpg")
        while "restarting" not in server.log():
            await asyncio.sleep(0.01)
        back_at = (await watch(server)).arrivals[0].at
        server.process.terminate()
        server.process.wait()
        yield (
            "a faulting kernel, then SIGTERM",
            {"back_s": back_at - start, "stop_s": time.time() - back_at},
        )


def demosaic_psnr(photo, pattern):
    height, width, _ = photo.shape
    mosaic = np.zeros((height, width), "u1")
    for i, colour in enumerate(pattern):
        mosaic[i // 2 :: 2, i % 2 :: 2] = photo[i // 2 :: 2, i % 2 :: 2, "rgb".index(colour)]
    passes = ["--then", "debayer", "--set", f"debayer.pattern={pattern}"]
    with serving({"picture.npy": mosaic}, HD, "picture.npy", *passes) as server:
        errors = server.frame("picture").astype("f8") - photo
    return 10 * np.log10(255**2 / np.mean(errors[8:-8, 8:-8] ** 2))


async def demosaic(photos, seconds):
    pictures = [np.asarray(Image.open(path).convert("RGB")) for path in photos]
    patterns = ["rggb", "bggr", "grbg", "gbrg"]
    means = {f"{p}_db": np.mean([demosaic_psnr(each, p) for each in pictures]) for p in patterns}
    yield "demosaicing, mean PSNR", means


ALL = [edit, recovery]

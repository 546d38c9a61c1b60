"""What the benchmarks stream, and how well it arrives."""

import contextlib
import itertools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from client import draw_frame, parse_frame
from conftest import Server
from PIL import Image

HD = (1920, 1080)
SIZES = {"720p": (1280, 720), "1080p": HD, "4K": (3840, 2160), "8K": (7680, 4320)}
HEADER = """/*{ "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "shift", "TYPE": "int", "DEFAULT": 0, "MIN": 0, "MAX": 100000 }] }*/
"""
SHIFT = """__device__ float4 pixel(int x, int y)
{
    int width = RENDERSIZE.x, from = x + (4 * %s) %% width;
    return IMG_PIXEL(inputImage, from < width ? from : from - width, y);
}"""
PASSES = {
    "pan": SHIFT % "FRAMEINDEX",
    "shift": SHIFT % "shift",
    "square": """__device__ float4 pixel(int x, int y)
{
    int left = FRAMEINDEX * 5 % 1856, top = FRAMEINDEX * 3 % 1016;
    bool is_inside = x >= left && x < left + 64 && y >= top && y < top + 64;
    return is_inside ? make_float4(1, 0, 0, 1) : IMG_PIXEL(inputImage, x, y);
}""",
}
LIGHT_SHADER = """void mainImage(out vec4 color, in vec2 at)
{
    color = vec4(0.5 + 0.5 * cos(iTime + at.xyx / iResolution.xyx * 6.0 + vec3(0, 2, 4)), 1);
}"""


def mosaic(photos, size):
    """The photographs, turned landscape and tiled row by row."""
    tiles = [Image.open(path).convert("RGB") for path in photos]
    tiles = [tile.rotate(90, expand=True) if tile.height > tile.width else tile for tile in tiles]
    picture, supply = Image.new("RGB", size), itertools.cycle(tiles)
    for top in range(0, size[1], min(tile.height for tile in tiles)):
        for left in range(0, size[0], min(tile.width for tile in tiles)):
            picture.paste(next(supply), (left, top))
    return np.asarray(picture)


@contextlib.contextmanager
def serving(files, size, *arguments):
    """A server in a folder of its own, which holds `files`: names with texts or arrays."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, content in files.items():
            if isinstance(content, str):
                (folder / file).write_text(content)
            else:
                np.save(folder / file, content)
        options = ["--port", "0", "--size", "{}x{}".format(*size), "--socket", f"{name}/socket"]
        server = Server([*options, *arguments], folder, folder / "log", stdin=subprocess.DEVNULL)
        try:
            server.await_address()
            yield server
        finally:
            server.stop()


def serving_photo(photo, motion, *options):
    files = {"picture.npy": photo, "move.cu": HEADER + PASSES[motion]}
    return serving(files, photo.shape[1::-1], "picture.npy", "--then", "move.cu", *options)


def serving_shader(size):
    return serving({"picture.frag": LIGHT_SHADER}, size, "picture.frag")


def decode_samples(arrivals, every=25):
    """Some of the pictures since the last frame that needed no earlier one."""
    first = max(i for i, arrival in enumerate(arrivals) if arrival.is_whole)
    frames = [parse_frame(arrival.message) for arrival in arrivals[first:]]
    if frames[-1].codec != "h264":
        pictures = itertools.accumulate([None, *frames], draw_frame)
        return [picture.copy() for picture in itertools.islice(pictures, 1, None, every)]
    width, height = frames[0].width, frames[0].height
    filters = f"select=not(mod(n\\,{every})),format=rgb24,crop={width}:{height}:0:0"
    command = f"ffmpeg -v error -f h264 -i - -vf {filters} -vsync 0 -f rawvideo -".split()
    units = b"".join(part.data for frame in frames for part in frame.parts)
    pixels = subprocess.run(command, input=units, stdout=subprocess.PIPE, check=True).stdout
    return np.frombuffer(pixels, np.uint8).reshape(-1, height, width, 3)


def panned_psnr(picture, photo):
    """Of `picture`, enlarged as a browser would, against the shift of `photo` that it shows."""
    seen = np.asarray(Image.fromarray(picture).resize(photo.shape[1::-1], Image.BILINEAR), "f4")
    spectra = [np.fft.rfft(image[::8, :, 1], axis=1) for image in (photo, seen)]
    shift = np.fft.irfft((spectra[0] * spectra[1].conj()).sum(0))[::4].argmax() * 4
    return 10 * np.log10(255**2 / np.mean((seen - np.roll(photo, -shift, 1)) ** 2))

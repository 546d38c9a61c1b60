"""Clips for judging video encoders, as Y4M files: 40 frames of 720p, 1/30 s apart."""

import subprocess
import tempfile

import numpy as np
from conftest import BINARY
from PIL import Image
from scenes import mosaic

SIZE, FRAMES = (1280, 720), 40
BT601 = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])
VIRIDIS = np.array([[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]])


def write_y4m(path, pictures):
    with open(path, "wb") as file:
        file.write("YUV4MPEG2 W{} H{} F30:1 Ip A1:1 C420jpeg\n".format(*SIZE).encode())
        for rgb in pictures:
            yuv = np.float32(rgb) @ np.float32(BT601.T / 255) + np.float32([16.5, 128.5, 128.5])
            chroma = (yuv[::2, ::2] + yuv[::2, 1::2] + yuv[1::2, ::2] + yuv[1::2, 1::2]) / 4
            planes = yuv[..., 0], chroma[..., 1], chroma[..., 2]
            file.write(b"FRAME\n" + b"".join(plane.astype("u1").tobytes() for plane in planes))


def turning_photo(photos):
    """The mosaic turns by 12 degrees a second, and grows by 12%."""
    photo = Image.fromarray(mosaic(photos, (1920, 1440)))
    for frame in range(FRAMES):
        turn = np.exp(1j * np.radians(0.4 * frame)) / 1.004**frame
        corner = complex(960, 720) - turn * complex(*SIZE) / 2
        matrix = turn.real, -turn.imag, corner.real, turn.imag, turn.real, corner.imag
        yield np.asarray(photo.transform(SIZE, Image.AFFINE, matrix, Image.BILINEAR))


def turbulence():
    """A field with Kolmogorov's spectrum, whose small eddies turn over fastest."""
    random = np.random.default_rng(1)
    across, down = np.meshgrid(np.fft.rfftfreq(SIZE[0]), np.fft.fftfreq(SIZE[1]))
    k = np.hypot(across, down) + 0.002
    spectrum = k ** (-4 / 3) * np.exp(-((k / 0.2) ** 2) + 2j * np.pi * random.random(k.shape))
    step = np.exp(1j * (1.5 * k ** (2 / 3) * random.normal(size=k.shape) + 9.1 * across))
    scale = 6 * np.fft.irfft2(spectrum).std()
    for frame in range(FRAMES):
        level = np.fft.irfft2(spectrum * step**frame) / scale + 0.5
        yield np.dstack([np.interp(level, np.linspace(0, 1, 5), knots) for knots in VIRIDIS.T])


def gallery(name):
    options = ["--frames", str(FRAMES), "--fps", "30", "--size", "{}x{}".format(*SIZE)]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([BINARY, "render", name, *options, "-o", f"{folder}/%04d.png"], check=True)
        for frame in range(FRAMES):
            yield np.asarray(Image.open(f"{folder}/{frame:04}.png").convert("RGB"))


def write_camera_clip(path, video):
    options = ["-frames:v", str(FRAMES), "-s", "{}x{}".format(*SIZE), "-pix_fmt", "yuv420p"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, *options, path], check=True)


def write_all(folder, photos, video):
    """Returns the files' paths by name. Files that are there already are kept."""
    writers = {
        "raymarch": lambda path: write_y4m(path, gallery("raymarch")),
        "sine_wave": lambda path: write_y4m(path, gallery("sine_wave")),
        "photo": lambda path: write_y4m(path, turning_photo(photos)),
        "field": lambda path: write_y4m(path, turbulence()),
        "camera": lambda path: write_camera_clip(path, video),
    }
    paths = {name: folder / f"{name}.y4m" for name in writers}
    for name, path in paths.items():
        if not path.exists():
            writers[name](path)
    return paths

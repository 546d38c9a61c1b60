"""Compares H.264 encoders by luma BD-rate: the bytes that each takes for the same PSNR.

python3 tests/bench/compression.py [--keep FOLDER] VIDEO PHOTO...
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE / "whole"), str(HERE.parent / "e2e")]

import clips  # noqa: E402
from conftest import BINARY  # noqa: E402

QPS = 24, 28, 32, 36
ANCHOR, OTHERS = "openh264", ("farglass", "x264 veryfast")
FFMPEG = "ffmpeg", "-v", "error", "-y"
X264 = "-c:v libx264 -preset veryfast -tune psnr,zerolatency -threads 1 -refs 1 -sc_threshold 0"


def encode(encoder, clip, qp, output):
    if encoder.startswith("x264"):
        command = [*FFMPEG, "-i", clip, *X264.split(), "-qp", str(qp), output]
    else:
        options = ["--video-encoder", encoder, "--qp", str(qp)]
        command = [BINARY, "render", clip, *options, "-o", output]
    subprocess.run(command, check=True)


def read_luma(path):
    width, height = clips.SIZE
    samples = subprocess.check_output([*FFMPEG, "-i", path, "-f", "rawvideo", "-"])
    return np.frombuffer(samples, "u1").reshape(clips.FRAMES, -1)[:, : width * height]


def measure_curve(encoder, clip):
    """Returns the PSNR at each QP, over all frames, and the logarithm of the size."""
    original, points = read_luma(clip), []
    for qp in QPS:
        output = clip.with_name(f"{clip.stem}-{encoder.split()[0]}-{qp}.h264")
        if encoder == "farglass" or not output.exists():
            encode(encoder, clip, qp, output)
        pairs = zip(read_luma(output), original)
        error = np.mean([np.square(a - np.float32(b)).mean() for a, b in pairs])
        points.append((10 * np.log10(255**2 / error), np.log(output.stat().st_size)))
    return np.transpose(points)


def bd_rate(anchor, curve):
    """Bjøntegaard's: the mean difference of two cubics where both have points, in percent."""
    psnr = np.linspace(max(anchor[0].min(), curve[0].min()), min(anchor[0].max(), curve[0].max()))
    sizes = [np.polynomial.Polynomial.fit(*points, 3)(psnr).mean() for points in (anchor, curve)]
    return 100 * np.expm1(sizes[1] - sizes[0])


def print_row(name, rates):
    print(f"{name:12}", *(f"{rate:+14.1f}%" for rate in rates), flush=True)


def main():
    parser = argparse.ArgumentParser("compression", description=__doc__.splitlines()[0])
    parser.add_argument("video", type=Path, help="from a camera, in any format that FFmpeg reads")
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO")
    parser.add_argument("--keep", type=Path, help="for the clips and streams, which are reused")
    options = parser.parse_args()
    print(f"{'':12}", *(f"{name:>15}" for name in OTHERS), f"  against {ANCHOR}")
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        for name, clip in clips.write_all(folder, options.photos, options.video).items():
            anchor = measure_curve(ANCHOR, clip)
            rows.append([bd_rate(anchor, measure_curve(other, clip)) for other in OTHERS])
            print_row(name, rows[-1])
    print_row("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()

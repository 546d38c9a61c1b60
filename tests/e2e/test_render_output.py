"""`farglass render` loses no file: neither an input, nor the last good output."""

import json
import os
import resource
import signal

import numpy as np
import pytest
from PIL import Image
from shaders import STORM


@pytest.fixture
def scan(tmp_path):
    Image.fromarray(np.arange(48 * 64, dtype="u2").reshape(48, 64) * 20).save(tmp_path / "scan.png")
    return (tmp_path / "scan.png").read_bytes()


def assert_refused(result):
    assert result.returncode == 2 and "would overwrite the input" in result.stderr


@pytest.mark.parametrize("out", ["scan.png", "./folder/../scan.png", "soft.png", "hard.png"])
def test_no_path_to_the_source_is_written(farglass, tmp_path, scan, out):
    (tmp_path / "folder").mkdir()
    (tmp_path / "soft.png").symlink_to("scan.png")
    os.link(tmp_path / "scan.png", tmp_path / "hard.png")
    assert_refused(farglass("render", "scan.png", "-o", out))
    assert (tmp_path / out).read_bytes() == scan


def test_an_input_that_a_scene_or_a_shader_names_is_not_written(farglass, tmp_path, scan):
    (tmp_path / "scene.json").write_text(json.dumps({"passes": [{"use": "scan.png"}]}))
    (tmp_path / "textured.fs").write_text(
        '/*{ "IMPORTED": { "scan": { "PATH": "scan.png" } } }*/\n'
        "void main() { gl_FragColor = IMG_NORM_PIXEL(scan, isf_FragNormCoord); }"
    )
    for source in "scene.json", "textured.fs":
        assert_refused(farglass("render", source, "-o", "scan.png"))
    assert (tmp_path / "scan.png").read_bytes() == scan


def test_standard_input_is_not_written(farglass, tmp_path, scan):
    with open(tmp_path / "scan.png") as file:
        assert_refused(farglass("render", "-", "--raw", "1x1:gray", "-o", "scan.png", stdin=file))


def test_numbered_files_are_refused_before_the_first_is_written(farglass, tmp_path, scan):
    (tmp_path / "scan.png").rename(tmp_path / "f2.png")
    assert_refused(farglass("render", "f2.png", "--frames", 3, "-o", "f%d.png"))
    assert not (tmp_path / "f0.png").exists()
    assert farglass("render", "f2.png", "--frames", 2, "-o", "f%d.png").returncode == 0
    assert (tmp_path / "f2.png").read_bytes() == scan


@pytest.mark.parametrize("source", ["frames", "frames/f%d.png"])
def test_no_frame_of_a_series_is_written(farglass, tmp_path, scan, source):
    (tmp_path / "frames").mkdir()
    for i in range(3):
        (tmp_path / "frames" / f"f{i}.png").write_bytes(scan)
    (tmp_path / "link.png").symlink_to("frames/f2.png")
    for out in "frames/f2.png", "link.png", tmp_path / "frames" / "f%d.png":
        assert_refused(farglass("render", source, "-o", out))
    assert [path.read_bytes() for path in (tmp_path / "frames").iterdir()] == [scan] * 3


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


@pytest.mark.parametrize("out", ["out.png", "out.npy", "out.mp4", "out.h264"])
def test_a_full_disk_keeps_the_last_good_output(farglass, tmp_path, out):
    np.save(tmp_path / "noise.npy", np.random.default_rng(1).integers(0, 256, (256, 256, 3), "u1"))
    (tmp_path / "storm.frag").write_text(STORM)
    assert farglass("render", "storm.frag", "--size", "32x32", "-o", out).returncode == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = farglass("render", "noise.npy", "-o", out, preexec_fn=fill_the_disk)
    assert result.returncode == 1 and f"cannot write {out}" in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

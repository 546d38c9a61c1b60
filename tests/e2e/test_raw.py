"""Camera frames from files, pipes and FIFOs."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from files import assert_same, noise

WIDTH, HEIGHT = 227, 10
PLAIN = {
    "gray": ("u1", 0),
    "gray10le": ("<u2", 0),
    "gray12le": ("<u2", 0),
    "gray16le": ("<u2", 0),
    "grayf32le": ("<f4", 0),
    "rgb24": ("u1", [0, 1, 2]),
    "bgr24": ("u1", [2, 1, 0]),
    "rgba": ("u1", [0, 1, 2, 3]),
    "bgra": ("u1", [2, 1, 0, 3]),
    "rgb48le": ("<u2", [0, 1, 2]),
    "rgba64le": ("<u2", [0, 1, 2, 3]),
}
PATTERNS = ["rggb", "bggr", "grbg", "gbrg"]


def rows_of(data):
    return np.ascontiguousarray(data).reshape(len(data), -1).view("u1")


SHARES = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}


def to_rgb(y, u, v, matrix="bt601", is_full=False):
    """By inverting the standards' forward equations. Chroma is repeated to luma's size."""
    u, v = (c.repeat(len(y) // len(c), 0).repeat(y.shape[1] // c.shape[1], 1) for c in (u, v))
    red, blue = SHARES[matrix]
    to_yuv = np.array([[red, 1 - red - blue, blue]] * 3)
    to_yuv[1] = ([0, 0, 1] - to_yuv[0]) / (2 - 2 * blue)
    to_yuv[2] = ([1, 0, 0] - to_yuv[0]) / (2 - 2 * red)
    zero, span = ([0.0, 128, 128], 255) if is_full else ([16.0, 128, 128], [219, 224, 224])
    return (255 * (np.stack([y, u, v], 2) - zero) / span @ np.linalg.inv(to_yuv).T).clip(0, 255)


def mipi(samples, bits):
    count = 8 // (bits - 8)
    groups = np.pad(samples, [(0, 0), (0, -samples.shape[1] % count)])
    groups = groups.reshape(len(samples), -1, count)
    low = ((groups % 2 ** (bits - 8)) << np.arange(count) * (bits - 8)).sum(2, keepdims=True)
    return rows_of(np.concatenate([groups >> bits - 8, low], 2).astype("u1"))


def yuv_cameras():
    y, (u, v) = noise("u1", HEIGHT, WIDTH + 1), noise("u1", 2, HEIGHT, WIDTH + 1)
    yield "yuv444p", [y, u, v], to_rgb(y, u, v), 0.501
    u, v, even, odd = u[:, ::2], v[:, ::2], y[:, ::2], y[:, 1::2]
    yield "yuv422p", [y, u, v], to_rgb(y, u, v), 0.501
    yield "yuyv422", [np.dstack([even, u, odd, v])], to_rgb(y, u, v)[:, :WIDTH], 0.501
    yield "uyvy422", [np.dstack([u, even, v, odd])], to_rgb(y, u, v)[:, :WIDTH], 0.501
    u, v = u[::2], v[::2]
    yield "yuv420p", [y, u, v], to_rgb(y, u, v), 0.501
    yield "nv12", [y, np.dstack([u, v])], to_rgb(y, u, v), 0.501
    yield "nv21", [y, np.dstack([v, u])], to_rgb(y, u, v), 0.501
    y, u, v = (
        noise("<u2", *plane.shape, seed)[..., 0] & 0xFFC0 for seed, plane in enumerate([y, u, v], 1)
    )
    yield "p010le", [y, np.dstack([u, v])], to_rgb(y / 256, u / 256, v / 256) * 257, 0.53


def cameras():
    """Each format's name, its planes, what they become, and how much of that is rounding."""
    for name, (dtype, order) in PLAIN.items():
        data = noise(dtype, HEIGHT, WIDTH, np.size(order))
        yield name, [data], data[..., order], None
    yield from yuv_cameras()
    colours = {"8": np.uint8([200, 90, 30]), "16le": np.uint16([9, 60000, 700])}
    colours |= {"10p": np.uint16([801, 402, 123]), "12p": np.uint16([4001, 2002, 77])}
    for pattern in PATTERNS:
        for depth, colour in colours.items():
            cell = colour[["rgb".index(letter) for letter in pattern]].reshape(2, 2)
            mosaic = np.tile(cell, (HEIGHT, WIDTH))[:HEIGHT, :WIDTH]
            plane = mipi(mosaic, int(depth[:2])) if depth.endswith("p") else mosaic
            yield f"bayer_{pattern}{depth}", [plane], np.tile(colour, (HEIGHT, WIDTH, 1)), None


@pytest.mark.parametrize("padding", [0, 12])
def test_a_camera_of_every_format_at_once(serve, tmp_path, padding):
    arguments = []
    for name, planes, expected, _ in cameras():
        planes = [rows_of(plane) for plane in planes]
        row_bytes = planes[0].shape[1]
        with open(tmp_path / f"{name}.raw", "wb") as file:
            for rows in planes:
                margin = padding * rows.shape[1] // row_bytes
                np.pad(rows, [(0, 0), (0, margin)], constant_values=0xAB).tofile(file)
        arguments += [f"{name}.raw", "--raw", f"{expected.shape[1]}x{HEIGHT}:{name}"]
        arguments += ["--stride", row_bytes + padding] if padding else []
    server = serve(*arguments)
    for name, _, expected, rounding in cameras():
        if rounding:
            np.testing.assert_allclose(server.frame(name), expected, atol=rounding, err_msg=name)
        else:
            assert_same(server.frame(name), expected, name)


def test_the_matrix_and_range_can_be_set(serve, tmp_path):
    planes = noise("u1", 3, HEIGHT, WIDTH)
    planes.tofile(tmp_path / "clip.raw")
    server = serve("clip.raw", "--raw", f"{WIDTH}x{HEIGHT}:yuv444p")
    for matrix in SHARES:
        for levels in ["limited", "full"]:
            server.json("api/streams/clip/params", {"yuv.matrix": matrix, "yuv.range": levels})
            expected = to_rgb(*planes, matrix, levels == "full")
            np.testing.assert_allclose(server.frame("clip"), expected, atol=0.501)


@pytest.mark.parametrize(
    ("name", "rows", "matrix"),
    [("nv12", 718, "bt601"), ("nv12", 720, "bt709"), ("yuyv422", 720, "bt601")],
)
def test_planar_frames_from_720_rows_up_are_bt709(render, name, rows, matrix):
    y, u, v = 131, 64, 55
    frame = [y] * 2 * rows + [u, v] * (rows // 2) if name == "nv12" else [y, u, y, v] * rows
    found = render("-", "--raw", f"2x{rows}:{name}", input=bytes(frame))
    expected = to_rgb(*np.reshape([y, u, v], (3, 1, 1)), matrix)
    np.testing.assert_allclose(found, np.tile(expected, (rows, 2, 1)), atol=0.501)


@pytest.mark.parametrize("name", ["uyvy422", "nv21", "yuv420p", "p010le", "bgra", "rgb48le"])
def test_ffmpeg_can_feed_it(render, name):
    if not shutil.which("ffmpeg"):
        pytest.skip("FFmpeg is not installed")
    colour = ["-f", "lavfi", "-i", "color=0xd06020:64x48", "-frames:v", "1"]
    command = ["ffmpeg", "-v", "error", *colour, "-pix_fmt", name, "-f", "rawvideo", "-"]
    frame = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    found = render("-", "--raw", f"64x48:{name}", input=frame.stdout)
    shown = found[..., :3] / np.iinfo(found.dtype).max * 255
    np.testing.assert_allclose(shown, np.tile([0xD0, 0x60, 0x20], (48, 64, 1)), atol=3)


def test_rendering_takes_every_frame_of_a_pipe_in_order(farglass, tmp_path):
    frames = noise("<u2", 5, 300, 400)
    arguments = ["render", "-", "--raw", "400x300:gray16le", "-o", "f%d.npy", "--frames"]
    assert farglass(*arguments, 5, input=frames.tobytes(), text=False).returncode == 0
    assert_same(np.stack([np.load(path) for path in sorted(tmp_path.glob("f*.npy"))]), frames)
    result = farglass(*arguments, 6, input=frames.tobytes(), text=False)
    assert b"ended after 5 frames" in result.stderr


def test_a_file_of_frames_plays_in_a_loop(render, tmp_path):
    frames = noise("u1", 3, 4, 6)
    frames.tofile(tmp_path / "clip.raw")
    assert_same(render("clip.raw", "--raw", "6x4:gray", "--frames", 5), frames[1])


def test_a_large_file_gives_each_frame_in_turn(serve, render, tmp_path):
    frames = noise("u1", 3, 6, 8)
    with open(tmp_path / "large.raw", "wb") as file:
        for i, row in enumerate(frames.reshape(-1, 8)):
            file.seek(i * 2**22)
            file.write(row.tobytes())
        file.truncate(18 * 2**22)
    arguments = ("large.raw", "--raw", "8x6:gray", "--stride", str(2**22))
    assert_same(render(*arguments, "--frames", "5"), frames[1])
    server = serve(*arguments, "--set", "time.paused=true")
    assert_same(server.frame("large"), frames[0])
    for event, index in [("step", 1), ("step", 2), ("step", 0), ("step", 1), ("restart", 0)]:
        server.json("api/streams/large/params", {f"time.{event}": True})
        assert_same(server.frame("large"), frames[index])


def shows(server, stream, frame):
    response = server.get(f"api/streams/{stream}/frame.npy")
    return response.status == 200 and response.body.endswith(frame.tobytes())


def test_a_pipe_is_drained_while_nobody_watches(serve, eventually):
    frames = noise("u1", 40, 480, 640)  # far more than a pipe holds
    server = serve("-", "--raw", "640x480:gray", stdin=subprocess.PIPE)
    with server.process.stdin as pipe:
        pipe.write(frames.tobytes())
    eventually(lambda: "ended after 40 frames" in server.log())
    assert_same(server.frame("stdin"), frames[-1])


def test_a_pause_holds_a_pipes_newest_frame_under_its_own_number(serve, eventually, tmp_path):
    os.mkfifo(tmp_path / "camera")
    server = serve("camera", "--raw", "6x4:gray")
    frames = noise("u1", 12, 4, 6)

    def write(first, end):
        (tmp_path / "camera").write_bytes(frames[first:end].tobytes())
        eventually(lambda: f"ended after {end - first} frames" in server.log())

    write(0, 2)
    assert_same(server.frame("camera"), frames[1])
    write(2, 9)
    server.json("api/streams/camera/params", {"time.paused": True})
    write(9, 12)
    assert_same(server.frame("camera"), frames[8])
    assert server.json("api/streams/camera/params")["history.step"] == 8


def test_a_fifo_outlives_its_writers_and_their_half_frames(serve, tmp_path, eventually):
    os.mkfifo(tmp_path / "camera")
    server = serve("camera", "--raw", "6x4:gray")
    first, second = noise("u1", 2, 4, 6)
    (tmp_path / "camera").write_bytes(first.tobytes() + bytes(7))
    eventually(lambda: "found 31 bytes" in server.log())
    assert_same(server.frame("camera"), first)
    (tmp_path / "camera").write_bytes(second.tobytes())
    eventually(lambda: shows(server, "camera", second))


@pytest.mark.parametrize("source", ["frame.raw", "-"])
def test_the_wrong_format_names_those_that_fit(farglass, tmp_path, source):
    (tmp_path / "frame.raw").write_bytes(bytes(64 * 48 * 3))
    result = farglass("render", source, "--raw", "64x48:rgba", "-o", "out.png", input="x" * 9216)
    assert result.returncode == 1
    assert all(words in result.stderr for words in ["12288 bytes", "9216 bytes", "rgb24, bgr24"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--raw 60x4:gray", "--stride 64"),
        ("--raw 64x4:yuv410p", "nv12, nv21"),
        ("--raw 16x17:gray", "One frame of 16x16 would fit"),
        ("--raw 16x8:RG10", "a 16le format and the number of bits"),
        ("--raw 64:gray", "WxH:FORMAT"),
        ("--raw 99999x4:gray", "limit"),
        ("--raw 32x4:gray16le --stride 32", "it is in bytes"),
        ("--raw 64x4:gray --bits 12", "--bits 12 does not fit gray"),
        ("", "need --raw"),
    ],
)
def test_a_wrong_description_is_explained(farglass, tmp_path, options, cause):
    (tmp_path / "frame.raw").write_bytes(bytes(256))
    result = farglass("render", "frame.raw", *options.split(), "-o", "out.png")
    assert result.returncode in (1, 2) and cause in result.stderr


def test_the_black_level_ends_where_the_sensors_range_does(serve, tmp_path):
    (tmp_path / "frame.raw").write_bytes(bytes(256))
    server = serve("frame.raw", "--raw", "16x8:bayer_rggb16le", "--bits", "10")
    server.frame("frame")
    server.json("api/streams/frame/params", {"debayer.black": 5000})
    server.frame("frame")
    assert server.json("api/streams/frame/params")["debayer.black"] == 1023

"""H.264 and MP4, from `farglass render` and from a live stream, as FFmpeg reads them."""

import json
import signal
import subprocess
import time
import urllib.error
import urllib.request

import numpy as np
import pytest
from client import connect
from conftest import BINARY, OPENER
from numpy.testing import assert_allclose
from shaders import CLOCK, LEVEL, STORM

ENCODERS = ["farglass", "openh264"]
COLOUR = {
    "pix_fmt": "yuv420p",
    "color_range": "tv",
    "color_space": "smpte170m",
    "color_transfer": "iec61966-2-1",
    "color_primaries": "bt709",
}


@pytest.fixture(autouse=True)
def files(tmp_path, ffmpeg):
    for name, text in {"level": LEVEL, "clock": CLOCK, "storm": STORM}.items():
        (tmp_path / f"{name}.frag").write_text(text)


def probe(path):
    command = ["ffprobe", "-v", "error", "-of", "json", path]
    shown = ["-show_streams", "-show_format", "-show_packets"]
    found = json.loads(subprocess.check_output([*command, *shown]))
    return {**found["format"], **found["streams"][0], "packets": found["packets"]}


def times(video):
    return np.array([float(packet["pts_time"]) for packet in video["packets"]])


def decode(path, *options):
    command = ["ffmpeg", "-v", "fatal", "-i", path, "-vsync", "0", *options, "-f", "rawvideo", "-"]
    return np.frombuffer(subprocess.check_output(command), "u1")


def pictures(path):
    video = probe(path)
    return decode(path, "-pix_fmt", "rgb24").reshape(-1, video["height"], video["width"], 3)


def succeed(result):
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("encoder", ENCODERS)
def test_an_mp4_has_true_times_and_tagged_colour(farglass, tmp_path, encoder):
    options = ["--size", "63x36", "--fps", "29.97", "--frames", 70, "--video-encoder", encoder]
    succeed(farglass("render", "clock.frag", *options, "--qp", 12, "-o", "out.mp4"))
    video = probe(tmp_path / "out.mp4")
    assert {name: video[name] for name in COLOUR} == COLOUR
    assert (video["width"], video["height"], video["nb_frames"]) == (64, 36, "70")
    assert_allclose(times(video), np.arange(70) / 29.97, atol=1e-5)
    assert_allclose(float(video["duration"]), 70 / 29.97, atol=1e-3)
    assert [i for i, packet in enumerate(video["packets"]) if "K" in packet["flags"]] == [0, 60]
    reds = pictures(tmp_path / "out.mp4")[:29, 18, 32, 0]
    assert_allclose(reds, 255 * np.arange(29) / 29.97, atol=4)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_bit_rate_is_kept(farglass, tmp_path, encoder):
    options = ["--size", "320x180", "--fps", 30, "--frames", 90, "--video-encoder", encoder]
    succeed(farglass("render", "storm.frag", *options, "--bitrate", "1.5M", "-o", "out.h264"))
    assert_allclose((tmp_path / "out.h264").stat().st_size * 8 / 3, 1.5e6, rtol=0.15)
    assert len(pictures(tmp_path / "out.h264")) == 90


@pytest.mark.parametrize("fps", [24, 30, 60])
def test_key_frames_are_two_seconds_apart(farglass, tmp_path, fps):
    options = ["--size", "32x32", "--fps", fps, "--frames", 4 * fps + 1]
    succeed(farglass("render", "level.frag", *options, "-o", "out.mp4"))
    video = probe(tmp_path / "out.mp4")
    assert_allclose(times(video)[["K" in each["flags"] for each in video["packets"]]], [0, 2, 4])


def test_a_bit_rate_that_cannot_be_kept_is_reported(farglass):
    options = ["storm.frag", "--size", "320x180", "--fps", 10, "--frames", 10, "-o", "out.mp4"]
    assert "do not fit" in farglass("render", *options, "--bitrate", "10k").stderr
    assert "do not fit" not in farglass("render", *options, "--bitrate", "5M").stderr


def write_y4m(path, header, frames):
    parts = [b"FRAME\n" + b"".join(plane.tobytes() for plane in planes) for planes in frames]
    path.write_bytes(f"YUV4MPEG2 {header}\n".encode() + b"".join(parts))


def ramps(width, height, shift):
    """Beyond the limited range, and so beyond what would survive a trip through RGB."""
    y, x = np.mgrid[:height, :width]
    return np.clip(128 + 140 * np.sin((x + shift) / 9) * np.cos(y / 7), 0, 255).astype("u1")


@pytest.mark.parametrize("encoder", ENCODERS)
def test_y4m_samples_are_encoded_as_they_are(farglass, tmp_path, encoder):
    frames = [[ramps(70, 38, i), ramps(35, 19, i + 9), ramps(35, 19, -i)] for i in range(5)]
    write_y4m(tmp_path / "in.y4m", "W70 H38 F25:1 Ip C420jpeg", frames)
    samples = np.concatenate([plane.ravel() for planes in frames for plane in planes])
    errors = []
    for qp in 10, 40:
        succeed(farglass("render", "in.y4m", "--qp", qp, "--video-encoder", encoder, "-o", "o.mp4"))
        errors.append(np.sqrt(np.mean((decode(tmp_path / "o.mp4") - samples.astype(float)) ** 2)))
    assert errors[0] < 1 and errors[1] > 3
    assert_allclose(times(probe(tmp_path / "o.mp4")), np.arange(5) / 25)
    succeed(farglass("render", "in.y4m", "--fps", 60, "-o", "o.mp4"))
    assert_allclose(times(probe(tmp_path / "o.mp4")), np.arange(5) / 60, atol=1e-5)


@pytest.mark.parametrize(
    "sampling, chroma_size", [("444", (33, 17)), ("422", (17, 17)), ("mono", 0)]
)
def test_other_y4m_samplings_from_a_pipe(farglass, tmp_path, sampling, chroma_size):
    chroma = [np.full(chroma_size, value, "u1") for value in (90, 200)]
    header = f"W33 H17 F30000:1001 A4:3 C{sampling} XCOLORRANGE=FULL"
    write_y4m(tmp_path / "in.y4m", header, [[ramps(33, 17, 0), *chroma]] * 2)
    options = [
        "--video-encoder",
        "farglass",
        "--qp",
        10,
        "--set",
        "yuv.matrix=bt709",
        "-o",
        "out.mp4",
    ]
    succeed(farglass("render", "-", *options, input=(tmp_path / "in.y4m").read_bytes(), text=False))
    video = probe(tmp_path / "out.mp4")
    assert (video["color_range"], video["color_space"]) == ("pc", "bt709")
    assert (video["avg_frame_rate"], video["sample_aspect_ratio"]) == ("30000/1001", "4:3")
    luma, cb, cr = np.split(decode(tmp_path / "out.mp4")[:918], [612, 765])
    assert_allclose(luma.reshape(18, 34)[:17, :33], ramps(33, 17, 0), atol=4)
    assert_allclose([cb, cr], [[90], [200]] * np.ones(153) if chroma_size else 128, atol=2)


@pytest.mark.parametrize(("rows", "matrix"), [(718, "smpte170m"), (720, "bt709")])
def test_hd_y4m_is_taken_as_bt709(farglass, tmp_path, rows, matrix):
    write_y4m(tmp_path / "in.y4m", f"W32 H{rows} Cmono", [[ramps(32, rows, 0)]])
    succeed(farglass("render", "in.y4m", "-o", "out.mp4"))
    assert probe(tmp_path / "out.mp4")["color_space"] == matrix


def test_a_y4m_file_that_is_cut_off_keeps_its_whole_frames(farglass, tmp_path):
    write_y4m(tmp_path / "in.y4m", "W32 H32 Cmono", [[ramps(32, 32, 0)]] * 3 + [[ramps(3, 3, 0)]])
    result = farglass("render", "in.y4m", "-o", "out.mp4")
    assert result.returncode == 1 and "in.y4m ends after 3 whole frames" in result.stderr
    assert probe(tmp_path / "out.mp4")["nb_frames"] == "3"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("level.frag --qp 20 -o out.png", "--qp and --bitrate are for .mp4"),
        ("level.frag --qp 20 --bitrate 1M -o out.mp4", "not both"),
        ("level.frag --bitrate fast -o out.mp4", "such as 8M"),
        ("level.frag --size 4100x16 -o out.mp4", "4096x2304"),
        ("level.frag --backend cpu --video-encoder nvenc -o out.mp4", "NVENC needs"),
        ("deep.y4m --size 8x8 -o out.mp4", "takes no --size"),
        ("deep.y4m -o out.png", "goes to .mp4 or .h264"),
        ("deep.y4m -o out.mp4", "C420p10"),
        ("wide.y4m -o out.mp4", "wide.y4m"),
    ],
)
def test_what_cannot_be_encoded_says_why(farglass, tmp_path, arguments, cause):
    write_y4m(tmp_path / "deep.y4m", "W16 H16 C420p10", [])
    write_y4m(tmp_path / "wide.y4m", "W99999999999 H16", [])
    result = farglass("render", *arguments.split())
    assert result.returncode != 0 and cause in result.stderr
    assert not list(tmp_path.glob("out.*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_render_that_is_stopped_plays(tmp_path, eventually, number):
    out = tmp_path / "out.mp4"
    command = [BINARY, "render", "-", "--raw", "32x32:gray", "--frames", "1000", "-o", out]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(bytes(32 * 32 * 5))
        process.stdin.flush()
        eventually(lambda: out.exists() and out.read_bytes().count(b"mdat") == 5)
        process.send_signal(number)
        process.wait(60)
    assert len(pictures(out)) == 5
    assert ("nb_frames" in probe(out)) == (number == signal.SIGINT)


class Recording:
    def __init__(self, server, stream, query=""):
        url = f"{server.url}api/streams/{stream}/video.mp4?{query}"
        headers = {"Authorization": f"Bearer {server.token}"}
        self.response = OPENER.open(urllib.request.Request(url, headers=headers), timeout=60)
        self.bytes, self.arrivals = b"", []

    def read(self, count):
        """That many more pictures."""
        for _ in range(count):
            box = b""
            while box[4:8] != b"mdat":
                box = self.response.read(8)
                self.bytes += box + self.response.read(int.from_bytes(box[:4], "big") - 8)
            self.arrivals.append(time.monotonic())
        return self

    def save(self, path, cut=0):
        self.response.close()
        path.write_bytes(self.bytes[: len(self.bytes) - cut])
        return path


def test_a_recording_has_the_times_of_its_frames_and_plays_up_to_a_cut(serve, tmp_path):
    """The shader's red is the time at which it was rendered."""
    (tmp_path / "slow.frag").write_text(CLOCK.replace("iTime", "fract(iTime / 8.0)"))
    recording = Recording(serve("slow.frag", "--size", "64x36", "--fps", "10"), "slow").read(16)
    assert recording.response.headers["Content-Type"] == "video/mp4"
    path = recording.save(tmp_path / "live.mp4", cut=3)
    video = probe(path)
    assert {name: video[name] for name in COLOUR} == COLOUR
    rendered = pictures(path)[:15, 18, 32, 0] / 255 * 8
    assert_allclose(times(video)[:15] - times(video)[7], rendered - rendered[7], atol=0.25)


def test_a_still_picture_lasts_and_a_recording_keeps_its_size(serve, tmp_path, eventually):
    server = serve("level.frag")
    server.json("api/streams/level/params", {"view.size": [80, 40]})
    recording = Recording(server, "level", "bitrate=2M").read(3)
    server.json("api/streams/level/params", {"view.size": [20, 20]})
    path = recording.read(4).save(tmp_path / "live.mp4")
    first, *_, last = pictures(path)
    assert times(probe(path))[-1] > 0.7
    assert_allclose(first[20, [4, 40]], [[51, 102, 204]] * 2, atol=4)
    assert_allclose(last[20, [4, 40, 75]], [[0, 0, 0], [51, 102, 204], [0, 0, 0]], atol=12)
    eventually(lambda: b"farglass_video_encoders 0" in server.get("metrics").body)


@pytest.mark.parametrize(("query", "size"), [("", (1280, 720)), ("size=200x200", (200, 200))])
async def test_a_recording_does_not_inherit_the_size_of_a_viewer_who_left(
    serve, tmp_path, eventually, query, size
):
    server = serve("level.frag")
    async with connect(server, "level") as viewer:
        await viewer.frame_of((await viewer.set({"view.size": [300, 500]}))["revision"])
    eventually(lambda: server.json("api/streams")[0]["viewers"] == 0)
    (picture,) = pictures(Recording(server, "level", query).read(1).save(tmp_path / "v.mp4"))
    assert picture.shape[1::-1] == size
    assert_allclose(picture[0, 0], [51, 102, 204], atol=4)


@pytest.mark.parametrize("query", ["size=0x4", "size=5000x16", "size=big", "bitrate=8X"])
def test_a_bad_argument_is_refused(serve, query):
    response = serve("level.frag").get(f"api/streams/level/video.mp4?{query}")
    assert response.status == 400 and query.split("=")[1] in response.json()["message"]


def test_past_the_limit_a_recording_is_refused_with_the_reason(serve, tmp_path):
    server = serve("level.frag", "--size", "64x36", "--max-video", "1")
    recording = Recording(server, "level").read(1)
    with pytest.raises(urllib.error.HTTPError) as refusal:
        Recording(server, "level")
    assert "--max-video" in json.load(refusal.value)["message"]
    recording.save(tmp_path / "live.mp4")


@pytest.mark.parametrize("encoder, name", [("farglass", "Farglass"), ("openh264", "OpenH264")])
def test_doctor_tries_the_encoder_that_is_asked_for(farglass, backend, encoder, name):
    place = "GPU" if (encoder, backend) == ("farglass", "cuda") else "CPU"
    assert f"{name}, on the {place}" in farglass("doctor", "--video-encoder", encoder).stdout


def test_a_server_does_not_start_without_the_encoder_that_is_asked_for(farglass):
    result = farglass("level.frag", "--port", 0, "--backend", "cpu", "--video-encoder", "nvenc")
    assert result.returncode == 1 and "--video-encoder: NVENC needs" in result.stderr

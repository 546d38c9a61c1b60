"""The commands, their exit statuses, and what they say about bad input."""

import signal
import socket
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import BACKEND, ROOT
from PIL import Image
from processes import family, is_running
from shaders import CLOCK, LEVEL

BROKEN = "// one\nvoid mainImage(out vec4 c, in vec2 p) {\n  c = nothing;\n}\n"


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in {"level": LEVEL, "clock": CLOCK, "broken": BROKEN}.items():
        (tmp_path / f"{name}.frag").write_text(text)


def test_help_version_and_doctor(farglass):
    assert "--then" in farglass("--help").stdout
    assert farglass("--version").stdout.startswith("farglass 0.")
    doctor = farglass("doctor")
    assert doctor.returncode == 0, doctor.stdout
    assert all(stage in doctor.stdout for stage in ["CUDA", "OpenGL", "JPEG", "H.264"])


def test_the_manual_names_every_option(farglass):
    options = {word.rstrip(",;)") for word in farglass("--help").stdout.split() if word[:2] == "--"}
    manual = (ROOT / "docs" / "cli.md").read_text()
    assert len(options) > 30 and [option for option in options if option not in manual] == []


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ("--nonsense", 2, "--nonsense"),
        ("--port many", 2, "many"),
        ("--port 65536", 2, "65535"),
        ("--size 0x4", 2, "0x4"),
        ("--fps", 2, "--fps"),
        ("render level.frag", 2, "-o"),
        ("render level.frag -o out.bmp", 2, "out.bmp"),
        ("render level.frag --set lvel=1 -o out.png", 2, "lvel"),
        ("level.frag --set level=high --port 0", 2, "level"),
        ("missing.frag --port 0", 1, "missing.frag"),
        ("render level.frag --then blurr -o out.png", 1, "blurr"),
        ("render level.frag -o nowhere/out.png", 1, "nowhere/out.png"),
        ("render broken.frag -o out.png", 1, "broken.frag:3: "),
        ("level.frag --cert none.pem --key none.pem --port 0", 1, "none.pem"),
    ],
)
def test_bad_input_gives_one_clear_line(farglass, arguments, status, cause):
    result = farglass(*arguments.split())
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr.splitlines()[0] and len(result.stderr.splitlines()) <= 1


def test_a_back_end_that_is_missing_is_no_fallback(farglass, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = farglass("render", "level.frag", "--backend", "cuda", "-o", "out.png")
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "CUDA" in result.stderr


def test_a_busy_port_is_named(farglass):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        result = farglass("level.frag", "--port", port)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and str(port) in result.stderr


def test_check_reports_every_file(farglass):
    assert farglass("check", "level.frag", "clock.frag").returncode == 0
    result = farglass("check", "broken.frag", "level.frag", "gone.cu")
    assert result.returncode == 1
    assert result.stderr.startswith("broken.frag:3: ") and "gone.cu" in result.stderr


def test_the_default_listens_on_loopback_only(serve):
    port = f"{serve('level.frag').port:04X}"
    tables = [Path("/proc/net", name) for name in ["tcp", "tcp6"]]
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()[1:]]
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == [
        f"0100007F:{port}"
    ]


def test_flags_win_over_the_environment_and_a_given_token_is_never_shown(serve, monkeypatch):
    monkeypatch.setenv("FARGLASS_TOKEN", "from-the-environment")
    monkeypatch.setenv("FARGLASS_SIZE", "8x8")
    server = serve("level.frag", "--size", "6x4", "--log-level", "debug")
    server.token = "from-the-environment"
    assert server.frame("level", "frame.png").shape[:2] == (4, 6)
    assert "from-the" not in server.printed + server.log()


def test_names_come_from_stems(serve, tmp_path):
    (tmp_path / "a b.c.FRAG").write_text(LEVEL)
    (tmp_path / "view.frag").write_text(LEVEL)
    server = serve("level.frag", "level.frag", "--then", "view.frag", "a b.c.FRAG")
    assert [s["name"] for s in server.json("api/streams")] == ["level", "level-2", "a_b_c"]
    assert "view-2.level" in server.json("api/streams/level-2/params")


def test_every_gallery_entry_shows_a_picture(serve):
    server = serve("--size", "160x90")
    names = [stream["name"] for stream in server.json("api/streams")]
    assert len(names) >= 10
    for name in names:
        assert server.frame(name, "frame.png").std() > 8, name
    assert server.json("api/streams")[0]["error"] is None
    assert BACKEND == "cpu" or "using NVIDIA" in server.log()


def test_frames_are_a_fixed_time_apart(render, farglass, tmp_path):
    options = ["clock.frag", "--size", "4x2", "--fps", "10", "--time", "0.2", "--frames", "4"]
    assert farglass("render", *options, "-o", "f%03d.png").returncode == 0
    reds = [np.asarray(Image.open(path))[0, 0, 0] for path in sorted(tmp_path.glob("f*.png"))]
    np.testing.assert_allclose(reds, 255 * np.array([0.2, 0.3, 0.4, 0.5]), atol=0.51)
    assert render(*options)[0, 0, 0] == reds[-1]
    video = farglass("render", *options, "-o", "-", text=False).stdout
    assert video.startswith(b"YUV4MPEG2 W4 H2 F10:1") and video.count(b"FRAME\n") == 4


def test_saved_parameters_are_taken(render, tmp_path):
    (tmp_path / "saved.json").write_bytes(b'\xef\xbb\xbf{\r\n"level": 1}\r\n')
    assert render("level.frag", "--params", "saved.json", "--size", "2x2")[0, 0, 0] == 255


def test_render_runs_on_from_a_paused_pictures_time(render, tmp_path):
    (tmp_path / "saved.json").write_text('{"time.paused": true, "time.now": 0.4}')
    options = ["clock.frag", "--params", "saved.json", "--size", "2x2", "--fps", "10"]
    reds = [render(*options, *more)[0, 0, 0] for more in ([], ["--frames", 3], ["--time", 0])]
    assert reds == [102, 153, 0]


@pytest.mark.parametrize("name", ["julia.params.json", "julia.params (1).json"])
def test_saved_parameters_find_their_gallery_entry(serve, tmp_path, name):
    (tmp_path / name).write_text('{"detail": 77}')
    (tmp_path / "aurora.params.json").write_text('{"time.speed": 3}')
    server = serve("--set", "time.speed=2", "--params", name, "--params", "aurora.params.json")
    names = [stream["name"] for stream in server.json("api/streams")]
    assert names[:2] == ["julia", "aurora"] and len(names) >= 10 and "julia-2" not in names
    julia = server.json("api/streams/julia/params")
    assert (julia["detail"], julia["time.speed"]) == (77, 2)
    server.frame("aurora", "frame.png?fit=8")
    assert server.json("api/streams/aurora/params")["time.speed"] == 3


@pytest.mark.parametrize("use", ["post", "snapshot"])
def test_idle_exit_counts_from_the_last_request(serve, use):
    server = serve("--idle-exit", "2")
    server.json("api/streams/a/frame", b"P5 1 1 255 a")
    end = time.monotonic() + 3
    while time.monotonic() < end:
        if use == "post":
            server.json("api/streams/a/frame", b"P5 1 1 255 a")
        else:
            server.frame("a")
        time.sleep(0.1)
    assert server.process.wait(60) == 0 and "--idle-exit" in server.log()


def test_an_idle_exit_of_zero_is_no_gallery_and_no_end(serve):
    assert serve("--idle-exit", "0").json("api/streams") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process(serve, eventually, number):
    server = serve("level.frag")
    processes = family(server.process.pid)
    server.process.send_signal(number)
    assert server.process.wait(60) == (-number if number == signal.SIGKILL else 0)
    eventually(lambda: not any(map(is_running, processes)))


def test_ffmpeg_reads_the_video(farglass, ffmpeg):
    options = ["level.frag", "--size", "33x17", "--frames", "3", "-o", "-"]
    video = farglass("render", *options, text=False).stdout
    pixels = subprocess.check_output(
        [*ffmpeg, "-i", "-", *["-pix_fmt", "rgb24", "-f", "rawvideo", "-"]], input=video
    )
    np.testing.assert_allclose(
        np.frombuffer(pixels, "u1").reshape(3, 17, 33, 3)[2, 8, 8], [51, 102, 204], atol=2
    )

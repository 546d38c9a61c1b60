"""The server beside a job that needs its GPU, through the driver of tests/busy_gpu."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import BINARY
from files import assert_same, noise, npy

DRIVER = Path(BINARY).parent / "busy_gpu"
MIB = 1 << 20

pytestmark = pytest.mark.skipif(not DRIVER.exists(), reason="this build has no CUDA")


@pytest.fixture
def start(serve):
    def run(backend="auto", sources=(), **settings):
        environment = os.environ | {f"STAND_IN_{k.upper()}": str(v) for k, v in settings.items()}
        environment["LD_LIBRARY_PATH"] = f"{DRIVER}:{environment.get('LD_LIBRARY_PATH', '')}"
        return serve(*sources, "--idle-exit", "600", "--backend", backend, env=environment)

    return run


def in_use(server):
    """The server's bytes on the card, after each change."""
    return [int(size) for size in re.findall(r"stand-in: (\d+) bytes", server.log())]


def post(server, *frames):
    for frame in frames:
        assert server.post("api/streams/s/frame", npy(frame)).status < 300


def look(server, **params):
    server.json("api/streams/s/params", {f"history.{k}": v for k, v in params.items()})
    return server.frame("s")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"exclusive": 1}, "exclusive-process mode"), ({"free_mib": 600}, "only 600 MiB free")],
)
def test_no_context_is_made_where_it_would_harm_the_job(start, settings, cause):
    server = start(**settings)
    frame = noise("u1", 4, 5, 3)
    post(server, frame)
    assert_same(server.frame("s", "frame.png")[..., :3], frame)  # so kernels ran, on the CPU
    assert re.search(f"using the CPU: .*{cause}.*--backend cuda", server.log())
    assert in_use(server) == []


@pytest.mark.parametrize(
    ("lag", "advice"),
    [(0, "cannot compile the PTX .* -DFARGLASS_CUDA_ARCHS=90"), (1000, "with an older toolkit")],
)
def test_a_driver_that_refuses_the_kernels_is_explained(start, lag, advice):
    assert re.search(f"using the CPU: .*{advice}", start(old_driver=lag).log())


def test_without_nvml_a_context_that_leaves_too_little_is_given_back(start):
    server = start(free_mib=600, no_nvml=1)
    post(server, noise("u1", 4, 5, 3))
    assert "using the CPU: the GPU has only" in server.log()
    assert in_use(server)[-1] == 0


def test_asking_for_cuda_overrides_both_checks(start):
    assert in_use(start("cuda", exclusive=1, free_mib=600))[-1] > 0


def test_the_context_keeps_no_stacks(start):
    assert 0 < in_use(start(free_mib=1000))[-1] < 300 * MIB


def test_stored_frames_take_no_room_on_the_card(start):
    server = start(free_mib=1000)
    frames = [np.full((512, 512), i, "f4") + noise("u1", 512, 512) for i in range(24)]  # 1 MiB each
    post(server, frames[0])
    look(server, pin=True)
    at_first, changes = in_use(server)[-1], len(in_use(server))
    post(server, *frames[1:20])
    steady = len(in_use(server))
    post(server, *frames[20:])
    assert len(in_use(server)) == steady, "a frame allocated or freed memory"
    for back in (15, 1, 7, 23, 2, 14, 3, 0):
        assert_same(look(server, back=back), frames[-1 - back])
    assert max(in_use(server)[changes:], default=0) - at_first < 2.5 * MIB


def test_a_large_history_of_images_leaves_the_card_and_comes_back_unchanged(start, tmp_path):
    """With two sources, history keeps the passes' images."""
    frames = noise("u1", 12, 1024, 1024)  # 1 MiB each, and 256 of them are past what may stay
    (tmp_path / "s.raw").write_bytes(frames.tobytes())
    np.save(tmp_path / "other.npy", frames[0, :4, :4])
    passes = [{"name": "raw", "use": "s.raw", "raw": "1024x1024:gray"}, {"use": "other.npy"}]
    values = {"view.pass": "raw", "time.paused": True, "history.depth": 256}
    (tmp_path / "s.json").write_text(json.dumps({"passes": passes, "params": values}))
    server = start(sources=["s.json"])
    look(server)
    at_first, changes = in_use(server)[-1], len(in_use(server))
    for _ in frames[1:]:
        server.json("api/streams/s/params", {"time.step": True})
    for back in (11, 1, 7, 2, 0):
        assert_same(look(server, back=back), frames[-1 - back])
    assert max(in_use(server)[changes:]) - at_first < 5.5 * MIB


def test_an_ended_stream_leaves_the_card_and_keeps_its_frames(
    start, spawn, eventually, tmp_path, monkeypatch
):
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    server = start()
    at_first = in_use(server)[-1]
    program = spawn("farglass.Stream('s').show(np.full((1024, 1024), 7, 'f4'))")
    assert program.wait() == 0
    for _ in range(2):  # reading it brings it back for a while
        assert (server.frame("s") == 7).all()
        eventually(lambda: in_use(server)[-1] < at_first + MIB)
    assert max(in_use(server)[2:]) > at_first + 4 * MIB


def test_the_program_is_told_why_the_server_is_on_the_cpu(start, spawn, tmp_path, monkeypatch):
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    start(exclusive=1)
    program = spawn("view = farglass.Stream('s'); view.show(np.eye(4)); view.flush(); view.close()")
    assert program.communicate()[1].count("exclusive-process mode") == 1

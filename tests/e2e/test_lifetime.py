"""A stream's states, its name, its removal, and what a crash leaves of it."""

import os
import signal
import time
from urllib.parse import quote

import numpy as np
import pytest
from client import connect
from files import npy
from processes import family

RAMP = np.arange(48 * 64, dtype="f4").reshape(48, 64)


def entries(server):
    return {entry["name"]: entry for entry in server.json("api/streams")}


def state(server, name):
    return entries(server)[name]["state"]


def remove(server, name):
    return server.request(f"api/streams/{quote(name)}", method="DELETE")


@pytest.fixture
def run(package, eventually):
    """A whole run that shows one frame."""

    def run(server, name, frame=RAMP):
        with package.Stream(name, quiet=True) as view:
            view.show(frame)
        eventually(lambda: state(server, name) == "ended")

    return run


async def test_a_stream_waits_lives_and_ends(host, package):
    view = package.Stream("s", quiet=True)
    view.param("gain", 1.0, 0.0, 2.0)
    view.param("kick")
    async with connect(host, "s") as viewer:
        await viewer.set({"gain": 2})
        assert host.get("api/streams/s/frame.png").status == 503
        assert (state(host, "s"), entries(host)["s"]["error"]) == ("waiting", None)
        view.show(RAMP)
        view.flush()
        assert state(host, "s") == "live"
        await viewer.until(lambda: viewer.stats and viewer.stats["state"] == "live")
        assert not {"time.restart", "time.speed"} & set(viewer.values)
        before = int(time.time())
        view.close()
        await viewer.until(lambda: viewer.stats["state"] == "ended")
        assert before <= viewer.stats["ended_at"] <= time.time()
        assert not [message for message in viewer.messages if message["type"] == "error"]
        assert "ended" in (await viewer.set({"kick": True}))["message"]
        await viewer.set({"gain": 0.5})
    np.testing.assert_array_equal(host.frame("s"), RAMP)
    with package.Stream("s", quiet=True) as again:
        assert again.param("gain", 1.0, 0.0, 2.0).value == 0.5


def test_a_pipe_waits_for_its_first_frame(serve, tmp_path, eventually):
    os.mkfifo(tmp_path / "s")
    server = serve("s", "--raw", "4x4:gray")
    assert (state(server, "s"), entries(server)["s"]["error"]) == ("waiting", None)
    (tmp_path / "s").write_bytes(bytes(16))
    eventually(lambda: state(server, "s") == "live")


async def test_removing_a_stream(host, package, eventually):
    with package.Stream("s", quiet=True) as view:
        view.show(RAMP)
        assert remove(host, "s").status == 409
    eventually(lambda: state(host, "s") == "ended")
    async with connect(host, "s") as viewer:
        await viewer.exact_picture()
        assert remove(host, "s").status in (200, 204)
        await viewer.message("removed")
    assert entries(host) == {} and remove(host, "s").status == 404
    host.json("api/streams/s/frame", npy(RAMP + 1))
    np.testing.assert_array_equal(host.frame("s"), RAMP + 1)


def test_the_stream_that_ended_longest_ago_makes_room(serve, package, run, monkeypatch, tmp_path):
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    server = serve("--idle-exit", "600", "--max-streams", "8")
    server.json("api/streams/posted/frame", npy(RAMP))
    with package.Stream("running", quiet=True):
        for number in [0, 1, 2, 3, 4, 5, 0, 6, 7]:
            run(server, f"run-{number}", RAMP + number)
        kept = [0, 3, 4, 5, 6, 7]
        assert set(entries(server)) == {"posted", "running", *(f"run-{n}" for n in kept)}
    assert "run-1" in server.log() and "--max-streams" in server.log()
    for number in kept:
        np.testing.assert_array_equal(server.frame(f"run-{number}"), RAMP + number)


def test_names_in_any_script_stay_apart(host, package, eventually):
    labels = ["温度", "圧力", "train/loss", "train loss", "train_loss", "é" * 64]
    for number, label in enumerate(labels * 2):
        with package.Stream(label, quiet=True) as view:
            view.show(RAMP + number)
        eventually(lambda: all(entry["state"] == "ended" for entry in entries(host).values()))
    found = host.json("api/streams")
    assert [entry["label"] for entry in found] == labels
    assert [entry["name"] for entry in found[:3]] == ["温度", "圧力", "train_loss"]
    for number, entry in enumerate(found, len(labels)):
        np.testing.assert_array_equal(host.frame(quote(entry["name"])), RAMP + number)


def test_a_crash_loses_no_last_frame(host, run, eventually):
    run(host, "ended", RAMP + 1)
    run(host, "removed")
    remove(host, "removed")
    for number in 2, 3:
        host.json("api/streams/posted/frame", npy(RAMP + number))
    host.json("api/streams/posted/params", {"display.gamma": 2})
    before = entries(host)
    for _ in range(2):
        renderer = family(host.process.pid)[1]
        os.kill(renderer, signal.SIGKILL)
        eventually(lambda: family(host.process.pid)[1:2] not in ([], [renderer]))  # noqa: B023
        assert entries(host) == before
        np.testing.assert_array_equal(host.frame("ended"), RAMP + 1)
        np.testing.assert_array_equal(host.frame("posted"), RAMP + 3)
        assert host.json("api/streams/posted/params")["display.gamma"] == 2


def test_a_frame_past_the_memory_limit_is_the_streams_error(
    serve, package, monkeypatch, tmp_path, eventually
):
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    server = serve("--idle-exit", "600", "--max-gpu-memory", "8M")
    large = np.zeros((2000, 2000), "f4")
    server.post("api/streams/posted/frame", npy(large))
    with package.Stream("shown", quiet=True) as view:
        view.show(large)
        for name in "posted", "shown":
            eventually(lambda: entries(server)[name]["error"])  # noqa: B023
            server.json(f"api/streams/{name}/params", {"display.gamma": 2})
            assert server.get(f"api/streams/{name}/frame.png").status != 200
            assert "--max-gpu-memory" in entries(server)[name]["error"]
        view.show(RAMP)
        view.flush()
        np.testing.assert_array_equal(server.frame("shown"), RAMP)
        assert entries(server)["shown"]["error"] is None

"""Snapshots are exact at any size, and no number of them harms the server."""

import contextlib
import http.client
import io
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from client import connect
from files import assert_same, noise, npy, ply
from PIL import Image
from shaders import CLOCK

MIB = 1 << 20


@pytest.fixture
def start(serve):
    return lambda *options: serve("--idle-exit", "0", "--view-token", "guest", *options)


@pytest.fixture
def begin():
    """Sends a GET and leaves the answer unread. Gives the response, which `.begin()` starts on."""
    with contextlib.ExitStack() as stack:

        def send(server, path, token="guest"):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60))
            head = f"GET /api/streams/{path} HTTP/1.1\r\nAuthorization: Bearer {token}\r\n\r\n"
            link.sendall(head.encode())
            response = stack.enter_context(http.client.HTTPResponse(link))
            link.close()  # the response keeps it open
            return response

        yield send


def metric(server, name):
    return int(re.search(f"(?m)^farglass_{name} (.*)", server.get("metrics").body.decode())[1])


def test_a_picture_of_many_bands_is_exact(start):
    server = start()
    y, x = np.mgrid[:3300, :3001]
    data = np.stack([x / 12, y / 13, (x + y) / 25], 2).astype("u1")
    data[::97] ^= 3
    server.json("api/streams/s/frame", npy(data))
    assert_same(server.frame("s", "frame.png"), data)
    assert np.abs(server.frame("s", "frame.jpg").astype("i2") - data).max() < 8


def test_every_band_has_the_range_of_the_whole(start):
    server = start()
    ramp = np.linspace(-5, 5, 3300, dtype="f4")[:, None].repeat(3001, 1)
    server.json("api/streams/s/frame", npy(ramp))
    server.json("api/streams/s/params", {"display.colormap": "gray"})
    low, high = server.json("api/streams/s/params")["display.range"]
    expected = np.clip((ramp[:, 0] - low) / (high - low), 0, 1) * 255
    np.testing.assert_allclose(server.frame("s", "frame.png")[:, 7, 0], expected, atol=1)


def test_forty_equal_downloads_share_one_file(start, begin):
    server = start("--snapshot-memory", "1M")
    data = noise("f4", 2048, 2048)
    server.json("api/streams/s/frame", npy(data))
    responses = [begin(server, "s/frame.npy") for _ in range(40)]
    for response in responses:
        response.begin()
    assert {response.status for response in responses} == {200}
    assert 16 * MIB <= metric(server, "snapshot_bytes") < 17 * MIB
    assert_same(np.load(io.BytesIO(responses[17].read())), data)


def test_a_shared_snapshot_is_never_an_old_one(start, begin):
    server = start()
    frames = noise("u1", 2, 2048, 2048, 3)
    server.json("api/streams/s/frame", npy(frames[0]))
    for name in "frame.png", "frame.npy":
        begin(server, f"s/{name}", server.token).begin()
    server.json("api/streams/s/params", {"display.range": [255, 0]})
    assert_same(server.frame("s", "frame.png"), 255 - frames[0])
    server.json("api/streams/s/frame", npy(frames[1]))
    assert_same(server.frame("s"), frames[1])


def test_slow_downloads_are_bounded_and_a_guests_leave_the_owner_room(start, begin, eventually):
    server = start("--snapshot-memory", "20M")
    responses = []
    for i in range(4):
        server.json("api/streams/s/frame", npy(np.full((2048, 2048), i, "f4")))
        responses.append(begin(server, "s/frame.npy"))
        responses[-1].begin()
    assert [response.status for response in responses] == [200, 200, 429, 429]
    assert responses[2].headers["Retry-After"] and b"--snapshot-memory" in responses[2].read()
    assert server.get("api/streams/s/frame.png?fit=64", token="guest").status == 200
    assert (server.frame("s") == 3).all()
    assert (np.load(io.BytesIO(responses[0].read())) == 0).all()
    responses[1].close()
    eventually(lambda: metric(server, "snapshot_bytes") == 0)
    assert server.get("api/streams/s/frame.npy", token="guest").status == 200


def test_downloads_are_bounded_in_number(start, begin, eventually):
    server = start("--max-snapshots", "3")
    server.json("api/streams/s/frame", npy(noise("f4", 2048, 2048)))
    responses = [begin(server, "s/frame.npy") for _ in range(3)]
    for response in responses:
        response.begin()
    refusal = server.get("api/streams/s/frame.jpg", token="guest")
    assert refusal.status == 429 and "--max-snapshots" in refusal.json()["message"]
    for response in responses:
        response.close()
    eventually(lambda: server.get("api/streams/s/frame.jpg", token="guest").status == 200)


def test_a_snapshot_that_nobody_waits_for_is_not_finished(start, begin, eventually):
    server = start()
    server.json("api/streams/s/frame", npy(noise("u1", 8192, 8192)))
    response = begin(server, "s/frame.png")
    eventually(lambda: metric(server, "snapshot_bytes") > 0)
    response.close()
    eventually(lambda: metric(server, "snapshot_bytes") == 0)
    assert metric(server, "snapshots_total") == 0


async def test_a_crowd_of_huge_snapshots_stalls_no_stream(serve, tmp_path):
    (tmp_path / "clock.frag").write_text(CLOCK)
    server = serve("clock.frag", "--view-token", "guest")
    server.json("api/streams/s/frame", npy(np.arange(8192, dtype="u2")[:, None].repeat(8192, 1)))
    with ThreadPoolExecutor(40) as pool:
        async with connect(server, "clock") as viewer:
            await viewer.set({"view.size": [64, 64]})
            path = "api/streams/s/frame.jpg"
            answers = [pool.submit(server.get, path, token="guest") for _ in range(40)]
            await viewer.until(lambda: all(answer.done() for answer in answers), 100)
    (file,) = {answer.result().body for answer in answers}
    assert Image.open(io.BytesIO(file)).size == (8192, 8192)
    assert metric(server, "snapshots_total") <= 2 and "restarting" not in server.log()


@pytest.mark.parametrize("type", ["f8", "i8", "u4", "i1", "c8", "?"])
def test_arrays_come_back_in_their_own_type_and_shape(start, type):
    server = start()
    volume = (np.random.default_rng(1).normal(size=(2, 6, 5, 7, 9)) * 1e9).astype("i8").astype(type)
    server.json("api/streams/s/frame", npy(volume))
    assert_same(server.frame("s", "data.npy"), volume)
    server.json("api/streams/s/frame", npy(volume[0, 0, 0]))
    assert_same(server.frame("s"), volume[0, 0, 0])


def test_a_large_array_goes_in_parts(serve, tmp_path):
    volume = np.arange(35 * 1024 * 1024, dtype="u4").reshape(35, 1024, 1024)
    np.save(tmp_path / "volume.npy", volume)
    server = serve("volume.npy", "--set", "data.layout=ZHW")
    head = server.request("api/streams/volume/data.npy", method="HEAD")
    assert int(head.headers["Content-Length"]) - volume.nbytes in range(64, 256)
    assert_same(server.frame("volume", "data.npy"), volume)


@pytest.mark.parametrize("kind", ["npy", "ply"])
def test_points_come_back_in_their_own_coordinates(serve, tmp_path, kind):
    points = np.random.default_rng(1).random((99, 3)) + np.array([500_000, 5_400_000, 0])
    (tmp_path / f"cloud.{kind}").write_bytes({"npy": npy, "ply": ply}[kind](points))
    assert_same(serve(f"cloud.{kind}").frame("cloud", "data.npy"), points)


def test_a_stream_that_is_compiling_holds_up_no_other(
    start, begin, spawn, tmp_path, monkeypatch, backend
):
    if backend != "cpu":
        pytest.skip("only the CPU back end has a compiler that a test can hold")
    (tmp_path / "held").write_text(f"#!/bin/sh\nread line < {tmp_path}/gate\nexit 1\n")
    (tmp_path / "held").chmod(0o755)
    (tmp_path / "k.cu").write_text("__device__ float4 pixel(int x, int y) { return {0, 0, 0, 0}; }")
    os.mkfifo(tmp_path / "gate")
    monkeypatch.setenv("FARGLASS_CXX", str(tmp_path / "held"))
    server = start()
    spawn("farglass.Stream('slow', then=['k.cu']).show(np.eye(2)); input()")
    with open(tmp_path / "gate", "w"):  # the compiler runs until this is closed
        for fit in range(1, 5):
            begin(server, f"slow/frame.png?fit={fit}", server.token)
        server.json("api/streams/s/frame", npy(np.eye(2, dtype="u1")))
        assert_same(server.frame("s"), np.eye(2, dtype="u1"))


def test_a_series_that_has_grown_is_not_given_an_earlier_download(
    serve, begin, eventually, tmp_path
):
    frames = noise("f4", 3, 1024, 2048)
    (tmp_path / "run").mkdir()
    for i in range(2):
        np.save(tmp_path / "run" / f"{i}.npy", frames[i])
    server = serve("run")
    begin(server, "run/data.npy", server.token).begin()
    np.save(tmp_path / "next.npy", frames[2])
    (tmp_path / "next.npy").rename(tmp_path / "run" / "2.npy")
    eventually(lambda: len(server.frame("run", "data.npy")) == 3, 15)
    assert_same(server.frame("run", "data.npy"), frames)

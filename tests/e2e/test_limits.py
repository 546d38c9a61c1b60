"""Past each limit the refusal is clear, and healthy viewers go on."""

import contextlib
import socket

import aiohttp
import pytest
from client import connect
from shaders import CLOCK, LEVEL


@pytest.fixture
def start(serve, tmp_path):
    (tmp_path / "level.frag").write_text(LEVEL)
    (tmp_path / "clock.frag").write_text(CLOCK)
    return lambda *limits: serve("level.frag", "clock.frag", *limits)


def open_raw(server, first_bytes=b""):
    link = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    link.sendall(first_bytes)
    return link


def read_to_end(link):
    with link, contextlib.suppress(ConnectionResetError):
        return link.makefile("rb").read()
    return b""


async def test_connections(start):
    server = start("--max-connections", "2")
    async with connect(server, "clock") as viewer, connect(server, "clock"):
        refusal = server.get("api/streams")
        assert refusal.status in [429, 503] and "--max-connections" in refusal.json()["message"]
        with pytest.raises(aiohttp.WSServerHandshakeError):
            async with connect(server, "clock"):
                pass
        assert server.get("healthz").status == 200
        await viewer.next_frame()


async def test_message_size_depth_and_rate(start):
    server = start("--max-message", "1K", "--max-depth", "4", "--max-rate", "100")
    async with connect(server, "level", codecs=None) as viewer:
        await viewer.send("set", params={}, more=[[[[[]]]]])
        assert "--max-depth" in (await viewer.message("error"))["message"]
        await viewer.send("set", params={}, more="x" * 2000)
        assert "--max-message" in (await viewer.message("error"))["message"]
    async with connect(server, "level", codecs=None) as viewer:
        for _ in range(1000):
            await viewer.send("set", params={})
        assert "--max-rate" in (await viewer.message("error"))["message"]
    assert server.post("api/streams/level/params", {"x": "x" * 2000}).status == 413


def test_an_upload_is_refused_by_its_header(start):
    server = start("--max-upload", "1M")
    head = (
        f"POST /api/streams/new/frame?access_token={server.token} HTTP/1.1\r\nHost: localhost\r\n"
    )
    with open_raw(server, f"{head}Content-Length: 99000000000\r\n\r\n".encode()) as link:
        assert link.recv(4096).startswith(b"HTTP/1.1 413")
    assert "--max-upload" in server.post("api/streams/new/frame", bytes(2 << 20)).json()["message"]


def test_pixels_streams_and_passes(start, farglass):
    server = start("--max-pixels", "1000000", "--max-streams", "3")
    assert (
        "--max-pixels"
        in server.post("api/streams/a/frame", b"P4 2000 2000 " + bytes(500000)).json()["message"]
    )
    assert server.post("api/streams/a/frame", b"P5 1 1 255 a").status == 200
    assert "--max-streams" in server.post("api/streams/b/frame", b"P5 1 1 255 a").json()["message"]
    result = farglass(
        "level.frag", "--then", "blur", "--then", "blur", "--max-passes", "2", "--port", "0"
    )
    assert result.returncode == 1 and "--max-passes" in result.stderr


async def test_running_out_of_memory_fails_one_stream(start, eventually):
    server = start("--max-gpu-memory", "100M", "--history-memory", "8M")
    async with connect(server, "level") as greedy, connect(server, "clock") as healthy:
        await greedy.set({"view.size": [8000, 8000]})
        assert "--max-gpu-memory" in (await greedy.message("error"))["message"]
        await healthy.frame_of((await healthy.set({}))["revision"])
        await greedy.frame_of((await greedy.set({"view.size": [64, 64]}))["revision"])
        # The frame leaves just before its success is noted.
        eventually(lambda: [s["error"] for s in server.json("api/streams")] == [None, None])


async def test_strangers_cannot_use_up_the_places_and_time_out(start):
    server = start("--max-connections", "4", "--timeout", "2")
    strangers = [open_raw(server, b"GET / HT"[: i % 9]) for i in range(400)]
    async with connect(server, "level") as viewer:
        await viewer.exact_picture()
        assert server.get("api/streams").status == 200
    assert not any(b" 200 " in read_to_end(link) for link in strangers)


async def test_a_viewer_that_stops_reading_and_a_trickled_upload_are_dropped(start, eventually):
    server = start("--timeout", "1")
    head = (
        f"POST /api/streams/new/frame?access_token={server.token} HTTP/1.1\r\nHost: localhost\r\n"
    )
    trickle = open_raw(server, f"{head}Content-Length: 1000\r\n\r\nP5".encode())
    async with connect(server, "clock") as viewer:
        await viewer.next_frame()
        eventually(lambda: server.json("api/streams")[1]["viewers"] == 0)
    assert b" 200 " not in read_to_end(trickle)

"""Publishers and servers that start together, die, come back and misbehave."""

import contextlib
import json
import os
import signal
import socket
import stat
import struct
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from conftest import OPENER
from processes import family, is_running

BUSY = 12
ENDLESS = """
view = farglass.Stream("x")
for n in range(10**6):
    view.show(np.full((300 + n % 3, 400), n, "f4"))
    n == 20 and print(flush=True)
"""


@pytest.fixture
def stops_own_server(farglass):
    yield
    assert farglass("stop").returncode == 0
    assert "no server is running" in farglass("url").stderr


def list_streams(url):
    base, _, token = url.partition("#token=")
    request = urllib.request.Request(f"{base}api/streams?access_token={token}")
    return {stream["name"]: stream for stream in json.load(OPENER.open(request))}


def test_eight_ranks_get_one_server_and_their_frames_stay(
    spawn, farglass, stops_own_server, eventually
):
    script = """
farglass.Stream("each", ranks="all").show(np.zeros((5, 6)))
view = farglass.Stream("first")
view.show(np.zeros((5, 7)))
"""
    ranks = [spawn(script, RANK=str(rank), FARGLASS_PORT="0") for rank in range(8)]
    logs = [rank.communicate()[1] for rank in ranks]
    assert [rank.returncode for rank in ranks] == [0] * 8, logs
    url = farglass("url").stdout.strip()
    port = url.split(":")[2].partition("/")[0]
    assert all(f"ssh -L {port}:127.0.0.1:{port} " in log for log in logs)
    expected = {"first": 7, **{f"each-{rank}": 6 for rank in range(8)}}
    eventually(lambda: {name: s["width"] for name, s in list_streams(url).items()} == expected)


def test_a_server_that_nobody_uses_ends(serve):
    assert serve("--idle-exit", "0.5").process.wait(60) == 0


def test_an_automatic_server_ends_when_the_variable_says(spawn, farglass, eventually):
    program = spawn('farglass.Stream("x")', FARGLASS_PORT="0", FARGLASS_IDLE_EXIT="1")
    assert "x is at" in program.communicate()[1]
    log = next(Path(os.environ["XDG_RUNTIME_DIR"]).glob("*/*.log"))
    try:
        eventually(lambda: not log.with_suffix("").exists())
    finally:
        farglass("stop")


def test_a_publisher_waits_for_the_server_that_it_is_given(spawn, serve, tmp_path, eventually):
    script = 'view = farglass.Stream("x"); view.show(np.ones((2, 2))); input()'
    publisher = spawn(script, FARGLASS_SOCKET=str(tmp_path / "late"))
    assert "waiting for a server" in publisher.stderr.readline()
    server = serve("--idle-exit", "600", "--socket", "late")
    eventually(lambda: server.get("api/streams/x/frame.npy").status == 200)
    assert (server.frame("x") == 1).all()


def test_killed_publishers_leave_a_whole_frame_and_nothing_else(host, spawn, eventually):
    def leftovers():
        renderer = Path(f"/proc/{family(host.process.pid)[1]}")
        with contextlib.suppress(FileNotFoundError):
            names = [
                *map(os.readlink, renderer.glob("fd/*")),
                *(renderer / "maps").read_text().split(),
            ]
            return sum("socket:" in name for name in names), sum(
                "memfd:farglass-frames" in name for name in names
            )

    before = leftovers()
    for _ in range(5):
        publisher = spawn(ENDLESS)
        publisher.stdout.readline()
        publisher.kill()
        publisher.wait()
        frame = host.frame("x")
        assert (frame == frame[0, 0]).all() and len(frame) == 300 + frame[0, 0] % 3
    assert [stream["name"] for stream in host.json("api/streams")] == ["x"]
    eventually(lambda: leftovers() == before)


def test_a_publisher_outlives_its_server_and_brings_the_next_up_to_date(
    host, serve, package, eventually
):
    with package.Stream("x") as view:
        rate = view.param("rate", 0.5)
        host.json("api/streams/x/params", {"rate": 2, "display.gamma": 3})
        eventually(lambda: rate.value == 2)
        killed = family(host.process.pid)
        host.process.kill()
        for number in range(50):
            view.show(np.full((4, 4), number))
            view.step()
        eventually(lambda: not any(map(is_running, killed)))
        server = serve("--idle-exit", "600")
        eventually(lambda: server.get("api/streams/x/frame.npy").status == 200)
        assert (server.frame("x") == 49).all()
        assert (
            server.json("api/streams/x/params").items() >= {"rate": 2, "display.gamma": 3}.items()
        )


def test_a_program_says_that_its_server_is_back(host, spawn):
    program = spawn('view = farglass.Stream("x"); print(flush=True); input()')
    program.stdout.readline()
    os.kill(family(host.process.pid)[1], signal.SIGKILL)
    assert any("the server has gone" in line for line in program.stderr)
    assert "the server is back" in program.stderr.readline()


def test_a_frozen_server_never_holds_the_loop(host, package):
    renderer = family(host.process.pid)[1]
    with package.Stream("x") as view:
        os.kill(renderer, signal.SIGSTOP)
        try:
            for number in range(500):
                view.show(np.full((4, 4), number))
        finally:
            os.kill(renderer, signal.SIGCONT)
    assert (host.frame("x") == 499).all()


@pytest.fixture
def frozen(host):
    """Stops the server when it is called, and lets it go on when the test ends."""
    renderer = family(host.process.pid)[1]
    yield lambda: os.kill(renderer, signal.SIGSTOP)
    os.kill(renderer, signal.SIGCONT)


def test_a_frozen_server_is_waited_for_once_however_many_streams_there_are(frozen, spawn):
    """At 2 s for each stream or update, this would outlast the test's patience."""
    script = """
views = [farglass.Stream(f"x{n}", quiet=True) for n in range(60)]
print(flush=True), input()
for view in views:
    view.show(np.ones((2, 2)))
for _ in range(30):
    views[0].set({"display.gamma": 2})
for view in views[:30]:
    view.close()
for _ in range(30):
    farglass.Stream("late").show(np.ones((2, 2)))
"""
    program = spawn(script)
    program.stdout.readline()
    frozen()
    log = program.communicate("\n", timeout=45)[1]
    assert "it is not answering" in log and "x0: no server has confirmed" in log
    assert program.returncode == 0


def test_ctrl_c_ends_the_wait_for_a_server(spawn, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(tmp_path / "busy"))
        listener.listen()
        # A test run in the background inherits a SIGINT that is ignored.
        script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        program = spawn(script + 'farglass.Stream("x")', FARGLASS_SOCKET=str(tmp_path / "busy"))
        with listener.accept()[0] as peer, contextlib.suppress(ConnectionError):
            program.send_signal(signal.SIGINT)
            for _ in range(300):  # a server that is busy is waited for a whole minute
                peer.send(struct.pack("<II", BUSY, 0))
                time.sleep(0.1)
            pytest.fail("the program is still waiting")
    assert "KeyboardInterrupt" in program.communicate()[1]


def test_a_forked_child_neither_publishes_nor_hangs(host, spawn):
    script = """
import os
view = farglass.Stream("x")
rate = view.param("rate", 0.5)
view.show(np.ones((2, 2)))
if os.fork() == 0:
    view.show(np.zeros((2, 2))), view.step(), view.events(), view.set({"rate": 0}), rate.value
    view.close()
    sys.exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert spawn(script).communicate(timeout=60)[0] == "7\n"
    assert (host.frame("x") == 1).all() and host.json("api/streams/x/params")["rate"] == 0.5


def test_an_ended_stream_keeps_none_of_its_programs_memory_and_outlasts_a_crash(
    host, package, eventually
):
    with package.Stream("x") as view:
        for number in range(9):
            view.show(np.full((3, 4, 5), number, "i8"), layout="ZHW")
            view.flush()
    renderer = family(host.process.pid)[1]
    eventually(lambda: "memfd:farglass-frames" not in Path(f"/proc/{renderer}/maps").read_text())
    os.kill(renderer, signal.SIGKILL)
    eventually(lambda: not is_running(renderer))
    assert host.frame("x", "data.npy").tolist() == np.full((3, 4, 5), 8).tolist()
    assert host.json("api/streams/x/params")["data.layout"] == "ZHW"


def test_a_sweep_outlasts_the_limit_of_streams(serve, package):
    server = serve("--idle-exit", "600", "--max-streams", "4")
    for number in range(10):
        with package.Stream(f"run-{number}", quiet=True) as view:
            view.show(np.full((2, 2), number))
    assert [s["name"] for s in server.json("api/streams")] == [f"run-{n}" for n in range(6, 10)]


def test_the_socket_is_private_unless_its_mode_is_given(serve, farglass, tmp_path):
    serve("--idle-exit", "600", "--socket", "own")
    serve("--idle-exit", "600", "--socket", "shared", "--socket-mode", "group")
    modes = [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ["own", "shared"]]
    assert modes == [0o600, 0o660]
    assert "another server has own" in farglass("--port", "0", "--socket", "own").stderr

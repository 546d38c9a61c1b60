"""After a fault the supervisor brings the server back as it was, without the guilty pass."""

import contextlib
import os
import signal

import pytest
from conftest import BACKEND
from processes import family
from shaders import LEVEL

KERNEL = """/*{ "INPUTS": [{ "NAME": "wild", "TYPE": "bool" }] }*/
__device__ float4 pixel(int x, int y)
{
    if (wild) { %s }
    return make_float4(0, 1, 0, 1);
}"""
FAULT = "*(volatile int *)(size_t)(8 * x + 8) = y;"
may_fault = pytest.mark.skipif(
    BACKEND == "cuda" and not os.environ.get("FARGLASS_MAY_FAULT_GPU"),
    reason="a fault can leave the card unable to draw until it is reset; see docs/deploy.md",
)
HANG = "for (volatile int i = 0;; i = i + 0) {}"


@pytest.fixture(autouse=True)
def faults_reach_the_supervisor(monkeypatch):
    for name in "ASAN_OPTIONS", "TSAN_OPTIONS":
        monkeypatch.setenv(name, "handle_segv=0", prepend=":")


@pytest.fixture
def start(serve, tmp_path):
    def start(misdeed, *options):
        (tmp_path / "level.frag").write_text(LEVEL)
        (tmp_path / "wild.cu").write_text(KERNEL % misdeed)
        server = serve("level.frag", "wild.cu", "--size", "16x16", *options)
        server.json("api/streams/level/params", {"level": 1})
        return server

    return start


def attempt(action):
    with contextlib.suppress(OSError):
        return action()


def unleash(server):
    server.json("api/streams/wild/params", {"wild": True})
    attempt(lambda: server.get("api/streams/wild/frame.png"))


def check_recovery(server, tmp_path, eventually, cause):
    def find_error():
        attempt(lambda: server.get("api/streams/wild/frame.png"))
        return (attempt(lambda: server.json("api/streams")) or [{}])[-1].get("error")

    error = eventually(find_error)
    assert "wild.cu" in error and cause in error and cause in server.log()
    assert (server.frame("level", "frame.png")[..., :3] == [255, 102, 204]).all()
    (tmp_path / "wild.cu").write_text(KERNEL % "")
    eventually(lambda: server.get("api/streams/wild/frame.png").status == 200)
    assert server.json("api/streams/wild/params")["wild"] is True


@may_fault
def test_a_kernel_that_faults(start, tmp_path, eventually):
    server = start(FAULT)
    unleash(server)
    check_recovery(server, tmp_path, eventually, "fault" if BACKEND == "cuda" else "crashed")


@pytest.mark.skipif(BACKEND == "cuda", reason="an endless kernel would hold a shared GPU")
def test_a_pass_that_never_returns(start, tmp_path, eventually):
    server = start(HANG, "--hang-timeout", "3")
    server.json("api/streams/wild/params", {"wild": True, "time.step": True})
    eventually(lambda: (answer := attempt(lambda: server.get("healthz"))) and answer.status == 503)
    check_recovery(server, tmp_path, eventually, "did not finish")


@pytest.mark.skipif(BACKEND == "cuda", reason="an endless kernel would hold a shared GPU")
def test_a_server_that_hangs_can_be_stopped(start):
    server = start(HANG)
    server.json("api/streams/wild/params", {"wild": True, "time.step": True})
    assert server.stop() == 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGABRT])
def test_a_death_from_outside_blames_no_pass(start, eventually, number):
    server = start("")
    renderer = family(server.process.pid)[1]
    os.kill(renderer, number)
    eventually(lambda: family(server.process.pid)[1:2] not in ([], [renderer]))
    assert server.json("api/streams/level/params")["level"] == 1
    assert (server.frame("wild", "frame.png")[..., :3] == [0, 255, 0]).all()


@may_fault
def test_render_names_the_pass_that_ended_it(farglass, tmp_path):
    (tmp_path / "wild.cu").write_text(KERNEL % FAULT)
    result = farglass("render", "wild.cu", "--set", "wild=true", "-o", "out.png")
    assert result.returncode == 1 and "wild.cu" in result.stderr

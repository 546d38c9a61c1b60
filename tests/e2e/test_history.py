"""Stored frames: looking back, pinning and comparing. test_timeline.py has programs' runs."""

import json

import numpy as np
import pytest
from files import assert_same, noise, npy

FRAMES = noise("u1", 20, 32, 64, 3)


@pytest.fixture
def start(serve, tmp_path):
    """A server, with functions that post frames and that set history's parameters and look."""

    def run(*options):
        (tmp_path / "other.npy").write_bytes(npy(FRAMES[0]))
        server = serve("other.npy", *options)

        def post(*frames):
            for frame in frames:
                assert server.post("api/streams/s/frame", npy(frame)).status < 300

        def look(name="frame.npy", **params):
            server.json("api/streams/s/params", {f"history.{k}": v for k, v in params.items()})
            return server.frame("s", name)[..., :3]

        return post, look

    return run


def test_posted_frames_are_kept_while_nobody_watches(start):
    post, look = start()
    post(*FRAMES)
    for back in (0, 1, 15, 19, 7):
        assert_same(look(back=back), FRAMES[-1 - back])
        assert_same(look("frame.png"), FRAMES[-1 - back])
    assert_same(look(back=99), FRAMES[0])
    assert_same(look(step=3), FRAMES[3])
    assert_same(look(back=0), FRAMES[-1])
    assert_same(look(back=5, depth=0), FRAMES[-1])


def test_stored_frames_keep_their_own_size_and_depth(start):
    post, look = start()
    frames = [noise("u2", 5, 7, 3), noise("f4", 9, 6, 3), FRAMES[0]]
    post(*frames)
    for back, frame in enumerate(reversed(frames)):
        assert_same(look(back=back), frame)


def test_the_memory_cap_drops_the_oldest(start):
    post, look = start("--history-memory", "1M")
    frames = noise("u1", 5, 300, 256, 4)  # three fit
    post(*frames)
    assert_same(look(back=15), frames[-3, ..., :3])


def test_a_pinned_frame_is_compared_by_wipe_or_difference(start):
    post, look = start()
    post(*FRAMES[:3])
    look(back=2, pin=True)
    look(back=0)
    post(*FRAMES[3:])
    pinned, live = FRAMES[0], FRAMES[-1]
    wiped = look("frame.png", compare="wipe", wipe=0.25)
    assert_same(wiped, np.hstack([pinned[:, :16], live[:, 16:]]))
    np.testing.assert_array_equal(look("frame.png", compare="difference"), abs(live - 1.0 * pinned))
    assert_same(look(), live)
    assert_same(look("frame.png", compare="off"), live)


def test_a_kernels_frames_are_stored(serve, tmp_path):
    (tmp_path / "k.cu").write_text(
        '/*{"FORMAT": "r32f", "SIZE": [1, 1]}*/\n'
        "float4 pixel(int x, int y) { return make_float4(FRAMEINDEX, 0, 0, 1); }"
    )
    server = serve("k.cu", "--set", "time.paused=true")

    def after(name, value):
        server.json("api/streams/k/params", {name: value})
        return server.frame("k").item()

    server.frame("k")
    stepped = [after("time.step", True) for _ in range(4)]
    assert np.diff(stepped).tolist() == [1, 1, 1]
    assert [after("history.back", back) for back in (3, 2, 1, 0)] == stepped


def test_a_pin_can_be_removed(start):
    post, look = start()
    post(FRAMES[0])
    look(pin=True, compare="difference")
    post(FRAMES[1])
    assert_same(look("frame.png", unpin=True), FRAMES[1])


def test_every_pass_is_seen_and_saved_as_it_was_then(serve, tmp_path):
    header = '/*{"FORMAT": "r32f", "SIZE": [1, 1]}*/\n'
    for name, factor in [("k", 1), ("ten", 10)]:
        code = (
            f"float4 pixel(int x, int y) {{ return make_float4({factor} * FRAMEINDEX, 0, 0, 1); }}"
        )
        (tmp_path / f"{name}.cu").write_text(header + code)
    server = serve("k.cu", "--then", "ten.cu", "--set", "time.paused=true")

    def after(update, query=""):
        server.json("api/streams/k/params", update)
        return server.frame("k", "frame.npy" + query).item()

    server.frame("k")
    newest = [after({"time.step": True}, "?pass=k") for _ in range(4)][-1]
    assert after({"history.back": 2}) == after({}, "?pass=ten") == 10 * (newest - 2)
    assert after({}, "?pass=k") == after({"view.pass": "k"}) == newest - 2
    assert after({"history.back": 0}) == newest


COUNTER = """/*{"FORMAT": "r32f", "INPUTS": [
    {"NAME": "offset", "TYPE": "float", "DEFAULT": 0, "MAX": 1000}]}*/
void main() { gl_FragColor = vec4(float(FRAMEINDEX) + offset); }
"""


@pytest.fixture
def counter(serve, tmp_path):
    """A paused shader at frame 5, and a function that sets its parameters and reads its pixel."""
    (tmp_path / "c.frag").write_text(COUNTER)
    server = serve("c.frag", "--size", "1x1", "--set", "time.paused=true")

    def after(update):
        server.json("api/streams/c/params", update)
        return server.frame("c").item()

    assert [after({})] + [after({"time.step": True}) for _ in range(5)] == list(range(6))
    return server, after


def test_a_shaders_edit_returns_to_the_present(counter, tmp_path, eventually):
    server, after = counter
    assert after({"history.back": 3}) == after({"display.exposure": 1}) == 2
    assert after({"offset": 100}) == 105
    assert server.json("api/streams/c/params")["history.back"] == 0
    assert after({"history.back": 2}) == 4
    (tmp_path / "c.frag").write_text(COUNTER.replace("+ offset", "+ 2. * offset"))
    eventually(lambda: server.frame("c").item() == 205)


def test_a_shaders_frame_holds_still_while_it_plays_on(counter):
    server, after = counter
    assert after({"history.back": 3, "history.depth": 4}) == 2
    assert [after({"time.paused": False}) for _ in range(8)] == [2] * 8
    assert after({"history.back": 0}) > 10


def test_a_paused_picture_comes_back_at_its_frame(counter, render, tmp_path):
    server, after = counter
    after({"history.back": 2})
    values = server.json("api/streams/c/params")
    saved = {name: values[name] for name in ("time.paused", "time.now", "time.frame")}
    (tmp_path / "saved.json").write_text(json.dumps(saved))
    assert render("c.frag", "--size", "1x1", "--params", "saved.json").item() == 3
    assert after({"time.frame": 40}) == 40 and after({"time.step": True}) == 41


def test_a_files_versions_can_be_sliced_anew(serve, tmp_path, eventually):
    versions = noise("u2", 2, 6, 20, 30)
    np.save(tmp_path / "v.npy", versions[0])
    server = serve("v.npy", "--set", "data.layout=ZHW", "--set", "axis.z=0")
    assert_same(server.frame("v"), versions[0, 0])
    np.save(tmp_path / "v.npy", versions[1])
    eventually(lambda: np.array_equal(server.frame("v"), versions[1, 0]))
    server.json("api/streams/v/params", {"history.back": 1, "axis.z": 4})
    assert_same(server.frame("v"), versions[0, 4])

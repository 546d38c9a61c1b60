"""The clock, events, input, saved values, and parameters that depend on the data."""

import json

import numpy as np
import pytest
from client import connect
from files import npy
from shaders import LEVEL

FLOATS = '/*{ "FORMAT": "rgba32f" }*/\n'
CLOCK = FLOATS + "void mainImage(out vec4 c, in vec2 at) { c = vec4(iTime, iFrame, 0, 1); }"
MOUSE = FLOATS + "void mainImage(out vec4 c, in vec2 at) { c = abs(iMouse); }"
VOLUME = np.arange(6 * 8 * 20, dtype="u2").reshape(6, 8, 20)


@pytest.fixture
def shader(serve, tmp_path):
    def start(text, *options):
        (tmp_path / "s.frag").write_text(text)
        return serve("s.frag", *options)

    return start


def names(viewer):
    return {param["name"] for param in viewer.description["params"]}


def save(viewer, path):
    """As the page does: from what this viewer has been told."""
    saved = [param["name"] for param in viewer.description["params"] if param["saved"]]
    path.write_text(json.dumps({name: viewer.values[name] for name in saved}))
    return saved


async def test_a_paused_picture_comes_back_at_its_time(shader, render, tmp_path):
    server = shader(CLOCK, "--size", "8x8")
    async with connect(server, "s") as viewer:
        await viewer.next_frame(lambda frame: frame.number > 5)
        await viewer.exact_picture((await viewer.set({"time.paused": True}))["revision"])
        time = server.frame("s")[0, 0, 0]
        await viewer.until(lambda: np.float32(viewer.values["time.now"]) == time)
        assert "history.back" not in save(viewer, tmp_path / "saved.json")
    assert time > 0 and render("s.frag", "--params", "saved.json")[0, 0, 0] == time
    server.json("api/streams/s/params", {"time.now": 12.5})
    assert server.frame("s")[0, 0, 0] == 12.5


async def test_the_time_is_that_of_the_frame_on_show(shader):
    server = shader(CLOCK, "--size", "8x8", "--set", "time.paused=true")
    async with connect(server, "s") as viewer:
        for time in 1, 2, 3:
            await viewer.frame_of((await viewer.set({"time.now": time}))["revision"])
        await viewer.set({"history.back": 2})
        await viewer.until(lambda: viewer.values["time.now"] == 1)
        assert (await viewer.set({"time.now": 7}))["values"]["history.back"] == 0
        assert server.frame("s")[0, 0, 0] == 7


async def test_a_drag_is_saved_and_follows_the_size(shader, render, tmp_path):
    server = shader(MOUSE, "--size", "40x20")
    async with connect(server, "s") as viewer:
        for at, is_pressed in [([10, 5], True), ([30, 15], True), ([30, 15], False)]:
            await viewer.set({"input.pointer": at, "input.pressed": is_pressed})
        await viewer.until(lambda: viewer.values["input.drag"] == [0.25, 0.25, 0.75, 0.75])
        save(viewer, tmp_path / "saved.json")
    assert server.frame("s")[0, 0].tolist() == [30, 5, 10, 15]
    for size, expected in [("40x20", [30, 5, 10, 15]), ("80x40", [60, 10, 20, 30])]:
        assert render("s.frag", "--params", "saved.json", "--size", size)[0, 0].tolist() == expected
    server.json("api/streams/s/params", {"input.drag": [0, 0, 0, 0]})
    assert not server.frame("s").any()


def test_a_name_that_is_lost_from_a_saved_file_is_a_notice(farglass, tmp_path):
    (tmp_path / "s.frag").write_text(LEVEL)
    (tmp_path / "old.json").write_text('{"level": 1, "glow": 2}')
    (tmp_path / "other.json").write_text('{"glow": 2}')
    result = farglass("render", "s.frag", "--params", "old.json", "-o", "out.npy")
    assert result.returncode == 0 and "glow" in result.stderr and "old.json" in result.stderr
    assert np.load(tmp_path / "out.npy")[0, 0, 0] == 255
    assert farglass("render", "s.frag", "--params", "other.json", "-o", "out.npy").returncode != 0
    assert farglass("render", "s.frag", "--set", "glow=2", "-o", "out.npy").returncode != 0


async def test_quick_steps_each_get_a_frame(shader):
    server = shader(CLOCK, "--size", "1000x1000", "--set", "time.paused=true")
    first = server.frame("s")[0, 0, 1]
    async with connect(server, "s", codecs=None) as viewer:
        for _ in range(9):
            await viewer.send("set", params={"time.step": True})
        await viewer.set({"time.step": True})
        assert (await viewer.probe(0, 0))["value"][1] == first + 10


async def test_a_pin_can_be_removed(shader):
    async with connect(shader(LEVEL, "--size", "8x8"), "s") as viewer:
        await viewer.set({"history.pin": True, "history.compare": "wipe"})
        await viewer.until(lambda: viewer.stats and viewer.stats.get("history", {}).get("pinned"))
        assert (await viewer.set({"history.unpin": True}))["values"]["history.compare"] == "off"
        await viewer.until(lambda: not viewer.stats["history"]["pinned"])


async def test_what_a_viewer_holds_goes_with_it(shader, eventually):
    server = shader(MOUSE)
    async with connect(server, "s") as stayer:
        await stayer.set({"view.size": [30, 20]})
        async with connect(server, "s") as leaver:
            await leaver.set({"view.size": [50, 40], "input.pressed": True})
            assert server.frame("s").shape[:2] == (40, 50)
        await stayer.until(lambda: stayer.values["input.pressed"])
        await stayer.until(lambda: not stayer.values["input.pressed"])
        assert server.frame("s").shape[:2] == (20, 30)
    eventually(lambda: server.frame("s").shape[:2] == (720, 1280))


@pytest.mark.parametrize("text, has_clock", [(LEVEL, False), (CLOCK, True)])
async def test_the_clock_is_offered_only_where_it_matters(shader, text, has_clock):
    clock = {"time.paused", "time.step", "time.speed", "time.restart", "time.now"}
    async with connect(shader(text), "s", codecs=None) as viewer:
        assert names(viewer) & clock == (clock if has_clock else set())


async def test_parameters_follow_the_data_and_keep_their_values(serve):
    server = serve("--idle-exit", "600")
    server.json("api/streams/s/frame", npy(VOLUME[0]))
    async with connect(server, "s") as viewer:
        assert not {"axis.n", "camera.yaw"} & names(viewer)
        server.json("api/streams/s/frame", npy(VOLUME))
        await viewer.until(lambda: "axis.n_mode" in names(viewer))
        await viewer.set({"axis.n_mode": "slice", "axis.n": 4})
        server.json("api/streams/s/frame", npy(np.eye(9, 3, dtype="f4")))
        await viewer.until(lambda: "camera.yaw" in names(viewer))
        assert "axis.n" not in names(viewer)
        for count, index in [(5, 4), (6, 4)]:
            server.json("api/streams/s/frame", npy(VOLUME[:count]))
            np.testing.assert_array_equal(server.frame("s"), VOLUME[index])
        assert not [message for message in viewer.messages if message["type"] == "error"]


def test_a_value_past_the_data_comes_back_when_the_data_grows(serve, tmp_path, eventually):
    np.save(tmp_path / "s.npy", VOLUME[:5])
    server = serve("s.npy", "--set", "data.layout=ZHW", "--set", "axis.z=5")
    assert server.json("api/streams/s/params")["axis.z"] == 4
    np.save(tmp_path / "s.npy", VOLUME)
    eventually(lambda: np.array_equal(server.frame("s"), VOLUME[5]))


def test_an_axis_that_the_data_lacks_is_refused(serve, farglass, tmp_path):
    np.save(tmp_path / "s.npy", VOLUME[0])
    server = serve("s.npy")
    server.frame("s")
    refusal = server.post("api/streams/s/params", {"axis.z": 1})
    assert refusal.status == 400 and "axis.z" in refusal.json()["message"]
    assert "axis.z" in farglass("render", "s.npy", "--set", "axis.z=1", "-o", "out.npy").stderr


def test_each_array_of_a_scene_has_its_own_axes(render, tmp_path):
    np.save(tmp_path / "first.npy", VOLUME)
    np.save(tmp_path / "second.npy", VOLUME + 1000)
    params = {"data.layout": "ZHW", "axis.z": 1, "second.data.layout": "THW", "second.axis.t": 4}
    scene = {"passes": [{"use": "first.npy"}, {"use": "second.npy"}], "params": params}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    np.testing.assert_array_equal(render("scene.json"), VOLUME[4] + 1000)
    np.testing.assert_array_equal(render("scene.json", "--set", "view.pass=first"), VOLUME[1])


async def test_a_slow_projection_is_reported_and_can_be_given_up(serve, tmp_path):
    shape = (1 << 16, 512, 1024)  # 32 GiB of holes, which take no room but long to read
    with open(tmp_path / "s.npy", "wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.truncate(file.tell() + np.prod(shape))
    server = serve("s.npy", "--set", "data.layout=ZHW")
    async with connect(server, "s") as viewer:
        await viewer.exact_picture()
        assert server.json("api/streams/s/params", {"axis.z_mode": "max"})["axis.z_mode"] == "max"
        await viewer.until(lambda: viewer.stats.get("busy"))
        await viewer.frame_of((await viewer.set({"axis.z_mode": "slice"}))["revision"])
        await viewer.until(lambda: not viewer.stats.get("busy"))
    (tmp_path / "s.npy").unlink()

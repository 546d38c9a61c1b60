"""Parameters and frames over HTTP and WebSocket, as proto/README.md specifies them."""

import asyncio
import io
import json
from urllib.parse import quote

import numpy as np
import pytest
from client import connect
from conftest import OPENER
from numpy.testing import assert_array_equal
from PIL import Image
from shaders import CLOCK, LEVEL

EVERY_TYPE = """/*{ "INPUTS": [
  { "NAME": "level", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1 },
  { "NAME": "count", "TYPE": "int", "DEFAULT": 2, "MIN": 0, "MAX": 9 },
  { "NAME": "on", "TYPE": "bool" }, { "NAME": "flash", "TYPE": "event" },
  { "NAME": "mode", "TYPE": "long", "VALUES": [0, 1], "LABELS": ["one", "two"] },
  { "NAME": "at", "TYPE": "point2D" }, { "NAME": "tint", "TYPE": "color" }] }*/
void main() { gl_FragColor = vec4(level, flash ? 1.0 : 0.0, 0, 1); }
"""
COUNTER = """/*{ "INPUTS": [{ "NAME": "flash", "TYPE": "event" }],
  "PASSES": [{ "TARGET": "total", "PERSISTENT": true }] }*/
void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(total).r + (flash ? 10. / 255. : 0.), 0, 0, 1); }
"""


@pytest.fixture
def server(serve, tmp_path):
    for name, text in {"level": LEVEL, "clock": CLOCK, "all": EVERY_TYPE, "bad": "no"}.items():
        (tmp_path / f"{name}.frag").write_text(text)
    return serve("level.frag", "clock.frag", "all.frag", "bad.frag")


def pictures_made(server, stream):
    lines = server.get("metrics").body.decode().splitlines()
    return next(
        line for line in lines if line.startswith(f'farglass_pictures_total{{stream="{stream}"')
    )


async def test_a_photo_goes_through_glsl_and_cuda_and_a_parameter_comes_back(
    serve, tmp_path, backend
):
    photo = np.random.default_rng(2).integers(0, 256, (90, 131, 3), np.uint8)
    Image.fromarray(photo).save(tmp_path / "photo.png")
    (tmp_path / "invert.frag").write_text(
        "void mainImage(out vec4 c, in vec2 p) {c = 1. - texture(iChannel0, p / iResolution.xy);}"
    )
    server = serve("photo.png", "--then", "invert.frag", "--then", "blur", "--set", "blur.radius=0")
    async with connect(server, "photo") as viewer:
        first = await viewer.next_frame()
        assert (first.codec, first.is_whole, first.shown) == ("jpeg", True, (0, 0, 131, 90))
        assert_array_equal(await viewer.exact_picture(), 255 - photo)
        answer = await viewer.set({"blur.radius": 3})
        assert (await viewer.exact_picture(answer["revision"])).std() < 12
        assert viewer.stats["backend"] == backend


async def test_an_update_reaches_every_viewer_with_the_id_only_to_its_own(server):
    async with connect(server, "level") as one, connect(server, "level") as other:
        answer = await one.set({"level": 7})
        assert answer == {"type": "values", "id": 1, "revision": 1, "values": {"level": 1}}
        assert await other.message("values") == {k: v for k, v in answer.items() if k != "id"}
        assert (await other.exact_picture(1) == [255, 102, 204]).all()
        server.json("api/streams/level/params", {"level": 0})
        assert (await one.exact_picture(2) == [0, 102, 204]).all()


async def test_an_update_is_all_or_nothing(server):
    async with connect(server, "all") as viewer:
        types = {param["name"]: param["type"] for param in viewer.description["params"]}
        assert list(types.values())[:7] == [
            "float",
            "int",
            "bool",
            "event",
            "enum",
            "vec2",
            "color",
        ]
        before = server.json("api/streams/all/params")
        wrong = {"nothing": 1, "count": 1.5, "on": 1, "mode": "three", "at": [1], "tint": "red"}
        for name, value in wrong.items():
            answer = await viewer.set({"level": 0.1, name: value})
            assert (answer["type"], answer["code"]) == ("error", "bad_param")
            assert name in answer["message"]
            assert server.post("api/streams/all/params", {"level": 0.1, name: value}).status == 400
        assert server.json("api/streams/all/params") == before
        right = {"count": 9, "on": True, "mode": "two", "at": [1, 2], "tint": [1, 0, 0, 1]}
        answer = await viewer.set(right)
        assert (answer["revision"], answer["values"]) == (1, right)


async def test_an_update_that_changes_no_pixel_brings_an_empty_frame(server):
    async with connect(server, "level") as viewer:
        await viewer.exact_picture()
        frame = await viewer.frame_of((await viewer.set({"level": 0.2}))["revision"])
        assert frame.parts == [] and frame.is_lossless


async def test_an_event_lasts_one_frame(server):
    async with connect(server, "all", codecs=["png"]) as viewer:
        await viewer.exact_picture()
        await viewer.frame_of((await viewer.set({"flash": True}))["revision"])
        assert viewer.picture[0, 0, 1] == 255
        await viewer.until(lambda: viewer.picture[0, 0, 1] == 0)


async def test_events_that_come_faster_than_frames_each_get_one(serve, tmp_path):
    (tmp_path / "count.frag").write_text(COUNTER)
    async with connect(serve("count.frag", "--fps", "10"), "count", codecs=["png"]) as viewer:
        await viewer.next_frame()
        for _ in range(5):
            await viewer.send("set", params={"flash": True})
        await viewer.until(lambda: viewer.picture[0, 0, 0] == 50)


async def test_a_range_turns_the_automatic_one_off(server):
    async with connect(server, "level") as viewer:
        assert (await viewer.set({"display.range": [0, 9]}))["values"]["display.auto"] is False
        both = {"display.range": [0, 8], "display.auto": True}
        assert (await viewer.set(both))["values"] == both


async def test_the_view_size_resizes_a_shader_unless_it_is_fixed(server, serve):
    async with connect(server, "level") as viewer:
        frame = await viewer.frame_of((await viewer.set({"view.size": [333, 17]}))["revision"])
        assert (frame.width, frame.height) == (333, 17)
    async with connect(serve("level.frag", "--size", "8x8"), "level") as viewer:
        assert "read-only" in (await viewer.set({"view.size": [9, 9]}))["message"]


async def test_a_malformed_message_gets_an_error_and_the_connection_stays(server):
    async with connect(server, "level") as viewer:
        for text in [
            "{",
            "[]",
            "{}",
            '{"type":"dance"}',
            '{"type":"set"}',
            '{"type":"ack","frame":99999}',
            '{"type":"probe","x":"a"}',
            '{"type":"hello","codecs":["gif"]}',
            "[" * 5000,
        ]:
            await viewer.socket.send_str(text)
            assert (await viewer.message("error"))["code"] in ["bad_request", "limit"], text[:30]
        await viewer.socket.send_bytes(b"\0")
        await viewer.message("error")
        assert (await viewer.ask("set", params={}, unknown=[1]))["type"] == "values"


async def test_hello_again_brings_a_whole_picture(server):
    async with connect(server, "level") as viewer:
        await viewer.exact_picture()
        await viewer.send("hello", codecs=["png"])
        frame = await viewer.next_frame()
        assert (frame.codec, frame.is_whole, frame.is_lossless) == ("png", True, True)


async def test_a_stream_that_does_not_compile_says_so_and_the_others_go_on(server):
    errors = {stream["name"]: stream["error"] for stream in server.json("api/streams")}
    assert errors.pop("bad").startswith("bad.frag:1: ") and not any(errors.values())
    assert "bad.frag:1: " in server.log()
    assert server.get("api/streams/bad/frame.png").json()["code"] == "compile"
    async with connect(server, "bad") as viewer:
        assert (await viewer.message("stats"))["error"].startswith("bad.frag:1: ")
        await viewer.set({})
        assert (await viewer.message("error"))["code"] == "compile"


async def test_nothing_is_rendered_for_nobody(server):
    async with connect(server, "clock") as viewer:
        await viewer.next_frame(lambda frame: frame.number > 3)
        await viewer.send("visibility", hidden=True)
        await viewer.drain()
        made = pictures_made(server, "clock")
        async with connect(server, "level") as witness:  # whose frames take several rounds
            for level in [0.1, 0.2, 0.3, 0.4, 0.6]:
                await witness.frame_of((await witness.set({"level": level}))["revision"])
        assert pictures_made(server, "clock") == made and await viewer.drain() == []
        await viewer.send("visibility", hidden=False)
        await viewer.next_frame()


async def test_posted_frames_make_a_stream_whose_true_values_are_probed(server):
    file = io.BytesIO()
    np.save(file, np.array([[1.5, np.nan], [np.inf, -np.inf]], "f4"))
    assert server.json("api/streams/new/frame", file.getvalue())["width"] == 2
    async with connect(server, "new", codecs=None) as viewer:
        answers = [await viewer.probe(*at) for at in [(0, 0), (1, 0), (0, 1), (1, 1), (2, 0)]]
    assert [answer["value"] for answer in answers] == [[1.5], ["nan"], ["inf"], ["-inf"], None]
    assert server.post("api/streams/level/frame", file.getvalue()).status == 409
    assert server.post("api/streams/new/frame", b"no picture").json()["code"] == "bad_file"


async def test_a_snapshot_includes_every_update_so_far(server):
    def round_trip(level):
        server.json("api/streams/level/params", {"level": level / 255})
        return server.frame("level", "frame.png")[0, 0, 0]

    async with connect(server, "level"):
        assert [await asyncio.to_thread(round_trip, level) for level in range(20)] == list(
            range(20)
        )
    assert server.frame("level", "frame.jpg").shape == (720, 1280, 3)
    missing = server.get("api/streams/level/frame.png?pass=nothing")
    assert (missing.status, json.loads(missing.body)["code"]) == (404, "not_found")


async def test_a_ping_is_answered(server):
    async with connect(server, "level", codecs=None) as viewer:
        assert await viewer.ask("ping") == {"type": "pong", "id": 1, "rendering": True}


async def test_what_a_viewer_holds_is_released_when_it_goes(serve, tmp_path):
    (tmp_path / "input.frag").write_text(
        "void mainImage(out vec4 c, vec2 p) {c = iMouse + texelFetch(iChannel0, ivec2(37, 0), 0);}"
    )
    server = serve("input.frag")
    held = {"input.pressed": True, "input.keys": "37"}
    released = {"input.pressed": False, "input.keys": ""}
    async with connect(server, "input", codecs=None) as watcher:
        async with connect(server, "input", codecs=None) as player:
            await player.set(held)
            async with connect(server, "input", codecs=None) as passer_by:
                await passer_by.set({"input.pointer": [1, 1]})
            await player.ask("ping")
            assert held.items() <= server.json("api/streams/input/params").items()
            await watcher.until(lambda: held.items() <= watcher.values.items())
        await watcher.until(lambda: released.items() <= watcher.values.items())


async def test_removing_a_stream_closes_its_viewers_and_frees_its_name(server):
    server.json("api/streams/s/frame", b"P5 1 1 255 a")
    mjpeg = f"{server.url}api/streams/s/mjpeg?access_token={server.token}"
    async with connect(server, "s") as viewer:
        with OPENER.open(mjpeg, timeout=60) as endless:
            await viewer.next_frame()
            assert server.json("api/streams/s", method="DELETE") == {"name": "s"}
            endless.read()
        await viewer.message("removed")
        with pytest.raises(ConnectionError):
            await viewer.next_frame(lambda frame: False)
    assert "s" not in [stream["name"] for stream in server.json("api/streams")]
    assert server.request("api/streams/s", method="DELETE").status == 404
    assert server.get("api/streams/level").headers["Allow"] == "DELETE"
    assert server.request("api/streams/level/params", method="DELETE").status == 405
    server.json("api/streams/s/frame", b"P5 1 1 255 b")
    assert server.frame("s") == ord("b")


async def test_names_may_be_in_any_script(serve, tmp_path):
    (tmp_path / "Größe.frag").write_text("no")
    server = serve("Größe.frag")
    names = ["温度", "圧力", "𝛼" * 64]
    for i, name in enumerate(names):
        server.json(f"api/streams/{quote(name)}/frame", b"P5 1 1 255 " + bytes([i + 65]))
    assert [stream["name"] for stream in server.json("api/streams")] == ["Größe", *names]
    for i, name in enumerate(names):
        assert server.frame(quote(name)) == i + 65
        assert f'_count{{stream="{name}",stage="deliver"}}' in server.get("metrics").body.decode()
    async with connect(server, quote("温度")) as viewer:
        assert viewer.description["name"] == "温度"
    assert "Größe" in server.log()
    for bad in "%FF", "a%0Ab", "a%22", "%C2%9B2J", quote("温" * 65), "a/b":
        assert server.post(f"api/streams/{bad}/frame", b"P5 1 1 255 a").status in (400, 404), bad
    assert server.json(f"api/streams/{quote('圧力')}", method="DELETE") == {"name": "圧力"}


async def test_a_probe_reads_what_a_comparison_shows(server):
    server.json("api/streams/s/frame", b"P5 4 1 255 " + bytes([10, 20, 30, 40]))
    async with connect(server, "s", codecs=None) as viewer:
        await viewer.set({"history.pin": True})
        assert "shows" not in await viewer.probe(0, 0)
        server.json("api/streams/s/frame", b"P5 4 1 255 " + bytes([1, 2, 3, 50]))
        await viewer.set({"history.compare": "wipe"})
        left, right = await viewer.probe(0, 0), await viewer.probe(3, 0)
        assert [left[key] for key in ["shows", "value", "live"]] == ["pinned", [10], [1]]
        assert [right[key] for key in ["shows", "value", "pinned"]] == ["live", [50], [40]]
        await viewer.set({"history.compare": "difference"})
        answers = [await viewer.probe(x, 0) for x in (0, 3, 4)]
        assert [answer["value"] for answer in answers] == [[-9], [10], None]
        assert answers[0]["shows"] == "difference"

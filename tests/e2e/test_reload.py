"""Edits show while the server runs."""

import io
import json
import os
import threading

import numpy as np
import pytest
from client import connect
from files import npy
from PIL import Image

HEADER = '/*{"INPUTS": [{"NAME": "level", "TYPE": "float", "DEFAULT": 0, "MAX": 255}]}*/\n'


def shader(red, header=HEADER):
    return f"{header}void main()\n{{\n    gl_FragColor = vec4({red}, level, 0, 255) / 255.;\n}}\n"


def write_in_place(path, text):
    path.write_text(text)


def write_and_rename(path, text):
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)


def write_keeping_the_date(path, text):
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_behind_a_link(path, text):
    target = path.with_name(f"{hash(text)}.txt")
    target.write_text(text)
    path.with_suffix(".new").symlink_to(target)
    path.with_suffix(".new").replace(path)


class Live:
    """A server whose stream "live" is one colour."""

    def __init__(self, server, eventually):
        self.server, self.eventually = server, eventually

    def colour(self):
        response = self.server.get("api/streams/live/frame.npy")
        return response.status == 200 and tuple(self.server.frame("live")[0, 0, :2])

    def becomes(self, red, green=0):
        self.eventually(lambda: self.colour() == (red, green))

    def error(self):
        return self.server.json("api/streams")[0]["error"]


@pytest.fixture
def start(serve, tmp_path, eventually):
    """Writes the files, and serves the first."""

    def run(files, *options):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return Live(serve(next(iter(files)), "--size", "16x16", *options), eventually)

    return run


@pytest.mark.parametrize(
    "save", [write_in_place, write_and_rename, write_keeping_the_date, write_behind_a_link]
)
def test_every_save_shows_and_keeps_the_parameters(start, tmp_path, save):
    live = start({"live.frag": shader(10)}, "--set", "level=5")
    live.becomes(10, 5)
    live.server.json("api/streams/live/params", {"level": 7})
    for red in 20, 30, 40:
        save(tmp_path / "live.frag", shader(red))
        live.becomes(red, 7)


def test_the_last_of_many_quick_saves_wins(start, tmp_path):
    live = start({"live.frag": shader(0)})
    for red in range(1, 100):
        (tmp_path / "live.frag").write_text(shader(red))
        live.colour()
    live.becomes(99)


def test_a_file_that_goes_away_and_comes_back(start, tmp_path, eventually):
    live = start({"live.frag": shader(10)})
    live.becomes(10)
    (tmp_path / "live.frag").rename(tmp_path / "live.frag~")
    assert "live.frag" in eventually(live.error) and live.colour() == (10, 0)
    (tmp_path / "live.frag").write_text(shader(20))
    live.becomes(20)
    assert live.error() is None


async def test_a_mistake_is_shown_while_the_last_good_version_runs(start, tmp_path):
    live = start({"live.frag": shader(10)})
    async with connect(live.server, "live") as viewer:
        await viewer.exact_picture()
        write_and_rename(tmp_path / "live.frag", shader("oops"))
        await viewer.until(lambda: viewer.stats and viewer.stats["error"])
        assert viewer.stats["error"].startswith("live.frag:4: ")
        marked = [line for line in viewer.stats["excerpt"] if line["marked"]]
        assert [(line["line"], "oops" in line["text"]) for line in marked] == [(4, True)]
        answer = await viewer.set({"level": 9})
        assert (await viewer.exact_picture(answer["revision"]) == [10, 9, 0]).all()

        write_and_rename(tmp_path / "live.frag", shader(200))
        await viewer.until(lambda: not viewer.stats["error"] and viewer.picture[0, 0, 0] > 100)
        assert (await viewer.exact_picture() == [200, 9, 0]).all()
    assert "live.frag:4: " in live.server.log()


def test_a_shader_that_starts_broken_can_be_mended(start, tmp_path, eventually):
    live = start({"live.frag": shader("oops")}, "--set", "level=5")
    assert "live.frag:4: " in eventually(live.error)
    (tmp_path / "live.frag").write_text(shader(20))
    live.becomes(20, 5)


async def test_the_controls_follow_the_header(start, tmp_path):
    live = start({"live.frag": shader(0)})
    async with connect(live.server, "live") as viewer:
        await viewer.until(lambda: "level" in viewer.values)
        await viewer.set({"level": 200})
        header = HEADER.replace("255}", '100}, {"NAME": "red", "TYPE": "float", "DEFAULT": 3}')
        write_and_rename(tmp_path / "live.frag", shader("red", header))
        await viewer.until(lambda: "red" in viewer.values)
        assert viewer.values["level"] == 100
    live.becomes(3, 100)


def test_included_files_even_those_that_are_still_missing(start, tmp_path, eventually):
    live = start({"live.frag": shader("RED", HEADER + '#include "a.h"\n'), "a.h": "#define RED 1"})
    live.becomes(1)
    (tmp_path / "a.h").write_text('#include "b.h"')
    assert "a.h:1: " in eventually(live.error)
    (tmp_path / "b.h").write_text("#define RED 2")
    live.becomes(2)
    (tmp_path / "b.h").write_text("#define RED 3")
    live.becomes(3)


def test_a_vertex_shader_that_is_added_later(start, tmp_path):
    code = "varying vec2 v; void main() { gl_FragColor = vec4(v.y > 0.5, 0, 0, 1); }"
    live = start({"live.fs": code})
    live.becomes(255)
    (tmp_path / "live.vs").write_text("varying vec2 v; void main() { v = vec2(0); }")
    live.becomes(0)


def test_an_imported_image_that_was_missing(start, tmp_path, eventually):
    header = '/*{"IMPORTED": {"art": {"PATH": "art.png"}}}*/'
    live = start({"live.fs": header + "void main() { gl_FragColor = IMG_THIS_PIXEL(art); }"})
    assert "art.png" in eventually(live.error)
    for red in 10, 20:
        Image.new("RGB", (4, 4), (red, 0, 0)).save(tmp_path / "art.png")
        live.becomes(red)


def test_a_kernel(start, tmp_path):
    code = "__device__ float4 pixel(int x, int y) { return make_float4(%d / 255.f, 0, 0, 1); }"
    live = start({"live.cu": code % 10})
    live.becomes(10)
    (tmp_path / "live.cu").write_text(code % 20)
    live.becomes(20)


def test_a_scene_with_its_image_and_common_file(start, tmp_path):
    def scene(level):
        passes = [{"use": "art.png"}, {"use": "add.frag"}]
        return json.dumps({"common": "c.glsl", "passes": passes, "params": {"add.level": level}})

    Image.new("RGB", (4, 4), (10, 0, 0)).save(tmp_path / "art.png")
    add = shader("IMG_THIS_PIXEL(inputImage).r * 255. + MORE")
    live = start({"live.json": scene(1), "add.frag": add, "c.glsl": "#define MORE 1."})
    live.becomes(11, 1)
    Image.new("RGB", (9, 7), (20, 0, 0)).save(tmp_path / "art.png")
    live.becomes(21, 1)
    (tmp_path / "c.glsl").write_text("#define MORE 2.")
    live.becomes(22, 1)
    (tmp_path / "live.json").write_text(scene(2))
    live.becomes(22, 2)


def test_a_simulation_goes_on_while_its_look_is_edited(start, tmp_path):
    look = "void main() { gl_FragColor.rg = vec2(IMG_THIS_PIXEL(inputImage).r, %d. / 255.); }"
    passes = [{"use": "count.frag", "inputs": {"inputImage": "count"}}, {"use": "look.frag"}]
    files = {
        "live.json": json.dumps({"passes": passes, "params": {"time.paused": True}}),
        "count.frag": "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) + 1. / 255.; }",
        "look.frag": look % 1,
    }
    live = start(files)
    for count in 1, 2, 3:
        live.becomes(count, 1)
        live.server.json("api/streams/live/params", {"time.step": True})
    live.becomes(4, 1)
    (tmp_path / "look.frag").write_text(look % 2)
    live.becomes(4, 2)


def test_a_file_that_is_still_being_written_is_awaited(serve, tmp_path, eventually):
    data = np.arange(1 << 16, dtype="f4").reshape(256, 256)
    rest = io.BytesIO(npy(data))
    is_serving = threading.Event()

    def write_slowly(file):
        while not is_serving.wait(0.01):
            file.write(rest.read(8))

    with open(tmp_path / "slow.npy", "wb", buffering=0) as file:
        file.write(rest.read(1000))
        writer = threading.Thread(target=write_slowly, args=[file])
        writer.start()
        try:
            server = serve("slow.npy")
            (entry,) = server.json("api/streams")
        finally:
            is_serving.set()
            writer.join()
        file.write(rest.read())
    assert (entry["state"], entry["error"]) == ("waiting", None)
    eventually(lambda: server.get("api/streams/slow/frame.npy").status == 200)
    np.testing.assert_array_equal(server.frame("slow"), data)


@pytest.mark.parametrize("hidden", [False, True])
async def test_stats_tell_of_even_the_briefest_error_and_its_end(serve, tmp_path, hidden):
    """A mend that changes no pixel brings no frame, so only `stats` can end an error."""
    path = tmp_path / "live.frag"
    path.write_text(shader(9))
    async with connect(serve("live.frag", "--size", "16x16"), "live") as viewer:
        await viewer.exact_picture()
        await viewer.send("visibility", hidden=hidden)
        await viewer.drain()
        for _ in range(3):
            viewer.messages.clear()
            write_and_rename(path, shader(9) + "oops")
            error = await viewer.message("error")
            write_and_rename(path, shader(9))
            await viewer.message("stats", lambda stats, e=error: stats["error"] == e["message"])
            await viewer.until(lambda: viewer.stats["error"] is None)

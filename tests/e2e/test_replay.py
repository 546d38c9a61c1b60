"""`farglass FOLDER` and `farglass render FOLDER`, for recordings."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from client import connect
from conftest import BACKEND
from recordings import read_curves, read_lines

SAVED = Path(__file__).parent / "saved"


def seek(server, step, stream="run"):
    server.json(f"api/streams/{stream}/params", {"history.step": step})
    return server.frame(stream, "data.npy")


@pytest.fixture
def recorded(host, package, tmp_path):
    """Five frames, at the steps 0, 10 and so on, each filled with its step."""
    with package.Stream("job", record=tmp_path / "run") as view:
        view.param("lr", 0.0, min=0, max=100, label="Learning rate")
        for step in range(0, 50, 10):
            view.set({"lr": step})
            view.show(np.full((32, 48), step, "f4"), range=(0, 40), step=step)
            view.plot({"loss": -step}, step=step)
            view.flush()
    return tmp_path / "run"


def test_it_opens_at_its_end_with_its_timeline_curves_and_parameters(recorded, serve):
    server = serve("run", "--socket", "other")
    assert server.frame("run", "data.npy")[0, 0] == 40
    assert server.json("api/streams/run/plots") == read_curves(recorded)
    for wanted, nearest in [(12, 10), (0, 0), (29, 30)]:
        assert seek(server, wanted)[0, 0] == nearest
        values = server.json("api/streams/run/params")
        assert (values["history.step"], values["lr"]) == (nearest, nearest)
    assert values["display.range"] == [0, 40]
    assert server.post("api/streams/run/params", {"lr": 1}).status == 400


async def test_a_parameter_keeps_its_label(recorded, serve):
    server = serve("run", "--socket", "other")
    server.frame("run")
    async with connect(server, "run") as viewer:
        labels = {param["name"]: param["label"] for param in viewer.description["params"]}
    assert labels["lr"] == "Learning rate"


def test_it_is_followed_from_an_empty_folder_as_it_grows(
    host, package, serve, eventually, tmp_path
):
    (tmp_path / "run").mkdir()
    server = serve("run", "--socket", "other")

    def shows(value):
        answer = server.get("api/streams/run/data.npy")
        return answer.status == 200 and server.frame("run", "data.npy")[0, 0] == value

    with package.Stream("job", record=tmp_path / "run") as view:
        view.plot({"loss": 1}, step=0)
        eventually(lambda: server.json("api/streams/run/plots"))
        for step in range(3):
            view.show(np.full((2, 2), step), step=step)
            eventually(lambda step=step: shows(step))
        assert seek(server, 1)[0, 0] == 1
        view.show(np.full((2, 2), 3), step=3)
        view.plot({"loss": 2}, step=3)
    eventually(lambda: server.json("api/streams/run/plots")["loss"]["value"] == [1, 2])
    assert shows(1)
    server.json("api/streams/run/params", {"history.back": 0})
    assert shows(3)


def test_every_kind_of_picture_replays_as_it_was_shown(host, package, serve, tmp_path):
    rng = np.random.default_rng(3)
    colours = rng.integers(0, 256, (24, 32, 4), "u1")
    shown = [
        (colours[..., :3], {"format": "bgr24"}),
        (colours[..., 0], {"format": "nv12"}),
        (colours[..., 0], {"format": "bayer_grbg8"}),
        (rng.random((3, 24, 32)), {"layout": "ZHW", "spacing": (1, 2, 1), "origin": "lower"}),
        (np.ma.masked_less(rng.random((24, 32)), 0.3), {}),
        (colours[..., :3], {"labels": colours[..., 3] % 3}),
        (rng.random(9), {}),
    ]
    live = []
    with package.Stream("job", record=tmp_path / "run") as view:
        for array, options in shown:
            view.show(array, **options)
            view.flush()
            live.append(host.frame("job", "frame.png"))
    server = serve("run", "--socket", "other")
    for step, picture in enumerate(live):
        seek(server, step)
        assert np.array_equal(server.frame("run", "frame.png"), picture), shown[step][1]


def test_render_makes_a_film_of_every_frame(recorded, farglass, ffmpeg, tmp_path):
    result = farglass("render", "run", "-o", "run.mp4")
    assert result.returncode == 0, result.stderr
    command = [*ffmpeg, "-i", tmp_path / "run.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    film = np.frombuffer(subprocess.check_output(command), "u1").reshape(-1, 32, 48)
    assert film.mean((1, 2)) == pytest.approx(np.linspace(0, 255, 5), abs=3)


def test_render_takes_a_step_and_a_film_outlasts_a_change_of_size(
    recorded, package, render, farglass, ffmpeg, tmp_path
):
    assert render("run", "--set", "history.step=30")[0, 0] == 30
    with package.Stream("job", record=recorded) as view:
        view.show(np.zeros((100, 20, 3)))
    result = farglass("render", "run", "-o", "run.mp4")
    assert result.returncode == 0, result.stderr
    command = [*ffmpeg, "-i", tmp_path / "run.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    assert len(subprocess.check_output(command)) == 6 * 32 * 48


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ("-o 0.npy", [40]),
        ("-o 0.npy --frames 2", [10]),
        ("-o 0.npy --set history.back=1", [30]),
        ("-o %d.npy --set history.step=19", [20, 30, 40]),
        ("-o %d.npy --set history.back=3 --frames 2", [10, 20]),
    ],
)
def test_render_starts_at_the_chosen_frame(recorded, farglass, tmp_path, options, steps):
    result = farglass("render", "run", *options.split())
    assert result.returncode == 0 and "warning" not in result.stderr, result.stderr
    assert [np.load(path)[0, 0] for path in sorted(tmp_path.glob("*.npy"))] == steps


def test_render_says_that_it_leaves_boxes_out(farglass):
    for step, has_boxes in [(0, True), (1, False)]:
        result = farglass(
            "render", SAVED / "recording_1", "--set", f"history.step={step}", "-o", "x.png"
        )
        assert (result.returncode, "boxes" in result.stderr) == (0, has_boxes)


def test_a_long_text_replays_whole(host, package, serve, tmp_path):
    prompts = ["é" * 3000 + ending for ending in "ab"]
    with package.Stream("job", record=tmp_path / "run") as view:
        view.param("prompt", "")
        for prompt in prompts:
            view.set({"prompt": prompt})
            view.show(np.eye(2))
            view.flush()
    server = serve("run", "--socket", "other")
    for step in [1, 0, 1]:
        seek(server, step)
        assert server.json("api/streams/run/params")["prompt"] == prompts[step]


def test_damage_costs_only_what_it_touches(recorded, serve, tmp_path):
    frames = read_lines(recorded)
    np.save(tmp_path / "private.npy", np.ones((2, 2)))
    frames[1]["picture"]["file"] = "../private.npy"
    (recorded / frames[2]["picture"]["file"]).write_bytes(b"")
    plane = {"offset": 0, "pitch": 1000, "step": 0}
    frames[3]["picture"]["packing"] = {"kind": "mipi", "width": 8, "height": 99, "bits": 10}
    frames[3]["picture"]["packing"] |= {"chroma_shift": [0, 0], "planes": [plane]}
    lines = [json.dumps(frame, sort_keys=True) for frame in frames]
    (recorded / "frames.jsonl").write_text("\n".join([lines[0], "\0\0", *lines[1:], '{"step": 5']))
    with open(recorded / "curves.jsonl", "a") as file:
        file.write('{"name": "x", "step": [1, 2], "value": [1]}\n')
        file.write('{"value": [1.5, "inf"], "step": [1, 2], "name": "step"}\n')

    server = serve("run", "--socket", "other")
    for step, complaint in [
        (10, "in the recording's folder"),
        (20, "picture.npy"),
        (30, "packing"),
    ]:
        server.post("api/streams/run/params", {"history.step": step})
        assert complaint in server.get("api/streams/run/data.npy").json()["message"]
    assert [seek(server, step)[0, 0] for step in [0, 40]] == [0, 40]
    curves = server.json("api/streams/run/plots")
    assert list(curves) == ["loss", "step"] and curves["step"]["value"] == [1.5, "inf"]
    assert "lines that cannot be read, and are left out: 2" in server.log()


def test_a_later_version_is_refused(farglass, tmp_path):
    shutil.copytree(SAVED / "recording_1", tmp_path / "run")
    (tmp_path / "run/recording.json").write_text('{"format": "farglass-recording", "version": 2}')
    assert "version 2" in farglass("render", "run", "-o", "x.png").stderr


def test_layers_look_as_they_were_set_to(host, package, serve, tmp_path):
    with package.Stream("job", record=tmp_path / "run") as view:
        view.set({"b.visible": False, "camera.yaw": 12})
        view.points(np.eye(3), name="a")
        view.points(-np.eye(3), name="b")
    server = serve("run", "--socket", "other")
    server.frame("run")
    values = server.json("api/streams/run/params")
    assert (values["a.visible"], values["b.visible"], values["camera.yaw"]) == (True, False, 12)


def test_the_layers_of_one_step_make_one_picture(host, package, farglass, tmp_path):
    with package.Stream("job", record=tmp_path / "run") as view:
        for step in range(3):
            view.points(np.eye(3) + step, name="a")
            view.points(np.eye(3) - step, name="b")
        view.points(np.eye(3), name="b", step=2)
    amends = [frame.get("amends", False) for frame in read_lines(tmp_path / "run")]
    assert amends == [False, True] * 3 + [False]
    assert farglass("render", "run", "--size", "32x32", "-o", "%d.png").returncode == 0
    assert len(list(tmp_path.glob("*.png"))) == 4


async def test_a_recording_of_version_1_opens_whole(serve):
    """The first recorder wrote saved/recording_1, in two runs. It must never be made anew."""
    ramp = np.arange(48).reshape(6, 8)
    server = serve(SAVED / "recording_1", "--size", "64x48")
    assert server.json("api/streams/recording_1/plots") == {
        "loss": {"step": [0, 6], "value": [0.1, -1e300]},
        "val/µ": {"step": [0], "value": ["nan"]},
    }

    frames = {}

    async def show(step):
        frames[step] = await viewer.frame_of((await viewer.set({"history.step": step}))["revision"])
        return server.json("api/streams/recording_1/params")

    async with connect(server, "recording_1") as viewer:
        await viewer.next_frame()
        values = await show(0)
        assert np.array_equal(server.frame("recording_1", "data.npy"), ramp)
        wanted = {"lr": 0.5, "prompt": "a cat", "augment": True, "display.range": [0, 64]}
        assert (
            wanted | {"display.colormap": "magma", "data.missing": "5"}
        ).items() <= values.items()
        probe = await viewer.probe(0, 5)  # the origin is at the bottom
        assert (probe["value"], probe["index"]) == ([0], [0, 0])
        assert "road" in json.dumps(await viewer.probe(1, 5))
        assert all(text in json.dumps(frames[0].annotations) for text in ["car", "val 17"])

        await show(1)
        assert server.frame("recording_1").shape == (4, 8, 3)  # from NV12
        await show(2)
        assert server.json("api/streams/recording_1/plots")["data"]["value"] == [*ramp.ravel() / 2]
        for step in [6, 7]:
            values = await show(step)
            assert (values["lr"], values["prompt"]) == (0.25, "a dog")
            assert all(values[f"{name}.visible"] for name in ["hull", "points", "tracks", "smoke"])
        assert np.array_equal(server.frame("recording_1", "data.npy"), ramp)


@pytest.mark.skipif(BACKEND != "cuda", reason="it takes a GPU")
def test_tensors_on_the_gpu_are_charted_and_replayed(host, package, serve, tmp_path):
    torch = pytest.importorskip("torch")
    ramp = torch.arange(48, device="cuda", dtype=torch.bfloat16)
    with package.Stream("job", record=tmp_path / "run") as view:
        view.show(ramp.view(6, 8).T, labels=ramp.view(8, 6) > 9)
        view.show(ramp[::2])
        view.flush()
        assert host.json("api/streams/job/plots")["data"]["value"] == [*range(0, 48, 2)]
    server = serve("run", "--socket", "other")
    assert server.json("api/streams/run/plots")["data"]["value"] == [*range(0, 48, 2)]
    assert np.array_equal(seek(server, 0), np.arange(48).reshape(6, 8).T)

"""Recording: what is written, and what a kill, a second job or a bad disk do to it."""

import contextlib
import fcntl
import io
import json
import os
import resource
import signal

import numpy as np
import pytest
from client import connect
from processes import family, is_running
from recordings import (
    count_skipped,
    load_arrays,
    read_curves,
    read_frames,
    read_lines,
    read_pictures,
)


@contextlib.contextmanager
def stuck_disk(folder):
    """While the test holds a lease on one of its files, the recorder is stuck in open()."""
    folder.mkdir()
    handler = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with open(folder / "frames.jsonl", "w") as held:
        fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield
    signal.signal(signal.SIGIO, handler)


def test_numpy_alone_reads_all_that_was_shown(host, package, tmp_path):
    folder, rng = tmp_path / "runs" / "7", np.random.default_rng(1)
    arrays = [
        rng.random((3, 6, 8), "f4"),
        rng.integers(0, 2**63, (6, 8), "u8"),
        rng.random((8, 6)).T.astype(">f8"),
        (rng.random((6, 8)) * 1j).astype("c8"),
    ]
    mask, boxes = rng.integers(0, 3, (6, 8), "u1"), np.array([[1, 1, 4.5, 5]])
    with package.Stream("run", record=folder) as view:
        view.param("lr", 0.25, min=0, max=1)
        view.param("prompt", "a cat")
        for step, array in enumerate(arrays):
            overlays = {"labels": mask, "names": {1: "road"}, "boxes": boxes, "box_names": ["car"]}
            view.show(array, step=10 * step, caption=f"val {step}", **overlays)
            view.plot({"loss": 1 / (step + 1) if step else np.nan}, step=10 * step)
            view.flush()
            view.set({"lr": step / 4})

    header = json.loads((folder / "recording.json").read_text())
    assert header == {"format": "farglass-recording", "version": 1}
    frames = read_frames(folder)
    assert [frame["step"] for frame in frames] == [0, 10, 20, 30]
    assert [frame["params"] for frame in frames] == [
        {"lr": lr, "prompt": "a cat"} for lr in [0.25, 0, 0.25, 0.5]
    ]
    for step, (frame, array) in enumerate(zip(frames, arrays)):
        picture = frame["picture"]
        assert picture.dtype.name == array.dtype.name and np.array_equal(picture, array)
        assert np.array_equal(frame["labels"], mask)
        assert np.array_equal(frame["boxes"], boxes)
        info = {"names": {"1": "road"}, "box_names": ["car"], "caption": f"val {step}"}
        assert info.items() <= frame["info"].items()
    loss = {"step": [0, 10, 20, 30], "value": ["nan", 1 / 2, 1 / 3, 1 / 4]}
    assert read_curves(folder) == {"loss": loss}


def test_a_loop_that_never_flushes_loses_no_frame(host, package, tmp_path):
    with package.Stream("run", record=tmp_path / "run") as view:
        for step in range(300):
            view.show(np.full((4, 4), step))
    assert [picture[0, 0] for picture in read_pictures(tmp_path / "run")] == [*range(300)]


def test_a_layer_that_did_not_change_is_written_once(host, package, tmp_path):
    folder, vertices, faces = tmp_path / "run", np.eye(3), np.array([[0, 1, 2]])
    with package.Stream("run", record=folder) as view:
        view.mesh(vertices, faces, name="hull")
        for step in range(3):
            view.points(vertices + step, name="Hull")
            view.flush()
    layers = [frame["layers"] for frame in read_lines(folder)]
    assert len({layer["hull"]["arrays"]["positions"]["file"] for layer in layers}) == 1
    assert np.array_equal(load_arrays(folder, layers[-1]["hull"]["arrays"]["corners"]), faces)
    moved = [load_arrays(folder, layer["Hull"]["arrays"]["positions"]) for layer in layers[1:]]
    assert np.array_equal(moved, [vertices + step for step in range(3)])


def test_a_resumed_job_continues_and_overwrites_nothing(host, package, tmp_path):
    folder = tmp_path / "run"

    def job(values):
        with package.Stream("run", record=folder) as view:
            for value in values:
                view.show(np.full((2, 2), value))
                view.plot({"loss": value})

    job([1, 2])
    (folder / "00000002.picture.npy").write_bytes(b"left by a killed server")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for name in ["frames.jsonl", "curves.jsonl"]:
        with open(folder / name, "a") as file:
            file.write('{"step":[2')
    job([3])
    assert all(path.read_bytes().startswith(old) for path, old in before.items())
    assert [frame["step"] for frame in read_lines(folder)] == [0, 1, 2]
    assert [picture[0, 0] for picture in read_pictures(folder)] == [1, 2, 3]
    whole = {"loss": {"step": [0, 1, 2], "value": [1, 2, 3]}}
    assert read_curves(folder) == host.json("api/streams/run/plots") == whole


def test_kills_leave_whole_frames_and_nothing_is_written_twice(host, package, eventually, tmp_path):
    folder = tmp_path / "run"
    with package.Stream("run", record=folder) as view:
        for step in range(90):
            view.show(np.full((300, 300), step))
            view.plot({"loss": step})
            if step % 30 == 20:
                eventually(lambda: len(read_lines(folder)) > 10)
                renderer = family(host.process.pid)[1]
                os.kill(renderer, signal.SIGKILL)
                eventually(lambda renderer=renderer: not is_running(renderer))
                assert all(np.load(path).shape == (300, 300) for path in folder.glob("*.npy"))
                eventually(view.flush)
    steps = [frame["step"] for frame in read_lines(folder)]
    assert steps == sorted(set(steps)) and steps[:11] == [*range(11)] and steps[-1] == 89
    assert len(steps) + count_skipped(folder) == 90
    assert all((picture == step).all() for step, picture in zip(steps, read_pictures(folder)))
    assert read_curves(folder) == {"loss": {"step": [*range(90)], "value": [*range(90)]}}


def test_a_folder_that_cannot_be_used_is_refused_and_left_alone(host, package, tmp_path):
    files = {
        "frames.jsonl": ("someone else's\n", "is no recording"),
        "recording.json": ('{"format": "farglass-recording", "version": 2}', "version 2"),
    }
    for name, (text, complaint) in files.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / name).write_text(text)
        with pytest.raises(Exception, match=complaint):
            package.Stream("run", record=tmp_path / name)
        assert (tmp_path / name / name).read_text() == text
    first = package.Stream("first", record=tmp_path / "run")
    with first, pytest.raises(Exception, match="another stream is recording"):
        package.Stream("second", record=tmp_path / "run")


def test_a_full_disk_skips_counts_and_tells(host, package, capfd, serve, eventually, tmp_path):
    folder = tmp_path / "run"
    resource.prlimit(family(host.process.pid)[1], resource.RLIMIT_FSIZE, (100_000, 100_000))
    with package.Stream("run", record=folder) as view:
        for side in [4, 400, 400, 4, 400]:
            view.show(np.zeros((side, side), "u1"))
            view.flush()
    assert [(frame["step"], frame["skipped"]) for frame in read_lines(folder)] == [(0, 0), (3, 2)]
    assert len(list(folder.iterdir())) == 6 and count_skipped(folder) == 3
    assert "skipped 3 frames: cannot write an array" in capfd.readouterr().err
    assert "File too large" in host.log()
    replay = serve("run", "--socket", tmp_path / "other")
    eventually(lambda: "skipped while it was recorded: 3." in replay.log())


def test_frames_that_a_killed_server_had_queued_are_counted(
    host, package, capfd, eventually, tmp_path
):
    folder = tmp_path / "run"
    with stuck_disk(folder):
        view = package.Stream("run", record=folder)
        for step in range(10):
            view.show(np.full((2, 2), step))
            assert view.flush()
        host.json("api/streams/run/params", {"history.back": 1})  # so they have left the program
        assert host.frame("run")[0, 0] == 8 and view.flush()
        renderer = family(host.process.pid)[1]
        os.kill(renderer, signal.SIGKILL)
        eventually(lambda: not is_running(renderer))
    eventually(view.flush)
    view.close()
    lines, skipped = read_lines(folder), count_skipped(folder)
    assert lines[-1]["step"] == 9 and skipped == 10 - len(lines) > 1
    assert f"has skipped {skipped} frames" in capfd.readouterr().err


def test_a_program_that_finds_no_server_says_what_is_not_recorded(spawn, tmp_path):
    script = 'v = farglass.Stream("x", record="run")\nfor _ in range(5): v.show(np.ones((2, 2)))'
    said = spawn(script, FARGLASS_SOCKET=str(tmp_path / "nothing")).communicate()[1]
    assert said.count("only 0 of this run's 5 frames are known to be recorded") == 1


def test_a_program_that_records_replaces_a_server_that_has_gone(farglass, spawn, tmp_path):
    script = """
view = farglass.Stream("x", record="run")
for step in range(6):
    view.show(np.full((2, 2), step))
    if step == 2:
        print(view.flush(), flush=True), input()
"""
    program = spawn(script, FARGLASS_PORT="0", FARGLASS_IDLE_EXIT="30")
    assert program.stdout.readline() == "True\n" and farglass("stop").returncode == 0
    said = program.communicate("\n")[1]
    assert farglass("stop").returncode == 0 and "starting another server" in said
    assert [picture[0, 0] for picture in read_pictures(tmp_path / "run")] == [*range(6)]


async def test_a_disk_that_does_not_answer_holds_nothing_up(host, package, tmp_path):
    folder, picture = tmp_path / "run", np.zeros((4096, 4096), "u1")
    with stuck_disk(folder):
        view = package.Stream("run", record=folder)
        view.set({"history.depth": 1})
        for step in range(36):  # the queue has room for 31
            picture[0, 0] = step
            view.show(picture)
            assert view.flush()
        assert host.frame("run", "data.npy")[0, 0] == 35
        async with connect(host, "run") as viewer:
            stats = await viewer.message("stats")
        assert stats["recording"] == {"frames": 0, "skipped": 5}
        assert "faster than they can be written" in stats["notices"][-1]
        (folder / "curves.jsonl").mkdir()  # so that it gives up, and spares the test's disk
    view.close()


def test_the_flag_records_a_shader_that_nobody_watches(serve, eventually, tmp_path):
    shader = "void mainImage(out vec4 c, vec2 p) { c = vec4(float(iFrame) / 255., 0, 1, 1); }"
    (tmp_path / "count.frag").write_text(shader)
    server = serve("count.frag", "--size", "8x4", "--record", "run")
    eventually(lambda: len(read_lines(tmp_path / "run")) >= 5)
    assert server.stop() == 0
    pictures = read_pictures(tmp_path / "run")
    assert [picture[0, 0].tolist() for picture in pictures[:5]] == [
        [i, 0, 255, 255] for i in range(5)
    ]


def test_the_flag_records_all_of_a_pipe_that_is_faster_than_the_picture(
    serve, eventually, tmp_path
):
    os.mkfifo(tmp_path / "camera")
    server = serve("camera", "--raw", "2x2:gray", "--fps", "1", "--record", "run")
    server.json("api/streams/camera/params", {"time.paused": True})
    (tmp_path / "camera").write_bytes(np.arange(200, dtype="u1").repeat(4).tobytes())
    eventually(lambda: "ended after 200 frames" in server.log())
    assert server.stop() == 0
    frames = read_frames(tmp_path / "run")
    assert [(frame["step"], frame["picture"][0, 0]) for frame in frames] == [
        (n, n) for n in range(200)
    ]


def test_the_flag_records_all_of_a_programs_tight_loop(serve, package, monkeypatch, tmp_path):
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    serve("--record", "run")
    with package.Stream("run") as view:
        for step in range(300):
            view.show(np.full((4, 4), step))
    assert [picture[0, 0] for picture in read_pictures(tmp_path / "run")] == [*range(300)]


def test_the_flag_alone_records_the_first_stream_whatever_the_network_says(serve, tmp_path):
    server = serve("--record", "run")
    for stream, value in [("a", 1), ("b", 2), ("a", 3)]:
        file = io.BytesIO()
        np.save(file, np.full((2, 2), value))
        assert server.post(f"api/streams/{stream}/frame?record=x", file.getvalue()).status == 200
    assert server.post("api/streams/a/params", {"record": "x"}).status == 400
    assert server.stop() == 0
    assert [picture[0, 0] for picture in read_pictures(tmp_path / "run")] == [1, 3]
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["run"]
    assert "b is not recorded" in server.log()


def test_the_flag_keeps_to_its_stream_after_a_crash(serve, eventually, tmp_path):
    server = serve("--record", "run")

    def post(stream, value):
        file = io.BytesIO()
        np.save(file, np.full((2, 2), value))
        return server.post(f"api/streams/{stream}/frame", file.getvalue()).status == 200

    assert post("a", 1)
    eventually(lambda: read_lines(tmp_path / "run"))
    server.json("api/streams/a", method="DELETE")
    renderer = family(server.process.pid)[1]
    os.kill(renderer, signal.SIGKILL)
    eventually(lambda: not is_running(renderer))
    assert post("b", 2) and post("a", 3)
    assert server.stop() == 0
    assert [picture[0, 0] for picture in read_pictures(tmp_path / "run")] == [1, 3]


def test_the_flag_records_each_state_of_a_file_and_continues(serve, eventually, tmp_path):
    folder = tmp_path / "run"
    for values in [(1, 2), (3,)]:
        np.save(tmp_path / "field.npy", np.full((2, 2), values[0]))
        server = serve("field.npy", "--then", "blur", "--record", "run")
        for value in values:
            if value != values[0]:
                np.save(tmp_path / "field.npy", np.full((2, 2), value))
            eventually(lambda value=value: len(read_lines(folder)) == value)
        assert server.stop() == 0
    assert [frame["step"] for frame in read_lines(folder)] == [0, 1, 2]
    assert [picture[0, 0] for picture in read_pictures(folder)] == [1, 2, 3]

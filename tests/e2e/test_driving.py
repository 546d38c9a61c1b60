"""Programs that render for their viewer's camera, or capture its input."""

import math
import subprocess
import sys
import threading

import numpy as np
import pytest
from client import PATIENCE, connect
from conftest import ROOT
from numpy.testing import assert_allclose

PICTURE = np.zeros((50, 100, 3), "u1")


def at_rest(view):
    while (camera := view.camera(PATIENCE)).moving:
        pass
    return camera


def take_events(view, count):
    events = []
    while len(events) < count:
        events += view.events(PATIENCE) or pytest.fail(f"only {events}")
    return events


def project(camera, point):
    seen = np.array(camera.K) @ (np.linalg.inv(camera.c2w) @ [*point, 1])[:3]
    return seen[:2] / seen[2]


def test_the_camera_starts_where_the_program_says_in_opencvs_axes(host, package):
    with package.Stream("x") as view:
        view.look_at(eye=(0, 0, -5), target=(0, 0, 0), up=(0, -1, 0))
        camera = view.camera()
        assert camera.changed and not camera.moving and not view.camera().changed
        expected = np.eye(4)
        expected[2, 3] = -5
        assert_allclose(camera.c2w, expected, atol=1e-12)
        focal = 360 / math.tan(camera.fov / 2)
        assert_allclose(camera.K, [[focal, 0, 640], [0, focal, 360], [0, 0, 1]])
        assert (camera.width, camera.height, camera.aspect) == (*view.size, 16 / 9)

        eye, target, up = np.random.default_rng(1).normal(size=(3, 3)) + [[6e6], [6e6], [0]]
        view.look_at(eye, target, up)
        camera = view.camera()
        assert_allclose(np.array(camera.c2w)[:3, 3], eye, rtol=0, atol=1e-7)
        assert_allclose(project(camera, target), [640, 360], atol=1e-3)
        x, y = project(camera, target + 0.01 * up)
        assert abs(x - 640) < 1e-3 and y < 360
        for eye, up in [
            ((0, 0, 0), (0, 1, 0)),
            ((1, 0, math.nan), (0, 1, 0)),
            ((1, 0, 0), (0, 0, 0)),
        ]:
            with pytest.raises(ValueError, match="a camera needs"):
                view.look_at(eye, (0, 0, 0), up)


def test_a_rank_that_does_not_publish_gets_the_camera_that_a_server_gives(
    host, package, monkeypatch
):
    cameras = []
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        with package.Stream("x") as view:
            view.look_at((3, -2, 1), (0.5, 0, 0), (0.1, 0.2, 1))
            cameras.append(view.camera())
            assert not view.camera(0.01).changed
    assert_allclose(cameras[0].c2w, cameras[1].c2w, atol=1e-12)
    assert_allclose(cameras[0].K, cameras[1].K)


async def test_a_slow_renderer_gets_the_newest_pose_and_then_a_last_one_at_rest(host, package):
    with package.Stream("x") as view:
        view.look_at((0, 0, 2))
        view.show(PICTURE, camera=view.camera())
        async with connect(host, "x") as viewer:
            await viewer.set({"view.size": [300, 200]})
            for yaw in range(1, 91):
                revision = (await viewer.set({"camera.yaw": yaw}))["revision"]
            view.set({})  # its answer follows the last pose
            cameras = [view.camera()]
            while cameras[-1].moving:
                cameras.append(view.camera(PATIENCE))
            assert len(cameras) <= 2 and all(camera.changed for camera in cameras)
            assert_allclose(np.array(cameras[0].c2w)[:3, 3], [2, 0, 0], atol=1e-12)
            assert not view.camera().changed

            view.show(PICTURE + 1, camera=cameras[-1])  # smaller than it was asked for
            frame = await viewer.next_frame(
                lambda f: f.annotations["answers"]["revision"] == revision
            )
            assert_allclose(frame.annotations["camera"]["c2w"], np.ravel(cameras[0].c2w))
            assert view.size == (300, 200) and not view.camera().changed

            await viewer.set({"camera.fit": True})
            assert_allclose(np.array(at_rest(view).c2w)[:3, 3], [0, 0, 2], atol=1e-12)


async def test_a_picture_says_which_camera_it_answers(host, package):
    with package.Stream("x") as view:
        old = view.camera()
        view.show(PICTURE)
        async with connect(host, "x") as viewer:
            await viewer.next_frame()
            revision = (await viewer.set({"camera.yaw": 10}))["revision"]
            new = at_rest(view)
            for value, camera in [(1, old), (2, new)]:
                view.show(PICTURE + value, camera=camera, step=value)
                frame = await viewer.next_frame(
                    lambda f, v=value: f.annotations["moment"]["step"] == v
                )
                assert frame.revision >= revision
                assert (frame.annotations["answers"]["revision"] == revision) == (camera is new)


def test_a_snapshot_waits_for_the_full_picture_of_the_camera_that_was_set(host, package):
    def render():
        while not done.is_set():
            if (camera := view.camera(0.05)).changed:
                view.show(np.full((4, 4), -1 if camera.moving else camera.c2w[0][3]))

    done = threading.Event()
    with package.Stream("x") as view:
        view.look_at((0, 0, 2))
        view.show(np.zeros((4, 4)), camera=view.camera())
        assert view.flush()
        (renderer := threading.Thread(target=render)).start()
        try:
            for yaw, x in [(90, 2), (30, 1)]:
                host.json("api/streams/x/params", {"camera.yaw": yaw})
                assert_allclose(host.frame("x"), x)
        finally:
            done.set()
            renderer.join()


async def test_moving_the_camera_returns_from_a_stored_frame(host, package):
    with package.Stream("x") as view:
        for step in range(3):
            view.show(PICTURE + step, camera=view.camera(), step=step)
            assert view.flush()
        async with connect(host, "x") as viewer:
            await viewer.set({"history.step": 0})
            await viewer.next_frame(lambda frame: frame.annotations["moment"]["step"] == 0)
            await viewer.set({"camera.yaw": 10})
            view.show(PICTURE + 3, camera=at_rest(view), step=3)
            await viewer.next_frame(lambda frame: frame.annotations["moment"]["step"] == 3)


def test_the_camera_and_its_start_outlast_the_server(host, serve, package, eventually):
    with package.Stream("x") as view:
        view.look_at((0, 0, 2))
        view.show(PICTURE, camera=view.camera())
        host.json("api/streams/x/params", {"camera.yaw": 90})
        moved = at_rest(view)
        host.stop()
        host = serve("--idle-exit", "600")
        eventually(view.flush)
        assert host.json("api/streams/x/params")["camera.yaw"] == 90
        assert_allclose(view.camera().c2w, moved.c2w, atol=1e-12)
        host.json("api/streams/x/params", {"camera.fit": True})
        assert_allclose(np.array(at_rest(view).c2w)[:3, 3], [0, 0, 2], atol=1e-12)


async def test_a_program_that_captures_gets_every_kind_of_event(host, package):
    with package.Stream("x", capture=True) as view:
        view.show(PICTURE)
        async with connect(host, "x") as viewer:
            await viewer.next_frame()
            assert viewer.description["capture"]
            await viewer.set({"view.size": [300, 200]})
            assert take_events(view, 2) == [
                ("resize", 1280, 720, False),
                ("resize", 300, 200, False),
            ]
            for event in [
                {"event": "move", "x": 0.25, "y": 0.5, "dx": -3},
                {"event": "down", "x": 7, "y": -1, "button": 2, "modifiers": ["alt", "shift"]},
                {"event": "wheel", "dy": 120},
                {"event": "keydown", "key": "KeyW"},
                {"event": "keydown", "key": "KeyW"},
                {"event": "keyup", "key": "KeyQ"},
                {"event": "up", "button": 2},
                {"event": "keyup", "key": "KeyW"},
            ]:
                answer = await viewer.ask("input", **event)
            move, down, wheel, keydown, up, keyup = take_events(view, 6)
            assert (move, move.dx, move.button, move.key) == (
                ("move", 25, 25, False),
                -3,
                None,
                None,
            )
            assert (down.type, int(down.x), down.y, down.pressed) == ("down", 99, 0, True)
            assert repr(up).endswith("button=2)") and repr(keyup).endswith("key='KeyW')")
            assert (down.button, down.modifiers) == (2, {"shift", "alt"})
            assert (wheel.type, wheel.delta, up.type, up.pressed) == ("wheel", 120, "up", False)
            assert [(e.type, e.key) for e in (keydown, keyup)] == [
                ("keydown", "KeyW"),
                ("keyup", "KeyW"),
            ]
            view.show(PICTURE)
            answers = {"input": answer["number"]}
            await viewer.next_frame(lambda frame: frame.annotations.get("answers") == answers)


@pytest.mark.parametrize("ending", ["leaves", "hides", "server"])
async def test_what_is_held_is_released(host, package, ending):
    with package.Stream("x", capture=True) as view:
        take_events(view, 1)
        async with connect(host, "x") as viewer:
            await viewer.ask("input", event="down", button=1)
            await viewer.ask("input", event="keydown", key="Space")
            take_events(view, 2)
            if ending == "hides":
                await viewer.send("visibility", hidden=True)
            elif ending == "leaves":
                await viewer.socket.close()
            else:
                host.stop()
            released = [(event.type, event.button, event.key) for event in take_events(view, 2)]
            assert released == [("up", 1, None), ("keyup", None, "Space")]


async def test_a_release_outlasts_a_flood_of_moves(serve, package, monkeypatch, tmp_path):
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    host = serve("--idle-exit", "600", "--max-rate", "100000")
    with package.Stream("x", capture=True) as view:
        async with connect(host, "x") as viewer:
            await viewer.ask("input", event="keydown", key="KeyW")
            take_events(view, 2)
            await viewer.send("input", event="keyup", key="KeyW")
            for dx in range(5000):
                await viewer.send("input", event="move", dx=dx)
            await viewer.ask("ping")
            view.set({})  # whose answer follows the events
            events = view.events()
    assert events[0].type == "keyup" and [e.dx for e in events[1:]] == list(range(905, 5000))


async def test_input_is_refused_from_a_guest_and_where_nobody_captures(host, package):
    guest = host.json("api/access")["view_token"]
    with package.Stream("x", capture=True) as view, package.Stream("y"):
        async with connect(host, "x", token=guest) as viewer:
            assert (await viewer.ask("input", event="keydown", key="KeyA"))["code"] == "forbidden"
        async with connect(host, "y") as viewer:
            assert "captures" in (await viewer.ask("input", event="move"))["message"]
        async with connect(host, "x") as viewer:
            for event in [
                {"event": "resize"},
                {"event": "down", "button": 5},
                {"event": "move", "x": "1"},
                {"event": "keydown"},
                {"event": "keydown", "key": "K" * 32},
            ]:
                assert (await viewer.ask("input", **event))["code"] == "bad_request"
            await viewer.ask("input", event="keydown", key="KeyB")
            assert [event.key for event in take_events(view, 2)] == [None, "KeyB"]


async def test_the_pytorch_example_draws_for_the_camera(host, spawn, eventually):
    if subprocess.run([sys.executable, "-c", "import torch"], capture_output=True).returncode:
        pytest.skip("PyTorch is not installed")
    spawn([sys.executable, ROOT / "examples/publish/render.py"])
    eventually(lambda: host.json("api/streams"), 100)
    eventually(lambda: host.json("api/streams/render/params").get("data.layout") == "CHW", 100)
    host.json("api/streams/render/params", {"view.size": [96, 64]})
    before = host.frame("render", "frame.png").astype(int)
    host.json("api/streams/render/params", {"camera.yaw": -100})
    after = host.frame("render", "frame.png").astype(int)
    assert before.shape == after.shape == (64, 96, 3) and np.abs(after - before).mean() > 2

"""A program's run: its frames are stored, watched or not, and can be looked at again."""

import time

import numpy as np
import pytest
from client import connect
from files import assert_same, noise, npy


class Run:
    """A program's stream, and a user who steers it over HTTP."""

    def __init__(self, server, view):
        self.server, self.view = server, view

    def show(self, *arrays, **options):
        for array in arrays:
            self.view.show(array, **options)
            assert self.view.flush()

    def count(self, steps, shape=(8, 8)):
        """Each frame is filled with its step."""
        for step in steps:
            self.show(np.full(shape, step, "f4"), step=step)

    def set(self, **values):
        update = {name.replace("__", "."): value for name, value in values.items()}
        return self.server.json("api/streams/run/params", update)

    def look(self, **values):
        self.set(**values)
        return self.server.frame("run")

    def step(self, **values):
        """The step on show, which the picture and history.step agree on."""
        step = self.look(**values).flat[0]
        assert self.set()["history.step"] == step
        return int(step)

    def stored(self):
        """The steps of all stored frames."""
        seen = [self.set(history__back=10**6)]
        while seen[-1]["history.back"] > 0:
            seen.append(self.set(history__next=True))
        return [values["history.step"] for values in seen]


@pytest.fixture
def start(serve, package, monkeypatch, tmp_path):
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    views = []

    def begin(*arguments, server=None, **options):
        server = server or serve("--idle-exit", "600", *arguments)
        views.append(package.Stream("run", quiet=True, **options))
        return Run(server, views[-1])

    yield begin
    for view in views:
        view.close()


def test_every_flushed_frame_is_stored_while_nobody_watches(start):
    run = start()
    run.count(range(40))
    assert [run.step(history__back=back) for back in (1, 2, 15, 39, 0)] == [38, 37, 24, 0, 39]
    run.view.close()
    assert run.stored() == list(range(40))


def test_frames_that_are_not_flushed_are_stored_too(start):
    run, step = start(), 1
    run.count([0])
    while not 3 <= run.set(history__back=10**6)["history.back"] < step // 2:
        for _ in range(50):
            run.view.show(np.full((8, 8), step, "f4"), step=step)
            step += 1
    run.view.close()
    steps = run.stored()
    assert 3 <= len(steps) < step and steps == sorted(steps) and steps[-1] == step - 1
    assert run.step(history__step=steps[1]) == steps[1]


def test_a_step_is_one_frame_with_all_its_layers_and_shares_those_that_stay(start):
    run = start("--history-memory", "1M")
    run.view.points(noise("f4", 30000, 3), name="still", step=0)  # 360 kB
    for step in range(20):
        run.view.points(np.full((9, 3), step, "f4"), name="first", step=step)
        run.view.points(np.full((9, 3), -step, "f4"), name="second", step=step)
        assert run.view.flush()
    assert run.stored() == list(range(20))


async def test_an_old_frame_has_its_own_overlays(start):
    run = start()
    for step in range(3):
        labels = np.full((8, 8), step + 5, "u1")
        run.show(np.zeros((8, 8), "f4"), labels=labels, caption=f"epoch {step}")
    async with connect(run.server, "run") as viewer:
        frame = await viewer.frame_of((await viewer.set({"history.back": 1}))["revision"])
        assert frame.annotations["overlays"]["captions"] == [{"text": "epoch 1"}]
        assert (await viewer.probe(2, 2))["label"] == 6


def test_a_step_shows_the_nearest_stored_frame(start):
    run = start()
    run.count(range(100, 200, 10))
    wanted = [130, 134, 136, -5, 10**12]
    assert [run.step(history__step=step) for step in wanted] == [130, 130, 140, 100, 190]
    assert run.step(history__previous=True) == 180
    assert run.set(history__step=120)["history.back"] == 7


def test_older_frames_are_thinned_to_span_the_run(start):
    run = start("--history-memory", "1M")
    run.set(history__depth=6)
    run.count(range(200), shape=(100, 128))  # 51,200 bytes each, so 20 would fill it
    steps = run.stored()
    assert 17 <= len(steps) <= 20 and steps[0] == 0 and steps[-6:] == list(range(194, 200))
    assert np.diff(steps).max() <= 2 * 194 / (len(steps) - 7)


def test_by_default_the_memory_grows_to_hold_a_few_large_frames(serve):
    server = serve("--idle-exit", "600")
    for value in range(3):  # each is more than half of what POSTs start with on the CPU
        server.json("api/streams/run/frame", npy(np.full((1024, 2304), value, "f8")))
    server.json("api/streams/run/params", {"history.back": 2})
    assert not server.frame("run", "data.npy").any()


def test_a_frame_that_is_looked_at_holds_still(start):
    run = start("--history-memory", "1M")
    run.count(range(10), shape=(100, 128))
    assert run.step(history__back=2) == 7
    run.count(range(10, 13), shape=(100, 128))
    assert run.step() == 7 and run.set()["history.back"] == 5
    run.count(range(13, 100), shape=(100, 128))  # which would have pushed it out
    assert run.step(history__pin=True) == 7
    assert run.step(history__step=99) == 99
    run.count([100])
    assert run.step() == 99 and run.step(history__back=0) == 100


def test_holding_a_frame_never_holds_up_its_program(start):
    """The passes must not keep one of the program's few slots for each frame that they saw."""
    run = start()
    run.count(range(2))
    assert run.step() == 1
    run.count([2])
    assert run.step(history__step=1) == 1
    run.count(range(3, 9))
    assert run.step(display__exposure=1) == 1
    run.count(range(9, 15))
    assert run.stored() == list(range(15))


def test_frames_on_the_gpu_are_stored_exactly(start, backend):
    if backend != "cuda":
        pytest.skip("this needs the CUDA back end")
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    run = start()
    frames = [noise("f4", 3, 700 + i, 1500) + i for i in range(6)]  # several pieces of a download
    run.show(*map(cupy.asarray, frames))
    for step in 4, 0, 5, 2:
        run.set(history__step=step)
        assert_same(run.server.frame("run", "data.npy"), frames[step])


def test_an_old_frame_can_be_sliced_filtered_and_downloaded(start):
    run = start(then="blur")
    old, new = noise("f4", 2, 5, 24, 32)
    run.show(old, layout="ZHW")
    edits = [{"axis__z": 1, "blur__radius": 1}, {"axis__z": 3, "blur__radius": 4}]
    expected = [run.look(**edit) for edit in edits]
    run.show(new, layout="ZHW")
    run.set(history__back=1)
    for edit, picture in zip(edits, expected, strict=True):
        assert_same(run.look(**edit), picture)
    assert_same(run.server.frame("run", "frame.npy?pass=run"), old[3])
    assert_same(run.server.frame("run", "data.npy"), old)


def test_old_points_can_be_turned(start):
    run = start()
    old = np.random.default_rng(1).normal(size=(500, 3)).astype("f4")
    run.view.points(old)
    assert run.view.flush()
    expected = [run.look(camera__yaw=yaw) for yaw in (10, 80)]
    run.view.points(old[:100])
    assert run.view.flush()
    assert not np.array_equal(run.look(), expected[1])
    assert_same(run.look(history__back=1, camera__yaw=10), expected[0])
    assert_same(run.server.frame("run", "data.npy"), old)


def test_a_new_run_returns_to_the_present_and_pushes_the_last_one_out(start):
    first = start()
    first.count(range(100, 130))
    first.view.close()
    assert first.step(history__step=105) == 105
    second = start(server=first.server)
    second.count(range(3))
    assert second.step() == 2 and second.step(history__back=3) == 129
    assert second.step(history__step=129) == 2
    second.count(range(3, 20))
    second.step(history__back=0)
    second.count([20])
    assert second.stored() == list(range(21))


def test_a_resumed_job_keeps_the_frames_of_its_run(start):
    first = start()
    first.count(range(0, 26))
    first.view.close()
    second = start(server=first.server)
    second.count(range(20, 50))
    assert second.step(history__step=13) == 13
    assert second.stored() == [*range(0, 26), *range(20, 50)]


async def test_viewers_are_told_of_steps_times_and_the_limit(start):
    began = time.time()
    run = start("--history-memory", "1M")
    run.count(range(0, 10, 2))
    async with connect(run.server, "run") as viewer:

        def history():
            return (viewer.stats or {}).get("history", {})

        frame = await viewer.frame_of((await viewer.set({"history.step": 4}))["revision"])
        moment = frame.annotations["moment"]
        assert moment["step"] == 4 and moment["held"]
        assert began - 0.01 <= moment["time"] / 1000 <= time.time()
        run.count([10, 12])
        await viewer.until(lambda: history().get("steps") == list(range(0, 14, 2)))
        assert viewer.values["history.back"] == 4 and "bound_by" not in history()
        assert history()["times"][2] == moment["time"]
        run.count(range(13, 18), shape=(256, 256))
        await viewer.until(lambda: history().get("bound_by") == "memory")
        assert history()["bytes"] <= history()["most_bytes"] == 2**20
        run.count([18], shape=(512, 512))
        await viewer.until(lambda: history().get("bound_by") == "frame_size")
        assert viewer.frame.annotations["moment"] == moment

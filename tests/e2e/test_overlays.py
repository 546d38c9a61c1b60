"""Masks are painted over their picture, and boxes, marks and captions come with it."""

import base64
import contextlib

import numpy as np
import pytest
from client import connect
from conftest import BACKEND
from numpy.testing import assert_allclose, assert_array_equal
from test_arrays import grid, npy

RANDOM = np.random.default_rng(16)
GREY = 100
NAMES = {1: "road", 2: "<b>car</b>", 9: "sky"}


def patches(*shape, classes=4):
    """Squares of 8 pixels."""
    coarse = RANDOM.integers(0, classes, (*shape[:-2], shape[-2] // 8, shape[-1] // 8))
    return coarse.repeat(8, -1).repeat(8, -2)


def edges_of(mask):
    padded = np.pad(mask, 1, "edge")
    sides = [padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
    return (np.array(sides) != mask).any(0)


def shapes_of(frame, kind="boxes", name="shapes"):
    """Their coordinates, or None if the frame has none."""
    shapes = frame.annotations.get(name, {}).get(kind)
    numbers = shapes and np.frombuffer(base64.b64decode(shapes["xy"]), "<f4")
    return shapes and numbers.reshape(-1, 4 if kind == "boxes" else 2).tolist()


def captions_of(frame):
    return [caption["text"] for caption in frame.annotations["overlays"].get("captions", [])]


class Run:
    """A program's stream "x", and a viewer of it."""

    def __init__(self, server, stream, viewer, place):
        self.server, self.stream, self.viewer, self.place = server, stream, viewer, place

    async def show(self, image, **overlays):
        for name in {"labels", "boxes", "marks"} & set(overlays):
            value = overlays[name]
            is_list = isinstance(value, list)
            overlays[name] = list(map(self.place, value)) if is_list else self.place(value)
        self.stream.show(self.place(image), **overlays)
        self.stream.flush()
        self.server.frame("x")
        return await self.set({"view.zoom": 1})

    async def set(self, values):
        """The frame that shows them, once all its annotations have come."""
        await self.viewer.exact_picture((await self.viewer.set(values))["revision"])
        await self.viewer.until(lambda: not self.viewer.frame.deferred)
        return self.viewer.frame

    async def stats(self, has):
        await self.viewer.until(lambda: self.viewer.stats and has(self.viewer.stats))
        return self.viewer.stats

    def check_painted(self, mask, opacity=0.5):
        """A grey picture, with the colours that the colour map "labels" gives the same integers."""
        self.server.json("api/streams/reference/frame", npy(mask.astype("i8")))
        self.server.json("api/streams/reference/params", {"display.colormap": "labels"})
        colours = self.server.frame("reference", "frame.png")[..., :3]
        expected = GREY + (colours - float(GREY)) * opacity * (mask != 0)[..., None]
        assert_allclose(self.viewer.picture, expected, atol=1)
        assert_array_equal(self.server.frame("x", "frame.png")[..., :3], self.viewer.picture)


@pytest.fixture(params=["host", "device"] if BACKEND == "cuda" else ["host"])
def run(request, host, package):
    place = np.asarray
    if request.param == "device":
        torch = pytest.importorskip("torch")

        def place(array):
            return torch.as_tensor(array, device="cuda")

    @contextlib.asynccontextmanager
    async def start():
        with package.Stream("x") as stream:
            stream.show(np.zeros((8, 8)))
            stream.flush()
            async with connect(host, "x") as viewer:
                yield Run(host, stream, viewer, place)

    return start


def grey(*shape):
    return np.full(shape, GREY, "u1")


async def test_a_mask_is_filled_or_outlined_and_its_classes_can_be_hidden(run):
    mask = patches(48, 200)[:45, :197]
    async with run() as run:
        assert "labels.visible" not in run.viewer.values
        for dtype in "i8", "u1", "i4", "f4":
            await run.show(grey(3, 45, 197), labels=mask.astype(dtype))
            run.check_painted(mask)
        assert run.viewer.values["labels.visible"] and "boxes.visible" not in run.viewer.values
        await run.set({"labels.opacity": 0.8, "labels.hidden": "..1, 3"})
        run.check_painted(mask * (mask == 2), 0.8)
        await run.set({"labels.outline": True, "labels.hidden": ""})
        run.check_painted(mask * edges_of(mask), 1)
        await run.set({"labels.visible": False})
        run.check_painted(0 * mask)
        await run.set({"labels.visible": True, "labels.outline": False, "labels.zero": True})
        assert_allclose(run.viewer.picture[mask == 0], 0.2 * GREY, atol=1)
        await run.show(grey(45, 197, 4) | np.uint8([0, 0, 0, 255]))
        run.check_painted(0 * mask)
        for text in "road", "3..1", "1..2..3", "1-3", ",".join(map(str, range(65))):
            assert "labels.hidden" in (await run.viewer.set({"labels.hidden": text}))["message"]


async def test_the_legend_misses_no_class(run):
    large = np.zeros((2200, 2000), "u1")
    large[1001, 7], large[1002, 7] = 1, 2
    multiples = np.array([[5, 5 + 4093], [5 + 2 * 4093, 2**63 - 1]])
    many = np.random.default_rng(4).integers(0, 10**6, (200, 300))
    falling = np.arange(256, -1, -1).reshape(1, -1)
    async with run() as run:
        for mask in large, multiples, many, falling:
            labels = [int(label) for label in np.unique(mask) if label]
            await run.show(np.zeros(mask.shape, "u1"), labels=mask)

            def lists_them(stats, labels=labels):
                classes = stats.get("labels", {}).get("classes", [])
                return [int(listed["value"]) for listed in classes] == labels[:256]

            assert (await run.stats(lists_them))["labels"]["has_more"] == (len(labels) > 256)


async def test_the_legend_and_the_cursor_name_the_classes(run):
    mask = np.zeros((300, 400), "i8")
    mask[10:200, 10:200], mask[250, 333], mask[0, 0], mask[299, 399] = 1, 2, -100, 2**60 + 1
    async with run() as run:
        await run.show(grey(300, 400), labels=mask, names=NAMES)
        listed = (await run.stats(lambda stats: "labels" in stats))["labels"]["classes"]
        assert [(c["value"], c.get("name"), c.get("absent")) for c in listed] == [
            (-100, None, None),
            (1, "road", None),
            (2, "<b>car</b>", None),
            (9, "sky", True),
            (str(2**60 + 1), None, None),
        ]
        await run.set({"labels.opacity": 1})
        assert "#" + bytes(run.viewer.picture[50, 50]).hex() == listed[1]["colour"]
        for x, y, label, name in (50, 50, 1, "road"), (0, 0, -100, None), (5, 5, 0, None):
            answer = await run.viewer.probe(x, y)
            assert (answer["value"], answer["label"]) == ([GREY], label)
            assert answer.get("label_name") == name
        assert "label" not in await run.viewer.probe(400, 0)


async def test_overlays_follow_a_batch(run):
    masks = patches(4, 24, 32)
    boxes = [np.float32([[1, 2, 9, 8]] * count).reshape(-1, 4) for count in (1, 0, 0, 2)]
    async with run() as run:
        frame = await run.show(
            grey(4, 3, 24, 32),
            labels=masks,
            boxes=boxes,
            box_names=[["a"], [], [], ["b", "c"]],
            marks=np.float32([[[n, 3.5]] for n in range(4)]),
            caption=list("wxyz"),
        )
        run.check_painted(grid(list(masks)))
        assert shapes_of(frame) == [[1, 2, 9, 8], [33, 26, 41, 32], [33, 26, 41, 32]]
        assert frame.annotations["shapes"]["boxes"]["cells"] == [
            {"area": [0, 0, 32, 24], "count": 1},
            {"area": [32, 24, 32, 24], "count": 2},
        ]
        assert shapes_of(frame, "marks") == [[0, 3.5], [33, 3.5], [2, 27.5], [35, 27.5]]
        assert captions_of(frame) == list("wxyz")
        await run.set({"labels.outline": True})
        run.check_painted(grid([mask * edges_of(mask) for mask in masks]), 1)

        frame = await run.set({"labels.outline": False, "axis.n_mode": "slice", "axis.n": 3})
        run.check_painted(masks[3])
        assert shapes_of(frame) == [[1, 2, 9, 8]] * 2 and captions_of(frame) == ["z"]
        assert frame.annotations["shapes"]["boxes"]["names"] == ["b", "c"]
        frame = await run.set({"axis.n": 1, "marks.visible": False, "caption.visible": False})
        assert "shapes" not in frame.annotations and captions_of(frame) == []
        frame = await run.set({"axis.n_mode": "max", "boxes.names": False})
        run.check_painted(masks.max(0))
        assert len(shapes_of(frame)) == 3 and "names" not in frame.annotations["shapes"]["boxes"]


async def test_overlays_follow_slices_and_the_origin(run):
    masks = patches(5, 16, 24)
    box, mark = np.float32([[1, 2, 9, 8]]), np.int64([[3, 4]])
    async with run() as run:
        frame = await run.show(grey(5, 16, 24), layout="ZHW", labels=masks, boxes=box)
        run.check_painted(masks[2])
        assert shapes_of(frame) == box.tolist()
        frame = await run.set({"view.plane": "xz", "axis.z": 11})
        run.check_painted(masks[:, 11])
        assert shapes_of(frame) is None
        frame = await run.set({"view.plane": "volume"})
        without = await run.viewer.exact_picture()
        assert shapes_of(frame) is None
        await run.set({"labels.visible": False})
        assert_array_equal(run.viewer.picture, without)
        await run.set({"labels.visible": True})
        frame = await run.show(grey(16, 24), origin="lower", labels=masks[0], boxes=box, marks=mark)
        run.check_painted(masks[0, ::-1])
        assert shapes_of(frame) == [[1, 14, 9, 8]] and shapes_of(frame, "marks") == [[3.5, 11.5]]


async def test_each_frame_keeps_its_own_in_history_and_in_a_wipe(run):
    masks = patches(3, 16, 32)
    async with run() as run:
        for step, mask in enumerate(masks):
            box = np.float32([[step, 0, 9, 9], [np.nan, 0, 1, 1]])
            await run.show(grey(16, 32), step=10 + step, labels=mask, boxes=box, caption=f"{step}")
        await run.show(grey(16, 32), step=13)
        assert not {"shapes", "overlays"} & set(run.viewer.frame.annotations)
        for step in 1, 0:
            frame = await run.set({"history.step": 10 + step})
            run.check_painted(masks[step])
            assert shapes_of(frame) == [[step, 0, 9, 9]] and captions_of(frame) == [f"{step}"]
        await run.set({"history.pin": True})
        frame = await run.set({"history.step": 12, "history.compare": "wipe"})
        run.check_painted(np.hstack([masks[0, :, :16], masks[2, :, 16:]]))
        assert shapes_of(frame, name="pinned_shapes") == [[0, 0, 9, 9]]
        assert shapes_of(frame) == [[2, 0, 9, 9]]
        for x, mask in (3, masks[0]), (28, masks[2]):
            assert (await run.viewer.probe(x, 5))["label"] == mask[5, x]


async def test_ten_thousand_boxes_are_sent_once(run):
    boxes = RANDOM.uniform(0, 64, (10_000, 4)).astype("f4")
    async with run() as run:
        frame = await run.show(grey(64, 64), boxes=boxes, box_names=["car 0.93"] * len(boxes))
        assert shapes_of(frame) == boxes.tolist()
        await run.viewer.set({"view.zoom": 2})
        frame = await run.viewer.next_frame()
        assert frame.size < 10_000 and len(shapes_of(frame)) == len(boxes)


async def test_overlays_that_another_layout_cannot_place_are_explained(run):
    async with run() as run:
        boxes = np.ones((5, 1, 4), "f4")
        await run.show(grey(5, 16, 24), labels=patches(16, 24)[None].repeat(5, 0), boxes=boxes)
        frame = await run.set({"data.layout": "HWN"})
        assert shapes_of(frame) is None
        stats = await run.stats(lambda stats: "overlays" in stats)
        assert "for 5 pictures" in stats["overlays"]["warning"]


async def test_a_recording_is_replayed_with_its_overlays(host, package, serve, tmp_path):
    masks = patches(2, 16, 32)
    with package.Stream("x", record=tmp_path / "x") as stream:
        for step, mask in enumerate(masks):
            stream.show(grey(16, 32), labels=mask, boxes=[[step, 0, 9, 9]], caption=f"{step}")
            stream.flush()
    server = serve(tmp_path / "x", "--socket", tmp_path / "other")
    async with connect(server, "x") as viewer:
        run = Run(server, None, viewer, None)
        for step in 0, 1:
            frame = await run.set({"history.step": step})
            run.check_painted(masks[step])
            assert shapes_of(frame) == [[step, 0, 9, 9]] and captions_of(frame) == [f"{step}"]

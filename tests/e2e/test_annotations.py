"""The JSON that describes a picture comes in that picture's frames."""

import base64

import numpy as np
import pytest
from client import HEADER, connect
from throttle import throttled


def show(view, step, box_count=1):
    """The picture's value and the boxes' left edges are the step."""
    boxes = np.tile(np.float32([step, 0, 60, 40]), (box_count, 1))
    view.show(np.full((48, 64, 3), step, "u1"), step=step, boxes=boxes)


def left_edges(frame):
    return np.frombuffer(base64.b64decode(frame.annotations["shapes"]["boxes"]["xy"]), "<f4")[::4]


def is_of(step):
    return lambda frame: frame.annotations["moment"]["step"] == step


@pytest.mark.parametrize("codec", ["jpeg", "png", "h264"])
async def test_boxes_come_with_their_picture_and_only_once(host, package, codec):
    with package.Stream("x") as view:
        show(view, 0)
        async with connect(host, "x", [codec]) as viewer:
            for step in [10, 30]:
                show(view, step, 2000)
                frame = await viewer.next_frame(is_of(step))
                assert frame.parts and left_edges(frame).tolist() == [step] * 2000
            frame = await viewer.frame_of((await viewer.set({"view.zoom": 2}))["revision"])
            assert left_edges(frame)[0] == 30 and frame.size < 2000 * 16

            await viewer.send("hello", codecs=[codec], annotations=True)
            assert (await viewer.next_frame(lambda frame: frame.is_whole)).size > 2000 * 16
            view.show(np.full((48, 64, 3), 30, "u1"), step=31)  # in which no pixel changes
            assert "shapes" not in (await viewer.next_frame(is_of(31))).annotations


async def test_a_client_that_does_not_ask_gets_none(host, package):
    with package.Stream("x") as view:
        show(view, 1)
        async with connect(host, "x", annotations=False) as viewer:
            frame = await viewer.next_frame()
            assert frame.size == HEADER.size + sum(12 + len(part.data) for part in frame.parts)


async def test_on_a_slow_link_pictures_go_ahead_of_many_boxes(host, package):
    noise = np.random.default_rng(1).integers(0, 256, (200, 300, 3), "u1")
    with package.Stream("x") as view:
        view.show(noise)
        async with throttled(host, 2, 0.03) as link, connect(link, "x", ["jpeg"]) as viewer:
            while not (viewer.stats and viewer.stats["bandwidth"]):
                view.show(noise := np.roll(noise, 1, 1))
                await viewer.next_frame()
            for step in range(1, 6):
                show(view, step, 10_000)
                frame = await viewer.next_frame(is_of(step))
                assert frame.parts and frame.size < 10_000 and frame.deferred == ["shapes"]
            frame = await viewer.next_frame(lambda frame: not frame.deferred)
            assert left_edges(frame).tolist() == [5] * 10_000

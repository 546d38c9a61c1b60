"""What a program and its viewers do to each other: parameters, the pointer, and pausing."""

import asyncio
import enum

import numpy as np
import pytest
from client import connect
from numpy.testing import assert_array_equal

FIELD = np.random.default_rng(4).normal(size=(23, 37)).astype("f4")
PARAMS = "api/streams/x/params"


@pytest.fixture
def view(host, package):
    with package.Stream("x") as stream:
        yield stream


async def described(host):
    async with connect(host, "x") as viewer:
        return {param["name"]: param for param in viewer.description["params"]}


async def test_the_kind_of_control_follows_what_was_given(host, view):
    expected = {
        view.param("flag", np.True_): True,
        view.param("count", np.int64(3), np.int32(0), 9): 3,
        view.param("rate", np.array(0.5)): 0.5,
        view.param("limited", min=0, max=1): 0.0,
        view.param("size", 32, options=np.array([16, 32, 64])): np.int64(32),
        view.param("step", 0.2, options=np.array([0.1, 0.2], "f4")): np.float32(0.2),
        view.param("mode", options=iter("ab")): "a",
    }
    for param, value in expected.items():
        assert param.value == value and type(param.value) is type(value)
    params = await described(host)
    kinds = [params[name]["type"] for name in ["flag", "count", "rate", "limited", "size"]]
    assert kinds == ["bool", "int", "float", "float", "enum"]
    assert params["step"]["options"] == ["0.1", "0.2"]


def test_what_cannot_be_a_control_is_refused(view):
    for arguments, options, cause in [
        (("seed", 2**53 + 1), {}, r"2\^53"),
        (("size", 8), {"options": [16, 32]}, "not among"),
        (("size", 1), {"options": [1, "1"]}, "print differently"),
        (("size",), {"options": []}, "give options"),
        (("display.gamma", 1.0), {}, "no dot"),
    ]:
        with pytest.raises(ValueError, match=cause):
            view.param(*arguments, **options)


def test_a_choice_is_set_by_its_option(view):
    Mode = enum.Enum("Mode", "FAST EXACT")
    size, mode = view.param("bs", 16, options=[16, 32, 64]), view.param("mode", options=Mode)
    for given, value in [(64, 64), (np.int64(32), 32), (16.0, 16), ("64", 64)]:
        view.set({"bs": given, "mode": Mode.EXACT})
        assert (size.value, mode.value) == (value, Mode.EXACT)
    with pytest.raises(ValueError, match="one of 16, 32, 64"):
        view.set({"bs": 48})


def test_parameters_are_steered_and_found_again(host, package, view, eventually):
    def declare(stream):
        return [
            stream.param("rate", 0.5, min=0, max=1),
            stream.param("count", 3, min=1, max=9),
            stream.param("on", False),
            stream.param("size", 64, options=[32, 64, 128]),
        ]

    params, button = declare(view), view.param("go")
    assert [param.value for param in params] == [0.5, 3, False, 64]
    host.json(PARAMS, {"go": True})
    host.json(PARAMS, {"rate": 7, "count": 5, "on": True, "size": "128", "go": True})
    eventually(lambda: [param.value for param in params] == [1, 5, True, 128])
    assert [button.value for _ in range(3)] == [True, True, False]
    view.close()
    with package.Stream("x") as again:
        assert [param.value for param in declare(again)] == [1, 5, True, 128]
        assert not again.param("go").value


async def test_no_pointer_event_is_lost(host, view, eventually):
    view.show(FIELD)
    assert not view.wanted
    async with connect(host, "x") as viewer:
        for i in range(1000):
            await viewer.send("set", params={"input.pointer": [i, 2], "input.pressed": i < 999})
        await viewer.set({})
        events = []
        eventually(lambda: events.extend(view.events()) or len(events) == 1000)
        eventually(lambda: view.wanted)
    assert [event.x for event in events] == list(range(1000))
    assert [event.type for event in events] == ["down", *["move"] * 998, "up"]


async def test_step_blocks_while_paused(host, view, eventually):
    host.json(PARAMS, {"time.paused": True})
    eventually(lambda: view.paused)
    for release in [{"time.step": True}, {"time.paused": False}]:
        step = asyncio.create_task(asyncio.to_thread(view.step))
        assert not (await asyncio.wait([step], timeout=0.3))[0]
        host.json(PARAMS, release)
        await step


def test_pausing_holds_the_picture_of_a_program_that_runs_on(host, view):
    def shown(x):
        view.show(x)
        assert view.flush()
        return host.frame("x")

    shown(FIELD)
    host.json(PARAMS, {"time.paused": True})
    assert_array_equal(shown(FIELD + 1), FIELD)
    host.json(PARAMS, {"time.paused": False})
    assert_array_equal(host.frame("x"), FIELD + 1)


def test_a_drag_ends_when_the_server_goes(host, view, eventually):
    view.show(FIELD)
    assert view.flush() and host.frame("x").any()
    host.json(PARAMS, {"input.pointer": [3, 4], "input.pressed": True})
    assert eventually(view.events) == [("down", 3, 4, True)]
    host.stop()
    assert eventually(view.events) == [("up", 3, 4, False)]


def test_a_pause_holds_while_the_server_restarts(host, serve, view, eventually):
    host.json(PARAMS, {"time.paused": True})
    eventually(lambda: view.paused)
    address = view.url
    host.stop()
    eventually(lambda: view.show(FIELD) or not view.flush())
    assert view.paused
    server = serve("--idle-exit", "600")
    eventually(lambda: view.url != address)
    assert view.flush() and view.paused and server.json(PARAMS)["time.paused"]
    server.json(PARAMS, {"time.paused": False})
    view.step()

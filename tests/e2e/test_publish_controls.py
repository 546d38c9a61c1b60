"""What a program and its viewers do to each other: parameters, the pointer, and pausing."""

import enum
import threading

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
        view.param("seed", 3_000_000_000): 3_000_000_000,
        view.param("rate", np.array(0.5)): 0.5,
        view.param("limited", min=0, max=1): 0.0,
        view.param("size", 32, options=np.array([16, 32, 64])): np.int64(32),
        view.param("step", 0.2, options=np.array([0.1, 0.2], "f4")): np.float32(0.2),
        view.param("mode", options=iter("ab")): "a",
    }
    for param, value in expected.items():
        assert param.value == value and type(param.value) is type(value)
    params = await described(host)
    assert sum(param.get("of_program", False) for param in params.values()) == len(expected)
    kinds = [params[name]["type"] for name in ["flag", "count", "rate", "limited", "size"]]
    assert kinds == ["bool", "int", "float", "float", "enum"]
    assert params["step"]["options"] == ["0.1", "0.2"]


def test_what_cannot_be_a_control_is_refused(view):
    for arguments, options, cause in [
        (("seed", 2**53 + 1), {}, r"2\^53"),
        (("size", 8), {"options": [16, 32]}, "not among"),
        (("size", 1), {"options": [1, "1"]}, "print differently"),
        (("size",), {"options": []}, "give options"),
        (("display.gamma", 1.0), {}, "A-Z"),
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
    view.show(np.zeros((3, 1000)))
    assert view.flush() and not view.wanted
    async with connect(host, "x") as viewer:
        for i in range(1000):
            await viewer.send("set", params={"input.pointer": [i, 2], "input.pressed": i < 999})
        await viewer.set({})
        events = []
        eventually(lambda: events.extend(view.events()) or len(events) == 1000)
        eventually(lambda: view.wanted)
    assert [event.x for event in events] == list(range(1000))
    assert [event.type for event in events] == ["down", *["move"] * 998, "up"]


def test_step_blocks_while_paused(host, view, eventually):
    host.json(PARAMS, {"time.paused": True})
    eventually(lambda: view.paused)
    returns = []  # whether it was paused after each

    def loop():
        while all(returns) and len(returns) < 9:
            view.step()
            returns.append(view.paused)

    program = threading.Thread(target=loop, daemon=True)
    program.start()
    for count in range(1, 4):
        host.json(PARAMS, {"time.step": True})
        eventually(lambda count=count: len(returns) >= count)
    host.json(PARAMS, {"time.paused": False})
    program.join()
    assert returns == [True, True, True, False]


def test_the_camera_moves_during_a_pause(host, view):
    view.look_at((0, 0, 2))
    view.show(FIELD, camera=view.camera())
    assert view.flush()
    host.json(PARAMS, {"time.paused": True})
    host.json(PARAMS, {"camera.yaw": 90})
    while (camera := view.camera(timeout=None)).moving or camera.c2w[0][3] < 1:
        pass
    for picture in FIELD + 1, FIELD + 2:  # only the first is drawn for the move
        view.show(picture, camera=camera)
        assert view.flush()
        assert_array_equal(host.frame("x"), FIELD + 1)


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


def drag(host, view, eventually, *places):
    """The events of a drag through `places`, which is followed by a click at (0.5, 0.5)."""
    for place in places:
        host.json(PARAMS, {"input.pointer": place, "input.pressed": True})
    host.json(PARAMS, {"input.pressed": False})
    for is_pressed in True, False:
        host.json(PARAMS, {"input.pointer": [0.5, 0.5], "input.pressed": is_pressed})
    events = []
    is_over = lambda: events and events[-1].type == "up" and events[-1].x < 1  # noqa: E731
    eventually(lambda: events.extend(view.events()) or is_over())
    return [(event.type, int(event.x), int(event.y)) for event in events[:-2]]


def test_pointer_events_lie_inside_the_array(host, view, eventually):
    view.show(FIELD)
    assert view.flush()
    assert drag(host, view, eventually, [5, -14.4], [5, 5]) == []
    assert drag(host, view, eventually, [5, 6], [-9, 23], [1e30, -1]) == [
        ("down", 5, 6),
        ("move", 0, 22),
        ("move", 36, 0),
        ("up", 36, 0),
    ]


def test_pointer_events_are_indices_whatever_is_drawn(host, package, eventually, tmp_path):
    (tmp_path / "larger.cu").write_text(
        '/*{"SIZE": [74, 46], "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}*/\n'
        "__device__ float4 pixel(int x, int y) { return IMG_PIXEL(inputImage, x / 2, y / 2); }"
    )
    with package.Stream("x", then=tmp_path / "larger.cu") as view:
        view.show(FIELD, origin="lower")
        assert view.flush() and host.frame("x").shape[:2] == (46, 74)
        assert drag(host, view, eventually, [73, 1]) == [("down", 36, 22), ("up", 36, 22)]


def test_pointer_events_fit_an_array_that_has_shrunk(host, view, eventually):
    view.show(FIELD)
    assert view.flush()
    host.json(PARAMS, {"input.pointer": [30, 20], "input.pressed": True})
    view.show(FIELD[:4, :8])
    assert eventually(view.events) == [("down", 7, 3, True)]


def test_a_click_on_an_earlier_runs_picture_is_no_event(host, package, view):
    view.show(FIELD)
    view.close()
    with package.Stream("x") as again:
        for is_pressed in True, False:
            host.json(PARAMS, {"input.pointer": [30, 20], "input.pressed": is_pressed})
        again.set({})
        assert again.events() == []


def test_a_pause_ends_with_its_run(host, package, view, eventually):
    host.json(PARAMS, {"time.paused": True})
    eventually(lambda: view.paused)
    view.close()
    with package.Stream("x") as again:
        again.set({})
        assert not again.paused and not host.json(PARAMS)["time.paused"]


def test_an_earlier_value_wins_only_if_a_viewer_set_it_under_the_same_default(
    host, package, view, capfd
):
    for name in "kept", "redeclared", "own", "untouched", "dropped":
        view.param(name, 1.0)
    host.json(PARAMS, {"kept": 0.7, "redeclared": 5, "dropped": 5})
    view.set({"own": 5})
    view.close()
    capfd.readouterr()
    with package.Stream("x", quiet=True) as again:
        defaults = {"kept": 1.0, "redeclared": 2.0, "own": 1.0, "untouched": 2.0}
        assert [again.param(*each).value for each in defaults.items()] == [0.7, 2, 1, 2]
        assert "dropped" not in host.json(PARAMS)
    [line] = capfd.readouterr().err.splitlines()
    assert "kept is 0.7" in line and "earlier run" in line


def test_an_earlier_set_never_beats_this_range(host, package, view):
    view.show(FIELD)
    view.set({"display.range": [-50, 50]})
    view.close()
    with package.Stream("x") as again:
        again.show(np.array([[0.0, 1]]), range=(0, 1))
        again.set({"display.colormap": "gray"})
    assert host.frame("x", "frame.png")[0, :, 0].tolist() == [0, 255]


def test_a_viewers_range_and_layout_stay_until_the_program_gives_others(host, package, capfd):
    def run(**look):
        with package.Stream("x", quiet=True) as view:
            view.show(np.ones((5, 6, 7)), **look)
        params = host.json(PARAMS)
        return params["display.range"], params["data.layout"], capfd.readouterr().err

    run(range=(0, 1), layout="ZHW")
    host.json(PARAMS, {"display.range": [0, 5], "data.layout": "HWT"})
    *values, said = run(range=(0, 1), layout="ZHW")
    assert values == [[0, 5], "HWT"]
    assert "display.range is [0, 5]" in said and 'data.layout is "HWT"' in said
    assert run(range=(0, 9), layout="THW") == ([0, 9], "THW", "")


def test_a_default_that_changes_in_mid_run_leaves_the_viewers_value(host, view, eventually):
    rate = view.param("rate", 0.5)
    host.json(PARAMS, {"rate": 3})
    eventually(lambda: rate.value == 3)
    assert view.param("rate", 0.25).value == 3


def test_a_run_is_waiting_and_then_live_however_soon_it_follows_another(host, package):
    def state():
        return host.json("api/streams")[0]["state"]

    for _ in range(5):
        with package.Stream("x", quiet=True) as view:
            assert state() == "waiting"
            view.show(FIELD)
            assert view.flush() and state() == "live"

"""The layers that a program sends. How they are drawn is tested with the 3-D world."""

import os
import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from processes import family, is_running
from recordings import read_frames, read_lines

RANDOM = np.random.default_rng(11)
XYZ = RANDOM.random((6, 3))
FACES = np.array([[0, 1, 2], [3, 4, 5]], "i2")
DENSITY = RANDOM.random((3, 4, 5), "f4")


@pytest.fixture
def view(host, package, tmp_path):
    with package.Stream("x", record=tmp_path / "run") as stream:
        yield stream


def test_each_call_replaces_only_its_own_layer(view, tmp_path):
    view.mesh(XYZ, FACES, name="hull")
    view.volume(DENSITY[None], spacing=(3, 2, 1), origin=(30, 20, 10), name="smoke")
    view.points(XYZ)
    view.points(XYZ + 1)
    view.remove("hull")
    view.remove("never-there")
    view.close()
    frames, lines = read_frames(tmp_path / "run"), read_lines(tmp_path / "run")
    assert [" ".join(frame["layers"]) for frame in frames] == [
        "hull", "hull smoke", "hull smoke points", "hull smoke points", "smoke points",
    ]  # fmt: skip
    assert [frame["step"] for frame in frames] == [0, 0, 0, 1, 1]
    hull, smoke, points = frames[3]["layers"].values()
    assert_array_equal(hull["arrays"]["positions"], XYZ)
    assert any(np.array_equal(array, FACES) for array in hull["arrays"].values())
    assert_array_equal(smoke["arrays"]["values"], DENSITY)
    assert smoke["info"] == {"origin": [10, 20, 30]}
    assert_array_equal(points["arrays"]["positions"], XYZ + 1)
    assert lines[1]["layers"]["smoke"] == lines[4]["layers"]["smoke"], "it came only once"


def test_any_array_of_a_layer_can_be_downloaded(host, view):
    view.volume(DENSITY, name="smoke")
    assert view.flush()
    assert_array_equal(host.frame("x", "data.npy"), DENSITY)
    view.mesh(XYZ, FACES, name="hull")
    view.points(XYZ + 1, color=XYZ[:, 0])
    assert view.flush()
    for query, array in [
        ("", XYZ),
        ("layer=smoke", DENSITY),
        ("layer=points", XYZ + 1),
        ("layer=points&part=vertex.value", XYZ[:, 0]),
        ("layer=hull&part=corners", FACES),
    ]:
        assert_array_equal(host.frame("x", f"data.npy?{query}").squeeze(), array)
    for query, cause in [("layer=gone", "no layer"), ("part=x", "parts: positions corners")]:
        response = host.get(f"api/streams/x/data.npy?{query}")
        assert response.status == 404 and cause in response.body.decode()


def test_colours_are_for_vertices_faces_ends_or_all(view, tmp_path):
    ends = XYZ.reshape(2, 3, 3).transpose(1, 0, 2)  # as np.stack([starts, stops]) leaves them
    calls = [
        (lambda: view.points(XYZ, XYZ[:, 0]), XYZ[:, 0]),
        (lambda: view.points(XYZ[:3], (1, 0, 0)), [[1.0, 0, 0]] * 3),
        (lambda: view.points(XYZ, "#ff0033"), [[1, 0, 0.2]] * 6),
        (lambda: view.points(XYZ, np.array([9, 8, 7], "u1")), [[9, 8, 7]] * 6),
        (lambda: view.mesh(XYZ, FACES, XYZ[:2], name="points"), XYZ[:2]),
        (lambda: view.lines(ends, [5.0, 6, 7], name="points"), [5, 6, 7]),
        (lambda: view.lines(ends, ends, name="points"), ends.reshape(6, 3)),
    ]
    for call, _ in calls:
        call()
    view.close()
    for frame, (_, expected) in zip(read_frames(tmp_path / "run"), calls, strict=True):
        arrays = frame["layers"]["points"]["arrays"]
        (colours,) = (arrays[name] for name in arrays if name.endswith(("color", "value")))
        assert_array_equal(colours, expected)
    assert_array_equal(arrays["positions"], ends.reshape(6, 3))


def test_a_picture_stays_beside_layers_only_if_it_has_a_depth(view, tmp_path):
    view.show(DENSITY[0])
    view.points(XYZ)
    view.show(DENSITY[0], depth=DENSITY[1])
    view.points(XYZ)
    view.close()
    frames = read_frames(tmp_path / "run")
    assert ["picture" in frame for frame in frames] == [True, False, True, True]
    assert_array_equal(frames[-1]["depth"], DENSITY[1])


def test_show_takes_n_by_3_for_points_until_the_next_picture(view, tmp_path, capfd):
    cloud = RANDOM.random((70000, 3), "f4")
    view.show(cloud)
    view.show(cloud[:100], layout="HW")
    view.close()
    first, second = read_frames(tmp_path / "run")
    assert_array_equal(first["layers"]["points"]["arrays"]["positions"], cloud)
    assert "picture" not in first and "layers" not in second
    assert capfd.readouterr().err.count("shown as points") == 1


def test_an_empty_layer_is_removed_with_a_notice(view, tmp_path, capfd):
    view.points(XYZ, name="sparks")
    view.points(XYZ[:0], XYZ[:0], name="sparks")
    view.points([], name="sparks")
    view.close()
    assert ["layers" in frame for frame in read_frames(tmp_path / "run")] == [True, False]
    assert capfd.readouterr().err.count('"sparks" is empty') == 1


def test_a_bad_layer_is_refused_with_its_shape(view):
    for call, cause in [
        (lambda: view.mesh(XYZ, FACES.astype("f4")), r"faces of shape \(2, 3\).*float32.*integers"),
        (lambda: view.mesh(XYZ, FACES[:, :2]), r"\(2, 2\).*M x 3"),
        (lambda: view.mesh(XYZ, FACES, XYZ[:4]), r"\(4, 3\).*N is 6, or the number of faces"),
        (lambda: view.lines(XYZ), r"\(6, 3\).*N x 2 x 3"),
        (lambda: view.points(XYZ * 1j), "real"),
        (lambda: view.volume(DENSITY[0]), r"\(4, 5\).*Z x Y x X"),
        (lambda: view.volume(DENSITY, spacing=(1, 0, 1)), r"above zero, not \(1, 0, 1\)"),
        (lambda: view.volume(DENSITY, spacing=0), "above zero"),
        (lambda: view.points(XYZ, "red"), "color must be .*'red'"),
        (lambda: view.volume(DENSITY, spacing=(1, 1)), "three numbers"),
        (lambda: view.volume(DENSITY, origin=(0, np.nan, 0)), "finite"),
        (lambda: view.points(XYZ, name="a.b"), "A-Z a-z"),
        (lambda: view.points(XYZ, name="camera"), r"camera\.\* are taken"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    for number in range(64):
        view.points(XYZ, name=f"n{number}")
    with pytest.raises(ValueError, match="at most 64 layers"):
        view.points(XYZ)
    view.remove("n0")
    view.points(XYZ)
    assert view.flush()


def test_layers_outlast_the_server_and_then_the_program(host, package, eventually):
    def crash():
        renderer = family(host.process.pid)[1]
        os.kill(renderer, signal.SIGKILL)
        eventually(lambda: not is_running(renderer))

    def layers():
        answer = host.get("api/streams/x/params")
        names = answer.json() if answer.status == 200 else ()
        return {name.split(".")[0] for name in names} & {"hull", "smoke", "gone", "late"}

    with package.Stream("x") as view:
        view.mesh(XYZ, FACES, name="hull")
        view.volume(DENSITY, name="smoke")
        view.points(XYZ, name="gone")
        assert view.flush()
        crash()
        view.remove("gone")
        for number in range(300):  # more names than there is room for at once
            view.points(XYZ, name=f"brief{number}")
            view.remove(f"brief{number}")
        view.points(XYZ, name="late")
        eventually(view.flush)
        picture = host.frame("x", "frame.png")
        assert layers() == {"hull", "smoke", "late"}
    eventually(lambda: host.json("api/streams")[0]["state"] == "ended")
    crash()
    assert host.frame("x", "frame.png").shape == picture.shape
    assert layers() == {"hull", "smoke", "late"}


def test_a_layer_can_be_set_as_soon_as_it_has_been_given(host, view):
    for name in "hull", "keel":
        view.mesh(XYZ, FACES, name=name)
        view.set({f"{name}.visible": False})
    view.remove("hull")
    view.set({"keel.visible": True})
    assert host.frame("x", "frame.png").std() > 1

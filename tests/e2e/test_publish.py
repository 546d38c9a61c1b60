"""The Python package and libfarglass, with arrays in host memory."""

import array
import sys

import numpy as np
import pytest
from conftest import ROOT
from numpy.testing import assert_array_equal

RANDOM = np.random.default_rng(4)
RGB = RANDOM.integers(0, 256, (23, 37, 3), np.uint8)
FIELD = RANDOM.normal(size=(23, 37)).astype("f4")


@pytest.fixture
def view(host, package):
    with package.Stream("x") as stream:
        yield stream


@pytest.fixture
def shown(host, view):
    def show(x, file="frame.npy", **options):
        view.show(x, **options)
        assert view.flush()
        return host.frame("x", file)

    return show


def test_every_type_arrives_by_value(shown):
    for code in [
        "u1",
        "u2",
        "f2",
        "f4",
        ">u2",
        ">f4",
        "u4",
        "u8",
        "i1",
        ">i2",
        "i4",
        "i8",
        "f8",
        "?",
    ]:
        sent = (FIELD * 30).clip(0 if "u" in code else None, 127).astype(code)
        kept = code.lstrip(">") if code.lstrip(">") in ["u1", "u2", "f2"] else "f4"
        got = shown(sent)
        assert got.dtype == kept
        assert_array_equal(got, sent.astype(kept))


def test_any_strides_are_followed(shown):
    read_only = RGB.copy()
    read_only.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + FIELD.tobytes(), "f4", offset=1).reshape(FIELD.shape)
    views = [RGB[::-1], RGB[:, ::2], RGB[..., ::-1], RGB[3:9, 5:30], RGB[..., 1], FIELD.T]
    for sent in [
        *views,
        np.asfortranarray(RGB),
        np.broadcast_to(FIELD[0], (9, 37)),
        read_only,
        unaligned,
    ]:
        assert_array_equal(shown(sent), sent)


def test_layouts_and_batches(shown):
    assert_array_equal(shown(RGB.transpose(2, 0, 1)), RGB)
    assert_array_equal(shown(RGB[:3, :4].transpose(2, 0, 1), layout="CHW"), RGB[:3, :4])
    grid = np.vstack([np.hstack([RGB, RGB // 2]), np.hstack([RGB // 3, RGB * 0])])
    batch = np.stack([RGB, RGB // 2, RGB // 3])
    assert_array_equal(shown(batch), grid)
    assert_array_equal(shown(batch.transpose(0, 3, 1, 2)), grid)
    assert_array_equal(shown(batch[..., 0], layout="NHW"), grid[..., 0])


def test_the_buffer_protocol_is_enough(shown):
    buffer = memoryview(array.array("f", range(6))).cast("B").cast("f", (2, 3))
    assert_array_equal(shown(buffer), [[0, 1, 2], [3, 4, 5]])


def test_range_format_and_bits(shown, view):
    view.set({"display.colormap": "gray"})
    ramp = np.array([[0, 1024, 4095]], "u2")
    assert_array_equal(shown(ramp, "frame.png", bits=12)[0, :, 0], [0, 64, 255])
    assert_array_equal(shown(ramp, "frame.png", range=(0, 1024))[0, :, 0], [0, 255, 255])
    assert_array_equal(shown(RGB, format="bgr24"), RGB[..., ::-1])
    mosaic = np.zeros((8, 8), "u1")
    mosaic[::2, ::2] = 255
    assert (shown(mosaic, "frame.png", format="bayer_rggb8") == [255, 0, 0]).all()
    assert_array_equal(shown(FIELD), FIELD)


def test_the_array_may_be_overwritten_at_once_and_the_last_frame_arrives(host, view):
    frame = np.zeros((64, 64), "f4")
    for number in range(2000):
        frame[:] = number
        view.show(frame)
        frame[:] = -1
    view.close()
    assert (host.frame("x") == 1999).all()


def test_points_bring_a_camera_that_can_be_set_at_once(host, view):
    xyz = RANDOM.random((5000, 3))
    view.points(xyz + [500_000, 5_400_000, 0], np.tile([0.0, 1, 0], (5000, 1)))
    view.set({"camera.yaw": 10, "points.shading": 0})
    vertices = host.frame("x", "frame.npy?pass=x").reshape(-1, 4)[:5000, :3]
    np.testing.assert_allclose(vertices - vertices[0], xyz - xyz[0], atol=2e-4)
    colours = np.unique(host.frame("x", "frame.png").reshape(-1, 3), axis=0)
    assert colours.tolist() == [[0, 0, 0], [0, 255, 0]]


def test_passes_follow_the_frames(host, package, tmp_path):
    (tmp_path / "twice.cu").write_text(
        '/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "by", "TYPE": "float"}]}*/'
        "\n#include <helper_math.h>\n"
        "__device__ float4 pixel(int x, int y) { return by * IMG_PIXEL(inputImage, x, y); }"
    )
    with package.Stream("x", then=[tmp_path / "twice.cu"]) as view:
        view.set({"twice.by": 0.5})
        view.show(FIELD)
    assert_array_equal(host.frame("x")[..., 0], FIELD / 2)
    with pytest.raises(package.Error, match="blurr: no such file"):
        package.Stream("y", then="blurr")


def test_an_unusable_array_is_described(view):
    for unusable, facts in [
        (np.zeros(7, "f4"), r"\(7,\).*float32.*HW, HWC"),
        (np.zeros((2, 2), "c8"), r"\(2, 2\).*complex64.*accepted"),
        (np.zeros((2,) * 5), r"\(2, 2, 2, 2, 2\).*float64.*accepted"),
        (np.zeros((0, 4), "u1"), r"\(0, 4\).*empty"),
        (np.zeros((5, 6, 7, 8)), r"\(5, 6, 7, 8\).*4 channels"),
        ([[1, 2]], "list.*accepted"),
    ]:
        with pytest.raises(ValueError, match=facts):
            view.show(unusable)
    with pytest.raises(ValueError, match=r"\(5, 2\).*N x 3"):
        view.points(np.zeros((5, 2)))
    with pytest.raises(ValueError, match='no parameter named "nothing"'):
        view.set({"nothing": 1})


def test_a_name_that_is_taken_gets_a_number(host, package, view):
    assert "?stream=x-2#token=" in package.Stream("x").url
    assert "?stream=a_b_#" in package.Stream("a bé").url
    assert host.post("api/streams/x/frame", b"P5 1 1 255 a").status == 409


def test_a_notebook_gets_the_last_frame_and_the_reason(view):
    assert "no frame to show yet" in view._repr_html_()
    view.show(RGB)
    html = view._repr_html_()
    assert 'src="data:image/png;base64,iVBOR' in html and "jupyter-server-proxy" in html


def test_the_numpy_example_runs(host, spawn, eventually):
    spawn([sys.executable, ROOT / "examples" / "publish" / "reaction.py"])
    eventually(lambda: host.get("api/streams/reaction/frame.npy").status == 200)
    first = host.frame("reaction")
    eventually(lambda: (host.frame("reaction") != first).any())
    assert first.shape == (200, 320) and first.std() > 0.01

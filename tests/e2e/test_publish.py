"""The Python package and libfarglass, with arrays in host memory."""

import array
import sys
import types
import urllib.parse

import numpy as np
import pytest
from client import connect
from conftest import ROOT
from numpy.testing import assert_array_equal
from PIL import Image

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


def test_every_type_stays_what_it_is(shown):
    codes = "u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 c8 c16 ? >u2 >i8 >f4 >c16"
    for dtype in map(np.dtype, codes.split()):
        sent = RANDOM.integers(0, 256, (5, 7 * dtype.itemsize), np.uint8)
        sent = sent > 127 if dtype.kind == "b" else sent.view(dtype)
        for file in "frame.npy", "data.npy":
            got = shown(sent, file)
            assert got.dtype.newbyteorder("=") == dtype.newbyteorder("=")
            assert_array_equal(got, sent)


def posing(bits, name):
    """As ml_dtypes' arrays appear, which NumPy takes for plain bytes."""
    interface = bits.__array_interface__ | {"typestr": f"<V{bits.itemsize}"}
    return types.SimpleNamespace(__array_interface__=interface, dtype=name, bits=bits)


def test_types_that_numpy_lacks_are_read_by_value(shown):
    for name, bits, values in [
        ("bfloat16", np.array([[0x3F80, 0xC2F7]], "u2"), [1, -123.5]),
        ("float8_e4m3fn", np.array([[0x38, 0xFE]], "u1"), [1, -448]),
        ("float8_e5m2", np.array([[0x3C, 0xFB]], "u1"), [1, -57344]),
        ("float8_e4m3fnuz", np.array([[0x40, 0xFF]], "u1"), [1, -240]),
        ("float8_e5m2fnuz", np.array([[0x40, 0xFF]], "u1"), [1, -57344]),
        ("float8_e8m0fnu", np.array([[127, 130]], "u1"), [1, 8]),
    ]:
        assert shown(posing(bits, name)).tolist() == [values], name


def test_up_to_eight_axes_arrive_in_any_order(shown):
    for rank in range(2, 9):
        whole = RANDOM.integers(-999, 999, RANDOM.integers(3, 6, rank), "i2")
        steps = tuple(slice(None, None, step) for step in RANDOM.choice([1, -1, 2, -2], rank))
        sent = whole[steps].transpose(RANDOM.permutation(rank))
        assert_array_equal(shown(sent, "data.npy"), sent)


async def test_layout_spacing_unit_and_origin(host, shown, view):
    volume = RANDOM.random((5, 6, 7))
    assert_array_equal(shown(volume, spacing=(2, 0.5, 0.25), unit="µm"), volume[2])
    assert host.json("api/streams/x/params")["data.layout"] == "ZHW"
    async with connect(host, "x") as viewer:
        await viewer.until(lambda: (viewer.stats or {}).get("array"))
    assert viewer.stats["array"]["unit"] == "µm"
    assert_array_equal(shown(volume, layout="wtH"), volume[:, 0].T)
    view.set({"axis.t": 4})
    assert_array_equal(host.frame("x"), volume[:, 4].T)
    assert_array_equal(shown(RGB, "frame.png", origin="lower"), RGB[::-1])


def test_masked_elements_are_no_data(host, shown, view):
    view.set({"display.colormap": "gray"})
    field = np.array([[200, 500, -9999, 200]])
    for dtype in "f4", "f8", "i2", "i8":
        for sent in np.ma.masked_values(field.astype(dtype), -9999), np.ma.masked_less(field, 0):
            assert shown(sent, "frame.png")[0, :2, 0].tolist() == [0, 255]
            assert host.frame("x").dtype == sent.dtype
    assert shown(field, "frame.png", missing=-9999)[0, :2, 0].tolist() == [0, 255]


async def test_a_mask_hides_no_value_that_is_also_outside_it(host, shown):
    everything = np.arange(257).astype("u1")[None]
    for values in everything, everything % 255 | 1, everything > 9, everything * 0 + 1e20:
        shown(np.ma.array(values, mask=np.arange(257) == 256))
        async with connect(host, "x") as viewer:
            answers = [await viewer.probe(x, 0) for x in (0, 254, 255, 256)]
        assert [answer.get("missing", False) for answer in answers] == [False] * 3 + [True]
        assert [answer["value"][0] for answer in answers[:3]] == values[0, [0, 254, 255]].tolist()


def test_pil_images_lists_and_lazy_arrays(shown):
    assert_array_equal(shown(Image.fromarray(RGB)), RGB)
    assert_array_equal(shown(Image.fromarray(FIELD)), FIELD)
    paletted = Image.fromarray(RGB).quantize(7)
    assert_array_equal(shown(paletted), paletted.convert("RGB"))
    assert_array_equal(shown(Image.fromarray(FIELD > 0)), 255 * (FIELD > 0))
    assert_array_equal(shown(type("Lazy", (), {"__array__": lambda self: FIELD})()), FIELD)
    assert_array_equal(shown([FIELD, -FIELD], "data.npy"), [FIELD, -FIELD])


def test_named_axes_give_the_layout(host, shown, monkeypatch):
    class DataArray(types.SimpleNamespace):
        """All that is used of xarray's."""

    monkeypatch.setitem(sys.modules, "xarray", types.SimpleNamespace(DataArray=DataArray))
    for dims, layout in (("time", "lon", "lat"), "TWH"), (("a", "y", "x"), "CHW"):
        shown(DataArray(data=np.zeros((3, 20, 30)), dims=dims, ndim=3))
        assert host.json("api/streams/x/params")["data.layout"] == layout


def test_lists_need_no_numpy(host, spawn):
    script = """
import farglass, sys
farglass.Stream("i").show([[1, 2], (3, 2**62 + 1)])
farglass.Stream("f").show([[[1, 0.1]]])
farglass.Stream("b").show([[True, False]])
assert "numpy" not in sys.modules
farglass.Stream("b").show([[1, 2], [3]])
"""
    assert "rows differ in length" in spawn([sys.executable, "-c", script]).communicate()[1]
    assert host.frame("i").tolist() == [[1, 2], [3, 2**62 + 1]]
    assert host.frame("f", "data.npy").tolist() == [[[1, 0.1]]]
    assert host.frame("b").dtype == bool


def test_camera_formats_show_as_raw_files_do(shown, render, tmp_path):
    """Frames are 8 by 4 pixels, and cut from a wider array."""
    shapes = {"nv12": (6, 8), "nv21": (6, 8), "yuv420p": (6, 8), "p010le": (6, 16)}
    shapes |= {"yuv422p": (8, 8), "yuv444p": (3, 4, 8), "yuyv422": (4, 8, 2), "uyvy422": (4, 16)}
    shapes |= {"bayer_rggb10p": (4, 10), "bayer_gbrg12p": (4, 12), "bgra": (4, 8, 4)}
    for name, (rows, columns, *rest) in shapes.items():
        sent = RANDOM.integers(0, 256, (rows, columns + 2, *rest), np.uint8)[:, :columns]
        (tmp_path / "frame.raw").write_bytes(sent.tobytes())
        expected = render("frame.raw", "--raw", f"8x4:{name}", out="out.png")
        sent = sent.view("u2") if name == "p010le" else sent
        assert_array_equal(shown(sent, "frame.png", format=name), expected, name)


def test_guesses_and_failures_reach_the_terminal_once(host, spawn, tmp_path):
    (tmp_path / "broken.frag").write_text("void main() { nonsense; }")
    script = """
farglass.Stream("strip").show(np.zeros((500, 4)))
farglass.Stream("broken", then="broken.frag").show(np.zeros((5, 5)))
view = farglass.Stream("guess")
for _ in range(3):
    view.show(np.zeros((9, 20, 30)))
    view.flush()
"""
    log = spawn(script).communicate()[1]
    assert [log.count(text) for text in ("use points(", "broken.frag:1", "NHW")] == [1, 1, 1], log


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
    assert_array_equal(host.frame("x", "data.npy"), xyz + [500_000, 5_400_000, 0])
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
        (np.zeros((), "f4"), r"\(\).*float32.*HW, HWC.*plot\(\)"),
        (np.zeros((2, 2), "M8[s]"), r"\(2, 2\).*datetime64.*accepted"),
        (np.zeros((1,) * 9), r"\(1, 1, 1, 1, 1, 1, 1, 1, 1\).*float64.*8 axes"),
        (np.zeros((0, 4), "u1"), r"\(0, 4\).*empty"),
        (np.zeros((70000, 4)), r"\(70000, 4\).*points\(\)"),
        ([["a"]], "list.*accepted"),
        (None, "NoneType.*accepted"),
    ]:
        with pytest.raises(ValueError, match=facts):
            view.show(unusable)
    for options, cause in [
        ({"layout": "HW"}, "one letter for each axis"),
        ({"layout": "HWW"}, "a different letter"),
        ({"layout": "NCH"}, "an H and a W"),
        ({"format": "nv13"}, "formats are .*nv12"),
        ({"format": "nv12"}, r"H \* 3 / 2 rows"),
        ({"format": "rgba"}, "number of channels"),
        ({"spacing": (1, -1)}, "above zero"),
        ({"spacing": (1, 1, 1), "layout": "HWC"}, "with a Z"),
        ({"origin": "bottom"}, "lower"),
        ({"missing": "none"}, "none"),
    ]:
        with pytest.raises(ValueError, match=cause):
            view.show(RGB, **options)
    with pytest.raises(ValueError, match=r"\(5, 2\).*N x 3"):
        view.points(np.zeros((5, 2)))
    with pytest.raises(ValueError, match='no parameter named "nothing"'):
        view.set({"nothing": 1})


def test_a_name_that_is_taken_gets_a_number(host, package, view):
    assert "?stream=x-2#token=" in package.Stream("x").url
    assert host.post("api/streams/x/frame", b"P5 1 1 255 a").status == 409


def test_different_names_stay_different_streams(host, package):
    names = ["温度", "圧力", "a b", "a/b", "a_b", 'say "x", & y']
    addresses = []
    for number, name in enumerate(names):
        with package.Stream(name) as view:
            view.show(np.full((2, 2), number))
            addresses.append(view.url)
    assert [stream["label"] for stream in host.json("api/streams")] == names
    for number, address in enumerate(addresses):
        quoted = urllib.parse.urlsplit(address).query.removeprefix("stream=")
        assert (host.frame(quoted) == number).all()
    with pytest.raises(package.Error, match="name"):
        package.Stream("x" * 300)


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

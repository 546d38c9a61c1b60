"""Arrays keep their types and axes, from a file, a POST or a program. NumPy is the reference."""

import io
import json
import math

import numpy as np
import pytest
from client import connect
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

RANDOM = np.random.default_rng(13)
TYPES = ["?", "u1", "i1", "u2", ">i2", "u4", "i4", "u8", ">i8", "f2", "f4", ">f8", "c8", ">c16"]


def random_array(shape, code):
    """It spans the type's whole range, or for floats several decades."""
    dtype = np.dtype(code)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        native = dtype.newbyteorder("=")
        return RANDOM.integers(limits.min, limits.max, shape, native, endpoint=True).astype(dtype)
    values = RANDOM.normal(size=shape) * 100
    if dtype.kind == "c":
        values = values + 1j * RANDOM.normal(size=shape)
    return values > 0 if dtype.kind == "b" else values.astype(dtype)


def grid(planes):
    columns = math.ceil(math.sqrt(len(planes)))
    cells = [*planes, *[np.zeros_like(planes[0])] * (-len(planes) % columns)]
    rows = [np.concatenate(cells[i : i + columns], 1) for i in range(0, len(cells), columns)]
    return np.concatenate(rows)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


class Shown:
    """The stream "x" of a server."""

    def __init__(self, server):
        self.server = server

    def set(self, **values):
        """Double underscores stand for dots."""
        update = {name.replace("__", "."): value for name, value in values.items()}
        self.server.json("api/streams/x/params", update)
        return self

    def get(self, name="frame.npy"):
        return self.server.frame("x", name)

    def values(self):
        self.get()
        return self.server.json("api/streams/x/params")

    def viewer(self):
        return connect(self.server, "x")


@pytest.fixture
def posted(serve):
    server = serve("--idle-exit", "600")

    def post(array):
        server.json("api/streams/x/frame", array if isinstance(array, bytes) else npy(array))
        return Shown(server)

    return post


@pytest.fixture
def published(host, package):
    with package.Stream("x") as stream:

        def show(array, **options):
            stream.show(array, **options)
            assert stream.flush()
            return Shown(host)

        yield show


@pytest.fixture
def on_gpu(published, backend):
    if backend != "cuda":
        pytest.skip("this needs the CUDA back end")
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    return lambda array: published(cupy.asarray(array.astype(array.dtype.newbyteorder("="))))


@pytest.fixture(params=["posted", "published", "on_gpu"])
def show(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def opened(serve, tmp_path):
    def open_file(array, *arguments):
        np.save(tmp_path / "x.npy", array)
        return Shown(serve("x.npy", *arguments))

    return open_file


def test_every_type_comes_back_as_it_is(show):
    for code in TYPES:
        array = random_array((6, 20, 30), code)
        shown = show(array).set(axis__n_mode="slice", axis__n=4)
        for found, expected in [(shown.get(), array[4]), (shown.get("data.npy"), array)]:
            assert found.dtype == expected.dtype.newbyteorder("=")
            assert_array_equal(found, expected)
        assert shown.get("frame.png").std() > 20, code


@pytest.mark.parametrize("plane, axis", [("xy", 0), ("xz", 1), ("yz", 2)])
def test_a_volume_is_sliced_and_projected_in_each_plane(show, plane, axis):
    for code in ["u2", "i8", "f4"]:
        volume = random_array((9, 14, 272), code)
        shown = show(volume).set(data__layout="ZHW", view__plane=plane, axis__z_mode="slice")
        if code == "u2":
            assert_array_equal(shown.get(), volume.take(volume.shape[axis] // 2, axis))
        assert_array_equal(shown.set(axis__z=7).get(), volume.take(7, axis))
        assert_array_equal(shown.set(axis__z_mode="max").get(), volume.max(axis))
        assert_array_equal(shown.set(axis__z_mode="min").get(), volume.min(axis))
        assert_array_equal(shown.set(axis__z_mode="tile").get(), grid(np.moveaxis(volume, axis, 0)))
        mean = shown.set(axis__z_mode="mean").get()
        assert mean.dtype == np.result_type(volume.dtype, "f4")
        assert_allclose(mean, volume.mean(axis, dtype="f8"), rtol=1e-6)


def test_layouts_are_guessed_from_the_shape(posted):
    guesses = {
        (8, 9): "HW",
        (8, 9, 3): "HWC",
        (3, 8, 9): "CHW",
        (48, 64, 5): "HWC",
        (56, 56, 64): "HWC",
        (20, 30, 17): "NHW",
        (8, 8, 8): "NHW",
        (5, 8, 9, 4): "NHWC",
        (1, 64, 6, 7): "NCHW",
        (2, 3, 5, 8, 9): "NCZHW",
        (2, 8, 3, 6, 7): "NTCHW",
        (2, 2, 2, 2, 2, 2, 5, 6): "ABNTCZHW",
    }
    for shape, layout in guesses.items():
        values = posted(np.zeros(shape, "u2")).values()
        assert values["data.layout"] == layout
        listed = {name for name in values if name.startswith("axis.") and len(name) == 6}
        axes = zip(layout.lower(), shape)
        assert listed == {f"axis.{letter}" for letter, size in axes if size > 1} - {
            "axis.h",
            "axis.w",
        }


def test_features_and_batches_start_tiled(show):
    features = random_array((56, 56, 64), "f4")
    assert_array_equal(show(features).get(), grid(features.transpose(2, 0, 1)))
    features = random_array((1, 64, 12, 10), "f2")
    assert_array_equal(show(features).get(), grid(features[0]))
    clips = random_array((2, 8, 3, 12, 10), "u1")
    assert_array_equal(show(clips).get(), grid(clips[:, 0].transpose(0, 2, 3, 1)))
    assert_array_equal(show(clips).set(axis__t=5).get(), grid(clips[:, 5].transpose(0, 2, 3, 1)))


def test_a_layout_can_be_corrected_and_a_wrong_one_is_refused(posted):
    array = random_array((5, 6, 7), "u2")
    shown = posted(array)
    assert_array_equal(shown.set(data__layout="wdh").get(), array[:, 3].T)
    assert shown.values()["data.layout"] == "WZH"
    for layout, reason in [("HW", "3 axes"), ("HHW", "different letter"), ("NCH", "H and a W")]:
        refusal = shown.server.post("api/streams/x/params", {"data.layout": layout})
        assert refusal.status == 400 and reason in refusal.body.decode()
    assert posted(array[0]).values()["data.layout"] == "HW"
    assert posted(array).set(data__layout="").values()["data.layout"] == "NHW"


def test_a_doubtful_guess_and_an_unsuited_layout_are_told(farglass, tmp_path):
    def notices(*arguments):
        return farglass("render", *arguments, "-o", "out.png").stderr

    (tmp_path / "frames").mkdir()
    np.save(tmp_path / "stack.npy", np.zeros((5, 6, 7)))
    for i in range(3):
        np.save(tmp_path / "frames" / f"{i}.npy", np.zeros((6, 7)))
    assert "taken to be NHW" in notices("stack.npy")
    assert "layout" not in notices("stack.npy", "--set", "data.layout=ZHW") + notices("frames")
    assert "does not suit an array of 2 axes" in notices("frames/0.npy", "--set", "data.layout=ZHW")


async def test_a_doubtful_guess_is_told_wherever_the_array_comes_from(show):
    async with show(np.zeros((20, 24, 12))).viewer() as viewer:
        await viewer.message("stats", lambda m: "taken to be HWC" in str(m.get("notices")))


async def test_a_probe_gives_the_true_value_and_its_whole_index(show):
    array = random_array((3, 2, 5, 6, 7), "i8")
    array[2, :, 2, 4, 1] = 2**53, -(2**53) - 1
    async with show(array).viewer() as viewer:
        answer = await viewer.probe(1, 6 + 4)
        assert (answer["index"], answer["value"]) == ([2, 2, 4, 1], [2**53, str(-(2**53) - 1)])
        assert (await viewer.probe(7 + 1, 6 + 4))["value"] is None
        await viewer.set({"view.plane": "yz", "axis.z": 6, "axis.c_mode": "slice", "axis.c": 1})
        answer = await viewer.probe(6 + 2, 3)
        assert (answer["index"], answer["channel"]) == ([1, 3, 2, 6], 1)
        assert int(answer["value"][0]) == array[1, 1, 3, 2, 6]
        await viewer.set({"axis.n_mode": "max"})
        answer = await viewer.probe(2, 3)
        assert answer["index"] == [None, 3, 2, 6]
        assert int(answer["value"][0]) == array[:, 1, 3, 2, 6].max()


async def test_a_stored_frame_keeps_its_true_values(published):
    first, second = (2**60 + RANDOM.integers(0, 99, (8, 9)) for _ in range(2))
    async with published(first).viewer() as viewer:
        await viewer.probe(0, 0)
        shown = published(second)
        assert_array_equal(shown.get(), second)
        assert_array_equal(shown.set(history__back=1).get(), first)
        assert (await viewer.probe(2, 3))["value"] == [str(first[3, 2])]


async def test_the_page_is_told_how_the_array_was_read(published):
    volume = np.zeros((3, 6, 8, 10), "i2")
    shown = published(volume, layout="NDHW", spacing=(2.0, 0.5, 0.25), unit="µm")
    async with shown.set(view__plane="xz").viewer() as viewer:
        await viewer.until(
            lambda: viewer.stats and viewer.stats.get("array", {}).get("plane") == "xz"
        )
        assert viewer.stats["array"] == {
            "spacings": [0, 2, 0.5, 0.25],
            "shape": [3, 6, 8, 10],
            "type": "int16",
            "layout": "NZHW",
            "layout_from": "program",
            "plane": "xz",
            "axes": ["Z", "W"],
            "reversed": [False, False],
            "spacing": [0.25, 2.0],
            "unit": "µm",
            "tiles": {"axes": "N", "counts": [3], "columns": 2, "width": 10, "height": 6},
        }


async def test_a_lower_origin_turns_the_picture_and_not_the_array(published):
    array = random_array((6, 7), "f8")
    shown = published(array, origin="lower")
    assert_array_equal(shown.get(), array[::-1])
    assert_array_equal(shown.get("data.npy"), array)
    async with shown.viewer() as viewer:
        answer = await viewer.probe(2, 0)
        assert (answer["index"], answer["value"]) == ([5, 2], [array[5, 2]])


@pytest.mark.parametrize("scale", [1, 1e40, 1e-50])
def test_a_faint_pattern_in_doubles_is_seen(show, scale):
    y, x = np.mgrid[:120, :160]
    pattern = np.sin(x / 20) * np.cos(y / 30)
    picture = show((101325 + 1e-3 * pattern) * scale).get("frame.png")[..., 0]
    assert_allclose(picture, 127.5 + 127.5 * pattern, atol=6)


def test_classes_are_told_apart(posted):
    classes = np.zeros((256, 256), "i8")
    classes[:80, :80] = 1
    for i, label in enumerate([7, 12, 19]):
        classes[100 + 20 * i : 110 + 20 * i, 100:110] = label
    bands = np.arange(64).repeat(48).reshape(64, 48) // 8
    strip = np.where(bands == 7, 255, bands % 4).astype("u1")
    for labels in [classes, (2**24 + bands).astype("u4"), (classes > 0).astype("u1"), strip]:
        picture = posted(labels).get("frame.png")[..., :3].astype(int)
        colours = [picture[labels == label][0] for label in np.unique(labels)]
        for i, colour in enumerate(colours):
            assert all(abs(colour - other).max() >= 10 for other in colours[:i]), colours


async def test_no_data_is_left_out_of_the_range_and_of_projections(published):
    field = np.linspace(200, 500, 5 * 40 * 50).reshape(5, 40, 50).astype("f4")
    field[:, :10] = field[4, 10:20] = -9999
    masked = np.ma.masked_values(field, -9999)
    shown = published(masked, layout="ZHW").set(axis__z_mode="min")
    assert float(shown.values()["data.missing"]) == -9999
    assert_array_equal(shown.get(), masked.min(0).filled(-9999))
    assert np.ptp(shown.get("frame.png")[10:, :, 0]) > 240
    assert_allclose(shown.set(axis__z_mode="mean").get(), masked.mean(0).filled(np.nan), rtol=1e-6)
    async with shown.viewer() as viewer:
        assert (await viewer.probe(3, 3))["missing"]
        assert "missing" not in await viewer.probe(3, 30)
    assert_array_equal(shown.set(data__missing="", axis__z_mode="min").get(), field.min(0))
    assert shown.server.post("api/streams/x/params", {"data.missing": "none"}).status == 400


@pytest.mark.parametrize(
    "array",
    [
        np.stack([*RANDOM.integers(0, 3000, (3, 24, 32)), np.full((24, 32), 500)], -1).astype("u2"),
        (RANDOM.random((4, 24, 32)) * [[[3000]], [[3000]], [[3000]], [[9]]]).astype("u2"),
        RANDOM.normal(size=(2, 4, 24, 32)).astype("f4"),
        (RANDOM.random((3, 24, 32)) * [[[4100]], [[400]], [[30100]]]).astype("u2"),
    ],
    ids=["fluorescence", "dark fourth", "latents", "unequal peaks"],
)
def test_channels_of_data_start_as_a_composite(show, array):
    shown = show(array)
    values = shown.values()
    assert values["axis.c_mode"] == "composite"
    count = array.shape[values["data.layout"].index("C")]
    only_second = {f"channel{c}__visible": c == 1 for c in range(count)}
    assert shown.set(**only_second).get("frame.png")[..., :3].max() > 240


@pytest.mark.parametrize("code, white", [("u1", 255), ("u2", 65535), ("f4", 1)])
def test_plain_rgba_keeps_its_alpha(show, code, white):
    image = np.zeros((32, 32, 4), code)
    image[..., 0] = image[:16, :, 3] = white
    shown = show(image)
    assert shown.values()["axis.c_mode"] == "color"
    picture = shown.get("frame.png")[..., :3]
    assert (picture[:16] == (255, 0, 0)).all() and (picture[16:, :, 0] == picture[16:, :, 1]).all()


def test_complex_data_shows_each_of_its_parts(show):
    waves = random_array((24, 32), "c16")
    shown = show(waves)
    parts = {
        "magnitude": abs(waves),
        "real": waves.real,
        "imag": waves.imag,
        "phase": np.angle(waves),
    }
    default = shown.get("frame.png")
    assert_array_equal(shown.set(display__channel="magnitude").get("frame.png"), default)
    for name, part in parts.items():
        low, high = float(part.min()), float(part.max())
        shown.set(display__channel=name, display__range=[low, high], display__colormap="gray")
        assert_allclose(shown.get("frame.png")[..., 0], (part - low) / (high - low) * 255, atol=1.5)


def test_passes_get_the_slice(render, tmp_path):
    volume = RANDOM.integers(-999, 999, (5, 12, 14)).astype("i2")
    np.save(tmp_path / "volume.npy", volume)
    np.save(tmp_path / "plane.npy", volume.max(0).astype("f4"))
    sliced = render("volume.npy", "--set", "axis.n_mode=max", "--then", "median")
    assert_array_equal(sliced, render("plane.npy", "--then", "median"))


def test_a_large_file_is_read_as_it_is_wanted(serve, tmp_path):
    shape = 40, 2048, 1024
    volume = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", "u2", shape)
    volume[::7, 500:600] = random_array(volume[::7, 500:600].shape, "u2")
    volume.flush()
    shown = Shown(serve("x.npy"))
    assert shown.values()["axis.n_mode"] == "slice"
    assert_array_equal(shown.set(axis__n=14).get(), volume[14])
    assert_array_equal(shown.set(axis__n_mode="max").get(), volume.max(0))
    shown.set(data__layout="ZHW", view__plane="xz", axis__z=555)
    assert_array_equal(shown.get(), volume[:, 555])
    assert_array_equal(shown.get("data.npy"), volume)


def test_a_grid_past_the_limit_names_the_way_out(opened):
    shown = opened(np.zeros((70, 2, 9000), "u1"))
    assert shown.values()["axis.n_mode"] == "slice"
    refusal = shown.set(axis__n_mode="tile").server.get("api/streams/x/frame.npy")
    assert refusal.status != 200 and "set an axis's mode to slice" in refusal.body.decode()
    assert shown.set(axis__n_mode="mean").get().shape == (2, 9000)


def hyperstack():
    """ImageJ's, with T2 Z3 C2. Each page is filled with its number."""
    pages = [Image.fromarray(np.full((6, 8), page, "u1")) for page in range(12)]
    description = "ImageJ=1.53\nimages=12\nchannels=2\nslices=3\nframes=2\nhyperstack=true\n"
    file = io.BytesIO()
    pages[0].save(file, "TIFF", save_all=True, append_images=pages[1:], description=description)
    return file.getvalue()


def test_a_page_and_the_axes_follow_each_other(posted):
    shown = posted(hyperstack())
    assert_array_equal(shown.set(page=9).get(), np.full((6, 8), 9))
    values = shown.values()
    assert [values[f"axis.{letter}"] for letter in "tzc"] == [1, 1, 1]
    assert shown.set(axis__z=2).values()["page"] == 11
    assert shown.set(page=2).get()[0, 0] == 2


def test_a_scene_of_the_first_release_opens_at_its_page(render, tmp_path):
    (tmp_path / "hyper.tif").write_bytes(hyperstack())
    scene = {"passes": [{"use": "hyper.tif"}], "params": {"hyper.page": 7}}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    assert_array_equal(render("scene.json"), np.full((6, 8), 7))
    assert_array_equal(render("hyper.tif", "--set", "page=4"), np.full((6, 8), 4))


def test_parameters_that_the_first_release_saved_open_at_their_page(render, posted, tmp_path):
    saved = {
        "page": 7,
        "display.range": [0, 14],
        "display.auto": False,
        "display.log": False,
        "display.channel": "all",
        "display.colormap": "gray",
        "display.exposure": 0,
        "display.gamma": 1,
        "view.zoom": 1,
        "view.center": [0.5, 0.5],
        "time.paused": False,
        "time.speed": 1,
        "history.depth": 16,
        "history.back": 0,
        "history.compare": "off",
        "history.wipe": 0.5,
    }
    (tmp_path / "hyper.tif").write_bytes(hyperstack())
    (tmp_path / "hyper.params.json").write_text(json.dumps(saved))
    rendered = render("hyper.tif", "--params", "hyper.params.json", out="out.png")
    loaded = posted(hyperstack()).set(**saved).get("frame.png")
    for picture in [rendered, loaded]:
        assert_allclose(picture[..., :3], np.full((6, 8, 3), 127.5), atol=1)

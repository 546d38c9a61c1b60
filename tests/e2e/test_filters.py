"""Each built-in filter against NumPy in double precision, and the back ends against each other."""

import numpy as np
import pytest
from client import connect
from numpy.lib.stride_tricks import sliding_window_view
from shaders import SQUARE

FORMATS = [("u1", 3), ("u1", 4), ("u2", 1), ("u2", 3), ("f2", 4), ("f4", 1), ("f4", 2)]
PATTERNS = ["rggb", "bggr", "grbg", "gbrg"]


def unit(dtype):
    return np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1


def noise(dtype, channels, height=70, width=150):
    values = np.random.default_rng(1).random((height, width, channels))
    return (values * unit(dtype)).astype(dtype)


@pytest.fixture
def apply(render, tmp_path):
    """Runs a filter on an array of three axes, and gives one."""

    def run(data, name, *options, **params):
        np.save(tmp_path / "in.npy", data[..., 0] if data.shape[2] == 1 else data)
        settings = [f"--set={name}.{key}={value}".split("=", 1) for key, value in params.items()]
        return np.atleast_3d(render("in.npy", "--then", name, *sum(settings, []), *options))

    return run


def assert_stores(found, exact, dtype):
    """`found` is `exact` as `dtype` holds it, give or take the error of float32 sums."""
    assert found.dtype == dtype and found.shape == exact.shape
    if found.dtype.kind == "u":
        np.testing.assert_allclose(found, exact.clip(0, unit(dtype)), atol=0.56, rtol=0)
    else:
        np.testing.assert_allclose(found, exact, atol=3e-6, rtol=np.finfo(dtype).eps)


def windows(data):
    padded = np.pad(data.astype("f8"), [(1, 1), (1, 1), (0, 0)], "edge")
    return sliding_window_view(padded, (3, 3), (0, 1))


def gaussian(data, radius):
    reach = int(np.ceil(3 * radius))
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / radius) ** 2)

    def along(line):
        return np.convolve(np.pad(line, reach, "edge"), weights / weights.sum(), "valid")

    return np.apply_along_axis(along, 0, np.apply_along_axis(along, 1, data.astype("f8")))


def with_alpha_of(data, result):
    return np.concatenate([result[..., :3], data[..., 3:]], axis=2)


def sobel(data):
    weights = np.outer([1, 2, 1], [-1, 0, 1]) / 4
    slopes = [(windows(data) * w).sum((3, 4)) for w in (weights, weights.T)]
    return with_alpha_of(data, np.hypot(*slopes))


def slopes_of(data):
    padded = np.pad(data[..., 0].astype("f8"), 1, "edge")
    down, across = (slope[1:-1, 1:-1] for slope in np.gradient(padded))
    return np.stack([across, down], 2)


REFERENCES = {
    "blur": lambda data: gaussian(data, 2),
    "sharpen": lambda data: with_alpha_of(data, 2.0 * data.astype("f8") - gaussian(data, 1)),
    "median": lambda data: np.median(windows(data), (3, 4)),
    "edges": sobel,
}


@pytest.mark.parametrize(("dtype", "channels"), FORMATS)
@pytest.mark.parametrize("name", REFERENCES)
def test_a_filter_keeps_the_format_and_agrees_with_numpy(apply, name, dtype, channels):
    data = noise(dtype, channels)
    assert_stores(apply(data, name), REFERENCES[name](data), dtype)


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize(("height", "width"), [(1, 1), (2, 1301)])
def test_any_size_is_filtered(apply, name, height, width):
    data = noise("u1", 3, height, width)
    assert_stores(apply(data, name), REFERENCES[name](data), "u1")


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [("blur", "u1", 3), ("median", "f2", 1), ("edges", "f8", 1), ("debayer", "u2", 1)],
)
def test_each_tile_of_a_batch_is_filtered_on_its_own(render, tmp_path, name, dtype, channels):
    batch = noise(dtype, channels, 3 * 21, 35).reshape(3, 21, 35, channels)
    np.save(tmp_path / "in.npy", batch)
    grid = np.atleast_3d(render("in.npy", "--set", "data.layout=NHWC", "--then", name))
    reference = REFERENCES.get(name, lambda data: demosaic(data, "rggb"))
    for picture, (y, x) in zip(batch, [(0, 0), (0, 35), (21, 0)]):
        assert_stores(grid[y : y + 21, x : x + 35], reference(picture), dtype)


def test_a_shader_or_kernel_says_what_it_cannot_read(farglass, tmp_path):
    np.save(tmp_path / "in.npy", noise("f8", 6))
    (tmp_path / "square.cu").write_text(SQUARE)
    (tmp_path / "copy.frag").write_text(
        "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0); }"
    )
    for path, kind in [("square.cu", "a kernel"), ("copy.frag", "a shader")]:
        options = ["--set", "axis.c_mode=composite", "--then", path]
        said = farglass("render", "in.npy", *options, "-o", "out.npy").stderr
        assert f"{kind} works in float32" in said and f"{kind} keeps only the first four" in said


async def test_that_notice_goes_when_the_input_no_longer_loses(serve, tmp_path):
    np.save(tmp_path / "in.npy", noise("f8", 1))
    (tmp_path / "square.cu").write_text(SQUARE)
    async with connect(serve("in.npy", "--then", "square.cu"), "in") as viewer:
        await viewer.message("stats", lambda m: "float32" in str(m.get("notices")))
        np.save(tmp_path / "next.npy", noise("f4", 1))
        (tmp_path / "next.npy").replace(tmp_path / "in.npy")
        await viewer.until(lambda: "float32" not in str(viewer.stats.get("notices")))


@pytest.mark.parametrize("name", [*REFERENCES, "derivatives"])
def test_wide_types_keep_faint_detail_on_any_offset(apply, name):
    pressure = 101325 + 1e-3 * noise("f8", 1)
    pressure[:20] -= 101325  # so subtracting one offset would not do
    for data in (pressure, 2**30 + noise("u1", 3).astype("i4")):
        exact = slopes_of(data) if name == "derivatives" else REFERENCES[name](data)
        found = apply(data, name)
        assert found.dtype == "f8"
        np.testing.assert_allclose(found, exact, rtol=0, atol=1e-14 * data.max())


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("channels", [4, 6])
def test_every_channel_of_a_composite_is_filtered(apply, name, channels):
    data = noise("f4", channels)
    exact = np.dstack([REFERENCES[name](data[..., c : c + 1]) for c in range(channels)])
    found = apply(data, name, "--set", "axis.c_mode=composite")
    np.testing.assert_allclose(found, exact, atol=3e-6)


@pytest.mark.parametrize("dtype", ["i2", "i8"])
def test_no_data_never_passes_for_a_value(apply, dtype):
    data = np.full((20, 20, 1), 7, dtype)
    data[10:] = data[:, 10:] = -9999
    for name in ("blur", "median"):
        found = apply(data, name, "--set", "data.missing=-9999")
        np.testing.assert_allclose(found[~np.isnan(found)], 7, rtol=1e-6)
        assert np.isnan(found[12:]).all() and not np.isnan(found[:3, :3]).any()


@pytest.mark.parametrize("radius", [0.3, 5.5, 64])
def test_the_blur_radius_is_the_standard_deviation(apply, radius):
    data = noise("f4", 1, 40, 1100)
    assert_stores(apply(data, "blur", radius=radius), gaussian(data, radius), "f4")


def test_no_radius_and_no_amount_change_nothing(apply):
    data = noise("f4", 3)
    np.testing.assert_array_equal(apply(data, "blur", radius=0), data)
    np.testing.assert_array_equal(apply(data, "sharpen", amount=0), data)


def test_the_median_removes_a_lone_nan_and_keeps_a_hole(apply):
    data = np.ones((12, 12, 1), "f4")
    data[2, 2] = data[6:, :] = np.nan
    found = apply(data, "median")
    assert (found[:6] == 1).all() and np.isnan(found[6:]).all()


@pytest.mark.parametrize(("dtype", "channels"), FORMATS)
def test_derivatives_are_half_the_difference_of_the_neighbours(apply, dtype, channels):
    data = noise(dtype, channels)
    assert_stores(apply(data, "derivatives"), slopes_of(data) / unit(dtype), "f4")


def colour_sites(pattern, height, width):
    """The index of the channel that each pixel has."""
    cell = np.array(["rgb".index(letter) for letter in pattern]).reshape(2, 2)
    return np.tile(cell, (height // 2 + 1, width // 2 + 1))[:height, :width, None]


def mosaic(picture, pattern):
    return np.take_along_axis(picture, colour_sites(pattern, *picture.shape[:2]), 2)


def demosaic(data, pattern):
    samples = np.pad(data[..., 0].astype("f8"), 8, "reflect")
    sites = colour_sites(pattern, *samples.shape)[..., 0]

    def correlate(values, taps, axis):
        return np.apply_along_axis(np.correlate, axis, values, taps, "same")

    leads, weights = [], []
    for axis in (0, 1):
        lead = correlate(samples, np.array([-1, 2, -2, 2, -1]) / 4, axis)
        lead[sites == 1] *= -1
        change = np.abs(correlate(lead, [-1, 0, 1], axis))
        weights.append(1 / (correlate(correlate(change, [1] * 5, 0), [1] * 5, 1) + 1e-30) ** 2)
        leads.append(correlate(lead, [0.1, 0.25, 0.3, 0.25, 0.1], axis))
    lead = np.average(leads, 0, weights)
    green = np.where(sites == 1, samples, samples + lead)

    def colour(channel):
        known = np.where(sites == channel, lead, 0)
        known += correlate(correlate(known, [0.5, 0, 0.5], 0), [0.5, 0, 0.5], 1)
        return green - known - sum(correlate(known, [0.25, 0, 0.25], axis) for axis in (0, 1))

    return np.stack([colour(0), green, colour(2)], 2)[8:-8, 8:-8]


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_debayer_agrees_with_numpy_and_keeps_what_was_measured(apply, pattern, dtype):
    data = noise(dtype, 1, 71, 151)
    found = apply(data, "debayer", pattern=pattern)
    assert_stores(found, demosaic(data, pattern), dtype)
    np.testing.assert_array_equal(mosaic(found, pattern), data)


def test_debayer_follows_edges(apply):
    y, x = np.mgrid[:96, :96]
    bars = 0.5 + 0.4 * np.sin(np.where(y < 48, x, y) * 2.2)
    picture = (255 * bars[..., None] * [1, 0.9, 0.8]).round().astype("u1")
    errors = apply(mosaic(picture, "rggb"), "debayer") - picture.astype("f8")
    # Bilinear interpolation is off by about 55 on bars this fine.
    assert np.sqrt((errors[np.r_[8:40, 56:88], 8:-8] ** 2).mean()) < 12


def test_debayer_develops_black_level_white_balance_and_gamma(apply):
    data = mosaic(np.full((6, 6, 3), [9000, 20000, 900], "u2"), "rggb")
    found = apply(data, "debayer", black=1000, red_gain=2, blue_gain=1.5, gamma=2.2)
    linear = np.array([2 * 8000, 19000, 0]) / (65535 - 1000)
    assert_stores(found, np.full((6, 6, 3), 65535 * linear ** (1 / 2.2)), "u2")


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_cameras_pattern_and_depth_are_known(render, tmp_path, pattern):
    picture = np.zeros((8, 8, 3), "<u2")
    picture[..., 0] = 4095
    mosaic(picture, pattern).tofile(tmp_path / "red.raw")
    camera = ["red.raw", "--raw", f"8x8:bayer_{pattern}16le", "--bits", 12]
    np.testing.assert_array_equal(render(*camera), picture)
    assert (render(*camera, out="red.png")[..., :3] == [255, 0, 0]).all()

    (noise("<u2", 1, 8, 8) >> 15 << 12).clip(0, 4095).tofile(tmp_path / "red.raw")
    assert render(*camera).max() == 4095


@pytest.mark.parametrize("name", [*REFERENCES, "derivatives", "debayer"])
def test_the_back_ends_give_the_same_bits(apply, backend, name):
    if backend != "cuda":
        pytest.skip("it takes both back ends, and this run is on the CPU")
    for data in (noise("f4", 3), noise("u2", 1)):
        on_cpu = apply(data, name, "--backend", "cpu")
        np.testing.assert_array_equal(apply(data, name), on_cpu)

"""The display as a user meets it. Its finer rules are in the unit tests."""

import io

import numpy as np
import pytest

MAPS = ["gray", "viridis", "magma", "turbo", "coolwarm", "inferno", "plasma", "cividis", "twilight"]
RAMP = np.tile(np.arange(256, dtype="f4"), (8, 1))


@pytest.fixture
def show(render, tmp_path):
    def run(data, *options, **params):
        np.save(tmp_path / "in.npy", data)
        for name, value in params.items():
            options += ("--set", f"display.{name}={value}")
        return render("in.npy", *options, out="out.png")[..., :3].astype(int)

    return run


@pytest.mark.parametrize("name", MAPS)
def test_colour_maps_agree_with_matplotlib(show, name):
    matplotlib = pytest.importorskip("matplotlib", reason="the reference is not installed")
    expected = 255 * matplotlib.colormaps[name](np.arange(256) / 255)[:, :3]
    np.testing.assert_allclose(show(RAMP, colormap=name)[0], expected.round(), atol=3)


@pytest.mark.parametrize("name", ["gray", "viridis", "magma"])
def test_sequential_maps_get_lighter_all_the_way(show, name):
    lightness = show(RAMP, colormap=name)[0, ::8] @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(lightness) > 0).all() and lightness[-1] - lightness[0] > 180


def test_the_range_comes_from_finite_values(show):
    data = RAMP * 0.01 - 1
    data[3, 10:13] = [np.nan, np.inf, -np.inf]
    expected = np.where(np.isfinite(data)[..., None], RAMP[..., None], [255, 0, 255])
    np.testing.assert_array_equal(show(data), expected)


def test_a_range_by_hand_is_in_stored_values(show):
    found = show((RAMP * 16).astype("u2"), range="1600,2416")
    np.testing.assert_array_equal(found[..., 0], (5 * (RAMP - 100)).clip(0, 255))


def test_a_smaller_picture_is_the_mean_of_the_data(show):
    data = np.random.default_rng(2).integers(0, 256, (90, 120, 3), "u1")
    expected = data.reshape(30, 3, 40, 3, 3).mean((1, 3))
    np.testing.assert_allclose(show(data, "--size", "40x30"), expected, atol=0.51)


def test_the_automatic_range_is_reported_and_follows_only_real_change(serve):
    server = serve()

    def range_after(data):
        body = io.BytesIO()
        np.save(body, data)
        assert server.post("api/streams/field/frame", body.getvalue()).status < 300
        server.frame("field", "frame.png")
        return server.json("api/streams/field/params")["display.range"]

    spiked = RAMP.copy()
    spiked[4, 100] = 1e5
    assert range_after(RAMP) == range_after(spiked) == [0, 255]
    assert range_after(RAMP - 1000) == [-1000, -745]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_the_back_ends_agree_to_one_step(show, backend, channels):
    if backend != "cuda":
        pytest.skip("it takes both back ends, and this run is on the CPU")
    data = np.random.default_rng(3).lognormal(size=(300, 401, channels)).astype("f4").squeeze()
    options = ["--size", "333x200"]
    on_cpu = show(data, *options, "--backend", "cpu", log="true", gamma=1.5)
    np.testing.assert_allclose(show(data, *options, log="true", gamma=1.5), on_cpu, atol=1)


def test_a_composites_channels_are_listed_and_steered(serve, tmp_path):
    stains = np.zeros((4, 8, 256), "u2")
    for channel, peak in enumerate([4100, 400, 30100]):
        stains[channel, channel] = RAMP[0] * peak / 255
    np.save(tmp_path / "in.npy", stains)
    server = serve("in.npy")
    picture = server.frame("in", "frame.png")[..., :3]
    assert picture[0, -1].tolist() == [255, 0, 0] and picture[1, -1].tolist() == [0, 255, 0]
    values = server.json("api/streams/in/params")
    assert values["channel1.range"] == [0, 400] and "channel4.range" not in values
    update = {
        "channel1.range": [0, 2000],
        "channel1.color": [1, 1, 0, 1],
        "channel0.visible": False,
    }
    server.json("api/streams/in/params", update)
    picture = server.frame("in", "frame.png")[..., :3]
    assert picture[0, -1].tolist() == [0, 0, 0] and picture[1, -1].tolist() == [51, 51, 0]


@pytest.mark.parametrize("part", ["magnitude", "real", "imag", "phase"])
def test_each_part_of_complex_data_can_be_chosen(show, part):
    data = (RAMP + 1) / 100 * np.exp(1j * RAMP / 9)
    values = {"magnitude": abs(data), "real": data.real, "imag": data.imag, "phase": np.angle(data)}
    found = show(data, range="-4,4", **({} if part == "magnitude" else {"channel": part}))
    np.testing.assert_allclose(found[..., 0], (values[part] + 4) * 255 / 8, atol=0.51)


@pytest.mark.parametrize("dtype", ["f4", "i2", "u2"])
def test_a_filter_keeps_no_data_apart_from_the_values(show, render, dtype):
    data = (RAMP + 200).astype(dtype)
    data[:, 100:110] = 9999
    options = ["--set", "data.missing=9999", "--then", "blur", "--set", "blur.radius=1"]
    picture, blurred = show(data, *options), render("in.npy", *options)
    assert np.isnan(blurred[:, 100:110]).all()
    np.testing.assert_allclose(blurred[:, 5:96], data[:, 5:96], atol=1e-3)
    assert np.nanmax(blurred) < 456
    assert picture[0, 105].tolist() == [0x1F, 0x26, 0x34] and picture[0, -1, 0] == 255


def test_labels_list_no_controls_of_a_range(serve, tmp_path):
    np.save(tmp_path / "in.npy", RAMP.astype("i4"))
    server = serve("in.npy")
    for colormap in ("labels", "gray"):
        server.json("api/streams/in/params", {"display.colormap": colormap})
        server.frame("in", "frame.png")
        assert ("display.gamma" in server.json("api/streams/in/params")) == (colormap == "gray")

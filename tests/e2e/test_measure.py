"""Statistics and profiles come from the true values. NumPy is the reference."""

import numpy as np
import pytest
from client import connect
from numpy.testing import assert_allclose
from test_arrays import grid, npy, random_array


@pytest.fixture
def viewer_of(serve):
    server = serve("--idle-exit", "600")

    def post(array):
        server.json("api/streams/x/frame", npy(array))
        return connect(server, "x", codecs=None)

    return post


def as_channels(array):
    """Rows, columns and channels, with the two parts of a complex number as channels."""
    if array.dtype.kind == "c":
        return np.stack([array.real, array.imag], -1)
    return array.reshape(*array.shape[:2], -1)


def exact(numbers, dtype):
    return [float(n) if dtype.kind in "fc" else int(n) for n in numbers]


def check_statistics(answer, pixels):
    """`pixels` has a row for each."""
    assert answer["count"] == len(pixels)
    assert exact(answer["min"], pixels.dtype) == pixels.min(0).tolist()
    assert exact(answer["max"], pixels.dtype) == pixels.max(0).tolist()
    wide = pixels.astype(np.longdouble)
    assert_allclose(answer["mean"], wide.mean(0).astype(float), rtol=1e-11)
    assert_allclose(answer["std"], wide.std(0).astype(float), rtol=1e-7)


async def test_every_type_is_measured_exactly(viewer_of):
    for code in ["?", "u1", ">i2", "u4", "u8", "i8", "f2", "f4", "f8", "c8"]:
        array = random_array((301, 277) if code in "c8 u8" else (301, 277, 3), code)
        samples = as_channels(array)
        async with viewer_of(array) as viewer:
            answer = await viewer.ask("measure", rect=[5, 7, 270, 290])
            check_statistics(answer, samples[7:297, 5:275].reshape(-1, samples.shape[-1]))
            answer = await viewer.ask("measure", line=[200, 9, 3, 9])
            found = [exact(sample, array.dtype) for sample in answer["values"]]
            assert found == samples[9, 200:2:-1].tolist(), code


async def test_a_large_offset_costs_no_digits(viewer_of):
    field = 1e9 + 1e-3 * np.random.default_rng(1).normal(size=(400, 500))
    async with viewer_of(field) as viewer:
        answer = await viewer.ask("measure", rect=[0, 0, 500, 400])
    assert_allclose(answer["std"], [(field - 1e9).std()], rtol=1e-5)
    assert_allclose(answer["mean"][0] - 1e9, (field - 1e9).mean(), atol=1e-6)


async def test_what_is_no_data_is_left_out(viewer_of):
    field = np.arange(20 * 30, dtype="f4").reshape(20, 30)
    field[3, 4:7] = np.nan, np.inf, -9999
    async with viewer_of(field) as viewer:
        await viewer.set({"data.missing": "-9999"})
        answer = await viewer.ask("measure", rect=[-10, -10, 20, 100])
        part = field[:, :10]
        check_statistics(answer, part[np.isfinite(part) & (part != -9999)][:, None])
        assert answer["skipped"] == 3
        answer = await viewer.ask("measure", line=[3, 3, 6, 3])
        assert answer["values"] == [[93], ["nan"], ["inf"], None]
        answer = await viewer.ask("measure", line=[1, 0, -1, 0])
        assert answer["values"] == [[1], [0], None]
        for rect in [40, 0, 5, 5], [0, -9, 5, 5], [2, 2, 0, 0]:
            answer = await viewer.ask("measure", rect=rect)
            assert (answer["count"], answer["mean"]) == (0, [None])


async def test_measuring_follows_tiles_and_slices(viewer_of):
    batch = random_array((7, 40, 50), "f4") + 1000
    async with viewer_of(batch) as viewer:
        answer = await viewer.ask("measure", rect=[20, 30, 500, 500])
        part = grid(list(batch))[30:, 20:]
        check_statistics(answer, part[part != 0][:, None])
        await viewer.set({"axis.n_mode": "slice", "axis.n": 5})
        answer = await viewer.ask("measure", line=[2, 1, 12, 34])
        rows = np.arange(1, 35)
        columns = np.floor(np.linspace(2, 12, 34) + 0.5).astype(int)
        assert answer["values"] == batch[5, rows, columns, None].tolist()


async def test_a_bad_region_is_refused(viewer_of):
    async with viewer_of(np.zeros((4, 4))) as viewer:
        for fields in (
            {},
            {"rect": [0, 0, 1]},
            {"rect": [0, 0, -1, 1]},
            {"rect": [0.5, 0, 1, 1]},
            {"line": [0, 0, "1", 1]},
            {"line": [0, 0, 2**31, 0]},
            {"rect": [0, 0, 1, 1], "line": [0, 0, 1, 1]},
        ):
            assert (await viewer.ask("measure", **fields))["code"] == "bad_request", fields
        assert (await viewer.ask("measure", line=[0, 0, 65536, 0]))["code"] == "limit"
        assert len((await viewer.ask("measure", line=[0, 0, 65535, 0]))["values"]) == 65536

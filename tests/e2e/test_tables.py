"""A table of floats is shown as points, unless a layout says that it is a picture."""

import numpy as np
import pytest
from files import assert_same, noise, npy


@pytest.mark.parametrize("columns", [3, 4, 6])
def test_a_layout_makes_a_table_a_picture(render, tmp_path, columns):
    table = noise("f4", 100, columns)
    np.save(tmp_path / "x.npy", table)
    assert_same(render("x.npy", "--set", "data.layout=HW"), table)


@pytest.mark.parametrize("is_posted", [False, True])
def test_a_running_stream_goes_from_points_to_a_picture_and_back(serve, tmp_path, is_posted):
    table = noise("f4", 100, 4)
    np.save(tmp_path / "x.npy", table)
    server = serve("--idle-exit", "600") if is_posted else serve("x.npy")
    if is_posted:
        server.json("api/streams/x/frame", npy(table))
    for layout, expected in [("", table[:, :3]), ("HW", table), ("", table[:, :3])]:
        server.json("api/streams/x/params", {"data.layout": layout})
        assert_same(server.frame("x", "data.npy"), expected, layout)


@pytest.mark.parametrize("layout", ["HW", "THW"])
def test_a_series_of_tables_may_be_pictures(render, tmp_path, layout):
    tables = noise("f4", 3, 100, 6)
    (tmp_path / "run").mkdir()
    for step, table in enumerate(tables):
        np.save(tmp_path / "run" / f"{step}.npy", table)
    assert_same(render("run", "--set", f"data.layout={layout}", "--set", "axis.t=2"), tables[2])

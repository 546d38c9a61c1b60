"""Curves: every sample comes back, and a chart is sent enough to draw them."""

import csv
import io
import math
import os
import signal

import numpy as np
import pytest
from processes import family, is_running


def plots(server, stream="run"):
    return server.json(f"api/streams/{stream}/plots")


def charts(server, **query):
    return server.json("api/streams/run/charts?" + "&".join(f"{k}={v}" for k, v in query.items()))


def test_every_sample_comes_back_exactly_as_json_and_as_a_table(host, package):
    rng = np.random.default_rng(1)
    values = (rng.normal(size=9000) * 10.0 ** rng.integers(-300, 300, 9000)).tolist()
    values[:6] = [math.nan, math.inf, -math.inf, -0.0, 5e-324, 0.1]
    with package.Stream("run") as view:
        for step, value in enumerate(values):
            view.plot({"loss": value} | ({"lr": step / 8} if step % 100 == 0 else {}), step=step)
        view.plot({"loss": 7}, step=3)
        view.flush()
        assert host.json("api/streams")[0]["state"] == "live"
    found = plots(host)
    assert found["loss"]["step"] == [*range(9000), 3]
    assert found["loss"]["value"][:3] == ["nan", "inf", "-inf"]
    assert np.array(found["loss"]["value"], float).tobytes() == np.array([*values, 7]).tobytes()
    assert found["lr"] == {"step": [*range(0, 9000, 100)], "value": [*np.arange(0, 9000, 100) / 8]}

    rows = list(csv.DictReader(io.StringIO(host.get("api/streams/run/plots.csv").body.decode())))
    for name, curve in found.items():
        cells = [(int(row["step"]), repr(float(row[name]))) for row in rows if row[name]]
        assert cells == [(s, repr(float(v))) for s, v in zip(curve["step"], curve["value"])]


def test_names_stay_text(host, package):
    names = ["=1+1", " @x", 'a,"b"\nc', "val/µ <b>", "step"]
    with package.Stream("run") as view:
        view.plot(dict.fromkeys(names, 1))
    assert list(plots(host)) == names
    header, row = csv.reader(io.StringIO(host.get("api/streams/run/plots.csv").body.decode()))
    assert header == ["step", "'=1+1", "' @x", *names[2:]]
    assert row == ["0"] + ["1.0"] * 5


def test_a_stream_without_curves_has_empty_answers(serve):
    server = serve("julia", "--size", "16x16")
    assert plots(server, "julia") == {}
    assert server.get("api/streams/julia/plots.csv").body == b"step\n"
    for query in ["columns=1", "from=x", "from=5&to=4", "curves=-1", "curves=1x"]:
        assert server.get(f"api/streams/julia/charts?{query}").status == 400, query


def test_a_chart_keeps_spikes_and_nans_and_is_sent_only_what_is_new(host, package):
    values = np.random.default_rng(2).random(20000)
    values[[12345, 777, 5000]] = 1e6, -3, np.nan
    with package.Stream("run") as view:
        for value in values:
            view.plot({"loss": value})
        view.flush()
        first = charts(host, curves=0, columns=100)
        (curve,) = first["curves"]
        assert (first["list"], curve["width"]) == ([{"name": "loss"}], 256)
        assert len(curve["columns"]) == 79
        for start, column in zip(range(0, 20000, 256), curve["columns"]):
            part = values[start : start + 256]
            low, high = start + np.nanargmin(part), start + np.nanargmax(part)
            assert column[1] == pytest.approx(np.nanmean(part))
            assert column[2:7] == [np.isfinite(part).sum(), low, values[low], high, values[high]]
            assert column[7:] == ([1, 5000, "nan"] if np.isnan(part).any() else [])

        zoomed = charts(host, **{"curves": 0, "from": 12340, "to": 12349})["curves"][0]
        assert zoomed["columns"] == [[step, values[step]] for step in range(12339, 12351)]

        known = {
            "curves": f"0:{curve['revision']}:256",
            "columns": 100,
            "list_version": first["list_version"],
        }
        assert charts(host, **known)["curves"][0]["columns"] == []
        view.plot({"loss": 9})
        view.flush()
        news = charts(host, **known)
        assert "list" not in news and news["curves"][0]["from"] == 19968
        assert [column[5:] for column in news["curves"][0]["columns"]] == [[20000, 9]]


def crash(server, eventually):
    renderer = family(server.process.pid)[1]
    os.kill(renderer, signal.SIGKILL)
    eventually(lambda: not is_running(renderer))


def test_samples_outlast_a_crash_during_the_run_and_after_it(host, package, eventually):
    whole = {"loss": {"step": [*range(300)], "value": [*range(300)]}}
    with package.Stream("run") as view:
        for step in range(300):
            view.plot({"loss": step})
            if step == 100:
                view.flush()
                crash(host, eventually)
        eventually(view.flush)
        assert plots(host) == whole
    eventually(lambda: host.json("api/streams")[0]["state"] == "ended")
    crash(host, eventually)
    assert plots(host) == whole
    with package.Stream("run") as view:
        view.plot({"other": 1})
    assert list(plots(host)) == ["other"]


def test_an_array_with_one_axis_is_a_curve(host, package):
    with package.Stream("run") as view:
        view.show(np.zeros((4, 4)))
        view.plot({"data": 5})
        for array in [np.arange(7, dtype="i2")[::-1], np.ma.masked_equal([1.5, 2, 3], 2)]:
            view.show(array)
            view.flush()
            expected = ["nan" if value is None else value for value in array.tolist()]
            curve = {"step": [*range(len(array))], "value": expected}
            assert plots(host) == {"data": {"step": [0], "value": [5]}, "data (array)": curve}
        view.show(np.ones((4, 4)))
        view.flush()
        assert list(plots(host)) == ["data"]


def test_files_with_one_axis_are_curves(serve, render, tmp_path):
    ramp = np.linspace(0, 1, 50)
    np.save(tmp_path / "ramp.npy", ramp)
    np.savez(tmp_path / "both.npz", loss=ramp, image=np.eye(3))
    (tmp_path / "frames").mkdir()
    for i in range(3):
        np.save(tmp_path / f"frames/{i}.npy", np.full(i + 1, 3 + 4j))
    server = serve("ramp.npy", "both.npz", "frames")
    assert plots(server, "ramp")["data"]["value"] == ramp.tolist()
    assert np.array_equal(server.frame("ramp", "data.npy"), ramp)
    assert plots(server, "both") == {}
    server.json("api/streams/both/params", {"data.array": "loss"})
    assert plots(server, "both")["data"]["value"] == ramp.tolist()
    server.json("api/streams/frames/params", {"axis.t": 1})
    assert plots(server, "frames") == {"data": {"step": [0, 1], "value": [5, 5]}}

    picture = render("ramp.npy", out="ramp.png")
    rows, columns = np.nonzero(picture[..., 1] > 128)
    assert np.corrcoef(rows, columns)[0, 1] < -0.999


def test_a_curve_that_is_slow_to_read_is_waited_for(serve, tmp_path):
    np.savez(tmp_path / "run.npz", loss=np.zeros(2**24, "u1"), image=np.eye(3))
    server = serve("run.npz")
    server.json("api/streams/run/params", {"data.array": "loss"})
    answer = charts(server, fresh=1, curves=0)
    assert answer["curves"][0]["steps"] == [0, 2**24 - 1]

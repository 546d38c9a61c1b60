"""A folder or a numbered name is one stream in time, which follows a running job."""

import numpy as np
import pytest
from client import connect
from files import assert_same, noise, npy, ply, png, tiff
from volumes import npz

FRAMES = noise("u2", 12, 6, 8)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "run").mkdir()
    return tmp_path / "run"


def frame_at(server, t, stream="run", name="frame.npy"):
    server.json(f"api/streams/{stream}/params", {"axis.t": t})
    return server.frame(stream, name)


def shows(server, frame):
    return server.get("api/streams/run/frame.npy").body.endswith(frame.tobytes())


@pytest.mark.parametrize("path", ["run", "run/", "run/%d.npy"])
def test_frames_come_in_natural_order(serve, folder, path):
    for i, frame in enumerate(FRAMES):
        np.save(folder / f"{i * 5}.npy", frame)
    (folder / "loss.png").write_bytes(png(FRAMES[0], 16, 0))
    (folder / "log.txt").touch()
    (folder / "._3.npy").touch()
    server = serve(path)
    assert_same(server.frame("run"), FRAMES[0])
    assert_same(frame_at(server, 3), FRAMES[3])
    assert_same(server.frame("run", "data.npy"), FRAMES)
    server.json("api/streams/run/params", {"axis.t_mode": "max"})
    assert_same(server.frame("run"), FRAMES.max(0))


@pytest.mark.parametrize(
    "numbers",
    [
        ["0", "0.05", "0.125", "0.25", "0.5", "1.0", "2", "2.5", "2.75", "10.0"],
        ["0.00", "0.05", "0.10", "0.95", "1.00", "10.00"],
        ["1.1", "1.2", "1.9", "1.10", "1.11", "2.1"],
    ],
)
def test_numbers_with_a_point_are_times_unless_they_plainly_count(serve, folder, numbers):
    for number, frame in zip(numbers, FRAMES):
        np.save(folder / f"t_{number}.npy", frame)
    assert_same(serve("run").frame("run", "data.npy"), FRAMES[: len(numbers)])


async def test_the_file_on_show_is_named(serve, folder):
    for i, frame in enumerate([FRAMES[0], FRAMES[1], FRAMES[2].T]):
        np.save(folder / f"rho_{i * 50}.npy", frame)
    server = serve("run")
    async with connect(server, "run") as viewer:
        for t in (1, 2, 0):
            frame_at(server, t)
            name = f"rho_{t * 50}.npy"
            stats = await viewer.message(
                "stats", lambda m, n=name: m.get("array", {}).get("file") == n
            )
            assert stats["array"]["layout_from"] == "file"


def test_each_frame_has_its_own_value_for_no_data(render, folder):
    for i, missing in enumerate((-9999, -32768)):
        data = np.array([[0, 50, 100, missing]] * 2, "i2")
        (folder / f"{i}.tif").write_bytes(tiff(data, tags={42113: str(missing)}))
    assert_same(*(render("run", "--set", f"axis.t={t}", out="out.png") for t in (0, 1)))


def test_rendering_several_frames_steps_through_time(render, folder, tmp_path):
    for i in range(4):
        np.save(folder / f"{i}.npy", FRAMES[i])
    np.save(tmp_path / "all.npy", FRAMES)
    assert_same(render("run", "--frames", "3"), FRAMES[2])
    assert_same(render("run", "--frames", "9"), FRAMES[3])
    assert_same(render("run", "--frames", "3", "--set", "axis.t=1"), FRAMES[1])
    assert_same(render("all.npy", "--frames", "6", "--set", "data.layout=THW"), FRAMES[5])


def test_a_numbered_name_takes_only_its_own_files(render, folder):
    for i in range(3):
        np.save(folder / f"depth_{i:04}.npy", FRAMES[i])
        np.save(folder / f"depth_{i:04}_mask.npy", FRAMES[i + 3])
        np.save(folder / f"colour_{i:04}.npy", FRAMES[i + 6])
    assert_same(render("run/depth_%04d.npy", "--set", "axis.t=2"), FRAMES[2])


def test_a_frame_is_opened_only_when_it_is_wanted(serve, folder, eventually):
    for i in range(3):
        (folder / f"{i}.npy").write_bytes(npy(FRAMES[i])[: -5 if i == 1 else None])
    server = serve("run")
    assert_same(frame_at(server, 2), FRAMES[2])
    assert "truncated" not in server.log()
    server.json("api/streams/run/params", {"axis.t": 1})
    assert b"1.npy: the file is truncated" in server.get("api/streams/run/frame.npy").body
    np.save(folder / "1.npy", FRAMES[1])
    eventually(lambda: shows(server, FRAMES[1]))


def test_it_waits_for_a_job_and_follows_its_newest_frame(serve, folder, eventually):
    server = serve("run")
    assert server.json("api/streams")[0]["state"] == "waiting"
    for i in (0, 1):
        np.save(folder / f"{i}.npy", FRAMES[i])
    eventually(lambda: server.get("api/streams/run/data.npy").body.endswith(FRAMES[:2].tobytes()))
    assert_same(frame_at(server, 1), FRAMES[1])
    with open(folder / "2.npy", "wb", buffering=0) as file:
        file.write(npy(FRAMES[2])[:150])
        assert_same(server.frame("run"), FRAMES[1])
        file.write(npy(FRAMES[2])[150:])
    eventually(lambda: shows(server, FRAMES[2]))
    assert_same(frame_at(server, 1), FRAMES[1])
    np.save(folder / "3.npy", FRAMES[3])
    eventually(lambda: len(server.frame("run", "data.npy")) == 4)
    assert_same(server.frame("run"), FRAMES[1])


def test_frames_may_differ_and_each_has_its_own_palette(serve, folder):
    indices, palettes = noise("u1", 6, 8) >> 4, noise("u1", 2, 16, 3)
    for i, palette in enumerate(palettes):
        (folder / f"{i}.png").write_bytes(png(indices, 8, 3, PLTE=palette.tobytes()))
    (folder / "2.png").write_bytes(png(noise("u2", 3, 5, 3), 16, 2))
    server = serve("run")
    assert_same(frame_at(server, 1, name="frame.png")[..., :3], palettes[1][indices])
    assert_same(frame_at(server, 2), noise("u2", 3, 5, 3))


def test_the_chosen_array_is_taken_from_every_frame(serve, folder):
    for i in range(3):
        (folder / f"{i}.npz").write_bytes(npz(pressure=FRAMES[i], speed=FRAMES[i + 3]))
    server = serve("run", "--set", "data.array=speed")
    assert_same(server.frame("run", "data.npy"), FRAMES[3:6])


@pytest.mark.parametrize("write", [npy, ply])
def test_point_clouds_make_a_series_too(serve, render, folder, write):
    clouds = [noise("f4", count, 3) for count in (50, 70, 60)]
    for i, cloud in enumerate(clouds):
        (folder / f"{i}.{write.__name__}").write_bytes(write(cloud))
    server = serve("run")
    for t in (0, 2, 1, 9):
        assert_same(frame_at(server, t, name="data.npy"), clouds[min(t, 2)])
    first, second = (render("run", "--frames", n, "--size", "64x48", out="o.png") for n in "12")
    assert (first != second).any()


def test_rendering_a_series_with_no_files_fails(farglass, folder):
    result = farglass("render", "run/frame_%04d.npy", "-o", "out.png")
    assert result.returncode == 1 and "no frames" in result.stderr


@pytest.mark.parametrize("out", ["run/0.npy", "original.npy", "link.npy"])
def test_rendering_never_writes_over_a_frame(farglass, folder, tmp_path, out):
    np.save(folder / "0.npy", FRAMES[0])
    np.save(tmp_path / "original.npy", FRAMES[1])
    (folder / "1.npy").symlink_to("../original.npy")
    (tmp_path / "link.npy").symlink_to("run/0.npy")
    before = (tmp_path / out).read_bytes()
    assert farglass("render", "run", "--then", "blur", "-o", out).returncode != 0
    assert (tmp_path / out).read_bytes() == before

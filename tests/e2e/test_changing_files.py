"""A file is shown as it was at one moment, and again when it changes. Large ones, in part."""

import threading

import numpy as np
import pytest
from files import assert_same, noise, npy
from numpy.lib.format import open_memmap
from volumes import npz

LARGE = (80, 1024, 1024)  # past what is read whole


def test_a_file_is_shown_again_when_it_is_replaced(serve, tmp_path, eventually):
    old, new = noise("u1", 5, 7), noise("f4", 6, 9)
    np.save(tmp_path / "x.npy", old)
    server = serve("x.npy")
    assert_same(server.frame("x"), old)
    (tmp_path / "new").write_bytes(npy(new))
    (tmp_path / "new").replace(tmp_path / "x.npy")
    eventually(lambda: server.frame("x").dtype == "f4")
    assert_same(server.frame("x"), new)


@pytest.mark.parametrize("mode", ["wb", "r+b"])
def test_a_file_that_is_being_saved_is_never_half_old_and_half_new(
    serve, tmp_path, eventually, mode
):
    def save(value):
        with open(tmp_path / "x.npy", mode if value else "wb") as file:
            np.save(file, np.full((1024, 1024), value, "f4"))

    def keep_saving():
        for value in range(1, 10**6):
            save(value)
            # Now and then a slow machine gets the time to read it whole.
            while not done.wait(0.01) and value % 5 == 0 and value not in seen:
                pass
            if done.is_set():
                return

    def has_seen_enough():
        frame = server.frame("x")
        assert frame.min() == frame.max()
        seen.add(frame[0, 0])
        return len(seen) >= 15

    save(0)
    server, seen, done = serve("x.npy"), set(), threading.Event()
    writer = threading.Thread(target=keep_saving)
    writer.start()
    try:
        eventually(has_seen_enough, patience=110)
    finally:
        done.set()
        writer.join()


@pytest.mark.parametrize("shape", [(1, 300, 400), LARGE])
def test_one_sample_stored_through_a_memory_map_is_seen(serve, tmp_path, eventually, shape):
    data = open_memmap(tmp_path / "x.npy", "w+", "u1", shape)
    data[0] = 1  # later stores to these pages move no time
    server = serve("x.npy", "--set", "data.layout=THW")
    assert_same(server.frame("x"), data[0])
    for value in (2, 3):
        data[0, 200, 77] = value
        eventually(lambda: np.array_equal(server.frame("x"), data[0]))


def test_a_store_is_seen_in_any_part_that_the_picture_was_made_from(serve, tmp_path, eventually):
    data = open_memmap(tmp_path / "x.npy", "w+", "u1", LARGE)
    data[0] = 1
    server = serve("x.npy", "--set", "data.layout=ZHW", "--set", "axis.z_mode=max")
    assert (server.frame("x") == 1).all()
    data[0, 200, 77] = 2  # the plane that was read longest ago
    eventually(lambda: server.frame("x")[200, 77] == 2)


@pytest.mark.parametrize("form", ["c", "fortran", "compressed"])
def test_any_plane_of_a_large_array_is_exact(serve, tmp_path, form):
    data = np.zeros(LARGE, "u1", order="F" if form == "fortran" else "C")
    data[3], data[70], data[:, 5], data[..., 9] = (noise("u1", n, 1024) for n in (1024, 1, 80, 80))
    name = "x.npz" if form == "compressed" else "x.npy"
    (tmp_path / name).write_bytes(npz(True, data=data) if form == "compressed" else npy(data))
    server = serve(name, "--set", "data.layout=ZHW")
    for plane, index, expected in [
        ("xy", 70, data[70]),
        ("xy", 3, data[3]),
        ("xz", 5, data[:, 5]),
        ("yz", 9, data[..., 9]),
    ]:
        server.json("api/streams/x/params", {"view.plane": plane, "axis.z": index})
        assert_same(server.frame("x"), expected, plane)


def test_a_large_file_that_is_cut_short_while_on_show_harms_nothing(serve, tmp_path, eventually):
    open_memmap(tmp_path / "x.npy", "w+", "u1", LARGE)
    server = serve("x.npy", "--set", "data.layout=THW")
    assert not server.frame("x").any()
    (tmp_path / "x.npy").write_bytes(b"")
    server.json("api/streams/x/params", {"axis.t": 50})
    server.get("api/streams/x/frame.npy")
    np.save(tmp_path / "x.npy", np.ones((2, 3, 4), "u1"))
    eventually(lambda: server.get("api/streams/x/frame.npy").body.endswith(b"\1" * 12))

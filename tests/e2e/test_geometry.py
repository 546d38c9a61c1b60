"""Meshes and point clouds, against a camera and a ray caster in NumPy."""

import re

import numpy as np
import pytest
from files import assert_same, npy, ply

WIDTH, HEIGHT = 160, 120
SIZE = ["--size", f"{WIDTH}x{HEIGHT}"]
FOCAL_LENGTH = HEIGHT / 2 / np.tan(np.radians(15))

# A pyramid, whose base is one face of four corners.
CORNERS = np.float32([[-1, 0, -1], [1, 0, -1], [1, 0, 1], [-1, 0, 1], [0.25, 1.5, 0]]) + 8
FACES = [(0, 1, 2, 3), (1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4)]


def seen_from_camera(points, yaw=30, pitch=25):
    """Rightward, downward and ahead, as docs/world.md places the camera."""
    points = points - (points.min(0) + points.max(0)) / 2
    yaw, pitch = np.radians([yaw, pitch])
    eye = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    distance = 1.04 * np.linalg.norm(points, axis=1).max() / np.sin(np.radians(15))
    return (points - distance * eye) @ np.array([right, np.cross(right, eye), -eye]).T


def cast_rays(points, faces, **camera):
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    rays = np.stack([x - WIDTH / 2, y - HEIGHT / 2, np.full_like(x, FOCAL_LENGTH)], 2)
    seen, depth, face = seen_from_camera(points, **camera), 0 * x, 0 * x - 1
    normal, barycentric = 0 * rays, 0 * rays
    for number, (first, *rest) in enumerate(faces):
        for corners in ([first, *rest[i : i + 2]] for i in range(len(rest) - 1)):
            weights = rays @ np.linalg.inv(seen[corners]) / FOCAL_LENGTH
            ahead = 1 / weights.sum(2)
            hit = (weights >= 0).all(2) & ((face < 0) | (ahead < depth))
            depth[hit], face[hit] = ahead[hit], number
            barycentric[hit] = (weights * ahead[..., None])[hit]
            outward = np.cross(*(points[corners[1:]] - points[first]))
            normal[hit] = outward / np.linalg.norm(outward)
    return {"depth": depth, "face": face, "normal": normal, "barycentric": barycentric}


def output(server, stream, name):
    return server.frame(stream, f"frame.npy?pass={stream}.{name}")


def assert_draws(server, stream, points, faces, names, **camera):
    expected = cast_rays(points, faces, **camera)
    # A pixel whose centre is on an edge may go either way.
    agrees = output(server, stream, "face") == expected["face"]
    assert (~agrees).sum() < 10 and (expected["face"] >= 0).sum() > 1000
    assert_same(
        output(server, stream, "mask")[agrees], np.uint8(expected["face"] >= 0)[agrees] * 255
    )
    for name in names:
        found = output(server, stream, name)
        np.testing.assert_allclose(found[agrees], expected[name][agrees], atol=3e-3, err_msg=name)


def test_a_meshs_outputs_are_what_a_ray_caster_finds(serve, tmp_path):
    (tmp_path / "mesh.ply").write_bytes(ply(CORNERS, FACES))
    server = serve("mesh.ply", *SIZE)
    for yaw, pitch in [(30, 25), (-110, -40)]:
        server.json("api/streams/mesh/params", {"camera.yaw": yaw, "camera.pitch": pitch})
        names = ["depth", "normal", "barycentric"]
        assert_draws(server, "mesh", CORNERS, FACES, names, yaw=yaw, pitch=pitch)


def test_a_later_pass_reads_a_meshs_output(serve, tmp_path):
    (tmp_path / "mesh.ply").write_bytes(ply(CORNERS, FACES))
    (tmp_path / "scene.json").write_text(
        """{"passes": [{"use": "mesh.ply"},
                       {"use": "derivatives", "inputs": {"inputImage": "mesh.depth"}}]}"""
    )
    server = serve("scene.json", *SIZE)
    for yaw in (0, 70):
        server.json("api/streams/scene/params", {"camera.yaw": yaw})
        slopes, depth = server.frame("scene"), server.frame("scene", "frame.npy?pass=mesh.depth")
        assert depth.any()
        assert_same(slopes, np.stack(np.gradient(depth)[::-1], 2))


def test_every_form_of_ply_gives_the_same_picture(serve, tmp_path):
    colour = np.tile(np.uint8([[200], [100], [50]]), 5)
    names = ["red", "green", "blue"]
    as_bytes, as_floats = (dict(zip(names, c, strict=True)) for c in (colour, colour / 255))
    awkward = CORNERS.copy()
    awkward.view("u1")[0, 0] = ord("\n")  # the first byte of data, and a change too small to see
    files = {
        "little": ply(CORNERS, FACES, **as_bytes),
        "big": ply(CORNERS.astype("f8"), FACES, "binary_big_endian", **as_floats),
        "text": ply(CORNERS, FACES, "ascii", quality=CORNERS[:, 0], **as_bytes),
        "notepad": b"\xef\xbb\xbf" + ply(CORNERS, FACES, "ascii", "\r\n", **as_floats),
        "crlf": ply(awkward, FACES, newline="\r\n", **as_bytes),
        "newline": ply(awkward, FACES, **as_bytes),
    }
    arguments = []
    for name, file in files.items():
        (tmp_path / f"{name}.PLY").write_bytes(file)
        arguments += [f"{name}.PLY", "--set", "shading=0"]
    server = serve(*arguments, *SIZE)
    for name in files:
        assert_draws(server, name, CORNERS, FACES, ["depth"])
        assert server.frame(name)[HEIGHT // 2, WIDTH // 2].tolist() == [200, 100, 50, 255], name


def test_a_bad_ply_is_refused_with_its_cause(farglass, tmp_path):
    whole, text = ply(CORNERS, FACES), ply(CORNERS, FACES, "ascii")
    causes = {
        "face 4 of 5: the file is truncated": whole[:-3],
        "describes 2400000005 bytes": whole.replace(b"vertex 5", b"vertex 200000000"),
        "uses vertex 5, and there are 0 to 4": ply(CORNERS, [(0, 1, 5)]),
        'line 15: .* found "8;25"': text.replace(b"8.25", b"8;25"),
        "no vertex element with x, y and z": text.replace(b"float z", b"float w"),
        "not a PLY file": b"solid cube\n",
    }
    for i, file in enumerate(causes.values()):
        (tmp_path / f"{i}.ply").write_bytes(file)
    result = farglass("check", *(f"{i}.ply" for i in range(len(causes))))
    for i, cause in enumerate(causes):
        assert re.search(f"{i}.ply: .*{cause}", result.stdout + result.stderr)


def splat(points):
    """The index of the nearest point in each pixel, or -1."""
    seen, index = seen_from_camera(points), np.full((HEIGHT, WIDTH), -1)
    x, y = (seen[:, :2] / seen[:, 2:] * FOCAL_LENGTH + [WIDTH / 2, HEIGHT / 2]).astype(int).T
    for i in np.argsort(-seen[:, 2]):
        index[y[i], x[i]] = i
    return index


@pytest.mark.parametrize("kind", ["npy", "ply"])
def test_the_nearest_point_wins_even_far_from_the_origin(serve, tmp_path, kind):
    """As float32, these coordinates would be half a metre apart, in a cloud one metre wide."""
    points = np.random.default_rng(1).random((9000, 3)) + np.array([500_000, 5_400_000, 0])
    with_a_gap = np.vstack([points, [np.nan, 0, 0]])
    (tmp_path / f"cloud.{kind}").write_bytes({"npy": npy, "ply": ply}[kind](with_a_gap))
    drawn_by = "points" if kind == "npy" else "cloud"
    size = "points.point_size=1" if kind == "npy" else "point_size=1"
    server = serve(f"cloud.{kind}", "--set", size, *SIZE)
    index, depth = (
        server.frame("cloud", f"frame.npy?pass={drawn_by}.{name}") for name in ("index", "depth")
    )
    assert (index != splat(points)).sum() < 10
    ahead = seen_from_camera(points)[index.astype(int), 2]
    np.testing.assert_allclose(depth, np.where(index < 0, 0, ahead), atol=1e-5)


def test_a_kernel_writes_vertices_for_a_surface_or_points(serve, tmp_path):
    (tmp_path / "grid.cu").write_text(
        """/*{"SIZE": [4, 3], "INPUTS": [{"NAME": "lift", "TYPE": "float", "MAX": 9}]}*/
        __device__ float4 vertex(int x, int y) {
            return make_float4(x, lift * (x & y & 1), y, pack_color(1, 0.4f, 0)); }"""
    )
    server = serve("grid.cu", "--set", "shading=0", *SIZE)
    y, x = np.mgrid[:3, :4].reshape(2, -1)
    cells = np.flatnonzero((x < 3) & (y < 2))
    faces = [face for i in cells for face in [(i, i + 4, i + 1), (i + 1, i + 4, i + 5)]]
    for lift in (0, 0.75):
        server.json("api/streams/grid/params", {"lift": lift, "camera.fit": True})
        points = np.stack([x, lift * (x & y & 1), y], 1)
        assert_draws(server, "grid", points, faces, ["depth", "barycentric"])
        assert server.frame("grid")[HEIGHT // 2, WIDTH // 2].tolist() == [255, 102, 0, 255]
        assert_same(server.frame("grid", "data.npy"), np.float32(points))

    server.json("api/streams/grid/params", {"draw": "points", "point_size": 1})
    index = splat(points)
    np.testing.assert_array_equal(output(server, "grid", "face"), index)
    assert (server.frame("grid")[index >= 0] == [255, 102, 0, 255]).all()
    assert_same(server.frame("grid", "data.npy"), np.float32(points))

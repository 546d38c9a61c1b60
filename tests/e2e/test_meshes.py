"""Mesh files, from the command line to the picture. tests/unit/test_meshes.c has their details."""

import struct

import numpy as np
from files import ply

ORANGE = (200, 100, 30)
# An orthographic view down the z axis, in which a unit is 10 pixels.
FLAT = ["--size", "60x60", "--set", "shading=0", "--set", "camera.orthographic=true"]
FLAT += ["--set", "camera.yaw=0", "--set", "camera.pitch=0"]
FLAT += ["--set", "camera.fov=90", "--set", "camera.scale=3"]
U = np.array([(0, 0), (4, 0), (4, 4), (3, 4), (3, 1), (1, 1), (1, 4), (0, 4)], "f4")
U = np.pad(U, [(0, 0), (0, 1)])
U_TRIANGLES = [(0, 1, 4), (1, 2, 3), (1, 3, 4), (0, 4, 5), (0, 5, 7), (5, 6, 7)]


def test_a_concave_face_has_its_shape_and_its_colour_in_each_format(serve, tmp_path):
    text = ply(U, [range(8)], "ascii").rstrip() + b" 200 100 30\n"
    colours = b"".join(b"property uchar %s\n" % name for name in (b"red", b"green", b"blue"))
    obj = "".join(f"v {x} {y} {z}\n" for x, y, z in U)
    stl = (b"COLOR=" + bytes([*ORANGE, 255])).ljust(80) + struct.pack("<I", len(U_TRIANGLES))
    stl += b"".join(bytes(12) + U[list(t)].tobytes() + b"\0\x80" for t in U_TRIANGLES)
    files = {
        "a.ply": text.replace(b"end_header", colours + b"end_header"),
        "b.obj": f"mtllib paints\\b.mtl\n{obj}usemtl orange\nf 1 2 3 4 5 6 7 8\n".encode(),
        "c.STL": stl,
    }
    (tmp_path / "paints").mkdir()
    (tmp_path / "paints/b.mtl").write_text("newmtl orange\nKd 0.7843 0.3922 0.1176\n")
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    server = serve(*(argument for name in files for argument in (name, *FLAT)))

    expected = np.zeros((60, 60, 3), "u1")
    expected[10:50, 10:50] = ORANGE
    expected[10:40, 20:40] = 0
    for stream in "abc":
        np.testing.assert_array_equal(server.frame(stream)[..., :3], expected)


def test_splats_are_coloured_points_and_say_so(serve, eventually, tmp_path):
    harmonics = (np.array(ORANGE) / 255 - 0.5) * 2 * np.sqrt(np.pi)
    columns = {f"f_dc_{i}": np.full(8, value, "f4") for i, value in enumerate(harmonics)}
    extras = {name: np.arange(8, dtype="f4") for name in ("f_rest_0", "opacity", "intensity")}
    (tmp_path / "scene.ply").write_bytes(ply(U, **columns, **extras))
    server = serve("scene.ply", *FLAT, "--set", "point_size=4")

    assert tuple(server.frame("scene")[10, 10, :3]) == ORANGE
    eventually(lambda: "Gaussian splats" in server.log())
    for name in ("opacity", "intensity"):
        server.json("api/streams/scene/params", {"color_by": name, "colormap": "gray"})
        assert tuple(server.frame("scene")[10, 10, :3]) == (255, 255, 255)

"""Layers in one world, against a camera and a ray caster in NumPy."""

import json

import numpy as np
import pytest
from client import connect
from conftest import BACKEND
from files import npy, ply
from numpy.testing import assert_allclose, assert_array_equal

WIDTH, HEIGHT = 160, 120
SIZE = ["--size", f"{WIDTH}x{HEIGHT}"]
RED, GREEN, BLUE = np.eye(3, dtype="u1") * 255
SQUARE = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
HALVES = np.array([[0, 1, 2], [0, 2, 3]])
SURVEY = np.array([500_000.0, 5_400_000, 300])

# From (0, 0, 10) down the z axis, so that a unit at z = 0 is 20 pixels.
FRONT = {
    "camera.up": "y",
    "camera.yaw": 0,
    "camera.pitch": 0,
    "camera.target": [0, 0, 0],
    "camera.scale": 10,
    "camera.fov": float(np.degrees(2 * np.arctan(HEIGHT / 2 / 200))),
}


def pixel_of(point):
    x, y, z = point
    return int(WIDTH / 2 + 200 * x / (10 - z)), int(HEIGHT / 2 - 200 * y / (10 - z))


def sphere(count, seed=0):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


class Scene:
    """A program's stream, and what a user can find out about it."""

    def __init__(self, server, view):
        self.server, self.view = server, view

    def output(self, name=""):
        assert self.view.flush()
        return self.server.frame("x", f"frame.npy?pass=points{name and '.'}{name}")

    def picture(self):
        return self.output()[..., :3]

    def colour_at(self, point):
        x, y = pixel_of(point)
        return self.picture()[y, x].tolist()

    def columns(self):
        """The first and the last in which anything is drawn."""
        return np.flatnonzero(self.output("mask").any(0))[[0, -1]]

    def params(self, update=None):
        assert self.view.flush()
        return self.server.json("api/streams/x/params", update)


@pytest.fixture
def scene(host, package):
    with package.Stream("x") as view:
        view.set({"view.size": [WIDTH, HEIGHT]})
        yield Scene(host, view)


@pytest.fixture
def front(scene):
    scene.view.set(FRONT)
    return scene


def test_a_cloud_grows_and_moves_while_the_camera_stays(scene):
    cloud = np.float32(sphere(3000))
    scene.view.points(cloud)
    first, last = scene.columns()
    assert last - first > 0.9 * HEIGHT
    scene.view.points(cloud / 2)
    assert np.ptp(scene.columns()) == pytest.approx((last - first) / 2, abs=4)
    scene.view.points(cloud / 2 + [0.5, 0, 0])
    assert scene.columns().mean() > WIDTH / 2 + 20
    scene.params({"camera.fit": True, "camera.yaw": 30})
    assert_allclose(scene.columns(), [first, last], atol=1)
    assert_allclose(scene.params()["camera.target"], [0.5, 0, 0], atol=0.01)


def test_layers_that_come_before_anyone_looks_are_all_framed(scene):
    scene.view.points(sphere(100), name="left")
    scene.params()
    scene.view.points(sphere(100) + [20, 0, 0], name="right")
    assert scene.params()["camera.target"][0] == pytest.approx(10, abs=0.1)
    before = scene.picture()
    scene.view.points(sphere(100) + [0, 900, 0], name="later")
    assert_array_equal(scene.picture(), before)


def test_strays_are_drawn_but_not_framed(scene):
    cloud = sphere(4000) + [7, 8, 9]
    cloud[[0, 1234, 3999]] = [[0, 0, 0], [1e6, 8, 9], [7, -4e3, 9]]
    scene.view.points(cloud)
    assert np.ptp(scene.columns()) > 0.9 * HEIGHT
    scene.params({"camera.target": [1e6, 8, 9]})
    assert scene.output("index").max() == 1234


def test_the_nearest_layer_wins_and_each_can_be_hidden(front):
    view = front.view
    view.set({"back.shading": 0, "dot.shading": 0, "dot.point_size": 3})
    view.mesh(SQUARE * 2, HALVES, np.tile(RED, (4, 1)), name="back")
    view.lines([[[-2.5, 0, -1], [2.5, 0, 1]]], GREEN[None], name="rod")
    view.points([[0.5, 1, 1], [-0.5, 1, -1]], np.tile(BLUE, (2, 1)), name="dot")
    seen = {(1.25, 0, 0.5): GREEN, (-1.25, 0, -0.5): RED, (0.5, 1, 1): BLUE, (-0.5, 1, -1): RED}
    for point, colour in seen.items():
        assert front.colour_at(point) == colour.tolist(), point
    front.params({"back.visible": False})
    assert front.colour_at((-1.25, 0, -0.5)) == GREEN.tolist()
    assert front.colour_at((-0.5, 1, -1)) == BLUE.tolist()

    view.remove("rod")
    assert not (front.picture() == GREEN).all(2).any()
    names = front.params()
    assert names["back.visible"] is False and "dot.color_by" in names and "rod.visible" not in names
    view.remove("dot")
    view.remove("back")
    assert not front.picture().any()


def cast_rays(triangles, eye_z=10):
    """The depth at each pixel's centre, or 0, by Moeller and Trumbore's test."""
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    rays = np.stack([(x - WIDTH / 2) / 200, (HEIGHT / 2 - y) / 200, -np.ones_like(x)], 2)
    nearest = np.full((HEIGHT, WIDTH), np.inf)
    for a, b, c in triangles:
        across, from_a = np.cross(rays, c - a), [0, 0, eye_z] - a
        inverse, along = 1 / (across @ (b - a)), np.cross(from_a, b - a)
        u, v, depth = across @ from_a * inverse, rays @ along * inverse, along @ (c - a) * inverse
        hit = (u >= 0) & (v >= 0) & (u + v <= 1) & (depth > 0.01)
        nearest = np.where(hit, np.minimum(nearest, depth), nearest)
    return np.where(np.isinf(nearest), 0, nearest)


@pytest.mark.parametrize("size", [0.2, 2, 40], ids=["small", "medium", "past-the-eye"])
def test_triangles_of_any_size_are_where_a_ray_caster_finds_them(front, size):
    random = np.random.default_rng(2)
    count = 12 if size > 10 else 150
    triangles = random.uniform(-3, 3, (count, 1, 3)) + random.uniform(-size, size, (count, 3, 3))
    front.view.mesh(triangles.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3))
    expected = cast_rays(triangles)
    assert (expected > 0).sum() > 300
    assert (abs(front.output("depth") - expected) > 1e-3).sum() < 4


def test_a_fine_mesh_has_no_gaps_and_smooth_edges(front):
    """Half of its vertices lie exactly on pixels' centres."""
    side = 161
    y, x = np.mgrid[-2:2:161j, -2:2:161j].reshape(2, -1)
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.vstack([cells + [0, 1, side], cells + [side + 1, side, 1]])
    front.view.set({"mesh.shading": 0, "mesh.color": [1, 1, 1, 1]})
    front.view.mesh(np.float32([x, y, 0 * x]).T, faces)
    for yaw in (0, 0.3, 20):
        front.params({"camera.yaw": yaw, "camera.pitch": yaw})
        grey = front.picture()[..., 0]
        assert (grey[30:90, 52:108] == 255).all()
    assert np.unique(grey).tolist() == [0, 51, 102, 153, 204, 255]


def test_many_lines_are_drawn_as_few_are(front):
    """A GPU takes another way with thin triangles when there are many."""
    segments = np.random.default_rng(3).uniform(-2, 2, (30, 2, 3))
    segments[0] = [[0.5, 0.5, 30], [0.5, 0.5, -9]]  # from behind the eye
    front.view.lines(segments)
    few = front.output("index")
    assert few[2, 137] == 0 and len(np.unique(few)) > 25
    front.view.lines(np.vstack([segments, np.full((40_000, 2, 3), 99)]))
    assert_array_equal(front.output("index"), few)


def test_an_orthographic_camera_keeps_sizes_at_any_depth(front):
    front.view.set({"camera.orthographic": True})
    for z in (-50, 0, 50):
        front.view.mesh(SQUARE + [0, 0, z], HALVES)
        expected = np.zeros((HEIGHT, WIDTH))
        expected[40:80, 60:100] = 10 - z
        assert_allclose(front.output("depth"), expected, rtol=1e-5)


async def test_the_cursor_reads_layer_position_and_value_of_a_survey(front):
    """As floats, these coordinates would be half a metre apart."""
    view, mark = front.view, np.array([0.2625, 0.0125, 0.001])
    view.set({"camera.target": SURVEY.tolist(), "marks3.point_size": 1})
    view.mesh(SQUARE + SURVEY, HALVES, 100 + 10 * SQUARE[:, 0], name="ground")
    view.points([mark * [1, -20, -1], mark] + SURVEY, np.int32([5, 2**30 + 1]), name="marks3")
    view.lines([[[-1, 2, 0], [1, 2, 0]]] + SURVEY, [[0.0, 8.0]], name="track")
    assert view.flush()
    async with connect(front.server, "x") as viewer:
        point = await viewer.probe(*pixel_of(mark))
        assert (point["layer"], point["index"], point["value"]) == ("marks3", 1, [2**30 + 1])
        assert point["position"] == (mark + SURVEY).tolist()

        ground = await viewer.probe(*pixel_of(mark * [1, -20, -1]))
        assert (ground["layer"], ground["face"], ground["property"]) == ("ground", 0, "value")
        assert_allclose(ground["position"] - SURVEY, [0.275, -0.225, 0], atol=1e-5)
        assert ground["value"] == [pytest.approx(102.75, abs=1e-3)]

        track = await viewer.probe(90, 20)
        assert track["layer"] == "track" and track["value"] == [pytest.approx(6.1, abs=1e-3)]
        assert_allclose(track["position"] - SURVEY, [0.525, 2, 0], atol=1e-5)

        sky = await viewer.probe(2, 2)
        assert sky["layer"] is None and sky["value"] is None and "position" not in sky


@pytest.mark.parametrize("dtype", ["f4", "f8"])
async def test_each_picture_tells_its_camera_and_its_layers(front, dtype):
    front.view.points(
        (SQUARE * [1, 2, 3]).astype(dtype), np.array([3, np.nan, -4, 9], dtype), name="dots"
    )
    assert front.view.flush()
    async with connect(front.server, "x") as viewer:
        told = (await viewer.next_frame()).annotations
    c2w = [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 10], [0, 0, 0, 1]]
    assert_allclose(told["camera"]["c2w"], np.ravel(c2w), atol=1e-12)
    assert_allclose(told["camera"]["K"], [200, 200, WIDTH / 2, HEIGHT / 2])
    (layer,) = told["world"]["layers"]
    assert (layer["name"], layer["kind"], layer["count"]) == ("dots", "points", 4)
    assert layer["bounds"] == {"low": [-1, -2, 0], "high": [1, 2, 0]}
    assert layer["colorbar"]["range"] == [-4, 9]


async def test_layers_are_drawn_into_a_picture_behind_its_depth(front):
    picture, depth = np.zeros((HEIGHT, WIDTH, 3), "f4"), np.zeros((HEIGHT, WIDTH), "f4")
    picture[..., 2], depth[:60], depth[60:, :80] = 0.2, 9, 11
    front.view.set({"mesh.shading": 0})
    front.view.mesh(SQUARE, HALVES, np.tile(RED, (4, 1)))
    front.view.show(picture, depth=depth)
    expected = np.full((HEIGHT, WIDTH, 3), [0, 0, 51])
    expected[60:80, 60:100] = RED
    assert_array_equal(front.picture(), expected)
    async with connect(front.server, "x") as viewer:
        answer = await viewer.probe(80, 50)
    assert (
        answer["layer"] is None and np.float32(answer["value"]).tolist() == picture[0, 0].tolist()
    )
    assert_allclose(answer["position"], [0.0225, 0.4275, 1], atol=1e-9)
    front.view.remove("mesh")
    assert front.view.flush()
    assert_array_equal(front.server.frame("x"), picture)


@pytest.mark.skipif(BACKEND == "cuda", reason="a GPU's limit takes millions of faces to reach")
def test_faces_past_the_limit_of_overdraw_are_left_out_with_a_notice(front, eventually):
    # This one counts as filling the picture, yet is quick to draw, since it just misses a corner.
    wide = [[-10, 17, 0], [17, -10, 0], [17, 17, 0]]
    corners = np.array([[x, y, 0] for x in range(-3, 3) for y in range(-3, 3)])
    vertices = np.vstack([wide, *(corner + 0.9 * np.eye(3, k=-1) for corner in corners)])
    front.view.set({"view.size": [128, HEIGHT]})

    def count_drawn(run_length):
        """Each small triangle comes after a run of wide ones."""
        faces = np.tile([0, 1, 2], (len(corners), run_length, 1))
        faces[:, -1] += 3 + 3 * np.arange(len(corners))[:, None]
        front.view.mesh(vertices, faces.reshape(-1, 3), name="hull")
        return len(np.unique(front.output("index"))) - 1

    notice = "hull: its faces cover the picture so many times over that some are left out"
    assert count_drawn(64) == len(corners) and notice not in front.server.log()
    assert count_drawn(4096) < len(corners)
    eventually(lambda: notice in front.server.log())


def test_a_pipe_of_many_long_facets_is_whole_from_inside(front):
    angles = np.linspace(0, 2 * np.pi, 1200, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles), 20 + 0 * angles]
    facets = np.c_[np.arange(1200), np.roll(np.arange(1200), 1), np.full(1200, 1200)]
    front.view.set({"view.size": [640, 480]})
    front.view.mesh(np.vstack([ring, [0, 0, -50]]), facets)
    assert front.output("mask").all()


@pytest.mark.parametrize("dtype", ["i2", "i4", "u4", "i8"])
def test_bad_faces_and_vertices_are_left_out_with_a_notice(front, dtype):
    limits = np.iinfo(dtype)
    faces = np.array([[0, 1, 2], [0, 2, 6], [limits.max, 0, 3], [limits.min or 99, 2, 3]], dtype)
    vertices = np.vstack([SQUARE, [np.nan, 0, 0], [0, np.inf, 0]])
    front.view.mesh(vertices, np.vstack([[[0, 2, 4], [0, 5, 3]], faces]).astype(dtype), name="hull")
    assert np.unique(front.output("face")).tolist() == [-1, 2]
    assert "Layer hull: faces that name a missing vertex are left out" in front.server.log()
    front.view.mesh(vertices, HALVES, name="hull")
    assert front.output("mask").sum() == 255 * 40 * 40
    assert "Layer hull: positions that are NaN or infinite" in front.server.log()


def test_data_that_leaves_the_picture_says_so(scene):
    scene.view.points(sphere(100))
    assert scene.output("mask").any() and "out of the camera's view" not in scene.server.log()
    scene.view.points(sphere(100) + [900, 0, 0])
    assert not scene.output("mask").any() and "out of the camera's view" in scene.server.log()


def test_files_share_a_world_and_any_property_can_colour(serve, tmp_path):
    pressure = np.float32([1, 5, 5, 1])
    (tmp_path / "hull.ply").write_bytes(ply(np.float32(SQUARE), [(0, 1, 2, 3)], pressure=pressure))
    (tmp_path / "dots.npy").write_bytes(npy(np.tile([[2.0, 0, 0]], (5, 1))))
    first = FRONT | {"hull.color_by": "pressure", "hull.colormap": "gray", "hull.shading": 0}
    (tmp_path / "saved.json").write_text(json.dumps(first))
    server = serve("hull.ply", "--with", "dots.npy", "--params", "saved.json", *SIZE)
    row = server.frame("hull")[HEIGHT // 2, :, :3]
    assert_allclose(row[60:100, 0], (np.arange(40) + 0.5) / 40 * 255, atol=1)
    assert row[120].any()
    server.json("api/streams/hull/params", {"dots.visible": False, "hull.range": [3, 5]})
    row = server.frame("hull")[HEIGHT // 2, :, :3]
    assert_allclose(row[60:100, 0], np.clip((np.arange(40) - 19.5) / 20, 0, 1) * 255, atol=1)
    assert not row[120].any()
    for wrong in ({"hull.color_by": "speed"}, {"keel.visible": False}):
        assert server.post("api/streams/hull/params", json.dumps(wrong).encode()).status == 400


def test_what_cannot_be_a_layer_is_refused_with_its_cause(farglass, tmp_path):
    (tmp_path / "hull.ply").write_bytes(ply(np.float32(SQUARE), [(0, 1, 2, 3)]))
    (tmp_path / "flat.npy").write_bytes(npy(np.zeros((20, 20))))
    causes = {
        ("hull.ply", "flat.npy"): "flat.npy: it is a picture",
        ("hull.ply", "gone.ply"): "gone.ply",
        ("flat.npy", "hull.ply"): "flat.npy: it is a picture",
        ("julia", "hull.ply"): "layers can be added only to files",
    }
    for (source, layer), cause in causes.items():
        result = farglass("render", source, "--with", layer, "-o", "out.png")
        assert result.returncode == 1 and cause in result.stderr, result.stderr


def test_a_misspelt_name_is_not_taken_for_a_layers(farglass, tmp_path):
    (tmp_path / "flat.npy").write_bytes(npy(np.zeros((20, 20))))
    for name in ("colormap", "view.colormap"):
        result = farglass("render", "flat.npy", "--set", f"{name}=magma", "-o", "out.png")
        assert result.returncode != 0 and f'no parameter named "{name}"' in result.stderr


def test_tables_with_more_columns_are_points(serve, tmp_path):
    xyz = sphere(500)
    tables = {
        "values": (np.column_stack([xyz, np.full(500, 7)]), [33, 144, 141]),  # viridis's middle
        "shares": (np.column_stack([xyz, np.tile([1, 0.4, 0], (500, 1))]), [255, 102, 0]),
        "bytes": (np.column_stack([xyz, np.tile([200, 100, 30], (500, 1))]), [200, 100, 30]),
        "batch": (np.column_stack([xyz, np.ones((500, 3))])[None], [255, 255, 255]),
    }
    arguments = []
    for name, (table, _) in tables.items():
        (tmp_path / f"{name}.npy").write_bytes(npy(np.float32(table)))
        arguments += [f"{name}.npy", "--set", "points.shading=0"]
    server = serve(*arguments, *SIZE)
    for name, (_, colour) in tables.items():
        picture = server.frame(name)[..., :3]
        assert picture.shape == (HEIGHT, WIDTH, 3)
        assert_allclose(np.unique(picture[picture.any(2)], axis=0), [colour], atol=1, err_msg=name)


def test_a_stack_becomes_volumes_that_follow_its_axes_among_other_layers(serve, tmp_path):
    stack = np.zeros((2, 2, 5, 5, 5), "f4")
    stack[0, 0, 2, 1, 3] = stack[1, 1, 2, 3, 1] = 1
    stack[0, 1, 0, 0, 0] = stack[1, 0, 0, 0, 0] = 1
    (tmp_path / "stack.npy").write_bytes(npy(stack))
    (tmp_path / "floor.ply").write_bytes(ply(np.float32(SQUARE + [-2, -2, 0]), [(0, 1, 2, 3)]))
    server = serve("stack.npy", "--with", "floor.ply", *SIZE)
    modes = {"volume0.mode": "maximum", "volume1.mode": "maximum"}
    update = FRONT | {
        "camera.orthographic": True,
        "view.plane": "volume",
        "axis.c_mode": "composite",
    }
    server.json("api/streams/stack/params", update | modes)
    for index, (x, y), channels in [(0, (3, 1), [0, 1, 0]), (1, (1, 2.95), [1, 0, 1])]:
        server.json("api/streams/stack/params", {"axis.n": index})
        picture = server.frame("stack")[..., :3]
        assert (picture[pixel_of((x, y, 0))[::-1]] > 128).tolist() == channels
        assert picture[pixel_of((-2, -2, 0))[::-1]].all()
    server.json("api/streams/stack/params", {"view.plane": "xy", "axis.n_mode": "slice"})
    assert_array_equal(server.frame("stack"), stack[1, :, 2].transpose(1, 2, 0))


async def test_an_old_frame_is_drawn_and_probed_under_the_present_camera(front):
    for step in range(3):
        front.view.points([[step, 0, 0]], [10.0 * step], step=step)
        assert front.view.flush()
    front.params({"history.step": 1, "camera.target": [2, 0, 0]})
    async with connect(front.server, "x") as viewer:
        answer = await viewer.probe(*pixel_of((-0.99, -0.01, 0)))
    assert (answer["position"], answer["value"]) == ([1, 0, 0], [10])


async def test_a_program_that_has_ended_can_still_be_probed(front, eventually):
    front.view.mesh(SQUARE, HALVES)
    assert front.output("mask").any()
    front.view.close()
    eventually(lambda: front.server.json("api/streams")[0]["state"] == "ended")
    async with connect(front.server, "x") as viewer:
        assert (await viewer.probe(70, 50))["face"] == 1


def test_choosing_a_plane_makes_a_guessed_batch_a_volume(serve, tmp_path):
    block = np.random.default_rng(4).random((6, 7, 8), "f4")
    (tmp_path / "block.npy").write_bytes(npy(block))
    server = serve("block.npy", *SIZE)
    values = server.json("api/streams/block/params", {"view.plane": "volume"})
    assert values["data.layout"] == "ZHW" and values["volume.visible"]
    server.json("api/streams/block/params", {"view.plane": "xz"})
    assert_array_equal(server.frame("block"), block[:, 3])


def test_the_first_files_layer_answers_to_its_name_and_to_none(serve, tmp_path):
    for name in ("alone", "joined"):
        (tmp_path / f"{name}.ply").write_bytes(ply(np.float32(SQUARE), [(0, 1, 2, 3)]))
    alone = ["alone.ply", "--set", "alone.draw=points"]
    server = serve(*alone, "joined.ply", "--with", "alone.ply", "--set", "draw=points", *SIZE)
    assert server.json("api/streams/alone/params")["draw"] == "points"
    values = server.json("api/streams/joined/params", {"shading": 0, "joined.shading": 0})
    assert (values["joined.draw"], values["alone.draw"]) == ("points", "facets")
    assert (values["joined.shading"], values["alone.shading"]) == (0, 0.75)


def test_a_value_that_suits_no_layer_of_a_program_gives_a_notice(scene):
    scene.view.points(sphere(9), name="dots")
    scene.params({"dot.visible": False, "dots.color_by": "speed", "dots.shading": 0})
    log = scene.server.log()
    assert "dot.visible is set, but no layer" in log and "dots.color_by must be one of" in log
    assert "shading" not in log


async def test_the_cursor_finds_the_world_behind_a_filter(serve, tmp_path):
    (tmp_path / "plate.ply").write_bytes(ply(np.float32(SQUARE), HALVES.tolist()))
    settings = [f"--set={k}={str(v).strip('[]').replace(' ', '')}" for k, v in FRONT.items()]
    server = serve("plate.ply", "--then", "edges", *SIZE, *settings)
    x, y = pixel_of([-0.5, 0.5, 0])
    async with connect(server, "plate") as viewer:
        answer = await viewer.probe(x, y)
        assert (answer["layer"], answer["face"], answer["depth"]) == ("plate", 1, pytest.approx(10))
        assert_allclose(answer["position"], [-0.475, 0.475, 0], atol=1e-5)
        assert_array_equal(answer["value"], server.frame("plate", "frame.npy")[y, x])
        await viewer.set({"view.pass": "plate.depth"})
        answer = await viewer.probe(x, y)
        assert (answer["layer"], answer["value"]) == ("plate", [pytest.approx(10)])

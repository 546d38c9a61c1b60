"""Volumes, against a ray marcher in NumPy and against shapes whose answer is known."""

import asyncio

import numpy as np
import pytest
from client import connect
from volumes import nifti

WIDTH, HEIGHT = 96, 72
GREY = {"colormap": "gray"}
OPAQUE = {"mode": "maximum", "opacity": "0,1", "density": 1000, **GREY}


class World:
    """A published stream, with a black background and a camera whose rays the test knows."""

    def __init__(self, host, package):
        self.host, self.view = host, package.Stream("w", quiet=True)

    def set(self, layer=None, **params):
        self.view.flush()
        prefix = f"{layer}." if layer else ""
        self.host.json("api/streams/w/params", {prefix + k: v for k, v in params.items()})

    def aim(self, target, height, yaw=0, pitch=0, orthographic=True, fov=30):
        """`height` is the picture's, at the target."""
        reach = height / 2 / np.tan(np.radians(fov / 2))
        self.set(**{"view.size": [WIDTH, HEIGHT], "points.background": [0, 0, 0, 1]})
        camera = {"yaw": yaw, "pitch": pitch, "orthographic": orthographic, "fov": fov}
        self.set("camera", target=list(target), scale=reach, distance=1, up="y", **camera)
        yaw, pitch = np.radians([yaw, pitch])
        back = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
        right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
        y, x = (np.mgrid[:HEIGHT, :WIDTH, :1][:2] + 0.5) * height / HEIGHT
        offset = (x - height * WIDTH / HEIGHT / 2) * right + (y - height / 2) * np.cross(
            right, back
        )
        self.reach = reach
        self.origins = target + reach * back + offset * orthographic
        self.rays = offset / reach * (not orthographic) - back

    def picture(self):
        self.view.flush()
        return self.host.frame("w")[..., :3] / 255

    def depth(self):
        return self.host.frame("w", "frame.npy?pass=points.depth")

    def probe(self, x, y):
        async def ask():
            async with connect(self.host, "w") as client:
                return await client.probe(x, y)

        return asyncio.run(ask())

    def samples(self, volume, spacing=(1, 1, 1), origin=(0, 0, 0), span=30, count=400):
        """Trilinear samples along each ray, NaN outside, and the distance between them."""
        depths = self.reach + (np.arange(count) + 0.5 - count / 2) * 2 * span / count
        points = self.origins[:, :, None] + self.rays[:, :, None] * depths[:, None]
        at = (points - origin)[..., ::-1] / spacing
        last = np.array(volume.shape) - 1
        is_inside = ((at >= -0.5) & (at <= last + 0.5)).all(-1)
        at = np.clip(at[is_inside], 0, last)
        first = np.minimum(at.astype(int), last - 1)
        values = np.full(is_inside.shape, np.nan)
        values[is_inside] = sum(
            volume[tuple((first + corner).T)] * np.abs(1 - np.array(corner) - (at - first)).prod(1)
            for corner in np.ndindex(2, 2, 2)
        )
        return values, 2 * span / count * np.linalg.norm(self.rays, axis=2, keepdims=True)


@pytest.fixture
def world(host, package):
    world = World(host, package)
    yield world
    world.view.close()


def blobs(shape):
    """Two smooth lumps from 0 to 1, with empty space between them."""
    z, y, x = np.meshgrid(*(np.linspace(0, 1, size) for size in shape), indexing="ij")

    def lump(cx, cy, cz, radius):
        return np.maximum(1 - ((x - cx) ** 2 + (y - cy) ** 2 + (z - cz) ** 2) / radius**2, 0) ** 2

    return np.float32(lump(0.3, 0.35, 0.3, 0.28) + 0.7 * lump(0.75, 0.7, 0.72, 0.24))


def front_view(world, shape):
    """A pixel for each voxel, looking down z. Gives what cuts the volume out of the picture."""
    _, rows, columns = shape
    world.aim([columns // 2 - 0.5, rows // 2 - 0.5, 0], HEIGHT)
    top, left = HEIGHT // 2 + rows // 2 - rows, WIDTH // 2 - columns // 2
    return lambda picture: picture[top : top + rows, left : left + columns][::-1]


TYPES = {
    "uint8": lambda a: np.uint8(a),
    "int8": lambda a: np.int8(a - 128),
    "big-endian uint16": lambda a: (a * 200).astype(">u2"),
    "int16": lambda a: np.int16(a * 16 - 1024),
    "float16": lambda a: np.float16(a),
    "float32 in Fortran order": lambda a: np.asfortranarray(np.float32(a) - 100),
    "a ripple on a large double": lambda a: 101325 + 1e-6 * a,
    "tiny doubles": lambda a: 1e-50 * a,
    "int64": lambda a: np.int64(a) + 2**40,
}


def test_a_maximum_projection_along_an_axis_is_numpys_for_every_type(world):
    levels = np.random.default_rng(1).random((21, 19, 43)) ** 40 * 255 // 1
    levels[0, 0, 0], levels[-1, -1, -1] = 0, 255
    for number, (name, convert) in enumerate(TYPES.items()):
        volume = convert(levels)
        world.view.volume(volume, name=f"v{number}")
        world.set(f"v{number}", **OPAQUE)
        cut = front_view(world, levels.shape)
        found = cut(world.picture()[..., 0]) * 255
        np.testing.assert_allclose(found, levels.max(0), atol=1.01, err_msg=name)
        world.view.remove(f"v{number}")


@pytest.mark.parametrize("orthographic", [False, True])
def test_emission_and_projection_match_a_fine_march(world, orthographic):
    volume, spacing, origin = blobs((20, 36, 44)), (1.5, 0.8, 0.6), (5e6, -3e5, 40)
    world.view.volume(volume, spacing=spacing, origin=origin[::-1], name="v")
    world.set("v", range=[0, 1], opacity="0.1,0 0.6,1", density=9, **GREY)
    world.aim(np.add(origin, [13, 14, 14]), 40, yaw=50, pitch=-35, orthographic=orthographic)
    values, step = world.samples(volume, spacing, origin)
    values = np.nan_to_num(values)
    depths = 9 * np.interp(values, [0.1, 0.6], [0, 1]) * step / 30
    arriving = np.exp(depths - np.cumsum(depths, 2))
    expected = (values * arriving * -np.expm1(-depths)).sum(2)
    assert expected.max() > 0.5
    np.testing.assert_allclose(world.picture()[..., 0], expected, atol=0.02)

    world.set("v", **OPAQUE)
    np.testing.assert_allclose(world.picture()[..., 0], values.max(2), atol=0.03)


def test_a_uniform_slab_absorbs_by_beers_law_up_to_its_clipping_box_and_to_a_surface(world):
    world.view.volume(np.ones((40, 20, 20), "f4"), name="fog")
    world.set("fog", range=[0, 1], opacity="0,1", density=2, **GREY)
    cut = front_view(world, (40, 20, 20))
    np.testing.assert_allclose(cut(world.picture()), 1 - np.exp(-2), atol=0.005)

    world.set("fog", clip_z=[0.25, 1], clip_x=[0, 0.5])
    np.testing.assert_allclose(cut(world.picture())[:, :10], 1 - np.exp(-1.5), atol=0.005)
    assert not cut(world.picture())[:, 10:].any()

    wall = [[-50, -50, 29.5], [90, -50, 29.5], [-50, 90, 29.5]]
    world.view.mesh(np.float32(wall), [[0, 1, 2]], color=np.zeros((3, 3), "u1"), name="wall")
    np.testing.assert_allclose(cut(world.picture())[:, :10], 1 - np.exp(-0.5), atol=0.01)


def test_a_narrow_peak_of_the_opacity_curve_is_not_stepped_over(world):
    ramp = np.float32(np.arange(8)[:, None, None] / 7 * np.ones((8, 20, 20)))
    world.view.volume(ramp, name="v")
    world.set("v", opacity="0.48,0 0.5,1 0.52,0", density=200, **GREY)
    cut = front_view(world, ramp.shape)
    optical_depth = 200 * 0.02 * 7 / 20
    np.testing.assert_allclose(cut(world.picture()), 0.5 * (1 - np.exp(-optical_depth)), atol=0.02)


def test_overlapping_volumes_mix_whichever_came_first(world):
    for name, value in [("dark", 0), ("bright", 1)]:
        world.view.volume(np.full((16, 20, 20), value, "f4"), name=name)
        world.set(name, range=[0, 1], opacity="0,1", density=2, **GREY)
    cut = front_view(world, (16, 20, 20))
    np.testing.assert_allclose(cut(world.picture()), 0.5 * (1 - np.exp(-3.2)), atol=0.005)


def test_an_isosurface_of_distances_is_a_lit_sphere_at_its_depth(world):
    spacing, centre = np.array([1, 0.5, 0.75]), np.array([13.0, 12, 14])
    places = np.moveaxis(np.indices((28, 50, 36)), 0, 3) * spacing
    distances = np.float32(np.linalg.norm(places[..., ::-1] - centre, axis=3))
    world.view.volume(distances, spacing=tuple(spacing), name="ball")
    world.set("ball", mode="isosurface", level=10, color=[1, 1, 1, 1])
    world.aim(centre, 30, yaw=-120, pitch=20, orthographic=False)
    lengths = np.linalg.norm(world.rays, axis=2)
    along = ((centre - world.origins) * world.rays).sum(2) / lengths
    half_chords = np.sqrt(np.maximum(100 - (world.reach**2 - along**2), 0))
    inside, outside = half_chords > 2, world.reach**2 - along**2 > 101
    across_surface = (world.depth() * lengths - (along - half_chords)) * half_chords / 10
    assert np.abs(across_surface[inside]).max() < 0.03
    light = world.picture()[..., 0]
    np.testing.assert_allclose(light[inside], 0.2 + 0.08 * half_chords[inside], atol=0.015)
    assert inside.sum() > 1500 and not light[outside].any()


@pytest.mark.parametrize("mode", ["emission", "maximum"])
def test_the_cursor_finds_a_voxel_and_its_true_value(world, mode):
    volume = np.zeros((30, 20, 20), "i8")
    volume[17, 4, 12] = 2**53 + 1
    world.view.volume(volume, name="v")
    world.set("v", mode=mode)
    front_view(world, volume.shape)
    answer = world.probe(WIDTH // 2 + 2, HEIGHT // 2 + 5)
    assert (answer["layer"], answer["index"]) == ("v", [17, 4, 12])
    assert answer["value"] == [str(2**53 + 1)]
    np.testing.assert_allclose(answer["position"], [12, 4, 17], atol=0.01)
    assert not world.probe(WIDTH // 2, HEIGHT // 2).get("layer")


def test_voxels_with_no_data_are_empty_and_a_hot_one_does_not_set_the_range(world):
    volume = np.float32(np.random.default_rng(2).integers(0, 256, (1, 40, 40)).repeat(32, 0))
    volume[:, 0, :2] = [0, 255]
    expected = volume[0].copy()
    volume[3, 20, 20], expected[20, 20] = 1e6, 255
    volume[:8, 8:16], volume[30, 30], volume[:, 33:36] = np.nan, np.inf, np.nan
    expected[33:36] = 0
    world.view.volume(volume, name="v")
    world.set("v", **OPAQUE)
    cut = front_view(world, volume.shape)
    np.testing.assert_allclose(cut(world.picture()[..., 0]) * 255, expected, atol=1.01)


def test_a_bad_opacity_curve_is_refused_by_name(world):
    world.view.volume(blobs((8, 8, 8)), name="v")
    world.picture()
    for curve in ["", "0.5", "0.6,0 0.4,1", "0,2", "0,nan", "0,0 1,1 more"]:
        answer = world.host.post("api/streams/w/params", {"v.opacity": curve})
        assert answer.status == 400 and "opacity takes points" in answer.json()["message"], curve


def test_classes_are_not_offered_as_a_colour_map(world):
    world.view.volume(blobs((8, 8, 8)), name="v")
    before = world.picture()
    world.host.post("api/streams/w/params", {"v.colormap": "labels"})
    assert before.any() and (world.picture() == before).all()
    assert world.host.json("api/streams/w/params")["v.colormap"] == "viridis"


def test_a_file_with_a_depth_is_shown_as_a_volume(render, tmp_path):
    np.save(tmp_path / "stack.npy", blobs((24, 24, 24)))
    settings = ["view.plane=volume", "volume.mode=isosurface"]
    picture = render("stack.npy", "--size", "96x72", *(f"--set={s}" for s in settings))
    covered = (picture != picture[0, 0]).any(2)
    assert picture.shape[:2] == (72, 96) and 50 < covered.sum() < 1000


def test_a_stack_stands_as_its_slices_are_shown(render, tmp_path):
    stack = np.zeros((16, 16, 16), "u1")
    stack[:, :4, :4] = 255
    np.save(tmp_path / "stack.npy", stack)
    settings = ["view.plane=volume", "camera.yaw=0", "camera.pitch=0"]
    picture = render("stack.npy", "--size", "64x64", *(f"--set={s}" for s in settings))
    rows, columns = np.nonzero(picture[..., :3].any(2))
    assert rows.max() < 32 and columns.max() < 32


async def find_surface(server, stream, target):
    """The place on the isosurface that lies in front of `target`, seen down z."""
    camera = {"target": list(target), "up": "y", "yaw": 0, "pitch": 0, "orthographic": True}
    async with connect(server, stream) as client:
        await client.set({"view.size": [65, 65], **{f"camera.{k}": v for k, v in camera.items()}})
        return (await client.probe(32, 32))["position"]


async def test_a_volume_lies_where_its_file_or_its_user_puts_it(serve, tmp_path):
    steps, first = np.array([[0, -1.6, 0.6], [0.9, 0, 0], [0, 1.2, 0.8]]), np.array([90, -60, 5])
    centre = steps @ [12, 7, 15] + first
    places = np.moveaxis(np.indices((22, 16, 28)), 0, 3) @ steps.T + first
    distances = np.float32(np.linalg.norm(places - centre, axis=3))
    (tmp_path / "ct.nii").write_bytes(nifti(distances, np.c_[steps, first]))
    settings = ["view.plane=volume", "volume.mode=isosurface", "volume.level=6"]
    server = serve("ct.nii", *(f"--set={setting}" for setting in settings))
    server.frame("ct")
    assert server.json("api/streams/ct/params")["camera.up"] == "z"
    found = await find_surface(server, "ct", centre)
    np.testing.assert_allclose(found, centre + [0, 0, 6], atol=0.1)

    sizes = server.json("api/streams/ct/params")["volume.voxel_size"]
    moved = {"volume.position": [0, 0, 0], "volume.voxel_size": [2 * size for size in sizes]}
    server.json("api/streams/ct/params", moved)
    found = await find_surface(server, "ct", 2 * (centre - first))
    np.testing.assert_allclose(found, 2 * (centre - first) + [0, 0, 12], atol=0.2)


def test_only_the_parameters_of_the_present_mode_are_listed(world):
    world.view.volume(blobs((8, 8, 8)), name="v")
    for mode in ["isosurface", "emission", "isosurface"]:
        world.set("v", mode=mode)
        world.picture()
        listed = world.host.json("api/streams/w/params")
        assert ("v.level" in listed) == (mode == "isosurface") == ("v.opacity" not in listed)


def test_what_the_data_decides_is_not_frozen_by_saving(world):
    async def save():
        async with connect(world.host, "w") as client:
            saved = [param["name"] for param in client.description["params"] if param["saved"]]
            return {name: client.values[name] for name in saved if name.startswith("v.")}

    ramp = np.float32(np.arange(9)[:, None, None] * np.ones((9, 20, 20)))
    world.view.volume(ramp, name="v")
    world.set("v", mode="isosurface")
    front_view(world, ramp.shape)
    world.picture()
    saved = asyncio.run(save())

    world.view.volume(100 + 10 * ramp, spacing=(2, 1, 1), origin=(5, 0, 0), name="v")
    world.set("v", level=120)
    np.testing.assert_allclose(world.probe(48, 36)["position"][2], 5 + 2 * 2, atol=0.01)
    world.set(**saved)
    np.testing.assert_allclose(world.probe(48, 36)["position"][2], 5 + 2 * 4, atol=0.01)
    world.set("v", position=[1, 2, 3])
    world.picture()
    assert asyncio.run(save()) == {**saved, "v.position": [1, 2, 3]}


async def test_a_volume_that_has_come_to_rest_is_refined_to_its_snapshot(serve, tmp_path):
    np.save(tmp_path / "fog.npy", np.random.default_rng(3).integers(0, 256, (48, 48, 48), "u1"))
    server = serve("fog.npy", "--size", "400x400", "--set", "view.plane=volume")
    exact = server.frame("fog")[..., :3]
    server.json("api/streams/fog/params", {"camera.yaw": 80})
    async with connect(server, "fog") as viewer:
        await viewer.exact_picture((await viewer.set({"camera.yaw": 70}))["revision"])
        await viewer.set({"camera.yaw": 30})
        await viewer.until(lambda: np.array_equal(viewer.picture, exact))

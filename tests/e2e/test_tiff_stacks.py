"""A TIFF's pages, the axes that its description gives them, and what it leaves out."""

import struct

import numpy as np
import pytest
from client import connect
from files import assert_same, noise, tiff, tiff_stack
from volumes import imagej, ome

STACK = noise("u2", 2, 3, 2, 9, 11)  # T, Z, C, H, W
PAGES = STACK.reshape(-1, 9, 11)
SIZES = {"SizeT": 2, "SizeZ": 3, "SizeC": 2, "SizeY": 9, "SizeX": 11}
SPACING = {
    "PhysicalSizeX": 0.5,
    "PhysicalSizeY": 0.25,
    "PhysicalSizeZ": 2000,
    "PhysicalSizeZUnit": "nm",
}
CHANNELS = '<Channel Name="DAPI" Color="65535"/><Channel Name="GFP &amp; more" Color="16711935"/>'


def imagej_stack():
    text = imagej(images=12, channels=2, slices=3, frames=2, unit="micron", spacing=2.0)
    return tiff_stack(PAGES, ">", [{270: text, 282: 2.0, 283: 4.0}])


def ome_stack():
    text = ome(("cell", {"DimensionOrder": "XYCZT", **SIZES, **SPACING}, CHANNELS + "<TiffData/>"))
    return tiff_stack(PAGES, tags=[{270: text}], deflate=True)


@pytest.fixture(params=["file", "posted"])
def open_tiff(request, serve, tmp_path):
    """Gives a server whose stream "x" shows the bytes."""

    def start(file):
        (tmp_path / "x.tif").write_bytes(file)
        server = serve("x.tif") if request.param == "file" else serve("--idle-exit", "600")
        if request.param == "posted":
            server.json("api/streams/x/frame", file)
        return server

    return start


def frame_with(server, params):
    server.json("api/streams/x/params", params)
    return server.frame("x")


async def described(server, plane="xy"):
    frame_with(server, {"view.plane": plane})
    async with connect(server, "x") as viewer:
        stats = await viewer.message("stats", lambda m: m.get("array", {}).get("plane") == plane)
    return stats["array"]


@pytest.mark.parametrize("make", [imagej_stack, ome_stack])
async def test_a_hyperstack_has_its_axes_and_spacing(open_tiff, make):
    server = open_tiff(make())
    assert_same(server.frame("x", "data.npy"), STACK)
    assert_same(server.frame("x"), np.moveaxis(STACK[0, 1], 0, 2))
    assert_same(frame_with(server, {"axis.t": 1, "axis.z": 2}), np.moveaxis(STACK[1, 2], 0, 2))
    assert_same(frame_with(server, {"page": 7}), PAGES[7])
    array = await described(server)
    assert (array["layout"], array["spacing"], array["unit"]) == ("TZCHW", [0.5, 0.25], "µm")
    assert array["spacings"] == pytest.approx([0, 2, 0, 0.25, 0.5])
    assert (await described(server, "xz"))["spacing"] == pytest.approx([0.5, 2])


async def test_ome_channels_have_their_names_and_colours(open_tiff):
    server = open_tiff(ome_stack())
    assert (await described(server))["channel_names"] == ["DAPI", "GFP & more"]
    values = server.json("api/streams/x/params")
    assert values["axis.c_mode"] == "composite"
    assert [values[f"channel{c}.color"][:3] for c in (0, 1)] == [[0, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("names", "colours"),
    [(("Hoechst 33342", "actin-mCherry"), "br"), (("CY5", "EGFP"), "mg"), (("GFP", "FITC"), "gm")],
)
def test_channels_with_no_colours_take_their_dyes_if_those_tell_them_apart(
    open_tiff, names, colours
):
    channels = "".join(f'<Channel Name="{name}"/>' for name in names)
    text = ome(("cell", {"DimensionOrder": "XYCZT", **SIZES}, channels + "<TiffData/>"))
    server = open_tiff(tiff_stack(PAGES, tags=[{270: text}]))
    server.frame("x")
    values = server.json("api/streams/x/params")
    known = {"r": [1, 0, 0], "g": [0, 1, 0], "b": [0, 0, 1], "m": [1, 0, 1]}
    assert [[round(v) for v in values[f"channel{c}.color"][:3]] for c in (0, 1)] == [
        known[colour] for colour in colours
    ]


def test_imagej_channels_have_their_ranges_and_colours(open_tiff):
    ramp, dark = bytes(range(256)), bytes(256)
    parts = [b"IJIJ" + struct.pack(">4sI4sI", b"rang", 1, b"luts", 2)]
    parts += [struct.pack(">4d", 10, 500, 0, 9000), ramp + dark + ramp, dark + ramp + ramp]
    tags = {270: imagej(images=2, channels=2), 50838: [*map(len, parts)], 50839: b"".join(parts)}
    server = open_tiff(tiff_stack(PAGES[:2], ">", [tags]))
    server.frame("x")
    values = server.json("api/streams/x/params")
    assert [values[f"channel{c}.color"][:3] for c in (0, 1)] == [[1, 0, 1], [0, 1, 1]]
    assert [values[f"channel{c}.range"] for c in (0, 1)] == [[10, 500], [0, 9000]]


def test_ome_planes_lie_where_the_xml_says_and_each_image_is_an_array(serve, tmp_path):
    shuffled = "".join(
        f'<TiffData IFD="{5 - 3 * t - z}" FirstT="{t}" FirstZ="{z}"/>' for t, z in np.ndindex(2, 3)
    )
    text = ome(
        ("left", {"DimensionOrder": "XYTZC", "SizeT": 2, "SizeZ": 3}, shuffled),
        ("right", {"DimensionOrder": "XYZCT", "SizeZ": 6}, '<TiffData IFD="6" PlaneCount="6"/>'),
    )
    (tmp_path / "x.tif").write_bytes(tiff_stack(PAGES, tags=[{270: text}]))
    server = serve("x.tif")
    assert_same(server.frame("x", "data.npy"), PAGES[5::-1].reshape(2, 3, 9, 11).swapaxes(0, 1))
    server.json("api/streams/x/params", {"data.array": "right"})
    assert_same(server.frame("x", "data.npy"), PAGES[6:])


def test_an_ome_set_whose_other_files_are_not_read_says_so(serve, tmp_path):
    elsewhere = '<TiffData PlaneCount="2"><UUID>urn:uuid:2</UUID></TiffData>'
    text = ome(("cell", {"DimensionOrder": "XYZCT", "SizeZ": 2}, elsewhere))
    (tmp_path / "x.tif").write_bytes(tiff_stack(PAGES[:3], tags=[{270: text}]))
    server = serve("x.tif")
    assert_same(server.frame("x", "data.npy"), PAGES[:3])
    assert "in other files" in server.log()


def test_imagej_writes_one_directory_for_a_large_stack(open_tiff):
    tags = {257: 9, 273: 8, 278: 9, 279: PAGES[0].nbytes, 270: imagej(images=12, slices=12)}
    server = open_tiff(tiff(np.concatenate(PAGES), ">", tags))
    assert_same(frame_with(server, {"axis.z": 11}), PAGES[11])
    assert_same(server.frame("x", "data.npy"), PAGES)


def test_an_array_from_tifffile_keeps_its_shape(open_tiff):
    text = '{"shape": [2, 3, 2, 9, 11], "axes": "TZCYX"}'
    assert_same(open_tiff(tiff_stack(PAGES, tags=[{270: text}])).frame("x", "data.npy"), STACK)


def test_plain_pages_may_have_any_size_and_type(open_tiff):
    pages = [PAGES[0], noise("u1", 5, 7, 3), noise("f4", 9, 11)]
    server = open_tiff(tiff_stack(pages))
    assert_same(server.frame("x"), pages[0])
    for page in (2, 1, 0, 7):
        assert_same(frame_with(server, {"page": page}), pages[min(page, 2)])


def test_every_page_of_a_long_stack_is_found(open_tiff):
    pages, tags = noise("u2", 700, 2, 3), [{}] * 700
    tags[200], tags[450] = {270: "longer than the others"}, {254: 1, 270: "an overview"}
    server = open_tiff(tiff_stack(pages, tags=tags))
    assert_same(server.frame("x", "data.npy"), np.delete(pages, 450, 0))


def test_overviews_and_masks_are_no_pages(open_tiff):
    pages = [PAGES[0], PAGES[0, ::2, ::2], noise("u1", 9, 11), PAGES[1]]
    server = open_tiff(tiff_stack(pages, tags=[{}, {254: 1}, {254: 4, 262: 4}]))
    assert_same(server.frame("x", "data.npy"), PAGES[:2])


@pytest.mark.parametrize(
    ("dtype", "text"),
    [("u1", ""), ("f4", ""), ("i2", "-9999"), ("i2", "1e3"), ("u1", "-9999"), ("u2", "nan")],
)
async def test_empty_tiles_are_no_data_and_real_zeros_are_not(open_tiff, dtype, text):
    tags = {42113: text} if text else {}
    data = (np.arange(32 * 32).reshape(32, 32) % 100).astype(dtype)
    server = open_tiff(tiff(data, tile=16, deflate=True, empty=[1], tags=tags))
    np.testing.assert_array_equal(server.frame("x")[:, :16], data[:, :16])
    async with connect(server, "x") as viewer:
        await viewer.next_frame()
        assert (await viewer.probe(20, 3)).get("missing")
        assert not (await viewer.probe(0, 0)).get("missing")


@pytest.mark.parametrize(
    ("dtype", "read_as", "missing"),
    [("u1", "f4", np.nan), ("i4", "f8", np.nan), ("f4", "f4", np.nan), ("i8", "i8", -(2**63))],
)
@pytest.mark.parametrize("sparse", [0, 2])
async def test_empty_tiles_in_one_page_are_no_data_in_the_whole_stack(
    open_tiff, dtype, read_as, missing, sparse
):
    pages = (np.arange(3 * 32 * 32).reshape(3, 32, 32) % 257).astype(dtype)  # every byte occurs
    pages[:, 0, 0] = 0
    server = open_tiff(tiff_stack(pages, tile=16, deflate=True, empty={sparse: [1]}))
    masked = np.ma.array(pages.astype(read_as))
    masked[sparse, :16, 16:] = np.ma.masked
    assert_same(server.frame("x", "data.npy"), masked.filled(missing))
    assert_same(frame_with(server, {"axis.z_mode": "min"}), masked.min(0).data)
    np.testing.assert_allclose(frame_with(server, {"axis.z_mode": "mean"}), masked.mean(0), 1e-6)
    async with connect(server, "x") as viewer:
        await viewer.next_frame()
        for z in range(3):
            frame_with(server, {"axis.z_mode": "slice", "axis.z": z})
            assert bool((await viewer.probe(20, 3)).get("missing")) == (z == sparse)
            assert not (await viewer.probe(0, 0)).get("missing")


def test_gdals_no_data_is_left_out_of_the_range(open_tiff):
    data = np.tile(np.linspace(200, 500, 256, dtype="f4"), (8, 1))
    data[4:] = -9999
    shown = open_tiff(tiff(data, tags={42113: "-9999"})).frame("x", "frame.png")
    np.testing.assert_allclose(shown[0, :, 0], np.arange(256), atol=2)


def test_pages_in_a_loop_are_refused_and_a_cut_stack_shows_what_is_left(serve, tmp_path):
    file = tiff_stack(PAGES)
    (tmp_path / "x.tif").write_bytes(file[: len(file) // 2 + 20])
    server = serve("x.tif")
    assert_same(server.frame("x", "data.npy"), PAGES[:6])
    assert "only 6 pages" in server.log()
    assert "loop" in server.post("api/streams/y/frame", file[:-4] + file[4:8]).json()["message"]


def test_what_tifffile_writes(serve, tmp_path):
    tifffile = pytest.importorskip("tifffile", reason="tifffile is not installed")
    axes = {"metadata": {"axes": "TZCYX"}, "photometric": "minisblack"}
    kinds = {
        "imagej": {"imagej": True},
        "ome": {"ome": True},
        "big": {"bigtiff": True, "byteorder": ">"},
    }
    for name, options in kinds.items():
        tifffile.imwrite(tmp_path / f"{name}.tif", STACK, **axes, **options)
    server = serve(*(f"{name}.tif" for name in kinds))
    for name in kinds:
        assert_same(server.frame(name, "data.npy"), STACK, name)
        assert server.json(f"api/streams/{name}/params")["data.layout"] == "TZCHW"

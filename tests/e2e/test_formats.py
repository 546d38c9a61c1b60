"""Image and array files load exactly, from disk and by POST, or are refused with the cause."""

import gzip
import io
import re
import struct

import numpy as np
import pytest
from client import connect
from files import assert_same, noise, npy, pfm, png, pnm, saved, tiff, tiff_stack
from PIL import Image, ImageOps
from volumes import exr, nifti, npz

GREY, RGB = noise("u1", 19, 27), noise("u1", 19, 227, 3)
DEEP, FIELD = noise("u2", 19, 27), noise("f4", 19, 27)
PALETTE = noise("u1", 16, 4)


def png_cases():
    for bits in (8, 16):
        for channels, colour_type in [(1, 0), (2, 4), (3, 2), (4, 6)]:
            data = noise(f"u{bits // 8}", 19, 27, channels).squeeze()
            for interlaced in (False, True):
                yield png(data, bits, colour_type, interlaced), data
    for bits in (1, 2, 4):
        yield png(GREY >> 8 - bits, bits, 0), GREY >> 8 - bits
    yield png(GREY >> 4, 4, 3, PLTE=PALETTE[:, :3].tobytes()), GREY >> 4
    yield (
        png(GREY, 8, 0, tRNS=bytes([0, GREY[0, 0]])),
        np.dstack([GREY, (GREY[0, 0] != GREY) * np.uint8(255)]),
    )
    yield png(DEEP, 16, 0, gAMA=struct.pack(">I", 25000)), DEEP
    yield png(GREY[:1, :1], 8, 0), GREY[:1, :1]


def jpeg_cases():
    picture = Image.fromarray(RGB)
    files = [saved(picture, "JPEG", subsampling=kind) for kind in range(3)]
    files += [saved(picture, "JPEG", progressive=True), saved(Image.fromarray(GREY), "JPEG")]
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        files.append(saved(picture, "JPEG", exif=exif))
    for file in files:
        yield file, np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))))


def tiff_cases():
    for dtype in ["u1", "u2", "u4", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "c8"]:
        data = noise(dtype, 19, 27, 3)
        yield tiff(data[..., 0], ">"), data[..., 0]
        yield tiff(data, "<", tile=16, deflate=True), data
        yield tiff(data, ">", planar=True), data
    yield tiff(DEEP >> 4, bits=12), DEEP >> 4
    yield tiff(GREY >> 7, bits=1, tags={262: 0}), GREY >> 7
    yield tiff(DEEP, tags={274: 6}), np.rot90(DEEP, -1)
    yield tiff(RGB[..., :2], tags={338: 2}), RGB[..., :2]
    for compression in ["tiff_lzw", "packbits"]:
        yield saved(Image.fromarray(RGB), "TIFF", compression=compression), RGB
    indexed = Image.fromarray(RGB).quantize(32)
    yield saved(indexed, "TIFF"), np.asarray(indexed)
    yield tiff(noise("u2", 5, 7, 9), planar=True), noise("u2", 5, 7, 9)
    yield saved(Image.fromarray(RGB).convert("CMYK"), "TIFF"), RGB
    yield tiff_stack([GREY, GREY + 1], ">"), np.stack([GREY, GREY + 1])


def pnm_cases():
    for data, white in [(GREY, 255), (RGB, 255), (DEEP >> 4, 4095), (noise("u2", 5, 7, 3), 65535)]:
        yield pnm(data, white), data
        yield pnm(data, white, plain=True), data
    yield b"\xef\xbb\xbf" + pnm(GREY, 255, plain=True).replace(b"\n", b"\r\n"), GREY
    yield b"P5\r\n2 1\r\n255\r\nAB", np.array([[65, 66]], "u1")
    yield b"P5 1 1 255\n\n", np.array([[10]], "u1")
    yield b"P1\n3 2\n010\n1 1 0", np.array([[0, 1, 0], [1, 1, 0]], "u1")
    yield saved(Image.fromarray(GREY > 99), "PPM"), (GREY <= 99).astype("u1")


def pfm_cases():
    for data in (FIELD, noise("f4", 5, 7, 3)):
        yield pfm(data, "<"), data
        yield pfm(data, ">"), data


def npy_cases():
    for dtype in ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "c8", "c16"]:
        for order in "<>":
            yield npy(noise(order + dtype, 5, 7)), noise(dtype, 5, 7)
    yield npy(GREY > 99), GREY > 99
    for shape in [(19, 27, 3), (3, 19, 27), (19, 27, 1), (4, 3), (2, 3, 2, 5, 7)]:
        data = noise("f2", *shape)
        yield npy(data, (2, 0)), data
        yield npy(np.asfortranarray(data), (3, 0)), data
    odd = np.array([[np.nan, np.inf, -np.inf, 1e-42, 3e38]], "f4")
    yield npy(odd), odd
    bfloat16 = (FIELD.view("u4") >> 16).astype("u2")
    yield npy(bfloat16.view("V2")), (bfloat16.astype("u4") << 16).view("f4")


def npz_cases():
    for is_compressed in (False, True):
        yield npz(is_compressed, header=np.arange(3), camera=np.eye(3), image=DEEP, other=RGB), DEEP
    for width in range(2, 40):  # some end in a match that outlasts the packed bytes
        flat = np.full((2, width), 32, "u1")
        yield npz(True, flat=flat), flat
    yield npz(camera=np.eye(2), notes=np.array([["a"]])), np.eye(2)


def exr_cases():
    for dtype in ["f2", "f4"]:
        data = (noise(dtype, 37, 27, 4) // 50).astype(dtype)
        channels = dict(zip("RGBA", np.moveaxis(data, 2, 0), strict=True))
        for tile in (0, 16):
            yield exr(channels, tile=tile), data
            yield exr(channels | {"Z": noise("f4", 37, 27)}, (-5, 70), tile, is_zipped=True), data
    half = FIELD.astype("f2")
    yield exr({"R": half, "G": FIELD, "B": half}), np.dstack([half, FIELD, half])
    yield exr({"id": noise("u4", 5, 7)}), noise("u4", 5, 7)


def nifti_cases():
    for dtype in ["u1", "i2", "u2", "i4", "f4", "f8", "c8"]:
        data = noise(dtype, 7, 6, 5, 2)
        yield nifti(data), data
        yield gzip.compress(nifti(data, order=">", version=2)), data
    yield nifti(DEEP, slope=0.25, intercept=-1024), DEEP * 0.25 - 1024
    yield nifti(DEEP, slope=np.nan), DEEP
    yield b"".join(map(gzip.compress, [nifti(DEEP)[:500], nifti(DEEP)[500:]])), DEEP


CASES = {
    "png": png_cases,
    "jpg": jpeg_cases,
    "tif": tiff_cases,
    "pnm": pnm_cases,
    "pfm": pfm_cases,
    "npy": npy_cases,
    "npz": npz_cases,
    "exr": exr_cases,
    "nii": nifti_cases,
}


@pytest.fixture
def server(serve, tmp_path):
    (tmp_path / "file.npy").write_bytes(npy(GREY))
    return serve("file.npy")


def show(server, body):
    return server.post("api/streams/posted/frame", body)


@pytest.mark.parametrize("kind", CASES)
def test_every_form_of_a_format_is_exact_when_posted(server, kind):
    for number, (file, expected) in enumerate(CASES[kind]()):
        response = show(server, file)
        assert response.status < 300, (number, response.body)
        assert_same(server.frame("posted", "data.npy"), expected, f"case {number}")


def test_files_are_exact_whatever_their_extensions_case(serve, tmp_path):
    cases = {f"{kind}.{kind.upper()}": list(make())[1] for kind, make in CASES.items()}
    cases["packed.nii.gz"] = cases["nii.NII"]
    cases["misnamed.jpeg"] = cases["png.PNG"]
    for name, (file, _) in cases.items():
        (tmp_path / name).write_bytes(file)
    server = serve(*cases)
    for name, (_, expected) in cases.items():
        assert_same(server.frame(name.split(".")[0], "data.npy"), expected, name)


def npy_claiming(shape):
    file = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue() + bytes(64)


def jpeg_claiming(side):
    file = saved(Image.fromarray(GREY), "JPEG")
    size_at = file.index(b"\xff\xc0") + 5
    return file[:size_at] + struct.pack(">2H", side, side) + file[size_at + 4 :]


REFUSALS = [
    (png(GREY, 8, 0, claim=(30000, 30000)), "describes 900000000 bytes"),
    (jpeg_claiming(30000), "describes 900000000 bytes"),
    (tiff(GREY, tags={256: 30000, 257: 30000, 278: 30000}), "describes 900000000 bytes"),
    (b"P5 30000 30000 255\n" + bytes(64), "describes 900000000 bytes of data, and 64 are"),
    (b"P2 30000 30000 255\n1 2 3", "describes 900000000 bytes"),
    (b"Pf 30000 30000 -1\n" + bytes(64), "describes 3600000000 bytes"),
    (npy_claiming((30000, 30000)), "describes 3600000000 bytes"),
    (npy_claiming((200_000_000, 3)), "describes 2400000000 bytes"),
    (npy(np.zeros((1, 70000), "u1")), "limit"),
    (png(GREY, 8, 0, claim=(60000, 60000)), "limit"),
    (b"P5 70000 1 255\n", "the width is 70000"),
    (b"P2 2 1 9\n1 10", "line 2: a sample is 10"),
    (npz(True, image=GREY).replace(npz(True, image=GREY)[200:210], bytes(10)), "damaged"),
    (exr({"Y": FIELD}, claim=(30000, 19)), "describes 2280000 bytes"),
    (nifti(GREY, shape=(30000, 30000)), "describes 900000000 bytes"),
    (gzip.compress(nifti(GREY, shape=(30000, 30000))), "describes 900000000 bytes"),
    (gzip.compress(npy(GREY)), "gzip: unpack it"),
    (npy(np.zeros((1,) * 9)), "at most 8 axes"),
    (npz(steps=np.array(5)), r"no array that can be shown; steps: .*a single number"),
    (npy(np.zeros(4, "f4,f4")), "structured"),
    (npy(np.zeros((2, 2), object)), "pickled"),
    (npy(np.array(7)), "a single number"),
    (npy(np.zeros((0, 5))), "empty"),
    (b"PK\x03\x04" + bytes(30), r"\.npz"),
    (b"\x89HDF\r\n\x1a\n", "import farglass, h5py"),
    (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
]


def test_a_bad_file_is_refused_with_its_cause_and_the_last_frame_stays(server):
    assert show(server, npy(DEEP)).status < 300
    for file, cause in REFUSALS:
        response = show(server, file)
        assert response.status in (400, 413, 422), cause
        assert re.search(cause, response.json()["message"])
    assert_same(server.frame("posted"), DEEP)


@pytest.mark.parametrize("kind", CASES)
def test_a_truncated_file_is_refused(server, kind):
    file, _ = next(CASES[kind]())
    for length in (12, len(file) // 2, len(file) - 30):
        response = show(server, file[:length])
        assert response.json()["code"] == "bad_file", length
        assert "truncated" in response.json()["message"]


def test_the_command_line_names_a_file_that_it_refuses(farglass, tmp_path):
    (tmp_path / "empty.png").touch()
    (tmp_path / "cut.npy").write_bytes(npy(DEEP)[:-1])
    for name, cause in [("empty.png", "empty"), ("cut.npy", "truncated"), ("no.tif", "No such")]:
        result = farglass("render", name, "-o", "out.png")
        assert result.returncode == 1 and re.search(f"{name}: .*{cause}", result.stderr)
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize("name", ["it's.gif", "picture.pcx"])
def test_the_python_that_a_refusal_gives_shows_the_file(farglass, host, spawn, tmp_path, name):
    Image.fromarray(GREY).save(tmp_path / name)
    result = farglass("render", name, "-o", "out.png")
    lines = re.search(r"(import farglass.*)\n.*?(farglass\.Stream.*)", result.stderr).groups()
    assert result.returncode == 1 and spawn("\n".join(lines)).wait() == 0
    stream = host.json("api/streams")[0]["name"]
    assert_same(host.frame(stream, "frame.png")[..., 0], GREY)


def test_an_npz_offers_each_of_its_arrays(serve, tmp_path):
    (tmp_path / "run.npz").write_bytes(npz(True, steps=np.array(3), image=DEEP, **{"α/β": RGB}))
    server = serve("run.npz", "--set", "data.array=α/β")
    assert_same(server.frame("run"), RGB)
    server.json("api/streams/run/params", {"data.array": "image"})
    assert_same(server.frame("run"), DEEP)
    assert server.post("api/streams/run/params", {"data.array": "steps"}).status == 400


def test_an_exr_has_layers_and_is_linear_light(serve, tmp_path):
    grey, normals = np.full((4, 6), 0.18, "f2"), noise("f4", 4, 6, 3)
    channels = {
        f"View.{layer}.{c}": grey * k for k, layer in enumerate(["AO", "Combined"]) for c in "RGB"
    }
    channels |= {f"View.Normal.{c}": normals[..., i] for i, c in enumerate("XYZ")}
    (tmp_path / "shot.exr").write_bytes(exr(channels | {"View.Depth.Z": FIELD[:4, :6]}))
    server = serve("shot.exr")
    assert_same(server.frame("shot"), np.dstack([grey] * 3))
    np.testing.assert_allclose(server.frame("shot", "frame.png")[..., :3], 118, atol=1)  # sRGB
    for layer, expected in [("View.Normal", normals), ("View.Depth.Z", FIELD[:4, :6])]:
        server.json("api/streams/shot/params", {"data.array": layer})
        assert_same(server.frame("shot"), expected)


async def test_a_nifti_volume_stands_the_same_way_however_it_was_stored(server):
    head = noise("i2", 9, 7, 5)  # toward the right, the front and the top
    spacing = np.diag([0.5, 2.0, 3.0])
    stored = [
        (head, spacing),
        (head[::-1, ::-1], spacing * [-1, -1, 1]),
        (head.transpose(1, 2, 0)[:, ::-1], (spacing * [1, 1, -1])[:, [1, 2, 0]]),
    ]
    for voxels, affine in stored:
        assert show(server, nifti(voxels, affine)).status < 300
        for plane, expected in [("xz", head[:, 3, ::-1].T), ("xy", head[:, ::-1, 2].T)]:
            server.json("api/streams/posted/params", {"view.plane": plane})
            assert_same(server.frame("posted"), expected)
    async with connect(server, "posted") as viewer:
        array = (await viewer.message("stats", lambda stats: "array" in stats))["array"]
    assert (array["spacing"], array["unit"]) == ([0.5, 2], "mm")


def test_what_nibabel_writes_with_a_qform_and_a_scale(server, tmp_path):
    nibabel = pytest.importorskip("nibabel", reason="nibabel is not installed")
    affine = np.array([[0, 0, -2, 0], [3, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(noise("f4", 7, 9, 5), None)
    image.set_qform(affine, 1)
    image.set_data_dtype("i2")
    image.to_filename(tmp_path / "head.nii.gz")
    image = nibabel.load(tmp_path / "head.nii.gz")
    assert show(server, (tmp_path / "head.nii.gz").read_bytes()).status < 300
    np.testing.assert_allclose(server.frame("posted", "data.npy"), image.get_fdata(), rtol=1e-12)
    upright = nibabel.as_closest_canonical(image).get_fdata()
    np.testing.assert_allclose(server.frame("posted"), upright[:, ::-1, 4].T, rtol=1e-12)


def test_what_a_file_says_about_showing_changes_the_picture_alone(server):
    def seen(file):
        assert show(server, file).status < 300
        return server.frame("posted", "frame.png")[..., :3].astype(int)

    indices, colours = GREY >> 4, PALETTE[:, :3]
    assert_same(seen(png(indices, 4, 3, PLTE=colours.tobytes())), colours[indices].astype(int))
    table = noise("u2", 3, 65536)
    lookup = np.moveaxis(table[:, DEEP], 0, 2) / 257
    np.testing.assert_allclose(seen(tiff(DEEP, tags={262: 3, 320: table})), lookup, atol=1)
    assert_same(seen(png(GREY >> 6, 2, 0))[..., 0], (GREY >> 6).astype(int) * 85)
    assert seen(b"P1 2 1 0 1")[0, :, 0].tolist() == [255, 0]
    for dtype in ["u1", "u2", "i4", "f4"]:
        ramp = np.tile(np.arange(256), (4, 1))
        assert_same(seen(tiff(ramp.astype(dtype), tags={262: 0}))[..., 0], 255 - ramp)
    near_infrared = np.tile(np.uint8([200, 100, 30, 40]), (4, 6, 1))
    assert (seen(tiff(near_infrared, tags={338: 0})) == [200, 100, 30]).all()
    straight = seen(tiff(np.tile(np.uint8([255, 255, 255, 128]), (4, 6, 1)), tags={338: 2}))
    premultiplied = seen(tiff(np.full((4, 6, 4), 128, "u1"), tags={338: 1}))
    np.testing.assert_allclose(premultiplied, straight, atol=1)


def test_a_post_cannot_take_a_files_stream(server):
    assert server.post("api/streams/file/frame", npy(DEEP)).status == 409
    assert_same(server.frame("file"), GREY)


def test_awkward_data_is_seen(server):
    def seen(data):
        assert show(server, npy(data)).status < 300
        return server.frame("posted", "frame.png")[..., :3].astype(int)

    ramp = np.tile(np.arange(256), (4, 1))
    for data in [(ramp * 16).astype("u2"), (ramp * 784).astype("u4"), ramp.astype(">i2") - 99]:
        np.testing.assert_array_equal(seen(data)[..., 0], ramp)
    np.testing.assert_array_equal(seen(RGB), RGB)
    np.testing.assert_array_equal(seen((RGB / 255).astype("f2")), RGB)
    np.testing.assert_allclose(seen((RGB / 255 * 0.2).astype("f4")), RGB * 0.2, atol=0.51)
    assert (seen(np.full((4, 4), np.nan)) == [255, 0, 255]).all()
    assert (abs(seen(np.full((4, 4), 7.0)) - 128) <= 1).all()


def test_every_four_bands_count_as_a_pixel_against_the_limit(serve):
    server = serve("--idle-exit", "600", "--max-pixels", "1000")
    server.json("api/streams/x/frame", tiff(noise("u1", 30, 30, 4)))
    refusal = server.post("api/streams/x/frame", tiff(noise("u1", 30, 30, 5))).json()
    assert "5 bands" in refusal["message"] and "--max-pixels" in refusal["message"]

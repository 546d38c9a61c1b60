"""Image and array files load exactly, from disk and by POST, or are refused with the cause."""

import io
import re
import struct

import numpy as np
import pytest
from files import assert_same, noise, npy, pfm, png, pnm, saved, tiff
from PIL import Image, ImageOps

GREY, RGB = noise("u1", 19, 27), noise("u1", 19, 227, 3)
DEEP, FIELD = noise("u2", 19, 27), noise("f4", 19, 27)


def spread(grey_and_alpha):
    return grey_and_alpha[..., [0, 0, 0, 1]]


def png_cases():
    for bits in (8, 16):
        for channels, colour_type in [(1, 0), (2, 4), (3, 2), (4, 6)]:
            data = noise(f"u{bits // 8}", 19, 27, channels).squeeze()
            for interlaced in (False, True):
                expected = spread(data) if channels == 2 else data
                yield png(data, bits, colour_type, interlaced), expected
    for bits in (1, 2, 4):
        yield png(GREY >> 8 - bits, bits, 0), (GREY >> 8 - bits) * np.uint8(255 // (2**bits - 1))
    palette = noise("u1", 16, 4)
    colours, alphas = palette[:, :3].tobytes(), palette[:, 3].tobytes()
    yield png(GREY >> 4, 4, 3, PLTE=colours), palette[GREY >> 4, :3]
    yield png(GREY >> 4, 4, 3, PLTE=colours, tRNS=alphas), palette[GREY >> 4]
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


def kept(data):
    """What the samples are held as."""
    return data if data.dtype.name in ("uint8", "uint16", "float16") else data.astype("f4")


def tiff_cases():
    for dtype in ["u1", "u2", "u4", "i1", "i2", "i4", "f2", "f4", "f8"]:
        data = noise(dtype, 19, 27, 3)
        yield tiff(data[..., 0], ">"), kept(data[..., 0])
        yield tiff(data, "<", tile=16, deflate=True), kept(data)
        yield tiff(data, ">", planar=True), kept(data)
    yield tiff(DEEP >> 4, bits=12), DEEP >> 4
    yield tiff(GREY >> 7, bits=1, tags={262: 0}), np.where(GREY >> 7, 0, 255).astype("u1")
    yield tiff(DEEP, tags={274: 6}), np.rot90(DEEP, -1)
    yield tiff(RGB[..., :2], tags={338: 2}), spread(RGB)
    for compression in ["tiff_lzw", "packbits"]:
        yield saved(Image.fromarray(RGB), "TIFF", compression=compression), RGB
    indexed = Image.fromarray(RGB).quantize(32)
    yield saved(indexed, "TIFF"), np.asarray(indexed.convert("RGB"))


def pnm_cases():
    for data, white in [(GREY, 255), (RGB, 255), (DEEP >> 4, 4095), (noise("u2", 5, 7, 3), 65535)]:
        yield pnm(data, white), data
        yield pnm(data, white, plain=True), data
    yield b"\xef\xbb\xbf" + pnm(GREY, 255, plain=True).replace(b"\n", b"\r\n"), GREY
    yield b"P5\r\n2 1\r\n255\r\nAB", np.array([[65, 66]], "u1")
    yield b"P5 1 1 255\n\n", np.array([[10]], "u1")
    yield b"P1\n3 2\n010\n1 1 0", np.array([[255, 0, 255], [0, 0, 255]], "u1")
    yield saved(Image.fromarray(GREY > 99), "PPM"), (GREY > 99) * np.uint8(255)


def pfm_cases():
    for data in (FIELD, noise("f4", 5, 7, 3)):
        yield pfm(data, "<"), data
        yield pfm(data, ">"), data


def npy_cases():
    for dtype in ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]:
        for order in "<>":
            yield npy(noise(order + dtype, 5, 7)), kept(noise(dtype, 5, 7))
    yield npy(GREY > 99), (GREY > 99).astype("f4")
    yield npy(np.arange(6, dtype=">i2").reshape(2, 3)), np.arange(6, dtype="f4").reshape(2, 3)
    for channels in (2, 3, 4):
        data = noise("f2", 19, 27, channels)
        yield npy(data, (2, 0)), data
        yield npy(np.asfortranarray(data), (3, 0)), data
        yield npy(data.transpose(2, 0, 1)), data
    yield npy(DEEP[..., None]), DEEP
    yield npy(FIELD[:4, :3]), FIELD[:4, :3]
    a, b, c, d, e = batch = noise("u1", 5, 6, 7)
    yield npy(batch), np.block([[a, b, c], [d, e, 0 * e]])
    a, b = batch = noise("f4", 2, 3, 6, 7)
    yield npy(batch), np.block([a, b]).transpose(1, 2, 0)
    odd = np.array([[np.nan, np.inf, -np.inf, 1e-42, 3e38]], "f4")
    yield npy(odd), odd


CASES = {
    "png": png_cases,
    "jpg": jpeg_cases,
    "tif": tiff_cases,
    "pnm": pnm_cases,
    "pfm": pfm_cases,
    "npy": npy_cases,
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
        assert_same(server.frame("posted"), expected, f"case {number}")


def test_files_are_exact_whatever_their_extensions_case(serve, tmp_path):
    cases = {f"{kind}.{kind.upper()}": list(make())[1] for kind, make in CASES.items()}
    cases["misnamed.jpeg"] = cases["png.PNG"]
    for name, (file, _) in cases.items():
        (tmp_path / name).write_bytes(file)
    server = serve(*cases)
    for name, (_, expected) in cases.items():
        assert_same(server.frame(name.split(".")[0]), expected, name)


def test_a_tiff_has_pages_of_any_size(serve, tmp_path):
    pages = [GREY, RGB, FIELD]
    first, *others = map(Image.fromarray, pages)
    first.save(tmp_path / "stack.tif", save_all=True, append_images=others)
    server = serve("stack.tif")
    assert_same(server.frame("stack"), GREY)
    for page in (2, 1, 0, 7):
        server.json("api/streams/stack/params", {"page": page})
        assert_same(server.frame("stack"), pages[min(page, 2)])


def test_a_file_is_shown_again_when_it_is_saved(server, tmp_path, eventually):
    assert_same(server.frame("file"), GREY)
    (tmp_path / "new").write_bytes(npy(FIELD))
    (tmp_path / "new").replace(tmp_path / "file.npy")
    eventually(lambda: server.frame("file").dtype == "f4")
    assert_same(server.frame("file"), FIELD)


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
    (npy(np.zeros((4, 4), complex)), "complex"),
    (npy(np.zeros(4, "f4,f4")), "structured"),
    (npy(np.zeros((2, 2), object)), "pickled"),
    (npy(np.zeros(7)), r"1-dimensional array of shape \(7,\)"),
    (npy(np.zeros((0, 5))), "empty"),
    (b"PK\x03\x04" + bytes(30), r"\.npz"),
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
    for length in (12, len(file) // 2, len(file) - 5):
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

"""Writers of the file formats, made from their specifications, and what the data tests share."""

import io
import itertools
import struct
import zlib

import numpy as np


def noise(dtype, *shape):
    """Samples that span an integer type, or floats of both signs."""
    random, dtype = np.random.default_rng(shape), np.dtype(dtype)
    if dtype.kind not in "iu":
        return (random.normal(size=shape) * 100).astype(dtype)
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype.name, endpoint=True).astype(dtype)


def assert_same(found, expected, what=""):
    assert (found.dtype.name, found.shape) == (expected.dtype.name, expected.shape), what
    np.testing.assert_array_equal(found, expected, err_msg=what)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def saved(image, kind, **options):
    """A Pillow image's file."""
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def packed(samples, bits):
    """Rows of samples as rows of bytes, the highest bit first."""
    digits = samples.reshape(len(samples), -1, 1) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(samples), -1), axis=1)


ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7 += [(1, 0, 2, 1)]


def png(samples, bits, colour_type, interlaced=False, claim=None, **chunks):
    height, width = claim or samples.shape[:2]
    parts = [samples[y::dy, x::dx] for y, x, dy, dx in ADAM7] if interlaced else [samples]
    rows = [b"\0" + row.tobytes() for part in parts if part.size for row in packed(part, bits)]
    head = struct.pack(">2I5B", width, height, bits, colour_type, 0, 0, interlaced)
    file = b"\x89PNG\r\n\x1a\n"
    chunks = {"IHDR": head, **chunks, "IDAT": zlib.compress(b"".join(rows)), "IEND": b""}
    for name, data in chunks.items():
        body = name.encode() + data
        file += struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
    return file


def tiff_field(values, order):
    """Its type, count and bytes. Text is ASCII, bytes are bytes, and a float is a fraction."""
    if isinstance(values, str):
        return 2, len(values.encode()) + 1, values.encode() + b"\0"
    if isinstance(values, bytes):
        return 1, len(values), values
    if isinstance(values, float):
        return 5, 1, struct.pack(order + "2I", round(values * 1000), 1000)
    return 4, np.size(values), np.array(values, order + "u4").tobytes()


def tiff_page(
    samples, start, order, tile=0, planar=False, deflate=False, bits=0, tags=None, empty=()
):
    """The data of a page that lies at `start`, and its directory. `empty` blocks are left out."""
    samples = np.atleast_3d(samples).astype(samples.dtype.newbyteorder(order))
    height, width, channels = samples.shape
    rows, columns = (tile, tile) if tile else (4, width)
    if tile:
        samples = np.pad(samples, [(0, -height % tile), (0, -width % tile), (0, 0)])
    blocks = [
        plane[y : y + rows, x : x + columns]
        for plane in (np.moveaxis(samples, 2, 0) if planar else [samples])
        for y in range(0, height, rows)
        for x in range(0, width, columns)
    ]
    blocks = [(packed(block, bits) if bits else block).tobytes() for block in blocks]
    blocks = [zlib.compress(block) if deflate else block for block in blocks]
    blocks = [b"" if i in empty else block for i, block in enumerate(blocks)]
    lengths = np.array([len(block) for block in blocks])
    offsets = (start + np.cumsum([0, *lengths[:-1]])) * (lengths > 0)
    layout = {322: tile, 323: tile, 324: offsets, 325: lengths}
    tags = {
        **{256: width, 257: height, 258: bits or 8 * samples.itemsize, 259: 8 if deflate else 1},
        **{262: 2 if channels in (3, 4) else 1, 277: channels, 284: 1 + planar},
        **(layout if tile else {273: offsets, 278: rows, 279: lengths}),
        339: {"u": 1, "i": 2, "f": 3, "c": 6}[samples.dtype.kind],
        **(tags or {}),
    }
    body, directory = b"".join(blocks), struct.pack(order + "H", len(tags))
    for tag, values in sorted(tags.items()):
        kind, count, data = tiff_field(values, order)
        place = (
            data.ljust(4, b"\0") if len(data) <= 4 else struct.pack(order + "I", start + len(body))
        )
        body += data
        directory += struct.pack(order + "HHI", tag, kind, count) + place
    return body, directory


def tiff_stack(pages, order="<", tags=(), empty=None, **options):
    """`tags` has a dictionary for each of the first pages, and `empty` maps pages to blocks."""
    file = (b"II" if order == "<" else b"MM") + struct.pack(order + "H", 42)
    for number, (samples, own) in enumerate(itertools.zip_longest(pages, tags)):
        options["empty"] = (empty or {}).get(number, ())
        body, directory = tiff_page(samples, len(file) + 4, order, tags=own, **options)
        file += struct.pack(order + "I", len(file) + 4 + len(body)) + body + directory
    return file + bytes(4)


def tiff(samples, order="<", tags=None, empty=(), **options):
    """One page, in strips of four rows or in square tiles."""
    return tiff_stack([samples], order, [tags], {0: empty}, **options)


def pnm(samples, white, plain=False):
    kind = (2 if plain else 5) + (samples.ndim == 3)
    head = f"P{kind}\n# a comment\n{samples.shape[1]} {samples.shape[0]}\n{white}\n".encode()
    if plain:
        return head + "\n".join(" ".join(map(str, row.flat)) for row in samples).encode()
    return head + samples.astype(">u2" if white > 255 else "u1").tobytes()


def pfm(samples, order="<"):
    kind, scale = "PF" if samples.ndim == 3 else "Pf", -1.0 if order == "<" else 2.5
    head = f"{kind}\n{samples.shape[1]} {samples.shape[0]}\n{scale}\n".encode()
    return head + samples[::-1].astype(order + "f4").tobytes()


PLY_TYPES = {"uint8": "uchar", "uint16": "ushort", "float32": "float", "float64": "double"}


def ply(points, faces=(), form="binary_little_endian", newline="\n", **properties):
    """`properties` are further columns of the vertices."""
    columns = {**dict(zip("xyz", points.T, strict=True)), **properties}
    head = ["ply", f"format {form} 1.0", "comment a test", f"element vertex {len(points)}"]
    head += [f"property {PLY_TYPES[values.dtype.name]} {name}" for name, values in columns.items()]
    head += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    if form == "ascii":
        rows = [*zip(*(c.tolist() for c in columns.values()), strict=True)]
        rows += [(len(face), *face) for face in faces]
        return newline.join([*head, *(" ".join(map(str, row)) for row in rows), ""]).encode()
    order = ">" if form == "binary_big_endian" else "<"
    vertices = np.rec.fromarrays([c.astype(c.dtype.newbyteorder(order)) for c in columns.values()])
    lists = [struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces]
    return newline.join([*head, ""]).encode() + vertices.tobytes() + b"".join(lists)

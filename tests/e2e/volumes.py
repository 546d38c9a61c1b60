"""Writers of the scientific formats, made from their specifications."""

import io
import struct
import zlib

import numpy as np


def npz(is_compressed=False, **arrays):
    file = io.BytesIO()
    (np.savez_compressed if is_compressed else np.savez)(file, **arrays)
    return file.getvalue()


def imagej(**values):
    """An ImageJ description."""
    return "".join(["ImageJ=1.54f\n", *(f"{key}={value}\n" for key, value in values.items())])


def ome(*images):
    """An OME description. Each image is its name, its Pixels' attributes and their content."""
    body = "".join(
        f'<Image ID="Image:{i}" Name="{name}"><Pixels ID="Pixels:{i}" '
        + " ".join(f'{key}="{value}"' for key, value in attributes.items())
        + f">{content}</Pixels></Image>"
        for i, (name, attributes, content) in enumerate(images)
    )
    root = 'xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1"'
    return f'<?xml version="1.0" encoding="UTF-8"?><OME {root}>{body}</OME>'


NIFTI_TYPES = {"u1": 2, "i2": 4, "i4": 8, "f4": 16, "c8": 32, "f8": 64, "u2": 512}


def nifti(voxels, affine=None, slope=0.0, intercept=0.0, order="<", version=1, shape=None):
    """`voxels` is indexed (i, j, k, t). The affine, of 3x3 or 3x4, is the sform."""
    shape = shape or voxels.shape
    affine = np.eye(3) if affine is None else np.array(affine, float)
    dim = [len(shape), *shape] + [1] * (7 - len(shape))
    pixdim = [1, *np.linalg.norm(affine[:, :3], axis=0), 1, 1, 1, 1]
    rows = np.pad(affine, [(0, 0), (0, 4 - affine.shape[1])]).flat
    kind, millimetres = (NIFTI_TYPES[voxels.dtype.str[1:]], 8 * voxels.itemsize), 2
    if version == 1:
        fields = [(0, "i", 348), (40, "8h", *dim), (70, "2h", *kind), (76, "8f", *pixdim)]
        fields += [(108, "3f", 352, slope, intercept), (123, "B", millimetres), (254, "h", 1)]
        fields += [(280, "12f", *rows), (344, "4s", b"n+1")]
    else:
        fields = [(0, "i8s", 540, b"n+2\0\r\n\x1a\n"), (12, "2h8q", *kind, *dim)]
        fields += [(104, "8dq2d", *pixdim, 544, slope, intercept), (348, "i", 1)]
        fields += [(400, "12d", *rows), (500, "i", millimetres)]
    head = bytearray(352 if version == 1 else 544)
    for offset, layout, *values in fields:
        struct.pack_into(order + layout, head, offset, *values)
    return bytes(head) + voxels.astype(voxels.dtype.newbyteorder(order)).tobytes("F")


def exr_zip(block):
    """Even bytes and then odd ones, as differences. A block that does not shrink stays as it is."""
    split = np.frombuffer(block[::2] + block[1::2], "u1")
    packed = zlib.compress(np.concatenate([split[:1], np.diff(split) + np.uint8(128)]).tobytes())
    return min(block, packed, key=len)


def exr(channels, origin=(0, 0), tile=0, is_zipped=False, claim=None):
    """One part. `channels` maps names to planes; `origin` is the data window's top left."""
    names = sorted(channels)
    height, width = channels[names[0]].shape
    right, bottom = np.add(origin, claim or (width, height)) - 1
    types = {
        name: ["uint32", "float16", "float32"].index(channels[name].dtype.name) for name in names
    }
    listing = b"".join(n.encode() + struct.pack("<x4i", types[n], 0, 1, 1) for n in names)
    attributes = {
        "channels chlist": listing + b"\0",
        "compression compression": bytes([3 * is_zipped]),
        "dataWindow box2i": struct.pack("<4i", *origin, right, bottom),
        "displayWindow box2i": struct.pack("<4i", 0, 0, width - 1, height - 1),
        "lineOrder lineOrder": b"\0",
        "pixelAspectRatio float": struct.pack("<f", 1),
        "screenWindowCenter v2f": bytes(8),
        "screenWindowWidth float": struct.pack("<f", 1),
        **({"tiles tiledesc": struct.pack("<2IB", tile, tile, 0)} if tile else {}),
    }
    head = b"v/1\x01" + struct.pack("<I", 2 | 0x200 * bool(tile))
    for key, value in attributes.items():
        head += key.replace(" ", "\0").encode() + struct.pack("<xi", len(value)) + value
    rows, columns = (tile, tile) if tile else (16 if is_zipped else 1, width)
    chunks = []
    for y in range(0, height, rows):
        for x in range(0, width, columns):
            lines = range(y, min(y + rows, height))
            block = b"".join(
                channels[n][i, x : x + columns].tobytes() for i in lines for n in names
            )
            block = exr_zip(block) if is_zipped else block
            place = [x // tile, y // tile, 0, 0] if tile else [origin[1] + y]
            chunks.append(np.array([*place, len(block)], "<i4").tobytes() + block)
    offsets = len(head) + 1 + 8 * len(chunks) + np.cumsum([0, *map(len, chunks[:-1])])
    return head + b"\0" + offsets.astype("<u8").tobytes() + b"".join(chunks)

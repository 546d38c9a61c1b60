"""Finds an array's memory and layout, and the CUDA stream that its owner works on.

No framework is imported: one that made the array is in sys.modules already.
"""

import ctypes
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Optional

from ._library import ARRAY

ACCEPTED = (
    "accepted are arrays of bool, integers, half, bfloat16, float or double with up to 4 axes, "
    "through DLPack, the CUDA array interface or the buffer protocol"
)
DETECT, HOST, DEVICE = range(3)
LEGACY_STREAM = 1

# farglass_type, by NumPy's kind and size; E is bfloat16.
TYPES = {
    code: index
    for index, code in enumerate("u1 u2 u4 u8 i1 i2 i4 i8 f2 E2 f4 f8 b1".split())  # noqa: SIM905
}
DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 4: "E", 6: "b"}
DLPACK_MEMORIES = {1: HOST, 2: DEVICE, 3: HOST, 13: DETECT}
DLPACK_TENSOR = struct.Struct("@PiiiBBHPPQ")
BUFFER_KINDS = {
    letter: kind
    for kind, letters in [("i", "bhilqn"), ("u", "BHILQN"), ("f", "efd"), ("b", "?")]
    for letter in letters
}
SIZES = [struct.Struct(f"@{rank}q") for rank in range(5)]


class ArrayError(TypeError, ValueError):
    """The array cannot be shown. The message gives its shape and type, and what is accepted."""


class Described(NamedTuple):
    packed: bytes  # a farglass_array
    owner: object  # keeps the memory alive
    must_be_kept: bool = False  # until it has been copied: its allocator knows nothing of that


class Buffer(ctypes.Structure):
    """The start of a Py_buffer, with room for the rest."""

    _fields_ = [("data", ctypes.c_void_p), ("rest", ctypes.c_void_p * 15)]


capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def refusal(x: Any, cause: object = None) -> ArrayError:
    kind = type(x).__name__
    if hasattr(x, "shape"):
        kind = f"{kind} of shape {tuple(x.shape)} and type {getattr(x, 'dtype', 'unknown')}"
    return ArrayError(f"cannot show this {kind}: {ACCEPTED}" + (f" ({cause})" if cause else ""))


def pack(
    data: int,
    code: str,
    shape: Sequence[int],
    strides: Optional[Sequence[int]],
    memory: int,
    stream: int = 0,
    is_swapped: bool = False,
) -> bytes:
    if code not in TYPES or len(shape) > 4:
        raise TypeError
    unused = (0,) * (4 - len(shape))
    steps = (*strides, *unused) if strides else (0, 0, 0, 0)
    layout = len(shape), *shape, *unused, *steps, bool(strides)
    return ARRAY.pack(data, TYPES[code], *layout, is_swapped, memory, stream)


def pack_capsule(capsule: object, stream: int) -> bytes:
    """The capsule is only read, so it frees the tensor by itself."""
    tensor = ctypes.string_at(capsule_pointer(capsule, b"dltensor"), DLPACK_TENSOR.size)
    data, device, _, rank, kind, bits, lanes, shape, strides, offset = DLPACK_TENSOR.unpack(tensor)
    if device not in DLPACK_MEMORIES:
        raise TypeError("its device is neither the CPU nor a CUDA GPU")
    if rank > 4 or lanes != 1:
        raise TypeError
    size, sizes = bits // 8, SIZES[rank]
    shape = sizes.unpack(ctypes.string_at(shape, 8 * rank)) if rank else ()
    if strides:
        strides = [size * step for step in sizes.unpack(ctypes.string_at(strides, 8 * rank))]
    code = f"{DLPACK_KINDS.get(kind)}{size}"
    return pack(data + offset, code, shape, strides, DLPACK_MEMORIES[device], stream)


def from_torch(torch: Any, x: Any) -> Described:
    if x.requires_grad or x.is_neg():
        x = x.detach().resolve_neg()
    stream = torch.cuda.current_stream(x.get_device()).cuda_stream if x.is_cuda else 0
    capsule = torch.to_dlpack(x)
    return Described(pack_capsule(capsule, stream), capsule)


def from_dlpack(x: Any) -> Described:
    if DLPACK_MEMORIES.get(x.__dlpack_device__()[0], HOST) == HOST:
        capsule = x.__dlpack__()
        return Described(pack_capsule(capsule, 0), capsule)
    stream = LEGACY_STREAM
    if is_instance(x, "jax", "Array"):
        x = x.copy()  # a buffer that is held here could not be donated to the next step
    else:
        stream = getattr(x, "__cuda_array_interface__", {}).get("stream") or stream
    capsule = x.__dlpack__(stream=stream)
    return Described(pack_capsule(capsule, stream), capsule, must_be_kept=True)


def from_cuda_interface(x: Any) -> Described:
    found = x.__cuda_array_interface__
    data, order, code = found["data"][0], found["typestr"][0], found["typestr"][1:]
    stream = found.get("stream") or LEGACY_STREAM
    packed = pack(data, code, found["shape"], found.get("strides"), DEVICE, stream, order == ">")
    return Described(packed, x, must_be_kept=True)


def from_buffer(x: Any) -> Described:
    view, buffer = memoryview(x), Buffer()
    with_strides = 0x18
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(view), ctypes.byref(buffer), with_strides)
    data = buffer.data or 0
    ctypes.pythonapi.PyBuffer_Release(ctypes.byref(buffer))
    code = f"{BUFFER_KINDS.get(view.format.lstrip('@=<>!'))}{view.itemsize}"
    is_swapped = view.format[0] in ">!"
    return Described(pack(data, code, view.shape or (), view.strides, HOST, 0, is_swapped), view)


def is_instance(x: object, module: str, name: str) -> bool:
    return isinstance(x, getattr(sys.modules.get(module), name, ()))


def describe(x: Any) -> Described:
    """A frame must be copied on the stream that will overwrite it, which DLPack does not tell."""
    try:
        if is_instance(x, "torch", "Tensor"):
            return from_torch(sys.modules["torch"], x)
        # CuPy's DLPack garbles negative strides.
        if hasattr(x, "__dlpack__") and not is_instance(x, "cupy", "ndarray"):
            with suppress(BufferError, TypeError):  # NumPy's read-only and big-endian arrays
                return from_dlpack(x)
        return from_cuda_interface(x) if hasattr(x, "__cuda_array_interface__") else from_buffer(x)
    except (TypeError, ValueError, BufferError, RuntimeError) as cause:
        raise refusal(x, str(cause)) from None

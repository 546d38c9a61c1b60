"""Finds an array's memory and layout, and the CUDA stream that its owner works on.

No framework is imported: one that made the array is in sys.modules already.
"""

import ctypes
import functools
import struct
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Optional

from ._conversions import convert

ACCEPTED = (
    "accepted are arrays of bool, integers, floats of 8 to 64 bits or complex numbers with up to 8 "
    "axes: nested lists, or anything with DLPack, an array interface, __array__ or a buffer"
)
DETECT, HOST, DEVICE = range(3)
LEGACY_STREAM = 1
MOST_AXES = 8

# farglass_type: by NumPy's kind and size, or by name where NumPy lacks the type.
FLOAT8 = [f"float8_{name}" for name in ["e4m3fn", "e5m2", "e4m3fnuz", "e5m2fnuz", "e8m0fnu"]]
TYPE_NAMES = "u1 u2 u4 u8 i1 i2 i4 i8 f2 bfloat16 f4 f8 b1 c8 c16"
TYPES = {name: index for index, name in enumerate(TYPE_NAMES.split() + FLOAT8)}
TORCH_FLOAT8 = {f"torch.{name}": name for name in FLOAT8}
TORCH_TYPES = {
    "torch.float32": "f4",
    "torch.float64": "f8",
    "torch.float16": "f2",
    "torch.bfloat16": "bfloat16",
    "torch.uint8": "u1",
    "torch.int64": "i8",
    "torch.int32": "i4",
    "torch.bool": "b1",
}
DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
DLPACK_NAMES = {4: "bfloat16", **dict(zip([10, 12, 11, 13, 14], FLOAT8))}
DLPACK_MEMORIES = {1: HOST, 2: DEVICE, 3: HOST, 13: DETECT}
DLPACK_TENSOR = struct.Struct("@PiiiBBHPPQ")
DLPACK_BYTES = ctypes.c_char * DLPACK_TENSOR.size
BUFFER_KINDS = {
    **dict.fromkeys("bhilqn", "i"),
    **dict.fromkeys("BHILQN", "u"),
    **dict.fromkeys("efd", "f"),
    **dict.fromkeys(["Zf", "Zd"], "c"),
    "?": "b",
}

# These two are by rank. Packing a farglass_array takes a tenth of the time of filling a ctypes one.
SIZES = [ctypes.c_int64 * rank for rank in range(MOST_AXES + 1)]
ARRAYS = [
    struct.Struct("@Pii" + 2 * f"{rank}q{8 * (MOST_AXES - rank)}x" + "??iP")
    for rank in range(MOST_AXES + 1)
]
ARRAY_HEAD, ARRAY_TAIL = struct.Struct("@Pi"), struct.Struct("@P")  # data and type; CUDA stream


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


def name_kind(x: Any) -> str:
    kind = type(x).__name__
    if hasattr(x, "shape"):
        return f"{kind} of shape {tuple(x.shape)} and type {getattr(x, 'dtype', 'unknown')}"
    return kind


def refusal(x: Any, cause: object = None) -> ArrayError:
    return ArrayError(
        f"cannot show this {name_kind(x)}: {ACCEPTED}" + (f" ({cause})" if cause else "")
    )


def pack(
    data: int,
    code: str,
    shape: Sequence[int],
    strides: Optional[Sequence[int]],
    memory: int,
    stream: int = 0,
    is_swapped: bool = False,
) -> bytes:
    rank = len(shape)
    if code not in TYPES or rank > MOST_AXES:
        raise TypeError
    layout = rank, *shape, *(strides or shape), bool(strides)
    return ARRAYS[rank].pack(data, TYPES[code], *layout, is_swapped, memory, stream)


def pack_capsule(capsule: object, stream: int, code: Optional[str] = None) -> bytes:
    """The capsule is only read, so it frees the tensor by itself."""
    tensor = DLPACK_BYTES.from_address(capsule_pointer(capsule, b"dltensor"))
    data, device, _, rank, kind, bits, lanes, shape, strides, offset = DLPACK_TENSOR.unpack(tensor)
    if device not in DLPACK_MEMORIES:
        raise TypeError("its device is neither the CPU nor a CUDA GPU")
    if rank > MOST_AXES or lanes != 1:
        raise TypeError
    size, sizes = bits // 8, SIZES[rank]
    shape = sizes.from_address(shape)[:]
    if strides:
        strides = [size * step for step in sizes.from_address(strides)[:]]
    code = code or DLPACK_NAMES.get(kind) or f"{DLPACK_KINDS.get(kind)}{size}"
    return pack(data + offset, code, shape, strides, DLPACK_MEMORIES[device], stream)


@functools.cache
def find_torch_type(dtype: Any) -> int:
    """Its farglass_type, or -1."""
    return TYPES.get(TORCH_TYPES.get(str(dtype), ""), -1)


@functools.cache
def find_stream_reader(torch: Any) -> Callable[[int], int]:
    """Gives a device's current CUDA stream. The public way is slow: it makes an object."""
    return getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
        lambda device: torch.cuda.current_stream(device).cuda_stream
    )


def from_plain_tensor(torch: Any, x: Any) -> Optional[Described]:
    """A short path for the usual kind. None for any other."""
    kind, shape, is_cuda = find_torch_type(x.dtype), x.shape, x.is_cuda
    if kind < 0 or len(shape) > MOST_AXES or x.is_neg() or not (is_cuda or x.is_cpu):
        return None
    size, rank = x.element_size(), len(shape)
    strides = [size * stride for stride in x.stride()]
    place = (DEVICE, find_stream_reader(torch)(x.get_device())) if is_cuda else (HOST, 0)
    return Described(
        ARRAYS[rank].pack(x.data_ptr(), kind, rank, *shape, *strides, True, False, *place), x
    )


def from_torch(torch: Any, x: Any) -> Described:
    if type(x) is torch.Tensor and (plain := from_plain_tensor(torch, x)):
        return plain
    if x.requires_grad or x.is_neg() or x.is_conj():
        x = x.detach().resolve_neg().resolve_conj()
    code = TORCH_FLOAT8.get(str(x.dtype)) if x.element_size() == 1 else None
    if code:  # older versions cannot export these
        x = x.view(torch.uint8)
    stream = find_stream_reader(torch)(x.get_device()) if x.is_cuda else 0
    capsule = torch.to_dlpack(x)
    return Described(pack_capsule(capsule, stream, code), capsule)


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


def address_of(view: memoryview) -> int:
    buffer, with_strides = Buffer(), 0x18
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(view), ctypes.byref(buffer), with_strides)
    address = buffer.data or 0
    ctypes.pythonapi.PyBuffer_Release(ctypes.byref(buffer))
    return address


def from_interface(x: Any, found: dict[str, Any], memory: int) -> Described:
    """NumPy's array interface, and CUDA's, which is modelled on it."""
    data = found.get("data")
    if isinstance(data, tuple):
        address = data[0]
    else:
        data = memoryview(x if data is None else data)
        address = address_of(data) + found.get("offset", 0)
    order, code = found["typestr"][0], found["typestr"][1:]
    if code not in TYPES:  # ml_dtypes' types pose as others, or as plain bytes
        code = str(getattr(x, "dtype", ""))
        if code.startswith("float8") and code not in TYPES:  # a rare kind, which the server lacks
            return find_memory(x.astype("float32"))
    stream = found.get("stream") or (LEGACY_STREAM if memory == DEVICE else 0)
    packed = pack(address, code, found["shape"], found.get("strides"), memory, stream, order == ">")
    return Described(packed, (x, found, data), must_be_kept=memory == DEVICE)


def from_buffer(x: Any) -> Described:
    view = memoryview(x)
    code = f"{BUFFER_KINDS.get(view.format.lstrip('@=<>!'))}{view.itemsize}"
    is_swapped = view.format[0] in ">!"
    packed = pack(address_of(view), code, view.shape or (), view.strides, HOST, 0, is_swapped)
    return Described(packed, view)


def is_instance(x: object, module: str, name: str) -> bool:
    return isinstance(x, getattr(sys.modules.get(module), name, ()))


def find_memory(x: Any) -> Described:
    """A frame must be copied on the stream that will overwrite it, which DLPack does not tell."""
    if is_instance(x, "torch", "Tensor"):
        return from_torch(sys.modules["torch"], x)
    # CuPy's DLPack garbles negative strides.
    if hasattr(x, "__dlpack__") and not is_instance(x, "cupy", "ndarray"):
        with suppress(BufferError, TypeError):  # NumPy's read-only and big-endian arrays
            return from_dlpack(x)
    if found := getattr(x, "__cuda_array_interface__", None):
        return from_interface(x, found, DEVICE)
    if found := getattr(x, "__array_interface__", None):
        return from_interface(x, found, HOST)
    converted = convert(x)
    return from_buffer(x) if converted is None else find_memory(converted)


def in_row_order(x: Any) -> Any:
    """The same values, with one even stride along the first two axes. It copies only if it must."""
    shape = tuple(getattr(x, "shape", ()))
    if len(shape) < 2 or not hasattr(x, "reshape"):
        return x
    return x.reshape((shape[0] * shape[1], *shape[2:])).reshape(shape)


def describe(x: Any) -> Described:
    try:
        return find_memory(x)
    except (TypeError, ValueError, BufferError, RuntimeError, OverflowError) as cause:
        raise refusal(x, str(cause)) from None

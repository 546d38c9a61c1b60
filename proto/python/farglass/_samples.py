"""The values of a plot(), as an array of farglass_sample."""

import ctypes
import numbers
import struct
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Optional

from ._arrays import (
    ARRAY_HEAD,
    ARRAY_TAIL,
    DLPACK_MEMORIES,
    HOST,
    ArrayError,
    Described,
    describe,
    find_stream_reader,
    find_torch_type,
    is_instance,
    name_kind,
)
from ._conversions import fill_masked

SAMPLE = struct.Struct("@PdPiP")


class CurveNames(dict[str, int]):
    """Gives the address of each name as a C string."""

    def __init__(self) -> None:
        self._buffers: list[object] = []

    def __missing__(self, name: str) -> int:
        if not isinstance(name, str) or "\0" in name:
            raise ValueError(f"a curve's name is text with no NUL, not {name!r}")
        buffer = ctypes.create_string_buffer(name.encode(errors="surrogatepass"))
        self._buffers.append(buffer)
        self[name] = address = ctypes.addressof(buffer)
        return address


def refusal(name: str, x: Any) -> ArrayError:
    return ArrayError(
        f'cannot plot "{name}", which is a {name_kind(x)}: accepted are real numbers, and arrays '
        "of one element"
    )


def describe_on_gpu(x: Any) -> Optional[Described]:
    """None unless it has memory of its own on a CUDA GPU, which a distributed tensor has not."""
    if is_instance(x, "jax", "Array"):  # every device that it is on has the same one element
        x = x.addressable_data(0)
    with suppress(BufferError, ValueError, RuntimeError):
        if hasattr(x, "__dlpack_device__"):
            is_on_gpu = DLPACK_MEMORIES.get(x.__dlpack_device__()[0], HOST) != HOST
        else:
            is_on_gpu = hasattr(x, "__cuda_array_interface__")
        if is_on_gpu and ARRAY_HEAD.unpack_from((array := describe(x)).packed)[0]:
            return array
    return None


def pack_any(name: str, address: int, x: Any, arrays: list[Described]) -> bytes:
    if isinstance(x, numbers.Real):
        return SAMPLE.pack(address, float(x), 0, 0, 0)
    shape: Any = getattr(x, "shape", None)
    if shape is None:
        shape = getattr(x, "__cuda_array_interface__", {}).get("shape", ())
    if any(size != 1 for size in shape):
        raise refusal(name, x)
    if array := describe_on_gpu(x):
        arrays.append(array)
        data, kind = ARRAY_HEAD.unpack_from(array.packed)
        (stream,) = ARRAY_TAIL.unpack_from(array.packed, len(array.packed) - ARRAY_TAIL.size)
        return SAMPLE.pack(address, 0, data, kind, stream)
    x = fill_masked(x)
    if not isinstance(number := x.item() if hasattr(x, "item") else x, numbers.Real):
        raise refusal(name, x)
    return SAMPLE.pack(address, float(number), 0, 0, 0)


def pack_samples(values: Mapping[str, Any], names: CurveNames, arrays: list[Described]) -> bytes:
    """The result holds only addresses. So it appends to `arrays` what must stay alive.

    Numbers and PyTorch's tensors have short paths, since a loop may plot at every step.
    """
    torch = sys.modules.get("torch")
    tensor = getattr(torch, "Tensor", None)
    packed = []
    for name, x in values.items():
        kind = type(x)
        if kind is float or kind is int:
            packed.append(SAMPLE.pack(names[name], x, 0, 0, 0))
        elif torch and kind is tensor and is_plain_gpu_scalar(x):
            stream = find_stream_reader(torch)(x.get_device())
            packed.append(
                SAMPLE.pack(names[name], 0, x.data_ptr(), find_torch_type(x.dtype), stream)
            )
        else:
            packed.append(pack_any(name, names[name], x, arrays))
    return b"".join(packed)


def is_plain_gpu_scalar(x: Any) -> bool:
    return bool(x.is_cuda and x.numel() == 1 and find_torch_type(x.dtype) >= 0 and not x.is_neg())

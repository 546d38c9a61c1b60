"""libfarglass, as farglass.h declares it."""

import ctypes
from collections.abc import Sequence
from ctypes import (
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any, Optional

ERROR_ARGUMENT = 1


class Error(RuntimeError):
    """The server could not be started or refused, or CUDA failed."""


class Options(ctypes.Structure):
    _fields_ = [
        ("then", POINTER(c_char_p)),
        ("all_ranks", c_bool),
        ("quiet", c_bool),
        ("capture", c_bool),
        ("record", c_char_p),
    ]


class LabelName(ctypes.Structure):
    _fields_ = [("label", c_int64), ("name", c_char_p)]


# An array is given as the bytes of its farglass_array.
class Extras(ctypes.Structure):
    _fields_ = [
        ("step", POINTER(c_int64)),
        ("camera", c_void_p),
        ("depth", c_char_p),
        ("labels", c_char_p),
        ("names", POINTER(LabelName)),
        ("boxes", c_char_p),
        ("box_names", POINTER(c_char_p)),
        ("marks", c_char_p),
        ("box_counts", POINTER(c_int)),
        ("mark_counts", POINTER(c_int)),
        ("caption", c_char_p),
        ("captions", POINTER(c_char_p)),
    ]


class Layer(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("step", POINTER(c_int64)),
        ("colour", c_char_p),
        ("spacing", c_double * 3),
        ("origin", c_double * 3),
        ("range", c_double * 2),
    ]


class Look(ctypes.Structure):
    _fields_ = [
        ("layout", c_char_p),
        ("format", c_char_p),
        ("bits", c_int),
        ("range", c_double * 2),
        ("spacing", c_double * 3),
        ("unit", c_char_p),
        ("origin", c_int),
        ("missing", c_char_p),
        ("extras", POINTER(Extras)),
    ]


class Progress(ctypes.Structure):
    _fields_ = [("shown", c_uint64), ("copied", c_uint64)]


class ParamOptions(ctypes.Structure):
    _fields_ = [
        ("control", c_int),
        ("min", c_double),
        ("max", c_double),
        ("options", POINTER(c_char_p)),
        ("label", c_char_p),
    ]


SIGNATURES: dict[str, tuple[Any, ...]] = {
    "error": (c_char_p,),
    "open_v2": (c_void_p, c_char_p, POINTER(Options)),
    "close": (None, c_void_p),
    "flush": (c_bool, c_void_p),
    "url": (c_char_p, c_void_p),
    "wanted": (c_bool, c_void_p),
    "show_array": (c_int, c_void_p, c_char_p, POINTER(Look)),
    "show_points": (c_int, c_void_p, c_char_p, POINTER(Layer)),
    "show_mesh": (c_int, c_void_p, c_char_p, c_char_p, POINTER(Layer)),
    "show_lines": (c_int, c_void_p, c_char_p, POINTER(Layer)),
    "show_volume": (c_int, c_void_p, c_char_p, POINTER(Layer)),
    "remove": (c_int, c_void_p, c_char_p),
    "plot": (c_int, c_void_p, c_char_p, c_int, POINTER(c_int64)),
    "get_progress": (Progress, c_void_p),
    "param": (c_void_p, c_void_p, c_char_p, c_double, POINTER(ParamOptions)),
    "value": (c_double, c_void_p),
    "text_param": (c_void_p, c_void_p, c_char_p, c_char_p, c_char_p),
    "text": (c_size_t, c_void_p, c_char_p, c_size_t),
    "set": (c_int, c_void_p, c_char_p),
    "paused": (c_bool, c_void_p),
    "step_within": (c_bool, c_void_p, c_int),
}


def load() -> ctypes.CDLL:
    """A wheel brings its own. Otherwise it is the system's."""
    name = "libfarglass.so.0"
    bundled = Path(__file__).parent / "lib" / name
    loaded = ctypes.CDLL(str(bundled) if bundled.exists() else name)
    for function_name, (result, *arguments) in SIGNATURES.items():
        function = getattr(loaded, f"farglass_{function_name}")
        function.restype, function.argtypes = result, arguments
    return loaded


library = load()


def last_error() -> str:
    return str(library.farglass_error().decode(errors="replace"))


def check(status: int, mistake: type[Exception]) -> None:
    """`mistake` is raised where the caller is at fault."""
    if status:
        raise (mistake if status == ERROR_ARGUMENT else Error)(last_error())


def encode(text: Optional[str]) -> Optional[bytes]:
    return None if text is None else text.encode(errors="surrogateescape")


def string_list(texts: Sequence[str]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * (len(texts) + 1))(*map(encode, texts))

"""Makes plain arrays of things that are not: lists, lazy, masked or named arrays, PIL images."""

import array
import functools
import math
import numbers
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple, Optional

# PIL's other modes have values that mean nothing without it, such as a palette's indices.
PLAIN_PIL_MODES = {"L", "I", "I;16", "I;16L", "I;16B", "I;16N", "F", "RGB", "RGBA"}

AXIS_NAMES = {
    "W": ["x", "lon", "longitude", "width", "column", "col"],
    "H": ["y", "lat", "latitude", "height", "row"],
    "Z": ["z", "depth", "level", "lev"],
    "T": ["t", "time"],
    "C": ["c", "channel", "band", "rgb"],
    "N": ["n", "batch", "sample"],
}
AXIS_LETTERS = {name: letter for letter, names in AXIS_NAMES.items() for name in names}


class Picture(NamedTuple):
    """An array, and what its wrapper said about showing it."""

    values: Any
    layout: Optional[str] = None
    format: Optional[str] = None
    missing: Any = None
    range: Optional[tuple[float, float]] = None


def from_lists(lists: Any) -> Any:
    shape, items = [], [lists]
    while items and isinstance(items[0], (list, tuple)):
        shape.append(len(items[0]))
        if any(not isinstance(item, (list, tuple)) or len(item) != shape[-1] for item in items):
            raise ValueError("its rows differ in length")
        items = [inner for item in items for inner in item]
    kinds = set(map(type, items))
    if kinds == {bool}:
        code, data = "|b1", array.array("B", items)
    elif all(issubclass(kind, numbers.Integral) for kind in kinds):
        code, data = "=i8", array.array("q", items)
    else:
        code, data = "=f8", array.array("d", items)
    return SimpleNamespace(__array_interface__={"shape": shape, "typestr": code, "data": data})


def convert(x: Any) -> Any:
    """For what does not tell where its memory is. None if it may be a buffer."""
    if hasattr(x, "__array__"):
        return x.__array__()
    if not isinstance(x, (list, tuple)):
        return None
    numpy = sys.modules.get("numpy")  # only a program that has it can have lists of arrays
    return numpy.array(x) if numpy else from_lists(x)


def find_unused(numpy: Any, x: Any) -> Any:
    """A value of the masked array's type that no element outside the mask has, or None."""
    used = x.compressed()
    if x.dtype.kind in "fc":
        with numpy.errstate(over="ignore"):
            fill = x.dtype.type(x.fill_value).real
        return fill if x.dtype.kind == "f" and not (used == fill).any() else numpy.nan
    limits = numpy.iinfo(x.dtype)
    for value in int(x.fill_value), limits.max, limits.min:
        if limits.min <= value <= limits.max and not (used == x.dtype.type(value)).any():
            return value
    taken = numpy.unique(used)
    gaps = numpy.flatnonzero(taken[:-1] + 1 != taken[1:])
    return int(taken[gaps[0]]) + 1 if len(gaps) else None


def from_masked(x: Any, missing: Any) -> Picture:
    """The mask becomes a value that stands for no data. The type grows only if none is left."""
    numpy = sys.modules["numpy"]
    if not x.mask.any() or x.dtype.kind not in "biufc":
        return Picture(x.data, missing=missing)
    if missing is not None:
        return Picture(x.filled(missing), missing=missing)
    if x.dtype.kind == "b":
        return Picture(x.astype("u1").filled(255), missing=255, range=(0, 1))
    missing = find_unused(numpy, x)
    if missing is not None:
        return Picture(x.filled(missing), missing=missing)
    limits = numpy.iinfo(x.dtype)
    wider = x.astype(f"{x.dtype.kind}{2 * x.itemsize}").filled(limits.max + 1)
    return Picture(wider, missing=limits.max + 1, range=(limits.min, limits.max))


def fill_masked(x: Any, value: float = math.nan) -> Any:
    """For arrays that cannot name a missing value, as a picture can. NaN makes them floats."""
    if not isinstance(x, getattr(sys.modules.get("numpy.ma"), "MaskedArray", ())):
        return x
    if x.mask.any() and math.isnan(value):
        x = x.astype(sys.modules["numpy"].result_type(x.dtype, "f4"))
    return x.filled(value) if x.mask.any() else x.data


def from_pil(image: Any, missing: Any) -> Picture:
    is_keyed = "transparency" in image.info and image.mode in ("P", "RGB")
    if image.mode == "1":  # its booleans are bytes of 255, which NumPy does not expect
        image = image.convert("L")
    elif is_keyed or image.mode not in PLAIN_PIL_MODES:
        image = image.convert("RGBA" if is_keyed or image.mode[-1] in "Aa" else "RGB")
    return Picture(image, format={"RGB": "rgb", "RGBA": "rgba"}.get(image.mode), missing=missing)


def from_xarray(x: Any, missing: Any) -> Picture:
    """The names of its axes give the layout, if all are usual ones."""
    layout = "".join(AXIS_LETTERS.get(str(name).lower(), "") for name in x.dims)
    is_known = len(set(layout)) == x.ndim and "H" in layout and "W" in layout
    return Picture(x.data, layout if is_known else None, missing=missing)


UNWRAPPERS: dict[tuple[str, str], Callable[[Any, Any], Picture]] = {
    ("numpy.ma", "MaskedArray"): from_masked,
    ("PIL.Image", "Image"): from_pil,
    ("xarray", "DataArray"): from_xarray,
}


@functools.lru_cache(maxsize=64)
def find_unwrapper(kind: type) -> Optional[Callable[[Any, Any], Picture]]:
    """What makes a Picture of such an object and the missing value that was given, if any. None for
    a type that says no more than its values do."""
    for (module, name), unwrap in UNWRAPPERS.items():
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return unwrap
    return None

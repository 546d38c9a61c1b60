"""How to read an array as a picture, as a farglass_look."""

from collections.abc import Iterable
from typing import Any, Optional

from ._library import Look, encode
from ._params import plain

ORIGINS = "upper", "lower"


def read_range(range: Any) -> tuple[float, ...]:
    limits = tuple(map(float, range))
    if len(limits) != 2:
        raise ValueError("a range is (low, high)")
    return limits


def make_look(
    range: Any,
    layout: Optional[str],
    format: Optional[str],
    bits: Optional[int],
    spacing: Any,
    unit: Optional[str],
    origin: str,
    missing: Any,
) -> Look:
    look = Look(encode(layout or None), encode(format or None), bits or 0)
    if range is not None:
        look.range = read_range(range)
    if spacing is not None or unit:
        spacing = 1 if spacing is None else plain(spacing)
        sizes = tuple(map(float, spacing if isinstance(spacing, Iterable) else [spacing]))
        if not 1 <= len(sizes) <= 3 or not all(sizes):
            raise ValueError("a spacing is one to three numbers above zero")
        look.spacing, look.unit = sizes, encode(unit)
    if origin not in ORIGINS:
        raise ValueError(f'origin is "upper" or "lower", not {origin!r}')
    look.origin = ORIGINS.index(origin)
    if missing is not None:
        missing = plain(missing)
        look.missing = encode(repr(int(missing) if isinstance(missing, int) else float(missing)))
    return look

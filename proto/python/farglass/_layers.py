"""A layer's options, as a farglass_layer."""

from collections.abc import Iterable
from typing import Any

from ._arrays import Described, describe, in_row_order
from ._extras import count_axes, point_to_step
from ._library import Layer, encode
from ._params import plain


def describe_colour(color: Any) -> Described:
    """A tuple is one colour, in which (1, 0, 0) is red, as (255, 0, 0) is."""
    if isinstance(color, (tuple, list)) and len(color) in (3, 4) and count_axes(color) == 1:
        numbers = [float(part) for part in color] if max(color) <= 1 else list(color)
        return describe([numbers] if isinstance(color, tuple) else numbers)
    is_for_each_end = count_axes(color) > 1 and getattr(color, "shape", (0, 0))[1] == 2
    return describe(in_row_order(color) if is_for_each_end else color)


def make_layer(arrays: list[Described], name: str, step: Any, color: Any = None) -> Layer:
    """Adds the array that it points to to `arrays`."""
    if not isinstance(name, str) or "\0" in name:
        raise ValueError(f"a layer's name has 1 to 64 of A-Z a-z 0-9 _ -, and is not {name!r}")
    layer = Layer(encode(name), point_to_step(step))
    if color is not None:
        arrays.append(describe_colour(color))
        layer.colour = arrays[-1].packed
    return layer


def three_numbers(what: str, given: Any) -> tuple[float, ...]:
    given = plain(given)
    numbers = tuple(map(float, given)) if isinstance(given, Iterable) else (float(given),) * 3
    if len(numbers) != 3:
        raise ValueError(f"a volume's {what} is three numbers, along Z, Y and X")
    return numbers

"""The calls of a stream that show the layers of its 3-D world."""

from collections.abc import Iterable, Sequence
from typing import Any, Optional, Union

from ._arrays import Described, describe, in_row_order
from ._extras import count_axes, point_to_step
from ._library import Layer, check, encode, library
from ._look import read_range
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


class Layers:
    """A part of Stream."""

    @property
    def _handle(self) -> int:
        raise NotImplementedError

    def _finish(self, status: int, arrays: list[Described]) -> None:
        raise NotImplementedError

    def points(
        self, xyz: Any, color: Any = None, name: str = "points", *, step: Optional[int] = None
    ) -> None:
        """Shows N x 3 positions as a layer, in place of the one of that name.

        `color` is N values, N x 3 or N x 4 colours, or one colour as a tuple.
        """
        arrays = [describe(xyz)]
        layer = make_layer(arrays, name, step, color)
        self._finish(library.farglass_show_points(self._handle, arrays[0].packed, layer), arrays)

    def mesh(
        self,
        vertices: Any,
        faces: Any,
        color: Any = None,
        name: str = "mesh",
        *,
        step: Optional[int] = None,
    ) -> None:
        """Shows N x 3 vertices and M x 3 indices as a layer.

        `color` is as for points(), for each vertex or for each face.
        """
        arrays = [describe(vertices), describe(faces)]
        layer = make_layer(arrays, name, step, color)
        status = library.farglass_show_mesh(self._handle, arrays[0].packed, arrays[1].packed, layer)
        self._finish(status, arrays)

    def lines(
        self, segments: Any, color: Any = None, name: str = "lines", *, step: Optional[int] = None
    ) -> None:
        """Shows N x 2 x 3 segments as a layer.

        `color` is as for points(), for each segment or for each end.
        """
        arrays = [describe(in_row_order(segments))]
        layer = make_layer(arrays, name, step, color)
        self._finish(library.farglass_show_lines(self._handle, arrays[0].packed, layer), arrays)

    def volume(
        self,
        density: Any,
        spacing: Union[float, Sequence[float]] = 1,
        origin: Sequence[float] = (0, 0, 0),
        name: str = "volume",
        *,
        range: Optional[Sequence[float]] = None,
        step: Optional[int] = None,
    ) -> None:
        """Shows Z x Y x X values as a layer.

        `spacing` is the size of a voxel, and `origin` the centre of the first one. Both are in the
        order of the array's axes: Z, Y, X.
        """
        arrays = [describe(density)]
        layer = make_layer(arrays, name, step)
        layer.spacing = sizes = three_numbers("spacing", spacing)
        if not all(sizes):
            raise ValueError("a volume's spacing is above zero")
        layer.origin = three_numbers("origin", origin)
        if range is not None:
            layer.range = read_range(range)
        self._finish(library.farglass_show_volume(self._handle, arrays[0].packed, layer), arrays)

    def remove(self, name: str) -> None:
        """Removes the layer of that name, if there is one."""
        check(library.farglass_remove(self._handle, encode(name)), ValueError)

"""The calls of a stream that show the layers of its 3-D world."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Optional, Union

from ._arrays import ArrayError, Described, describe, in_row_order
from ._conversions import fill_masked
from ._extras import count_axes, point_to_step
from ._library import Layer, check, encode, library
from ._look import read_range
from ._params import plain


def read_hex_colour(text: str) -> tuple[float, ...]:
    if not re.fullmatch("#([0-9A-Fa-f]{2}){3,4}", text):
        raise ArrayError(f'color must be a tuple, an array or "#rrggbb", not {text!r}')
    return tuple(byte / 255 for byte in bytes.fromhex(text[1:]))


def describe_colour(color: Any) -> Described:
    if isinstance(color, str):
        color = read_hex_colour(color)
    if isinstance(color, (tuple, list)) and len(color) in (3, 4) and count_axes(color) == 1:
        # Integers run to 255, but whoever writes (1, 0, 0) means red.
        numbers = [float(part) for part in color] if max(color) <= 1 else list(color)
        # A tuple is always one colour. A list is the values, if there are that many vertices.
        return describe([numbers] if isinstance(color, tuple) else numbers)
    has_components = count_axes(color) > 1 and getattr(color, "shape", (3,))[-1] in (3, 4)
    color = fill_masked(color, 0) if has_components else fill_masked(color)
    is_for_each_end = count_axes(color) > 1 and getattr(color, "shape", (0, 0))[1] == 2
    return describe(in_row_order(color) if is_for_each_end else color)


def make_layer(name: str, step: Any) -> Layer:
    if not isinstance(name, str) or "\0" in name:  # the library checks the rest
        raise ValueError(f"a layer's name must be a string with no NUL, not {name!r}")
    return Layer(encode(name), point_to_step(step))


def three_numbers(what: str, given: Any) -> tuple[float, ...]:
    given = plain(given)
    numbers = tuple(map(float, given)) if isinstance(given, Iterable) else (float(given),) * 3
    if len(numbers) != 3:
        raise ArrayError(f"{what} must be three numbers, along Z, Y and X, not {numbers}")
    return numbers


class Layers:
    """The methods of a Stream that show layers. Stream provides the first two."""

    @property
    def _handle(self) -> int:
        raise NotImplementedError

    def _finish(self, status: int, arrays: list[Described]) -> None:
        raise NotImplementedError

    def _show_layer(
        self, show: Callable[..., int], layer: Layer, given: list[Any], color: Any = None
    ) -> None:
        arrays = [describe(fill_masked(array)) for array in given]
        packed = [array.packed for array in arrays]
        if color is not None:
            arrays.append(describe_colour(color))
            layer.colour = arrays[-1].packed
        self._finish(show(self._handle, *packed, layer), arrays)

    def points(
        self, xyz: Any, color: Any = None, name: str = "points", *, step: Optional[int] = None
    ) -> None:
        """Shows N x 3 positions as a layer, in place of the one of that name.

        `color` is N values, N x 3 or N x 4 colours, or one colour as a tuple or "#rrggbb".
        """
        self._show_layer(library.farglass_show_points, make_layer(name, step), [xyz], color)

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
        self._show_layer(
            library.farglass_show_mesh, make_layer(name, step), [vertices, faces], color
        )

    def lines(
        self, segments: Any, color: Any = None, name: str = "lines", *, step: Optional[int] = None
    ) -> None:
        """Shows N x 2 x 3 segments as a layer.

        `color` is as for points(), for each segment or for each end.
        """
        layer = make_layer(name, step)
        self._show_layer(library.farglass_show_lines, layer, [in_row_order(segments)], color)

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
        layer = make_layer(name, step)
        layer.spacing = sizes = three_numbers("spacing", spacing)
        if not any(sizes):  # the library would take three zeros for its default
            raise ArrayError(f"spacing must be finite and above zero, not {sizes}")
        layer.origin = three_numbers("origin", origin)
        if range is not None:
            layer.range = read_range(range)
        self._show_layer(library.farglass_show_volume, layer, [density])

    def remove(self, name: str) -> None:
        """Removes the layer of that name, if there is one."""
        check(library.farglass_remove(self._handle, encode(name)), ValueError)

"""The controls that a program adds to the page."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Optional, TypeVar

from ._library import ParamOptions, encode, last_error, library, string_list

if TYPE_CHECKING:
    from ._stream import Stream

SLIDER, INTEGER, SWITCH, CHOICE, BUTTON = range(5)

T = TypeVar("T")


class Param(Generic[T]):
    """A slider, switch or choice. Once its stream is closed, it keeps the value last read."""

    def __init__(self, stream: "Stream", handle: int, convert: Callable[[float], T]) -> None:
        self._stream, self._handle, self._convert = stream, handle, convert
        self._number: float = 0 if isinstance(self, Button) else library.farglass_value(handle)

    @property
    def value(self) -> T:
        if not self._stream.closed:
            self._number = library.farglass_value(self._handle)
        return self._convert(self._number)


class Button(Param[bool]):
    """Its value is true once for each press."""

    @property
    def value(self) -> bool:
        return not self._stream.closed and super().value


def declare(
    stream: "Stream",
    handle: int,
    name: str,
    default: Any,
    limits: tuple[Optional[float], Optional[float]],
    options: Optional[Sequence[Any]],
    label: Optional[str],
) -> Param[Any]:
    low, high = limits
    convert: Callable[[float], Any]
    if options is not None:
        choices = list(options)
        if default not in choices:
            raise ValueError(f'parameter "{name}": its default {default!r} is not among {choices}')
        control, default = CHOICE, choices.index(default)
        convert = lambda index: choices[int(index)]  # noqa: E731
    elif default is None or isinstance(default, bool):
        control, convert = BUTTON if default is None else SWITCH, bool
    elif isinstance(default, str):
        raise ValueError(f'parameter "{name}": a choice needs options=[...]')
    elif all(hasattr(number, "__index__") for number in (default, *limits) if number is not None):
        control, convert = INTEGER, int
    else:
        control, convert = SLIDER, float

    names = string_list([str(option) for option in options or ()])
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    described = ParamOptions(control, low, high, names, encode(label))
    param = library.farglass_param(handle, encode(name), default or 0, described)
    if not param:
        raise ValueError(last_error())
    return Button(stream, param, bool) if control == BUTTON else Param(stream, param, convert)

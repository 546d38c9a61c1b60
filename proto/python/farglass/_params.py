"""The controls that a program adds to the page."""

import ctypes
import math
import numbers
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, Optional, TypeVar

from ._library import ParamOptions, encode, last_error, library, string_list

if TYPE_CHECKING:
    from ._stream import Stream

SLIDER, INTEGER, SWITCH, CHOICE, BUTTON = range(5)
TEXT_SIZE = 8193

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


class Text(Param[str]):
    """A text field."""

    def __init__(self, stream: "Stream", handle: int) -> None:
        self._stream, self._handle = stream, handle
        self._text = self._read()

    def _read(self) -> str:
        buffer = ctypes.create_string_buffer(TEXT_SIZE)
        library.farglass_text(self._handle, buffer, TEXT_SIZE)
        return buffer.value.decode(errors="replace")

    @property
    def value(self) -> str:
        if not self._stream.closed:
            self._text = self._read()
        return self._text


def plain(value: Any) -> Any:
    """The Python value of a NumPy scalar or a tensor with no axes. Anything else is left alone."""
    return value.item() if getattr(value, "shape", None) == () else value


class Choices:
    """A choice's options, and the names by which the page knows them."""

    def __init__(self, parameter: str, options: Iterable[Any]) -> None:
        # NumPy's numbers are kept, since a float32 prints as 0.1 and its item() does not.
        self.values = [
            option if isinstance(option, numbers.Number) else plain(option) for option in options
        ]
        self.names = [str(value) for value in self.values]
        if not self.names or len(set(self.names)) < len(self.names):
            raise ValueError(f'parameter "{parameter}": give options that all print differently')

    def find(self, value: Any) -> Optional[int]:
        """The index of the option that prints like `value`, or else of one that equals it."""
        if str(value) in self.names:
            return self.names.index(str(value))
        return self.values.index(plain(value)) if plain(value) in self.values else None

    def name_of(self, value: Any) -> Any:
        """A value that is no option is left for the server to refuse."""
        index = self.find(value)
        return value if index is None else self.names[index]


def choose_control(name: str, default: Any, low: Any, high: Any) -> tuple[int, Any]:
    """The kind of control for anything but a choice, and the number that it starts at."""
    limits = [limit for limit in (low, high) if limit is not None]
    if default is None:
        return (SLIDER, next(filter(math.isfinite, limits), 0)) if limits else (BUTTON, 0)
    if isinstance(default, bool):
        return SWITCH, default
    is_integer = all(isinstance(number, int) for number in (default, *limits))
    return INTEGER if is_integer else SLIDER, default


def declare_text(
    stream: "Stream", handle: int, name: str, default: str, label: Optional[str]
) -> Text:
    if "\0" in default:
        raise ValueError(f'parameter "{name}": a text has no NUL')
    param = library.farglass_text_param(handle, encode(name), encode(default), encode(label))
    if not param:
        raise ValueError(last_error())
    return Text(stream, param)


def declare(
    stream: "Stream",
    handle: int,
    name: str,
    default: Any,
    limits: tuple[Any, Any],
    choices: Optional[Choices],
    label: Optional[str],
) -> Param[Any]:
    low, high = map(plain, limits)
    if isinstance(default, str) and not choices:
        if low is not None or high is not None:
            raise ValueError(f'parameter "{name}": a text has no min or max')
        return declare_text(stream, handle, name, default, label)
    convert: Callable[[float], Any]
    if choices:
        control, initial, values = CHOICE, choices.find(default), choices.values
        if initial is None and default is not None:
            raise ValueError(f'parameter "{name}": its default {default!r} is not among {values}')
        convert = lambda index: values[int(index)]  # noqa: E731
    else:
        control, initial = choose_control(name, plain(default), low, high)
        convert = float if control == SLIDER else int if control == INTEGER else bool

    names = string_list(choices.names if choices else [])
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    described = ParamOptions(control, low, high, names, encode(label))
    param = library.farglass_param(handle, encode(name), initial or 0, described)
    if not param:
        raise ValueError(last_error())
    return Button(stream, param, bool) if control == BUTTON else Param(stream, param, convert)

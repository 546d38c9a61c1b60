"""The Stream class."""

import collections
import json
import os
import sys
import threading
import time
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Optional, TypeVar, Union, overload

from ._arrays import ArrayError, describe
from ._conversions import find_unwrapper
from ._library import (
    Error,
    Look,
    Options,
    PointerEvent,
    check,
    encode,
    last_error,
    library,
    string_list,
)
from ._params import Button, Choices, Param, declare, plain

EVENT_TYPES: tuple[Literal["move", "down", "up"], ...] = ("move", "down", "up")
ORIGINS = "upper", "lower"
SIGNAL_CHECK_MS = 100

T = TypeVar("T")
PathLike = Union[str, "os.PathLike[str]"]

# Running a notebook's cell again should go on with its stream, and not start NAME-2.
notebook_streams: "weakref.WeakValueDictionary[str, Stream]" = weakref.WeakValueDictionary()


class Event(NamedTuple):
    """What the pointer did. `x` and `y` are the column and row of the array, and inside it."""

    type: Literal["move", "down", "up"]
    x: float
    y: float
    pressed: bool


class Stream:
    """Joins this user's server, or starts one, and prints the page's address.

    `then` lists passes, as for --then. Under torchrun, Slurm or MPI only the first rank publishes;
    with `ranks="all"` each does, as NAME-RANK. Losing the server raises nothing.
    """

    def __init__(
        self,
        name: str,
        then: Union[PathLike, Sequence[PathLike]] = (),
        ranks: Literal["first", "all"] = "first",
        *,
        quiet: bool = False,
    ) -> None:
        if ranks not in ("first", "all"):
            raise ValueError(f'ranks is "first" or "all", not {ranks!r}')
        if earlier := notebook_streams.get(name):
            earlier.close()
        passes = [then] if isinstance(then, (str, os.PathLike)) else then
        options = Options(string_list([os.fspath(each) for each in passes]), ranks == "all", quiet)
        self._kept: collections.deque[tuple[int, object]] = collections.deque()
        self._choices: dict[str, Choices] = {}
        # Python acts on Ctrl-C only between calls, so another thread makes the one that may wait.
        opener = threading.Thread(target=self._open, args=(encode(name), options), daemon=True)
        opener.start()
        opener.join()
        if not self._pointer:
            raise Error(self._problem)
        if "ipykernel" in sys.modules:
            notebook_streams[name] = self

    def _open(self, name: Optional[bytes], options: Options) -> None:
        self._pointer: int = library.farglass_open(name, options)
        if self._pointer:
            self._finalizer = weakref.finalize(self, release, self._pointer, self._kept)
            self._finalizer.atexit = False  # daemon threads may still show; the library delivers
        else:
            self._problem = last_error()

    @property
    def closed(self) -> bool:
        return not self._finalizer.alive

    @property
    def _handle(self) -> int:
        if not self._finalizer.alive:
            raise ValueError("the stream is closed")
        return self._pointer

    def show(
        self,
        x: Any,
        range: Optional[Sequence[float]] = None,
        layout: Optional[str] = None,
        format: Optional[str] = None,
        bits: Optional[int] = None,
        *,
        spacing: Union[float, Sequence[float], None] = None,
        unit: Optional[str] = None,
        origin: Literal["upper", "lower"] = "upper",
        missing: Optional[float] = None,
    ) -> None:
        """Shows an array of two to eight axes, with no wait for the GPU.

        `x` may be overwritten as soon as this returns; on a GPU, by later work on the current
        stream. `range` gives the values of black and white, `layout` names the axes ("NCHW"),
        `format` is as for --raw ("bgr24", "nv12"), and `bits` how many are in use. `spacing` is
        the size of a sample along each spatial axis, in `unit`. `origin="lower"` puts row 0 at the
        bottom, and `missing` is the value that stands for no data.
        """
        if unwrap := find_unwrapper(x.__class__):
            picture = unwrap(x, missing)
            x, missing = picture.values, picture.missing
            layout, format = layout or picture.layout, format or picture.format
            range = picture.range if range is None and not bits else range
        is_plain = range is None and spacing is None and missing is None and origin == "upper"
        look = None
        if not is_plain or layout or format or bits or unit:
            look = make_look(range, layout, format, bits, spacing, unit, origin, missing)
        array = describe(x)
        check(library.farglass_show_array_v2(self._handle, array.packed, look), ArrayError)
        if array.must_be_kept or self._kept:
            self._keep(array if array.must_be_kept else None)

    def points(self, xyz: Any, color: Any = None) -> None:
        """Shows N x 3 positions, with N values or N x 3 colours if `color` is given."""
        positions = describe(xyz)
        colours = None if color is None else describe(color)
        packed = colours.packed if colours else None
        check(library.farglass_points_v2(self._handle, positions.packed, packed), ArrayError)
        must_be_kept = positions.must_be_kept or (colours and colours.must_be_kept)
        if must_be_kept or self._kept:
            self._keep((positions, colours) if must_be_kept else None)

    def _keep(self, owner: object) -> None:
        progress = library.farglass_get_progress(self._handle)
        self._kept.append((progress.shown, owner))
        while self._kept and (self._kept[0][0] <= progress.copied or not self._kept[0][1]):
            self._kept.popleft()

    @overload
    def param(self, name: str, *, label: Optional[str] = None) -> Button: ...

    @overload
    def param(
        self, name: str, *, min: float, max: Optional[float] = None, label: Optional[str] = None
    ) -> Param[float]: ...

    @overload
    def param(
        self, name: str, *, options: Iterable[T], label: Optional[str] = None
    ) -> Param[T]: ...

    @overload
    def param(
        self,
        name: str,
        default: T,
        min: Optional[T] = None,
        max: Optional[T] = None,
        *,
        options: Optional[Iterable[T]] = None,
        label: Optional[str] = None,
    ) -> Param[T]: ...

    def param(
        self,
        name: str,
        default: Any = None,
        min: Any = None,
        max: Any = None,
        *,
        options: Optional[Iterable[Any]] = None,
        label: Optional[str] = None,
    ) -> Param[Any]:
        """Adds a control to the page, which is read through `.value`.

        A number or a limit makes a slider, a bool a switch, `options` a choice, and a name alone a
        button. With no default, a slider starts at its limit and a choice at its first option.
        """
        choices = None if options is None else Choices(name, options)
        param = declare(self, self._handle, name, default, (min, max), choices, label)
        self._choices.pop(name, None)
        if choices:
            self._choices[name] = choices
        return param

    def set(self, values: Mapping[str, Any]) -> None:
        """Sets any parameters, all or nothing: {"display.colormap": "magma"}."""
        update = {
            name: self._choices[name].name_of(value) if name in self._choices else value
            for name, value in values.items()
        }
        text = json.dumps(update, default=as_list, allow_nan=False)
        check(library.farglass_set(self._handle, text.encode()), ValueError)

    def events(self) -> list[Event]:
        """The pointer's events since the last call, oldest first. The newest 4,096 are kept."""
        events: list[Event] = []
        batch = (PointerEvent * 64)()
        while count := library.farglass_events(self._handle, batch, len(batch)):
            events += (Event(EVENT_TYPES[e.type], e.x, e.y, e.pressed) for e in batch[:count])
        return events

    @property
    def paused(self) -> bool:
        """Whether the viewer has paused. For a program that never asks, that holds the picture."""
        return bool(library.farglass_paused(self._handle))

    def step(self) -> None:
        """Blocks while the viewer has paused, but returns once for each single step."""
        while not library.farglass_step_within(self._handle, SIGNAL_CHECK_MS):
            pass

    @property
    def wanted(self) -> bool:
        """Whether anyone is watching."""
        return bool(library.farglass_wanted(self._handle))

    @property
    def url(self) -> Optional[str]:
        """The page's address, or None until a server has been reached."""
        url: Optional[bytes] = library.farglass_url(self._handle)
        return url.decode() if url else None

    def flush(self) -> bool:
        """Waits until the server has the last frame. False if there is no server."""
        return bool(library.farglass_flush(self._handle))

    def wait(self) -> None:
        """Blocks until the program is interrupted."""
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(3600)

    def close(self) -> None:
        """Delivers the last frame, which stays on show. Exiting does the same."""
        self._finalizer()

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _repr_html_(self) -> str:
        from ._notebook import write_html  # most programs need no HTTP client

        self.flush()
        return write_html(self.url)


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
        limits = tuple(map(float, range))
        if len(limits) != 2:
            raise ValueError("a range is (low, high)")
        look.range = limits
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


def as_list(value: Any) -> Any:
    """Lets JSON take arrays, tensors and their scalars."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"no parameter takes a {type(value).__name__}")
    return value.tolist()


def release(handle: int, kept: "collections.deque[tuple[int, object]]") -> None:
    library.farglass_close(handle)
    kept.clear()

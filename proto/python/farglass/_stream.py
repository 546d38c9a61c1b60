"""The Stream class."""

import collections
import ctypes
import json
import os
import sys
import threading
import time
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, Optional, TypeVar, Union, overload

from ._arrays import ArrayError, Described, describe
from ._conversions import find_unwrapper
from ._driving import SIGNAL_CHECK_MS, Camera, Driving
from ._extras import make_extras, point_to_step
from ._layers import Layers
from ._library import (
    Error,
    Look,
    Options,
    check,
    encode,
    last_error,
    library,
    string_list,
)
from ._look import make_look
from ._params import Button, Choices, Param, declare
from ._samples import CurveNames, pack_samples

T = TypeVar("T")
PathLike = Union[str, "os.PathLike[str]"]

# Running a notebook's cell again should go on with its stream, and not start NAME-2.
notebook_streams: "weakref.WeakValueDictionary[str, Stream]" = weakref.WeakValueDictionary()


class Stream(Layers, Driving):
    """Joins this user's server, or starts one, and prints the page's address.

    `then` lists passes, as for --then. Under torchrun, Slurm or MPI only the first rank publishes;
    with `ranks="all"` each does, as NAME-RANK. `record` is a folder to record the run in. With
    `capture`, all of a viewer's input goes to the program. Losing the server raises nothing.
    """

    def __init__(
        self,
        name: str,
        then: Union[PathLike, Sequence[PathLike]] = (),
        ranks: Literal["first", "all"] = "first",
        *,
        quiet: bool = False,
        record: Optional[PathLike] = None,
        capture: bool = False,
    ) -> None:
        if ranks not in ("first", "all"):
            raise ValueError(f'ranks is "first" or "all", not {ranks!r}')
        if earlier := notebook_streams.get(name):
            earlier.close()
        passes = [then] if isinstance(then, (str, os.PathLike)) else then
        paths = string_list([os.fspath(each) for each in passes])
        folder = None if record is None else os.fsencode(os.path.expanduser(record))
        options = Options(paths, ranks == "all", quiet, capture, folder)
        self._curve_names = CurveNames()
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
        self._pointer: int = library.farglass_open_v2(name, options)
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
        step: Optional[int] = None,
        camera: Optional[Camera] = None,
        depth: Any = None,
        labels: Any = None,
        names: Union[Mapping[int, str], Sequence[str], None] = None,
        boxes: Any = None,
        box_names: Optional[Sequence[Any]] = None,
        marks: Any = None,
        caption: Union[str, Sequence[str], None] = None,
    ) -> None:
        """Shows an array of two to eight axes, or one axis as a curve, with no wait for the GPU.

        `x` may be overwritten as soon as this returns; on a GPU, by later work on the current
        stream. `range` gives the values of black and white, `layout` names the axes ("NCHW"),
        `format` is as for --raw ("bgr24", "nv12"), and `bits` how many are in use. `spacing` is
        the size of a sample along each spatial axis, in `unit`. `origin="lower"` puts row 0 at the
        bottom, and `missing` is the value that stands for no data.

        `labels` has a class for each pixel, which `names` names. `boxes` is K x 4 (left, top,
        right, bottom) and `marks` K x 2, in pixels. For a batch, these and `caption` have an entry
        for each picture. `camera` is the one that `x` was rendered with, and `depth` is its z.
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
        arrays = [describe(x)]
        has_no_arrays = depth is None and labels is None and boxes is None and marks is None
        has_no_texts = names is None and box_names is None and caption is None
        if not (has_no_arrays and has_no_texts and step is None and camera is None):
            given = step, camera, depth, labels, names, boxes, box_names, marks, caption
            look = look or Look()
            look.extras = ctypes.pointer(make_extras(arrays, *given))
        self._finish(library.farglass_show_array(self._handle, arrays[0].packed, look), arrays)

    def plot(self, values: Mapping[str, Any], step: Optional[int] = None) -> None:
        """Adds a sample to each curve: {"loss": loss}. It never waits for the GPU.

        A value is a number, or an array of one element on any device.
        """
        arrays: list[Described] = []
        samples = pack_samples(values, self._curve_names, arrays)
        self._finish(
            library.farglass_plot(self._handle, samples, len(values), point_to_step(step)), arrays
        )

    def _finish(self, status: int, arrays: list[Described]) -> None:
        for array in arrays:
            if array.must_be_kept:
                self._keep(arrays)
                break
        else:
            if self._kept:
                self._keep(None)
        if status:
            check(status, ArrayError)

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

        A number or a limit makes a slider, a bool a switch, a string a text field, `options` a
        choice, and a name alone a button. With no default, a slider starts at its limit and a
        choice at its first option.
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
        """Whether anyone is watching, or the run is being recorded."""
        return bool(library.farglass_wanted(self._handle))

    @property
    def url(self) -> Optional[str]:
        """The page's address, or None until a server has been reached."""
        url: Optional[bytes] = library.farglass_url(self._handle)
        return url.decode() if url else None

    def flush(self) -> bool:
        """Waits until the server has all samples, and the last frame, which its history then keeps.

        False if there is no server.
        """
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


def as_list(value: Any) -> Any:
    """Lets JSON take arrays, tensors and their scalars."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"no parameter takes a {type(value).__name__}")
    return value.tolist()


def release(handle: int, kept: "collections.deque[tuple[int, object]]") -> None:
    library.farglass_close(handle)
    kept.clear()

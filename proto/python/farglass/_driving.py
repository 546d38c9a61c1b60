"""How a viewer drives a program: its camera, its window's size and its events."""

import ctypes
import math
import time
from collections.abc import Callable, Iterable
from ctypes import POINTER, c_bool, c_char, c_double, c_float, c_int, c_uint, c_void_p
from functools import partial
from typing import Literal, NamedTuple, Optional

from ._library import check, library

EventType = Literal["move", "down", "up", "wheel", "keydown", "keyup", "resize"]
Matrix = tuple[tuple[float, ...], ...]

EVENT_TYPES: tuple[EventType, ...] = ("move", "down", "up", "wheel", "keydown", "keyup", "resize")
MODIFIERS = "shift", "ctrl", "alt", "meta"
SIGNAL_CHECK_MS = 100

Vector = c_double * 3


class Pose(ctypes.Structure):
    _fields_ = [
        ("c2w", c_double * 4 * 4),
        ("K", c_double * 3 * 3),
        ("width", c_int),
        ("height", c_int),
        ("fov", c_double),
        ("aspect", c_double),
        ("moving", c_bool),
        ("changed", c_bool),
        ("revision", c_uint),
    ]


class RawEvent(ctypes.Structure):
    _fields_ = [
        ("type", c_int),
        ("pressed", c_bool),
        ("x", c_float),
        ("y", c_float),
        ("button", c_int),
        ("delta", c_float),
        ("dx", c_float),
        ("dy", c_float),
        ("modifiers", c_uint),
        ("key", c_char * 32),
    ]


for name, (result, *arguments) in {
    "camera": (c_bool, POINTER(Pose), c_int),
    "look_at": (c_int, Vector, Vector, Vector),
    "size": (None, POINTER(c_int), POINTER(c_int)),
    "events": (c_int, POINTER(RawEvent), c_int),
    "await_events": (c_bool, c_int),
    "show_texture": (c_int, c_uint),
}.items():
    function = getattr(library, f"farglass_{name}")
    function.restype, function.argtypes = result, [c_void_p, *arguments]


class Camera:
    """The viewer's camera, in OpenCV's axes: x right, y down, z forward, pixel centres at +0.5."""

    def __init__(self, pose: Pose) -> None:
        self._pose = pose
        self.width: int = pose.width
        self.height: int = pose.height
        self.fov: float = pose.fov  # vertical, in radians
        self.aspect: float = pose.aspect
        self.moving: bool = pose.moving  # when that ends, the camera changes once more
        self.changed: bool = pose.changed  # since the last call of Stream.camera()

    @property
    def c2w(self) -> Matrix:
        """From the camera's coordinates to the world's: 4 x 4, by rows."""
        return tuple(tuple(row) for row in self._pose.c2w)

    @property
    def K(self) -> Matrix:  # noqa: N802
        """From the camera's coordinates to pixels: 3 x 3, by rows."""
        return tuple(tuple(row) for row in self._pose.K)

    def __repr__(self) -> str:
        names = "c2w", "K", "width", "height", "moving", "changed"
        return f"Camera({', '.join(f'{name}={getattr(self, name)}' for name in names)})"


class EventFields(NamedTuple):
    type: EventType
    x: float
    y: float
    pressed: bool


class Event(EventFields):
    """What the viewer did. `x` and `y` are the column and row of the array, and inside it; for
    "resize" they are the new width and height. It unpacks to its four fields."""

    button: Optional[int] = None  # of "down" and "up": 0 left, 1 middle, 2 right
    delta: float = 0.0  # of "wheel": pixels, as a browser's deltaY
    dx: float = 0.0  # how far the pointer has moved, or the wheel scrolled, in the page's pixels
    dy: float = 0.0
    key: Optional[str] = None  # as a browser's `code`, such as "KeyW"
    modifiers: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        given = {name: value for name, value in vars(self).items() if value}
        shown = self._asdict() | given | ({} if self.button is None else {"button": self.button})
        return f"Event({', '.join(f'{name}={value!r}' for name, value in shown.items())})"


def read_event(raw: RawEvent) -> Event:
    event = Event(EVENT_TYPES[raw.type], raw.x, raw.y, raw.pressed)
    event.button = raw.button if event.type in ("down", "up") else None
    event.delta, event.dx, event.dy = raw.delta, raw.dx, raw.dy
    event.key = raw.key.decode() or None
    event.modifiers = frozenset(name for i, name in enumerate(MODIFIERS) if raw.modifiers >> i & 1)
    return event


def wait_for(happens_within: Callable[[int], bool], timeout: Optional[float]) -> None:
    """Python acts on Ctrl-C only between calls, so a long wait is made of short ones."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        left = max(deadline - time.monotonic(), 0) * 1000
        if happens_within(math.ceil(min(left, SIGNAL_CHECK_MS))) or left <= SIGNAL_CHECK_MS:
            return


def as_vector(name: str, numbers: Iterable[float]) -> "ctypes.Array[c_double]":
    values = tuple(map(float, numbers))
    if len(values) != 3:
        raise ValueError(f"{name} is three numbers, not {len(values)}")
    return Vector(*values)


class Driving:
    """The methods of a Stream that concern its viewer."""

    @property
    def _handle(self) -> int:
        raise NotImplementedError

    def camera(self, timeout: Optional[float] = 0) -> Camera:
        """The viewer's newest camera. Waits up to `timeout` seconds, or with None for ever, for it
        to change. The first one counts as changed."""
        pose = Pose()
        wait_for(partial(library.farglass_camera, self._handle, pose), timeout)
        return Camera(pose)

    def look_at(
        self,
        eye: Iterable[float],
        target: Iterable[float] = (0, 0, 0),
        up: Iterable[float] = (0, 1, 0),
    ) -> None:
        """Moves the viewer's camera, which then orbits `target` and is reset to this place."""
        vectors = as_vector("eye", eye), as_vector("target", target), as_vector("up", up)
        check(library.farglass_look_at(self._handle, *vectors), ValueError)

    @property
    def size(self) -> tuple[int, int]:
        """The viewer's width and height in pixels: 1280 x 720 while there is none."""
        width, height = c_int(), c_int()
        library.farglass_size(self._handle, width, height)
        return width.value, height.value

    def events(self, timeout: Optional[float] = 0) -> list[Event]:
        """The events since the last call, oldest first. The newest 4,096 are kept. Waits up to
        `timeout` seconds, or with None for ever, for there to be one."""
        if timeout != 0:
            wait_for(partial(library.farglass_await_events, self._handle), timeout)
        events: list[Event] = []
        batch = (RawEvent * 64)()
        while count := library.farglass_events(self._handle, batch, len(batch)):
            events += map(read_event, batch[:count])
        return events

    def show_texture(self, texture: int) -> None:
        """Shows a 2-D GL texture of this thread's context, upright and opaque."""
        check(library.farglass_show_texture(self._handle, texture), ValueError)

"""A viewer written from proto/README.md, which checks the server against it as it goes.

async with connect(server, "plasma") as viewer:
    answer = await viewer.set({"level": 0.8})
    picture = await viewer.exact_picture(answer["revision"])
"""

import asyncio
import contextlib
import io
import json
import struct
from dataclasses import dataclass, field

import aiohttp
import numpy as np
from PIL import Image

SUBPROTOCOL = "farglass.v1"
CODECS = {1: "jpeg", 2: "png", 3: "h264"}
HEADER = struct.Struct("<HBBIIHHQ4fI")
PART = struct.Struct("<4HI")
ANNOTATION = struct.Struct("<3IB")
PATIENCE = 30  # seconds; only a failing test waits this long


@dataclass
class Part:
    x: int
    y: int
    width: int
    height: int
    data: memoryview


@dataclass
class Frame:
    codec: str
    is_whole: bool
    is_lossless: bool
    number: int
    revision: int
    width: int
    height: int
    rendered_at: float  # as time.time()
    shown: tuple
    parts: list
    size: int  # of the message, in bytes
    annotations: dict = field(default_factory=dict)  # of the picture, whenever they were sent
    deferred: list = field(default_factory=list)  # the names of those that are still to come
    texts: dict = field(default_factory=dict, repr=False)  # what has come of each


def read_annotations(frame, rest, last):
    while rest:
        size, offset, length, name_length = ANNOTATION.unpack_from(rest)
        start = ANNOTATION.size + name_length
        name = bytes(rest[ANNOTATION.size : start]).decode()
        earlier = last.texts[name] if offset else b""
        assert len(earlier) == offset and offset + length <= size and start + length <= len(rest)
        frame.texts[name] = text = earlier + rest[start : start + length]
        if len(text) < size:
            frame.deferred.append(name)
        else:
            frame.annotations[name] = json.loads(text) if length else last.annotations[name]
        rest = rest[start + length :]


def parse_frame(message, last=None):
    """`last` is the connection's frame before this one."""
    length, codec, flags, number, revision, width, height, at, *shown, count = HEADER.unpack_from(
        message
    )
    parts, offset = [], length
    for _ in range(count):
        *place, size = PART.unpack_from(message, offset)
        offset += PART.size + size
        parts.append(Part(*place, memoryview(message)[offset - size : offset]))
    assert offset < len(message) if flags & 4 else offset == len(message)
    kind = CODECS[codec], bool(flags & 1), bool(flags & 2)
    place = width, height, at / 1e6, tuple(shown)
    frame = Frame(*kind, number, revision, *place, parts, len(message))
    read_annotations(frame, memoryview(message)[offset:], last)
    return frame


def draw_frame(picture, frame):
    """Returns `picture` with the frame's parts drawn over it. H.264 is not decoded."""
    shape = (frame.height, frame.width, 3)
    if frame.is_whole:
        picture = np.zeros(shape, np.uint8)
        assert sum(part.width * part.height for part in frame.parts) == frame.width * frame.height
    assert picture is not None and picture.shape == shape, "the first frame of a size is whole"
    for part in frame.parts if frame.codec != "h264" else ():
        image = Image.open(io.BytesIO(part.data))
        assert (image.format.lower(), image.size) == (frame.codec, (part.width, part.height))
        picture[part.y : part.y + part.height, part.x : part.x + part.width] = image.convert("RGB")
    return picture


class Viewer:
    """Reads only while a test waits on it, so one that is left alone is a stalled viewer."""

    def __init__(self, socket):
        self.socket = socket
        self.description = None  # the last `stream` message
        self.values = {}  # kept up to date
        self.stats = None  # the last `stats` message
        self.messages = []  # control messages that no call has returned yet
        self.frame = None  # the last one
        self.picture = None  # (height, width, 3), composed of all frames so far
        self.acknowledges = True
        self._last_id = 0
        self._drained = None  # the frames so far, during drain()

    async def send(self, type, **fields):
        await self.socket.send_json({"type": type, **fields})

    async def receive(self):
        """The next Frame or control message. Raises ConnectionError once the socket has closed."""
        received = await self.socket.receive()
        if received.type == aiohttp.WSMsgType.BINARY:
            return await self._apply(parse_frame(received.data, self.frame))
        if received.type != aiohttp.WSMsgType.TEXT:
            raise ConnectionError(f"closed with code {self.socket.close_code}")
        message = json.loads(received.data)
        if message["type"] == "stream":
            self.description, self.values = message, dict(message["values"])
        elif message["type"] == "values":
            self.values.update(message["values"])
        elif message["type"] == "stats":
            self.stats = message
        self.messages.append(message)
        return message

    async def _apply(self, frame):
        assert frame.number == (self.frame.number if self.frame else 0) + 1
        if self.acknowledges:
            await self.send("ack", frame=frame.number)
        self.frame, self.picture = frame, draw_frame(self.picture, frame)
        if self._drained is not None:
            self._drained.append(frame)
        return frame

    async def until(self, condition, timeout=PATIENCE):
        """Receives until `condition()` is true, which it may be already."""

        async def receive_all():
            while not condition():
                await self.receive()

        try:
            await asyncio.wait_for(receive_all(), timeout)
        except asyncio.TimeoutError:
            errors = [message for message in self.messages if message["type"] == "error"]
            raise TimeoutError(f"errors: {errors}, stats: {self.stats}") from None

    async def message(self, type=None, where=lambda message: True):
        """Removes and returns the oldest control message that fits, waiting for one if need be."""

        def fitting():
            return [m for m in self.messages if type in (None, m["type"]) and where(m)]

        await self.until(fitting)
        found = fitting()[0]
        self.messages.remove(found)
        return found

    async def ask(self, type, **fields):
        """Sends a message with an id, and returns its answer, which may be an error."""
        self._last_id = id = self._last_id + 1
        await self.send(type, id=id, **fields)
        return await self.message(where=lambda message: message.get("id") == id)

    async def set(self, params):
        return await self.ask("set", params=params)

    async def probe(self, x, y):
        return await self.ask("probe", x=x, y=y)

    async def next_frame(self, where=lambda frame: True):
        last = self.frame
        await self.until(lambda: self.frame is not last and where(self.frame))
        return self.frame

    async def frame_of(self, revision):
        """The first frame of that revision or a later one, or the last if one has come already."""
        await self.until(lambda: self.frame and self.frame.revision >= revision)
        return self.frame

    async def exact_picture(self, revision=0):
        """The lossless picture, once it has come to rest at that revision or a later one."""
        await self.frame_of(revision)
        await self.until(lambda: self.frame.is_lossless)
        return self.picture.copy()

    async def listen(self, seconds):
        """The frames that come in that time. It is for soaks and benchmarks: tests use drain()."""
        frames = []

        async def collect():
            while True:
                if isinstance(received := await self.receive(), Frame):
                    frames.append(received)

        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(collect(), seconds)
        return frames

    async def drain(self):
        """Receives what the server owes this viewer so far, and returns the frames among it.

        Use it to show that something did not come. The probe waits for a turn of the render thread.
        Its answer may overtake that turn's frame, but the answer to a later ping cannot. Work that
        is still on a timer or a worker, such as `stats` and lossless tiles, is not waited for.
        """
        self._drained = frames = []
        await self.probe(0, 0)
        await self.ask("ping")
        self._drained = None
        return frames


@contextlib.asynccontextmanager
async def connect(server, stream, codecs=("jpeg", "png"), token=None, annotations=True, **options):
    """`server` has a `url` and a `token`. With `codecs=None` no hello is sent, so no frames come.

    Other options go to aiohttp's ws_connect().
    """
    url = f"{server.url.split('#')[0].rstrip('/')}/api/streams/{stream}/ws"
    token = server.token if token is None else token
    params = {"access_token": token} if token else {}
    options = {"protocols": [SUBPROTOCOL], "max_msg_size": 0, "params": params, **options}
    async with aiohttp.ClientSession() as session, session.ws_connect(url, **options) as socket:
        viewer = Viewer(socket)
        if codecs:
            await viewer.send("hello", codecs=list(codecs), annotations=annotations)
        assert (await viewer.message())["type"] == "stream"
        yield viewer

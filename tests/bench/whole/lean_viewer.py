"""A viewer that reads every byte and decodes none, so that hundreds fit beside the server."""

import asyncio
import json
import struct
import time
from typing import NamedTuple

from client import CODECS, HEADER, SUBPROTOCOL

TEXT, BINARY, PING, PONG = 1, 2, 9, 10
BUFFER = memoryview(bytearray(1 << 20))  # shared: each read is used up before the next


class Arrival(NamedTuple):
    at: float  # as time.time()
    age: float
    codec: str
    is_whole: bool
    is_lossless: bool
    revision: int
    width: int
    size: int
    message: bytes  # only its header, unless the viewer keeps frames


class Link:
    """A slow, distant link with a deep queue, which is computed rather than carried out.

    The bytes come over loopback at once. The viewer works out when they would have come, and
    holds its answers back until they would have reached the server. That costs one timer for each
    message, where a proxy in Python cannot keep up with sixteen links.
    """

    def __init__(self, megabits, round_trip):
        self.megabits, self.round_trip = megabits, round_trip
        self._free_at = 0

    def carry(self, size):
        """When that many bytes, which the server has just sent, arrive. As time.time()."""
        self._free_at = max(self._free_at, time.time()) + size * 8e-6 / self.megabits
        return self._free_at + self.round_trip / 2

    def answer_delay(self):
        """From now until an answer to all that has been sent is back at the server."""
        return self.carry(0) + self.round_trip / 2 - time.time()


class LeanViewer(asyncio.BufferedProtocol):
    def __init__(self, codecs, quality, link):
        self.codecs, self.quality, self.link = codecs, quality, link
        self.keeps_frames = False
        self.arrivals = []
        self.arrived = asyncio.Event()
        self._response = b""  # None after the handshake
        self._head = b""  # of a fragment, until it is complete
        self._left = 0
        self._is_ping = self._is_last = self._is_text = self._keeps = False
        self._pieces, self._size = [], 0

    def connection_made(self, transport):
        self.transport = transport

    def send(self, type, **fields):
        self._send(TEXT, json.dumps({"type": type, **fields}).encode())

    def _send(self, opcode, payload):
        message = struct.pack("!BBI", 0x80 | opcode, 0x80 | len(payload), 0) + payload
        if self.link:
            asyncio.get_running_loop().call_later(self.link.answer_delay(), self._write, message)
        else:
            self._write(message)

    def _write(self, message):
        if not self.transport.is_closing():
            self.transport.write(message)

    def get_buffer(self, size_hint):
        return BUFFER

    def buffer_updated(self, size):
        data = BUFFER[:size]
        if self._response is not None:
            data = self._read_response(data)
        while data:
            data = self._read_payload(data) if self._left else self._read_head(data)

    def _read_response(self, data):
        self._response += data
        head, is_complete, rest = self._response.partition(b"\r\n\r\n")
        if is_complete:
            assert b" 101 " in head, head
            self._response = None
            self.send("quality", codec="auto", quality=self.quality)
            self.send("hello", codecs=self.codecs)
        return rest

    def _read_head(self, data):
        head = self._head + data[:10]
        short = head[1] if len(head) > 1 else 0
        size = {126: 4, 127: 10}.get(short, 2)
        if len(head) < size:
            self._head = head
            return b""
        data, self._head = data[size - len(self._head) :], b""
        self._left = int.from_bytes(head[2:size], "big") if size > 2 else short
        opcode = head[0] & 15
        self._is_last, self._is_ping = head[0] & 0x80, opcode >= 8
        if opcode == PING:
            self._send(PONG, bytes(data[: self._left]))
        elif opcode in (TEXT, BINARY):
            self._is_text = opcode == TEXT
            self._keeps = self._is_text or self.keeps_frames
            self._pieces, self._size = [], 0
        return self._read_payload(data)

    def _read_payload(self, data):
        piece = data[: self._left]
        self._left -= len(piece)
        if not self._is_ping:
            if self._keeps or self._size < HEADER.size:
                self._pieces.append(bytes(piece if self._keeps else piece[: HEADER.size]))
            self._size += len(piece)
            if self._is_last and not self._left:
                self._take(b"".join(self._pieces))
        return data[len(piece) :]

    def _take(self, message):
        now = self.link.carry(self._size) if self.link else time.time()
        if self._is_text:
            if message.startswith(b'{"type":"error"') and b"no frame yet" not in message:
                raise RuntimeError(message)
            return
        _, codec, flags, number, revision, width, _, rendered_at, *_ = HEADER.unpack_from(message)
        self._send(TEXT, b'{"type":"ack","frame":%d}' % number)
        kind = CODECS[codec], bool(flags & 1), bool(flags & 2)
        age = now - rendered_at / 1e6
        self.arrivals.append(Arrival(now, age, *kind, revision, width, self._size, message))
        self.arrived.set()

    async def next_arrival(self, where=lambda arrival: True):
        while True:
            self.arrived.clear()
            await asyncio.wait_for(self.arrived.wait(), 30)
            if where(self.arrivals[-1]):
                return self.arrivals[-1]

    def between(self, start, end):
        return [arrival for arrival in self.arrivals if start <= arrival.at < end]


async def watch(
    server, codecs=("jpeg", "png"), keeps_frames=False, stream="picture", quality=0, link=None
):
    """Returns with the first frame. A `quality` is pinned."""
    viewer = LeanViewer(codecs, quality, link)
    viewer.keeps_frames = keeps_frames
    await asyncio.get_running_loop().create_connection(lambda: viewer, "127.0.0.1", server.port)
    viewer.transport.write(
        f"GET /api/streams/{stream}/ws?access_token={server.token} HTTP/1.1\r\n"
        "Host: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        f"Sec-WebSocket-Protocol: {SUBPROTOCOL}\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
    )
    await viewer.next_arrival()
    return viewer

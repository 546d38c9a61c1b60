"""A server to measure, and viewers that acknowledge every frame without decoding it."""

import json
import os
import selectors
import socket
import struct
import subprocess
import time
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TEXT, BINARY, PING, PONG, FINAL = 1, 2, 9, 10, 0x80
PATIENCE = 60  # seconds


@dataclass
class Server:
    pid: int
    port: int

    def processes(self) -> list[int]:
        """The supervisor and its children."""
        found = []
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(int(pid)) == self.pid:
                    found.append(int(pid))
        return found

    def cpu_seconds(self) -> float:
        """Finer than /proc's ticks: these are the clocks that clock_getcpuclockid() gives."""
        return sum(time.clock_gettime(~pid << 3 | 2) for pid in self.processes())

    def peak_resident_bytes(self) -> int:
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self.processes())
        return sum(1024 * int(text.partition("VmHWM:")[2].split()[0]) for text in statuses)


@contextmanager
def serve(binary: Path, folder: Path, *arguments: str) -> Iterator[Server]:
    command = [str(binary), "--port", "0", "--no-auth", "--socket", f"{folder}/socket", *arguments]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            assert process.stdout
            port = urllib.parse.urlsplit(process.stdout.readline().strip()).port
            if not port:
                raise RuntimeError(f"{binary} did not start")
            yield Server(process.pid, port)
        finally:
            process.terminate()


class Viewer:
    """Takes JPEG at quality 85, and counts it. `steer` gives parameters to set after each frame."""

    def __init__(
        self, server: Server, stream: str, steer: Callable[[int], dict[str, Any]] | None = None
    ) -> None:
        self.frames = self.bytes = 0
        self.stats: dict[str, Any] = {}
        self.steer = steer
        self.socket = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._buffer = memoryview(bytearray(1 << 20))
        self._held = self._skipping = 0
        self._kind, self._text, self._ends_frame = TEXT, b"", False
        self._upgrade(server, stream)
        self.send(type="quality", codec="jpeg", quality=85)
        self.send(type="hello", codecs=["jpeg"])

    def _upgrade(self, server: Server, stream: str) -> None:
        self.socket.sendall(
            f"GET /api/streams/{stream}/ws HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
            "Sec-WebSocket-Protocol: farglass.v1\r\n\r\n".encode()
        )
        answer = b""
        while not answer.endswith(b"\r\n\r\n") and (byte := self.socket.recv(1)):
            answer += byte
        if not answer.startswith(b"HTTP/1.1 101"):
            raise ConnectionError(f"{stream}: {answer!r}")

    def _write(self, kind: int, payload: bytes) -> None:
        """Payloads are under 126 bytes, and a mask of zeros leaves them as they are."""
        self.socket.sendall(bytes([FINAL | kind, 0x80 | len(payload), 0, 0, 0, 0]) + payload)

    def send(self, **message: object) -> None:
        self._write(TEXT, json.dumps(message).encode())

    def _take_frame(self) -> None:
        self.frames += 1
        self._write(TEXT, b'{"type":"ack","frame":%d}' % self.frames)
        if self.steer:
            self.send(type="set", params=self.steer(self.frames))

    def _take_text(self, head: int, payload: bytes) -> None:
        if head & 15 == PING:
            self._write(PONG, payload)
            return
        self._text += payload
        if head & FINAL:
            message, self._text = json.loads(self._text), b""
            if message["type"] == "error":
                raise RuntimeError(message["message"])
            if message["type"] == "stats":
                self.stats = message

    def _parse(self, data: memoryview) -> int:
        """Returns how many of the bytes it has used. A frame's are passed over as they come."""
        at = 0
        while True:
            skipped = min(self._skipping, len(data) - at)
            at, self._skipping = at + skipped, self._skipping - skipped
            if self._ends_frame and not self._skipping:
                self._ends_frame = False
                self._take_frame()
            if len(data) < at + 2:
                return at
            head, size = data[at], data[at + 1]
            start = at + {126: 4, 127: 10}.get(size, 2)
            if len(data) < start:
                return at
            if size > 125:
                (size,) = struct.unpack_from(">H" if size == 126 else ">Q", data, at + 2)
            if head & 15 in (TEXT, BINARY):
                self._kind = head & 15
            if self._kind == BINARY and head & 15 < PING:
                self.bytes += size
                at, self._skipping, self._ends_frame = start, size, bool(head & FINAL)
            elif len(data) < start + size:
                return at
            else:
                self._take_text(head, bytes(data[start : start + size]))
                at = start + size

    def receive(self) -> None:
        """Takes what has arrived, waiting if nothing has."""
        count = self.socket.recv_into(self._buffer[self._held :])
        if count == 0:
            raise ConnectionError("the server closed the connection")
        end = self._held + count
        used = self._parse(self._buffer[:end])
        self._held = end - used
        self._buffer[: self._held] = self._buffer[used:end]

    def await_frames(self, count: int) -> None:
        while self.frames < count:
            self.receive()


def drain(viewers: Sequence[Viewer], seconds: float) -> None:
    with selectors.DefaultSelector() as selector:
        for viewer in viewers:
            selector.register(viewer.socket, selectors.EVENT_READ, viewer)
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            for key, _ in selector.select(left):
                key.data.receive()

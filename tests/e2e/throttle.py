"""A slow, distant link on loopback: a proxy with a rate, a round trip and a deep queue.

async with throttled(server, megabits=10, round_trip=0.05) as link:
    async with connect(link, "plasma") as viewer:
        link.megabits = 2
"""

import asyncio
import contextlib
import time
from dataclasses import dataclass

QUEUE_CHUNKS = 256  # of up to 64 KiB: a sender that does not hold back sees its delay grow
SLICE_SECONDS = 0.002
LEAST_SLICE = 1500


@dataclass
class Link:
    """Stands in for the server. Its rate and round trip may be changed at any time."""

    megabits: float
    round_trip: float
    token: str
    port: int = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"


async def sleep_until(moment):
    if (wait := moment - time.monotonic()) > 0:
        await asyncio.sleep(wait)


async def carry(link, reader, writer):
    """One direction. Times are computed, not observed, so late wake-ups cost no capacity."""
    queued, flying = asyncio.Queue(QUEUE_CHUNKS), asyncio.Queue(QUEUE_CHUNKS)

    async def take():
        with contextlib.suppress(ConnectionError):
            while chunk := await reader.read(1 << 16):
                await queued.put((time.monotonic(), chunk))
        await queued.put(None)

    async def transmit():
        free_at = 0
        while item := await queued.get():
            came_at, chunk = item
            while chunk:
                await sleep_until(free_at)
                rate = link.megabits * 1e6 / 8
                size = max(int(rate * SLICE_SECONDS), LEAST_SLICE)
                piece, chunk = chunk[:size], chunk[size:]
                free_at = max(free_at, came_at) + len(piece) / rate
                await flying.put((free_at + link.round_trip / 2, piece))
        await flying.put(None)

    tasks = [asyncio.create_task(take()), asyncio.create_task(transmit())]
    try:
        while item := await flying.get():
            await sleep_until(item[0])
            writer.write(item[1])
            await writer.drain()
    finally:
        writer.close()
        for task in tasks:
            task.cancel()


@contextlib.asynccontextmanager
async def throttled(server, megabits, round_trip):
    link = Link(megabits, round_trip, server.token)
    carriers = []

    async def join(near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", server.port)
        carriers.append(asyncio.create_task(carry(link, near_reader, far_writer)))
        carriers.append(asyncio.create_task(carry(link, far_reader, near_writer)))

    listener = await asyncio.start_server(join, "127.0.0.1", 0)
    link.port = listener.sockets[0].getsockname()[1]
    try:
        yield link
    finally:
        listener.close()
        for carrier in carriers:
            carrier.cancel()
        await asyncio.gather(*carriers, return_exceptions=True)

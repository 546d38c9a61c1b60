"""The publishing protocol, spoken with no library."""

import contextlib
import fcntl
import os
import socket
import struct
import types

HELLO, REFUSAL, WELCOME, MEMORY, FRAME = range(1, 6)
CURVE, SAMPLES = 15, 16


@contextlib.contextmanager
def by_hand(version=2):
    """A publisher written from proto/PUBLISHING.md."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as link:
        link.settimeout(60)
        link.connect(os.environ["FARGLASS_SOCKET"])

        def send(kind, argument, body, fds=()):
            socket.send_fds(link, [struct.pack("<II", kind, argument) + body], fds)

        def expect(kind):
            while (message := link.recv(65536))[0] != kind:
                pass
            return message[8:]

        send(HELLO, version, b'{"want": "publish", "name": "x"}')
        yield types.SimpleNamespace(send=send, expect=expect)


def offer(peer, content, claimed=None, seals=fcntl.F_SEAL_SHRINK):
    peer.expect(WELCOME)
    with open(os.memfd_create("test", os.MFD_ALLOW_SEALING), "wb", buffering=0) as memory:
        memory.write(content)
        fcntl.fcntl(memory, fcntl.F_ADD_SEALS, seals)
        peer.send(MEMORY, 0, struct.pack("<QQ", claimed or len(content), 0), [memory.fileno()])


def frame(
    element=0, sizes=(2, 3), strides=(3, 1), offset=0, rank=2, region=1, memory=0, start=0, used=6,
    kind=0, layer=b"", flags=0, layout=b"", info=0, step=0,
):  # fmt: skip
    head = struct.pack(
        "<Qqd4xII4x 72s 64x 16s 64x Q", 1, step, 1.0, kind, flags, layer, layout, info
    )
    regions = struct.pack("<24x QQQ", memory, start, used)
    values = struct.pack("<IIII 2q48x 2q48x Q", element, 0, rank, region, *sizes, *strides, offset)
    return head + regions + values + bytes(6 * len(values)) + bytes(152)  # and no answer


def test_the_specification_is_enough_to_publish(host, eventually):
    with by_hand() as peer:
        offer(peer, bytes(range(6)))
        peer.send(FRAME, 0, frame(strides=(-3, 1), offset=3))
    eventually(lambda: host.get("api/streams/x/frame.npy").status == 200)
    assert host.frame("x").tolist() == [[3, 4, 5], [0, 1, 2]]


def test_every_claim_of_a_publisher_is_checked(host):
    for kind, argument, body, cause in [
        (FRAME, 0, frame(offset=1), "bytes 1 to 7"),
        (FRAME, 0, frame(offset=2**64 - 1), "6 are there"),
        (FRAME, 0, frame(used=7), "its memory 6"),
        (FRAME, 0, frame(start=2**64 - 1), "its memory 6"),
        (FRAME, 0, frame(used=5), "5 are there"),
        (FRAME, 0, frame(strides=(-3, 1)), "bytes -3 to 3"),
        (FRAME, 0, frame(strides=(-(2**63), 1)), "stride"),
        (FRAME, 0, frame(sizes=(2**31 - 1, 2**31 - 1), strides=(0, 0)), "limit"),
        (FRAME, 0, frame(sizes=(2, -3)), "empty"),
        (FRAME, 0, frame(rank=9), "at most 8 axes"),
        (FRAME, 0, frame(layout=b"H" * 16), "does not end"),
        (FRAME, 0, frame(layout=b"HC"), "an H and a W"),
        (FRAME, 0, frame(flags=4), "does not suit"),
        (FRAME, 0, frame(element=99), "type 99"),
        (FRAME, 0, frame()[:40], "cut short"),
        (FRAME, 0, frame(memory=1), "no memory 1"),
        (FRAME, 0, frame(memory=2**40), "no memory"),
        (FRAME, 0, frame(region=0), "no memory"),
        (FRAME, 0, frame(region=2), "no memory"),
        (FRAME, 0, frame(kind=6), "kind 6"),
        (FRAME, 0, frame(kind=2, layer=b"a.b"), "valid name"),
        (FRAME, 0, frame(kind=2, layer=b"a"), "faces"),
        (FRAME, 0, frame(kind=4, layer=b"a"), "a volume is"),
        (FRAME, 0, frame(info=7), "longer than its region"),
        (FRAME, 0, frame(info=2), "no object"),
        (FRAME, 0, frame(step=2**51), "step"),
        (MEMORY, 2048, bytes(16), "only 2048"),
        (CURVE, 1, b"loss", "in order"),
        (CURVE, 0, b"\xff", "UTF-8"),
        (SAMPLES, 0, bytes(16), "no curve 0"),
    ]:
        with by_hand() as peer:
            offer(peer, bytes(6))
            peer.send(kind, argument, body)
            assert cause in peer.expect(REFUSAL).decode()
    for lie in [{"claimed": 4096}, {"seals": 0}]:
        with by_hand() as peer:
            offer(peer, bytes(6), **lie)
            assert b"sealed against shrinking" in peer.expect(REFUSAL)
    with by_hand(version=9) as peer:
        assert b"version 9 of the publishing protocol" in peer.expect(REFUSAL)

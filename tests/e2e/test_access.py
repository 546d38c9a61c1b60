"""Who may do what, directly, over TLS and behind a proxy."""

import io
import json
import os
import pty
import shutil
import socket
import ssl
import subprocess
import time
import urllib.request
from pathlib import Path

import aiohttp
import numpy as np
import pytest
from client import connect
from conftest import BINARY
from shaders import LEVEL

CALLERS = [None, "wrong", "guest", "owner"]
PUBLIC, READS, WRITES = (200, 200, 200, 200), (401, 401, 200, 200), (401, 401, 403, 200)
ROUTES = [
    ("", None, PUBLIC),
    ("main.js", None, PUBLIC),
    ("healthz", None, PUBLIC),
    ("metrics", None, READS),
    ("api/access", None, READS),
    ("api/tickets", b"", WRITES),
    ("api/tickets/request", None, READS),
    ("api/tickets/redeem", b'{"ticket": ""}', (401, 401, 401, 401)),
    ("api/streams", None, READS),
    ("api/streams/level/params", None, READS),
    ("api/streams/level/frame.png", None, READS),
    ("api/streams/level/frame.jpg", None, READS),
    ("api/streams/level/frame.npy", None, READS),
    ("api/streams/level/params", b"{}", WRITES),
    ("api/streams/new/frame", b"P5 1 1 255 a", WRITES),
    ("api/streams/nothing/params", None, (401, 401, 404, 404)),
    ("../../etc/passwd", None, (401, 401, 404, 404)),
]
MESSAGES = [  # and whether a guest may send it
    ({"type": "hello", "codecs": ["jpeg"]}, True),
    ({"type": "ack", "frame": 1}, True),
    ({"type": "probe", "x": 0, "y": 0}, True),
    ({"type": "quality", "codec": "jpeg", "quality": 50}, True),
    ({"type": "visibility", "hidden": False}, True),
    ({"type": "ping"}, True),
    ({"type": "set", "params": {}}, False),
]
NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{outer};
    location /gpu/ {{
      proxy_pass http://127.0.0.1:{inner}/;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection $http_connection;
      proxy_buffering off;
    }}
  }}
}}"""


@pytest.fixture(autouse=True)
def level(tmp_path):
    (tmp_path / "level.frag").write_text(LEVEL)


@pytest.fixture
def server(serve):
    return serve(
        "level.frag",
        "--size",
        "8x8",
        "--token",
        "owner",
        "--view-token",
        "guest",
        "--log-level",
        "debug",
    )


async def status_of_upgrade(server, **options):
    try:
        async with connect(server, "level", **options):
            return 101
    except aiohttp.WSServerHandshakeError as refusal:
        return refusal.status


async def test_every_route_and_message_with_every_token(server):
    for path, body, expected in ROUTES:
        by_header = [server.request(path, body, token=token) for token in CALLERS]
        by_query = [
            server.request(f"{path}?access_token={t or ''}", body, token=None) for t in CALLERS
        ]
        assert (
            tuple(r.status for r in by_header) == tuple(r.status for r in by_query) == expected
        ), path
        assert all(r.json().keys() == {"code", "message"} for r in by_header if r.status >= 400)
    removals = [server.request("api/streams/new", token=t, method="DELETE") for t in CALLERS]
    assert tuple(response.status for response in removals) == WRITES
    mjpeg = [server.request("api/streams/level/mjpeg", token=t, method="HEAD") for t in CALLERS]
    assert tuple(response.status for response in mjpeg) == READS
    assert [await status_of_upgrade(server, token=t or "") for t in CALLERS] == [401, 401, 101, 101]
    for token in "guest", "owner":
        async with connect(server, "level", token=token) as viewer:
            assert viewer.description["can_control"] == (token == "owner")
            await viewer.next_frame()
            for message, is_for_guests in MESSAGES:
                await viewer.send(**message)
                await viewer.probe(0, 0)
                codes = [m["code"] for m in viewer.messages if m["type"] == "error"]
                assert codes == ([] if is_for_guests or token == "owner" else ["forbidden"])
    assert "owner" not in server.log() and "guest" not in server.log()


def test_tokens_are_random_or_come_from_a_file(serve, tmp_path):
    assert len({serve("level.frag").token for _ in range(2)}) == 2
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfsecret\r\n")
    server = serve("level.frag", "--token-file", "token")
    assert [server.get("metrics", token=t).status for t in ["secret", "secre", "secrets"]] == [
        200,
        401,
        401,
    ]


def tokens_of(server):
    return server.token, server.json("api/access")["view_token"]


def test_generated_tokens_outlast_a_restart_by_minutes_only(serve):
    first = serve("level.frag")
    tokens = tokens_of(first)
    first.stop()
    second = serve("level.frag", "--port", first.port)
    assert tokens_of(second) == tokens
    assert not set(tokens) & set(tokens_of(serve("level.frag")))

    (kept,) = Path(os.environ["XDG_RUNTIME_DIR"]).rglob(f"*-{first.port}.tokens")
    assert kept.stat().st_mode & 0o077 == 0
    long_ago = (time.time() - 600,) * 2
    os.utime(kept, long_ago)  # the minutes count from the server's end, not from its start
    second.stop()
    third = serve("level.frag", "--port", first.port)
    assert tokens_of(third) == tokens
    third.stop()
    os.utime(kept, long_ago)
    fourth = serve("level.frag", "--port", first.port)
    assert not set(tokens) & set(tokens_of(fourth))
    fourth.stop()
    os.utime(kept, long_ago)
    serve("level.frag")
    assert not kept.exists()


def test_a_given_token_is_not_kept(serve):
    first = serve("level.frag", "--token", "mine" * 8)
    first.stop()
    assert serve("level.frag", "--port", first.port).token != "mine" * 8
    files = [path for path in Path(os.environ["XDG_RUNTIME_DIR"]).rglob("*") if path.is_file()]
    assert not any(b"mine" in path.read_bytes() for path in files)


def test_a_slurm_job_prints_its_token_only_to_a_terminal(serve, farglass, monkeypatch, tmp_path):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    server = serve("level.frag")
    url, _, token = farglass("url").stdout.strip().partition("#token=")
    assert server.printed == url and server.get("metrics", token=token).status == 200
    server.stop()
    assert token not in server.log() and "farglass url" in server.log()

    screen, terminal = pty.openpty()
    command = [BINARY, "level.frag", "--port", "0"]
    with open(screen) as lines, subprocess.Popen(command, cwd=tmp_path, stdout=terminal) as process:
        os.close(terminal)
        line = lines.readline()
        process.terminate()
    assert "#token=" in line


def test_a_ticket_gives_the_token_once(server):
    def redeem(ticket, **options):
        return server.post("api/tickets/redeem", {"ticket": ticket}, token=None, **options)

    one, other = (server.json("api/tickets", b"")["ticket"] for _ in range(2))
    assert server.get("metrics", token=one).status == 401
    assert redeem(one, headers={"Origin": "http://other.test"}).status == 403
    assert redeem(one).json() == {"token": "owner"}
    assert [redeem(ticket).status for ticket in [one, other[:-1], 7, other]] == [401, 401, 401, 200]


@pytest.mark.parametrize("token", ["guest", "owner"])
async def test_a_ticket_in_a_url_is_of_no_use_to_whoever_reads_the_log(server, token):
    def issue():
        return server.json("api/tickets/request", token=token)["ticket"]

    by_ticket = {"params": {"ticket": issue()}}
    async with connect(server, "level", **by_ticket) as viewer:
        assert viewer.description["can_control"] == (token == "owner")
    assert await status_of_upgrade(server, **by_ticket) == 401

    refused = {"params": {"ticket": issue()}}
    assert await status_of_upgrade(server, origin="http://other.test", **refused) == 403
    assert await status_of_upgrade(server, **refused) == 401

    ticket = issue()
    path = f"api/streams/level/params?ticket={ticket}"
    assert server.post("api/tickets/redeem", {"ticket": ticket}, token=None).status == 401
    assert server.post(path, {}, token=None).status == 401
    assert [server.get(path, token=None).status for _ in range(2)] == [200, 401]


async def test_a_foreign_origin_or_host_is_refused(server, serve):
    for origin, is_own in [
        (server.url[:-1], True),
        ("http://other.test", False),
        ("null", False),
        ("http://" + "a" * 3000, False),
    ]:
        assert await status_of_upgrade(server, origin=origin) == (101 if is_own else 403)
        posted = server.post("api/streams/level/params", {}, headers={"Origin": origin})
        assert posted.status == (200 if is_own else 403)
    unguarded = serve("level.frag", "--no-auth")
    for host, status in [("localhost:9000", 200), ("[::1]", 200), ("rebound.test", 403)]:
        assert unguarded.get("api/streams", headers={"Host": host}).status == status
    assert "default-src 'self'" in server.get("").headers["Content-Security-Policy"]


def test_a_shaders_text_stays_text_in_logs_and_metrics(serve, tmp_path):
    (tmp_path / 'a"}\x1b[2J.frag').write_text('#error "}\x1b[2J <b>\n')
    for options in [], ["--log-json"]:
        server = serve('a"}\x1b[2J.frag', *options)
        assert "\x1b" not in server.log() + server.get("metrics").body.decode()
    entries = [json.loads(line) for line in server.log().splitlines()]
    assert any(entry["level"] == "error" and ".frag:1: " in entry["message"] for entry in entries)


async def test_promtool_accepts_the_metrics(server):
    if not shutil.which("promtool"):
        pytest.skip("promtool is not installed")
    async with connect(server, "level") as viewer:
        await viewer.exact_picture()
        metrics = server.get("metrics").body
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
    assert b'farglass_viewers{stream="level"} 1\n' in metrics and b"_seconds_bucket{" in metrics


async def test_tls(serve, tmp_path):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    subprocess.run(
        [*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True
    )
    noise = np.random.default_rng(1).integers(0, 256, (1000, 1500, 3), np.uint8)
    np.save(tmp_path / "noise.npy", noise)  # more than a socket takes at once
    server = serve("noise.npy", "--cert", "cert.pem", "--key", "key.pem")
    trust = ssl.create_default_context(cafile=tmp_path / "cert.pem")
    assert server.url.startswith("https://")
    async with connect(server, "noise", ssl=trust) as viewer:
        assert np.array_equal(await viewer.exact_picture(), noise)
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
    )
    answer = opener.open(f"{server.url}api/streams/noise/frame.npy?access_token={server.token}")
    assert np.array_equal(np.load(io.BytesIO(answer.read())), noise)


async def test_behind_nginx_under_a_sub_path(serve, spawn, tmp_path, eventually):
    nginx = shutil.which("nginx") or pytest.skip("nginx is not installed")
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        outer, inner = one.getsockname()[1], two.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX.format(outer=outer, inner=inner))
    spawn([nginx, "-p", tmp_path, "-c", "nginx.conf"])
    server = serve("level.frag", "--port", inner, "--public-url", f"http://127.0.0.1:{outer}/gpu")
    eventually(lambda: (tmp_path / "nginx.pid").exists())
    assert server.url == f"http://127.0.0.1:{outer}/gpu/" and b"page.js" in server.get("").body
    origin = f"http://127.0.0.1:{outer}"
    server.json("api/streams/level/params", {"level": 1}, headers={"Origin": origin})
    async with connect(server, "level", origin=origin) as viewer:
        assert (await viewer.exact_picture(1) == [255, 102, 204]).all()

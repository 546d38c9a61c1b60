"""Controlling a server from scripts, and from other sites' pages."""

import json
import subprocess
import sys

import aiohttp
import numpy as np
import pytest
from client import connect
from conftest import ROOT
from PIL import Image

SHADER = """/*{"INPUTS": [
  {"NAME": "level", "TYPE": "float", "DEFAULT": 0.2, "MIN": 0, "MAX": 1},
  {"NAME": "on", "TYPE": "bool", "DEFAULT": false},
  {"NAME": "at", "TYPE": "point2D", "DEFAULT": [0, 0]}
]}*/
void main() { gl_FragColor = vec4(level, on ? 1.0 : 0.0, at.y, 1.0); }
"""
SITE = "https://lab.example"


@pytest.fixture
def flat(serve, tmp_path):
    def start(*arguments):
        (tmp_path / "größe.fs").write_text(SHADER)
        return serve("größe.fs", "--size", "8x4", *arguments)

    return start


def test_a_token_in_an_address_may_be_percent_encoded(flat, farglass, package):
    url = flat("--token", "a+b/c%").url
    for token in ["a%2Bb%2Fc%25", "a+b/c%25"]:
        assert farglass("get", "--url", f"{url}#token={token}").returncode == 0
        assert package.Remote(f"{url}#token={token}").streams()
    assert farglass("get", "--url", url, "--token", "a+b/c%").returncode == 0


def test_the_commands_control_this_users_server_whatever_its_token(flat, farglass, tmp_path):
    flat("--token", "given#by&hand%41", "--public-url", "https://proxy.example/gpu/")
    assert [stream["name"] for stream in json.loads(farglass("get").stdout)] == ["größe"]
    assert json.loads(farglass("get", "größe").stdout)["level"] == 0.2

    assert '\n  "at": [0, 0],\n' in farglass("get", "größe").stdout

    changed = farglass("set", "größe", "level=3", "on=yes", "at=0,.4")
    assert (changed.returncode, changed.stdout) == (0, "") and "level is now 1" in changed.stderr
    assert farglass("get", "größe", "at").stdout == "[0, 0.4]\n"
    for name in ["a.png", "a.npy", "a.jpg"]:
        assert farglass("snapshot", "größe", "-o", name).returncode == 0
    assert Image.open(tmp_path / "a.png").convert("RGB").getpixel((0, 0)) == (255, 255, 102)
    assert np.load(tmp_path / "a.npy").shape[:2] == (4, 8)
    assert Image.open(tmp_path / "a.jpg").format == "JPEG"

    assert farglass("remove", "größe").returncode == 0
    assert farglass("get").stdout == "[]\n"


def test_a_text_that_looks_like_a_number_stays_text(serve, farglass, tmp_path):
    np.save(tmp_path / "field.npy", np.arange(12.0).reshape(3, 4))
    server = serve("field.npy")
    assert farglass("set", "field", "data.missing=7").returncode == 0
    assert server.json("api/streams/field/params")["data.missing"] == "7"


def test_a_command_that_fails_says_why_and_changes_nothing(flat, farglass, tmp_path):
    missing = farglass("get")
    assert missing.returncode == 1 and "no server is running" in missing.stderr
    server = flat("--view-token", "guest")
    (tmp_path / "old.png").write_bytes(b"old")
    for arguments, status, text in [
        (["set", "größe", "on=1", "level=high"], 2, "level"),
        (["set", "größe", "level"], 2, "NAME=VALUE"),
        (["snapshot", "größe", "-o", "a.png", "--size", "4x4"], 2, "view.size"),
        (["get", "--url", f"{server.url}#token=bad"], 1, "refused the token"),
        (["get", ""], 2, "empty"),
        (["get", "größe", "other"], 2, '"other"'),
        (["snapshot", "absent", "-o", "old.png"], 1, '"absent"'),
        (["snapshot", "größe", "-o", "a.bmp"], 2, ".png"),
        (["get", "--url", server.url], 1, "#token="),
        (["set", "größe", "on=1", "--url", f"{server.url}#token=guest"], 1, "view token"),
        (["stop", "--url", server.printed], 2, "--url is for"),
    ]:
        result = farglass(*arguments)
        assert result.returncode == status and text in result.stderr, (arguments, result.stderr)
    assert farglass("get", "größe", "on", "--url", server.printed).stdout == "false\n"
    assert (tmp_path / "old.png").read_bytes() == b"old"
    server.stop()
    gone = farglass("get", "--url", server.printed)
    assert "cannot reach" in gone.stderr and server.token not in gone.stderr


def test_only_this_users_own_server_may_have_any_certificate(flat, farglass, package, tmp_path):
    make = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    subprocess.run(make.split(), cwd=tmp_path, check=True)
    server = flat("--cert", "cert.pem", "--key", "key.pem")
    assert farglass("set", "größe", "level=0.5").returncode == 0
    assert package.Remote().get("größe")["level"] == 0.5
    assert "cannot reach" in farglass("get", "--url", server.printed).stderr
    with pytest.raises(package.Error, match="certificate"):
        package.Remote(server.printed).streams()


def test_remote_does_the_same_from_python(flat, package, tmp_path):
    with pytest.raises(package.Error, match="no server is running"):
        package.Remote()
    server = flat()
    remote = package.Remote(f"{server.url}?stream=x#token={server.token}")
    assert server.token not in repr(remote)
    assert remote.streams() == package.Remote().streams() == server.json("api/streams")
    assert remote.set("größe", {"level": np.float32(2), "at": np.array([0, 0.4])})["level"] == 1
    for name, value in [("other", 1), ("level", np.nan)]:
        with pytest.raises(ValueError, match=name):
            remote.set("größe", {"on": True, name: value})
    assert remote.get("größe", "on") is False
    remote.snapshot("größe", tmp_path / "a.png")
    remote.remove("größe")
    with pytest.raises(package.Error, match="no stream"):
        remote.snapshot("größe", tmp_path / "a.png")
    assert Image.open(tmp_path / "a.png").convert("RGB").getpixel((0, 0)) == (255, 0, 102)
    assert not list(tmp_path.glob(".*"))


def test_the_example_saves_a_picture_for_each_value(serve, package, tmp_path):
    serve("julia")
    subprocess.run([sys.executable, ROOT / "examples/control/sweep.py"], cwd=tmp_path, check=True)
    assert len({path.read_bytes() for path in tmp_path.glob("julia-*.png")}) == 6


async def test_an_allowed_origin_needs_the_token_and_others_stay_out(flat):
    server = flat(
        "--allow-origin", "http://a.example:81", "--allow-origin", "HTTPS://Lab.example:443/"
    )
    params, shared = "api/streams/gr%C3%B6%C3%9Fe/params", "Access-Control-Allow-Origin"
    for origin in [SITE, "http://a.example:81"]:
        asked = server.request(params, method="OPTIONS", token=None, headers={"Origin": origin})
        assert (asked.status, asked.headers[shared]) == (200, origin)
        assert "Authorization" in asked.headers["Access-Control-Allow-Headers"]
        for token, status in [(True, 200), (None, 401)]:
            posted = server.post(params, {"on": True}, token=token, headers={"Origin": origin})
            assert (posted.status, posted.headers[shared]) == (status, origin)
    async with connect(server, "größe", origin=SITE) as viewer:
        assert viewer.values["on"] is True

    for origin in ["http://lab.example", f"{SITE}.other.example", f"{SITE}:81", "null"]:
        headers = {"Origin": origin}
        asked = server.request(params, method="OPTIONS", token=None, headers=headers)
        assert asked.status == server.post(params, {}, headers=headers).status == 403
        assert (
            shared not in asked.headers
            and shared not in server.get(params, headers=headers).headers
        )
        with pytest.raises(aiohttp.WSServerHandshakeError):
            async with connect(server, "größe", origin=origin):
                pass


@pytest.mark.parametrize("origin", ["*", "https://*.example", "lab.example", f"{SITE}/a", "null"])
def test_an_origin_that_is_too_wide_or_no_origin_is_refused(farglass, origin):
    result = farglass("--port", "0", "--no-auth", "--idle-exit", "1", "--allow-origin", origin)
    assert result.returncode == 2 and "origin" in result.stderr

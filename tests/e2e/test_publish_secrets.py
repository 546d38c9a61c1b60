"""The token reaches its owner, and no file that others read."""

import json
import os
import pty
import re
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

SCRIPT = 'import farglass; farglass.Stream("x")'


@pytest.fixture
def elsewhere(farglass, tmp_path_factory):
    """`farglass url` where the server's socket is out of reach, as on a login node."""
    folder = str(tmp_path_factory.mktemp("login"))
    return lambda: farglass("url", env=os.environ | {"XDG_RUNTIME_DIR": folder})


def registered():
    return list(Path.home().glob(".local/state/farglass/servers/*"))


def test_a_log_gets_the_address_and_no_token(host, spawn):
    log = spawn(SCRIPT + '; farglass.Stream("y")').communicate()[1]
    assert f"{host.url}?stream=y\n" in log and log.count("ssh -L") == 1
    assert f"{host.url}?stream=x\n" in log and "farglass url" in log and "ssh -L" in log
    assert host.token not in log


def test_a_terminal_gets_the_token(host):
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", SCRIPT], stderr=theirs, check=True)
    assert f"{host.url}?stream=x#token={host.token}" in os.read(ours, 4096).decode()
    os.close(ours), os.close(theirs)


def test_a_notebook_holds_a_ticket_that_works_once(host, package):
    with package.Stream("x") as view:
        view.show(np.eye(3))
        html = view._repr_html_()
    assert host.token not in html
    ticket = {"ticket": re.search(r"\?stream=x#ticket=(\w+)", html)[1]}
    assert host.json("api/tickets/redeem", ticket, token=None) == {"token": host.token}
    assert host.post("api/tickets/redeem", ticket, token=None).status == 401


def test_url_finds_servers_through_the_home_folder(serve, elsewhere):
    servers = [serve("--idle-exit", "600", "--socket", name) for name in "ab"]
    printed = elsewhere().stdout
    for server in servers:
        assert f"{server.url}#token={server.token}\n" in printed
        assert f"ssh -L {server.port}:127.0.0.1:{server.port} " in printed
    assert [stat.S_IMODE(file.stat().st_mode) for file in registered()] == [0o600] * 2
    for server in servers:
        server.stop()
    assert not registered() and "no server is running" in elsewhere().stderr


def test_stop_says_how_to_end_the_server_of_a_job(serve, farglass):
    server = serve("--idle-exit", "600", env=os.environ | {"SLURM_JOB_ID": "42"})
    said = farglass("stop").stderr
    assert "token" not in said
    os.kill(int(re.search(r"in job 42.* kill (\d+)", said)[1]), signal.SIGTERM)
    assert server.process.wait(60) == 0


def test_a_server_that_was_killed_on_another_node_is_forgotten(serve, elsewhere):
    server = serve("--idle-exit", "600")
    [file] = registered()
    record = json.loads(file.read_text()) | {"machine": "node17", "job": "42"}
    server.stop()
    file.write_text(json.dumps(record))
    assert "on node17, in job 42" in elsewhere().stdout
    os.utime(file, (time.time() - 600,) * 2)
    assert elsewhere().returncode == 1

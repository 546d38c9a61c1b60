"""Farglass with the real programs that it is deployed with. tests/run fetches them into TOOLS."""

import socket
import subprocess

import pytest
from e2e.conftest import PATIENCE, ROOT, environment, eventually, ffmpeg, package, serve

__all__ = ["environment", "eventually", "ffmpeg", "package", "serve"]

TOOLS = ROOT / "build" / "tools"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def daemon(tmp_path):
    """Starts programs in tmp_path, and ends them with the test, the last one first."""
    started = []

    def start(*command, **popen):
        log = tmp_path / f"daemon{len(started)}.log"
        with open(log, "wb") as output:
            options = {"cwd": tmp_path, "stdin": subprocess.DEVNULL, "stdout": output} | popen
            process = subprocess.Popen(list(map(str, command)), stderr=output, **options)
        started.append((process, log))
        return process

    yield start
    for process, log in reversed(started):
        process.terminate()
        try:
            process.wait(PATIENCE / 10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        print(process.args[0], "said:", log.read_text(errors="replace")[-3000:])

"""Fixtures that run the program which FARGLASS_BINARY names, on FARGLASS_BACKEND."""

import asyncio
import ctypes
import inspect
import io
import json
import os
import select
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from email.message import Message
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BINARY = str(Path(os.environ.get("FARGLASS_BINARY", ROOT / "build" / "farglass")).resolve())
BACKEND = os.environ.get("FARGLASS_BACKEND", "cpu")
# A sanitized library cannot be loaded into Python, so it may come from another build.
LIBRARY_FOLDER = Path(os.environ.get("FARGLASS_LIBRARY_FOLDER", Path(BINARY).parent)).resolve()
PACKAGE_FOLDER = ROOT / "proto" / "python"
PATIENCE = 120  # seconds; only a hang reaches it

# Requests stay on loopback, whatever proxy the environment names.
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    test = pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names})
    asyncio.run(asyncio.wait_for(test, PATIENCE))
    return True


@dataclass
class Response:
    status: int
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)


class Server:
    """A running server. Paths are relative to its root, and carry its token unless told another."""

    def __init__(self, arguments, folder, log_path, **popen):
        self.log_path = log_path
        with open(log_path, "wb") as log:
            self.process = subprocess.Popen(
                [BINARY, *arguments], cwd=folder, stdout=subprocess.PIPE, stderr=log, **popen
            )
        self.given_token = None
        if "--token" in arguments:
            self.given_token = arguments[arguments.index("--token") + 1]

    def await_address(self):
        is_ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
        self.printed = self.process.stdout.readline().decode().strip() if is_ready else ""
        assert self.printed, f"the server did not start:\n{self.log()}"
        self.url, _, token = self.printed.partition("#token=")
        self.token = token or self.given_token
        self.port = urllib.parse.urlsplit(self.url).port

    def request(self, path, body=None, token=True, headers=None, method=None):
        token = self.token if token is True else token
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
        request = urllib.request.Request(self.url + path.lstrip("/"), body, headers, method=method)
        try:
            with OPENER.open(request, timeout=PATIENCE) as response:
                return Response(response.status, response.headers, response.read())
        except urllib.error.HTTPError as refusal:
            return Response(refusal.code, refusal.headers, refusal.read())

    def get(self, path, **options):
        return self.request(path, **options)

    def post(self, path, body, **options):
        """Bytes are sent as they are, and anything else as JSON."""
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.request(path, body, **options)

    def json(self, path, body=None, **options):
        """The answer to a GET, or with a body a POST, that must succeed."""
        response = (
            self.request(path, **options) if body is None else self.post(path, body, **options)
        )
        assert response.status == 200, response.body
        return response.json()

    def frame(self, stream, name="frame.npy"):
        """A snapshot, as an array."""
        response = self.get(f"api/streams/{stream}/{name}")
        assert response.status == 200, response.body
        return decode(io.BytesIO(response.body), ".npy" in name)

    def log(self):
        return self.log_path.read_text(errors="replace")

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()


def decode(file, is_array):
    return np.load(file) if is_array else np.asarray(Image.open(file))


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path_factory):
    """Keeps each test's servers apart from the user's own, and from other tests'."""
    for name in ["PORT", "HOST", "TOKEN", "VIEW_TOKEN", "SOCKET", "PUBLIC_URL", "IDLE_EXIT"]:
        monkeypatch.delenv(f"FARGLASS_{name}", raising=False)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setenv("FARGLASS_BACKEND", BACKEND)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("run")))


@pytest.fixture
def backend():
    return BACKEND


@pytest.fixture
def farglass(tmp_path):
    """Runs the program to its end in tmp_path. Output is text, unless text=False."""

    def run(*arguments, text=True, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        command = [BINARY, *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=text, timeout=PATIENCE, **options
        )

    return run


@pytest.fixture
def render(farglass, tmp_path):
    """`farglass render`, which must succeed. Gives what it wrote as an array."""

    def run(*arguments, out="out.npy", **options):
        result = farglass("render", *arguments, "-o", out, text=False, **options)
        assert result.returncode == 0, result.stderr.decode(errors="replace")
        return decode(tmp_path / out, out.endswith(".npy"))

    return run


@pytest.fixture
def serve(tmp_path):
    """Starts servers on free ports in tmp_path. Each must end cleanly when the test does."""
    servers = []

    def start(*arguments, **popen):
        popen.setdefault("stdin", subprocess.DEVNULL)
        arguments = ["--port", "0", *map(str, arguments)]
        servers.append(Server(arguments, tmp_path, tmp_path / f"server{len(servers)}.log", **popen))
        servers[-1].await_address()
        return servers[-1]

    yield start
    running = [server for server in servers if server.process.poll() is None]
    for server, status in [(server, server.stop()) for server in running]:
        assert status == 0, server.log()
    for log in map(Server.log, servers):  # also of those that ended before the test did
        assert "Sanitizer" not in log and "runtime error:" not in log, log


@pytest.fixture
def eventually():
    """Calls `find` until it gives something true, and returns that."""

    def wait(find, patience=30):
        deadline = time.monotonic() + patience
        while not (found := find()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture
def package(monkeypatch):
    """The Python package, for this process and for those that it starts."""
    ctypes.CDLL(LIBRARY_FOLDER / "libfarglass.so.0")
    monkeypatch.syspath_prepend(PACKAGE_FOLDER)
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE_FOLDER), prepend=":")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(LIBRARY_FOLDER), prepend=":")
    for name in ["RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"]:
        monkeypatch.delenv(name, raising=False)
    return __import__("farglass")


@pytest.fixture
def host(serve, package, monkeypatch, tmp_path):
    """A server with no streams, which publishers join."""
    monkeypatch.setenv("FARGLASS_SOCKET", str(tmp_path / "socket"))
    return serve("--idle-exit", "600")


@pytest.fixture
def spawn(package, tmp_path):
    """Starts programs with pipes in tmp_path, and ends them with the test. A string is Python."""
    processes = []

    def start(command, **environment):
        if isinstance(command, str):
            command = [sys.executable, "-c", "import farglass, numpy as np, sys\n" + command]
        pipes = {name: subprocess.PIPE for name in ["stdin", "stdout", "stderr"]}
        options = {"cwd": tmp_path, "text": True, "env": os.environ | environment, **pipes}
        processes.append(subprocess.Popen(command, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def ffmpeg():
    if not shutil.which("ffmpeg"):
        pytest.skip("FFmpeg is not installed")
    return ["ffmpeg", "-v", "error"]

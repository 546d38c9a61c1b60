"""The Remote class."""

import ctypes
import http.client
import json
import os
import secrets
import shutil
import ssl
import time
import urllib.parse
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Optional, Union

from ._library import Error, last_error, library
from ._stream import as_list

SNAPSHOTS = {".png": "frame.png", ".jpg": "frame.jpg", ".jpeg": "frame.jpg", ".npy": "frame.npy"}
SILENCE_SECONDS = 120  # a snapshot of a large file may take long to begin
MOST_TRIES = 30  # a second apart, while the server says that it is busy


class Remote:
    """Controls this user's server, or the one at `url`, which ends in "#token=...".

    A refused update raises ValueError, and any other failure farglass.Error. Requests go through
    no proxy and follow no redirect, so the token reaches only that address.
    """

    def __init__(self, url: Optional[str] = None) -> None:
        url = url or os.environ.get("FARGLASS_URL")
        self._is_own = not url
        base, _, token = (url or find_own_server()).partition("#token=")
        self._address = urllib.parse.urlsplit(base)
        if self._address.scheme not in ("http", "https") or not self._address.hostname:
            raise ValueError("expected an address such as http://localhost:8460/#token=...")
        token = token if self._is_own else urllib.parse.unquote(token)
        self._token = token or os.environ.get("FARGLASS_TOKEN")

    def streams(self) -> list[dict[str, Any]]:
        """Each stream's "name", "width", "height", "state", "viewers" and "error"."""
        return list(self._ask("GET", ""))

    def get(self, stream: str, name: Optional[str] = None) -> Any:
        """The values of its parameters by name, or the value of one."""
        values = self._ask("GET", f"{quote(stream)}/params")
        if name is not None and name not in values:
            raise ValueError(f'{stream} has no parameter named "{name}"')
        return values if name is None else values[name]

    def set(self, stream: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """Sets parameters, all or nothing, and returns the values of all, as clamped."""
        for name, value in values.items():
            try:
                json.dumps(value, default=as_list, allow_nan=False)
            except ValueError as fault:
                raise ValueError(f"{name}: {fault}") from None
        body = json.dumps(dict(values), default=as_list).encode()
        return dict(self._ask("POST", f"{quote(stream)}/params", body))

    def snapshot(self, stream: str, path: Union[str, "os.PathLike[str]"]) -> None:
        """Saves a frame that includes every update so far: the picture as .png or .jpg, or its
        true values as .npy. If that fails, a file that was there stays as it was."""
        route = SNAPSHOTS.get(Path(path).suffix.lower())
        if not route:
            raise ValueError(f"a snapshot's name ends in .png, .jpg or .npy: {os.fspath(path)}")
        target = Path(path).resolve()
        if not os.access(target.parent, os.W_OK):
            raise OSError(f"cannot write {os.fspath(path)}: its folder is missing or read-only")
        temporary = target.with_name(f".{target.name[:50]}.{secrets.token_hex(8)}")
        try:
            with (
                open(temporary, "wb") as file,
                self._open("GET", f"{quote(stream)}/{route}") as answer,
            ):
                shutil.copyfileobj(answer, file)
                if answer.length:
                    raise http.client.IncompleteRead(b"", answer.length)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)

    def remove(self, stream: str) -> None:
        """Removes a stream and frees its memory, unless its program is connected."""
        self._ask("DELETE", quote(stream))

    def __repr__(self) -> str:
        return f"Remote({self._where!r})"

    @property
    def _where(self) -> str:
        return self._address._replace(query="", fragment="").geturl()

    def _ask(self, method: str, route: str, body: Optional[bytes] = None) -> Any:
        with self._open(method, route, body) as answer:
            return self._read_json(answer)

    def _read_json(self, answer: http.client.HTTPResponse) -> Any:
        try:
            return json.load(answer)
        except ValueError:
            problem = f"{self._where} is no Farglass server: it answered HTTP {answer.status}"
            raise Error(problem) from None

    def _connect(self) -> http.client.HTTPConnection:
        if self._address.scheme == "http":
            return http.client.HTTPConnection(self._address.netloc, timeout=SILENCE_SECONDS)
        trust = ssl.create_default_context()
        if self._is_own:  # it gave its address on this user's socket
            trust.check_hostname, trust.verify_mode = False, ssl.CERT_NONE
        return http.client.HTTPSConnection(
            self._address.netloc, timeout=SILENCE_SECONDS, context=trust
        )

    @contextmanager
    def _open(
        self, method: str, route: str, body: Optional[bytes] = None
    ) -> Iterator[http.client.HTTPResponse]:
        path = f"{self._address.path.rstrip('/')}/api/streams{route}"
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        for tries_left in reversed(range(MOST_TRIES)):
            with closing(self._connect()) as connection:
                try:
                    connection.request(method, path, body, headers)
                    answer = connection.getresponse()
                except (OSError, http.client.HTTPException) as failure:
                    raise Error(f"cannot reach {self._where}: {failure}") from None
                if answer.status != 429 or not tries_left:
                    self._check(answer)
                    try:
                        yield answer
                    except (ConnectionError, http.client.HTTPException):
                        raise Error(f"{self._where} did not answer in full") from None
                    return
            time.sleep(1)

    def _check(self, answer: http.client.HTTPResponse) -> None:
        if answer.status == 401 and self._token:
            raise Error(f"{self._where} refused the token; farglass url prints the present one")
        if answer.status == 401:
            raise Error(f"{self._where} needs its token: end the address with #token=TOKEN")
        if answer.status != 200:
            refusal = self._read_json(answer)
            mistake = ValueError if refusal.get("code") == "bad_param" else Error
            raise mistake(refusal.get("message", f"HTTP {answer.status}"))


def quote(stream: str) -> str:
    if not stream:
        raise ValueError("the stream's name is empty")
    return "/" + urllib.parse.quote(stream, safe="")


def find_own_server() -> str:
    url = ctypes.create_string_buffer(1024)
    if library.farglass_find_server(url, ctypes.c_size_t(len(url))):
        advice = "start a server, or give Remote() its address (farglass url lists yours)"
        raise Error(f"{advice}: {last_error()}")
    return url.value.decode()

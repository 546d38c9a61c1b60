"""Builds a wheel for this machine alone, with nothing but CMake and Python's own library."""

import base64
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any, Optional

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"project\(farglass VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
TAG = f"py3-none-linux_{platform.machine()}"
INFO = f"farglass-{VERSION}.dist-info"
METADATA = f"Metadata-Version: 2.1\nName: farglass\nVersion: {VERSION}\nRequires-Python: >=3.9\n"


def install(package: Path, build: Path) -> None:
    """CMAKE_ARGS is passed on, as scikit-build-core does."""
    options = ["-DFARGLASS_WHEEL=ON", "-DCMAKE_BUILD_TYPE=Release"]
    options += shlex.split(os.environ.get("CMAKE_ARGS", ""))
    cores = str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "-S", ROOT, "-B", build, *options], check=True)
    subprocess.run(["cmake", "--build", build, "--parallel", cores], check=True)
    subprocess.run(["cmake", "--install", build, "--strip", "--prefix", package], check=True)
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "proto/python/farglass", package, ignore=ignored, dirs_exist_ok=True)


def describe(folder: Path) -> None:
    info = folder / INFO
    info.mkdir()
    shutil.copy(ROOT / "LICENSE", info)
    (info / "METADATA").write_text(METADATA)
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {TAG}\n")
    (info / "entry_points.txt").write_text("[console_scripts]\nfarglass = farglass.__main__:main\n")


def archive(folder: Path, to: Path) -> None:
    record = f"{INFO}/RECORD,,\n"
    with zipfile.ZipFile(to, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            content, name = path.read_bytes(), path.relative_to(folder)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            record += f"{name},sha256={digest.decode()},{len(content)}\n"
            wheel.write(path, name)
        wheel.writestr(f"{INFO}/RECORD", record)


def build_wheel(
    wheel_directory: str,
    config_settings: Optional[dict[str, Any]] = None,
    metadata_directory: Optional[str] = None,
) -> str:
    name = f"farglass-{VERSION}-{TAG}.whl"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "wheel")
        install(folder / "farglass", Path(scratch, "build"))
        describe(folder)
        archive(folder, Path(wheel_directory, name))
    return name


def build_sdist(sdist_directory: str, config_settings: Optional[dict[str, Any]] = None) -> str:
    stem = f"farglass-{VERSION}"
    to = Path(sdist_directory, f"{stem}.tar.gz").resolve()
    metadata = f"--add-virtual-file={stem}/PKG-INFO:{METADATA}"
    command = ["git", "archive", f"--prefix={stem}/", metadata, "-o", str(to), "HEAD"]
    subprocess.run(command, cwd=ROOT, check=True)
    return to.name

"""The wheel of `./run wheel`, on a system that has only glibc 2.28, Python, Mesa and g++."""

import email
import json
import re
import subprocess
import zipfile

import pytest
from conftest import TOOLS
from e2e.conftest import ROOT

OLD, OLDEST_PYTHON = (TOOLS / "old").resolve(), (TOOLS / "python3.9").resolve()
# They cover each bundled library. The others need FFmpeg or Debian's own programs.
SUITES = ["formats", "protocol", "shaders", "snapshots", "streaming", "tiff_stacks"]
PUBLISH = """
import farglass, numpy as np, os
assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"
field = np.arange(12, dtype="f4").reshape(3, 4)
view = farglass.Stream("sim")
view.show(field)
view.flush()
farglass.Remote().snapshot("sim", "frame.npy")
np.testing.assert_array_equal(np.load("frame.npy").squeeze(), field)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([ROOT / "run", "wheel", folder], check=True)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def old_system(wheel):
    """Runs a script there, in a home folder that has the wheel installed. It has no network."""
    home = wheel.parent
    driver = {
        "file_format_version": "1.0.0",
        "ICD": {"library_path": f"{OLD}/lib/libEGL_mesa.so.0"},
    }
    (home / "mesa.json").write_text(json.dumps(driver))
    mounts = {
        "/lib64": OLD / "x86_64-conda-linux-gnu/sysroot/lib64",
        "/usr/lib64/libgcc_s.so.1": OLD / "lib/libgcc_s.so.1",
        "/usr/share/glvnd/egl_vendor.d/50_mesa.json": home / "mesa.json",
        OLD: OLD,
        OLDEST_PYTHON: OLDEST_PYTHON,
        **{ROOT / name: ROOT / name for name in ["examples", "proto", "tests"]},
    }
    command = [OLD / "bin/bwrap", "--unshare-all", "--die-with-parent", "--clearenv"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", home, "/home"]
    command += ["--symlink", OLD / "bin/bash", "/bin/sh"]
    for inside, outside in mounts.items():
        command += ["--ro-bind", outside, inside]

    def run(script):
        settings = f"cd /home; export HOME=/home PATH=/home/.local/bin:{OLD}/bin"
        settings += " FARGLASS_CXX=x86_64-conda-linux-gnu-g++"
        whole = [*command, OLD / "bin/bash", "-ec", f"{settings}\n{script}"]
        result = subprocess.run(whole, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout + result.stderr

    run(f"{OLDEST_PYTHON}/bin/pip install --user --no-index {wheel.name}")
    return run


def test_it_has_cuda_and_the_licence_of_each_library(wheel):
    assert "manylinux_2_28_x86_64" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        index = archive.read(next(name for name in names if name.endswith("/INDEX"))).decode()
        licences = dict(re.findall(r"^(\S+) \S+ \(build \S+\): (.*)", index, re.M))
        assert {"libtiff", "libwebsockets", "openssl", "libglib"} <= licences.keys()
        (metadata,) = (name for name in names if name.endswith("/METADATA"))
        declared = email.message_from_bytes(archive.read(metadata))
        texts = {name.partition("/licenses/")[2] for name in names} - {""}
        assert set(declared.get_all("License-File")) == texts
        for package, licence in licences.items():
            assert licence in declared["License-Expression"]
            assert not re.search(r"\bGPL", licence) or "WITH GCC-exception" in licence
            assert any(f"/licenses/bundled/{package}/" in name for name in names)
        assert not any("jbig" in name for name in names)
        assert b".entry " in archive.read("farglass/bin/farglass")
        for name in filter(lambda name: "/lib/bundled/" in name, names):
            assert bytes(ROOT) not in archive.read(name), f"{name} would look in the checkout"


def test_a_program_starts_its_server_and_publishes(old_system, wheel):
    (wheel.parent / "publish.py").write_text(PUBLISH)
    assert "sim is at http://127.0.0.1:" in old_system(
        f"{OLDEST_PYTHON}/bin/python publish.py; farglass stop"
    )


def test_the_server_passes_its_own_tests(old_system):
    package = "/home/.local/lib/python3.9/site-packages/farglass"
    settings = f"FARGLASS_BINARY={package}/bin/farglass FARGLASS_LIBRARY_FOLDER={package}/lib"
    files = " ".join(f"{ROOT}/tests/e2e/test_{name}.py" for name in SUITES)
    print(old_system(f"{settings} pytest -q --tb=short -p no:cacheprovider {files}"))

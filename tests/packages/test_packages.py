"""Each way of installing, used from outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
CLIENT = """#include <farglass.h>
int main(void)
{
    float field[] = {1, 2, 3, 4};
    farglass_image image = {field, 2, 2, 0, FARGLASS_R32F};
    farglass_stream *view = farglass_open("sim", NULL);
    return farglass_show(view, &image) || !farglass_flush(view);
}"""
PROJECT = """cmake_minimum_required(VERSION 3.22)
project(client CXX)
find_package(farglass 0.1 REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client farglass::farglass)"""


@pytest.fixture
def shell(tmp_path):
    own = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR"], str(tmp_path))
    own |= {"FARGLASS_PORT": "0", "CHECKOUT": str(ROOT)}
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("FARGLASS_")}

    def run(script, status=0):
        options = {"cwd": tmp_path, "env": inherited | own, "text": True, "capture_output": True}
        result = subprocess.run(["bash", "-ec", script], **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    return run


def check_main_job(shell, tmp_path, program):
    shell(f"{program} render lit_mesh --then blur --size 64x48 -o out.png")
    assert np.asarray(Image.open(tmp_path / "out.png")).std() > 8


def test_cmake_install_serves_c_and_cpp_programs(shell, tmp_path):
    shell("cmake --install $CHECKOUT/build --prefix $PWD/prefix")
    check_main_job(shell, tmp_path, "prefix/bin/farglass")
    for name, text in {"client.c": CLIENT, "client.cpp": CLIENT, "CMakeLists.txt": PROJECT}.items():
        (tmp_path / name).write_text(text)
    said = shell("""
        export PKG_CONFIG_PATH=$(dirname $(find $PWD/prefix -name farglass.pc))
        cc client.c $(pkg-config --cflags --libs farglass) -o client
        cmake -B out -DCMAKE_PREFIX_PATH=$PWD/prefix && cmake --build out
        trap "prefix/bin/farglass stop" EXIT
        ./client && out/client""")
    assert said.count("sim is at http://127.0.0.1:") == 2
    needed = shell("readelf -d $(find prefix -name libfarglass.so.0) | grep -o 'library: .*'")
    assert {line.split("[")[1][:6] for line in needed.splitlines()} <= {"libc.s", "ld-lin"}


def test_the_deb(shell, tmp_path):
    shell("cpack --config $CHECKOUT/build/CPackConfig.cmake -B $PWD && dpkg -x *.deb root")
    check_main_job(shell, tmp_path, "root/usr/bin/farglass")
    assert all(name in shell("dpkg -f *.deb Depends") for name in ["libwebsockets", "libegl1"])
    assert r"\-\-then" in shell("zcat root/usr/share/man/man1/farglass.1.gz")


def test_the_wheel_from_a_git_url(shell, tmp_path):
    """It is built from what is committed, with no index to fetch build tools from."""
    shell(f"""
        {sys.executable} -m venv env
        export CMAKE_ARGS="-DFARGLASS_CUDA=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-O0"
        env/bin/pip install --no-index git+file://$CHECKOUT""")
    check_main_job(shell, tmp_path, "env/bin/farglass")
    assert "Tag: py3-none-linux_x86_64" in shell("cat env/lib/*/site-packages/farglass-*/WHEEL")

    without_egl = "export __EGL_VENDOR_LIBRARY_FILENAMES=/nowhere\n"
    assert "needs OpenGL" in shell(without_egl + "env/bin/farglass check julia", status=1)
    show = "farglass.Stream('x', then='blur').show(memoryview(bytes(4)).cast('B', (2, 2)))"
    said = shell(f'{without_egl}env/bin/python -c "import farglass; {show}"; env/bin/farglass stop')
    assert "x is at http://127.0.0.1:" in said

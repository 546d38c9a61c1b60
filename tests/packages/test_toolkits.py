"""Configuring with CUDA toolkits and compilers that do not suit each other."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
REFUSAL = "unsupported GNU version! gcc versions later than 11 are not supported!"
NVCC = f"""#!/bin/sh
case "$*" in
--list-gpu-code) for gpu in $GPUS; do echo "sm_$gpu"; done ;;
*"-ccbin=$ACCEPTED "*) ;;
*) echo "{REFUSAL}" >&2; exit 1 ;;
esac
"""
CUDA_12_0 = "50 52 53 60 61 62 70 72 75 80 86 87 89 90"
CUDA_13_0 = "75 80 86 87 88 89 90 100 110 103 120 121"


@pytest.fixture
def configure(tmp_path):
    """Gives CMake's status, its words, and the command that compiles a kernel, if there is one."""
    for name, text in {"bin/nvcc": NVCC, "include/cuda.h": ""}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    (tmp_path / "bin/nvcc").chmod(0o755)

    def run(*options, accepted, gpus=CUDA_13_0):
        environment = {"PATH": os.environ["PATH"], "ACCEPTED": accepted, "GPUS": gpus}
        command = ["cmake", "-GNinja", ROOT, f"-DNVCC={tmp_path}/bin/nvcc", *options]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        rules = (tmp_path / "build.ninja").read_text() if result.returncode == 0 else ""
        kernel = re.search(r"COMMAND = .*-fatbin.*", rules)
        return result.returncode, " ".join(result.stderr.split()), kernel and kernel[0]

    return run


@pytest.mark.parametrize(
    ("gpus", "expected"), [(CUDA_12_0, "75 80 90"), (CUDA_13_0, "75 80 90 100 120")]
)
def test_nvcc_gets_a_compiler_that_it_accepts_and_the_cards_that_it_knows(
    configure, gpus, expected
):
    status, _, command = configure(accepted="g++-11", gpus=gpus)
    assert status == 0 and "-ccbin=g++-11" in command and "code=compute_75" in command
    assert re.findall(r"code=sm_(\d+)", command) == expected.split()


def test_where_nvcc_accepts_none_the_build_goes_on_loudly(configure):
    status, said, command = configure(accepted="none")
    assert status == 0 and command is None
    assert "CMake Warning" in said and "WITHOUT CUDA" in said and REFUSAL in said
    assert configure(accepted="g++-11")[2], "the failure was remembered"


def test_cuda_that_was_asked_for_is_never_left_out(configure):
    status, said, _ = configure("-DFARGLASS_CUDA=ON", accepted="none")
    assert status != 0 and REFUSAL in said

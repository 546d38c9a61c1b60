"""How ./run chooses between apt and conda-forge, against stand-ins for their programs."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
STAND_INS = {
    "sudo": 'exec "$@"',
    "cmake": "echo cmake >>calls",
    "apt-get": 'echo "apt-get $1" >>calls; [ "$1" = update ] && touch lists',
    "apt-cache": '[ ! -e lists ] || echo "  Candidate: $GLSLANG"',
    "micromamba": 'echo micromamba >>calls; mkdir -p "$5/conda-meta"; exit 1',
}


@pytest.fixture
def run(tmp_path):
    """Gives what ./run printed and the programs that it called. Every installation fails."""
    shutil.copy(ROOT / "run", tmp_path)
    shutil.copytree(ROOT / "packaging", tmp_path / "packaging")
    for name, script in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    def attempt(**variables):
        (tmp_path / "calls").write_text("")
        environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", **variables}
        result = subprocess.run(
            "./run", cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 1
        return result.stderr, (tmp_path / "calls").read_text().splitlines()

    return attempt


def test_an_old_system_is_recognised_before_it_has_package_lists(run):
    said, calls = run(GLSLANG="11.8.0+1.3.204.0-1")
    assert "too old" in said
    assert calls == ["apt-get update", "micromamba"]


def test_where_apt_fails_it_names_the_other_way(run):
    said, calls = run(GLSLANG="12.0.0-2")
    assert "FARGLASS_CONDA=1" in said
    assert calls[-1] == "apt-get install"


def test_an_environment_that_failed_is_not_used_and_is_made_again(run):
    for _ in range(2):
        assert run(FARGLASS_CONDA="1")[1] == ["micromamba"]

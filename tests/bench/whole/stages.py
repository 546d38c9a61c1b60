"""The benchmarks that are written in C, each of one stage beside its peers."""

import json
import subprocess
import sys
from pathlib import Path

from conftest import BINARY


def run_program(name, *arguments, **options):
    command = [Path(BINARY).with_name(f"bench_{name}"), "--json", *arguments]
    report = json.loads(subprocess.check_output(command, **options))
    print(f"{name}, on {report['device']}", file=sys.stderr)
    return [(row.pop("name"), row) for row in report["rows"]]


def stage(name, takes_photos):
    async def rows(photos, seconds):
        for row in run_program(name, *(photos if takes_photos else [])):
            yield row

    rows.__name__ = name
    return rows


ALL = [
    stage("jpeg", True),
    stage("h264", True),
    stage("display", True),
    stage("slice", False),
    stage("geometry", False),
    stage("volume", False),
    stage("shader", False),
]

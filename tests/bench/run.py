#!/usr/bin/env python3
"""Runs the benchmarks on one back end, and prints their rows as JSON."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import server_rows

PROGRAMS = {"jpeg": True, "display": True, "geometry": False}  # whether it takes the pictures
SERVER = {
    "cuda": [server_rows.uncapped, server_rows.capped, server_rows.footprint],
    "cpu": [server_rows.panned_by_hand, server_rows.footprint],
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+", type=Path, help="photos of one size, to be tiled")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--backend", choices=SERVER, default="cuda")
    parser.add_argument("--seconds", type=float, default=3, help="for each of the server's rows")
    parser.add_argument("--only", help="groups to run, such as jpeg,uncapped")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    os.environ["FARGLASS_BACKEND"] = options.backend
    build, report = options.build.resolve(), {}

    def is_wanted(group: str) -> bool:
        return not options.only or group in options.only.split(",")

    for name in filter(is_wanted, PROGRAMS):
        command = [build / f"bench_{name}", "--json", *(options.pictures if PROGRAMS[name] else [])]
        result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        report |= {"device": result["device"], name: result["rows"]}
    with tempfile.TemporaryDirectory() as folder:
        bench = server_rows.Bench(
            build / "farglass", Path(folder), options.pictures, options.seconds
        )
        for group in SERVER[options.backend]:
            if is_wanted(group.__name__):
                report[group.__name__] = list(group(bench))
    json.dump(report, sys.stdout, indent=1)
    print()


if __name__ == "__main__":
    main()

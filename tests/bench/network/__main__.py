"""Measures streaming from the program that FARGLASS_BINARY names, on FARGLASS_BACKEND.

python3 tests/bench/network [--json] [--only ROW,ROW] [--seconds N] PHOTO...
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "e2e"))

import crowds  # noqa: E402
import links  # noqa: E402

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in links.ALL + crowds.ALL}


async def measure(names, options):
    rows = []
    for name in names:
        async for label, figures in BENCHMARKS[name](options.photos, options.seconds):
            figures = {key: round(float(value), 2) for key, value in figures.items()}
            rows.append({"name": label, **figures})
            if not options.json:
                print(f"{label:44}", *(f"{key} {value:g} " for key, value in figures.items()))
    return rows


def main():
    parser = argparse.ArgumentParser("network", description=__doc__.splitlines()[0])
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO")
    parser.add_argument("--only", default=",".join(BENCHMARKS), help="of %(default)s")
    parser.add_argument("--seconds", type=float, default=10, help="for each measurement")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    names = options.only.split(",")
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    rows = asyncio.run(measure(names, options))
    if options.json:
        print(json.dumps({"rows": rows}))


main()

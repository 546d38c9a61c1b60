"""Runs the benchmarks of the build that FARGLASS_BINARY is in, on FARGLASS_BACKEND.

python3 tests/bench [--json] [--only GROUP,GROUP] [--seconds N] PHOTO...
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE / "whole"), str(HERE.parent / "e2e")]

import crowds  # noqa: E402
import driving  # noqa: E402
import footprint  # noqa: E402
import links  # noqa: E402
import loads  # noqa: E402
import opening  # noqa: E402
import publishing  # noqa: E402
import remote  # noqa: E402
import replay  # noqa: E402
import runs  # noqa: E402
import snapshots  # noqa: E402
import stages  # noqa: E402
import upkeep  # noqa: E402
from conftest import BACKEND  # noqa: E402

ON_GPU = stages.ALL + loads.ON_GPU + publishing.ALL + [upkeep.edit, links.latency, *crowds.GROWING]
ON_GPU += footprint.ALL + runs.ON_GPU + remote.ALL + [snapshots.snapshots]
ON_GPU += driving.ALL
ON_CPU = (
    links.ALL
    + crowds.ALL
    + loads.ON_CPU
    + upkeep.ALL
    + [upkeep.demosaic, opening.opening, replay.replay, snapshots.snapshots]
)
GROUPS = {group.__name__: group for group in ON_GPU + ON_CPU}


async def measure(names, options):
    rows = []
    for name in names:
        async for label, figures in GROUPS[name](options.photos, options.seconds):
            figures = {key: round(float(value), 2) for key, value in figures.items()}
            rows.append({"group": name, "name": label, **figures})
            texts = (f"{key} {value:g} " for key, value in figures.items())
            print(f"{label:48}", *texts, file=sys.stderr if options.json else None, flush=True)
    return rows


def main():
    usual = ",".join(group.__name__ for group in (ON_GPU if BACKEND == "cuda" else ON_CPU))
    parser = argparse.ArgumentParser("bench", description=__doc__.splitlines()[0])
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO")
    parser.add_argument("--only", default=usual, help=f"of {', '.join(GROUPS)}")
    parser.add_argument("--seconds", type=float, default=10, help="for each measurement")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    names = options.only.split(",")
    if unknown := set(names) - set(GROUPS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    rows = asyncio.run(measure(names, options))
    if options.json:
        print(json.dumps({"backend": BACKEND, "rows": rows}, indent=1))


main()

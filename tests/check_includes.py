#!/usr/bin/env python3
"""Checks that the server's includes point down the table of folders in docs/tour.md."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def find_faults():
    order = re.findall(r"^\| `server/(\w+)` \|", (ROOT / "docs/tour.md").read_text(), re.MULTILINE)
    for path in sorted((ROOT / "server").glob("*/**/*.[ch]")):
        name = path.relative_to(ROOT)
        if name.parts[1] not in order:
            yield f"{name}: its folder is not in docs/tour.md"
            continue
        above = order[: order.index(name.parts[1])]
        for folder, rest in re.findall(r'^#include "(\w+)/(.*)"', path.read_text(), re.MULTILINE):
            if folder in above:
                yield f"{name}: includes {folder}/{rest}, which is above it"


sys.exit("\n".join(find_faults()) or None)

#!/usr/bin/env python3
"""Renders every shader below some folders, and reports on them.

Writes a picture of each, contact sheets and report.json, and prints the failures by kind. The
program is FARGLASS_BINARY, or else build/farglass. The exit status is 1 if any shader failed.
"""

import argparse
import collections
import json
import os
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

BINARY = os.environ.get("FARGLASS_BINARY", str(Path(__file__).parents[1] / "build" / "farglass"))
EXTENSIONS = {".fs", ".frag", ".glsl", ".json"}
COLUMNS, ROWS, TILE, CAPTION = 10, 10, (192, 108), 13
CAPTION_COLOURS = {"drawn": "#333", "flat": "#a60", "failed": "#c00"}

# Two pictures match if at most this share of their samples is further apart than the tolerance.
MOST_DIFFERING, TOLERANCE = 0.001, 2


@dataclass
class Result:
    shader: str
    picture: str
    verdict: str = "failed"  # or "drawn", or "flat" for a picture of one colour
    messages: list[str] = field(default_factory=list)
    seconds: float = 0
    is_computed: bool = False  # every pass took the compute path
    differing: float | None = None  # the share of samples, between the two paths


def render(
    shader: str, picture: str, path: str, options: argparse.Namespace
) -> tuple[bool, list[str]]:
    """Returns whether it worked, and what the program said."""
    command = [BINARY, "render", shader, "-o", picture, "--shader-path", path]
    command += ["--size", options.size, "--time", options.time, "--frames", options.frames]
    try:
        run = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=options.patience
        )
    except subprocess.TimeoutExpired:
        return False, [f"it took more than {options.patience:g} s"]
    messages = run.stderr.splitlines()
    if run.returncode < 0:
        messages.append(f"it ended with signal {-run.returncode}")
    return run.returncode == 0, messages


def read_colours(picture: str) -> np.ndarray:
    return np.asarray(Image.open(picture).convert("RGB"), dtype=np.int16)


def compare_paths(result: Result, options: argparse.Namespace) -> None:
    result.is_computed = not any("as a fragment shader" in line for line in result.messages)
    if not result.is_computed:
        return
    other = result.picture.removesuffix(".png") + "-fragment.png"
    is_drawn, messages = render(result.shader, other, "fragment", options)
    if not is_drawn:
        result.verdict, result.messages = "failed", messages
        return
    distances = np.abs(read_colours(result.picture) - read_colours(other))
    result.differing = float(np.mean(distances > TOLERANCE))


def examine(number: int, shader: Path, options: argparse.Namespace) -> Result:
    name = re.sub(r"\W", "_", shader.stem)
    result = Result(str(shader), str(options.out / "pictures" / f"{number:04}-{name}.png"))
    start = time.monotonic()
    path = "compute" if options.compare else "auto"
    is_drawn, result.messages = render(result.shader, result.picture, path, options)
    result.seconds = round(time.monotonic() - start, 2)
    if is_drawn:
        spread = np.ptp(read_colours(result.picture), axis=(0, 1))
        result.verdict = "drawn" if spread.any() else "flat"
    if is_drawn and options.compare:
        compare_paths(result, options)
    return result


def draw_sheet(results: list[Result]) -> Image.Image:
    width, height = TILE[0] + 2, TILE[1] + CAPTION + 2
    sheet = Image.new("RGB", (COLUMNS * width, -(-len(results) // COLUMNS) * height), "#777")
    pen = ImageDraw.Draw(sheet)
    for index, result in enumerate(results):
        x, y = index % COLUMNS * width, index // COLUMNS * height
        if result.verdict != "failed":
            sheet.paste(Image.open(result.picture).convert("RGB").resize(TILE), (x, y + CAPTION))
        pen.rectangle((x, y, x + TILE[0] - 1, y + CAPTION - 1), CAPTION_COLOURS[result.verdict])
        pen.text((x + 2, y + 1), Path(result.shader).stem[:31].encode("ascii", "replace").decode())
    return sheet


def kind_of_failure(result: Result) -> str:
    """Its first error, without the place, the names and the numbers."""
    placed = [found[1] for line in result.messages if (found := re.search(r":\d+: (.*)", line))]
    message = placed[0] if placed else "".join(result.messages[-1:])
    return re.sub(r"""[`'"][^'"]*['"]|\d+""", "_", message)


def print_report(results: list[Result]) -> None:
    kinds = collections.defaultdict(list)
    for result in results:
        if result.verdict == "failed":
            kinds[kind_of_failure(result)].append(Path(result.shader).name)
        elif result.verdict == "flat":
            kinds["a picture of one colour"].append(Path(result.shader).name)
        if (result.differing or 0) > MOST_DIFFERING:
            kinds["the two paths differ"].append(Path(result.shader).name)
    for kind, names in sorted(kinds.items(), key=lambda item: -len(item[1])):
        print(f"{len(names):5} {kind}\n      {', '.join(names)}")
    counts = collections.Counter(result.verdict for result in results)
    print(f"{len(results)} shaders:", ", ".join(f"{counts[v]} {v}" for v in CAPTION_COLOURS))
    if shares := [result.differing for result in results if result.differing is not None]:
        matching = sum(share <= MOST_DIFFERING for share in shares)
        print(f"{len(shares)} took the compute path, and {matching} of those match the other path")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, help="or single shaders")
    add("--out", type=Path, default=Path("build/survey"), help="where to write (%(default)s)")
    add("--compare", action="store_true", help="render as compute and as fragment shaders")
    add("--sample", type=int, help="take this many at random, the same ones on every run")
    add("--size", default="384x216", help="of each picture (%(default)s)")
    add("--time", default="2", help="of the first frame (%(default)s)")
    add("--frames", default="4", help="how many to run (%(default)s)")
    add("--patience", type=float, default=60, help="seconds for each shader (%(default)s)")
    add("--jobs", type=int, default=os.cpu_count(), help="how many at once (%(default)s)")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    files = [file for folder in options.folders for file in [folder, *sorted(folder.rglob("*"))]]
    shaders = [file for file in files if file.suffix.lower() in EXTENSIONS and file.is_file()]
    if not shaders:
        sys.exit(f"there is no file there that ends in {', '.join(sorted(EXTENSIONS))}")
    if options.sample:
        shaders = sorted(random.Random(0).sample(shaders, min(options.sample, len(shaders))))
    (options.out / "pictures").mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda job: examine(job[0], job[1], options), enumerate(shaders)))
    for number, first in enumerate(range(0, len(results), COLUMNS * ROWS), 1):
        sheet = draw_sheet(results[first : first + COLUMNS * ROWS])
        sheet.save(options.out / f"sheet-{number}.jpg", quality=85)
    (options.out / "report.json").write_text(json.dumps(list(map(asdict, results)), indent=1))
    print_report(results)
    return any(result.verdict == "failed" for result in results)


if __name__ == "__main__":
    sys.exit(main())

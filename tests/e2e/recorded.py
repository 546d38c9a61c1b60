"""What a program has sent, read back from its recording with NumPy alone."""

import json

import numpy as np


def load_arrays(folder, value):
    """The same JSON, with each description of an array replaced by the array."""
    if not isinstance(value, dict):
        return value
    if "file" in value:
        return np.load(folder / value["file"])
    return {key: load_arrays(folder, inner) for key, inner in value.items()}


def read_lines(folder):
    return [json.loads(line) for line in (folder / "frames.jsonl").read_text().splitlines()]


def read_frames(folder):
    return [load_arrays(folder, line) for line in read_lines(folder)]

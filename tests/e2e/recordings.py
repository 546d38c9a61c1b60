"""Reads a recording as docs/recording-format.md says, with NumPy and the standard library alone."""

import json

import numpy as np


def read_lines(folder, name="frames.jsonl"):
    return [json.loads(line) for line in (folder / name).read_bytes().split(b"\n")[:-1]]


def load_arrays(folder, value):
    """The same JSON, with each description of an array replaced by the array."""
    if not isinstance(value, dict):
        return value
    if "file" in value:
        return np.load(folder / value["file"])
    return {key: load_arrays(folder, inner) for key, inner in value.items()}


def read_frames(folder):
    return [load_arrays(folder, line) for line in read_lines(folder)]


def read_pictures(folder):
    return [frame["picture"] for frame in read_frames(folder)]


def count_skipped(folder):
    return sum(line["skipped"] for line in read_lines(folder) + read_lines(folder, "skipped.jsonl"))


def read_curves(folder):
    curves = {}
    for line in read_lines(folder, "curves.jsonl"):
        curve = curves.setdefault(line["name"], {"step": [], "value": []})
        curve["step"] += line["step"]
        curve["value"] += line["value"]
    return curves

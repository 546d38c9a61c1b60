"""Reads a recording as docs/runs.md says, with NumPy and the standard library alone."""

import json

import numpy as np


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]


def read_frames(folder):
    return read_lines(folder / "frames.jsonl")


def read_array(folder, description):
    return np.load(folder / description["file"])


def read_pictures(folder):
    return [read_array(folder, frame["picture"]) for frame in read_frames(folder)]


def read_curves(folder):
    curves = {}
    for line in read_lines(folder / "curves.jsonl"):
        curve = curves.setdefault(line["name"], {"step": [], "value": []})
        curve["step"] += line["step"]
        curve["value"] += line["value"]
    return curves

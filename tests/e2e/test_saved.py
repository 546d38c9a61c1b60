"""Scenes and parameter files that release 0.1 saved still give the pictures that it rendered.

saved/NAME.params.json is what that release's page saved, and saved/NAME.png what it then showed.
"""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SAVED = Path(__file__).parent / "saved"
SMALL = ["--size", "64x48"]
SOURCES = [
    ["hyperstack.tif"],
    ["pages.tif"],
    ["batch.npy"],
    ["field.npy", "--then", "blur"],
    ["mosaic.raw", "--raw", "16x12:bayer_rggb8"],
    ["cloud.npy", *SMALL],
    ["tetra.ply", *SMALL],
    ["two_stacks.json"],
    ["outlines.json", *SMALL],
]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source[0])
def test_the_picture_is_the_same(farglass, tmp_path, source):
    file, *options = source
    params, picture = (SAVED / (Path(file).stem + end) for end in [".params.json", ".png"])
    result = farglass("render", SAVED / file, *options, "--params", params, "-o", "out.png")
    assert result.returncode == 0 and "skipped" not in result.stderr, result.stderr
    found, expected = (
        np.asarray(Image.open(path), int) for path in [tmp_path / "out.png", picture]
    )
    assert found.shape == expected.shape
    assert (abs(found - expected) > 2).mean() < 0.005  # a GPU may round an edge the other way

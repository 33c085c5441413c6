"""Pictures of a failed comparison."""

from pathlib import Path

import numpy as np
from bench.pictures import disagreement, save_strip

from helpers import PROGRAM


def save_failure(name, expected, actual):
    """Saves the two and eight times their difference beside the program, and says where."""
    path = Path(PROGRAM).parent / f"failed-{name}.png"
    strip = [expected, actual, 8 * np.abs(actual - expected)]
    zoom = max(256 // len(expected), 1)
    save_strip(path, [picture.repeat(zoom, axis=0).repeat(zoom, axis=1) for picture in strip])
    return f"see {path}"


def assert_alike(name, expected, actual, mean_tolerance, block_tolerance):
    """Compares the means, and the means of blocks of 10x10 pixels."""
    mean, blocks = disagreement(actual, expected, 10)
    print(f"{name}: the mean differs by {mean:+.2%}, the blocks by {blocks:.2%}")
    assert abs(mean) <= mean_tolerance and blocks <= block_tolerance, save_failure(name, expected, actual)

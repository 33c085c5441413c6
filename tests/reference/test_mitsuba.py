"""Each material and kind of light against Mitsuba 3's picture of the same scene."""

import numpy as np
import pytest
from bench.pictures import block_means
from cases import BLOCK, BOUNCES, CASES, FOLDER, RUN_SAMPLES, SIDE
from evidence import save_failure

from helpers import render

SAMPLES = 1024

# Of 1,500 blocks and channels, chance puts one beyond this in under one run in a thousand.
MOST_DEVIATIONS = 5.5
# For what differs by design: ray offsets, the rounding of RGBE, and a metal's multiple scattering.
MODEL_TOLERANCE = 0.003
MEAN_TOLERANCE = 0.005


@pytest.mark.parametrize("name", CASES)
def test_agrees_with_mitsuba(name, tmp_path):
    scene, environment = CASES[name]
    scene.save(tmp_path / "scene.glb")
    flags = ["--env", environment, "--size", f"{SIDE}x{SIDE}", "--bounces", BOUNCES, "--spp", SAMPLES]
    picture = render(tmp_path / "picture.pfm", tmp_path / "scene.glb", *flags)
    with np.load(FOLDER / "mitsuba.npz") as references:
        reference = references[name]
        # pinhole's samples are taken to be no noisier than Mitsuba's independent ones.
        variance = references[f"{name}_block_variance"] * (RUN_SAMPLES / SAMPLES + 1 / references["runs"])
    expected = block_means(reference, BLOCK)
    excess = np.abs(block_means(picture, BLOCK) - expected) - MODEL_TOLERANCE * expected
    deviations = (excess / (np.sqrt(variance) + 1e-4 * expected.mean())).max()
    mean = picture.mean() / reference.mean() - 1
    print(f"{name}: the mean differs by {mean:+.2%}, the worst block by {deviations:.1f} deviations")
    assert deviations <= MOST_DEVIATIONS and abs(mean) <= MEAN_TOLERANCE, save_failure(
        name, reference, picture
    )

"""Oclgrind runs the same paths as a real device, so its silence about bad accesses covers them."""

import shutil
import subprocess

import numpy as np
import pytest

from helpers import command, read_exr_channels, read_png, run


@pytest.mark.parametrize("integrator", ["megakernel", "wavefront"])
def test_oclgrind_gives_the_same_picture(tmp_path, integrator):
    if not shutil.which("oclgrind"):
        pytest.skip("oclgrind is not installed")
    flags = ["--size=16x12", "--spp=1", "--bounces=3", "--denoise=fast", "--aov=albedo,normal,depth,id"]
    run(*flags, "-o", "real.exr", "-o", "real.png", cwd=tmp_path)
    line = command(*flags, "--integrator", integrator, "-o", "simulated.exr", "-o", "simulated.png")
    done = subprocess.run(["oclgrind", *line], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "on Oclgrind" in done.stderr
    real, simulated = (read_exr_channels(tmp_path / f"{name}.exr")[0] for name in ("real", "simulated"))
    assert len(real) > 15 and len(np.unique(real["id.X"])) > 5
    for name in real:  # rounding may send a few paths another way
        assert np.isclose(real[name], simulated[name], rtol=0.02, atol=1e-3).mean() > 0.95, name
    assert np.abs(read_png(tmp_path / "real.png") - read_png(tmp_path / "simulated.png")).mean() < 1

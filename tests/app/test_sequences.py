"""--turntable and --sequence."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from helpers import read_pfm, read_png, render, run
from scenes import Gltf, lambertian


def test_turntable_circles_the_target(corner):
    scene = [*corner, "--spp", 16, "--target", "0,0,0"]
    run(*scene, "--eye", "0,1,4", "--turntable", 4, "-o", "t_###.pfm")
    assert sorted(os.listdir()) == [f"t_00{frame}.pfm" for frame in range(4)]
    for frame, eye in enumerate(["0,1,4", "4,1,0", "0,1,-4", "-4,1,0"]):
        assert np.abs(read_pfm(f"t_00{frame}.pfm") - render("still.pfm", *scene, "--eye", eye)).mean() < 1e-3


def test_turntable_keeps_a_long_model_in_view(corner):
    plank = Gltf()
    plank.quad((0, 0, 0), (3, 0, 0), (0, 0.2, -0.2), lambertian((0.5, 0.5, 0.5)))
    run(plank.write("plank.gltf"), *corner[1:], "--spp", 2, "--transparent", "--turntable", 8, "-o", "#.png")
    for frame in range(8):
        alpha = read_png(f"{frame}.png")[..., 3]
        assert alpha[1:-1, 1:-1].sum() == alpha.sum() > 0


def test_frames_equal_stills_of_their_moments(corner):
    run(*corner, "--spp", 4, "--sequence", "2:4", "--frame-rate", 8, "-o", "s_#.pfm")
    assert sorted(os.listdir()) == ["s_2.pfm", "s_3.pfm", "s_4.pfm"]
    assert np.abs(read_pfm("s_2.pfm") - read_pfm("s_4.pfm")).mean() > 0.005
    for frame in (2, 4):
        still = render("still.pfm", *corner, "--spp", 4, "--animation", "slide", "--at", frame / 8)
        assert read_pfm(f"s_{frame}.pfm") == pytest.approx(still, abs=1e-5)


def test_rerun_skips_finished_frames_and_keeps_the_exposure(corner):
    dark = [*corner, "--spp", 2, "--env-strength", 0.01, "--turntable", 4, "-o", "#.png"]
    run(*dark)
    looks = {Image.open(f"{frame}.png").info["pinhole.look"] for frame in range(4)}
    assert len(looks) == 1 and float(looks.pop().split()[1]) > 1
    expected = Path("2.png").read_bytes()
    os.remove("2.png")
    Path("1.png").write_text("finished")
    assert "1 frame of" in run(*dark, "--skip-existing").stderr
    assert Path("2.png").read_bytes() == expected and Path("1.png").read_text() == "finished"


def test_a_frame_that_cannot_be_written_fails_the_run(corner):
    os.mkdir("1.png")
    assert "1.png" in run(*corner, "--spp", 1, "--turntable", 3, "-o", "#.png", status=1).stderr

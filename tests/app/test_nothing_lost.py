"""Signals, saves along the way, full disks, and what --resume accepts."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from helpers import command, read_exr, read_exr_channels, read_png, render, run

FIXTURES = Path(__file__).resolve().parent / "fixtures"


@contextmanager
def endless_render(*arguments, until_there_is):
    """A render that has saved itself once and is still going."""
    line = command(*arguments, "--spp", 16000000, "--autosave", 0.001)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not os.path.exists(until_there_is):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


def samples_in(path):
    return int(read_exr_channels(path)[1]["pinhole.samples"])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_what_there_is(corner, number):
    with endless_render(*corner, "-o", "a.exr", "-o", "a.png", until_there_is="a.exr") as process:
        process.send_signal(number)
        assert "--resume" in process.communicate(timeout=120)[1] and process.returncode == 1
    assert sorted(os.listdir()) == ["a.exr", "a.png"] and read_png("a.png").std() > 5
    assert np.array_equal(read_exr("a.exr"), render("whole.exr", *corner, "--spp", samples_in("a.exr")))


def test_a_killed_render_resumes_from_its_last_save(corner):
    with endless_render(*corner, "-o", "a.exr", until_there_is="a.exr"):
        pass
    total = samples_in("a.exr") + 9
    figures = json.loads(run(*corner, "--resume", "a.exr", "--spp", total, "--json", "-").stdout)
    assert figures["paths"] == 9 * 45 * 31
    assert np.abs(read_exr("a.exr") - render("whole.exr", *corner, "--spp", total)).max() <= 1e-5


def test_an_unfinished_frame_does_not_pass_for_a_finished_one(corner):
    sequence = [*corner, "--turntable", 2, "-o", "#.exr"]
    with endless_render(*sequence, until_there_is="0.partial.exr") as process:
        process.terminate()
        assert process.wait(timeout=120) == 1
    assert os.listdir() == ["0.partial.exr"]
    run(*sequence, "--spp", 1, "--skip-existing")
    assert sorted(os.listdir()) == ["0.exr", "1.exr"]


@pytest.mark.parametrize("name", ["a.exr", "a.png", "a.pfm"])
def test_a_full_disk_leaves_the_old_file(corner, name):
    flags = [*corner, "--size", "900x900", "--spp", 1, "-o", name]
    run(*flags, "--size", "9x9")
    old = Path(name).read_bytes()

    def limit_files():  # above what the driver writes while it loads kernels
        resource.setrlimit(resource.RLIMIT_FSIZE, (600000, 600000))

    assert f"cannot write {name}" in run(*flags, status=1, preexec_fn=limit_files).stderr
    assert os.listdir() == [name] and Path(name).read_bytes() == old


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--size", "44x31"], "--size 45x31, not 44x31"),
        (["--seed", 1], "--seed 0, not 1"),
        (["--env", "1,1,1"], "--env studio, not 1,1,1"),
        (["--fov", 31], "--fov 30, not 31"),
        (["--transparent"], "without --transparent"),
        (["--noise", 0.1], "without --noise"),
        (["--at", 0.5], "without --at"),
        (["--sample-offset", 2], "--sample-offset 0, not 2"),
        (["--aov", "normal"], "without --aov normal"),
    ],
)
def test_resume_names_the_difference(corner, flags, cause):
    run(*corner, "--spp", 2, "-o", "a.exr")
    old = Path("a.exr").read_bytes()
    assert cause in run(*corner, *flags, "--resume", "a.exr", "--spp", 4, status=1).stderr
    assert Path("a.exr").read_bytes() == old


def test_resume_knows_a_scene_by_its_content(corner, other_scene):
    run(*corner, "--spp", 2, "-o", "a.exr")
    run(shutil.copy(corner[0], "moved.gltf"), *corner[1:], "--resume", "a.exr", "--spp", 3)
    shutil.copy(other_scene, corner[0])
    assert "another scene" in run(*corner, "--resume", "a.exr", "--spp", 4, status=1).stderr


def test_resume_refuses_damaged_and_future_files(corner):
    run(*corner, "--spp", 2, "-o", "a.exr")
    whole = Path("a.exr").read_bytes()
    version = b"pinhole.format\0string\0\1\0\0\0"
    for content, cause in [
        (whole[:-200], "a.exr"),
        (whole.replace(version + b"2", version + b"9"), "newer pinhole"),
        (whole.replace(b"pinhole.format", b"another.format"), "no record"),
        (whole.replace(b'"least": 2', b'"least": 7'), "damaged"),
    ]:
        Path("a.exr").write_bytes(content)
        assert cause in run(*corner, "--resume", "a.exr", "--spp", 4, status=1).stderr


def test_the_widest_render_resumes(corner):
    flags = [*corner, "--size", "65535x1"]
    run(*flags, "--spp", 1, "-o", "a.exr")
    run(*flags, "--spp", 2, "--resume", "a.exr")
    assert np.abs(read_exr("a.exr") - render("whole.exr", *flags, "--spp", 2)).max() <= 1e-5


def test_format_1_still_opens(corner):
    """The fixture must never be made anew: it stands for the files that users have."""
    old = FIXTURES / "format-1.exr"
    flags = [FIXTURES / "format-1.gltf", "--size", "12x8", "--bounces", 3, "--env", "studio", "--resume", old]
    flags += ["--eye", "0,1,4", "--target", "0,0,0", "--fov", 30]
    run(*flags, "--spp", 8, "-o", "same.exr")
    same, expected = read_exr_channels("same.exr")[0], read_exr_channels(old)[0]
    assert len(expected) == 12 and all(np.array_equal(same[name], expected[name]) for name in expected)
    run(*flags, "--spp", 9, "-o", "more.exr")
    added = 9 * read_exr("more.exr") - 8 * read_exr(old)
    assert samples_in("more.exr") == 9 and added.min() > -1e-4 and added[..., :3].mean() > 0.01

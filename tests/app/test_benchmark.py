"""--benchmark --headless, --list-devices and --self-test. No test here depends on how long anything takes."""

import json
from pathlib import Path

import numpy as np
import pytest

from helpers import read_pfm, render, run

HEADLESS = ["--benchmark", "--headless"]


def test_json_has_the_promised_fields(corner):
    done = run(*corner, *HEADLESS, "--frames", 7, "--json", "a.json")
    report = json.loads(Path("a.json").read_text())
    fixed = {"interop": "none", "triangles": 4, "width": 45, "height": 31, "bounces": 3, "frames": 7}
    assert {name: report[name] for name in fixed} == fixed
    assert report["device"] in done.stdout and report["driver"] and report["scene"] == str(corner[0])
    times = [report["frame_ms"][name] for name in ("min", "median", "p95", "p99", "max")]
    assert times == sorted(times) and times[0] > 0
    stages = report["stage_ms"]
    assert stages["trace"] > 0 and stages["resolve"] > 0 and stages["present"] == stages["denoise"] == 0
    assert all(report["startup_ms"][name] > 0 for name in ("load", "bvh", "compile", "first_frame"))
    assert report["mrays_per_s"] > report["msamples_per_s"] > 0 and report["device_bytes"] > 45 * 31 * 16


def test_rays_are_those_of_the_timed_frames(corner):
    report = json.loads(run(*corner, *HEADLESS, "--frames", 5, "--json", "-").stdout)
    assert report["rays"] == json.loads(run(*corner, "--spp", 5, "-o", "a.pfm", "--json", "-").stdout)["rays"]


def test_all_devices(corner):
    devices = run("--list-devices").stdout.splitlines()
    reports = json.loads(run(*corner, *HEADLESS, "--frames", 2, "--device", "all", "--json", "-").stdout)
    assert len(reports) == len(devices) > 0
    assert all(report["device"] in line for report, line in zip(reports, devices, strict=True))


def test_motion_writes_frames_with_their_cameras(corner):
    done = run(*corner, *HEADLESS, "--frames", 20, "--motion", "-o", "f_##.pfm", "--json", "-")
    written = json.loads(done.stdout)["written"]
    steps = np.linalg.norm(np.diff([frame["camera"]["eye"] for frame in written], axis=0), axis=1)
    assert len(written) == 20 and steps.min() > 0 and steps.max() < 0.05
    last = written[-1]
    view = [f"--{name}={','.join(map(str, np.ravel(value)))}" for name, value in last["camera"].items()]
    same = render("same.pfm", *corner, *view, "--spp", 1, "--sample-offset", 19)
    assert read_pfm(last["file"]) == pytest.approx(same, abs=1e-4)


def test_denoiser_is_timed_apart(corner):
    done = run(*corner, *HEADLESS, "--frames", 3, "--motion", "--denoise", "fast", "--json", "-")
    assert json.loads(done.stdout)["stage_ms"]["denoise"] > 0


def test_self_test():
    no_display = {"DISPLAY": None, "WAYLAND_DISPLAY": None}
    lines = run("--self-test", env=no_display).stdout.splitlines()
    assert [line.split()[0] for line in lines] == [
        "Device",
        "Compiler",
        "Picture",
        "Transfer",
        "Sharing",
        "PASSED",
    ]
    assert "PASSED" not in run("--self-test", "--interop", "shared", env=no_display, status=1).stdout

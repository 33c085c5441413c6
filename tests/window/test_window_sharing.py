"""The shared texture on a real GPU, and the copy that stands in for it elsewhere."""

import json
import os
import re

import numpy as np
import pytest
from cards import cards, open_cards
from desk import RIGHT, difference, keep

from helpers import INJECTOR, ROOT, data, fake_devices, run

FAKE = os.environ.get("FAKE_SHARING", str(ROOT / "build" / "tests" / "window" / "libfake_sharing.so"))


@pytest.fixture(scope="module")
def refusal(display, tmp_path_factory):
    """Why --interop shared fails here; None where it works."""
    scene = cards().write(tmp_path_factory.mktemp("sharing") / "cards.gltf")
    arguments = [scene, "--benchmark", "--size", "64x64", "--frames", 1, "--interop", "shared"]
    done = run(*arguments, status=None, env={"DISPLAY": display})
    if done.returncode == 0:
        return None
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "--interop shared" in line and "cannot share" in line
    return line


@pytest.fixture
def sharing(refusal):
    if refusal:
        pytest.skip(f"nothing can share here: {refusal}")


@pytest.fixture
def sponza(sharing):
    sky = data("env/qwantani_afternoon_puresky_1k.hdr")
    return [data("bench/sponza.glb"), "--env", sky, "--size", "1280x720", "--bounces", 5]


def test_auto_shares_or_says_in_one_line_why_not(launch, tmp_path, refusal):
    window = open_cards(launch, tmp_path)
    assert (" - copy - " if refusal else " - shared - ") in window.title()
    lines = window.log().splitlines()
    assert len(lines) == bool(refusal) and all("cannot share" in line for line in lines)


def test_the_textures_change_hands_by_the_specification(launch, tmp_path):
    flags = ["--interop", "shared", "--fps", 2000]  # so that moving pictures fill only part of a texture
    window = open_cards(launch, tmp_path, *flags, env={"LD_PRELOAD": FAKE})
    assert " - shared - " in window.title()
    window.changes(lambda: window.drag((150, 100), (190, 125), steps=20), "the orbit")
    window.key("h")
    for size in [(500, 90), (1, 1), (64, 400)]:
        window.resize(*size)
    window.key("h")
    screen = window.changes(lambda: window.resize(301, 203), "the resize")
    assert np.array_equal(window.screenshot(), screen)
    assert np.array_equal(window.headless(), screen)


def test_a_device_without_images_copies_to_the_window(launch, tmp_path):
    window = open_cards(launch, tmp_path, env=fake_devices("no-images"))
    assert " - copy - " in window.title() and "has no image support" in window.log()
    screen = window.changes(lambda: window.resize(301, 203), "the resize")
    device = re.search("because (.*) has no image support", window.log())[1]  # perhaps not the default one
    assert np.array_equal(window.headless("--device", device), screen)


def test_the_window_does_not_leave_a_discrete_gpu_for_an_integrated_one_that_might_share(display):
    gpus = fake_devices("gpu,busy,name=First", "gpu,busy,name=Second", "gpu,busy,integrated,name=Small")
    for interop, tried in [("auto", False), ("shared", True)]:
        log = run("--interop", interop, "--verbose", env={"DISPLAY": display, **gpus}, status=1).stderr
        assert "Second cannot share" in log and ("Small cannot share" in log) == tried


def test_the_benchmark_keeps_to_the_specification_too(display, tmp_path):
    scene = cards().write(tmp_path / "cards.gltf")
    arguments = [scene, "--benchmark", "--size", "96x64", "--frames", 5, "--json", "-"]
    done = run(*arguments, env={"DISPLAY": display, "LD_PRELOAD": FAKE})
    assert json.loads(done.stdout)["interop"] == "shared"


@pytest.mark.parametrize("mode", [[], ["--benchmark"]])
def test_a_device_that_keeps_the_texture_ends_the_start_with_a_message(sharing, display, mode):
    fault = {"FAULT_FUNCTION": "clEnqueueReleaseGLObjects", "FAULT_TRIGGER": "/"}
    done = run(*mode, status=1, env={"DISPLAY": display, "LD_PRELOAD": INJECTOR, **fault}, timeout=60)
    assert "releasing the shared texture failed" in done.stderr and "--interop copy" in done.stderr


def test_shared_copied_and_headless_pictures_agree_after_moving(launch, sponza):
    window = launch(*sponza, "--spp", 32, "--denoise", "off", "--interop", "shared")
    window.key("Tab")
    window.settled()
    assert " - shared - " in window.title()
    window.keep("start")
    window.changes(lambda: window.drag((640, 360), (660, 350), steps=10), "the orbit")
    window.keep("orbited")
    flight = ["mousedown", RIGHT, "keydown", "w", "sleep", 0.5, "keyup", "w", "mouseup", RIGHT]
    window.changes(lambda: window.xdotool(*flight), "the flight")
    window.keep("flown")
    for size in [(300, 900), (1, 1), (1399, 333), (640, 480)]:
        window.resize(*size)
    window.changes(lambda: window.resize(1001, 603), "the resize")
    screen = window.settled()
    shared, headless, view = window.screenshot(), window.headless(), window.view()[:-2]
    window.quit()

    window = launch(*view, "--denoise", "off", "--interop", "copy")
    window.settled()
    assert " - copy - " in window.title()
    copied = window.screenshot()
    for name, picture in [("screen", screen), ("shared", shared), ("copied", copied), ("headless", headless)]:
        keep(f"sponza-{name}", picture)
    assert shared.shape == (603, 1001, 3) and shared.std() > 10
    assert np.array_equal(shared, screen)
    assert np.array_equal(shared, copied)
    assert np.array_equal(shared, headless)


def test_the_denoised_shared_window_follows_a_drag_and_a_reload(launch, sponza):
    window = launch(*sponza, "--spp", 64, "--exposure", 2, "--interop", "shared")
    window.settled()
    window.keep("panel")
    window.xdotool("mousemove", "--window", window.id, 700, 360, "mousedown", RIGHT)
    for x in range(700, 800, 4):
        window.xdotool("mousemove", "--window", window.id, x, 360)
    assert " - shared - " in window.title() and "stands in" not in window.log()
    window.keep("moving")
    window.xdotool("mouseup", RIGHT)
    window.settled()
    before = window.screenshot()
    window.key("r")  # uploads from another thread, into the context that shares
    window.until(lambda: "reloaded" in window.log(), "the reload")
    window.settled()
    after = window.screenshot()
    blocks = [picture.reshape(72, 10, 128, 10, 3).mean(axis=(1, 3)) for picture in (before, after)]
    assert difference(*blocks) < 3

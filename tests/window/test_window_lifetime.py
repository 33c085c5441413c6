"""Starting, resizing, idling and ending."""

import json
import random
import re
import time
from pathlib import Path

import numpy as np
import pytest
from cards import FLAGS, GREEN, RED, cards, centre, open_cards, showing
from x11 import minimise

from helpers import INJECTOR, run


@pytest.mark.parametrize("mode", [[], ["--benchmark"]])
def test_no_display_is_one_clear_message(tmp_path, mode):
    scene = cards().write(tmp_path / "cards.gltf")
    done = run(scene, *mode, status=1, env={"DISPLAY": None, "WAYLAND_DISPLAY": None})
    (line,) = done.stderr.splitlines()
    assert "no display" in line and "-o " in line


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        (["absent.gltf"], {}, "absent.gltf"),
        (["--device", "no such"], {}, "--device no such"),
        ([], {"OCL_ICD_VENDORS": "absent.icd", "OCL_ICD_FILENAMES": None}, "no OpenCL device"),
    ],
)
def test_a_start_that_fails_is_one_clear_message(display, arguments, env, words):
    (line,) = run(*arguments, status=1, env={"DISPLAY": display, **env}, timeout=60).stderr.splitlines()
    assert words in line


def test_a_lost_device_ends_the_window_with_a_message(launch, display, tmp_path):
    arguments = [cards().write(tmp_path / "cards.gltf"), "--size", "96x64", "--env", "1,1,1", "--spp", 2]
    log = tmp_path / "places"
    window = launch(*arguments, env={"LD_PRELOAD": INJECTOR, "FAULT_LOG": str(log)})
    window.titled(" - done")
    window.quit()
    functions = {word for word in log.read_text().split() if word.startswith("clEnqueue")}
    only_at_the_start = {"clEnqueueCopyBuffer", "clEnqueueMapBuffer", "clEnqueueWriteBuffer"}
    assert len(functions - only_at_the_start) >= 4
    for function in functions:
        trigger = tmp_path / function
        fault = {"FAULT_FUNCTION": function, "FAULT_TRIGGER": str(trigger), "FAULT_KIND": "lost"}
        if function in only_at_the_start:
            trigger.touch()
            done = run(
                *arguments, status=1, env={"DISPLAY": display, "LD_PRELOAD": INJECTOR, **fault}, timeout=180
            )
            assert "the device was lost" in done.stderr
            continue
        window = launch(*arguments, env={"LD_PRELOAD": INJECTOR, **fault}, status=1)
        window.titled(" - done")
        trigger.touch()
        window.resize(120, 80)
        window.ended()
        assert "the device was lost" in window.log(), function


def test_the_benchmark_times_frames_in_a_window(display, tmp_path):
    scene = cards().write(tmp_path / "cards.gltf")
    arguments = [scene, "--benchmark", "--size", "96x64", "--frames", 5, "--interop", "copy", "--json", "-"]
    results = json.loads(run(*arguments, env={"DISPLAY": display}).stdout)
    assert (results["interop"], results["frames"], results["width"]) == ("copy", 5, 96)
    assert results["stage_ms"]["present"] > 0


def test_a_storm_of_resizes_ends_in_the_right_picture(launch, tmp_path):
    window = open_cards(launch, tmp_path, "--denoise", "fast")
    window.key("Tab")
    chance = random.Random(1)
    for size in [
        (1, 1),
        (700, 1),
        (1, 500),
        *((chance.randint(1, 500), chance.randint(1, 400)) for _ in range(40)),
    ]:
        window.resize(*size)
    window.resize(333, 211)
    window.key("Tab")
    expected = (333 / 2 - 0.6 / 6 / np.tan(np.radians(20)) * 211 / 2, 211 / 2)
    window.shows(showing(RED), "the card")
    assert centre(window.screenshot(), RED) == pytest.approx(expected, abs=1.5)
    assert centre(window.settled(), RED) == pytest.approx(expected, abs=1.5)


def is_asleep(window):
    def switches():
        files = Path(f"/proc/{window.process.pid}/task").glob("*/status")
        return {path: re.findall(r"ctxt_switches:\s*(\d+)", path.read_text()) for path in files}

    before = switches()
    time.sleep(0.4)
    return before == switches()


@pytest.mark.parametrize("limit", [["--spp", 3], ["--time", 0.2]])
def test_a_finished_window_sleeps(launch, tmp_path, limit):
    window = launch(cards().write(tmp_path / "cards.gltf"), "--size", "160x120", "--env", "1,1,1", *limit)
    window.settled()
    window.until(lambda: is_asleep(window), "all threads asleep", 5)


def test_a_minimised_window_sleeps_and_then_goes_on(launch, tmp_path):
    window = launch(cards().write(tmp_path / "cards.gltf"), "--size", "160x120", *FLAGS, "--spp", 10**7)
    window.until(lambda: " - 0 spp" not in window.title() and " spp" in window.title(), "samples", 180)
    assert not is_asleep(window)
    minimise(window, True)
    window.until(lambda: is_asleep(window), "all threads asleep", 5)
    title = window.title()
    minimise(window, False)
    window.until(lambda: window.title() != title, "more samples")


def test_the_window_answers_and_closes_while_kernels_compile(launch, tmp_path):
    window = launch("--size", "640x480", env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    window.titled("compiling")
    before = window.shows(lambda seen: seen.max() > 200, "the progress message")
    window.keep("progress")
    window.key("h")
    window.shows(lambda seen: not np.array_equal(seen[100:180], before[100:180]), "the list of keys")
    assert "compiling" in window.title()


def test_reloads_and_resizes_do_not_grow_memory(launch, tmp_path):
    window = open_cards(launch, tmp_path, "--spp", 1, "--denoise", "fast", size="96x64")
    scenes = []
    for colour in (RED, GREEN):
        scene = cards(left=colour)
        hidden = np.random.default_rng(0).random((1500, 3)) * 0.01 + (0, 0, 10)
        scene.mesh(hidden, np.arange(1500), scene.document["materials"][0])
        scenes.append(scene.write(tmp_path / "cards.gltf").read_text())

    def cycle(count):
        for _ in range(count):
            done = window.log().count("reloaded")
            (tmp_path / "cards.gltf").write_text(scenes[done % 2])
            window.xdotool("windowsize", window.id, 160 + done % 10 * 9, 120 + done % 10 * 5, "key", "r")
            window.until(lambda done=done: window.log().count("reloaded") > done, "the reload")
        window.settled()
        return window.process_status("VmRSS")

    growth = np.diff([cycle(30), cycle(100), cycle(100)])
    window.key("Escape")
    window.shows(showing(GREEN), "the last export")
    # A leak shows in both halves. With sharing, NVIDIA's driver maps 4 MiB more at some point, but only once.
    assert " - shared - " in window.title() or growth.sum() < 4096, f"{growth} KiB more"
    assert growth.min() < 2048, f"{growth} KiB more; each scene and each film has over 50 KiB"

"""The panel's widgets, found by their places in a window of this size, change the picture."""

import shutil

import numpy as np
import pytest
from cards import BLUE, GREEN, RED, area, cards, centre, open_cards, paint, showing
from desk import PATIENCE, difference
from x11 import screen_dpi

from helpers import ROOT

SIZE = "900x640"
OPEN = np.s_[:590, 290:610]  # the part of the picture that nothing covers
ROWS = {
    "exposure": 166,
    "switches": 190,
    "tone mapper": 214,
    "view": 238,
    "bounces": 262,
    "light": 310,
    "rotation": 334,
    "strength": 358,
    "field of view": 406,
    "aperture": 430,
    "camera": 478,
    "variant": 526,
    "time": 574,
    "play": 598,
}
MATERIAL_ROWS = {"base colour": 44, "metallic": 68, "ior": 182}


def slide(window, row, part):
    window.drag((90, ROWS[row]), (20 + 140 * part, ROWS[row]))


def choose(window, row, index):
    window.click(90, ROWS[row])
    window.click(90, ROWS[row] + 26 + 18 * index)


def enter(window, x, y, text, then=""):
    window.xdotool("keydown", "ctrl")
    window.click(x, y)
    window.xdotool("keyup", "ctrl", "type", "--delay", 0, "--", f"{text}\r{then}")


def changes(window, action, what):
    before = window.settled()[OPEN]
    action()
    window.shows(lambda seen: difference(seen[OPEN], before) > 0.5, what)
    return window.settled()[OPEN]


def open_panel(launch, folder, *more, **keywords):
    return open_cards(launch, folder, "--spp", 1, "--verbose", *more, size=SIZE, **keywords)


def builds(window):
    return window.log().count(".cl: ")


def test_tab_hides_the_panel_h_lists_the_keys_and_screenshots_have_neither(launch, tmp_path):
    window = open_panel(launch, tmp_path)
    with_panel = window.settled()
    window.keep("panel")
    bare = window.screenshot()
    assert with_panel[:500, 8:278].mean() < 0.5 * bare[:500, 8:278].mean()
    window.key("Tab", "Escape")
    window.shows(lambda seen: np.array_equal(seen, bare), "the bare picture")
    window.key("h")
    window.shows(lambda seen: seen[160:240, 300:600].mean() < 60, "the list of keys")
    window.key("Escape")
    window.shows(lambda seen: np.array_equal(seen, bare), "the bare picture again")


def test_exposure_and_tone_mapping_keep_the_samples(launch, tmp_path):
    # The denoiser gives every restart new samples, so a restart could not come back to the same picture.
    window = open_panel(launch, tmp_path, "--env", "studio", "--denoise", "fast")
    before, eye = window.settled()[OPEN], window.flag("--eye")
    assert (
        changes(window, lambda: slide(window, "exposure", 0.35), "the exposure").mean() < 0.7 * before.mean()
    )
    changes(window, lambda: choose(window, "tone mapper", 1), "the tone mapper")
    assert "agx" in window.view()
    choose(window, "tone mapper", 0)
    enter(window, 90, ROWS["exposure"], 0, then="c")  # a key straight after Enter is a command again
    window.until(lambda: window.log().count("copied the command") == 3, "the third command")
    window.shows(lambda seen: np.array_equal(seen[OPEN], before), "the very same picture")
    assert np.array_equal(window.flag("--eye"), eye)


def test_settings_reach_the_picture_and_the_command_without_compiling(launch, tmp_path):
    window = open_panel(launch, tmp_path)
    built, size = builds(window), area(window.settled()[OPEN], BLUE)
    changes(window, lambda: choose(window, "light", 1), "the studio")
    changes(window, lambda: slide(window, "rotation", 0.9), "the rotation")
    changes(window, lambda: slide(window, "strength", 0.6), "the strength")
    assert area(changes(window, lambda: slide(window, "field of view", 0.6), "the angle"), BLUE) < size / 2
    changes(window, lambda: slide(window, "aperture", 1), "the aperture")
    assert {"studio", "--env-rotation", "--env-strength", "--aperture"} <= set(window.view())
    assert np.array_equal(window.screenshot(), window.headless())
    assert area(changes(window, lambda: slide(window, "bounces", 0), "no bounces"), BLUE) == 0
    assert builds(window) == built


def test_the_views_show_what_they_name(launch, tmp_path):
    window = open_panel(launch, tmp_path, "--env", "studio")
    near, far = (tuple(centre(window.settled()[OPEN], colour).astype(int)[::-1]) for colour in (RED, BLUE))
    albedo = changes(window, lambda: choose(window, "view", 1), "the albedo")
    assert albedo[near] == pytest.approx((231, 39, 39), abs=2)
    normal = changes(window, lambda: choose(window, "view", 2), "the normals")
    assert normal[near] == pytest.approx(normal[far], abs=2) and normal[near][2] > 250
    depth = changes(window, lambda: choose(window, "view", 3), "the depth")
    assert np.ptp(depth[near]) <= 2 and abs(depth[near][0] - depth[far][0]) > 3
    cost = changes(window, lambda: choose(window, "view", 4), "the cost")
    assert difference(cost[near], cost[5, 5]) > 1


def test_a_click_selects_a_material_whose_factors_are_live(launch, tmp_path):
    window = open_panel(launch, tmp_path)
    before = window.settled()
    has_box = lambda seen: seen[10:200, 625:885].mean() < 100  # noqa: E731
    window.click(*centre(before, BLUE))
    window.shows(has_box, "the material's box")
    window.keep("material")
    enter(window, 700, MATERIAL_ROWS["base colour"], 240)
    enter(window, 750, MATERIAL_ROWS["base colour"], 0)
    window.shows(lambda seen: showing(GREEN)(seen[OPEN]), "the repainted card")
    after = window.settled()[OPEN]
    assert area(after, BLUE) == 0 and area(after, RED) == area(before[OPEN], RED)

    built = builds(window)  # these kernels have no specular lobe
    window.drag((640, MATERIAL_ROWS["metallic"]), (775, MATERIAL_ROWS["metallic"]), steps=20)
    window.until(lambda: builds(window) > built, "new kernels", PATIENCE)
    window.settled()
    window.shows(lambda seen: difference(seen[OPEN], after) > 0.2, "the metal")
    assert builds(window) - built <= built  # no more than at the start
    built = builds(window)
    changes(window, lambda: window.drag((770, MATERIAL_ROWS["metallic"]), (630, 68), steps=20), "the paint")
    assert builds(window) == built

    window.click(450, 30)
    window.shows(lambda seen: not has_box(seen), "the box gone")


def test_typed_values_may_pass_a_sliders_end_but_not_the_flags_limit(launch, tmp_path):
    window = open_panel(launch, tmp_path)
    enter(window, 90, ROWS["bounces"], 40)
    assert window.flag("--bounces") == 40
    enter(window, 90, ROWS["field of view"], 500)
    assert window.flag("--fov") == pytest.approx(179.9)


def test_an_edit_that_is_refused_or_does_not_compile_is_taken_back(launch, tmp_path):
    kernels = shutil.copytree(ROOT / "kernels", tmp_path / "kernels")
    window = open_panel(launch, tmp_path, "--kernel-dir", kernels)
    window.click(*centre(window.settled(), BLUE))
    window.shows(lambda seen: seen[10:200, 625:885].mean() < 100, "the material's box")
    box = np.s_[:230, 680:]
    before, picture = window.settled()[box], window.screenshot()
    for path in kernels.rglob("*.cl"):
        path.write_text("#error misspelt\n" + path.read_text())
    for row, words in [("ior", "at least 1"), ("metallic", "misspelt")]:
        enter(window, 700, MATERIAL_ROWS[row], ".5")
        window.until(lambda words=words: words in window.log(), "the message", PATIENCE)
        window.xdotool("mousemove", "--window", window.id, 450, 30)
        window.shows(lambda seen: np.array_equal(seen[box], before), "the former value")
    assert np.array_equal(window.screenshot(), picture)
    enter(window, 700, MATERIAL_ROWS["base colour"], 240)
    window.shows(lambda seen: area(seen[OPEN], BLUE) == 0, "a later edit")


def lively_cards():
    """The left card rises by 1 in two seconds, and is green in a variant. A second camera stands close."""
    scene = cards()
    scene.camera((0.6, 0, 1))
    sampler = {"input": scene.accessor([0, 2]), "output": scene.accessor([(0, 0, 0), (0, 1, 0)])}
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    scene.add("animations", {"name": "rise", "samplers": [sampler], "channels": [channel]})
    mapping = {"material": scene.add("materials", paint(GREEN)), "variants": [0]}
    name = "KHR_materials_variants"
    scene.document["meshes"][0]["primitives"][0]["extensions"] = {name: {"mappings": [mapping]}}
    scene.document |= {"extensionsUsed": [name], "extensions": {name: {"variants": [{"name": "in green"}]}}}
    return scene


def test_variants_animations_and_cameras(launch, tmp_path):
    window = open_panel(launch, tmp_path, scene=lively_cards())
    window.keep("panel")
    rest = centre(changes(window, lambda: choose(window, "variant", 1), "the variant"), GREEN)[1]
    risen = centre(changes(window, lambda: slide(window, "time", 1), "the end"), GREEN)[1]
    assert rest - risen == pytest.approx(320 / 6 / np.tan(np.radians(20)), abs=2)
    assert {"in green", "rise", "--at"} <= set(window.view())
    assert np.array_equal(window.screenshot(), window.headless())

    window.click(90, ROWS["play"])
    for part in (0.25, 0.75):
        expected = rest + part * (risen - rest)
        window.shows(
            lambda seen, y=expected: abs(centre(seen[OPEN], GREEN)[1] - y) < 30, "the card on its way"
        )
    assert area(window.screenshot(), GREEN) > 300  # while it plays
    window.key("space")
    changes(window, lambda: choose(window, "camera", 2), "the other camera")
    assert window.flag("--eye") == pytest.approx((0.6, 0, 1))


def test_the_panel_grows_on_a_hidpi_screen_and_the_picture_keeps_its_pixels(launch, display, tmp_path):
    with screen_dpi(display, 192):
        window = open_cards(launch, tmp_path, "--spp", 1, size="1300x300")
    dark = np.nonzero(window.settled()[24].max(axis=1) < 80)[0]
    assert (dark.min(), dark.max()) == pytest.approx((16, 16 + 540), abs=4)
    assert window.screenshot().shape == (300, 1300, 3)


def test_an_animated_camera_is_followed_until_the_user_moves(launch, tmp_path):
    scene = lively_cards()
    nodes = scene.document["nodes"]
    channel = scene.document["animations"][0]["channels"][0]
    channel["target"]["node"] = next(i for i, node in enumerate(nodes) if "camera" in node)
    nodes[channel["target"]["node"]] = {"camera": 0, "translation": [0, 0, 6]}
    scene.document["animations"][0]["samplers"][0]["output"] = scene.accessor([(0, 0, 6), (0, 1, 6)])
    window = open_panel(launch, tmp_path, scene=scene)
    changes(window, lambda: slide(window, "time", 1), "the end")
    assert window.flag("--eye") == pytest.approx((0, 1, 6))
    changes(window, lambda: window.drag((450, 100), (480, 100)), "the orbit")
    eye = window.flag("--eye")
    slide(window, "time", 0)
    window.settled()
    assert window.flag("--at") == 0 and np.array_equal(window.flag("--eye"), eye)

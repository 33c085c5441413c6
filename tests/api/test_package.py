"""The Python package: pictures, settings, edits, data sets and refusals."""

import copy
import gc
import io
import json
import logging
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import pinhole
from helpers import read_exr, read_pfm, read_png, run
from scenes import Gltf, lambertian

SMALL = {"size": (45, 31), "bounces": 3, "env": (1, 1, 1), "spp": 4}
FLAGS = ["--size", "45x31", "--bounces", 3, "--env", "1,1,1", "--spp", 4]
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]), np.array([(0, 1, 2), (0, 2, 3)])
NAN = float("nan")


@pytest.fixture
def r(scene):
    with pinhole.Renderer(scene, **SMALL) as renderer:
        yield renderer


def moved(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, []),
        (
            {
                "eye": np.array([0.3, 1.1, 3]),
                "target": (0, 0, 0),
                "fov": 33.3,
                "seed": np.int64(7),
                "at": 0.4,
            },
            ["--eye", "0.3,1.1,3", "--target", "0,0,0", "--fov", 33.3, "--seed", 7, "--at", 0.4],
        ),
        (
            {"denoise": "fast", "transparent": True, "variant": 0, "tonemap": "agx", "tile_size": 16},
            ["--denoise", "fast", "--transparent", "--variant", 0, "--tonemap", "agx", "--tile-size", 16],
        ),
    ],
)
def test_the_same_settings_give_the_programs_files(r, scene, keywords, flags):
    r.render(seed=1, aov=["normal", "depth", "id"])  # its memory is reused
    frame = r.render(aov=["normal", "depth", "id"], **keywords)
    Path("own").mkdir()
    for extension in ("png", "pfm", "exr"):
        frame.save(f"own/a.{extension}")
    run(scene, *FLAGS, *flags, "--aov", "normal,depth,id", "-o", "a.png", "-o", "a.pfm", "-o", "a.exr")
    written = list(Path().glob("a.*"))
    assert len(written) == 9
    assert [path for path in written if path.read_bytes() != ("own" / path).read_bytes()] == []
    assert np.array_equal(frame.color, read_exr("a.exr"))
    assert np.array_equal(frame["normal"], read_pfm("a.normal.pfm"))
    assert np.array_equal(frame.srgb[..., :3], read_png("a.png")[..., :3])
    assert np.array_equal(frame.srgb, read_png(io.BytesIO(frame._repr_png_())))


def test_a_moved_sun_and_a_white_balance_give_the_programs_jpeg(r, scene):
    r.set(env="daylight", sun=(10, 70), white_balance=3000)
    r.render()
    r.set(sun=(100, 15), white_balance="auto", quality=60)
    frame = r.render(aov=["depth"])
    frame.save("own.jpg")
    flags = ["--env", "daylight", "--sun", "100,15", "--white-balance", "auto", "--quality", 60]
    run(scene, *FLAGS, *flags, "-o", "a.jpg")
    assert Path("own.jpg").read_bytes() == Path("a.jpg").read_bytes() and Path("own.depth.png").exists()
    assert (r.settings["sun"], r.settings["white_balance"]) == ((100, 15), "auto")
    with pytest.raises(pinhole.Error, match="lossy compression would spoil the pass"):
        frame.save("depth.jpg", only="depth")
    with pytest.raises(pinhole.Error, match="a JPEG has no alpha"):
        r.render(transparent=True).save("clear.jpg")


def test_a_frame_and_its_arrays_outlive_everything(r):
    frame = r.render(aov=["depth", "id", "albedo"])
    assert list(frame) == ["color", "albedo", "depth", "id"] and "normal" not in frame
    assert (frame.size, frame.spp, frame.stopped_by) == ((45, 31), 4, "spp") and frame.trace_seconds > 0
    assert [(frame[name].shape, frame[name].dtype) for name in ("color", "depth", "id")] == [
        ((31, 45, 4), np.float32),
        ((31, 45), np.float32),
        ((31, 45), np.int32),
    ]
    assert not frame.color.flags.owndata
    depth, kept = frame["depth"][10:], frame["depth"][10:].copy()
    del frame
    gc.collect()
    for _ in range(2):
        later = r.render(aov="depth", eye=(0, 0, 9))
    r.close()
    assert np.array_equal(depth, kept) and depth[5, 22] == pytest.approx(4)
    later.save("depth.pfm", only="depth")
    assert (
        np.array_equal(read_pfm("depth.pfm")[..., 0], later["depth"]) and len(list(Path().glob("*.pfm"))) == 1
    )


def test_keywords_of_a_render_do_not_last(r):
    before, settings = r.render(), dict(r.settings)
    other = r.render(size=(20, 10), env="none", at=1, eye=(1, 1, 5), ground=True, variant="night", aov=["id"])
    assert other.size == (20, 10) and r.objects["Cube"].translation == (0, 0, 0)
    assert r.settings == settings and np.array_equal(r.render().color, before.color)


def test_settings_read_back_and_reset(r):
    r.set(eye=(1, 2.5, 3), aov=["depth", "id"], ground=True, tonemap="agx")
    r.set(aov="normal", bounces=None)
    wanted = {"eye": (1, 2.5, 3), "aov": ("normal",), "ground": True, "tonemap": "agx", "bounces": 12}
    assert r.settings.items() >= (wanted | {"size": (45, 31), "fov": None, "env": "1,1,1"}).items()
    settings = dict(r.settings)
    r.set(**settings)
    assert r.settings == settings
    flags = re.findall(r"^  (--[a-z-]+)", run("--help").stdout, re.M)
    assert len(settings) > 30 and {"--" + name.replace("_", "-") for name in settings} <= set(flags)


REFUSED_SETTINGS = [
    ({"sppp": 1}, 'no setting "sppp"; did you mean spp'),
    ({"spp": 0}, "--spp cannot be '0'"),
    ({"spp": 1.5}, "whole number"),
    ({"spp": True}, "--spp cannot be"),
    ({"spp": 10**30}, "spp must be a number"),
    ({"size": (1, 2, 3)}, "--size cannot be"),
    ({"size": (60000, 60000)}, "past the limit"),
    ({"eye": (0, NAN, 0)}, "--eye must be finite, not NaN"),
    ({"env": (NAN, 1, 1)}, "NaN"),
    ({"eye": [[0, 0, 1]]}, r"shape \(1, 3\)"),
    ({"eye": ()}, "0 numbers"),
    ({"eye": (0, "1", None)}, "eye must be a number"),
    ({"eye": (1, 1, 1), "target": (1, 1, 1)}, "same point"),
    ({"fov": 30, "intrinsics": (9, 9, 9, 9)}, "does not go with --fov"),
    ({"camera": pinhole.Camera(np.eye(4)), "eye": (0, 0, 1)}, "does not go with --eye"),
    ({"aov": ["depth", "heat"]}, "--aov cannot be"),
    ({"env": "a\0b"}, "null character"),
    ({"env": "missing.hdr", "at": 1}, "missing.hdr"),
    ({"camera": "Rear", "at": 1}, 'no camera "Rear"'),
    ({"variant": "day"}, 'no variant "day"'),
    ({"device": "abacus"}, "no such OpenCL device"),
    ({"kernel_dir": "nowhere"}, "nowhere"),
    ({"scene": 9}, "scene"),
]


def test_refused_settings_change_nothing(r):
    r.materials["Paint"].base_color = (0, 1, 0, 1)
    before, settings = r.render(), dict(r.settings)
    for keywords, message in REFUSED_SETTINGS:
        for call in (r.set, r.render):
            with pytest.raises(pinhole.Error, match=message):
                call(seed=5, **keywords)
            assert r.settings == settings and r.objects["Cube"].translation == (0, 0, 0)
            assert np.array_equal(r.render().color, before.color), keywords


def test_a_missing_denoiser_is_refused_before_any_tracing(r, monkeypatch):
    monkeypatch.setenv("PINHOLE_OIDN", "/nowhere/oidn.so")
    with pytest.raises(pinhole.Error, match="needs Intel Open Image Denoise"):
        r.set(denoise="oidn")
    assert r.settings["denoise"] == "off" and r.render().spp == 4


def test_a_refused_file_keeps_the_scene_and_its_edits(r, scene):
    r.objects["Cube"].visible = False
    before = r.render()
    scene.write_text("{")
    for path in (scene, "missing.glb"):
        with pytest.raises(pinhole.Error, match=Path(path).name):
            r.load(path)
        assert np.array_equal(r.render().color, before.color)
    with pytest.raises(pinhole.Error) as raised:
        pinhole.Renderer("missing.glb")
    assert str(raised.value) in run("missing.glb", "-o", "a.png", status=1).stderr


def test_loading_replaces_the_scene(r, scene):
    cube, before = r.objects["Cube"], r.render()
    cube.visible = False
    r.load(scene)
    assert cube.visible and np.array_equal(r.render().color, before.color)
    r.load()
    assert not r.objects and np.allclose(r.render().color, 1)
    with pytest.raises(KeyError, match='no object "Cube"'):
        cube.visible = False


def test_other_formats_load(scene):
    Path("a.obj").write_text("o Blade\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pinhole.Renderer("a.obj", **SMALL) as r:
        assert "Blade" in r.object_names.values()


def test_lists(r):
    assert set(r.objects) == {"scene", "Floor", "Cube", "Front", "Lamp"}
    assert "Cube" in r.objects and 3 not in r.objects
    assert list(r.materials)[:3] == ["Grey", "Paint", "Blue"] and list(r.lights) == ["Bulb"]
    assert (r.cameras, r.variants, r.animations, r.animation_durations) == (
        ["Front"],
        ["night"],
        ["slide"],
        [1],
    )
    bulb = r.lights["Bulb"]
    assert (bulb.type, bulb.intensity, bulb.object, bulb.object.parent) == (
        "point",
        2,
        r.objects["Lamp"],
        r.models["scene"],
    )
    assert r.models["scene"].parent is None
    assert r.device in run("--list-devices").stdout
    assert run("--version").stdout.split() == ["pinhole", pinhole.__version__]


def test_the_annotations_name_every_property(r):
    for item in (r.objects["Cube"], r.materials["Paint"], r.lights["Bulb"]):
        assert set(dir(item)) - set(dir(type(item))) == set(type(item).__annotations__)


def test_edits_show(r):
    def view():
        return r.render(aov=["depth", "id", "material"])

    cube, paint = r.objects["Cube"], r.materials["Paint"]
    cube.translation = np.array([0, 0, 1])
    paint.base_color = (0, 0, 1, 1)
    frame = view()
    mask = frame["id"] == cube.id
    assert mask[15, 22] and np.array_equal(mask, frame["material"] == paint.id)
    assert np.allclose(frame["depth"][mask], 3) and frame.color[15, 22, 0] == 0 < frame.color[15, 22, 2]
    assert r.object_names[cube.id] == "Cube" and r.material_names[paint.id] == "Paint"
    r.objects["Front"].translation = (0, 0.2, 6)
    assert view()["depth"][15, 22] == pytest.approx(5)
    cube.visible = False
    assert set(view()["id"].flat) == {0, r.objects["Floor"].id}
    lit = r.render(env="none").color[..., :3]
    r.lights["Bulb"].intensity *= 2
    assert lit.any() and np.allclose(r.render(env="none").color[..., :3], 2 * lit)
    paint.alpha_mode = "mask"
    assert (paint.alpha_mode, paint.double_sided, paint.base_color) == ("mask", True, (0, 0, 1, 1))


def test_refused_edits(r):
    cube, paint = r.objects["Cube"], r.materials["Paint"]
    for item, name, value, kind, message in [
        (cube, "translation", (1, 2), ValueError, "3 numbers, not 2"),
        (cube, "translation", (1, 2, NAN), ValueError, "NaN"),
        (cube, "translation", (1, 2, 1e300), ValueError, "must be from"),
        (cube, "translation", "far", TypeError, "must be a number"),
        (cube, "rotation", (0, 0, 0, 0), ValueError, "zero quaternion"),
        (cube, "visible", None, TypeError, "must be a number"),
        (cube, "id", 3, AttributeError, "cannot be set"),
        (cube, "name", "Box", AttributeError, "cannot be set"),
        (cube, "position", (0, 0, 0), AttributeError, "they have translation"),
        (paint, "roughness", 2, ValueError, "from 0 to 1"),
        (paint, "alpha_mode", "clip", ValueError, "opaque, mask, blend"),
    ]:
        with pytest.raises(pinhole.Error, match=message) as raised:
            setattr(item, name, value)
        assert isinstance(raised.value, kind)
    assert cube.translation == (0, 0, 0) and not hasattr(cube, "position")
    with pytest.raises(KeyError, match='^there is no material "Pain"; the scene has "Grey"'):
        r.materials["Pain"]
    with pytest.raises(pinhole.NotFoundError, match='no pass "depth"'):
        r.render()["depth"]


def test_meshes_from_arrays():
    with pinhole.Renderer(**SMALL) as r:
        matte = r.add_material("Matte")
        matte.base_color, matte.specular = (1, 1, 1, 1), 0
        strided = np.repeat(SQUARE[0], 2, axis=1).astype(">f8")[:, ::2]
        colors = [(0.5, 0.25, 0)] * 4
        sheet = r.add_mesh(strided, SQUARE[1], normals=[(0, 0, 1)] * 4, colors=colors, material=matte)
        frame = r.render(aov=["id", "albedo"])
        assert frame["id"][15, 22] == sheet.id and frame["id"][0, 0] == 0  # the view frames it
        assert frame["albedo"][15, 22] == pytest.approx((0.5, 0.25, 0), abs=0.005)
        assert [r.add_mesh(*SQUARE, name="A", material="Matte").name for _ in range(2)] == ["A", "A.001"]


def test_refused_meshes(r):
    positions, triangles = SQUARE
    for keywords, message in [
        ({"positions": positions[:, :2]}, r"shape \(n, 3\), not \(4, 2\)"),
        ({"positions": [(0, 0, 0), (1, 0)]}, "regular array"),
        ({"positions": positions * NAN}, "NaN"),
        ({"positions": positions * 1e300}, "finite"),
        ({"triangles": triangles + 1}, "index 4, out of range for 4 vertices"),
        ({"triangles": triangles - 1}, "index -1"),
        ({"triangles": triangles + 2**32}, "out of range"),
        ({"triangles": triangles * 0.5}, "integers"),
        ({"triangles": triangles[:0]}, "at least one triangle"),
        ({"normals": positions[:3]}, r"shape \(4, 3\), not \(3, 3\)"),
        ({"colors": positions}, "from 0 to 1"),
        ({"material": "Gold"}, 'no material "Gold"'),
    ]:
        with pytest.raises(pinhole.Error, match=message):
            r.add_mesh(**{"positions": positions, "triangles": triangles} | keywords)
    assert len(r.objects) == 5


def test_a_camera_goes_in_and_comes_out(r):
    usual = r.camera
    assert np.allclose(usual.matrix, moved(0, 0.2, 4)) and usual.size == (45, 31)
    assert usual.intrinsics == pytest.approx((*[15.5 / np.tan(np.radians(15))] * 2, 22.5, 15.5))
    r.camera = pinhole.Camera(moved(0, 0, 5)[:3], (40, 20), [[50, 0, 10], [0, 30, 12], [0, 0, 1]])
    frame = r.render(aov="id")
    rows, columns = np.nonzero(frame["id"] == r.objects["Cube"].id)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (5, 14, 9, 14)
    assert frame.camera == r.camera == pickle.loads(pickle.dumps(frame.camera))
    assert r.render(size=(80, 40)).camera.intrinsics == pytest.approx((100, 60, 20, 24))
    assert r.render(fov=90).camera.intrinsics == pytest.approx((10, 10, 20, 10))
    flat = r.render(camera=pinhole.Camera(moved(0, 0, 5), ortho_height=2)).camera
    assert (flat.intrinsics, flat.ortho_height, flat.size) == (None, 2, (40, 20))
    r.set(camera=None, size=(45, 31))
    assert r.camera == usual


def test_refused_cameras():
    for keywords, message in [
        ({"matrix": np.eye(3)}, "shape"),
        ({"matrix": moved(1, 2, 3).T}, "transposed"),
        ({"matrix": moved(1, NAN, 3)}, "finite"),
        ({"matrix": np.diag([1, 1, -1, 1])}, "mirrored"),
        ({"size": (0, 5)}, "size"),
        ({"size": (70000, 5)}, "size"),
        ({"intrinsics": (0, 9, 1, 1)}, "focal lengths"),
        ({"intrinsics": (9, 9, NAN, 1)}, "principal point"),
        ({"intrinsics": (9, 9, 1, 1), "ortho_height": 1}, "both"),
    ]:
        with pytest.raises(pinhole.InvalidError, match=message):
            pinhole.Camera(**{"matrix": np.eye(4)} | keywords)


def test_a_data_set_agrees_with_the_program(r, scene):
    r.set(aov="depth", depth_scale=1000, target=(0, 0, 0))
    Path("set").mkdir()
    views = []
    for index, eye in enumerate([(1, 1, 3), (-2, 0.5, 3)]):
        frame = r.render(eye=eye, intrinsics=(50 + index, 52, 20, 14))
        frame.save(f"set/{index}.png")
        views.append((frame.camera, f"set/{index}.png", f"set/{index}.depth.png"))
    assert np.array_equal(read_png("set/1.depth.png"), np.round(frame["depth"].astype(float) * 1000))
    r.write_cameras("set/transforms.json", views)
    written = json.loads(Path("set/transforms.json").read_text())
    assert written["objects"] == {str(number): name for number, name in r.object_names.items()}
    assert (written["integer_depth_scale"], written["frames"][1]["depth_file_path"]) == (0.001, "1.depth.png")

    cameras = pinhole.read_cameras("set/transforms.json")
    assert np.allclose(cameras[1].matrix, frame.camera.matrix, atol=1e-6)
    assert cameras[1].intrinsics == pytest.approx((51, 52, 20, 14))
    run(scene, *FLAGS, "--cameras", "set/transforms.json", "-o", "v#.pfm")
    r.set(target=None)
    for index in (1, 0):
        assert np.array_equal(r.render(camera=cameras[index]).color[..., :3], read_pfm(f"v{index}.pfm"))
    with pytest.raises(pinhole.InvalidError, match="needs a size"):
        r.write_cameras("bad.json", [(pinhole.Camera(np.eye(4)), "a.png")])


def test_views_rendered_together_equal_those_rendered_alone(r):
    cameras = [pinhole.Camera(moved(0.3 * step, 0, 3)) for step in range(4)]
    alone = [r.render(camera=camera, aov="normal,id") for camera in cameras]
    together = list(r.render_views(iter(cameras), aov="normal,id"))
    assert not np.array_equal(alone[0].color, alone[1].color)
    for first, second in zip(alone, together, strict=True):
        assert list(first) == list(second) and np.array_equal(first.srgb, second.srgb)
        assert all(np.array_equal(first[name], second[name]) for name in first)
    assert list(r.render_views([])) == []


def test_an_edit_between_views_misses_only_the_next(r):
    cube, seen = r.objects["Cube"], []
    for frame in r.render_views([r.camera] * 4, aov="id"):
        seen.append(cube.id in frame["id"])
        cube.visible = False
    assert seen == [True, True, False, False]


def test_views_can_be_left_refused_and_closed(r):
    camera = r.camera
    for _ in r.render_views([camera] * 3):
        break
    with pytest.raises(pinhole.Error, match="Nowhere"):
        list(r.render_views([camera, "Nowhere", camera]))
    for cameras, settings in ("Front", {}), (camera, {}), ([camera], {"camera": camera}):
        with pytest.raises(pinhole.InvalidError, match="cameras"):
            r.render_views(cameras, **settings)
    frames = r.render_views([camera] * 3)
    assert np.array_equal(next(frames).color, r.render().color)
    r.close()
    with pytest.raises(pinhole.Error, match="closed"):
        next(frames)


def test_a_list_with_only_an_angle_needs_a_size(scene):
    frames = [{"transform_matrix": moved(0, 0, 3).tolist()}]
    Path("nerf.json").write_text(json.dumps({"camera_angle_x": np.pi / 2, "k1": 0.1, "frames": frames}))
    with pytest.raises(pinhole.Error, match="give the pictures' size"):
        pinhole.read_cameras("nerf.json")
    with pytest.warns(pinhole.PinholeWarning, match="distortion") as caught:
        (camera,) = pinhole.read_cameras("nerf.json", (80, 60))
    assert camera.intrinsics == pytest.approx((40, 40, 40, 30)) and caught[0].filename == __file__


def test_messages_go_to_warnings_and_logging(scene, caplog, capfd):
    gltf = Gltf()
    texture = gltf.add("textures", {"source": gltf.add("images", {"uri": "lost.png"})})
    gltf.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), lambertian((1, 1, 1), emissiveTexture={"index": texture}))
    with (
        caplog.at_level(logging.DEBUG, "pinhole"),
        pytest.warns(pinhole.PinholeWarning, match="lost.png") as caught,
    ):
        pinhole.Renderer(gltf.write("lost.gltf"), **SMALL).close()
    assert caught[0].filename == __file__ and ".cl: " in caplog.text
    assert capfd.readouterr() == ("", "")


def test_use_after_closing(r):
    cube, objects, frame = r.objects["Cube"], r.objects, r.render()
    for duplicate in (lambda: copy.copy(r), lambda: copy.deepcopy(frame), lambda: pickle.dumps(frame)):
        with pytest.raises(pinhole.Error, match="cannot be copied"):
            duplicate()
    r.close()
    r.close()
    for use in (r.render, r.set, lambda: cube.scale, lambda: len(objects), lambda: r.add_mesh(*SQUARE)):
        with pytest.raises(pinhole.Error, match="is closed"):
            use()
    for path, message in [("a.gif", "must end in"), ("nowhere/a.png", "nowhere")]:
        with pytest.raises(pinhole.Error, match=message):
            frame.save(path)

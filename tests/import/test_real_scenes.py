"""Public models, and --info."""

import pytest
from dumps import near
from samples import staged

from helpers import data, run

SUFFIXES = {".gltf", ".glb", ".obj", ".ply", ".stl", ".fbx"}


@pytest.mark.parametrize("kind", ["gltf", "mesh"])
def test_every_model_loads_with_all_its_textures(folder, kind):
    paths = [path for path in data(kind).rglob("*") if path.suffix.lower() in SUFFIXES]
    assert paths
    for path in paths:
        scene = folder.load(path, "brief", warns="")
        assert scene.triangles and ": texture" not in scene.messages, path


def test_one_model_in_two_formats(folder):
    obj, fbx = (folder.load(data(f"mesh/spider/spider.{kind}"), "brief") for kind in ("obj", "fbx"))
    near(obj.bounds, fbx.bounds, 1e-3)
    assert obj.triangles == fbx.triangles and len(obj.images) == len(fbx.images) == 4


def test_info(folder):
    text = run(folder.write("a.gltf", staged()), "--info").stdout
    for part in ("Triangles: 40 ", "Materials: 1", "orthographic", "spot", "translation: 1 s", "EXT_unknown"):
        assert part in text

"""Points the Python package at the built library, here and in child processes. All tests share one scene."""

import os
from pathlib import Path

import pytest

from helpers import PROGRAM, ROOT
from scenes import Gltf, lambertian

os.environ["PINHOLE_LIBRARY"] = str(Path(PROGRAM).with_name("libpinhole.so"))
os.environ["PYTHONPATH"] = str(ROOT / "python")
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"


@pytest.fixture
def scene(tmp_path, monkeypatch):
    """Moves into a folder with scene.gltf: a red "Cube", which is only a card, on a floor under a lamp.

    The card is 4 m before the camera. It slides 1 m to the right in a second, and is blue in a variant.
    """
    monkeypatch.chdir(tmp_path)
    gltf = Gltf()
    gltf.quad((0, -0.5, 0), (1.2, 0, 0), (0, 0, -1.2), lambertian((0.6, 0.6, 0.6), name="Grey"), name="Floor")
    card = gltf.quad(
        (0, 0, 0), (0.5, 0, 0), (0, 0.5, 0), lambertian((0.8, 0.2, 0.1), name="Paint"), name="Cube"
    )
    gltf.camera((0, 0.2, 4), fov=30, name="Front")
    gltf.node(name="Lamp", translation=[0, 1, 1], extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.document["extensions"] = {
        "KHR_lights_punctual": {"lights": [{"name": "Bulb", "type": "point", "intensity": 2}]},
        "KHR_materials_variants": {"variants": [{"name": "night"}]},
    }
    blue = {"material": gltf.add("materials", lambertian((0.1, 0.2, 0.8), name="Blue")), "variants": [0]}
    gltf.document["meshes"][1]["primitives"][0]["extensions"] = {
        "KHR_materials_variants": {"mappings": [blue]}
    }
    sampler = {"input": gltf.accessor([0, 1]), "output": gltf.accessor([(0, 0, 0), (1, 0, 0)])}
    channel = {"sampler": 0, "target": {"node": card, "path": "translation"}}
    gltf.add("animations", {"name": "slide", "samplers": [sampler], "channels": [channel]})
    return gltf.write(tmp_path / "scene.gltf")

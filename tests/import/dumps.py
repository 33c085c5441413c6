"""Imports files through scene_dump, and gives the result as arrays."""

import json
import os
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from samples import Quad

from helpers import ROOT

DUMP = os.environ.get("SCENE_DUMP", ROOT / "build" / "scene_dump")
WIDTHS = {"positions": 3, "normals": 3, "tangents": 4, "colors": 4, "uv0": 2, "uv1": 2}

# The names and places of a material's members, from the header that the kernels read.
_HEADER = re.sub(r"//.*", "", (ROOT / "kernels" / "shared" / "material.h").read_text())
SLOTS = [name.lower() for name in re.findall(r"SLOT_(\w+),", _HEADER)]
FLAGS = {name.lower(): 1 << int(bit) for name, bit in re.findall(r"MATERIAL_(\w+) = 1 << (\d+)", _HEADER)}
_MEMBERS = re.findall(r"(\w+)(?:\[(\d)\])?[,;]", re.search(r"MaterialFactors \{(.*?)\}", _HEADER, re.S)[1])


def near(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(np.asarray(actual, float), expected, atol=tolerance, rtol=0)


def _material(dumped):
    numbers, members = iter(dumped["factors"]), {}
    for name, length in _MEMBERS:
        members[name] = [next(numbers) for _ in range(int(length))] if length else next(numbers)
    members["flags"] = {name for name, bit in FLAGS.items() if dumped["flags"] & bit}
    textures = {slot: texture for slot, texture in zip(SLOTS, dumped["textures"], strict=True) if texture}
    return SimpleNamespace(**members, name=dumped["name"], textures=textures)


def _primitive(dumped):
    """Attributes for each corner of each triangle, so that the order of vertices does not matter."""
    corners = {
        name: np.array(dumped[name], float).reshape(-1, width)[dumped["indices"]] if dumped[name] else None
        for name, width in WIDTHS.items()
    }
    return SimpleNamespace(
        **corners, material=dumped["material"], vertex_count=len(dumped["positions"] or []) // 3
    )


class Folder:
    """A scratch folder in which scenes are written and imported."""

    def __init__(self, path):
        self.path = path

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.text() if isinstance(content, Quad) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def _dump(self, scene, steps, name):
        path = scene if isinstance(scene, Path) else self.write(name, scene)
        done = subprocess.run(
            [DUMP, path, *steps], capture_output=True, text=True, errors="replace", timeout=120
        )
        if "which this build lacks" in done.stderr:
            pytest.skip(done.stderr)
        return done

    def load(self, scene, *steps, name="scene.gltf", warns=None):
        """`scene` is a path, or the content of a file. It must give the warning, or else none."""
        done = self._dump(scene, steps, name)
        assert done.returncode == 0, done.stderr
        assert re.search(warns, done.stderr) if warns is not None else "warning" not in done.stderr, (
            done.stderr
        )
        result = SimpleNamespace(**json.loads(done.stdout), messages=done.stderr)
        result.meshes = [[_primitive(primitive) for primitive in mesh] for mesh in result.meshes]
        result.materials = [_material(material) for material in result.materials]
        result.transforms = np.reshape([transform for _, transform in result.instances], (-1, 3, 4))
        result.primitive = result.meshes[0][0] if result.meshes and result.meshes[0] else None
        result.material = result.materials[result.primitive.material] if result.primitive else None
        return result

    def refuse(self, scene, reason, *steps, name="scene.gltf"):
        done = self._dump(scene, steps, name)
        assert done.returncode == 3 and re.search("refused: .*" + reason, done.stderr), done.stderr

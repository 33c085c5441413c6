"""Writes small glTF scenes."""

import base64
import json
from pathlib import Path

import numpy as np


def lambertian(color, **more):
    """A double-sided material with no specular lobe. Keywords become members of it."""
    return {
        "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0},
        "doubleSided": True,
        **more,
        "extensions": {"KHR_materials_specular": {"specularFactor": 0}, **more.get("extensions", {})},
    }


def emitter(color):
    return lambertian((0, 0, 0), emissiveFactor=list(color))


class Gltf:
    """A glTF file under construction. `document` is its JSON, for whatever the methods leave out."""

    def __init__(self):
        self.document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.buffer = b""

    def add(self, kind, item):
        """Appends to a top-level array, and returns the index."""
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def accessor(self, values, dtype="<f4"):
        """Floats of shape (count,) or (count, 2 to 4), or indices with dtype '<u4'."""
        array = np.asarray(values, dtype).reshape(len(values), -1)
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": array.nbytes}
        self.buffer += array.tobytes()
        accessor = {
            "bufferView": self.add("bufferViews", view),
            "componentType": {"<f4": 5126, "<u4": 5125}[dtype],
            "count": len(array),
            "type": "SCALAR" if array.shape[1] == 1 else f"VEC{array.shape[1]}",
            "min": array.min(axis=0).tolist(),
            "max": array.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def node(self, **members):
        """Adds a node at the scene's root, and returns its index."""
        index = self.add("nodes", members)
        self.document["scenes"][0]["nodes"].append(index)
        return index

    def mesh(self, positions, indices, material, attributes=None, **node):
        """Adds triangles in a node of their own. `attributes` maps names such as NORMAL to values."""
        values = {"POSITION": positions, **(attributes or {})}
        primitive = {
            "attributes": {name: self.accessor(value) for name, value in values.items()},
            "indices": self.accessor(np.ravel(indices), "<u4"),
            "material": self.add("materials", material),
        }
        return self.node(mesh=self.add("meshes", {"primitives": [primitive]}), **node)

    def quad(self, centre, half_u, half_v, material, **node):
        """A rectangle whose front faces cross(half_u, half_v)."""
        c, u, v = np.array([centre, half_u, half_v], float)
        return self.mesh([c - u - v, c + u - v, c + u + v, c - u + v], [0, 1, 2, 0, 2, 3], material, **node)

    def camera(self, position, fov=40, **node):
        """A camera that looks along -Z unless the node is given a rotation."""
        camera = {"type": "perspective", "perspective": {"yfov": float(np.radians(fov)), "znear": 0.01}}
        return self.node(camera=self.add("cameras", camera), translation=list(position), **node)

    def write(self, path):
        document = dict(self.document)
        if self.buffer:
            uri = "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
            document["buffers"] = [{"byteLength": len(self.buffer), "uri": uri}]
        Path(path).write_text(json.dumps(document))
        return Path(path)

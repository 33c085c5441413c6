"""A small writer of binary glTF."""

import json
import math
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bench.scenes.shapes import Array, Shape, unit

Json = dict[str, Any]
Vector = Sequence[float]

COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}


def surface(name: str, color: Vector, roughness: float, metallic: float = 0, **extensions: Json) -> Json:
    """A material. Each further keyword names a KHR_materials extension."""
    factors = {"baseColorFactor": [*color, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
    material: Json = {"name": name, "pbrMetallicRoughness": factors}
    if extensions:
        material["extensions"] = {f"KHR_materials_{key}": value for key, value in extensions.items()}
    return material


def matte(name: str, color: Vector) -> Json:
    """Exactly Lambertian, on both sides."""
    return surface(name, color, 1, specular={"specularFactor": 0}) | {"doubleSided": True}


def emitter(name: str, radiance: Vector) -> Json:
    """Emits from its front and reflects nothing."""
    strength = {"emissiveStrength": max(radiance)}
    material = surface(name, (0, 0, 0), 1, specular={"specularFactor": 0}, emissive_strength=strength)
    return material | {"emissiveFactor": [channel / max(radiance) for channel in radiance]}


def glass(name: str, color: Vector = (1, 1, 1), distance: float = 1) -> Json:
    """Smooth and solid. White light has turned to `color` after `distance` inside."""
    volume = {"thicknessFactor": 1, "attenuationColor": list(color), "attenuationDistance": distance}
    return surface(name, (1, 1, 1), 0, transmission={"transmissionFactor": 1}, volume=volume)


def aim(eye: Vector, target: Vector) -> Json:
    """The placement of a camera or light, which looks along its -Z."""
    back = unit(np.subtract(eye, target))
    right = unit(np.cross([0, 1, 0], back))
    columns = np.eye(4)
    columns[:, :3] = np.array([right, np.cross(back, right), back, eye])
    return {"matrix": columns.round(7).ravel().tolist()}


class Document:
    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": "pinhole bench/scenes"}}
        self.blobs: list[Array] = []
        self.extensions: set[str] = set()

    def add(self, kind: str, item: Json) -> int:
        self.extensions.update(item.get("extensions", {}))
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def accessor(self, values: Array, dtype: str, bounded: bool = False) -> int:
        data = np.ascontiguousarray(values, dtype=dtype)
        view = {"buffer": 0, "byteOffset": self.byte_count(), "byteLength": data.nbytes}
        self.blobs += [data, np.zeros(-data.nbytes % 4, dtype=np.uint8)]
        accessor: Json = {
            "bufferView": self.add("bufferViews", view),
            "componentType": COMPONENT_TYPES[dtype],
            "count": len(data),
            "type": "SCALAR" if data.ndim == 1 else f"VEC{data.shape[1]}",
        }
        if bounded:
            accessor["min"] = [float(column.min()) for column in data.T]
            accessor["max"] = [float(column.max()) for column in data.T]
        return self.add("accessors", accessor)

    def byte_count(self) -> int:
        return sum(blob.nbytes for blob in self.blobs)

    def geometry(self, shape: Shape) -> Json:
        """Stores a shape once, for any number of meshes."""
        attributes = {"POSITION": self.accessor(shape.positions, "float32", bounded=True)}
        if shape.normals is not None:
            attributes["NORMAL"] = self.accessor(shape.normals, "float32")
        index_type = "uint16" if len(shape.positions) < 0xFFFF else "uint32"
        return {"attributes": attributes, "indices": self.accessor(shape.triangles.ravel(), index_type)}

    def mesh(self, shape: Shape | Json, material: Json) -> int:
        geometry = self.geometry(shape) if isinstance(shape, Shape) else shape
        known = self.json.get("materials", [])
        index = known.index(material) if material in known else self.add("materials", material)
        return self.add("meshes", {"primitives": [geometry | {"material": index}]})

    def place(
        self, shape: Shape | Json, material: Json, at: Vector = (0, 0, 0), scale: float = 1, turn: float = 0
    ) -> None:
        """Adds an object, turned by `turn` degrees about +Y."""
        half = math.radians(turn) / 2
        rotation = [0, math.sin(half), 0, math.cos(half)]
        mesh = self.mesh(shape, material)
        self.add("nodes", {"mesh": mesh, "translation": list(at), "rotation": rotation, "scale": [scale] * 3})

    def camera(self, eye: Vector, target: Vector, fov: float) -> None:
        lens = {"type": "perspective", "perspective": {"yfov": math.radians(fov), "znear": 0.01}}
        self.add("nodes", {"name": "Camera", "camera": self.add("cameras", lens)} | aim(eye, target))

    def light(self, light: Json, at: Vector, target: Vector) -> None:
        name = "KHR_lights_punctual"
        lights = self.json.setdefault("extensions", {name: {"lights": []}})[name]["lights"]
        self.add("nodes", {"extensions": {name: {"light": len(lights)}}} | aim(at, target))
        lights.append(light)

    def save(self, path: Path) -> None:
        size = self.byte_count()
        root = self.json | {
            "scene": 0,
            "scenes": [{"nodes": list(range(len(self.json["nodes"])))}],
            "buffers": [{"byteLength": size}],
            "extensionsUsed": sorted(self.extensions),
        }
        text = json.dumps(root, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        with path.open("wb") as file:
            file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON"))
            file.write(text + struct.pack("<I4s", size, b"BIN"))
            file.writelines(blob.data for blob in self.blobs)

"""Files that are each just past one limit of docs/formats.md. Each function writes its file."""

import json
import os
import struct
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.scenes.gltf import Document, Json, matte
from bench.scenes.shapes import Shape

TRIANGLES = 128_000_001
CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [0, 1, 0]])


def heap(count: int = 1) -> Document:
    """Triangles that all lie in one place."""
    document = Document()
    document.place(Shape(CORNERS, np.tile([0, 1, 2], (count, 1))), matte("grey", (0.5, 0.5, 0.5)))
    return document


def zeros(document: Document, kind: str, count: int) -> int:
    """An accessor without data, which glTF defines as zeros."""
    component = 5125 if kind == "SCALAR" else 5126
    return document.add("accessors", {"componentType": component, "type": kind, "count": count})


def copied(document: Document, count: int) -> Document:
    attributes = {"TRANSLATION": zeros(document, "VEC3", count)}
    document.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    return document


def claiming(triangles: int) -> Document:
    document = heap()
    document.json["meshes"][0]["primitives"][0]["indices"] = zeros(document, "SCALAR", 3 * triangles)
    return document


def dressed(materials: list[Json]) -> Document:
    """A primitive of each material, with so many triangles in all that reading them would take long."""
    document = claiming(40_000_000 // len(materials))
    mesh = document.json["meshes"][0]
    mesh["primitives"] = [mesh["primitives"][0] | {"material": i} for i in range(len(materials))]
    document.json["materials"] = materials
    return document


def painted(path: Path, side: int, count: int) -> None:
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(bytes((side // 8 + 1) * side)), b"IEND"]
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    path.with_name("black.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    document = dressed([{"emissiveTexture": {"index": i}} for i in range(count)])
    document.json["textures"] = [{"source": i} for i in range(count)]
    document.json["images"] = [{"uri": "black.png"}] * count
    document.save(path)


def with_hole(path: Path, start: bytes, size: int) -> None:
    path.write_bytes(start)
    os.truncate(path, size)


def repeated(path: Path, start: bytes, item: bytes, count: int, end: bytes = b"") -> None:
    with path.open("wb") as file:
        file.write(start)
        file.writelines(item * min(100_000, count - done) for done in range(0, count, 100_000))
        file.write(end)


def chain(path: Path, length: int, branches: int) -> None:
    nodes = [{"children": [i + 1] * branches} for i in range(length)]
    path.write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": [*nodes, {}]}))


def zipped_zeros(path: Path) -> None:
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("3D/3dmodel.model", "w", force_zip64=True) as model,
    ):
        model.writelines(bytes(1 << 20) for _ in range(4097))


def multiplying_dae(path: Path) -> None:
    children = (f'<instance_node url="#n{i + 1}"/>' * 9 for i in range(30))
    nodes = "".join(f'<node id="n{i}">{inner}</node>' for i, inner in enumerate(children))
    scenes = '<visual_scene id="s"><node><instance_node url="#n0"/></node></visual_scene>'
    path.write_text(
        f"<COLLADA><library_nodes>{nodes}</library_nodes><library_visual_scenes>{scenes}</library_visual_scenes>"
        '<scene><instance_visual_scene url="#s"/></scene></COLLADA>'
    )


def crowded() -> Document:
    """Too many triangles, which shows only once six million JSON values are parsed."""
    document = claiming(TRIANGLES)
    document.json["accessors"] += document.json["accessors"][:1] * 500_000
    return document


ASSET = b'{"asset":{"version":"2.0"},'
FACES = b"element face %d\nproperty list uchar int vertex_indices\n" % TRIANGLES
PLY = b"ply\nformat binary_little_endian 1.0\n" + FACES + b"end_header\n"
STL = bytes(80) + struct.pack("<I", TRIANGLES)
OBJ = b"v 0 0 0\nv 1 0 0\nv 0 1 0\n"
FBX = b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\x12PolygonVertexIndexi" + struct.pack("<I", 3 * TRIANGLES)

WRITERS: dict[str, Callable[[Path], object]] = {
    "file-size.glb": lambda path: with_hole(path, b"", 9 << 30),
    "json-size.gltf": lambda path: with_hole(path, b"{", 769 << 20),
    "json-values.gltf": lambda path: repeated(path, ASSET + b'"extras":[', b"0.123456789," * 3, 22_000_000),
    "json-depth.gltf": lambda path: path.write_bytes(b"[" * 129),
    "nodes.gltf": lambda path: repeated(path, ASSET + b'"nodes":[', b'{"name":"a"},', 4_000_000, b"{}]}"),
    "node-paths.gltf": lambda path: chain(path, 40, 2),
    "node-depth.gltf": lambda path: chain(path, 10_001, 1),
    "triangles.glb": lambda path: claiming(TRIANGLES).save(path),
    "instances.glb": lambda path: copied(heap(), 8_000_001).save(path),
    "materials.glb": lambda path: dressed([{}] * 65_001).save(path),
    "texture.glb": lambda path: painted(path, 16_392, 1),
    "textures.glb": lambda path: painted(path, 16_384, 65),
    "environment.hdr": lambda path: path.write_bytes(b"#?RADIANCE\n\n-Y 16385 +X 16385\n"),
    "triangles.obj": lambda path: repeated(path, OBJ, b"f 1000000 2000000 3000000\n", TRIANGLES),
    "triangles.ply": lambda path: with_hole(path, PLY, 2 << 30),
    "triangles.stl": lambda path: with_hole(path, STL, len(STL) + 50 * TRIANGLES),
    "triangles.dae": lambda path: with_hole(path, b'<COLLADA><triangles count="%d">' % TRIANGLES, 2 << 30),
    "triangles.fbx": lambda path: with_hole(path, FBX, 1 << 30),
    "unpacked.3mf": zipped_zeros,
    "multiplying.dae": multiplying_dae,
    "crowded.glb": lambda path: crowded().save(path),
    "heap.glb": lambda path: heap(1_000_000).save(path),
    "heap-of-heaps.glb": lambda path: copied(heap(100_000), 100_000).save(path),
    "device.glb": lambda path: claiming(60_000_000).save(path),
}


def write(name: str, folder: Path) -> None:
    WRITERS[name](folder / name)

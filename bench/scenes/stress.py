"""Large scenes for the benchmarks. All are Lambertian, and the same on every run."""

import numpy as np

from bench.scenes.gltf import Document, emitter, matte
from bench.scenes.shapes import Array, Shape, box, grid, join, sphere, unit


def lanterns(centers: Array, radius: float) -> Shape:
    """An octahedron at each centre."""
    corners = radius * np.concatenate([np.eye(3), -np.eye(3)])
    upper = [[0, 1, 2], [2, 1, 3], [3, 1, 5], [5, 1, 0]]
    faces = np.array(upper + [[c, 4, a] for a, _, c in upper])
    triangles = faces + 6 * np.arange(len(centers))[:, None, None]
    return Shape((centers[:, None] + corners).reshape(-1, 3), triangles.reshape(-1, 3))


def lantern_hall(emissive_triangles: int = 10_000) -> Document:
    """A closed hall of pillars and tables, 40 m square, under lanterns of five colours and strengths."""
    random = np.random.default_rng(1)
    scene = Document()
    scene.camera((-17.5, 1.7, 18), (0, 1, -3), 55)
    scene.place(box((-20, 0, -20), (20, 4, 20)), matte("Plaster", (0.6, 0.58, 0.55)))
    places = [(x, z) for x in range(-16, 17, 4) for z in range(-16, 17, 4)]
    pillars = [box((x - 0.3, -0.1, z - 0.3), (x + 0.3, 4.1, z + 0.3)) for x, z in places]
    tables = [box((x + 1.3, -0.1, z + 0.8), (x + 2.7, 0.8, z + 1.6)) for x, z in places]
    scene.place(join(pillars), matte("Stone", (0.5, 0.42, 0.35)))
    scene.place(join(tables), matte("Wood", (0.4, 0.2, 0.1)))
    colors = [(160, 110, 60), (80, 20, 12), (15, 40, 90), (20, 60, 25), (40, 40, 40)]
    for index, color in enumerate(colors):
        count = emissive_triangles // (8 * len(colors))
        centers = random.uniform((-19.5, 2.2, -19.5), (19.5, 3.7, 19.5), (count, 3))
        scene.place(lanterns(centers, 0.04), emitter(f"Lantern {index}", color))
    return scene


def badlands(triangles: int, smooth: bool = True) -> Document:
    """One mesh of steep ridges, 100 m square, with detail down to its triangles."""
    side = round((triangles / 2) ** 0.5) + 1
    line = np.linspace(-50, 50, side, dtype=np.float32)
    x, z = np.meshgrid(line, -line)
    height = np.zeros_like(x)
    for octave in range(6):
        rate, cos, sin = 0.17 * 2.1**octave, float(np.cos(2.4 * octave)), float(np.sin(2.4 * octave))
        ridge = np.sin(rate * (cos * x + sin * z) + 1.5 * np.sin(rate * 0.8 * (cos * z - sin * x)))
        height -= np.abs(ridge) * (0.8 / rate)
    normals = None
    if smooth:
        by_row, by_column = np.gradient(height, 100 / (side - 1))
        normals = unit(np.stack([-by_column, np.ones_like(x), by_row], axis=-1))
    scene = Document()
    scene.camera((-30, 9, 42), (-5, -12, 10), 45)
    scene.place(grid(np.stack([x, height, z], axis=-1), normals), matte("Clay", (0.65, 0.45, 0.3)))
    return scene


def boulder_field(instances: int = 100_000) -> Document:
    """Turned and scaled copies of one boulder of 10,000 triangles, on a floor."""
    random = np.random.default_rng(2)
    boulder = sphere(100)
    boulder.positions *= 1 + 0.2 * np.sin(4 * boulder.positions + 1).prod(axis=1, keepdims=True)
    boulder.normals = None
    reach = 1.2 * instances**0.5
    half_turn = random.uniform(0, np.pi, (instances, 1))
    scene = Document()
    scene.camera((0, 0.05 * reach + 3, 0.9 * reach), (0, 0, 0.6 * reach), 45)
    scene.place(box((-reach, -1, -reach), (reach, 0, reach)), matte("Sand", (0.6, 0.55, 0.45)))
    placements = {
        "TRANSLATION": random.uniform((-reach, 0, -reach), (reach, 0.6, reach), (instances, 3)),
        "ROTATION": np.sin(half_turn) * [0, 1, 0, 0] + np.cos(half_turn) * [0, 0, 0, 1],
        "SCALE": random.uniform(0.4, 1, (instances, 3)),
    }
    attributes = {name: scene.accessor(values, "float32") for name, values in placements.items()}
    mesh = scene.mesh(boulder, matte("Granite", (0.45, 0.45, 0.5)))
    scene.add("nodes", {"mesh": mesh, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})
    return scene

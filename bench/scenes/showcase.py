"""The scene that pinhole opens by default: a still life in a courtyard.

It is laid out for the built-in sky. The smooth objects stand in the shade, where the sun makes no caustics.
"""

import numpy as np

from bench.scenes.gltf import Document, emitter, glass, matte, surface
from bench.scenes.shapes import Shape, arc, box, join, lathe, quad, sphere, tube

CREAM = matte("Cream plaster", (0.70, 0.62, 0.52))
CHALK = matte("Chalk", (0.88, 0.86, 0.82))
CORAL = matte("Coral plaster", (0.80, 0.27, 0.19))
SAFFRON = matte("Saffron plaster", (0.85, 0.50, 0.10))
TEAL = matte("Teal plaster", (0.04, 0.36, 0.40))


def arcade(bays: int, bay: float, radius: float, spring: float, height: float, depth: float) -> Shape:
    """A wall along +X, behind z = 0, whose arches start to curve at the height `spring`."""
    parts = [box((0, 0, -depth), (bay / 2 - radius, height, 0))]
    angle = np.linspace(np.pi, 0, 33)
    for index in range(bays):
        center = (index + 0.5) * bay
        pier_end = min(center + bay - radius, bays * bay)
        parts.append(box((center + radius, 0, -depth), (pier_end, height, 0)))
        curve = list(zip(center + radius * np.cos(angle), spring + radius * np.sin(angle), strict=True))
        for (x0, y0), (x1, y1) in zip(curve[:-1], curve[1:], strict=True):
            outline = [(x0, y0), (x1, y1), (x1, height), (x0, height)]
            front, back = ([(x, y, z) for x, y in outline] for z in (0, -depth))
            parts += [quad(*front), quad(*back[::-1])]
            parts += [quad(back[0], back[1], front[1], front[0]), quad(front[3], front[2], back[2], back[3])]
    return join(parts)


def plinth(radius: float, height: float) -> Shape:
    bevel = 0.02
    rim = arc(radius - bevel, height - bevel, bevel, 0, 90, 3)
    return lathe([(radius, 0, 0), *rim, (0, height, np.pi / 2)], 64)


def trefoil() -> Shape:
    angle = np.linspace(0, 2 * np.pi, 168, endpoint=False)
    x, y = np.sin(angle) + 2 * np.sin(2 * angle), 2 * np.cos(2 * angle) - np.cos(angle)
    return tube(np.stack([x, y, -1.1 * np.sin(3 * angle)], axis=-1), 0.62, 18)


def add_courtyard(scene: Document) -> None:
    scene.place(box((-9, -0.3, -9), (9, 0, 8)), CREAM)
    scene.place(arcade(5, 2.1, 0.75, 1.75, 3.6, 0.45), CORAL, (-4.2, 0, -2.4))
    scene.place(box((-4.5, 0, -7), (-4.2, 3.6, 3)), SAFFRON)
    scene.place(box((-4.2, 0, -6.3), (7, 1.3, -6)), TEAL)
    steps = [box((-4.2, 0, -2.4), (-2.0 - 0.3 * i, 0.17 * (i + 1), -1.2 - 0.001 * i)) for i in range(7)]
    scene.place(join(steps), CREAM)
    # Out of view: rafters that stripe the arcade, and an awning that shades the still life.
    scene.place(join([box((x, 3.6, -2.85), (x + 0.3, 3.7, -0.2)) for x in np.arange(-3.3, 6.2, 0.7)]), CREAM)
    scene.place(box((3.5, 7, 3.1), (8.3, 7.1, 8.1)), CREAM)
    # Behind the camera, a sunlit wall throws soft light back.
    scene.place(box((-4.5, 0, 3), (-4.2, 5, 8)), CREAM)


def add_still_life(scene: Document) -> None:
    ball = scene.geometry(sphere(56))
    lacquer = surface("Lacquer", (0.55, 0.01, 0.015), 0.5, clearcoat={"clearcoatFactor": 1})
    scene.place(plinth(1.9, 0.1), CHALK, (0.4, 0, 0.3))
    scene.place(plinth(0.55, 0.6), TEAL, (0.55, 0, -0.3))
    scene.place(trefoil(), surface("Gold", (1, 0.74, 0.32), 0.22, 1), (0.55, 1.12, -0.3), 0.18, 15)
    scene.place(ball, glass("Glass", (0.9, 0.98, 0.97)), (-0.5, 0.571, 0.75), 0.47)
    scene.place(ball, lacquer, (1.5, 0.46, 0.6), 0.36)
    scene.place(ball, surface("Steel", (0.9, 0.9, 0.92), 0.05, 1), (0.65, 0.33, 1.25), 0.23)
    scene.place(ball, emitter("Lamp", (9, 5, 1.8)), (0.05, 0.21, 1.6), 0.11)


def showcase() -> Document:
    scene = Document()
    scene.camera((1.3, 1.05, 6.2), (0.15, 1.0, 0), 29)
    add_courtyard(scene)
    add_still_life(scene)
    return scene

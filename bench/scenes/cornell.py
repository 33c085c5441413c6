"""A Cornell box, two metres wide and exactly Lambertian."""

from bench.scenes.gltf import Document, emitter, matte
from bench.scenes.shapes import box, quad

WHITE = matte("White", (0.73, 0.71, 0.68))


def empty_room() -> Document:
    """Five walls and the camera, which looks in through the missing sixth."""
    scene = Document()
    scene.camera((0, 1, 3.9), (0, 1, 0), 38)
    scene.place(quad((-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)), WHITE)
    scene.place(quad((-1, 2, -1), (1, 2, -1), (1, 2, 1), (-1, 2, 1)), WHITE)
    scene.place(quad((-1, 0, -1), (1, 0, -1), (1, 2, -1), (-1, 2, -1)), WHITE)
    scene.place(quad((-1, 0, 1), (-1, 0, -1), (-1, 2, -1), (-1, 2, 1)), matte("Red", (0.63, 0.06, 0.05)))
    scene.place(quad((1, 0, -1), (1, 0, 1), (1, 2, 1), (1, 2, -1)), matte("Green", (0.14, 0.45, 0.09)))
    return scene


def add_lamp(scene: Document, half_width: float, radiance: tuple[float, float, float]) -> None:
    corners = [(x * half_width, 1.99, z * half_width) for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    scene.place(quad(*corners), emitter("Lamp", radiance))


def add_blocks(scene: Document) -> None:
    scene.place(box((-0.3, -0.01, -0.3), (0.3, 1.2, 0.3)), WHITE, (-0.33, 0, -0.29), turn=18)
    scene.place(box((-0.3, -0.01, -0.3), (0.3, 0.6, 0.3)), WHITE, (0.33, 0, 0.37), turn=-17)


def cornell_box() -> Document:
    scene = empty_room()
    add_lamp(scene, 0.24, (18, 14, 8))
    add_blocks(scene)
    return scene

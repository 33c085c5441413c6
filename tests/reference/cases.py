"""Small scenes that pinhole and Mitsuba 3 both render, one for each material and kind of light."""

import math
from pathlib import Path

from bench.scenes import cornell
from bench.scenes.gltf import Document, glass, matte, surface
from bench.scenes.shapes import Shape, quad, sphere

FOLDER = Path(__file__).resolve().parent
SIDE, BLOCK, BOUNCES = 32, 4, 8
RUN_SAMPLES = 256  # the references hold the variance of a render with this many


def ball_in_room(material):
    scene = cornell.empty_room()
    cornell.add_lamp(scene, 0.6, (4, 3.5, 3))
    # Flat shaded, since each renderer treats bent normals in its own way.
    ball = sphere(24)
    scene.place(Shape(ball.positions, ball.triangles), material, (0, 0.75, 0.2), 0.7)
    return scene


def yard(light=None):
    scene = Document()
    scene.camera((1.5, 3, 3.5), (0, 0.3, 0), 35)
    scene.place(quad((-4, 0, 4), (4, 0, 4), (4, 0, -4), (-4, 0, -4)), matte("Floor", (0.7, 0.5, 0.3)))
    cornell.add_blocks(scene)
    if light:
        scene.light({"color": [1, 0.8, 0.6], "intensity": 5} | light, (-1.2, 2.5, 1.5), (0, 0, 0))
    return scene


# Narrow, since the two renderers fade a spot's edge by different curves.
CONE = {"innerConeAngle": math.radians(24.8), "outerConeAngle": math.radians(25.2)}

# The scene and the value of --env.
CASES = {
    "diffuse": (cornell.cornell_box(), "none"),
    "glass": (ball_in_room(glass("Glass")), "none"),
    "metal": (ball_in_room(surface("Copper", (0.95, 0.6, 0.4), 0.2, 1)), "none"),
    "point": (yard({"type": "point"}), "none"),
    "spot": (yard({"type": "spot", "spot": CONE}), "none"),
    "directional": (yard({"type": "directional"}), "none"),
    "uniform": (yard(), "0.6,0.8,1"),
    "map": (yard(), str(FOLDER / "glow.hdr")),
}

"""The scene of the window tests: coloured cards that face the camera. All its forms use the same kernels."""

import numpy as np

from scenes import Gltf, lambertian

RED, GREEN, BLUE = 0, 1, 2
FLAGS = ["--env", "0.8,0.8,0.8", "--spp", 2, "--bounces", 2, "--exposure", 0, "--denoise", "off"]


def paint(channel):
    return lambertian([0.8 if i == channel else 0.02 for i in range(3)], name=f"paint {channel}")


def cards(left=RED, right=BLUE):
    """One card at x = -0.6 and z = 0, and one at x = 0.6 and z = -1, seen from z = 6."""
    scene = Gltf()
    scene.quad((-0.6, 0, 0), (0.5, 0, 0), (0, 0.5, 0), paint(left))
    scene.quad((0.6, 0, -1), (0.5, 0, 0), (0, 0.5, 0), paint(right))
    scene.camera((0, 0, 6), fov=40)
    return scene


def mask(pixels, channel):
    others = np.delete(pixels[..., :3], channel, axis=2).max(axis=2)
    return (pixels[..., channel] > 2 * others) & (pixels[..., channel] > 60)


def area(pixels, channel):
    return int(mask(pixels, channel).sum())


def centre(pixels, channel):
    """(x, y) of the card of this colour."""
    rows, columns = np.nonzero(mask(pixels, channel))
    assert len(rows), "the card is not in view"
    return np.array([np.median(columns), np.median(rows)])


def showing(channel):
    return lambda pixels: area(pixels, channel) > 300


def open_cards(launch, folder, *more, scene=None, size="320x240", **keywords):
    """A window on cards.gltf. At the usual size the panel starts hidden."""
    (scene or cards()).write(folder / "cards.gltf")
    window = launch("cards.gltf", "--size", size, *FLAGS, *more, **keywords)
    window.settled()
    return window

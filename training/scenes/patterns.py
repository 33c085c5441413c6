"""Square patterns with values from 0 to 1, for textures and skies."""

import string

import numpy as np
from bench.scenes.shapes import Array
from PIL import Image, ImageDraw

from training.scenes.chance import Chance


def noise(chance: Chance, side: int, slope: float | None = None, stretch: float = 1) -> Array:
    """Tiling noise of unit variance, whose spectrum falls with this power of the frequency."""
    frequency = (
        np.hypot(np.fft.fftfreq(side)[:, None] * stretch, np.fft.rfftfreq(side)) + chance.spread(1, 12) / side
    )
    spectrum = np.fft.rfft2(chance.normal(side, side)) / frequency ** (
        chance.between(0.5, 2.2) if slope is None else slope
    )
    field = np.fft.irfft2(spectrum)
    return np.asarray((field - field.mean()) / field.std())


def coordinates(side: int) -> tuple[Array, Array]:
    x, y = np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2)
    return x, y


def clouds(chance: Chance, side: int) -> Array:
    return np.asarray(
        0.5 + 0.5 * np.tanh(noise(chance, side) * chance.spread(0.4, 4) + chance.between(-1, 1))
    )


def grain(chance: Chance, side: int) -> Array:
    """Wood, brushed metal or marble."""
    stretch = chance.spread(1, 30)
    rings = coordinates(side)[0] * chance.integer(0, 16) + chance.spread(0.1, 1.5) * noise(
        chance, side, 2.4, stretch
    )
    return np.asarray(
        0.7 * (rings % 1) ** chance.spread(0.3, 4) + 0.15 + 0.1 * noise(chance, side, 0.7, stretch)
    )


def tiles(chance: Chance, side: int) -> Array:
    """Bricks, planks or tiles, each of its own shade, with joints."""
    x, y = coordinates(side)
    across, down = chance.integer(1, 8), chance.integer(2, 16)
    rough = chance.weighted({0.0: 1, 0.003: 1}) * noise(chance, side, 1.5)
    y = (y + rough) * down
    x = (x + rough.T) * across + np.floor(y) * chance.among([0, 0.5, 0.37])
    edge = np.minimum(np.minimum(x % 1, -x % 1) / across, np.minimum(y % 1, -y % 1) / down)
    shades = (
        1
        - chance.between(0, 0.7) * chance.uniform(down, across)[y.astype(int) % down, x.astype(int) % across]
    )
    face = shades * (1 - chance.between(0, 0.6) * chance.among([clouds, grain])(chance, side).T)
    return np.asarray(face * np.clip(edge / chance.spread(0.002, 0.015), 0, 1))


def weave(chance: Chance, side: int) -> Array:
    """Stripes, checks, dots or cloth."""
    x, y = (np.sin(2 * np.pi * round(chance.spread(1, 24)) * axis) for axis in coordinates(side))
    wave = chance.among([x, x * y, x + y, x * x.T, x + x.T, np.maximum(x, x.T)]) + chance.between(
        -0.7, 0.7
    ) * chance.happens(0.5)
    return np.asarray(0.5 + 0.5 * np.tanh(wave * chance.spread(1, 40)))


def cells(chance: Chance, side: int) -> Array:
    """Cobbles, cracks, scales or leather: Voronoi cells."""
    seeds, points = chance.uniform(round(chance.spread(8, 60)), 2), np.dstack(coordinates(side // 2))
    points = points + chance.between(0, 0.015) * np.dstack([noise(chance, side // 2, 2) for _ in range(2)])
    distances = np.linalg.norm((points[:, :, None] - seeds + 0.5) % 1 - 0.5, axis=-1)
    nearest = np.partition(distances, 1, -1)
    shades = 1 - chance.between(0, 0.8) * chance.uniform(len(seeds))[distances.argmin(-1)]
    return np.tile(shades * np.tanh((nearest[..., 1] - nearest[..., 0]) / chance.spread(0.005, 0.1)), (2, 2))


def ornament(chance: Chance, side: int) -> Array:
    """Carpets, friezes or damask: a mirrored motif."""
    field = noise(chance, side // 2, chance.between(1.6, 3))
    motif = 0.5 + 0.5 * np.tanh(np.sin(field * chance.spread(1, 5)) * chance.spread(1, 8))
    return np.pad(motif, (0, side // 2), "symmetric")


def collage(chance: Chance, side: int) -> Array:
    """Overlapping shapes of all sizes, and lettering: in colour, and with the statistics of photographs."""
    picture = Image.new("RGB", (2 * side, 2 * side), "white")
    pen = ImageDraw.Draw(picture)
    palette = [tuple(int(255 * c**0.45) for c in chance.color()) for _ in range(chance.integer(2, 12))]
    count, kinds = round(chance.spread(20, 900)), [chance.integer(0, 4) for _ in range(2)]
    sizes = np.sort(2 * side * 0.012 / (chance.uniform(count) + 0.001) ** 0.55)[::-1]
    for size, centre, corners in zip(
        sizes, 2 * side * chance.uniform(count, 2), chance.normal(count, 8), strict=True
    ):
        kind, color = chance.among(kinds), chance.among(palette)
        extent = size * (0.3 + abs(corners[:2]))
        points = [tuple(centre + size * corner) for corner in corners.reshape(4, 2)]
        if kind < 2:
            (pen.ellipse if kind else pen.rectangle)([*(centre - extent), *(centre + extent)], color)
        elif kind == 2:
            pen.polygon(points, color)
        elif kind == 3:
            pen.line(points, color, int(size / 8) + 1)
        else:
            pen.text(
                tuple(centre), "".join(chance.among(list(string.ascii_letters)) for _ in range(9)), color
            )
    shading = 1 - chance.between(0, 0.6) * clouds(chance, side)[..., None]
    return np.asarray((np.asarray(picture.reduce(2)) / 255) ** 2.2 * shading)


def pattern(chance: Chance, side: int) -> Array:
    kind = chance.weighted({clouds: 3, grain: 3, tiles: 3, weave: 1.5, cells: 1, ornament: 1, collage: 1})
    values = kind(chance, side)
    values = values.mean(-1) if values.ndim == 3 else values
    if chance.happens(0.5):
        values = values + chance.spread(0.02, 0.2) * noise(chance, side, chance.between(0.2, 1.3))
    return np.clip(values, 0, 1)


def weathered(chance: Chance, color: Array) -> Array:
    """Colours with the stains and the grain of a photographed surface."""
    side = len(color)
    stains = chance.spread(0.05, 0.6) * noise(
        chance, side, chance.between(0.8, 1.6), chance.weighted({1: 3, 6: 1})
    )
    hues = chance.spread(0.02, 0.25) * noise(chance, side, 1.5)[..., None] * chance.normal(3)
    return np.asarray(np.clip(color * np.exp(stains[..., None] + hues), 0, 0.95))


def leaf(chance: Chance, side: int) -> Array:
    """The coverage of a leaf or a frond."""
    x, y = coordinates(side)
    outline = (
        0.45 * np.sin(np.pi * y) ** 0.8 * (1 - chance.between(0, 0.9) * abs(np.sin(y * chance.spread(5, 50))))
    )
    return np.asarray(np.clip((outline - abs(x - 0.5)) * 40, 0, 1))

"""Meshes with normals, and with texture coordinates in metres."""

import numpy as np
from bench.scenes import shapes
from bench.scenes.shapes import Array, Shape, unit
from numpy.typing import ArrayLike

from training.scenes import patterns
from training.scenes.chance import Chance


def rotation(axis: ArrayLike, angle: float) -> Array:
    cross = np.cross(np.eye(3), unit(axis))
    return np.asarray(np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross)


def moved(shape: Shape, shift: ArrayLike, turn: Array | None = None) -> Shape:
    assert shape.normals is not None
    turn = np.eye(3) if turn is None else turn
    return Shape(
        shape.positions @ turn.T + np.asarray(shift), shape.triangles, shape.normals @ turn.T, shape.uvs
    )


def sheet(points: Array, normals: Array | None = None) -> Shape:
    """As shapes.grid."""
    up, right = np.gradient(points, axis=(0, 1))
    shape = shapes.grid(points, unit(np.cross(right, up) + 1e-14) if normals is None else normals)
    u, v = (np.linalg.norm(steps, axis=-1).max(axis).cumsum() for axis, steps in enumerate((right, up)))
    shape.uvs = np.stack(np.meshgrid(u, v), -1).reshape(-1, 2)
    return shape


def projected(shape: Shape, normals: Array) -> Shape:
    """Textured from the nearest of the three axes."""
    axes = np.array([[2, 1], [0, 2], [0, 1]])[abs(normals).argmax(1)]
    return Shape(shape.positions, shape.triangles, normals, np.take_along_axis(shape.positions, axes, 1))


UNIT_CUBE = shapes.box((0, 0, 0), (1, 1, 1))
CUBE_NORMALS = np.repeat(np.repeat(np.eye(3), 2, 0) * np.tile([-1, 1], 3)[:, None], 4, 0)


def cuboid(low: ArrayLike, high: ArrayLike) -> Shape:
    positions = np.minimum(low, high) + UNIT_CUBE.positions * abs(np.subtract(high, low))
    return projected(Shape(positions, UNIT_CUBE.triangles), CUBE_NORMALS)


def rounded(low: ArrayLike, high: ArrayLike, roundness: float) -> Shape:
    """A cuboid whose edges have this share of the largest possible radius."""
    half = abs(np.subtract(high, low)) / 2
    radius, quarter = roundness * half.min(), np.linspace(1e-3, np.pi / 2 - 1e-3, 4)
    around = np.concatenate([quarter + turn * np.pi / 2 for turn in range(4)] + [quarter[:1]])
    latitude = np.concatenate([[-np.pi / 2], quarter - np.pi / 2, quarter, [np.pi / 2]])[:, None]
    normals = np.stack(
        np.broadcast_arrays(
            np.cos(latitude) * np.sin(around), np.sin(latitude), np.cos(latitude) * np.cos(around)
        ),
        -1,
    )
    points = np.add(low, high) / 2 + np.sign(normals.round(9)) * (half - radius) + radius * normals
    return projected(shapes.grid(points), normals.reshape(-1, 3))


def turned(radii: ArrayLike, heights: ArrayLike, segments: int = 20, flutes: float = 0) -> Shape:
    """A surface of revolution about Y, from the bottom up."""
    angle = np.linspace(0, 2 * np.pi, segments + 1)
    radius = np.asarray(radii)[:, None] * (1 + flutes * np.cos(angle * (segments // 4)))
    return sheet(
        np.stack(
            np.broadcast_arrays(radius * np.sin(angle), np.asarray(heights)[:, None], radius * np.cos(angle)),
            -1,
        )
    )


def vessel(chance: Chance, radius: float, height: float, hollow: bool) -> Shape:
    """A vase, a bottle, a bowl or a baluster, closed so that it can be of glass."""
    heights = np.linspace(0, 1, 18)
    waves = sum(
        chance.between(0, 0.5) / k**0.7 * np.sin(k * np.pi * heights + chance.between(0, 7))
        for k in (1, 2, 3, 7)
    )
    radii = radius * np.exp(waves - np.max(waves))
    inner, inner_heights = (
        (0.92 * radii[:0:-2], heights[:0:-2]) if hollow else (0.95 * radii[-1:], heights[-1:])
    )
    profile = np.concatenate([[0, 0.95 * radii[0]], radii, inner, [0]])
    levels = np.concatenate([[0, 0], heights, inner_heights, inner_heights[-1:]]) * height
    return turned(profile, levels, *chance.weighted({(24, 0.0): 4, (48, 0.04): 1}))


def blob(chance: Chance, radii: ArrayLike, lumpiness: float) -> Shape:
    """About the origin."""
    rows = 40 if lumpiness > 0.05 else 14
    ways = shapes.sphere(2 * rows).positions.reshape(rows + 1, -1, 3)
    waves = chance.normal(3, 12) * np.geomspace(1, chance.spread(2, 14), 12)
    swell = np.sin(ways @ waves + 7 * chance.uniform(12)) @ (
        1 / np.maximum(np.linalg.norm(waves, axis=0), 1) ** 0.7
    )
    return sheet(ways * np.exp(lumpiness * swell)[..., None] * np.asarray(radii))


def pipe(path: ArrayLike, radius: ArrayLike, segments: int = 6) -> Shape:
    points = np.asarray(path, float)
    tangent = unit(np.gradient(points, axis=0))
    side = unit(np.cross(tangent, (0.31, 0.13, 0.94)))
    angle = np.linspace(0, 2 * np.pi, segments + 1)[:, None]
    normals = side[:, None] * np.cos(angle) + np.cross(tangent, side)[:, None] * np.sin(angle)
    return sheet(points[:, None] + np.reshape(radius, (-1, 1, 1)) * normals, normals)


def knot(chance: Chance, size: float) -> Shape:
    """A tangle of wire or hose about the origin."""
    angle = np.linspace(0, 2 * np.pi, 120)[:, None]
    path = sum(
        np.sin(chance.integer(1, 7) * angle + 7 * chance.uniform(3)) * chance.between(0.2, 0.5)
        for _ in range(3)
    )
    return pipe(size * np.asarray(path) / 1.5, size * chance.spread(0.004, 0.15), 8)


def drape(chance: Chance, width: float, height: float, depth: float) -> Shape:
    """Folded cloth in the plane Z = 0, from the origin to the right and up."""
    x, y = np.meshgrid(np.linspace(0, 1, 72), np.linspace(0, 1, 36))
    sway = chance.spread(0.5, 12)
    folds = sum(
        np.sin(k * x + sway * chance.normal(1) * y + np.sin(5 * y + k)) * (8 / k) ** 0.5
        for k in chance.uniform(4) * 55 + 6
    )
    return sheet(np.stack([x * width, y * height, depth * np.asarray(folds)], -1))


def curtain(chance: Chance, width: float, height: float) -> Shape:
    """As a drape, but hanging: gathered at the top, in deep folds that may overlap."""
    x, y = np.meshgrid(np.linspace(0, 1, 160), np.linspace(0, 1, 24))
    folds, wander = chance.between(4, 16), np.sin(9 * x + 7 * chance.uniform(1) + y * chance.between(0, 4))
    phase = 2 * np.pi * folds * x + chance.between(0.5, 3) * wander + np.sin(23 * x + 2 * y)
    depth = width / folds * chance.between(0.15, 0.5) * (1 - chance.between(0, 0.8) * y**2)
    across = width * x + chance.between(0, 0.6) * depth * np.sin(2 * phase)
    return sheet(np.stack([across, height * y + 0.2 * depth * np.cos(phase), depth * np.sin(phase)], -1))


def cushion(chance: Chance, low: ArrayLike, high: ArrayLike) -> Shape:
    """A stuffed cuboid, with creases or buttons."""
    half, ways = abs(np.subtract(high, low)) / 2, shapes.sphere(72).positions.reshape(37, -1, 3)
    points = half * ways / np.linalg.norm(ways, chance.between(3, 8), -1, keepdims=True)
    if chance.happens(0.3):
        dents = np.cos(points * chance.between(25, 50)).prod(-1) ** 2
    else:
        waves = chance.normal(3, 6) * chance.spread(6, 25)
        dents = (1 - abs(np.sin(points @ waves + np.sin(points @ waves[:, ::-1]))) ** 0.6).mean(-1)
    return sheet(np.add(low, high) / 2 + points - ways * (chance.between(0.01, 0.04) * dents)[..., None])


def moulding(chance: Chance, length: float, height: float, depth: float) -> Shape:
    """A profile of steps, beads and coves that runs along X, stands on Y = 0 and juts out from Z = 0."""
    count, angle = chance.integer(2, 5), np.linspace(0, np.pi / 2, 4)[:, None]
    corners = np.stack([np.sort(chance.uniform(count + 1)), chance.uniform(count + 1)], -1)
    corners[0, 0], corners[-1, 0] = 0, 1
    curves = [np.hstack([np.sin(angle), 1 - np.cos(angle)]), np.hstack([1 - np.cos(angle), np.sin(angle)])]
    pieces = [
        start + (end - start) * chance.among(curves) for start, end in zip(corners, corners[1:], strict=False)
    ]
    pieces = [np.array([(0, 0), corners[0]]), *pieces, np.array([corners[-1], (1, 0)])]
    ends = np.array([-length / 2, length / 2])
    strips = [
        np.dstack(np.broadcast_arrays(ends, height * piece[:, :1], depth * piece[:, 1:])) for piece in pieces
    ]
    return shapes.join([sheet(strip) for strip in strips])


def relief(chance: Chance, width: float, height: float) -> Shape:
    """Carving or rough masonry in the plane Z = 0, centred on X = 0."""
    heights = chance.among([patterns.ornament, patterns.ornament, patterns.cells, patterns.tiles])(chance, 96)
    x, y = patterns.coordinates(96)
    return sheet(
        np.dstack([(x - 0.5) * width, y * height, heights * min(width, height) * chance.spread(0.01, 0.08)])
    )


def cards(centres: Array, along: Array, across: Array) -> Shape:
    """Rectangles, each with the whole of a texture."""
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)
    points = centres[:, None] + (uvs[:, :1] - 0.5) * across[:, None] + (uvs[:, 1:] - 0.5) * along[:, None]
    triangles = (4 * np.arange(len(centres))[:, None] + [0, 1, 2, 0, 2, 3]).reshape(-1, 3)
    return Shape(
        points.reshape(-1, 3),
        triangles,
        np.repeat(unit(np.cross(across, along)), 4, 0),
        np.tile(uvs, (len(centres), 1)),
    )

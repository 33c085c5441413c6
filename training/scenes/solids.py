"""Meshes with normals, and with texture coordinates in metres."""

import numpy as np
from bench.scenes import shapes
from bench.scenes.shapes import Array, Shape, unit
from numpy.typing import ArrayLike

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

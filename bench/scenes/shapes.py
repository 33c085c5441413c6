"""Triangle meshes of simple solids. Fronts are counter-clockwise and +Y is up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


@dataclass
class Shape:
    positions: Array
    triangles: Array
    normals: Array | None = None  # flat shaded without
    uvs: Array | None = None


def unit(vectors: ArrayLike) -> Array:
    array = np.asarray(vectors, dtype=float)
    return np.asarray(array / np.linalg.norm(array, axis=-1, keepdims=True))


def join(shapes: Sequence[Shape]) -> Shape:
    """As one shape, which has normals and texture coordinates if all have them."""
    starts = np.cumsum([0] + [len(shape.positions) for shape in shapes[:-1]])
    triangles = [shape.triangles + start for shape, start in zip(shapes, starts, strict=True)]
    normals = [shape.normals for shape in shapes if shape.normals is not None]
    uvs = [shape.uvs for shape in shapes if shape.uvs is not None]
    optional = [np.concatenate(arrays) if len(arrays) == len(shapes) else None for arrays in (normals, uvs)]
    return Shape(np.concatenate([shape.positions for shape in shapes]), np.concatenate(triangles), *optional)


def quad(*corners: ArrayLike) -> Shape:
    return Shape(np.array(corners, dtype=float), np.array([[0, 1, 2], [0, 2, 3]]))


def grid(points: Array, normals: Array | None = None) -> Shape:
    """A sheet through points[row, column]. From its front, rows run up and columns to the right."""
    rows, columns = points.shape[:2]
    corners = np.arange(rows * columns, dtype=np.uint32).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    offsets = np.array([0, 1, columns + 1, 0, columns + 1, columns], dtype=np.uint32)
    flat_normals = None if normals is None else normals.reshape(-1, 3)
    return Shape(points.reshape(-1, 3), (corners + offsets).reshape(-1, 3), flat_normals)


def box(low: Sequence[float], high: Sequence[float]) -> Shape:
    corners = [[(low, high)[index >> axis & 1][axis] for axis in range(3)] for index in range(8)]
    faces = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]
    return join([quad(*(corners[index] for index in face)) for face in faces])


def lathe(profile: ArrayLike, segments: int) -> Shape:
    """Turns rows of (radius, height, latitude of the normal), from the bottom up, about Y."""
    radius, height, latitude = np.asarray(profile, dtype=float).T[..., None, None]
    angle = np.arange(segments + 1) % segments * (2 * np.pi / segments)
    outward = np.stack([np.sin(angle), np.zeros_like(angle), np.cos(angle)], axis=-1)
    up = np.array([0, 1, 0])
    return grid(outward * radius + up * height, outward * np.cos(latitude) + up * np.sin(latitude))


def arc(radius: float, height: float, size: float, first: float, last: float, steps: int) -> Array:
    """Part of a lathe's profile: a circle of radius `size` between two latitudes in degrees."""
    latitude = np.radians(np.linspace(first, last, steps + 1))
    across = np.round(np.cos(latitude), 12)
    return np.stack([radius + size * across, height + size * np.sin(latitude), latitude], axis=-1)


def sphere(segments: int) -> Shape:
    return lathe(arc(0, 0, 1, -90, 90, segments // 2), segments)


def tube(path: Array, radius: float, segments: int) -> Shape:
    """Around a closed path that never runs along Z."""
    tangent = unit(np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0))
    side = unit(np.cross(tangent, [0, 0, 1]))
    angle = (np.arange(segments + 1) % segments * (2 * np.pi / segments))[:, None]
    normals = side[:, None] * np.cos(angle) + np.cross(tangent, side)[:, None] * np.sin(angle)
    closed = np.arange(len(path) + 1) % len(path)
    return grid((path[:, None] + radius * normals)[closed], normals[closed])

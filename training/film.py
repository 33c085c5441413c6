"""From a film's passes to the arrays that the model reads, as kernels/denoise/neural_film.cl has them."""

import numpy as np
from bench.scenes.shapes import Array

from training.renderer import Layers

LUMINANCE = (0.2126, 0.7152, 0.0722)

# The channels of `planes`.
DIRECT, INDIRECT, ALBEDO, NORMAL = (slice(first, first + 3) for first in range(0, 12, 3))
SURFACE, NOISE, INDIRECT_NOISE, TRANSPARENCY = slice(12, 16), slice(16, 17), slice(17, 18), slice(18, 19)
BOUNCE, CLOSENESS = slice(19, 22), slice(22, 23)
PLANES = 23

CELL_HEIGHT, CELL_WIDTH, BINS = 32, 4, 256


def luminance(color: Array) -> Array:
    return np.asarray(color[..., :3] @ np.array(LUMINANCE, np.float32))[..., None]


def brightness(color: Array) -> float:
    """As kernels/denoise/neural_brightness.cl measures it."""
    cells = luminance(color)[..., 0].astype(float)
    for axis, side in enumerate((CELL_HEIGHT, CELL_WIDTH)):
        starts = np.arange(0, cells.shape[axis], side)
        counts = np.diff(starts, append=cells.shape[axis])
        cells = np.add.reduceat(cells, starts, axis) / np.expand_dims(counts, 1 - axis)
    places = np.clip(2 * np.log2(cells[cells > 0]) + BINS / 2, 0, BINS - 2)
    if not places.size:
        return 1e-18
    bins, upper = places.astype(int), places % 1
    histogram = np.bincount(bins, 1 - upper, BINS) + np.bincount(bins + 1, upper, BINS)
    roots = 2 ** ((np.arange(BINS) - BINS / 2) / 4)
    most = 32**0.5 * roots[np.searchsorted(histogram.cumsum(), 7 / 8 * places.size - 1e-6)]
    return float(histogram @ np.minimum(roots, most) / places.size) ** 2


def relative_noise(mean: Array, squares: Array, samples: Array) -> Array:
    """The standard error of a mean, over that mean; or -1 where it is not known."""
    squared = luminance(mean) ** 2
    known = (samples > 1) & (squares > 0) & (squared > 0)
    with np.errstate(all="ignore"):
        return np.where(known, np.sqrt(np.clip((squares / squared - 1) / (samples - 1), 0, 1)), -1)


def planes(film: Layers, unit: float) -> Array:
    """With radiance divided by `unit`, and directions in the picture's axes: right, down and forward."""
    axes = film["lens"][3:12].reshape(3, 3).T * np.array([1, -1, 1], np.float32)
    color, samples = film["color"][..., :3].clip(0), film["statistics"][..., :1]
    indirect = np.clip(film["indirect"][..., :3], 0, color)
    parts = [
        (color - indirect) / unit,
        indirect / unit,
        film["albedo"].clip(0, 1),
        film["normal"] @ axes,
        film["surface"].clip(0, 1),
        relative_noise(color, film["statistics"][..., 1:], samples),
        relative_noise(indirect, film["indirect"][..., 3:], samples),
        1 - film["color"][..., 3:],
        (film["bounce"][..., :3] / np.maximum(luminance(indirect), 1e-30)).clip(-1, 1) @ axes,
        film["bounce"][..., 3:].clip(0, 1),
    ]
    return np.concatenate(parts, axis=-1, dtype=np.float32)


def followed_hits(film: Layers) -> tuple[Array, Array]:
    """The depth and the motion of each pixel, or of a neighbour that is clearly nearer."""
    followed = np.dstack([film["seen_depth"], film["motion"]])
    padded, own = np.pad(followed, ((1, 1), (1, 1), (0, 0)), "edge"), film["seen_depth"]
    nearest = np.where(own != 0, own - np.float32(0.05) * abs(own), np.inf)
    for y, x in np.ndindex(3, 3):
        other = padded[y : y + own.shape[0], x : x + own.shape[1]]
        nearer = (other[..., :1] != 0) & (other[..., :1] < nearest)
        followed, nearest = np.where(nearer, other, followed), np.where(nearer, other[..., :1], nearest)
    return followed[..., :1].astype(float), followed[..., 1:]


def places_before(film: Layers, old_lens: Array) -> Array:
    """For each pixel: where it was in the film before, its depth there, and its depth now.

    A place behind the old camera lies outside the picture. Both cameras are perspective ones.
    """
    lens, (depth, motion) = film["lens"].astype(float), followed_hits(film)
    height, width = depth.shape[:2]
    size = np.array([width, height])
    pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
    plane = 2 * ((pixels + 0.5) / size - lens[18:20]) * lens[12:14] * (1, -1)
    ray = np.concatenate([plane, np.ones_like(depth)], axis=-1) @ lens[3:12].reshape(3, 3)
    offset = np.where(depth != 0, ray * depth + lens[:3] - old_lens[:3] + motion, ray)
    seen = offset @ old_lens[3:12].reshape(3, 3).T
    ahead = np.maximum(seen[..., 2:], 1e-30)
    old_plane = seen[..., :2] / ahead / old_lens[12:14] * (1, -1)
    place = np.clip((0.5 * old_plane + old_lens[18:20]) * size - 0.5, -2, size + 1)
    place = np.where(seen[..., 2:] > 0, place, -2)
    return np.concatenate([place, np.where(depth != 0, ahead, 0), depth], axis=-1, dtype=np.float32)

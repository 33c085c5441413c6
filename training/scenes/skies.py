"""Environment maps: skies with suns of all sizes, studios and cluttered surroundings."""

from pathlib import Path

import numpy as np
from bench.scenes.shapes import Array, unit

from training.scenes import patterns
from training.scenes.chance import Chance

HEIGHT = 256


def directions() -> Array:
    polar, azimuth = np.meshgrid(
        (np.arange(HEIGHT) + 0.5) / HEIGHT, (np.arange(2 * HEIGHT) + 0.5) / HEIGHT - 1, indexing="ij"
    )
    ring = np.sin(np.pi * polar)
    return np.stack(
        [ring * np.cos(np.pi * azimuth), np.cos(np.pi * polar), ring * np.sin(np.pi * azimuth)], -1
    )


def twice(square: Array) -> Array:
    return np.concatenate([square, square[:, ::-1]], 1).reshape(HEIGHT, 2 * HEIGHT, -1)


def lamp(ways: Array, mask: Array, irradiance: Array) -> Array:
    solid_angle = (mask * np.sqrt(1 - ways[..., 1] ** 2)).sum() * (np.pi / HEIGHT) ** 2
    return np.asarray(mask[..., None] * irradiance / max(solid_angle, 1e-9))


def daylight(chance: Chance, ways: Array, key: Array) -> Array:
    height = ways[..., 1:2]
    haze = np.exp(-abs(height) * chance.between(2, 8))
    sky = (1 - haze) * np.array([0.2, 0.35, 0.7]) ** chance.between(0.2, 1.4) + haze * chance.tint()
    sky = sky + chance.between(0, 1.5) * chance.happens(0.5) * twice(patterns.clouds(chance, HEIGHT))
    sky = np.where(height > 0, sky, sky * chance.color() if chance.happens(0.6) else sky * 0.5)
    cosine = ways @ key
    disc = cosine >= min(np.cos(np.radians(chance.spread(0.1, 3.5))), cosine.max())
    sun = chance.tint() * chance.spread(3, 70) * chance.happens(0.9)
    return np.asarray(sky + lamp(ways, disc, sun) + lamp(ways, 1 / (1.003 - cosine), 0.05 * sun))


def studio(chance: Chance, ways: Array, key: Array) -> Array:
    walls = (
        twice(patterns.collage(chance, HEIGHT))
        if chance.happens(0.6)
        else chance.color(0.3) * (1.2 + ways[..., 1:2])
    )
    radiance = walls * chance.spread(0.005, 1)
    for towards in [key, *(unit(chance.direction() + (0, 0.7, 0)) for _ in range(chance.integer(0, 5)))]:
        right = unit(np.cross(towards, (0.01, 1, 0)))
        reach = np.maximum(
            abs(ways @ right) / chance.spread(0.01, 0.5),
            abs(ways @ np.cross(right, towards)) / chance.spread(0.01, 0.5),
        )
        radiance = radiance + lamp(ways, reach < ways @ towards, chance.tint() * chance.spread(0.3, 6))
    return np.asarray(radiance)


def save_hdr(path: Path, radiance: Array) -> None:
    _, exponent = np.frexp(radiance.max(-1, keepdims=True) + 1e-20)
    texels = np.concatenate([np.ldexp(radiance, 8 - exponent), exponent + 128], -1).astype(np.uint8)
    path.write_bytes(
        f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {2 * HEIGHT}\n".encode() + texels.tobytes()
    )


def key_direction(chance: Chance) -> Array:
    """Towards the sun or a studio's first lamp: mostly -Z, where every room has its first window."""
    turn = 0.8 * chance.normal(1)[0] - np.pi / 2
    return unit([np.cos(turn), chance.spread(0.15, 2), np.sin(turn)])


def random_sky(chance: Chance, path: Path, outdoors: float, key: Array) -> str:
    """A value for --env. `outdoors` is the chance of daylight."""
    if chance.happens(0.14):
        return chance.among(["sky", "studio", "1,1,1", ",".join(map(str, chance.tint()))])
    save_hdr(path, (daylight if chance.happens(outdoors) else studio)(chance, directions(), key))
    return str(path)

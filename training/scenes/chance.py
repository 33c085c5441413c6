"""Random choices, in the words that the scenes need."""

import colorsys
from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from bench.scenes.shapes import Array, unit

Choice = TypeVar("Choice")


class Chance:
    def __init__(self, *seed: int) -> None:
        self.generator = np.random.default_rng(seed)

    def between(self, low: float, high: float) -> float:
        return float(self.generator.uniform(low, high))

    def spread(self, low: float, high: float) -> float:
        """Each octave is as likely."""
        return float(np.exp(self.between(np.log(low), np.log(high))))

    def integer(self, low: int, high: int) -> int:
        """Both ends included."""
        return int(self.generator.integers(low, high + 1))

    def happens(self, probability: float) -> bool:
        return self.between(0, 1) < probability

    def among(self, items: list[Choice]) -> Choice:
        return items[self.integer(0, len(items) - 1)]

    def weighted(self, weights: Mapping[Choice, float]) -> Choice:
        shares = np.array(list(weights.values()), float)
        return list(weights)[self.generator.choice(len(shares), p=shares / shares.sum())]

    def uniform(self, *shape: int) -> Array:
        return self.generator.random(shape)

    def normal(self, *shape: int) -> Array:
        return self.generator.standard_normal(shape)

    def direction(self) -> Array:
        return unit(self.normal(3))

    def color(self, darkest: float = 0.02) -> Array:
        """A linear reflectance. Most things are greyish or brownish, and some are vivid."""
        hue = self.between(0.02, 0.14) if self.happens(0.45) else self.between(0, 1)
        saturation = self.weighted({0.0: 2, self.between(0, 0.35): 3, self.between(0.3, 0.98): 4})
        return np.array(colorsys.hsv_to_rgb(hue, saturation, self.between(darkest**0.6, 0.97) ** (1 / 0.6)))

    def tint(self) -> Array:
        """A light's colour, whose largest part is 1."""
        color = (
            self.color(0.9)
            if self.happens(0.15)
            else np.exp(np.array([1, 0.2, -1]) * self.between(-0.25, 0.6))
        )
        return np.asarray(color / color.max())

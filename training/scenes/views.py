"""Cameras, still or moving. A view is narrow, like a crop of a picture of ordinary size."""

from dataclasses import dataclass

import numpy as np
from bench.scenes.shapes import Array

from training.scenes.chance import Chance
from training.scenes.stage import Set


@dataclass
class View:
    fixed: list[str]
    eyes: Array  # at the start and at the end
    targets: Array
    animated: bool
    side: int  # in pixels

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.eyes[0] - self.targets[0]))

    def flags(self, time: float) -> list[str]:
        """`time` runs from 0 to 1."""
        eye, target = (
            ",".join(map(str, start + time * (end - start))) for start, end in (self.eyes, self.targets)
        )
        return [*self.fixed, f"--eye={eye}", f"--target={target}", *[f"--at={time}"] * self.animated]


def random_view(chance: Chance, scene: Set, side: int, frames: int, zoom: float) -> View:
    """With a `zoom` below 1, it shows more than the scene suggests."""
    animated = frames > 1 and bool(scene.moving_sights)
    span = chance.spread(*scene.spans) / zoom
    target = chance.among(scene.moving_sights if animated and chance.happens(0.7) else scene.sights)
    target = target + 0.2 * span * chance.normal(3)
    places = [scene.eyes[0] + chance.uniform(3) * (scene.eyes[1] - scene.eyes[0]) for _ in range(2)]
    eye = max(places, key=lambda place: float(np.linalg.norm(place - target)))
    distance = float(np.linalg.norm(eye - target))
    flags = [*scene.flags, f"--fov={min(np.degrees(2 * np.arctan(span / 2 / distance)), 80)}", "--near=0"]
    if chance.happens(0.08):
        flags += [
            f"--aperture={span * chance.spread(0.01, 0.15)}",
            f"--focus={distance * chance.between(0.7, 1.2)}",
        ]
    travel = (frames - 1) * chance.spread(0.3, 10) * span / side  # at the target, for so many pixels a frame
    step, swing = chance.direction() * (1, 0.4, 1) * travel, chance.direction() * travel
    moves = {
        "fly": (step, step),
        "turn": (0 * step, swing),
        "orbit": (3 * step, 0 * step),
        "both": (2 * step, swing),
    }
    eye_move, target_move = moves[chance.weighted({"fly": 2, "turn": 1, "orbit": 3, "both": 4})]
    pace = 0 if chance.happens(0.3 if animated else 0.05) else 1
    end = np.clip(eye + pace * eye_move, *scene.eyes)
    return View(flags, np.array([eye, end]), np.array([target, target + pace * target_move]), animated, side)

"""Renders the data set: stills at many sample counts, and short clips in motion. A file is one view."""

import argparse
import math
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bench.pictures import displayed
from bench.scenes.shapes import Array

from training import film
from training.renderer import Layers, Part, Renderer
from training.scenes.chance import Chance
from training.scenes.layouts import random_set
from training.scenes.views import View, random_view

SIDE, CLIP_FRAMES = 192, 24
MARGIN = 32  # a still is this much larger than 2x2 crops, so that they meet the network's grid in every way
SCENES_PER_CLIP = 9
DONE = "done"  # the file that marks a complete folder

Example = dict[str, Array]


class Recipe(NamedTuple):
    counts: tuple[int, ...]  # each film's samples, or the most that it may be given
    target_samples: int  # for each of the target's two halves, in a view of usual noise

    def varied(self, chance: Chance) -> "Recipe":
        return self._replace(counts=tuple(math.ceil(most * chance.spread(0.37, 1)) for most in self.counts))


# Few samples need no fine target, so most views are cheap.
STILLS = {
    Recipe((1, 4, 14, 50), 40): 45,
    Recipe((2, 12, 80, 200), 100): 30,
    Recipe((6, 40, 130, 400), 200): 25,
}
CLIPS = {Recipe((1, 4), 28): 88, Recipe((1, 40), 48): 12}
VALIDATION_STILL = Recipe((1, 4, 16, 64, 256), 128)
VALIDATION_CLIP = Recipe((1, 4), 48)

# Guiding and photons change the noise. A GPU begins with them after some samples, and a CPU at once.
PLAIN = ("--guiding=off", "--caustics=off")
LEARNING = {PLAIN: 35, (): 40, ("--guiding=on",): 25}


def channels_first(picture: Array) -> Array:
    return np.ascontiguousarray(picture.transpose(2, 0, 1))


def halves(picture: Array) -> Array:
    return channels_first(np.minimum(picture, 6e4).astype(np.float16))


def exposure_unit(color: Array) -> float:
    """The radiance that is shown as 1/2. A lamp or the sun counts for little, since a view is only a crop."""
    grey = np.minimum(color[..., :3].mean(-1), 64 * film.brightness(color))
    return float(np.median(grey[grey > 0]) + grey[grey > 0].mean()) / 0.8 if grey.any() else 1


def example(inputs: list[Layers], targets: list[Array], unit: float) -> Example:
    return {
        "planes": np.stack([halves(film.planes(layers, unit)) for layers in inputs]),
        "depth": np.stack([channels_first(layers["depth"]) for layers in inputs]),
        "samples": np.array([layers["statistics"][0, 0, 0] for layers in inputs]),
        "brightness": np.array([film.brightness(layers["color"]) / unit for layers in inputs], np.float32),
        "targets": halves(np.dstack([part for t in targets for part in (t[..., :3] / unit, 1 - t[..., 3])])),
    }


class Worker:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.renderer = options, Renderer()

    def flags(self, view: View, time: float) -> list[object]:
        return [*view.flags(time), f"--device={self.options.device}"]

    def scaled(self, samples: float) -> int:
        return max(round(samples * float(self.options.effort)), 1)

    def films(self, view: View, time: float, seed: int, recipe: Recipe) -> tuple[list[Layers], list[Array]]:
        """The inputs, at the recipe's counts, and the two halves of their target.

        Each half is a render of its own, so that no noise is shared. A denoised target would be cheaper, but
        it teaches the network to blur at many samples and in long flights.
        """
        half = self.scaled(recipe.target_samples)
        orders = [(seed, self.scaled(count), Part.LAYERS) for count in recipe.counts]
        orders += [(seed + 1, half, Part.COLOR), (seed + 2, half, Part.COLOR)]
        *inputs, first, second = self.renderer.render(self.flags(view, time), (view.side,) * 2, orders)
        return inputs, [first["color"], second["color"]]

    def target_effort(self, view: View, chance: Chance) -> float:
        """Scales the targets' samples by the view's noise. It is 0 for a view that is black, blocked or
        too noisy to give a target, and for most that show little noise, shape and shadow."""
        probe, other = self.renderer.render(
            [*self.flags(view, 0), *PLAIN], (32, 32), [(0, 64, Part.LAYERS), (1, 64, Part.COLOR)]
        )
        depth, colors = probe["depth"], np.stack([probe["color"], other["color"]])[..., :3]
        blocked = np.mean((depth > 0) & (depth < 0.15 * view.distance)) > 0.4
        if np.mean(colors > 1e-8) < 0.08 or blocked:
            return 0
        shown = displayed(colors, 1 / exposure_unit(colors.mean(0)))
        noise = float(np.mean((shown[0] - shown[1]) ** 2 / 2) ** 0.5)
        shape = np.linalg.norm(np.diff(probe["normal"], axis=1), axis=-1).mean()
        lighting = colors / (probe["albedo"] + 0.03)
        steps = np.diff(displayed(lighting, 1 / exposure_unit(lighting.mean(0))), axis=2)
        flat = (depth[:, 1:] > 0) & (abs(np.diff(depth, axis=1)) < 0.05 * depth[:, 1:])
        shading = np.mean(steps.prod(0) * flat) / 0.1**2  # the noises cancel in the product
        interest = np.mean(depth > 0) * (2 * noise + min(shape / 2, 0.12) + shading)
        if noise > 0.21 or not chance.happens(interest):
            return 0
        return min(max(noise / 0.08, 0.7), 1.5)

    def still(self, view: View, chance: Chance, recipe: Recipe) -> Example:
        view.fixed += chance.weighted(LEARNING)
        inputs, targets = self.films(view, 0, chance.integer(0, 2**30), recipe)
        return example(inputs, targets, exposure_unit(np.mean(targets, 0)))

    def clip(self, view: View, chance: Chance, recipe: Recipe) -> Example:
        view.fixed += PLAIN  # each frame would learn again
        frames: list[Example] = []
        for frame in range(CLIP_FRAMES):
            inputs, targets = self.films(view, frame / (CLIP_FRAMES - 1), chance.integer(0, 2**30), recipe)
            if not frames:
                unit, lens = exposure_unit(np.mean(targets, 0)), inputs[0]["lens"]
            places = channels_first(film.places_before(inputs[0], lens))
            frames.append(example(inputs, targets, unit) | {"places": places})
            lens = inputs[0]["lens"]
        if view.animated:  # it would keep the kernels for instances, which are slower
            self.renderer.close()
            self.renderer = Renderer()
        return {name: np.stack([frame[name] for frame in frames]) for name in frames[0]}

    def examples(self, number: int, folder: Path) -> Iterator[tuple[str, Example]]:
        validates, side = number < self.options.validation_scenes, self.options.side
        chance = Chance(number) if validates else Chance(self.options.seed, number)
        scene = random_set(chance, folder / f"scene-{number}")
        still, clip = VALIDATION_STILL, VALIDATION_CLIP
        if not validates:
            still, clip = (chance.weighted(recipes).varied(chance) for recipes in (STILLS, CLIPS))
        wanted = [("still", self.still, still, 2 * side + MARGIN, 1)]
        first, period = (0, 4) if validates else (self.options.validation_scenes, SCENES_PER_CLIP)
        if (number - first) % period == 0:
            wanted.append(("clip", self.clip, clip, side, CLIP_FRAMES))
        for kind, make, recipe, own_side, frames in wanted:
            for _ in range(12 if validates or frames > 1 else 4):
                view = random_view(chance, scene, own_side, frames, zoom=(side / own_side) ** 0.7)
                if effort := self.target_effort(view, chance):
                    samples = round(effort * recipe.target_samples)
                    yield kind, make(view, chance, recipe._replace(target_samples=samples))
                    break


def work(options: argparse.Namespace, first: int, deadline: float) -> None:
    worker = Worker(options)
    for number in range(first, options.scenes, options.workers):
        if time.time() > deadline:
            break
        part = "validation" if number < options.validation_scenes else "training"
        with tempfile.TemporaryDirectory() as folder:
            for index, (kind, arrays) in enumerate(worker.examples(number, Path(folder))):
                np.savez(options.data / f"{part}-{kind}-{number}-{index}.npz", **arrays)  # type: ignore[arg-type]
    worker.renderer.close()


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scenes", type=int, default=1250, help="most give a still; a ninth, a clip")
    parser.add_argument("--validation-scenes", type=int, default=32, help="how many of them are kept apart")
    parser.add_argument("--render-seconds", type=float, default=np.inf, help="begins no scene after this")
    parser.add_argument(
        "--seed", type=int, default=1, help="of the training scenes; validation keeps its own"
    )
    parser.add_argument(
        "--workers", type=int, default=11, help="each has a renderer; a prime past 3 shares clips evenly"
    )
    parser.add_argument("--device", default="gpu", help="as pinhole's")
    parser.add_argument("--side", type=int, default=SIDE, help="of a crop, a multiple of 32")
    parser.add_argument("--effort", type=float, default=1, help="scales all sample counts")


def generate(options: argparse.Namespace) -> None:
    options.data.mkdir(parents=True, exist_ok=True)
    deadline, context = time.time() + options.render_seconds, multiprocessing.get_context("spawn")
    workers = [
        context.Process(target=work, args=(options, first, deadline)) for first in range(options.workers)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        raise RuntimeError("a worker failed to render its scenes")
    (options.data / DONE).touch()

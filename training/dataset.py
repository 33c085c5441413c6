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
DONE = "done"  # the file that marks a complete folder, and names its set

Example = dict[str, Array]


class Recipe(NamedTuple):
    counts: tuple[int, ...]  # each film's samples, or the most that it may be given
    target_samples: int  # for each of the target's two halves, in a view of usual noise

    def varied(self, chance: Chance) -> "Recipe":
        return self._replace(
            counts=tuple(sorted(math.ceil(most * chance.spread(0.37, 1)) for most in self.counts))
        )


class Diet(NamedTuple):
    """The views that one set of weights learns from. The numbers are relative chances."""

    stills: dict[Recipe, int]
    clips: dict[Recipe, int]
    validation_still: Recipe
    # Guiding and photons change the noise. A GPU begins with them after some samples, and a CPU at once.
    learning: dict[tuple[str, ...], int]
    turns: int  # how many of a still's three renders serve as its input, with the other two as the target


PLAIN, GUIDED = ("--guiding=off", "--caustics=off"), ("--guiding=on",)
VALIDATION_CLIP = Recipe((1, 4), 48)

# By the names of weights.SETS. Few samples need no fine target, so most of the general views are cheap.
DIETS = {
    "general": Diet(
        stills={
            Recipe((1, 4, 14, 50), 40): 45,
            Recipe((2, 12, 80, 200), 100): 30,
            Recipe((6, 40, 130, 400), 200): 25,
        },
        clips={Recipe((1, 4), 28): 88, Recipe((1, 40), 48): 12},
        validation_still=Recipe((1, 4, 16, 64, 256), 128),
        learning={PLAIN: 35, (): 40, GUIDED: 25},
        turns=1,
    ),
    "many-samples": Diet(
        stills={Recipe((56, 130), 110): 40, Recipe((100, 260), 220): 45, Recipe((180, 480), 400): 15},
        clips={},
        validation_still=Recipe((32, 64, 128, 256), 256),
        learning={PLAIN: 10, (): 35, GUIDED: 55},
        turns=3,
    ),
}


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
        self.options, self.diet, self.renderer = options, DIETS[options.set], Renderer()

    def flags(self, view: View, time: float) -> list[object]:
        return [*view.flags(time), f"--device={self.options.device}"]

    def scaled(self, samples: float) -> int:
        return max(round(samples * float(self.options.effort)), 1)

    def films(
        self, view: View, time: float, seed: int, recipes: list[Recipe]
    ) -> list[tuple[list[Layers], list[Array]]]:
        """For each of up to three recipes: the inputs at its counts, and the two halves of their target.

        Inputs and halves come from three renders, so that they share no noise. A denoised target would be
        cheaper, but it teaches the network to blur at many samples and in long flights.
        """
        half = self.scaled(recipes[0].target_samples)
        turns = [
            (
                [(seed + turn, self.scaled(count), Part.LAYERS) for count in recipe.counts],
                [(seed + (turn + step) % 3, half, Part.COLOR) for step in (1, 2)],
            )
            for turn, recipe in enumerate(recipes)
        ]
        # Films of one seed continue each other, and only a render that begins with layers has them.
        wanted = {order for inputs, targets in turns for order in inputs + targets}
        orders = sorted(wanted, key=lambda order: (order[0], order[2] == Part.COLOR, order[1]))
        films = self.renderer.render(self.flags(view, time), (view.side,) * 2, orders)
        made = dict(zip(orders, films, strict=True))
        return [
            ([made[order] for order in inputs], [made[order]["color"] for order in targets])
            for inputs, targets in turns
        ]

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

    def stills(self, view: View, chance: Chance, recipes: list[Recipe]) -> list[Example]:
        view.fixed += chance.weighted(self.diet.learning)
        turns = self.films(view, 0, chance.integer(0, 2**30), recipes)
        return [example(inputs, targets, exposure_unit(np.mean(targets, 0))) for inputs, targets in turns]

    def clips(self, view: View, chance: Chance, recipes: list[Recipe]) -> list[Example]:
        """Only one."""
        view.fixed += PLAIN  # each frame would learn again
        frames: list[Example] = []
        for frame in range(CLIP_FRAMES):
            time = frame / (CLIP_FRAMES - 1)
            ((inputs, targets),) = self.films(view, time, chance.integer(0, 2**30), recipes)
            if not frames:
                unit, lens = exposure_unit(np.mean(targets, 0)), inputs[0]["lens"]
            places = channels_first(film.places_before(inputs[0], lens))
            frames.append(example(inputs, targets, unit) | {"places": places})
            lens = inputs[0]["lens"]
        if view.animated:  # it would keep the kernels for instances, which are slower
            self.renderer.close()
            self.renderer = Renderer()
        return [{name: np.stack([frame[name] for frame in frames]) for name in frames[0]}]

    def examples(self, number: int, folder: Path) -> Iterator[tuple[str, Example]]:
        validates, side = number < self.options.validation_scenes, self.options.side
        chance = Chance(number) if validates else Chance(self.options.seed, number)
        scene = random_set(chance, folder / f"scene-{number}")

        def drawn(recipes: dict[Recipe, int], turns: int) -> list[Recipe]:
            recipe = chance.weighted(recipes)
            return [recipe.varied(chance) for _ in range(turns)]

        diet = self.diet
        still = [diet.validation_still] if validates else drawn(diet.stills, diet.turns)
        wanted = [("still", self.stills, still, 2 * side + MARGIN, 1)]
        first, period = (0, 4) if validates else (self.options.validation_scenes, SCENES_PER_CLIP)
        if diet.clips and (number - first) % period == 0:
            clip = [VALIDATION_CLIP] if validates else drawn(diet.clips, 1)
            wanted.append(("clip", self.clips, clip, side, CLIP_FRAMES))
        for kind, make, recipes, own_side, frames in wanted:
            for _ in range(12 if validates or frames > 1 else 4):
                view = random_view(chance, scene, own_side, frames, zoom=(side / own_side) ** 0.7)
                if effort := self.target_effort(view, chance):
                    samples = round(effort * recipes[0].target_samples)
                    for made in make(view, chance, [own._replace(target_samples=samples) for own in recipes]):
                        yield kind, made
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
    parser.add_argument("--set", choices=DIETS, default="general", help="the set of weights to train")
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
    (options.data / DONE).write_text(options.set)

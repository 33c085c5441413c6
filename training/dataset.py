"""Renders the data set: stills at many sample counts, and short clips in motion. A file is one view."""

import argparse
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bench.pictures import displayed
from bench.scenes.shapes import Array

from training import film
from training.renderer import Layers, Renderer
from training.scenes.chance import Chance
from training.scenes.layouts import random_set
from training.scenes.views import View, random_view

SIDE, CLIP_FRAMES = 192, 16
MARGIN = 32  # a still is this much larger, so that its crops meet the network's grid in every way
STILL_COUNTS = ((1, 1), (2, 3), (4, 11), (12, 45), (46, 128), (160, 300))  # a film from each range
STILLS_PER_SCENE, SCENES_PER_CLIP = 3, 3
DONE = "done"  # the file that marks a complete folder

Example = dict[str, Array]


def channels_first(picture: Array) -> Array:
    return np.ascontiguousarray(picture.transpose(2, 0, 1))


def halves(picture: Array) -> Array:
    return channels_first(np.minimum(picture, 6e4).astype(np.float16))


def exposure_unit(color: Array) -> float:
    """The radiance that is shown as 1/2. A lamp or the sun counts for little, since a view is only a crop."""
    grey = np.minimum(color[..., :3].mean(-1), 64 * film.brightness(color))
    return float(np.median(grey[grey > 0]) + grey[grey > 0].mean()) / 0.8 if grey.any() else 1


def example(inputs: list[Layers], targets: list[Layers], unit: float) -> Example:
    return {
        "planes": np.stack([halves(film.planes(layers, unit)) for layers in inputs]),
        "depth": np.stack([channels_first(layers["depth"]) for layers in inputs]),
        "samples": np.array([layers["statistics"][0, 0, 0] for layers in inputs]),
        "brightness": np.array([film.brightness(layers["color"]) / unit for layers in inputs], np.float32),
        "targets": halves(
            np.concatenate(
                [np.dstack([t["color"][..., :3] / unit, 1 - t["color"][..., 3]]) for t in targets], -1
            )
        ),
    }


class Worker:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.renderer = options, Renderer()

    def flags(self, view: View, time: float) -> list[object]:
        """Views this small would spend most of their time on learning and photons."""
        return [*view.flags(time), f"--device={self.options.device}", "--guiding=off", "--caustics=off"]

    def render(self, view: View, time: float, films: list[tuple[int, int, bool]]) -> list[Layers]:
        scaled = [
            (seed, max(round(samples * self.options.effort), 1), whole) for seed, samples, whole in films
        ]
        return self.renderer.render(self.flags(view, time), (view.side,) * 2, scaled)

    def target_effort(self, view: View, chance: Chance) -> float:
        """Scales the targets' samples by the view's noise. It is 0 for a view that is black, blocked or
        too noisy to give a target, and for most that show little noise, shape and shadow."""
        probe, other = self.renderer.render(self.flags(view, 0), (32, 32), [(0, 64, True), (1, 64, False)])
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
        if noise > 0.21 or not chance.happens(1.5 * noise + min(shape / 0.5, 0.3) + shading):
            return 0
        return min(max(noise / 0.08, 0.6), 2)

    def still(self, view: View, chance: Chance, target_samples: int) -> Example:
        seed = chance.integer(0, 2**30)
        counts = [round(chance.spread(low, high)) for low, high in STILL_COUNTS]
        films = [(seed, 1, True), *((seed + 1, count, True) for count in counts)]
        *inputs, first, second = self.render(
            view, 0, films + [(seed + i, target_samples, False) for i in (2, 3)]
        )
        return example(inputs, [first, second], exposure_unit((first["color"] + second["color"]) / 2))

    def clip(self, view: View, chance: Chance, target_samples: int) -> Example:
        count = round(chance.spread(2, 24) if chance.happens(0.85) else chance.spread(24, 200))
        frames: list[Example] = []
        for frame in range(CLIP_FRAMES):
            seed = chance.integer(0, 2**30)
            films = [
                (seed, 1, True),
                (seed, count, True),
                *((seed + i, target_samples, False) for i in (1, 2)),
            ]
            *inputs, first, second = self.render(view, frame / (CLIP_FRAMES - 1), films)
            if not frames:
                unit, lens = exposure_unit((first["color"] + second["color"]) / 2), inputs[0]["lens"]
            places = channels_first(film.places_before(inputs[0], lens))
            frames.append(example(inputs, [first, second], unit) | {"places": places})
            lens = inputs[0]["lens"]
        return {name: np.stack([frame[name] for frame in frames]) for name in frames[0]}

    def examples(self, number: int, folder: Path) -> Iterator[tuple[str, Example]]:
        chance = (
            Chance(self.options.seed, number) if number >= self.options.validation_scenes else Chance(number)
        )
        scene = random_set(chance, folder / f"scene-{number}")
        boost = 3 if number < self.options.validation_scenes else 1
        stills, scenes_per_clip = (STILLS_PER_SCENE, SCENES_PER_CLIP) if boost == 1 else (2, 2)
        kinds = ["still"] * stills + ["clip"] * (number % scenes_per_clip == 0)
        for kind in kinds:
            for _ in range(8):
                margin, frames = (MARGIN, 1) if kind == "still" else (0, CLIP_FRAMES)
                view = random_view(chance, scene, self.options.side + margin, frames)
                if effort := boost * self.target_effort(view, chance):
                    make, samples = (self.still, 128) if kind == "still" else (self.clip, 32)
                    yield kind, make(view, chance, round(effort * samples))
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
    parser.add_argument("--scenes", type=int, default=780, help="each gives three stills; a third, a clip")
    parser.add_argument("--validation-scenes", type=int, default=24, help="how many of them are kept apart")
    parser.add_argument("--render-seconds", type=float, default=np.inf, help="begins no scene after this")
    parser.add_argument(
        "--seed", type=int, default=1, help="of the training scenes; validation keeps its own"
    )
    parser.add_argument(
        "--workers", type=int, default=11, help="each has a renderer; a prime past 3 shares clips evenly"
    )
    parser.add_argument("--device", default="gpu", help="as pinhole's")
    parser.add_argument("--side", type=int, default=SIDE, help="of a view, a multiple of 32")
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

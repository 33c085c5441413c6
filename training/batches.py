"""The data set in the device's memory, and random batches of it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.dataset import CLIP_FRAMES, MARGIN
from training.model import Noisy
from training.variations import LUCKS, decoded, oriented

Examples = dict[str, Tensor]  # the arrays of training.dataset, stacked

MOST_PADDING = 12


def load(paths: list[Path], device: str) -> Examples:
    with np.load(paths[0]) as first:
        likes = {name: torch.from_numpy(array) for name, array in first.items()}
    stacks = {
        name: torch.empty(len(paths), *like.shape, dtype=like.dtype, device=device)
        for name, like in likes.items()
    }

    def read(index: int) -> None:
        with np.load(paths[index]) as arrays:
            for name, stack in stacks.items():
                stack[index] = torch.from_numpy(arrays[name])

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(read, range(len(paths))))
    return stacks


class Batch(NamedTuple):
    """Frames of clips come first, with their `places`; stills follow."""

    noisy: Noisy
    targets: Tensor
    places: Tensor
    symmetry: Tensor  # these two for training.variations
    luck: Tensor


def noisy_of(examples: Examples, *index: slice | int) -> Noisy:
    planes, depth, samples, brightness = (examples[name][index] for name in Noisy._fields)
    return Noisy(
        planes.transpose(0, 1),
        depth.transpose(0, 1),
        samples[None, :, None, None],
        brightness[None, :, None, None],
    )


def chosen(examples: Examples, view: Tensor, film: Tensor) -> Examples:
    """Whole views, with one film each."""
    films = view * examples["samples"].shape[1] + film
    return {
        name: stack.flatten(0, 1)[films] if name in Noisy._fields else stack[view]
        for name, stack in examples.items()
    }


class Draw(NamedTuple):
    """What a batch is cut from. Its shapes do not depend on the size of the data set."""

    views: tuple[Examples, Examples]  # frames of clips, and stills
    pixels: tuple[Tensor, Tensor]  # the numbers of those that each view shows
    symmetry: Tensor
    luck: Tensor


def batch_of(draw: Draw) -> Batch:
    def cropped(name: str, part: int) -> Tensor:
        stack, pixels = draw.views[part][name].flatten(2).transpose(0, 1), draw.pixels[part]
        return stack[:, torch.arange(len(pixels), device=pixels.device)[:, None, None], pixels]

    planes, depth, targets = (
        torch.cat([cropped(name, 0), cropped(name, 1)], 1) for name in ("planes", "depth", "targets")
    )
    samples, brightness = (
        torch.cat([views[name] for views in draw.views])[None, :, None, None]
        for name in ("samples", "brightness")
    )
    clips, side = draw.pixels[0].shape[:2]
    places = oriented(cropped("places", 0), draw.symmetry[:clips], side - 1)
    return Batch(Noisy(planes, depth, samples, brightness), targets, places, draw.symmetry, draw.luck)


class Sampler:
    """A batch's first slots play clips, a frame a step, so that history is the last step's result.

    Each view is mirrored and turned by one of the square's eight symmetries. A still is also cropped, now
    and then past its edge: there it is mirrored, as the kernels pad a film.
    """

    def __init__(self, stills: Examples, clips: Examples, still_count: int, clip_count: int) -> None:
        self.stills, self.clips, self.still_count = stills, clips, still_count
        self.device, self.side = clips["planes"].device, clips["planes"].shape[-1]
        self.frame = torch.arange(clip_count, device=self.device) * CLIP_FRAMES // clip_count
        self.clip, self.film, self.symmetry = (torch.zeros_like(self.frame) for _ in range(3))
        self.luck = torch.rand(clip_count, LUCKS, device=self.device)

    def integers(self, end: int, count: int) -> Tensor:
        return torch.randint(end, (count,), device=self.device)

    def advance(self) -> None:
        """A clip mostly keeps to one of its two sample counts."""
        count = len(self.frame)
        self.frame.copy_((self.frame + 1) % CLIP_FRAMES)
        begins = self.frame == 0
        self.clip.copy_(self.integers(len(self.clips["planes"]), count).where(begins, self.clip))
        self.symmetry.copy_(self.integers(8, count).where(begins, self.symmetry))
        self.luck.copy_(torch.rand_like(self.luck).where(begins[:, None], self.luck))
        changes = begins | (self.integers(12, count) == 0)
        self.film.copy_((self.integers(10, count) < 3).long().where(changes, self.film))

    def pixels(self, symmetry: Tensor, margin: int) -> Tensor:
        """The numbers of the stored pixels that each view shows."""
        side, count = self.side + margin, len(symmetry)
        corners = self.integers(margin + MOST_PADDING if margin else 1, 2 * count).reshape(2, count, 1)
        along = corners + torch.arange(self.side, device=self.device)
        x, y = along.minimum(2 * side - 1 - along)
        x, y, (flip_x, flip_y, swap) = x[:, None], y[:, :, None], decoded(symmetry)
        x, y = (side - 1 - x).where(flip_x, x), (side - 1 - y).where(flip_y, y)
        return (x * side + y).where(swap, y * side + x)

    def next(self) -> Draw:
        self.advance()
        view, film, symmetry = (
            self.integers(end, self.still_count) for end in (*self.stills["samples"].shape, 8)
        )
        frames = {name: stack.flatten(0, 1) for name, stack in self.clips.items()}
        return Draw(
            (
                chosen(frames, self.clip * CLIP_FRAMES + self.frame, self.film),
                chosen(self.stills, view, film),
            ),
            (self.pixels(self.symmetry, 0), self.pixels(symmetry, MARGIN)),
            torch.cat([self.symmetry, symmetry]),
            torch.cat([self.luck, torch.rand(self.still_count, LUCKS, device=self.device)]),
        )

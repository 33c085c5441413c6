"""The data set in the device's memory, and random batches of it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.dataset import CLIP_FRAMES, MARGIN
from training.model import Noisy
from training.variations import LUCKS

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
    luck: Tensor  # for training.variations


def noisy_of(examples: Examples, *index: slice | int) -> Noisy:
    planes, depth, samples, brightness = (examples[name][index] for name in Noisy._fields)
    return Noisy(
        planes.transpose(0, 1),
        depth.transpose(0, 1),
        samples[None, :, None, None],
        brightness[None, :, None, None],
    )


def cropped(stack: Tensor, pixels: Tensor, *index: Tensor) -> Tensor:
    channels = torch.arange(stack.shape[-3], device=stack.device)[:, None, None, None]
    return stack.flatten(-2)[(*(i[:, None, None] for i in index), channels, pixels)]


def cropped_noisy(examples: Examples, pixels: Tensor, *index: Tensor) -> Noisy:
    return Noisy(
        *(cropped(examples[name], pixels, *index) for name in ("planes", "depth")),
        *(examples[name][index][None, :, None, None] for name in ("samples", "brightness")),
    )


class Sampler:
    """A batch's first slots play clips, a frame a step, so that history is the last step's result.

    Each view is mirrored and turned by one of the square's eight symmetries, whose bits say whether to flip
    x, to flip y, and to swap the two. A still is also cropped, now and then past its edge: there it is
    mirrored, as the kernels pad a film.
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
        flip_x, flip_y, swap = ((symmetry & bit > 0)[:, None] for bit in (1, 2, 4))
        x, y = (side - 1 - x).where(flip_x, x)[:, None], (side - 1 - y).where(flip_y, y)[:, :, None]
        return (x * side + y).where(swap[..., None], y * side + x)

    def places(self, pixels: Tensor) -> Tensor:
        places = cropped(self.clips["places"], pixels, self.clip, self.frame)
        flip_x, flip_y, swap = ((self.symmetry & bit > 0)[:, None, None] for bit in (1, 2, 4))
        x, y = places[1].where(swap, places[0]), places[0].where(swap, places[1])
        places[0], places[1] = (self.side - 1 - x).where(flip_x, x), (self.side - 1 - y).where(flip_y, y)
        return places

    def next(self) -> Batch:
        self.advance()
        view, film, symmetry = (
            self.integers(end, self.still_count) for end in (*self.stills["samples"].shape, 8)
        )
        clip_pixels, still_pixels = self.pixels(self.symmetry, 0), self.pixels(symmetry, MARGIN)
        moving = cropped_noisy(self.clips, clip_pixels, self.clip, self.frame, self.film)
        still = cropped_noisy(self.stills, still_pixels, view, film)
        targets = [
            cropped(self.clips["targets"], clip_pixels, self.clip, self.frame),
            cropped(self.stills["targets"], still_pixels, view),
        ]
        return Batch(
            Noisy(*(torch.cat(pair, 1) for pair in zip(moving, still, strict=True))),
            torch.cat(targets, 1),
            self.places(clip_pixels),
            torch.cat([self.luck, torch.rand(self.still_count, LUCKS, device=self.device)]),
        )

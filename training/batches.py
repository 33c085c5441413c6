"""The data set in the device's memory, and random batches of it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.dataset import CLIP_FRAMES
from training.model import Noisy
from training.variations import LUCKS

Examples = dict[str, Tensor]  # the arrays of training.dataset, stacked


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


def noisy_of(examples: Examples, *index: Tensor | slice | int) -> Noisy:
    planes, depth, samples, brightness = (examples[name][index] for name in Noisy._fields)
    return Noisy(planes, depth, samples[:, None, None, None], brightness[:, None, None, None])


class Sampler:
    """A batch's first slots play clips, a frame a step, so that history is the last step's result.

    Each view is mirrored and turned by one of the square's eight symmetries, whose bits say whether to flip
    x, to flip y, and to swap the two.
    """

    def __init__(self, stills: Examples, clips: Examples, still_count: int, clip_count: int) -> None:
        self.stills, self.clips, self.still_count = stills, clips, still_count
        self.device, self.side = stills["planes"].device, stills["planes"].shape[2]
        self.frame = torch.arange(clip_count, device=self.device) * CLIP_FRAMES // clip_count
        self.clip, self.film, self.symmetry = (torch.zeros_like(self.frame) for _ in range(3))
        self.luck = torch.rand(clip_count, LUCKS, device=self.device)
        pixels = torch.arange(self.side**2, device=self.device).reshape(self.side, self.side)
        self.orders = torch.stack(
            [p.flip(axes) for p in (pixels, pixels.T) for axes in ([], [1], [0], [0, 1])]
        )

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

    def turned(self, stack: Tensor, symmetry: Tensor, *index: Tensor) -> Tensor:
        return stack.flatten(-3, -2)[(*(i[:, None, None] for i in index), self.orders[symmetry])]

    def turned_noisy(self, examples: Examples, symmetry: Tensor, *index: Tensor) -> Noisy:
        return Noisy(
            *(self.turned(examples[name], symmetry, *index) for name in ("planes", "depth")),
            *(examples[name][index][:, None, None, None] for name in ("samples", "brightness")),
        )

    def places(self) -> Tensor:
        places = self.turned(self.clips["places"], self.symmetry, self.clip, self.frame)
        flip_x, flip_y, swap = ((self.symmetry & bit > 0)[:, None, None] for bit in (1, 2, 4))
        x, y = places[..., 1].where(swap, places[..., 0]), places[..., 0].where(swap, places[..., 1])
        places[..., 0], places[..., 1] = (
            (self.side - 1 - x).where(flip_x, x),
            (self.side - 1 - y).where(flip_y, y),
        )
        return places

    def next(self) -> Batch:
        self.advance()
        view, film, symmetry = (
            self.integers(end, self.still_count) for end in (*self.stills["samples"].shape, 8)
        )
        moving = self.turned_noisy(self.clips, self.symmetry, self.clip, self.frame, self.film)
        still = self.turned_noisy(self.stills, symmetry, view, film)
        targets = [
            self.turned(self.clips["targets"], self.symmetry, self.clip, self.frame),
            self.turned(self.stills["targets"], symmetry, view),
        ]
        return Batch(
            Noisy(*(torch.cat(pair) for pair in zip(moving, still, strict=True))),
            torch.cat(targets),
            self.places(),
            torch.cat([self.luck, torch.rand(self.still_count, LUCKS, device=self.device)]),
        )

"""The data set in the device's memory, and random batches of it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training import film
from training.dataset import CLIP_FRAMES
from training.model import Noisy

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


def noisy_of(examples: Examples, *index: Tensor | slice | int) -> Noisy:
    planes, depth, samples, brightness = (examples[name][index] for name in Noisy._fields)
    return Noisy(planes, depth, samples[:, None, None, None], brightness[:, None, None, None])


def turned(pictures: Tensor, order: Tensor) -> Tensor:
    flat = pictures.flatten(1, 2)
    return flat.gather(1, order[..., None].expand_as(flat)).reshape(pictures.shape)


def with_layers_lost(noisy: Noisy, luck: Tensor) -> Noisy:
    """A few films lack layers, as files do that were rendered for no denoiser or another."""
    planes, luck = noisy.planes, luck[:, None, None, None]
    has_own, has_guides = luck > 0.07, luck > 0.04
    has_depth = has_own | (has_guides & (luck < 0.055))
    parts = [
        planes[..., film.DIRECT] + planes[..., film.INDIRECT] * ~has_own,
        planes[..., film.INDIRECT] * has_own,
        planes[..., film.ALBEDO] * has_guides,
        planes[..., film.NORMAL] * has_guides,
        planes[..., film.SURFACE] * has_own,
        planes[..., film.NOISE].masked_fill(~has_depth, -1),
        planes[..., film.INDIRECT_NOISE].masked_fill(~has_own, -1),
        planes[..., film.TRANSPARENCY],
    ]
    return noisy._replace(planes=torch.cat(parts, -1), depth=noisy.depth * has_depth)


class Sampler:
    """A batch's first slots play clips, a frame a step, so that history is the last step's result."""

    def __init__(self, stills: Examples, clips: Examples, still_count: int, clip_count: int) -> None:
        self.stills, self.clips, self.still_count = stills, clips, still_count
        self.device = stills["planes"].device
        self.frame = torch.arange(clip_count, device=self.device) * CLIP_FRAMES // clip_count
        self.clip, self.film = torch.zeros_like(self.frame), torch.zeros_like(self.frame)
        side = stills["planes"].shape[2]
        pixels = torch.arange(side * side, device=self.device).reshape(side, side)
        self.symmetries = torch.stack(
            [p.rot90(turns).flatten() for p in (pixels, pixels.T) for turns in range(4)]
        )

    def integers(self, end: int, count: int) -> Tensor:
        return torch.randint(end, (count,), device=self.device)

    def advance(self) -> None:
        """A clip mostly keeps to one of its two sample counts."""
        count = len(self.frame)
        self.frame.copy_((self.frame + 1) % CLIP_FRAMES)
        begins = self.frame == 0
        self.clip.copy_(self.integers(len(self.clips["planes"]), count).where(begins, self.clip))
        changes = begins | (self.integers(8, count) == 0)
        self.film.copy_((self.integers(5, count) < 2).long().where(changes, self.film))

    def next(self) -> Batch:
        self.advance()
        views, films = self.stills["samples"].shape
        view, order = (
            self.integers(views, self.still_count),
            self.symmetries[self.integers(8, self.still_count)],
        )
        still = noisy_of(self.stills, view, self.integers(films, self.still_count))
        still = still._replace(planes=turned(still.planes, order), depth=turned(still.depth, order))
        moving = noisy_of(self.clips, self.clip, self.frame, self.film)
        targets = [self.clips["targets"][self.clip, self.frame], turned(self.stills["targets"][view], order)]
        noisy = Noisy(*(torch.cat(pair) for pair in zip(moving, still, strict=True)))
        return Batch(noisy, torch.cat(targets), self.clips["places"][self.clip, self.frame])

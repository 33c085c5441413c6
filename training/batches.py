"""The data set in the device's memory, and random batches of it."""

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.dataset import CLIP_FRAMES
from training.model import Noisy, pixel_grid
from training.variations import LUCKS, decoded, oriented

Examples = dict[str, Tensor]  # the arrays of training.dataset, stacked

MOST_PADDING = 12
JOINED_SHARE = 0.7  # of the 2x2 blocks of stills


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
    """Frames of clips come first, if there are any, with their `places`; stills follow."""

    noisy: Noisy
    targets: Tensor
    places: Tensor | None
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


def cropped(examples: Examples, view: Tensor, film: Tensor, pixels: Tensor) -> Examples:
    """One film of each view, with the shape of a Noisy. `pixels` has the numbers of those that each shows."""
    films, crops = view * examples["samples"].shape[1] + film, {}
    for name, stack in examples.items():
        stack, own = (stack.flatten(0, 1), films) if name in Noisy._fields else (stack, view)
        if stack.dim() == 1:
            crops[name] = stack[own][None, :, None, None]
        else:
            channels = torch.arange(stack.shape[1], device=own.device)[:, None, None, None]
            crops[name] = stack.flatten(2)[own[:, None, None], channels, pixels]
    return crops


def mosaic_rows(count: int) -> int:
    return max(rows for rows in range(1, math.isqrt(count) + 1) if count % rows == 0)


class Sampler:
    """A batch's first slots play clips, a frame a step, so that history is the last step's result.

    Each view is mirrored and turned by one of the square's eight symmetries. A still is also cropped, now
    and then past its edge: there it is mirrored, as the kernels pad a film. In the batch's mosaic, some
    blocks of 2x2 stills are one large crop, so that the coarse levels learn to use what lies far away.
    """

    def __init__(
        self, stills: Examples, clips: Examples, side: int, still_count: int, clip_count: int
    ) -> None:
        self.stills, self.clips, self.still_count = stills, clips, still_count
        self.device, self.side = stills["planes"].device, side
        self.frame = torch.arange(clip_count, device=self.device) * CLIP_FRAMES // max(clip_count, 1)
        self.clip, self.film, self.symmetry = (torch.zeros_like(self.frame) for _ in range(3))
        self.luck = torch.rand(clip_count, LUCKS, device=self.device)

        # Blocks are laid out from the mosaic's last corner. A still's leader is the first one of its block.
        count = clip_count + still_count
        rows, self.slots = mosaic_rows(count), torch.arange(still_count, device=self.device)
        x, y = (place[clip_count:] for place in pixel_grid(rows, count // rows, self.slots))
        self.steps = torch.stack([(x + count // rows) % 2, (y + rows) % 2])
        leaders = self.slots - self.steps[0] - count // rows * self.steps[1]
        self.in_block, self.leaders = (leaders >= 0) & (x >= self.steps[0]), leaders.clamp(min=0)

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

    def pixels(self, symmetry: Tensor, corners: Tensor, side: int) -> Tensor:
        """The numbers of the pixels that each crop shows, of stored views with this side."""
        along = corners[:, :, None] + torch.arange(self.side, device=self.device)
        x, y = along.minimum(2 * side - 1 - along)
        x, y, (flip_x, flip_y, swap) = x[:, None], y[:, :, None], decoded(symmetry)
        x, y = (side - 1 - x).where(flip_x, x), (side - 1 - y).where(flip_y, y)
        return (x * side + y).where(swap, y * side + x)

    def next_stills(self) -> tuple[Examples, Tensor, Tensor]:
        """With their symmetries and their luck."""
        count, side = self.still_count, self.stills["planes"].shape[-1]
        joined = self.in_block & (torch.rand(count, device=self.device)[self.leaders] < JOINED_SHARE)
        source = self.leaders.where(joined, self.slots)
        view, film, symmetry = (
            self.integers(end, count)[source] for end in (*self.stills["samples"].shape, 8)
        )
        room = side + MOST_PADDING - self.side * (1 + joined)
        corners = (torch.rand(2, count, device=self.device)[:, source] * room).long()
        pixels = self.pixels(symmetry, corners + self.side * joined * self.steps, side)
        luck = torch.rand(count, LUCKS, device=self.device)[source]
        return cropped(self.stills, view, film, pixels), symmetry, luck

    def next(self) -> Batch:
        stills, symmetry, luck = self.next_stills()
        if not self.clips:
            return Batch(
                Noisy(*(stills[name] for name in Noisy._fields)), stills["targets"], None, symmetry, luck
            )
        self.advance()
        frames = cropped(
            {name: stack.flatten(0, 1) for name, stack in self.clips.items()},
            self.clip * CLIP_FRAMES + self.frame,
            self.film,
            self.pixels(self.symmetry, self.frame.new_zeros(2, 1), self.side),
        )
        both = {name: torch.cat([frames[name], stills[name]], 1) for name in stills}
        return Batch(
            Noisy(*(both[name] for name in Noisy._fields)),
            both["targets"],
            oriented(frames["places"], self.symmetry, self.side - 1),
            torch.cat([self.symmetry, symmetry]),
            torch.cat([self.luck, luck]),
        )

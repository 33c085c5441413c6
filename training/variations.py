"""Random changes to a batch that give films as true as the rendered ones."""

import math

import torch
from torch import Tensor

from training import film
from training.model import Noisy

LUCKS = 7  # uniform numbers for each picture


def turned(vectors: Tensor, angle: Tensor) -> Tensor:
    x, y, z = vectors.split(1)
    return torch.cat([x * angle.cos() + z * angle.sin(), y, z * angle.cos() - x * angle.sin()])


def varied(noisy: Noisy, targets: Tensor, luck: Tensor, clips: int) -> tuple[Noisy, Tensor]:
    """Turns the scene about the vertical, and tints its light. The first `clips` pictures keep their layers;
    a few others lose some, as files do that were rendered for no denoiser or another."""
    loss, surround, exposure, turn, tint = luck.T[..., None, None].split([1, 1, 1, 1, 3])
    loss = loss + (torch.arange(len(luck), device=luck.device) < clips)[:, None, None]
    has_own, has_guides = loss > 0.06, loss > 0.035
    has_depth = has_own | (has_guides & (loss < 0.047))
    # A view stands for a crop of a larger picture, whose brightness and exposure are not its own.
    exposure = 2 ** (1 - 2 * exposure)
    gain = exposure * 2 ** (2 - 4 * surround)
    planes, targets, turn = noisy.planes.float(), targets.float(), 2 * math.pi * turn
    gain = gain * (0.75 + 0.5 * tint)
    parts = [
        gain * (planes[film.DIRECT] + planes[film.INDIRECT] * ~has_own),
        gain * planes[film.INDIRECT] * has_own,
        planes[film.ALBEDO] * has_guides,
        turned(planes[film.NORMAL], turn) * has_guides,
        planes[film.SURFACE] * has_own,
        planes[film.NOISE].masked_fill(~has_depth, -1),
        planes[film.INDIRECT_NOISE].masked_fill(~has_own, -1),
        planes[film.TRANSPARENCY],
        turned(planes[film.BOUNCE], turn) * has_own,
        planes[film.CLOSENESS] * has_own,
    ]
    gains = torch.cat([gain, torch.ones_like(exposure)] * 2)
    return Noisy(
        torch.cat(parts), noisy.depth * has_depth, noisy.samples, noisy.brightness * exposure
    ), targets * gains

"""Random changes to a batch that give films as true as the rendered ones."""

import torch
from torch import Tensor

from training import film
from training.model import Noisy

LUCKS = 6  # uniform numbers for each picture


def decoded(symmetry: Tensor) -> list[Tensor]:
    """For each picture, which of the square's eight symmetries it has: whether x is flipped, whether y is,
    and whether the two are swapped."""
    return [(symmetry & bit > 0)[:, None, None] for bit in (1, 2, 4)]


def oriented(vectors: Tensor, symmetry: Tensor, extent: int = 0) -> Tensor:
    """Takes directions along with their pictures; or places, which run from 0 to `extent`."""
    flip_x, flip_y, swap = decoded(symmetry)
    x, y = vectors[1:2].where(swap, vectors[:1]), vectors[:1].where(swap, vectors[1:2])
    return torch.cat([(extent - x).where(flip_x, x), (extent - y).where(flip_y, y), vectors[2:]])


def varied(noisy: Noisy, targets: Tensor, symmetry: Tensor, luck: Tensor, clips: int) -> tuple[Noisy, Tensor]:
    """Orients the directions, and tints the light. The first `clips` pictures keep their layers; a few others
    lose some, as files do that were rendered for no denoiser or another."""
    loss, surround, exposure, tint = luck.T[..., None, None].split([1, 1, 1, 3])
    loss = loss + (torch.arange(len(luck), device=luck.device) < clips)[:, None, None]
    has_own, has_guides = loss > 0.06, loss > 0.035
    has_depth = has_own | (has_guides & (loss < 0.047))
    # A view stands for a crop of a larger picture, whose brightness and exposure are not its own.
    exposure = 2 ** (1 - 2 * exposure)
    gain = exposure * 2 ** (2 - 4 * surround)
    planes, targets = noisy.planes.float(), targets.float()
    gain = gain * (0.75 + 0.5 * tint)
    parts = [
        gain * (planes[film.DIRECT] + planes[film.INDIRECT] * ~has_own),
        gain * planes[film.INDIRECT] * has_own,
        planes[film.ALBEDO] * has_guides,
        oriented(planes[film.NORMAL], symmetry) * has_guides,
        planes[film.SURFACE] * has_own,
        planes[film.NOISE].masked_fill(~has_depth, -1),
        planes[film.INDIRECT_NOISE].masked_fill(~has_own, -1),
        planes[film.TRANSPARENCY],
        oriented(planes[film.BOUNCE], symmetry) * has_own,
        planes[film.CLOSENESS] * has_own,
    ]
    gains = torch.cat([gain, torch.ones_like(exposure)] * 2)
    return Noisy(
        torch.cat(parts), noisy.depth * has_depth, noisy.samples, noisy.brightness * exposure
    ), targets * gains

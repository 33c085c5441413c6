"""The reference for kernels/denoise/neural_energy.cl, a step after the network that is not trained."""

import torch
from torch import Tensor
from torch.nn import functional

from training import film, model

SIDE, RADIUS, EVEN_NOISE = model.GRID, 4, 0.06
LEAST_GAINS, MOST_GAINS = (-0.3, -0.5), (0.3, 1)  # the even one, and that of the highlights


def sum_around(squares: Tensor) -> Tensor:
    """Of (channels, 1, rows, columns)."""
    tent = 1 - torch.arange(-RADIUS, RADIUS + 1).abs() / (RADIUS + 1)
    return functional.conv2d(squares, torch.outer(tent, tent)[None, None].to(squares), padding=RADIUS)


def restored(picture: Tensor, worth: Tensor, noisy: model.Noisy) -> Tensor:
    """For one picture of any size."""
    planes, samples = noisy.planes, noisy.samples
    light = model.luminance(picture) / noisy.brightness
    lost = model.luminance(planes[film.DIRECT] + planes[film.INDIRECT]) / noisy.brightness - light
    room = model.filter_strength(planes[film.NOISE], samples) * (1 - planes[film.SURFACE][3:])
    weights = room * torch.cat([torch.ones_like(light), ((light - 2) / 32).clamp(0, 1)]) * (worth > 0)
    parts = torch.cat([lost * samples / worth.maximum(samples) * (worth > 0), light * weights])
    sums = functional.avg_pool2d(parts[:, None], SIDE, ceil_mode=True, divisor_override=1)
    doubt = (samples.expand_as(light)[:, ::SIDE, ::SIDE] / 16).clamp(max=1).sqrt()
    around = sum_around(torch.cat([doubt * sums[:1] ** 2, sums[1:]])) + 1e-6
    even = 1 / (1 + around[0] / (EVEN_NOISE * around[1]) ** 2)
    limits = [light.new_tensor(limit)[:, None, None, None] for limit in (LEAST_GAINS, MOST_GAINS)]
    shares = (sums[0] * torch.stack([even, 1 - even]) / around[1:]).clamp(*limits)
    gains = functional.interpolate(sum_around(shares).clamp(*limits), scale_factor=SIDE, mode="bilinear")
    gain = model.dot(gains[:, 0, : picture.shape[1], : picture.shape[2]], weights)
    return torch.cat([picture[:3] * (1 + gain), picture[3:]])

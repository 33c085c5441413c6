"""The whole denoiser in PyTorch: what is trained, and the reference for kernels/denoise/neural_*.cl.

A picture has the shape (channels, height, width), and several (channels, pictures, height, width). With
channels last, compiled steps would read memory with gaps, and take most of their time doing so.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training import film
from training.network import LEVELS, Network

GRID = 2 ** (len(LEVELS) - 1)
OUTLIER_RATIO = 16384
MOST_CARRIED_SAMPLES = 255
CONFIDENCE, EXTRAS = 13, slice(14, 16)  # logits, after 9 taps and 4 coarse ones


class Noisy(NamedTuple):
    planes: Tensor  # see training.film
    depth: Tensor
    samples: Tensor  # these two broadcast over the pixels
    brightness: Tensor


class Light(NamedTuple):
    direct: Tensor  # these two over the albedo and the picture's brightness
    indirect: Tensor
    albedo: Tensor
    dropped: Tensor  # whether the pixel is an outlier that looks like a firefly
    innovation: Tensor  # by what share it is brighter than its history


def luminance(color: Tensor) -> Tensor:
    red, green, blue = film.LUMINANCE
    return red * color[0:1] + green * color[1:2] + blue * color[2:3]


def pixel_grid(height: int, width: int, like: Tensor) -> tuple[Tensor, Tensor]:
    """Each pixel's x and y, as a row."""
    index = torch.arange(height * width, device=like.device)
    return index % width, torch.div(index, width, rounding_mode="floor")


def square_taps(side: int, like: Tensor) -> tuple[Tensor, Tensor]:
    x, y = pixel_grid(side, side, like)
    return x[:, None], y[:, None]


def sharp_cubic(x: Tensor) -> Tensor:
    return torch.where(x < 1, 1 + x * x * (1.25 * x - 2.25), 3 + x * (x * (3.75 - 0.75 * x) - 6))


def reproject(old: Tensor, places: Tensor) -> Tensor:
    """From (colour, transparency, samples, depth) to (colour, transparency, samples, mismatch, motion),
    for several pictures."""
    _, count, height, width = old.shape
    x, y, expected = places.flatten(2)[:3, :, None]
    step_x, step_y = square_taps(4, old)
    at_x, at_y = x.floor() - 1 + step_x, y.floor() - 1 + step_y  # (pictures, taps, pixels)
    away_x, away_y = (at_x - x).abs(), (at_y - y).abs()
    index = (at_y.clamp(0, height - 1) * width + at_x.clamp(0, width - 1)).long()
    taps = old.flatten(2)[:, torch.arange(count, device=old.device)[:, None, None], index]
    gap = (taps[5] - expected).abs() / (torch.maximum(taps[5].abs(), expected.abs()) + 1e-30)
    inner = (step_x % 3 != 0) & (step_y % 3 != 0)
    low, high = taps.masked_fill(~inner, 1e30).amin(2), taps.masked_fill(~inner, 0).amax(2)
    color = (taps[:4] * (sharp_cubic(away_x) * sharp_cubic(away_y))).sum(2)
    bilinear = (1 - away_x).clamp(min=0) * (1 - away_y).clamp(min=0)
    x, y = x[:, 0], y[:, 0]
    inside = (x >= -0.5) & (y >= -0.5) & (x <= width - 0.5) & (y <= height - 0.5)
    valid = inside & (gap.amin(1) < 0.05) & (low[4] > 0)
    own_x, own_y = pixel_grid(height, width, old)
    parts = [
        *torch.minimum(torch.maximum(color, low[:4]), high[:4]),
        valid * (bilinear * taps[4]).sum(1),
        (bilinear * (2.5 * gap).clamp(max=0.5)).sum(1),
        (0.2 * torch.log2(1 + torch.hypot(x - own_x, y - own_y))).clamp(max=1),
    ]
    return torch.stack(parts).unflatten(2, (height, width))


def light_feature(lighting: Tensor) -> Tensor:
    return 0.2 * torch.log2(lighting + 2**-9)


def root_feature(luminances: Tensor) -> Tensor:
    return 4 * luminances.sqrt() / (luminances.sqrt() + 8)


def next_pixels(picture: Tensor) -> tuple[Tensor, Tensor]:
    """To the right, and below."""
    padded = functional.pad(picture, (0, 1, 0, 1), "replicate")
    return padded[:, :-1, 1:], padded[:, 1:, :-1]


def depth_steps(depth: Tensor) -> Tensor:
    depth = torch.where(depth > 0, depth, torch.full_like(depth, 1e18))
    steps = torch.cat([(other - depth) / (other + depth) for other in next_pixels(depth)])
    roots = steps.abs().sqrt()
    return 1.5 * steps.sign() * roots / (roots + 0.1)


def normal_steps(normal: Tensor) -> Tensor:
    steps = torch.cat([dot(other - normal, other - normal) for other in next_pixels(normal)]).sqrt()
    return steps / (steps + 0.25)


def chroma(color: Tensor) -> Tensor:
    return (color[::2].sqrt() - color[1:2].sqrt()) / (luminance(color).sqrt() + 0.03)


def moments_around(values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Over 5x5 pixels: the pixel's deviation from their mean, their mean square, and their variance."""
    padded = functional.pad(values, (2,) * 4, "replicate")
    mean, mean_square = (functional.avg_pool2d(power, 5, 1) for power in (padded, padded * padded))
    return values - mean, mean_square, (mean_square - mean * mean).clamp(min=0)


def neighbourhood_features(direct: Tensor, indirect: Tensor, albedo: Tensor) -> list[Tensor]:
    light = direct + indirect
    roots = torch.cat([luminance(part) for part in (direct, indirect, albedo, light)]).sqrt()
    deviation, mean_square, variance = moments_around(roots)
    scale = mean_square + 2**-9
    variance = variance + 2**-15 * scale
    contrast = 0.5 * deviation * variance.rsqrt()
    chromas = moments_around(torch.cat([chroma(light), chroma(albedo)]))[2]
    return [
        contrast[:3],
        contrast[3:] * contrast[2:3],
        0.1 * (variance / scale).log2() + 0.7,
        light_feature(mean_square[:2]),
        0.1 * (chromas[::2] + chromas[1::2] + 2**-15).log2() + 0.7,
    ]


def features(noisy: Noisy, light: Light, carried: Tensor) -> Tensor:
    planes, transparency = noisy.planes, noisy.planes[film.TRANSPARENCY]
    direct, indirect, albedo, dropped, innovation = light
    noise = torch.cat([planes[film.NOISE], planes[film.INDIRECT_NOISE]])
    old = (carried[:3] / noisy.brightness).clamp(max=OUTLIER_RATIO) / albedo
    history = [
        light_feature(old),
        light_feature(1 + carried[4:5] / noisy.samples) + 0.5,
        carried[5:],
        carried[3:4] - transparency,
    ]
    parts = [
        light_feature(direct),
        2 * planes[film.CLOSENESS] - 0.5,
        light_feature(indirect),
        (0.25 * noisy.samples.clamp(max=256).log2() - 1).expand_as(transparency),
        0.5 * albedo.log2() + 1,
        transparency,
        planes[film.SURFACE],
        planes[film.NORMAL],
        depth_steps(noisy.depth),
        root_feature(luminance(direct)),
        root_feature(luminance(indirect) + OUTLIER_RATIO * dropped),
        noise.clamp(min=0).sqrt() - 0.5 * (noise < 0),
        *(part * (carried[4:5] > 0) for part in history),
        *neighbourhood_features(direct, indirect, albedo),
        normal_steps(planes[film.NORMAL]),
        root_feature(luminance(old)) * (carried[4:5] > 0),
        0.5 * softly_limited(innovation, 8),
    ]
    return torch.cat(parts)


def pyramid_filter(signals: Tensor, logits: list[Tensor]) -> Tensor:
    """`signals` and the result are (4, signals, height, width), and logits as the network gives them."""
    count, height, width = signals.shape[1:]
    x, y = pixel_grid(height, width, signals)
    step_x, step_y = square_taps(3, signals)
    near = (y + step_y - 1).clamp(0, height - 1) * width + (x + step_x - 1).clamp(0, width - 1)
    taps = signals.flatten(2)[:, :, near]
    if len(logits) == 1:
        return (logits[0][:, :9].softmax(1) * taps).sum(2).reshape(signals.shape)

    quads = (-1, count, height // 2, 2, width // 2, 2)
    confidence = logits[0][:, CONFIDENCE].reshape(quads)
    shares = (confidence - confidence.detach().amax((3, 5), keepdim=True)).exp()
    coarse = pyramid_filter((shares * signals.reshape(quads)).sum((3, 5)) / shares.sum((3, 5)), logits[1:])

    side_x, side_y = square_taps(2, signals)
    coarse_x = (((x + 1) >> 1) - 1 + side_x).clamp(0, width // 2 - 1)
    coarse_y = (((y + 1) >> 1) - 1 + side_y).clamp(0, height // 2 - 1)
    coarse_taps = coarse.flatten(2)[:, :, coarse_y * (width // 2) + coarse_x]
    bilinear = (0.5 + (x + side_x) % 2) * (0.5 + (y + side_y) % 2)
    chosen = logits[0][:, :CONFIDENCE]
    powers = (chosen - chosen.detach().amax(1, keepdim=True)).exp()
    weights, coarse_weights = powers[:, :9], powers[:, 9:] * bilinear
    total = weights.sum(1) + coarse_weights.sum(1)
    return (((weights * taps).sum(2) + (coarse_weights * coarse_taps).sum(2)) / total).reshape(signals.shape)


def filter_strength(noise: Tensor, samples: Tensor) -> Tensor:
    bias = 0.004 * (samples / 128).clamp(min=1) ** 0.875
    return torch.where(
        (noise < 0) | (samples < 16), (1024 / samples).clamp(max=1), noise**2 / (noise**2 + bias**2)
    )


def dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(0, keepdim=True)


def softly_limited(x: Tensor, limit: float | Tensor) -> Tensor:
    return x / (1 + x.abs() / limit)


def log_gain(logit: Tensor) -> Tensor:
    """Light may be all but put out, as where it has leaked into a shadow, but at most tripled."""
    return softly_limited(logit / 4, torch.where(logit < 0, 4.0, 1.0))


def lean_of(normal: Tensor, bounce: Tensor) -> Tensor:
    """Its product with another normal is the share of the indirect light that this would get."""
    cosine = dot(normal, bounce)
    return normal + (bounce - normal * cosine) / cosine.clamp(min=0.3)


def unlit_share(light: Tensor, samples: Tensor) -> Tensor:
    """What a pixel keeps of its filtered light if it caught none of its own."""
    return light**2 / (light**2 + 2**-20 * samples.clamp(max=16))


def denoise(network: Network, noisy: Noisy, carried: Tensor) -> tuple[Tensor, Tensor]:
    """Colour with transparency, and the samples that it is worth, for one picture whose sides are multiples
    of GRID. `carried` is zero, or from `reproject`."""
    planes, samples = noisy.planes, noisy.samples
    raw, surface = planes[film.DIRECT] + planes[film.INDIRECT], planes[film.SURFACE]
    noise, transparency = planes[film.NOISE], planes[film.TRANSPARENCY]
    albedo = planes[film.ALBEDO] + 0.01 + 0.02 * surface[2:3] + 0.25 * surface[3:]
    normal = planes[film.NORMAL]
    normal = normal * dot(normal, normal).clamp(min=1e-6).rsqrt()
    limit = OUTLIER_RATIO * noisy.brightness
    outlier = luminance(raw) > limit
    kept = outlier & ((luminance(planes[film.DIRECT]) > limit / 2) | ((noise >= 0) & (noise < 0.5)))
    scale = ~outlier / (noisy.brightness * albedo)
    direct, indirect = planes[film.DIRECT] * scale, planes[film.INDIRECT] * scale
    unlit = luminance(direct + indirect) == 0
    history = carried[4:5] * ((8 * carried[4:5] >= samples) & (samples <= MOST_CARRIED_SAMPLES + 1))
    carried = torch.cat([carried[:4], history, carried[5:]])
    old = luminance(carried)
    innovation = (luminance(raw) - old) / (old + 2**-7 * noisy.brightness) * ((history > 0) & ~outlier)

    inputs = features(noisy, Light(direct, indirect, albedo, outlier & ~kept, innovation), carried)
    with torch.autocast("cuda", torch.float16, enabled=inputs.is_cuda):
        logits = network(inputs)

    # The innovation and the lean go through the indirect light's filter.
    lean = luminance(indirect) * lean_of(normal, planes[film.BOUNCE])
    parts = [direct, transparency, indirect, innovation, albedo, transparency, lean, transparency]
    signals = torch.cat(parts).unflatten(0, (4, 4)).transpose(0, 1)
    filtered = pyramid_filter(signals, [torch.cat([own, own[1:2]]).float() for own in logits])
    direct, indirect, albedo, lean = filtered.unbind(1)
    extras = logits[0][:, EXTRAS].float().reshape(6, *planes.shape[1:])
    direct_gain, _, indirect_gain, relief, trust, renewal = extras.split(1)

    shade = relief * (dot(normal, lean[:3]) / (luminance(indirect) + 1e-4) - dot(normal, normal))
    lighting = direct[:3] * log_gain(direct_gain).exp()
    lighting = lighting + indirect[:3] * (log_gain(indirect_gain) + softly_limited(shade, 2)).exp()
    light = lighting * albedo[:3]
    light = light * torch.where(unlit, unlit_share(luminance(light), samples), 1.0)
    color = torch.cat([light * noisy.brightness, albedo[3:]])

    trust, renewal = trust.clamp(max=20).exp(), renewal.clamp(max=20).exp()
    change = (indirect[3:] * (1 - history / (history + renewal * samples + 1e-6))).clamp(max=1)
    renewed = torch.cat([carried[:3] * (1 + change), carried[3:4]])
    color = color + (renewed - color) * (1 - samples / (samples + trust * history))
    strength = filter_strength(noise, samples) * ~kept
    color = strength * color + (1 - strength) * torch.cat([raw, transparency])
    worth = (samples + history * trust.detach().clamp(max=0.92)).clamp(max=MOST_CARRIED_SAMPLES) * ~outlier
    return color, worth

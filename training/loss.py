"""The loss: the error of the picture as it would be shown.

A target is two independent renders, each of colour and transparency, and each still noisy.
"""

from torch import Tensor

from training.model import luminance


def shown(radiance: Tensor) -> Tensor:
    lifted = radiance + 1e-4  # which bounds the slope at black
    return (lifted / (1 + lifted)) ** (1 / 2.2)


def picture_mean(values: Tensor) -> Tensor:
    return values.mean((0, 2, 3))


def shown_residual(color: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """The curve would make a noisy target too dark; the jackknife takes out most of that."""
    return shown(color) - 2 * shown((first + second) / 2) + (shown(first) + shown(second)) / 2


def true_error(picture: Tensor, targets: Tensor) -> Tensor:
    """Estimates the squared error against the true picture: the targets' noises cancel in the product."""
    own = shown(picture[:3])
    return picture_mean((own - shown(targets[:3])) * (own - shown(targets[4:7])))


def judged_error(picture: Tensor, targets: Tensor) -> Tensor:
    """As true_error, which favours a picture that is as much too dark as a noisy target. This hardly does,
    but adds a little that is the same for all pictures."""
    first, second = targets[:3], targets[4:7]
    noise = (shown(first) - shown(second)) ** 2 / 4
    return picture_mean(shown_residual(picture[:3], first, second) ** 2 - noise)


def mean_error(picture: Tensor, targets: Tensor) -> Tensor:
    """The logarithm of the mean luminance over the targets'."""
    target = (targets[:3] + targets[4:7]) / 2
    return ((picture_mean(luminance(picture)) + 1e-4) / (picture_mean(luminance(target)) + 1e-4)).log()


def block_means(picture: Tensor) -> Tensor:
    return picture.unflatten(3, (-1, 4)).unflatten(2, (-1, 4)).mean(5).mean(3)


def loss(picture: Tensor, targets: Tensor, samples: Tensor, drift_weight: Tensor) -> Tensor:
    """A picture's error counts partly relative to its own size, as in a mean of decibels, and partly relative
    to what is usual at its sample count, as in one picture with easy and hard parts."""
    color, first, second = picture[:3], targets[:3], targets[4:7]
    residual = shown_residual(color, first, second)
    error = picture_mean(residual**2)
    size = true_error(picture, targets).maximum(0.15 * error).detach() + 2e-5
    size = (size * 1.2e-3 * samples**-0.33) ** 0.5
    alpha_error = picture_mean((picture[3:] - (targets[3:4] + targets[7:]) / 2) ** 2)
    alpha_size = 0.3 * alpha_error.detach()
    error = error + 0.003 * picture_mean((color.log1p() - ((first + second) / 2).log1p()) ** 2)  # highlights
    # Means of blocks are less noisy, so their residual is less biased. It replaces most of the finer one's.
    for replaced, added in ((0.7, 0.7), (0.5, 0.6)):
        error = error - replaced * picture_mean(block_means(residual) ** 2)
        color, first, second = block_means(color), block_means(first), block_means(second)
        residual = shown_residual(color, first, second)
        error = error + added * picture_mean(residual**2)
    drift = (mean_error(picture, targets) ** 2 + 0.02**2).sqrt()
    return ((error + 0.5 * alpha_error) / (size + alpha_size) + drift_weight * drift).mean()

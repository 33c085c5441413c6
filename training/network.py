"""The U-Net. src/denoise/network.c has the same table of levels."""

import torch
from torch import Tensor, nn

# Channels, and 3x3 convolutions before and after a level gets the coarser one's result.
LEVELS = ((32, 0, 1), (48, 1, 2), (64, 1, 2), (64, 1, 2), (64, 1, 2), (64, 1, 1))
FEATURES, SIGNALS, LOGITS = 48, 3, 16


def convolution(inputs: int, outputs: int, taps: int, gain: float) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, taps, stride=2 if taps == 2 else 1, padding=taps // 3)
    assert layer.bias is not None
    nn.init.normal_(layer.weight, std=gain / (inputs * taps * taps) ** 0.5)
    nn.init.zeros_(layer.bias)
    if taps == 3:  # starts near the identity, which trains as a residual block would and costs nothing later
        layer.weight.data[:, :, 1, 1] += 0.8 * torch.eye(inputs)
    return layer


class Network(nn.Module):
    """Its layers are listed in the order in which they run, as in a file of weights."""

    def __init__(self) -> None:
        super().__init__()
        layers, inputs = [], FEATURES
        for level, (channels, encoders, _) in enumerate(LEVELS):
            layers.append(convolution(inputs, channels, 2 if level else 1, 1.4))
            layers += [convolution(channels, channels, 3, 0.6) for _ in range(encoders)]
            inputs = channels
        for level, (channels, _, decoders) in reversed(list(enumerate(LEVELS))):
            if level + 1 < len(LEVELS):
                layers.append(convolution(LEVELS[level + 1][0], 4 * channels, 1, 0.3))
            layers += [convolution(channels, channels, 3, 0.6) for _ in range(decoders)]
        self.layers = nn.ModuleList(layers)
        self.heads = nn.ModuleList(
            convolution(channels, SIGNALS * LOGITS, 1, 0.05) for channels, _, _ in LEVELS
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        """From (FEATURES, height, width) to each level's (SIGNALS, LOGITS, pixels).

        Convolutions want channels last in memory. The first layer and the heads are products of matrices,
        which change the order at no cost.
        """
        layers, skips, logits = iter(self.layers), [], []
        first = next(layers)
        x = nn.functional.linear(features.flatten(1).T, first.weight.flatten(1), first.bias)
        x = x.reshape(1, *features.shape[1:], -1).permute(0, 3, 1, 2).relu()
        for level, (_, encoders, _) in enumerate(LEVELS):
            for _ in range((level > 0) + encoders):
                x = next(layers)(x).relu()
            skips.append(x)
        for level in reversed(range(len(LEVELS))):
            if level + 1 < len(LEVELS):
                phases = next(layers)(x).permute(0, 2, 3, 1)
                batch, height, width, _ = phases.shape
                finer = (
                    phases.reshape(batch, height, width, 2, -1)
                    .transpose(2, 3)
                    .reshape(batch, 2 * height, 2 * width, -1)
                )
                x = (skips[level] + finer.permute(0, 3, 1, 2)).relu()
            for _ in range(LEVELS[level][2]):
                x = next(layers)(x).relu()
            head, pixels = self.heads[level], x.permute(0, 2, 3, 1).flatten(0, 2)
            own = torch.addmm(head.bias[:, None], head.weight.flatten(1), pixels.T)
            logits.append(own.unflatten(0, (SIGNALS, LOGITS)))
        return logits[::-1]

"""The file of weights, which src/denoise/network_weights.c reads too. It holds two sets for one network."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

SIGNATURE = b"pinhole weights 2\n"

# The second set is for films of 32 samples or more that use no history, and the first for all others.
SETS = ("general", "many-samples")


def write(path: Path, sets: Tensor) -> None:
    """Each of the two rows is rounded to the upper 12 bits of halves. A column takes three bytes."""
    bits = (sets.detach().cpu().numpy().astype("<f2").view("<u2").astype("<u4") + 8) >> 4
    bits[bits == 0x800] = 0  # a step can turn -0 into 0, and equal weights are to give equal files
    path.write_bytes(SIGNATURE + (bits[0] | bits[1] << 12).view(np.uint8).reshape(-1, 4)[:, :3].tobytes())


def read(path: Path, count: int) -> Tensor:
    """A row of `count` weights for each set."""
    data = path.read_bytes()
    if not data.startswith(SIGNATURE) or len(data) != len(SIGNATURE) + 3 * count:
        raise ValueError(f"{path} does not hold weights of this network")
    triples = np.frombuffer(data, np.uint8, offset=len(SIGNATURE)).reshape(-1, 3)
    both = np.pad(triples, ((0, 0), (0, 1))).view("<u4")[:, 0]
    halves = (np.stack([both & 0xFFF, both >> 12]) << 4).astype("<u2").view("<f2")
    return torch.from_numpy(halves.astype(np.float32))

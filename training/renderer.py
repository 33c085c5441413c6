"""Drives render_films.c, which renders many views in one process."""

import json
import os
import subprocess
from collections.abc import Sequence
from enum import IntFlag
from pathlib import Path

import numpy as np
from bench.program import PROGRAM
from bench.scenes.shapes import Array

SERVER = os.environ.get("PINHOLE_RENDER_FILMS", str(Path(PROGRAM).with_name("render_films")))

# The passes that follow the colour, in the order of `enum Pass`, with their channels.
PASSES = {
    "albedo": 3,
    "normal": 3,
    "first_hit": 2,
    "statistics": 2,
    "indirect": 4,
    "surface": 4,
    "bounce": 4,
}
LENS_FLOATS = 20

# Arrays of shape (height, width, channels), by name.
Layers = dict[str, Array]


class Part(IntFlag):
    """As in render_films.c."""

    COLOR, LAYERS, DENOISED, HISTORY = 0, 1, 2, 4


# A film's seed and samples, and what is wanted of it.
Order = tuple[int, int, Part]


class Renderer:
    def __init__(self) -> None:
        self.process = subprocess.Popen([SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self) -> None:
        self.process.communicate()

    def read(self, *shape: int) -> Array:
        assert self.process.stdout
        size = 4 * int(np.prod(shape))
        data = self.process.stdout.read(size)
        if len(data) < size:
            raise RuntimeError(f"render_films ended with status {self.process.wait()}")
        return np.frombuffer(data, np.float32).reshape(shape)

    def read_film(self, width: int, height: int, parts: Part) -> Layers:
        film = {"color": self.read(height, width, 4)}
        if parts & Part.LAYERS:
            film |= {name: self.read(height, width, channels) for name, channels in PASSES.items()}
            film["depth"] = film["first_hit"][..., :1]
            film["lens"] = self.read(LENS_FLOATS)
            film["seen_depth"] = self.read(height, width, 4)[..., 2:3]
            film["motion"] = self.read(height, width, 3)
        return film | ({"denoised": self.read(height, width, 4)} if parts & Part.DENOISED else {})

    def render(self, flags: Sequence[object], size: tuple[int, int], films: Sequence[Order]) -> list[Layers]:
        assert self.process.stdin
        words = [*map(str, flags), f"--size={size[0]}x{size[1]}"]
        self.process.stdin.write(json.dumps({"flags": words, "films": films}).encode() + b"\n")
        self.process.stdin.flush()
        return [self.read_film(*size, parts) for _, _, parts in films]

"""Error against time: comparing such curves, and plotting them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.scenes.gltf import Json


@dataclass
class Point:
    spp: float
    seconds: float
    error: float  # relative MSE

    def __str__(self) -> str:
        spent = f"{self.spp:6.4g} spp {self.seconds:8.4f} s"
        return f"{spent}  error {self.error:.4g}  error x seconds {self.error * self.seconds:.4g}"


def seconds_to_reach(curve: list[Point], error: float) -> float:
    """Interpolates on logarithmic axes. Beyond the curve's ends, error is taken to fall as 1 / time."""
    points = sorted(curve, key=lambda point: point.error)
    products = [np.log(point.error * point.seconds) for point in points]
    return float(
        np.exp(np.interp(np.log(error), np.log([point.error for point in points]), products)) / error
    )


def plot(path: Path, scenes: Json, time_label: str, error_label: str) -> None:
    """One panel for each scene, with a curve for each renderer."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2 * len(scenes), 3.8), layout="constrained")
    for axes, (scene, renderers) in zip(
        figure.subplots(1, len(scenes), squeeze=False)[0], scenes.items(), strict=True
    ):
        for name, result in renderers.items():
            seconds, errors = ([point[key] for point in result["curve"]] for key in ("seconds", "error"))
            axes.loglog(seconds, errors, "o-", label=name)
        axes.set(title=scene, xlabel=time_label, ylabel=error_label)
        axes.tick_params(which="minor", labelbottom=False, labelleft=False)
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path, dpi=110)

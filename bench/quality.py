"""What adaptive sampling and the denoisers gain. docs/benchmarks.md gives the method."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path

from bench import denoising, pictures, program
from bench.curves import Point, plot, seconds_to_reach
from bench.scenes.gltf import Json
from bench.scenes.shapes import Array

MEASURES = {"relative MSE": pictures.relative_error, "display MSE": pictures.display_error}


def render(options: argparse.Namespace, *flags: object) -> tuple[Array, Json]:
    return program.render(*flags, "--device", options.device, "--size", options.size)


def measure_adaptive(options: argparse.Namespace, _: Path) -> Json:
    scene = [program.data("gltf/ToyCar") / "ToyCar.gltf", "--env", options.env]
    most = options.reference_spp
    reference = render(options, *scene, "--spp", 4 * most, "--seed", 1000)[0]
    runs: dict[str, list[list[object]]] = {
        "uniform": [["--spp", most // divisor] for divisor in (32, 8, 2)],
        "adaptive": [["--noise", threshold, "--spp", 4 * most] for threshold in options.thresholds],
    }
    curves: dict[str, dict[str, list[Point]]] = {measure: {name: [] for name in runs} for measure in MEASURES}
    for name, choices in runs.items():
        for flags in choices:
            picture, report = render(options, *scene, *flags)
            for measure, error_of in MEASURES.items():
                point = Point(report["mean_spp"], report["trace_seconds"], error_of(picture, reference))
                curves[measure][name].append(point)
                print(f"{measure:12} {point} ", *flags, flush=True)
    results: Json = {}
    for measure, both in curves.items():
        gains = [seconds_to_reach(both["uniform"], point.error) / point.seconds for point in both["adaptive"]]
        for threshold, gain in zip(options.thresholds, gains, strict=True):
            print(f"--noise {threshold} reaches its {measure} {gain:.2f} times as soon as uniform sampling")
        results[measure] = {name: {"curve": [asdict(point) for point in both[name]]} for name in both}
        results[measure]["adaptive"]["gains"] = gains
    plot(options.output / "quality-adaptive.png", results, "seconds", "error")
    return results


def main() -> int:
    parts = {
        "views": denoising.measure_views,
        "flight": denoising.measure_flight,
        "cost": denoising.measure_cost,
        "adaptive": measure_adaptive,
    }
    parser = program.parser(__doc__, parts)
    parser.add_argument(
        "--reference-spp",
        type=int,
        default=1024,
        help="up to 16 times this for `flight`, and four times for `adaptive`",
    )
    parser.add_argument(
        "--own-references", type=int, metavar="SPP", help="for `views`: also judge by cleaner references"
    )
    parser.add_argument("--thresholds", type=float, nargs="+", default=[0.1, 0.05], help="for --noise")
    parser.add_argument("--env", default="sky", help="for `adaptive`")
    parser.add_argument("--frames", type=int, nargs="+", default=[40, 240], help="for `flight`, from 1")
    parser.add_argument("--samples", type=int, nargs="+", default=[1, 4, 16, 64, 256], help="for `views`")
    options = parser.parse_args()
    results = program.run_parts("quality", options, lambda part, scratch: parts[part](options, scratch))
    return 0 if len(results) == len(options.only) else 1


if __name__ == "__main__":
    sys.exit(main())

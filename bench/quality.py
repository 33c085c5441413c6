"""What adaptive sampling and the fast denoiser gain. docs/benchmarks.md gives the method."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path

from bench import pictures, program
from bench.curves import Point, plot, seconds_to_reach
from bench.scenes.gltf import Json
from bench.scenes.shapes import Array

PLAIN_SAMPLES = 32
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


def measure_still(options: argparse.Namespace, _: Path) -> Json:
    side = options.size.split("x")[1]
    scene = [program.ROOT / "assets" / "cornell-box.glb", "--env", "none", "--device", options.device]
    reference, plain, filtered = (
        program.render(
            *scene, "--size", f"{side}x{side}", "--seed", seed, "--spp", spp, "--denoise", denoiser
        )[0]
        for seed, spp, denoiser in [
            (1000, options.reference_spp, "off"),
            (0, PLAIN_SAMPLES, "off"),
            (0, 4, "fast"),
        ]
    )
    pictures.save_strip(options.output / "quality-still.png", [reference, filtered, plain])
    results = {
        "4 filtered samples": pictures.relative_error(filtered, reference),
        f"{PLAIN_SAMPLES} plain samples": pictures.relative_error(plain, reference),
        "change of brightness": pictures.disagreement(filtered, reference, 1)[0],
    }
    print(", ".join(f"{name}: {value:.4g}" for name, value in results.items()), flush=True)
    return results


def residuals(options: argparse.Namespace, frame: Json) -> tuple[Array, dict[str, Array]]:
    """The converged picture of a written frame's view, and how far the two contenders are from it."""
    view: list[object] = [*program.STANDARD_SCENE, "--fov", frame["camera"]["fov"]]
    for name in ("eye", "target", "up"):
        view += [f"--{name}", ",".join(map(str, frame["camera"][name]))]
    reference, _ = render(options, *view, "--spp", options.reference_spp, "--seed", 1000 + frame["frame"])
    plain, _ = render(options, *view, "--spp", PLAIN_SAMPLES, "--seed", 1 + frame["frame"])
    return reference, {
        "filtered": pictures.load_pfm(Path(frame["file"])) - reference,
        "plain": plain - reference,
    }


def measure_motion(options: argparse.Namespace, scratch: Path) -> Json:
    flight = [
        "--benchmark",
        "--headless",
        "--motion",
        "--denoise",
        "fast",
        "--frames",
        max(options.frames) + 1,
    ]
    common = [*program.STANDARD_SCENE, "--device", options.device, "--size", options.size]
    written = program.run(*common, *flight, "-o", scratch / "frame_####.pfm")["written"]
    results: Json = {}
    for index in options.frames:
        (_, before), (reference, now) = (residuals(options, written[at]) for at in (index - 1, index))
        for name, residual in now.items():
            error = pictures.relative_square(residual, reference)
            flicker = pictures.relative_square(residual - before[name], reference)
            print(f"frame {index}, {name}: error {error:.4g}, flicker {flicker:.4g}", flush=True)
            results[f"{index} {name}"] = {"error": error, "flicker": flicker}
    strip = [reference, reference + now["filtered"], reference + now["plain"]]
    pictures.save_strip(options.output / "quality-motion.png", strip)
    return results


def main() -> int:
    parts = {"adaptive": measure_adaptive, "still": measure_still, "motion": measure_motion}
    parser = program.parser(__doc__, parts)
    parser.add_argument("--reference-spp", type=int, default=1024, help="four times this for `adaptive`")
    parser.add_argument("--thresholds", type=float, nargs="+", default=[0.1, 0.05], help="for --noise")
    parser.add_argument("--env", default="sky", help="for `adaptive`")
    parser.add_argument("--frames", type=int, nargs="+", default=[20, 40], help="of the flight, from 1")
    options = parser.parse_args()
    results = program.run_parts("quality", options, lambda part, scratch: parts[part](options, scratch))
    return 0 if len(results) == len(options.only) else 1


if __name__ == "__main__":
    sys.exit(main())

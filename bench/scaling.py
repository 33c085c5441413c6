"""Start-up time, and time and memory on large scenes. docs/benchmarks.md gives the method."""

import argparse
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import program
from bench.scenes import stress
from bench.scenes.gltf import Document, Json


def save_scene(make: Callable[[int], Document], count: int, path: Path) -> None:
    make(count).save(path)


def generate(make: Callable[[int], Document], count: int, path: Path) -> Path:
    """In another process, because a child starts with its parent's peak memory as its own."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(save_scene, make, count, path).result()
    return path


def benchmark(options: argparse.Namespace, label: str, frames: int, *flags: object, **variables: str) -> Json:
    common = ["--benchmark", "--headless", "--device", options.device, "--size", options.size]
    report = program.run(*flags, *common, "--frames", frames, **variables)
    stages = ", ".join(f"{stage} {time:.0f}" for stage, time in report["startup_ms"].items())
    print(f"{label}: {report['triangles']} triangles on {report['device']}\n  start-up in ms: {stages}")
    print(f"  frame {report['frame_ms']['median']:.2f} ms")
    for memory in ("host", "device"):
        size = report[f"{memory}_bytes"]
        print(
            f"  {memory} {size / 2**20:.0f} MiB, {size / report['triangles']:.1f} bytes a triangle",
            flush=True,
        )
    return report


def measure_startup(options: argparse.Namespace, scratch: Path) -> Json:
    return {
        label: benchmark(options, label, 1, *program.STANDARD_SCENE, XDG_CACHE_HOME=str(scratch))
        for label in ("cold", "warm", "warm again")
    }


def measure_triangles(options: argparse.Namespace, scratch: Path) -> Json:
    reports = {}
    sizes = {
        "warm-up": options.triangles // 100,
        "tenth": options.triangles // 10,
        "whole": options.triangles,
    }
    for label, count in sizes.items():
        scene = generate(stress.badlands, count, scratch / "scene.glb")
        reports[label] = benchmark(options, label, 10, scene, "--bounces", 5)
    tenth, whole = reports["tenth"], reports["whole"]
    growth = {key: whole[key] / tenth[key] for key in ("host_bytes", "device_bytes")}
    growth |= {
        key: whole["startup_ms"][key] / tenth["startup_ms"][key] for key in ("load", "bvh", "first_frame")
    }
    print("growth: " + ", ".join(f"{key} {factor:.1f} times" for key, factor in growth.items()), flush=True)
    return reports | {"growth": growth}


def measure_instances(options: argparse.Namespace, scratch: Path) -> Json:
    scene = generate(stress.boulder_field, options.instances, scratch / "scene.glb")
    runs = {"warm-up": 1, f"{options.instances} instances": 20}
    return {label: benchmark(options, label, frames, scene, "--bounces", 5) for label, frames in runs.items()}


def main() -> int:
    parts = {"startup": measure_startup, "triangles": measure_triangles, "instances": measure_instances}
    parser = program.parser(__doc__, parts)
    parser.add_argument("--triangles", type=int, default=10_000_000)
    parser.add_argument("--instances", type=int, default=100_000)
    options = parser.parse_args()
    results = program.run_parts("scaling", options, lambda part, scratch: parts[part](options, scratch))
    return 0 if len(results) == len(options.only) else 1


if __name__ == "__main__":
    sys.exit(main())

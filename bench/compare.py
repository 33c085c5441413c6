"""Time to equal error of pinhole, Mitsuba 3 and Cycles. docs/benchmarks.md gives the method."""

import argparse
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import pictures, program
from bench.curves import Point, plot, seconds_to_reach
from bench.peers import worker
from bench.scenes import stress
from bench.scenes.gltf import Json
from bench.scenes.shapes import Array

SCENES = ["standard", "cornell", "emitters", "triangles"]
BY_POWER = "pinhole, lights by power"
MOST_MEAN_DIFFERENCE, MOST_BLOCK_DIFFERENCE = 0.03, 0.05
LEAST_BLOCK_SAMPLES = 20_000  # with fewer, noise alone would exceed that
REFERENCE_FACTOR = 16  # the reference has this many times the samples of any timed picture


@dataclass
class Peer:
    command: list[str]
    choices: dict[str, list[object]]  # of each setting; the search starts from the first


BLENDER = [
    "blender",
    "--background",
    "--factory-startup",
    "--python-use-system-env",
    "--python-exit-code",
    "1",
]
PEERS = {
    "mitsuba": Peer(
        [sys.executable, "-m", "bench.peers.mitsuba_worker"],
        {
            "sampler": ["multijitter", "independent", "ldsampler", "stratified"],
            "roulette_depth": [5, 3, 4, 2, 99],
            "launches": [1, 4],
        },
    ),
    "cycles": Peer(
        [*BLENDER, "--python", str(program.ROOT / "bench" / "peers" / "cycles_worker.py")],
        {
            "sampling_pattern": ["SOBOL", "PROGRESSIVE_MULTI_JITTER"],
            "min_light_bounces": [0, 1, 2, 3, 8],
            "debug_use_spatial_splits": [True, False],
            "light_sampling_threshold": [0.0, 0.01],
        },
    ),
}


def make_job(name: str, options: argparse.Namespace, scratch: Path) -> worker.Job:
    scene = scratch / "scene.glb"
    if name == "emitters":
        stress.lantern_hall().save(scene)
    elif name == "triangles":
        # Flat shaded, since each renderer treats bent normals in its own way.
        stress.badlands(options.triangles, smooth=False).save(scene)
    else:
        scene = program.SPONZA if name == "standard" else program.ROOT / "assets" / "cornell-box.glb"
    width, height = map(int, options.size.split("x"))
    environment = str(program.SKY.resolve()) if name in ("standard", "triangles") else "none"
    return worker.Job(
        str(scene), environment, height if name == "cornell" else width, height, 5, options.device
    )


class Comparison:
    """Of the renderers on one scene."""

    def __init__(self, job: worker.Job, options: argparse.Namespace) -> None:
        self.job, self.options = job, options
        self.ladder = [spp for spp in (options.spp // 16, options.spp // 4, options.spp) if spp >= 4]
        self.reference, report = self.pinhole(REFERENCE_FACTOR * options.spp, seed=1000)
        self.pictures = [self.reference]
        print(
            f"{report['triangles']} triangles at {job.width}x{job.height} on {report['device']}", flush=True
        )

    def pinhole(self, spp: int, seed: int, **variables: str) -> tuple[Array, Json]:
        job = self.job
        view = ["--env", job.environment, "--bounces", job.bounces, "--size", f"{job.width}x{job.height}"]
        return program.render(
            job.scene, *view, "--device", job.device, "--spp", spp, "--seed", seed, **variables
        )

    def measure_pinhole(self, name: str, **variables: str) -> Json:
        by_cpu = self.options.clock == "cpu"
        one_sample = min(self.pinhole(1, 0, **variables)[1]["cpu_seconds"] for _ in range(2)) if by_cpu else 0
        curve = []
        for spp in self.ladder:
            picture, report = self.pinhole(spp, 0, **variables)
            seconds = (
                (report["cpu_seconds"] - one_sample) * spp / (spp - 1) if by_cpu else report["trace_seconds"]
            )
            curve.append(Point(spp, seconds, pictures.relative_error(picture, self.reference)))
            print(f"{name} {curve[-1]}", flush=True)
        return self.conclude(name, curve, picture)

    def conclude(self, name: str, curve: list[Point], picture: Array) -> Json:
        """Checks a renderer's best picture against the reference."""
        self.pictures.append(picture)
        block = max(self.job.height // 9, round((LEAST_BLOCK_SAMPLES / self.options.spp) ** 0.5))
        mean, blocks = pictures.disagreement(picture, self.reference, min(block, *picture.shape[:2]))
        print(
            f"{name} differs from the reference by {mean:+.2%} in the mean, {blocks:.2%} in blocks",
            flush=True,
        )
        agrees = abs(mean) <= MOST_MEAN_DIFFERENCE and blocks <= MOST_BLOCK_DIFFERENCE
        return {"curve": [asdict(point) for point in curve], "mean": mean, "blocks": blocks, "agrees": agrees}

    def sample_peer(self, renderer: worker.Renderer, settings: Json, spp: int) -> tuple[Point, Array]:
        """Two renders give the error against the peer's own converged picture; the faster gives the time."""
        first, second = (renderer(settings, spp, seed) for seed in (1, 2))
        seconds = min(
            run.cpu_seconds if self.options.clock == "cpu" else run.seconds for run in (first, second)
        )
        error = pictures.relative_square(first.picture - second.picture, self.reference) / 2
        return Point(spp, seconds, error), (first.picture + second.picture) / 2

    def tune_peer(self, name: str, renderer: worker.Renderer) -> Json:
        """Varies one setting at a time, and keeps each change that lowers error x seconds."""
        choices = PEERS[name].choices
        best: Json = {key: values[0] for key, values in choices.items()}
        changes: list[Json] = [{}]
        changes += [{key: value} for key, values in choices.items() for value in values[1:]]
        least, deadline = float("inf"), float("inf")
        for change in changes:
            if time.monotonic() > deadline:
                print(f"{name} had no time to try {change}", flush=True)
                continue
            point, _ = self.sample_peer(renderer, best | change, max(self.options.spp // 4, 4))
            print(f"{name} {point}  trying {change or best}", flush=True)
            if 0 < point.error * point.seconds < least:
                best, least = best | change, point.error * point.seconds
            deadline = min(deadline, time.monotonic() + self.options.tuning_seconds)
        return best

    def measure_peer(self, name: str, scratch: Path) -> Json:
        with worker.start(PEERS[name].command, self.job, scratch) as renderer:
            settings, curve = self.tune_peer(name, renderer), []
            print(f"{name} is best with {settings}", flush=True)
            for spp in self.ladder:
                point, picture = self.sample_peer(renderer, settings, spp)
                curve.append(point)
                print(f"{name} {point}", flush=True)
        return self.conclude(name, curve, picture) | {"settings": settings}


def print_table(results: Json) -> None:
    """Times are to the least error that every renderer reached."""
    print("\n| Scene | Renderer | Error | Seconds | Error x seconds | Times pinhole's |\n" + "|---" * 6 + "|")
    for scene, renderers in results.items():
        curves = {name: [Point(**point) for point in result["curve"]] for name, result in renderers.items()}
        error = max(curve[-1].error for curve in curves.values())
        for name, curve in curves.items():
            seconds = seconds_to_reach(curve, error)
            ratio = seconds / seconds_to_reach(curves["pinhole"], error)
            verdict = f"{ratio:.2f}" if renderers[name]["agrees"] else "pictures differ"
            print(f"| {scene} | {name} | {error:.3g} | {seconds:.3g} | {error * seconds:.3g} | {verdict} |")


def main() -> int:
    parser = program.parser(__doc__, SCENES)
    parser.add_argument("--peers", nargs="+", choices=list(PEERS), help="default: all that run on the device")
    parser.add_argument("--spp", type=int, choices=[16, 64, 256, 1024], default=64, help="most timed samples")
    parser.add_argument("--triangles", type=int, default=10_000_000, help="in the scene of that name")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu suits shared cores")
    parser.add_argument("--tuning-seconds", type=float, default=600, help="for each peer and scene")
    options = parser.parse_args()
    peers = options.peers or (["mitsuba"] if options.device == "gpu" else list(PEERS))

    def measure(scene: str, scratch: Path) -> Json:
        comparison = Comparison(make_job(scene, options, scratch), options)
        results = {"pinhole": comparison.measure_pinhole("pinhole")}
        if scene == "emitters":
            results[BY_POWER] = comparison.measure_pinhole(
                BY_POWER, PINHOLE_KERNEL_OPTIONS="-DLIGHTS_BY_POWER"
            )
        for peer in peers:
            try:
                results[peer] = comparison.measure_peer(peer, scratch)
            except (RuntimeError, OSError) as failure:
                print(f"{peer} failed: {failure}", file=sys.stderr, flush=True)
        shrink = -(-comparison.job.height // 360)
        small = [pictures.block_means(picture, shrink) for picture in comparison.pictures]
        pictures.save_strip(options.output / f"compare-{scene}.png", small)
        return results

    results = program.run_parts("compare", options, measure)
    if results:
        print_table(results)
        plot(
            options.output / "compare.png",
            results,
            "CPU seconds" if options.clock == "cpu" else "seconds",
            "relative MSE",
        )
    complete = all(peer in results.get(scene, {}) for scene in options.only for peer in peers)
    agreed = all(result["agrees"] for renderers in results.values() for result in renderers.values())
    return 0 if complete and agreed else 1


if __name__ == "__main__":
    sys.exit(main())

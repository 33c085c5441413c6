"""The time for one sample of the hard views, beside another build's. docs/benchmarks.md gives the method."""

import argparse
import statistics
import sys
from pathlib import Path

from bench import builds, program, views
from bench.scenes.gltf import Json


def measure(options: argparse.Namespace, name: str) -> Json:
    view, _ = views.shrunk(views.hard_view(name, options.device), views.reference_of(name), options.shrink)
    paths = {"pinhole": program.PROGRAM, "against": options.against}
    rounds = [
        {
            label: builds.Build(path, view, "wall").render(*builds.plain_flags(path), f"--spp={options.spp}")
            for label, path in paths.items()
        }
        for _ in range(options.rounds)
    ]
    times = {
        label: 1000 * statistics.median(own[label].seconds for own in rounds) / options.spp for label in paths
    }
    gain = times["against"] / times["pinhole"]
    print(
        f"{times['pinhole']:.2f} ms against {times['against']:.2f} ms: {gain:.2f} times as fast", flush=True
    )
    return times | {"gain": gain}


def main() -> int:
    parser = program.parser(__doc__, views.HARD)
    parser.add_argument("--against", metavar="PROGRAM", required=True, help="another build of pinhole")
    parser.add_argument(
        "--shrink", type=int, default=1, metavar="N", help="divides each side of the pictures"
    )
    parser.add_argument("--spp", type=int, default=4, help="of each render")
    parser.add_argument("--rounds", type=int, default=5, help="in which the builds take turns")
    options = parser.parse_args()

    def measure_part(name: str, _: Path) -> Json:
        return measure(options, name)

    results = program.run_parts("sample_time", options, measure_part)
    if results:
        mean = statistics.geometric_mean(each["gain"] for each in results.values())
        print(f"geometric mean: {mean:.2f} times")
    return 0 if len(results) == len(options.only) else 1


if __name__ == "__main__":
    sys.exit(main())

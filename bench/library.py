"""What edits, sequences, data sets and new renderers cost. docs/benchmarks.md gives the method."""

import argparse
import ctypes
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from bench import builds, program
from bench.peers.glb import Glb
from bench.scenes import shapes
from bench.scenes.gltf import Document, Json, aim, matte

# The checkout's package, over the library that was built with the program.
sys.path.insert(0, str(program.ROOT / "python"))
os.environ.setdefault("PINHOLE_LIBRARY", str(Path(program.PROGRAM).with_name("libpinhole.so")))
import pinhole  # noqa: E402

BOX = shapes.box((-0.3, -0.3, -0.3), (0.3, 0.3, 0.3))
PASSES = "albedo,normal,depth,id"


def standard_renderer(options: argparse.Namespace, **settings: Any) -> pinhole.Renderer:
    return pinhole.Renderer(program.SPONZA, env=program.SKY, bounces=5, device=options.device, **settings)


def in_view(camera: shapes.Array, right: float) -> list[float]:
    """A point 4 m before a camera of this matrix."""
    return list((camera @ [right, 0, -4, 1])[:3])


def frames_time(renderer: pinhole.Renderer, edit: Callable[[int], None], count: int) -> Json:
    """Milliseconds of an edit and its frame: the first, the median, and the median without tracing."""
    wholes, rests = [], []
    for step in range(count + 2):
        start = time.perf_counter()
        edit(step)
        traced = renderer.render().trace_seconds
        wholes.append(1000 * (time.perf_counter() - start))
        rests.append(wholes[-1] - 1000 * traced)
    return {"first": wholes[0], "frame": statistics.median(wholes[2:]), "rest": statistics.median(rests[2:])}


def measure_edits(options: argparse.Namespace, scratch: Path) -> Json:
    with standard_renderer(options, size=options.size, spp=1) as renderer:
        hall, floor = renderer.objects[renderer.object_names[1]], renderer.materials["floor"]
        camera, home = renderer.camera.matrix, np.array(hall.translation)
        box = renderer.add_mesh(BOX.positions, BOX.triangles, material=floor)
        edits: dict[str, Callable[[int], None]] = {
            "move a box": lambda step: setattr(box, "translation", in_view(camera, 0.01 * step)),
            "hide the box": lambda step: setattr(box, "visible", step % 2 == 1),
            "edit a material": lambda step: setattr(floor, "base_color", (1 - 0.1 * (step % 2), 1, 1, 1)),
            "move Sponza": lambda step: setattr(hall, "translation", home + 0.001 * (step + 1)),
        }
        results = {}
        for label, edit in edits.items():
            edited = frames_time(renderer, edit, options.frames)
            still = frames_time(renderer, lambda step: None, options.frames)
            results[label] = {"edited": edited, "still": still, "extra_ms": edited["rest"] - still["rest"]}
            print(
                f"{label}: {results[label]['extra_ms']:.2f} ms extra; frame {edited['frame']:.2f} ms, "
                f"{still['frame']:.2f} ms when still, {edited['first']:.0f} ms the first time",
                flush=True,
            )
        return results


def animated_sponza(path: Path) -> Path:
    """Sponza, with a box that crosses the view in a second."""
    source, document = Glb(str(program.SPONZA)), Document()
    camera, _ = source.camera()
    document.json, document.extensions = source.json, set(source.json.get("extensionsUsed", []))
    document.blobs, document.byte_count = [np.frombuffer(source.bytes, np.uint8)], len(source.bytes)
    document.place(BOX, matte("box", (0.8, 0.1, 0.1)), in_view(camera, -1))
    keys = np.array([in_view(camera, -1), in_view(camera, 1)])
    document.animate(len(document.json["nodes"]) - 1, "translation", keys)
    document.save(path)
    return path


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keeps this process, and so its children, to that many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def measure_sequence(options: argparse.Namespace, scratch: Path) -> Json:
    scene = (animated_sponza(scratch / "scene.glb"), *program.STANDARD_SCENE[1:], "--device", options.device)
    common = (*scene, "--size", options.view_size, "--spp", 4, "-o", scratch / "frame_###.png")
    # The turntable hardly turns, so that both trace the same view.
    kinds = {"moving": ("--frame-rate", options.frames), "turntable": ("--turntable", 1_000_000)}
    for flags in kinds.values():
        program.run(*common, *flags, "--sequence", "0:1")  # fills the kernel cache
    results = {}
    for cores in sorted({2, len(os.sched_getaffinity(0))}):
        with on_cores(cores):
            runs = {
                kind: program.run(*common, *flags, "--sequence", f"0:{options.frames - 1}")
                for kind, flags in kinds.items()
            }
        whole = [run["process_seconds"] for run in runs.values()]
        steady = [run["wall_seconds"] - run["startup_ms"]["first_frame"] / 1000 for run in runs.values()]
        results[f"{cores} cores"] = runs | {
            "ratio": whole[0] / whole[1],
            "steady_ratio": steady[0] / steady[1],
        }
        print(
            f"{cores} cores: {whole[0]:.2f} s against {whole[1]:.2f} s, {whole[0] / whole[1]:.2f} times; "
            f"{steady[0] / steady[1]:.2f} times without start-up",
            flush=True,
        )
    return results


def views_write(options: argparse.Namespace, path: Path) -> None:
    """Looks about from points near Sponza's own camera. This fills the kernel cache too."""
    with standard_renderer(options, size=options.view_size, spp=1, aov=PASSES) as renderer:
        home, random = renderer.render().camera, np.random.default_rng(0)
        views = []
        for index in range(options.views):
            eye, target = (home.matrix @ [*random.uniform(-0.3, 0.3, 2), z, 1] for z in (0, -1))
            matrix = np.reshape(aim(list(eye[:3]), list(target[:3]))["matrix"], (4, 4)).T
            views.append((pinhole.Camera(matrix, home.size, home.intrinsics), path.with_name(f"{index}.png")))
        renderer.write_cameras(path, views)


def shares_print(label: str, traced: float, whole: float, startup: float) -> Json:
    shares = {"share": traced / whole, "steady_share": traced / (whole - startup)}
    print(
        f"{label}: tracing took {traced:.2f} s of {whole:.2f} s, {shares['share']:.1%}; "
        f"{shares['steady_share']:.1%} without {startup:.2f} s of start-up",
        flush=True,
    )
    return shares | {"trace_seconds": traced, "seconds": whole, "startup_seconds": startup}


def disk_measure(folder: Path) -> Json:
    """How long the disk alone takes for the folder's files, written and synced by a thread for each core."""
    files = {path.with_suffix(".copy"): path.read_bytes() for path in folder.iterdir()}

    def write(path: Path) -> None:
        with path.open("wb") as stream:
            stream.write(files[path])
            stream.flush()
            os.fsync(stream.fileno())

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(write, files))
    seconds, size = time.perf_counter() - start, sum(map(len, files.values()))
    print(f"  the disk alone takes {seconds:.2f} s for those {size / 1e6:.0f} MB", flush=True)
    return {"disk_seconds": seconds, "bytes": size}


def python_views(options: argparse.Namespace, listed: Path, together: bool) -> Json:
    start, traced = time.perf_counter(), 0.0
    with standard_renderer(options, size=options.view_size, spp=16, aov=PASSES) as renderer:
        startup = time.perf_counter() - start
        cameras = pinhole.read_cameras(listed)
        singly = (renderer.render(camera=camera) for camera in cameras)
        for frame in renderer.render_views(cameras) if together else singly:
            arrays = dict(frame)
            traced += frame.trace_seconds
    label = f"Python's {'render_views' if together else 'render'}, to {len(arrays)} arrays"
    return shares_print(label, traced, time.perf_counter() - start, startup)


def measure_views(options: argparse.Namespace, scratch: Path) -> Json:
    listed = scratch / "transforms.json"
    views_write(options, listed)
    results = {
        "python": python_views(options, listed, True),
        "python, one by one": python_views(options, listed, False),
    }
    flags = (*program.STANDARD_SCENE, "--device", options.device, "--spp", 16, "--aov", PASSES)
    outputs = {"PNG": ["png"], "EXR": ["exr"], "EXR with RLE": ["exr", "--exr-compression", "rle"]}
    for label, (extension, *more) in outputs.items():
        with TemporaryDirectory(dir=scratch) as folder:
            report = program.run(*flags, "--cameras", listed, "-o", f"{folder}/###.{extension}", *more)
            startup = report["startup_ms"]["first_frame"] / 1000
            shares = shares_print(
                f"--cameras to {label}", report["trace_seconds"], report["process_seconds"], startup
            )
            results[label] = shares | disk_measure(Path(folder))
    return results


def measure_standard(options: argparse.Namespace, scratch: Path) -> Json:
    flags = ("--benchmark", "--headless", "--device", options.device, "--size", options.size)
    programs = {"this": program.PROGRAM} | ({"other": options.against} if options.against else {})
    times: dict[str, list[float]] = {label: [] for label in programs}
    for _ in range(3):
        for label, path in programs.items():
            own = (*flags, *builds.plain_flags(path), "--frames", options.frames)
            report = program.run(*program.STANDARD_SCENE, *own, program=path)
            times[label].append(report["frame_ms"]["median"])
    medians = {label: statistics.median(runs) for label, runs in times.items()}
    for label, median in medians.items():
        print(
            f"{programs[label]}: {median:.3f} ms, {median / medians.get('other', median):.3f} times",
            flush=True,
        )
    return {"runs_ms": times, "median_ms": medians}


class HeapInfo(ctypes.Structure):
    """glibc's struct mallinfo2."""

    NAMES = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in NAMES.split()]


def process_measure() -> dict[str, int]:
    heap_measure = ctypes.CDLL(None).mallinfo2
    heap_measure.restype = HeapInfo
    heap = heap_measure()
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return {
        "resident KiB": resident_pages * os.sysconf("SC_PAGESIZE") // 1024,
        "allocated KiB": (heap.uordblks + heap.hblkhd) // 1024,
        "descriptors": len(os.listdir("/proc/self/fd")),
        "threads": len(os.listdir("/proc/self/task")),
    }


def measure_cycles(options: argparse.Namespace, scratch: Path) -> Json:
    document = Document()
    document.place(BOX, matte("box", (0.8, 0.1, 0.1)))
    document.save(scratch / "box.glb")
    results, start = {}, time.perf_counter()
    for cycle in range(1, options.cycles + 1):
        with pinhole.Renderer(scratch / "box.glb", device=options.device, env=(1, 1, 1)) as renderer:
            renderer.render(size=(32, 32), spp=1)
        if cycle % max(options.cycles // 10, 1) == 0:
            results[str(cycle)] = figures = process_measure()
            listing = ", ".join(f"{value} {name}" for name, value in figures.items())
            print(f"after {cycle} cycles and {time.perf_counter() - start:.1f} s: {listing}", flush=True)
    return results


def main() -> int:
    parts = {
        "edits": measure_edits,
        "sequence": measure_sequence,
        "views": measure_views,
        "standard": measure_standard,
        "cycles": measure_cycles,
    }
    parser = program.parser(__doc__, parts)
    parser.add_argument("--view-size", default="512x512", metavar="WxH", help="of sequences and views")
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument("--views", type=int, default=200)
    parser.add_argument("--cycles", type=int, default=1000)
    parser.add_argument("--against", metavar="PROGRAM", help="another build, for the standard frame")
    options = parser.parse_args()

    def measure(part: str, scratch: Path) -> Json:
        try:
            return parts[part](options, scratch)
        except pinhole.Error as failure:
            raise RuntimeError(failure) from failure

    return 0 if len(program.run_parts("library", options, measure)) == len(options.only) else 1


if __name__ == "__main__":
    sys.exit(main())

"""The parts of bench.quality that measure the denoisers. docs/benchmarks.md gives the methods."""

import argparse
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench import pictures, program
from bench.scenes.gltf import Json
from bench.scenes.shapes import Array
from bench.views import HARD, hard_view, reference_of

VIEWS = tuple(name for name in HARD if name != "water")
DENOISERS = ("off", "fast", "oidn", "neural")
SEED = 7
FLIGHT_PERIOD = 240  # frames, after which --motion is back at the view


def view_flags(options: argparse.Namespace, name: str, camera: Json | None = None) -> list[object]:
    view = hard_view(name, options.device)
    return replace(view, camera=view.camera | (camera or {})).flags()


def pinhole(*flags: object) -> str:
    """Its messages, for modes that write no report."""
    done = subprocess.run([program.PROGRAM, *map(str, flags)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stderr


def denoised_alike(options: argparse.Namespace, name: str, samples: int, scratch: Path) -> dict[str, Array]:
    """The same samples and guides through each denoiser."""
    flags, stem = (
        [*view_flags(options, name), f"--spp={samples}", f"--seed={SEED}"],
        scratch / f"{name}-{samples}",
    )
    program.run(*flags, "--denoise=neural", f"--output={stem}.exr", f"--output={stem}-neural.pfm")
    program.run(*flags, "--denoise=fast", f"--output={stem}-fast.pfm")
    for denoiser in ("off", "oidn"):
        pinhole("--merge", f"{stem}.exr", f"--denoise={denoiser}", f"--output={stem}-{denoiser}.pfm")
    return {denoiser: pictures.load_pfm(Path(f"{stem}-{denoiser}.pfm")) for denoiser in DENOISERS}


def own_reference(options: argparse.Namespace, name: str) -> Array:
    """With guiding and photons, and so cleaner than the stored one. It is kept for later runs."""
    path = options.output / f"reference-{name}-{options.own_references}.pfm"
    if not path.exists():
        program.run(*view_flags(options, name), f"--spp={options.own_references}", "--seed=1000", "-o", path)
    return pictures.load_pfm(path)


def figures_against(reference: Array, renders: dict[int, dict[str, Array]]) -> Json:
    """Each denoiser's PSNR at each sample count, and the network's lead over Open Image Denoise."""
    figures = {d: [pictures.psnr(render[d], reference) for render in renders.values()] for d in DENOISERS}
    return figures | {"lead": np.subtract(figures["neural"], figures["oidn"]).tolist()}


def measure_views(options: argparse.Namespace, scratch: Path) -> Json:
    def measure(name: str) -> Json:
        reference = reference_of(name)
        renders = {samples: denoised_alike(options, name, samples, scratch) for samples in options.samples}
        rows = [[render["oidn"], render["neural"], reference] for render in list(renders.values())[::2]]
        pictures.save_shown(options.output / f"quality-{name}.png", rows, reference)
        means = {samples: render["neural"].mean(dtype=float) for samples, render in renders.items()}
        figures = figures_against(reference, renders)
        if options.own_references:
            own = figures_against(own_reference(options, name), renders)
            figures |= {f"{row}, by own references": values for row, values in own.items()}
        return figures | {
            "mean over the film's": [
                means[n] / render["off"].mean(dtype=float) for n, render in renders.items()
            ],
            "mean over the reference's": [mean / reference.mean(dtype=float) for mean in means.values()],
        }

    with ThreadPoolExecutor(len(VIEWS) if options.device == "gpu" else 1) as pool:
        results = dict(zip(VIEWS, pool.map(measure, VIEWS), strict=True))
    results["mean"] = {
        row: np.mean([view[row] for view in results.values()], axis=0).tolist() for row in results[VIEWS[0]]
    }
    print(f"{'samples':>38}", *(f"{samples:7}" for samples in options.samples))
    for name, rows in results.items():
        for row, values in rows.items():
            print(
                f"{name:12}{row:26}",
                *(f"{value:7.{3 if row.startswith('mean') else 2}f}" for value in values),
            )
    return {"samples": options.samples} | results


def measure_one_flight(options: argparse.Namespace, name: str, scratch: Path) -> Json:
    frames = sorted({frame - back for frame in options.frames for back in (0, 1)})
    seen: dict[str, dict[int, Array]] = {"without history": {}}
    for denoiser in ("fast", "neural"):
        flight = [
            "--benchmark",
            "--headless",
            "--motion",
            f"--frames={frames[-1] + 1}",
            f"--denoise={denoiser}",
        ]
        written = program.run(
            *view_flags(options, name), *flight, f"--seed={SEED}", "-o", scratch / f"{name}_###.pfm"
        )["written"]
        seen[denoiser] = {frame: pictures.load_pfm(Path(written[frame]["file"])) for frame in frames}
    references = {}
    for frame in frames:
        view = view_flags(options, name, written[frame]["camera"])
        alone = ["--spp=1", f"--seed={SEED}", f"--sample-offset={frame}", "--denoise=neural"]
        alone += ["--guiding=off", "--caustics=off"]  # as in flight, where there is no time to learn
        seen["without history"][frame] = program.render(*view, *alone)[0]
        at_view = frame % FLIGHT_PERIOD == 0
        samples = (16 if frame in options.frames else 2) * options.reference_spp
        references[frame] = reference_of(name) if at_view else program.render(*view, f"--spp={samples}")[0]
    results: Json = {}
    for frame in options.frames:
        truth = references[frame]
        for kind, own in seen.items():
            before, now = (
                pictures.shown(own[at], truth) - pictures.shown(references[at], truth)
                for at in (frame - 1, frame)
            )
            results[f"{frame} {kind}"] = {
                "psnr": pictures.psnr(own[frame], truth),
                "flicker": float(np.mean((now - before) ** 2) ** 0.5),
            }
    rows = [[own[frame] for own in seen.values()] for frame in options.frames]
    pictures.save_shown(options.output / f"quality-flight-{name}.png", rows, truth)
    return results


def measure_flight(options: argparse.Namespace, scratch: Path) -> Json:
    with ThreadPoolExecutor(2) as pool:
        results = dict(
            zip(
                VIEWS,
                pool.map(lambda name: measure_one_flight(options, name, scratch), VIEWS[:2]),
                strict=False,
            )
        )
    for name, rows in results.items():
        for row, values in rows.items():
            print(f"{name}, frame {row}: {values['psnr']:.2f} dB, flicker {values['flicker']:.4f}")
    return results


def measure_cost(options: argparse.Namespace, scratch: Path) -> Json:
    scene = [*program.STANDARD_SCENE, f"--device={options.device}", f"--size={options.size}"]
    flight = [
        *scene,
        "--benchmark",
        "--headless",
        "--motion",
        f"--frames={100 if options.device == 'gpu' else 5}",
    ]
    runs = {
        "off": ("off", "1"),
        "fast": ("fast", "1"),
        "neural": ("neural", "1"),
        "portable": ("neural", "0"),
    }
    reports = {
        name: program.run(*flight, "--denoise", flag, PINHOLE_TENSOR_CORES=cores)
        for name, (flag, cores) in runs.items()
    }
    results: Json = {}
    for name, report in reports.items():
        if report["denoise"] != runs[name][0]:
            raise RuntimeError("the neural denoiser's kernels do not build")
        results[name] = {
            "denoise ms": report["stage_ms"]["denoise"],
            "trace ms": report["stage_ms"]["trace"],
            "extra MiB": (report["device_bytes"] - reports["off"]["device_bytes"]) / 2**20,
        }
    log = pinhole(
        *scene, "--spp=1", "--turntable=3", "--denoise=oidn", "--verbose", "-o", scratch / "oidn_#.pfm"
    )
    times = {
        image: min(map(float, re.findall(rf"filtered the {image} in (\S+) ms", log)))
        for image in ("color", "albedo", "normal")
    }
    results["oidn"] = {"denoise ms": times["color"], "prefilter ms": times["albedo"] + times["normal"]}
    print(reports["off"]["device"], "; OIDN on", *re.findall(r"uses its (\w+) device", log))
    for name, values in results.items():
        print(f"{name:10}", ", ".join(f"{key} {value:.2f}" for key, value in values.items()))
    return results

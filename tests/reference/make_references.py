"""Renders cases.py with Mitsuba 3 (`pip install mitsuba`) into mitsuba.npz.

Run it from the top of the repository: `python3 -m tests.reference.make_references [CASE...]`.
"""

import sys
import tempfile
from pathlib import Path

import mitsuba as mi
import numpy as np
from bench.peers import mitsuba_scene
from bench.peers.glb import Glb
from bench.pictures import block_means
from tests.reference.cases import BLOCK, BOUNCES, CASES, FOLDER, RUN_SAMPLES, SIDE

RUNS = 64


def write_map():
    """A warm glow on blue, off every axis so that a turned or mirrored map shows."""
    v, u = (np.mgrid[:128, :256] + 0.5) / [[[128]], [[256]]]
    glow = np.exp(-(((u - 0.85) / 0.06) ** 2) - ((v - 0.3) / 0.1) ** 2)
    texels = glow[..., None] * [30, 20, 10] + [0.1, 0.2, 0.4]
    mi.Bitmap(texels.astype(np.float32)).write(str(FOLDER / "glow.hdr"))


def render_runs(document, environment):
    with tempfile.TemporaryDirectory() as folder:
        document.save(Path(folder) / "scene.glb")
        glb = Glb(f"{folder}/scene.glb")
    scene = mitsuba_scene.make_scene(glb, environment)
    sensor = mitsuba_scene.make_sensor(glb, SIDE, SIDE, "independent", RUN_SAMPLES)
    integrator = mitsuba_scene.make_integrator(BOUNCES, 5)
    return np.array([mi.render(scene, sensor=sensor, integrator=integrator, seed=run) for run in range(RUNS)])


def main():
    mi.set_variant("llvm_ad_rgb")
    write_map()
    chosen = sys.argv[1:]
    arrays = dict(np.load(FOLDER / "mitsuba.npz")) if chosen else {"runs": RUNS}
    for name in chosen or CASES:
        runs = render_runs(*CASES[name])
        arrays[name] = runs.mean(axis=0)
        variance = np.var([block_means(run, BLOCK) for run in runs], axis=0, ddof=1)
        arrays[f"{name}_block_variance"] = variance.astype(np.float32)
        print(name, flush=True)
    np.savez_compressed(FOLDER / "mitsuba.npz", **arrays)


if __name__ == "__main__":
    main()

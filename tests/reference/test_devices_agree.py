"""Layered materials and glass give the same picture on the CPU and on the GPU."""

import pytest
from evidence import assert_alike

from helpers import data, render, run

SCENES = [
    "ToyCar",
    "TransmissionTest",
    "TransmissionRoughnessTest",
    "AttenuationTest",
    "IORTestGrid",
    "CompareDispersion",
]


@pytest.fixture(scope="module", autouse=True)
def both_devices():
    listing = run("--list-devices").stdout
    for kind in ("GPU", "CPU"):
        if f"({kind}," not in listing:
            pytest.skip(f"OpenCL lists no {kind}")


# The same seed gives both devices the same paths, but for rounding, so little noise is left between them.
@pytest.mark.parametrize("name", [*SCENES, "showcase"])
def test_cpu_and_gpu_agree(name, tmp_path):
    scene = [] if name == "showcase" else [data(f"gltf/{name}/{name}.gltf")]
    flags = [*scene, "--env", "studio", "--size", "160x90", "--spp", 64]
    cpu, gpu = (render(tmp_path / f"{kind}.pfm", *flags, "--device", kind) for kind in ("cpu", "gpu"))
    assert_alike(name, cpu, gpu, 0.01, 0.02)

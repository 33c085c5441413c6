"""Compiles every program for AMD's or Intel's GPUs, without one, and reports registers and spills.

Nothing is run. Each program has all features on, which is the worst that a scene can ask for.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

KERNELS = Path(__file__).resolve().parents[1] / "kernels"

# The features of each variant, as src/render/kernels.c chooses them. Other programs have FEATURES_ALL.
VARIANTS: dict[str, list[list[str]]] = {
    "resolve.cl": [[]],
    "neural.cl": [[]],
    "wavefront_trace.cl": [["TRAVERSAL_FEATURES"]],
    "wavefront.cl": [
        ["FEATURES_ALL"],
        ["FEATURES_ALL", "FEATURE_GUIDING"],
        ["FEATURES_ALL", "FEATURE_CAUSTICS"],
        ["FEATURES_ALL", "FEATURE_GUIDING", "FEATURE_CAUSTICS"],
    ],
    "learning.cl": [["FEATURES_ALL", "FEATURE_GUIDING", "FEATURE_CAUSTICS"]],
    "photons.cl": [["FEATURES_ALL", "FEATURE_CAUSTICS"]],
}

# For each kernel, its figures by name.
Usage = dict[str, dict[str, int]]


class Program(NamedTuple):
    path: Path
    features: list[str]

    def options(self) -> list[str]:
        """Those of kernel_set_build for a GPU that is not NVIDIA's."""
        features = f"-DFEATURES=({'|'.join(self.features) or 0})"
        layered = ["-DTEXTURES_OUT_OF_LINE"] if "FEATURES_ALL" in self.features else []
        arithmetic = ["-cl-mad-enable", "-cl-no-signed-zeros", "-cl-denorms-are-zero"]
        return ["-cl-std=CL1.2", *arithmetic, features, *layered, f"-I{KERNELS}"]

    def label(self) -> str:
        late = [name.removeprefix("FEATURE_").lower() for name in self.features[1:]]
        return " + ".join([self.path.name, *late])


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def figure(text: str, key: str) -> int:
    return sum(map(int, re.findall(rf"\b{key}: +(\d+)", text)))


def compile_amdgcn(program: Program, device: str) -> Usage:
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={device}"]
    library = "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
    assembly = output_of("clang-15", *target, library, "-O3", *program.options(), "-S", "-o-", program.path)
    kernels = assembly.split("amdhsa.kernels:")[1].split("\n  - .")[1:]
    return {
        re.findall(r"\.symbol: +(\w+)", text)[0]: {
            "vector registers": figure(text, "vgpr_count"),
            "vectors spilt": figure(text, "vgpr_spill_count"),
            "scalars spilt": figure(text, "sgpr_spill_count"),
            "stack, bytes an item": figure(text, "private_segment_fixed_size"),
        }
        for text in kernels
    }


def compile_ocloc(program: Program, device: str) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        target = ["-device", device, "--format", "zebin", "-out_dir", folder]
        log = output_of(
            "ocloc", "compile", "-file", program.path, *target, "-options", " ".join(program.options())
        )
        binary = next(Path(folder).glob("*.bin")).read_bytes().decode("latin-1")
    kernels = binary.split("\nkernels:")[1].split("\nkernels_misc_info:")[0].split("\n  - name:")[1:]
    spills = dict(
        re.findall(r"kernel (\w+) +compiled SIMD\d+ allocated \d+ regs and spilled around (\d+)", log)
    )
    return {
        text.split()[0]: {
            "registers": figure(text, "grf_count"),
            "lanes": figure(text, "simd_size"),
            "registers spilt": int(spills.get(text.split()[0], 0)),
            "scratch, bytes a thread": figure(text.partition("per_thread_memory_buffers:")[2], "size"),
        }
        for text in kernels
        if not text.split()[0].startswith("Intel_")  # the compiler's own table of functions
    }


COMPILERS = {"amdgcn": (compile_amdgcn, "gfx1030"), "ocloc": (compile_ocloc, "tgllp")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", choices=COMPILERS)
    parser.add_argument("--device", help="the compiler's name for a GPU; by default gfx1030 or tgllp")
    parser.add_argument(
        "--quick", action="store_true", help="leaves out the megakernel, guiding and caustics"
    )
    arguments = parser.parse_args()
    compile_one, usual_device = COMPILERS[arguments.compiler]
    programs = [
        Program(path, features)
        for path in sorted(KERNELS.glob("*.cl"))
        for features in VARIANTS.get(path.name, [["FEATURES_ALL"]])
        if not (arguments.quick and (len(features) > 1 or path.name == "megakernel.cl"))
    ]
    failed: list[str] = []
    rows = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(compile_one, program, arguments.device or usual_device) for program in programs]
        for program, job in zip(programs, jobs, strict=True):
            if job.exception() or not job.result():
                print(f"{program.label()}: {job.exception() or 'no kernel was reported'}", file=sys.stderr)
                failed.append(program.label())
                continue
            for kernel, figures in job.result().items():
                if not rows:
                    print(
                        "| program | kernel |", " | ".join(figures), "|\n" + "|---" * (len(figures) + 2) + "|"
                    )
                print(
                    f"| {program.label()} | {kernel} |",
                    " | ".join(map(str, figures.values())),
                    "|",
                    flush=True,
                )
                rows += 1
    if failed:
        sys.exit(f"these do not compile: {', '.join(failed)}")


if __name__ == "__main__":
    main()

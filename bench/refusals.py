"""The time and memory that refusing a file past a limit takes. docs/benchmarks.md gives the method."""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import program
from bench.scenes import oversized
from bench.scenes.gltf import Json

PATIENCE = 30  # seconds


def attempt(options: argparse.Namespace, path: Path) -> Json:
    source = ["--env", path] if path.suffix == ".hdr" else [path]
    flags = [*source, "--device", options.device, "--size", options.size, "--spp", 1, "--quiet"]
    command = ["timeout", "-sKILL", PATIENCE, program.PROGRAM, *flags, "-o", path.with_name("picture.pfm")]
    small_device = {"POCL_MEMORY_LIMIT": "2"} if path.stem == "device" else {}  # GiB
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stderr=subprocess.PIPE, text=True, env=os.environ | small_device
    ) as process:
        assert process.stderr
        message = process.stderr.read().replace(f"{path.parent}/", "").strip()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - start
    peak = usage.ru_maxrss * 1024
    return {"status": process.returncode, "seconds": seconds, "host_bytes": peak, "message": message}


def measure(options: argparse.Namespace, name: str, scratch: Path) -> Json:
    with ProcessPoolExecutor(1) as pool:  # a child starts with its parent's peak memory as its own
        pool.submit(oversized.write, name, scratch).result()
    os.sync()  # or writing the file would take a core
    if name.startswith("heap"):
        attempt(options, scratch / name)  # these get as far as tracing, so their kernels are cached first
    result = attempt(options, scratch / name)
    mebibytes = result["host_bytes"] / 2**20
    print(f"{result['seconds']:.2f} s, {mebibytes:.0f} MiB: {result['message']}", flush=True)
    if result["status"] != 1:
        raise RuntimeError(f"exit status {result['status']}")
    return result


def main() -> int:
    options = program.parser(__doc__, oversized.WRITERS).parse_args()
    results = program.run_parts("refusals", options, lambda name, scratch: measure(options, name, scratch))
    return 0 if len(results) == len(options.only) else 1


if __name__ == "__main__":
    sys.exit(main())

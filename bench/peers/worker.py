"""Both ends of the line to a peer's process, which loads a scene once and renders it on request.

A peer that crashes then takes nothing else with it.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from bench.program import ROOT
from bench.scenes.gltf import Json
from bench.scenes.shapes import Array


@dataclass
class Job:
    scene: str
    environment: str  # a file or "none"
    width: int
    height: int
    bounces: int
    device: str


@dataclass
class Render:
    picture: Array
    seconds: float  # of rendering alone
    cpu_seconds: float


# Takes settings, samples a pixel and a seed.
Renderer = Callable[[Json, int, int], Render]


def serve(load: Callable[[Job], Renderer]) -> None:
    """The peer's end. Replies have their own pipe, since renderers print what they like."""
    with open(int(os.environ["BENCH_REPLIES"]), "w") as replies:
        renderer = load(Job(**json.loads(sys.stdin.readline())))
        for line in sys.stdin:
            settings, spp, seed, path = json.loads(line)
            render = renderer(settings, spp, seed)
            np.save(path, render.picture)
            print(json.dumps([render.seconds, render.cpu_seconds]), file=replies, flush=True)


@contextmanager
def start(command: list[str], job: Job, scratch: Path) -> Iterator[Renderer]:
    log, picture = scratch / "peer.log", scratch / "peer.npy"
    reading, writing = os.pipe()
    paths = os.pathsep.join([str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])])
    environment = os.environ | {"BENCH_REPLIES": str(writing), "PYTHONPATH": paths}
    with open(reading) as replies, log.open("w") as output:
        with open(writing):
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[writing],
                env=environment,
                bufsize=0,
            )

        def send(message: object) -> None:
            assert process.stdin
            process.stdin.write(json.dumps(message).encode() + b"\n")

        def render(settings: Json, spp: int, seed: int) -> Render:
            send([settings, spp, seed, str(picture)])
            if not (reply := replies.readline()):
                raise RuntimeError(f"exit status {process.wait()}: {log.read_text(errors='replace')[-1500:]}")
            return Render(np.load(picture), *json.loads(reply))

        with process:
            send(asdict(job))
            yield render

"""Renders the data set, unless its folder is complete, and trains the denoiser on it."""

import argparse
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from bench.program import ROOT

from training import dataset


def first_examples(data: Path, rendering: Future[None]) -> list[Path]:
    """A still and a clip, as soon as one of each has been written whole; or none."""
    while not rendering.done():
        found = [sorted(data.glob(f"*-{kind}-*.npz"))[:1] for kind in ("still", "clip")]
        time.sleep(1)
        if all(found):
            return found[0] + found[1]
    return []


def main() -> None:
    from training import batches, train  # here, so that the renderers' processes do not load PyTorch

    parser = argparse.ArgumentParser("python3 -m training", description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT / "build" / "training" / "data", metavar="FOLDER")
    parser.add_argument("--output", type=Path, default=ROOT / "build" / "training", metavar="FOLDER")
    dataset.add_flags(parser)
    train.add_flags(parser)
    options = parser.parse_args()
    trainer = train.Trainer(options)
    if not (options.data / dataset.DONE).exists():
        with ThreadPoolExecutor(1) as pool:
            rendering = pool.submit(dataset.generate, options)
            if paths := first_examples(options.data, rendering):
                trainer.compile(*(batches.load([path], trainer.device) for path in paths))
            rendering.result()
    trainer.run()


if __name__ == "__main__":
    main()

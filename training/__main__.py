"""Renders the data set, unless its folder is complete, and trains the denoiser on it."""

import argparse
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from bench.program import ROOT

from training import dataset


def first_examples(data: Path, kinds: tuple[str, ...], rendering: Future[None]) -> list[list[Path]]:
    """One file of each kind, as soon as they have been written whole; or none."""
    while not rendering.done():
        found = [sorted(data.glob(f"*-{kind}-*.npz"))[:1] for kind in kinds]
        time.sleep(1)
        if all(found):
            return found
    return []


def main() -> None:
    from training import train  # here, so that the renderers' processes do not load PyTorch

    parser = argparse.ArgumentParser("python3 -m training", description=__doc__)
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="by default the set's own, in the output")
    parser.add_argument("--output", type=Path, default=ROOT / "build" / "training", metavar="FOLDER")
    dataset.add_flags(parser)
    train.add_flags(parser)
    options = parser.parse_args()
    options.data = options.data or options.output / options.set
    done = options.data / dataset.DONE
    if done.exists() and done.read_text() != options.set:
        parser.error(f"{options.data} was rendered for another --set")
    trainer = train.Trainer(options)
    if not done.exists():
        with ThreadPoolExecutor(1) as pool:
            rendering = pool.submit(dataset.generate, options)
            if paths := first_examples(options.data, trainer.kinds, rendering):
                trainer.compile(paths)
            rendering.result()
    trainer.run()


if __name__ == "__main__":
    main()

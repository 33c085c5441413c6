"""Trains the network on a rendered data set, and keeps the weights that do best on its validation part."""

import argparse
import json
import math
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from training import batches, energy, loss, model, variations, weights
from training.batches import Batch, Examples, Sampler, mosaic_rows
from training.dataset import CLIP_FRAMES, DIETS
from training.muon import Muon
from training.network import FEATURES, Network

WARM_UP_STEPS = 300


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=int, default=80000, help="the learning rate falls to 0 over them")
    parser.add_argument("--seconds", type=float, default=math.inf, help="or over these, if they end first")
    parser.add_argument("--resume", type=Path, metavar="FILE", help="a checkpoint or weights to go on from")
    parser.add_argument("--pace", type=float, default=1, help="scales the learning rate")
    parser.add_argument(
        "--batch",
        type=int,
        nargs=2,
        default=[22, 10],
        metavar=("STILLS", "CLIPS"),
        help="a set that has no clips takes stills for both",
    )
    parser.add_argument("--drift-weight", type=float, default=0.1, help="of the mean's error, in the loss")
    parser.add_argument("--validations", type=int, default=8)


def denoise(network: Network, noisy: model.Noisy, carried: Tensor) -> tuple[Tensor, Tensor]:
    """Puts the views side by side, as one picture. Alone, each would be all border to the coarse levels."""
    count, side = carried.shape[1:3]
    rows = mosaic_rows(count)

    def joined(views: Tensor) -> Tensor:
        views = views.float().expand(-1, -1, side, side).unflatten(1, (rows, -1))
        return views.transpose(2, 3).flatten(3, 4).flatten(1, 2)

    def parted(mosaic: Tensor) -> Tensor:
        return mosaic.reshape(-1, rows, side, count // rows, side).transpose(2, 3).flatten(1, 2)

    picture, worth = model.denoise(network, model.Noisy(*map(joined, noisy)), joined(carried))
    return parted(picture), parted(worth)


def batch_loss(
    network: Network, batch: Batch, history: Tensor, drift_weight: Tensor
) -> tuple[Tensor, Tensor]:
    """The loss, and the clips' new history."""
    clips = history.shape[1]
    noisy, targets = variations.varied(batch.noisy, batch.targets, batch.symmetry, batch.luck, clips)
    carried = targets.new_zeros(7, targets.shape[1] - clips, *targets.shape[2:])
    if batch.places is not None:
        carried = torch.cat([model.reproject(history, batch.places), carried], 1)
    picture, worth = denoise(network, noisy, carried)
    if batch.places is not None:
        history = torch.cat([picture[:, :clips].detach(), worth[:, :clips], batch.places[3:]])
    return loss.loss(picture, targets, noisy.samples.flatten(), drift_weight), history


def decibels(picture: Tensor, targets: Tensor) -> float:
    """The mean over the views. It names any that are not finite, and is then NaN."""
    errors = loss.judged_error(picture, targets)
    if broken := (~errors.isfinite()).nonzero().flatten().tolist():
        print(f"validation views {broken} are not finite", flush=True)
    return float(-10 * errors.clamp(min=1e-5).log10().mean())


def finished(network: Network, noisy: model.Noisy) -> Tensor:
    """As pinhole shows views that have no history. A few at a time, since the reference needs much memory."""
    pictures = []
    for parts in zip(*(part.split(4, 1) for part in noisy), strict=True):
        few = model.Noisy(*(part.float() for part in parts))
        picture, worth = denoise(network, few, few.depth.new_zeros(7, *few.depth.shape[1:]))
        for view in range(picture.shape[1]):
            own = model.Noisy(*(part[:, view] for part in few))
            pictures.append(energy.restored(picture[:, view], worth[:, view], own))
    return torch.stack(pictures, 1)


def in_motion(network: Network, clips: Examples) -> tuple[float, float]:
    """The decibels of the clips' last frames, with and without history."""
    targets = clips["targets"][:, -1].transpose(0, 1).float()
    history = torch.zeros_like(targets[:6])
    for frame in range(CLIP_FRAMES):
        noisy, places = (
            batches.noisy_of(clips, slice(None), frame, 0),
            clips["places"][:, frame].transpose(0, 1),
        )
        picture, worth = denoise(network, noisy, model.reproject(history, places))
        history = torch.cat([picture, worth, places[3:]])
    return decibels(picture, targets), decibels(finished(network, noisy), targets)


@torch.no_grad()
def validate(network: Network, stills: Examples, clips: Examples) -> dict[str, float]:
    scored, others, drifts, targets = {}, {}, [], stills["targets"].transpose(0, 1).float()
    for index in range(stills["samples"].shape[1]):
        picture = finished(network, batches.noisy_of(stills, slice(None), index))
        scored[f"film {index}"] = decibels(picture, targets)
        drifts.append(loss.mean_error(picture, targets))
    if clips:
        scored["in motion"], others["without history"] = in_motion(network, clips)
    others["median drift %"] = 100 * float(torch.cat(drifts).median())
    others["median drift size %"] = 100 * float(torch.cat(drifts).abs().median())
    return scored | {"score": sum(scored.values()) / len(scored)} | others


class Trainer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.device = options, "cuda" if torch.cuda.is_available() else "cpu"
        torch.manual_seed(options.seed)
        self.network = Network()
        self.optimizer = Muon(self.network.to(self.device))
        self.own_set, values = weights.SETS.index(options.set), self.optimizer.values
        self.resumed = weights.read(options.resume, len(values)) if options.resume else None
        if self.resumed is not None:
            values.copy_(self.resumed[self.own_set])
        self.kinds = ("still", "clip") if DIETS[options.set].clips else ("still",)
        self.counts = options.batch if "clip" in self.kinds else [sum(options.batch), 0]
        self.pace = torch.zeros((), device=self.device)
        self.drift_weight = torch.tensor(options.drift_weight, device=self.device)
        self.history = torch.zeros(6, self.counts[1], options.side, options.side, device=self.device)
        self.batch_loss: Callable[..., tuple[Tensor, Tensor]] = batch_loss
        if self.device == "cuda":
            self.choose_convolutions()
            settings = {
                "unroll_reductions_threshold": 17,
                "triton.autotune_pointwise": False,
                "layout_optimization": False,
            }
            self.batch_loss = torch.compile(batch_loss, dynamic=False, fullgraph=True, options=settings)

    def choose_convolutions(self) -> None:
        """Lets cuDNN time its algorithms before the renderers take their share of the GPU."""
        torch.backends.cudnn.benchmark = True
        count, side = sum(self.options.batch), self.options.side
        shape = (FEATURES, mosaic_rows(count) * side, count // mosaic_rows(count) * side)
        with torch.autocast("cuda", torch.float16):
            logits = self.network(torch.zeros(shape, device=self.device))
        torch.autograd.grad(torch.cat(logits, 2).float().sum(), self.optimizer.parameters)

    def step(self, sampler: Sampler) -> None:
        batch = sampler.next()
        value, history = self.batch_loss(
            self.network, batch, self.history * (sampler.frame > 0)[:, None, None], self.drift_weight
        )
        self.optimizer.step(value, self.pace)
        self.history.copy_(history.detach().nan_to_num(0, 0, 0))

    def loaded(self, paths: list[list[Path]]) -> tuple[Examples, Examples]:
        """Stills and clips, from the files of each of `kinds`."""
        stills, *clips = (batches.load(own, self.device) for own in paths)
        return stills, clips[0] if clips else {}

    def examples(self, part: str) -> tuple[Examples, Examples]:
        paths = [sorted(self.options.data.glob(f"{part}-{kind}-*.npz")) for kind in self.kinds]
        for kind, own in zip(self.kinds, paths, strict=True):
            if not own:
                raise RuntimeError(f"{self.options.data} lacks {kind}s for {part}")
            print(f"{part}: {len(own)} {kind}s", flush=True)
        return self.loaded(paths)

    def compile(self, paths: list[list[Path]]) -> None:
        """Takes a step that changes no weight, which can be done while the data are being rendered."""
        self.step(Sampler(*self.loaded(paths), self.options.side, *self.counts))

    def stepper(self, sampler: Sampler) -> Callable[[], None]:
        """On a GPU, a whole step is one graph: its kernels are too short to launch one by one."""
        if self.device == "cpu":
            return lambda: self.step(sampler)
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step(sampler)
        torch.cuda.synchronize()
        with torch.cuda.graph(graph, stream=stream):
            self.step(sampler)
        return graph.replay

    def run(self) -> None:
        # A graph does not keep its tensors alive.
        sampler = Sampler(*self.examples("training"), self.options.side, *self.counts)
        self.fit(self.stepper(sampler), self.examples("validation"))

    def save(self, name: str) -> None:
        """The other set stays as it was resumed, or is else a copy."""
        values = self.optimizer.values.cpu()
        sets = values.repeat(len(weights.SETS), 1) if self.resumed is None else self.resumed.clone()
        sets[self.own_set] = values
        weights.write(self.options.output / name, sets)

    def judge(self, validation: tuple[Examples, Examples], best: float, label: dict[str, float]) -> float:
        """Keeps the weights if they beat the best score, and returns the new best."""
        results = validate(self.network, *validation)
        print(json.dumps({name: round(value, 3) for name, value in (label | results).items()}), flush=True)
        if results["score"] <= best:
            return best
        self.save("denoiser.weights")  # also after a score that is NaN
        return results["score"]

    def fit(self, step: Callable[[], None], validation: tuple[Examples, Examples]) -> None:
        options = self.options
        options.output.mkdir(parents=True, exist_ok=True)
        best = self.judge(validation, -math.inf, {"steps": 0}) if options.resume else -math.inf
        start, steps = time.time(), 0
        checkpoints = [self.optimizer.values.clone()]
        warm_up = min(WARM_UP_STEPS, options.steps / 10)
        for turn in range(1, options.validations + 1):
            while (
                progress := max(steps / options.steps, (time.time() - start) / options.seconds)
            ) < turn / options.validations:
                self.pace.fill_(options.pace * min((steps + 1) / warm_up, 1, (1 - progress) / 0.9))
                step()
                steps += 1
                if steps % 16 == 0:
                    self.pace.item()  # keeps the clock in step with the device
            best = self.judge(validation, best, {"seconds": time.time() - start, "steps": steps})
            self.save("checkpoint.weights")
            checkpoints.append(self.optimizer.values.clone())
        # The mean of a run's start, middle and end keeps what the run before it learnt from other scenes.
        chosen = [0, len(checkpoints) // 2, -1] if options.resume else [-2, -1]
        self.optimizer.values.copy_(torch.stack(checkpoints)[chosen].mean(0))
        if options.validations > 1:
            self.judge(validation, best, {"checkpoints averaged": len(chosen)})

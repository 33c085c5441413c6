"""The command that makes the weights, at a tiny size."""

import json
import os
import subprocess
import sys

import numpy as np
import torch
from training import batches, dataset, film, loss, model, weights
from training.muon import Muon
from training.network import Network

from helpers import ROOT, render


def train(folder, *flags, refusal=""):
    line = [
        sys.executable,
        "-B",
        "-m",
        "training",
        "--data",
        folder / "data",
        "--output",
        folder,
        "--device=cpu",
    ]
    line += [
        "--side=32",
        "--effort=0.03",
        "--scenes=4",
        "--validation-scenes=1",
        "--workers=1",
        "--batch",
        2,
        1,
        *flags,
    ]
    done = subprocess.run(
        list(map(str, line)),
        cwd=ROOT,
        capture_output=True,
        text=True,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"},
    )
    assert done.returncode == (2 if refusal else 0) and refusal in done.stderr, done.stderr
    return [json.loads(text) for text in done.stdout.splitlines() if text.startswith("{")]


def test_training_resumes_and_gives_weights_that_pinhole_runs(tmp_path):
    _, trained, averaged = train(tmp_path, "--steps=4", "--validations=2")
    assert averaged["checkpoints averaged"] == 2
    checkpoint = (tmp_path / "checkpoint.weights").read_bytes()
    start, resumed = train(
        tmp_path, "--steps=1", "--pace=0", "--validations=1", "--resume", tmp_path / "checkpoint.weights"
    )
    assert start["steps"] == 0
    assert abs(start["score"] - trained["score"]) < 0.02 and abs(resumed["score"] - trained["score"]) < 0.02
    assert (tmp_path / "checkpoint.weights").read_bytes() == checkpoint

    flags = [ROOT / "assets" / "cornell-box.glb", "--size=40x40", "--spp=1", "--env=none", "--denoise=neural"]
    built_in = render(tmp_path / "a.pfm", *flags)
    own = render(tmp_path / "b.pfm", *flags, env={"PINHOLE_WEIGHTS": tmp_path / "denoiser.weights"})
    assert not np.array_equal(own, built_in) and abs(np.median(own) / np.median(built_in) - 1) < 0.5


def test_the_set_for_many_samples_learns_from_stills_in_turn_and_leaves_the_other(tmp_path):
    built_in, count = ROOT / "assets" / "denoiser.weights", sum(map(torch.numel, Network().parameters()))
    train(tmp_path, "--set=many-samples", "--steps=2", "--validations=1", "--resume", built_in)
    before, after = (weights.read(path, count) for path in (built_in, tmp_path / "checkpoint.weights"))
    assert torch.equal(before[0], after[0]) and 0 < (before[1] - after[1]).abs().mean() < 1e-3
    assert not list((tmp_path / "data").glob("*-clip-*"))
    assert not train(tmp_path, "--steps=1", refusal="rendered for another --set")

    turns = [np.load(path) for path in sorted((tmp_path / "data").glob("training-still-*"))[:3]]
    greens = [[half / half.mean() for half in turn["targets"][1::4].astype(float)] for turn in turns]
    for turn in range(3):  # a turn's second half is the next one's first
        assert np.allclose(greens[turn][1], greens[(turn + 1) % 3][0], rtol=0.01, atol=1e-3)
        assert not np.allclose(*greens[turn], rtol=0.01, atol=1e-3)


def test_a_file_holds_both_sets_to_twelve_bits(tmp_path):
    weights.write(tmp_path / "a", torch.tensor([[1.0, -0.0, 1.012], [-2.0, 0.5, 1.004]]))
    assert (tmp_path / "a").read_bytes() == b"pinhole weights 2\n" + bytes.fromhex("c003c0 000038 c1033c")
    assert weights.read(tmp_path / "a", 3).tolist() == [[1, 0, 1 + 1 / 64], [-2, 0.5, 1]]


def test_steps_lower_the_error_of_a_noisy_edge():
    torch.manual_seed(0)
    torch.set_num_threads(1)
    truth = torch.full((4, 32, 32), 0.1) * torch.tensor([1, 1, 1, 0])[:, None, None]
    truth[:, :, 13:] *= 10
    planes = torch.zeros(film.PLANES, 32, 32)
    planes[film.DIRECT] = truth[:3] * (0.8 + 0.4 * torch.rand(32, 32))
    noisy, network = model.Noisy(planes, planes[:1] * 0, torch.tensor(1.0), torch.tensor(1.0)), Network()
    optimizer, errors, targets = Muon(network), [], truth.repeat(2, 1, 1)[:, None]
    for _ in range(25):
        picture = model.denoise(network, noisy, torch.zeros(7, 32, 32))[0][:, None]
        errors.append(loss.true_error(picture, targets).item())
        optimizer.step(loss.loss(picture, targets, noisy.samples, torch.tensor(0.1)), torch.tensor(2.0))
    assert errors[-1] < 0.5 * errors[0]


def test_validation_prefers_the_truth_to_a_picture_as_dark_as_noisy_targets_look():
    torch.manual_seed(0)
    targets = torch.distributions.Gamma(8.0, 8.0).sample((8, 1, 256, 256))
    truth = torch.ones(3, 1, 256, 256)
    dark = 0.92 * truth
    assert loss.true_error(dark, targets) < loss.true_error(truth, targets)
    assert loss.judged_error(truth, targets) < 0.5 * loss.judged_error(dark, targets)


def test_turned_clips_find_each_pixels_past_and_crops_of_stills_begin_anywhere():
    """Every frame is the one before, moved by (3, 1)."""
    x, y = torch.meshgrid(torch.arange(32.0), torch.arange(32.0), indexing="xy")
    frames = torch.arange(dataset.CLIP_FRAMES)[:, None, None]
    values = (100 + x - 3 * frames + 40 * (y - frames))[None, :, None]
    ones = torch.ones(1, dataset.CLIP_FRAMES)
    clips = {"planes": values, "depth": values, "samples": ones, "brightness": ones}
    clips = {name: torch.stack([stack, stack], 2) for name, stack in clips.items()}
    numbers = torch.arange(64.0 * 64).reshape(1, 1, 1, 64, 64)
    stills = {"planes": numbers, "depth": numbers, "targets": numbers[0]}
    stills["samples"] = stills["brightness"] = ones[:, :1]
    clips |= {"targets": values, "places": torch.stack([x - 3, y - 1]).expand(1, len(frames), -1, -1, -1)}
    torch.manual_seed(0)
    sampler, seen, corners = batches.Sampler(stills, clips, 32, 1, 1), set(), set()
    before = sampler.next()
    for _ in range(40 * len(frames)):
        now = sampler.next()
        old_x, old_y = now.places[:, 0, 4:-4, 4:-4].long()
        assert torch.equal(now.noisy.planes, now.targets)
        assert sampler.frame == 0 or torch.equal(
            before.targets[0, 0, old_y, old_x], now.targets[0, 0, 4:-4, 4:-4]
        )
        before = now
        seen.add(int(sampler.symmetry))
        corners.add(int(now.targets[0, 1, 0, 0]) % 32)
    assert len(seen) == 8 and len(corners) == 32


def test_some_blocks_of_the_mosaic_are_one_large_crop():
    """Each stored pixel holds its own x and y, and its view."""
    x, y, view = torch.meshgrid(torch.arange(96.0), torch.arange(96.0), torch.arange(50.0), indexing="xy")
    places = torch.stack([x, y, 100 * view]).permute(3, 0, 1, 2)
    stills = {"planes": places[:, None], "depth": places[:, None], "targets": places}
    stills["samples"] = stills["brightness"] = torch.ones(50, 1)
    frames = torch.zeros(1, dataset.CLIP_FRAMES, 2, 3, 32, 32)
    clips = {"planes": frames, "depth": frames, "targets": frames[:, :, 0], "places": frames[:, :, 0]}
    clips["samples"] = clips["brightness"] = frames[..., 0, 0, 0]
    torch.manual_seed(0)
    sampler, whole = batches.Sampler(stills, clips, 32, 24, 8), []
    for _ in range(50):
        batch = sampler.next()
        mosaic = batch.targets.unflatten(1, (4, 8)).transpose(2, 3).flatten(3, 4).flatten(1, 2)
        for column in range(0, 8, 2):
            block = mosaic[:, 64:, 32 * column : 32 * column + 64]
            whole.append(all(block.diff(dim=axis).abs().sum(0).max() <= 1 for axis in (1, 2)))
            assert whole[-1] == torch.equal(batch.luck[16 + column], batch.luck[25 + column])
    assert abs(np.mean(whole) - batches.JOINED_SHARE) < 0.1


def test_the_built_in_weights_are_small():
    assert 10**6 < (ROOT / "assets" / "denoiser.weights").stat().st_size < 2 * 10**6

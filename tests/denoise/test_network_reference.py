"""Holds the kernels, portable and on tensor cores, to the PyTorch model that was trained."""

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector, vector_to_parameters
from training import energy, film, model, weights
from training.network import Network
from training.renderer import Part, Renderer
from training.scenes.chance import Chance
from training.scenes.layouts import product
from training.scenes.stage import Stage

from helpers import ROOT, run

SIZE = (150, 83)  # on no level's grid

# Each one's samples, whether it has history, and the weights that serve it.
FRAMES = [
    (1, False, "general"),
    (1, True, "general"),
    (20, True, "general"),
    (3, True, "general"),
    (31, False, "general"),
    (32, False, "many-samples"),
    (40, True, "general"),
    (257, True, "many-samples"),
    (4, False, "general"),
    (33, True, "many-samples"),
]


@pytest.fixture(params=["portable", "tensor cores"])
def renderer(request, monkeypatch):
    if request.param == "tensor cores":
        probe = run("--benchmark", "--headless", "--size=8x8", "--frames=1", "--denoise=neural", "--verbose")
        if "-DTENSOR_CORES" not in probe.stderr:
            pytest.skip("needs an NVIDIA GPU of compute capability 8.0 or more")
        assert "does without" not in probe.stderr
    monkeypatch.setenv("PINHOLE_TENSOR_CORES", "0" if request.param == "portable" else "1")
    started = []
    yield lambda: started.append(Renderer()) or started[0]
    for one in started:
        one.close()


def tensor(array):
    return torch.from_numpy(array).permute(2, 0, 1)


def array(tensor):
    return tensor.permute(1, 2, 0).numpy()


def mirrored(array):
    padding = [(0, -side % model.GRID) for side in array.shape[:2]]
    return tensor(np.pad(array, [*padding, (0, 0)], "symmetric"))


def in_margin():
    """Where resolve_margin wipes the shadow that the network spreads onto empty pixels."""
    y, x = np.indices(SIZE[::-1])
    return np.minimum.reduce([x, y, SIZE[0] - 1 - x, SIZE[1] - 1 - y]) <= 0.015 * min(SIZE)


def reference(network, layers, carried):
    planes, brightness = mirrored(film.planes(layers, 1)), torch.tensor(film.brightness(layers["color"]))
    noisy = model.Noisy(
        planes, mirrored(layers["depth"]), mirrored(layers["statistics"][..., :1]), brightness
    )
    with torch.no_grad():
        results = model.denoise(network, noisy, mirrored(carried))
    picture, worth = (array(result[:, : SIZE[1], : SIZE[0]]) for result in results)
    picture[picture[..., 3] < 0.004, 3] = 0  # training leaves out that alpha snaps to its ends
    picture[(picture[..., 3] > 0.996) & ~layers["color"][..., :3].any(-1)] = (0, 0, 0, 1)
    cropped = model.Noisy(*(part[:, : SIZE[1], : SIZE[0]] for part in noisy[:3]), brightness)
    picture = array(energy.restored(tensor(picture), tensor(worth), cropped))
    picture[in_margin() & (picture[..., 3] > 0.965) & (layers["color"] < 1e-6).all(-1)] = (0, 0, 0, 1)
    return picture, worth


def random_weights(seed):
    """Unlike trained weights, these give every input and every logit a say in every pixel."""
    torch.manual_seed(seed)
    network = Network()
    for layer in [*network.layers, *network.heads]:
        torch.nn.init.normal_(layer.bias, std=0.1)
        if layer.out_channels > 96:  # from a coarser level
            layer.weight.data *= 3
    for head in network.heads:
        head.weight.data *= 15
    return parameters_to_vector(network.parameters())


@pytest.mark.parametrize("transparent", [False, True])
@pytest.mark.parametrize("origin", ["random", "built in"])
def test_a_moving_scene_is_denoised_as_by_the_model(renderer, origin, transparent, tmp_path, monkeypatch):
    network, path = Network(), ROOT / "assets" / "denoiser.weights"
    if origin == "random":
        weights.write(
            path := tmp_path / "random.weights", torch.stack([random_weights(1), random_weights(2)])
        )
        monkeypatch.setenv("PINHOLE_WEIGHTS", str(path))
    sets = weights.read(path, sum(map(torch.numel, network.parameters())))
    stage = Stage(Chance(4), tmp_path / "scene")
    stage.liveliness = 1
    flags = [flag for flag in product(stage).flags if flag != "--transparent"]
    flags += ["--target=0,0.15,0", "--fov=25", "--ground", "--caustics=off", *["--transparent"] * transparent]
    server, history, lens = renderer(), None, None
    for frame, (samples, remembers, own_set) in enumerate(FRAMES):
        vector_to_parameters(sets[weights.SETS.index(own_set)], network.parameters())
        view = [f"--eye={1.2 + 0.03 * frame},0.8,1.5", f"--at={0.1 * frame}"]
        (layers,) = server.render(
            flags + view,
            SIZE,
            [(frame, samples, Part.LAYERS | Part.DENOISED | Part(Part.HISTORY * remembers))],
        )
        carried = np.zeros((SIZE[1], SIZE[0], 7), np.float32)
        if remembers:
            places = tensor(film.places_before(layers, lens))
            carried = array(model.reproject(tensor(history)[:, None], places[:, None])[:, 0])
            assert (carried[..., 4] > 0).mean() > 0.8 and layers["motion"].any()
        expected, worth = reference(network, layers, carried)
        got = np.dstack([layers["denoised"][..., :3], 1 - layers["denoised"][..., 3]])
        scale = np.array([0.05 * expected[..., :3].mean()] * 3 + [1])
        errors = abs(got - expected) / (expected + scale)
        # Halves round to 0.05 %. A few pixels lie on the threshold for keeping their history.
        assert errors.mean() < 5e-4 and np.quantile(errors, 0.999) < 0.01
        history, lens = (
            np.dstack([got, worth, film.followed_hits(layers)[0].astype(np.float32)]),
            layers["lens"],
        )

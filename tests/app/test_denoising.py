"""--denoise neural, wherever a film goes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from bench.pictures import psnr, shown

from helpers import ROOT, command, mpirun, read_exr, read_exr_channels, read_pfm, render, require_oidn, run
from scenes import Gltf, lambertian

NEURAL = ["--denoise", "neural"]


@pytest.fixture
def scene(corner):
    return [*corner, "--size", "96x64"]


def truth_of(*flags):
    return render("truth.pfm", *flags, "--spp", 2048, "--seed", 99)


def assert_alike(picture, expected):
    """But for the rounding of a film's sums, which half-precision layers magnify."""
    np.testing.assert_allclose(picture, expected, rtol=5e-3, atol=1e-4 * expected.max())


@pytest.mark.parametrize("lens", [[], ["--aperture", 0.15, "--focus", 2.5]])
def test_it_beats_the_other_built_in_ways_and_keeps_the_mean(scene, lens):
    truth = truth_of(*scene, *lens)
    for samples in (1, 16, 256):
        off, fast, neural = (
            render("a.pfm", *scene, *lens, "--spp", samples, "--denoise", d)
            for d in ("off", "fast", "neural")
        )
        assert psnr(neural, truth) > max(psnr(off, truth) + 2, psnr(fast, truth))
        assert neural.mean() == pytest.approx(off.mean(), rel=0.01)


@pytest.mark.parametrize("samples", [1024, 4096])
def test_it_is_no_worse_than_the_film_at_many_samples(scene, samples):
    """The product of the differences from two other renders estimates the error against the truth."""
    others = [render("a.pfm", *scene, "--spp", 4096, "--seed", seed) for seed in (98, 99)]
    off, neural = (render("a.pfm", *scene, "--spp", samples, "--denoise", d) for d in ("off", "neural"))
    assert np.prod(neural - others, axis=0).mean() < np.prod(off - others, axis=0).mean()


def test_a_picture_with_no_noise_is_left_alone(scene):
    flags = [*scene, "--env", "0.3,0.5,0.7", "--eye", "0,5,4", "--target", "0,9,0", "--spp", 16]
    np.testing.assert_allclose(render("a.pfm", *flags, *NEURAL), render("b.pfm", *flags), rtol=1e-4)
    assert not render("c.pfm", *scene, "--env", "none", "--spp", 1, *NEURAL).any()


@pytest.mark.parametrize("samples", [4, 32, 256])
def test_what_no_light_reaches_stays_black(corner, samples):
    """The box from outside: its unlit walls, and a black background."""
    flags = [
        ROOT / "assets" / "cornell-box.glb",
        "--env=none",
        "--size=96x64",
        "--eye=-4,3,5",
        "--target=0,1,0",
    ]
    truth = truth_of(*flags)
    dark = ~truth.any(-1)
    assert 0.5 < dark.mean() < 0.95
    neural = render("a.pfm", *flags, "--spp", samples, *NEURAL)
    assert np.quantile(shown(neural, truth)[dark], 0.9) < 2 / 255


@pytest.mark.parametrize("strength", [1e-6, 3.3, 1e6])
def test_brightness_changes_nothing(scene, strength):
    usual = render("a.pfm", *scene, "--spp", 4, *NEURAL)
    assert_alike(render("b.pfm", *scene, "--spp", 4, *NEURAL, "--env-strength", strength) / strength, usual)


@pytest.mark.parametrize("size", ["1x1", "1x37", "33x2", "5x5"])
def test_any_size(corner, size):
    flags = [*corner, "--size", size, "--fov", 1, "--spp", 64]
    assert render("a.pfm", *flags, *NEURAL).mean() == pytest.approx(render("b.pfm", *flags).mean(), rel=0.01)


@pytest.mark.parametrize("size", ["1100x20", "20x1100"])
def test_tiles_have_no_seams(corner, size):
    flags = [*corner, "--size", size, "--fov", 0.5 if size == "1100x20" else 20, "--spp", 2, *NEURAL]
    assert_alike(render("tiled.pfm", *flags, "--tile-size", 300), render("whole.pfm", *flags))


def test_resumed_merged_and_shared_renders_give_the_single_one(scene):
    single = render("single.exr", *scene, "--spp", 8, *NEURAL)
    raw = read_exr_channels("single.exr")[0]["noisy.G"]
    assert np.array_equal(raw, render("plain.exr", *scene, "--spp", 8)[..., 1])
    for name, offset in (("a.exr", 0), ("b.exr", 4)):
        run(*scene, "--spp", 4, "--sample-offset", offset, *NEURAL, "-o", name)
    assert_alike(render("merged.exr", "--merge", "a.exr", "b.exr", *NEURAL), single)
    run(*scene, "--resume", "a.exr", "--spp", 6)  # keeps the layers up, though nothing denoises
    assert_alike(render("resumed.exr", *scene, "--resume", "a.exr", "--spp", 8, *NEURAL), single)
    assert mpirun("-n", "2", *command(*scene, "--spp", 8, *NEURAL, "-o", "mpi.exr")).returncode == 0
    assert_alike(read_exr("mpi.exr"), single)


@pytest.mark.parametrize("first_flags", [[], ["--aov", "albedo,normal"], ["--denoise", "fast"]])
def test_a_file_without_its_layers_is_denoised_too_with_a_note(scene, first_flags):
    truth = truth_of(*scene)
    run(*scene, "--spp", 2, *first_flags, "-o", "a.exr")
    for flags, samples in ((["--merge", "a.exr"], 2), ([*scene, "--resume", "a.exr", "--spp", 4], 4)):
        assert "less to go by" in run(*flags, *NEURAL, "-o", "b.pfm").stderr
        assert psnr(read_pfm("b.pfm"), truth) > psnr(render("c.pfm", *scene, "--spp", samples), truth) + 4


def test_a_file_of_the_first_release_is_denoised(corner):
    stored = Path(__file__).with_name("fixtures") / "format-1.exr"
    plain, denoised = render("a.exr", "--merge", stored), render("b.exr", "--merge", stored, *NEURAL)
    assert np.array_equal(read_exr_channels("b.exr")[0]["noisy.R"], plain[..., 0])
    assert not np.array_equal(denoised, plain) and denoised.mean() == pytest.approx(plain.mean(), rel=0.03)


def test_adaptive_sampling(scene):
    truth, flags = truth_of(*scene), [*scene, "--noise", 0.03]
    denoised = render("a.exr", *flags, *NEURAL)
    assert len(np.unique(read_exr_channels("a.exr")[0]["statistics.X"])) > 1
    assert psnr(denoised[..., :3], truth) > psnr(render("b.pfm", *flags), truth) + 2
    assert_alike(render("c.exr", "--merge", "a.exr", *NEURAL), denoised)


def test_a_caught_shadow_is_cleaned_and_solid_alpha_stays(corner):
    card = Gltf()
    card.quad((0, 0, 0), (0.5, 0, 0), (0, 0.5, 0), lambertian((0.8, 0.2, 0.1)))
    flags = [
        card.write("card.gltf"),
        "--ground",
        "--transparent",
        "--env=studio",
        "--size=96x64",
        "--eye=1,0.6,2.5",
        "--target=0,0,0",
    ]
    truth = render("truth.exr", *flags, "--spp", 512)[..., 3]
    plain, denoised = (render("a.exr", *flags, "--spp", 4, "--denoise", name) for name in ("off", "neural"))
    shadow = (truth > 0.03) & (truth < 0.9)
    assert shadow.sum() > 300
    assert (denoised[..., 3] - truth)[shadow].std() < 0.35 * (plain[..., 3] - truth)[shadow].std()
    assert (denoised[26:38, 43:53, 3] == 1).all() and not denoised[:3].any()


@pytest.mark.parametrize("denoiser", ["neural", "oidn"])
def test_a_blended_surface_comes_out_clean(corner, denoiser):
    if denoiser == "oidn":
        require_oidn()
    veiled, veil = Gltf(), lambertian((0.9, 0.9, 0.9), alphaMode="BLEND")
    veil["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.4
    veiled.quad((0, 0, 1), (9, 0, 0), (0, 9, 0), veil)
    veiled.quad((0, 0, 0), (9, 0, 0), (0, 9, 0), lambertian((0.05, 0.05, 0.3)))
    veiled.camera((0, 0, 4))
    flags = [veiled.write("veil.gltf"), "--env=1,1,1", "--size=64x64", "--spp=4"]
    assert (
        render("a.pfm", *flags, "--denoise", denoiser)[..., 0].std()
        < 0.1 * render("b.pfm", *flags)[..., 0].std()
    )


def test_history_helps_a_flight(scene):
    flight = [
        "--benchmark",
        "--headless",
        "--motion",
        "--frames",
        12,
        *NEURAL,
        "-o",
        "f_##.pfm",
        "--json",
        "-",
    ]
    camera = json.loads(run(*scene, *flight).stdout)["written"][-1]["camera"]
    view = [f"--{name}={','.join(map(str, camera[name]))}" for name in ("eye", "target", "up")]
    truth = truth_of(*scene, *view)
    assert (
        psnr(read_pfm("f_11.pfm"), truth)
        > psnr(render("a.pfm", *scene, *view, "--spp", 1, *NEURAL), truth) + 2
    )


def frames(name, count, *flags):
    run(*flags, "-o", f"{name}_##.pfm")
    return np.stack([read_pfm(path) for path in sorted(Path().glob(f"{name}_*.pfm"))[:count]])


def test_a_turntable_flickers_less_than_frames_denoised_alone(scene):
    turn = [*scene, "--turntable", 60, "--sequence", "5:10"]  # over the end of a span
    truth = frames("truth", 6, *turn, "--spp", 1024)

    def flicker(name, *flags):
        return np.diff(frames(name, 6, *turn, "--spp", 2, *flags) - truth, axis=0).std()

    alone = flicker("alone", *NEURAL, "--tile-size", 64)  # which has no history
    assert flicker("neural", *NEURAL) < min(alone, 0.6 * flicker("fast", "--denoise", "fast"))


def test_a_moving_object_has_history_and_leaves_no_ghost(scene):
    slide = [*scene, "--frame-rate", 8, "--sequence", "5:5"]  # 4 pixels a frame
    (truth,), (moving,) = (
        frames("truth", 1, *slide, "--spp", 2048),
        frames("moving", 1, *slide, "--spp", 1, *NEURAL),
    )
    alone = render("a.pfm", *scene, "--at", 5 / 8, "--spp", 1, *NEURAL)
    card = truth[..., 0] > 3 * truth[..., 2]
    behind = np.roll(card, -8, axis=1) & ~np.roll(card, -2, axis=1) & ~card
    assert card.sum() > 500 and behind.sum() > 100
    assert abs(moving - alone)[card].mean() > 0.25 * abs(alone - truth)[card].mean()
    assert psnr(moving, truth) > psnr(alone, truth)
    assert (moving - truth)[behind][:, 0].mean() < 0.02 * (truth[card][:, 0].mean())
    assert_alike(moving[:, :10], alone[:, :10])  # what stands still takes no history


@pytest.mark.parametrize("motion", [["--turntable", 50], ["--frame-rate", 8]])
def test_a_frame_does_not_depend_on_where_its_run_began(corner, motion):
    flags = [*corner, *motion, "--spp", 32, *NEURAL]
    whole = frames("whole", 11, *flags, "--sequence", "0:10")
    assert np.array_equal(frames("late", 2, *flags, "--sequence", "7:8"), whole[7:9])
    for frame in (1, 3, 10):
        Path(f"whole_{frame:02}.pfm").unlink()
    assert np.array_equal(frames("whole", 11, *flags, "--sequence", "0:10", "--skip-existing"), whole)
    assert mpirun("-n", "2", *command(*flags, "--sequence", "0:10", "-o", "mpi_##.pfm")).returncode == 0
    assert np.array_equal([read_pfm(f"mpi_{frame:02}.pfm") for frame in range(11)], whole)


def test_where_its_kernels_do_not_build_fast_stands_in(corner):
    shutil.copytree(ROOT / "kernels", "kernels")
    Path("kernels/neural.cl").write_text("#error no network here\n")
    done = run(*corner, "--spp", 2, *NEURAL, "--kernel-dir", "kernels", "-o", "a.exr", "--json", "-")
    assert "--denoise fast stands in" in done.stderr and "no network here" in done.stderr
    assert json.loads(done.stdout)["denoise"] == read_exr_channels("a.exr")[1]["pinhole.denoise"] == "fast"
    assert np.array_equal(read_exr("a.exr"), render("b.exr", *corner, "--spp", 2, "--denoise", "fast"))


@pytest.mark.parametrize(("part", "cause"), [(np.s_[:-2], "this network needs"), (np.s_[2:], "format 2")])
def test_wrong_weights_are_refused(corner, part, cause):
    Path("a.weights").write_bytes((ROOT / "assets" / "denoiser.weights").read_bytes()[part])
    done = run(*corner, *NEURAL, "-o", "a.png", env={"PINHOLE_WEIGHTS": "a.weights"}, status=1)
    assert "PINHOLE_WEIGHTS" in done.stderr and cause in done.stderr

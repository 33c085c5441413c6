"""The benchmark scene against Cycles' picture of it, on the default device."""

from evidence import assert_alike

from helpers import data, read_pfm, render


def test_sponza_matches_cycles(tmp_path):
    reference = read_pfm(data("reference/sponza.pfm"))
    flags = ["--env", data("env/qwantani_afternoon_puresky_1k.hdr"), "--size", "160x90", "--bounces", 5]
    picture = render(tmp_path / "sponza.pfm", data("bench/sponza.glb"), *flags, "--spp", 128)
    assert_alike("sponza", reference, picture, 0.03, 0.05)

"""The C example, built against an installed copy, and the Python examples of the manual."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from helpers import PROGRAM, ROOT, read_png


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", Path(PROGRAM).parent, "--prefix", folder], check=True)
    return folder


def build_with_pkg_config(prefix, folder):
    search = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.glob("**/pkgconfig")))}
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "pinhole"], env=search, text=True)
    source = prefix / "share" / "doc" / "pinhole" / "examples" / "pyramid.c"
    rpath = f"-Wl,-rpath,{next(prefix.glob('**/libpinhole.so')).parent}"
    subprocess.run(["cc", source, *flags.split(), rpath, "-o", folder / "pyramid"], check=True)


def build_with_cmake(prefix, folder):
    subprocess.run(
        ["cmake", "-S", ROOT / "examples", "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}"], check=True
    )
    subprocess.run(["cmake", "--build", folder], check=True)


@pytest.mark.parametrize("build", [build_with_pkg_config, build_with_cmake])
def test_the_c_example(prefix, tmp_path, build):
    build(prefix, tmp_path)
    assert str(prefix) in subprocess.check_output(["ldd", tmp_path / "pyramid"], text=True)
    assert "3.50 m away" in subprocess.check_output(["./pyramid"], cwd=tmp_path, text=True)
    red, green, _ = read_png(tmp_path / "pyramid.png")[60, 80, :3]
    assert red > 1.5 * green


def test_the_python_examples_of_the_manual(scene):
    """They run one after another, as in a notebook, on tiny pictures."""
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / "library.md").read_text(), re.M | re.S)
    assert len(examples) >= 5
    names = {}
    for example in examples:
        exec(re.sub(r"size=\(\d+, \d+\)", "size=(32, 24)", example), names)
    assert read_png("shot.png").shape[:2] == (24, 32) and Path("transforms.json").exists()

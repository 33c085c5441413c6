"""Running the built program, and reading the pictures that it writes."""

import os
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("PINHOLE", str(ROOT / "build" / "pinhole"))
INJECTOR = os.environ.get("FAULT_INJECTOR", str(ROOT / "build" / "tests" / "faults" / "libfault_injector.so"))


# Lets mpirun start any number of ranks, as any user, and keeps them to this host.
MPI_ON_LOOPBACK = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def command(*arguments):
    return [PROGRAM, *map(str, arguments)]


def run(*arguments, status=0, env=None, **keywords):
    """Runs pinhole and checks its exit status, unless that is None. A None in `env` unsets the variable."""
    merged = {name: str(value) for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    done = subprocess.run(
        command(*arguments), capture_output=True, text=True, errors="replace", env=merged, **keywords
    )
    assert status is None or done.returncode == status, f"exit status {done.returncode}\n{done.stderr}"
    return done


def data(name):
    """The path of a real scene or map. Skips the test where those are absent."""
    path = Path(os.environ.get("PINHOLE_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"{path} is absent; set PINHOLE_DATA to a folder that has {name}")
    return path


def fake_devices(*devices):
    """The environment that shows pinhole these devices, as tests/drivers/fake_devices.c describes."""
    library = Path(PROGRAM).parent / "tests" / "drivers" / "libfake_devices.so"
    return {"LD_PRELOAD": str(library), "FAKE_DEVICES": ";".join(devices)}


def require_mpi():
    if not shutil.which("mpirun") or b"libmpi" not in Path(PROGRAM).read_bytes():
        pytest.skip("needs mpirun, and pinhole built with Open MPI")


def mpirun(*arguments):
    require_mpi()
    drivers = os.environ.get("OCL_ICD_FILENAMES")  # mpirun may pass on only the first
    line = [
        "mpirun",
        "--bind-to",
        "none",
        *(["-x", f"OCL_ICD_FILENAMES={drivers}"] if drivers else []),
        *arguments,
    ]
    return subprocess.run(line, capture_output=True, text=True, timeout=300, env=os.environ | MPI_ON_LOOPBACK)


def require_oidn():
    if not os.environ.get("PINHOLE_OIDN"):
        pytest.skip("PINHOLE_OIDN is not set; scripts/test sets it where it finds micromamba")


def two_variants(path):
    """Writes a USD stage that is a red "Box", or a green "Ball" in the variant shape=round."""
    if not Path(PROGRAM).with_name("pinhole-worker-usd").exists():
        pytest.skip("this build lacks OpenUSD; scripts/test adds it where it finds micromamba")
    choices = [("square", 'Cube "Box"', (0.8, 0, 0)), ("round", 'Sphere "Ball"', (0, 0.8, 0))]
    variants = "".join(
        f'"{name}" {{\ndef {prim} {{\ncolor3f[] primvars:displayColor = [{color}]\n}}\n}}\n'
        for name, prim, color in choices
    )
    head = 'variants = {\nstring shape = "square"\n}\nvariantSets = "shape"'
    path.write_text(f'#usda 1.0\ndef "Thing" (\n{head}\n)\n{{\nvariantSet "shape" = {{\n{variants}}}\n}}\n')
    return path


def read_pfm(path):
    """Floats of shape (height, width, 3), with row 0 at the top."""
    with open(path, "rb") as stream:
        assert stream.readline() == b"PF\n"
        width, height = map(int, stream.readline().split())
        order = "<" if float(stream.readline()) < 0 else ">"
        return np.frombuffer(stream.read(), order + "f4").reshape(height, width, 3)[::-1]


def read_png(path):
    """Integers of shape (height, width, 3 or 4)."""
    with Image.open(path) as picture:
        return np.asarray(picture).astype(int)


def _exr_header(raw):
    assert raw[:4] == b"\x76\x2f\x31\x01"
    attributes, at = {}, 8
    while raw[at]:
        name, kind, _ = raw[at : at + 520].split(b"\0", 2)
        at += len(name) + len(kind) + 2
        (size,) = struct.unpack_from("<i", raw, at)
        value = raw[at + 4 : at + 4 + size]
        attributes[name.decode()] = value.decode() if kind == b"string" else value
        at += 4 + size
    return attributes, at + 1


def _exr_channel_names(listing):
    names = []
    while listing[0]:
        name, listing = listing.split(b"\0", 1)
        assert listing[0] == 2, "only 32-bit floats are read"
        names.append(name.decode())
        listing = listing[16:]
    return names


def _exr_unzip(block):
    deltas = np.frombuffer(zlib.decompress(block), np.uint8).copy()
    deltas[1:] -= 128
    return np.cumsum(deltas, dtype=np.uint8).reshape(2, -1).T.tobytes()


def read_exr_channels(path):
    """(channels, attributes) by name, of a scanline float EXR that is uncompressed or zipped."""
    raw = Path(path).read_bytes()
    attributes, at = _exr_header(raw)
    names = _exr_channel_names(attributes["channels"])
    _, _, right, bottom = struct.unpack("<4i", attributes["dataWindow"])
    width, height = right + 1, bottom + 1
    lines = {0: 1, 2: 1, 3: 16}[attributes["compression"][0]]
    pixels = np.empty((height, len(names), width), np.float32)
    for offset in struct.unpack_from(f"<{-(-height // lines)}Q", raw, at):
        y, size = struct.unpack_from("<ii", raw, offset)
        block, rows = raw[offset + 8 : offset + 8 + size], pixels[y : y + lines]
        rows.flat = np.frombuffer(block if size == rows.nbytes else _exr_unzip(block), "<f4")
    return {name: pixels[:, index] for index, name in enumerate(names)}, attributes


def read_exr(path):
    """Floats of shape (height, width, 4): premultiplied RGBA."""
    channels, _ = read_exr_channels(path)
    return np.stack([channels[name] for name in "RGBA"], axis=-1)


def assert_same(path, expected_path):
    """Two EXRs hold the same samples, to rounding."""
    (channels, notes), (expected, expected_notes) = read_exr_channels(path), read_exr_channels(expected_path)
    assert set(channels) == set(expected) and expected["R"].std() > 0.01
    for name, values in channels.items():
        assert np.abs(values - expected[name]).max() <= 1e-5, name
    assert notes["pinhole.sampleSet"] == expected_notes["pinhole.sampleSet"]


def border(pixels):
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def render(output, *arguments, **keywords):
    """Renders to `output` and returns its pixels."""
    run(*arguments, "-o", output, **keywords)
    return {".pfm": read_pfm, ".png": read_png, ".exr": read_exr}[Path(output).suffix](output)

"""A finished picture, whose arrays lie in the library's memory."""

import struct
import zlib
from collections.abc import Iterator, Mapping
from ctypes import c_uint32, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pinhole import _arguments as arguments
from pinhole._arguments import PathLike
from pinhole._camera import Camera
from pinhole._library import CameraStruct, FrameInfo, Owned, c, reported, words

_ID_PASSES = ("id", "material")


class _Pixels:
    """The base of an array, which keeps the frame's memory alive."""

    def __init__(self, frame: Owned, address: c_void_p, shape: tuple[int, ...], dtype: type) -> None:
        self.frame = frame
        self.__array_interface__ = {
            "version": 3,
            "data": (address.value, False),
            "shape": shape,
            "typestr": np.dtype(dtype).str,
        }


class Frame(Mapping[str, NDArray[Any]]):
    """What Renderer.render gives: a mapping from the name of each pass to its array, with rows from the top.

    "color" has the shape (height, width, 4), and "albedo" and "normal" have 3 channels. "depth", "id" and
    "material" have the shape (height, width), and hold 0 for the background. The last two are int32, and the
    others float32. The arrays stay valid for as long as you hold them, whatever becomes of the renderer.
    """

    __module__ = "pinhole"
    __eq__, __hash__ = object.__eq__, object.__hash__  # a Mapping would compare the arrays

    size: tuple[int, int]
    """The width and the height."""
    spp: int
    """The samples in each pixel; with the setting `noise`, in the pixel that has fewest."""
    most_spp: int
    """The samples in the pixel that has most."""
    trace_seconds: float
    """The part of the render's time that went into tracing."""
    exposure: float
    """That of `srgb` and of a PNG, in EV."""
    stopped_by: str
    """"spp", "time", "noise" or "progress"."""

    def __init__(self, frame: Owned) -> None:
        info = FrameInfo()
        c.pinhole_frame_get_info(frame.handle, info)
        self._frame, self._names = frame, words(info.passes)
        self._arrays: dict[str, NDArray[Any]] = {}
        self.size, self.spp, self.most_spp = (info.width, info.height), info.samples, info.most_samples
        self.trace_seconds, self.exposure = info.trace_seconds, info.exposure
        self.stopped_by = info.stopped_by.decode()
        self._shape = (info.height, info.width)
        self["color"]  # waits for the passes, so that a forked process can read them

    def __getitem__(self, name: str) -> NDArray[Any]:
        encoded = arguments.text(name, "the name of a pass")
        if name not in self._arrays:
            address, channels = c_void_p(), c_uint32()
            c.pinhole_frame_get_pass(self._frame.handle, encoded, address, channels)
            shape = (*self._shape, channels.value) if channels.value > 1 else self._shape
            pixels = np.asarray(_Pixels(self._frame, address, shape, np.float32))
            self._arrays[name] = pixels.astype(np.int32) if name in _ID_PASSES else pixels
        return self._arrays[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    @property
    def color(self) -> NDArray[np.float32]:
        """Linear radiance times alpha, and alpha, of shape (height, width, 4); denoised if that was asked."""
        return self["color"]

    @property
    def srgb(self) -> NDArray[np.uint8]:
        """The pixels of a PNG, exposed and tone mapped, of shape (height, width, 4)."""
        address = c_void_p()
        c.pinhole_frame_get_srgb(self._frame.handle, address)
        return np.asarray(_Pixels(self._frame, address, (*self._shape, 4), np.uint8))

    @property
    def camera(self) -> Camera:
        """The view that it shows."""
        camera = CameraStruct()
        c.pinhole_frame_get_camera(self._frame.handle, camera)
        return Camera._of(camera)

    def save(self, path: PathLike, only: str | None = None) -> None:
        """Writes a .png, .jpg, .webp, .exr or .pfm file, as the program's -o does.

        An EXR holds all passes. Beside the others, each pass gets a file such as shot.depth.png. `only` names
        a single pass to write instead, to exactly this path. Other threads may save while one renders.
        """
        encoded = arguments.text(path, "the path"), arguments.optional_text(only, "only")
        with reported() as log:
            c.pinhole_frame_save(self._frame.handle, *encoded, log, None)

    def _repr_png_(self) -> bytes:
        """For Jupyter."""
        rows = np.insert(self.srgb.reshape(self._shape[0], -1), 0, 0, axis=1)  # each begins with "no filter"
        header = struct.pack(">IIBBBBB", *self.size, 8, 6, 0, 0, 0)  # 8 bits of RGBA
        chunks = [b"IHDR" + header, b"sRGB\0", b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"]
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
            for chunk in chunks
        )

    def __repr__(self) -> str:
        return f"<pinhole.Frame {self.size[0]}x{self.size[1]}, {self.spp} spp: {', '.join(self)}>"

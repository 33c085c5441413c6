"""Cameras as matrices and intrinsics, and lists of them in a transforms.json."""

from collections.abc import Iterable, Sequence
from ctypes import c_uint32
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pinhole import _arguments as arguments
from pinhole._arguments import PathLike
from pinhole._errors import InvalidError
from pinhole._library import CameraStruct, Owned, c, reported


class Camera:
    """A view, as a NeRF-style transforms.json has it. Pass it as the setting `camera`.

    `matrix` is 4x4 or 3x4, and goes from the camera to the world. The camera looks along its -Z, with +Y up.
    `size` is the picture's width and height. `intrinsics` are fx, fy, cx and cy, in pixels from the top left
    corner, where the first pixel's centre is 0.5, 0.5; a 3x3 matrix of them serves too. `ortho_height` makes
    the view orthographic instead. What is left out stays as the renderer has it.
    """

    __module__ = "pinhole"
    __slots__ = ("_struct",)

    def __init__(
        self,
        matrix: ArrayLike,
        size: Sequence[int] | None = None,
        intrinsics: ArrayLike | None = None,
        ortho_height: float | None = None,
    ) -> None:
        given = arguments.array(matrix, "the camera's matrix")
        if given.shape not in ((3, 4), (4, 4)):
            raise InvalidError(f"the camera's matrix must have the shape (4, 4) or (3, 4), not {given.shape}")
        whole = np.eye(4)
        whole[: len(given)] = given
        self._struct = CameraStruct(to_world=tuple(whole.flat))
        if size is not None:
            self._struct.size = arguments.size(size)
        if intrinsics is not None:
            self._struct.intrinsics = _four_intrinsics(intrinsics)
        if ortho_height is not None:
            if len(height := arguments.doubles(ortho_height, "ortho_height")) != 1:
                raise InvalidError(f"ortho_height must be one number, not {len(height)}")
            self._struct.ortho_height = height[0]
        trial = Owned(c.pinhole_settings_destroy)  # for the library's checks
        c.pinhole_settings_create(trial.handle)
        c.pinhole_settings_set_camera(trial.handle, self._struct)

    @classmethod
    def _of(cls, struct: CameraStruct) -> "Camera":
        camera = cls.__new__(cls)
        camera._struct = struct
        return camera

    @property
    def matrix(self) -> NDArray[np.float64]:
        """From the camera to the world, of shape (4, 4). It is read-only: make a new Camera to change it."""
        return np.frombuffer(bytes(self._struct.to_world), np.float64).reshape(4, 4)

    @property
    def size(self) -> tuple[int, int] | None:
        """The picture's width and height."""
        width, height = self._struct.size
        return (width, height) if width else None

    @property
    def intrinsics(self) -> tuple[float, float, float, float] | None:
        """fx, fy, cx and cy, in pixels. None for an orthographic view."""
        fx, fy, cx, cy = self._struct.intrinsics
        return (fx, fy, cx, cy) if fx else None

    @property
    def ortho_height(self) -> float | None:
        """The full height of an orthographic view, in scene units."""
        return self._struct.ortho_height or None

    def _values(self) -> tuple[Any, ...]:
        return tuple(map(tuple, self.matrix.tolist())), self.size, self.intrinsics, self.ortho_height

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Camera) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __reduce__(self) -> tuple[Any, ...]:
        return Camera, self._values()

    def __repr__(self) -> str:
        return "Camera({}, size={}, intrinsics={}, ortho_height={})".format(*self._values())


def _four_intrinsics(value: ArrayLike) -> tuple[float, ...]:
    numbers = arguments.array(value, "intrinsics")
    if numbers.shape == (3, 3):
        if numbers[0, 1] or numbers[1, 0] or numbers[2].tolist() != [0, 0, 1]:
            raise InvalidError("a matrix of intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        numbers = numbers[[0, 1, 0, 1], [0, 1, 2, 2]]
    if numbers.shape != (4,):
        raise InvalidError(f"intrinsics must be fx, fy, cx and cy, not of shape {numbers.shape}")
    if not numbers.any():
        raise InvalidError("intrinsics cannot all be 0")
    return tuple(numbers.tolist())


def read_cameras(path: PathLike, size: Sequence[int] | None = None) -> list[Camera]:
    """The cameras of a transforms.json.

    `size` replaces the file's, with the lenses scaled to match. It is needed if the file gives none.
    """
    width, height = (0, 0) if size is None else arguments.size(size)
    listed, count = Owned(c.pinhole_camera_list_destroy), c_uint32()
    with reported() as log:
        c.pinhole_camera_list_read(arguments.text(path, "the path"), width, height, log, None, listed.handle)
    c.pinhole_camera_list_count(listed.handle, count)
    structs = [CameraStruct() for _ in range(count.value)]
    for index, struct in enumerate(structs):
        c.pinhole_camera_list_get(listed.handle, index, struct)
    return [Camera._of(struct) for struct in structs]


View = tuple[Camera, PathLike] | tuple[Camera, PathLike, PathLike | None]


def camera_list(views: Iterable[View]) -> Owned:
    listed = Owned(c.pinhole_camera_list_destroy)
    c.pinhole_camera_list_create(listed.handle)
    for view in views if isinstance(views, Iterable) else [views]:
        if not (isinstance(view, Sequence) and len(view) in (2, 3) and isinstance(view[0], Camera)):
            raise InvalidError("each view must be (camera, picture's path) or (camera, path, depth's path)")
        depth = arguments.optional_text(view[2], "a depth's path") if len(view) == 3 else None
        picture = arguments.text(view[1], "a picture's path")
        c.pinhole_camera_list_add(listed.handle, view[0]._struct, picture, depth)
    return listed

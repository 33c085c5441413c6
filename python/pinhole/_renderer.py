"""The package's main class."""

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from ctypes import c_char_p, c_uint32, c_void_p
from types import MappingProxyType, TracebackType
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pinhole import _arguments as arguments
from pinhole import _settings
from pinhole._arguments import PathLike
from pinhole._camera import Camera, View, camera_list
from pinhole._errors import Error, InvalidError
from pinhole._frame import Frame
from pinhole._items import (
    Items,
    Light,
    Material,
    Object,
    item_count,
    item_find,
    item_get,
    item_name,
    item_names,
)
from pinhole._library import CameraStruct, Kind, MeshStruct, ModelStruct, Owned, ProgressCallback, c
from pinhole._session import Job, Progress, Session, Work

Self = TypeVar("Self", bound="Renderer")


def _render_order(changes: Owned) -> tuple[Work, Owned]:
    """The work of a render, and the frame that it fills."""
    result = Owned(c.pinhole_frame_destroy)

    def work(handle: c_void_p, job: Job) -> None:
        callback = ProgressCallback(job.on_progress)
        c.pinhole_renderer_render(handle, changes.handle, callback, None, result.handle)

    return work, result


class Renderer:
    """A scene, its settings, and the OpenCL device that traces it.

    `file` is a model or a .pinhole set-up file; without one, the scene starts empty. The keywords are the
    flags of the program `pinhole`, with _ for -, as in `Renderer("scene.glb", env_rotation=90)`. They take
    numbers, sequences, booleans, paths or the flag's own text, and a list for a flag that may repeat. The
    same settings give the program's pixels.

    Use it in a `with` block, or call `close`. Calls from several threads take turns; to render in parallel,
    give each thread a renderer.
    """

    __module__ = "pinhole"
    __slots__ = ("_session", "__weakref__")  # so that `r.spp = 16` is an error, and not ignored

    def __init__(self, file: PathLike | None = None, **settings: Any) -> None:
        self._session = Session()
        try:
            weakref.finalize(self, self._session.close).atexit = False  # the sessions see to that
            self.load(file, **settings)
        except BaseException as failure:
            self.__exit__(type(failure), failure, None)
            raise

    def load(self, file: PathLike | None = None, **settings: Any) -> None:
        """Replaces the scene and all its edits, and applies `settings` in the same step.

        Other settings stay, unless it is a set-up file, which brings its own. This is much quicker than a new
        renderer. If it fails, nothing changes.
        """
        path, changes = arguments.optional_text(file, "the scene's path"), _settings.changes(settings)
        self._session.slow(lambda handle, job: c.pinhole_renderer_load(handle, path, changes.handle))

    def save(self, path: PathLike) -> None:
        """Writes a .pinhole set-up file, which gives the same picture in the program and in its window.

        It names the models' files, so it is refused after `add_mesh` or `add_material`.
        """
        encoded = arguments.text(path, "the path")
        self._session.slow(lambda handle, job: c.pinhole_renderer_save(handle, encoded))

    def set(self, **settings: Any) -> None:
        """Changes settings: all of them, or if one is refused, none. None gives a setting its default.

        `camera` takes a name, which replaces all of the former view, or a Camera, which stands until
        `camera`, `eye`, `target` or `up` is set again. A change of `scene`, `smooth` or `allow_outside_files`
        loads the models again, and loses what `add_mesh` and `add_material` have made.
        """
        changes = _settings.changes(settings)
        self._session.slow(lambda handle, job: c.pinhole_renderer_apply(handle, changes.handle))

    def render(
        self,
        *,
        progress: Progress | None = None,
        turntable: int | None = None,
        frame: int = 0,
        spin: bool = False,
        **settings: Any,
    ) -> Frame:
        """Renders a picture. The keywords are as for `set`, but last for this render only.

        It ends at `spp` samples, after `time` seconds, or at the error `noise`; without any of these, at 256
        samples or 30 seconds. `aov` names the passes that the frame is to have besides the colour.

        With `turntable`, it renders that `frame`, from 0, of so many in which the camera circles its target.
        With `spin` too, the models turn instead, while the camera and the light stay.

        `progress(fraction, samples)` is called on this thread several times a second. If it returns False,
        the render ends early, with the samples so far. If it raises, so does the render, as on Ctrl+C; the
        renderer can be used again afterwards.
        """
        if progress is not None and not callable(progress):
            raise InvalidError(f"progress must be a function, not {progress!r}")
        changes = _settings.changes(settings)
        if turntable is not None:
            numbers = arguments.whole(turntable, "turntable"), arguments.whole(frame, "frame")
            c.pinhole_settings_set_turntable(changes.handle, *numbers, bool(spin))
        elif spin or frame:
            raise InvalidError("spin and frame need turntable, the number of frames")
        work, result = _render_order(changes)
        self._session.slow(work, progress)
        return Frame(result)

    def render_views(self, cameras: Iterable[Camera | str], **settings: Any) -> Iterator[Frame]:
        """Yields the frame that `render(camera=camera, **settings)` would give for each camera, but sooner.

        The next view is traced while you use this one. So an edit inside the loop misses the next view, and
        shows from the one after it; call `render` where each view has edits of its own.
        """
        if isinstance(cameras, str) or not isinstance(cameras, Iterable):
            raise InvalidError(f"cameras must be a list of cameras or of their names, not {cameras!r}")
        if "camera" in settings:
            raise InvalidError("camera cannot be given beside a list of cameras")

        def frames() -> Iterator[Frame]:  # which keeps the renderer alive, through `self`
            orders = (_render_order(_settings.changes(settings | {"camera": camera})) for camera in cameras)
            with closing(self._session.ahead(orders)) as results:
                yield from map(Frame, results)

        return frames()

    def cancel(self) -> None:
        """Has a render that is under way, on any thread, raise CancelledError. It does not wait for that."""
        self._session.cancel()

    @property
    def settings(self) -> Mapping[str, Any]:
        """Every setting by its keyword, as `set` takes it. None stands for one that is not given."""
        return MappingProxyType(self._session.quick(_settings.current))

    @property
    def camera(self) -> Camera:
        """The view that a render would have now. Assigning to it is the same as `set(camera=...)`."""
        camera = CameraStruct()
        self._session.slow(lambda handle, job: c.pinhole_renderer_get_camera(handle, camera))
        return Camera._of(camera)

    @camera.setter
    def camera(self, camera: Camera) -> None:
        self.set(camera=camera)

    def fit_view(self, item: Object | str | None = None) -> None:
        """Moves the view so that this object, or else the scene, just fills it. Direction and lens stay."""
        name = Object._name_of(self, item)
        self._session.slow(lambda handle, job: c.pinhole_renderer_fit_view(handle, name))

    @property
    def device(self) -> str:
        """The name of the OpenCL device."""
        names = []

        def work(handle: c_void_p, job: Job) -> None:
            raw = c_char_p()
            c.pinhole_renderer_get_device(handle, raw)
            names.append(arguments.name(raw.value))

        self._session.slow(work)
        return names[0]

    @property
    def models(self) -> dict[str, Object]:
        """The root object of each model, which moves and hides it as a whole, by the model's name."""

        def read(handle: c_void_p) -> dict[str, Object]:
            return {
                name: Object._at(self, handle, int(item_get(handle, Kind.MODEL, index, b"object")[0]))
                for index, name in enumerate(item_names(handle, Kind.MODEL))
            }

        return dict(self._session.quick(read))

    @property
    def objects(self) -> Items[Object]:
        """The nodes of the scene's tree, by name."""
        return Items(self, Object)

    @property
    def materials(self) -> Items[Material]:
        """The materials, by name."""
        return Items(self, Material)

    @property
    def lights(self) -> Items[Light]:
        """The models' lights and the added ones, by name."""
        return Items(self, Light)

    def _names(self, kind: Kind) -> list[str]:
        return list(self._session.quick(lambda handle: item_names(handle, kind)))

    @property
    def cameras(self) -> list[str]:
        """The names of the models' cameras, which `camera` also takes by index; then the added ones."""
        return self._names(Kind.CAMERA)

    @property
    def ready_materials(self) -> list[str]:
        """Names such as "brushed-steel", for an object's `material`. Each joins `materials` when used."""
        return self._names(Kind.READY_MATERIAL)

    @property
    def variants(self) -> list[str]:
        """The names of the file's material variants, for the setting `variant`."""
        return self._names(Kind.VARIANT)

    @property
    def animations(self) -> list[str]:
        """The names of the file's animations, for the setting `animation`."""
        return self._names(Kind.ANIMATION)

    @property
    def animation_durations(self) -> list[float]:
        """The length of each of `animations`, in seconds. The setting `at` chooses the moment."""

        def read(handle: c_void_p) -> list[float]:
            indices = range(item_count(handle, Kind.ANIMATION))
            return [item_get(handle, Kind.ANIMATION, index, b"duration")[0] for index in indices]

        return list(self._session.quick(read))

    @property
    def object_names(self) -> dict[int, str]:
        """The object that each value of the pass "id" stands for. Each copy of an instanced one has an id."""
        return dict(enumerate(self._names(Kind.INSTANCE), 1))

    @property
    def material_names(self) -> dict[int, str]:
        """The material that each value of the pass "material" stands for."""
        return dict(enumerate(self._names(Kind.MATERIAL), 1))

    def add_model(
        self,
        file: PathLike,
        name: str | None = None,
        *,
        translation: Sequence[float] | None = None,
        rotation: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
    ) -> Object:
        """Adds a file to the scene, and returns its root object. All models are loaded again; edits stay.

        It is named after the file unless `name` is given. A name in it that an earlier model has taken
        becomes "MODEL/NAME". A view that frames the scene takes it in, where the keywords place it.
        """
        model = ModelStruct(
            path=arguments.text(file, "the model's path"), name=arguments.optional_text(name, "name")
        )
        for what, value, count in [
            ("translation", translation, 3),
            ("rotation", rotation, 4),
            ("scale", scale, 3),
        ]:
            if value is not None:
                numbers = arguments.doubles(value, what)
                if len(numbers) != count:
                    raise InvalidError(f"{what} has {count} numbers, not {len(numbers)}")
                setattr(model, what, numbers)
        index = c_uint32()
        self._session.slow(lambda handle, job: c.pinhole_renderer_add_model(handle, model, index))
        return list(self.models.values())[index.value]

    def add_light(self, type: str, name: str | None = None, **properties: Any) -> Light:
        """Adds an "area", "point", "spot" or "directional" light. The keywords are properties of Light.

        Without them it is white, of intensity 1, and shines from (0, 1, 0) at the origin.
        """
        texts, index = (arguments.text(type, "type"), arguments.optional_text(name, "name")), c_uint32()

        def add(handle: c_void_p) -> Light:
            c.pinhole_renderer_add_light(handle, *texts, index)
            return Light._at(self, handle, index.value)

        light: Light = self._session.quick(add)
        try:
            for key, value in properties.items():
                setattr(light, key, value)
        except Error:
            self.remove_light(light)
            raise
        return light

    def add_camera(self, name: str, **settings: Any) -> None:
        """Keeps the view that `render(**settings)` would have, for the setting `camera` and for `save`."""
        encoded, changes = arguments.text(name, "name"), _settings.changes(settings)
        self._session.slow(lambda handle, job: c.pinhole_renderer_add_camera(handle, encoded, changes.handle))

    def _remove(self, kind: Kind, name: bytes) -> None:
        self._session.slow(
            lambda handle, job: c.pinhole_item_remove(handle, kind, item_find(handle, kind, name))
        )

    def remove_model(self, name: str) -> None:
        """Removes one of `models`, with its edits."""
        self._remove(Kind.MODEL, arguments.text(name, "name"))

    def remove_light(self, light: Light | str) -> None:
        """Removes a light that was added. A model's own can only be switched off, with `visible`."""
        self._remove(Kind.LIGHT, arguments.text(Light._name_of(self, light), "light"))

    def remove_camera(self, name: str) -> None:
        """Removes a camera that was added."""
        self._remove(Kind.CAMERA, arguments.text(name, "name"))

    def add_material(self, name: str | None = None) -> Material:
        """Adds a light grey, double-sided plastic. A name that is taken gets a suffix such as ".001"."""
        encoded, index = arguments.optional_text(name, "name"), c_uint32()

        def add(handle: c_void_p) -> str:
            c.pinhole_renderer_add_material(handle, encoded, index)
            return item_name(handle, Kind.MATERIAL, index.value)

        return Material(self, self._session.quick(add))

    def add_mesh(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: Material | str | None = None,
        name: str | None = None,
    ) -> Object:
        """Copies a mesh into a new object at the origin.

        `positions` has the shape (n, 3). `triangles` has the shape (m, 3), and holds indices into them,
        counter-clockwise from the front. Without `normals`, of shape (n, 3), the mesh is flat shaded. `uvs`
        has the shape (n, 2). `colors` has the shape (n, 3) or (n, 4), is linear from 0 to 1, and multiplies
        the base colour. Without a `material`, the mesh gets a new one that is named after it.
        """
        tables = {"positions": arguments.rows(positions, "positions", (3,))}
        count = len(tables["positions"])
        for what, value, widths in [
            ("normals", normals, (3,)),
            ("uvs", uvs, (2,)),
            ("colors", colors, (3, 4)),
        ]:
            if value is not None:
                tables[what] = arguments.rows(value, what, widths, count)
        if "colors" in tables and tables["colors"].shape[1] == 3:
            tables["colors"] = np.column_stack([tables["colors"], np.ones(count, np.float32)])
        tables = {what: arguments.floats(table) for what, table in tables.items()}
        tables["indices"] = arguments.indices(triangles, count)
        mesh = MeshStruct(
            name=arguments.optional_text(name, "name"),
            material=Material._name_of(self, material),
            vertex_count=count,
            triangle_count=len(tables["indices"]),
            **{what: table.ctypes.data for what, table in tables.items()},
        )

        def add(handle: c_void_p) -> str:
            index = c_uint32()
            c.pinhole_renderer_add_mesh(handle, mesh, index)
            return item_name(handle, Kind.OBJECT, index.value)

        return Object(self, self._session.quick(add))

    def write_cameras(self, path: PathLike, views: Iterable[View]) -> None:
        """Writes a transforms.json, with the names of the ids and the setting `depth_scale`.

        Each view is `(camera, picture)` or `(camera, picture, depth)`, with the paths that the files were
        saved to. They are written relative to the list.
        """
        encoded, listed = arguments.text(path, "the path"), camera_list(views)
        self._session.quick(lambda handle: c.pinhole_camera_list_write(listed.handle, encoded, handle))

    @property
    def closed(self) -> bool:
        """Whether it has been closed."""
        return self._session.closed

    def close(self) -> None:
        """Cancels any render, and frees the scene and the device. Frames stay valid. It may be repeated."""
        self._session.close()
        self._session.join()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, failure: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._session.close()
        if not isinstance(failure, KeyboardInterrupt):  # then it is freed in the background
            self._session.join()

    def __reduce__(self) -> NoReturn:
        raise InvalidError("a renderer cannot be copied or pickled; make a new one")

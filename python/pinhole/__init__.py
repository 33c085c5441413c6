"""A path tracer for glTF and other scenes, with NumPy arrays in and out.

    with pinhole.Renderer("scene.glb", size=(640, 480)) as r:
        r.objects["Cube"].translation = (0, 0, 2)
        frame = r.render(spp=16, aov=["depth"])
    frame.save("shot.png")

Warnings go to the module `warnings`, and other messages to the logger "pinhole".
"""

from pinhole._camera import Camera, read_cameras
from pinhole._errors import CancelledError, Error, InvalidError, NotFoundError, PinholeWarning
from pinhole._frame import Frame
from pinhole._items import Items, Light, Material, Object
from pinhole._library import c
from pinhole._renderer import Renderer

__version__: str = c.pinhole_version().decode()
del c

__all__ = [
    "Camera",
    "CancelledError",
    "Error",
    "Frame",
    "InvalidError",
    "Items",
    "Light",
    "Material",
    "NotFoundError",
    "Object",
    "PinholeWarning",
    "Renderer",
    "read_cameras",
]

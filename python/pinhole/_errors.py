"""What the package raises and warns of."""


class Error(Exception):
    """Any failure. Its message is the one that the program `pinhole` would print."""

    __module__ = "pinhole"


class InvalidError(Error, ValueError, TypeError):
    """An argument has the wrong type or shape, is out of range, or is at odds with another."""

    __module__ = "pinhole"


class NotFoundError(Error, KeyError):
    """No object, material, light or pass has that name."""

    __module__ = "pinhole"
    __str__ = Exception.__str__  # a KeyError would put the message in quotes


class PropertyError(Error, AttributeError):
    """An item has no such property, or it cannot be set."""


class CancelledError(Error):
    """Renderer.cancel or Renderer.close stopped the render."""

    __module__ = "pinhole"


class PinholeWarning(UserWarning):
    """Something was left out or changed, such as a texture that is missing."""

    __module__ = "pinhole"

"""Generated scenes, and the glTF writer that they share."""

"""`python3 -m bench.scenes` writes the scenes in assets/ again."""

from pathlib import Path

from bench.scenes.cornell import cornell_box
from bench.scenes.showcase import showcase

assets = Path(__file__).resolve().parents[2] / "assets"
showcase().save(assets / "showcase.glb")
cornell_box().save(assets / "cornell-box.glb")

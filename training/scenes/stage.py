"""A scene being built: its document, what is worth looking at, and where a camera may stand."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from bench.scenes import gltf, shapes
from bench.scenes.gltf import Document, Json
from bench.scenes.shapes import Array
from numpy.typing import ArrayLike

from training.scenes import skies, solids
from training.scenes.chance import Chance
from training.scenes.materials import Materials
from training.scenes.props import Prop


@dataclass
class Set:
    """A finished scene."""

    flags: list[str] = field(default_factory=list)
    sights: list[Array] = field(default_factory=list)  # points to look at
    moving_sights: list[Array] = field(default_factory=list)
    eyes: Array = field(default_factory=lambda: np.zeros((2, 3)))  # the corners of a box
    spans: tuple[float, float] = (0.5, 4)  # the least and the most that a view shows, in metres


class Stage:
    def __init__(self, chance: Chance, path: Path) -> None:
        self.chance, self.path, self.document, self.set = chance, path, Document(), Set()
        self.materials = Materials(chance, self.document)
        self.liveliness = chance.weighted({0.0: 1, 0.3: 1})  # the share of props that move
        self.key = skies.key_direction(chance)
        self.windows: list[Array] = []  # two corners of each, in its wall's plane

    def add(self, prop: Prop, at: ArrayLike = (0, 0, 0), fixed: bool = True, sights: int = 1) -> None:
        """A prop that is not fixed is turned at random, and may move during the animation's one second."""
        chance, document, groups = (
            self.chance,
            self.document,
            {id(material): material for _, material in prop},
        )
        turn = 0 if fixed else chance.between(0, 2 * np.pi)
        joined = [
            (shapes.join([shape for shape, own in prop if own is material]), material)
            for material in groups.values()
        ]
        children = [document.add("nodes", {"mesh": document.mesh(*pair)}) for pair in joined]
        node = document.add(
            "nodes",
            {
                "children": children,
                "translation": np.asarray(at, float).tolist(),
                "rotation": gltf.about_y(turn),
            },
        )
        for shape, _ in (chance.among(prop) for _ in range(sights)):
            point = shape.positions[chance.generator.integers(len(shape.positions), size=2)].mean(0)
            self.set.sights.append(solids.rotation((0, 1, 0), turn) @ point + at)
        if not fixed and chance.happens(self.liveliness):
            shift = chance.direction() * (1, 0.3, 1) * self.set.spans[0] * chance.spread(0.05, 1.5)
            document.animate(node, "translation", np.array([at, np.add(at, shift)]))
            document.animate(
                node,
                "rotation",
                np.array(
                    [gltf.about_y(turn + t) for t in (0, chance.between(-0.6, 0.6) * chance.happens(0.6))]
                ),
            )
            self.set.moving_sights += self.set.sights[-1:]

    def glow(self, power: float, area: float) -> Json:
        """The material that makes a surface of this area give about this intensity."""
        return gltf.emitter("", (self.chance.tint() * power / area).tolist())

    def panel_light(self, at: ArrayLike, towards: ArrayLike, size: float, power: float) -> None:
        normal = shapes.unit(towards)
        across = shapes.unit(np.cross(normal, (0.01, 0.02, 1))) * size
        self.add(
            [
                (
                    solids.cards(np.zeros((1, 3)), np.cross(normal, across)[None], across[None]),
                    self.glow(power, size**2),
                )
            ],
            at,
            sights=0,
        )

    def bulb(self, radius: float, power: float) -> Prop:
        angle = np.linspace(0, np.pi, 6)
        return [
            (
                solids.turned(radius * np.sin(angle), -radius * np.cos(angle), 8),
                self.glow(power, 3 * radius**2),
            )
        ]

    def punctual_light(self, at: ArrayLike, target: ArrayLike, power: float) -> None:
        light: Json = {"type": "point", "color": self.chance.tint().tolist(), "intensity": power}
        if self.chance.happens(0.5):
            cone = self.chance.between(0.2, 1)
            light |= {
                "type": "spot",
                "intensity": 4 * power,
                "spot": {"outerConeAngle": cone, "innerConeAngle": cone * self.chance.between(0, 0.95)},
            }
        self.document.light(light, np.asarray(at, float).tolist(), np.asarray(target, float).tolist())

    def sky(self, outdoors: float) -> str:
        """Some skies leave their key light to a directional one, whose shadows are sharp."""
        chance, key = self.chance, self.key
        if chance.happens(0.3):
            light = {
                "type": "directional",
                "color": chance.tint().tolist(),
                "intensity": chance.spread(2, 40),
            }
            self.document.light(light, key.tolist(), [0, 0, 0])
            key = skies.key_direction(chance) * (1, 1, chance.among([-1, -1, 1]))
        return skies.random_sky(chance, self.path.with_suffix(".hdr"), outdoors, key)

    def finish(self, environment: str) -> Set:
        path = self.path.with_suffix(".glb")
        self.document.save(path)
        self.set.flags += [
            str(path),
            f"--env={environment}",
            f"--bounces={self.chance.among([2, 4, 5, 6, 8, 8, 12])}",
        ]
        return self.set

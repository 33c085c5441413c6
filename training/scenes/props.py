"""Things to furnish a scene with. Each stands on the origin, and is a list of shapes with their materials."""

import numpy as np
from bench.scenes.gltf import Json
from bench.scenes.shapes import Shape, unit
from numpy.typing import ArrayLike

from training.scenes import solids
from training.scenes.chance import Chance
from training.scenes.materials import Materials
from training.scenes.solids import cuboid, moved, pipe, rotation, rounded

Prop = list[tuple[Shape, Json]]
UP = (0, 1, 0)


def placed(prop: Prop, x: float, y: float, z: float, turn: float = 0) -> Prop:
    return [(moved(shape, (x, y, z), rotation(UP, turn)), material) for shape, material in prop]


class Props:
    """Materials come from small palettes, as in a real scene."""

    def __init__(self, chance: Chance, materials: Materials, shiny: float) -> None:
        self.chance, self.materials = chance, materials
        self.fine = [materials.any(0.2, shiny) for _ in range(9)]
        self.broad = [materials.plain(0.7) for _ in range(3)] + [materials.any(0.6, 0.5)]
        self.fabric, self.leaves = [materials.cloth() for _ in range(2)], materials.foliage()

    def trinket(self, size: float) -> Prop:
        chance, material = self.chance, self.chance.among(self.fine)
        half = size / 2 * (0.35 + 0.65 * chance.uniform(3))
        kind = chance.weighted(
            {
                "vessel": 4,
                "blob": 2,
                "ball": 1,
                "block": 2,
                "knot": 1,
                "machine": 1.5,
                "plant": 0.6,
                "heap": 0.7,
            }
        )
        if kind == "vessel":
            height, angle = size * chance.spread(0.2, 1.3), np.linspace(-2, 2, 12)
            parts = [solids.vessel(chance, half[0], height, chance.happens(0.6))]
            handle = np.stack(
                [half[0] * (0.8 + 0.6 * np.cos(angle)), height * (0.5 + 0.3 * np.sin(angle)), 0 * angle], -1
            )
            parts += [pipe(handle * (side, 1, 1), size * 0.03, 8) for side in (1, -1) if chance.happens(0.3)]
            return [(part, material) for part in parts]
        if kind in ("blob", "ball"):
            shape = solids.blob(chance, half, chance.between(0.06, 0.2) if kind == "blob" else 0)
            return [(moved(shape, (0, half[1], 0)), material)]
        if kind == "block":
            return [(rounded(half * (-1, 0, -1), half * (1, 2, 1), chance.spread(0.03, 1)), material)]
        if kind == "knot":
            return [(moved(solids.knot(chance, size * 0.7), (0, size / 2, 0)), material)]
        if kind == "heap":
            piece = solids.blob(chance, half * chance.between(0.15, 0.3), 0)
            return [
                (
                    moved(
                        piece,
                        size * (chance.uniform(3) - (0.5, -0.1, 0.5)) * (1, 0.3, 1),
                        rotation(chance.direction(), 2),
                    ),
                    material,
                )
                for _ in range(14)
            ]
        return self.machine(size) if kind == "machine" else self.plant(size * 1.5)

    def machine(self, size: float) -> Prop:
        """A body with rows of fins, knobs and pipes on it."""
        chance = self.chance
        half = size / 2 * (0.4 + 0.6 * chance.uniform(3))
        parts = [(rounded(-half, half, chance.spread(0.1, 1)), chance.among(self.fine))]
        for _ in range(chance.integer(3, 8)):
            extent, axis = (
                size * np.array([chance.spread(0.006, 0.2) for _ in range(3)]),
                chance.integer(0, 2),
            )
            piece = chance.among(
                [
                    cuboid(-extent, extent),
                    rounded(-extent, extent, 0.9),
                    pipe([(0, 0, -2 * extent[2]), (0, 0, 2 * extent[2])], extent.min(), 10),
                ]
            )
            start, material = chance.direction(), chance.among(self.fine)
            start *= half / abs(start).max()
            step = -np.sign(start[axis]) * np.eye(3)[axis] * extent[axis] * chance.between(2.5, 5)
            parts += [
                (moved(piece, start + i * step), material)
                for i in range(min(chance.integer(1, 12), int(half[axis] / abs(step[axis])) + 1))
            ]
        return placed(parts, 0, half[1], 0)

    def plant(self, height: float) -> Prop:
        chance = self.chance
        tips = height * (chance.normal(chance.integer(3, 12), 3) * 0.18 + (0, 0.7, 0))
        bend = np.linspace(0, 1, 6)[:, None] ** np.array([2, 1, 2])
        parts = [(pipe(bend * tip, height * np.linspace(0.012, 0.003, 6), 5), self.broad[0]) for tip in tips]
        count = round(chance.spread(30, 1500))
        centres = tips[chance.generator.integers(len(tips), size=count)] + height * 0.08 * chance.normal(
            count, 3
        )
        along, length = unit(chance.normal(count, 3)), height * chance.between(0.8, 1.6) / count**0.42
        across = unit(np.cross(along, chance.normal(count, 3))) * chance.between(0.2, 0.8)
        return [*parts, (solids.cards(centres, length * along, length * across), self.leaves)]

    def clutter(self, width: float, depth: float, height: float, most: int) -> Prop:
        """Trinkets on a surface at this height."""
        parts: Prop = []
        for _ in range(self.chance.integer(1, most)):
            x, z = (self.chance.uniform(2) - 0.5) * (width, depth) * 0.85
            parts += placed(
                self.trinket(self.chance.spread(0.08, 0.4)), x, height, z, self.chance.between(0, 7)
            )
        return parts

    def stand(self, width: float, depth: float, height: float, top: Json) -> Prop:
        chance, thickness, radius = (
            self.chance,
            self.chance.spread(0.015, 0.07),
            self.chance.spread(0.006, 0.04),
        )
        leg = (
            solids.vessel(chance, radius * 1.5, height - thickness, False)
            if chance.happens(0.3)
            else pipe([(0, 0, 0), (0, height - thickness, 0)], radius, 8)
        )
        material = chance.among(self.broad + self.fine[:3])
        legs = [
            (moved(leg, (0.44 * x * width, 0, 0.44 * z * depth)), material) for x in (-1, 1) for z in (-1, 1)
        ]
        return [
            *legs,
            (
                rounded(
                    (-width / 2, height - thickness, -depth / 2),
                    (width / 2, height, depth / 2),
                    chance.between(0.1, 1),
                ),
                top,
            ),
        ]

    def table(self) -> Prop:
        width, depth, height = (
            self.chance.between(0.6, 2),
            self.chance.between(0.5, 1.1),
            self.chance.between(0.4, 0.9),
        )
        return self.stand(width, depth, height, self.chance.among(self.broad)) + self.clutter(
            width, depth, height, 6
        )

    def chair(self) -> Prop:
        material, bars = self.chance.among(self.broad + self.fabric), self.chance.integer(2, 9)
        if self.chance.happens(0.35):  # one bent shell
            x, along = np.meshgrid(np.linspace(-0.23, 0.23, 12), np.linspace(0, 1, 20))
            bend, cup = np.logaddexp(0, 12 * along - 6) / 12, self.chance.between(0, 2) * x**2
            shell = np.dstack(
                [x, 0.46 + bend + cup * (1 - along), 0.25 - 0.95 * along + 0.8 * bend + cup * along]
            )
            return [*self.stand(0.35, 0.35, 0.44, material), (solids.sheet(shell), material)]
        back = [
            (pipe([(x, 0.45, -0.2), (x, 0.9, -0.27)], 0.009), material) for x in np.linspace(-0.2, 0.2, bars)
        ]
        return [
            *self.stand(0.45, 0.45, 0.45, material),
            *back,
            (rounded((-0.23, self.chance.between(0.55, 0.87), -0.29), (0.23, 0.95, -0.24), 0.9), material),
        ]

    def sofa(self) -> Prop:
        material, seats, roundness = (
            self.chance.among(self.fabric + self.broad[:1]),
            self.chance.integer(1, 3),
            self.chance.between(0.3, 1),
        )
        soft = self.chance.happens(0.6)

        def stuffed(low: ArrayLike, high: ArrayLike) -> Shape:
            return solids.cushion(self.chance, low, high) if soft else rounded(low, high, roundness)

        parts = [stuffed((x, 0.05, -0.4), (x + 0.2, 0.62, 0.42)) for x in (-0.2, 0.6 * seats)]
        for x in 0.6 * np.arange(seats):
            parts += [
                stuffed((x, 0.08, -0.4), (x + 0.6, 0.45, 0.45)),
                stuffed((x, 0.4, -0.45), (x + 0.6, 0.9, -0.2)),
            ]
        cushion = moved(
            solids.cushion(self.chance, (-0.22, -0.2, -0.07), (0.22, 0.2, 0.07)),
            (0.25, 0.62, -0.1),
            rotation((1, 0, 0.3), -0.4),
        )
        return placed([(part, material) for part in parts] + [(cushion, self.fabric[1])], -0.3 * seats, 0, 0)

    def shelves(self) -> Prop:
        chance, material = self.chance, self.chance.among(self.broad)
        half, levels = chance.between(0.3, 0.8), np.arange(chance.integer(2, 5)) * 0.42 + 0.08
        parts = [
            (cuboid((x - 0.012, 0, -0.17), (x + 0.012, levels[-1], 0.17)), material) for x in (-half, half)
        ]
        for y in levels:
            parts.append((cuboid((-half, y - 0.025, -0.16), (half, y + 0.001, 0.16)), material))
            if chance.happens(0.5):
                parts += self.clutter(2 * half, 0.2, y, 2)
                continue
            for x in np.arange(0.02 - half, half * chance.between(0, 0.9), 0.04):
                parts.append(
                    (
                        cuboid(
                            (x, y, -0.1),
                            (
                                x + chance.between(0.02, 0.039),
                                y + chance.between(0.17, 0.3),
                                chance.between(0.06, 0.13),
                            ),
                        ),
                        chance.among(self.fine[:4] + self.broad),
                    )
                )
        return parts

    def railing(self, length: float, height: float) -> Prop:
        """Along X. It also serves as a radiator, a fence or a grille."""
        gap, material = self.chance.spread(0.03, 0.2), self.chance.among(self.broad + self.fine[:2])
        bar = pipe([(0, 0, 0), (0, height, 0)], gap * self.chance.spread(0.02, 0.35))
        bars = [moved(bar, (x, 0, 0)) for x in np.arange(-length / 2, length / 2, gap)[:150]]
        rails = [
            cuboid((-length / 2, y - 0.015, -0.02), (length / 2, y + 0.015, 0.02)) for y in (0.1, height)
        ]
        return [(shape, material) for shape in bars + rails]

    def frame(self, width: float, height: float, inside: Json | None) -> Prop:
        """In the plane Z = 0, centred on X = 0: a picture, a mirror, a panel or a window."""
        rim, x, material = (
            self.chance.spread(0.015, 0.07),
            width / 2,
            self.chance.among(self.broad + self.fine[:1]),
        )
        sides = [
            ((-x, 0), (rim - x, height)),
            ((x - rim, 0), (x, height)),
            ((-x, 0), (x, rim)),
            ((-x, height - rim), (x, height)),
        ]
        parts = [
            (rounded((*low, -0.03), (*high, 0.03 + 1e-3 * i), 0.6), material)
            for i, (low, high) in enumerate(sides)
        ]
        pane = solids.sheet(np.array([[(-x, y, 0.01), (x, y, 0.01)] for y in (0, height)]))
        return parts + ([(pane, inside)] if inside else [])

"""Fitted woodwork and plaster, and the choice of a piece of furniture. Flat things face +Z from Z = 0."""

import numpy as np
from bench.scenes.gltf import Json

from training.scenes import solids
from training.scenes.props import Prop, Props, placed
from training.scenes.solids import cuboid, moved, pipe, rotation


def panel(props: Props, width: float, height: float, material: Json) -> Prop:
    """A moulded frame, centred on X = 0, round a field that may be raised or carved."""
    chance = props.chance
    rim, depth = min(width, height) * chance.between(0.05, 0.18), chance.spread(0.006, 0.03)
    profile, parts = solids.moulding(chance, 1, rim, depth), []
    for side, (length, reach) in enumerate([(width, height), (height, width)] * 2):
        bar = moved(profile, (0, -reach / 2, 0))
        bar.positions[:, 0] *= length - 2 * (bar.positions[:, 1] + reach / 2)  # mitres
        parts.append(moved(bar, (0, height / 2, 0), rotation((0, 0, 1), side * np.pi / 2)))
    x, low, high = width / 2 - 1.5 * rim, 1.5 * rim, height - 1.5 * rim
    if chance.happens(0.4):
        parts.append(solids.rounded((-x, low, -depth), (x, high, 0.7 * depth), 0.7))
    elif chance.happens(0.12):
        parts.append(moved(solids.relief(chance, 2 * x, high - low), (0, low, 0.001)))
    return [(part, material) for part in parts]


def panelling(props: Props, length: float, height: float, material: Json) -> Prop:
    count = min(max(round(length / props.chance.between(0.4, 1.2)), 1), 8)
    one = panel(props, 0.86 * length / count, 0.86 * height, material)
    return [
        part
        for i in range(count)
        for part in placed(one, length * ((i + 0.5) / count - 0.5), 0.07 * height, 0)
    ]


def slats(props: Props, width: float, height: float, gap: float) -> Prop:
    """A blind or a trellis, centred on X = 0, for the stripes of its shadow."""
    chance, material = props.chance, props.chance.among(props.broad)
    half, tilt = gap * chance.between(0.2, 0.5), chance.between(-1.1, 1.1)
    level = moved(cuboid((-width / 2, -0.001, -half), (width / 2, 0.001, half)), 0, rotation((1, 0, 0), tilt))
    upright = moved(cuboid((-0.001, 0, -half), (0.001, height, half)), 0, rotation((0, 1, 0), tilt))
    rows = [(moved(level, (0, y, 0)), material) for y in np.arange(0, height, gap)]
    columns = [(moved(upright, (x, 0, 0)), material) for x in np.arange(-width / 2, width / 2, gap)]
    return chance.among([rows, rows, rows, columns, rows + columns])


def cabinet(props: Props) -> Prop:
    """With doors or drawers, and the gaps between them."""
    chance, material = props.chance, props.chance.among(props.broad)
    width, height, depth = chance.between(0.5, 2), chance.spread(0.5, 2), chance.between(0.15, 0.3)
    columns, rows, gap = chance.integer(1, 4), chance.integer(1, 4), chance.spread(0.002, 0.012)
    x, y = width / columns / 2 - gap, height / rows - 2 * gap
    front = [(cuboid((-x, 0, -0.02), (x, y, 0)), material)]
    if chance.happens(0.6):
        front += panel(props, 1.8 * x, 0.95 * y, material)
    grip = chance.spread(0.1, 0.6) * x * np.array([-1, -1, 1, 1])
    front.append((pipe(np.stack([grip, [0.6 * y] * 4, [0, 0.035, 0.035, 0]], -1), 0.007), props.fine[0]))
    parts = [
        (cuboid((-width / 2, 0.08, -depth), (width / 2, height + 0.08, depth)), material),
        (moved(solids.moulding(chance, width, 0.06, 0.06), (0, height + 0.08, depth)), material),
        (cuboid((-width / 2, height + 0.08, -depth), (width / 2, height + 0.14, depth)), material),
        (cuboid((0.04 - width / 2, 0, 0.04 - depth), (width / 2 - 0.04, 0.08, depth - 0.04)), material),
    ]
    for column, row in np.ndindex(columns, rows):
        parts += placed(
            front, width * ((column + 0.5) / columns - 0.5), 0.08 + height * row / rows, depth + 0.021
        )
    return parts + props.clutter(width, 2 * depth, height + 0.14, 3)


def stairs(props: Props) -> Prop:
    chance, material = props.chance, props.chance.among(props.broad)
    half, thickness = chance.between(0.4, 0.8), chance.among([0.04, 0.18])
    parts: Prop = []
    for step in range(1, chance.integer(4, 12)):
        y, z = 0.18 * step, 1 - 0.25 * step
        parts += [
            (solids.rounded((-half, y - thickness, z - 0.28), (half, y, z), 0.2), material),
            (pipe([(half, y, z - 0.1), (half, y + 0.85, z - 0.1)], 0.012), props.broad[0]),
        ]
    return parts


def furniture(props: Props) -> Prop:
    chance = props.chance
    makers = {
        props.table: 5,
        props.chair: 4,
        props.sofa: 3,
        props.shelves: 2,
        lambda: cabinet(props): 3,
        lambda: stairs(props): 0.4,
        lambda: props.railing(chance.between(0.6, 2), chance.between(0.5, 1.2)): 1,
        lambda: props.plant(chance.between(0.6, 1.6)): 0.8,
        lambda: props.trinket(chance.between(0.5, 1.2)): 2.5,
    }
    return chance.weighted(makers)()

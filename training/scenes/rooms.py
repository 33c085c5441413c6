"""Furnished rooms, lit through windows, by lamps, or only by what comes round a corner."""

import numpy as np
from bench.scenes import gltf
from bench.scenes.gltf import Json

from training.scenes import joinery, solids
from training.scenes.props import Prop, Props, placed
from training.scenes.solids import cuboid, moved, pipe, rotation
from training.scenes.stage import Set, Stage


def window(stage: Stage, props: Props, width: float, height: float) -> Prop:
    chance = stage.chance
    parts = props.frame(
        width,
        height,
        gltf.surface("", (1, 1, 1), 0, transmission={"transmissionFactor": 1}) | {"doubleSided": True}
        if chance.happens(0.2)
        else None,
    )
    for x in np.linspace(-width / 2, width / 2, chance.integer(2, 5))[1:-1]:
        parts.append((cuboid((x - 0.015, 0, -0.02), (x + 0.015, height, 0.02)), props.broad[0]))
    if chance.happens(0.45):
        drawn = height * min(chance.between(0.5, 1.5), 1)
        parts += placed(joinery.slats(props, width, drawn, chance.spread(0.04, 0.22)), 0, height - drawn, 0.1)
    elif chance.happens(0.25):
        parts += placed(props.plant(chance.between(1.5, 3)), chance.between(-1, 1), 0, -1.6)
    if chance.happens(0.4):
        parts.append(
            (
                moved(
                    solids.curtain(chance, chance.between(0.4, 1), height + 0.5),
                    (-width / 2 - 0.3, -0.4, 0.2),
                ),
                props.fabric[0],
            )
        )
    return parts


def wall(stage: Stage, props: Props, length: float, height: float, paint: Json, opening: str) -> Prop:
    """Along X, facing +Z. `opening` is "window", "slit" or empty."""
    chance, half = stage.chance, length / 2 + 0.2
    parts = [
        (
            moved(
                solids.moulding(chance, 2 * half, chance.between(0.05, 0.15), chance.spread(0.015, 0.08)),
                (0, y, 0),
            ),
            chance.among([paint, props.broad[0]]),
        )
        for y in (0, chance.between(0.8, height), height - 0.14)
        if chance.happens(0.5)
    ]
    if not opening:
        if chance.happens(0.3):
            parts += joinery.panelling(props, length, chance.among([0.9, height]), paint)
        for _ in range(chance.integer(0, 3)):
            inside = (
                gltf.surface("", (0.9, 0.9, 0.9), 0, 1) if chance.happens(0.2) else stage.materials.plain(0.8)
            )
            picture = props.frame(chance.between(0.3, 1.3), chance.between(0.3, 1.1), inside)
            parts += placed(
                picture, chance.between(-0.4, 0.4) * length, chance.between(0.6, 1.5), chance.between(0, 0.02)
            )
        return [*parts, (cuboid((-half, 0, -0.2), (half, height, 0)), paint)]
    width = chance.between(0.7, 0.8 * length) if opening == "window" else chance.spread(0.08, 0.6)
    middle = chance.between(-0.45, 0.45) * (length - width)
    left, right, sill, top = (
        middle - width / 2,
        middle + width / 2,
        chance.between(0.2, 1) * (opening == "window"),
        height - chance.between(0.2, 0.6),
    )
    corners = [
        ((-half, 0), (left, height)),
        ((right, 0), (half, height)),
        ((left, -0.1), (right, sill)),
        ((left, top), (right, height)),
    ]
    parts += [(cuboid((*low, -0.2), (*high, 0)), paint) for low, high in corners]
    if opening == "window":
        stage.windows.append(np.array([(left, sill), (right, top)]))
        return parts + placed(window(stage, props, width, top - sill), middle, sill, -0.05)
    lamp = solids.cards(
        np.array([[middle + chance.between(-0.7, 0.7), 1.2, -0.9]]),
        np.array([[0, 2.0, 0]]),
        np.array([[1.2, 0, 0]]),
    )
    door = moved(
        cuboid((0, 0, 0), (0.9, top, 0.04)),
        (left - 0.1, 0, 0.01),
        rotation((0, 1, 0), -chance.between(0.2, 1.2)),
    )
    return [*parts, (lamp, stage.glow(60, 2)), (door, props.broad[1])]


def shaded_lamp(stage: Stage, props: Props, stem: float) -> Prop:
    """With its bulb at the origin, in a shade that opens up, down or sideways."""
    chance = stage.chance
    radius, turn = (
        chance.between(0.08, 0.25),
        rotation(chance.direction() * (1, 0, 1), chance.among([0, 0, np.pi, 1.5])),
    )
    shade = solids.turned(
        radius * np.array([1, 0.9, 0.7, chance.among([0.01, 0.01, 0.6])]),
        radius * np.array([-0.8, -0.1, 0.5, 0.8]),
    )
    parts = [
        (moved(shade, 0, turn), chance.among(props.fabric + props.fine[:3])),
        (pipe([(0, np.sign(stem) * 0.07, 0), (0, stem, 0)], 0.008), props.fine[0]),
    ]
    return parts + stage.bulb(chance.spread(0.008, 0.05), chance.spread(2, 20))


def room(stage: Stage) -> Set:
    chance, materials = stage.chance, stage.materials
    props = Props(chance, materials, 1)
    size = np.array([chance.between(3.5, 8), chance.between(2.5, 3.8), chance.between(3.5, 8)])
    half, height = size / 2, float(size[1])
    lighting = chance.weighted({"window": 12, "slit": 3.5, "lamps": 4, "panels": 2, "punctual": 1})
    paints = [materials.plain(1.5, 0.4, 0.5), materials.plain(1.5, 0.15)]
    if chance.happens(0.45):  # on bare paint, nothing hides an error of the light
        paints[0] = gltf.matte("", (chance.between(0.2, 0.85) * chance.color(0.5) ** 0.2).tolist())
    for side in range(4):
        opens = lighting in ("window", "slit") and (
            side == 0 or (lighting == "window" and chance.happens(0.25))
        )
        parts = wall(
            stage,
            props,
            size[2 * (side % 2)],
            height,
            paints[chance.happens(0.25)],
            lighting if opens else "",
        )
        stage.add(placed(placed(parts, 0, 0, -half[2 - 2 * (side % 2)]), 0, 0, 0, side * np.pi / 2), sights=3)
    if chance.happens(0.25):  # beams
        beam = cuboid((-0.06, height - chance.between(0.05, 0.25), -half[2]), (0.06, height, half[2]))
        stage.add(
            [
                (moved(beam, (x, 0, 0)), paints[0])
                for x in np.arange(-half[0], half[0], chance.between(0.4, 1.5))
            ]
        )
    floor = chance.weighted({materials.plain: 4, materials.polished: 2, materials.lacquer: 1})(1.2)
    stage.add(
        [(cuboid((-half[0] - 0.2, -0.2, -half[2] - 1), (half[0] + 0.2, 0.001, half[2] + 0.2)), floor)],
        sights=0,
    )
    stage.add(
        [
            (
                cuboid(
                    (-half[0] - 0.2, height, -half[2] - 0.2), (half[0] + 0.2, height + 0.2, half[2] + 0.2)
                ),
                paints[0],
            )
        ],
        sights=0,
    )
    if chance.happens(0.4):
        stage.add([(solids.rounded((-1.1, 0, -0.8), (1.1, 0.02, 0.8), 0.8), materials.cloth(1))], fixed=False)

    def spot(y: float) -> np.ndarray:
        return np.asarray((2 * chance.uniform(3) - 1) * (half - 0.45) * (1, 0, 1) + (0, y, 0))

    stage.set.sights += [spot(0) for _ in range(8)]
    for _ in range(80 if lighting == "window" and stage.key[2] < 0 else 0):  # where sunlight lands
        low, high = stage.windows[0]
        start = np.append(low + chance.uniform(2) * (high - low), -half[2])
        ends = np.where(stage.key > 0, (-half[0], 0, -half[2]), (half[0], height, half[2]))
        stage.set.sights.append(start - stage.key * np.min((start - ends) / stage.key))
    for _ in range(chance.integer(5, 14)):
        stage.add(joinery.furniture(props), spot(0), fixed=False, sights=3)
    for _ in range(chance.integer(1, 3) if lighting == "lamps" or chance.happens(0.15) else 0):
        y = chance.between(1, height - 0.4)
        stage.add(shaded_lamp(stage, props, chance.among([-y, height - y])), spot(y), fixed=False, sights=2)
    for _ in range(chance.integer(1, 4) if lighting == "panels" else 0):
        stage.panel_light(spot(height - 0.02), (0, -1, 0), chance.spread(0.05, 1.5), chance.spread(2, 20))
    for _ in range(chance.integer(1, 3) if lighting == "punctual" else 0):
        stage.punctual_light(spot(chance.between(1.5, height - 0.2)), spot(0), chance.spread(2, 20))
    stage.set.eyes = np.array([(0.3 - half[0], 0.6, 0.3 - half[2]), (half[0] - 0.3, 2.3, half[2] - 0.3)])
    stage.set.spans = (0.6, 3.5)
    return stage.finish(stage.sky(0.75) if lighting == "window" else "none")

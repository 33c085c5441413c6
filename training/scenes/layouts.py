"""Whole scenes of each kind."""

from pathlib import Path

import numpy as np
from bench.scenes.shapes import unit

from training.scenes import joinery, solids
from training.scenes.chance import Chance
from training.scenes.props import Prop, Props, placed
from training.scenes.rooms import room
from training.scenes.solids import cuboid, moved, pipe, rotation
from training.scenes.stage import Set, Stage

LAID_FLAT = rotation((1, 0, 0), -np.pi / 2)


def pergola(stage: Stage, props: Props, side: float, height: float) -> None:
    roof = joinery.slats(props, side, side, side * stage.chance.spread(0.02, 0.12))
    stage.add([(moved(shape, (0, height, side / 2), LAID_FLAT), own) for shape, own in roof], sights=0)


def product(stage: Stage) -> Set:
    """A few things close together: on a floor, on cloth, afloat, or on a shadow catcher."""
    chance, materials = stage.chance, stage.materials
    materials.lambertian, stage.set.spans = 0, (0.12, 0.8)
    props = Props(chance, materials, chance.spread(1, 6))
    for _ in range(chance.integer(2, 8)):
        size = chance.spread(0.15, 0.7)
        stage.add(
            props.machine(size) if chance.happens(0.3) else props.trinket(size),
            chance.normal(3) * (0.22, 0, 0.22),
            fixed=False,
            sights=3,
        )
    if chance.happens(0.25):  # a cover, with a wall of some thickness
        angle, radius = np.linspace(0, np.pi / 2, 14), chance.between(0.2, 0.55)
        wall = (
            np.concatenate([np.cos(angle)[::-1] * 0.97, np.cos(angle)]),
            np.concatenate([np.sin(angle)[::-1] * 0.97, np.sin(angle)]),
        )
        stage.add(
            [(solids.turned(radius * wall[0], radius * wall[1] + 0.002, 40), materials.glass())],
            fixed=False,
            sights=2,
        )
    base = chance.weighted({"floor": 4, "cloth": 3, "none": 1.5, "catcher": 2.2})
    if base == "floor":
        reach = chance.spread(0.7, 8)
        stage.add([(cuboid((-reach, -0.05, -reach), (reach, 0, reach)), materials.any(0.6, 0.4))], sights=0)
    elif base == "cloth":
        stage.add(
            [
                (
                    moved(
                        solids.drape(chance, 2, 2, chance.between(0.005, 0.035)), (-1, -0.02, 1), LAID_FLAT
                    ),
                    materials.cloth(),
                )
            ],
            sights=4,
        )
    elif base == "catcher":
        stage.set.flags += ["--transparent", *["--ground"] * chance.happens(0.85)]
        stage.set.sights += [sight * (1.5, 0, 1.5) for sight in stage.set.sights]
    if chance.happens(0.1):
        pergola(stage, props, 5, 2.1)
    lamps = chance.integer(1, 3) * chance.happens(0.3)
    for _ in range(lamps):
        at = unit(chance.direction() + (0, 1.1, 0)) * chance.between(1.5, 3)
        if chance.happens(0.6):
            stage.panel_light(at, -at, chance.spread(0.02, 2), chance.spread(3, 20))
        else:
            stage.punctual_light(at, (0, 0, 0), chance.spread(3, 20))
    stage.set.eyes = np.array([(-2.5, 0.15, -2.5), (2.5, 2, 2.5)])
    return stage.finish("none" if lamps and chance.happens(0.5) else stage.sky(0.55))


def arcade(stage: Stage, props: Props, bays: int, span: float, height: float) -> Prop:
    """One storey along X: columns and arches, with a gallery behind them."""
    chance, stone, half = stage.chance, stage.materials.plain(1.5, 0.15), bays * span / 2
    radius = chance.between(0.12, 0.35)
    column = chance.among(
        [
            solids.vessel(chance, radius, height, False),
            cuboid((-radius, 0, -radius), (radius, height, radius)),
            solids.turned([radius] * 2, [0, height], 48, 0.05),
        ]
    )
    angle = np.linspace(0, np.pi, 14)
    arch = pipe(
        np.stack([span / 2 * (1 - np.cos(angle)), height - span / 2 * (1.1 - np.sin(angle)), 0 * angle], -1),
        radius * 0.7,
        chance.among([4, 8]),
    )
    parts = [
        (cuboid((-half, height - 0.3, -3), (half, height, radius)), stone),
        (cuboid((-half, 0, -3.2), (half, height, -3)), props.broad[0]),
    ]
    cornice = solids.moulding(chance, 2 * half, chance.between(0.15, 0.4), chance.between(0.05, 0.25))
    parts.append((moved(cornice, (0, height - 0.35, radius)), stone))
    carving, hung = solids.relief(chance, span * 0.6, chance.between(0.8, 2)), chance.between(0.1, 0.7)
    for x in np.arange(bays) * span - half:
        capital = solids.rounded(
            (x - 1.4 * radius, height - span * 0.6, -1.4 * radius),
            (x + 1.4 * radius, height - span * 0.53, 1.4 * radius),
            0.4,
        )
        parts += [
            (moved(column, (x, 0, 0)), stone),
            (moved(arch, (x, 0, 0)), props.broad[1]),
            (capital, stone),
        ]
        if chance.happens(0.2):
            parts.append((moved(carving, (x + span / 2, 0.8, -2.99)), stone))
        if chance.happens(hung):
            cloth = solids.curtain(chance, span * 0.8, height * 0.55)
            parts.append((moved(cloth, (x + 0.1 * span, 0.2, 0.1)), chance.among(props.fabric)))
        elif chance.happens(0.25):
            parts += placed(props.railing(span, 1), x + span / 2, 0, 0)
    return parts


def courtyard(stage: Stage) -> Set:
    """Storeys of galleries round a narrow piece of sky."""
    chance = stage.chance
    stage.materials.textured, stage.set.spans = (
        max(stage.materials.textured, chance.between(0.3, 1.3)),
        (1.2, 9),
    )
    props = Props(chance, stage.materials, 0.5)
    bays, span, height, width = (
        chance.integer(4, 7),
        chance.between(2, 3.2),
        chance.between(3, 4.5),
        chance.spread(1.2, 3.5),
    )
    storey, storeys, half = arcade(stage, props, bays, span, height), chance.integer(2, 4), bays * span / 2
    for side in (0, np.pi):
        for level in range(storeys):
            stage.add(
                placed(placed(storey, 0, level * height, -width), 0, 0, 0, side),
                sights=16 if level == 0 else 2,
            )
        stage.add(
            placed(
                [(cuboid((half, 0, -width - 3), (half + 0.3, storeys * height, width + 3)), props.broad[0])],
                0,
                0,
                0,
                side,
            )
        )
    stage.add(
        [(cuboid((-half, -0.2, -width - 3), (half, 0.001, width + 3)), stage.materials.plain(2, 0.1))],
        sights=2,
    )
    for _ in range(chance.integer(3, 9)):
        prop = chance.among([props.plant, props.trinket])(chance.between(0.7, 2))
        stage.add(prop, (2 * chance.uniform(3) - 1) * (half, 0, width), fixed=False, sights=2)
    stage.set.eyes = np.array([(0.5 - half, 0.8, -width - 1), (half - 0.5, height, width + 1)])
    return stage.finish(stage.sky(0.95))


def garden(stage: Stage) -> Set:
    """Trees, grass, fences, wires and huts."""
    chance = stage.chance
    props, stage.set.spans = Props(chance, stage.materials, 0.7), (0.8, 8)
    stage.add(
        [(moved(solids.drape(chance, 60, 60, 0.05), (-30, 0, 30), LAID_FLAT), stage.materials.plain(2))],
        sights=0,
    )

    def spot(reach: float = 6) -> np.ndarray:
        return np.asarray((2 * chance.uniform(3) - 1) * (reach, 0, reach))

    for _ in range(chance.integer(4, 16)):
        stage.add(props.plant(chance.spread(0.8, 6)), spot(), fixed=False, sights=2)
    for _ in range(chance.integer(0, 3)):
        count, length = chance.integer(1000, 6000), chance.spread(0.1, 0.6)
        along, across = (
            length * (chance.normal(count, 3) * 0.25 + (0, 1, 0)),
            chance.normal(count, 3) * length * 0.04,
        )
        stage.add(
            [
                (
                    solids.cards(chance.normal(count, 3) * (1, 0, 1) + along / 2, along, across),
                    chance.among([props.leaves, *props.broad]),
                )
            ],
            spot(),
            sights=2,
        )
    for _ in range(chance.integer(2, 8)):
        stage.add(
            chance.among(
                [props.railing(5, 1.2), joinery.furniture(props), props.machine(chance.between(1, 4))]
            ),
            spot(),
            fixed=False,
            sights=2,
        )
    wires = [
        (
            pipe([spot(8) + (0, chance.between(0.5, 5), 0) for _ in range(2)], chance.spread(0.001, 0.02)),
            props.fine[0],
        )
        for _ in range(12)
    ]
    stage.add(wires, sights=3)
    if chance.happens(0.4):
        pergola(stage, props, chance.between(4, 10), chance.between(2.5, 4))
    stage.set.eyes = np.array([(-10, 0.6, -10), (10, 6, 10)])
    return stage.finish(stage.sky(0.95))


def jumble(stage: Stage) -> Set:
    """Anything anywhere, among many small lights."""
    chance = stage.chance
    props, stage.set.spans = Props(chance, stage.materials, 2), (0.6, 4)
    for _ in range(chance.integer(15, 50)):
        turn = rotation(chance.direction(), chance.between(0, 3))
        stage.add(
            [(moved(shape, 0, turn), material) for shape, material in props.trinket(chance.spread(0.3, 2))],
            chance.normal(3),
            fixed=False,
        )
    for _ in range(round(chance.spread(1, 60))):
        stage.add(
            stage.bulb(chance.spread(0.005, 0.2), chance.spread(0.1, 3)), 1.5 * chance.normal(3), fixed=False
        )
    boxed = chance.happens(0.6)
    if boxed:
        stage.add([(cuboid((-4, -2, -4), (4, 4, 4)), stage.materials.plain(2, 0.2))], sights=0)
    stage.set.eyes = np.array([(-3.8, -1.5, -3.8), (3.8, 3.5, 3.8)])
    return stage.finish("none" if boxed else stage.sky(0.5))


def random_set(chance: Chance, path: Path) -> Set:
    """Writes its files to `path`, with their suffixes."""
    return chance.weighted({room: 46, product: 31, courtyard: 15, garden: 4, jumble: 4})(Stage(chance, path))

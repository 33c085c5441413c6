"""Animation, skins, morph targets, framing and the ground."""

import numpy as np
import pytest
from dumps import near
from samples import CORNERS, INDICES, Quad, rigged

SQUARE = np.array(CORNERS, float)[INDICES]
HALF = 0.5**0.5


@pytest.mark.parametrize(
    "interpolation, keys, seconds, x",
    [
        ("LINEAR", [2, 6], 1.5, 3),
        ("LINEAR", [2, 6], -4, 2),
        ("LINEAR", [2, 6], 99, 6),
        ("STEP", [2, 6], 2.9, 2),
        ("STEP", [2, 6], 3, 6),
        ("CUBICSPLINE", [0, 1, 3, 27, 27, 0], 1.5, 1.5**3),  # the values and slopes of t cubed
    ],
)
def test_interpolation(folder, interpolation, keys, seconds, x):
    quad = Quad()
    quad.animate(0, "translation", [1, 3], [[key, 0, 0] for key in keys], interpolation)
    scene = folder.load(quad, f"at={seconds}", "animation=translation")
    near([scene.transforms[0, 0, 3], *scene.durations], [x, 3])


@pytest.mark.parametrize("sign", [1, -1])
def test_rotation_is_spherical_and_takes_the_short_way(folder, sign):
    quad = Quad()
    quad.animate(0, "rotation", [0, 1], [[0, 0, 0, 1], [0, 0, sign * HALF, sign * HALF]])
    angle = np.radians(22.5)
    near(folder.load(quad, "at=0.25", "animation=0").transforms[0, :2, 0], [np.cos(angle), np.sin(angle)])


def test_skin_moves_vertices_and_normals_and_ignores_its_own_node(folder):
    quad = Quad()
    quad.attributes["NORMAL"] = quad.accessor([[0, 0, 1]] * 4)
    quad.node["translation"] = [50, 0, 0]
    joint = quad.skin()
    quad["nodes"][joint].update(translation=[0, 2, 0], rotation=[0, HALF, 0, HALF])
    scene = folder.load(quad)
    near(scene.transforms[0], np.eye(3, 4))
    near(scene.primitive.positions, np.array([[0, 0, 0], [1, 0, 0], [0, 2, -1], [0, 2, 0]])[INDICES])
    near(scene.primitive.normals, np.array([[0, 0, 1]] * 2 + [[1, 0, 0]] * 2)[INDICES])


def test_each_node_has_its_own_morph_weights(folder):
    quad = Quad()
    quad.primitive["targets"] = [
        {"POSITION": quad.accessor([offset] * 4)} for offset in ([1, 0, 0], [0, 0, 1])
    ]
    quad["meshes"][0]["weights"] = [0.5, 0]
    quad.animate(quad.root(mesh=0, weights=[0, 2]), "weights", [0, 1], [0, 0, 4, 8])
    for steps, offset in (([], [0, 0, 2]), (["at=0.5", "animation=0"], [2, 0, 4])):
        first, second = folder.load(quad, *steps).meshes
        near(first[0].positions, SQUARE + [0.5, 0, 0])
        near(second[0].positions, SQUARE + offset)


def test_a_pose_does_not_depend_on_earlier_ones(folder):
    direct = folder.load(rigged(), "at=0.7", "animation=weights").primitive
    later = folder.load(rigged(), "at=0.3", "animation=rotation", "at=0.7", "animation=weights").primitive
    rest = folder.load(rigged(), "at=0.7", "animation=weights", "rest").primitive
    near(later.positions, direct.positions, 0)
    near(later.tangents, direct.tangents, 0)
    near(rest.positions, SQUARE)
    assert not np.allclose(direct.positions, SQUARE)


def test_cameras_and_lights_follow_their_nodes(folder):
    quad = Quad()
    quad["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1}}]
    quad["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    node = quad.root(camera=0, extensions={"KHR_lights_punctual": {"light": 0}})
    quad.animate(node, "translation", [0, 1], [[0, 0, 0], [0, 0, 8]])
    scene = folder.load(quad, "at=0.5", "animation=0")
    near(
        [scene.cameras[0]["eye"], scene.lights[0]["position"], scene.cameras[0]["target"]],
        [[0, 0, 4], [0, 0, 4], [0, 0, 0]],
    )


def test_ground_lies_under_the_scene_and_survives_posing(folder):
    quad = Quad()
    quad.animate(0, "scale", [0, 1], [[1, 1, 1], [0, 0, 0]])
    scene = folder.load(quad, "ground", "ground", "at=1", "animation=0", "rest")
    assert len(scene.instances) == 2 and -1e-3 < scene.transforms[1, 1, 3] < 0
    near(scene.bounds, [0, 0, 0, 1, 1, 0])
    floor = scene.meshes[1][0]
    a, b, c = floor.positions[:3]
    assert np.cross(b - a, c - a)[1] > 100 and scene.materials[floor.material].flags == {"shadow_catcher"}


@pytest.mark.parametrize("size", [1e-3, 1e3])
@pytest.mark.parametrize("depth", [0, 1])
def test_framing_is_tight_and_face_on_for_flat_things(folder, size, depth):
    quad = Quad()
    points = (np.array(CORNERS) + [[0, 0, depth], [0, 0, 0], [0, 0, 0], [0, 0, 0]] + 3) * size
    quad.attributes["POSITION"] = quad.accessor(points)
    view = folder.load(quad).framing
    forward = np.subtract(view["target"], view["eye"])
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, view["up"]) / np.linalg.norm(np.cross(forward, view["up"]))
    x, y, z = np.array([right / 1.5, np.cross(right, forward), forward]) @ (points - view["eye"]).T
    assert 0.8 < np.abs([x / z, y / z]).max() / np.tan(np.radians(view["fov"]) / 2) < 1
    assert abs((y / z).max() + (y / z).min()) < 1e-3  # centred on its outline
    assert np.allclose(forward, [0, 0, -1]) == (depth == 0)

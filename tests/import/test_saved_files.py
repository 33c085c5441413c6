"""Files as people save them, and which other files a scene may open."""

import json
import os

import pytest
from dumps import near
from samples import CORNERS, Quad, flat_picture

PICTURE = flat_picture((1, 2, 3))
OUTSIDE = "--allow-outside-files"


@pytest.mark.parametrize(
    "change",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: json.dumps(json.loads(text), indent=2).replace("\n", "\r\n").encode(),
        lambda text: text.replace(b'"mesh"', b'"name":"caf\xe9 \\" NaN [","mesh"'),
        lambda text: text.replace(b'"count":4', b'"count":4.0,"min":[NaN,-Infinity,7],"max":[0,0,Infinity]'),
    ],
    ids=["byte-order mark", "CRLF", "Latin-1", "wrong bounds"],
)
def test_text_forms(folder, change):
    near(folder.load(change(Quad().text()), name="Größe ❤.GLTF").bounds, [0, 0, 0, 1, 1, 0])


def test_broken_triangles_stay_out_of_the_bounds(folder):
    quad = Quad()
    points = quad.accessor([*CORNERS, [float("nan"), 0, 0], [99, 99, 99], [1e38, 0, 0]])
    quad.primitive.update(
        attributes={"POSITION": points}, indices=quad.accessor([0, 1, 2, 0, 5, 4, 5, 5, 0, 0, 1, 6], "u1")
    )
    near(folder.load(quad).bounds, [0, 0, 0, 1, 1, 0])


@pytest.mark.parametrize(
    "uri, place",
    [
        ("a%20b%E2%9D%A4.png", "model/a b❤.png"),
        ("a b❤.png", "model/a b❤.png"),
        ("100%25.png", "model/100%25.png"),
        (".\\Maps\\WOOD.PNG", "model/maps/wood.png"),
        ("C:\\Users\\me\\wood.png", "model/wood.png"),
        ("file:///C:/work/maps/wood.png", "model/maps/wood.png"),
        ("/home/someone/wood.png", "model/textures/wood.png"),
        ("../textures/wood.png", "Textures/wood.png"),
        ("D:\\wood.png", "textures/wood.png"),
    ],
)
def test_texture_names(folder, uri, place):
    path = folder.write(place, PICTURE)
    scene = folder.load(Quad().paint(uri), name="model/scene.gltf")
    assert scene.images[0][:3] == [1, 2, 3] and scene.files[1:] == [str(path.resolve())]


@pytest.mark.parametrize(
    "uri",
    [
        "../other/a.png",
        "..%2Fother%2Fa.png",
        "../textures/../other/a.png",
        "../model2/a.png",
        "link.png",
        "../textures/a.png",
        "{}/other/a.png",
    ],
)
def test_outside_files_need_the_flag(folder, uri):
    target = folder.write("other/a.png", PICTURE)
    folder.write("model2/a.png", PICTURE)
    path = folder.write("model/scene.gltf", Quad().paint(uri.format(folder.path)))
    (path.parent / "link.png").symlink_to(target)
    (folder.path / "textures").symlink_to(target.parent)
    assert not folder.load(path, warns=OUTSIDE).images
    assert folder.load(path, "outside").images


def test_outside_or_missing_buffer_is_an_error(folder):
    quad = Quad()
    folder.write("a.bin", quad.binary)
    folder.refuse(quad.text("../a.bin"), OUTSIDE, name="model/scene.gltf")
    folder.refuse(quad.text("b.bin"), "b.bin: no such file")
    folder.write("short.bin", quad.binary[:50])
    folder.refuse(quad.text("short.bin"), "50 bytes of .*short.bin")


def test_only_regular_files_are_opened(folder):
    os.mkfifo(folder.path / "pipe.gltf")
    folder.refuse(folder.path / "pipe.gltf", "not a regular file")
    folder.refuse(Quad().text("pipe.gltf"), "not a regular file", "outside")
    folder.load(Quad().paint("."), warns="not a regular file")


def test_a_url_is_refused_by_its_scheme(folder):
    folder.write("a.png", PICTURE)
    assert not folder.load(Quad().paint("scheme:///a.png"), "outside", warns="never uses the network").images


def test_names_stay_text(folder):
    assert "\x1b" not in folder.load(Quad().paint("\x1b[2J.png"), warns=r"\?\[2J").messages


def test_unknown_extensions(folder):
    quad = Quad()
    quad["extensionsUsed"] = ["ACME_glow", "KHR_materials_sheen"]
    assert "sheen" not in folder.load(quad, warns="ACME_glow").messages
    quad["extensionsRequired"] = ["ACME_glow"]
    folder.refuse(quad, "requires the extension ACME_glow")

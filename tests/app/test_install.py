"""What `cmake --install` puts in place."""

import gzip
import re
import subprocess
from pathlib import Path

from helpers import PROGRAM


def test_install(tmp_path):
    subprocess.run(["cmake", "--install", Path(PROGRAM).parent, "--prefix", tmp_path], check=True)
    program, share = tmp_path / "bin" / "pinhole", tmp_path / "share"
    assert "riangles" in subprocess.check_output([program, "--info"], text=True, cwd="/")
    assert "model/gltf-binary" in (share / "applications" / "pinhole.desktop").read_text()
    assert (share / "bash-completion" / "completions" / "pinhole").exists()

    page = (
        gzip.decompress((share / "man" / "man1" / "pinhole.1.gz").read_bytes()).decode().replace("\\-", "-")
    )
    flags = re.findall(
        r"^  (?:-o, )?(--[a-z-]+)", subprocess.check_output([program, "--help"], text=True), re.M
    )
    assert len(flags) > 40 and flags == re.findall(r"^\.TP\n\.B (?:-o, )?(--[a-z-]+)", page, re.M)


def test_the_installed_manual_has_no_dead_links(tmp_path):
    subprocess.run(["cmake", "--install", Path(PROGRAM).parent, "--prefix", tmp_path], check=True)
    pages = list((tmp_path / "share" / "doc" / "pinhole").rglob("*.md"))
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert len(links) > 10 and not [
        (page.name, link) for page, link in links if not (page.parent / link).exists()
    ]

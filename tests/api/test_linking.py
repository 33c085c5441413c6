"""What libpinhole.so offers to the linker, and what it asks of it."""

import os
import re
import subprocess

from helpers import ROOT

HEADER = ROOT / "include" / "pinhole" / "pinhole.h"


def inspect(*command):
    return subprocess.check_output([*command, os.environ["PINHOLE_LIBRARY"]], text=True)


def symbols(choice):
    return {line.split()[-1].split("@")[0] for line in inspect("nm", "-D", choice).splitlines()}


def test_it_exports_exactly_what_the_header_declares():
    declared = set(re.findall(r"^(?!typedef)\w[\w *]*?(pinhole_\w+)\(", HEADER.read_text(), re.M))
    assert len(declared) > 30 and symbols("--defined-only") == declared


def test_its_soname_has_a_version():
    assert "soname: [libpinhole.so.1]" in inspect("readelf", "-d")


def test_it_needs_no_display_and_no_mpi():
    needed = inspect("ldd")
    assert "libOpenCL" in needed
    assert not re.findall(r"lib(?:GL|OpenGL|EGL|glfw|X11|xcb|wayland|mpi)\S*", needed)


def test_it_cannot_exit_print_or_replace_the_allocator():
    imported = symbols("--undefined-only")
    banned = {"exit", "_exit", "_Exit", "execv", "stdout", "stderr", "printf", "puts", "mallopt", "setlocale"}
    assert "free" in imported and not imported & (banned | {"fork", "signal", "json_set_alloc_funcs"})


def test_the_header_serves_c99_and_cpp():
    for language, standard in [("c", "c99"), ("c++", "c++11")]:
        flags = ["-x", language, f"-std={standard}", "-pedantic", "-Wall", "-Wpadded", "-Werror"]
        subprocess.run(["cc", *flags, "-fsyntax-only", HEADER], check=True)

"""Times how long the window takes to answer a drag, on the X display in $DISPLAY.

python3 -m bench.drag_latency build/pinhole SCENE [FLAGS]

The pointer jumps with the right button down, and the clock runs until the X server holds a picture of the
turned view. Trials start in the middle of a drag, or at a random moment while a still picture is refined.
"""

import ctypes
import random
import subprocess
import sys
import time
from ctypes import POINTER, c_int, c_ubyte, c_ulong, c_void_p

import numpy as np
from numpy.typing import NDArray

TRIALS = 30
LEFT, TOP, SIDE, CELL = 500, 200, 256, 32  # the patch that is watched, and the cells it is averaged over
JUMP = 150  # pixels
TURNED = 6  # mean change of a cell, in 8-bit steps; refinement changes far less
RIGHT_BUTTON, Z_PIXMAP = 3, 2


class XImage(ctypes.Structure):
    _fields_ = [("geometry", c_int * 4), ("data", POINTER(c_ubyte))]


class Screen:
    def __init__(self, window: int) -> None:
        self.x11, self.xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self.x11.XOpenDisplay.restype = c_void_p
        self.x11.XGetImage.restype = POINTER(XImage)
        self.display, self.window = c_void_p(self.x11.XOpenDisplay(None)), c_ulong(window)

    def point(self, x: int) -> None:
        self.x11.XWarpPointer(self.display, c_ulong(0), self.window, 0, 0, 0, 0, x, TOP)
        self.x11.XFlush(self.display)

    def button(self, down: bool) -> None:
        self.xtest.XTestFakeButtonEvent(self.display, RIGHT_BUTTON, down, c_ulong(0))
        self.x11.XFlush(self.display)

    def patch(self) -> NDArray[np.float64]:
        image = self.x11.XGetImage(self.display, self.window, LEFT, TOP, SIDE, SIDE, c_ulong(-1), Z_PIXMAP)
        green = np.ctypeslib.as_array(image.contents.data, (SIDE, SIDE, 4))[::4, ::4, 1]
        cells: NDArray[np.float64] = green.reshape(SIDE // CELL, CELL // 4, SIDE // CELL, -1).mean(
            axis=(1, 3)
        )
        self.x11.XDestroyImage(image)
        return cells


def trial(screen: Screen, direction: int, moving: bool) -> float:
    """Milliseconds from the jump to the picture."""
    start_x = LEFT + JUMP
    screen.point(start_x)
    if moving:
        screen.button(True)
        for step in range(random.randint(60, 70)):
            screen.point(start_x + (6 if step == 0 else step % 2))
            time.sleep(0.008)
    else:
        time.sleep(random.uniform(0.5, 4))
    before, start = screen.patch(), time.perf_counter()
    if not moving:
        screen.button(True)
    screen.point(start_x + direction * JUMP)
    while np.abs(screen.patch() - before).mean() < TURNED:
        if time.perf_counter() - start > 10:
            raise TimeoutError("the picture did not change")
        time.sleep(0.002)
    milliseconds = 1000 * (time.perf_counter() - start)
    screen.button(False)
    return milliseconds


def main() -> None:
    with subprocess.Popen(sys.argv[1:]) as viewer:
        try:
            search = [
                "xdotool",
                "search",
                "--sync",
                "--all",
                "--pid",
                str(viewer.pid),
                "--name",
                " [1-9][0-9]* spp",
            ]
            screen = Screen(int(subprocess.check_output(search, timeout=300)))
            for name, moving in [("in mid-drag", True), ("from still", False)]:
                times = [trial(screen, (-1) ** index, moving) for index in range(TRIALS)]
                median, high, most = np.percentile(times, [50, 90, 100])
                print(f"{name}: median {median:.0f} ms, 90th percentile {high:.0f} ms, most {most:.0f} ms")
        finally:
            viewer.terminate()


if __name__ == "__main__":
    main()

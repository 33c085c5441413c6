"""Drives a pinhole window with xdotool, and reads its pixels from the X server."""

import json
import os
import shlex
import shutil
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from helpers import ROOT, command, read_png, run

PATIENCE = 180  # seconds; a cold start compiles kernels
LEFT, MIDDLE, RIGHT, WHEEL_UP, WHEEL_DOWN = 1, 2, 3, 4, 5


def keep(name, pixels):
    """Saves a picture to look at, if PINHOLE_TEST_PICTURES names a folder."""
    if folder := os.environ.get("PINHOLE_TEST_PICTURES"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        safe = "".join(c if c.isalnum() or c == "-" else "_" for c in name)
        Image.fromarray(pixels.astype(np.uint8)).save(Path(folder) / f"{safe}.png")


def difference(a, b):
    """The mean absolute difference, in 8-bit steps."""
    return np.abs(a - b).mean()


def headless(folder, *arguments):
    run(*arguments, "-o", "headless.png", cwd=folder, env={"DISPLAY": None})
    return read_png(folder / "headless.png")


def kernels_copy(folder):
    """A copy of the kernels' sources that can be changed, even where the checkout is read-only."""
    return shutil.copytree(ROOT / "kernels", folder / "kernels", copy_function=shutil.copyfile)


class Widget(NamedTuple):
    """A line of the panel's map."""

    box: str
    label: str
    value: str
    left: int
    top: int
    right: int
    bottom: int

    def at(self, part=0.5):
        return self.left + part * (self.right - self.left), (self.top + self.bottom) / 2


class Window:
    def __init__(self, display, folder, name, arguments, env=None, status=0):
        self.folder, self.name, self.id, self.status = folder, name, None, status
        self.map = Path(tempfile.mkdtemp(dir=folder.parent)) / "panel"
        self.env = {
            **os.environ,
            "DISPLAY": display,
            "PINHOLE_PANEL_MAP": str(self.map),
            # Neither the user's recent files nor the desktop's file dialog are touched.
            "XDG_STATE_HOME": f"{folder}-state",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            **(env or {}),
        }
        self.xdotool("mousemove", 1390, 990)
        with open(folder / "stdout", "w") as output, open(folder / "stderr", "w") as errors:
            self.process = subprocess.Popen(
                command(*arguments), cwd=folder, env=self.env, stdout=output, stderr=errors
            )

    def xdotool(self, *words, check=True):
        arguments = ["xdotool", *map(str, words)]
        done = subprocess.run(arguments, env=self.env, capture_output=True, check=check, timeout=PATIENCE)
        return done.stdout.decode(errors="replace").strip()

    def until(self, condition, what, patience=30):
        """Waits for a true result of `condition`, and returns it."""
        deadline, pause = time.monotonic() + patience, 0.01
        while not (result := condition()):
            assert self.process.poll() is None, f"pinhole ended before {what}\n{self.log()}"
            if time.monotonic() > deadline:
                self.keep("timeout")
                raise AssertionError(f"never saw {what}; the title is {self.title()}\n{self.log()}")
            time.sleep(pause)
            pause = min(1.5 * pause, 0.3)
        return result

    def find(self):
        search = ["search", "--all", "--onlyvisible", "--pid", self.process.pid, "--class", "pinhole"]
        self.id = self.until(lambda: self.xdotool(*search, check=False), "a window")
        self.xdotool("windowfocus", self.id)

    def quit(self):
        if self.process.poll() is None:
            self.xdotool("windowmap", "--sync", self.id, "windowfocus", self.id)
            self.xdotool("mouseup", LEFT, "keydown", "ctrl", "key", "q", "keyup", "ctrl")
            answers = {"Stop the render?": "Return", "Save the changes?": "ctrl+d"}
            deadline = time.monotonic() + PATIENCE
            while self.process.poll() is None and time.monotonic() < deadline:
                question = self.xdotool("getwindowname", self.id, check=False).split(" - ")[-1]
                if question in answers:
                    self.key(answers.pop(question))
                time.sleep(0.02)
        self.ended()

    def ended(self):
        assert self.process.wait(PATIENCE) == self.status, self.log()

    def log(self):
        return (self.folder / "stderr").read_text(errors="replace")

    def title(self):
        return self.xdotool("getwindowname", self.id)

    def logged(self, text, count=1):
        self.until(lambda: self.log().count(text) >= count, f"'{text}' in the log", PATIENCE)

    def titled(self, text):
        self.until(lambda: text in self.title(), f"'{text}' in the title", PATIENCE)

    def pixels(self):
        """What is on the screen, of shape (height, width, 3)."""
        raw = subprocess.check_output(["xwd", "-silent", "-nobdrs", "-id", self.id], env=self.env)
        header = struct.unpack_from(">25I", raw)
        width, height, bits, stride = header[4], header[5], header[11], header[12]
        rows = np.frombuffer(raw, np.uint8, height * stride, header[0] + 12 * header[19]).reshape(height, -1)
        return rows[:, : width * bits // 8].reshape(height, width, -1)[..., 2::-1].astype(int)

    def keep(self, label):
        if self.id and os.environ.get("PINHOLE_TEST_PICTURES"):
            keep(f"{self.name}-{label}", self.pixels())

    def shows(self, condition, what, patience=30):
        """Waits until the pixels meet `condition`, and returns them."""
        return self.until(lambda: [seen] if condition(seen := self.pixels()) else None, what, patience)[0]

    def settled(self):
        """The pixels, once all samples are in and nothing changes any more."""

        def steady():
            if not self.title().endswith(" - done"):
                return None
            before = self.pixels()
            time.sleep(0.15)
            return np.array_equal(before, self.pixels()) and self.title().endswith(" - done") and [before]

        return self.until(steady, "a finished picture", PATIENCE)[0]

    def changes(self, action, what):
        """Does `action`, waits for the picture to differ, and returns it once settled."""
        before = self.settled()
        action()
        self.shows(lambda seen: seen.shape != before.shape or difference(seen, before) > 1, what)
        return self.settled()

    def key(self, *keys):
        self.xdotool("key", *keys)

    def _to(self, x, y):
        return ["mousemove", "--window", self.id, round(x), round(y)]

    def click(self, x, y, button=LEFT, repeat=1):
        self.xdotool(*self._to(x, y), "click", "--repeat", repeat, "--delay", 30, button)

    def drag(self, start, end, button=LEFT, steps=4):
        moves = [word for x, y in np.linspace(start, end, steps + 1)[1:] for word in self._to(x, y)]
        self.xdotool(*self._to(*start), "mousedown", button, *moves, "mouseup", button)

    def widgets(self, label=None, box=None):
        """The widgets and the lines of text that are in view."""
        rows = (
            [line.split("\t") for line in self.map.read_text().split("\n")[:-1]] if self.map.exists() else []
        )
        found = [Widget(*row[:3], *map(int, row[3:])) for row in rows]
        return [each for each in found if label in (None, each.label) and box in (None, each.box)]

    def widget(self, label, box=None, index=-1):
        """Waits until the widget is there and has stopped moving. `index` picks one of a row of numbers."""

        def steady():
            before = self.widgets(label, box)
            time.sleep(0.1)
            return before == self.widgets(label, box) and before

        return self.until(steady, f"'{label}' in the panel")[index]

    def press(self, *labels, box=None):
        """Clicks each in turn: a tab, a button or a row, or a menu and then its line."""
        for label in labels:
            self.click(*self.widget(label, box).at())

    def slide(self, label, part, box=None, steps=4):
        slider = self.widget(label, box)
        self.drag(slider.at(), slider.at(part), steps=steps)

    def enter(self, label, text, box=None, index=-1, then=""):
        """Types over the value of a slider, a number, a colour or a text field."""
        place = self.widget(label, box, index).at(0.4)
        self.xdotool("keydown", "ctrl", *self._to(*place), "click", LEFT, "key", "a", "keyup", "ctrl")
        self.xdotool("type", "--delay", 0, "--", f"{text}\r{then}")

    def choose(self, keys, title, path):
        """Presses keys that ask for a file, and types its path over the suggested one."""
        self.key(keys)
        self.titled(title)
        self.widget("Path")
        self.xdotool("type", "--delay", 0, "--", f"{path}\r")

    def reads(self, label, value, box=None, index=-1):
        """Waits until the widget shows this text or number."""

        def agrees():
            shown = self.widget(label, box, index).value
            return shown == value if isinstance(value, str) else np.isclose(float(shown), value, 1e-4, 1e-4)

        self.until(agrees, f"{value} in '{label}'")

    def resize(self, width, height):
        self.xdotool("windowsize", self.id, width, height)

    def view(self):
        """Presses C, and returns the printed command's arguments."""
        output = self.folder / "stdout"
        count = output.read_text().count("\n")
        self.key("c")
        self.until(lambda: output.read_text().count("\n") > count, "the command")
        return shlex.split(output.read_text().splitlines()[-1])[1:]

    def flag(self, name):
        """The numbers that the printed command gives this flag, or else its set-up file."""
        words = self.view()
        if name not in words and words[0].endswith(".pinhole"):
            return np.array(json.loads((self.folder / words[0]).read_text())["settings"][name[2:]], float)
        return np.array(words[words.index(name) + 1].split(","), float)

    def screenshot(self):
        before = set(self.folder.glob("pinhole-*.png"))
        self.key("F12")
        return read_png(self.until(lambda: set(self.folder.glob("pinhole-*.png")) - before, "a PNG").pop())

    def headless(self, *flags):
        """Runs the printed command with no display, and returns its picture."""
        words = self.view()
        run(*words, *flags, cwd=self.folder, env={"DISPLAY": None})
        return read_png(self.folder / words[-1])

    def process_status(self, field):
        """A number from /proc, such as VmRSS in KiB."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field))

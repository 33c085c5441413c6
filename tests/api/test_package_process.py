"""The Python package as a guest: threads, signals, fork, exit and leaks."""

import gc
import os
import signal
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import pinhole

SMALL = {"size": (24, 16), "bounces": 2, "env": (1, 1, 1), "spp": 2}
ENDLESS = {"spp": 16_000_000}


@pytest.fixture
def r(scene):
    with pinhole.Renderer(scene, **SMALL) as renderer:
        yield renderer


def script(body, status=0, **variables):
    """Runs in a new interpreter, which must print nothing but what the body does."""
    head = f"import os, signal, threading, pinhole\nSMALL, ENDLESS = {SMALL}, {ENDLESS}\n"
    command = [sys.executable, "-X", "faulthandler", "-c", head + textwrap.dedent(body)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=os.environ | variables)
    assert done.returncode == status and (status or not done.stderr), done.stderr
    return done.stdout


def test_progress_can_end_a_render_early(r):
    reports = []

    def progress(fraction, samples):
        reports.append((fraction, samples, threading.get_ident()))
        return samples < 2

    frame = r.render(progress=progress, **ENDLESS)
    assert frame.stopped_by == "progress" and 2 <= frame.spp == reports[-1][1]
    assert reports == sorted(reports) and {thread for *_, thread in reports} == {threading.get_ident()}
    assert np.array_equal(frame.color, r.render(spp=frame.spp).color)


def test_a_callback_may_raise_or_close_but_not_reenter(r):
    before = r.render()
    with pytest.raises(ZeroDivisionError):
        r.render(progress=lambda *_: 1 / 0, **ENDLESS)
    for reenter in (lambda *_: r.render(), lambda *_: len(r.objects)):
        with pytest.raises(pinhole.Error, match="in the middle of a call"):
            r.render(progress=reenter, **ENDLESS)
    assert np.array_equal(r.render().color, before.color)
    with pytest.raises(pinhole.CancelledError):
        r.render(progress=lambda *_: r.close(), **ENDLESS)


@pytest.mark.parametrize("stop", [pinhole.Renderer.cancel, pinhole.Renderer.close])
def test_another_thread_stops_a_render(r, stop):
    started = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(r.render, progress=lambda *_: started.set(), **ENDLESS)
        started.wait()
        stop(r)
        assert isinstance(result.exception(), pinhole.CancelledError)
    assert r.closed or r.render().spp == 2


def test_threads_get_the_pictures_that_one_thread_would(r, scene):
    def alone(seed):
        with pinhole.Renderer(scene, **SMALL) as own:
            return [own.render(seed=seed).color for _ in range(5)][-1]

    wanted = [r.render(seed=seed).color for seed in range(4)]
    with ThreadPoolExecutor(2) as pool:
        assert np.array_equal(list(pool.map(alone, range(4))), wanted)
        assert np.array_equal(list(pool.map(lambda seed: r.render(seed=seed).color, range(4))), wanted)


def test_ctrl_c_stops_a_render_and_the_next_one_works(scene):
    body = """
        r = pinhole.Renderer("scene.gltf", **SMALL)
        before, started = r.render(), threading.Event()
        threading.Thread(target=lambda: started.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
        try:
            r.render(progress=lambda *_: started.set(), **ENDLESS)
        except KeyboardInterrupt:
            print((r.render().color == before.color).all())
        with r:
            r.render(progress=lambda *_: os.kill(os.getpid(), signal.SIGINT), **ENDLESS)
    """
    assert script(body, status=-signal.SIGINT) == "True\n"


@pytest.mark.parametrize("variables", [{}, {"POCL_SIGFPE_HANDLER": "0", "XDG_CACHE_HOME": "/dev/null"}])
def test_signal_handlers_stay_the_hosts(scene, variables):
    """Without PoCL's handler for SIGFPE, LLVM installs its own only when it compiles. Broken kernels do that
    quickly."""
    Path("kernels").mkdir()
    for name in ("megakernel", "wavefront", "resolve"):
        Path(f"kernels/{name}.cl").write_text("kernel void other(void) {}")
    body = f"""
        import ctypes
        def handlers():
            actions = [(ctypes.c_void_p * 64)() for _ in range(32)]
            return [ctypes.CDLL(None).sigaction(n, None, actions[n]) or actions[n][0] for n in range(1, 32)]
        before = handlers()
        try:
            pinhole.Renderer("scene.gltf", **SMALL, kernel_dir={"kernels" if variables else None!r}).render()
        except pinhole.Error:
            print("refused")
        print(handlers() == before)
    """
    assert script(body, **variables).split() == ["refused"] * bool(variables) + ["True"]


def test_a_forked_child_gets_errors_and_keeps_its_frames(scene):
    body = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        r = pinhole.Renderer("scene.gltf", **SMALL)
        frame = r.render()
        if not os.fork():
            for use in (r.render, lambda: len(r.objects), pinhole.Renderer):
                try:
                    use()
                except pinhole.Error as error:
                    print("fork" in str(error))
            frame.save("child.png")
            r.close()
        else:
            print(os.wait()[1], os.path.exists("child.png"), (r.render().color == frame.color).all())
    """
    assert script(body).split() == ["True"] * 3 + ["0", "True", "True"]


def test_the_interpreter_exits_with_renderers_open_and_at_work(scene):
    body = """
        idle, busy = (pinhole.Renderer("scene.gltf", **SMALL) for _ in range(2))
        cycle, started = [idle, idle.render().color], threading.Event()
        cycle.append(cycle)
        def work():
            try:
                busy.render(progress=lambda *_: started.set(), **ENDLESS)
            except pinhole.CancelledError:
                pass
        threading.Thread(target=work, daemon=True).start()
        print(started.wait())
    """
    assert script(body) == "True\n"


def test_a_forgotten_renderer_is_freed(scene):
    others = set(threading.enumerate())
    cycle = [pinhole.Renderer(scene, **SMALL)]
    cycle += [cycle, cycle[0].objects["Cube"], cycle[0].render()]
    (thread,) = set(threading.enumerate()) - others
    del cycle
    gc.collect()
    thread.join(300)
    assert not thread.is_alive()


def test_cycles_leave_nothing_behind(scene):
    """A frame here takes 0.6 MB, so losing one in each cycle would show."""
    body = """
        import ctypes
        class Heap(ctypes.Structure):
            _fields_ = [("sizes", ctypes.c_size_t * 10)]
        mallinfo2 = ctypes.CDLL(None).mallinfo2
        mallinfo2.restype = Heap
        for count in (6, 24):
            for _ in range(count):
                with pinhole.Renderer("scene.gltf", **SMALL) as r:
                    r.render(size=(160, 160), spp=1, bounces=0, aov="depth")
            sizes = mallinfo2().sizes
            print(len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task")), sizes[4] + sizes[7])
    """
    early, late = np.array(script(body).split(), int).reshape(2, 3)
    descriptors, threads, heap_bytes = late - early
    assert descriptors == 0 and heap_bytes < 24 * 20_000
    assert threads <= 1  # the system may list one for a moment after it was joined

"""Neither pinhole nor a driver may add to the environment while other threads read it."""

from pathlib import Path

from helpers import PROGRAM, run


def test_variables_are_added_before_any_thread_starts(box):
    watch = Path(PROGRAM).parent / "tests" / "drivers" / "libenvironment_watch.so"
    env = {"LD_PRELOAD": watch, "HWLOC_PLUGINS_PATH": None, "POCL_WORK_GROUP_SPECIALIZATION": None}
    messages = run(*box, "-o", "a.pfm", env=env).stderr
    assert "added early" in messages and "added late" not in messages

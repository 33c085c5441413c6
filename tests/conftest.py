"""Makes helpers.py and scenes.py importable in every folder of tests, and reports skips to CTest."""

import pytest

pytest.register_assert_rewrite("helpers")

CTEST_SKIPPED = 77


def pytest_sessionfinish(session, exitstatus):
    """A file in which nothing ran has not passed."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    nothing_failed = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if nothing_failed and outcomes.get("skipped") and not outcomes.get("passed"):
        session.exitstatus = CTEST_SKIPPED

import os
import sys

import pytest

# Other people's data, and a peer that no package offers.
NOT_INSTALLED_BY_CI = ("EVALKIT_TEST_DATA", "the ISRI tools")
ON_WINDOWS = sys.platform == "win32"


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path_factory.mktemp("cache")))


def pytest_collection_modifyitems(items):
    """`windows(only=True)` marks a test of what no other platform has."""
    if not ON_WINDOWS:
        items[:] = [
            item for item in items if not any(m.kwargs for m in item.iter_markers("windows"))
        ]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skips_in_ci((yield))


def _without_skips_in_ci(report):
    """CI installs every engine and the browser, so a skip there hides a broken set-up."""
    expected = not ON_WINDOWS and any(name in str(report.longrepr) for name in NOT_INSTALLED_BY_CI)
    if report.skipped and os.environ.get("CI") and not expected:
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr[-1]}"
    return report

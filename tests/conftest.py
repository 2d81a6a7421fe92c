import os

import pytest

# Other people's data, and a peer that no package offers.
NOT_INSTALLED_BY_CI = ("EVALKIT_TEST_DATA", "the ISRI tools")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every engine and the browser, so a skip there hides a broken set-up."""
    report = yield
    expected = any(name in str(report.longrepr) for name in NOT_INSTALLED_BY_CI)
    if report.skipped and os.environ.get("CI") and not expected:
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr[-1]}"
    return report

"""The browsers, started once for each file of tests."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.browsers import ChromiumTab, FirefoxTab

_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def _program(name):
    return shutil.which(name) or pytest.skip(f"not on PATH: {name}")


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    return playwright.chromium.launch(executable_path=_program("chromium"))


@pytest.fixture(scope="module")
def chromium_tab(chromium):
    return ChromiumTab(chromium.new_page(offline=True))


@pytest.fixture(scope="module")
def firefox_tab(tmp_path_factory):
    driver, folder = pytest.importorskip("marionette_driver"), tmp_path_factory.mktemp("firefox")
    firefox = driver.marionette.Marionette(
        bin=_program("firefox-esr"),
        port=0,
        headless=True,
        prefs=_OFFLINE,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
    )
    firefox.start_session()
    yield FirefoxTab(firefox)
    firefox.quit(in_app=False)
    firefox.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """Each browser in turn, at the size of a laptop's screen."""
    tab = request.getfixturevalue(f"{request.param}_tab")
    tab.resize(1280, 680)
    yield tab
    assert tab.js("window.faults") == []

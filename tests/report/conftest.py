"""The browsers, started once for each file of tests."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


def _program(name):
    return shutil.which(name) or pytest.skip(f"not on PATH: {name}")


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def chromium(playwright):
    return playwright.chromium.launch(executable_path=_program("chromium"))

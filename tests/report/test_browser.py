"""The report as a reader meets it: opened from disk in Chromium."""

import csv
import shutil
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import evalkit
from evalkit.jobs.report import finish
from evalkit.records import EngineInfo, ImageFile, Outcome, Recognition, Sample, Word
from evalkit.store import Store
from tests.helpers import needs

pytestmark = needs("chromium")

MARKUP = "</script><b>"
ODD_LABEL = "=_$x^$ <i>"
TRUTHS = [MARKUP, "שלום עולם", "今天下雨", *(f"stern of boat {n}" for n in range(17))]


def read(text):
    words = (
        Word(word, (10 * n, 2, 10 * n + 8, 18), 0.9 - n / 10) for n, word in enumerate(text.split())
    )
    return Recognition(text, tuple(words), "word")


def write_results(folder):
    Image.new("L", (200, 20), 200).save(folder / "line.png")
    image = ImageFile(str(folder / "line.png"))
    samples = [
        Sample(f"<u>{n:02}", text, image, str(n), "line", metadata={"book": "ab"[n % 2]})
        for n, text in enumerate(TRUTHS)
    ]
    store = Store.create(folder / "report")
    store.put_engines([EngineInfo("good", "good"), EngineInfo(ODD_LABEL, "poor")])
    store.put_samples(samples)
    store.put_outcomes(Outcome(s.id, "good", "ok", read(s.truth), 0.1) for s in samples)
    store.put_outcomes(
        Outcome(s.id, ODD_LABEL, "ok", read(s.truth.replace("rn", "m")), 0.2) for s in samples[:-1]
    )
    store.put_outcomes([Outcome(samples[-1].id, ODD_LABEL, "crash", message=f"see {folder}/log")])
    finish(store)
    return folder / "report/index.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_results(tmp_path_factory.mktemp("private"))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, report):
    page = browser.new_page(offline=True)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert faults == []


def names(page):
    return page.locator(".card h3").all_inner_texts()


def test_it_opens_with_the_answer_and_its_caveats(page, report):
    answer = page.locator("#answer").inner_text()
    assert answer.startswith(f"{ODD_LABEL} failed on 1 of 20 samples")
    assert "good is best, with 100.00% character accuracy" in answer
    assert str(report.parent.parent) not in report.read_text("utf-8")


def test_users_text_stays_text(page):
    page.fill("[name=search]", "00")
    assert names(page) == ["<u>00"]
    assert page.locator(".card .text").all_inner_texts() == [MARKUP] * 3
    assert page.locator("b, u").count() == 0
    assert ODD_LABEL in page.locator("svg text").all_text_contents()


def test_right_to_left_text_runs_right_to_left(page):
    page.fill("[name=search]", "01")
    expect(page.locator(".card .text").first).to_have_css("direction", "rtl")


def test_the_explorer_sorts_filters_and_pages(page):
    count = page.locator("#count")
    assert names(page)[0] == "<u>19"
    page.select_option("[name=sort]", "name")
    page.get_by_role("button", name="Next").first.click()
    assert (names(page)[0], count.inner_text()) == ("<u>08", "9 to 16 of 20 samples")
    page.select_option("[name=group]", label="book: b")
    expect(count).to_have_text("1 to 8 of 10 samples")
    page.select_option("[name=status]", "crash")
    assert names(page) == ["<u>19"]
    page.select_option("[name=status]", "")
    page.select_option("[name=error]", "none")
    assert names(page) == ["<u>01"]
    page.select_option("[name=engine]", label="good")
    expect(count).to_have_text("1 to 8 of 10 samples")


def test_a_confusion_leads_to_its_examples_with_the_wrong_word_boxed(page):
    page.get_by_role("link", name="{rn}-{m}").click()
    expect(page.locator("#count")).to_have_text("1 to 8 of 16 examples")
    card = page.locator(".card").first
    assert card.locator(".sought").all_inner_texts() == ["rn", "m"]
    picture, box = (card.locator(part).bounding_box() for part in (".picture img", ".picture i"))
    assert (box["x"] - picture["x"], box["width"]) == pytest.approx((0, 8), abs=0.1)
    card.locator("select").select_option(label="none")
    assert card.locator(".picture i").count() == 0
    page.get_by_role("button", name="Show all samples").click()
    expect(page.locator("#count")).to_have_text("1 to 8 of 20 samples")


def test_tables_and_charts_can_be_saved(page):
    with page.expect_download() as table:
        page.locator("a[download='Accuracy.csv']").click()
    with table.value.path().open(encoding="utf-8-sig") as file:
        good, poor = csv.DictReader(file)
    assert (float(good["Character accuracy"]), poor["Engine"]) == (1, f"'{ODD_LABEL}")
    with page.expect_download() as chart:
        page.locator("button.save").first.click()
    assert ElementTree.parse(chart.value.path()).getroot().tag.endswith("svg")


def test_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_large_run_loads_its_other_samples_from_beside_the_page(page, tmp_path, monkeypatch):
    monkeypatch.setattr("evalkit.report.explorer.EMBEDDED_CHARACTERS", 0)
    monkeypatch.setattr("evalkit.report.explorer.LINE_PICTURES", 1)
    large = write_results(tmp_path)
    assert "boat 7" not in large.read_text("utf-8")
    for whole in (False, True):
        evalkit.write_report(large.parent, whole=whole)
        page.goto(large.as_uri())
        page.fill("[name=search]", "10")
        expect(page.locator(".card .text").first).to_have_text("stern of boat 7")
        assert page.locator(".card img").count() == whole

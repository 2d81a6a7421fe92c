"""The report as a reader meets it: opened from disk in Chromium."""

import csv
from xml.etree import ElementTree

import pytest
from PIL import Image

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


@pytest.fixture
def page(chromium, report):
    page = chromium.new_page(offline=True)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert faults == []


def test_it_opens_with_the_answer_and_its_caveats(page, report):
    answer = page.locator("#answer").inner_text()
    assert answer.startswith(f"{ODD_LABEL} failed on 1 of 20 lines")
    assert "good is best, with 100.00% character accuracy" in answer
    assert str(report.parent.parent) not in report.read_text("utf-8")


def test_users_text_stays_text(page):
    assert page.locator("b, u").count() == 0
    assert ODD_LABEL in page.locator("svg text").all_text_contents()


def test_tables_and_charts_can_be_saved(page):
    with page.expect_download() as table:
        page.locator("a[download='Accuracy.csv']").click()
    with table.value.path().open(encoding="utf-8-sig") as file:
        good, poor = csv.DictReader(file)
    assert (float(good["Character accuracy"]), poor["Engine"]) == (1, f"'{ODD_LABEL}")
    with page.expect_download() as chart:
        page.locator("button.save").first.click()
    assert ElementTree.parse(chart.value.path()).getroot().tag.endswith("svg")

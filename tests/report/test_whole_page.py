"""The frame of a report with many sections: its first screen, views, phone width and print."""

import base64
import csv
import io
import re
from collections import Counter

import pypdfium2
import pytest
from PIL import Image
from playwright.sync_api import expect

import evalkit
from tests.helpers import needs

pytestmark = needs("chromium", "tesseract", "ocrad")

VIEWS = [
    "Which engine",
    "Where it breaks",
    "What goes wrong",
    "What it costs",
    "Samples",
    "Methods",
]
DESKTOP, PHONE, DOUBLED = (1280, 720), (390, 800), (640, 360)
JARGON = r"\b(thrs|sens|omnifont|unbeaten|nan|None|no better|points a group)\b|\((e|T)\)|\}-\{"
CUT_CELLS = """[...document.querySelectorAll(".view:not(.away) .table tbody :is(th, td)")]
  .filter((c) => c.scrollWidth > c.clientWidth + 1 || c.getBoundingClientRect().right > innerWidth)
  .map((c) => c.textContent)"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    sweep = {"blur": [0.5, 1.5, 2.5], "thrs": [0.25, 0.5, 0.75]}
    study = {
        "datasets": [{"text": "prose", "count": 6, "sweep": sweep}],
        "map": {"axes": {"blur": [0.5, 3], "sens": [0, 0.3]}, "budget": 30},
        "costs": {"keying": 1, "correction": 4, "checking": 0.2},
        "fold": ["case"],
    }
    out = tmp_path_factory.mktemp("whole")
    return evalkit.run(study, ["tesseract", "ocrad"], out=out, cache=False).folder / "index.html"


@pytest.fixture
def opened(chromium, report):
    pages = []

    def open_at(size=DESKTOP, address="", **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        pages.append(page := chromium.new_page(offline=True, viewport=viewport, **options))
        page.goto(report.as_uri() + address)
        return page

    yield open_at
    for page in pages:
        page.close()


def go(page, view):
    page.locator("nav").get_by_text(view).click()
    expect(page.get_by_role("region", name=view, exact=True)).to_be_visible()


def test_the_first_screen_has_the_rules_the_answer_and_one_chart(opened):
    page = opened()
    assert "ignoring letter case" in page.locator("#top > .reading").inner_text()
    for part in ("#verdict", "#top svg", "nav"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert not re.search(r"--\w", page.locator("#top").inner_text())
    assert page.locator("nav a").all_inner_texts() == VIEWS


@pytest.mark.parametrize("size", [DESKTOP, PHONE, DOUBLED])
def test_navigation_stays_in_sight_and_no_value_is_cut(opened, size):
    page = opened(size)
    expect(page.locator("nav")).to_be_in_viewport(ratio=0.99)
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    for view in VIEWS:
        go(page, view)
        assert page.locator(".view:visible").count() == 1
        assert page.evaluate(CUT_CELLS) == []
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator("nav")).to_be_in_viewport(ratio=0.99)


def test_a_row_that_is_too_wide_keeps_its_engine_and_its_headings(opened):
    row = opened(PHONE, "#view=engines").locator("#view-engines .stacked tbody tr").first
    assert row.locator("th").inner_text() in ("tesseract", "ocrad")
    assert "accuracy" in row.locator("td").first.get_attribute("data-heading")


def test_the_keyboard_reaches_a_view_and_back_returns_to_the_place(opened):
    page = opened(address="#view=limits")
    expect(page.locator("#view-limits")).to_be_focused()
    page.evaluate("scrollBy(0, 300)")
    place = page.evaluate("scrollY")
    link = page.locator("nav").get_by_text("Methods")
    link.evaluate("(link) => link.focus({ preventScroll: true })")
    page.keyboard.press("Enter")
    expect(page.locator("#view-methods")).to_be_focused()
    expect(link).to_have_attribute("aria-current", "page")
    page.go_back()
    expect(page.locator("#view-limits")).to_be_visible()
    assert page.evaluate("scrollY") == pytest.approx(place, abs=1)


@pytest.mark.parametrize(("scheme", "light"), [("light", True), ("dark", False)])
def test_it_follows_dark_mode_with_a_legible_chart(opened, scheme, light):
    chart = opened(color_scheme=scheme).locator("#top svg").screenshot()
    greys = Image.open(io.BytesIO(chart)).convert("L")
    paper, (darkest, lightest) = max(greys.getcolors())[1], greys.getextrema()
    assert (paper > 127) == light
    assert lightest - darkest > 180


def test_print_has_every_view_and_closed_table_and_no_control(opened):
    page = opened()
    closed = page.locator(".table:not([open]) thead th").all_text_contents()
    pdf = pypdfium2.PdfDocument(page.pdf(format="A4"))
    printed = "".join("".join(each.get_textpage().get_text_range().split()) for each in pdf)
    assert closed
    assert [text for text in [*VIEWS, *closed] if "".join(text.split()) not in printed] == []
    page.emulate_media(media="print")
    # The entries of the explorer's list are buttons, but print as its text.
    controls = page.locator(":is(nav, button, select, input, .save):not(#list *):visible")
    assert controls.count() == 0


def test_it_is_in_plain_words_and_gives_no_advice_twice(opened):
    page = opened()
    # Code names stand only where they are to be typed.
    places = "#top, .view:not(#view-methods, #view-samples) :is(h2, h3, p, svg, .table[open])"
    assert re.findall(JARGON, " ".join(page.locator(places).all_text_contents())) == []
    paragraphs = Counter(page.locator("p:not(.reading)").all_text_contents())
    assert [text for text, times in paragraphs.items() if text and times > 1] == []


def test_every_csv_holds_numbers_with_their_bounds_apart(opened):
    bounded = 0
    for link in opened().locator("section:not(#view-methods *) a[download]").all():
        text = base64.b64decode(link.get_attribute("href").partition(",")[2]).decode("utf-8-sig")
        for row in csv.DictReader(io.StringIO(text)):
            for name, value in row.items():
                assert not re.fullmatch(r"[\d.,−+]+(%| to [\d.,−+%]+)", value), (name, value)
                if name.endswith(" (low)") and value and (high := row[f"{name[:-6]} (high)"]):
                    assert float(value) <= float(high)
                    bounded += 1
    assert bounded > 20

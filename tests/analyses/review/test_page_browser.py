"""The review as someone meets it who was sent the page: opened from disk in Chromium."""

import json
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from evalkit.analyses.review.page import write_review_page
from evalkit.analyses.review.spots import Spot
from evalkit.records import Document, EngineInfo, ImageFile, Outcome, Sample, Word
from evalkit.results.run import Run
from evalkit.store import Store
from tests.helpers import evalkit, needs

pytestmark = needs("chromium")

MARKUP = "</script><!--<img src=x>"
SPOTS = [
    Spot("a", "s", "built in ", " by", ("l863", "1863"), {"first-engine": range(2, 3)}),
    Spot("b", "s", "שלום ", " טוב", ("עולם", "עולס")),
    Spot("c", "s", MARKUP, MARKUP, ("", MARKUP)),
    Spot("d", "s", "", "", ("built in 1863 by",), undisputed=True),
]


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    Image.new("L", (2000, 300), 200).save(folder / "scan.png")
    text = "built in 1863 by"
    words = (Word(w, (500 * n, 100, 500 * n + 400, 140)) for n, w in enumerate(text.split()))
    store = Store.in_memory()
    store.put_engines([EngineInfo("first-engine", "first-engine")])
    store.put_samples([Sample("s", None, ImageFile(str(folder / "scan.png")), "s")])
    store.put_outcomes([Outcome("s", "first-engine", "ok", Document(text, tuple(words)))])
    write_review_page(folder / "review.html", Run(store), "r1", SPOTS)
    return folder / "review.html"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    faults, pages = [], []

    def opened(file, script="", **settings):
        pages.append(page := browser.new_page(offline=True, **settings))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.add_init_script(script)
        page.goto(file.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    with page.expect_download() as download:
        press(page, "s")
    return json.loads(download.value.path().read_text("utf-8"))


def texts(page):
    return [answer["text"] for answer in saved(page)["answers"]]


def test_it_names_no_engine_and_no_path(review):
    html = review.read_text("utf-8")
    assert "first-engine" not in html
    assert review.parent.name not in html


def test_a_whole_review_by_keyboard(visit, review):
    page = visit(review)
    expect(page.locator(".pick").first).to_contain_text("small letter L")
    press(page, "ArrowRight", "7", "2", "t", "ArrowDown", "Backspace")
    page.keyboard.insert_text("ה")
    press(page, "Enter")
    expect(page.locator(".pick .line").last).to_have_text(MARKUP * 3)
    press(page, "1", "0")
    expect(page.locator("#done")).to_be_visible()
    given = {"a": "1863", "b": "עולה", "c": "", "d": None}
    answers = [{"id": name, "text": text} for name, text in given.items()]
    assert saved(page) == {"review": "r1", "answers": answers}
    expect(page.locator("#saved")).to_contain_text("--answers answers-r1.json")


def test_progress_is_kept_and_an_answer_can_be_changed(visit, review):
    page = visit(review)
    press(page, "t", "s", "1", "Space", "Enter", "1")
    page.reload()
    expect(page.locator("#count")).to_have_text("Place 3 of 4")
    press(page, "ArrowLeft", "ArrowLeft")
    expect(page.locator("[aria-pressed=true] .answer")).to_have_text("l863s1")
    press(page, "2")
    assert texts(page) == ["1863", "עולם"]


def test_it_works_where_storage_is_denied(visit, review):
    denial = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('no') }})"
    page = visit(review, denial)
    expect(page.locator("#forgetful")).to_be_visible()
    press(page, "2", "1")
    assert texts(page) == ["1863", "עולם"]


def test_a_held_key_answers_once_and_keys_count_by_place(visit, review):
    page = visit(review)
    for _ in range(3):
        page.keyboard.down("1")
    page.dispatch_event("body", "keydown", {"key": "é", "code": "Digit2"})
    assert texts(page) == ["l863", "עולס"]


def test_right_to_left_text_has_its_context_on_the_right(visit, review):
    page = visit(review)
    press(page, "1")
    lefts = page.locator(".pick .line").first.evaluate(
        """line => [...line.childNodes].map(node => {
            const range = document.createRange();
            range.selectNode(node);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert lefts[0] > lefts[1] > lefts[2]


def test_on_a_phone_the_mark_is_in_sight_and_nothing_overflows(visit, review):
    size = {"width": 320, "height": 640}
    page = visit(review, viewport=size, has_touch=True, is_mobile=True, color_scheme="dark")
    mark = page.locator(".mark").bounding_box()
    assert 0 < mark["x"] < mark["x"] + mark["width"] < size["width"]
    assert mark["height"] >= 19
    page.tap("#larger")
    assert page.locator(".mark").bounding_box()["width"] > 1.3 * mark["width"]
    expect(page.locator("#slide")).to_be_visible()
    for _ in SPOTS:
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        page.locator(".edit").first.tap()
        page.get_by_role("button", name="Use this").tap()
    assert texts(page) == [spot.readings[0] for spot in SPOTS]


def test_from_drawing_to_the_report(visit, tmp_path):
    truth = "שלום עולם טוב מאוד היום יש שמש גדולה בשמים"
    outputs = {"one": truth.replace("עולם", "עולס"), "two": truth.replace("שמש", "טמט")}
    for name, text in outputs.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "page.txt").write_text(text, "utf-8")
    out = tmp_path / "out"
    evalkit("score", *(tmp_path / name for name in outputs), "--without-truth", "--out", out)
    evalkit("review", out)
    page = visit(out / "review.html")
    for spot in json.loads((out / "review.json").read_text("utf-8"))["spots"]:
        right = [f" {reading} " in f" {truth} " for reading in spot["readings"]]
        press(page, str(right.index(True) + 1))
    with page.expect_download() as download:
        press(page, "s")
    evalkit("review", out, "--answers", download.value.path())
    (difference,) = json.loads((out / "summary.json").read_text("utf-8"))["review"]["differences"]
    fewer = -1 if difference["engine"] == "one" else 1
    assert difference["value"] == pytest.approx(fewer / len(truth))

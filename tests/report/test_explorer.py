"""The explorer as a reader works in it, in Chromium and in Firefox."""

from urllib.parse import quote
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image

import evalkit
from evalkit.jobs.report import finish
from evalkit.records import EngineInfo, ImageFile, Outcome, Recognition, Sample, Word
from evalkit.report.pictures import data_uri
from evalkit.store import Store

PAGE = "\n".join(f"Line {n} has a stern and a bow" for n in range(60))
MARKUP = "</script><b>"
ODD_NAMES = ["a", "a+b", "a b", "a&b", "a%41", "aA", "100%", "<u>é"]
READS = {
    # The truth, then what "good" and "poor" wrote. None is a crash.
    "page": (PAGE, PAGE.replace("59 has", "59 bas"), PAGE.replace("rn", "m").replace("7 h", "7 b")),
    "persian": ("PDF سال ۱۰ بود", "PDF سال ۱۰ بود", "PDF سال ١٠ بود"),
    "joiner": ("می\u200cرود", "می\u200cرود", "میرود"),
    "silent": ("some words", "some wards", ""),
    "crashed": ("other words", "other words", None),
    "upset": ("a stern look", "a stcrn lcck", "a stem look"),
    **dict.fromkeys(ODD_NAMES, (MARKUP,) * 3),
    **{f"line {n}": ("plain", "plain", "plain") for n in range(46)},
}


def read(text):
    words = (
        Word(word, (200 * column + 50, 45 * row + 20, 200 * column + 200, 45 * row + 50), 0.9)
        for row, line in enumerate(text.split("\n"))
        for column, word in enumerate(line.split())
    )
    return Recognition(text, tuple(words), "word")


def write(folder, reads=READS):
    Image.new("L", (2000, 2800), 255).save(folder / "page.png")
    Image.new("L", (900, 70), 200).save(folder / "line.png")
    store = Store.create(folder / "report")
    store.put_engines([EngineInfo("good", "good"), EngineInfo("poor", "poor")])
    for n, (name, (truth, *outputs)) in enumerate(reads.items()):
        unit = "page" if name == "page" else "line"
        image, known = (
            ImageFile(str(folder / f"{unit}.png")),
            {"book": "ab"[n % 2], "map_dpi": n % 2},
        )
        store.put_samples([Sample(name, truth, image, name, unit, metadata=known)])
        store.put_outcomes(
            Outcome(name, engine, "crash", message="out of memory")
            if text is None
            else Outcome(name, engine, "ok", read(text), 0.1)
            for engine, text in zip(["good", "poor"], outputs, strict=True)
        )
    finish(store)
    return folder / "report/index.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write(tmp_path_factory.mktemp("explorer"))


def listed(tab):
    return tab.texts("#list bdi")


def opened(tab):
    return "".join(tab.texts("#name"))


def focused(tab):
    return tab.js("document.activeElement.textContent")


def test_it_filters_and_sorts_and_the_address_brings_it_all_back(tab, report):
    tab.open(report)
    assert (tab.texts("#count"), opened(tab)) == (["1 to 50 of 60 samples"], "silent")
    tab.click("#later")
    assert (tab.texts("#count"), len(listed(tab))) == (["51 to 60 of 60 samples"], 10)
    for name, value in {"engine": "poor", "group": "book: b", "error": "0", "sort": "name"}.items():
        tab.choose(name, value)
    tab.click("#list li:last-child button")
    for _ in ("as chosen", "as copied"):
        assert (listed(tab), opened(tab)) == (["persian", "silent", "upset"], "upset")
        assert tab.each("#controls select", "e.value") == ["poor", "", "book: b", "", "0", "name"]
        tab.open(report, tab.js("location.hash.slice(1)"))
    assert "map_" not in tab.texts("#explorer")[0]


def test_back_and_forward_undo_each_step_and_typing_is_one(tab, report):
    tab.open(report)
    tab.choose("status", "crash")
    tab.choose("status", "")
    tab.click("[name=search]")
    tab.press("joiner")
    assert listed(tab) == ["joiner"]
    tab.back(2)
    assert listed(tab) == ["crashed"]
    assert tab.each("[name=status], [name=search]", "e.value") == ["crash", ""]
    tab.back(-2)
    assert tab.each("[name=status], [name=search]", "e.value") == ["", "joiner"]
    assert opened(tab) == "joiner"


def test_an_address_opens_that_very_sample(tab, report):
    tab.open(report, "sample=page")
    typed = {name: name for name in ("a+b", "a&b", "100%")} | {"a&engine=good": "a"}
    for written, name in ({quote(name): name for name in ODD_NAMES} | typed).items():
        tab.travel(lambda written=written: tab.js(f"location.hash = {'sample=' + written!r}"))
        assert (opened(tab), focused(tab)) == (name, name)
        tab.choose("engine", "poor")
        assert opened(tab) == name
    assert tab.texts(".text") == [MARKUP] * 2
    assert tab.texts("#explorer b, #explorer u") == []
    tab.open(report, "sample=pag")
    assert opened(tab) == ""
    assert focused(tab).startswith("This report has no sample called pag.")


def test_a_confusion_marks_only_itself_and_back_returns_to_its_link(tab, report):
    tab.open(report, "view=errors")
    link = "a[href*='truth=rn&output=m&list']"
    tab.each("details", "(e.open = true)")
    tab.travel(lambda: tab.click(link))
    assert sorted(listed(tab)) == ["page", "upset"]
    assert focused(tab) == "rn"
    tab.press("j")
    assert (opened(tab), tab.texts("#lines ins")) == ("page", ["m"] * 60)
    assert len(tab.texts("#picture i")) == 60
    tab.click("#everything")
    assert (opened(tab), len(tab.texts("#lines ins"))) == ("page", 66)
    tab.back(3)
    assert tab.texts("#explorer") == []
    assert tab.js(f"document.activeElement.matches({link!r})")


@pytest.mark.parametrize(
    "size", [(1280, 680), (390, 680), (640, 340)], ids=["laptop", "phone", "zoomed"]
)
def test_keys_step_through_differences_with_the_image_in_sight(tab, report, size):
    tab.resize(*size)
    tab.open(report, "engine=poor&sample=page")
    for keys, place in [("n", 1), ("pp", 65), ("n", 66), ("n" * 20, 20)]:
        tab.press(keys)
        assert tab.texts("#current")[0].startswith(f"{place} of 66: poor wrote")
        assert tab.js("document.activeElement.matches('del.current')")
        assert all(map(tab.in_sight, ["del.current", "i.current", "[data-key=n]"]))
        assert tab.box("i.current")["height"] >= 19
    frame, mark = tab.box("#frame"), tab.box("del.current")
    assert frame["right"] < mark["left"] if size[0] > 1000 else frame["bottom"] < mark["top"]
    assert tab.js("document.documentElement.scrollWidth <= innerWidth")
    assert not any(tab.each("#texts div", "e.scrollHeight > e.clientHeight + 4"))


def test_a_box_and_its_difference_lead_to_each_other(tab, report):
    tab.open(report, "engine=good&sample=page")
    assert tab.texts("#lines .passage")[3] == "Line 3 has a stern and a bow"
    tab.click("#picture i")
    assert focused(tab) == "h"
    assert tab.in_sight("del.current")
    tab.press("0")
    fitted = tab.box("#picture")["width"]
    tab.click("#lines ins")
    picture, box = tab.box("#picture"), tab.box("i.current")
    top = (box["top"] - picture["top"]) * 2000 / picture["width"]
    assert top == pytest.approx(45 * 59 + 20, abs=2)
    assert tab.each("i.current", "parseFloat(getComputedStyle(e).outlineOffset)") == [3]
    tab.click("[data-key='+']")
    assert fitted < picture["width"] == pytest.approx(tab.box("#picture")["width"] / 1.5, abs=2)


def test_two_engines_are_compared_line_by_line(tab, report):
    tab.open(report, "view=samples&engine=good&against=poor")
    assert opened(tab) == "upset"
    tab.choose("worse", "engine")
    assert listed(tab) == ["upset"]
    tab.choose("worse", "against")
    assert listed(tab) == ["crashed", "silent", "joiner", "persian", "page"]
    tab.press("jjjj")
    assert (focused(tab), tab.texts(".passage:last-child .who")) == ("page", ["good", "poor"])
    assert tab.texts(".passage:last-child ins") == ["b", "m"]


def test_right_to_left_words_stay_apart_and_look_alikes_are_named(tab, report):
    tab.open(report, "engine=poor&sample=persian")
    assert tab.each(".text", "getComputedStyle(e).direction") == ["rtl", "rtl"]
    assert tab.texts(".pair bdi") == ["۱۰", "١٠"]
    assert tab.box(".was")["left"] - tab.box(".now")["right"] > 4
    assert {"۱ Persian digit one", "١ Arabic digit one"} < set(tab.texts("#glossary > span"))
    tab.open(report, "engine=poor&sample=joiner")
    assert tab.texts(".pair bdi") == ["میzero width non-joinerرود", "میرود"]


def test_it_says_when_an_engine_wrote_nothing_or_failed(tab, report):
    tab.open(report, "sample=silent")
    assert tab.texts("#facts li") == [
        "good 90.0% character accuracy · 1 error in 10 characters",
        "poor Wrote nothing. 0% character accuracy · 10 errors in 10 characters",
    ]
    tab.press("j")
    assert tab.texts("#facts strong") == ["Crashed. "]
    assert tab.texts("#facts li")[1].endswith("out of memory")


def test_the_truth_is_as_written_and_the_rate_is_the_runs(tab, tmp_path):
    page = write(tmp_path, {"one": ("Café, Noël!", "cafe noel", "cafe navel")})
    evalkit.write_report(page.parent, fold=["case", "punctuation", "diacritics"], rate="wer")
    tab.open(page)
    assert tab.texts("#truth .text") == ["Café, Noël!"]
    assert tab.texts("#facts li")[1] == "poor 50.0% WER · 1 error in 2 words"


def test_without_truth_engines_are_set_against_each_other(tab, tmp_path):
    tab.open(write(tmp_path, {"same": (None, "a bow", "a bow"), "apart": (None, "a bow", "a cow")}))
    assert (listed(tab), tab.texts("#truth")) == (["apart", "same"], [])
    assert (tab.texts("#lines del"), tab.texts("#lines ins")) == (["c", "b"], ["b", "c"])
    tab.press("n")
    assert tab.texts("#current")[0].startswith("1 of 2: good wrote b where another has c.")


def test_a_detector_that_gave_boxes_is_not_said_to_have_written_nothing(tab, tmp_path):
    box = "10,10,100,10,100,40,10,40"
    files = {"t/gt_a": f"{box},Hi", "t/gt_b": f"{box},Ho", "o/res_a": box, "o/res_b": ""}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(text)
    evalkit.score_files(tmp_path / "t", tmp_path / "o", out=tmp_path / "out")
    tab.open(tmp_path / "out/index.html")
    assert tab.texts("#facts strong") == ["Wrote nothing. "]
    tab.press("j")
    assert tab.texts("#facts li") == ["o gave no text · 100% detection F1"]


def test_line_breaks_that_end_the_truth_begin_no_empty_row(tab, tmp_path):
    reads = {"one": ("a bow\n", "a bow", "a how"), "two": ("a bow\n\n", "a bow", "a how")}
    report = write(tmp_path, reads)
    for name in reads:
        tab.open(report, f"engine=poor&sample={name}")
        assert tab.texts("#lines .who") == ["Truth", "poor"]


def test_a_key_names_the_engines_in_the_order_of_the_lists_figures(tab, report):
    tab.open(report, "engine=poor&against=good&search=crashed")
    assert tab.texts("#engine-key bdi") == ["poor", "good"]
    assert tab.texts("#list small > span") == ["failed", "100%"]
    tab.choose("against", "")
    assert tab.texts("#engine-key") == []


def test_print_names_the_filters_and_has_a_raw_answer_only_on_request(chromium, tmp_path):
    for name, text in {"truth/a.txt": "A title", "read/a.md": "# A tidle"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    evalkit.score_files(tmp_path / "truth", tmp_path / "read", out=tmp_path / "out")
    page = chromium.new_page(offline=True)
    page.goto((tmp_path / "out/index.html").as_uri() + "#view=samples&error=0.1&search=a")
    page.emulate_media(media="print")
    assert page.locator("#chosen:visible").inner_text() == (
        "Errors: Above 10% · Sort by: Worst first · Name: a"
    )
    assert page.locator("#texts :is(h4, .exhibit-raw):visible").count() == 0
    page.keyboard.press("r")
    assert page.locator(".exhibit-raw pre:visible:not(:empty)").inner_text() == "# A tidle"


def test_the_raw_answer_is_part_of_the_address(tab, tmp_path):
    for name, text in {"truth/a.txt": "A title", "read/a.md": "# A tidle"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    evalkit.score_files(tmp_path / "truth", tmp_path / "read", out=tmp_path / "out")
    tab.open(tmp_path / "out/index.html")
    tab.press("r")
    tab.open(tmp_path / "out/index.html", tab.js("location.hash.slice(1)"))
    tab.until("document.querySelector('.exhibit-raw[open] pre').textContent === '# A tidle'")
    tab.click(".exhibit-raw summary")
    assert (tab.texts(".exhibit-raw pre"), tab.js("location.hash")) == ([], "#view=samples")


def test_a_large_run_loads_its_other_samples_from_beside_the_page(tab, tmp_path, monkeypatch):
    monkeypatch.setattr("evalkit.report.explorer.EMBEDDED_CHARACTERS", 0)
    monkeypatch.setattr("evalkit.report.explorer.LINE_PICTURES", 1)
    large = write(tmp_path, {name: READS[name] for name in ("silent", "upset")})
    assert "a stern look" not in large.read_text("utf-8")
    for whole in (False, True):
        evalkit.write_report(large.parent, whole=whole)
        tab.open(large, "sample=upset")
        tab.until("document.querySelector('#truth .text')?.textContent === 'a stern look'")
        assert len(tab.texts("#picture img")) == whole


def test_print_shows_what_the_count_says_and_no_controls(chromium, report):
    page = chromium.new_page(offline=True)
    page.goto(report.as_uri())
    page.emulate_media(media="print")
    assert page.inner_text("#count") == "1 to 50 of 60 samples"
    assert page.locator("#list li:visible").count() == 50
    assert page.evaluate("list.scrollHeight === list.clientHeight")
    controls = "#explorer :is(select, input, button:not(#list *)):visible"
    assert (page.locator(controls).count(), page.locator("#picture img:visible").count()) == (0, 1)


@pytest.mark.parametrize(("shade", "width"), [(255, 2480), (200, 1189)])
def test_a_scanned_page_keeps_pixels_enough_to_be_read(shade, width):
    with urlopen(data_uri(np.full((3508, 2480), shade, np.uint8), legible=True)) as picture:
        assert Image.open(picture).width == width

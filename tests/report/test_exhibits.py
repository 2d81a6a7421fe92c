"""Tables, formulae, fields, boxes and raw answers: as data, and as a browser sets them."""

import json
import random
import zlib
from base64 import b64decode
from collections import Counter
from importlib.resources import files

import pytest

import evalkit
from evalkit.jobs.paths import as_run
from evalkit.measures.detection import DetectionMeasure
from evalkit.measures.layout import LayoutMeasure
from evalkit.records import Document, Region, Shape, TableCell
from evalkit.report import exhibits as module
from evalkit.report import exhibits_boxes, exhibits_structure
from evalkit.report.exhibits import exhibits

MARKUP = "<img src=x>"
HEAD = '<tr><td colspan="2">Dues</td></tr>'
ROWS = '<tr><td rowspan="2">Tar</td><td>9</td></tr><tr><td>7</td></tr>'
LAST = "<tr><td>Rope</td><td>{}</td></tr>"


def scored(folder, truth, output, suffix=".md", copies=1, **settings):
    for name, text in (("truth", truth), ("output", output)):
        (folder / name).mkdir()
        for number in range(copies):
            (folder / name / f"{number}{suffix}").write_text(text, "utf-8")
    return as_run(evalkit.score_files(folder / "truth", folder / "output", **settings))


def shown(run):
    return json.loads(json.dumps(exhibits(run, next(iter(run.samples)))))


def raw_text(data):
    return zlib.decompress(b64decode(data["raw"][0]["deflated"])).decode()


def table(*rows):
    return f"<table>{''.join(rows)}</table>"


def test_plain_text_has_none(tmp_path):
    assert shown(scored(tmp_path, "Low\ntide", "low\ntido", ".txt")) == {}


def test_a_lost_row_marks_only_itself(tmp_path):
    truth, output = table(HEAD, ROWS, LAST.format(4)), table(ROWS, LAST.format(5))
    [pair] = shown(scored(tmp_path, truth, output))["reads"][0]["tables"]
    assert pair["differ"] == [[0, 5], [4]]
    # Of 4 rows and 6 cells, a row and its cell are lost and another cell is wholly wrong.
    assert pair["score"] == pytest.approx(0.7)


def test_missing_and_extra_tables_score_nothing():
    one, none = (Document(regions=(Region("a", cell=c),)) for c in (TableCell(0, 0, 0), None))
    for truth, output, place in ((one, none, 0), (none, one, None)):
        [pair] = exhibits_structure.of_read(evalkit.score(truth, output))["tables"]
        assert (pair["truth"], pair["score"]) == (place, 0)


def test_formulae_are_right_however_they_are_spelt():
    truth = Document(formulae=(r"x^{2}", r"\frac{a}{b+c}", r"p=1\\q=2"))
    output = Document(formulae=(r"\frac{a}{b-c}", "x^2", "p=1", "q=2"))
    pairs = exhibits_structure.of_read(evalkit.score(truth, output))["formulae"]
    assert [pair["right"] for pair in pairs] == [True, False, True, True]
    assert pairs[1]["output"]["latex"] == r"\frac{a}{b-c}"


def test_any_formula_gives_known_elements_or_its_text():
    pieces = [*"{}^_x1&[]", "\\\\", r"\frac", r"\sqrt", r"\left(", r"\text{<b>}", r"\href{a}{b}"]
    draw = random.Random(0)
    formulae = ["".join(draw.choices(pieces, k=draw.randint(1, 9))) for _ in range(300)]
    found = exhibits_structure.of_truth(Document(formulae=(*formulae, "{" * 900, r"\nosuch")))
    assert [each["tree"] for each in found["formulae"][-2:]] == [None, None]
    assert '"href"' not in json.dumps([each["tree"] for each in found["formulae"]])


def test_fields_are_expected_against_found(tmp_path):
    truth = json.dumps({"total": "9.00", "date": "1 May", "shop": "Tar"})
    output = json.dumps({"Total": "9.00", "date": "7 May", "till": "3"})
    data = shown(scored(tmp_path, truth, output, ".json", key_fields=True))
    assert data["reads"][0]["fields"] == [
        ["total", ["9.00"], ["9.00"], "right"],
        ["date", ["1 May"], ["7 May"], "wrong"],
        ["shop", ["Tar"], [], "missed"],
        ["till", [], ["3"], "extra"],
    ]


@pytest.mark.parametrize("kind", ["", "text"])
@pytest.mark.parametrize("texts", [("a", "a"), ("a b", "a"), ("a b", "a b")])
def test_the_fates_of_boxes_are_those_that_were_counted(kind, texts):
    draw = random.Random(1)

    def page(text, ignored):
        corners = [(draw.randrange(0, 90, 9), draw.randrange(0, 60, 12)) for _ in range(25)]
        boxes = (((x, y), (x + 30, y), (x + 30, y + 10), (x, y + 10)) for x, y in corners)
        shapes = (Shape(box, text, kind, ignored=draw.random() < ignored) for box in boxes)
        return Document(shapes=tuple(shapes))

    measure, layer, names = (
        (LayoutMeasure(), "regions", ("regions", "output_regions", "regions_found"))
        if kind
        else (DetectionMeasure(), "detections", ("boxes", "output_boxes", "boxes_found"))
    )
    for _ in range(20):
        pair = evalkit.score(page(texts[0], 0.15), page(texts[1], 0))
        wanted, given, found = map(measure.count(pair).get, names)
        fates = Counter(box[0] for box in exhibits_boxes.of_read(pair, names)["boxes"][layer])
        assert fates == Counter(matched=found, missed=wanted - found, false=given - found)


def test_a_line_finds_the_true_words_that_fill_it():
    def shape(text, left, right):
        return Shape(((left, 0), (right, 0), (right, 10), (left, 10)), text)

    truth = Document(shapes=(shape("a", 0, 20), shape("b", 22, 40), shape("c", 90, 99)))
    output = Document(shapes=(shape("a b", 0, 40), shape("d e", 200, 240)))
    boxes = exhibits_boxes.of_read(evalkit.score(truth, output), ["output_boxes"])["boxes"][
        "detections"
    ]
    assert [box[0:3:2] for box in boxes] == [
        *(["missed", 90], ["false", 200], ["matched", 0], ["matched", 22])
    ]


def alto(comment="", words=1):
    strings = '<String CONTENT="tide" HPOS="1" VPOS="1" WIDTH="9" HEIGHT="9"/>\n' * words
    block = f"<TextBlock><TextLine>{strings}</TextLine></TextBlock>"
    return f"<alto><!-- {comment} --><Layout><Page>{block}</Page></Layout></alto>"


def test_a_raw_answer_lacks_only_folders_and_secrets(tmp_path):
    given = alto(r'"/home/ann/my scans/1.tif" C:\Users\ann\2.tif api_key=abc123')
    data = shown(scored(tmp_path, alto(), given, ".xml"))
    assert raw_text(data) == alto('"1.tif" 2.tif api_key=[hidden]')


def test_altos_own_file_name_loses_its_folders(tmp_path):
    given = alto().replace("<Layout>", "<fileName>/home/ann/my scans/1.tif</fileName><Layout>")
    assert raw_text(shown(scored(tmp_path, alto(), given, ".xml"))) == given.replace(
        "/home/ann/my scans/", ""
    )


def test_a_raw_answer_in_utf_16_is_legible(tmp_path):
    (tmp_path / "truth.txt").write_text("tide")
    (tmp_path / "read.xml").write_text(alto("marée"), "utf-16")
    run = as_run(evalkit.score_files(tmp_path / "truth.txt", tmp_path / "read.xml"))
    assert raw_text(shown(run)) == alto("marée")


def test_raw_answers_are_cut_and_have_only_so_much_room(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "RAW_BYTES", 100)
    run = scored(tmp_path, alto(), given := alto(words=400), ".xml", copies=2)
    first, second = (exhibits(run, name) for name in run.samples)
    assert (raw_text(first), first["raw"][0]["cut"]) == (given[:20_000], [20_000, len(given)])
    assert ("raw" in second, second["left_out"]) == (False, "raw")
    assert raw_text(exhibits(run, list(run.samples)[1], whole=True)) == given[:20_000]


def test_a_browser_sets_them_and_users_text_stays_text(chromium, tmp_path):
    text = MARKUP.replace("<", "&lt;")
    truth = table(HEAD, ROWS, LAST.format(4)) + "\n\n$$\\frac{a}{b}$$\n"
    output = table(HEAD, ROWS, LAST.format(text)) + "\n\n$$\\frac{a}{\\text{<b>}}$$\n"
    data = shown(scored(tmp_path, truth, output))
    data["reads"][0] |= {"fields": [[MARKUP, [MARKUP], [], "missed"]], "on_image": True}
    data["reads"][0] |= {"boxes": {"regions": [["missed", MARKUP, 1, 2, 3, 4]]}, "page": [10, 10]}
    page = chromium.new_page()
    page.add_script_tag(content=(files("evalkit.report") / "page_files/exhibits.js").read_text())
    page.evaluate("data => document.body.append(Exhibits.ofEngine(data, 0))", data)
    assert page.locator("td.differs").all_inner_texts() == ["4", MARKUP]
    tar, nine, seven = (
        page.get_by_text(t, exact=True).first.bounding_box() for t in ("Tar", "9", "7")
    )
    assert tar["height"] >= 2 * nine["height"]
    assert nine["x"] == seven["x"]
    above, below = (part.bounding_box() for part in page.locator("mfrac >> nth=0 >> mi").all())
    assert above["y"] + above["height"] <= below["y"]
    page.get_by_text("Raw answer").click()
    assert page.locator("pre:not(:empty)").text_content() == output
    assert page.locator("img, b").count() == 0
    [box] = page.evaluate("data => Exhibits.boxes(data, 0, [100, 50])", data)
    assert (box["fate"], box["points"]) == ("missed", [[10, 10], [30, 10], [30, 20], [10, 20]])


def test_the_explorer_shows_them_from_one_file(chromium, tmp_path):
    output = table(HEAD, LAST.format(5))
    run = scored(tmp_path, table(HEAD, LAST.format(4)), output, out=tmp_path / "out")
    assert not (run.folder / "index_files").exists()
    page = chromium.new_page(offline=True)
    page.goto((run.folder / "index.html").as_uri() + "#view=samples")
    page.locator(".exhibit-raw summary").click()
    assert page.locator(".exhibit-raw pre:not(:empty)").text_content() == output
    assert page.locator("td.differs").all_inner_texts() == ["4", "5"]

"""The results of Azure, PaddleOCR, docTR, Docling and Mistral; ICDAR boxes; TEI."""

import json
import random
import zipfile
from copy import deepcopy

import pytest

from evalkit.errors import EvalkitError
from evalkit.formats import icdar
from evalkit.formats.documents import is_box_table, parse_document, read_document
from evalkit.records import TableCell, Word
from tests.helpers import data

LOW, TIDE, LINE = (10, 20, 50, 40), (60, 20, 110, 40), (10, 20, 110, 40)


def read(source, name="a.json", **options):
    text = source if isinstance(source, str) else json.dumps(source)
    return parse_document(text.encode(), name, **options)


def corners(box):
    left, top, right, bottom = box
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def flat(box, unit=1):
    return [number / unit for corner in corners(box) for number in corner]


def intelligence(unit="pixel", per_unit=1):
    def part(text, offset, box=LINE, **more):
        span = {"offset": offset, "length": len(text)}
        place = {"polygon": flat(box, per_unit)}
        regions = [place | {"pageNumber": 1}]
        return {"content": text, "span": span, "spans": [span], "boundingRegions": regions} | (
            place | more
        )

    words = [part("low", 0, LOW, confidence=0.9), part("tide", 4, TIDE, confidence=0.8)]
    words += [part("Hull", 9), part("5", 14)]
    lines = [part("Hull 5", 9), part("low tide", 0)]
    cells = [
        part("Hull", 9, rowIndex=0, columnIndex=0, rowSpan=2),
        part("5", 14, rowIndex=0, columnIndex=1),
        part("", 15, rowIndex=1, columnIndex=1),
    ]
    page = {"pageNumber": 1, "width": 600 / per_unit, "height": 300 / per_unit, "unit": unit}
    result = {
        "modelId": "prebuilt-layout",
        "content": "low tide\nHull\n5\n:unselected:",
        "pages": [page | {"words": words, "lines": lines}],
        "paragraphs": [part("low tide", 0, role="title"), part("Hull", 9), part("5", 14)],
        "tables": [{"cells": cells}],
    }
    return {"status": "succeeded", "analyzeResult": result}


def azure_line(key, shape):
    words = [("low", LOW, 0.9), ("tide", TIDE, 0.8)]
    words = [{"text": text, key: shape(box), "confidence": sure} for text, box, sure in words]
    return {"text": "low tide", key: shape(LINE), "words": words}


def relative(box):
    return [[box[0] / 200, box[1] / 100], [box[2] / 200, box[3] / 100]]


def docling_text(text, top, label="text", **more):
    box = {"l": 10, "t": 100 - top, "r": 110, "b": 80 - top, "coord_origin": "BOTTOMLEFT"}
    place = {"page_no": 1, "bbox": box, "charspan": [0, len(text)]}
    return {"label": label, "text": text, "orig": text, "prov": [place]} | more


def docling_cell(text, column):
    rows = {"start_row_offset_idx": 0, "end_row_offset_idx": 1}
    return rows | {"text": text, "start_col_offset_idx": column, "end_col_offset_idx": column + 1}


def refs(*paths):
    return [{"$ref": f"#/{path}"} for path in paths]


READ = {
    "status": "succeeded",
    "analyzeResult": {"readResults": [{"page": 1, "lines": [azure_line("boundingBox", flat)]}]},
}
POINTS = azure_line("boundingPolygon", lambda box: [{"x": x, "y": y} for x, y in corners(box)])
ANALYSIS = {
    "metadata": {"width": 200, "height": 100},
    "readResult": {"blocks": [{"lines": [POINTS]}]},
}
PADDLE = {
    "dt_polys": [corners(LOW), corners(LINE)],
    "rec_texts": ["low tide"],
    "rec_scores": [0.9],
    "rec_polys": [corners(LINE)],
}
PADDLE_2 = [[[corners(LINE), ("low tide", 0.9)]]]
DOCTR_WORDS = [
    {"value": "low", "confidence": 0.9, "geometry": relative(LOW)},
    {"value": "tide", "confidence": 0.8, "geometry": relative(TIDE)},
]
DOCTR_BLOCK = {"geometry": relative(LINE), "lines": [{"words": DOCTR_WORDS}]}
DOCTR = {"pages": [{"page_idx": 0, "dimensions": [100, 200], "blocks": [DOCTR_BLOCK]}]}
DOCLING = {
    "schema_name": "DoclingDocument",
    "body": {"children": refs("texts/1", "groups/0", "tables/0")},
    "groups": [{"label": "list", "children": refs("texts/2", "texts/3")}],
    "texts": [
        docling_text("Fees", 80, "caption"),
        docling_text("low tide", 20, "page_header", content_layer="furniture"),
        docling_text("ebb", 30, "list_item", marker="1."),
        docling_text("flow", 40, "list_item", marker="·"),
    ],
    "tables": [
        docling_text("", 50, "table", children=refs("texts/0"), captions=refs("texts/0"))
        | {"data": {"table_cells": [docling_cell("5", 1), docling_cell("Hull", 0)]}}
    ],
    "pages": {"1": {"size": {"width": 200, "height": 100}}},
}
RATED = [{"text": "# low", "confidence": 0.9}, {"text": " tide", "confidence": 0.8}]
HTML_TABLE = '<table><tr><td rowspan="2">Hull</td><td>5</td></tr><tr><td>6</td></tr></table>'
MISTRAL = {
    "pages": [
        {
            "index": 0,
            "markdown": "# low tide\n\n![img-0.jpeg](img-0.jpeg)",
            "header": None,
            "confidence_scores": {"word_confidence_scores": RATED},
        },
        {
            "index": 1,
            "markdown": "[tbl-0.html](tbl-0.html)",
            "tables": [{"id": "tbl-0.html", "content": HTML_TABLE}],
            "footer": "2",
        },
    ],
    "usage_info": {"pages_processed": 2},
}
BOXES = (
    "10,20,110,20,110,40,10,40,low, tide\n10,50,60,50,60,70,10,70,###\n9,80,60,80,60,99,9,99,0.50\n"
)
TEI = (
    "<TEI><teiHeader><title>Tides</title></teiHeader><text><body><pb/><head>Low\n  tide</head>"
    "<p>The <choice><corr>quay</corr><sic>key</sic></choice> was <hi>d</hi>ry<lb/>at noon"
    '<note resp="#ed">So in all copies.</note></p><pb/><p>Ebb</p></body></text></TEI>'
)
RESULTS = [intelligence(), READ, ANALYSIS, PADDLE, PADDLE_2, DOCTR, DOCLING, MISTRAL]


@pytest.mark.parametrize(
    "source", [intelligence(), intelligence("inch", 300), READ, ANALYSIS, DOCTR, DOCTR["pages"][0]]
)
def test_words_have_their_boxes_and_confidences(source):
    assert read(source).words[:2] == (Word("low", LOW, 0.9), Word("tide", TIDE, 0.8))


@pytest.mark.parametrize("source", RESULTS)
@pytest.mark.parametrize("name", ["a.txt", "a.md", "output"])
def test_neither_suffix_nor_printing_nor_encoding_matters(source, name):
    expected = read(source)
    assert read(source, name) == read(repr(source), name) == expected
    saved = json.dumps(source, indent=1).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        assert parse_document(saved.encode(encoding), name) == expected


def test_azure_is_read_in_the_order_of_its_text_with_each_cell_once():
    found = read(intelligence())
    assert found.text == "low tide\nHull\n5\n"
    assert found.regions[0][:3] == ("low tide", LINE, "title")
    cells = {TableCell(0, 0, 0, 2): "Hull", TableCell(0, 0, 1): "5", TableCell(0, 1, 1): ""}
    assert found.tables == [cells]
    assert read(intelligence()["analyzeResult"]) == found
    assert read({"analyzeResult": {"content": "low :selected: tide"}}).text == "low tide\n"
    twice = read([intelligence(), intelligence()])
    assert (len(twice.tables), twice.regions[-1].page) == (2, 2)


@pytest.mark.parametrize(
    "source",
    [
        PADDLE,
        {"res": PADDLE},
        {"errorCode": 0, "result": {"ocrResults": [{"prunedResult": PADDLE}]}},
        PADDLE_2,
        PADDLE_2[0],
        [None, *PADDLE_2],
        repr([(corners(LINE), "low tide", 0.9)]),
    ],
)
def test_paddle(source):
    found = read(source)
    assert (found.text, found.confidence_level) == ("low tide\n", "line")
    assert found.words[1] == Word("tide", LINE, 0.9)


def test_paddle_words_lines_and_blank_pages():
    worded = PADDLE | {"text_word": [["low", " ", "tide"]], "text_word_boxes": [[LOW, LOW, TIDE]]}
    assert [word.box for word in read(worded).words] == [LOW, TIDE]
    assert read(f"{PADDLE_2[0][0]}\n" * 2, "a.txt").text == "low tide\n" * 2
    assert read([None]).text == read({"rec_texts": [], "dt_polys": []}).text == ""


def test_doctr_tables_are_read_in_their_place():
    cell = {"value": "Hull", "row_start": 0, "row_end": 1, "col_start": 0, "col_end": 0}
    table = {"geometry": relative((0, 0, 50, 10)), "cells": [cell]}
    found = read(DOCTR["pages"][0] | {"tables": [table]})
    assert (found.text, found.tables) == ("Hull\nlow tide\n", [{TableCell(0, 0, 0, 2): "Hull"}])


def test_docling():
    found = read(DOCLING)
    assert found.text == "low tide\n1. ebb\nflow\nHull\n5\nFees\n"
    assert found.regions[0][:3] == ("low tide", LINE, "page_header")
    assert found.tables == [{TableCell(0, 0, 0): "Hull", TableCell(0, 0, 1): "5"}]
    assert read({"status": "success", "document": {"json_content": DOCLING}}) == found


@pytest.mark.parametrize(
    ("version", "text"), [("1.10.0", "1. ebb ing\n"), ("1.11.0", "1. ebbing\n")]
)
def test_docling_joins_the_runs_of_a_list_item_as_its_version_says(version, text):
    item = docling_text("", 20, "list_item", marker="1.", children=refs("groups/0"))
    source = DOCLING | {
        "version": version,
        "body": {"children": refs("texts/0")},
        "groups": [{"label": "inline", "children": refs("texts/1", "texts/2")}],
        "texts": [item, docling_text("ebb", 20), docling_text("ing", 20)],
    }
    assert read(source).text == text


def test_mistral():
    found = read(MISTRAL)
    assert found.text == "low tide\nHull 5\n6\n2\n"
    assert [word.confidence for word in found.words[:3]] == [0.9, 0.8, None]
    assert [region.page for region in found.regions] == [1, 2, 2, 2, 2]
    cells = {TableCell(0, 0, 0, 2): "Hull", TableCell(0, 0, 1): "5", TableCell(0, 1, 1): "6"}
    assert found.tables == [cells]
    sides = ("top_left_x", "top_left_y", "bottom_right_x", "bottom_right_y")
    block = dict(zip(sides, LINE, strict=True), content="# low tide", type="title")
    boxed = read({"pages": [{"markdown": "# low tide", "blocks": [block]}]})
    assert boxed.regions[0][:3] == ("low tide", LINE, "title")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"status": "running", "createdDateTime": "2026"}, "running"),
        (READ | {"status": "notStarted"}, "notStarted"),
        ({"status": "failed", "error": {"code": "InvalidRequest"}}, "InvalidRequest"),
        ({"error": {"code": "429"}}, "429"),
        ({"status": "succeeded", "analyzeResult": {"pages": []}}, "no pages"),
        ({"errorCode": 500, "errorMsg": "busy"}, "busy"),
        (PADDLE | {"rec_scores": [0.9, 0.8]}, "rec_scores"),
        ({"status": "partial_success", "document": {"json_content": DOCLING}}, "partial"),
        (MISTRAL | {"pages": MISTRAL["pages"][:1]}, "1 of its pages"),
    ],
)
def test_unfinished_results_are_refused(source, cause):
    with pytest.raises(EvalkitError, match=rf"a\.json.*{cause}"):
        read(source)


def test_tei_is_read_as_printed():
    found = read(TEI, "a.txt")
    assert found.text == "Low tide\nThe key was dry\nat noon\nEbb\n"
    assert [region.page for region in found.regions] == [1, 1, 2]


@pytest.mark.parametrize(
    ("source", "name", "text"),
    [
        (BOXES, "a.csv", "low, tide\n0.50\n"),
        ("\ufeff\r\n" + BOXES.replace("\n", "\r\n"), "a.txt", "low, tide\n0.50\n"),
        (BOXES.replace("low, tide", '"low, tide"'), "a.csv", "low, tide\n0.50\n"),
        ("10,20,110,20,110,40,10,40,1,200,300", "a.txt", "1,200,300\n"),
        ("10,20,110,20,110,40,10,40,1", "a.txt", "1\n"),
        ("10,20,110,20,110,40,10,40,Latin,low", "a.txt", "low\n"),
        ("10,20,110,20,110,40,10,40,0.9,low", "a.txt", "low\n"),
        ("10, 40, 10, 20, 110, 20, 110, 40\n", "a.txt", ""),
        ("10,20,110,20,110,40,10,40,0.93\n", "a.txt", ""),
        ('10, 20, 110, 40, "a \\"low\\", tide"', "a.txt", 'a "low", tide\n'),
        ('10 20 110 40 "low"\n10 50 110 70 "###"', "a.txt", "low\n"),
        ("10,20,110,40,low\n10,50,110,70,tide", "a.txt", "low\ntide\n"),
        ("10\t20\t110\t20\t110\t40\t10\t40\tlow", "a.txt", "low\n"),
        ("10,20,110,40\n", "res_img_1.txt", ""),
    ],
)
def test_icdar(source, name, text):
    assert read(source, name).text == text


def test_icdar_keeps_polygons_marks_and_scores(tmp_path):
    first, second, _ = icdar.annotations(BOXES)
    assert first == (((10, 20), (110, 20), (110, 40), (10, 40)), "low, tide", "", None, False)
    assert (second.text, second.ignored) == ("", True)
    assert icdar.annotations("10,20,110,40,0.93")[0].confidence == 0.93
    with pytest.raises(EvalkitError, match=r"a\.txt.*line 4"):
        read(BOXES + "10,20,110", "a.txt")
    with pytest.raises(EvalkitError, match=r"a\.txt.*line 1"):
        read("x1,y1,x2,y2,x3,y3,x4,y4,text\n" + BOXES, "a.txt")
    for content, expected in ((BOXES, True), ("image,text\na.png,low\n", False)):
        (tmp_path / "a.csv").write_text(content)
        assert is_box_table(tmp_path / "a.csv") is expected


def test_real_boxes_give_the_counts_of_a_peer():
    expected = json.loads(data("real/icdar15/expected.json").read_text())["per_image"]
    with zipfile.ZipFile(data("real/icdar15/gt_IC15.zip")) as archive:
        for image, counts in expected.items():
            found = parse_document(archive.read(f"gt_{image}.txt"), "a.txt")
            assert len(found.regions) == counts["gtCare"]
            assert bool(found.text) == bool(counts["gtCare"])
    for file in data("real/sroie/box").iterdir():
        texts = [line.split(",", 8)[8] for line in file.read_text().splitlines() if line]
        assert read_document(file).text.split() == " ".join(texts).split()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def is_read_or_refused(source, name):
    try:
        found = read(source, name)
    except EvalkitError as error:
        return name in str(error)
    spelt = not found.words or [word.text for word in found.words] == found.text.split()
    return spelt and all(0 <= (word.confidence or 0) <= 1 for word in found.words)


@pytest.mark.parametrize("source", RESULTS)
def test_any_value_may_be_wrong(source):
    rng, source = random.Random(1), json.loads(json.dumps(source))
    wrong = [None, "", "x", -1, 1e400, float("nan"), 10**30, [], {}, [[]], True, "#/groups/0"]
    for _ in range(200):
        holder, key = rng.choice(list(places(damaged := deepcopy(source))))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(wrong)
        assert is_read_or_refused(damaged, "a.json"), damaged


@pytest.mark.parametrize("source", [BOXES, '10 20 110 40 "low"', TEI, repr(PADDLE_2)])
def test_any_character_may_be_wrong(source):
    rng = random.Random(1)
    for _ in range(200):
        at = rng.randrange(len(source))
        rest = rng.choice([source[at + 1 :], source[at:], ""])
        damaged = source[:at] + rng.choice(["", *" -9.,\n\"'<[\\"]) + rest
        assert is_read_or_refused(damaged, "a.txt"), damaged

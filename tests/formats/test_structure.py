"""Structure is never scored as prose, nor prose as structure."""

import json

import pytest

from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_document

DATA = [
    '{"text": "low tide"}',
    '{"text": "low"}\n{"text": "tide"}\n',
    '{"text": "the "low"\ntide"}',
    '[{"text": "low tide", "box": [1, 2',
    '{"lines": ["low", "ti',
    '["low", "tide"]',
    "[('low', 0.9), ('tide', 0.8)]",
    "(['low', 'tide'], [0.9, 0.8])",
    "[([[np.int32(1), np.int32(2)]], 'low', np.float64(0.9))]",
    "{'res': {'rec_texts': ['low'], 'rec_scores': array([0.9], dtype=float32)}}",
    "[[[1, 2], [9, 2], [9, 8], [1, 8]]]",
    "[2026/01/02 10:00:00] ppocr DEBUG: dt_boxes num : 1",
    "pages=[OCRPageObject(index=0, markdown='low')]",
    '```json\n{"text": "low tide"}\n```',
    "<result><line>low tide</line></result>",
    "<result>\n<line>low</line><line>ti",
    '<line n="1">low</line>\n<line n="2">tide</line>',
    '<?xml version="1.0"?><a>low</a>',
    '<!-- saved --><doc xmlns="urn:x">low',
    "<doctag><text><loc_1>low</text></doctag>",
]
HTML = ["<!DOCTYPE html><html><p>low</p></html>", "<p>low</p>\n", "<div><h1>low</h1></div>"]
PROSE = [
    *("[1]", "{}", "[]", "[1, 2]", "[[1, 0], [0, 1]]", "[sic]", "[None]", "(1, 2)", "{a, b}"),
    *('[1] "Tides"', '["No," he said]', '["Tides", act 2]', '("low", "tide")', "[[erased]]"),
    *('{"a": 1} is an object.', "[Smith, 1790] 'Tides'", "[1, 2] 'Tides'", "x=[1]"),
    *("<unclear>", "<unclear>low</unclear>", "<i>Tides</i>", "<unclear><gap/> tide", "<<low>>"),
    *("<name> <date>", "<stamp>Paid</stamp> in full", "<a@b.test> wrote"),
    *("1790,12,14,9\n1791,15,11,8", "1,2,30,40\n2,3,40,50", "1,2,3,4,5,6,7,8", "1 2 30 40 ships"),
    *("1790,12,14,9,31,7,22,5,salt", "10,20,11,21,12,22,13,23", "1,234,567,890, he said"),
]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "output"])
@pytest.mark.parametrize("source", DATA)
def test_structure_is_refused_by_name_until_it_is_called_text(source, name):
    with pytest.raises(EvalkitError, match=f"^{name} .*--output-format text") as refusal:
        parse_document(source.encode("utf-8-sig"), name)
    assert str(refusal.value).count("--truth-format") == 1
    assert parse_document(source.encode(), name, "text").text == source


@pytest.mark.parametrize("source", HTML)
def test_html_is_markdown_but_not_plain_text(source):
    with pytest.raises(EvalkitError, match=r"a\.txt is HTML.*--output-format text"):
        parse_document(source.encode(), "a.txt")
    assert parse_document(source.encode(), "a.md").text == "low\n"


def test_hocr_named_as_markdown_is_hocr():
    source = b"<div class='ocr_page'><span class='ocr_line' title='bbox 1 2 3 4'>*a*</span></div>"
    assert parse_document(source, "a.md").text == "*a*\n"


@pytest.mark.parametrize("text", PROSE)
def test_prose_stays_prose(text):
    assert parse_document(text.encode(), "a.txt").text == text


def test_a_model_that_answers_in_json_is_refused():
    reply = {"choices": [{"message": {"content": '[{"bbox": [1, 2, 3, 4], "text": "low"}]'}}]}
    with pytest.raises(EvalkitError, match="markdown=false"):
        parse_document(json.dumps(reply).encode(), "a.json")


def test_escriptorium_headings_are_page_breaks():
    rule = "-" * 15
    pages = enumerate(["low\r\n", "", f"{rule} ebb {rule}\r\n"], 1)
    source = "".join(f"{rule} Element {n} (p ({n}).png) {rule}\r\n{text}" for n, text in pages)
    assert parse_document(source.encode(), "a.txt").text == f"low\n\f\f{rule} ebb {rule}\n"

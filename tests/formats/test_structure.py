"""Structure is never scored as prose, nor prose as structure."""

import json

import pytest

from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_document

DATA = [
    "[('low', 0.9), ('tide', 0.8)]",
    "(['low', 'tide'], [0.9, 0.8])",
    "[([[np.int32(1), np.int32(2)]], 'low', np.float64(0.9))]",
    "{'res': {'rec_texts': ['low'], 'rec_scores': array([0.9], dtype=float32)}}",
    "[[[1, 2], [9, 2], [9, 8], [1, 8]]]",
    "[2026/01/02 10:00:00] ppocr DEBUG: dt_boxes num : 1",
    "pages=[OCRPageObject(index=0, markdown='low')]",
    "<result><line>low tide</line></result>",
    "<result>\n<line>low</line><line>ti",
    '<line n="1">low</line>\n<line n="2">tide</line>',
    '<?xml version="1.0"?><a>low</a>',
    '<!-- saved --><doc xmlns="urn:x">low',
]
WRAPPED = [
    '{"text": "low tide"}',
    '{"text": "low"}\n{"text": "tide"}\n',
    '```json\n{"text": "low tide"}\n```',
    "<doctag><text><loc_1>low tide</text></doctag>",
]
BROKEN = {
    '{"text": "the "low"\ntide"}': 'the "low" tide',
    '[{"text": "low tide", "box": [1, 2': "low tide",
    '{"lines": ["low", "ti': '{"lines": ["low", "ti',
    '["low", "tide"]': '["low", "tide"]',
}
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
@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "output"])
def test_html_is_read_whatever_its_name(source, name):
    assert parse_document(source.encode(), name).text == "low\n"


@pytest.mark.parametrize("name", ["a.txt", "a.md", "output"])
@pytest.mark.parametrize("source", WRAPPED)
def test_a_wrapper_is_read_whatever_its_name(source, name):
    assert parse_document(source.encode("utf-8-sig"), name).text.split() == ["low", "tide"]
    assert parse_document(source.encode(), name, "text").text == source


@pytest.mark.parametrize("source", BROKEN)
def test_broken_json_is_scored_as_an_answer_and_refused_as_a_text_file(source):
    assert parse_document(source.encode(), "a.md").text.split() == BROKEN[source].split()
    with pytest.raises(EvalkitError, match="--output-format text"):
        parse_document(source.encode(), "a.txt")


def test_hocr_named_as_markdown_is_hocr():
    source = b"<div class='ocr_page'><span class='ocr_line' title='bbox 1 2 3 4'>*a*</span></div>"
    assert parse_document(source, "a.md").text == "*a*\n"


@pytest.mark.parametrize("text", PROSE)
def test_prose_stays_prose(text):
    assert parse_document(text.encode(), "a.txt").text == text


def test_a_model_that_answers_in_json_is_read():
    reply = {"choices": [{"message": {"content": '[{"bbox": [1, 2, 3, 4], "text": "low"}]'}}]}
    [region] = parse_document(json.dumps(reply).encode(), "a.json").regions
    assert (region.text, region.box) == ("low", (1, 2, 3, 4))


def test_escriptorium_headings_are_page_breaks():
    rule = "-" * 15
    pages = enumerate(["low\r\n", "", f"{rule} ebb {rule}\r\n"], 1)
    source = "".join(f"{rule} Element {n} (p ({n}).png) {rule}\r\n{text}" for n, text in pages)
    assert parse_document(source.encode(), "a.txt").text == f"low\n\f\f{rule} ebb {rule}\n"

"""Text that looks repeated, boxed or missing, and is not."""

import json

import pytest

from evalkit.formats.documents import parse_document
from evalkit.results.verdict import withheld
from tests.findings.test_findings import LINES, PAGE, kinds, run


def region(text, inner=""):
    line = f"<TextLine><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"
    return f"<TextRegion>{line}{inner}</TextRegion>"


@pytest.mark.parametrize(("inner", "more"), [("1790", "1790\n"), ("S", "S\n"), ("So in 1790", "")])
def test_a_nested_region_is_dropped_only_if_it_repeats_lines(inner, more):
    source = f"<PcGts><Page>{region('So in 1790', region(inner))}</Page></PcGts>"
    assert parse_document(source.encode(), "a.xml").text == f"So in 1790\n{more}"


def test_a_table_of_years_is_prose():
    text = "1790,1791,1850,1860,wheat\n1800,1801,1870,1880,rye\n"
    assert parse_document(text.encode(), "a.txt").text == text


@pytest.mark.parametrize("row", ["10 20 110 20 110 40 10 40 low", "10\t20\t110\t40\tlow"])
def test_boxes_with_spaces_or_tabs(row):
    assert parse_document(f"{row}\n{row}".encode(), "a.txt").text == "low\nlow\n"


def test_a_filtered_answer_is_cut_off():
    reply = {"choices": [{"finish_reason": "content_filter", "message": {"content": "low"}}]}
    assert parse_document(json.dumps(reply).encode(), "a.json").truncated


def test_most_engines_suffice_to_doubt_a_blank_truth():
    worse = [line.replace("e", "c", 1) for line in LINES]
    found = run([*LINES, ""], a=[*LINES, PAGE], b=[*LINES, PAGE], c=[*worse, " "])
    assert "empty_truth" in kinds(found)
    assert "empty truth" in withheld(found)


def test_a_preamble_is_not_blamed_on_the_truth():
    said = [f"Here is the transcription of the text in the image:\n{line}" for line in LINES]
    assert "partial_truth" not in kinds(run(LINES, a=said))

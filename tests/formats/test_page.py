"""PAGE's order, joins, cells and levels."""

import random
import re

import pytest
from lxml import etree

from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_document
from evalkit.records import TableCell
from tests.formats.layouts import (
    LINES,
    STALE,
    A,
    B,
    C,
    D,
    cell,
    kinds,
    lines,
    nth,
    page,
    part,
    placed,
    read,
    region,
    relation,
    stale,
)
from tests.helpers import data

SHUFFLED = ("b", 2), ("c", 10), ("a", 1)
PAGE_ORDERS = {
    "custom regions": "".join(region(t, custom=nth(n)) for t, n in SHUFFLED),
    "line index": part(
        "TextRegion", "", "".join(part("TextLine", t, index=n) for t, n in SHUFFLED)
    ),
    "custom words": part(
        "TextRegion",
        inner=part("TextLine", "", "".join(part("Word", t, custom=nth(n)) for t, n in SHUFFLED)),
    ),
    "columns from the right": part(
        "TextRegion",
        "",
        placed("TextLine", (20, 0), (40, 0), (0, 0)),
        textLineOrder="right-to-left",
    ),
    "words downwards": part(
        "TextRegion",
        inner=part("TextLine", "", placed("Word", (0, 20), (0, 0), (0, 40))),
        readingDirection="top-to-bottom",
    ),
    "the region's text": region("cab", "a\nb\nc"),
    "roles": part("TableRegion", "", cell("c", 1, 0) + cell("b", 0, 1) + cell("a", 0, 0)),
    "Transkribus cells": part(
        "TableRegion", "", "".join(part("TableCell", t, row=0, col=n) for t, n in SHUFFLED)
    ),
    "joined paragraphs": relation("join", "x", "y") + region("c", id="y") + region("ab", id="x"),
    "dangling join": relation("join", "x", "gone") + region("abc", id="x"),
    "lines across regions": "<ReadingOrder><OrderedGroup>"
    + "".join(f'<RegionRefIndexed index="{n}" regionRef="{t}"/>' for t, n in SHUFFLED)
    + "</OrderedGroup></ReadingOrder>"
    + part("TextRegion", "", part("TextLine", "a", id="a") + part("TextLine", "c", id="c"))
    + region("b", id="b"),
}


@pytest.mark.parametrize("name", PAGE_ORDERS)
def test_page_order(name):
    found = read(page(PAGE_ORDERS[name]))
    assert (found.text.split(), found.doubts) == (list("abc"), ())


def test_page_cells_keep_their_places():
    assert read(page(PAGE_ORDERS["roles"])).tables == [
        {TableCell(0, 0, 0): "a", TableCell(0, 0, 1): "b", TableCell(0, 1, 0): "c"}
    ]


def test_a_reading_direction_leaves_words_of_the_other_direction_in_order():
    words = zip(("של", "New", "York"), (40, 0, 20), strict=True)
    line = part("TextLine", "", "".join(part("Word", text, at=(x, 0)) for text, x in words))
    source = page(part("TextRegion", "", line, readingDirection="right-to-left"))
    assert lines(source) == ["של New York"]


@pytest.mark.parametrize(
    ("link", "expected"),
    [(("join", "d", "p"), "Aboat"), (("join", "p", "d"), "Aboat"), (("link", "d", "p"), "A boat")],
)
def test_a_drop_capital_goes_with_its_paragraph(link, expected):
    capital = region("A", id="d", type="drop-capital", at=(0, 0))
    found = read(page(relation(*link), region(["boat", "sank"], id="p", at=(9, 0)), capital))
    assert found.text == f"{expected}\nsank\n"
    assert [each.box for each in found.regions] == [(0, 0, 18, 9)]


@pytest.mark.parametrize("between", ["\n", " "])
@pytest.mark.parametrize(
    ("given", "whole", "doubts"),
    [
        (LINES, STALE, ["levels_disagree"]),
        ((C, A, D, B), STALE, ["levels_disagree"]),
        (LINES, ["Nothing like it"], ["levels_disagree"]),
        (LINES, (A, "%%% ### ~~~ ^^^ *** +++ === @@@ !!! ???", C, D), ["levels_disagree"]),
        (LINES, (A, B), ["levels_disagree"]),
        ((A, "", C, ""), LINES, []),
        (("", B, "", ""), (A, stale(B), C, D), ["levels_disagree"]),
        (("", ""), LINES, []),
        (LINES, [each.replace(" ", "") for each in LINES], []),
    ],
    ids=range(9),
)
def test_lines_beat_their_region_which_fills_their_gaps(given, whole, doubts, between):
    source = page(region(given, between.join(whole)))
    assert (read(source).text.split(), kinds(source)) == (" ".join(LINES).split(), doubts)


def test_a_deleted_line_does_not_return_from_its_region():
    source = page(region([A, D], "\n".join(LINES)))
    assert (lines(source), kinds(source)) == ([A, D], ["levels_disagree"])


def test_stale_text_around_nested_regions_counts_once():
    source = page(part("TextRegion", "\n".join([A, *STALE[1:]]), region([B]) + region([C, D])))
    assert (lines(source), kinds(source)) == (list(LINES), ["levels_disagree"])


def test_a_short_line_is_not_doubled_by_its_old_reading():
    assert lines(page(region(["91", A], f"9 xl 1\n{A}"))) == ["91", A]


def test_lines_that_run_down_the_page_keep_their_order():
    inner = part("TextLine", A, at=(0, 0)) + part("TextLine", B, at=(0, 20))
    source = page(part("TextRegion", f"{B}\n{A}", inner))
    assert (lines(source), kinds(source)) == ([A, B], ["levels_disagree"])


def test_composed_accents_are_no_disagreement():
    assert kinds(page(region(["caf\xe9"], "cafe\u0301"))) == []


@pytest.mark.parametrize("level", ["region", "line", "word", "glyph"])
def test_the_level_can_be_chosen(level):
    word = part("Word", "word", "".join(part("Glyph", letter) for letter in "glyph"))
    source = page(part("TextRegion", "region", part("TextLine", "line", word)), region([], "only"))
    assert (lines(source, level=level), kinds(source, level=level)) == ([level, "only"], [])
    assert (lines(source), kinds(source)) == (["line", "only"], ["levels_disagree"])


def test_the_index_can_be_chosen_and_no_other_fills_its_gaps():
    source = page(region([{0: A, 1: stale(A)}, {0: B}]))
    assert lines(source) == lines(source, index=0) == [A, B]
    assert "index 1" in read(source).doubts[0].detail
    assert (kinds(source, index=0), lines(source, index=1)) == ([], [stale(A)])
    assert kinds(page(region([{0: "a b", 1: "ab"}]))) == []
    with pytest.raises(EvalkitError, match="no text of index 2"):
        read(source, index=2)
    with pytest.raises(EvalkitError, match="level"):
        read(source, level="page")


def test_spoiling_the_region_text_of_real_pages_changes_nothing():
    """Their lines are out of order in the files, so the spoilt text must still order them."""
    paths = list(data("real", "ocrd-gt").glob("*/GT-PAGE/*.xml"))
    assert len(paths) == 8
    rng = random.Random(0)
    for path in paths:
        root, expected = etree.parse(path), read_document(path)
        for text in root.iterfind(".//{*}TextRegion/{*}TextEquiv/{*}Unicode"):
            text.text = re.sub(
                r"[^\W\d]", lambda c: "#" if rng.random() < 0.05 else c[0], text.text
            )
        found = read(etree.tostring(root, encoding="unicode"))
        assert (found.text, expected.doubts) == (expected.text, ())
        assert [doubt.kind for doubt in found.doubts] == ["levels_disagree"]

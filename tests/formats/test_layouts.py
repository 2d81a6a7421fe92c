"""What the formats that have a layout share: doubts, styles and safe failure."""

import json
import random
import re

import pytest

from evalkit.errors import EvalkitError
from evalkit.records import Doubt, TypeStyle
from tests.formats.layouts import (
    LINES,
    A,
    C,
    D,
    alto,
    alto_line,
    block,
    cell,
    hocr,
    page,
    part,
    read,
    region,
    relation,
    stale,
)
from tests.formats.test_alto import ALTO_ORDERS
from tests.formats.test_cloud_results import WHOLE
from tests.formats.test_page import PAGE_ORDERS


@pytest.mark.parametrize(
    ("source", "doubts"),
    [
        (page(region(["", ""])), [Doubt("empty_truth")]),
        (page(region([])), [Doubt("empty_truth")]),
        (alto_line('<String CONTENT=""/>'), [Doubt("empty_truth")]),
        (hocr(""), [Doubt("empty_truth")]),
        (page("<ImageRegion/>"), []),
        (alto("<PrintSpace/>"), []),
        (page(region([A, ""])), [Doubt("untranscribed_lines", "1 of 2 lines has no text")]),
        (alto(block("a", "", "")), [Doubt("untranscribed_lines", "2 of 3 lines have no text")]),
        (page(part("TableRegion", "", cell("a", 0, 0) + cell("", 0, 1))), []),
    ],
    ids=range(9),
)
def test_segmented_but_not_transcribed(source, doubts):
    assert list(read(source).doubts) == doubts


TIMES = '<TextStyle fontFamily="Times" fontSize="9" bold="false" italic="false"/>'
STYLED = {
    "page": page(
        part(
            "TextRegion",
            inner=TIMES
            + part(
                "TextLine",
                "low tide",
                part("Word", "low") + part("Word", "tide", '<TextStyle bold="true"/>'),
            ),
        )
    ),
    "transkribus": page(
        part(
            "TextRegion",
            inner=TIMES
            + part("TextLine", "low tide", custom="textStyle {offset:4; length:4;bold:true;}"),
        )
    ),
    "alto": alto_line(
        '<String CONTENT="low"/><String CONTENT="tide" STYLE="bold"/>',
        '<Styles><TextStyle ID="s" FONTSIZE="9.0" FONTTYPE="serif"/></Styles>',
        'STYLEREFS="paragraph s"',
    ),
    "hocr": hocr(
        " ".join(
            f"<span class='ocrx_word' title='x_font Times_New_Roman; x_fsize 9'>{text}</span>"
            for text in ("low", "<strong>tide</strong>")
        )
    ),
    "finereader": '<document xmlns="x"><page><block><line><formatting ff="Times" fs="9.">low '
    '</formatting><formatting ff="Times" fs="9." bold="1">tide</formatting></line></block></page>'
    "</document>",
}


@pytest.mark.parametrize("name", STYLED)
def test_type_styles(name):
    expected = tuple(TypeStyle(bold, False, 9, "serif") for bold in (False, True))
    assert read(STYLED[name]).styles == expected


def test_mutations_give_a_result_or_a_refusal():
    sources = [
        *ALTO_ORDERS.values(),
        *map(page, PAGE_ORDERS.values()),
        *STYLED.values(),
        *map(json.dumps, WHOLE),
        page(region([A, "", {0: C, 1: D}], "\n".join(map(stale, LINES)))),
        page(
            relation("join", "d", "p"),
            relation("join", "p", "d"),
            region("A", id="d"),
            region("b", id="p"),
        ),
    ]
    rng = random.Random(14)
    for source in sources * 60:
        values = list(re.finditer(r'(?<==")[^"]*|(?<=>)[^<>]+|\d+', source))
        for value in sorted(rng.sample(values, 2), key=lambda found: -found.start()):
            new = rng.choice(
                [rng.choice(values)[0]] * 6 + ["", "-1", "nan", "1e999", "\xad", "9" * 30]
            )
            source = source[: value.start()] + new + source[value.end() :]
        try:
            read(source, **rng.choice([{}, {}, {"level": "word"}, {"index": 1}]))
        except EvalkitError as error:
            assert str(error).startswith("a")

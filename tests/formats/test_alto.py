"""ALTO's order, hyphens, units and glyphs."""

import pytest

from evalkit.errors import EvalkitError
from evalkit.formats import alto as alto_format
from evalkit.formats.xml import parse_xml
from tests.formats.layouts import alto, alto_line, block, composed, kinds, lines, linked, order

MARGINS = ("TopMargin", "a"), ("LeftMargin", "b"), ("RightMargin", "d"), ("BottomMargin", "e")
ALTO_ORDERS = {
    "margins": alto("".join(f"<{t}>{block(n)}</{t}>" for t, n in (*MARGINS, ("PrintSpace", "c")))),
    "chain": alto(block("a") + block("d") + linked("b", "C") + linked("c", "D") + block("e")),
    "cycle": alto(linked("a", "B") + linked("c", "A") + linked("b", "C") + block("d", "e")),
    "dangling": alto(linked("a", "gone") + linked("b", "B") + block("c", "d", "e")),
    "into a composed block": alto(
        composed("X", block("b") + block("c", "d", "e")) + linked("a", "X")
    ),
    "out of one": alto(block("c", "d", "e") + composed("X", block("a") + block("b"), 'IDNEXT="C"')),
    "between two": alto(
        composed("X", linked("a", "B") + linked("c", "D"))
        + composed("Y", linked("b", "C") + block("d", "e"))
    ),
    "by a picture": alto(
        block("b", "c", "d", "e") + linked("a", "P") + '<Illustration ID="P" IDNEXT="B"/>'
    ),
    "lines across blocks": alto(block("d", "a") + block("b", "c", "e"), order("a b c gone d a e")),
    "by words": alto(block("b", "d") + block("a", "c", "e"), order("a1 b1 c1 d1 e1")),
    "mixed": alto(composed("X", block("b") + block("c")) + block("a", "d", "e"), order("a X d")),
    "the first of two": alto(block("b", "a") + block("c", "d", "e"), order("B C a b")),
    "over IDNEXT": alto(linked("b", "A") + block("a") + block("c", "d", "e"), order("A B")),
}


@pytest.mark.parametrize("name", ALTO_ORDERS)
def test_alto_order(name):
    assert lines(ALTO_ORDERS[name]) == list("abcde")


@pytest.mark.parametrize(
    ("strings", "expected"),
    [
        ('<String CONTENT="fer" SUBS_TYPE="HypPart1" SUBS_CONTENT="ferry"/>', "fer-"),
        ('<String CONTENT="fer⸗" SUBS_TYPE="HypPart1"/><HYP CONTENT="-"/>', "fer⸗"),
        ('<String CONTENT="fer\xad"/>', "fer-"),
        ('<String CONTENT="St." SUBS_TYPE="Abbreviation" SUBS_CONTENT="Saint"/>', "St."),
    ],
)
def test_alto_words_are_as_printed(strings, expected):
    assert lines(alto_line(strings)) == [expected]


@pytest.mark.parametrize(("unit", "inch"), [("mm10", 254), ("inch1200", 1200)])
def test_alto_lengths_reach_the_pixels(unit, inch):
    head = f"<Description><MeasurementUnit>{unit}</MeasurementUnit></Description>"
    square = block("a", more=f'HPOS="{inch}" VPOS="{inch}" WIDTH="{inch}" HEIGHT="{inch}"')
    sized, bare = (
        alto_format.parse(parse_xml(alto(square, head, size).encode(), "a"))
        for size in (f'WIDTH="{4 * inch}" HEIGHT="{3 * inch}"', "")
    )
    for document in (sized.document((1200, 900)), bare.document((1200, 900), 300)):
        assert document.regions[0].box == (300, 300, 600, 600)
    assert bare.document((1200, 900)).regions[0].box is None
    with pytest.raises(EvalkitError, match="--dpi"):
        bare.scaled(bare.blocks[0].box, (1200, 900))


def test_alto_glyphs_can_be_chosen():
    source = alto_line('<String CONTENT="at"><Glyph CONTENT="a"/><Glyph CONTENT="l"/></String>')
    assert (lines(source), kinds(source)) == (["at"], ["levels_disagree"])
    assert (lines(source, level="glyph"), kinds(source, level="glyph")) == (["al"], [])

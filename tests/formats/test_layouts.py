"""Order, levels, joins, units and styles of the formats that have a layout."""

import json
import random
import re

import pytest
from lxml import etree

from evalkit.errors import EvalkitError
from evalkit.formats import alto as alto_format
from evalkit.formats.documents import original_of, parse_original, read_document
from evalkit.formats.xml import parse_xml
from evalkit.records import Doubt, TableCell, TypeStyle
from tests.helpers import data

A, B, C, D = LINES = (
    "The ferry left at dawn with nine barrels",
    "of pitch, a goat and two quarrelling monks.",
    "By noon the wind had backed into the north",
    "so everyone, even the goat, wished to go home.",
)


def read(source, **options):
    source = source if isinstance(source, str) else json.dumps(source)
    found = parse_original(
        original_of(source.encode(), "a.json" if source[0] in "[{" else "a"), **options
    )
    assert [word.text for word in found.words] == found.text.split()
    assert len(found.styles) in (0, len(found.words))
    return found


def lines(source, **options):
    return read(source, **options).text.splitlines()


def kinds(source, **options):
    return [doubt.kind for doubt in read(source, **options).doubts]


def part(tag, text="", inner="", at=None, **attributes):
    """An element of PAGE. `text` may give a reading for each index."""
    readings = text.items() if isinstance(text, dict) else [(None, text)] * bool(text)
    for index, each in readings:
        numbered = "" if index is None else f' index="{index}"'
        inner += f"<TextEquiv{numbered}><Unicode>{each}</Unicode></TextEquiv>"
    coords = f'<Coords points="{at[0]},{at[1]} {at[0] + 9},{at[1] + 9}"/>' if at else ""
    given = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{given}>{coords}{inner}</{tag}>"


def region(texts, whole="", **attributes):
    return part("TextRegion", whole, "".join(part("TextLine", t) for t in texts), **attributes)


def page(*body):
    return f"<PcGts><Page>{''.join(body)}</Page></PcGts>"


def stale(text):
    return f"#{text[1:-2]}#{text[-1]}"


STALE = [stale(line) for line in LINES]


def relation(kind, source, target):
    ends = f'<SourceRegionRef regionRef="{source}"/><TargetRegionRef regionRef="{target}"/>'
    return f'<Relations><Relation type="{kind}">{ends}</Relation></Relations>'


def alto(body, head="", size=""):
    return f"<alto>{head}<Layout><Page {size}>{body}</Page></Layout></alto>"


def block(*names, more=""):
    """An ALTO block of one-word lines. It is named for the first, in capitals."""
    inner = "".join(
        f'<TextLine ID="{n}"><String ID="{n}1" CONTENT="{n}"/></TextLine>' for n in names
    )
    return f'<TextBlock ID="{names[0].upper()}" {more}>{inner}</TextBlock>'


def linked(name, following):
    return block(name, more=f'IDNEXT="{following}"')


def composed(name, inner, more=""):
    return f'<ComposedBlock ID="{name}" {more}>{inner}</ComposedBlock>'


def order(names):
    references = "".join(f'<ElementRef REF="{name}"/>' for name in names.split())
    return f"<ReadingOrder><OrderedGroup>{references}</OrderedGroup></ReadingOrder>"


def alto_line(strings, head="", more=""):
    return alto(f"<TextBlock {more}><TextLine>{strings}</TextLine></TextBlock>", head)


def hocr(*rows):
    body = "".join(f"<span class='ocr_line'>{row}</span>" for row in rows)
    return f"<html><body><div class='ocr_page'>{body}</div></body></html>"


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


def nth(number):
    return f"readingOrder {{index:{number};}}"


def cell(text, row, column):
    role = f'<Roles><TableCellRole rowIndex="{row}" columnIndex="{column}"/></Roles>'
    return part("TextRegion", text, role)


def placed(tag, *places):
    return "".join(part(tag, text, at=at) for text, at in zip("bac", places, strict=True))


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


def test_hocr_soft_hyphens():
    word = "<span class='ocrx_word' title='x_confs 90 80 70 60'>a&shy;b&#173;</span>"
    assert lines(hocr("fer&shy;ry mon&shy; ", "ks-&shy;", word)) == ["ferry mon-", "ks-", "ab-"]
    assert read(hocr(word)).words[0].character_confidences == (0.9, 0.7, 0.6)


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


def textract(pages=(1, 2), **more):
    blocks = [
        each
        for n in pages
        for each in (
            {"BlockType": "PAGE", "Page": n, "Relationships": [{"Type": "CHILD", "Ids": [n]}]},
            {"BlockType": "LINE", "Page": n, "Id": n, "Text": f"p{n}"},
        )
    ]
    return {"DocumentMetadata": {"Pages": 2}, "JobStatus": "SUCCEEDED", "Blocks": blocks} | more


def vision(*pages, **more):
    answers = [
        {"fullTextAnnotation": {"text": f"p{n}"}, "context": {"pageNumber": n}} for n in pages
    ]
    return {"responses": [{"responses": answers} | more]}


WHOLE = [
    textract(),
    [textract([1], NextToken="x"), textract([2])],
    vision(1, 2, totalPages=2),
    [vision(2, totalPages=2), vision(1, totalPages=2)],
]


@pytest.mark.parametrize("source", WHOLE)
def test_whole_cloud_results(source):
    assert lines(source) == ["p1", "p2"]


@pytest.mark.parametrize(
    "source",
    [
        textract([1]),
        textract(JobStatus="PARTIAL_SUCCESS"),
        textract(Warnings=[{"ErrorCode": "INTERNAL_SERVER_ERROR", "Pages": [2]}]),
        textract(Blocks=textract()["Blocks"][:-1]),
        {"JobStatus": "IN_PROGRESS"},
        vision(1, 2, totalPages=3),
        vision(1, 2, total_pages=3),
        vision(1, 3),
        vision(totalPages=3),
    ],
)
def test_incomplete_cloud_results_are_refused(source):
    with pytest.raises(EvalkitError, match=r"a\.json.*incomplete"):
        read(source)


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

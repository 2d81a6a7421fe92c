import json
import random
import subprocess
import sys

import pytest

from evalkit.errors import EvalkitError
from evalkit.formats import markdown
from evalkit.formats.documents import parse_document
from evalkit.records import Word


def equiv(text, attributes=""):
    return f"<TextEquiv {attributes}><Unicode>{text}</Unicode></TextEquiv>"


def region(name, text, inner=""):
    return f'<TextRegion id="{name}">{inner}{equiv(text)}</TextRegion>'


def page(body, year="2019-07-15"):
    space = f"http://schema.primaresearch.org/PAGE/gts/pagecontent/{year}"
    return f'<PcGts xmlns="{space}"><Page imageWidth="90" imageHeight="90">{body}</Page></PcGts>'


def alto(blocks, head=""):
    return f'<alto>{head}<Layout><Page WIDTH="1200" HEIGHT="600">{blocks}</Page></Layout></alto>'


def block(strings, name="b"):
    return f'<TextBlock ID="{name}"><TextLine>{strings}</TextLine></TextBlock>'


def hocr(body):
    return f"<html><head><title/></head><body><div class='ocr_page'>{body}</div></body></html>"


def read(source, name="file", **options):
    source = source if isinstance(source, str) else json.dumps(source)
    found = parse_document(source.encode(), name, **options)
    assert [word.text for word in found.words] == found.text.split()
    return found


def vision_word(text, kind, confidence=0.9):
    symbols = [{"text": letter, "confidence": 0.5} for letter in text]
    if kind:
        symbols[-1]["property"] = {"detectedBreak": {"type": kind}}
    box = {"vertices": [{}, {"x": 9}, {"x": 9, "y": 4}, {"y": 4}]}
    return {"symbols": symbols, "confidence": confidence, "boundingBox": box}


WORDS = [
    vision_word("low", None),
    vision_word(",", "SPACE", 0.7),
    vision_word("ti", "HYPHEN"),
    vision_word("de", "LINE_BREAK"),
]
VISION = {"fullTextAnnotation": {"pages": [{"blocks": [{"paragraphs": [{"words": WORDS}]}]}]}}
TSV = (
    "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n"
    "1\t1\t0\t0\t0\t0\t0\t0\t90\t90\t-1\t\n"
    '5\t1\t1\t1\t1\t1\t1\t2\t3\t4\t96.5\t"low\n'
    "5\t1\t1\t1\t1\t2\t1\t2\t3\t4\t95\t \n"
    "5\t1\t1\t1\t2\t1\t1\t2\t3\t4\t1\tNA\n"
)
FINEREADER = (
    '<document xmlns="http://www.abbyy.com/FineReader_xml/FineReader10-schema-v1.xml"><page>'
    "<block><text><par><line><formatting><wordRecVariants><wordRecVariant><variantText>"
    "<charParams>x</charParams></variantText></wordRecVariant></wordRecVariants>"
    '<charParams l="1" t="2" r="3" b="4" charConfidence="80">u</charParams>'
    '<charParams l="3" t="1" r="6" b="4" charConfidence="40"><charRecVariants>'
    "<charRecVariant>q</charRecVariant></charRecVariants>p</charParams><charParams/>"
    '<charParams charConfidence="-1">a</charParams>'
    "</formatting></line></par></text></block></page></document>"
)
STRUCTURED = {
    "a.page.xml": page(region("a", "low tide")),
    "a.alto": alto(block('<String CONTENT="low" WC="0.5"/>')),
    "a.abbyy.xml": FINEREADER,
    "a.hocr": hocr("<span class='ocr_line' title='bbox 1 2 3 4'>low tide</span>"),
    "a.json": json.dumps(VISION),
}


def test_page_follows_nested_groups_by_number_and_keeps_the_rest():
    order = (
        '<ReadingOrder><OrderedGroup><RegionRefIndexed index="10" regionRef="a"/>'
        '<UnorderedGroupIndexed index="2"><RegionRef regionRef="t"/><RegionRef regionRef="gone"/>'
        "</UnorderedGroupIndexed></OrderedGroup></ReadingOrder>"
    )
    table = f'<TableRegion id="t">{region("c", "port")}{region("d", "fee")}</TableRegion>'
    body = order + region("n", "note") + region("a", "body") + table
    assert read(page(body)).text == "port\nfee\nbody\nnote\n"


@pytest.mark.parametrize(
    ("outer", "expected"),
    [("low tide", "low\ntide\n"), ("", "low\ntide\n"), ("at low tide", "at low tide\n")],
)
def test_page_counts_nested_text_once(outer, expected):
    inner = region("b", "low") + region("c", "tide")
    assert read(page(region("a", outer, inner))).text == expected


def test_page_takes_spacing_from_the_line_and_detail_from_its_words():
    points = '<Coords><Point x="1" y="2"/><Point x="5" y="8"/></Coords>'
    sure, unsure = "conf='0.9'", "conf='0.4'"
    words = f"<Word>{points}{equiv('low', sure)}</Word><Word>{equiv(',', unsure)}</Word>"
    found = read(page(region("a", "", f"<TextLine>{words}{equiv('low,')}</TextLine>"), "2010"))
    assert found.words == (Word("low,", (1, 2, 5, 8), 0.4),)
    assert found.confidence_level == "word"


def test_page_takes_the_lowest_index_and_owns_up_to_line_confidence():
    line = equiv("bouy", "index='10'") + equiv("a buoy", "index='9' conf='0.8'")
    found = read(page(region("a", "", f"<TextLine>{line}</TextLine>")))
    assert (found.text, found.confidence_level) == ("a buoy\n", "line")


def test_alto_keeps_printed_hyphens_and_inverts_character_confidence():
    string = '<String CONTENT="har" SUBS_CONTENT="harbour" WC="0.8" CC="0 9 0"/>'
    found = read(alto(block(f'{string}<HYP CONTENT="\xad"/>')))
    assert found.words == (Word("har-", None, 0.8, (1, 0, 1, 0.8)),)
    assert found.confidence_level == "character"


def test_alto_reading_order_and_units():
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="b"/></OrderedGroup></ReadingOrder>'
    low = '<String CONTENT="low" HPOS="120" VPOS="60" WIDTH="120" HEIGHT="60.0"/>'
    found = read(alto(block('<String CONTENT="tide"/>', "a") + block(low), order), size=(300, 150))
    assert found.text == "low\ntide\n"
    assert found.words[0].box == (30, 15, 60, 30)


def test_finereader_leaves_out_rejected_variants():
    assert read(FINEREADER).words == (Word("up", (1, 1, 6, 4), 0.4, (0.8, 0.4)), Word("a"))


def test_hocr_words_characters_and_loose_text():
    letters = "".join(
        f"\n <span class='ocrx_cinfo' title='x_conf {value}'>{letter}</span>"
        for letter, value in (("u", 90), ("p", 80))
    )
    found = read(
        hocr(
            "<span class='ocr_caption'>Fig.&nbsp;2\n<b>caf</b>é</span><span class='ocr_line'>"
            f"<span class='ocrx_word' title='bbox 1 2 3 4; x_wconf 1'>{letters}</span>"
            "<span class='ocrx_word' title='x_wconf 95'><em>on</em></span></span>"
        )
    )
    assert found.text == "Fig. 2 café\nup on\n"
    assert found.words[3] == Word("up", (1, 2, 3, 4), 0.01, (0.9, 0.8))
    assert found.confidence_level == "word"


def test_tsv_has_no_quoting():
    assert read(TSV).text == '"low\nNA\n'
    assert [word.confidence for word in read(TSV).words] == [0.965, 0.01]


@pytest.mark.parametrize(
    "shape",
    [
        VISION,
        [VISION],
        {"responses": [VISION, {}]},
        {"responses": [{"inputConfig": {}, "responses": [VISION]}]},
        json.dumps(VISION)
        .replace("fullTextAnnotation", "full_text_annotation")
        .replace('"type": "SPACE"', '"type_": 1')
        .replace('"type": "HYPHEN"', '"type_": 4'),
    ],
)
def test_vision_shapes(shape):
    found = read(shape)
    assert found.text == "low, ti-\nde\n"
    assert found.words[0] == Word("low,", (0, 0, 9, 4), 0.7, (0.5,) * 4)


def test_textract_follows_layout():
    def line(name, text):
        children = [{"Type": "CHILD", "Ids": [f"{name}w"]}]
        box = {"BoundingBox": {"Left": 0.1, "Top": 0.2, "Width": 0.1, "Height": 0.1}}
        word = {"BlockType": "WORD", "Id": f"{name}w", "Confidence": 50, "Geometry": box}
        whole = {"BlockType": "LINE", "Id": name, "Relationships": children, "Confidence": 99}
        return [whole | {"Text": text}, word | {"Text": text}]

    layout = {"BlockType": "LAYOUT_TEXT", "Relationships": [{"Type": "CHILD", "Ids": ["b", "a"]}]}
    found = read({"Blocks": [*line("a", "tide"), *line("b", "low"), layout]}, size=(100, 200))
    assert found.words == tuple(Word(text, (10, 40, 20, 60), 0.5) for text in ("low", "tide"))


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("# Tides\n\n**high** water\n", "Tides\nhigh water"),
        ("Low: *-1.5* m, 2 * 3, a_b_c", "Low: -1.5 m, 2 * 3, a_b_c"),
        ("3. ebb\n7) flow\n\n- slack", "3. ebb\n7) flow\nslack"),
        ("| port | fee |\n|---|--:|\n| Hull | 5 |", "port fee\nHull 5"),
        ("<table><tr><td>a</td><td>b &amp; c</td></tr></table>", "a b & c"),
        ("```markdown\n# Tides\n```", "Tides"),
        ("```\n*as typed*\n```", "*as typed*"),
        ("![a boat](b.png)[quay](http://x.test) m<sup>2</sup><br><name>", "quay m2\n<name>"),
        ("[1]: Smith\n\n     *indented*", "[1]: Smith\nindented"),
        ("| port | fee |\n|-|-|\n| Hull | 5 | paid | late |", "port fee\nHull 5 paid late"),
        ("port | fee\n-|-\nHull | 5 | paid", "port fee\nHull 5 paid"),
        ("---\nlanguage: en\ntags:\n  - sea\n---\nTides", "Tides"),
        ("---\nNote: low\n---\nTides", "Note: low\nTides"),
        ("<!DOCTYPE html>\n<html><head><title>a</title></head><p>Tides</p></html>", "Tides"),
    ],
)
def test_markdown(source, shown):
    assert markdown.parse(source).text.removesuffix("\n") == shown


@pytest.mark.parametrize("text", ["<b> is bold", "{ a set }", "{}", "# 5 *", "[1] note"])
def test_plain_text_that_only_looks_structured(text):
    assert parse_document(text.encode(), "a.txt").text == text


@pytest.mark.parametrize("name", STRUCTURED)
def test_a_file_cut_anywhere_is_refused_by_name(name):
    data = STRUCTURED[name].encode()
    for end in range(len(data) - len("</body></html>") - 3):
        with pytest.raises(EvalkitError, match=name):
            parse_document(data[:end], name)
    with pytest.raises(EvalkitError, match=r"b\.txt"):
        parse_document(data[: len(data) * 2 // 3], "b.txt")


@pytest.mark.parametrize("name", [*STRUCTURED, "a.tsv"])
def test_damage_is_refused_or_leaves_words_true(name):
    source, rng = STRUCTURED.get(name, TSV), random.Random(1)
    for _ in range(400):
        at = rng.randrange(len(source))
        damaged = source[:at] + rng.choice(["", " ", "-", "9", ".", "x"]) + source[at + 1 :]
        try:
            found = read(damaged, name)
        except EvalkitError as error:
            assert name in str(error)
        else:
            assert all(0 <= (word.confidence or 0) <= 1 for word in found.words)


@pytest.mark.parametrize("name", STRUCTURED)
def test_byte_order_marks_change_nothing(name):
    expected = read(STRUCTURED[name], name)
    assert parse_document(STRUCTURED[name].encode("utf-8-sig"), name) == expected
    assert parse_document(STRUCTURED[name].encode("utf-16"), name, encoding="utf-16") == expected


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("<TEI><p>tide</p></TEI>", "a.xml"),
        ("<html><body>tide</body></html>", "a.hocr"),
        ('{"port": "Hull"}', "a.json"),
        ('{"responses": [{"error": {"code": 3}}]}', "a.json"),
        ('{"Blocks": [], "NextToken": "x"}', "a.json"),
        ("%PDF-1.7", "a.pdf"),
        ("[" * 100_000, "a.json"),
        (page("<TextRegion>" * 5000 + "</TextRegion>" * 5000), "a.xml"),
        (hocr("<span>" * 5000 + "tide" + "</span>" * 5000), "a.hocr"),
    ],
    ids=range(9),
)
def test_what_is_not_ocr_is_refused(source, name):
    with pytest.raises(EvalkitError, match=name):
        read(source, name)


def test_entities_are_not_loaded(tmp_path):
    (tmp_path / "other").write_text("private")
    doctype = f'<!DOCTYPE PcGts [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    with pytest.raises(EvalkitError, match="entity"):
        read(doctype + page(region("a", "&e;")), "a.xml")
    assert "private" not in read(doctype + hocr("&e;"), "a.hocr").text


def test_plain_text_needs_no_heavy_import(tmp_path):
    (tmp_path / "a.txt").write_text("tide")
    code = (
        "import sys; from evalkit.corpus.outputs import pair_outputs;"
        "pair_outputs(sys.argv[1], [sys.argv[1]]);"
        "sys.exit(sorted({'lxml', 'PIL', 'markdown_it', 'numpy'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "a.txt"]).returncode == 0


def test_an_alto_hyphen_given_twice_is_printed_once():
    line = '<TextLine><String CONTENT="har-"/><HYP CONTENT="-"/></TextLine>'
    source = f"<alto><Layout><Page><TextBlock>{line}</TextBlock></Page></Layout></alto>"
    assert parse_document(source.encode(), "a.xml").text == "har-\n"


def test_decimal_commas_and_capital_html():
    line = '<TextLine><String CONTENT="low" WC="0,9"/></TextLine>'
    source = f"<alto><Layout><TextBlock>{line}</TextBlock></Layout></alto>"
    assert parse_document(source.encode(), "a.xml").words[0].confidence == 0.9
    assert parse_document(b"<P CLASS='ocr_line'>low</P>", "a.hocr").text == "low\n"

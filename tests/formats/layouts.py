"""Small files in the formats that have a layout, and reading them."""

import json

from evalkit.formats.documents import original_of, parse_original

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


def nth(number):
    return f"readingOrder {{index:{number};}}"


def cell(text, row, column):
    role = f'<Roles><TableCellRole rowIndex="{row}" columnIndex="{column}"/></Roles>'
    return part("TextRegion", text, role)


def placed(tag, *places):
    return "".join(part(tag, text, at=at) for text, at in zip("bac", places, strict=True))

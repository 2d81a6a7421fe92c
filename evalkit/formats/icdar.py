"""Box files of the ICDAR competitions: on each line a box or its corners, and perhaps a text."""

import re
from functools import lru_cache
from itertools import islice

from evalkit.formats.layout import Block, Layout, Polygon, bounds, polygon_through
from evalkit.records import Document, Shape, Word

_DONT_CARE = "###"
_NUMBER = r"-?(?:0|[1-9]\d{,5})(?:\.\d+)?"
_CORNERS = rf"(?:{_NUMBER} *[,;\t] *){{7}}{_NUMBER}|(?:{_NUMBER} +){{7}}{_NUMBER}"
_QUADRILATERAL = re.compile(rf"\s*({_CORNERS})(?:(?: *[,;\t]| +)(.*))?")
_RECTANGLE = re.compile(rf'\s*((?:{_NUMBER}[,; \t]+){{3}}{_NUMBER})(?: *[,;\t]|\s+(?=")|\s*$)(.*)')
_POLYGON = re.compile(
    rf"\s*((?:{_NUMBER} *[,;\t] *{_NUMBER} *[,;\t] *){{3,}}{_NUMBER} *[,;\t] *{_NUMBER})"
    r" *(?:[,;\t](.*))?"
)
_OPENS_PAIR = re.compile(rf" *{_NUMBER} *[,;\t]")
_QUOTED = re.compile(r'"(.*)"')
_SCORED = re.compile(r"(0\.\d+|[01](?:\.0+)?|\d(?:\.\d+)?e-\d+) *(?:,(.*))?")
_SCRIPT = re.compile(
    "(?:Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Symbols|Mixed|None),(.*)"
)
"""The column before the text in the multilingual sets."""
_COMPETITION_NAME = re.compile(r"(?:^|[/\\])(?:gt|res)_[^/\\]*$", re.IGNORECASE)
_TRUTH_NAME = re.compile(r"(?:^|[/\\._])gt[_.][^/\\]*$", re.IGNORECASE)
_CURVED_MARK = "####"
"""It comes before the text in CTW1500 and Total-Text."""
_MIN_PADDED = 4
"""Rows that end in a comma. Fewer may well be a text's own."""
_MIN_FILL = 0.25
"""Of its convex hull, by the outline of a text that bends through half a circle."""
_LONG_WORD = 3
"""Latin letters. The box of so many is wider than it is high."""
_MIN_SIDE = 4
"""Pixels: nothing smaller holds a letter."""


def recognises(source: str, name: str) -> bool:
    """Whether most rows are boxes of text, and not the numbers of a printed table."""
    (pattern, lines), named = _rows(source), _COMPETITION_NAME.search(name)

    def is_box(row: re.Match[str]) -> bool:
        polygon, text = _polygon(row[1]), (row[2] or "").strip()
        if text == _DONT_CARE:
            return True
        if len(polygon) > 4:
            return bool(named or text) and _is_ribbon(polygon)
        if pattern is not _RECTANGLE:
            return _is_oblong(polygon, strictly=not (named or text))
        # Any two rising pairs make a rectangle, so more is asked.
        (left, top), _, (right, bottom), _ = polygon
        fits = right - left > bottom - top or len(text) < _LONG_WORD or not text.isascii()
        worded = len(lines) > 1 and any(map(str.isalpha, text)) and fits
        marked = named or worded or _QUOTED.fullmatch(text) or re.fullmatch(r"0\.\d{2,}", text)
        return bool(marked) and min(right - left, bottom - top) >= _MIN_SIDE

    rows = list(filter(None, lines.values()))
    half = (len(rows) + 1) // 2
    return 2 * len(rows) > len(lines) and len([*islice(filter(is_box, rows), half)]) == half


def annotations(source: str, name: str = "") -> list[Shape]:
    pattern, lines = _rows(source)
    polygons, texts = [], []
    for number, row in lines.items():
        if not row:
            raise ValueError(f"line {number} does not start with the corners of a box")
        # Among curved outlines, the numbers after four corners may still be a text: "1,250".
        if pattern is _POLYGON and not _is_ribbon(_polygon(row[1])):
            row = _QUADRILATERAL.fullmatch(row.string) or row
        polygons.append(_polygon(row[1]))
        text = (row[2] or "").strip()
        texts.append(text.removeprefix(_CURVED_MARK) if pattern is _POLYGON else text)
    # A column is known by all its rows, since one text may well be "0.50" or "Latin,".
    confidences: list[float | None] = [None] * len(texts)
    scored = [] if _TRUTH_NAME.search(name) else _column(_SCORED, texts)
    if any("." in row[1] for row in scored):
        confidences = [min(float(row[1]), 1) for row in scored]
        texts = [(row[2] or "").strip() for row in scored]
    if scripts := _column(_SCRIPT, texts):
        texts = [row[1] for row in scripts]
    if pattern is _RECTANGLE or all(_QUOTED.fullmatch(text) for text in texts if "," in text):
        texts = [_unquoted(text, always=pattern is _RECTANGLE) for text in texts]
    return [
        Shape(polygon, "" if text == _DONT_CARE else text, "", confidence, text == _DONT_CARE)
        for polygon, text, confidence in zip(polygons, texts, confidences, strict=True)
    ]


def parse(source: str, name: str = "") -> Layout | Document:
    if not (found := annotations(source, name)):
        return Document(outlined="words")
    blocks = []
    for polygon, text, _, confidence, dont_care in found:
        box = bounds(*zip(*polygon, strict=True))
        blocks.append(Block([Word(text, box, confidence)], box, "dont_care" if dont_care else ""))
    return Layout(blocks, by_line=any(" " in each.text for each in found), shapes=found)


def _lines(source: str) -> dict[int, str]:
    """By number. A spreadsheet pads every row with commas to the width of the widest."""
    lines = {n: line for n, line in enumerate(source.split("\n"), 1) if line.strip(",; \t")}
    even = len({line.count(",") for line in lines.values()}) == 1
    padded = even and _MIN_PADDED <= sum(line[-1] == "," for line in lines.values()) < len(lines)
    return {n: line.rstrip(",") for n, line in lines.items()} if padded else lines


@lru_cache(maxsize=1)  # A file is parsed just after it is recognised.
def _rows(source: str) -> tuple[re.Pattern[str], dict[int, re.Match[str] | None]]:
    """The pattern that suits the file, and its match of each line."""
    lines = _lines(source)
    rows = {number: _QUADRILATERAL.fullmatch(line) for number, line in lines.items()}
    if 2 * sum(map(bool, rows.values())) < len(lines):
        pattern = _RECTANGLE
    else:
        # A fifth corner would start what was taken for the text.
        longer = (lines[n] for n, row in rows.items() if not row or _OPENS_PAIR.match(row[2] or ""))
        outlines = filter(None, map(_POLYGON.fullmatch, longer))
        if not any(_is_ribbon(_polygon(row[1])) for row in outlines):
            return _QUADRILATERAL, rows
        pattern = _POLYGON
    return pattern, {number: pattern.fullmatch(line) for number, line in lines.items()}


def _column(pattern: re.Pattern[str], texts: list[str]) -> list[re.Match[str]]:
    rows = [row for text in texts if (row := pattern.fullmatch(text))]
    return rows if len(rows) == len(texts) else []


def _polygon(written: str) -> Polygon:
    return polygon_through(list(map(float, written.replace(",", " ").replace(";", " ").split())))


def _is_ribbon(polygon: Polygon) -> bool:
    """Whether more than four corners outline a text, and the last are not its own numbers."""
    if len(polygon) <= 4:
        return False
    # A text such as "1,250" adds a corner to an oblong, anywhere on the page.
    if len(polygon) == 5 and _is_oblong(polygon[:4], strictly=False):
        (x, y), (xs, ys) = polygon[4], zip(*polygon[:4], strict=True)
        reach = min(max(xs) - min(xs), max(ys) - min(ys))
        near = min(xs) - reach <= x <= max(xs) + reach and min(ys) <= y <= max(ys)
        if not near or _is_oblong(polygon[:4], strictly=True):
            return False
    import shapely

    outline = shapely.Polygon(polygon)
    return bool(outline.is_valid and outline.area > _MIN_FILL * outline.convex_hull.area)


def _is_oblong(polygon: Polygon, strictly: bool) -> bool:
    """Whether it is a rectangle seen at some angle, from any corner and either way round."""
    a, b, c, d = (complex(*point) for point in polygon)
    along, across = (b - a + c - d) / 2, (d - a + c - b) / 2
    short, long = sorted((abs(along), abs(across)))
    area = abs((along.conjugate() * across).imag)
    taper = abs(a + c - b - d)
    most_taper, least_sine = (short / 2, 0.85) if strictly else (min(2 * short, long / 2), 0.5)
    return short >= _MIN_SIDE and taper < most_taper and area > least_sine * short * long


def _unquoted(text: str, always: bool) -> str:
    """The 2013 sets quote every text. A spreadsheet quotes those with a comma or a quote."""
    if not (quoted := _QUOTED.fullmatch(text)):
        return text
    if always:
        return re.sub(r'\\(["\\])', r"\1", quoted[1])
    return quoted[1].replace('""', '"') if re.search(',|""', quoted[1]) else text

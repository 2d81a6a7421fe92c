"""Box files of the ICDAR competitions: on each line a box or four corners, and perhaps a text."""

import re
from typing import NamedTuple

from evalkit.formats.layout import Block, Layout, bounds
from evalkit.records import Word

Point = tuple[float, float]

_DONT_CARE = "###"
_NUMBER = r"-?(?:0|[1-9]\d{,5})(?:\.\d+)?"
_QUADRILATERAL = re.compile(rf"\s*((?:{_NUMBER} *[,;\t] *){{7}}{_NUMBER}) *(?:[,;\t](.*))?")
_RECTANGLE = re.compile(rf'\s*((?:{_NUMBER}[,; \t]+){{3}}{_NUMBER})(?: *[,;]|\s+(?=")|\s*$)(.*)')
_QUOTED = re.compile(r'"(.*)"')
_SCORED = re.compile(r"(0\.\d+|[01](?:\.0+)?|\d(?:\.\d+)?e-\d+) *(?:,(.*))?")
_SCRIPT = re.compile(
    "(?:Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Symbols|Mixed|None),(.*)"
)
"""The column before the text in the multilingual sets."""
_COMPETITION_NAME = re.compile(r"(?:^|[/\\])(?:gt|res)_[^/\\]*$", re.IGNORECASE)
_MIN_PADDED = 4
"""Rows that end in a comma. Fewer may well be a text's own."""
_MIN_SIDE = 4
"""Pixels: nothing smaller holds a letter."""


class Annotation(NamedTuple):
    polygon: tuple[Point, ...]
    text: str = ""
    confidence: float | None = None
    dont_care: bool = False
    """It marks text that cannot be read, so that a detection there is neither right nor wrong."""


def recognises(source: str, name: str) -> bool:
    """Whether most rows are boxes of text, and not the numbers of a printed table."""
    lines = _lines(source)
    pattern, named = _pattern(lines), _COMPETITION_NAME.search(name)

    def is_box(row: re.Match[str]) -> bool:
        polygon, text = _polygon(row[1]), (row[2] or "").strip()
        if text == _DONT_CARE:
            return True
        if pattern is _QUADRILATERAL:
            return _is_oblong(polygon, strictly=not (named or text))
        # Any two rising pairs make a rectangle, so more is asked.
        (left, top), _, (right, bottom), _ = polygon
        worded = len(lines) > 1 and any(map(str.isalpha, text))
        marked = named or worded or _QUOTED.fullmatch(text) or re.fullmatch(r"0\.\d{2,}", text)
        return bool(marked) and min(right - left, bottom - top) >= _MIN_SIDE

    rows = [row for line in lines.values() if (row := pattern.fullmatch(line))]
    return 2 * len(rows) > len(lines) and 2 * sum(map(is_box, rows)) >= len(rows)


def annotations(source: str) -> list[Annotation]:
    lines = _lines(source)
    pattern = _pattern(lines)
    polygons, texts = [], []
    for number, line in lines.items():
        if not (row := pattern.fullmatch(line)):
            raise ValueError(f"line {number} does not start with the corners of a box")
        polygons.append(_polygon(row[1]))
        texts.append((row[2] or "").strip())
    # A column is known by all its rows, since one text may well be "0.50" or "Latin,".
    confidences: list[float | None] = [None] * len(texts)
    if (scored := _column(_SCORED, texts)) and any("." in row[1] for row in scored):
        confidences = [min(float(row[1]), 1) for row in scored]
        texts = [(row[2] or "").strip() for row in scored]
    if scripts := _column(_SCRIPT, texts):
        texts = [row[1] for row in scripts]
    if pattern is _RECTANGLE or all(_QUOTED.fullmatch(text) for text in texts if "," in text):
        texts = [_unquoted(text, always=pattern is _RECTANGLE) for text in texts]
    return [
        Annotation(polygon, "" if text == _DONT_CARE else text, confidence, text == _DONT_CARE)
        for polygon, text, confidence in zip(polygons, texts, confidences, strict=True)
    ]


def parse(source: str) -> Layout:
    found = annotations(source)
    blocks = []
    for polygon, text, confidence, dont_care in found:
        box = bounds(*zip(*polygon, strict=True))
        blocks.append(Block([Word(text, box, confidence)], box, "dont_care" if dont_care else ""))
    return Layout(blocks, by_line=any(" " in each.text for each in found))


def _lines(source: str) -> dict[int, str]:
    """By number. A spreadsheet pads every row with commas to the width of the widest."""
    lines = {n: line for n, line in enumerate(source.split("\n"), 1) if line.strip(",; \t")}
    even = len({line.count(",") for line in lines.values()}) == 1
    padded = even and _MIN_PADDED <= sum(line[-1] == "," for line in lines.values()) < len(lines)
    return {n: line.rstrip(",") for n, line in lines.items()} if padded else lines


def _pattern(lines: dict[int, str]) -> re.Pattern[str]:
    cornered = sum(bool(_QUADRILATERAL.fullmatch(line)) for line in lines.values())
    return _QUADRILATERAL if 2 * cornered >= len(lines) else _RECTANGLE


def _column(pattern: re.Pattern[str], texts: list[str]) -> list[re.Match[str]]:
    rows = [row for text in texts if (row := pattern.fullmatch(text))]
    return rows if len(rows) == len(texts) else []


def _polygon(written: str) -> tuple[Point, ...]:
    numbers = [float(number) for number in re.findall(_NUMBER, written)]
    if len(numbers) == 4:
        left, top, right, bottom = numbers
        return (left, top), (right, top), (right, bottom), (left, bottom)
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _is_oblong(polygon: tuple[Point, ...], strictly: bool) -> bool:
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

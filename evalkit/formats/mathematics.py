"""A LaTeX formula as the symbols that it would print, whatever its spelling. It needs no TeX."""

import html
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

_LONGEST = 20_000
"""Characters. A longer formula is a model's loop, and is taken as it is spelt."""
_LAYOUT = re.compile(
    r"\\(?:label|color|hspace\*?|vspace\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b"
    r"|\\(?:begin|end)\s*\{(?:equation|aligned|align|gathered|gather|split|eqnarray|multline)\*?\}"
    r"|\\[bB]igg?[lrm]?(?![A-Za-z])\.?|(?<=\\\\)\[-?[\d.]+\s*[a-z]{2}\]"
)
_RESPELT = {
    re.compile(r"\\not\s*="): r"\\neq ",
    re.compile(r"\\left\s*<"): r"\\left\\langle ",
    re.compile(r"\\right\s*>"): r"\\right\\rangle ",
    # It would start a comment, and hide all that follows.
    re.compile(r"(?<!\\)%"): r"\\%",
}
_NUMBER = re.compile(r"\\(?:tag\*?|eqno)\s*\{\(?([^{}]*?)\)?\}")
_CIRCLED = re.compile(r"\\textcircled\s*\{\s*(1[0-9]|20|[1-9])\s*\}")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[^\s{}]")
_SCRIPTS = {
    **dict.fromkeys(("msub", "munder"), "_"),
    **dict.fromkeys(("msup", "mover"), "^"),
    **dict.fromkeys(("msubsup", "munderover"), "_^"),
}
_ALIKE = str.maketrans("−∣∥―‾ˉ∗·⋯∶∖′ˆ˜", "-|‖¯¯¯*⋅…:\\'^~")
_ACCENTS = frozenset("^~¯˙¨→ˇ˘`´_⏞⏟")
_FACES = ("bold", "double-struck", "script", "fraktur")
_BREAK = "\n"
_EDGE = ""
"""Of a cell or a fraction. It prints nothing, but parts two numbers."""
_LEVELS = {"SUPERSCRIPT": "^", "SUBSCRIPT": "_"}
_SHIFTED = {
    "^": str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"),
    "_": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}
_OPERATOR = re.compile(r"(?<=\S)[-+=<>×±≤≥≈≠→](?=\S)")


class Symbol(NamedTuple):
    character: str
    place: str = ""
    """The way to it: ^ and _ for scripts, n and d for the parts of a fraction, r under a root,
    and a for an accent."""
    face: str = ""


@lru_cache(maxsize=4096)
def lines_of(latex: str) -> tuple[tuple[Symbol, ...], ...]:
    """Each line of a formula, without its number or the punctuation of the sentence around it."""
    lines = []
    for is_break, run in groupby(_symbols(_NUMBER.sub("", latex)), Symbol(_BREAK).__eq__):
        line = [] if is_break else _parted([s for s in run if not s.character.isspace()])
        if line and line[-1] in map(Symbol, ",.;，。"):
            line.pop()
        if line:
            lines.append(tuple(line))
    return tuple(lines)


def _parted(symbols: list[Symbol]) -> list[Symbol]:
    """With only the edges between two numbers: one and a half is not 11/2."""
    line: list[Symbol] = []
    for before, symbol in pairwise([Symbol(_BREAK), *symbols]):
        if symbol.character != _EDGE:
            pair = [*line[-1:], symbol]
            if line and before.character == _EDGE and _is_number(pair, symbol.place):
                line.append(Symbol(_EDGE, symbol.place))
            line.append(symbol)
    return line


def printed_text(latex: str) -> str:
    """Its characters in a row, as one would type what is on the page."""
    symbols = (s for s in _symbols(_numbered(latex)) if s.place[-1:] != "a")
    return "".join(symbol.character for symbol in symbols).replace("…", "...")


def shifted(text: str, way: str = "^") -> str:
    return text.translate(_SHIFTED[way])


def spellings(latex: str) -> list[str]:
    """Other ways to type it: with raised and lowered figures, and with spaces around signs."""
    printed = printed_text(latex)
    symbols = (s for s in _symbols(latex) if s.place[-1:] != "a")
    typed = "".join(s.character.translate(_SHIFTED.get(s.place[-1:], {})) for s in symbols)
    spaced = (_OPERATOR.sub(r" \g<0> ", text) for text in (printed, typed))
    return sorted({typed, *spaced} - {printed})


def mathml(latex: str) -> Element | None:
    """The formula as it is scored, to be shown. None if it is broken."""
    return _converted(_respelt(_numbered(latex)))


def _numbered(latex: str) -> str:
    return _NUMBER.sub(r"\\text{ (\1)}", latex)


def _converted(latex: str) -> Element | None:
    from latex2mathml.converter import convert_to_element

    try:
        return convert_to_element(latex) if len(latex) <= _LONGEST else None
    except Exception:  # It has an error of its own for each way in which a formula can be broken.
        return None


def _respelt(latex: str) -> str:
    latex = _CIRCLED.sub(lambda found: chr(ord("①") + int(found[1]) - 1), latex)
    latex = _LAYOUT.sub("", latex).replace("...", r"\dots ")
    for spelling, usual in _RESPELT.items():
        latex = spelling.sub(usual, latex)
    return latex


@lru_cache(maxsize=4096)
def _symbols(latex: str) -> tuple[Symbol, ...]:
    latex = _respelt(latex)
    if (element := _converted(latex)) is not None:
        with suppress(RecursionError):
            return tuple(_flattened(element, ""))
    return tuple(map(Symbol, _TOKEN.findall(latex)))


def _flattened(element: Element, place: str) -> Iterator[Symbol]:
    tag, parts = element.tag, list(element)
    if tag in _SCRIPTS and parts:
        base = list(_flattened(parts[0], place))
        ways = zip(_SCRIPTS[tag], parts[1:], strict=False)
        scripts = [s for way, p in ways for s in _script(list(_flattened(p, place + way)), place)]
        # An accent over several symbols also shows where it starts.
        if len(base) > 1 and any(s.place == f"{place}a" for s in scripts):
            yield Symbol("(", f"{place}a")
        yield from (*base, *scripts)
    elif tag == "mfrac" and len(parts) == 2:
        above, below = (list(_flattened(p, place + w)) for p, w in zip(parts, "nd", strict=True))
        bar = Symbol(" " if element.get("linethickness") == "0" else "/", place)
        # A simple fraction is the same whether it is stacked or not.
        simple = bar.character == "/" and all(
            len(side) == 1 or _is_number(side, place + way)
            for side, way in ((above, "n"), (below, "d"))
        )
        whole = (Symbol(_EDGE, place), *above, bar, *below, Symbol(_EDGE, place))
        yield from (s._replace(place=place) if simple else s for s in whole)
    elif tag in ("msqrt", "mroot"):
        index = parts.pop() if tag == "mroot" and len(parts) > 1 else Element("mrow")
        yield from (*_flattened(index, f"{place}^"), Symbol("√", place))
        yield from (symbol for part in parts for symbol in _flattened(part, f"{place}r"))
    elif tag == "mtable":
        for number, row in enumerate(parts):
            if number:
                yield Symbol(_BREAK, place)
            for column, cell in enumerate(row):
                if column:
                    yield from (Symbol(" ", place), Symbol(_EDGE, place))
                yield from _flattened(cell, place)
    elif element.get("linebreak"):
        yield Symbol(_BREAK, place)
    elif tag != "mphantom":
        yield from _characters(element, place)
        yield from (symbol for part in parts for symbol in _flattened(part, place))


def _script(symbols: list[Symbol], place: str) -> list[Symbol]:
    """Primes and the degree sign are raised by nature, and an accent is no text of its own."""
    characters = "".join(symbol.character for symbol in symbols)
    if characters in ("∘", "°") or set(characters) == {"'"}:
        return [Symbol(character, place) for character in characters.replace("∘", "°")]
    return [Symbol(characters, f"{place}a")] if characters in _ACCENTS else symbols


def _is_number(symbols: list[Symbol], place: str) -> bool:
    return all(s.character.isdigit() and s.place == place for s in symbols)


def _characters(element: Element, place: str) -> Iterator[Symbol]:
    if element.text in (None, "&"):  # A bare ampersand only aligns.
        return
    for character in html.unescape(element.text or ""):
        name = unicodedata.name(character, "")
        described = f"{name} {element.get('mathvariant', '')}".lower()
        face = next((face for face in _FACES if re.search(rf"\b{face}", described)), "")
        own = place + _LEVELS.get(name.partition(" ")[0], "")
        is_kept = (
            character in "…¯˙¨˘´˜‾" or "circled digit" in described or "circled number" in described
        )
        plain = character if is_kept else unicodedata.normalize("NFKC", character)
        yield from (Symbol(each, own, face) for each in plain.translate(_ALIKE))

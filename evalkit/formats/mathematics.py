"""A LaTeX formula as the symbols that it would print, whatever its spelling. It needs no TeX."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

_LONGEST = 20_000
"""Characters. A longer formula is a model's loop, and is taken as it is spelt."""
_LAYOUT = re.compile(
    r"\\(?:label|color|hspace\*?|vspace\*?)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b"
    r"|\\(?:begin|end)\s*\{(?:equation|aligned|align|gathered|gather|split|eqnarray|multline)\*?\}"
)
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
_SHIFTED = {
    "^": str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"),
    "_": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}
_OPERATOR = re.compile(r"(?<=\S)[-+=<>×±≤≥≈≠→](?=\S)")


class Symbol(NamedTuple):
    character: str
    place: str = ""
    """The way to it: ^ and _ for scripts, n and d for the parts of a fraction, r under a root."""
    face: str = ""


@lru_cache(maxsize=4096)
def lines_of(latex: str) -> tuple[tuple[Symbol, ...], ...]:
    """Each line of a formula, without its number or the punctuation of the sentence around it."""
    lines = []
    for is_break, run in groupby(_symbols(_NUMBER.sub("", latex)), Symbol(_BREAK).__eq__):
        line = [] if is_break else [symbol for symbol in run if not symbol.character.isspace()]
        if line and line[-1] in map(Symbol, ",.;，。"):
            line.pop()
        lines += [tuple(line)] if line else []
    return tuple(lines)


def printed_text(latex: str) -> str:
    """Its characters in a row, as one would type what is on the page."""
    numbered = _NUMBER.sub(r"\\text{ (\1)}", latex)
    symbols = (s for s in _symbols(numbered) if s.place[-1:] != "a")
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


@lru_cache(maxsize=4096)
def _symbols(latex: str) -> tuple[Symbol, ...]:
    from latex2mathml.converter import convert_to_element

    latex = _CIRCLED.sub(lambda found: chr(ord("①") + int(found[1]) - 1), latex)
    latex = _LAYOUT.sub("", latex).replace("...", r"\dots ")
    try:
        if len(latex) <= _LONGEST:
            return tuple(_flattened(convert_to_element(latex), ""))
    except Exception:  # It has an error of its own for each way in which a formula can be broken.
        pass
    return tuple(map(Symbol, _TOKEN.findall(latex)))


def _flattened(element: Element, place: str) -> Iterator[Symbol]:
    tag, parts = element.tag, list(element)
    if tag in _SCRIPTS and parts:
        yield from _flattened(parts[0], place)
        for way, part in zip(_SCRIPTS[tag], parts[1:], strict=False):
            yield from _script(list(_flattened(part, place + way)), place)
    elif tag == "mfrac" and len(parts) == 2:
        above, below = (list(_flattened(p, place + w)) for p, w in zip(parts, "nd", strict=True))
        bar = Symbol(" " if element.get("linethickness") == "0" else "/", place)
        # A simple fraction is the same whether it is stacked or not.
        simple = bar.character == "/" and _is_atom(above) and _is_atom(below)
        yield from (s._replace(place=place) if simple else s for s in (*above, bar, *below))
    elif tag in ("msqrt", "mroot"):
        index = parts.pop() if tag == "mroot" and len(parts) > 1 else Element("mrow")
        yield from (*_flattened(index, f"{place}^"), Symbol("√", place))
        yield from (symbol for part in parts for symbol in _flattened(part, f"{place}r"))
    elif tag == "mtable":
        for number, row in enumerate(parts):
            yield from [Symbol(_BREAK, place)] * bool(number)
            for column, cell in enumerate(row):
                yield from [Symbol(" ", place)] * bool(column)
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


def _is_atom(symbols: list[Symbol]) -> bool:
    return len(symbols) == 1 or all(s.character.isdigit() and len(s.place) == 1 for s in symbols)


def _characters(element: Element, place: str) -> Iterator[Symbol]:
    if element.text in (None, "&"):  # A bare ampersand only aligns.
        return
    for character in html.unescape(element.text or ""):
        described = f"{unicodedata.name(character, '')} {element.get('mathvariant', '')}".lower()
        face = next((face for face in _FACES if face in described.replace("subscript", "")), "")
        is_kept = (
            character in "…¯˙¨˘´˜‾" or "circled digit" in described or "circled number" in described
        )
        plain = character if is_kept else unicodedata.normalize("NFKC", character)
        yield from (Symbol(each, place, face) for each in plain.translate(_ALIKE))

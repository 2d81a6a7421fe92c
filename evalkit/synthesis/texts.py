"""The built-in texts, and any text cut into characters, words, lines or pages."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import regex

from evalkit.bundled import DATASETS
from evalkit.records import Unit
from evalkit.synthesis.layout import LINES_A_COLUMN, page_lines, wrap

BUILT_IN_TEXTS = ("prose", "codes")

_LONGEST_KEPT, _WRAPPED, _SHORTEST_TAIL = 100, 56, 20  # characters in a line
# These leave no mark on the page, so they must not stay in the truth. Joiners shape letters.
_INVISIBLE = regex.compile("[\u00ad\u200b\u2060\ufeff]")


@cache
def read_paragraphs(name: str) -> tuple[str, ...]:
    """A built-in text."""
    text = (DATASETS / "texts" / f"{name}.txt").read_text(encoding="utf-8")
    return tuple(paragraphs(text))


def paragraphs(text: str) -> list[str]:
    """Each line of the text as it will be drawn. One empty line stands for any run of them."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return regex.sub(r"\n{3,}", "\n\n", lines).strip().splitlines()


def cut(text: Sequence[str], unit: Unit, font: str, columns: int = 1) -> list[str]:
    """The distinct pieces of a text, in order. Only pages depend on the font."""
    if unit == "page":
        lines, depth = page_lines("\n".join(text), font, columns), LINES_A_COLUMN * columns
        pieces = [
            "\n".join(lines[top : top + depth]).strip() for top in range(0, len(lines), depth)
        ]
    elif unit == "line":
        pieces = [line for paragraph in text for line in _lines(paragraph)]
    else:
        pieces = " ".join(text).split()
        if unit == "char":
            pieces = regex.findall(r"\X", " ".join(dict.fromkeys(pieces)))
    return [piece for piece in dict.fromkeys(pieces) if regex.search(r"[^\s\p{Cf}]", piece)]


def _lines(paragraph: str) -> list[str]:
    if len(paragraph) <= _LONGEST_KEPT:
        return [paragraph]
    lines = list(wrap(paragraph, _WRAPPED))
    if len(lines) > 1 and len(lines[-1]) < _SHORTEST_TAIL:
        lines[-2:] = [paragraph[paragraph.rindex(lines[-2], 0, -len(lines[-1])) :]]
    return lines

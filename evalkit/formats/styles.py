"""Type styles of the pieces that a layout is made of."""

import re
from collections.abc import Iterable
from functools import lru_cache

from evalkit.records import Face, TypeStyle, Word

UNKNOWN = TypeStyle()
FLAGS = {"true": True, "1": True, "false": False, "0": False}
"""The booleans of XML Schema."""

_FACES: dict[Face, str] = {
    "blackletter": r"fraktur|black.?letter|schwabacher|textura\b",
    "mono": r"courier|mono(?!type)|consolas|typewriter",
    "sans": r"sans|arial|helvetica|verdana|tahoma|calibri",
    "serif": r"serif|times|antiqua|garamond|georgia|palatino|baskerville",
}


class Styled(Word):
    """A piece that knows how it is set."""

    style = UNKNOWN


def style_of(piece: Word) -> TypeStyle:
    return piece.style if isinstance(piece, Styled) else UNKNOWN


def styled(piece: Word, style: TypeStyle) -> Word:
    """The piece in `style`, as far as it has none of its own."""
    if style == UNKNOWN:
        return piece
    result = Styled._make(piece)
    result.style = inherited(piece.style, style) if isinstance(piece, Styled) else style
    return result


def rated(pieces: Iterable[Word], confidence: float | None) -> list[Word]:
    return [styled(piece._replace(confidence=confidence), style_of(piece)) for piece in pieces]


@lru_cache(1024)
def inherited(own: TypeStyle, outer: TypeStyle) -> TypeStyle:
    return TypeStyle._make(b if a is None else a for a, b in zip(own, outer, strict=True))


@lru_cache(1024)
def face_of(family: str, serif: bool | None = None, mono: bool | None = None) -> Face | None:
    """By what the file says outright, and else by a well-known name."""
    named = next((face for face, names in _FACES.items() if re.search(names, family.lower())), None)
    if mono:
        return "mono"
    if serif is None or named == "blackletter":
        return named
    return "serif" if serif else "sans"


def points(size: str | None) -> float | None:
    """A size that cannot be read is unknown: it is no reason to refuse the text."""
    found = re.match(r"\d+([.,]\d+)?", size or "")
    return (found and float(found[0].replace(",", "."))) or None

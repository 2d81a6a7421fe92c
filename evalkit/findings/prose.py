"""Telling text from what an engine makes of specks and pictures."""

from collections.abc import Sequence

import regex

from evalkit.scoring.unmatched import letters

_WORD = (
    r"\p{P}*(?!.*(\p{L})\1\1)"
    r"(?:\p{Lu}?[\p{Ll}\p{M}'’-]{4,}|\p{Lu}{4,}|\p{Lo}[\p{Lo}\p{M}\p{P}\d]{2,})\p{P}*"
)
_FEWEST_LETTERS, _IN_WORDS = 16, 0.5
_SHORTEST_PASSAGE = 24


def is_prose(tokens: Sequence[str]) -> bool:
    """Whether most of the characters are in well-formed words of some length."""
    in_words = sum(map(len, filter(regex.compile(_WORD).fullmatch, tokens)))
    return in_words >= max(_FEWEST_LETTERS, _IN_WORDS * sum(map(len, tokens)))


def is_passage(run: str) -> bool:
    """Whether a run of words is long enough to point out: about five of them."""
    return letters(run) >= _SHORTEST_PASSAGE

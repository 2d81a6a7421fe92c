"""Split text into characters (grapheme clusters) and words, by Unicode's rules (UAX #29).

White space always stands alone, so each token between it can be split by itself and remembered.
Most texts need only a few of the rules, and for those one plain pattern finds the same words.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import regex

_STARTS_WORD = r"[\p{L}\p{M}\p{N}\p{Pc}\p{Co}]"
_JOINING = r"[\p{WB=ALetter}\p{WB=Numeric}\p{WB=Katakana}]"
_INTRICATE = (
    r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=L}\p{GCB=V}\p{GCB=T}\p{M}\p{Cf}"
    rf"\p{{WB=Hebrew_Letter}}[\p{{WB=ExtendNumLet}}--_][{_JOINING}--{_STARTS_WORD}]]"
)
_ASCII, _BASIC_PLANE = 0x80, 0x10000

_starts_word = regex.compile(_STARTS_WORD).match
_at_word_breaks = regex.compile(r"\b", regex.V1 | regex.WORD).split
clusters: Callable[[str], list[str]] = regex.compile(r"\X").findall


class _Remembered(dict[str, list[str]]):
    """The parts of the short tokens seen lately."""

    def __init__(self, split: Callable[[str], list[str]]) -> None:
        self._split = split

    def __missing__(self, token: str) -> list[str]:
        parts = self._split(token)
        if len(token) <= 32:
            if len(self) >= 30_000:
                self.clear()
            self[token] = parts
        return parts

    def parts(self, tokens: list[str]) -> list[str]:
        return list(chain.from_iterable(map(self.__getitem__, tokens)))


def unicode_words(text: str) -> list[str]:
    """The definition that `split_words` is a quicker way to."""
    return list(filter(_starts_word, _at_word_breaks(" " + text)))


_words = _Remembered(unicode_words)
_characters = _Remembered(lambda token: [*clusters(token), " "])


def is_plain(text: str) -> bool:
    """Whether each code point is a character, and the plain pattern finds the words."""
    return text.isascii() or _plain_run()(text) is not None


def split_characters(text: str) -> Sequence[str]:
    """The grapheme clusters of a text whose only white space is single spaces."""
    return text if is_plain(text) else _characters.parts(text.split(" "))[:-1]


def split_words(text: str) -> list[str]:
    if text.isascii():
        return _plain_words(_ASCII)(text)
    # Only an underscore can join katakana to other letters.
    if is_plain(text) and not ("_" in text and regex.search(r"\p{WB=Katakana}", text)):
        return _plain_words(_BASIC_PLANE)(text)
    return _words.parts(text.split())


def as_strings(first: Sequence[str], second: Sequence[str]) -> tuple[str, str]:
    """Two runs of characters as strings, in which a spare code point stands for each cluster."""
    if isinstance(first, str) and isinstance(second, str):
        return first, second
    used = dict.fromkeys(chain(first, second))
    spare = (code for code in map(chr, range(0x10FFFF, 0, -1)) if code not in used)
    codes = {character: next(spare) if len(character) > 1 else character for character in used}
    return "".join(map(codes.__getitem__, first)), "".join(map(codes.__getitem__, second))


@cache
def _code_points(limit: int) -> str:
    return "".join(map(chr, range(limit)))


def _spell_out(members: str, limit: int) -> str:
    """A set of Unicode properties as ranges, for `re`, which is several times quicker on them."""
    runs = regex.findall(f"[{members}]+", _code_points(limit), regex.V1)
    ranges = "".join(f"{re.escape(run[0])}-{re.escape(run[-1])}" for run in runs)
    return f"[{ranges}]" if ranges else ""


@cache
def _plain_run() -> Callable[[str], object]:
    return re.compile(_spell_out(f"^{_INTRICATE}", _BASIC_PLANE) + "*+").fullmatch


@cache
def _plain_words(limit: int) -> Callable[[str], list[str]]:
    letter, digit, body, in_letters, in_digits, katakana, alone = (
        _spell_out(members, limit)
        for members in (
            r"\p{WB=ALetter}",
            r"\p{WB=Numeric}",
            r"\p{WB=ALetter}\p{WB=Numeric}_",
            r"\p{WB=MidLetter}\p{WB=MidNumLet}'",
            r"\p{WB=MidNum}\p{WB=MidNumLet}'",
            r"\p{WB=Katakana}",
            _STARTS_WORD,
        )
    )
    bridge = f"{in_letters}(?<={letter}.)(?={letter})|{in_digits}(?<={digit}.)(?={digit})"
    word = f"{body}++(?:(?:{bridge}){body}++)*+"
    return re.compile(f"{word}|{katakana}++|{alone}" if katakana else word).findall

"""Split text into characters (grapheme clusters) and words, by Unicode's rules (UAX #29).

White space always stands alone, so each token between it can be split by itself and remembered.
Most texts need only some of the rules, and for those a quicker pattern finds the same words.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import regex

_STARTS_WORD = r"[\p{L}\p{M}\p{N}\p{Pc}\p{Co}]"
_IN_CLUSTERS = (
    r"\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\p{GCB=L}\p{GCB=V}\p{GCB=T}"
)
_LETTER = r"\p{WB=ALetter}\p{WB=Hebrew_Letter}"
_KATAKANA = r"\p{WB=Katakana}"
_ATTACHED = r"\p{WB=Extend}\p{WB=Format}"
_INTRICATE = (
    r"\p{WB=ZWJ}\p{GCB=Prepend}[\p{WB=ExtendNumLet}--_]"
    rf"[[{_LETTER}\p{{WB=Numeric}}\p{{WB=Katakana}}]--{_STARTS_WORD}]"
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


def has_clusters(text: str) -> bool:
    """Whether any character may be more than one code point, white space apart."""
    return not (text.isascii() or _free_of(_IN_CLUSTERS)(text))


def split_characters(text: str) -> Sequence[str]:
    """The grapheme clusters of a text whose only white space is single spaces."""
    if not has_clusters(text):
        return text
    return _characters.parts(text.split(" "))[:-1]


def split_words(text: str) -> list[str]:
    if text.isascii():
        return _word_pattern(_ASCII)(text)
    if not is_plain(text):
        return _words.parts(text.split())
    # A run of ideographs is as many words, and is quicker to take whole.
    first, *rest = _at_ideographs()(text)
    words = _word_pattern(_BASIC_PLANE)
    found = words(first)
    for ideographs, others in zip(rest[::2], rest[1::2], strict=True):
        found += ideographs.replace("，", "").replace("。", "").replace(" ", "")
        found += words(others)
    return found


def is_plain(text: str) -> bool:
    """Whether a text needs none of the rules that `_word_pattern` leaves out."""
    return bool(
        _free_of(_INTRICATE)(text)
        and ("_" not in text or _free_of(_KATAKANA)(text))
        and (("'" not in text and '"' not in text) or _free_of(r"\p{WB=Hebrew_Letter}")(text))
    )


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
def _free_of(members: str) -> Callable[[str], object]:
    """A test that a text has none of these, and nothing beyond the Basic Multilingual Plane."""
    return re.compile(_spell_out(f"^{members}", _BASIC_PLANE) + "*+").fullmatch


@cache
def _at_ideographs() -> Callable[[str], list[str]]:
    mark = _spell_out(_ATTACHED, _BASIC_PLANE)
    return re.compile(f"([\u4e00-\u9fff][\u4e00-\u9fff，。 ]*(?!{mark}))").split


@cache
def _word_pattern(limit: int) -> Callable[[str], list[str]]:
    def one(members: str) -> str:
        return _spell_out(members, limit)

    def any_of(members: str) -> str:
        return one(members) and one(members) + "*"

    marks = any_of(_ATTACHED)

    def run(members: str, bridges: str) -> str:
        bridge = one(bridges + r"\p{WB=MidNumLet}'") + marks
        return f"{one(members)}{any_of(members + _ATTACHED)}(?:{bridge}(?={one(members)})|)"

    letters, digits = run(_LETTER, r"\p{WB=MidLetter}"), run(r"\p{WB=Numeric}", r"\p{WB=MidNum}")
    # Most words are letters alone, which the first alternative takes in one step.
    goes_on = one(r"\p{WB=Numeric}\p{WB=MidLetter}\p{WB=MidNumLet}'_")
    word = f"{one(_LETTER)}{any_of(_LETTER + _ATTACHED)}+(?!{goes_on})"
    word += f"|(?:{letters}|{digits}|_{marks})+"
    if katakana := one(_KATAKANA):
        alone = one(f"{_STARTS_WORD}--[{_ATTACHED}]")
        word += f"|{katakana}{any_of(_KATAKANA + _ATTACHED)}|{alone}{marks}"
    return re.compile(word).findall

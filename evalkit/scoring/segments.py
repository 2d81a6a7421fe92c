"""Split text into characters (grapheme clusters) and words, by Unicode's rules (UAX #29).

White space always stands alone. `clusters` and `unicode_words` are the definitions. The rest are
quicker ways to the same result, which leave whatever is rare to them.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING

import regex

from evalkit.scoring.character_sets import JAMO, WORD_MARK, free_of, spelt_out, suits_arrays

if TYPE_CHECKING:
    from evalkit.scoring.code_points import CodePoints

_MAY_COMPOSE, _ACCENTS = r"\P{NFC_QC=Yes}\P{ccc=0}", r"\u0300-\u036f"
_IN_CLUSTERS = (
    JAMO + r"\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}\p{GCB=Prepend}\U00010000-\U0010ffff"
)
_STARTS_WORD = r"\p{L}\p{M}\p{N}\p{Pc}\p{Co}"
_LETTER = r"\p{WB=ALetter}\p{WB=Hebrew_Letter}"
_DIGIT, _KATAKANA = r"\p{WB=Numeric}", r"\p{WB=Katakana}"
_AMID_LETTERS = r"\p{WB=MidLetter}\p{WB=MidNumLet}'"
_AMID_DIGITS = r"\p{WB=MidNum}\p{WB=MidNumLet}'"
_SPELLS = f"{_LETTER}{_DIGIT}_"
_ALONE = f"[[{_STARTS_WORD}]--[{_SPELLS}{_KATAKANA}{WORD_MARK}]]"
"""Each is a word of its own: an ideograph, or a letter of Thai."""
_PAUSES = " ，。។"
"""What most often stands between such words."""
_RARE = (
    r"\p{GCB=Prepend}[\p{WB=ExtendNumLet}--_]"
    f"[[{_SPELLS}{_KATAKANA}]--[{_STARTS_WORD}]]"
)
_PICTURED_LETTER = rf"\p{{Extended_Pictographic}}&&[{_STARTS_WORD}]"
_NOT_SIMPLE = _RARE + WORD_MARK + _ALONE + _KATAKANA + r"\p{WB=Hebrew_Letter}"

_starts_word = regex.compile(f"[{_STARTS_WORD}]").match
_at_word_breaks = regex.compile(r"\b", regex.V1 | regex.WORD).split
clusters: Callable[[str], list[str]] = regex.compile(r"\X").findall


def unicode_words(text: str) -> list[str]:
    return list(filter(_starts_word, _at_word_breaks(" " + text)))


def composed(text: str) -> str:
    """In NFC."""
    if text.isascii() or free_of(_MAY_COMPOSE)(text):
        return text
    # One doubtful mark sends all of a text the slow way, which only decomposed accents need.
    if suits_arrays(text, without=_ACCENTS):
        return _code_points(text).composed()
    return unicodedata.normalize("NFC", text)


def has_clusters(text: str) -> bool:
    """Whether any character may be more than one code point, white space apart."""
    return not (text.isascii() or free_of(_IN_CLUSTERS)(text))


def split_characters(text: str) -> Sequence[str]:
    """The grapheme clusters of a text whose only white space is single spaces."""
    if not has_clusters(text):
        return text
    if suits_arrays(text):
        return _code_points(text).clusters()
    return [cluster for token in text.split(" ") for cluster in (*clusters(token), " ")][:-1]


def split_words(text: str) -> list[str]:
    if (only_ascii := text.isascii()) or free_of(_NOT_SIMPLE)(text):
        return _spaced_words(text, only_ascii)
    words: list[str] = []
    done = 0
    while (rare := _usual_stretch()(text, done).end()) < len(text):
        start = max(text.rfind(" ", done, rare), done)
        words += _usual_words(text[done:start])
        done = end if (end := text.find(" ", rare)) > 0 else len(text)
        words += chain.from_iterable(map(unicode_words, text[start:done].split()))
    return _joined(words, _usual_words(text[done:]))


def _usual_words(text: str) -> list[str]:
    text = _stray_marks().sub(" ", text)
    if free_of(_ALONE + _KATAKANA)(text):
        return _spaced_words(text)
    first, *rest = _unspaced().split(text)
    words = _spaced_words(first)
    for alone, katakana, others in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        words = _joined(words, _letters(alone) if alone else [katakana])
        words += _spaced_words(others)
    return words


def _joined(words: list[str], more: list[str]) -> list[str]:
    """Copying a page of Thai words would take a tenth of the time of finding them."""
    if not words:
        return more
    words += more
    return words


def _spaced_words(text: str, only_ascii: bool = False) -> list[str]:
    return " ".join(_between_punctuation(only_ascii)(text)).split()


def _letters(text: str) -> list[str]:
    for pause in _PAUSES:
        text = text.replace(pause, "")
    if free_of(WORD_MARK)(text):
        return list(text)
    return _code_points(text).letters() if suits_arrays(text) else _marked_letter().findall(text)


def _code_points(text: str) -> "CodePoints":
    from evalkit.scoring.code_points import CodePoints  # Most texts do without numpy.

    return CodePoints(text)


def as_strings(first: Sequence[str], second: Sequence[str]) -> tuple[str, str]:
    """Two runs of characters as strings, in which a spare code point stands for each cluster."""
    if isinstance(first, str) and isinstance(second, str):
        return first, second
    used = dict.fromkeys(chain(first, second))
    spare = (code for code in map(chr, range(0x10FFFF, 0, -1)) if code not in used)
    codes = {character: next(spare) if len(character) > 1 else character for character in used}
    return "".join(map(codes.__getitem__, first)), "".join(map(codes.__getitem__, second))


@cache
def _between_punctuation(only_ascii: bool) -> Callable[[str], list[str]]:
    """Finds the stretches of words and spaces. The marks in "it's" and "3.5" are part of them."""
    spelt = partial(spelt_out, only_ascii=only_ascii)
    inside = f"[ {spelt(_STARTS_WORD + WORD_MARK)}]"
    bridge = "|".join(
        f"[{spelt(amid)}](?=[{spelt(sides)}])(?<=[{spelt(sides)}].)"
        for sides, amid in ((_LETTER, _AMID_LETTERS), (_DIGIT, _AMID_DIGITS))
    )
    opening = spelt(f"[ {_STARTS_WORD}]--[{WORD_MARK}]")
    return re.compile(f"[{opening}]{inside}*+(?:(?:{bridge}){inside}++)*").findall


@cache
def _usual_stretch() -> Callable[[str, int], re.Match[str]]:
    """Matches up to the first code point that needs a rule which `_usual_words` leaves out."""
    amid = _AMID_LETTERS + _AMID_DIGITS
    mark, spells, bridge = map(spelt_out, (WORD_MARK, _SPELLS, amid))
    usual = spelt_out(f'^{_RARE}{amid}"_\u200d')
    rare_uses = (
        f"(?<=[{mark}])[{bridge}][{mark}]*[{spells}]",
        f"(?<=[{spells}{mark}])[{bridge}][{mark}]",
        f"(?<=[\u0590-\u05ff\ufb1d-\ufb4f{mark}])['\"]",
        # A joiner ties a picture to the word before it.
        f"(?<=[{spelt_out(_STARTS_WORD + WORD_MARK)}{bridge}])\u200d[^{spells}]",
        f"\u200d[{spelt_out(_PICTURED_LETTER)}]",
    )
    pause = f"[,.，](?![{spells}{mark}])"
    usual_use = f'{pause}|(?=[{bridge}"\u200d])(?!{"|".join(rare_uses)}).'
    return re.compile(f"[{usual}]*+(?:(?:{usual_use})[{usual}]*+)*").match  # type: ignore[return-value]


@cache
def _stray_marks() -> re.Pattern[str]:
    return re.compile(f" [{spelt_out(WORD_MARK)}]+")


@cache
def _unspaced() -> re.Pattern[str]:
    alone, katakana, mark = map(spelt_out, (_ALONE, _KATAKANA, WORD_MARK))
    run = f"[{alone}][{alone}{mark}]*+"
    return re.compile(f"({run}(?:[{_PAUSES}]++{run})*)|([{katakana}][{katakana}{mark}]*)")


@cache
def _marked_letter() -> re.Pattern[str]:
    return re.compile(f".[{spelt_out(WORD_MARK)}]*")

"""Carry an engine's confidences and marks over to the characters and words that are scored."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, compress, pairwise, repeat
from typing import TYPE_CHECKING, Literal, NamedTuple

from evalkit.records import Word
from evalkit.scoring.alignment import sources
from evalkit.scoring.folds import lower_each
from evalkit.scoring.rules import OTHER_BLANKS, SUSPECT, Rules
from evalkit.scoring.segments import clusters

if TYPE_CHECKING:
    from evalkit.scoring.score import Score

Level = Literal["word", "character", "field"]

_BLANKS_AND_MARKS = re.compile(f"[ {OTHER_BLANKS}^]*[ {OTHER_BLANKS}]")
_OUTER_BLANK = re.compile(r"^\^? |\^? (?=\^*$)", re.MULTILINE)
_EMPTY_LINE = re.compile(r"^\^*\n", re.MULTILINE)


class Judged(NamedTuple):
    """One entry for each unit of the output."""

    confidences: Sequence[float] | None
    """None if the engine gave none."""
    wrong: Sequence[bool]
    lost: int
    """Units of the truth that are aligned to no output, which no threshold can reject."""


def _words(score: Score) -> Judged:
    words = score.word_alignment
    confidences: list[float] | None = None if words.output else []
    if words.output and _has_confidences(score):
        # Characters' confidences may be on another scale: use them only where words have none.
        each = _confidences(score, lambda word: _unspaced(word.text, score.rules))
        confidences = [min(each[start:end]) for start, end in _word_spans(score)]
    return Judged(confidences, words.wrong(), words.lost())


def _unspaced(text: str, rules: Rules) -> bool:
    """Whether words follow each other with nothing between, as in Chinese."""
    return any(first + second in text for first, second in pairwise(rules.words(text)))


def _characters(score: Score) -> Judged:
    characters = score.alignment
    confidences: list[float] | None = None if characters.output else []
    if characters.output and _has_confidences(score):
        each = _confidences(score, lambda word: True)
        # White space is as sure as the less sure of its neighbours.
        confidences = [
            min(each[start:end] or each[max(start - 1, 0) : end + 1], default=1.0)
            for start, end in _character_spans(score)
        ]
    return Judged(confidences, characters.wrong(), characters.lost())


def _field(score: Score) -> Judged:
    wrong = bool(score.field_errors)
    if not score.output:
        return Judged([], [], 1) if wrong else Judged([1.0], [False], 0)
    if not _has_confidences(score):
        return Judged(None, [wrong], 0)
    return Judged([min(_confidences(score, lambda word: False), default=1.0)], [wrong], 0)


LEVELS: dict[str, Callable[[Score], Judged]] = {
    "word": _words,
    "character": _characters,
    "field": _field,
}


def wrong_words(score: Score) -> list[int]:
    if not score.given_words or not score.character_errors:
        return []
    owners = _owners([word.text for word in score.given_words], score)
    spans = chain(
        compress(_word_spans(score), score.word_alignment.wrong()),
        compress(_character_spans(score), score.alignment.wrong()),
    )
    return sorted({owner for start, end in spans for owner in owners[start:end]})


def suspects(score: Score) -> set[int]:
    """The places in the normalised output of the characters that bore ISRI's suspect marker."""
    if score.rules.name != "isri" or SUSPECT not in score.given_output:
        return set()
    spaced = _BLANKS_AND_MARKS.sub(
        lambda run: "^ " if SUSPECT in run[0] else " ", score.given_output
    )
    parts = _EMPTY_LINE.sub("", _OUTER_BLANK.sub("", spaced)).split(SUSPECT)
    marked = set(accumulate(map(len, parts[:-1])))
    origins = sources(lower_each("".join(parts)), lower_each(score.output))
    return {j for j, i in enumerate(origins) if i in marked}


# Folds move white space about, so places below count only the other code points: the "ink".


def _ink(text: str) -> str:
    return "".join(text.split())


def _has_confidences(score: Score) -> bool:
    return any(w.confidence is not None or w.character_confidences for w in score.given_words)


def _confidences(score: Score, by_character: Callable[[Word], bool]) -> list[float]:
    """The confidence of each code point of ink. What has none gets 1: it cannot be rejected."""
    pieces: list[str] = []
    values: list[float] = []
    for word in score.given_words:
        own = word.character_confidences
        if own and len(own) == len(word.text) and by_character(word):
            characters = clusters(word.text)
            pieces += characters
            values += (min(own[start:end]) for start, end in _spans(map(len, characters)))
        else:
            pieces.append(word.text)
            values.append(min(own or [1.0]) if word.confidence is None else word.confidence)
    return [values[owner] for owner in _owners(pieces, score)]


def _owners(pieces: list[str], score: Score) -> list[int]:
    """For each code point of ink in the normalised output, which piece it came from."""
    ink = _ink(score.output)
    if "".join(pieces) != ink:
        pieces = _normalised(pieces, score.rules)
    owners = list(chain.from_iterable(map(repeat, range(len(pieces)), map(len, pieces))))
    apart = "".join(pieces)
    if apart == ink:
        return owners
    # What is left to align is whatever spans pieces, such as a hyphen at the end of a line.
    return [owners[i] for i in sources(apart, ink)] if apart else [0] * len(ink)


def _normalised(pieces: list[str], rules: Rules) -> list[str]:
    forms = {piece: _ink(rules.normalise(piece)) for piece in set(pieces)}
    return [forms[piece] for piece in pieces]


def _spans(lengths: Iterator[int]) -> Iterator[tuple[int, int]]:
    return pairwise(accumulate(lengths, initial=0))


def _character_spans(score: Score) -> Iterator[tuple[int, int]]:
    return _spans(0 if unit.isspace() else len(unit) for unit in score.alignment.output)


def _word_spans(score: Score) -> Iterator[tuple[int, int]]:
    ink = _ink(score.output)
    # ISRI composes words but not characters.
    composed = _ink(unicodedata.normalize("NFC", score.output))
    places = range(len(ink)) if composed == ink else sources(ink, composed)
    end = 0
    for word in score.word_alignment.output:
        start = composed.index(word, end)
        end = start + len(word)
        yield places[start], places[end - 1] + 1

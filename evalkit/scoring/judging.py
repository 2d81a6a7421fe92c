"""Carry an engine's confidences and marks over to the characters and words that are scored."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain, compress, pairwise
from typing import Literal, NamedTuple

import numpy as np

from evalkit.records import Word
from evalkit.scoring.alignment import sources
from evalkit.scoring.pair import Pair
from evalkit.scoring.rules import Rules
from evalkit.scoring.segments import clusters, composed
from evalkit.stats.arrays import Floats, Indices

Level = Literal["word", "character", "field"]


class Judged(NamedTuple):
    """One entry for each unit of the output."""

    confidences: Sequence[float] | None
    """None if the engine gave none."""
    wrong: Sequence[bool]
    lost: int
    """Units of the truth that are aligned to no output, which no threshold can reject."""


def _words(pair: Pair) -> Judged:
    words = pair.word_alignment
    confidences: list[float] | None = None if words.output else []
    if words.output and _has_confidences(pair):
        # Characters' confidences may be on another scale: use them only where words have none.
        each = _confidences(pair, lambda word: _unspaced(word.text, pair.rules))
        confidences = _least(each, *_word_spans(pair))
    return Judged(confidences, words.wrong(), words.lost())


def _unspaced(text: str, rules: Rules) -> bool:
    """Whether words follow each other with nothing between, as in Chinese."""
    return any(first + second in text for first, second in pairwise(rules.words(text)))


def _characters(pair: Pair) -> Judged:
    characters = pair.alignment
    confidences: list[float] | None = None if characters.output else []
    if characters.output and _has_confidences(pair):
        each = _confidences(pair, lambda word: True)
        starts, ends = _character_spans(pair)
        # White space is as sure as the less sure of its neighbours.
        blank = starts == ends
        confidences = _least(each, (starts - blank).clip(0), ends + blank)
    return Judged(confidences, characters.wrong(), characters.lost())


def _field(pair: Pair) -> Judged:
    wrong = bool(pair.field_errors)
    if not pair.output:
        return Judged([], [], 1) if wrong else Judged([1.0], [False], 0)
    if not _has_confidences(pair):
        return Judged(None, [wrong], 0)
    each = _confidences(pair, lambda word: False)
    return Judged([float(each.min()) if len(each) else 1.0], [wrong], 0)


LEVELS: dict[Level, Callable[[Pair], Judged]] = {
    "word": _words,
    "character": _characters,
    "field": _field,
}


def wrong_words(pair: Pair) -> list[int]:
    if not pair.given_words or not pair.character_errors:
        return []
    owners = _owners([word.text for word in pair.given_words], pair)
    spans = chain(
        compress(_word_spans(pair).T, pair.word_alignment.wrong()),
        compress(_character_spans(pair).T, pair.alignment.wrong()),
    )
    return sorted({int(owner) for start, end in spans for owner in owners[start:end]})


# Folds move white space about, so places below count only the other code points: the "ink".


def _ink(text: str) -> str:
    return "".join(text.split())


def _has_confidences(pair: Pair) -> bool:
    return any(w.confidence is not None or w.character_confidences for w in pair.given_words)


def _confidences(pair: Pair, by_character: Callable[[Word], bool]) -> Floats:
    """The confidence of each code point of ink. What has none gets 1: it cannot be rejected."""
    pieces: list[str] = []
    values: list[float] = []
    for word in pair.given_words:
        own = word.character_confidences
        if own and len(own) == len(word.text) and by_character(word):
            characters = clusters(word.text)
            pieces += characters
            ends = accumulate(map(len, characters), initial=0)
            apart = len(characters) == len(own)
            values += own if apart else (min(own[start:end]) for start, end in pairwise(ends))
        else:
            pieces.append(word.text)
            values.append(min(own or [1.0]) if word.confidence is None else word.confidence)
    return np.array(values, float)[_owners(pieces, pair)]


def _owners(pieces: list[str], pair: Pair) -> Indices:
    """For each code point of ink in the normalised output, which piece it came from."""
    ink = _ink(pair.output)
    if "".join(pieces) != ink:
        pieces = _normalised(pieces, pair.rules)
    owners = np.repeat(np.arange(len(pieces)), _lengths(pieces))
    apart = "".join(pieces)
    if apart == ink:
        return owners
    # What is left to align is whatever spans pieces, such as a hyphen at the end of a line.
    return owners[sources(apart, ink)] if apart else np.zeros(len(ink), int)


def _normalised(pieces: list[str], rules: Rules) -> list[str]:
    forms = {piece: _ink(rules.normalise(piece)) for piece in set(pieces)}
    return [forms[piece] for piece in pieces]


def _lengths(texts: Iterable[str]) -> Indices:
    return np.fromiter(map(len, texts), int)


def _least(values: Floats, starts: Indices, ends: Indices) -> list[float]:
    """The least of each span, which may reach one past the end. Where there is nothing it is 1."""
    edges = np.column_stack([starts, ends]).ravel()
    least = np.fmin.reduceat(np.append(values, [np.nan] * 2), edges)[::2]
    return list(np.nan_to_num(least, nan=1.0).tolist())


def _character_spans(pair: Pair) -> Indices:
    """A row of starts and a row of ends."""
    lengths = _lengths(map(str.strip, pair.alignment.output))
    ends = lengths.cumsum()
    return np.stack([ends - lengths, ends])


def _word_spans(pair: Pair) -> Indices:
    ink, words = _ink(pair.output), pair.word_alignment.output
    # ISRI composes words but not characters.
    whole = _ink(composed(pair.output))
    end = 0
    ends = np.array([end := whole.index(word, end) + len(word) for word in words], int)
    places = np.arange(len(ink)) if whole == ink else np.array(sources(ink, whole))
    return np.stack([places[ends - _lengths(words)], places[ends - 1] + 1])

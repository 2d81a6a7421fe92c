"""Building a Recognition whose words are exactly the runs of its text between white space."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from evalkit.engines.base import EngineError
from evalkit.records import Box, ConfidenceLevel, Recognition, Word

MAX_CHARACTERS = 1_000_000
"""Of one page's text. A dense broadsheet has a tenth as many."""

REJECT = "~"
"""Stands for a character that the engine saw but could not read, as the ISRI rules expect."""

_COARSEST_FIRST: tuple[ConfidenceLevel, ...] = ("line", "word", "token", "character")


class Glyph(NamedTuple):
    text: str
    box: Box | None = None
    confidence: float | None = None


def from_lines(lines: Iterable[Iterable[Word]], level: ConfidenceLevel | None) -> Recognition:
    """Blank words are dropped, and one that holds spaces is split."""
    rows = [[part for word in line for part in _split(word)] for line in lines]
    text = "\n".join(" ".join(word.text for word in row) for row in rows if row)
    return Recognition(text, tuple(word for row in rows for word in row), level)


def words_of(glyphs: Iterable[Glyph]) -> list[Word]:
    """The words of a line of glyphs. A word is as sure as its least sure glyph."""
    words = []
    for is_space, group in groupby(glyphs, lambda glyph: glyph.text.isspace()):
        if is_space:
            continue
        run = list(group)
        text = "".join(glyph.text for glyph in run)
        each = tuple(g.confidence for g in run for _ in g.text if g.confidence is not None)
        box = _union([glyph.box for glyph in run if glyph.box])
        words.append(Word(text, box, min(each, default=None), each or None))
    return words


def spelt_as(text: str, recognition: Recognition) -> Recognition:
    """An engine's own text, with the boxes and confidences of the words that it lists apart.

    Its list can break Chinese or Thai where its text has no space, and lack the text's marks of
    direction. A run of several listed words is as sure as the least sure of them.
    """
    from rapidfuzz.distance import Levenshtein

    runs, listed = text.split(), recognition.words
    if not runs or not listed:
        return Recognition(text if runs else "")
    places = [(word, n) for word in listed for n in range(len(word.text))]
    alignment = Levenshtein.opcodes("".join(runs), "".join(word.text for word in listed))
    matched = (
        None if step.tag == "delete" else places[step.dest_start + n]
        for step in alignment
        for n in range(step.src_end - step.src_start)
    )
    words, nearest = [], places[0]
    for run in runs:
        found = list(islice(matched, len(run)))
        # A character that the list lacks goes with another of its run, or else the run before.
        nearest = next(filter(None, found), nearest)
        parts = [place or nearest for place in found]
        box = _union([word.box for word, _ in parts if word.box])
        rated = [word.confidence for word, _ in parts if word.confidence is not None]
        each = tuple(w.character_confidences[n] for w, n in parts if w.character_confidences)
        complete = len(each) == len(run)
        words.append(Word(run, box, min(rated, default=None), each if complete else None))
    return Recognition(text, tuple(words), recognition.confidence_level)


def checked(recognition: Recognition) -> Recognition:
    """The recognition, if it keeps the promises that scoring relies on."""
    if len(recognition.text) > MAX_CHARACTERS:
        raise EngineError(f"it gave more than {MAX_CHARACTERS:,} characters for one image")
    recognition.text.encode()  # A lone surrogate could be neither stored nor shown.
    if recognition.words and [w.text for w in recognition.words] != recognition.text.split():
        raise EngineError("its words are not the runs of its text between white space")
    for word in recognition.words:
        each = word.character_confidences or ()
        if each and len(each) != len(word.text):
            raise EngineError("a word has not one confidence for each of its characters")
        for confidence in (word.confidence or 0, *each):
            if not 0 <= confidence <= 1:
                raise EngineError(f"confidences run from 0 to 1, but it gave {confidence}")
    return recognition


def joined(parts: Sequence[tuple[Recognition, tuple[int, int]]]) -> Recognition:
    """The pages or zones of one sample as one text, with each box moved by its part's origin."""
    if len(parts) == 1 and parts[0][1] == (0, 0):
        return parts[0][0]
    words: list[Word] = []
    if any(part.words for part, _ in parts):
        for part, (x, y) in parts:
            for word in part.words or map(Word, part.text.split()):
                if box := word.box:
                    word = word._replace(box=(box[0] + x, box[1] + y, box[2] + x, box[3] + y))
                words.append(word)
    levels = {part.confidence_level for part, _ in parts if part.words}
    return Recognition(
        text="\n".join(part.text for part, _ in parts if part.text),
        words=tuple(words),
        confidence_level=next((level for level in _COARSEST_FIRST if level in levels), None),
        truncated=any(part.truncated for part, _ in parts),
        input_tokens=sum(part.input_tokens for part, _ in parts),
        output_tokens=sum(part.output_tokens for part, _ in parts),
    )


def _split(word: Word) -> list[Word]:
    if word.text.split() == [word.text]:
        return [word]
    each = word.character_confidences or [None] * len(word.text)
    parts = words_of(Glyph(c, word.box, sure) for c, sure in zip(word.text, each, strict=True))
    return [part._replace(confidence=word.confidence) for part in parts]


def _union(boxes: Sequence[Box]) -> Box | None:
    if not boxes:
        return None
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)

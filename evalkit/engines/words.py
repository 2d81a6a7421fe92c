"""Building a Document whose words are exactly the runs of its text between white space."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from evalkit.engines.base import EngineError
from evalkit.formats.answers import MAX_CHARACTERS, TOO_LONG
from evalkit.formats.layout import character, union, words_of
from evalkit.records import ConfidenceLevel, Document, Word

REJECT = "~"
"""Stands for a character that the engine saw but could not read, as the ISRI rules expect."""


def from_lines(lines: Iterable[Iterable[Word]], level: ConfidenceLevel | None) -> Document:
    """Blank words are dropped, and one that holds spaces is split."""
    rows = [[part for word in line for part in _split(word)] for line in lines]
    text = "\n".join(" ".join(word.text for word in row) for row in rows if row)
    return Document(text, tuple(word for row in rows for word in row), level)


def spelt_as(text: str, recognition: Document) -> Document:
    """An engine's own text, with the boxes and confidences of the words that it lists apart.

    Its list can break Chinese or Thai where its text has no space, and lack the text's marks of
    direction. A run of several listed words is as sure as the least sure of them.
    """
    from rapidfuzz.distance import Levenshtein

    runs, listed = text.split(), recognition.words
    if not runs or not listed:
        return Document(text if runs else "")
    if runs == [word.text for word in listed]:
        return Document(text, listed, recognition.confidence_level)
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
        box = union([word.box for word, _ in parts if word.box])
        rated = [word.confidence for word, _ in parts if word.confidence is not None]
        each = tuple(w.character_confidences[n] for w, n in parts if w.character_confidences)
        complete = len(each) == len(run)
        words.append(Word(run, box, min(rated, default=None), each if complete else None))
    return Document(text, tuple(words), recognition.confidence_level)


def checked(recognition: Document) -> Document:
    """The recognition, if it keeps the promises that scoring relies on."""
    if len(recognition.text) > MAX_CHARACTERS:
        raise EngineError(TOO_LONG)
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


def _split(word: Word) -> list[Word]:
    if word.text.split() == [word.text]:
        return [word]
    each = word.character_confidences or [None] * len(word.text)
    parts = words_of(character(c, word.box, sure) for c, sure in zip(word.text, each, strict=True))
    return [part._replace(confidence=word.confidence) for part in parts]

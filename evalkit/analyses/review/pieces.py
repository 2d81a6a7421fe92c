"""Cutting several readings of a page at the same places, into pieces that a person can judge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from evalkit.scoring.alignment import Edit, align
from evalkit.scoring.rules import Rules
from evalkit.support.lazy import lazy

Characters = Sequence[str]
Places = NDArray[np.int64]

_LONGEST_WORD, _MARGIN = 20, 2
"""Where no space is this near, as in Chinese, a dispute takes in a margin instead of its word."""
_LONGEST, _PART = 90, 45
"""A piece of more characters is cut into parts of about so many."""
_CONTEXT_WORDS, _CONTEXT_CHARACTERS = 5, 45


@dataclass
class Page:
    texts: list[Characters]
    cuts: list[list[int]]
    """For each text, where each piece starts, and where the last one ends."""
    guides: list[int]
    """For each piece, the text that it was cut along, which also gives its context."""

    def pieces(self, text: int) -> list[Characters]:
        whole = self.texts[text]
        return [whole[start:end] for start, end in pairwise(self.cuts[text])]

    def piece(self, text: int, number: int) -> str:
        return "".join(self.texts[text][slice(*self.cuts[text][number : number + 2])])

    def starts(self, number: int) -> list[int]:
        """Where a piece lies in each text, in code points."""
        return [offsets[number] for offsets in self._offsets]

    @lazy
    def _offsets(self) -> list[list[int]]:
        lengths = (map(len, map("".join, self.pieces(text))) for text in range(len(self.texts)))
        return [[0, *accumulate(each)] for each in lengths]

    def context(self, text: int, number: int) -> tuple[str, str]:
        """A few words on each side of a piece, with any space at the piece's own edges."""
        whole, (start, end) = self.texts[text], self.cuts[text][number : number + 2]
        lead, trail = edges(self.piece(text, number))
        before = "".join(whole[max(0, start - _CONTEXT_CHARACTERS) : start]) + lead
        after = trail + "".join(whole[end : end + _CONTEXT_CHARACTERS])
        kept = _CONTEXT_WORDS + 1
        return " ".join(before.split(" ")[-kept:]), " ".join(after.split(" ")[:kept])


def edges(piece: str) -> tuple[str, str]:
    return (" " if piece.startswith(" ") else ""), (" " if piece[1:].endswith(" ") else "")


def flat(text: str, rules: Rules) -> str:
    """The text as it is compared. No one can type a line break in an answer, so it is a space."""
    return rules.normalise(text).replace("\n", " ").strip()


def cut_page(given: Sequence[str], contenders: int, rules: Rules) -> Page:
    """Runs of words in which the first `contenders` texts differ, and the lines between them."""
    texts = [rules.characters(flat(text, rules)) for text in given]
    longest = max(map(len, texts[:contenders]))
    guide = next(n for n, text in enumerate(texts) if 2 * len(text) >= longest)
    along = texts[guide]
    edits = [align(along, text).edits if text != along else [] for text in texts]
    starts, ends = _disputes(along, [edit for each in edits[:contenders] for edit in each])
    lines = rules.lines(given[guide])
    line_ends = np.array([*accumulate(len(rules.characters(line)) + 1 for line in lines)], int) - 1
    is_free = np.searchsorted(starts - 1, line_ends, "right") == np.searchsorted(ends, line_ends)
    free = [end for end in line_ends[is_free].tolist() if end < len(along) and along[end] == " "]
    inner = sorted({*starts.tolist(), *ends.tolist(), *free} - {0, len(along)})
    page = Page(texts, [[0] for _ in texts], [])
    _extend(page, guide, _projected(texts, guide, edits, inner), contenders)
    return page


def _spaces(text: Characters) -> Places:
    if isinstance(text, str):
        return np.flatnonzero(np.frombuffer(text.encode("utf-32-le", "replace"), "<u4") == ord(" "))
    return np.flatnonzero([character == " " for character in text])


def _disputes(text: Characters, edits: list[Edit]) -> tuple[Places, Places]:
    """Where the runs of edited words start and end."""
    spans = sorted((place, place + (kind != "insert")) for kind, place, _ in edits)
    first, last = np.array(spans, int).reshape(-1, 2).T
    spaces = np.concatenate([[-1], _spaces(text), [len(text)]])
    starts = spaces[np.searchsorted(spaces, first) - 1] + 1
    ends = spaces[np.searchsorted(spaces, last)]
    unspaced = ends - starts > 2 * _LONGEST_WORD
    unspaced |= (first - starts > _LONGEST_WORD) | (ends - last > _LONGEST_WORD)
    starts = np.where(unspaced, np.maximum(first - _MARGIN, starts), starts)
    ends = np.where(unspaced, np.minimum(last + _MARGIN, ends), ends)
    starts, ends = np.minimum.accumulate(starts[::-1])[::-1], np.maximum.accumulate(ends)
    apart = starts[1:] > ends[:-1] + 1
    return np.append(starts[:1], starts[1:][apart]), np.append(ends[:-1][apart], ends[-1:])


def _projected(
    texts: Sequence[Characters], guide: int, edits: list[list[Edit]], cuts: list[int]
) -> list[list[int]]:
    """Where the guide's pieces end in each text. What is inserted at a cut stays with its word."""
    places = np.array(cuts, int)
    at_space = np.array([texts[guide][cut] == " " for cut in cuts], bool)
    found = []
    for text, own in zip(texts, edits, strict=True):
        inserted = [place for kind, place, _ in own if kind == "insert"]
        deleted = [place for kind, place, _ in own if kind == "delete"]
        shifts = np.searchsorted(inserted, places + at_space) - np.searchsorted(deleted, places)
        found.append([*(places + shifts).tolist(), len(text)])
    return found


def _extend(page: Page, guide: int, ends: list[list[int]], contenders: int) -> None:
    """Add pieces, whose `ends` count from the page's last cut. Long ones are cut again."""
    places = np.array([[0, *each] for each in ends]) + [[cuts[-1]] for cuts in page.cuts]
    is_long = np.diff(places[:contenders]).max(axis=0) > _LONGEST
    done = 0
    for number in [*np.flatnonzero(is_long).tolist(), len(is_long)]:
        for cuts, own in zip(page.cuts, places, strict=True):
            cuts.extend(own[done + 1 : number + 1].tolist())
        page.guides.extend([guide] * (number - done))
        if number < len(is_long):
            spans = zip(page.texts, places[:, number : number + 2].tolist(), strict=True)
            _extend(page, *_parts([text[a:b] for text, (a, b) in spans], contenders), contenders)
        done = number + 1


def _parts(texts: list[Characters], contenders: int) -> tuple[int, list[list[int]]]:
    """Cut along the first text, unless it lacks much of another."""
    sizes = [len(text) for text in texts[:contenders]]
    guide = next(n for n, size in enumerate(sizes) if size > max(0.8 * max(sizes), _LONGEST))
    edits = [align(texts[guide], text).edits for text in texts]
    edited = {place for each in edits[:contenders] for kind, place, _ in each if kind != "insert"}
    return guide, _projected(texts, guide, edits, list(_breaks(texts[guide], edited)))


def _breaks(text: Characters, edited: set[int]) -> Iterator[int]:
    """At spaces that all have, if there are any."""
    last = 0
    while len(text) - last > _LONGEST:
        aim = last + _PART
        near = range(aim - _LONGEST_WORD, aim + _LONGEST_WORD)
        yield (last := min((text[n] != " ", n in edited, abs(n - aim), n) for n in near)[-1])

"""Find the lines of an output, and parts of its lines, whose place in the truth is certain."""

from __future__ import annotations

import re
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from Levenshtein import distance

from evalkit.scoring.alignment import Match
from evalkit.scoring.tiling import Tiling

SHORTEST_ANCHOR = 6
LEAST_EVIDENCE = 14
"""How many matched characters it takes to fix where a part of a line belongs."""
_FLANK, _FLANK_ERRORS = 16, 0.45
"""With fewer, so many characters on one side may have at most this share of errors."""
DRIFT = 8
"""How far the gaps between two matches may differ, in the two texts, within one part."""

SPACE = re.compile("[ \n]")
_LAST_SPACE = re.compile(r"[ \n][^ \n]*\Z")


class Lines(NamedTuple):
    text: str
    starts: list[int]
    """Where each line starts, and where one more would."""

    def each(self) -> Iterator[tuple[int, str]]:
        return ((start, self.text[start : end - 1]) for start, end in pairwise(self.starts))


@dataclass(slots=True)
class Piece:
    """A stretch of the output, and where in the truth it belongs if that is known."""

    start: int
    end: int
    truth_start: int = -1
    truth_end: int = -1
    evidence: int = 0
    room_before: int = 0
    room_after: int = 0
    beside: Piece | None = None
    """The part of its line that a loose piece stays with if it has no place of its own."""

    def move_start(self, start: int) -> None:
        self.truth_start += max(start - self.start, -self.room_before)
        self.start = start

    def move_end(self, end: int) -> None:
        self.truth_end += min(end - self.end, self.room_after)
        self.end = end


def anchor(truth: Lines, output: Lines, settled: Iterable[Match]) -> list[list[Piece]]:
    """For each line of the output, its parts that have a place. `settled` needs no search."""
    tiling = Tiling(truth.text, output.text)
    # A match that ran on into the next line would often do so by chance.
    for side, taken in (truth, tiling.truth_taken), (output, tiling.output_taken):
        for start in side.starts[1:-1]:
            taken[start - 1] = 1
    whole = _identical_lines(truth, output)
    for piece in whole.values():
        tiling.take(piece.truth_start, piece.start, piece.evidence)
    for match in settled:
        for free in tiling.free_parts(match, SHORTEST_ANCHOR):
            tiling.take(*free)
    matches = tiling.match_down_to(SHORTEST_ANCHOR)[len(whole) :]
    lines = _chains(sorted(matches, key=lambda match: match[1]), output.starts)
    for parts in lines:
        parts[:] = [part for part in parts if _is_sure(part, truth.text, output.text)]
        for part in parts:
            _trim(part, output.text)
    for line, piece in whole.items():
        lines[line] = [piece]
    _measure_room(chain.from_iterable(lines), truth.starts)
    return lines


def _identical_lines(truth: Lines, output: Lines) -> dict[int, Piece]:
    """These go first, or a line of a list might be taken for one that is nearly its twin."""
    places: dict[str, list[int]] = defaultdict(list)
    for start, text in reversed(list(truth.each())):
        places[text].append(start)
    found = {}
    for line, (start, text) in enumerate(output.each()):
        if text and places.get(text):
            place, length = places[text].pop(), len(text)
            found[line] = Piece(start, start + length + 1, place, place + length + 1, length)
    return found


def _chains(anchors: list[Match], output_lines: list[int]) -> list[list[Piece]]:
    """For each line, the chains of matches that keep step with each other."""
    lines: list[list[Piece]] = [[] for _ in output_lines[1:]]
    for i, j, length in anchors:
        _link(lines[bisect(output_lines, j) - 1], i, j, length)
    return lines


def _link(parts: list[Piece], i: int, j: int, length: int) -> None:
    # A stray match or two may lie between the links of a chain.
    for back, part in enumerate(reversed(parts[-3:])):
        if i >= part.truth_end and abs(i - part.truth_end - j + part.end) <= DRIFT:
            del parts[len(parts) - back :]
            part.end, part.truth_end = j + length, i + length
            part.evidence += length
            return
        if part.evidence >= LEAST_EVIDENCE:
            break
    parts.append(Piece(j, j + length, i, i + length, length))


def _is_sure(part: Piece, truth: str, output: str) -> bool:
    """Whether enough is matched, or else the text on one side of the match is alike too."""
    if part.evidence >= LEAST_EVIDENCE:
        return True
    n = _FLANK
    sides = (
        (truth[part.truth_end : part.truth_end + n], output[part.end : part.end + n]),
        (
            truth[max(part.truth_start - n, 0) : part.truth_start],
            output[max(part.start - n, 0) : part.start],
        ),
    )
    return any(
        all(side) and distance(*side) <= _FLANK_ERRORS * max(map(len, side)) for side in sides
    )


def _measure_room(parts: Iterable[Piece], truth_lines: list[int]) -> None:
    """How much of its line in the truth is unclaimed on either side of each part."""
    edges = [Piece(0, 0, 0, 0), Piece(0, 0, truth_lines[-1], truth_lines[-1])]
    ordered = [edges[0], *sorted(parts, key=lambda part: part.truth_start), edges[1]]
    for first, second in pairwise(ordered):
        line_end = truth_lines[bisect_left(truth_lines, first.truth_end)]
        line_start = truth_lines[bisect(truth_lines, second.truth_start) - 1]
        first.room_after = max(0, min(second.truth_start, line_end) - first.truth_end)
        second.room_before = max(0, second.truth_start - max(first.truth_end, line_start))


def _trim(part: Piece, output: str) -> None:
    """Shrink a part to whole words, since a match may run on into the next word by chance."""
    if part.start and (space := SPACE.search(output, part.start - 1, part.start + DRIFT - 2)):
        part.move_start(space.end())
    if space := _LAST_SPACE.search(output, max(part.start + 1, part.end - DRIFT), part.end):
        part.move_end(space.start() + 1)

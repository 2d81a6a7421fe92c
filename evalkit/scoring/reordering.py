"""Put the lines of an output, and parts of its lines, in the order of the truth.

The result is the same characters in another order, so its errors are a true edit distance.
"""

from __future__ import annotations

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING

from rapidfuzz.fuzz import partial_ratio_alignment

from evalkit.scoring.alignment import Match
from evalkit.scoring.segments import as_strings
from evalkit.scoring.tiling import Tiling

if TYPE_CHECKING:
    from evalkit.scoring.score import Score

_SETTLED = 20
"""A match this long in the ordinary alignment is no accident, and needs no search."""
_SHORTEST_ANCHOR = 6
_LEAST_EVIDENCE = 14
"""How many matched characters it takes to fix where a part of a line belongs."""
_DRIFT = 8
"""How far the gaps between two matches may differ, in the two texts, within one part."""
_LIKENESS = 0.6
_LONGEST_LOOSE, _REACH = 200, 5000
"""The longest unanchored piece that is looked for in the truth, and how far to either side."""

_COVERED = "\0"
_SPACE = re.compile("[ \n]")


@dataclass(slots=True)
class _Piece:
    """A stretch of the output, and where in the truth it belongs if that is known."""

    start: int
    end: int
    truth_start: int = -1
    truth_end: int = -1
    evidence: int = 0
    room_before: int = 0
    room_after: int = 0


def reorder(score: Score) -> Sequence[str] | None:
    """The characters of the output in a better order, or None if they stay as they are."""
    characters = score.alignment.output
    truth, output = as_strings(score.alignment.truth, characters)
    if not truth or not output:
        return None
    truth_lines = _line_starts(score, score.given_truth, truth)
    output_lines = _line_starts(score, score.given_output, output)
    if len(output_lines) == 2 and len(output) < 2 * _LEAST_EVIDENCE and len(truth_lines) == 2:
        return None
    tiling = Tiling(truth, output)
    for i, j, length in score.alignment.matches():
        if length >= _SETTLED:
            tiling.take(i, j, length)
    anchors = _within_lines(tiling.match_down_to(_SHORTEST_ANCHOR), truth_lines, output_lines)
    lines = _anchored_parts(anchors, output_lines)
    _measure_room(list(chain.from_iterable(lines)), truth_lines)
    # Every piece ends with its white space, so the last line needs some too.
    ending = "" if output.endswith("\n") else "\n" if score.rules.name == "isri" else " "
    output += ending
    pieces = [
        piece
        for parts, (start, end) in zip(lines, pairwise(output_lines), strict=True)
        for piece in _cut_line(parts, start, end, output)
    ]
    _place_loose(pieces, truth, output)
    ordered = sorted(pieces, key=lambda piece: piece.truth_start + piece.truth_end)
    if ordered == pieces:
        return None
    padded = [*characters, *ending]
    result = list(chain.from_iterable(padded[piece.start : piece.end] for piece in ordered))
    if ending:
        del result[max(k for k, character in enumerate(result) if character == ending)]
    return "".join(result) if isinstance(characters, str) else result


def _line_starts(score: Score, given: str, text: str) -> list[int]:
    """Where each line starts, and where one more would."""
    if score.rules.name == "isri":
        lengths = map(len, text.removesuffix("\n").split("\n"))
    else:
        lengths = map(len, map(score.rules.characters, score.rules.lines(given)))
    return list(accumulate((length + 1 for length in lengths), initial=0))


def _within_lines(
    matches: list[Match], truth_lines: list[int], output_lines: list[int]
) -> Iterator[Match]:
    """Matches in the order of the output, without the bits that run on into a line by chance."""
    for i, j, length in sorted(matches, key=lambda match: match[1]):
        cuts = {0, length}
        for place, starts in ((i, truth_lines), (j, output_lines)):
            inside = starts[bisect(starts, place) : bisect_left(starts, place + length)]
            cuts.update(start - place for start in inside)
        for start, end in pairwise(sorted(cuts)):
            if end - start >= _SHORTEST_ANCHOR:
                yield i + start, j + start, end - start


def _anchored_parts(anchors: Iterator[Match], output_lines: list[int]) -> list[list[_Piece]]:
    """For each line, the chains of matches that keep step with each other."""
    lines: list[list[_Piece]] = [[] for _ in output_lines[1:]]
    for i, j, length in anchors:
        parts = lines[bisect(output_lines, j) - 1]
        # A stray match or two may lie between the links of a chain.
        for back, part in enumerate(reversed(parts[-3:])):
            if i >= part.truth_end and abs(i - part.truth_end - j + part.end) <= _DRIFT:
                del parts[len(parts) - back :]
                part.end, part.truth_end = j + length, i + length
                part.evidence += length
                break
            if part.evidence >= _LEAST_EVIDENCE:
                parts.append(_Piece(j, j + length, i, i + length, length))
                break
        else:
            parts.append(_Piece(j, j + length, i, i + length, length))
    return [[part for part in parts if part.evidence >= _LEAST_EVIDENCE] for parts in lines]


def _measure_room(parts: list[_Piece], truth_lines: list[int]) -> None:
    """How much of its line in the truth is unclaimed on either side of each part."""
    edges = [_Piece(0, 0, 0, 0), _Piece(0, 0, truth_lines[-1], truth_lines[-1])]
    ordered = [edges[0], *sorted(parts, key=lambda part: part.truth_start), edges[1]]
    for first, second in pairwise(ordered):
        line_end = truth_lines[bisect_left(truth_lines, first.truth_end)]
        line_start = truth_lines[bisect(truth_lines, second.truth_start) - 1]
        first.room_after = max(0, min(second.truth_start, line_end) - first.truth_end)
        second.room_before = max(0, second.truth_start - max(first.truth_end, line_start))


def _cut_line(parts: list[_Piece], start: int, end: int, output: str) -> Iterator[_Piece]:
    """Share the text between parts out to those that have room for it. The rest is loose."""
    for left, right in pairwise([None, *parts, None]):
        low, high = left.end if left else start, right.start if right else end
        after, before = left.room_after if left else 0, right.room_before if right else 0
        if after + before + 1 >= high - low:
            after = (high - low) * after // max(after + before, 1) if right else high - low
            first = second = _word_start(output, low + after, low, high) if left else low
        else:
            first = _word_start(output, low + after, low, high) if left else low
            second = _word_start(output, high - before, first, high) if right else high
        if left:
            left.truth_end += min(first - low, left.room_after)
            left.end = first
            yield left
        if first < second:
            yield _Piece(first, second)
        if right:
            right.truth_start -= min(high - second, right.room_before)
            right.start = second


def _word_start(output: str, near: int, low: int, high: int) -> int:
    """The cut nearest to `near` that follows white space, if there is one close by."""
    spaces = _SPACE.finditer(output, max(low - 1, near - _DRIFT, 0), min(high + 1, near + _DRIFT))
    cut = min((space.end() for space in spaces), key=lambda cut: abs(cut - near), default=near)
    return min(cut, high)


def _place_loose(pieces: list[_Piece], truth: str, output: str) -> None:
    """Find each loose piece, longest first, in what is left of the truth; else it stays put."""
    spare = [" ", *truth.replace("\n", " "), " "]

    def cover(piece: _Piece) -> None:
        start, end = piece.truth_start + 1, min(piece.truth_end, len(truth)) + 1
        if end - start > 2:
            spare[start + 1 : end - 1] = _COVERED * (end - start - 2)
        for edge in (start, end - 1):
            if start <= edge < end and spare[edge] != " ":
                spare[edge] = _COVERED

    loose, place = [], 0
    for piece in pieces:
        if piece.evidence:
            cover(piece)
            place = piece.truth_end
        elif piece.end - piece.start <= _LONGEST_LOOSE:
            loose.append((piece.start - piece.end, piece.start, place, piece))
            place += piece.end - piece.start
    for _, _, place, piece in sorted(loose):
        if found := _find(output[piece.start : piece.end].strip(), spare, min(place, len(truth))):
            piece.truth_start, piece.truth_end = found
            cover(piece)
    for previous, piece in pairwise([_Piece(0, 0, 0, 0), *pieces]):
        if piece.truth_start < 0:
            piece.truth_start, piece.truth_end = previous.truth_start, previous.truth_end


def _find(text: str, spare: list[str], near: int) -> tuple[int, int] | None:
    """Where in the truth the spare text is most like `text`, looking close by first."""
    if not text:
        return None
    wanted = f" {text} "
    cutoff = 100 * (_LIKENESS * len(text) + 2) / len(wanted)
    best = None
    for reach in (len(wanted) + _DRIFT, _REACH):
        start = max(0, near - reach)
        window = "".join(spare[start : near + reach]).ljust(len(wanted), _COVERED)
        found = partial_ratio_alignment(wanted, window, score_cutoff=min(cutoff, 100))
        if found:
            best = start + found.dest_start, start + max(found.dest_end - 2, found.dest_start)
            if found.score > 90:
                break
            cutoff = found.score + 5
    return best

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

from rapidfuzz.distance import Levenshtein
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
_FLANK, _FLANK_LIKENESS = 16, 0.55
"""With fewer, so many characters on one side must be this alike."""
_DRIFT = 8
"""How far the gaps between two matches may differ, in the two texts, within one part."""
_LIKENESS = 0.6
_LONGEST_LOOSE, _REACH = 200, 5000
"""The longest unanchored piece that is looked for in the truth, and how far to either side."""

_COVERED = "\0"
_SPACE = re.compile("[ \n]")
_LAST_SPACE = re.compile(r"[ \n][^ \n]*\Z")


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
    beside: _Piece | None = None
    """The part of its line that a loose piece stays with if it has no place of its own."""

    def move_start(self, start: int) -> None:
        self.truth_start += max(start - self.start, -self.room_before)
        self.start = start

    def move_end(self, end: int) -> None:
        self.truth_end += min(end - self.end, self.room_after)
        self.end = end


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
    lines = [
        [part for part in parts if _is_sure(part, truth, output)]
        for parts in _anchored_parts(anchors, output_lines)
    ]
    anchored = list(chain.from_iterable(lines))
    for part in anchored:
        _trim(part, output)
    _measure_room(anchored, truth_lines)
    # Every piece ends with its white space, so the last line needs some too.
    ending = "" if output.endswith("\n") else "\n" if score.rules.name == "isri" else " "
    output += ending
    pieces = [
        piece
        for parts, (start, end) in zip(lines, pairwise(output_lines), strict=True)
        for piece in _cut_line(parts, start, end, truth, output)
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
    return lines


def _is_sure(part: _Piece, truth: str, output: str) -> bool:
    """Whether enough is matched, or else the text on one side of the match is alike too."""
    if part.evidence >= _LEAST_EVIDENCE:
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
        all(side) and Levenshtein.normalized_similarity(*side) >= _FLANK_LIKENESS for side in sides
    )


def _measure_room(parts: list[_Piece], truth_lines: list[int]) -> None:
    """How much of its line in the truth is unclaimed on either side of each part."""
    edges = [_Piece(0, 0, 0, 0), _Piece(0, 0, truth_lines[-1], truth_lines[-1])]
    ordered = [edges[0], *sorted(parts, key=lambda part: part.truth_start), edges[1]]
    for first, second in pairwise(ordered):
        line_end = truth_lines[bisect_left(truth_lines, first.truth_end)]
        line_start = truth_lines[bisect(truth_lines, second.truth_start) - 1]
        first.room_after = max(0, min(second.truth_start, line_end) - first.truth_end)
        second.room_before = max(0, second.truth_start - max(first.truth_end, line_start))


def _trim(part: _Piece, output: str) -> None:
    """Shrink a part to whole words, since a match may run on into the next word by chance."""
    if part.start and (space := _SPACE.search(output, part.start - 1, part.start + _DRIFT - 2)):
        part.move_start(space.end())
    if space := _LAST_SPACE.search(output, max(part.start + 1, part.end - _DRIFT), part.end):
        part.move_end(space.start() + 1)


def _cut_line(
    parts: list[_Piece], start: int, end: int, truth: str, output: str
) -> Iterator[_Piece]:
    """Each part takes the text beside it that is like the truth there. The rest is loose."""
    for left, right in pairwise([None, *parts, None]):
        low, high = left.end if left else start, right.start if right else end
        gap = output[low:high]
        after = truth[left.truth_end : left.truth_end + left.room_after] if left else ""
        before = truth[right.truth_start - right.room_before : right.truth_start] if right else ""
        if not (left and right) and abs(len(after + before) - len(gap)) <= 2 and parts:
            first = second = len(gap) if left else 0
        else:
            first, second = _best_cuts(gap, after, before)
        if left:
            left.move_end(low + first)
            yield left
        if right:
            right.move_start(low + second)
        if first < second:
            yield _Piece(low + first, low + second, beside=left or right)


def _best_cuts(gap: str, after: str, before: str) -> tuple[int, int]:
    """Where the start of a gap stops being like `after`, and its end starts being like `before`."""
    cuts = [space.end() for space in _SPACE.finditer(gap, 0, len(gap) - 1)]
    cuts = [0, *(cuts if cuts or len(gap) < 2 * _DRIFT else range(1, len(gap))), len(gap)]

    def gain(length: int, text: str, wanted: str) -> float:
        return _LIKENESS * length - Levenshtein.distance(text, wanted)

    starts = [(gain(c, gap[:c], after[:c]), c) for c in cuts if c <= _reach(after)]
    ends = [
        (gain(n, gap[c:], before[max(len(before) - n, 0) :]), c)
        for c in cuts
        if (n := len(gap) - c) <= _reach(before)
    ]
    pairs = ((a + b, first, second) for a, first in starts for b, second in ends if first <= second)
    return max(pairs)[1:]


def _reach(room: str) -> int:
    return min(len(room) * 3 // 2, _LONGEST_LOOSE)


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
            anchor = piece.beside or previous
            piece.truth_start, piece.truth_end = anchor.truth_start, anchor.truth_end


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

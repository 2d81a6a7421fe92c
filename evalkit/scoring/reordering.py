"""Put the lines of an output, and parts of its lines, in the order of the truth.

The result is the same characters in another order, so its errors are a true edit distance.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise

from Levenshtein import distance
from rapidfuzz.fuzz import partial_ratio_alignment

from evalkit.scoring.alignment import Alignment, align
from evalkit.scoring.anchoring import DRIFT, LEAST_EVIDENCE, SPACE, Lines, Piece, anchor
from evalkit.scoring.pair import Pair
from evalkit.scoring.segments import as_strings
from evalkit.scoring.wildcards import align_wildcards

_SETTLED, _ORDERLY_CER = 20, 0.25
"""A match this long is no accident in an ordinary alignment with no more errors than that."""
_LIKENESS = 0.6
_LONGEST_LOOSE, _REACH = 200, 5000
"""The longest unanchored piece that is looked for in the truth, and how far to either side."""

_COVERED = "\0"


def order_free_alignment(pair: Pair) -> Alignment:
    """After the flexible character accuracy of Clausner and others (2020), with our own search."""
    reordered = reorder(pair) if pair.has_wildcards or _could_gain(pair.alignment) else None
    if reordered is None:
        return pair.alignment
    if pair.has_wildcards:
        again = align_wildcards(pair.truth, "".join(reordered))
    else:
        again = align(pair.alignment.truth, reordered)
    return again if len(again.edits) < pair.character_errors else pair.alignment


def _could_gain(alignment: Alignment) -> bool:
    """No order has fewer errors than the characters that one text has more of than the other."""
    lost, put = alignment.unmatched_truth(), alignment.unmatched_output()
    return max(len(lost), len(put)) < len(alignment.edits) or not set(lost).isdisjoint(put)


def reorder(pair: Pair) -> Sequence[str] | None:
    """The characters of the output in a better order, or None if they stay as they are."""
    characters = pair.alignment.output
    truth, output = as_strings(pair.alignment.truth, characters)
    if not truth or not output:
        return None
    truth_lines = _lines(pair, pair.given_truth, truth)
    output_lines = _lines(pair, pair.given_output, output)
    if (
        len(truth_lines.starts) == len(output_lines.starts) == 2
        and len(output) < 2 * LEAST_EVIDENCE
    ):
        return None
    orderly = pair.character_errors <= _ORDERLY_CER * len(truth)
    settled = (match for match in pair.alignment.matches() if match[2] >= _SETTLED)
    lines = anchor(truth_lines, output_lines, settled if orderly else ())
    # Every piece ends with its white space, so the last line needs some too.
    ending = "" if output.endswith("\n") else pair.rules.line_break
    output += ending
    pieces = [
        piece
        for parts, (start, end) in zip(lines, pairwise(output_lines.starts), strict=True)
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


def _lines(pair: Pair, given: str, text: str) -> Lines:
    if pair.rules.line_break == "\n":
        lengths = map(len, text.removesuffix("\n").split("\n"))
    else:
        lengths = map(len, map(pair.rules.characters, pair.rules.lines(given)))
    return Lines(text, list(accumulate((length + 1 for length in lengths), initial=0)))


def _cut_line(parts: list[Piece], start: int, end: int, truth: str, output: str) -> Iterator[Piece]:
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
            yield Piece(low + first, low + second, beside=left or right)


def _best_cuts(gap: str, after: str, before: str) -> tuple[int, int]:
    """Where the start of a gap stops being like `after`, and its end starts being like `before`."""
    cuts = [space.end() for space in SPACE.finditer(gap, 0, len(gap) - 1)]
    cuts = [0, *(cuts if cuts or len(gap) < 2 * DRIFT else range(1, len(gap))), len(gap)]

    def gain(length: int, text: str, wanted: str) -> float:
        return _LIKENESS * length - distance(text, wanted)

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


def _place_loose(pieces: list[Piece], truth: str, output: str) -> None:
    """Find each loose piece, longest first, in what is left of the truth; else it stays put."""
    spare = [" ", *truth.replace("\n", " "), " "]

    def cover(piece: Piece) -> None:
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
    for previous, piece in pairwise([Piece(0, 0, 0, 0), *pieces]):
        if piece.truth_start < 0:
            host = piece.beside or previous
            piece.truth_start, piece.truth_end = host.truth_start, host.truth_end


def _find(text: str, spare: list[str], near: int) -> tuple[int, int] | None:
    """Where in the truth the spare text is most like `text`, looking close by first."""
    if not text:
        return None
    wanted = f" {text} "
    cutoff = 100 * (_LIKENESS * len(text) + 2) / len(wanted)
    best = None
    for reach in (len(wanted) + DRIFT, _REACH):
        start = max(0, near - reach)
        window = "".join(spare[start : near + reach]).ljust(len(wanted), _COVERED)
        found = partial_ratio_alignment(wanted, window, score_cutoff=min(cutoff, 100))
        if found:
            best = start + found.dest_start, start + max(found.dest_end - 2, found.dest_start)
            if found.score > 90:
                break
            cutoff = found.score + 5
    return best

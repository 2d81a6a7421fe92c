"""Alignment where a wildcard in the truth stands for any one character or none, at no cost.

No library has this. It is Myers's bit-parallel edit distance, in which a row of the table is two
integers: the columns at which the distance rises, and those at which it falls.
"""

from collections.abc import Iterator

from evalkit.scoring.alignment import Alignment, Edit, align
from evalkit.scoring.rules import WILDCARD
from evalkit.scoring.subsequence import bit_masks

_MOST_CELLS = 150_000_000
"""A larger table is cut in two, so that memory stays in proportion to the text."""


def align_wildcards(truth: str, output: str) -> Alignment:
    """The alignment's truth has what each wildcard stood for in place of it."""
    parts: list[str] = []
    edits: list[Edit] = []
    uncounted = ""
    truth_start = output_start = 0
    for piece in _pieces(truth, output):
        parts += piece.truth
        edits += [(kind, truth_start + i, output_start + j) for kind, i, j in piece.edits]
        uncounted += piece.uncounted
        truth_start += len(piece.truth)
        output_start += len(piece.output)
    return Alignment("".join(parts), output, edits, uncounted)


def _pieces(truth: str, output: str) -> Iterator[Alignment]:
    if WILDCARD not in truth:
        yield align(truth, output)
    elif len(truth) * len(output) <= _MOST_CELLS:
        yield _trace(truth, output)
    else:
        # The best path all but surely passes through the middle of a long match.
        i, j = align(truth, output).middle()
        yield from _pieces(truth[:i], output[:j])
        yield from _pieces(truth[i:], output[j:])


def _rows(truth: str, output: str) -> list[tuple[int, int, int]]:
    """For each prefix of the truth: its distance from nothing, the rises and the falls."""
    masks, full = bit_masks(output), (1 << len(output)) - 1
    counted, rises, falls = 0, full, 0
    rows = [(counted, rises, falls)]
    for character in truth:
        if character == WILDCARD:
            # Each cell becomes the lesser of the cell above and the one before that.
            later = (rises << 1) & full
            both = later & falls
            rises, falls = later ^ both, falls ^ both
        else:
            equal = masks.get(character, 0) | falls
            level = (((equal & rises) + rises) ^ rises) | equal
            higher = (falls | (full ^ (level | rises))) << 1 | 1
            lower = (rises & level) << 1
            rises, falls = (lower | (full ^ (level | higher))) & full, higher & level & full
            counted += 1
        rows.append((counted, rises, falls))
    return rows


def _trace(truth: str, output: str) -> Alignment:
    rows = _rows(truth, output)

    def distance(i: int, j: int) -> int:
        counted, rises, falls = rows[i]
        before = (1 << j) - 1
        return counted + (rises & before).bit_count() - (falls & before).bit_count()

    backwards: list[str] = []
    edits: list[Edit] = []  # Places in the truth count from its end until its length is known.
    uncounted = ""
    i, j = len(truth), len(output)
    while i or j:
        if i and truth[i - 1] == WILDCARD:
            if j and distance(i - 1, j - 1) == distance(i, j):
                j -= 1
                backwards.append(output[j])
                uncounted += output[j]
            i -= 1
            continue
        if i and j and truth[i - 1] == output[j - 1]:
            kind = ""
        elif i and j and distance(i - 1, j - 1) < distance(i, j):
            kind = "replace"
        else:
            kind = "delete" if i and distance(i - 1, j) < distance(i, j) else "insert"
        i, j = i - (kind != "insert"), j - (kind != "delete")
        if kind != "insert":
            backwards.append(truth[i])
        if kind:
            edits.append((kind, len(backwards), j))
    edits = [(kind, len(backwards) - back, j) for kind, back, j in reversed(edits)]
    return Alignment("".join(reversed(backwards)), output, edits, uncounted)

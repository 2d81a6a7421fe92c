"""From places in a text as it was compared back to places in the text as it was written."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from evalkit.scoring.alignment import Span, align
from evalkit.scoring.pair import Pair
from evalkit.scoring.rules import Rules
from evalkit.scoring.segments import clusters, has_clusters

Stretch = tuple[int, int]
"""Start and end, in code points."""


def error_spans(pair: Pair) -> list[Span]:
    """Each unbroken run of edits, in code points of the texts as they were compared."""
    truth, output, _, _ = pair.alignment
    spans = pair.alignment.errors()
    if not spans or (isinstance(truth, str) and isinstance(output, str)):
        return spans
    left, right = _offsets(truth), _offsets(output)
    return [(left[a], left[b], right[c], right[d]) for a, b, c, d in spans]


def as_written(
    written: str, compared: str, stretches: Iterable[Stretch], rules: Rules
) -> list[Stretch]:
    """Where these stretches of `compared` are in `written`. Both are in order, and never overlap.

    What the rules dropped between two stretches belongs to neither.
    """
    spaced = written.replace("\n", rules.line_break)
    if spaced.startswith(compared) and not spaced[len(compared) :].strip():
        return list(stretches)
    if rules.fold or rules.equivalences or rules.composed(written) != written:
        # Folding each character alone leaves little to the alignment, which could only guess.
        units = clusters(written) if has_clusters(written) and not rules.has_marks else written
        folded = list(map(_folding(rules).__getitem__, units))
        before, after = _offsets(units), _offsets(folded)
        places: Iterable[Stretch] = (
            (before[bisect_right(after, start) - 1], before[bisect_left(after, end)])
            for start, end in _traced("".join(folded), compared, stretches)
        )
    else:
        places = _traced(spaced, compared, stretches)
    found, done = [], 0
    for start, end in places:
        found.append((max(min(start, end), done), done := max(end, done)))
    return found


def _traced(source: str, result: str, stretches: Iterable[Stretch]) -> Iterator[Stretch]:
    changes = [(0, 0, 0, 0), *align(source, result, 1).errors()]
    starts = [change[2] for change in changes]
    for start, end in stretches:
        first, last, _, after = changes[bisect_right(starts, start) - 1]
        low = first if start < after else last + start - after
        _, last, _, after = changes[max(bisect_left(starts, end) - 1, 0)]
        yield low, low if start == end else last + max(end - after, 0)


class _Folding(dict[str, str]):
    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    def __missing__(self, character: str) -> str:
        # Between digits, which no fold joins to it, white space is not trimmed.
        self[character] = self._rules.normalise(f"0{character}0")[1:-1]
        return self[character]


_folding = lru_cache(maxsize=4)(_Folding)


def _offsets(units: Sequence[str]) -> Sequence[int]:
    return range(len(units) + 1) if isinstance(units, str) else [0, *accumulate(map(len, units))]

"""Text that a file gives twice: for a region, line or word, and again for its parts."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import Literal, get_args
from unicodedata import normalize

from Levenshtein import distance

from evalkit.errors import unknown
from evalkit.records import Doubt

Level = Literal["region", "line", "word", "glyph"]
LEVELS: tuple[Level, ...] = get_args(Level)

Span = tuple[int, int]

_ALIKE = 60
"""The similarity, in percent, from which a stretch of a region is an old reading of a line."""
_SHORTEST_LINE = 20
"""In letters. In a region without line breaks, less than this is taken for a corrected line end."""
_TAKEN = "\0"
_QUOTED_WORDS, _QUOTED_LETTERS = 3, 40


def letters(text: str) -> str:
    """What is compared: white space and the composition of accents make no difference."""
    return normalize("NFC", "".join(text.split()))


def depth_of(level: str | None) -> int:
    """The place among `LEVELS` of the one that decides the text."""
    if level and level not in LEVELS:
        raise unknown("level", level, LEVELS)
    return LEVELS.index(level or "line")


def located(parts: Sequence[str], whole: str, *, roughly: bool = False) -> list[Span | None]:
    """Where the letters of each part stand among those of `whole`. No two overlap."""
    rows: dict[str, list[Span]] = {}
    free = ""
    for row in map(letters, whole.split("\n")):
        rows.setdefault(row, []).append((len(free), len(free) + len(row)))
        free += row
    spans = [rows[part].pop(0) if part and rows.get(part) else None for part in parts]
    # Long parts go first, as a short one may also occur within them.
    for place in sorted(range(len(parts)), key=lambda i: (not spans[i], -len(parts[i]))):
        span = spans[place] = spans[place] or _found(parts[place], free, roughly)
        if span:
            free = free[: span[0]] + _TAKEN * (span[1] - span[0]) + free[span[1] :]
    return spans


def _found(part: str, free: str, roughly: bool) -> Span | None:
    if part and (start := free.find(part)) >= 0:
        return start, start + len(part)
    if not (part and roughly):
        return None
    from rapidfuzz.fuzz import partial_ratio_alignment

    match = partial_ratio_alignment(part, free, score_cutoff=_ALIKE)
    return (match.dest_start, match.dest_end) if match else None


def left_over(whole: str, spans: Sequence[Span | None], lines: Sequence[str]) -> dict[int, str]:
    """Text of a region that none of its lines stands for, by the line that it goes before."""
    rows, written = sum(bool(row.strip()) for row in whole.split("\n")), sum(map(bool, lines))
    by_rows = rows >= max(2, written)
    if by_rows and rows == written:
        return {}
    free = [True] * len(letters(whole))
    for start, end in filter(None, spans):
        free[start:end] = [False] * len(free[start:end])
    kept: dict[int, str] = {}
    for start, units in _free_runs(whole.split("\n") if by_rows else whole.split(), free):
        before = [(span, place) for place, span in enumerate(spans) if span and span[0] < start]
        first = max(before)[1] + 1 if before else 0
        gap = list(takewhile(lambda place: not spans[place], range(first, len(lines))))
        if by_rows and len(gap) == len(units):
            kept |= {place: row for place, row in zip(gap, units, strict=True) if not lines[place]}
        # A line that was rewritten beyond recognition stands for what is there.
        elif not any(lines[place] for place in gap):
            text = ("\n" if by_rows else " ").join(units)
            if by_rows or gap or len(letters(text)) >= _SHORTEST_LINE:
                kept[first] = f"{kept.get(first, '')}\n{text}".strip()
    return kept


def _free_runs(units: list[str], free: list[bool]) -> Iterator[tuple[int, list[str]]]:
    """Runs of the rows or words that are mostly free, each with the place of its first letter."""
    marked, start = [], 0
    for unit in units:
        if length := len(letters(unit)):
            marked.append((2 * sum(free[start : start + length]) > length, start, unit))
            start += length
    for is_free, group in groupby(marked, lambda each: each[0]):
        if is_free:
            run = list(group)
            yield run[0][1], [unit for _, _, unit in run]


class Disagreements:
    """The places at which a file has two readings, by what differs from what."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, str, str], list[tuple[str, str]]] = {}

    def note(self, level: str, source: str, text: str, rival: str, other: str) -> None:
        """At one place of this `level`, `text` was read from `source`, and `rival` has `other`."""
        self._seen.setdefault((level, source, rival), []).append((text, other))

    def doubts(self) -> tuple[Doubt, ...]:
        details = []
        for (level, taken, other), pairs in self._seen.items():
            ours, theirs = _first_difference(*pairs[0])
            noun = f"{level}s" if len(pairs) > 1 else level
            details.append(
                f"in {len(pairs)} {noun}, the text of {taken} was read, "
                f"and that of {other} differs (“{ours}” against “{theirs}”)"
            )
        apart = sum(distance(*pair) for pairs in self._seen.values() for pair in pairs)
        return (Doubt("levels_disagree", "; ".join(details), apart),) if details else ()


def _first_difference(*texts: str) -> list[str]:
    words = [text.split() for text in texts]
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*words, strict=False))))
    return [" ".join(each[max(same - 1, 0) :][:_QUOTED_WORDS])[:_QUOTED_LETTERS] for each in words]

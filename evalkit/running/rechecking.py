"""Whether an engine still gives its earlier output. Nothing else shows a change of its model."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from evalkit.records import READ, Outcome, Sample
from evalkit.running.faults import Ask

FEWEST, MOST, ONE_IN = 6, 60, 20
"""How many of the earlier reads are made again. 60 will show a change in one sample in 20."""

_CONFIDENCE_JITTER = 1e-3
_NO_EVIDENCE = ("timeout", "bad_image")

EarlierRead = tuple[Sample, Outcome]


class Recheck(NamedTuple):
    verdict: Literal["same", "changed", "unsteady", "broken"]
    """An unsteady engine differs from itself, so that a change cannot be seen."""
    samples: int
    cause: str = ""


def how_many(reads: int) -> int:
    return max(FEWEST, min(MOST, reads // ONE_IN))


def recheck(reads: Sequence[EarlierRead], count: int, ask: Ask) -> Recheck:
    """Read `count` of them again."""
    chosen = _telling(reads, count)
    again = ask([sample for sample, _ in chosen])
    if not any(outcome.status in READ for outcome in again):
        return Recheck("broken", len(chosen), again[0].message)
    differing = [
        (sample, old, new)
        for (sample, old), new in zip(chosen, again, strict=True)
        if new.status not in _NO_EVIDENCE and not agree(old, new)
    ]
    third = ask([sample for sample, _, _ in differing])
    twice = [new for (_, _, new), last in zip(differing, third, strict=True) if agree(new, last)]
    if any(new.status in READ for new in twice):
        return Recheck("changed", len(chosen))
    if twice:  # A failure shows no new model: the engine may have died during the check.
        return Recheck("broken", len(chosen), twice[0].message)
    unsteady = any(new.status in READ for _, _, new in differing)
    return Recheck("unsteady" if unsteady else "same", len(chosen))


def agree(one: Outcome, other: Outcome) -> bool:
    first, second = one.recognition, other.recognition
    return (
        (one.status, first.text, len(first.words)) == (other.status, second.text, len(second.words))
    ) and all(
        abs((a.confidence or 0) - (b.confidence or 0)) <= _CONFIDENCE_JITTER
        for a, b in zip(first.words, second.words, strict=True)
    )


def _telling(reads: Sequence[EarlierRead], count: int) -> list[EarlierRead]:
    """From the best read to the worst: a new model may mend the one, or spoil the other."""
    ranked = sorted(reads, key=_error)
    if len(ranked) <= count:
        return ranked
    return [ranked[step * (len(ranked) - 1) // (count - 1)] for step in range(count)]


def _error(read: EarlierRead) -> float:
    sample, outcome = read
    return Indel.normalized_distance((sample.truth or "").split(), outcome.recognition.text.split())

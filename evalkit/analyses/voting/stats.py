"""Combine several engines' texts by voting, and see whether they err in the same places."""

from collections import Counter
from collections.abc import Iterable, Sequence

from evalkit.scoring.alignment import Alignment, align
from evalkit.scoring.rules import Rules

FEWEST_VOTERS = 3


def vote(texts: Sequence[str], rules: Rules) -> str:
    """The commonest reading of each disputed stretch of normalised texts. Ties go to the earliest.

    Voting on whole stretches keeps two poor texts from winning by chance agreement on a letter.
    An empty text abstains.
    """
    voters = [rules.characters(text) for text in texts if text]
    if len(voters) < FEWEST_VOTERS:
        return next(filter(None, texts), "")
    slots = [""] * (2 * len(voters[0]) + 1)
    slots[1::2] = voters[0]
    changes = [_changes(align(voters[0], voter)) for voter in voters]
    for start, end in _stretches(set().union(*changes)):
        readings = Counter(
            "".join([changed.get(slot, slots[slot]) for slot in range(start, end)])
            for changed in changes
        )
        slots[start:end] = [readings.most_common(1)[0][0]] + [""] * (end - start - 1)
    return "".join(slots)


def _stretches(disputed: Iterable[int]) -> list[list[int]]:
    """The start and end of each run of disputed slots that are at most one slot apart."""
    stretches: list[list[int]] = []
    for slot in sorted(disputed):
        if stretches and slot <= stretches[-1][1] + 1:
            stretches[-1][1] = slot + 1
        else:
            stretches.append([slot, slot + 1])
    return stretches


def _changes(alignment: Alignment) -> dict[int, str]:
    """The second text's readings where it differs. Odd slots are characters, even ones gaps."""
    changes: dict[int, str] = {}
    for kind, i, j in alignment.edits:
        if kind == "insert":
            changes[2 * i] = changes.get(2 * i, "") + alignment.output[j]
        else:
            changes[2 * i + 1] = alignment.output[j] if kind == "replace" else ""
    return changes


def misread(alignment: Alignment) -> set[int]:
    """The places of the truth's characters that were replaced or dropped."""
    return {i for kind, i, _ in alignment.edits if kind != "insert"}

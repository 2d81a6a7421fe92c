"""Combine several engines' texts by voting, and see whether they err in the same places."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from rapidfuzz.distance import Levenshtein

from evalkit.scoring.alignment import Alignment, align
from evalkit.scoring.rules import Rules


def vote(texts: Sequence[str], rules: Rules) -> str:
    """The majority's reading of normalised texts, made without the truth.

    The text nearest to all the others is corrected wherever more of them agree on a change than
    agree with it. An empty text abstains, and of equally central texts the first is taken.
    """
    voters = [rules.characters(text) for text in texts if text]
    if len(voters) < 3:
        return next(filter(None, texts), "")
    remoteness = [0] * len(voters)
    for one, other in combinations(range(len(voters)), 2):
        distance = Levenshtein.distance(voters[one], voters[other], score_hint=1)
        remoteness[one] += distance
        remoteness[other] += distance
    central = voters[remoteness.index(min(remoteness))]
    ballots: dict[int, Counter[str]] = {}
    for voter in voters:
        for slot, reading in _changes(align(central, voter)).items():
            ballots.setdefault(slot, Counter())[reading] += 1
    slots = [""] * (2 * len(central) + 1)
    slots[1::2] = central
    for slot, ballot in ballots.items():
        reading, votes = ballot.most_common(1)[0]
        if votes > len(voters) - ballot.total():
            slots[slot] = reading
    return "".join(slots)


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

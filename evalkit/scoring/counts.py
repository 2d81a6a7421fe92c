"""The counts that add up over samples, and each rate as a ratio of their sums."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Counts(NamedTuple):
    characters: int = 0
    character_errors: int = 0
    characters_correct: int = 0
    words: int = 0
    words_missed: int = 0
    word_errors: int = 0
    output_words: int = 0
    bag_of_words_errors: int = 0
    fields: int = 0
    field_errors: int = 0

    def __add__(self, other: Counts) -> Counts:  # type: ignore[override]
        return sum_counts((self, other))


def sum_counts(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


class Rate(NamedTuple):
    """The names of the counts that are summed above and below the line."""

    numerator: tuple[str, ...]
    denominator: tuple[str, ...]
    complement: bool = False
    """Whether the rate is one minus the ratio."""

    def of(self, counts: object) -> float | None:
        """The rate for anything that has the counts as attributes. None if nothing is counted."""
        above = below = 0
        for name in self.numerator:
            above += getattr(counts, name)
        for name in self.denominator:
            below += getattr(counts, name)
        if not below:
            return None
        return (below - above if self.complement else above) / below


_EDITS_OVER_STEPS = Rate(("character_errors",), ("character_errors", "characters_correct"))

RATES: dict[str, Rate] = {
    "character_accuracy": Rate(("character_errors",), ("characters",), complement=True),
    "cer": Rate(("character_errors",), ("characters",)),
    "normalised_cer": _EDITS_OVER_STEPS,
    "word_accuracy": Rate(("words_missed",), ("words",), complement=True),
    "wer": Rate(("word_errors",), ("words",)),
    "bag_of_words_error": Rate(("bag_of_words_errors",), ("words", "output_words")),
    "field_error_rate": Rate(("field_errors",), ("fields",)),
    "field_distance_rate": _EDITS_OVER_STEPS,
}

"""The counts of a text that add up over samples, and each rate as a ratio of their sums."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Rate(NamedTuple):
    """The names of the counts that are summed above and below the line."""

    numerator: Sequence[str]
    denominator: Sequence[str]
    complement: bool = False
    """Whether the rate is one minus the ratio."""
    higher_is_better: bool | None = None
    """A complement need not say: it is an accuracy."""
    title: str = ""
    """Its name in a sentence, if that is not its key without the underscores."""

    @property
    def counts(self) -> tuple[str, ...]:
        return *self.numerator, *self.denominator

    def of(self, counts: object) -> float | None:
        """The rate for anything that has the counts as attributes. None if nothing is counted."""
        above = below = 0
        for name in self.numerator:
            above += getattr(counts, name)
        for name in self.denominator:
            below += getattr(counts, name)
        return (below - above if self.complement else above) / below if below else None


def accuracy(errors: str, among: str, title: str = "") -> Rate:
    return Rate((errors,), (among,), complement=True, title=title)


def error_rate(errors: str, *among: str, title: str = "") -> Rate:
    return Rate((errors,), among, higher_is_better=False, title=title)


_STEPS = ("character_errors", "characters_correct")

RATES: dict[str, Rate] = {
    "character_accuracy": accuracy("character_errors", "characters"),
    "cer": error_rate("character_errors", "characters", title="CER"),
    "normalised_cer": error_rate("character_errors", *_STEPS, title="normalised CER"),
    "word_accuracy": accuracy("words_missed", "words"),
    "wer": error_rate("word_errors", "words", title="WER"),
    "bag_of_words_error": error_rate(
        "bag_of_words_errors", "words", "output_words", title="bag-of-words error"
    ),
    "field_error_rate": error_rate("field_errors", "fields"),
    "field_distance_rate": error_rate("character_errors", *_STEPS),
}
ORDER_FREE_ACCURACY = accuracy("order_free_errors", "characters", "order-free accuracy")


class RateAttribute:
    def __init__(self, rate: Rate) -> None:
        self._of = rate.of

    def __get__(self, counts: object, owner: type | None = None) -> float | None:
        return self if counts is None else self._of(counts)  # type: ignore[return-value]


class TextRates:
    """The rates of anything that has a text's counts. Each is None where nothing is counted."""

    __slots__ = ()

    character_accuracy = RateAttribute(RATES["character_accuracy"])
    cer = RateAttribute(RATES["cer"])
    normalised_cer = RateAttribute(RATES["normalised_cer"])
    word_accuracy = RateAttribute(RATES["word_accuracy"])
    wer = RateAttribute(RATES["wer"])
    bag_of_words_error = RateAttribute(RATES["bag_of_words_error"])
    field_error_rate = RateAttribute(RATES["field_error_rate"])
    field_distance_rate = RateAttribute(RATES["field_distance_rate"])


class _Counts(NamedTuple):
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


class Counts(_Counts, TextRates):
    """They add up with `+` and `sum`, and give the rates of the whole."""

    __slots__ = ()

    def __add__(self, other: Counts) -> Counts:  # type: ignore[override]
        return sum_counts((self, other))

    def __radd__(self, start: int) -> Counts:
        return self if start == 0 else NotImplemented


def sum_counts(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))

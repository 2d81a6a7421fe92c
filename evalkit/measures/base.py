"""What every measure provides."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol

from evalkit.scoring.counts import Rate
from evalkit.scoring.score import Score


class Measure(Protocol):
    """Any object with these four members. Every analysis can then judge by its rates."""

    @property
    def name(self) -> str:
        """Names it in the signature and in the store."""

    @property
    def version(self) -> int | str:
        """Change it whenever `count` could give other numbers: stored counts are then made anew."""

    @property
    def rates(self) -> Mapping[str, Rate]:
        """Each a ratio of sums of its own counts, and of the text's such as `characters`.

        Where higher is better, a rate must be at most 1.
        """

    def count(self, pair: Score) -> Mapping[str, float] | None:
        """Numbers that add up over samples, or None where the truth lacks the measure's subject.

        `pair.truth` and `pair.output` are the texts under the rules, and `pair.truth_document` and
        `pair.output_document` have their words, regions and tables. A failed read is an empty
        output. Samples come in any order.
        """


class StructureMeasure:
    """A measure of what only some truth has. Its rates are left out of a run with none."""

    name: str
    version: int = 1
    rates: Mapping[str, Rate]
    subject: str
    """Its heading in the report, such as "Tables"."""
    reading: str
    """A sentence or two on what its rates mean, for someone who has not read the manual."""
    offered: str
    """Its count of what the output has of the subject. An engine with none is said to give none."""
    part: str = "kind"
    """What its `parts` are."""

    def count(self, pair: Score) -> Mapping[str, float] | None:
        """It is not called where the truth is plain text."""
        raise NotImplementedError

    def parts(self, pair: Score) -> Mapping[str, Mapping[str, float]]:
        """The same counts for each key or kind, if a reader would want the rates of each."""
        return {}


def share(part: str, whole: str, title: str = "") -> Rate:
    return Rate((part,), (whole,), higher_is_better=True, title=title)


def f1(matched: str, wanted: str, given: str, title: str) -> Rate:
    """The harmonic mean of precision and recall."""
    return Rate((matched, matched), (wanted, given), higher_is_better=True, title=title)

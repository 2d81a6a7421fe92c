"""Errors that are differences of convention or of reading order, rather than misreading."""

from collections.abc import Iterator, Sequence

from evalkit.findings.base import Detector, Finding
from evalkit.records import Read
from evalkit.scoring.causes import CAUSES, READING_ORDER, error_causes
from evalkit.scoring.score import Score
from evalkit.support.wording import listing

LARGE_SHARE = 0.15
"""Of an engine's errors: a cause that explains this much is pointed out."""
_FEW_ERRORS = 10
_GARBLED, _LARGE_IF_GARBLED = 0.25, 0.5
"""Much of an unreadable page comes out as stray punctuation, which is no convention."""


class Conventions(Detector):
    name = "conventions"

    def count(self, pair: Score) -> dict[str, int] | None:
        return error_causes(pair) if pair.character_errors else None

    def find(self, engine: str, reads: Sequence[Read]) -> Iterator[Finding]:
        def total(*names: str) -> float:
            return sum(read.counts[name] for read in reads if read.counts for name in names)

        errors = total("character_errors")
        least = LARGE_SHARE if errors < _GARBLED * total("characters") else _LARGE_IF_GARBLED
        vanished = sorted(causes(reads).items(), key=lambda item: -item[1])
        shares = {
            cause: n / errors for cause, n in vanished if n >= max(_FEW_ERRORS, least * errors)
        }

        def found(kind: str, noun: str, chosen: list[str], advice: str) -> Finding:
            parts = [f"{shares[cause]:.0%} vanish with {CAUSES[cause]} ignored" for cause in chosen]
            samples = [r.sample for r in reads if any(r.evidence.get(c, 0) > 0 for c in chosen)]
            text = f"Some of {engine}'s errors may be {noun}, not misreading: {listing(parts)}"
            return Finding(kind, engine, samples, text + advice)

        if folds := [cause for cause in shares if cause != READING_ORDER]:
            yield found("convention", "convention", folds, f" (--fold {','.join(folds)}).")
        if READING_ORDER in shares:
            alike = 1 - total("bag_of_words_errors") / max(1, total("words", "output_words"))
            advice = f". In any order, {alike:.0%} of the words match (--rate order_free_accuracy)."
            yield found("order", "layout", [READING_ORDER], advice)


def causes(reads: Sequence[Read]) -> dict[str, int]:
    """The errors that each cause explains. A fold that adds more than it removes explains none."""
    evidence = [read.evidence for read in reads if read.evidence]
    return {cause: max(int(sum(each.get(cause, 0) for each in evidence)), 0) for cause in CAUSES}

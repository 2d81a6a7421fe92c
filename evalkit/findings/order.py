"""Text that is read well, but in another order than the truth's."""

from collections.abc import Iterator

from evalkit.findings.base import (
    ANY_ERROR,
    ERRORS,
    FEW_ERRORS,
    LARGE_SHARE,
    Detector,
    Finding,
    Survey,
    explained,
    is_large,
    names,
    share,
    with_evidence,
)
from evalkit.scoring.score import Score

_GARBLED = 0.5
"""Where more than this is wrong in any order, what moving mends is chance."""
_ADVICE = "--rate order_free_accuracy judges the reading alone."


class Order(Detector):
    name, least_cer = "order", ANY_ERROR

    def count(self, pair: Score) -> dict[str, int] | None:
        errors, left = pair.character_errors, pair.order_free_errors
        if errors - left < FEW_ERRORS or errors - left < LARGE_SHARE * errors:
            return None
        chance = left > _GARBLED * pair.characters
        return None if chance else {ERRORS: errors - left}

    def survey(self, run: Survey) -> Iterator[Finding]:
        if doubted := run.doubted(self.name):
            why = next(iter(doubted.values())).rstrip(".")
            seen = "of {} may not be in reading order"
            detail = f"Order there explains {run.shares(doubted)}{why and f': {why}'}."
            yield run.finding(self.name, None, list(doubted), seen, detail, _ADVICE)
        for engine, reads in run.reads.items():
            found = [read for read in with_evidence(reads) if read.sample not in doubted]
            if is_large(errors := explained(found), reads):
                seen = "read {} in another order than the truth"
                detail = f"Of its errors, {share(errors, reads)} vanish with reading order ignored."
                yield run.finding(self.name, engine, names(found), seen, detail, _ADVICE)

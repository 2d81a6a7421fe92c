"""Truth for only a part of what the engines read."""

from collections import Counter
from collections.abc import Iterator

from evalkit.findings.base import ERRORS, Detector, Finding, Survey, explained, is_large, where
from evalkit.findings.prose import is_prose
from evalkit.scoring.score import Score

_SHORTEST, _LEAST_SURPLUS = 20, 0.1
"""Of the further text: in characters, and as a share of the truth."""
_WELL_READ = 0.3
"""The most errors in the part that has truth."""


class PartialTruth(Detector):
    name, least_cer = "partial_truth", _LEAST_SURPLUS

    def count(self, pair: Score) -> dict[str, int] | None:
        truth, output = pair.truth, pair.output
        surplus = len(output) - len(truth)
        if surplus - output.count(" ") + truth.count(" ") < max(
            _SHORTEST, _LEAST_SURPLUS * len(truth)
        ):
            return None
        surplus = len(pair.alignment.output) - len(pair.alignment.truth)
        if not truth or pair.order_free_errors - surplus > _WELL_READ * pair.characters:
            return None
        further = Counter(pair.given_output.split()) - Counter(pair.given_truth.split())
        return {ERRORS: surplus} if surplus > 0 and is_prose(list(further.elements())) else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        found = {read.sample for reads in run.reads.values() for read in reads if read.evidence}
        # An engine that reads the truth and no more shows that the other one added the rest.
        for reads in run.reads.values() if found else ():
            found -= {
                read.sample
                for read in reads
                if read.counts
                and not read.evidence
                and read.counts["character_errors"] < _LEAST_SURPLUS * read.counts["characters"]
            }
        if found and any(
            is_large(explained(read for read in reads if read.sample in found), reads)
            for reads in run.reads.values()
        ):
            samples = sorted(found)
            text = (
                f"The truth of {where(samples)} may cover only part of the page: the output has "
                f"its text and much more, which explains {run.shares(samples)}. Complete the "
                "truth or, if it has regions, score only within them (--zones)."
            )
            yield Finding(self.name, None, samples, text)

"""Truth without text, of a page that has some."""

from collections import Counter
from collections.abc import Iterator

from evalkit.findings.base import ERRORS, Detector, Finding, Survey, names, with_evidence
from evalkit.findings.prose import is_prose
from evalkit.records import READ
from evalkit.scoring.score import Score


class EmptyTruth(Detector):
    name, version, least_cer, voids = "empty_truth", 2, 1, True

    def count(self, pair: Score) -> dict[str, int] | None:
        unwritten = not pair.truth.strip() and is_prose(pair.given_output.split())
        looped = 2 * pair.unmatched.repeated > pair.character_errors
        return {ERRORS: pair.character_errors} if unwritten and not looped else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        if left_out := [name for name in run.doubted(self.name) if run.samples[name].truth is None]:
            seen = "of {} is segmented but not transcribed"
            detail, advice = "It is left out of every figure.", "Transcribe it to have it counted."
            yield run.finding(self.name, None, left_out, seen, detail, advice)
        # If most engines find no text, the page may well be blank. A failed read says nothing.
        every = [read for reads in run.reads.values() for read in reads]
        worded = Counter(names(with_evidence(every)))
        answered = Counter(r.sample for r in every if r.sample in worded and r.status in READ)
        if blank := sorted(name for name, n in worded.items() if 2 * n >= answered[name]):
            seen = "of {} is empty, yet words were read there"
            detail = (
                f"They count as errors on a blank {run.noun}, which explains {run.shares(blank)}."
            )
            advice = f"If the {run.noun} is not blank, transcribe it or remove its truth."
            yield run.finding(self.name, None, blank, seen, detail, advice)

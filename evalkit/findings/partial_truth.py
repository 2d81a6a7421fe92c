"""Truth for only a part of what the engines read."""

from collections import Counter
from collections.abc import Iterator

from evalkit.findings.base import (
    ERRORS,
    Detector,
    Finding,
    Survey,
    explained,
    is_large,
    with_evidence,
)
from evalkit.findings.prose import is_prose
from evalkit.formats.documents import parse_original
from evalkit.scoring.score import Score

_SHORTEST, _MUCH = 20, 0.1
"""Of the further text: in characters, and as a share of the truth unless that has empty lines."""
_WELL_READ = 0.3
"""The most errors in the part that has truth."""
_DOUBTED = "doubted"
"""The key for how many engines must read no more than the truth, for one engine's further text to
be taken as invented: none against a model's answer, and one against plain text."""
_EDGE = 10


def is_located(pair: Score) -> bool:
    """An engine that lists its words saw ink there. Those of markup only carry type styles."""
    return bool(pair.given_words) and pair.output_document.respellings is None


def surrounds_truth(pair: Score) -> bool:
    """Whether plain text goes on both before and after the truth, as around an excerpt."""
    start, end = pair.output.find(pair.truth[:_EDGE]), pair.output.rfind(pair.truth[-_EDGE:])
    around = start >= _SHORTEST and start <= end <= len(pair.output) - _EDGE - _SHORTEST
    return around and not _is_answer(pair)


def _is_answer(pair: Score) -> bool:
    return not is_located(pair) and bool(pair.output_document.regions or pair.chat)


class PartialTruth(Detector):
    name, version, least_cer = "partial_truth", 2, 0.01

    def count(self, pair: Score) -> dict[str, int] | None:
        surplus = len(pair.alignment.output) - len(pair.alignment.truth)
        if surplus < _SHORTEST or not pair.truth:
            return None
        if surplus - pair.output.count(" ") + pair.truth.count(" ") < max(_SHORTEST, surplus / 3):
            return None
        if pair.order_free_errors - surplus > _WELL_READ * pair.characters:
            return None
        if pair.unmatched.replaced > surplus:
            return None
        further = Counter(pair.given_output.split()) - Counter(pair.given_truth.split())
        if not is_prose(list(further.elements())):
            return None
        if is_located(pair) or surrounds_truth(pair):
            return {ERRORS: surplus}
        return {ERRORS: surplus, _DOUBTED: 0 if _is_answer(pair) else 1}

    def survey(self, run: Survey) -> Iterator[Finding]:
        gaps = run.doubted("untranscribed_lines")
        longer = Counter(
            read.sample
            for reads in run.reads.values()
            for read in with_evidence(reads)
            if read.sample in gaps or read.evidence[ERRORS] >= _MUCH * read.counts["characters"]
        )
        # An engine that reads the truth and no more suggests that another made the rest up.
        no_more = Counter(
            read.sample
            for reads in (run.reads.values() if longer else ())
            for read in reads
            if read.sample in longer
            and not read.evidence
            and read.counts["character_errors"] < _MUCH * read.counts["characters"]
        )
        lone = {
            read.sample
            for reads in (run.reads.values() if longer else ())
            for read in reads
            if _DOUBTED in read.evidence and read.sample not in gaps and longer[read.sample] == 1
            if no_more[read.sample] >= read.evidence[_DOUBTED]
        }
        found = {sample for sample in longer if longer[sample] >= no_more[sample]} - lone
        if found and any(
            is_large(explained(read for read in reads if read.sample in found), reads)
            for reads in run.reads.values()
        ):
            samples = sorted(found)
            gap = next((f" (in {name}, {gaps[name]})" for name in samples if name in gaps), "")
            seen = "of {} may be incomplete"
            detail = f"Output has its text and more{gap}, which explains {run.shares(samples)}."
            advice = f"If that text is on the {run.noun}, add it to the truth"
            file = run.samples[samples[0]].truth_file
            if file and any(region.box for region in parse_original(file).regions):
                advice += ", or score only within the truth's regions (--zones)"
            yield run.finding(self.name, None, samples, seen, detail, f"{advice}.")

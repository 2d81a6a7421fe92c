"""Errors that are differences in how text is written down, rather than misreading."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalkit.findings.base import (
    ANY_ERROR,
    ERRORS,
    Detector,
    Finding,
    Survey,
    is_large,
    names,
    share,
    with_evidence,
)
from evalkit.records import Read
from evalkit.scoring.causes import CAUSES
from evalkit.scoring.conventions import MARKS, MISREAD, VARIANTS, has_marks
from evalkit.scoring.folds import FOLDS
from evalkit.scoring.score import Score
from evalkit.support.wording import listing

_NAMED_SHARE = 0.1
"""Of the errors that conventions explain: a lesser one is not worth a fold."""
_SYSTEMATIC = 4
"""Lost accents or punctuation are a convention if they outnumber the misread by this much."""


class Convention(Detector):
    name, least_cer = "convention", ANY_ERROR

    def count(self, pair: Score) -> dict[str, int] | None:
        if not pair.conventions:
            return None
        found = {cause: n for cause, n in pair.conventions.items() if cause != "spaces"}
        errors = sum(n for cause, n in found.items() if not cause.startswith(MISREAD))
        return found | {ERRORS: errors} if found else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        for engine, reads in run.reads.items():
            yield from self._of_engine(run, engine, reads)

    def _of_engine(self, run: Survey, engine: str, reads: Sequence[Read]) -> Iterator[Finding]:
        found, totals = with_evidence(reads), Counter[str]()
        for read in found:
            for cause, n in read.evidence.items():
                totals[cause] += int(n)
        causes = [
            cause
            for cause, n in totals.most_common()
            if (cause in FOLDS or cause in VARIANTS)
            and n > _SYSTEMATIC * totals[MISREAD + cause]
            and (cause not in FOLDS or n >= _NAMED_SHARE * totals[ERRORS])
            and (cause not in MARKS or _is_usual(cause, run, reads))
        ]
        if not is_large(errors := sum(totals[cause] for cause in causes), reads):
            return
        samples = names(read for read in found if not read.evidence.keys().isdisjoint(causes))
        folds = [cause for cause in causes if cause in FOLDS]
        ignored = [CAUSES[fold] for fold in folds]
        options = [f"--fold {','.join(folds)}"] if folds else []
        if rows := [f"{cause},{VARIANTS[cause]}" for cause in causes if cause in VARIANTS]:
            ignored.append("variant characters")
            options.append(f"--equivalences with the rows {' '.join(rows)}")
        seen = "followed other writing conventions than the truth on {}"
        detail = (
            f"Of its errors, about {share(errors, reads).removeprefix('over ')} vanish with "
            f"{listing(ignored)} ignored."
        )
        advice = f"If those do not matter to you, score with {', and '.join(options)}."
        yield run.finding(self.name, engine, samples, seen, detail, advice)


def _is_usual(fold: str, run: Survey, reads: Sequence[Read]) -> bool:
    """A line may lose its only comma by misreading: then other lines keep theirs."""
    perfect = (read for read in reads if read.counts.get("character_errors") == 0)
    truths = [run.samples[read.sample].truth or "" for read in perfect]
    differing = sum(fold in read.evidence for read in reads)
    kept = sum(has_marks(truth, fold) for truth in truths)
    return differing > _SYSTEMATIC * kept and _SYSTEMATIC * differing > len(truths)

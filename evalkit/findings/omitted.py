"""Runs of the truth's words that the output has nowhere."""

from collections.abc import Iterator

from evalkit.findings.base import (
    ANY_ERROR,
    Detector,
    Finding,
    Survey,
    explained,
    is_large,
    names,
    with_evidence,
)
from evalkit.findings.prose import is_passage
from evalkit.scoring.score import Score

_CHARACTERS = "characters"


class Omitted(Detector):
    """It explains no errors away: they are the engine's own, so the verdict stands."""

    name, least_cer = "omitted", ANY_ERROR

    def count(self, pair: Score) -> dict[str, int] | None:
        found = pair.unmatched
        return (
            {_CHARACTERS: found.omitted} if found.omitted and is_passage(found.omission) else None
        )

    def survey(self, run: Survey) -> Iterator[Finding]:
        advice = "See whether the engine skips headers, notes or tables, or stops early."
        for engine, reads in run.reads.items():
            found = [read for read in with_evidence(reads) if read.status != "truncated"]
            if found and is_large(characters := explained(found, _CHARACTERS), reads):
                seen = "omitted text on {}"
                detail = f"Its output lacks {characters:,} characters, in whole runs of words."
                yield run.finding(self.name, engine, names(found), seen, detail, advice)

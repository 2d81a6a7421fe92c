"""Runs of the truth's words that the output has nowhere."""

from collections.abc import Iterator, Sequence

from evalkit.findings.base import (
    Detector,
    Finding,
    explained,
    is_large,
    names,
    where,
    with_evidence,
)
from evalkit.findings.prose import is_passage
from evalkit.records import Read
from evalkit.scoring.score import Score

_CHARACTERS = "characters"


class Omitted(Detector):
    """It explains no errors away: they are the engine's own, so the verdict stands."""

    name, least_cer = "omitted", 1e-9

    def count(self, pair: Score) -> dict[str, int] | None:
        found = pair.unmatched
        return (
            {_CHARACTERS: found.omitted} if found.omitted and is_passage(found.omission) else None
        )

    def find(self, engine: str, reads: Sequence[Read]) -> Iterator[Finding]:
        found = [read for read in with_evidence(reads) if read.status != "truncated"]
        if found and is_large(characters := explained(found, _CHARACTERS), reads):
            text = (
                f"{engine} omitted text on {where(names(found))}: {characters:,} characters, in "
                "whole runs of words that its output has nowhere. See whether it skips headers, "
                "notes or tables, or stops early."
            )
            yield Finding(self.name, engine, names(found), text)

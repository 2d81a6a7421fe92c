"""A file that holds two different texts, such as corrected lines and a stale region."""

from collections.abc import Iterator

from evalkit.findings.base import Detector, Finding, Survey, names, share, where, with_evidence
from evalkit.scoring.score import Score


class LevelsDisagree(Detector):
    name = "levels_disagree"

    def count(self, pair: Score) -> dict[str, int] | None:
        doubts = pair.output_document.doubts
        return {d.detail: 1 for d in doubts if d.kind == self.name} if doubts else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        if doubted := run.doubted(self.name):
            text = (
                f"The truth of {where(list(doubted))} holds more than one text"
                f"{_aside(next(iter(doubted.values())))}. Check that the right one was scored: "
                "--level and --index choose another."
            )
            yield Finding(self.name, None, list(doubted), text)
        for engine, reads in run.reads.items():
            if found := with_evidence(reads):
                errors = sum(read.counts["character_errors"] for read in found)
                text = (
                    f"{engine}'s output for {where(names(found))}, with {share(errors, reads)} of "
                    f"its errors, holds more than one text{_aside(next(iter(found[0].evidence)))}. "
                    "Check that the one scored is the engine's, and not a copy of the truth; "
                    "if it is not, export the engine's text alone."
                )
                yield Finding(self.name, engine, names(found), text)


def _aside(detail: str) -> str:
    return f": {detail.rstrip('.')}" if detail else ""

"""A file that holds two different texts, such as corrected lines and a stale region."""

from collections.abc import Iterator

from evalkit.findings.base import Detector, Finding, Survey, names, share, with_evidence
from evalkit.scoring.score import Score


class LevelsDisagree(Detector):
    name = "levels_disagree"

    def count(self, pair: Score) -> dict[str, int] | None:
        doubts = pair.output_document.doubts
        return {d.detail: 1 for d in doubts if d.kind == self.name} if doubts else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        if doubted := run.doubted(self.name):
            seen, detail = "of {} holds more than one text", _said(next(iter(doubted.values())))
            advice = "Check that the right one was scored: --level and --index choose another."
            yield run.finding(self.name, None, list(doubted), seen, detail, advice)
        for engine, reads in run.reads.items():
            if found := with_evidence(reads):
                errors = sum(read.counts["character_errors"] for read in found)
                seen = "gave output that holds more than one text for {}"
                detail = (
                    f"That output has {share(errors, reads)} of its errors. "
                    f"{_said(next(iter(found[0].evidence)))}"
                )
                advice = (
                    "Check that the one scored is the engine's, and not a copy of the truth; "
                    "if it is not, export the engine's text alone."
                )
                yield run.finding(self.name, engine, names(found), seen, detail.strip(), advice)


def _said(detail: str) -> str:
    return f"In the first, {detail.rstrip('.')}." if detail else ""

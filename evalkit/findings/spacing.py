"""White space that the truth and the output set by different rules."""

from collections.abc import Iterator

from evalkit.findings.base import ANY_ERROR, ERRORS, Detector, Finding, Survey, explained, is_large
from evalkit.scoring.score import Score


class Spacing(Detector):
    name, least_cer = "spacing", ANY_ERROR

    def count(self, pair: Score) -> dict[str, int] | None:
        errors = pair.conventions.get("spaces")
        return {ERRORS: errors} if errors else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        advice = "If spacing does not matter to you, --fold spaces ignores it."
        for engine, reads in run.reads.items():
            if is_large(explained(read for read in reads if read.evidence), reads):
                seen = "placed spaces differently from the truth"
                yield from run.on_samples(self.name, engine, seen, advice)

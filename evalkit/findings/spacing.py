"""White space that the truth and the output set by different rules."""

from collections.abc import Sequence

from evalkit.findings.base import ERRORS, Detector, Finding, explained, is_large, on_samples
from evalkit.records import Read
from evalkit.scoring.score import Score


class Spacing(Detector):
    name, least_cer = "spacing", 1e-9

    def count(self, pair: Score) -> dict[str, int] | None:
        errors = pair.conventions.get("spaces")
        return {ERRORS: errors} if errors else None

    def find(self, engine: str, reads: Sequence[Read]) -> list[Finding]:
        if not is_large(explained(read for read in reads if read.evidence), reads):
            return []
        advice = "If spacing does not matter to you, --fold spaces ignores it."
        return on_samples(self.name, engine, reads, "sets spaces otherwise than the truth", advice)

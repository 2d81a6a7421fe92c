"""An engine that reports success, and gives no text."""

from collections.abc import Sequence

from evalkit.findings.base import ERRORS, Detector, Finding, on_samples
from evalkit.records import Read
from evalkit.scoring.score import Score


class EmptyOutput(Detector):
    name, least_cer, voids = "empty_output", 0.5, True

    def count(self, pair: Score) -> dict[str, int] | None:
        empty = not pair.output.strip() and not any(map(str.isprintable, _ink(pair.given_output)))
        return {ERRORS: pair.character_errors} if empty and pair.truth.strip() else None

    def find(self, engine: str, reads: Sequence[Read]) -> list[Finding]:
        advice = (
            "Check that those images are legible and upright, and that the engine takes them for "
            "what they are: a page, a line or a word (--unit)."
        )
        return on_samples(self.name, engine, reads, "gave empty output", advice)


def _ink(text: str) -> str:
    return "".join(text.split())

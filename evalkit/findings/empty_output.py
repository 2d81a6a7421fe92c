"""An engine that reports success, and gives no text."""

from collections.abc import Iterator

from evalkit.findings.base import ERRORS, Detector, Finding, Survey
from evalkit.scoring.score import Score


class EmptyOutput(Detector):
    name, least_cer, voids = "empty_output", 0.5, True

    def count(self, pair: Score) -> dict[str, int] | None:
        empty = not pair.output.strip() and not any(map(str.isprintable, _ink(pair.given_output)))
        return {ERRORS: pair.character_errors} if empty and pair.truth.strip() else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        advice = "Check that those images are legible and upright"
        if any(sample.is_read for sample in run.samples.values()):
            advice += (
                ", and that the engine takes them for what they are: a page, a line or a word "
                "(--unit)"
            )
        for engine in run.reads:
            yield from run.on_samples(self.name, engine, "gave empty output", f"{advice}.")


def _ink(text: str) -> str:
    return "".join(text.split())

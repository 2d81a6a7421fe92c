"""An answer that repeats itself, where the truth does not."""

from collections.abc import Iterator

from evalkit.findings.base import ERRORS, Detector, Finding, Survey
from evalkit.scoring.score import Score

_SHORTEST, _LEAST_SHARE = 30, 1 / 3
"""Of what is repeated: in characters, and of the read's errors."""


class Loop(Detector):
    name, version, least_cer, voids = "loop", 2, 0.1, True

    def count(self, pair: Score) -> dict[str, int] | None:
        repeated = pair.unmatched.repeated
        if repeated < max(_SHORTEST, _LEAST_SHARE * pair.order_free_errors):
            return None
        return {ERRORS: min(repeated, pair.character_errors)}

    def survey(self, run: Survey) -> Iterator[Finding]:
        advice = (
            "One such answer can outweigh many good ones: limit the length of a model's answer or "
            "penalise repetition, and see --rate normalised_cer."
        )
        for engine in run.reads:
            yield from run.on_samples(self.name, engine, "repeated the same text", advice)

"""Right-to-left text in visual order, in the truth or the output."""

import re
from collections.abc import Callable, Iterator

from Levenshtein import distance

from evalkit.findings.base import ERRORS, Detector, Finding, Survey
from evalkit.scoring.score import Score
from evalkit.scoring.segments import clusters

RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_FEWEST_ERRORS = 4

TURNS: list[Callable[[str], str]] = [
    lambda line: line[::-1],
    lambda line: "".join(reversed(clusters(line))),
    lambda line: " ".join(reversed(line.split())),
    lambda line: " ".join(reversed(line[::-1].split())),
]
"""A line by code points and by characters, its words alone, and the letters of each word."""


class Reversed(Detector):
    name, least_cer, voids = "reversed", 0.3, True

    def count(self, pair: Score) -> dict[str, int] | None:
        errors = pair.character_errors
        if (
            pair.truth.isascii()
            or errors < _FEWEST_ERRORS
            or not re.search(RIGHT_TO_LEFT, pair.truth)
        ):
            return None
        # Text in visual order often has presentation forms too.
        rules, lines = pair.rules.with_fold("typography"), pair.given_output.splitlines()
        truth = rules.normalise(pair.given_truth)
        before = distance(truth, rules.normalise(pair.given_output))
        turned = (rules.normalise("\n".join(map(turn, lines))) for turn in TURNS)
        after = min(distance(truth, text, score_cutoff=before // 2) for text in turned)
        return {ERRORS: errors * (before - after) // before} if 2 * after < before else None

    def survey(self, run: Survey) -> Iterator[Finding]:
        advice = (
            "Either the output or the truth is in visual order: convert that one to logical order, "
            "the order of reading, and score again."
        )
        seen = "ran right-to-left text the other way from the truth"
        for engine in run.reads:
            yield from run.on_samples(self.name, engine, seen, advice)

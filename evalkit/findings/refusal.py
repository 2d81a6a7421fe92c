"""A model that declines to transcribe."""

import re
from collections.abc import Iterator

from Levenshtein import distance

from evalkit.findings.base import ERRORS, Detector, Finding, Survey
from evalkit.scoring.score import Score

_LONGEST, _OPENING = 800, 200
_DECLINES = (
    r"\bi(?: am|['’]m)? (?:can ?not|can['’]t|won['’]t|will not|couldn['’]t|could not|"
    r"(?:was )?unable to|not able to|(?:do not|don['’]t) (?=see an)|must decline)"
    r".{0,30}?(?:help|assist|transcri|read|extract|process|provide|comply|fulfil|see|view|"
    r"identify|reproduce|make out|do that|request)"
    r"|\bi (?:am not trained|(?:do not|don['’]t) have the (?:cap)?ability) to\b"
    r"|\b(?:image|scan|picture) (?:appears|seems) to be (?:blank|empty)"
    r"|\bthere is no (?:\w+ )?text (?:\w+ )?in th(?:e|is) (?:image|scan|picture)"
    r"|\bas an ai\b|^(?:sorry, )?(?:unable to|cannot) (?:transcribe|read|extract|process)"
    r"|\b(?:image|scan|picture) (?:\w+ ){0,3}too \w+ (?:\w+ ){0,4}to (?:read|transcribe)"
    r"|\bje ne (?:peux|suis) pas .{0,30}(?:aider|transcrire|lire)"
    r"|\bich kann .{0,50}nicht .{0,20}(?:helfen|transkribieren|lesen)"
    r"|\bno puedo (?:ayudar|transcribir|leer)"
    r"|(?:抱歉|对不起).{0,12}(?:无法|不能)|申し訳.{0,40}できません"
)


def declining(text: str) -> str:
    """The words in which a short answer declines, if it does."""
    found = len(text) <= _LONGEST and re.search(_DECLINES, text.lower()[:_OPENING])
    return found[0] if found else ""


class Refusal(Detector):
    name, version, least_cer, voids = "refusal", 2, 0.6, True

    def count(self, pair: Score) -> dict[str, int] | None:
        if len(pair.output) > _LONGEST:
            return None
        said, truth = " ".join(pair.given_output.lower().split()), pair.given_truth.lower()
        found = re.search(_DECLINES, said[:_OPENING])
        # The page itself may say such a thing.
        if (
            not found
            or found[0] in " ".join(truth.split())
            or 2 * distance(said, truth) < len(truth)
        ):
            return None
        return {ERRORS: pair.character_errors}

    def survey(self, run: Survey) -> Iterator[Finding]:
        advice = (
            "The reply is scored as if it were the text: reword the prompt, or change the model."
        )
        for engine in run.reads:
            yield from run.on_samples(self.name, engine, "declined to transcribe", advice)

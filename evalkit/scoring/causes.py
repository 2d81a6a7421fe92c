"""How many character errors are convention or layout rather than misreading."""

from functools import lru_cache

from Levenshtein import distance

from evalkit.scoring.folds import FOLDS
from evalkit.scoring.rules import Rules
from evalkit.scoring.score import Score

READING_ORDER = "reading order"
CAUSES = {
    "hyphenation": "line-end hyphens",
    "typography": "typography such as curly quotes",
    "case": "letter case",
    "diacritics": "accents",
    "punctuation": "punctuation",
    "spaces": "white space",
    READING_ORDER: "reading order",
}


def error_causes(score: Score) -> dict[str, int]:
    """The errors that vanish with each further fold alone, and when reading order is ignored.

    Causes overlap, so they do not add up. A fold can also add errors, and its figure is negative.
    """
    left = {name: _errors_under(r, score) for name, r in _with_each_fold(score.rules).items()}
    left[READING_ORDER] = score.order_free_errors
    return {cause: score.character_errors - errors for cause, errors in left.items()}


@lru_cache(maxsize=8)
def _with_each_fold(rules: Rules) -> dict[str, Rules]:
    return {name: rules.with_fold(name) for name in FOLDS if name not in rules.fold}


def _errors_under(rules: Rules, score: Score) -> int:
    if score.given_truth.strip() == score.given_output.strip() and not score.character_errors:
        return 0
    folded = Score(score.given_truth, score.given_output, rules)
    if (folded.truth, folded.output) == (score.truth, score.output):
        return score.character_errors
    if folded.has_wildcards:
        return folded.character_errors
    truth, output = rules.characters(folded.truth), rules.characters(folded.output)
    return distance(truth, output, score_hint=score.character_errors)

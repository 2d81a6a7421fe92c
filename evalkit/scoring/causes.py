"""How many character errors are convention or layout rather than misreading."""

from collections.abc import Iterable
from functools import lru_cache

from Levenshtein import distance

from evalkit.scoring.rules import FOLDS, Rules
from evalkit.scoring.score import Score

READING_ORDER = "reading order"


def error_causes(scores: Iterable[Score]) -> dict[str, int]:
    """The errors that vanish with each fold alone, and when reading order is ignored.

    Causes overlap, so they do not add up. A fold that is already on, or that adds more errors
    than it removes, explains none.
    """
    vanished = dict.fromkeys([*FOLDS, READING_ORDER], 0)
    for score in scores:
        vanished[READING_ORDER] += score.character_errors - score.order_free_errors
        for name, rules in _with_each_fold(score.rules).items():
            vanished[name] += score.character_errors - _errors_under(rules, score)
    return {cause: max(errors, 0) for cause, errors in vanished.items()}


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

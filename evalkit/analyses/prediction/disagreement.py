"""How far an engine's text is from that of other engines, as a symptom of its errors."""

from collections.abc import Sequence
from functools import partial

from evalkit.analyses.voting.stats import vote
from evalkit.results.disagreement import edits_between, lenient, side_by_side, texts_of
from evalkit.results.tallies import Batch, Tally
from evalkit.scoring.rules import Rules


def disagreement_tally(engine: str, peers: Sequence[str]) -> Tally:
    """By sample. A page that no peer has text for is not listed."""
    return Tally(f"disagreement of {engine} with {peers}", 1, partial(_count, engine, peers))


def _count(engine: str, peers: Sequence[str], batch: Batch) -> dict[str, dict[str, float]]:
    found = {}
    for sample, reads in side_by_side(batch).items():
        texts = texts_of({label: reads[label] for label in (engine, *peers) if label in reads})
        text, others = texts.pop(engine, ""), [*filter(None, texts.values())]
        if text and others:
            found[sample] = _symptoms(text, others, lenient(reads[engine].rules))
    return found


def _symptoms(text: str, others: Sequence[str], rules: Rules) -> dict[str, float]:
    nearest = sorted((edits_between(text, other, rules), other) for other in others)
    voted = vote([text, *(other for _, other in nearest[:2])], rules)
    edits = {"disagreement": nearest[0][0], "outvoted": edits_between(text, voted, rules)}
    return {name: min(count / len(text), 1) for name, count in edits.items()}

"""An answer that repeats itself, where the truth does not."""

from collections.abc import Sequence

from evalkit.findings.base import ERRORS, Detector, Finding, on_samples
from evalkit.records import Read
from evalkit.scoring.score import Score

_PHRASE, _PROBES = 16, 32
"""The characters in a phrase, and how many phrases are tried before all are."""
_SHORTEST, _SHORTEST_WITHOUT_WORDS = 30, 500
"""Of what is repeated. Rules and dot leaders come out as rows of one sign, which are no loop."""


class Loop(Detector):
    name, least_cer, voids = "loop", 0.1, True

    def count(self, pair: Score) -> dict[str, int] | None:
        output, errors = pair.output, pair.order_free_errors
        if errors < _SHORTEST:
            return None
        likely = _probed(output)
        if likely < errors / 4 or likely - _probed(pair.truth) < errors / 4:
            return None
        repeats = _repeats(output)
        worded = 2 * sum(map(str.isalnum, repeats)) > len(repeats) and len(set(repeats)) > 2
        least = _SHORTEST if worded else max(_SHORTEST_WITHOUT_WORDS, len(pair.truth))
        surplus = len(repeats) - len(_repeats(pair.truth))
        if surplus < max(least, errors / 3):
            return None
        return {ERRORS: min(surplus + _PHRASE, pair.character_errors)}

    def find(self, engine: str, reads: Sequence[Read]) -> list[Finding]:
        advice = (
            "One such answer can outweigh many good ones: limit the length of a model's answer or "
            "penalise repetition, and see --rate normalised_cer."
        )
        return on_samples(self.name, engine, reads, "repeated itself", advice)


def _probed(text: str) -> int:
    """About how many characters are repeats."""
    step = max(len(text) // _PROBES, _PHRASE // 4)
    starts = range(0, len(text) - _PHRASE, step)
    return step * sum(text.find(text[n : n + _PHRASE], n + 1) > 0 for n in starts)


def _repeats(text: str) -> str:
    """The characters that begin a phrase which came before."""
    first: dict[str, int] = {}
    starts = range(len(text) - _PHRASE + 1)
    return "".join([text[n] for n in starts if first.setdefault(text[n : n + _PHRASE], n) < n])

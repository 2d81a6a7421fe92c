"""Characters, words and whole fields, after Rice and Nartker (1996)."""

from evalkit.scoring.counts import RATES
from evalkit.scoring.score import Score


class TextMeasure:
    name = "text"
    version = 1
    rates = RATES

    def count(self, pair: Score) -> dict[str, float]:
        return pair.counts._asdict()

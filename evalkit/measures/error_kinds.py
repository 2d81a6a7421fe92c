"""Errors as misread, invented, omitted and repeated text."""

from evalkit.scoring.counts import error_rate
from evalkit.scoring.score import Score

UNMATCHED = ("invented", "omitted", "repeated")
RATES = {f"{kind}_rate": error_rate(f"{kind}_characters", "characters") for kind in UNMATCHED}


class ErrorKindMeasure:
    name = "error_kinds"
    version = 1
    rates = RATES

    def count(self, pair: Score) -> dict[str, float]:
        invented, omitted, repeated, replaced, _, _ = pair.unmatched
        in_runs = invented + omitted + repeated - replaced
        return {
            "misread_errors": max(pair.order_free_errors - max(in_runs, 0), 0),
            "invented_characters": invented,
            "omitted_characters": omitted,
            "repeated_characters": repeated,
            "chat_characters": len(pair.chat),
        }

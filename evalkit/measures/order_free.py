"""Character accuracy once lines, and parts of lines, are put in the order of the truth."""

from evalkit.scoring.counts import ORDER_FREE_ACCURACY
from evalkit.scoring.score import Score

RATES = {"order_free_accuracy": ORDER_FREE_ACCURACY}


class OrderFreeMeasure:
    name = "order_free"
    version = 1
    rates = RATES

    def count(self, pair: Score) -> dict[str, float]:
        return {"order_free_errors": pair.order_free_errors}

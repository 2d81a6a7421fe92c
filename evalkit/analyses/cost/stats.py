"""Nagy and Sarkar's cost of converting pages. Unit costs are for one word."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from evalkit.stats.arrays import Floats

if TYPE_CHECKING:
    from evalkit.study.decisions import EngineCosts

Amount = TypeVar("Amount", float, Floats)


class UnitCosts(NamedTuple):
    keying: float
    correction: float
    checking: float = 0
    training: float = 0
    """The share of the pages that is keyed to train the engine."""
    markup: float = 0

    def ocr(self, words: Amount, checked: Amount, wrong: Amount) -> Amount:
        """The cost of so many words, of which some are checked and some of those corrected."""
        review = self.checking * checked + self.correction * wrong
        return (self.training * self.keying + self.markup) * words + (1 - self.training) * review


def read_prices(own: EngineCosts, input_tokens: Floats, output_tokens: Floats) -> Floats:
    """What the engine charges for each page."""
    by_tokens = own.input_price * input_tokens + own.output_price * output_tokens
    return own.page_price + by_tokens / 1e6


def break_even(
    error_rate: float,
    triage_rate: float = 0,
    *,
    checking: float = 0,
    training: float = 0,
    markup: float = 0,
    price: float = 0,
) -> float:
    """How many times dearer than keying a word correcting one may be, before keying is cheaper.

    `checking`, `markup` and the engine's `price` are for one word, as shares of the cost of keying
    it. The ratio is 0 if keying is always cheaper, and infinite if it never is.
    """
    checked = 1 - triage_rate
    fixed = UnitCosts(1, 0, checking, training, markup).ocr(1.0, checked, 0.0) + price
    corrected = (1 - training) * error_rate * checked
    if fixed >= 1:
        return 0.0
    return (1 - fixed) / corrected if corrected else math.inf

"""One read's part in the chosen rate, for searches that decide as they read."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalkit.measures.base import Measure
from evalkit.measures.criterion import Criterion
from evalkit.records import Outcome, Sample
from evalkit.results.tallies import Scored, counts_of
from evalkit.scoring.rules import Rules

Terms = tuple[float, float]
"""Errors, and the size that they are a share of."""


class Judge(NamedTuple):
    rules: Rules
    measures: Sequence[Measure]
    rate: Criterion

    def terms(self, sample: Sample, outcome: Outcome) -> Terms:
        read = Scored(sample, outcome, self.rules)
        counts: dict[str, float] = defaultdict(lambda: np.nan, read.counts._asdict())
        for measure in self.measures:
            if self.rate.name in measure.rates:
                counts |= counts_of(measure, read)
        errors, size = self.rate.terms(counts)
        return float(errors), float(size)

"""Which differences between engines are real."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.comparison import LEVEL, holm, more_sources, paired_test
from evalkit.analysis.intervals import divide
from evalkit.results.matrices import by_source
from evalkit.results.run import Run, view
from evalkit.scoring.counts import RATES

_COLUMNS = {
    "engine": str,
    "other": str,
    "difference": float,
    "low": float,
    "high": float,
    "p": float,
    "different": bool,
    "more_pages": float,
    "wins": int,
    "losses": int,
    "ties": int,
}


@view
def compare(
    run: Run,
    engine: str | None = None,
    other: str | None = None,
    *,
    rate: str = "character_accuracy",
) -> pd.DataFrame:
    """Paired tests over sources: of two engines, of one against the rest, or of every pair.

    `difference` is the rate of `engine` less that of `other`. With no names, the better of each
    pair comes first, from the top of the leaderboard down. `p` is corrected for the number of rows,
    and `more_pages` is about how many more sources would settle a difference that is not shown.
    """
    errors, sizes = by_source(run.table, "engine", run.labels, rate)
    ranked = [run.labels[i] for i in np.argsort(divide(errors.sum(0), sizes.sum(0)), kind="stable")]
    if engine is None and other is None:
        return compare_pairs(run.table, list(combinations(ranked, 2)), rate)
    firsts = [label for label in ranked if label != other] if engine is None else [engine]
    seconds = [label for label in ranked if label != engine] if other is None else [other]
    pairs = [(run.label(first), run.label(second)) for first in firsts for second in seconds]
    return compare_pairs(run.table, pairs, rate)


def compare_pairs(
    rows: pd.DataFrame, pairs: Sequence[tuple[str, str]], rate: str = "character_accuracy"
) -> pd.DataFrame:
    """The same for chosen pairs of engines, on any rows of a run's table."""
    labels = list(dict.fromkeys(label for pair in pairs for label in pair))
    errors, sizes = by_source(rows, "engine", labels, rate)
    columns = [[labels.index(label) for label in pair] for pair in pairs]
    tests = [paired_test(errors[:, pair], sizes[:, pair]) for pair in columns]
    found = []
    for pair, test, p in zip(pairs, tests, holm([test.p for test in tests]), strict=True):
        value, low, high = np.array(test.difference, dtype=float)
        difference = (0 - value, -high, -low) if RATES[rate].complement else (value, low, high)
        more = None if p < LEVEL else more_sources(test.excess, len(pairs))
        record = (test.excess < 0).sum(), (test.excess > 0).sum(), (test.excess == 0).sum()
        found.append((*pair, *difference, p, p < LEVEL, more, *record))
    return pd.DataFrame(found, columns=list(_COLUMNS)).astype(_COLUMNS)


def summarise(run: Run) -> dict[str, Any]:
    return {"comparisons": compare(run)} if len(run.labels) > 1 else {}

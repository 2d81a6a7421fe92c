"""Which differences between engines are real."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evalkit.measures.criterion import Criterion
from evalkit.results.matrices import by_source
from evalkit.results.run import Run, view
from evalkit.results.runaway import runaways
from evalkit.results.totals import totals
from evalkit.stats.intervals import divide
from evalkit.stats.paired import LEVEL, holm, more_sources, paired_test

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
    rate: str | None = None,
) -> pd.DataFrame:
    """Paired tests over sources: of two engines, of one against the rest, or of every pair.

    `rate` is by default the run's own.
    `difference` is the rate of `engine` less that of `other`. With no names, the better of each
    pair comes first, from the top of the leaderboard down. `p` is corrected for the number of rows,
    and `more_pages` is about how many more sources would settle a difference that is not shown.
    """
    criterion = run.rates.named(rate)
    errors, sizes = by_source(run.table, "engine", run.labels, criterion)
    ranked = [run.labels[i] for i in np.argsort(divide(errors.sum(0), sizes.sum(0)), kind="stable")]
    if engine is None and other is None:
        return _compare(run, list(combinations(ranked, 2)), criterion)
    firsts = [label for label in ranked if label != other] if engine is None else [engine]
    seconds = [label for label in ranked if label != engine] if other is None else [other]
    pairs = [(run.label(first), run.label(second)) for first in firsts for second in seconds]
    return _compare(run, pairs, criterion)


def _compare(run: Run, pairs: Sequence[tuple[str, str]], rate: Criterion) -> pd.DataFrame:
    found = compare_pairs(run.table, pairs, rate)
    # A runaway page says nothing of the spread that further pages would have.
    runaway_engines = [runaway.engine for runaway in runaways(run.judged_by(rate.name))]
    found.loc[found[["engine", "other"]].isin(runaway_engines).any(axis=1), "more_pages"] = np.nan
    return found


def compare_pairs(
    rows: pd.DataFrame, pairs: Sequence[tuple[str, str]], rate: Criterion
) -> pd.DataFrame:
    """The same for chosen pairs of engines, on any rows of a run's table."""
    labels = list(dict.fromkeys(label for pair in pairs for label in pair))
    errors, sizes = by_source(rows, "engine", labels, rate)
    columns = [[labels.index(label) for label in pair] for pair in pairs]
    tests = [paired_test(errors[:, pair], sizes[:, pair]) for pair in columns]
    found = []
    for pair, test, p in zip(pairs, tests, holm([test.p for test in tests]), strict=True):
        value, low, high = np.array(test.difference, dtype=float)
        # Taking it from 0 keeps a tie from showing as -0.
        difference = (0 - value, -high, -low) if rate.higher_is_better else (value, low, high)
        more = None if p < LEVEL else more_sources(test.excess, len(pairs))
        record = (test.excess < 0).sum(), (test.excess > 0).sum(), (test.excess == 0).sum()
        found.append((*pair, *difference, p, p < LEVEL, more, *record))
    return pd.DataFrame(found, columns=list(_COLUMNS)).astype(_COLUMNS)


def verdict(pair: Mapping[Any, Any]) -> str:
    if pair["different"]:
        return "real"
    if not pair["wins"] and not pair["losses"]:
        return "no difference"
    return "could be chance" if np.isfinite(pair["p"]) else "cannot be tested"


def _pairs(run: Run) -> list[tuple[str, str]]:
    return [(after, before) for after, before in run.notes.changes]


@view
def changes(run: Run) -> pd.DataFrame:
    """`compare` for each engine after the change against itself before, in the main rates."""
    parts = []
    of_text = ["character_accuracy", "word_accuracy"] if run.has_text else []
    for rate in dict.fromkeys([run.rate.name, *of_text]):
        pairs = compare_pairs(run.table, _pairs(run), run.rates[rate])
        values = {label: total.rates[rate].value for label, total in totals(run).items()}
        pairs.insert(2, "rate", rate)
        pairs.insert(3, "before", pairs["other"].map(values).astype(float))
        pairs.insert(4, "after", pairs["engine"].map(values).astype(float))
        parts.append(pairs.assign(different=pairs["different"] & pairs["low"].notna()))
    return pd.concat(parts, ignore_index=True)


@view
def changed_samples(run: Run) -> pd.DataFrame:
    """The samples whose number of character errors changed, the worst loss first."""
    errors = run.table.pivot(index="sample", columns="engine", values="character_errors")
    rows = [
        (after, before, sample, old, new, new - old)
        for after, before in _pairs(run)
        for sample, old, new in zip(errors.index, errors[before], errors[after], strict=True)
        if old != new and run.has_text
    ]
    columns = ["engine", "other", "sample", "errors_before", "errors_after", "more_errors"]
    table = pd.DataFrame(rows, columns=columns)
    return table.sort_values("more_errors", ascending=False, kind="stable", ignore_index=True)


def summarise(run: Run) -> dict[str, Any]:
    changed = {"changes": changes(run)} if _pairs(run) else {}
    return changed | ({"comparisons": compare(run)} if len(run.labels) > 1 else {})

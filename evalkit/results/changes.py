"""Before against after, in the results that `evalkit compare` makes of two folders."""

from typing import Any

import pandas as pd

from evalkit.results.comparison import compare_pairs
from evalkit.results.run import Run, view
from evalkit.results.totals import totals

NOTE = "changes"
"""The store's note that lists the pairs of labels, each as after and before."""
_RATES = ("character_accuracy", "word_accuracy")


def _pairs(run: Run) -> list[tuple[str, str]]:
    return [(after, before) for after, before in run.note(NOTE) or ()]


@view
def changes(run: Run) -> pd.DataFrame:
    """`compare` for each engine after the change against itself before, in each of two rates."""
    parts = []
    for rate in _RATES:
        pairs = compare_pairs(run.table, _pairs(run), rate)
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
        if old != new
    ]
    columns = ["engine", "other", "sample", "errors_before", "errors_after", "more_errors"]
    table = pd.DataFrame(rows, columns=columns)
    return table.sort_values("more_errors", ascending=False, kind="stable", ignore_index=True)


def summarise(run: Run) -> dict[str, Any]:
    return {"changes": changes(run)} if _pairs(run) else {}

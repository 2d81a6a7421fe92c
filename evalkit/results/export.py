"""Every outcome as a row."""

import pandas as pd

from evalkit.results.run import Run
from evalkit.scoring.counts import RATES, Counts


def export(run: Run, *, texts: bool = False) -> pd.DataFrame:
    """One row for each sample and engine. `texts` adds the truth, output and failure message."""
    rows = run.reads.astype(dict.fromkeys(Counts._fields, "Int64"))
    for name in run.fields:
        # A year or a shelf mark goes out as it came in, 1790 and not 1790.0, to be joined on.
        if all(
            isinstance(v, float) and v.is_integer() and abs(v) < 2**53
            for v in run.columns[name].values()
        ):
            rows[name] = rows[name].astype("Int64")
    for name, rate in RATES.items():
        numerator, denominator = (rows[list(side)].sum(axis=1) for side in rate[:2])
        ratio = numerator / denominator.where(denominator > 0)
        rows[name] = (1 - ratio if rate.complement else ratio).astype(float)
    if texts:
        outcomes = [outcome for label in run.labels for outcome in run.outcomes(label)]
        rows["truth"] = [run.samples[outcome.sample].truth for outcome in outcomes]
        rows["output"] = [outcome.recognition.text for outcome in outcomes]
        rows["message"] = [outcome.message for outcome in outcomes]
    return rows

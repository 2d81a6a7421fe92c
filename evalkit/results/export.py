"""Every outcome as a row."""

import pandas as pd

from evalkit.results.run import Run
from evalkit.results.tallies import Scored
from evalkit.stats.intervals import divide


def export(run: Run, *, texts: bool = False) -> pd.DataFrame:
    """One row for each sample and engine. `texts` adds the truth, output and failure message."""
    rows = run.reads.astype({name: "Int64" for name in run.count_names if _whole(run.reads[name])})
    for name in run.fields:
        # A year or a shelf mark goes out as it came in, 1790 and not 1790.0, to be joined on.
        if all(
            isinstance(v, float) and v.is_integer() and abs(v) < 2**53
            for v in run.columns[name].values()
        ):
            rows[name] = rows[name].astype("Int64")
    for rate in run.rates_in_use:
        share = divide(*rate.terms(run.reads))
        rows[rate.name] = 1 - share if rate.higher_is_better else share
    if texts:
        outcomes = [outcome for label in run.labels for outcome in run.outcomes(label)]
        rows["truth"] = [run.samples[outcome.sample].truth for outcome in outcomes]
        scored = (Scored(run.samples[o.sample], o, run.rules) for o in outcomes)
        rows["output"] = [read.outcome.recognition.text for read in scored]
        rows["message"] = [outcome.message for outcome in outcomes]
    return rows


def _whole(counts: "pd.Series[float]") -> bool:
    return bool((counts.dropna() % 1 == 0).all())

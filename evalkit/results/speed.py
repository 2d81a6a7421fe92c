"""Speed beside accuracy."""

from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.intervals import divide, ratio_estimate
from evalkit.analysis.speed import PENALTIES, beaten_by, isri_throughput
from evalkit.results.matrices import by_source
from evalkit.results.run import Run, view

_FIGURES = ["accuracy", "seconds", "low", "high", "median_seconds"]


@view
def speed(run: Run) -> pd.DataFrame:
    """Each timed engine's seconds a sample, and the engines that beat it on speed and accuracy.

    `cached` counts the samples whose time was measured in an earlier run.
    """
    errors, sizes = by_source(run.table, "engine", run.labels)
    accuracy = dict(zip(run.labels, 1 - divide(errors.sum(0), sizes.sum(0)), strict=True))
    rows = []
    for label, timed in _timed(run).items():
        seconds = timed["seconds"]
        # Counted in microseconds: the interval is for counts, and allows for one more of them.
        mean = ratio_estimate(1e6 * seconds, np.ones(len(timed)), timed["source"].tolist())
        value, low, high = np.array(mean, dtype=float) / 1e6
        tallies = len(timed), int(timed["cached"].sum())
        rows.append((label, *tallies, accuracy[label], value, low, high, seconds.median()))
    table = pd.DataFrame(rows, columns=["engine", "samples", "cached", *_FIGURES])
    beaten = beaten_by(table["accuracy"].to_numpy(float), table["seconds"].to_numpy(float))
    table["unbeaten"] = [not row.any() for row in beaten]
    table["beaten_by"] = pd.Series([table["engine"][row].tolist() for row in beaten], dtype=object)
    return table


@view
def throughput(run: Run) -> pd.DataFrame:
    """ISRI's characters a second, when each error cancels `penalty` characters."""
    rows = []
    for label, timed in _timed(run).items():
        characters, errors, seconds = timed[["characters", "character_errors", "seconds"]].sum()
        rates = isri_throughput(characters, errors, seconds, PENALTIES)
        rows += [(label, *pair) for pair in zip(PENALTIES, rates, strict=True)]
    return pd.DataFrame(rows, columns=["engine", "penalty", "throughput"])


def _timed(run: Run) -> dict[str, pd.DataFrame]:
    timed = run.table[run.table["seconds"].notna()]
    # An engine that failed on everything has no speed, however fast it failed.
    working = set(timed.loc[~timed["failed"].astype(bool), "engine"])
    return {label: timed[timed["engine"] == label] for label in run.labels if label in working}


def summarise(run: Run) -> dict[str, Any]:
    return {} if speed(run).empty else {"speed": speed(run), "throughput": throughput(run)}

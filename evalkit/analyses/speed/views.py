"""Speed beside accuracy."""

from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.speed.stats import PENALTIES, ahead_of_all, beaten_by, isri_throughput, leads
from evalkit.results.matrices import by_source
from evalkit.results.run import Run, view
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import divide, ratio_estimate, tally

_FIGURES = ["accuracy", "seconds", "low", "high", "median_seconds"]


@view
def speed(run: Run) -> pd.DataFrame:
    """Each timed engine's seconds a sample, and the engines that beat it on speed and accuracy.

    `verdict` is "beaten" or "unbeaten" where paired tests show it, or else "undecided".
    `cached` counts the samples whose time was measured in an earlier run.
    """
    errors, sizes = by_source(run.table, "engine", run.labels, run.rate)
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
    places = [run.labels.index(label) for label in table["engine"]]
    reading, time = leads(errors[:, places], sizes[:, places]), leads(*_microseconds(run))
    beaten, unbeaten = beaten_by(reading, time), ahead_of_all(reading.ahead | time.ahead)
    table["verdict"] = np.select([unbeaten, beaten.any(1)], ["unbeaten", "beaten"], "undecided")
    table["unbeaten"] = unbeaten
    table["beaten_by"] = pd.Series([table["engine"][row].tolist() for row in beaten], dtype=object)
    table["fastest"] = ahead_of_all(time.ahead)
    table["less_accurate"] = np.asarray(reading.ahead.any(0))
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


def _microseconds(run: Run) -> tuple[Floats, Floats]:
    """The time taken and the samples timed, by source and timed engine."""
    engines = pd.Index(list(_timed(run)))
    rows = run.table[run.table["seconds"].notna() & run.table["engine"].isin(engines)]
    sources, names = pd.factorize(rows["source"])
    cells = sources, engines.get_indexer(pd.Index(rows["engine"])), (len(names), len(engines))
    return tally(1e6 * rows["seconds"], *cells).round(), tally(np.ones(len(rows)), *cells)


def _timed(run: Run) -> dict[str, pd.DataFrame]:
    timed = run.table[run.table["seconds"].notna()]
    # An engine that failed on everything has no speed, however fast it failed.
    working = set(timed.loc[~timed["failed"].astype(bool), "engine"])
    return {label: timed[timed["engine"] == label] for label in run.labels if label in working}


def summarise(run: Run) -> dict[str, Any]:
    return {} if speed(run).empty else {"speed": speed(run), "throughput": throughput(run)}

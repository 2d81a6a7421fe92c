"""Accuracy against each defect, and where it falls under the target."""

from typing import Any

import pandas as pd

from evalkit.analyses.degradation.stats import breaks
from evalkit.analyses.degradation.sweeps import Sweep, sweeps
from evalkit.errors import EvalkitError
from evalkit.results.run import Run, view
from evalkit.study.base import parse_loss

_SWEEP = ["dataset", "series", "parameter"]
_KEY = [*_SWEEP, "engine"]


@view
def degradation(run: Run) -> pd.DataFrame:
    """Accuracy, by the run's rate, at each level of each defect that varies within a series."""
    rows = [
        (*sweep.key, label, level, len(samples), *accuracy)
        for sweep in sweeps(run)
        for label, error in sweep.errors.items()
        for level, samples, *accuracy in zip(
            sweep.levels, sweep.samples, *error.complement(), strict=True
        )
    ]
    return pd.DataFrame(rows, columns=[*_KEY, "level", "samples", "accuracy", "low", "high"])


@view
def breaking_points(
    run: Run, target: float | None = None, loss: float | str | None = None
) -> pd.DataFrame:
    """The level at which accuracy falls under the target, on each `side` of the clean level.

    `verdict` is "breaks", "never breaks" or "never meets" if the intervals show it, or else
    "undecided". The estimate crosses between the levels `last_good` and `first_bad`; a bound is NaN
    where the levels read do not confine it.

    With a `loss`, by default the study's, it is the level at which that much is lost against the
    clean level, and the column `loss` takes the place of `target`.
    """
    if target is not None and loss is not None:
        raise EvalkitError("give either a target or a loss, not both")
    loss = parse_loss(loss) or (run.study.loss if target is None else None)
    target = run.study.target if target is None else target
    if not 0 < target < 1:
        raise EvalkitError(f"give the target as a fraction, such as 0.95, not {target}")
    target = 1 - loss if loss else run.rate.accuracy_target(target)
    rows = [
        (*sweep.key, label, sweep.unit, side, verdict, loss or target, *level, *bracket)
        for sweep in sweeps(run)
        if (levels := sweep.numeric_levels) is not None
        for label, error in (sweep.losses if loss else sweep.errors).items()
        for side, verdict, level, *bracket in breaks(levels, error, sweep.clean, target)
    ]
    figures = ["loss" if loss else "target", "level", "low", "high", "last_good", "first_bad"]
    table = pd.DataFrame(rows, columns=[*_KEY, "unit", "side", "verdict", *figures])
    return table.astype(dict.fromkeys(figures, float))


@view
def robustness(run: Run) -> pd.DataFrame:
    """For each defect: accuracy at the clean level, and its mean and worst over the others.

    The relative figures are shares of the clean accuracy, and NaN unless that is above 0.
    """
    rows = []
    for sweep in sweeps(run):
        for label, error in sweep.errors.items():
            degraded = pd.Series(1 - error.value, sweep.levels)
            clean = degraded.pop(level := sweep.levels[sweep.clean])
            mean, worst = degraded.mean(), degraded.min()
            relative = (mean / clean, worst / clean) if clean > 0 else (None, None)
            described = ", ".join(sweep.averaged_over), level, degraded.idxmin()
            rows.append((*sweep.key, label, *described, clean, mean, worst, *relative))
    figures = ["clean", "mean", "worst", "relative_mean", "relative_worst"]
    columns = [*_KEY, "averaged_over", "clean_level", "worst_level", *figures]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(figures, float))


def rows_of(table: pd.DataFrame, sweep: Sweep) -> pd.DataFrame:
    """The part of one of these tables that is about the sweep."""
    return table[(table[_SWEEP] == list(sweep.key)).all(axis=1)]


def summarise(run: Run) -> dict[str, Any]:
    if not sweeps(run):
        return {}
    return {
        "degradation": degradation(run),
        "breaking_points": breaking_points(run),
        "robustness": robustness(run),
    }

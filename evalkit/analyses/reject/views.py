"""Error against reject, and what each engine's confidences are worth."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd

from evalkit.analyses.reject import stats as confidence
from evalkit.errors import EvalkitError
from evalkit.results.confidences import KINDS, OWN, units
from evalkit.results.run import Run, view
from evalkit.scoring.judging import Level
from evalkit.stats.intervals import divide
from evalkit.stats.reject import MOST_POINTS

LEVELS: tuple[Level, ...] = get_args(Level)


@view
def _kinds(run: Run) -> dict[str, Counter[str]]:
    batches = list(run.tallied(KINDS))
    return {label: sum((Counter(b[label]) for b in batches), Counter()) for label in run.labels}


@view
def confidence_levels(run: Run) -> dict[str, str | None]:
    """The finest unit to which each engine gives a confidence of its own, if it gives any."""
    found = {}
    for label in run.labels:
        stated = (kind.removesuffix(OWN) for kind, _ in _kinds(run)[label].most_common())
        level = next(filter(None, stated), "word")
        found[label] = level if units(run, label, "word").has_confidences else None
    return found


@view
def word_confidences(run: Run) -> dict[str, str | None]:
    """Where each engine's words get theirs: `own`, `line`, `lowest character` or `lowest token`."""
    found: dict[str, str | None] = {}
    for label, level in confidence_levels(run).items():
        if level in ("character", "token"):
            own = any(kind.endswith(OWN) for kind in _kinds(run)[label])
            found[label] = "own" if own else f"lowest {level}"
        else:
            found[label] = "own" if level == "word" else level
    return found


@view
def reject_curve(run: Run, level: Level = "word", *, points: int = MOST_POINTS) -> pd.DataFrame:
    """Hull's curve for words, characters or fields, with the band of its error rate.

    It has every distinct threshold, up to `points`. An engine without confidences is one point.
    """
    curves = []
    for label in run.labels:
        judged = units(run, label, level)
        kept = judged.curve.thinned(max(points, 2))
        thresholds = judged.curve.thresholds[kept]
        error = judged.error_band(thresholds)
        columns = {
            "engine": label,
            "threshold": thresholds if confidence_levels(run)[label] else np.nan,
            "reject_rate": judged.curve.reject_rate[kept],
            "error_rate": error.value,
            "low": error.low,
            "high": error.high,
        }
        curves.append(pd.DataFrame(columns).replace(np.inf, np.nan))
    return pd.concat(curves, ignore_index=True)


@view
def accept_rates(run: Run, errors: float | Sequence[float] | None = None) -> pd.DataFrame:
    """The most that each engine can accept at each level with no more than each error rate.

    By default the errors are 1%, 0.1% and that which the study's target allows.
    """
    if errors is None:
        errors = sorted({round(1 - run.target, 12), 0.01, 0.001}, reverse=True)
    wanted = np.atleast_1d(errors).tolist()
    if not all(0 <= error < 1 for error in wanted):
        raise EvalkitError(f"give error rates as fractions under 1, such as 0.01, not {errors}")
    rows = [
        (label, level, error, found.threshold, *found.rate)
        for level in LEVELS
        for label in run.labels
        for error, found in zip(
            wanted, confidence.acceptance(units(run, label, level), wanted), strict=True
        )
    ]
    figures = ["error", "threshold", "accept_rate", "low", "high"]
    table = pd.DataFrame(rows, columns=["engine", "level", *figures])
    return table.astype(dict.fromkeys(figures, float))


@view
def reject_summary(run: Run) -> pd.DataFrame:
    """For each engine and level: the error with nothing rejected, the area, and calibration."""
    rows = []
    for level in LEVELS:
        for label, stated in confidence_levels(run).items():
            judged = units(run, label, level)
            curve, bins = judged.curve, confidence.reliability(judged)
            rows.append(
                {
                    "engine": label,
                    "level": level,
                    "confidence_level": stated,
                    "word_confidence": word_confidences(run)[label],
                    "units": int(curve.accepted[0]),
                    "lost": int(curve.lost),
                    "lost_rate": float(divide(curve.lost, curve.accepted[0] + curve.lost)),
                    "error_rate": curve.error_rate[0],
                    "area": confidence.area_under(curve),
                    "calibration_error": bins.calibration_error if stated else np.nan,
                    "overconfidence": bins.overconfidence if stated else np.nan,
                }
            )
    return pd.DataFrame(rows)


@view
def reliability(run: Run, level: Level = "word") -> pd.DataFrame:
    """The share of units that are right in each bin of confidence."""
    rows = []
    for label, stated in confidence_levels(run).items():
        if stated:
            bins = confidence.reliability(units(run, label, level))
            for count, *figures in zip(bins.units, bins.confidence, *bins.right, strict=True):
                rows.append((label, int(count), *figures))
    return pd.DataFrame(rows, columns=["engine", "units", "confidence", "right", "low", "high"])


def has_confidences(run: Run) -> bool:
    return bool(run.table["confidence"].notna().any()) and any(confidence_levels(run).values())


def summarise(run: Run) -> dict[str, Any]:
    if not has_confidences(run):
        return {}
    return {
        "reject": {
            "summary": reject_summary(run),
            "accept_rates": accept_rates(run),
            "curves": {level: drawn_curve(run, level) for level in LEVELS},
            "reliability": {level: reliability(run, level) for level in LEVELS},
        }
    }


def drawn_curve(run: Run, level: Level) -> pd.DataFrame:
    """The curve with as many points as a chart can show."""
    return reject_curve(run, level, points=80)

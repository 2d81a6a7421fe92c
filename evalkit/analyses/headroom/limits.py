"""Each engine's loss at the levels read, and the level at which it passes what is allowed."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.degradation.stats import breaks
from evalkit.analyses.headroom.ladders import Ladder
from evalkit.analyses.headroom.losses import TRIAL, pooled
from evalkit.analyses.headroom.pages import FILE_BYTES, JPEG_BYTES, ladders_to_try
from evalkit.analyses.headroom.stored import baseline, is_baseline, trials
from evalkit.errors import EvalkitError
from evalkit.records import READ, Outcome, Sample
from evalkit.results.run import Run, view
from evalkit.stats.intervals import Band
from evalkit.study.map import MapPlan

_LEVELS = ["level", "loss", "low", "high", "pages", "failed", "space"]
_LIMITS = ["safe", "level", "low", "high", "space"]


def plan_of(run: Run) -> MapPlan | None:
    plan = run.study.map_plan
    return plan if plan and not plan.axes else None


def _plan(run: Run) -> MapPlan:
    if plan := plan_of(run):
        return plan
    raise EvalkitError("these results hold no headroom: run `evalkit map` with no --axis")


def pages_of(run: Run) -> list[Sample]:
    return [sample for sample in run.samples.values() if is_baseline(sample)]


@view
def ladders_of(run: Run) -> dict[str, Ladder]:
    return ladders_to_try(_plan(run), pages_of(run))


@view
def losses(run: Run) -> pd.DataFrame:
    """The loss at each level read, the mildest first, with its interval.

    `space` is the size of the pages as JPEG files of that quality, over that of their own files.
    """
    rows = []
    for engine in run.labels:
        by_trial: dict[Any, list[tuple[Sample, Outcome]]] = defaultdict(list)
        for sample, outcome in trials(run, engine):
            by_trial[sample.metadata[TRIAL]].append((sample, outcome))
        for name, ladder in ladders_of(run).items():
            for level in ladder.levels:
                if reads := by_trial.get(ladder.trial(level)):
                    loss = pooled([baseline(run, engine).loss(*read) for read in reads]).at(0)
                    failed = sum(outcome.status not in READ for _, outcome in reads)
                    figures = level, *loss, len(reads), failed, _space(reads)
                    rows.append((engine, name, ladder.parameter, *figures))
    table = pd.DataFrame(rows, columns=["engine", "defect", "parameter", *_LEVELS])
    return table.astype(dict.fromkeys(_LEVELS[:4], float))


def _space(reads: list[tuple[Sample, Outcome]]) -> float:
    after, before = (
        sum(float(sample.metadata.get(key, np.nan)) for sample, _ in reads)
        for key in (JPEG_BYTES, FILE_BYTES)
    )
    return after / before


@view
def headroom(run: Run) -> pd.DataFrame:
    """For each engine and defect: the `level` at which the loss is reached, with its interval.

    `safe` is the harshest level read whose whole interval, like those of all milder levels, is
    within the loss. Levels are in the unit of `parameter`, and NaN where the reads fix none.
    """
    plan, table, rows = _plan(run), losses(run), []
    for engine in run.labels:
        start = baseline(run, engine)
        for name, ladder in ladders_of(run).items():
            own = table[(table["engine"] == engine) & (table["defect"] == name)]
            own = own[own["loss"].notna()]
            row = {"engine": engine, "defect": name, "parameter": ladder.parameter}
            if start.obstacle(engine):
                rows.append(row | {"verdict": "unreadable"})
            else:
                rows.append(row | limit_of(ladder, own, plan.loss or 0, not plan.set))
    limits = pd.DataFrame(rows, columns=["engine", "defect", "parameter", "verdict", *_LIMITS])
    return limits.astype(dict.fromkeys(_LIMITS, float))


def limit_of(ladder: Ladder, read: pd.DataFrame, allowed: float, from_nil: bool) -> dict[str, Any]:
    """`from_nil` says that the clean level loses nothing, which a set defect makes untrue."""
    if read.empty:
        return {"verdict": "not read"}
    way = ladder.way
    columns = [read[column].to_numpy() for column in ("loss", "low", "high")]
    if not from_nil and columns[0][0] > allowed:
        return {"verdict": "never meets" if (read["low"] > allowed).all() else "undecided"}
    levels = np.r_[ladder.clean, read["level"]][::way]
    band = Band(*(np.r_[0 if from_nil else column[0], column][::way] for column in columns))
    (found,) = breaks(levels, band, 0 if way > 0 else len(levels) - 1, 1 - allowed)
    limit = dict(zip(("level", "low", "high"), found.level, strict=True))
    safe = read[(read["high"] <= allowed).cummin()]
    if len(safe):
        limit |= {"safe": safe["level"].iloc[-1], "space": safe["space"].iloc[-1]}
    return {"verdict": found.verdict, **limit}

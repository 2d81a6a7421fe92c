"""Models of each engine's page error, fitted to a run and judged on pages held out of the fit."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.intervals import as_columns
from evalkit.analysis.prediction import (
    FEWEST_GROUPS,
    FEWEST_PAGES,
    Kind,
    Predicted,
    fit_model,
    judge,
    ranges,
    spearman,
)
from evalkit.analysis.prediction_features import image_features, symptoms
from evalkit.errors import EvalkitError, unknown
from evalkit.records import READ, Outcome
from evalkit.results.run import Run, view
from evalkit.results.saved_model import EngineModels, Measures, SavedModel

KINDS: tuple[Kind, ...] = ("image", "full")
MOST_PAGES = 20_000
"""A regression learns no more from more, so a larger run is sampled."""
REPORTED_PAGES = 3_000
WEAK = 0.5
"""A rank correlation under which a model is not worth acting on."""


class TooFewPagesError(EvalkitError):
    pass


@dataclass(frozen=True)
class Fit:
    model: SavedModel
    quality: pd.DataFrame
    """For each engine and model, how well it predicted the pages held out."""
    held_out: pd.DataFrame
    """For each page, engine and model: the true `error`, and `predicted`, `low` and `high`."""


def fit_run(
    run: Run,
    measures: Measures,
    by: str | None = None,
    *,
    leaves: bool = False,
    most: int = MOST_PAGES,
) -> Fit:
    """Fit both models of each engine. A page's error is its CER, or 1 if that is greater."""
    by = by or ("book" if len(set(run.columns.get("book", {}).values())) >= FEWEST_GROUPS else None)
    table = run.table.assign(group=_groups(run, by or "source"))
    table = table[(table["characters"] > 0) & table["sample"].isin(list(measures))]
    table = table.assign(error=(table["character_errors"] / table["characters"]).clip(upper=1))
    engines, quality, held_out = {}, [], []
    for engine in run.engines:
        rows = table[table["engine"] == engine.label].sort_values("sample")
        rows = rows.sample(most, random_state=0) if len(rows) > most else rows
        samples = rows["sample"].tolist()
        errors, groups = rows["error"].to_numpy(), rows["group"].to_numpy(str)
        image = [image_features(measures[sample]) for sample in samples]
        found = output_symptoms(run.outcomes(engine.label), measures, set(samples))
        models, ranking = {}, {}
        for kind, pages in zip(KINDS, (image, [found[s] for s in samples]), strict=True):
            if fitted := fit_model(kind, pages, errors, groups, rows["characters"].median()):
                models[kind], predicted = fitted
                names = {"engine": engine.label, "model": kind}
                quality.append(names | _quality(rows, predicted))
                ranking[kind] = float(np.nan_to_num(quality[-1]["spearman"]))
                columns = dict(zip(("predicted", "low", "high"), predicted, strict=True))
                kept = rows[["sample", "source", "group", "characters", "error"]]
                held_out.append(kept.assign(**names, **columns))
        if models:
            doubts = [{"doubt": page["doubt"]} for page in found.values() if "doubt" in page]
            like = ranges(image) | ranges(doubts)
            engines[engine.label] = EngineModels(engine, models, like, ranking)
    if not engines:
        raise TooFewPagesError(
            f"a model needs at least {FEWEST_PAGES} pages with truth and an image, from "
            f"{FEWEST_GROUPS} or more groups to hold out; this run has "
            f"{table['sample'].nunique()}, with {table['group'].nunique()} of '{by or 'source'}'"
        )
    model = SavedModel(run.rules.signature, by or "source", leaves, engines)
    return Fit(model, pd.DataFrame(quality), pd.concat(held_out, ignore_index=True))


def output_symptoms(
    outcomes: Iterable[Outcome], measures: Measures, samples: Collection[str]
) -> dict[str, dict[str, float]]:
    return {
        outcome.sample: symptoms(outcome.recognition, measures.get(outcome.sample, {}))
        if outcome.status in READ
        else {}
        for outcome in outcomes
        if outcome.sample in samples
    }


def _groups(run: Run, by: str) -> pd.Series[Any]:
    table = run.table
    if by == "source":
        # Two scans of one page have one truth, whatever their files are called.
        first: dict[str | None, str] = {}
        sources: dict[str, str] = {}
        for sample in run.samples.values():
            source = sources.get(sample.source) or first.get(sample.truth) or sample.source
            sources[sample.source] = source
            first.setdefault(sample.truth, source)
        return table["source"].map(sources)
    if by not in (fields := ["source", "dataset", "series", *run.columns]):
        raise EvalkitError(f"--by: {unknown('field', by, fields)}")
    return table[by].map(str)


def _quality(rows: pd.DataFrame, predicted: Predicted) -> dict[str, Any]:
    errors, groups = rows["error"].to_numpy(), rows["group"].to_numpy(str)
    quality = judge(predicted, errors, groups)
    # An engine that read nothing on a page has no confidence in it.
    doubt = 1 - np.nan_to_num(rows["confidence"].to_numpy(float))
    return {
        "pages": len(rows),
        "groups": len(set(groups)),
        **as_columns("r2", quality.r2),
        **as_columns("spearman", quality.spearman),
        **as_columns("confidence_spearman", spearman(doubt, errors, groups)),
        "mean_miss": quality.mean_miss,
        "coverage": quality.coverage,
    }


@view
def prediction(run: Run, by: str | None = None) -> Fit | None:
    """The fit to a run that has image measures and enough pages."""
    try:
        measures = run.note("measures")
        return fit_run(run, measures, by, most=REPORTED_PAGES) if measures else None
    except TooFewPagesError:
        return None


def summarise(run: Run) -> dict[str, Any]:
    fit = prediction(run)
    return {"prediction": {"held_out_by": fit.model.by, "models": fit.quality}} if fit else {}

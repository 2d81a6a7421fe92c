"""Models of each engine's page error, fitted to a run and judged on pages held out of the fit."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.agreement.views import alike
from evalkit.analyses.census.views import preferred
from evalkit.analyses.prediction.disagreement import disagreement_tally
from evalkit.analyses.prediction.features import image_features, output_symptoms, symptoms
from evalkit.analyses.prediction.saved_model import EngineModels, PageFeatures, SavedModel
from evalkit.analyses.prediction.stats import (
    FEWEST_GROUPS,
    FEWEST_PAGES,
    Kind,
    Predicted,
    fit_model,
    judge,
    ranges,
    spearman,
)
from evalkit.corpus.metadata import DOCUMENT
from evalkit.errors import EvalkitError, unknown
from evalkit.records import EngineInfo
from evalkit.results.run import Run, view
from evalkit.results.tallies import Batch, Tally
from evalkit.stats.intervals import as_columns

KINDS: tuple[Kind, ...] = ("image", "full")
WEAK = 0.5
"""A rank correlation under which a model is not worth acting on."""
_OF_BOOKS = ("book", "folder", DOCUMENT, "dataset")
"""The fields that may tell one book's pages from another's."""


class TooFewPagesError(EvalkitError):
    pass


@dataclass(frozen=True)
class Fit:
    model: SavedModel
    quality: pd.DataFrame
    """For each engine and model, how well it predicted the pages held out."""
    held_out: pd.DataFrame
    """For each page, engine and model: the true `error`, and `predicted`, `low` and `high`."""
    engines: Sequence[str] = ()
    """Those that have a model, the one that reads best first."""
    book_field: str | None = None
    """A field of the run by which whole books could be held out."""


def fit_run(
    run: Run,
    measures: PageFeatures,
    by: str | None = None,
    *,
    leaves: bool = False,
    among: Sequence[EngineInfo] | None = None,
) -> Fit:
    """Fit both models of each engine. A page's error is its CER, or 1 if that is greater.

    The full model uses disagreement with the run's other engines, or those of them `among` these.
    """
    usable = [engine for engine in run.engines if among is None or engine in among]
    peers = {
        own.label: tuple(e for e in usable if e != own and not alike(run, own.label, e.label))
        for own in run.engines
    }
    has_books = len(set(run.columns.get("book", {}).values())) >= FEWEST_GROUPS
    by = by or ("book" if has_books else "source")
    table = run.table.assign(group=_groups(run, by))
    table = table[(table["characters"] > 0) & table["sample"].isin(list(measures))]
    table = table.assign(error=(table["character_errors"] / table["characters"]).clip(upper=1))
    engines, quality, held_out = {}, [], []
    for engine in run.engines:
        rows = table[table["engine"] == engine.label].sort_values("sample")
        samples = rows["sample"].tolist()
        errors, groups = rows["error"].to_numpy(), rows["group"].to_numpy(str)
        usual_length = rows["characters"].median()
        image = [image_features(measures[sample]) for sample in samples]
        found = page_symptoms(run, engine.label, measures, set(samples), peers[engine.label])
        models, ranking = {}, {}
        for kind, pages in zip(KINDS, (image, [found[s] for s in samples]), strict=True):
            if fitted := fit_model(kind, pages, errors, groups, usual_length):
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
            own, alone = peers[engine.label] if "full" in models else (), None
            if own:
                found = page_symptoms(run, engine.label, measures, set(samples))
                pages = [found[s] for s in samples]
                if fitted := fit_model("full", pages, errors, groups, usual_length):
                    alone = fitted[0], spearman(fitted[1].error, errors, groups).value or 0.0
            engines[engine.label] = EngineModels(engine, models, like, ranking, own, alone)
    if not engines:
        raise TooFewPagesError(
            f"a model needs at least {FEWEST_PAGES} pages with truth and an image, from "
            f"{FEWEST_GROUPS} or more groups to hold out; this run has "
            f"{table['sample'].nunique()}, with {table['group'].nunique()} of '{by}'"
        )
    model = SavedModel(run.rules.signature, by, leaves, engines)
    books = (name for name in _OF_BOOKS if name in table and table[name].nunique() >= FEWEST_GROUPS)
    return Fit(
        model,
        pd.DataFrame(quality),
        pd.concat(held_out, ignore_index=True),
        [label for label in preferred(run) if label in engines],
        next(books, None),
    )


def _count(batch: Batch) -> dict[str, dict[str, dict[str, float]]]:
    return {
        label: {read.sample.id: output_symptoms(read.output_document) for read in reads}
        for label, reads in batch.reads.items()
    }


def page_symptoms(
    run: Run,
    engine: str,
    measures: PageFeatures,
    samples: Collection[str],
    peers: Sequence[EngineInfo] = (),
) -> dict[str, dict[str, float]]:
    """For those of the samples that the engine has an outcome for."""
    batches = (batch[engine] for batch in run.tallied(Tally("symptoms", 1, _count)))
    found = {s: output for batch in batches for s, output in batch.items() if s in samples}
    for batch in run.tallied(disagreement_tally(engine, [p.label for p in peers])) if peers else ():
        found |= {s: found[s] | apart for s, apart in batch.items() if found.get(s)}
    return {s: symptoms(found[s], measures.get(s, {})) for s in run.samples if s in found}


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
        measures = run.notes.features
        return fit_run(run, measures, by) if measures else None
    except TooFewPagesError:
        return None


def summarise(run: Run) -> dict[str, Any]:
    fit = prediction(run)
    return {"prediction": {"held_out_by": fit.model.by, "models": fit.quality}} if fit else {}

"""Predict the error of pages that have no truth."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd

from evalkit.analyses.prediction.saved_model import SavedModel, load_model
from evalkit.analyses.prediction.views import Fit, page_symptoms
from evalkit.analyses.results import Results
from evalkit.corpus.files import list_images
from evalkit.corpus.manifests import read_manifest
from evalkit.corpus.memory import Images, on_disk
from evalkit.errors import EvalkitError
from evalkit.jobs.fit import features_of
from evalkit.jobs.paths import Stored, run_or_images
from evalkit.records import MAP_SERIES, ImageFile, Sample
from evalkit.results.run import Run
from evalkit.running.inspecting import measure_samples


def predict(
    model: SavedModel | Fit | str | Path,
    source: Stored | Images,
    *,
    workers: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Each page's predicted error for each engine, with its 95% interval, the worst first.

    `source` is a run, whose output the full model uses, or images, for the image model. `unlike`
    marks the pages that differ from those of the fit, for which no interval can be trusted.
    """
    if isinstance(model, str | Path):
        if Path(model).is_dir():
            raise EvalkitError(f"{model} is a folder: name the model's .json file first")
        model = load_model(model)
    model = model.model if isinstance(model, Fit) else model
    measuring = {"leaves": model.leaves, "workers": workers, "progress": progress}
    if not isinstance(source, Results | Run | str | Path):
        with on_disk(source) as manifest:
            images = {entry.id: entry.image for entry in read_manifest(manifest)}
            tables = _from_images(model, images, "what was given", measuring)
    elif isinstance(source := run_or_images(source), Run):
        tables = _from_run(model, source, measuring)
    else:
        names = list_images(source) if source.is_dir() else [source.name]
        folder = source if source.is_dir() else source.parent
        tables = _from_images(
            model, {name: folder / name for name in names}, str(source), measuring
        )
    table = pd.concat(tables).sort_values("predicted", ascending=False, kind="stable")
    return table.reset_index(drop=True)


def _from_run(model: SavedModel, run: Run, measuring: dict[str, Any]) -> list[pd.DataFrame]:
    engines = [
        engine
        for engine in run.engines
        if engine.label in model.engines and engine.name == model.engines[engine.label].engine.name
    ]
    if not engines:
        fitted = ", ".join(f"{label}={of.engine.name}" for label, of in model.engines.items())
        ran = ", ".join(f"{engine.label}={engine.name}" for engine in run.engines)
        raise EvalkitError(f"the model is of {fitted}, but the run used {ran}: run one of those")
    if not run.finished:
        raise EvalkitError("the run on these pages is unfinished: the same command resumes it")
    samples = {sample.id: None for sample in run.samples.values() if sample.series != MAP_SERIES}
    measures = features_of(run, samples, **measuring)
    tables = []
    for engine in engines:
        symptoms = page_symptoms(run, engine.label, measures, samples)
        read = [sample for sample in samples if sample in symptoms]
        tables.append(model.engines[engine.label].predict(read, measures, symptoms, engine))
    return tables


def _from_images(
    model: SavedModel, images: dict[str, Path], source: str, measuring: dict[str, Any]
) -> list[pd.DataFrame]:
    samples = [Sample(name, None, ImageFile(str(path)), name) for name, path in images.items()]
    if not (measures := measure_samples(samples, **measuring)):
        raise EvalkitError(f"{source} is not a results folder, and gives no image that can be read")
    return [models.predict(list(images), measures) for models in model.engines.values()]

"""Predict the error of pages that have no truth."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd

from evalkit.analyses.prediction.saved_model import SavedModel, load_model
from evalkit.analyses.prediction.views import Fit, page_symptoms
from evalkit.analyses.results import Results
from evalkit.corpus.manifests import read_manifest
from evalkit.corpus.memory import Images, on_disk
from evalkit.corpus.paged import PageChoice, parse_pages
from evalkit.corpus.pictures import list_pictures, pictures_in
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
    pages: PageChoice | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Each page's predicted error for each engine, with its 95% interval, the worst first.

    `source` is a run, whose output the full model uses, or images, for the image model. `unlike`
    marks the pages that differ from those of the fit, for which no interval can be trusted.
    `pages` picks some of each PDF or TIFF. The table's `attrs["remarks"]` names PDFs left out.
    """
    if isinstance(model, str | Path):
        if Path(model).is_dir():
            raise EvalkitError(f"{model} is a folder: name the model's .json file first")
        model = load_model(model)
    model = model.model if isinstance(model, Fit) else model
    measuring = {"leaves": model.leaves, "workers": workers, "progress": progress}
    chosen = None if pages is None else parse_pages(pages)
    remarks: list[str] = []
    if not isinstance(source, Results | Run | str | Path):
        with on_disk(source) as manifest:
            files = ((e.id, ImageFile(str(e.image), page=e.page)) for e in read_manifest(manifest))
            images, remarks = list_pictures(files, chosen)
            tables = _from_images(model, images, "what was given", remarks, measuring)
    elif isinstance(source := run_or_images(source), Run):
        if chosen:
            raise EvalkitError("--pages is for PDFs and TIFFs, not for results: give it to the run")
        tables = _from_run(model, source, measuring)
    else:
        images, remarks = pictures_in(source, chosen)
        tables = _from_images(model, images, str(source), remarks, measuring)
    table = pd.concat(tables).sort_values("predicted", ascending=False, kind="stable")
    table.attrs["remarks"] = remarks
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
        models = model.engines[engine.label].among(run.engines)
        symptoms = page_symptoms(run, engine.label, measures, samples, models.peers)
        read = [sample for sample in samples if sample in symptoms]
        tables.append(models.predict(read, measures, symptoms, engine))
    return tables


def _from_images(
    model: SavedModel,
    images: dict[str, ImageFile],
    source: str,
    remarks: list[str],
    measuring: dict[str, Any],
) -> list[pd.DataFrame]:
    samples = [Sample(name, None, image, name) for name, image in images.items()]
    if not (measures := measure_samples(samples, **measuring)):
        cause = f"{source} is not a results folder, and gives no image that can be read"
        raise EvalkitError(". ".join([cause, *remarks]))
    return [models.predict(list(images), measures) for models in model.engines.values()]

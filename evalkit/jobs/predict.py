"""Predict the error of pages that have no truth."""

from pathlib import Path
from typing import Any

import pandas as pd

from evalkit.corpus.files import list_images
from evalkit.errors import EvalkitError
from evalkit.jobs.fit import measures_of
from evalkit.jobs.paths import run_or_images
from evalkit.records import MAP_SERIES, ImageFile, Sample
from evalkit.results.check_kinds import finished
from evalkit.results.prediction import Fit, output_symptoms
from evalkit.results.run import Run
from evalkit.results.saved_model import SavedModel, load_model
from evalkit.running.measuring import measure_samples


def predict(
    model: SavedModel | Fit | str | Path,
    source: Run | str | Path,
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
    if isinstance(source := run_or_images(source), Run):
        tables = _from_run(model, source, measuring)
    else:
        tables = _from_images(model, source, measuring)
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
    if not finished(run):
        raise EvalkitError("the run on these pages is unfinished: the same command resumes it")
    samples = {sample.id: None for sample in run.samples.values() if sample.series != MAP_SERIES}
    measures = measures_of(run, samples, **measuring)
    tables = []
    for engine in engines:
        symptoms = output_symptoms(run.outcomes(engine.label), measures, samples)
        read = [sample for sample in samples if sample in symptoms]
        tables.append(model.engines[engine.label].predict(read, measures, symptoms, engine))
    return tables


def _from_images(model: SavedModel, source: Path, measuring: dict[str, Any]) -> list[pd.DataFrame]:
    folder, names = (
        (source, list_images(source)) if source.is_dir() else (source.parent, [source.name])
    )
    samples = [Sample(name, None, ImageFile(str(folder / name)), name) for name in names]
    if not (measures := measure_samples(samples, **measuring)):
        raise EvalkitError(f"{source} is not a results folder, and gives no image that can be read")
    return [models.predict(names, measures) for models in model.engines.values()]

"""A training set from just beyond an engine's boundary, after Baird."""

from __future__ import annotations

from pathlib import Path

from evalkit.analyses.maps.domain import just_beyond
from evalkit.analyses.maps.fitted import find_map
from evalkit.analyses.maps.reading import Recipes
from evalkit.corpus.synthetic import synthetic_samples
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import Stored, as_run
from evalkit.jobs.synth import write_samples
from evalkit.records import Sample, Typeset
from evalkit.synthesis.plugins import load_plugins
from evalkit.synthesis.seeds import derive_seed

MAX_COUNT = 1_000_000


def training(
    results: Stored,
    *,
    out: str | Path,
    engine: str | None = None,
    count: int = 1000,
    text: str | Path | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    plugins: tuple[str | Path, ...] = (),
    workers: int | None = None,
    progress: bool = False,
) -> Path:
    """Write fresh samples on which an engine makes one to three times the errors that the target
    of the map in `results` allows, and return their manifest.

    They are of the map's own pages or texts, or of `text` in the map's fonts.
    """
    if not 1 <= count <= MAX_COUNT:
        raise EvalkitError(f"count must be from 1 to {MAX_COUNT:,}, not {count}")
    load_plugins(plugins)
    run = as_run(results)
    if (plan := run.study.map_plan) is None:
        raise EvalkitError("a training set is drawn from a map: make one with `evalkit map`")
    found = find_map(run, None)
    if plan.without_truth and not text:
        raise EvalkitError("a training set needs truth, and this map was made without it")
    if engine is None and len(run.labels) > 1:
        raise EvalkitError(f"name the engine to train, with --engine: {', '.join(run.labels)}")
    label = run.label(engine or run.labels[0])
    # Not the seed itself, with which the map's own reads were drawn.
    fresh = derive_seed(seed, "training")
    points = just_beyond(found.surfaces[label], count, fresh)
    if not len(points):
        raise EvalkitError(
            f"{label} has no boundary on this map to go beyond: map other ranges or another target"
        )
    read = (run.samples[name] for name in found.reads["sample"])
    bases = list({(sample.truth, sample.image): sample for sample in read}.values())
    if text:
        bases = _typeset_like(bases, text, count, fresh, encoding)
    recipes = Recipes(plan, bases, points, fresh)
    samples = [recipes.sample(number, "") for number in range(count)]
    return write_samples(samples, Path(out), workers, progress)


def _typeset_like(
    bases: list[Sample], text: str | Path, count: int, seed: int, encoding: str
) -> list[Sample]:
    settings = [base.image for base in bases if isinstance(base.image, Typeset)]
    if not settings:
        raise EvalkitError("this map is of your own images, so it says nothing of typeset text")
    return synthetic_samples(
        text=text,
        fonts=sorted({setting.font for setting in settings}),
        unit=bases[0].unit,
        count=count,
        columns=settings[0].columns,
        seed=seed,
        encoding=encoding,
    )

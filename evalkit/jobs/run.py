"""Read a study's samples with its engines, and report."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from evalkit.corpus.memory import Images
from evalkit.engines.lists import expand_engines
from evalkit.engines.spec import EngineLike
from evalkit.errors import EvalkitError, unknown
from evalkit.jobs.claims import claim_for_study
from evalkit.jobs.judging import Judging
from evalkit.jobs.report import finish, loading_the_report, report_tallies
from evalkit.jobs.request import answering, request
from evalkit.jobs.settings import Studying
from evalkit.measures.criterion import Rates
from evalkit.measures.own import as_note, names_of, with_own
from evalkit.quality.names import FEATURES, STYLE
from evalkit.records import Sample
from evalkit.results.counting import Counting
from evalkit.results.run import Run
from evalkit.results.tallies import tallies_of
from evalkit.running.runner import Runner, RunOptions
from evalkit.store import Store
from evalkit.study.datasets import DatasetPlan, Loaded, load_datasets
from evalkit.study.map import TEXTS
from evalkit.study.requirements import check_costs, check_loss, check_requirements
from evalkit.study.rules import load_rules
from evalkit.study.stored import keep_study
from evalkit.study.study import Study
from evalkit.study.worklist import take_designs

if TYPE_CHECKING:
    from evalkit.analyses.results import Results

DEFAULT_ENGINE = "rapidocr"


def run(
    source: str | Path | Mapping[str, Any] | Images,
    engines: Iterable[EngineLike] = (),
    *,
    out: str | Path | None = None,
    **settings: Unpack[Studying],
) -> Results:
    """Run a study (a file, a suite's name or a dict), a folder of images or a manifest.

    In memory, `source` is Pillow images or arrays with their texts as `truth`, (image, text) pairs,
    or a DataFrame with a manifest's columns. The results go to `out`, by default reports/ and the
    source's name; running again resumes. The other keywords override the study.
    """
    engines = [engines] if isinstance(engines, str) or callable(engines) else list(engines)
    found = run_study(*request(source, {**settings, "engines": engines}, out))
    from evalkit.analyses.results import Results

    return Results(found)


def run_study(study: Study, out: Path, options: RunOptions, file: Path | None = None) -> Run:
    specs = expand_engines(study.engines or [DEFAULT_ENGINE])
    labels = [spec.label for spec in specs]
    rules = load_rules(dict(study), study.folder)
    measures = with_own(study.measures, study.folder)
    rates = Rates(measures, study.rate)
    datasets = load_datasets(study.datasets, study.folder, study.seed, study.encoding)
    design = take_designs(study, datasets)
    samples = [sample for d in datasets if d.plan.read for sample in d.samples(study.seed)]
    if STYLE in (study.groups, study.costs and study.costs.by):
        from evalkit.running.styling import with_styles

        samples = with_styles(samples, options.workers, options.progress)
    judging = Judging(samples, study.rate)
    rates.chosen = rates.named(judging.rate)
    specs = [answering(study, spec) for spec in specs]
    check_requirements(study.requirements, labels, samples, study.folder, out, rates)
    if study.loss and not study.map:
        check_loss(samples)
    if study.costs:
        check_costs(study.costs, labels, samples)
    # Triage under a contract predicts page error from image measures.
    measuring = _needs_features(study, samples) or bool(study.costs and study.costs.share)
    bases = _map_bases(study, datasets)

    with Store.create(out) as store:
        claim_for_study(store, study, file, labels, samples, bases)
        ids = [sample.id for sample in samples]
        with Runner(specs, store, options) as runner:
            store.notes.study = keep_study(study) | ({"rate": judging.rate} if judging.rate else {})
            store.notes.measures = as_note(measures)
            store.notes.job = {"command": "run", "measures": names_of(study.measures)}
            store.notes.census = design
            store.notes.rules = rules.to_json()
            store.notes.remarks = [remark for d in datasets for remark in d.remarks]
            tasks = ((sample, label) for sample in samples for label in labels)
            total = len(samples) * len(labels)
            counting = Counting(store, rules, measures, options.workers)
            counting.as_they_arrive(
                {sample.id: sample for sample in samples},
                judging.watched(loading_the_report(runner.read(tasks, total), total)),
                [*tallies_of(measures), *report_tallies()],
            )
            if judging.rate:
                store.notes.study |= {"rate": judging.rate}
            if plan := study.map_plan:
                from evalkit.analyses.maps.reading import read_map

                ids += read_map(
                    plan, bases, runner, labels, rules, measures, rates.chosen, study.seed
                )
            runner.require_reads()
        store.keep_only(ids, labels)
        store.notes.remarks = store.notes.remarks + runner.for_the_report()
        store.notes.features = _measure(samples, options) if measuring else {}
        return finish(store, measures, options.workers)


def _map_bases(study: Study, datasets: list[Loaded]) -> list[Sample]:
    if study.map is None:
        return []
    if not datasets:
        prose = DatasetPlan.model_validate({"text": "prose", "count": TEXTS})
        datasets = load_datasets([prose], study.folder, study.seed, study.encoding)
    by_name = {dataset.plan.label: dataset for dataset in datasets}
    if (name := study.map.dataset or next(iter(by_name))) not in by_name:
        raise EvalkitError(f"map.dataset: {unknown('dataset', name, by_name)}")
    return by_name[name].bases


def _needs_features(study: Study, samples: list[Sample]) -> bool:
    """Also checks `groups`, so that a misspelt name costs no night of reading."""
    if study.groups is None:
        return study.measure
    known = {"dataset", "series"}.union(*({*s.metadata, *s.defects} for s in samples))
    if study.groups not in known and study.groups not in FEATURES:
        raise EvalkitError(f"groups: {unknown('field', study.groups, [*known, *FEATURES, STYLE])}")
    return study.measure or study.groups not in known


def _measure(samples: list[Sample], options: RunOptions) -> dict[str, dict[str, float]]:
    from evalkit.running.inspecting import measure_samples

    return measure_samples(samples, workers=options.workers, progress=options.progress)

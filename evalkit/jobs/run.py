"""Read a study's samples with its engines, and report."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalkit.bundled import DATASETS
from evalkit.engines.spec import EngineLike, parse_engines
from evalkit.errors import EvalkitError, unknown
from evalkit.jobs.claims import claim_folder
from evalkit.records import Sample
from evalkit.running.runner import Runner, RunOptions
from evalkit.store import Store
from evalkit.study.census import take_designs
from evalkit.study.datasets import DatasetPlan, Loaded, load_datasets
from evalkit.study.map import TEXTS
from evalkit.study.requirements import check_costs, check_requirements
from evalkit.study.rules import load_rules
from evalkit.study.sources import check_settings, find_study
from evalkit.study.stored import keep_study
from evalkit.study.study import Study

if TYPE_CHECKING:
    from evalkit.results.results import Results

DEFAULT_ENGINE = "rapidocr"


def run(
    source: str | Path | Mapping[str, Any],
    engines: Iterable[EngineLike] = (),
    *,
    out: str | Path | None = None,
    **settings: Any,
) -> Results:
    """Run a study (a file, a suite's name or a dict), a folder of images or a manifest.

    The results go to `out`, by default reports/ and the source's name; running again resumes.
    `settings` are the flags of `evalkit run`, which override the study: `truth`, `fold`, `fresh`…
    """
    if engines := [engines] if isinstance(engines, str) or callable(engines) else list(engines):
        settings["engines"] = engines
    check_settings(settings)
    given = {key: value for key, value in settings.items() if value not in (None, (), [])}
    running = {field.name for field in fields(RunOptions)}
    options = RunOptions(**{key: given.pop(key) for key in running & given.keys()})
    study = find_study(source, given)
    name = "study" if isinstance(source, Mapping) else Path(source).resolve().stem
    return run_study(study, Path(out or Path("reports", name)), options, _own_file(source))


def _own_file(source: str | Path | Mapping[str, Any]) -> Path | None:
    """The user's study file. A suite's moves with each installation, and so does not count."""
    if isinstance(source, Mapping):
        return None
    path = Path(source).resolve()
    is_study = path.suffix.lower() == ".toml" and path.is_file()
    return path if is_study and path.parent != DATASETS.resolve() else None


def run_study(study: Study, out: Path, options: RunOptions, file: Path | None = None) -> Results:
    specs = parse_engines(study.engines or [DEFAULT_ENGINE])
    labels = [spec.label for spec in specs]
    rules = load_rules(study.rules, study.fold, study.equivalences, study.stopwords, study.folder)
    datasets = load_datasets(study.datasets, study.folder, study.seed, study.encoding)
    design = take_designs(study, datasets)
    samples = [sample for d in datasets if d.plan.read for sample in d.samples(study.seed)]
    check_requirements(study.requirements, labels, samples, study.folder, out)
    if study.costs:
        check_costs(study.costs, labels, samples)
    # Triage under a contract predicts page error from image measures.
    measuring = _needs_measures(study, samples) or bool(study.costs and study.costs.share)
    bases = _map_bases(study, datasets)

    with Store.create(out) as store:
        claim_folder(store, study, file, labels, samples, bases)
        ids = [sample.id for sample in samples]
        with Runner(specs, store, options) as runner:
            store.set_note("study", keep_study(study))
            store.set_note("census", design)
            store.set_note("rules", rules.to_json())
            store.set_note("remarks", [remark for d in datasets for remark in d.remarks])
            tasks = ((sample, label) for sample in samples for label in labels)
            for _ in runner.read(tasks, len(samples) * len(labels)):
                pass
            if plan := study.map_plan:
                from evalkit.running.mapping import read_map

                ids += read_map(plan, bases, runner, labels, rules, study.seed)
            runner.require_reads()
        store.keep_only(ids, labels)
        store.set_note("remarks", store.note("remarks") + runner.caveats())
        store.set_note("measures", _measure(samples, options) if measuring else {})
        # Imported last: pandas and SciPy would keep the engines waiting.
        from evalkit.jobs.report import finish

        return finish(store)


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


def _needs_measures(study: Study, samples: list[Sample]) -> bool:
    """Also checks `groups`, so that a misspelt name costs no night of reading."""
    if study.groups is None:
        return study.measure
    from evalkit.quality.names import MEASURES

    known = {"dataset", "series"}.union(*({*s.metadata, *s.defects} for s in samples))
    if study.groups not in known and study.groups not in MEASURES:
        raise EvalkitError(f"groups: {unknown('field', study.groups, [*known, *MEASURES])}")
    return study.measure or study.groups not in known


def _measure(samples: list[Sample], options: RunOptions) -> dict[str, dict[str, float]]:
    from evalkit.running.measuring import measure_samples

    return measure_samples(samples, workers=options.workers, progress=options.progress)

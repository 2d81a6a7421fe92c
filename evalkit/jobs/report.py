"""Open a results folder, and write its report and summary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from evalkit import analyses
from evalkit.errors import EvalkitError
from evalkit.jobs.settings import Scoring
from evalkit.measures import MEASURES
from evalkit.measures.base import Measure
from evalkit.measures.own import as_note, names_of, with_own
from evalkit.records import Outcome
from evalkit.results import headline
from evalkit.results.differences import DIFFERENCES
from evalkit.results.run import Run
from evalkit.results.tallies import Tally
from evalkit.scoring.rules import Rules
from evalkit.store import Store
from evalkit.store.connection import require_store
from evalkit.study.rules import load_rules
from evalkit.support.garbage import collecting_seldom
from evalkit.support.output import is_ours, write_whole
from evalkit.support.parallel import thread_count
from evalkit.support.plain import to_json

if TYPE_CHECKING:
    from evalkit.analyses.results import Results

_MAP_MARK = rb'\A\{\s*"axes":'
_SLOW_TO_IMPORT = (
    "pandas",
    "scipy.special",
    "matplotlib",
    "evalkit.report.report",
    "evalkit.analyses.results",
)


def report_tallies() -> list[Tally]:
    """All that a report needs of the texts, beside the measures' counts."""
    return list({t.name: t for t in (*headline.TALLIES, *analyses.tallies(), DIFFERENCES)}.values())


def loading_the_report(outcomes: Iterable[Outcome], total: int) -> Iterator[Outcome]:
    """Loads the report's code while engines are reading: afterwards, other cores would be idle.

    It goes in steps, so that the workers do not run out of samples.
    """
    steps = _loading_steps()
    stride = max(1, total // (len(_SLOW_TO_IMPORT) + 3))
    for number, outcome in enumerate(outcomes, 1):
        yield outcome
        if number % stride == 0:
            with collecting_seldom():
                next(steps, None)


def _loading_steps() -> Iterator[object]:
    yield from map(import_module, _SLOW_TO_IMPORT)
    from evalkit.report.page import compile_templates

    compile_templates()
    yield list(analyses.parts("section"))


def load(folder: str | Path, **settings: Unpack[Scoring]) -> Results:
    """The results in a folder, which is not changed. `settings` score them otherwise."""
    from evalkit.analyses.results import Results

    return Results(_rescored(Store.open(Path(folder)), settings))


def _rescored(store: Store, settings: Scoring) -> Run:
    rules = load_rules(settings, base=Rules.from_json(store.notes.rules))
    measures = with_own(settings.get("measures") or ())
    return Run(store, rules=rules, measures=measures, rate=settings.get("rate"))


@collecting_seldom()
def write_report(
    folder: str | Path, *, whole: bool = False, **settings: Unpack[Scoring]
) -> Results:
    """Write index.html and summary.json again from the store. Nothing is read again.

    `whole` pictures every sample. `settings` take the place of the folder's own from now on.
    """
    from evalkit.analyses.results import Results

    require_store(folder := Path(folder))
    if any(settings.values()):
        load(folder, **settings)  # Any mistake in them shows before the stored counts are dropped.
    try:
        store = Store.create(folder)
    except EvalkitError:
        if any(settings.values()):
            raise
        store = Store.open(folder)  # A run that is still writing can be reported on.
    with store:
        run = _rescored(store, settings)
        run.count(report_tallies())
        if any(settings.values()):
            _keep_scoring(run, settings)
        _publish(run, folder, whole)
    run.read_from(Store.open(folder))
    return Results(run)


def _keep_scoring(run: Run, settings: Scoring) -> None:
    notes = run.notes
    if job := notes.job:
        job.setdefault("first_study", notes.study)
        job["measures"] = names_of(settings.get("measures")) or job.get("measures", [])
        notes.job = job
    # A study's relative paths start from its own folder, and these from the working one.
    start = Path.cwd() if "folder" in notes.study else Path()
    files = {k: settings.get(k) for k in ("equivalences", "stopwords")}
    notes.study |= {k: str(start / str(file)) for k, file in files.items() if file}
    notes.study |= {"rules": run.rules.name, "fold": run.rules.fold, "rate": run.rate.name}
    notes.rules = run.rules.to_json()
    notes.measures |= as_note(run.measures)


@collecting_seldom()
def finish(store: Store, measures: Sequence[Measure] = MEASURES, workers: int | None = None) -> Run:
    """Report on what was just written to the store, and close it for writing."""
    if not store.folder:
        return Run(store, measures=measures)
    from evalkit.results.machine import describe_machine

    with store:
        run = Run(store, measures=measures, workers=workers)
        run.count(report_tallies())
        store.notes.machine, store.notes.finished = describe_machine(), True
        _publish(run, store.folder, whole=False)
    run.read_from(Store.open(store.folder))
    return run


def _publish(run: Run, folder: Path, whole: bool) -> None:
    from evalkit.report.explorer import ExplorerData

    with ThreadPoolExecutor(thread_count()) as threads:
        explorer = ExplorerData(run, threads, whole=whole)
        # Only now, with the pictures under way: matplotlib is slow to import.
        from evalkit.analyses.groups.views import named_groups
        from evalkit.analyses.maps.views import map_json
        from evalkit.report.report import write_index

        summary = headline.headline(run) | {"data": run.digest._asdict()} | analyses.summarise(run)
        write_whole(folder / "summary.json", to_json(summary))
        if competency := map_json(run):
            write_whole(folder / "map.json", to_json(competency))
        elif is_ours(folder / "map.json", _MAP_MARK):
            (folder / "map.json").unlink()
        groupings = {"quality group": named_groups(run)}
        write_index(run, folder, analyses.sections(run), explorer, groupings)

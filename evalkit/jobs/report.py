"""Open a results folder, and write its report and summary."""

import gc
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from evalkit.results.plain import to_json
from evalkit.results.results import Results
from evalkit.store import Store


def load(folder: str | Path, *, whole: bool = False) -> Results:
    """The results in a folder. With `whole`, no analysis settles for a subset of a huge run."""
    return Results(Store.open(Path(folder)), whole=whole)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Python's collector would go over a run's millions of words again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_seldom()
def write_report(folder: str | Path, *, whole: bool = False) -> Results:
    """Write index.html and summary.json again from the store. Nothing is read again."""
    results = load(folder, whole=whole)
    _publish(results, Path(folder))
    return results


@_collecting_seldom()
def finish(store: Store) -> Results:
    """Score what was just written to the store, report on it, and close it for writing."""
    from evalkit.results.machine import describe_machine

    results = Results(store)
    if store.folder:
        with store:
            store.set_note("machine", describe_machine())
            store.set_note("counts", {"key": results.counts_key, "reads": results.counted})
            _publish(results, store.folder)
        results.read_from(Store.open(store.folder))
    return results


def _publish(results: Results, folder: Path) -> None:
    from evalkit.report.explorer import ExplorerData
    from evalkit.report.files import write_whole

    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
        explorer = ExplorerData(results, threads)
        # Only now, with the pictures under way: matplotlib is slow to import.
        from evalkit.report.report import write_index
        from evalkit.results.competency import map_json
        from evalkit.results.summary import summarise

        write_whole(folder / "summary.json", to_json(summarise(results)))
        if competency := map_json(results):
            write_whole(folder / "map.json", to_json(competency))
        else:
            (folder / "map.json").unlink(missing_ok=True)
        write_index(results, folder, explorer)

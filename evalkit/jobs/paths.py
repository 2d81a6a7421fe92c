"""The results that a job is given."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from evalkit.results.run import Run
from evalkit.store import FILE_NAME, Store

if TYPE_CHECKING:
    from evalkit.analyses.results import Results

Stored: TypeAlias = "Results | Run | str | Path"


def as_run(results: Stored) -> Run:
    if isinstance(results, str | Path):
        return Run(Store.open(Path(results)))
    return results if isinstance(results, Run) else results._run


def run_or_images(source: Stored) -> Run | Path:
    if isinstance(source, str | Path) and not (Path(source) / FILE_NAME).exists():
        return Path(source)
    return as_run(source)

"""The views that only some runs have. Each is imported when a run asks for it."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from evalkit.results.run import Run

if TYPE_CHECKING:
    import pandas as pd


def modules(run: Run, package: str) -> list[ModuleType]:
    """Those of a package's modules `check`, `census` and `cost` that have something to say."""
    study = run.note("study") or {}
    given = {"check": study.get("requirements"), "census": run.note("census")}
    given["cost"] = study.get("costs")
    return [import_module(f"{package}.{name}") for name, wanted in given.items() if wanted]


def collection(run: Run) -> pd.DataFrame:
    """Each engine's rates over the whole collection that a census's worklist was drawn from."""
    from evalkit.results import census

    return census.collection(run)


def strata(run: Run) -> pd.DataFrame:
    """Each engine's rates in each stratum of that collection, the worst first."""
    from evalkit.results import census

    return census.strata(run)


def summarise(run: Run) -> dict[str, Any]:
    found = modules(run, "evalkit.results")
    return {key: value for module in found for key, value in module.summarise(run).items()}

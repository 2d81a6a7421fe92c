"""OCR robustness and performance evaluation. Each name is imported when it is first used."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalkit.errors import EvalkitError as EvalkitError

_MODULES = {
    "EvalkitError": "errors",
    "Estimate": "records",
    "Recognition": "records",
    "Word": "records",
    "Score": "scoring.score",
    "score": "scoring.score",
    "read_document": "formats.documents",
    "degrade": "synthesis.degrade",
    "defect": "synthesis.plugins",
    "Results": "results.results",
    "run": "jobs.run",
    "demo": "jobs.demo",
    "init": "jobs.init",
    "load": "jobs.report",
    "write_report": "jobs.report",
    "score_files": "jobs.score",
    "list_engines": "jobs.engines",
    "check_engine": "jobs.engines",
    **{
        name: f"jobs.{name}"
        for name in "synth training defects map compare inspect fit predict calibrate validate target bayes census triage cost check".split()
    },
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'evalkit' has no attribute '{name}'")
    globals()[name] = getattr(importlib.import_module(f"evalkit.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

"""The analyses of a run. Each is one folder, one line here, and its methods in `results.py`.

A folder has `views.summarise(run)`, for its keys of summary.json, and `section.section(run)` or
`section.sections(run)`, for its part of the report. If it needs more of the texts than the measures
count, `tally.TALLIES` lists what to keep as outcomes arrive.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evalkit.report.blocks import Section
    from evalkit.results.run import Run
    from evalkit.results.tallies import Tally

ANALYSES = [
    "tuning",
    "headroom",
    "check",
    "census",
    "cost",
    "comparison",
    "review",
    "agreement",
    "structure",
    "layout",
    "degradation",
    "maps",
    "groups",
    "reject",
    "errors",
    "breakdown",
    "speed",
    "cascade",
    "voting",
    "prediction",
]
"""In the order of the report. They are imported on use, since pandas and matplotlib are slow to."""
_OF_TEXT = ("cost", "reject", "errors", "voting", "prediction")


def parts(part: str, run: Run | None = None) -> Iterator[Any]:
    names = (name for name in ANALYSES if not run or run.has_text or name not in _OF_TEXT)
    return map(import_module, filter(find_spec, (f"{__name__}.{name}.{part}" for name in names)))


def tallies() -> list[Tally]:
    return [tally for module in parts("tally") for tally in module.TALLIES]


def summarise(run: Run) -> dict[str, Any]:
    return {
        key: value for views in parts("views", run) for key, value in views.summarise(run).items()
    }


def sections(run: Run) -> Iterator[Section | None]:
    for module in parts("section", run):
        yield from module.sections(run) if hasattr(module, "sections") else [module.section(run)]

"""What summary.json holds: the headline, then each analysis that has data."""

from typing import Any

from evalkit.results import (
    breakdown,
    census,
    changes,
    check,
    comparison,
    competency,
    cost,
    degradation,
    errors,
    groups,
    prediction,
    reject,
    speed,
    voting,
)
from evalkit.results.headline import headline
from evalkit.results.run import Run

_ANALYSES = (
    check,
    census,
    cost,
    changes,
    comparison,
    errors,
    degradation,
    competency,
    groups,
    reject,
    breakdown,
    speed,
    voting,
    prediction,
)


def summarise(run: Run) -> dict[str, Any]:
    summary = headline(run)
    for analysis in _ANALYSES:
        summary |= analysis.summarise(run)
    return summary

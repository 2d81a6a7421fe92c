"""What summary.json holds: the headline, then each analysis that has data."""

from typing import Any

from evalkit.results import comparison, competency, errors, prediction
from evalkit.results.headline import headline
from evalkit.results.run import Run

_ANALYSES = (comparison, errors, competency, prediction)


def summarise(run: Run) -> dict[str, Any]:
    summary = headline(run)
    for analysis in _ANALYSES:
        summary |= analysis.summarise(run)
    return summary

"""What a search found, as its results folder keeps it."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

from evalkit.records import Estimate
from evalkit.results.run import Run


@dataclass(frozen=True)
class Tuning:
    """An error is the share that the rate counts against an engine: for accuracy, one less it."""

    best: str
    """The SPEC to use: the candidate if its gain is shown, and otherwise the default."""
    default: str
    candidate: str | None
    """What the search chose, unless that was the default."""
    improved: bool
    rate: str
    rules: str
    default_error: float
    """From here to `candidate_seconds`, the figures are of the held-out pages."""
    candidate_error: float | None
    gain: Estimate
    """The default's error less the candidate's."""
    p: float | None
    pages_better: int
    pages_worse: int
    more_groups: int | None
    """About how many more must be held out to show a gain of this size."""
    default_seconds: float | None
    candidate_seconds: float | None
    steps: list[dict[str, Any]]
    """Each `change` in turn and the `error` with it, on `step_pages` of the pages that chose."""
    step_pages: int
    together: str
    """What was held out whole: a page, or a field such as book."""
    too_few: str
    """A larger kind of group, of which there were too few for that."""
    held_out: list[str]
    held_out_groups: int
    choosing: list[str]
    candidates: int
    untried: list[str]
    reads: int
    budget: int

    @property
    def promising(self) -> str | None:
        """The candidate, if it is ahead on the held-out pages by what could be chance."""
        return self.candidate if not self.improved and (self.gain.value or 0) > 0 else None

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"gain": self.gain._asdict()}


def tuning(run: Run) -> Tuning | None:
    """Nothing if the search is unfinished, or if a plain run has since used its folder."""
    note = run.notes.tuning
    if not (found := note.get("found")) or note["labels"] != run.labels:
        return None
    kept = Tuning(**found | {"gain": Estimate(**found["gain"])})
    return kept if set(kept.held_out) == run.samples.keys() else None


def summarise(run: Run) -> dict[str, Any]:
    return {"tuning": found.as_json()} if (found := tuning(run)) else {}

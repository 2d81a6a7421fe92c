"""What an engine loses on a degraded page, against the page as it was.

Without truth, its reading of that page stands in for the truth. The distance from it is the loss
plus a floor, which is the distance that a harmless change shows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evalkit.errors import EvalkitError
from evalkit.records import MAP_SERIES, READ, Outcome, Sample
from evalkit.results.judge import Terms
from evalkit.results.tallies import Scored
from evalkit.scoring.rules import Rules
from evalkit.stats.intervals import Band, number_sources, sum_rows
from evalkit.stats.loss import UNREADABLE, loss_band

PAGE, TRIAL = "map_page", "map_trial"
"""Metadata: which page a sample was made from, and what was tried on it."""
UNCHANGED, HARMLESS = "unchanged", "harmless"
HARMLESS_CHANGE = {"xscl": 1.05, "yscl": 1.05}
"""Enlarging loses nothing, and yet moves every edge against the grid of pixels."""
UNSTEADY = 0.1
"""Over this floor, so much of a reading is chance that the distance from it hides a loss."""


class Loss(NamedTuple):
    """Of one read."""

    errors: float
    """Beyond those of the page as it was, or beyond its floor."""
    size: float
    source: str


class Baseline:
    """One engine on the pages as they were. Pages on which it failed there are left out."""

    def __init__(
        self,
        reads: Iterable[tuple[Sample, Outcome]],
        rules: Rules,
        terms: Callable[[Sample, Outcome], Terms],
    ) -> None:
        self._terms = terms
        self._readings: dict[str, str] = {}
        self.pages: dict[str, Loss] = {}
        """Each one's errors or, without truth, its floor."""
        usable = {(page_of(s), s.metadata[TRIAL]): (s, o) for s, o in reads if o.status in READ}
        for (page, trial), (sample, outcome) in usable.items():
            if trial == HARMLESS and (unchanged := usable.get((page, UNCHANGED))):
                self._readings[page] = Scored(*unchanged, rules).outcome.recognition.text
            elif sample.truth is None:
                continue
            self.pages[page] = Loss(*self._distance(sample, outcome), sample.source)
        self.size = sum(page.size for page in self.pages.values())
        self.rate = sum(page.errors for page in self.pages.values()) / (self.size or 1)

    def _distance(self, sample: Sample, outcome: Outcome) -> Terms:
        if sample.truth is None:
            sample = replace(sample, truth=self._readings[page_of(sample)])
        return self._terms(sample, outcome)

    def loss(self, sample: Sample, outcome: Outcome) -> Loss:
        if (before := self.pages.get(page_of(sample))) is None:
            return Loss(0, 0, sample.source)
        errors, size = self._distance(sample, outcome)
        # The size of a rate such as precision depends on the output.
        expected = before.errors * (size / before.size if before.size else 1)
        return Loss(errors - expected, size, sample.source)

    def obstacle(self, label: str) -> str:
        """Why no loss can be measured from here, in a sentence; empty if one can."""
        if not self.size:
            return f"{label} reads nothing on these pages as they are, so it has no headroom."
        if self.rate <= (UNSTEADY if self._readings else UNREADABLE):
            return ""
        cause = (
            f"a harmless change alters {self.rate:.0%} of its reading"
            if self._readings
            else f"its error is already {self.rate:.0%}"
        )
        return f"{label} reads these pages too badly for its headroom to be measured: {cause}."

    def target(self, loss: float) -> float:
        """What `levelled` reads meet if they lose no more than this."""
        return 1 - self.rate - loss

    def levelled(self, sample: Sample, outcome: Outcome) -> Terms:
        """The read's terms had its page begun at the mean rate. A map is fitted to these."""
        errors, size, _ = self.loss(sample, outcome)
        return max(errors + self.rate * size, 0), size


def measurable(baselines: Mapping[str, Baseline]) -> dict[str, Baseline]:
    """Those that a map can be made from. An engine with little to lose would seem to win it."""
    if usable := {label: own for label, own in baselines.items() if not own.obstacle(label)}:
        return usable
    reasons = " ".join(own.obstacle(label) for label, own in baselines.items())
    raise EvalkitError(f"{reasons} Try another engine, language or rate")


def page_of(sample: Sample) -> str:
    return str(sample.metadata[PAGE])


def trial_of(page: Sample, label: str, name: str, defects: dict[str, float | str]) -> Sample:
    """Each engine has ids of its own, which keep out what it read for another budget or loss."""
    return replace(
        page,
        id=f"{MAP_SERIES}/{label}/{name}/{page.id}",
        series=MAP_SERIES,
        defects=defects,
        metadata={**page.metadata, TRIAL: name},
    )


def pooled(losses: Sequence[Loss]) -> Band:
    """The loss over these reads, as a band of one column."""
    counts = np.array([loss[:2] for loss in losses], float).reshape(-1, 2)
    totals = sum_rows(number_sources(loss.source for loss in losses), counts)
    return loss_band(totals[:, :1], totals[:, 1:])

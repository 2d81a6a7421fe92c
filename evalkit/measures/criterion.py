"""A rate as the analyses take it: errors over a size, whichever way the rate itself runs."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from evalkit.errors import EvalkitError, unknown
from evalkit.measures import DEFAULT_RATE
from evalkit.measures.base import Measure
from evalkit.scoring.counts import Rate
from evalkit.stats.arrays import Floats
from evalkit.support.wording import capitalised

_ROUNDING = 1e-9


class Criterion(NamedTuple):
    name: str
    rate: Rate

    @property
    def higher_is_better(self) -> bool:
        said = self.rate.higher_is_better
        return self.rate.complement if said is None else said

    @property
    def title(self) -> str:
        return self.rate.title or self.name.replace("_", " ")

    @property
    def accuracy_title(self) -> str:
        """Curves, groups and maps all show one less the errors' share, so that higher is better."""
        return self.title if self.higher_is_better else f"1 − {self.title}"

    @property
    def heading(self) -> str:
        return capitalised(self.accuracy_title)

    def figure(self, accuracy: float, digits: int | None = 2) -> str:
        """An accuracy as a percentage in the rate's own terms."""
        value = accuracy if self.higher_is_better else 1 - accuracy
        figure = f"{100 * value:g}%" if digits is None else f"{value:.{digits}%}"
        return figure.replace("-", "−")

    def said(self, accuracy: float, digits: int | None = 2) -> str:
        """The same with the rate's name, unless that is the usual one."""
        figure = self.figure(accuracy, digits)
        return figure if self.name == DEFAULT_RATE else f"{figure} {self.title}"

    def meeting(self, target: float) -> str:
        """A target, given as an accuracy, in the rate's own terms."""
        if self.higher_is_better:
            return f"{100 * target:g}% {self.title}"
        return f"{self.title} of at most {100 * (1 - target):g}%"

    def accuracy_target(self, target: float) -> float:
        """For a rate of errors, 0.05 and 0.95 both mean at most 5%."""
        return target if self.higher_is_better else round(max(target, 1 - target), 12)

    def terms(self, counts: Mapping[str, Any] | Any) -> tuple[Floats, Floats]:
        """The errors and size of each row of a table. Both are 0 where the measure is silent."""
        absent = np.asarray(counts["characters"], float) * np.nan
        above, below = (
            np.sum([np.asarray(counts.get(name, absent), float) for name in side], 0)
            for side in self.rate[:2]
        )
        errors = above if self.rate.complement == self.higher_is_better else below - above
        if (errors < -_ROUNDING).any():
            raise EvalkitError(f"the rate '{self.name}' is a share, but is over 1 on some sample")
        silent = np.isnan(errors + below)
        return np.where(silent, 0, np.maximum(errors, 0)), np.where(silent, 0, below)


class Rates(dict[str, Criterion]):
    """The rates of some measures by name, and the one that is `chosen` to judge by."""

    def __init__(self, measures: Iterable[Measure], chosen: str | None) -> None:
        super().__init__({n: Criterion(n, r) for m in measures for n, r in m.rates.items()})
        self.chosen = self.named(chosen or DEFAULT_RATE)

    def named(self, name: str | None) -> Criterion:
        if not name:
            return self.chosen
        if name not in self:
            name = name.lower().replace("-", "_")
        if name not in self:
            raise unknown("rate", name, self)
        return self[name]

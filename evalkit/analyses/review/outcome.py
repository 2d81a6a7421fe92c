"""What the answers to a run's reviews come to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from evalkit.records import Estimate


class Difference(NamedTuple):
    """The first's CER less the second's."""

    engine: str
    against: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    answers_to_settle: int | None = None
    """0 if it is settled, and None if there is no telling."""

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.low, self.high)

    def of(self, engine: str) -> Difference:
        """With that engine first."""
        if engine == self.engine:
            return self
        # Taken from 0, since a plain minus would turn 0 into -0.
        value, high, low = (None if figure is None else 0 - figure for figure in self.estimate)
        return Difference(self.against, self.engine, value, low, high, self.answers_to_settle)


@dataclass(frozen=True)
class Reviewed:
    answered: int
    cannot_tell: int
    passed_over: int
    set_aside: int
    """Answers about other output, pages or rules than the run now has."""
    pages: int
    differences: list[Difference]
    accuracies: dict[str, Estimate]
    truth_checked: int

    def rivals(self, engine: str) -> list[Difference]:
        return [each.of(engine) for each in self.differences if engine in each[:2]]

    @property
    def leader(self) -> str | None:
        """The engine that is least behind any other."""
        known = [each for each in self.differences if each.value is not None]
        engines = dict.fromkeys(label for each in known for label in each[:2])

        def behind(engine: str) -> float:
            return max(each.value for each in self.rivals(engine) if each.value is not None)

        return min(engines, key=behind, default=None)

    @property
    def best(self) -> str | None:
        """The leader, if it is shown to be ahead of every other."""
        rivals = self.rivals(self.leader or "")
        return self.leader if all((each.high or 0) < 0 for each in rivals) else None

    @property
    def answers_to_settle(self) -> int | None:
        needs = [each.answers_to_settle for each in self.rivals(self.leader or "")]
        return None if None in needs or not needs else max(need or 0 for need in needs)

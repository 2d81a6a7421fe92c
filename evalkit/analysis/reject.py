"""Error against reject, after Hull. Imports only numpy, so that scoring starts fast.

A unit of the output (word, character or field) is accepted if its confidence is at least the
threshold. Units of the truth that the output lost count as errors at every threshold.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalkit.analysis.intervals import (
    Band,
    Floats,
    Indices,
    divide,
    number_sources,
    ratio_band,
    tally,
)

MOST_POINTS = 500
"""A curve with more distinct thresholds than this is thinned."""


class Judgement(Protocol):
    """One sample's output, as `Score.judged` gives it."""

    @property
    def confidences(self) -> Sequence[float] | None: ...
    @property
    def wrong(self) -> Sequence[bool]: ...
    @property
    def lost(self) -> int: ...


class Curve(NamedTuple):
    """Counts at every distinct threshold, from the lowest, which accepts everything."""

    thresholds: Floats
    accepted: Floats
    wrong: Floats
    lost: float

    @property
    def reject_rate(self) -> Floats:
        return divide(self.accepted[0] - self.accepted, self.accepted[0])

    @property
    def error_rate(self) -> Floats:
        return divide(self.wrong + self.lost, self.accepted + self.lost)

    def thinned(self, most: int) -> Indices:
        """At most `most` points, both ends among them, closest where little is rejected."""
        if len(self.thresholds) <= most:
            return np.arange(len(self.thresholds))
        rejected = self.accepted[0] - self.accepted
        return np.unique(np.searchsorted(rejected, np.linspace(0, 1, most) ** 1.5 * rejected[-1]))


@dataclass(frozen=True)
class Units:
    """The output units of one engine. One without a confidence has infinity: always accepted."""

    confidences: Floats
    wrong: NDArray[np.bool_]
    sources: Indices
    lost: Floats
    """One for each source."""

    @cached_property
    def has_confidences(self) -> bool:
        return bool(np.isfinite(self.confidences).any())

    @cached_property
    def curve(self) -> Curve:
        """Without confidences it is one point, whose threshold is infinity."""
        rated = np.isfinite(self.confidences)
        thresholds = np.unique(self.confidences[rated]) if rated.any() else np.array([np.inf])
        accepted, wrong = (
            len(confidences) - np.searchsorted(np.sort(confidences), thresholds).astype(float)
            for confidences in (self.confidences, self.confidences[self.wrong])
        )
        return Curve(thresholds, accepted, wrong, float(self.lost.sum()))

    def of_sources(self, chosen: NDArray[np.bool_]) -> Units:
        """The units of some sources: `chosen` has one entry for each."""
        kept = chosen[self.sources]
        return Units(
            self.confidences[kept], self.wrong[kept], self.sources[kept], self.lost * chosen
        )

    def between(self, edges: ArrayLike, counts: ArrayLike) -> Floats:
        """Each unit's count, summed by source and by how many of the rising edges it reaches."""
        reached = np.searchsorted(edges, self.confidences, side="right")
        return tally(counts, self.sources, reached, (len(self.lost), np.size(edges) + 1))

    def ratios(self, thresholds: ArrayLike) -> list[tuple[Floats, Floats]]:
        """The counts of the accept rate and of the error rate, by source and rising threshold."""
        accepted, wrong = (
            self.between(thresholds, counts)[:, ::-1].cumsum(1)[:, ::-1]
            for counts in (np.ones_like(self.wrong), self.wrong)
        )
        output, lost = np.broadcast_to(accepted[:, :1], accepted[:, 1:].shape), self.lost[:, None]
        return [(accepted[:, 1:], output), (wrong[:, 1:] + lost, accepted[:, 1:] + lost)]

    def bands(self, thresholds: ArrayLike) -> list[Band]:
        """The accept rate and the error rate, with their intervals, at rising thresholds."""
        return [ratio_band(*counts) for counts in self.ratios(thresholds)]


def pool(judged: Sequence[Judgement], sources: Iterable[Hashable] | None = None) -> Units:
    """The samples' units together. Sources are numbered in order of appearance."""
    numbers = np.arange(len(judged)) if sources is None else number_sources(sources)
    given = (
        repeat(np.inf, len(sample.wrong)) if sample.confidences is None else sample.confidences
        for sample in judged
    )
    confidences = np.fromiter(chain.from_iterable(given), float)
    return Units(
        np.where(np.isnan(confidences), np.inf, confidences),
        np.fromiter(chain.from_iterable(sample.wrong for sample in judged), bool),
        np.repeat(numbers, [len(sample.wrong) for sample in judged]),
        np.bincount(numbers, [sample.lost for sample in judged], 1).astype(float),
    )


def reject_points(judged: Sequence[Judgement]) -> list[dict[str, float | None]]:
    """The curve as summary.json holds it. Without confidences it is one point."""
    curve = pool(judged).curve
    kept = curve.thinned(MOST_POINTS)
    points = np.column_stack([curve.thresholds, curve.reject_rate, curve.error_rate])[kept]
    keys = "threshold", "reject_rate", "error_rate"
    figures = np.where(np.isfinite(points), points, np.array(None)).tolist()
    return [dict(zip(keys, point, strict=True)) for point in figures]

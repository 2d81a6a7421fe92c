"""Error against reject, after Hull (1996). Imports only numpy, so that scoring starts fast.

A unit of the output (word, character or field) is accepted if its confidence is at least the
threshold. Units of the truth that the output lost count as errors at every threshold.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from evalkit.stats.arrays import Array, Flags, Floats, Indices
from evalkit.stats.intervals import Band, divide, number_sources, ratio_band, tally

MOST_POINTS = 500
"""A curve with more distinct thresholds than this is thinned."""
_DECIMAL_PLACES = range(4, 16)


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
    """The output units of one engine: a row for those of one source that have one confidence."""

    levels: Floats
    """The distinct confidences, rising. A unit without one has infinity: it is always accepted."""
    ranks: Indices
    """Each row's place among them."""
    sources: Indices
    counts: Array
    wrong: Array
    lost: Array
    """One for each source."""

    WHOLE_NUMBERS = ("ranks", "sources", "counts", "wrong", "lost")

    @staticmethod
    def joined(parts: Sequence[tuple[Units, Indices]], size: int) -> Units:
        """Each part comes with the new number of each of its sources, or -1 to leave it out."""
        parts = [(part.of_sources(new >= 0), new) for part, new in parts if len(new)]
        if not parts:
            return replace(pool([]), lost=np.zeros(size))
        levels = np.unique(np.concatenate([part.levels for part, _ in parts]))
        rank_type, source_type = map(np.min_scalar_type, (len(levels), size))
        rows = [
            (
                np.searchsorted(levels, part.levels).astype(rank_type)[part.ranks],
                new.astype(source_type)[part.sources],
                *(part.counts, part.wrong, new.clip(0), part.lost),
            )
            for part, new in parts
        ]
        ranks, sources, counts, wrong, losers, lost = map(np.concatenate, zip(*rows, strict=True))
        return Units(levels, ranks, sources, counts, wrong, np.bincount(losers, lost, size))

    @cached_property
    def has_confidences(self) -> bool:
        return bool(np.isfinite(self.curve.thresholds[0]))

    @cached_property
    def curve(self) -> Curve:
        """Without confidences it is one point, whose threshold is infinity."""
        at_level = self.at_levels(self.counts)
        kept = np.isfinite(self.levels) & (at_level > 0)
        accepted, wrong = (
            counts[::-1].cumsum()[::-1][kept] if kept.any() else counts.sum(keepdims=True)
            for counts in (at_level, self.at_levels(self.wrong))
        )
        thresholds = self.levels[kept] if kept.any() else np.array([np.inf])
        return Curve(thresholds, accepted, wrong, float(self.lost.sum()))

    def at_levels(self, counts: Array) -> Floats:
        """Each row's count, summed by its confidence."""
        return np.bincount(self.ranks, counts, len(self.levels)).astype(float)

    def of_sources(self, chosen: Flags) -> Units:
        """The units of some sources: `chosen` has one entry for each."""
        if chosen.all():
            return self
        kept = chosen[self.sources]
        rows = self.ranks[kept], self.sources[kept], self.counts[kept], self.wrong[kept]
        return Units(self.levels, *rows, self.lost * chosen)

    def between(self, edges: ArrayLike, *counts: Array) -> list[Floats]:
        """Each row's counts, summed by source and by how many of the rising edges it reaches."""
        reached = np.searchsorted(edges, self.levels, side="right")[self.ranks]
        shape = len(self.lost), np.size(edges) + 1
        return [tally(each, self.sources.astype(np.intp), reached, shape) for each in counts]

    def ratios(self, thresholds: ArrayLike) -> list[tuple[Floats, Floats]]:
        """The counts of the accept rate and of the error rate, by source and rising threshold."""
        accepted, wrong = (
            counts[:, ::-1].cumsum(1)[:, ::-1]
            for counts in self.between(thresholds, self.counts, self.wrong)
        )
        output, lost = np.broadcast_to(accepted[:, :1], accepted[:, 1:].shape), self.lost[:, None]
        return [(accepted[:, 1:], output), (wrong[:, 1:] + lost, accepted[:, 1:] + lost)]

    def error_band(self, thresholds: ArrayLike) -> Band:
        """The error rate, with its interval, at rising thresholds."""
        return ratio_band(*self.ratios(thresholds)[1])


def pool(judged: Sequence[Judgement], sources: Iterable[Hashable] | None = None) -> Units:
    """The samples' units together. Sources are numbered in order of appearance."""
    numbers = np.arange(len(judged)) if sources is None else number_sources(sources)
    given = (
        repeat(np.inf, len(sample.wrong)) if sample.confidences is None else sample.confidences
        for sample in judged
    )
    confidences = np.fromiter(chain.from_iterable(given), float)
    confidences[np.isnan(confidences)] = np.inf
    wrong = np.frombuffer(b"".join([bytes(sample.wrong) for sample in judged]), bool)
    owners = np.repeat(numbers, [len(sample.wrong) for sample in judged])
    # The characters of a word often share its confidence, and runs are quicker to sort.
    changes = (confidences[1:] != confidences[:-1]) | (owners[1:] != owners[:-1])
    starts = np.flatnonzero(np.r_[True, changes][: len(owners)])
    levels, ranks = np.unique(confidences[starts], return_inverse=True)
    cells, rows = np.unique(owners[starts] * len(levels) + ranks, return_inverse=True)
    rows = np.repeat(rows, np.diff(starts, append=len(owners)))
    sources, ranks = np.divmod(cells, max(len(levels), 1))
    lost = np.bincount(numbers, [sample.lost for sample in judged], 1)
    return Units(levels, ranks, sources, np.bincount(rows), np.bincount(rows, wrong), lost)


def reject_points(curve: Curve) -> list[dict[str, float | None]]:
    """The curve as summary.json holds it. Without confidences it is one point."""
    kept = curve.thinned(MOST_POINTS)
    points = np.column_stack([curve.thresholds, curve.reject_rate, curve.error_rate])[kept]
    keys = "threshold", "reject_rate", "error_rate"
    figures = np.where(np.isfinite(points), points, np.array(None)).tolist()
    return [dict(zip(keys, point, strict=True)) for point in figures]


def printable(thresholds: Floats, threshold: float) -> float:
    """A short decimal that accepts the same units, so that it can be printed and copied."""
    if not np.isfinite(threshold):
        return threshold
    rejected = thresholds[thresholds < threshold].max(initial=-np.inf)
    exact = Decimal(repr(threshold))
    shortened = (
        float(exact.quantize(Decimal(10) ** -places, ROUND_FLOOR)) for places in _DECIMAL_PLACES
    )
    return next((short for short in shortened if short > rejected), threshold)

"""The edit distance of two shallow, ordered trees, after Zhang and Shasha (1989).

It is found as the most that a matching of nodes can save on deleting and inserting them all. One
step of their recurrence is taken for all the nodes of the second tree at once, so the number of
steps is the first tree's size times its depth.
"""

from collections.abc import Sequence

import numpy as np

from evalkit.stats.arrays import Floats, Indices

_SAVING = 2.0
"""Of a pair of equal nodes: a deletion and an insertion."""


def tree_distance(first: Sequence[int], second: Sequence[int], relabelling: Floats) -> float:
    """Each tree lists its nodes in postorder, as the number of descendants of each.

    The roots are left out, as they always match. Deleting and inserting cost 1; `relabelling`, with
    a row for each node of the first, is at most 2 and is used up.
    """
    if not first or not second:
        return len(first) + len(second)
    if len(first) > len(second):
        first, second, relabelling = second, first, np.ascontiguousarray(relabelling.T)
    savings = np.subtract(_SAVING, relabelling, out=relabelling)
    sizes, others = np.array(first), np.array(second)
    if len(parents := np.flatnonzero(others)):
        forests = _Forests(others, parents - others[parents], parents)
        for node in np.flatnonzero(sizes).tolist():
            below = slice(node - first[node], node)
            savings[node, parents] += forests.saved(first[below], savings[below])
    whole = _Forests(others, np.array([0]), np.array([len(second)]))
    return len(first) + len(second) - float(whole.saved(first, savings)[0])


class _Forests:
    """Runs of the second tree's nodes, side by side in one row, each after a place for nothing."""

    def __init__(self, sizes: Indices, starts: Indices, ends: Indices) -> None:
        lengths = ends - starts + 1
        self._lasts = lengths.cumsum() - 1
        places = np.arange(self._lasts[-1] + 1)
        self._nodes = places - np.repeat(self._lasts - ends + 1, lengths)
        self._empty = self._lasts - lengths + 1
        self._before = (places - sizes[self._nodes] - 1).clip(0)
        # Each run starts above all that the one before can save, so a running maximum stays in it.
        self._floor = np.repeat(_SAVING * self._empty, lengths)
        self._before[self._empty] = 0

    def saved(self, sizes: Sequence[int], savings: Floats) -> Floats:
        """By matching these nodes with each run. `savings` is for whole subtrees."""
        gains = savings[:, self._nodes]
        gains[:, self._empty] = 0
        rows = [self._floor]
        for size, row in zip(sizes, gains, strict=True):
            row += rows[-1 - size].take(self._before)
            np.maximum(row, rows[-1], out=row)
            rows.append(np.maximum.accumulate(row, out=row))
        saved: Floats = (rows[-1] - self._floor)[self._lasts]
        return saved

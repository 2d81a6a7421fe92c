"""Setting pages aside before any read, and judging the search's choice on them alone."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats
from evalkit.stats.paired import LEVEL, more_sources, paired_test

FEWEST_GROUPS = 6
SMALLEST_BUDGET = 40
_JUDGING_SHARE = 0.3
"""The most of a budget that goes to the held-out pages, each of which is read twice."""


class Split(NamedTuple):
    """Numbers of pages. Each side goes round its groups, so that its first few are varied."""

    choosing: list[int]
    held_out: list[int]


def split(groups: Sequence[str], budget: int, seed: int) -> Split:
    """Half of the groups judge, whatever the budget: it only limits how many pages are read."""
    rng = np.random.default_rng(seed)
    members: dict[str, list[int]] = {name: [] for name in sorted(set(groups))}
    for page in rng.permutation(len(groups)).tolist():
        members[groups[page]].append(page)
    shuffled = list(members.values())
    half = len(shuffled) // 2
    rng.shuffle(shuffled)
    choosing, held_out = (
        [page for page in chain(*zip_longest(*side)) if page is not None]
        for side in (shuffled[:half], shuffled[half:])
    )
    return Split(choosing[:budget], held_out[: int(_JUDGING_SHARE * budget) // 2])


class Verdict(NamedTuple):
    gain: Estimate
    """The default's share of errors less the candidate's."""
    p: float
    shown: bool
    more_groups: int | None
    """About how many more would have to be held out to show a gain of this size."""


def judge(errors: Floats, sizes: Floats) -> Verdict:
    """From one row for each held-out group, and columns for the default and the candidate."""
    test = paired_test(errors, sizes)
    ahead = (test.difference.value or 0) > 0
    shown = bool(ahead and test.p < LEVEL)
    more = more_sources(test.excess) if ahead and not shown else None
    return Verdict(test.difference, test.p, shown, more)

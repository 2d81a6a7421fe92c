"""The threshold on predicted page error that passes the most pages under a quality contract.

Pages that are checked get corrected, so only a bad page that is passed counts against the
contract. Their share can only grow with the threshold. So thresholds can be tested from the lowest
up, stopping at the first that fails, with no correction for the number of tests.
"""

from typing import NamedTuple

import numpy as np

from evalkit.stats.arrays import Flags, Floats
from evalkit.stats.sampling import Sampling, upper_bound


class Choice(NamedTuple):
    threshold: float
    """A page is passed if its predicted error is under this."""
    passed: Flags
    """For each page, whether the threshold that the other pages give would pass it."""


def choose_threshold(
    predicted: Floats, bad: Flags, sampling: Sampling, share: float
) -> Choice | None:
    """None if the sample is too small. A page that can never be passed is predicted as infinity."""
    trials = sampling.trials(sampling.weights)
    if upper_bound(0, trials) >= share:
        return None
    events = bad * sampling.weights * trials / sampling.weights.sum()
    order = np.argsort(predicted)
    up_to = events[order].cumsum()[np.searchsorted(predicted[order], predicted, "right") - 1]
    passable = np.isfinite(predicted)
    failing = predicted[passable & (upper_bound(up_to, trials) >= share)]
    # Nothing is known of pages that are predicted to be worse than all of these.
    threshold = failing.min(initial=np.nextafter(predicted[passable].max(initial=0), np.inf))
    return Choice(float(threshold), passable & (upper_bound(up_to - events, trials) < share))

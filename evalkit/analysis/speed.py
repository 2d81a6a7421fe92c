"""Speed beside accuracy."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalkit.analysis.intervals import Floats, divide

PENALTIES = range(11)


def isri_throughput(
    characters: ArrayLike, errors: ArrayLike, seconds: ArrayLike, penalty: ArrayLike
) -> Floats:
    """Characters a second, when each error cancels `penalty` characters."""
    return divide(np.subtract(characters, np.multiply(penalty, errors)), seconds)


def beaten_by(accuracy: Floats, seconds: Floats) -> NDArray[np.bool_]:
    """Whether each row's engine is beaten by each column's: no worse on either, better on one."""
    no_worse = (accuracy >= accuracy[:, None]) & (seconds <= seconds[:, None])
    beaten: NDArray[np.bool_] = no_worse & ~no_worse.T
    return beaten

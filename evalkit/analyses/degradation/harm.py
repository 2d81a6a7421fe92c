"""Which defect costs an engine most. Levels have no common scale, so it is of those tried."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evalkit.analyses.degradation.sweeps import Sweep
from evalkit.records import Estimate
from evalkit.stats.intervals import Z


class Harm(NamedTuple):
    sweep: Sweep
    worst: int
    """The place of the level at which most accuracy is lost against the clean one."""
    loss: Estimate
    least: float
    most: float
    """Bounds on the greatest loss at any level, which need not be the `worst` one."""


def harms(sweeps: Sequence[Sweep], engine: str) -> list[Harm]:
    """The greatest first. The worst of many levels is bad by chance, so `least` allows for all."""
    own = [sweep for sweep in sweeps if engine in sweep.losses]
    tried = sum(len(sweep.levels) - 1 for sweep in own)
    found = []
    for sweep in own:
        value, low, high = band = sweep.losses[engine]
        least = np.nan_to_num(value - (value - low) * -ndtri(0.025 / tried) / Z).max()
        most = np.nan_to_num(high, nan=np.inf).max()
        worst = int(np.nan_to_num(value).argmax())
        found.append(Harm(sweep, worst, Estimate(*(c[worst] for c in band)), least, most))
    return sorted(found, key=lambda harm: -np.nan_to_num(harm.loss.value or 0))


def worst_harms(found: Sequence[Harm]) -> list[Harm]:
    """Those that no other is shown to exceed; none, unless one of all is shown to hurt."""
    least = max((harm.least for harm in found), default=0)
    return [harm for harm in found if harm.most >= least] if least > 0 else []

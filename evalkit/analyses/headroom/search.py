"""Which level of a ladder to read next. It depends on the losses so far, and on nothing else."""

from collections.abc import Mapping, Sequence

from evalkit.analyses.headroom.losses import Loss, pooled

PILOT = 3
"""Pages that are read first at each level. If all are ruined, the rest need not be read."""
STEPS = 4
"""About how many levels of each ladder are read on all pages."""
_RUINED = 3  # times the loss that is allowed


def next_step(
    read: Mapping[int, Sequence[Loss]], steps: int, pages: int, allowed: float
) -> tuple[int, int] | None:
    """A step of the ladder, and on how many pages it should have been read; None when done.

    It bisects to two neighbouring steps, then goes outward until an interval clears the loss.
    """

    def is_ruined(step: int) -> bool:
        return all(loss.errors > _RUINED * allowed * loss.size for loss in read[step])

    for step, losses in read.items():
        if len(losses) < pages and not is_ruined(step):
            return step, pages
    bands = {step: pooled(losses) for step, losses in read.items()}
    bad = min((step for step, band in bands.items() if band.value[0] > allowed), default=steps)
    good = max((step for step in read if step < bad), default=-1)
    if bad - good > 1:
        return (good + bad) // 2, min(PILOT, pages)
    if bad < steps and len(read[bad]) < pages:
        return bad, pages
    doubtful = min((step for step, band in bands.items() if band.high[0] > allowed), default=0)
    if doubtful and doubtful - 1 not in read:
        return doubtful - 1, pages
    if bad < steps and not any(band.low[0] > allowed for band in bands.values()):
        beyond = next((step for step in range(bad, steps) if step not in read), None)
        return None if beyond is None or pages == 1 else (beyond, min(PILOT, pages))
    return None

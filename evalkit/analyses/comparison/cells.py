"""Cells about two engines, which lead to the samples that tell them apart."""

from evalkit.report.blocks import Cell, Examples
from evalkit.results.run import Run, view
from evalkit.results.totals import terms_by_sample
from evalkit.support.wording import plural

MOST_LINKED = 200


@view
def read_better(run: Run, engine: str, other: str) -> list[str]:
    """The samples that `engine` reads better by the run's rate, the widest gap first."""
    ours, theirs = terms_by_sample(run, engine), terms_by_sample(run, other)
    gaps = {}
    for name, (errors, size) in ours.items():
        their_errors, their_size = theirs[name]
        size, their_size = size or 1, their_size or 1
        # In errors, as the sizes may differ between the engines.
        gaps[name] = (their_errors * size - errors * their_size) / max(size, their_size)
    return sorted((name for name, gap in gaps.items() if gap > 1e-9), key=lambda n: -gaps[n])


def record_cells(run: Run, engine: str, other: str) -> list[Cell]:
    """How many samples `engine` reads better than `other`, and how many worse."""
    cells = []
    for names in read_better(run, engine, other), read_better(run, other, engine):
        link = Examples(engine, names[:MOST_LINKED], against=other) if names else None
        cells.append(Cell(plural(len(names), run.noun), len(names), examples=link))
    return cells


def record_reading(run: Run) -> str:
    most = f" (the {MOST_LINKED} that differ most)" if len(run.compared) > MOST_LINKED else ""
    return f"Choose a number of {run.noun}s to see them{most}, with both engines side by side."

"""Draw a review from a results folder, or take its answers in."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from evalkit.analyses.review.answers import take
from evalkit.analyses.review.rounds import next_round
from evalkit.analyses.review.spots import Spot
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import Stored, as_run
from evalkit.results.run import Run
from evalkit.store import Store
from evalkit.store.connection import require_store
from evalkit.support.garbage import collecting_seldom
from evalkit.support.output import is_ours, write_whole
from evalkit.support.plain import to_json

if TYPE_CHECKING:
    from evalkit.analyses.results import Results

USUAL_COUNT, MOST_SPOTS = 100, 2000
_SHOWN = ("id", "sample", "before", "after", "readings")
_MARK = rb'"spots": \['


@dataclass(frozen=True)
class Review:
    """What one call did: it took answers in, or drew a round, or both."""

    folder: Path
    id: str | None = None
    spots: list[Spot] = field(default_factory=list, repr=False)
    page: Path | None = None
    """None if nothing was drawn, or nothing is left to ask."""
    taken: int = 0
    """How many answers were new, or changed."""
    results: Results | None = None
    """With the answers, if a file of them was given."""


@collecting_seldom()
def review(
    results: Stored, *, count: int | None = None, answers: str | Path | None = None
) -> Review:
    """Write review.html and review.json with `count` places, by default 100, that have no answer.

    With `answers`, the file that the page saved, store those and write the report again. A round
    is then drawn only if `count` is given.
    """
    folder = Path(results) if isinstance(results, str | Path) else as_run(results).folder
    if folder is None:
        raise EvalkitError("a review keeps its answers in a results folder: score with `out`")
    require_store(folder)
    if count is not None and not (isinstance(count, int) and 1 <= count <= MOST_SPOTS):
        raise EvalkitError(f"count should be a whole number from 1 to {MOST_SPOTS:,}, not {count}")
    taken, reported = 0, None
    if answers is not None:
        from evalkit.jobs.report import write_report

        with Store.create(folder) as store:
            taken = len(take(store.notes, Path(answers)))
        reported = write_report(folder)
        if count is None:
            return Review(folder, taken=taken, results=reported)
    name, spots = _write_round(folder, count or USUAL_COUNT)
    page = folder / "review.html" if spots else None
    return Review(folder, name, spots, page, taken, reported)


def _write_round(folder: Path, count: int) -> tuple[str, list[Spot]]:
    from evalkit.analyses.review.page import write_review_page

    # Answers may have been saved under this very name.
    if (listed := folder / "review.json").exists() and not is_ours(listed, _MARK):
        raise EvalkitError(f"{listed} is not a review that evalkit drew: give it another name")
    with Store.create(folder) as store:
        if not (run := Run(store)).finished:
            raise EvalkitError(f"the run in {folder} is unfinished: the same command resumes it")
        name, spots = next_round(run, store, count)
        if spots:
            write_review_page(folder / "review.html", run, name, spots)
        else:
            (folder / "review.html").unlink(missing_ok=True)
        shown = [{key: getattr(spot, key) for key in _SHOWN} for spot in spots]
        write_whole(listed, to_json({"review": name, "spots": shown}))
    return name, spots

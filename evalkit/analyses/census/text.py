"""The collection's estimate in sentences, for the report and the terminal."""

from __future__ import annotations

from evalkit.analyses.census.views import collection, design, strata
from evalkit.report.cells import interval, known, percent
from evalkit.report.rows import Row, estimate_of, records, with_interval
from evalkit.results.run import Run
from evalkit.results.verdict import withheld
from evalkit.support.wording import listing, plural

SAMPLE_ONLY = "Most other sections count each page once, and so describe only the sample."


def answer(run: Run) -> list[str]:
    """What to expect of the engine with the best estimate, and how sure that is."""
    (best, *others), drawn = records(collection(run)), design(run)
    assert drawn
    found, title = estimate_of(best, run.rate.name), run.rate.title
    if not known(found.value):
        return [f"The truth holds nothing to count, so the collection's {title} is unknown."]
    whose = "the whole collection" if drawn.whole else "part of the collection"
    bounds = f"the 95% interval is {interval(found)}" if interval(found) else "there is no interval"
    return [
        f"Expect {percent(found.value)} {title} from {best['engine']} over {whose}.",
        f"From a sample of {len(drawn.pages):,} in {plural(drawn.covered, 'page')}, {bounds}."
        f"{_rivals(run, best, others)}",
    ]


def _is_worse(run: Run, row: Row, than: Row) -> bool:
    """Clearly so: a figure with no interval is worse than none, and none is worse than it."""
    low, high = (f"{run.rate.name}_{end}" for end in ("low", "high"))
    return bool(row[high] < than[low] if run.rate.higher_is_better else row[low] > than[high])


def _rivals(run: Run, best: Row, others: list[Row]) -> str:
    if not others:
        return ""
    if withheld(run):
        return " No engine has a better estimate, but the findings leave the choice open."
    if close := [row["engine"] for row in others if not _is_worse(run, row, best)]:
        return f" Its estimate is the best, though not clear of the interval for {listing(close)}."
    return " Every other engine is clearly worse."


def worst_stratum(run: Run) -> str:
    best = collection(run).iloc[0]
    worst, *others = records(strata(run).query("engine == @best.engine"))
    if not worst.get("share_of_errors", 0) > 0:
        return ""
    claim = (
        f"{best['engine']} does worst on"
        if all(_is_worse(run, worst, other) for other in others)
        else f"No part is clearly the worst for {best['engine']}. The worst estimate is for"
    )
    accuracy = with_interval(estimate_of(worst, run.rate.name))
    return (
        f"{claim} {worst['stratum']}, at {accuracy}: "
        f"{percent(worst['size'] / best['pages'], 0)} of the pages and "
        f"{percent(worst['share_of_errors'], 0)} of the errors."
    )

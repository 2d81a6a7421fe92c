"""The collection's estimate in sentences, for the report and the terminal."""

from __future__ import annotations

from evalkit.analyses.census.views import collection, design, strata
from evalkit.report.cells import known, percent
from evalkit.report.figures import estimate_of, with_interval
from evalkit.results.run import Run
from evalkit.support.wording import plural

SAMPLE_ONLY = "The leaderboard and the other analyses are unweighted, and describe only the sample."


def answer(run: Run) -> str:
    best, drawn = collection(run).to_dict("records")[0], design(run)
    assert drawn
    if not known(best[run.rate.name]):
        return f"The truth holds nothing to count, so the collection's {run.rate.title} is unknown."
    whose = "the whole collection" if drawn.whole else "part of the collection"
    return (
        f"Over {whose} ({plural(drawn.covered, 'page')}), {best['engine']} is estimated to read "
        f"with {with_interval(estimate_of(best, run.rate.name))} {run.rate.title}, from a "
        f"{drawn.method} sample of {len(drawn.pages):,}."
    )


def worst_stratum(run: Run) -> str:
    best = collection(run).iloc[0]
    rows = strata(run).query("engine == @best.engine").to_dict("records")
    worst, *others = rows
    if not worst.get("share_of_errors", 0) > 0:
        return ""
    # A stratum with no interval, or with no transcribed page, may be worse still.
    low, high = (f"{run.rate.name}_{end}" for end in ("low", "high"))
    rising = run.rate.higher_is_better
    clear = all(worst[high] < o[low] if rising else worst[low] > o[high] for o in others)
    claim = (
        "Its worst stratum is"
        if clear
        else "No stratum is clearly its worst. The worst estimate is for"
    )
    accuracy = with_interval(estimate_of(worst, run.rate.name))
    return (
        f"{claim} {worst['stratum']}, at {accuracy}: "
        f"{percent(worst['size'] / best['pages'], 0)} of the pages and "
        f"{percent(worst['share_of_errors'], 0)} of the errors."
    )

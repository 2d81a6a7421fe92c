"""A search's outcome in sentences, for the terminal and the report alike."""

from evalkit.analyses.tuning.grouping import PAGE
from evalkit.analyses.tuning.views import Tuning
from evalkit.measures import DEFAULT_RATE
from evalkit.measures.criterion import Criterion
from evalkit.report.cells import duration, percent
from evalkit.support.wording import first_few, plural


def error_name(rate: Criterion) -> str:
    if rate.name == DEFAULT_RATE:
        return "character error"
    return f"error (1 − {rate.title})" if rate.higher_is_better else rate.title


def _points(share: float) -> str:
    return f"{100 * share:.2f}".replace("-", "−")


def _held_out(found: Tuning) -> str:
    groups = f" from {plural(found.held_out_groups, found.together)}" * (found.together != PAGE)
    return f"{plural(len(found.held_out), 'held-out page')}{groups}"


def verdict(found: Tuning, rate: Criterion) -> str:
    before, after, (gain, low, high) = found.default_error, found.candidate_error, found.gain
    on = f"On {_held_out(found)}, {error_name(rate)}"
    if after is None or gain is None:
        return f"Keep the default: nothing that was tried did better. {on} is {percent(before)}."
    if gain <= 0:
        return (
            "Keep the default: what did best on the pages that chose did no better on others. "
            f"{on} is {percent(before)} by default and {percent(after)} with those settings."
        )
    bounds = "" if low is None or high is None else f"{_points(low)} to {_points(high)}"
    figures = (
        f"{on} falls from {percent(before)} to {percent(after)}: by {gain / before:.0%} of itself, "
        f"or {_points(gain)} points ({f'95% interval {bounds}' if bounds else 'no interval'})."
    )
    if found.improved:
        return f"Use the tuned settings. {figures}"
    return f"Keep the default for now: the best settings found may be ahead by chance. {figures}"


def details(found: Tuning) -> list[str]:
    said = []
    if found.candidate:
        said.append(
            f"The tuned settings read {plural(found.pages_better, 'held-out page')} better and "
            f"{found.pages_worse:,} worse. {_time(found)}".strip()
        )
    if more := found.more_groups:
        said.append(
            f"To settle it, compare the two on the held-out pages and about "
            f"{plural(more, f'more {found.together}')} that the search has not seen."
        )
    if found.too_few:
        said.append(
            f"There are too few {found.too_few}s to hold out whole ones, so the figures are for "
            f"further {found.together}s of the same {found.too_few}s, and may not hold for others."
        )
    said.append(
        f"The search tried {plural(found.candidates, 'candidate')} on "
        f"{plural(len(found.choosing), 'other page')}. With the held-out pages, that took "
        f"{found.reads:,} of {plural(found.budget, 'read')}."
    )
    if found.untried:
        said.append(f"A larger budget would also try {first_few(found.untried)}.")
    return said


def _time(found: Tuning) -> str:
    before, after = found.default_seconds, found.candidate_seconds
    if not (before and after):
        return ""
    return (
        f"A page takes {duration(after)} in place of {duration(before)}, or "
        f"{after / before:.2f} times as long."
    )


def steps_title(found: Tuning) -> str:
    return f"What each step added, on {found.step_pages:,} of the pages that chose"


STEPS_CAUTION = "These pages chose the steps, so they flatter them: trust the held-out figures."


def steps_table(found: Tuning, rate: Criterion) -> list[list[str]]:
    """With its header."""
    rows = [["Step", f"With it: {error_name(rate)}", "Gain in points"]]
    for before, step in zip([None, *found.steps], found.steps, strict=False):
        gain = _points(before["error"] - step["error"]) if before else ""
        rows.append([step["change"] or "the default", percent(step["error"]), gain])
    return rows

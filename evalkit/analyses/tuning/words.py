"""A search's outcome in sentences, for the terminal and the report alike."""

from evalkit.analyses.tuning.grouping import PAGE
from evalkit.analyses.tuning.views import Tuning
from evalkit.measures import DEFAULT_RATE
from evalkit.measures.criterion import Criterion
from evalkit.report.blocks import Cell, Table
from evalkit.report.cells import duration, percent, percent_cell
from evalkit.results.totals import spelt_out
from evalkit.support.wording import first_few, plural


def error_name(rate: Criterion) -> str:
    if rate.name == DEFAULT_RATE:
        return "character error"
    return f"error (1 − {rate.title})" if rate.higher_is_better else spelt_out(rate)


def _points(share: float) -> str:
    return f"{100 * share:.2f}".replace("-", "−")


def _held_out(found: Tuning, noun: str) -> str:
    pages = plural(len(found.held_out), noun)
    if found.together != PAGE:
        pages += f" from {plural(found.held_out_groups, found.together)}"
    return f"{pages} held out of the search"


def verdict(found: Tuning, rate: Criterion, noun: str) -> tuple[str, str]:
    """What to do, and the figures behind it."""
    before, after, (gain, low, high) = found.default_error, found.candidate_error, found.gain
    on = f"On {_held_out(found, noun)}, {error_name(rate)}"
    if after is None or gain is None:
        return "Keep the default: the search found nothing better.", f"{on} is {percent(before)}."
    if not gain:
        headline = "Keep the default: the best settings found make as many errors."
        return headline, f"{on} is {percent(before)} with either."
    bounds = "no interval"
    if low is not None and high is not None:
        least, most = (low, high) if gain > 0 else (-high, -low)
        bounds = f"95% interval {_points(least)} to {_points(most)}"
    figures = (
        f"{on} {'falls' if gain > 0 else 'rises'} from {percent(before)} to {percent(after)}: "
        f"by {_points(abs(gain))} percentage points ({bounds})"
    )
    if gain < 0:
        how = "read worse" if (high or 0) < 0 else "fell behind it, perhaps by chance"
        return f"Keep the default: the best settings found {how}.", f"{figures}."
    figures += f", or {percent(gain / before, 0)} of the errors."
    if found.improved:
        return "Use the tuned settings.", figures
    return "Keep the default for now: the best settings found may be ahead by chance.", figures


def details(found: Tuning, noun: str) -> list[str]:
    said = []
    if found.candidate:
        said.append(
            f"The tuned settings read {plural(found.pages_better, f'held-out {noun}')} better and "
            f"{found.pages_worse:,} worse. {_time(found, noun)}".strip()
        )
    if more := found.more_groups:
        said.append(
            f"To settle it, compare the two on the held-out {noun}s and about "
            f"{plural(more, f'more {found.together}')} that the search has not seen."
        )
    if found.too_few:
        said.append(
            f"There are too few {found.too_few}s to hold out whole ones, so the figures are for "
            f"further {found.together}s of the same {found.too_few}s, and may not hold for others."
        )
    said.append(
        f"The search tried {plural(found.candidates, 'setting')} on "
        f"{plural(len(found.choosing), f'other {noun}')}. With the held-out ones, that took "
        f"{found.reads:,} of {plural(found.budget, 'read')}."
    )
    if found.untried:
        said.append(f"A larger budget would also try {first_few(found.untried)}.")
    return said


def _time(found: Tuning, noun: str) -> str:
    before, after = found.default_seconds, found.candidate_seconds
    if not (before and after):
        return ""
    return (
        f"A {noun} takes {duration(after)} in place of {duration(before)}, or "
        f"{after / before:.2f} times as long."
    )


def steps_table(found: Tuning, rate: Criterion) -> Table:
    rows = []
    for before, step in zip([None, *found.steps], found.steps, strict=False):
        gain = before["error"] - step["error"] if before else None
        added = Cell("") if gain is None else Cell(_points(gain), 100 * gain)
        rows.append([Cell(step["change"] or "the default"), percent_cell(step["error"]), added])
    return Table(
        f"What each step added, on {found.step_pages:,} of the pages that chose",
        ["Step", f"With it: {error_name(rate)}", "Gain (percentage points)"],
        rows,
        "These pages chose the steps, so they flatter them: trust the held-out figures.",
    )

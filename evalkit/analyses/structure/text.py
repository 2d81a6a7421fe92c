"""The subjects of the truth in sentences, for the report and the terminal."""

from evalkit.analyses.structure.views import Figures, figures, offering
from evalkit.measures.base import StructureMeasure
from evalkit.report.cells import interval, percent
from evalkit.results.run import Run
from evalkit.results.verdict import withheld
from evalkit.support.wording import bracketed, listing, plural

_THINGS = {"Words and lines": "boxes of words and lines", "Layout": "regions"}


def main_figures(run: Run, measure: StructureMeasure) -> list[Figures]:
    """The whole and its parts, by the run's own rate or else the first that tells anything."""
    own = [found for found in figures(run) if found.subject == measure.subject]
    telling = [f.rate for f in own if not f.part and any(e.value for e in f.estimates.values())]
    rate = run.rate if run.rate.name in measure.rates else next(iter(telling), None)
    return [found for found in own if found.rate == rate]


def answer(run: Run, measure: StructureMeasure) -> str:
    return f"{measure.subject}: {evidence(run, measure)}"


def advice(run: Run, measure: StructureMeasure) -> str:
    things, giving = _things(measure), offering(run, measure)
    if not giving:
        return f"To judge {things}, add an engine that gives them."
    if not (main := main_figures(run, measure)):
        return f"Do not rely on these {things}."
    whole, best = main[0], _best(main[0])
    if len(run.labels) == 1:
        is_perfect = whole.estimates[best].value == (1 if whole.rate.higher_is_better else 0)
        return (
            f"No fault was seen in the {things}."
            if is_perfect
            else f"Expect to correct the {things}."
        )
    if len(giving) == 1:
        return f"Only {giving[0]} gives {things}."
    if withheld(run):
        return f"Settle the warnings before you choose an engine for {things}."
    if whole.leader:
        return f"For {things}, choose {whole.leader}."
    return f"For {things}, this test cannot say which engine to choose."


def evidence(run: Run, measure: StructureMeasure) -> str:
    giving, main = offering(run, measure), main_figures(run, measure)
    if not giving:
        return f"The truth has {_things(measure)}, and no engine gives any."
    if not main:
        return f"No engine's {_things(measure)} match the truth's."
    whole, best = main[0], _best(main[0])
    within = interval(estimate := whole.estimates[best])
    said = (
        f"{best} has {percent(estimate.value)} {whole.rate.title} on "
        f"{plural(whole.samples, run.noun)}{bracketed(within, '95% interval')}"
    )
    if len(giving) > 1:
        lead = "leads as the figures stand" if withheld(run) else "its lead is real"
        said += f", and {lead}" if whole.leader else ", and no engine is shown to be best"
    if silent := [label for label in run.labels if label not in giving]:
        said += f". {listing(silent)} {'give' if len(silent) > 1 else 'gives'} none"
    return f"{said}."


def gist(run: Run, measure: StructureMeasure) -> str:
    """Nothing for the run's own rate, of which the leaderboard speaks."""
    if run.rate.name in measure.rates:
        return ""
    if not offering(run, measure):
        return f"No engine gives {_things(measure)}."
    if not (main := main_figures(run, measure)):
        return f"No engine gets the {_things(measure)} right."
    whole, best = main[0], _best(main[0])
    figure = f"{percent(whole.estimates[best].value, 0)} {whole.rate.title}"
    if len(offering(run, measure)) == 1:
        return f"{measure.subject}: {best} has {figure}."
    if whole.leader and not withheld(run):
        return f"{measure.subject}: {best} is best, with {figure}."
    return f"{measure.subject}: up to {figure}, with no sure winner."


def _things(measure: StructureMeasure) -> str:
    return _THINGS.get(measure.subject, measure.subject.lower())


def _best(found: Figures) -> str:
    way = 1 if found.rate.higher_is_better else -1
    values = {e: way * own.value for e, own in found.estimates.items() if own.value is not None}
    return max(values, key=values.__getitem__)

"""The subjects of the truth in sentences, for the report and the terminal."""

from evalkit.analyses.structure.views import Figures, figures, offering
from evalkit.measures.base import StructureMeasure
from evalkit.report.cells import interval, percent
from evalkit.results.run import Run
from evalkit.support.wording import listing, plural


def main_figures(run: Run, measure: StructureMeasure) -> list[Figures]:
    """The whole and its parts, by the run's own rate or else the first that tells anything."""
    own = [found for found in figures(run) if found.subject == measure.subject]
    telling = [f.rate for f in own if not f.part and any(e.value for e in f.estimates.values())]
    rate = run.rate if run.rate.name in measure.rates else next(iter(telling), None)
    return [found for found in own if found.rate == rate]


def answer(run: Run, measure: StructureMeasure) -> str:
    giving, main = offering(run, measure), main_figures(run, measure)
    if not giving:
        return f"{measure.subject}: the truth has them, and no engine gives any."
    if not main:
        return f"{measure.subject}: no engine's match the truth's."
    whole, way = main[0], 1 if main[0].rate.higher_is_better else -1
    values = {
        e: way * found.value for e, found in whole.estimates.items() if found.value is not None
    }
    best = max(values, key=values.__getitem__)
    within = interval(estimate := whole.estimates[best])
    said = (
        f"{measure.subject}: {best} has {percent(estimate.value)} {whole.rate.title}"
        f"{f' ({within})' if within else ''} on {plural(whole.samples, 'sample')}"
    )
    if len(giving) > 1:
        said += ", and its lead is real" if whole.leader else ", and no engine is shown to be best"
    if silent := [label for label in run.labels if label not in giving]:
        said += f". {listing(silent)} {'give' if len(silent) > 1 else 'gives'} none"
    return f"{said}."

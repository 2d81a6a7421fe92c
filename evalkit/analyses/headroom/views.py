"""The headroom in summary.json."""

from typing import Any

from evalkit.analyses.headroom.limits import headroom, losses, plan_of
from evalkit.analyses.headroom.stored import baseline
from evalkit.analyses.headroom.widening import widening
from evalkit.analyses.headroom.words import advice
from evalkit.results.run import Run


def summarise(run: Run) -> dict[str, Any]:
    if not (plan := plan_of(run)):
        return {}
    start = "floor" if plan.without_truth else "error_as_is"
    engines = [
        {
            "engine": engine,
            "pages": len((own := baseline(run, engine)).pages),
            start: own.rate if own.size else None,
            "advice": advice(run, engine),
        }
        for engine in run.labels
    ]
    aim = {"loss": plan.loss, "without_truth": plan.without_truth}
    tables = {"limits": headroom(run), "levels": losses(run), "widening": widening(run)}
    return {"headroom": {**aim, "engines": engines, **tables}}

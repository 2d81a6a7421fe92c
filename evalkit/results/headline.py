"""What `score --json` prints, and summary.json begins with."""

from typing import Any

from evalkit.analysis.reject import reject_points
from evalkit.records import MAP_SERIES
from evalkit.results.run import Run
from evalkit.results.totals import totals


def headline(run: Run) -> dict[str, Any]:
    engines = [
        {
            "name": engine.label,
            "version": engine.version,
            "options": engine.options,
            **(total := totals(run)[engine.label]).figures(),
            "intervals": {name: [rate.low, rate.high] for name, rate in total.rates.items()},
            "reject_curve": reject_points(
                [s.score.judged("word") for s in run.scored(engine.label)]
            ),
        }
        for engine in run.engines
    ]
    remarks = [*run.remarks, *filter(None, [run.detail_remark])]
    if not run.compared and any(sample.series == MAP_SERIES for sample in run.samples.values()):
        remarks.append("`engines` counts each engine's own reads of the map, and cannot rank them.")
    return {"signature": signature(run), "engines": engines, "remarks": remarks}


def signature(run: Run) -> str:
    """How the figures were made: the rules, the seed, and each engine's version and options."""
    parts = [run.rules.signature]
    if any(sample.image for sample in run.samples.values()):
        parts.append(f"seed:{(run.note('study') or {}).get('seed', 0)}")
    for engine in run.engines:
        options = [f"{name}={value}" for name, value in engine.options.items()]
        if described := ", ".join(filter(None, [engine.version, *options])):
            parts.append(f"{engine.label}:{described}")
    return "|".join(parts)

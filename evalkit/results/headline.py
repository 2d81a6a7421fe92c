"""What `score --json` prints, and summary.json begins with."""

from typing import Any

from evalkit.formats.table import PARSERS_VERSION
from evalkit.records import MAP_SERIES
from evalkit.results.confidences import JUDGED, units
from evalkit.results.counting import SCORER_VERSION
from evalkit.results.disagreement import DISAGREEMENT
from evalkit.results.evidence import EVIDENCE
from evalkit.results.run import Run
from evalkit.results.totals import totals
from evalkit.results.verdict import withheld
from evalkit.stats.reject import reject_points

FINDINGS = [EVIDENCE, DISAGREEMENT]
TALLIES = [JUDGED["word"], *FINDINGS]


def headline(run: Run) -> dict[str, Any]:
    run.count(TALLIES)
    engines = [
        {
            "name": engine.label,
            "version": engine.version,
            "options": engine.options,
            **(total := totals(run)[engine.label]).figures(),
            "empty": run.empty_outputs(engine.label),
            "intervals": {name: [rate.low, rate.high] for name, rate in total.rates.items()},
            "reject_curve": reject_points(units(run, engine.label, "word").curve),
        }
        for engine in run.engines
    ]
    remarks = run.remarks
    if not run.compared and any(sample.series == MAP_SERIES for sample in run.samples.values()):
        remarks.append("`engines` counts each engine's own reads of the map, and cannot rank them.")
    return {
        "signature": signature(run),
        "engines": engines,
        "remarks": remarks,
        "rate": run.rate.name,
        "findings": run.findings,
        "verdict_withheld": withheld(run),
    }


def signature(run: Run) -> str:
    """How the figures were made: the rules, the seed, and the versions of scorer and engines."""
    versions = ",".join(f"{measure.name}={measure.version}" for measure in run.measures_in_use)
    parts = [
        run.rules.signature,
        f"scorer:{SCORER_VERSION}.{PARSERS_VERSION}",
        f"measures:{versions}",
    ]
    if any(sample.is_read for sample in run.samples.values()):
        parts.append(f"seed:{run.notes.study.get('seed', 0)}")
    for engine in run.engines:
        options = [f"{name}={value}" for name, value in engine.options.items()]
        if described := ", ".join(filter(None, [engine.version, *options])):
            parts.append(f"{engine.label}:{described}")
    return "|".join(parts)

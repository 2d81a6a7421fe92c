"""What a map shows, in sentences."""

from __future__ import annotations

from evalkit.analyses.degradation.naming import span
from evalkit.analyses.headroom.stored import baseline
from evalkit.analyses.maps.fitted import Map
from evalkit.analyses.maps.views import competency, margins
from evalkit.records import Estimate
from evalkit.report.cells import interval, percent
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.support.wording import listing
from evalkit.synthesis.plain import plain_name, plain_setting

_SIDES = {"inside": "met by", "outside": "missed by", "undecided": "undecided for"}


def share(row: Row) -> Estimate:
    return Estimate(row["share"], row["low"], row["high"])


def best_first(run: Run, found: Map) -> list[Row]:
    return sorted(records(competency(run, found.name)), key=lambda row: -row["share"])


def defects(found: Map) -> str:
    return listing(list(map(plain_name, found.space.names)))


def point(levels: dict[str, float]) -> str:
    return listing([plain_setting(*each) for each in levels.items()])


def headline(run: Run, found: Map) -> str:
    """An engine bears most only if the interval of its share is clear of every other's."""
    best, *others = rows = best_first(run, found)
    if not (meeting := [row for row in rows if row["meets_target"] in ("everywhere", "partly")]):
        if not best["low"] > 0:
            who = "No engine is" if others else f"{best['engine']} is not"
            return f"{who} shown to meet the target at any {defects(found)} tried."
        meeting = [best]
    if not others:
        extent = (
            "all" if best["meets_target"] == "everywhere" else f"about {percent(best['share'], 0)}"
        )
        return f"{best['engine']} copes with {extent} of the {defects(found)} tried."
    least = max(row["low"] for row in meeting)
    names = [row["engine"] for row in rows if row["high"] >= least]
    if len(names) == len(rows):
        return f"No engine is shown to cope with a wider range of {defects(found)} than another."
    return f"{listing(names, 'or')} copes with the widest range of {defects(found)}."


def figures(run: Run, found: Map) -> str:
    ranges = [f"{plain_name(a)} from {span(a, *ends)}" for a, ends in found.space.ranges.items()]
    parts = [f"{row['engine']} {_extent(row)}" for row in best_first(run, found)]
    said = f"The map covers {listing(ranges)}. The target, {found.aim}, is met by {listing(parts)}."
    if any(part.endswith(")") for part in parts):
        said += " In brackets are 95% intervals."
    return said


def _extent(row: Row) -> str:
    if row["meets_target"] in ("everywhere", "nowhere"):
        return str(row["meets_target"])
    part = f"{percent(row['share'], 0)} of it ({interval(share(row), 0)})"
    return f"in {part}" if row["meets_target"] == "partly" else f"in perhaps {part}"


def on_mark(run: Run, found: Map) -> str:
    if not found.mark:
        return ""
    sides = {row["engine"]: row["side"] for row in records(margins(run, name=found.name))}
    parts = [
        f"{said} {listing(engines)}"
        for side, said in _SIDES.items()
        if (engines := [engine for engine in sides if sides[engine] == side])
    ]
    return f"At the marked point, {point(dict(found.mark))}, the target is {'; '.join(parts)}."


def doubts(run: Run, found: Map) -> list[str]:
    said = []
    if found.reads["source"].nunique() == 1:
        said.append(f"The map is of one {run.noun}, and its intervals hold for that one alone.")
    if found.loss and (plan := run.study.map_plan):
        said += filter(None, (baseline(run, engine).obstacle(engine) for engine in run.labels))
        if plan.without_truth:
            floors = [f"{percent(s.floor, 1)} for {name}" for name, s in found.surfaces.items()]
            said.append(
                "With no truth, a loss is how far an engine moves from its own reading, less what "
                f"a harmless change moves it ({listing(floors)}). It says nothing of accuracy, and "
                "is rough where that floor is over the limit."
            )
    return said

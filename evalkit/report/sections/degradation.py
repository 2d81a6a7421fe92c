"""How each defect wears accuracy down, and where it breaks each engine."""

import pandas as pd

from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table, Tone
from evalkit.report.cells import ABSENT, engine_cell, known, listing, number, percent_cell, plural
from evalkit.report.figures import Row, rate_cell, records
from evalkit.report.sections.degradation_charts import sweep_charts
from evalkit.results.degradation import breaking_points, degradation, robustness
from evalkit.results.matrices import as_text
from evalkit.results.run import Run
from evalkit.results.sweeps import Sweep, sweeps
from evalkit.results.totals import ranking

_MOST_IN_FINDING = 6


def section(results: Run) -> Section | None:
    if not (found := sweeps(results)):
        return None
    named = list(zip(_names(found), found, strict=True))
    target = f"{100 * results.study.target:g}%"
    blocks: list[Block] = [
        _summary_table(results, named, target),
        *sweep_charts(results, named),
        _level_table(results, named),
    ]
    return Section("Defects", blocks, _findings(results, named, target))


def _names(found: list[Sweep]) -> list[str]:
    """Each sweep's parameter, with as much more as tells it from the others."""
    names = []
    for sweep in found:
        alike = {other.dataset for other in found if other.parameter == sweep.parameter}
        dataset = f" in {sweep.dataset}" if len(alike) > 1 else ""
        over = f", averaged over {listing(list(sweep.averaged_over))}" * bool(sweep.averaged_over)
        names.append(f"{sweep.parameter}{dataset}{over}")
    return names


def _of(table: pd.DataFrame, sweep: Sweep) -> list[Row]:
    key = [sweep.dataset, sweep.series, sweep.parameter]
    return records(table[(table[["dataset", "series", "parameter"]] == key).all(axis=1)])


def _findings(results: Run, named: list[tuple[str, Sweep]], target: str) -> list[Paragraph]:
    best, table = ranking(results)[0], breaking_points(results)
    broken, withstood, missed = [], [], []
    for name, sweep in named:
        sides = _of(table[table["engine"] == best], sweep)
        limits = [f"{s['side']} {number(s['level'])}" for s in sides if s["verdict"] == "breaks"]
        if limits:
            over = name.removeprefix(sweep.parameter).strip(", ")
            unit = "" if sweep.unit in ("intensity", "share", "probability") else sweep.unit
            parts = sweep.parameter, " or ".join(limits), unit, over and f"({over})"
            broken.append(" ".join(filter(None, parts)))
        elif sides:
            name = name.replace(", a", " (a") + ")" * bool(sweep.averaged_over)
            (missed if sides[0]["verdict"] == "never meets" else withstood).append(name)
    clauses = [
        f"{verb} {_some(names)}"
        for verb, names in (
            (f"falls under {target} with", broken),
            (f"keeps {target} at every level tried of", withstood),
            (f"never reaches {target} at any level tried of", missed),
        )
        if names
    ]
    return [Paragraph(f"{best} {'. It '.join(clauses)}.")] if clauses else []


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_IN_FINDING
    return listing([*names[:_MOST_IN_FINDING], *[plural(more, "more defect")] * (more > 0)])


def _summary_table(results: Run, named: list[tuple[str, Sweep]], target: str) -> Table:
    points, figures = breaking_points(results), robustness(results)
    rows = []
    for name, sweep in named:
        sides = _of(points, sweep)
        rows += [
            [
                Cell(name, aside=sweep.unit),
                engine_cell(row["engine"]),
                _break_cell([side for side in sides if side["engine"] == row["engine"]]),
                _at_level(row["clean"], row["clean_level"]),
                percent_cell(row["relative_mean"], 1),
                _at_level(row["relative_worst"], row["worst_level"]),
            ]
            for row in _of(figures, sweep)
        ]
    return Table(
        "Breaking points",
        ["Defect", "Engine", f"Under {target}", "Clean", "Mean, of clean", "Worst, of clean"],
        rows,
        "Clean is the accuracy at the mildest level read; the mean and the worst over the other "
        "levels are shares of it. Breaking points lie between levels, with 95% intervals; "
        "? marks a bound that these levels and pages do not fix.",
    )


def _at_level(value: float, level: object) -> Cell:
    cell = percent_cell(value, 1)
    return Cell(cell.text, value, f"at {as_text(level)}" if known(value) else "")


def _break_cell(sides: list[Row]) -> Cell:
    if not sides:
        return Cell(ABSENT, aside="levels are not numbers")
    if sides[0]["verdict"] == "never meets":
        return Cell("at every level", tone="bad")
    broken = [side for side in sides if side["verdict"] == "breaks"]
    if not broken:
        doubts = [
            f"{side['side']} {number(bound)}"
            for side in sides
            if known(bound := side["low" if side["side"] == "above" else "high"])
        ]
        tone: Tone = "plain" if doubts else "good"
        return Cell("never", aside=f"but not sure {' or '.join(doubts)}" * bool(doubts), tone=tone)
    text = " or ".join(f"{side['side']} {number(side['level'])}" for side in broken)
    bounds = "; ".join(f"{number(side['low'])} to {number(side['high'])}" for side in broken)
    return Cell(text, broken[0]["level"] if len(broken) == 1 else text, bounds.replace(ABSENT, "?"))


def _level_table(results: Run, named: list[tuple[str, Sweep]]) -> Table:
    curves = degradation(results)
    rows = []
    for name, sweep in named:
        figures = _of(curves, sweep)
        rows += [
            [
                Cell(name),
                Cell(as_text(level), level),
                *(rate_cell(row, "accuracy") for row in figures[place :: len(sweep.levels)]),
            ]
            for place, level in enumerate(sweep.levels)
        ]
    header = "Defect", "Level", *results.labels
    return Table("Character accuracy at each level", header, rows, folded=True)

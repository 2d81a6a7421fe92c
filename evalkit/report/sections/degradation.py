"""How each defect wears accuracy down, and where it breaks each engine."""

import pandas as pd

from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table, Tone
from evalkit.report.cells import ABSENT, engine_cell, known, listing, number, percent_cell, plural
from evalkit.report.figures import Row, rate_cell, records
from evalkit.report.sections.degradation_charts import sweep_charts
from evalkit.results.degradation import breaking_points, degradation, robustness
from evalkit.results.run import Run
from evalkit.results.sweeps import Sweep, sweeps
from evalkit.results.totals import ranking
from evalkit.study.requirements import as_text

_MOST_ENGINES, _MOST_DEFECTS = 4, 6
_PLAIN_WORDS = {
    "sens": "noise",
    "thrs": "threshold",
    "resn": "resolution",
    "jitt": "jitter",
    "xscl": "width",
    "yscl": "height",
    "bleed": "bleed-through",
    "light": "uneven light",
    "alpha0": "lost ink",
    "beta0": "spread ink",
    "eta": "speckle",
}
_SPOKEN_UNITS = ("px", "pt", "ppi", "mm", "degrees")


def section(results: Run) -> Section | None:
    alone = {s.parameter for s in sweeps(results) if not s.averaged_over}
    # A parameter's own sweep says more than a grid's average over it.
    found = [s for s in sweeps(results) if not s.averaged_over or s.parameter not in alone]
    if not found:
        return None
    named = list(zip(_names(found), found, strict=True))
    target = f"{100 * results.study.target:g}%"
    blocks: list[Block] = [
        *sweep_charts(results, named),
        _break_table(results, named, target),
        _robustness_table(results, named),
        _level_table(results, named),
    ]
    single = [(name, sweep) for name, sweep in named if not sweep.averaged_over]
    answers = [
        _answer(results, label, single, target) for label in ranking(results)[:_MOST_ENGINES]
    ]
    return Section("Defects", blocks, [Paragraph(answer) for answer in answers if answer])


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


def _answer(results: Run, label: str, named: list[tuple[str, Sweep]], target: str) -> str:
    table = breaking_points(results)
    table = table[table["engine"] == label]
    broken: list[str] = []
    withstood: list[str] = []
    missed: list[str] = []
    for name, sweep in named:
        sides, dataset = _of(table, sweep), name.removeprefix(sweep.parameter)
        plain = _PLAIN_WORDS.get(sweep.parameter)
        defect = f"{plain} ({sweep.parameter})" if plain else sweep.parameter
        limits = [f"{s['side']} {number(s['level'], 2)}" for s in sides if s["verdict"] == "breaks"]
        if limits:
            unit = f" {sweep.unit}" if sweep.unit in _SPOKEN_UNITS else ""
            broken.append(f"{defect} {' or '.join(limits)}{unit}{dataset}")
        elif sides:
            (missed if sides[0]["verdict"] == "never meets" else withstood).append(defect + dataset)
    if len(missed) > 1 and not broken and not withstood:
        return f"{label} is under {target} at every level of every defect."
    clauses = [
        f"{verb} {_some(names)}"
        for verb, names in (
            (f"falls under {target} with", broken),
            (f"keeps {target} at every level tried of", withstood),
            (f"is under {target} at every level of", missed),
        )
        if names
    ]
    return f"{label} {'. It '.join(clauses)}." if clauses else ""


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_DEFECTS
    return listing([*names[:_MOST_DEFECTS], *[plural(more, "more defect")] * (more > 0)])


def _break_table(results: Run, named: list[tuple[str, Sweep]], target: str) -> Table:
    points = breaking_points(results)
    rows = [
        [
            Cell(name, aside=sweep.unit),
            *(_break_cell([s for s in sides if s["engine"] == label]) for label in results.labels),
        ]
        for name, sweep in named
        for sides in [_of(points, sweep)]
    ]
    reading = (
        f"Where character accuracy falls under {target}, interpolated between levels, with "
        "95% intervals. A ? is a bound that these levels and samples do not fix."
    )
    return Table("Breaking points", ["Defect", *results.labels], rows, reading)


def _robustness_table(results: Run, named: list[tuple[str, Sweep]]) -> Table:
    figures = robustness(results)
    rows = [
        [
            Cell(name),
            engine_cell(row["engine"]),
            _at_level(row["clean"], row["clean_level"]),
            percent_cell(row["relative_mean"], 1),
            _at_level(row["relative_worst"], row["worst_level"]),
        ]
        for name, sweep in named
        for row in _of(figures, sweep)
    ]
    header = "Defect", "Engine", "Clean", "Mean, of clean", "Worst, of clean"
    reading = (
        "Clean is the accuracy at the mildest level read. The mean and the worst over the other "
        "levels are shares of it."
    )
    return Table("Accuracy relative to clean", header, rows, reading, folded=True)


def _at_level(value: float, level: object) -> Cell:
    cell = percent_cell(value, 1)
    return Cell(cell.text, value, f"at {as_text(level)}" if known(value) else "")


def _break_cell(sides: list[Row]) -> Cell:
    if not sides:
        return Cell("not defined", aside="levels are not numbers")
    if sides[0]["verdict"] == "never meets":
        return Cell("at every level", tone="bad")
    broken = [side for side in sides if side["verdict"] == "breaks"]
    if not broken:
        doubts = [
            f"{side['side']} {number(bound)}"
            for side in sides
            if known(bound := side["low" if side["side"] == "above" else "high"])
        ]
        aside = f"but not sure {' or '.join(doubts)}" if doubts else "at the levels read"
        tone: Tone = "plain" if doubts else "good"
        return Cell("never", aside=aside, tone=tone)
    text = " or ".join(f"{side['side']} {number(side['level'])}" for side in broken)
    bounds = "; ".join(f"{number(side['low'])} to {number(side['high'])}" for side in broken)
    return Cell(text, text, bounds.replace(ABSENT, "?"))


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

"""How each defect wears accuracy down, and where it breaks each engine."""

import pandas as pd

from evalkit.analyses.degradation.charts import sweep_charts
from evalkit.analyses.degradation.sweeps import Sweep, sweeps
from evalkit.analyses.degradation.views import breaking_points, degradation, robustness
from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table, Tone
from evalkit.report.cells import ABSENT, engine_cell, known, number, percent_cell
from evalkit.report.figures import Row, rate_cell, records
from evalkit.results.run import Run
from evalkit.results.totals import ranking
from evalkit.support.wording import as_text, listing, plural, points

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
_WORSE = {
    True: {"falls": "falls under", "under": "under"},
    False: {"falls": "rises over", "under": "over"},
}
"""By whether higher is better."""
_CLAUSES = {
    "breaks": "{falls} {} with {}",
    "misses": "is {under} {} with {}, and perhaps at milder levels too",
    "never breaks": "keeps {} at every level tried of {}",
    "never meets": "is {under} {} at every level of {}",
    "undecided": "may or may not keep {} with {}: that is undecided",
}


def section(results: Run) -> Section | None:
    if not (named := _named(results)):
        return None
    blocks: list[Block] = [
        *sweep_charts(results, named),
        _break_table(results, named, _target(results)),
        _robustness_table(results, named),
        _level_table(results, named),
    ]
    return Section("Defects", blocks, list(map(Paragraph, answers(results))), question="limits")


def answers(results: Run) -> list[str]:
    """Where the best engines break, in a sentence or two for each."""
    single = [(name, sweep) for name, sweep in _named(results) if not sweep.averaged_over]
    best = ranking(results)[:_MOST_ENGINES]
    return [said for label in best if (said := _answer(results, label, single, _target(results)))]


def _named(results: Run) -> list[tuple[str, Sweep]]:
    alone = {s.parameter for s in sweeps(results) if not s.averaged_over}
    # A parameter's own sweep says more than a grid's average over it.
    found = [s for s in sweeps(results) if not s.averaged_over or s.parameter not in alone]
    return list(zip(_names(found), found, strict=True))


def _target(results: Run) -> str:
    if loss := results.study.loss:
        way = "less" if results.rate.higher_is_better else "plus"
        return f"its clean {results.rate.title} {way} {points(loss)}"
    return results.rate.said(results.target, None)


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
    said: dict[str, list[str]] = {kind: [] for kind in _CLAUSES}
    for name, sweep in named:
        sides, dataset = _of(table, sweep), name.removeprefix(sweep.parameter)
        plain = _PLAIN_WORDS.get(sweep.parameter)
        defect = f"{plain} ({sweep.parameter})" if plain else sweep.parameter
        unit = f" {sweep.unit}" if sweep.unit in _SPOKEN_UNITS else ""
        for kind, limits in _claims(sides, unit).items():
            said[kind].append(f"{defect} {' or '.join(filter(None, limits))}".strip() + dataset)
    words = _WORSE[results.rate.higher_is_better]
    if len(said["never meets"]) == sum(map(len, said.values())) > 1:
        return f"{label} is {words['under']} {target} at every level of every defect."
    clauses = [
        _CLAUSES[kind].format(target, _some(names), **words)
        for kind, names in said.items()
        if names
    ]
    return f"{label} {'. It '.join(clauses)}." if clauses else ""


def _claims(sides: list[Row], unit: str) -> dict[str, list[str]]:
    """What a sweep shows: for each of the `_CLAUSES` that applies, the levels to name in it."""
    if verdict := _throughout(sides):
        return {verdict: []}
    claims: dict[str, list[str]] = {}
    for side in sides:
        way = side["side"]
        near, far = (side["low"], side["high"])[:: 1 if way == "above" else -1]
        if side["verdict"] == "breaks":
            limit = f"{way} {number(side['level'], 2)}{unit} ({_bounds(side, 2)})"
            claims.setdefault("breaks", []).append(limit)
        elif side["verdict"] == "undecided":
            kind, level = ("misses", far) if known(far) else ("undecided", near)
            limit = f"{way} {number(level, 2)}{unit}" if known(level) else ""
            claims.setdefault(kind, []).append(limit)
    return claims


def _throughout(sides: list[Row]) -> str:
    """The verdict that holds at every level, if one does."""
    verdicts = {side["verdict"] for side in sides}
    return str(verdicts.pop()) if verdicts in ({"never breaks"}, {"never meets"}) else ""


def _bounds(side: Row, digits: int = 3) -> str:
    return f"{number(side['low'], digits)} to {number(side['high'], digits)}".replace(ABSENT, "?")


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_DEFECTS
    return listing([*names[:_MOST_DEFECTS], *[plural(more, "more defect")] * (more > 0)])


def _break_table(results: Run, named: list[tuple[str, Sweep]], target: str) -> Table:
    found = breaking_points(results)
    rows = [
        [
            Cell(name, aside=sweep.unit),
            *(
                _break_cell(sweep, [side for side in sides if side["engine"] == label])
                for label in results.labels
            ),
        ]
        for name, sweep in named
        for sides in [_of(found, sweep)]
    ]
    reading = (
        f"Where each engine {_WORSE[results.rate.higher_is_better]['falls']} {target}, "
        "interpolated between levels, with 95% intervals. A ? is a bound that these levels and "
        "samples do not fix. “Undecided” means that the intervals do not show both a level that "
        "meets the target and one that misses it."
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
        "levels are shares of it. The next table has the intervals."
    )
    return Table("Accuracy relative to clean", header, rows, reading, folded=True)


def _at_level(value: float, level: object) -> Cell:
    cell = percent_cell(value, 1)
    return Cell(cell.text, value, f"at {as_text(level)}" if known(value) else "")


def _break_cell(sweep: Sweep, sides: list[Row]) -> Cell:
    if sweep.numeric_levels is None:
        return Cell("not defined", aside="levels are not numbers")
    if not sides:
        return Cell("not defined", aside="too little is read to lose", tone="warning")
    if verdict := _throughout(sides):
        holds = Cell("never", aside="at the levels read", tone="good")
        return holds if verdict == "never breaks" else Cell("at every level", tone="bad")
    sides = [side for side in sides if side["verdict"] != "never breaks"]
    text = "; ".join(dict.fromkeys(map(_break_text, sides)))
    bounded = any(known(side[end]) for side in sides for end in ("low", "high"))
    tone: Tone = "warning" if any(side["verdict"] == "undecided" for side in sides) else "plain"
    return Cell(text, text, "; ".join(map(_bounds, sides)) if bounded else "", tone)


def _break_text(side: Row) -> str:
    limit = f"{side['side']} {number(side['level'])}"
    if side["verdict"] == "breaks":
        return limit
    return f"undecided, perhaps {limit}" if known(side["level"]) else "undecided"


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
    return Table(f"{results.rate.heading} at each level", header, rows, folded=True)

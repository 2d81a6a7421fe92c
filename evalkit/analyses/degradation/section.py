"""How each defect wears accuracy down, and where it breaks each engine."""

from evalkit.analyses.degradation import naming, words
from evalkit.analyses.degradation.charts import picture, sweep_chart
from evalkit.analyses.degradation.harm import harms
from evalkit.analyses.degradation.sweeps import Sweep
from evalkit.analyses.degradation.views import degradation, robustness, rows_of
from evalkit.records import Estimate
from evalkit.report.blocks import Block, Cell, Examples, Fold, Paragraph, Section, Table
from evalkit.report.cells import engine_cell, known, percent_cell
from evalkit.report.rows import Row, rate_cell, records
from evalkit.results.run import Run
from evalkit.results.totals import ranking
from evalkit.support.wording import capitalised, plural

_OPEN_CHARTS = 4


def section(run: Run) -> Section | None:
    if not (found := words.shown(run)):
        return None
    single = [sweep for sweep in found if not sweep.averaged_over]
    engine, harm = next(
        ((label, own) for label in ranking(run) if (own := harms(single or found, label))),
        ("", []),
    )
    places = {each.sweep.key: place for place, each in enumerate(harm)}
    found.sort(key=lambda sweep: places.get(sweep.key, len(places)))
    first, *charts = (sweep_chart(run, words.name_of(run, s), s) for s in found)
    charts, more = charts[: _OPEN_CHARTS - 1], charts[_OPEN_CHARTS - 1 :]
    blocks: list[Block] = [
        *charts,
        *([Fold(f"Charts of {plural(len(more), 'more defect')}", more)] if more else []),
        _break_table(run, found),
        _level_table(run, found),
        _robustness_table(run, found),
        naming.names_table(run.parameters),
    ]
    said = ["No engine reads enough at the mildest levels for a defect's harm to be measured."]
    if harm:
        said = [
            words.headline(run, engine, harm, len(single or found)),
            words.figures(run, engine, harm),
        ]
    return Section(
        "One defect at a time",
        blocks,
        [Paragraph(text) for text in said if text],
        question="limits",
        leads=bool(single),
        gist=said[0],
        chart=first,
    )


def _break_table(run: Run, found: list[Sweep]) -> Table:
    rows = []
    for sweep in found:
        ends = [
            {row["side"]: row for row in words.sides_of(run, sweep, label)} for label in run.labels
        ]
        rows += [
            [
                naming.defect_cell(sweep.parameter, side, words.qualifier(run, sweep)),
                *(_break_cell(run, sweep, own, side) for own in ends),
            ]
            for side in sorted({side for own in ends for side in own}) or ["above"]
        ]
    falls = words.WORSE[run.rate.higher_is_better]["falls"]
    reading = (
        f"The level at which each engine {falls} {words.target(run)}, and how text looks "
        f"there. It is estimated between the levels tried. {naming.ON_LIMITS}"
    )
    if any(s.parameter not in run.samples[s.samples[-1][0]].defects for s in found):
        reading += " Files that came with their defects are shown at the first level that fails."
    return Table("Breaking points", ["Defect", *run.labels], rows, reading)


def _break_cell(run: Run, sweep: Sweep, sides: dict[str, Row], side: str) -> Cell:
    if sweep.numeric_levels is None:
        return Cell("not defined", aside="levels are not numbers")
    if not sides:
        return Cell("not defined", aside="too little is read to lose", tone="warning")
    if not (row := sides.get(side)):
        # Its search began at this end of the levels, so there is nothing beyond.
        return Cell("not tried", float("nan"), "no level is beyond")
    pictures = []
    if known(row["level"]):
        place = sweep.levels.index(row["first_bad"])
        pictures = picture(run, sweep, place, row["engine"], row["level"])
    level = Estimate(row["level"], row["low"], row["high"])
    return naming.break_cell(sweep.parameter, side, row["verdict"], level, pictures)


def _name_cell(run: Run, sweep: Sweep) -> Cell:
    return Cell(naming.with_unit(sweep.parameter) + words.qualifier(run, sweep))


def _level_table(run: Run, found: list[Sweep]) -> Table:
    rows = []
    for sweep in found:
        figures = records(rows_of(degradation(run), sweep))
        rows += [
            [
                _name_cell(run, sweep),
                naming.level_cell(sweep.parameter, level, Examples(samples=sweep.samples[place])),
                *(rate_cell(row, "accuracy") for row in figures[place :: len(sweep.levels)]),
            ]
            for place, level in enumerate(sweep.levels)
        ]
    header, title = ("Defect", "Level", *run.labels), f"{run.rate.heading} at each level"
    return Table(title, header, rows, "With 95% intervals.", folded=True)


def _robustness_table(run: Run, found: list[Sweep]) -> Table:
    rows = [
        [
            _name_cell(run, sweep),
            engine_cell(row["engine"]),
            percent_cell(row["relative_worst"], 1),
            naming.level_cell(sweep.parameter, row["worst_level"]),
            percent_cell(row["relative_mean"], 1),
            percent_cell(row["clean"], 1),
            naming.level_cell(sweep.parameter, row["clean_level"]),
        ]
        for sweep in found
        for row in records(rows_of(robustness(run), sweep))
    ]
    header = "Defect", "Engine", "Kept at worst", "Worst level", "Kept on average"
    mildest = f"{capitalised(run.rate.accuracy_title)} at mildest", "Mildest level"
    reading = "What is kept at the other levels, as a share of the accuracy at the mildest one."
    return Table("How much accuracy is kept", [*header, *mildest], rows, reading, folded=True)

"""Which engine reads best, and whether its lead is real."""

from collections.abc import Sequence

from evalkit.analyses.comparison.choice import choice, gist
from evalkit.measures.base import StructureMeasure
from evalkit.measures.criterion import Criterion
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, estimate_cell, known
from evalkit.report.ranges import Range, ranges_chart
from evalkit.results.run import Run
from evalkit.results.runaway import runaways
from evalkit.results.totals import (
    distribution,
    on_intervals,
    ranking,
    shown_rates,
    spelt_out,
    totals,
)
from evalkit.support.wording import capitalised

_FEWEST_FOR_DISTRIBUTION = 10
_ON_TEXT = (
    " An error is a character that is wrong, missing or added. Word accuracy ignores case and "
    "added words; the word error rate counts both."
)
_ON_OTHERS = (
    "Normalised CER cannot pass 100%. Bag-of-words error and order-free accuracy forgive text "
    "that is out of order. A field is a whole {}: any difference makes it wrong."
)


def section(run: Run) -> Section | None:
    # That a run is unfinished qualifies every figure.
    doubts = [*on_intervals(run), *([] if run.finished else run.remarks)]
    remarks = [Paragraph(remark) for remark in run.remarks if remark not in doubts]
    if not run.compared:
        return Section("The data", remarks, question="methods", leads=False, doubts=doubts)
    order = ranking(run)
    blocks: list[Block] = [_table(run, order), *remarks]
    if run.has_text:
        blocks.append(_other_rates(run, order))
        if len(run.compared) >= _FEWEST_FOR_DISTRIBUTION:
            blocks.append(_distribution(run))
    # Where one of these gives the answer, a second piece of advice might contradict it.
    superseded = bool(run.notes.census or run.notes.tuning or run.notes.changes)
    decided = superseded or run.study.requirements or run.study.costs
    headline, figures = choice(run, advise=not decided)
    title, chart = "Leaderboard", _chart(run, order)
    if run.notes.census:
        # On the first screen, its unweighted figures would stand beside the collection's.
        title, chart = f"Leaderboard of the {run.noun}s drawn", None
    else:
        doubts = [*(runaway.text for runaway in runaways(run)), *doubts]
    return Section(
        title,
        blocks,
        [Paragraph(headline), Paragraph(figures)],
        leads=not run.notes.census,
        gist="" if superseded else gist(run),
        doubts=doubts,
        chart=chart,
    )


def _heading(rate: Criterion) -> str:
    name = spelt_out(rate)
    return capitalised(name if name == rate.title else f"{name} ({rate.title})")


def _table(run: Run, order: Sequence[str]) -> Table:
    rates, found = shown_rates(run), [totals(run)[label] for label in order]
    columns = {
        "Engine": [Cell(label, engine=label, examples=Examples(label)) for label in order],
        **{_heading(r): [estimate_cell(total.rates[r.name]) for total in found] for r in rates},
    }
    if run.has_text:
        for heading, name in ("Errors", "character_errors"), ("Characters", "characters"):
            columns[heading] = [count_cell(int(total.counts[name])) for total in found]
    nouns = f"{capitalised(run.noun)}s"
    columns[nouns] = [count_cell(total.samples) for total in found]
    mishaps = {
        f"{nouns} failed": [total.failed for total in found],
        f"{nouns} left empty": list(map(run.empty_outputs, order)),
    }
    for heading, counts in mishaps.items():
        if any(counts):
            columns[heading] = [count_cell(n, "bad" if n else "plain") for n in counts]
    reading = "The best first, with 95% intervals." + (_ON_TEXT if run.has_text else "")
    return Table("Accuracy", list(columns), list(zip(*columns.values(), strict=True)), reading)


def _other_rates(run: Run, order: Sequence[str]) -> Table:
    plain = (m for m in run.measures_in_use if not isinstance(m, StructureMeasure))
    rates = [run.rates[name] for measure in plain for name in measure.rates]
    rates = [rate for rate in rates if rate not in shown_rates(run)]
    rates = [r for r in rates if any(known(t.rates[r.name].value) for t in totals(run).values())]
    rows = [
        [engine_cell(label), *(estimate_cell(totals(run)[label].rates[r.name]) for r in rates)]
        for label in order
    ]
    header = "Engine", *map(_heading, rates)
    return Table("Other measures", header, rows, _ON_OTHERS.format(run.noun), folded=True)


def _chart(run: Run, order: Sequence[str]) -> Chart | None:
    rising = run.rate.higher_is_better
    return ranges_chart(
        f"How well {order[0] if len(order) == 1 else 'each engine'} reads",
        _heading(run.rate),
        [Range(label, totals(run)[label].rates[run.rate.name], label) for label in order],
        run.labels,
        f"Further {'right' if rising else 'left'} is better.",
        reaching=float(rising),
    )


def _distribution(run: Run) -> Chart:
    figure, axes = charts.new_chart(
        f"Character accuracy of a {run.noun}", f"Text on {run.noun}s at least that good"
    )
    for label in run.labels:
        rows = distribution(run, label)
        points = ([row[key] for row in rows] for key in ("accuracy", "share"))
        axes.plot(*points, markevery=10, **charts.engine_style(run.labels, label))
    axes.set(xlim=(0.5, 1.01), ylim=(0, 1.02))
    charts.percent_ticks(axes.xaxis)
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = f"Higher is better. A line that drops early means that some {run.noun}s read badly."
    return Chart(f"How evenly the {run.noun}s are read", figure, reading)

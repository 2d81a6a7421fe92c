"""The whole collection, estimated from the sample, and each of its strata."""

import pandas as pd

from evalkit.analyses.census.text import SAMPLE_ONLY, answer, worst_stratum
from evalkit.analyses.census.views import collection, strata, transcribed_design
from evalkit.measures.criterion import Criterion
from evalkit.report import charts
from evalkit.report.bars import MOST_ROWS, named_rows
from evalkit.report.blocks import Block, Cell, Chart, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, estimate_cell, percent_cell
from evalkit.report.rows import estimate_of, records
from evalkit.results.run import Run
from evalkit.results.totals import shown_rates
from evalkit.support.wording import capitalised

_OPEN_ROWS = 40


def section(results: Run) -> Section | None:
    if not (drawn := transcribed_design(results)):
        return None
    engines, parts, rate = collection(results), strata(results), results.rate
    rates = {each.name: capitalised(each.title) for each in shown_rates(results)}
    rows = [
        [engine_cell(row["engine"]), *(estimate_cell(estimate_of(row, name)) for name in rates)]
        for row in records(engines)
    ]
    reading = (
        f"With 95% intervals. In this {drawn.method} sample, each page counts for as many pages of "
        "the collection as it stands for."
    )
    if rates.keys() >= {"cer", "wer"}:
        reading += " CER and WER are the errors for each character, and each word, of the truth."
    blocks: list[Block] = [Table("Estimates", ["Engine", *rates.values()], rows, reading)]
    blocks.append(Paragraph(SAMPLE_ONLY))
    said = answer(results)
    plotted = engines.assign(stratum="Whole collection" if drawn.whole else "Parts with truth")
    if len(drawn.strata) > 1 and parts[rate.name].notna().any():
        blocks.append(_table(parts, drawn.pages, rate))
        said.append(worst_stratum(results))
        plotted = pd.concat([plotted, parts])
    plotted = plotted[plotted[rate.name].notna()]
    return Section(
        "The whole collection",
        blocks,
        [Paragraph(sentence) for sentence in said if sentence],
        doubts=drawn.remarks(),
        chart=None if plotted.empty else _chart(plotted, results),
    )


def _table(parts: pd.DataFrame, pages: dict[str, str], rate: Criterion) -> Table:
    rows = []
    for row in records(parts):
        own = [page for page, stratum in pages.items() if stratum == row["stratum"]]
        link = Examples(row["engine"], own) if own else None
        rows.append(
            [
                Cell(row["stratum"], examples=link),
                engine_cell(row["engine"]),
                estimate_cell(estimate_of(row, rate.name)),
                percent_cell(row["share_of_errors"], 0),
                *(count_cell(row[name]) for name in ("size", "drawn", "transcribed")),
            ]
        )
    heading = capitalised(rate.title)
    header = "Part", "Engine", heading, "Share of its errors", "Pages", "Drawn", "Transcribed"
    reading = (
        "The worst estimate first. Each part, or stratum, was sampled by itself: of its pages, "
        "some were drawn to be transcribed."
    )
    return Table("Each part of the collection", header, rows, reading, len(rows) > _OPEN_ROWS)


def _chart(parts: pd.DataFrame, run: Run) -> Chart:
    labels, rate = run.labels, run.rate
    names = list(dict.fromkeys(parts["stratum"]))[:MOST_ROWS]
    parts = parts[parts["stratum"].isin(names)]
    figure, axes = named_rows(capitalised(rate.title), names, 0.16 + 0.05 * len(labels))
    for number, label in enumerate(labels):
        rows = parts[parts["engine"] == label]
        places = rows["stratum"].map(names.index) + 0.7 * ((number + 0.5) / len(labels) - 0.5)
        style = charts.engine_dots(labels, label)
        axes.plot(rows[rate.name], places, clip_on=False, **style)
        low, high = (rows[f"{rate.name}_{end}"] for end in ("low", "high"))
        axes.hlines(places, low, high, color=style["color"], alpha=0.5)
    # One vast interval must not squeeze the estimates into a corner.
    (left, right), values = axes.get_xlim(), parts[rate.name]
    if rate.higher_is_better:
        axes.set_xlim(max(left, 1 - 1e-3 - 3 * (1 - values.min())), 1)
    else:
        axes.set_xlim(0, min(right, 1e-3 + 3 * values.max()))
    axes.locator_params(axis="x", nbins=5)
    charts.percent_ticks(axes.xaxis)
    charts.legend(axes)
    reading = "Lines are 95% intervals."
    if len(names) > 1:
        reading += " Of the parts, the worst come first."
    return Chart(f"{capitalised(rate.title)} over the collection", figure, reading)

"""The whole collection, estimated from the sample, and each of its strata."""

from collections.abc import Sequence

import pandas as pd

from evalkit.analyses.census.text import SAMPLE_ONLY, answer, worst_stratum
from evalkit.analyses.census.views import collection, design, strata
from evalkit.measures import DEFAULT_RATE
from evalkit.measures.criterion import Criterion
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, estimate_cell, percent_cell
from evalkit.report.figures import estimate_of, records
from evalkit.results.run import Run
from evalkit.results.totals import shown_rates
from evalkit.support.wording import capitalised

_MOST_DRAWN = 15


def section(results: Run) -> Section | None:
    if not (drawn := design(results)) or not drawn.pages:
        return None
    engines, parts = collection(results), strata(results)
    rates = {rate.name: capitalised(rate.title) for rate in shown_rates(results)}
    rows = [
        [engine_cell(row["engine"]), *(estimate_cell(estimate_of(row, name)) for name in rates)]
        for row in records(engines)
    ]
    reading = "Each page counts for as many pages of the collection as it stands for."
    blocks: list[Block] = [Table("Estimated accuracy", ["Engine", *rates.values()], rows, reading)]
    answers = [Paragraph(f"{answer(results)} {SAMPLE_ONLY}")]
    if len(drawn.strata) > 1 and parts[results.rate.name].notna().any():
        plotted = results.rates["cer"] if results.rate.name == DEFAULT_RATE else results.rate
        blocks += [_chart(parts, results.labels, plotted), _table(parts, drawn.pages, results.rate)]
        answers.append(Paragraph(worst_stratum(results)))
    answers += [Paragraph(remark, "warning") for remark in drawn.remarks()]
    return Section("The collection", blocks, [said for said in answers if said.text])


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
    header = "Stratum", "Engine", heading, "Share of errors", "Pages", "Drawn", "Transcribed"
    return Table("Strata", header, rows, "The worst estimate first.", folded=len(rows) > 40)


def _chart(parts: pd.DataFrame, labels: Sequence[str], rate: Criterion) -> Chart:
    parts = parts[parts[rate.name].notna()]
    names = list(dict.fromkeys(parts["stratum"]))[:_MOST_DRAWN]
    height = 1 + len(names) * (0.2 + 0.07 * len(labels))
    figure, axes = charts.new_chart(capitalised(rate.title), "", (4.4, height))
    for number, label in enumerate(labels):
        rows = parts[(parts["engine"] == label) & parts["stratum"].isin(names)]
        places = rows["stratum"].map(names.index) + 0.7 * ((number + 0.5) / len(labels) - 0.5)
        style = charts.engine_style(labels, label)
        style["linestyle"] = "none"
        axes.plot(rows[rate.name], places, **style)
        low, high = (rows[f"{rate.name}_{end}"] for end in ("low", "high"))
        axes.hlines(places, low, high, color=style["color"], alpha=0.5)
    axes.set_yticks(range(len(names)), [n if len(n) < 30 else f"…{n[-28:]}" for n in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    if not rate.higher_is_better:
        axes.set_xlim(0, min(axes.get_xlim()[1], 1e-3 + 3 * parts[rate.name].max()))
    charts.percent_ticks(axes.xaxis)
    charts.legend(axes)
    return Chart(
        f"{capitalised(rate.title)} in each stratum",
        figure,
        "The worst estimate first, with 95% intervals.",
    )

"""The whole collection, estimated from the sample, and each of its strata."""

from collections.abc import Sequence

import pandas as pd

from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, estimate_cell, percent_cell
from evalkit.report.decisions import SAMPLE_ONLY, answer, rate, worst_stratum
from evalkit.report.figures import records
from evalkit.results.census import collection, design, strata
from evalkit.results.run import Run

_MOST_DRAWN = 15


def section(results: Run) -> Section | None:
    if not (drawn := design(results)) or not drawn.pages:
        return None
    engines, parts = collection(results), strata(results)
    rates = {"character_accuracy": "Character accuracy", "word_accuracy": "Word accuracy"}
    rates |= {"cer": "CER", "wer": "WER"}
    rows = [
        [engine_cell(row["engine"]), *(estimate_cell(rate(row, name)) for name in rates)]
        for row in records(engines)
    ]
    reading = "Each page counts for as many pages of the collection as it stands for."
    blocks: list[Block] = [Table("Estimated accuracy", ["Engine", *rates.values()], rows, reading)]
    findings = [Paragraph(f"{answer(results)} {SAMPLE_ONLY}")]
    if len(drawn.strata) > 1 and parts["cer"].notna().any():
        blocks += [_chart(parts, results.labels), _table(parts, drawn.pages)]
        findings.append(Paragraph(worst_stratum(results)))
    findings += [Paragraph(remark, "warning") for remark in drawn.remarks()]
    return Section("The collection", blocks, [finding for finding in findings if finding.text])


def _table(parts: pd.DataFrame, pages: dict[str, str]) -> Table:
    rows = []
    for row in records(parts):
        own = [page for page, stratum in pages.items() if stratum == row["stratum"]]
        link = Examples(row["engine"], own) if own else None
        rows.append(
            [
                Cell(row["stratum"], examples=link),
                engine_cell(row["engine"]),
                estimate_cell(rate(row, "character_accuracy")),
                percent_cell(row["share_of_errors"], 0),
                *(count_cell(row[name]) for name in ("size", "drawn", "transcribed")),
            ]
        )
    header = "Stratum", "Engine", "Accuracy", "Share of errors", "Pages", "Drawn", "Transcribed"
    return Table("Strata", header, rows, "The worst estimate first.", folded=len(rows) > 40)


def _chart(parts: pd.DataFrame, labels: Sequence[str]) -> Chart:
    parts = parts[parts["cer"].notna()]
    names = list(dict.fromkeys(parts["stratum"]))[:_MOST_DRAWN]
    height = 1 + len(names) * (0.2 + 0.07 * len(labels))
    figure, axes = charts.new_chart("Character error rate", "", (4.4, height))
    for number, label in enumerate(labels):
        rows = parts[(parts["engine"] == label) & parts["stratum"].isin(names)]
        places = rows["stratum"].map(names.index) + 0.7 * ((number + 0.5) / len(labels) - 0.5)
        style = charts.engine_style(labels, label)
        style["linestyle"] = "none"
        axes.plot(rows["cer"], places, **style)
        axes.hlines(places, rows["cer_low"], rows["cer_high"], color=style["color"], alpha=0.5)
    axes.set_yticks(range(len(names)), [n if len(n) < 30 else f"…{n[-28:]}" for n in names])
    axes.set(
        ylim=(len(names) - 0.5, -0.5),
        xlim=(0, min(axes.get_xlim()[1], 1e-3 + 3 * parts["cer"].max())),
    )
    charts.percent_ticks(axes.xaxis)
    charts.legend(axes)
    return Chart("Error in each stratum", figure, "The worst estimate first, with 95% intervals.")

"""COCO mAP, in the report."""

from evalkit.analyses.layout.views import layout_map
from evalkit.records import Estimate
from evalkit.report.blocks import Cell, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, percent, percent_cell
from evalkit.report.rows import Row, rate_cell, records, with_interval
from evalkit.results.run import Run
from evalkit.support.wording import plural


def section(run: Run) -> Section | None:
    if not (engines := records(layout_map(run))):
        return None
    engines.sort(key=lambda row: -row["map"])
    overall = Table(
        "Mean average precision (COCO mAP)",
        ["Engine", "Mean average precision", "At 50% overlap", "At 75% overlap", "Pages"],
        [
            [
                engine_cell(row["engine"]),
                rate_cell(row, "map"),
                percent_cell(row["ap50"]),
                percent_cell(row["ap75"]),
                count_cell(row["pages"]),
            ]
            for row in engines
        ],
        "100% means that every true region is found, and that the engine is surer of those than of "
        "any wrong one. It is averaged over the kinds of region, and over how much of a box must "
        "overlap the true one, from 50% to 95%.",
    )
    kinds = sorted({kind for row in engines for kind in row["by_kind"]})
    by_kind = Table(
        "Average precision of each kind",
        ["Kind", *(row["engine"] for row in engines)],
        [[Cell(k), *(percent_cell(row["by_kind"].get(k)) for row in engines)] for k in kinds],
        "Each kind weighs the same in the mean, however rare it is.",
    )
    return Section("Region detection", [overall, by_kind], _answer(engines), leads=False)


def _answer(engines: list[Row]) -> list[Paragraph]:
    best = engines[0]
    name, by_kind = best["engine"], best["by_kind"]
    figure = with_interval(Estimate(best["map"], best["low"], best["high"]))
    figures = f"{name} has a mean average precision of {figure} on {plural(best['pages'], 'page')}"
    figures += ", the highest here." if len(engines) > 1 else "."
    weakest = min(by_kind, key=by_kind.__getitem__)
    if by_kind[weakest] == 1:
        action = f"{name} found every region."
    elif len(by_kind) == 1:
        action = f"Expect to correct the regions that {name} finds."
    else:
        action = f"With {name}, check regions of the kind “{weakest}” first."
        figures += f" That kind has its lowest, {percent(by_kind[weakest])}."
    return [Paragraph(action), Paragraph(figures)]

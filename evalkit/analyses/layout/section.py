"""COCO mAP, in the report."""

from evalkit.analyses.layout.views import layout_map
from evalkit.report.blocks import Cell, Section, Table
from evalkit.report.cells import count_cell, engine_cell, percent_cell
from evalkit.report.figures import rate_cell, records
from evalkit.results.run import Run


def section(run: Run) -> Section | None:
    if not (engines := records(layout_map(run))):
        return None
    overall = Table(
        "Mean average precision (COCO mAP)",
        ["Engine", "mAP", "At 50% overlap", "At 75% overlap", "Pages"],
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
        "Precision as regions are accepted in order of confidence, averaged over recall, over the "
        "kinds of region, and over required overlaps from 50% to 95%.",
    )
    kinds = sorted({kind for row in engines for kind in row["by_kind"]})
    by_kind = Table(
        "Average precision of each kind",
        ["Kind", *(row["engine"] for row in engines)],
        [[Cell(k), *(percent_cell(row["by_kind"].get(k)) for row in engines)] for k in kinds],
        "Each kind weighs the same in the mean, however rare it is.",
    )
    return Section("Region detection", [overall, by_kind])

"""COCO mAP for each engine that gives its regions a confidence."""

from typing import Any

import pandas as pd

from evalkit.analyses.layout.stats import Detection, Page, average_precision
from evalkit.analyses.layout.tally import REGION_BOXES
from evalkit.results.run import Run, view
from evalkit.stats.intervals import number_sources

_FIGURES = ["map", "low", "high", "ap50", "ap75"]


@view
def layout_map(run: Run) -> pd.DataFrame:
    """COCO's mean average precision of each engine's regions, and that of each kind."""
    batches, rows = list(run.tallied(REGION_BOXES)), []
    for label in run.labels:
        boxes = {sample: both for batch in batches for sample, both in batch[label].items()}
        if not any(output for _, output in boxes.values()):
            continue
        samples = [sample for sample in run.compared if sample in boxes]
        pages = [Page(*(list(map(Detection._make, side)) for side in boxes[s])) for s in samples]
        sources = number_sources(run.samples[sample].source for sample in samples)
        if found := average_precision(pages, sources):
            rows.append((label, len(pages), *found.mean, *found[1:]))
    table = pd.DataFrame(rows, columns=["engine", "pages", *_FIGURES, "by_kind"])
    return table.astype(dict.fromkeys(_FIGURES, float))


def summarise(run: Run) -> dict[str, Any]:
    return {} if (table := layout_map(run)).empty else {"layout_map": table}

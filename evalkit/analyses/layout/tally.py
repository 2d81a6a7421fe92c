"""The boxes of regions, which mAP ranks over all pages at once."""

from collections.abc import Sequence
from typing import Any

from evalkit.measures.layout import placed_regions
from evalkit.records import Shape
from evalkit.results.tallies import Batch, Tally


def _region_boxes(batch: Batch) -> dict[str, dict[str, Any]]:
    """By engine and sample: the true boxes, and the detected ones that have a confidence."""
    found: dict[str, dict[str, Any]] = {label: {} for label in batch.compared}
    for label, reads in batch.compared.items() if batch.has_structure else ():
        for read in reads:
            if read.sample.truth_file and (both := placed_regions(read)):
                scored = [shape for shape in both[1] if shape.confidence is not None]
                found[label][read.sample.id] = _rows(both[0]), _rows(scored)
    return found


def _rows(shapes: Sequence[Shape]) -> list[tuple[Any, ...]]:
    """The fields of `stats.Detection`."""
    rows = []
    for shape in shapes:
        xs, ys = zip(*shape.polygon, strict=True)
        box = [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
        rows.append((box, shape.kind.lower(), shape.confidence, shape.ignored))
    return rows


REGION_BOXES = Tally("region boxes", 1, _region_boxes)
TALLIES = [REGION_BOXES]

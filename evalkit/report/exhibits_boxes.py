"""The outlines of a read's regions and detections, each with what became of it."""

from collections.abc import Container, Sequence
from typing import Any

from evalkit.measures.detection import DetectionMeasure, placed_detections
from evalkit.measures.layout import LayoutMeasure, placed_regions
from evalkit.records import Shape
from evalkit.scoring.detection import detected
from evalkit.scoring.fates import Fates
from evalkit.scoring.outlines import Outline, outline_of
from evalkit.scoring.region_kinds import common_kind
from evalkit.scoring.regions import region_fates
from evalkit.scoring.score import Score

_MOST_BOXES = 3000
_FINEST_PIXELS = 100
"""A page that is narrower than this is measured in inches or shares, which need their decimals."""


def of_read(pair: Score, offered: Container[str]) -> dict[str, Any]:
    """Each is [fate, kind, x, y, x, y, ...], on the truth's page. Two corners are a box.

    An engine that has not `offered` a sort of box in the whole run is not shown to miss them all.
    """
    truth = pair.truth_document
    digits = 4 if truth.page_size and truth.page_size[0] < _FINEST_PIXELS else None
    layers = {}
    for name, measure, placed, judge in (
        ("regions", LayoutMeasure, placed_regions, region_fates),
        ("detections", DetectionMeasure, placed_detections, _detections),
    ):
        if measure.offered in offered and (both := placed(pair)) and any(both):
            fated = judge(*([outline_of(shape) for shape in side] for side in both))
            fated.sort(key=lambda each: each[1] == "matched")  # Faults are the last to be cut.
            layers[name] = [
                [fate, _kind(outline.shape), *(round(n, digits) for n in _corners(outline))]
                for outline, fate in fated[:_MOST_BOXES]
            ]
    frame = {"page": truth.page_size, "on_image": bool(truth.page_size or truth.in_pixels)}
    return {"boxes": layers, **frame} if layers else {}


def _kind(shape: Shape) -> str:
    return shape.kind and common_kind(shape.kind)


def _corners(outline: Outline) -> Sequence[float]:
    return [n for point in outline.corners for n in point] if outline.corners else outline.bounds


def _detections(truth: Sequence[Outline], output: Sequence[Outline]) -> Fates:
    return detected(truth, output, str).fates

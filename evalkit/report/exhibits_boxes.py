"""The outlines of a read's regions and detections, each with what became of it."""

from collections.abc import Container, Sequence
from typing import Any

from evalkit.measures.detection import DetectionMeasure, placed_detections
from evalkit.measures.layout import LayoutMeasure, placed_regions
from evalkit.records import Shape
from evalkit.scoring import detection
from evalkit.scoring.outlines import MOST, Outline, coincide, maximum_matching, outline_of, overlaps
from evalkit.scoring.region_kinds import common_kind
from evalkit.scoring.score import Score

_MOST_BOXES = 3000
_FINEST_PIXELS = 100
"""A page that is narrower than this is measured in inches or shares, which need their decimals."""

Fated = list[tuple[Outline, str]]


def of_read(pair: Score, offered: Container[str]) -> dict[str, Any]:
    """Each is [fate, kind, x, y, x, y, ...], on the truth's page. Two corners are a box.

    An engine that has not `offered` a sort of box in the whole run is not shown to miss them all.
    """
    truth = pair.truth_document
    digits = 4 if truth.page_size and truth.page_size[0] < _FINEST_PIXELS else None
    layers = {}
    for name, measure, placed, judge in (
        ("regions", LayoutMeasure, placed_regions, _regions),
        ("detections", DetectionMeasure, placed_detections, _detections),
    ):
        if measure.offered in offered and (both := placed(pair)) and any(both):
            fated = judge(*([outline_of(shape) for shape in side] for side in both))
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


def _regions(truth: Sequence[Outline], output: Sequence[Outline]) -> Fated:
    return _fates(truth, output, ignored_first=False)


def _detections(truth: Sequence[Outline], output: Sequence[Outline]) -> Fated:
    """At the level of the truth, as `detection.detected` counts them."""
    given = [each.shape.text for each in output if each.shape.text]
    texts = [each.shape.text for each in truth if each.shape.text and not each.shape.ignored]
    true_lines = sum(map(detection._is_phrase, texts)) > detection._PHRASES_AMONG_WORDS * len(texts)
    given_lines = any(map(detection._is_phrase, given))
    shared = overlaps(truth, output)
    if given and true_lines and not given_lines:
        return _fates(truth, detection._as_lines(truth, output, shared))
    if texts and given_lines and not true_lines:
        _, lines, covered = detection._as_words(truth, output, shared, str)
        useful = {line for word, line in shared if word in covered}
        rest = _fates(
            [word for place, word in enumerate(truth) if place not in covered],
            [line for place, line in enumerate(output) if place not in lines],
        )
        found = [(truth[word], "matched") for word in sorted(covered)]
        return found + rest + [(output[line], "false") for line in sorted(lines - useful)]
    return _fates(truth, output)


def _fates(
    truth: Sequence[Outline], output: Sequence[Outline], *, ignored_first: bool = True
) -> Fated:
    """A match has the engine's outline. What lies in an ignored area is neither right nor wrong."""
    shared = overlaps(truth, output)
    ignored = {row for row, each in enumerate(truth) if each.shape.ignored}
    excused = {
        c for (r, c), area in shared.items() if r in ignored and area > MOST * output[c].area
    }
    close = [
        (row, column)
        for (row, column), area in shared.items()
        if row not in ignored and coincide(truth[row], output[column], area)
    ]
    if not ignored_first:  # A true region may lie within an ignored one.
        excused -= {column for _, column in close}
    found = dict(maximum_matching([edge for edge in close if edge[1] not in excused]))
    missed = sorted(set(range(len(truth))) - set(found) - ignored)
    spare = sorted(set(range(len(output))) - set(found.values()) - excused)
    return [
        *((truth[row], "missed") for row in missed),
        *((output[column], "false") for column in spare),
        *((output[column], "matched") for column in found.values()),
    ]

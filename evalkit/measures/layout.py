"""Regions: found, of the right kind, neither split nor merged, and in reading order."""

from collections.abc import Sequence
from itertools import groupby

from evalkit.formats.layout import bounds, rectangle, union
from evalkit.measures.base import StructureMeasure, f1, share
from evalkit.measures.frames import is_one_still_page, on_true_page
from evalkit.records import Document, Shape
from evalkit.scoring.counts import accuracy, error_rate
from evalkit.scoring.outlines import outline_of
from evalkit.scoring.region_kinds import common_kind
from evalkit.scoring.regions import region_counts
from evalkit.scoring.score import Score

RATES = {
    "region_f1": f1("regions_found", "regions", "output_regions", "region F1"),
    "region_precision": share("regions_found", "output_regions"),
    "region_recall": share("regions_found", "regions"),
    "region_kind_f1": f1("regions_of_right_kind", "regions", "output_regions", "F1 with kind"),
    "region_split_rate": error_rate("regions_split", "regions", title="split rate"),
    "region_merge_rate": error_rate("output_regions_merging", "output_regions", title="merge rate"),
    "reading_order_accuracy": accuracy("region_moves", "region_steps"),
}


class LayoutMeasure(StructureMeasure):
    name, subject, offered, rates = "layout", "Layout", "output_regions", RATES
    reading = (
        "A true region is found if it and the engine's share more than half of the area that they "
        "cover. A split is a true region given in pieces, such as a column in paragraphs, and a "
        "merge holds several true ones. Either lowers F1, though no text need be lost. Reading "
        "order is judged among the regions found."
    )

    def count(self, pair: Score) -> dict[str, float] | None:
        return _counts(*both) if (both := placed_regions(pair)) else None

    def parts(self, pair: Score) -> dict[str, dict[str, float]]:
        truth, output = placed_regions(pair) or ((), ())
        kinds = dict.fromkeys(common_kind(s.kind) for s in (*truth, *output) if not s.ignored)
        return {
            kind: _counts(
                [shape for shape in truth if shape.ignored or common_kind(shape.kind) == kind],
                [shape for shape in output if common_kind(shape.kind) == kind],
            )
            for kind in kinds
        }


def placed_regions(pair: Score) -> tuple[Sequence[Shape], Sequence[Shape]] | None:
    """The regions of truth and output in the same units, if they can be compared."""
    truth, given = _regions(pair.truth_document), _regions(pair.output_document)
    is_whole = pair.truth_document.outlined == "regions"
    if not (truth or is_whole) or not is_one_still_page(pair):
        return None
    if not (is_whole or _drawn(pair.truth_document)):  # Only its text was read, not its figures.
        given = [shape for shape in given if common_kind(shape.kind) != "figure"]
    output = on_true_page(pair, [shape for shape in given if not shape.ignored])
    return None if output is None else (truth, output)


def _counts(truth: Sequence[Shape], output: Sequence[Shape]) -> dict[str, float]:
    return region_counts(list(map(outline_of, truth)), list(map(outline_of, output)))


def _drawn(document: Document) -> list[Shape]:
    return [shape for shape in document.shapes if shape.kind and shape.polygon]


def _regions(document: Document) -> list[Shape]:
    if drawn := _drawn(document):
        # Only a region with text has a place in the reading order.
        texts = {region.box: region.text for region in document.regions}
        return [
            s._replace(text=s.text or texts.get(bounds(*zip(*s.polygon, strict=True)), ""))
            for s in drawn
        ]
    boxed = [region for region in document.regions if region.box]
    # Formats that know only lines list each as a region.
    if not any(region.kind or region.cell or "\n" in region.text for region in boxed):
        return []
    shapes = []
    for table, run in groupby(boxed, lambda region: region.cell and region.cell.table):
        blocks = [(region.box, region.text, region.kind or "text") for region in run]
        if table is not None:
            boxes, cells, _ = zip(*blocks, strict=True)
            blocks = [(union(boxes), " ".join(cells), "table")]
        shapes += [Shape(rectangle(*box), text, kind) for box, text, kind in blocks if box]
    return shapes

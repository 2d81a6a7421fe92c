"""Moving the boxes of an answer from a prepared image back to the image that it was made from."""

from dataclasses import replace

from evalkit.formats.layout import bounds
from evalkit.records import FROM_BOTTOM, Box, Document, WayBack

_Point = tuple[float, float]


def moved_back(document: Document, way: WayBack) -> Document:
    """Boxes whose place cannot be known are dropped, so that none is scored in a wrong one."""
    document = replace(
        document,
        alternatives=tuple(moved_back(other, way) for other in document.alternatives),
        originals=tuple(original._replace(way_back=way) for original in document.originals),
    )
    if not way.matrix or not (document.in_pixels or document.page_size):
        return replace(
            document,
            words=tuple(word._replace(box=None) for word in document.words),
            regions=tuple(region._replace(box=None) for region in document.regions),
            shapes=(),
            outlined="",
            page_size=None,
        )
    (a, b, c, d, e, f), (width, height) = way.matrix, way.prepared_size
    across, down = document.page_size or way.prepared_size
    is_upward = FROM_BOTTOM in document.doubts

    def point(x: float, y: float) -> _Point:
        x, y = x * width / (across or width), y * height / (down or height)
        y = height - y if is_upward else y
        x, y = a * x + b * y + c, d * x + e * y + f
        return min(max(x, 0), way.size[0]), min(max(y, 0), way.size[1])

    def box(edges: Box | None) -> Box | None:
        if edges is None:
            return None
        xs, ys = zip(*(point(x, y) for x in edges[::2] for y in edges[1::2]), strict=True)
        return bounds(xs, ys)

    return replace(
        document,
        words=tuple(word._replace(box=box(word.box)) for word in document.words),
        regions=tuple(region._replace(box=box(region.box)) for region in document.regions),
        shapes=tuple(
            shape._replace(polygon=tuple(point(*corner) for corner in shape.polygon))
            for shape in document.shapes
        ),
        doubts=tuple(doubt for doubt in document.doubts if doubt != FROM_BOTTOM),
        page_size=document.page_size and way.size,
        in_pixels=True,
    )

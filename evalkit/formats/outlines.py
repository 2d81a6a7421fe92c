"""What the readers of annotated data sets share."""

import math
from collections.abc import Sequence
from typing import Any

from evalkit.formats.layout import Polygon, bounds, polygon_through
from evalkit.formats.text import encodable
from evalkit.records import Box, Shape


def polygon_of(numbers: Sequence[Any]) -> Polygon:
    """Of `x, y, x, y…`. Two points are opposite corners of an upright box."""
    values = [float(number) for number in numbers]
    if len(values) < 4 or len(values) % 2 or not all(map(math.isfinite, values)):
        raise ValueError(f"{numbers!r:.60} is not an outline")
    return polygon_through(values)


def box_of(shape: Shape) -> Box:
    xs, ys = zip(*shape.polygon, strict=True)
    return bounds(xs, ys) or (0, 0, 0, 0)


def text_of(value: Any) -> str:
    if not isinstance(value, str | None):
        raise TypeError(f"{value!r:.40} is not a text")
    return encodable(value or "").strip()


def in_lines(shapes: Sequence[Shape]) -> list[list[int]]:
    """Their places, line by line from the top and each line from the left."""
    boxes = list(map(box_of, shapes))
    lines: list[list[int]] = []
    for place in sorted(range(len(boxes)), key=lambda n: boxes[n][1]):
        _, top, _, bottom = boxes[place]
        if lines:
            _, line_top, _, line_bottom = boxes[lines[-1][0]]
            # Tops are compared, so that a tall block does not gather all the lines beside it.
            if 2 * (top - line_top) <= min(bottom - top, line_bottom - line_top):
                lines[-1].append(place)
                continue
        lines.append([place])
    return [sorted(line, key=lambda n: boxes[n][0]) for line in lines]

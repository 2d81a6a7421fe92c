"""What the readers of engines' JSON share."""

from collections.abc import Iterator
from typing import Any

from evalkit.formats.layout import Polygon, Size, bounds, polygon_through
from evalkit.records import Box

Json = dict[str, Any]


def listed(source: Any) -> list[Any]:
    """The results of a file that holds one, or a list of them."""
    return source if isinstance(source, list) else [source]


def first_object(source: object) -> dict[str, object]:
    """Of a JSON file that holds one response, or a list of them."""
    first = source[0] if isinstance(source, list) and source else source
    return first if isinstance(first, dict) else {}


def plain_keys(value: Any) -> Any:
    """Client libraries write `page_number` for `pageNumber`, and nulls for what is absent."""
    if isinstance(value, dict):
        items = value.items()
        return {k.replace("_", "").lower(): plain_keys(v) for k, v in items if v is not None}
    return [plain_keys(item) for item in value] if isinstance(value, list) else value


def box_around(points: Any, scale: Size = (1, 1)) -> Box | None:
    """Of corners given as `[x, y, x, y]`, as pairs, or as objects with `x` and `y`."""
    numbers = list(_coordinates(points or []))
    return bounds([x * scale[0] for x in numbers[::2]], [y * scale[1] for y in numbers[1::2]])


def polygon_of(points: Any, scale: Size = (1, 1)) -> Polygon:
    """Two corners are those of an upright box."""
    numbers = [value * scale[n % 2] for n, value in enumerate(_coordinates(points or []))]
    return polygon_through(numbers)


def _coordinates(points: list[Any]) -> Iterator[float]:
    for point in points:
        yield from map(
            float, (point["x"], point["y"]) if isinstance(point, dict) else listed(point)
        )

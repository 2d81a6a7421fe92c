"""How far outlines overlap, and the most of them that can be paired one to one.

A page has few overlaps, and a call into Shapely costs as much as ten of them here. So boxes and
convex polygons are cut in plain Python, and only concave ones by Shapely.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from evalkit.errors import EvalkitError
from evalkit.records import Shape

MIN_IOU = 0.5
"""A match has more intersection over union than this."""
MOST = 0.5
"""An outline lies within another that covers more than this share of it."""
MAX_OVERLAPS = 500_000
_FEW_PAIRS = 1500
"""Up to here, trying every pair of boxes is quicker than setting up arrays."""
_ROWS_AT_ONCE = 256

Points = Sequence[tuple[float, float]]
Edge = tuple[int, int]
Overlaps = dict[Edge, float]


@dataclass(slots=True)
class Outline:
    left: float
    top: float
    right: float
    bottom: float
    area: float
    corners: Points | None
    """None for an upright box. They are in the order that gives a positive area."""
    convex: bool
    shape: Shape

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    @property
    def points(self) -> Points:
        left, top, right, bottom = self.bounds
        return self.corners or ((left, top), (right, top), (right, bottom), (left, bottom))


def upright(left: float, top: float, right: float, bottom: float, shape: Shape) -> Outline:
    (left, right), (top, bottom) = sorted((left, right)), sorted((top, bottom))
    return Outline(left, top, right, bottom, (right - left) * (bottom - top), None, True, shape)


def outline_of(shape: Shape) -> Outline:
    """Corners may run either way round. An outline that crosses itself is taken as its hull."""
    points: Points = shape.polygon
    if len(points) == 4:
        (ax, ay), (bx, by), (cx, cy), (dx, dy) = points
        if ay == by < cy == dy and dx == ax < bx == cx:
            return Outline(ax, ay, cx, cy, (cx - ax) * (cy - ay), None, True, shape)
    elif len(points) < 3:
        return upright(*points[0], *points[-1], shape)
    if (area := _signed_area(points)) < 0:
        points, area = points[::-1], -area
    if not (convex := len(points) <= 4 and _turns_one_way(points)):
        import shapely

        if not (polygon := shapely.Polygon(points)).is_valid:
            polygon = polygon.buffer(0) if len(points) > 4 else polygon
            hull = shapely.MultiPoint(points).convex_hull
            whole = polygon if polygon.is_valid and polygon.geom_type == "Polygon" else hull
            if not whole.area:
                return upright(*points[0], *points[0], shape)
            points = list(shapely.Polygon(whole.exterior).normalize().exterior.coords)[:0:-1]
            area = _signed_area(points)
    xs, ys = zip(*points, strict=True)
    return Outline(min(xs), min(ys), max(xs), max(ys), area, points, convex, shape)


def enclosing(parts: Sequence[Outline], shape: Shape) -> Outline:
    """The box around upright parts, or else their convex hull."""
    if not any(part.corners for part in parts):
        lefts, tops, rights, bottoms = zip(*(part.bounds for part in parts), strict=True)
        return upright(min(lefts), min(tops), max(rights), max(bottoms), shape)
    import shapely

    hull = shapely.MultiPoint([point for part in parts for point in part.points]).convex_hull
    return outline_of(shape._replace(polygon=tuple(map(tuple, shapely.get_coordinates(hull)))))


def overlaps(first: Sequence[Outline], second: Sequence[Outline]) -> Overlaps:
    """The area that each pair shares, by their places, where it is not 0."""
    found: Overlaps = {}
    if not second:
        return found
    few = len(first) * len(second) <= _FEW_PAIRS
    rivals = [list(enumerate(second))] * len(first) if few else _touching(first, second)
    for row, one in enumerate(first):
        top, bottom = one.top, one.bottom
        for column, other in rivals[row]:
            if (
                other.top < bottom
                and top < other.bottom
                and other.left < one.right
                and one.left < other.right
                and (area := shared_area(one, other)) > 0
            ):
                found[row, column] = area
    return found


def shared_area(one: Outline, other: Outline) -> float:
    if not (one.corners or other.corners):
        # Calls of `min` and `max` would take a third of the time of matching.
        width = one.right if one.right < other.right else other.right
        width -= one.left if one.left > other.left else other.left
        height = one.bottom if one.bottom < other.bottom else other.bottom
        height -= one.top if one.top > other.top else other.top
        return width * height if width > 0 and height > 0 else 0
    if not (one.area and other.area):
        return 0
    if other.convex:
        return _clipped_area(one.points, other.points)
    if one.convex:
        return _clipped_area(other.points, one.points)
    import shapely

    return float(shapely.Polygon(one.points).intersection(shapely.Polygon(other.points)).area)


def coincide(one: Outline, other: Outline, shared: float) -> bool:
    return shared > MIN_IOU * (one.area + other.area - shared)


def maximum_matching(edges: list[Edge]) -> list[Edge]:
    """As many of the edges as share no row and no column."""
    if len(edges) < 2 or len(set(dict(edges).values())) == len(edges):
        return edges
    import numpy as np

    rows, columns = np.array(edges).T
    # Where one side has no rivals, any choice will do, and SciPy is slow to import.
    if len(set(columns)) == len(edges):
        return list(dict(edges).items())
    if len(set(rows)) == len(edges):
        return [(row, column) for column, row in {c: r for r, c in edges}.items()]
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    graph = csr_array((np.ones(len(edges)), (rows.astype("int32"), columns.astype("int32"))))
    partners = maximum_bipartite_matching(graph, perm_type="column").tolist()
    return [(row, column) for row, column in enumerate(partners) if column >= 0]


def _touching(
    first: Sequence[Outline], second: Sequence[Outline]
) -> list[list[tuple[int, Outline]]]:
    """For each of the first, those of the second whose upright bounds overlap its own."""
    import numpy as np

    own = np.array([each.bounds for each in first], float)
    x0, y0, x1, y1 = np.array([each.bounds for each in second], float).T.copy()
    found: list[list[tuple[int, Outline]]] = [[] for _ in first]
    total = 0
    for start in range(0, len(own), _ROWS_AT_ONCE):
        left, top, right, bottom = own[start : start + _ROWS_AT_ONCE].T[..., None]
        rows, columns = np.nonzero((y0 < bottom) & (top < y1) & (x0 < right) & (left < x1))
        if (total := total + len(rows)) > MAX_OVERLAPS:
            raise EvalkitError(
                f"more than {MAX_OVERLAPS:,} pairs of true and detected boxes overlap: "
                "remove the duplicates among them"
            )
        for row, column in zip((rows + start).tolist(), columns.tolist(), strict=True):
            found[row].append((column, second[column]))
    return found


def _signed_area(points: Points) -> float:
    total, (px, py) = 0.0, points[-1]
    for x, y in points:
        total += px * y - x * py
        px, py = x, y
    return total / 2


def _turns_one_way(points: Points) -> bool:
    (ax, ay), (bx, by) = points[-2:]
    for x, y in points:
        if (bx - ax) * (y - by) < (by - ay) * (x - bx):
            return False
        ax, ay, bx, by = bx, by, x, y
    return True


def _clipped_area(points: Points, window: Points) -> float:
    """Of a polygon within a convex one, by Sutherland and Hodgman's clipping (1974)."""
    ax, ay = window[-1]
    for bx, by in window:
        dx, dy, kept = bx - ax, by - ay, []
        px, py = points[-1]
        before = dx * (py - ay) - dy * (px - ax)
        for x, y in points:
            side = dx * (y - ay) - dy * (x - ax)
            if side * before < 0:
                share = before / (before - side)
                kept.append((px + share * (x - px), py + share * (y - py)))
            if side >= 0:
                kept.append((x, y))
            px, py, before = x, y, side
        if not kept:
            return 0
        points, ax, ay = kept, bx, by
    return _signed_area(points)

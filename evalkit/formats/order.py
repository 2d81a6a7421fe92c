"""Reading order, from the references and links that PAGE and ALTO give."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cmp_to_key
from itertools import groupby
from math import inf
from typing import NamedTuple

from evalkit.formats.layout import BREAK, Part, joined, union
from evalkit.formats.xml import Element
from evalkit.records import Box, Word

_DIRECTIONS = {
    "left-to-right": (0, 1),
    "right-to-left": (0, -1),
    "top-to-bottom": (1, 1),
    "bottom-to-top": (1, -1),
}
"""The axis of each, and its sign."""


class Line(NamedTuple):
    element: Element
    """The block itself, for text that is in none of its lines."""
    block: Element
    pieces: list[Word]


def ranked(root: Element, key: str, names: Iterable[str]) -> dict[Element, int]:
    """The place of each element's first mention. Names that nothing bears are passed over."""
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(names))}
    found = ((each, each.get(key)) for each in root.iter()) if ranks else ()
    return {element: ranks[name] for element, name in found if name in ranks}


def by_rank(lines: Sequence[Line], ranks: Mapping[Element, int]) -> list[Line]:
    """Each line where it, one of its words or something around it is first mentioned.

    Lines that are not mentioned follow the last of their block that is, or else come last.
    """
    if not ranks:
        return list(lines)
    within: dict[Element, float] = {}
    for element, rank in ranks.items():
        if element.tag in ("String", "Word", "Glyph"):
            for line_element in element.iterancestors("TextLine"):
                within[line_element] = min(rank, within.get(line_element, inf))

    def mentions(element: Element) -> list[float]:
        """From the outermost inwards."""
        found = [inf]
        own = min(ranks.get(element, inf), within.get(element, inf))
        for rank in (own, *(ranks.get(outer, inf) for outer in element.iterancestors())):
            if rank < found[0]:
                found.insert(0, rank)
        return found

    keys = {line.element: mentions(line.element) for line in lines}
    last: dict[Element, list[float]] = {}
    for line in lines:
        if (key := keys[line.element]) != [inf]:
            last[line.block] = max(key, last.get(line.block, key))

    def place(line: Line) -> list[float]:
        key = keys[line.element]
        return [*last.get(line.block, ()), inf] if key == [inf] else key

    return sorted(lines, key=place)


def gathered(
    lines: Iterable[Line], box_of: Callable[[Element], Box | None]
) -> Iterator[tuple[Element, list[Word], Box | None]]:
    """Each run of one block's lines. The parts of an interrupted block have their lines' boxes."""
    runs = [(block, list(run)) for block, run in groupby(lines, lambda line: line.block)]
    parts = Counter(block for block, _ in runs)
    for block, run in runs:
        box = box_of(block) if parts[block] == 1 else union(box_of(line.element) for line in run)
        yield block, joined((line.pieces for line in run), BREAK), box


def chained(items: Sequence[Part], following: Mapping[Part, Part]) -> list[Part]:
    """Each chain of links whole, at the place of its first item. A cycle starts at its earliest."""
    known = set(items)
    links = {a: b for a, b in following.items() if a in known and b in known and a != b}
    followers = set(links.values())
    reached: set[Part] = set()
    for item in known - followers:
        reached.update(_chain(item, links, reached))
    result: dict[Part, None] = {}
    for item in items:
        if item not in followers or item not in reached:
            result.update(dict.fromkeys(_chain(item, links, result)))
    return list(result)


def _chain(start: Part, links: Mapping[Part, Part], seen: Container[Part]) -> list[Part]:
    chain: dict[Part, None] = {}
    item: Part | None = start
    while item is not None and item not in seen and item not in chain:
        chain[item] = None
        item = links.get(item)
    return list(chain)


def along(boxes: Sequence[Box | None], direction: str) -> list[int] | None:
    """The boxes' indices in a direction such as "top-to-bottom". Those abreast keep their order."""
    known = [box for box in boxes if box]
    if direction not in _DIRECTIONS or len(known) < len(boxes):
        return None
    axis, sign = _DIRECTIONS[direction]
    middles = [(box[axis] + box[axis + 2]) / 2 for box in known]
    sizes = [box[axis + 2] - box[axis] for box in known]

    def compare(a: int, b: int) -> int:
        step = sign * (middles[a] - middles[b])
        return 0 if abs(step) <= min(sizes[a], sizes[b]) / 3 else 1 if step > 0 else -1

    return sorted(range(len(known)), key=cmp_to_key(compare))

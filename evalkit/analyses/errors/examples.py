"""Crops of each confusion, from as few images as will show them all."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from evalkit.records import Pixels
from evalkit.report.blocks import Examples, Picture
from evalkit.report.crops import Place, crops
from evalkit.results.differences import counted, marked, more
from evalkit.results.run import Run
from evalkit.support.parallel import in_parallel

_EACH = 3
_MOST_PAGES, _MOST_LINES = 8, 24
"""That are decoded for one report."""
_TALLEST, _WIDEST = 3, 12
"""In heights of a line. A larger box would be shown too small to read."""
_CONTEXT = 10
_FIRST_ENGINE = 10
"""How much more its examples are wanted: the others' tables start closed."""


class Confusion(NamedTuple):
    engine: str
    truth: str
    output: str

    def link(self, samples: Sequence[str]) -> Examples:
        return Examples(self.engine, samples, (self.truth, self.output))


Occurrences = Mapping[Confusion, Sequence[str]]
"""The samples that have each."""


def pictures(run: Run, occurrences: Occurrences) -> dict[Confusion, list[Picture]]:
    chosen = dict(_chosen(run, occurrences))

    def cut(sample: str) -> list[Pixels | None]:
        return crops(run.samples[sample], list(chosen[sample].values()))

    found = defaultdict(list)
    for sample, images in zip(chosen, in_parallel(cut, chosen, None), strict=True):
        for confusion, pixels in zip(chosen[sample], images, strict=True):
            if pixels is not None:
                found[confusion].append(Picture(pixels, f"On {sample}", confusion.link([sample])))
    return found


def in_context(run: Run, confusion: Confusion, sample: str) -> str:
    """The text around its first place in the sample, as it is and as it was read."""
    runs = ["", *(marked(run, confusion.engine, sample) or ()), ""]
    at = next(n for n, r in enumerate(runs) if isinstance(r, list) and counted(r) == confusion[1:])
    before, after = (side if isinstance(side, str) else "" for side in (runs[at - 1], runs[at + 1]))
    before = f"…{before[-_CONTEXT:]}" if len(before) > _CONTEXT else before
    after = f"{after[:_CONTEXT]}…" if len(after) > _CONTEXT else after
    # Each is isolated, so that text from right to left does not draw the other into it.
    truth, output = (
        f"“\u2068{' '.join((before + s + after).split())}\u2069”" for s in runs[at][:2]
    )
    return f"{truth} read as {output}"


def _chosen(run: Run, occurrences: Occurrences) -> Iterator[tuple[str, dict[Confusion, Place]]]:
    """Each time, the sample with most of the confusions that still lack examples."""
    held = defaultdict(list)
    for confusion, samples in occurrences.items():
        for sample in samples:
            if run.samples[sample].image:
                held[sample].append(confusion)
    shown, first = Counter[Confusion](), next(iter(occurrences), None)

    def worth(sample: str) -> float:
        wanted = (each for each in held[sample] if shown[each] < _EACH)
        return sum(
            (_FIRST_ENGINE if first and each.engine == first.engine else 1) / 4 ** shown[each]
            for each in wanted
        )

    room = 1.0
    while held and room > 1e-9 and worth(sample := max(held, key=worth)):
        room -= 1 / (_MOST_PAGES if run.samples[sample].unit == "page" else _MOST_LINES)
        wanted = [each for each in held.pop(sample) if shown[each] < _EACH]
        places: dict[Confusion, Place] = {}
        for engine in dict.fromkeys(each.engine for each in wanted):
            places |= {c: place for c, place in _places(run, engine, sample) if c in wanted}
        if places:
            shown.update(places.keys())
            yield sample, places


def _places(run: Run, engine: str, sample: str) -> Iterator[tuple[Confusion, Place]]:
    """The first of each confusion, which is where its link leads, if it can be pictured."""
    firsts: dict[Confusion, Place] = {}
    start, heights = 0, []
    for each in marked(run, engine, sample, boxes=True) or ():
        end = start + len(each if isinstance(each, str) else each[0])
        if not isinstance(each, str):
            box = more(each).get("box")
            heights += [box[3] - box[1]] if box else []
            firsts.setdefault(Confusion(engine, *counted(each)), Place(start, end, box))
        start = end
    line = median(heights or [0])
    for confusion, place in firsts.items():
        if box := place.box:
            width, height = box[2] - box[0], box[3] - box[1]
            if height <= _TALLEST * line and width <= _WIDEST * max(line, height):
                yield confusion, place._replace(line_height=line)
                continue
        if run.samples[sample].unit != "page":
            yield confusion, place._replace(box=None)

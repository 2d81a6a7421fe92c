"""COCO's mean average precision, by hotcoco, with a jackknife interval."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evalkit.records import Estimate
from evalkit.scoring.region_kinds import common_kind
from evalkit.stats.arrays import Floats, Indices

_MOST_GROUPS, _FEWEST_GROUPS = 20, 5
"""Of pages, each left out in turn."""
_AT_50, _AT_75 = 0, 5
"""Places among COCO's ten thresholds of overlap."""


class Detection(NamedTuple):
    box: list[float]
    """Left, top, width and height."""
    kind: str
    confidence: float | None
    ignored: bool


class Page(NamedTuple):
    truth: list[Detection]
    output: list[Detection]


class Precision(NamedTuple):
    mean: Estimate
    at_50: float
    at_75: float
    by_kind: dict[str, float]


def average_precision(pages: Sequence[Page], sources: Indices) -> Precision | None:
    """None if nothing is to be found. Pages of one source are left out together."""
    pages = _in_one_vocabulary(pages)
    kinds = sorted({each.kind for page in pages for each in page.truth if not each.ignored})
    if not kinds:
        return None
    evaluation = _evaluated(pages, kinds)
    # By threshold and kind, for regions of all sizes and up to 100 of a kind on a page.
    table: Floats = np.asarray(evaluation.eval["precision"])[..., 0, -1].mean(1)
    value, groups = float(table.mean()), sources % _MOST_GROUPS
    mean = Estimate(value)
    if (count := len(set(groups))) >= _FEWEST_GROUPS:
        from scipy.special import stdtrit

        # The matches are made once, and only ranked again without each group.
        rests = {str(g): (np.flatnonzero(groups != g) + 1).tolist() for g in set(groups)}
        figures = evaluation.slice_by(rests)
        left_out = [figures[name]["AP"] for name in rests]
        if min(left_out) >= 0:  # It is -1 where nothing is left to find.
            spread = np.std(left_out) * np.sqrt(count - 1)
            if margin := float(stdtrit(count - 1, 0.975) * spread):
                mean = Estimate(value, max(value - margin, 0), min(value + margin, 1))
    by_kind = dict(zip(kinds, table.mean(0).tolist(), strict=True))
    return Precision(mean, float(table[_AT_50].mean()), float(table[_AT_75].mean()), by_kind)


def _in_one_vocabulary(pages: Sequence[Page]) -> Sequence[Page]:
    """The truth's own categories, unless the engine has another name for one of them."""
    true = {each.kind for page in pages for each in page.truth}
    given = {each.kind for page in pages for each in page.output}
    if not set(map(common_kind, given - true)) & set(map(common_kind, true - given)):
        return pages
    return [
        Page(*([each._replace(kind=common_kind(each.kind)) for each in side] for side in page))
        for page in pages
    ]


def _evaluated(pages: Sequence[Page], kinds: list[str]) -> Any:
    """hotcoco's matches and precisions. Its images are the pages, counted from 1."""
    from hotcoco import COCO, COCOeval

    numbers = {kind: number for number, kind in enumerate(kinds, 1)}

    def dataset(side: Sequence[list[Detection]]) -> Any:
        listed = [(n, d) for n, page in enumerate(side, 1) for d in page if d.kind in numbers]
        annotations = [
            {
                "id": number,
                "image_id": image,
                "category_id": numbers[each.kind],
                "bbox": each.box,
                "area": each.box[2] * each.box[3],
                "iscrowd": int(each.ignored),
                "score": each.confidence or 0.0,
            }
            for number, (image, each) in enumerate(listed, 1)
        ]
        images = [{"id": n, "width": 1, "height": 1} for n in range(1, len(side) + 1)]
        categories = [{"id": number, "name": kind} for kind, number in numbers.items()]
        return COCO({"images": images, "annotations": annotations, "categories": categories})

    truth, output = map(dataset, zip(*pages, strict=True))
    evaluation = COCOeval(truth, output, "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation

"""An output's regions against the true ones: found, split, merged and in order."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence

from evalkit.scoring.fates import Fates, fates_of
from evalkit.scoring.outlines import MOST, Outline, Overlaps, coincide, maximum_matching, overlaps
from evalkit.scoring.region_kinds import common_kind


def region_counts(truth: Sequence[Outline], output: Sequence[Outline]) -> dict[str, float]:
    """Both are in reading order, as far as their regions have text."""
    shared = overlaps(truth, output)
    close, excused = _candidates(truth, output, shared)
    found = sorted(maximum_matching(close))
    alike = [
        (row, column)
        for row, column in close
        if common_kind(truth[row].shape.kind) == common_kind(output[column].shape.kind)
    ]
    # A region may rightly lie within another, so a part that has its own match is no fragment.
    partner, true_partner = dict(found), {column: row for row, column in found}
    pieces, swallowed = Counter[int](), Counter[int]()
    for (row, column), area in shared.items():
        if not truth[row].shape.ignored and column not in excused:
            pieces[row] += (
                area > MOST * output[column].area and true_partner.get(column, row) == row
            )
            swallowed[column] += (
                area > MOST * truth[row].area and partner.get(row, column) == column
            )
    order = [column for row, column in found if truth[row].shape.text and output[column].shape.text]
    return {
        "regions": sum(not each.shape.ignored for each in truth),
        "output_regions": len(output) - len(excused),
        "regions_found": len(found),
        "regions_of_right_kind": len(maximum_matching(alike)),
        "regions_split": sum(count > 1 for count in pieces.values()),
        "output_regions_merging": sum(count > 1 for count in swallowed.values()),
        "region_steps": max(len(order) - 1, 0),
        "region_moves": len(order) - _longest_rise(order),
    }


def region_fates(truth: Sequence[Outline], output: Sequence[Outline]) -> Fates:
    close, excused = _candidates(truth, output, overlaps(truth, output))
    return fates_of(truth, output, maximum_matching(close), excused)


def _candidates(
    truth: Sequence[Outline], output: Sequence[Outline], shared: Overlaps
) -> tuple[list[tuple[int, int]], set[int]]:
    """The pairs that may match, and the output's regions that are left out."""
    close = [(r, c) for (r, c), area in shared.items() if coincide(truth[r], output[c], area)]
    # What lies in an ignored region is left out, unless it is a true region found.
    excused = {
        column
        for (row, column), area in shared.items()
        if truth[row].shape.ignored and area > MOST * output[column].area
    }
    close = [(row, column) for row, column in close if not truth[row].shape.ignored]
    return close, excused - {column for _, column in close}


def _longest_rise(places: Iterable[int]) -> int:
    """The length of the longest increasing subsequence."""
    ends: list[int] = []
    for place in places:
        at = bisect_left(ends, place)
        ends[at : at + 1] = [place]
    return len(ends)

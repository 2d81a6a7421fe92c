"""Finds the leaves in a run of consecutive pages."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from evalkit.quality.bleed_through import Side
from evalkit.quality.leaves import MeasuredPage, NotALeafError, lay_behind
from evalkit.support.parallel import in_parallel

ALONE = "neither neighbour was found to be the other side of the leaf"


class PageWithVerso(NamedTuple):
    page: MeasuredPage
    verso: MeasuredPage | None = None
    side: Side | str = ""
    """The page with its bleed-through, or the reason that there is none to give."""


def page_order(name: str) -> str:
    """A sort key under which page 9 comes before page 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def paired(
    page: MeasuredPage,
    verso: MeasuredPage,
    lay: Callable[[MeasuredPage, MeasuredPage], Side] = lay_behind,
) -> PageWithVerso:
    try:
        return PageWithVerso(page, verso, lay(page, verso))
    except NotALeafError as refusal:
        return PageWithVerso(page, verso, str(refusal))


def pair_leaves(pages: Iterable[MeasuredPage], workers: int | None) -> Iterator[PageWithVerso]:
    """Each page in turn, with the neighbour that is its other side.

    One neighbour of a page is its back and the other faces it. So if it matches both, however
    faintly, the closer match is the back.
    """

    def link(pair: tuple[MeasuredPage | None, MeasuredPage | None]) -> PageWithVerso:
        page, following = pair
        assert page
        return paired(page, following) if following else PageWithVerso(page)

    links = in_parallel(link, pairwise(chain(pages, [None])), workers)
    before, taken = 0.0, False
    for this, following in pairwise(chain(links, [None])):
        assert this
        kinship, after = _kinship(this), _kinship(following)
        if taken:
            # This link starts from a page that has its back, so it can outbid no other.
            taken, kinship = False, min(kinship, 1e-9)
        elif this.verso and kinship > max(before, after) and (kinship >= 1 or before or after):
            taken = True
            yield this
            yield paired(this.verso, this.page)
        else:
            yield PageWithVerso(this.page, None, ALONE)
        before = kinship


def _kinship(link: PageWithVerso | None) -> float:
    return link.side.kinship if link and isinstance(link.side, Side) else 0.0

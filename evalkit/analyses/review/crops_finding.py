"""Where a stretch of text lies on the image, by the boxes of any document of that image."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

from rapidfuzz import fuzz

from evalkit.analyses.review.spots import Spot
from evalkit.records import Box, Document, Region, Word
from evalkit.scoring.alignment import sources
from evalkit.scoring.rules import Rules
from evalkit.support.lazy import lazy

_LEAST_LIKENESS = 70
"""In percent, of a stretch of another text that is taken for the same print."""
_CLEAR_LEAD = 15
"""By which it must be more alike than any other stretch."""
_NEIGHBOURS = 5


class Sighting(NamedTuple):
    """What one document knows of a place."""

    document: Document
    page: int | None
    """Counted from 1. None in a document without page breaks, which may only have lost them."""
    share: float
    """Of that page's text, or else of the whole, which comes before it."""
    boxes: list[Box]
    line_height: float
    exact: bool
    """Whether the boxes hold the place and nothing else."""
    merit: tuple[float, ...]


class Finder:
    """Searches a document's ink: its text under the rules, without white space."""

    def __init__(self, document: Document, rules: Rules) -> None:
        self._document, self._rules = document, rules
        self._ink = self._ink_of(document.text)

    def find(self, spot: Spot, words: range | None = None) -> Sighting | None:
        """`words` are the document's own at the spot, if it is known which they are."""
        if not self._ink:
            return None
        texts = (spot.before, spot.after, *sorted(spot.readings, key=len, reverse=True))
        before, after, *readings = ("".join(text.split()) for text in texts)
        if words is not None and self._words:
            start, end = (bisect_left(self._words, word) for word in (words.start, words.stop))
            for text in readings:
                if (at := self._ink.find(text, start, end)) >= 0 and (text or start == end):
                    return self._sighting(at, at + len(text), likeness=100)
        for text in readings:
            if spans := list(self._verbatim(before, text, after)):
                return self._sighting(*spans[0], likeness=100) if len(spans) == 1 else None
        best = max(filter(None, (self._alike(before, t, after) for t in readings)), default=None)
        return self._sighting(best[1], best[2], likeness=best[0]) if best else None

    def _verbatim(self, before: str, text: str, after: str) -> Iterator[tuple[int, int]]:
        whole, at = before + text + after, -1
        while whole and (at := self._ink.find(whole, at + 1)) >= 0:
            yield at + len(before), at + len(before) + len(text)

    def _alike(self, before: str, text: str, after: str) -> tuple[float, int, int] | None:
        whole = before + text + after
        found = fuzz.partial_ratio_alignment(whole, self._ink, score_cutoff=_LEAST_LIKENESS)
        if not found or found.dest_start == found.dest_end:
            return None
        start, end = found.dest_start, found.dest_end
        rest = f"{self._ink[:start]} {self._ink[end:]}"
        if len(rest) > len(whole) and fuzz.partial_ratio(whole, rest) > found.score - _CLEAR_LEAD:
            return None
        places = [*sources(self._ink[start:end], whole), end - start]
        return found.score, start + places[len(before)], start + places[len(before + text)]

    def _sighting(self, start: int, end: int, likeness: float) -> Sighting:
        last = len(self._ink) - 1
        # Where this document has nothing, the place lies between its neighbours.
        span = range(start, end) if start < end else range(max(start - 1, 0), min(start, last) + 1)
        page, share = None, span[0] / len(self._ink)
        regions = self._document.regions
        if regions and regions[-1].page > 1 and self._regions:
            pages = self._pages
            page = pages[span[0]]
            share = bisect_left(self._on_page[page], span[0]) / len(self._on_page[page])
            on_page = [place for place in span if pages[place] == page]
        else:
            on_page = list(span)
        for pieces, owners in ((self._document.words, self._words), (regions, self._regions)):
            chosen = sorted({owners[place] for place in on_page}) if owners else []
            if boxes := [box for _, box in _boxed(pieces[n] for n in chosen)]:
                # Where a source has only boxes of lines, each word repeats its line's.
                held = self._in_region_box if pieces is regions else self._in_word_box
                covered = sum(held[box] for box in set(boxes))
                exact = likeness == 100 and covered == end - start and len(boxes) == len(chosen)
                height = _line_height(pieces, chosen)
                merit = (2 if pieces is regions else 3, exact, start < end, likeness, end - start)
                return Sighting(self._document, page, share, boxes, height, exact, merit)
        return Sighting(self._document, page, share, [], 0, False, (page is not None, likeness))

    @lazy
    def _words(self) -> list[int]:
        return self._owners(self._document.words)

    @lazy
    def _regions(self) -> list[int]:
        return self._owners(self._document.regions)

    @lazy
    def _in_word_box(self) -> Counter[Box | None]:
        return Counter(self._document.words[owner].box for owner in self._words)

    @lazy
    def _in_region_box(self) -> Counter[Box | None]:
        return Counter(self._document.regions[owner].box for owner in self._regions)

    @lazy
    def _pages(self) -> list[int]:
        return [self._document.regions[owner].page for owner in self._regions]

    @lazy
    def _on_page(self) -> dict[int, list[int]]:
        """The places in the ink that each page holds."""
        places: dict[int, list[int]] = {}
        for place, page in enumerate(self._pages):
            places.setdefault(page, []).append(place)
        return places

    def _owners(self, pieces: Sequence[Word | Region]) -> list[int]:
        """For each code point of the ink, which piece it came from."""
        inks = [self._ink_of(piece.text) for piece in pieces]
        owners = [number for number, ink in enumerate(inks) for _ in ink]
        return [owners[place] for place in sources("".join(inks), self._ink)] if owners else []

    def _ink_of(self, text: str) -> str:
        return "".join(self._rules.normalise(text).split())


def _boxed(pieces: Iterable[Word | Region]) -> Iterator[tuple[str, Box]]:
    for piece in pieces:
        if (box := piece.box) and box[0] < box[2] and box[1] < box[3]:
            yield piece.text, box


def _line_height(pieces: Sequence[Word | Region], chosen: Sequence[int]) -> float:
    """From the neighbours too, since the place may be a full stop or a blot."""
    near = pieces[max(chosen[0] - _NEIGHBOURS, 0) : chosen[-1] + _NEIGHBOURS + 1]
    return median(
        min(right - left, (bottom - top) / (text.strip().count("\n") + 1))
        for text, (left, top, right, bottom) in _boxed(near)
    )

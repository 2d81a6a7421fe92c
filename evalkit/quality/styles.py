"""Groups pages into styles (Nagy and Sarkar, "Document Style Census for OCR") by their type."""

import math
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from evalkit.quality.typeface import LETTERS, Typeface
from evalkit.stats.arrays import Array

# These were set by trial; benchmarks/styles_quality.py judges them.
_SAME_STYLE, _NEAR_STYLE = 0.12, 0.18  # distances
_FEWEST_TO_FOUND = 8  # letters
_STRAY_PAGES, _STRAY_SHARE, _LEAST_HOST = 2, 0.05, 3  # the last in multiples of the strays
_BATCH, _EXEMPLARS, _BLOCK = 400, 6, 100  # pages


class Style(NamedTuple):
    name: str
    pages: list[int]
    """Their places among those given, the most typical first."""


def find_styles(faces: Sequence[Typeface | None]) -> list[Style]:
    """The styles, the largest first. A page with too little text is in none."""
    known = {place: face for place, face in enumerate(faces) if face}
    waiting = [place for place, face in known.items() if len(face.letters) >= _FEWEST_TO_FOUND]
    sparse = sorted(known.keys() - set(waiting))
    groups: list[list[int]] = []
    # Only a batch is compared pair by pair. The other pages join its groups, or wait for the next.
    while waiting:
        step = math.ceil(len(waiting) / _BATCH)
        found = _linked(known, waiting[::step])
        del waiting[::step]
        waiting = _join(known, waiting, found, _SAME_STYLE)
        groups += found
    groups = _without_strays(known, groups)
    _join(known, sparse, groups, _NEAR_STYLE)
    groups.sort(key=lambda pages: (-len(pages), min(pages)))
    return [Style(f"style {_letters(number)}", pages) for number, pages in enumerate(groups)]


def style_names(styles: Sequence[Style], count: int) -> list[str | None]:
    names = {page: style.name for style in styles for page in style.pages}
    return [names.get(page) for page in range(count)]


def _letters(number: int) -> str:
    """Not numbers, which would be taken for an order of quality."""
    rest, last = divmod(number, len(ascii_uppercase))
    return (_letters(rest - 1) if rest else "") + ascii_uppercase[last]


def distances(these: Sequence[Typeface], those: Sequence[Typeface]) -> Array:
    """How far the letters of one page are from their likes on the other.

    Only the nearer half count, since two pages need not have the same common letters.
    """
    found = np.empty((len(these), len(those)), np.float32)
    for left in range(0, len(those), _BLOCK):
        theirs, their_terms = _stacked(those[left : left + _BLOCK])
        for top in range(0, len(these), _BLOCK):
            ours, our_terms = _stacked(these[top : top + _BLOCK])
            squares = ours @ (-2 * theirs.T) + our_terms[:, None] + their_terms
            squares = squares.reshape(LETTERS, len(ours) // LETTERS, LETTERS, -1)
            one_way = _nearer_half(squares.min(axis=2))
            other_way = _nearer_half(squares.min(axis=0).swapaxes(0, 1))
            found[top : top + _BLOCK, left : left + _BLOCK] = np.minimum(one_way, other_way)
    return np.sqrt(np.maximum(found, 0))


def _stacked(faces: Sequence[Typeface]) -> tuple[Array, Array]:
    """Every page's first letter, then its second, and so on; their squared lengths, less noise."""
    letters = np.zeros((LETTERS, len(faces), faces[0].letters.shape[1]), np.float32)
    terms = np.full((LETTERS, len(faces)), np.inf, np.float32)
    for place, face in enumerate(faces):
        letters[: len(face.noise), place] = own = face.letters / np.float32(255)
        terms[: len(face.noise), place] = (own**2).sum(axis=1) - face.noise
    return letters.reshape(terms.size, -1), terms.ravel()


def _nearer_half(squares: Array) -> Array:
    half = (np.isfinite(squares).sum(axis=0) + 1) // 2
    counted = np.arange(LETTERS)[:, None, None] < half
    return np.asarray(np.sort(squares, axis=0).sum(axis=0, where=counted) / half)


def _linked(faces: dict[int, Typeface], pages: list[int]) -> list[list[int]]:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(pages) == 1:
        return [pages]
    own = [faces[page] for page in pages]
    apart = distances(own, own)
    tree = linkage(apart[np.triu_indices(len(pages), 1)], "average")
    labels = fcluster(tree, _SAME_STYLE, "distance")
    order = np.argsort((apart * (labels == labels[:, None])).sum(axis=1), kind="stable")
    return [[pages[n] for n in order[labels[order] == label]] for label in np.unique(labels)]


def _to_groups(faces: dict[int, Typeface], pages: list[int], groups: list[list[int]]) -> Array:
    """The mean distance from each page to the most typical pages of each group."""
    sizes = np.array([min(len(group), _EXEMPLARS) for group in groups])
    exemplars = [faces[page] for group in groups for page in group[:_EXEMPLARS]]
    apart = distances([faces[page] for page in pages], exemplars)
    return np.asarray(np.add.reduceat(apart, sizes.cumsum() - sizes, axis=1) / sizes)


def _join(
    faces: dict[int, Typeface], pages: list[int], groups: list[list[int]], limit: float
) -> list[int]:
    """Adds each page to its nearest group, and returns those that are beyond `limit` of all."""
    if not pages or not groups:
        return pages
    left: list[int] = []
    for page, apart in zip(pages, _to_groups(faces, pages, groups), strict=True):
        (groups[apart.argmin()] if apart.min() <= limit else left).append(page)
    return left


def _without_strays(faces: dict[int, Typeface], groups: list[list[int]]) -> list[list[int]]:
    """A few pages that are nearly like many others are their worn or over-inked ones."""
    groups = sorted(groups, key=len, reverse=True)
    if not (hosts := [group for group in groups if len(group) >= _LEAST_HOST]):
        return groups
    sizes = np.array([len(host) for host in hosts])
    room = np.minimum(np.maximum(_STRAY_PAGES, _STRAY_SHARE * sizes), sizes / _LEAST_HOST)
    to_hosts = _to_groups(faces, [group[0] for group in groups], hosts)
    for group, apart in reversed(list(zip(groups, to_hosts, strict=True))):
        apart[len(group) > room] = np.inf
        if apart.min() <= _NEAR_STYLE:
            hosts[apart.argmin()] += group
            group.clear()
    return [group for group in groups if group]

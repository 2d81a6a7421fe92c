"""How well styles match the books that real pages come from."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from statistics import fmean

import numpy as np

from benchmarks.harness import Row, data
from evalkit.formats.images import read_pages
from evalkit.quality.ink import separate
from evalkit.quality.styles import find_styles, style_names
from evalkit.quality.typeface import Typeface, typeface

SETS = {"old-books": ("binarized_300dpi/minimum/tiff", 1), "nubis": ("images", 4)}
"""Where the images are, and how many characters of a file's name give its book."""
TUNED_ON = {"a", "c", "e", "g", "i", "17b9", "1cz0", "1msc", "m35r"}
Pages = list[tuple[str, Typeface | None]]


def adjusted_rand(first: Sequence[object], second: Sequence[object]) -> float:
    """Hubert and Arabie's index, from the pairs that each grouping puts together."""
    pairs = np.triu_indices(len(first), 1)
    a, b = (np.equal.outer(*[np.array(each, str)] * 2)[pairs] for each in (first, second))
    chance = a.sum() * b.sum() / len(a)
    most = (a.sum() + b.sum()) / 2
    return 1.0 if most == chance else float(((a & b).sum() - chance) / (most - chance))


def _styles(pages: Pages) -> list[str | None]:
    return style_names(find_styles([face for _, face in pages]), len(pages))


def _match(pages: Pages) -> float:
    return adjusted_rand([book for book, _ in pages], _styles(pages))


def measure() -> Iterator[Row]:
    every: Pages = []
    for name, (folder, letters) in SETS.items():
        if not (home := data("real", name, folder)):
            yield Row("real pages: EVALKIT_TEST_DATA is not set", None)
            return
        files = sorted(home.iterdir())
        pages = [(f.name[:letters], typeface(separate(read_pages(f)[0].pixels))) for f in files]
        yield Row(f"{name}: adjusted Rand index", _match(pages), "", target="0.8")
        every += pages
    yield Row("both together", _match(every), "", target="0.8")
    yield Row("books tuned on", _match([page for page in every if page[0] in TUNED_ON]), "")
    held_out = [page for page in every if page[0] not in TUNED_ON]
    yield Row("books held out", _match(held_out), "", target="0.8")
    books = {book: [page for page in every if page[0] == book] for book, _ in every}
    for book, pages in books.items():
        yield Row(f"book {book} alone", len(set(_styles(pages)) - {None}), "styles", target="1")
    for few in (1, 3):
        apart = []
        for large, small in permutations(books.values(), 2):
            if len(large) > 3:
                names = _styles(large + small[-few:])
                apart.append(not set(names[: len(large)]) & set(names[len(large) :]) - {None})
        yield Row(f"a book and {few} of another's pages: kept apart", 100 * fmean(apart), "%")

"""Each engine's error, from the distances between outputs alone."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from evalkit.stats.arrays import Floats

Pair = tuple[int, int]

FEWEST_ENGINES = 3
CLOSE = 0.25
"""Two outputs are close if their distance is at most this share of the distance to another."""
_NEARLY_SAME = 0.002
_NOISE = 0.002
"""Added to a distance before its inverse is a weight."""
_FAR = 0.1
"""If even the closest two engines are this far apart, their errors fall on the same text."""
_GRAM = 3
_RUNAWAY = 2
"""Times the usual length of a page's texts."""


def families(distances: Mapping[Pair, float], programs: Sequence[str | None]) -> list[int]:
    """For each engine, the first of those that are so like it as to be one witness.

    They are settings of one program that are not far apart, or any two with nearly one output.
    """
    family = list(range(len(programs)))
    farthest = max(distances.values(), default=0)
    for (a, b), apart in distances.items():
        is_one_program = programs[a] is not None and programs[a] == programs[b]
        if apart <= (_FAR if is_one_program else min(_NEARLY_SAME, CLOSE * farthest)):
            kept, merged = sorted((family[a], family[b]))
            family = [kept if each == merged else each for each in family]
    return family


def additive_errors(distances: Mapping[Pair, float], engines: int) -> Floats:
    """If engines err independently, the distance between two is the sum of their errors."""
    from scipy.optimize import nnls

    apart = np.array(list(distances.values()))
    members = np.array([[n in pair for n in range(engines)] for pair in distances], float)
    weights = 1 / (apart + _NOISE)
    return np.asarray(nnls(members * weights[:, None], apart * weights)[0])


def strangeness(pages: Sequence[Sequence[str]], pairs: Sequence[Pair]) -> Floats:
    """Each engine's share of letter triples that no two engines agree on, on any of the pages."""
    grams = [
        [{text[n : n + _GRAM] for n in range(len(text) - _GRAM + 1)} for text in texts]
        for texts in pages
    ]
    attested = set[str]().union(*(page[a] & page[b] for page in grams for a, b in pairs))
    counts = np.array([[(len(own - attested), len(own)) for own in page] for page in grams]).sum(0)
    return np.asarray(counts[:, 0] / np.maximum(counts[:, 1], 1))


def estimate_errors(
    sizes: Floats, lengths: Floats, edits: Floats, pairs: Sequence[Pair], strange: Floats
) -> Floats:
    """Each engine's CER, or NaN. Rows are pages, and `pairs` are the independent ones.

    Two poor engines fail on the same letters, so by distances alone a good third one looks no
    better than they. As the closest pair gets farther apart, each distance is therefore shared out
    by whose text is stranger. A page that an engine gave no text for is all errors.
    """
    engines, read = lengths.shape[1], lengths > 0
    # Text that is missing, or runs away, is not strange, but is plainly that engine's own error.
    plain = np.abs(lengths - np.clip(lengths, sizes[:, None], _RUNAWAY * sizes[:, None]))
    distances, gaps = {}, {}
    for pair, own in zip(combinations(range(engines), 2), edits.T, strict=True):
        two = list(pair)
        both = read[:, two].all(1) & (sizes > 0)
        if pair in pairs and (size := sizes[both].sum()):
            distances[pair] = own[both].sum() / size
            gap = np.minimum(plain[both][:, two].sum(1), own[both]).sum() / size
            gaps[pair] = gap * _parts(plain[both][:, two].sum(0))
    blame, weight = np.zeros(engines), np.zeros(engines)
    for pair, apart in distances.items():
        two = list(pair)
        shares = (apart - gaps[pair].sum()) * _parts(strange[two])
        # Fluent text that is moved or added is not strange either. So no engine is blamed for
        # more than its distance to the nearest, and the rest falls on the other of the pair.
        nearest = [min(d for other, d in distances.items() if engine in other) for engine in pair]
        excess = np.maximum(shares - nearest, 0)
        blame[two] += (gaps[pair] + shares - excess + excess[::-1]) / (apart + _NOISE)
        weight[two] += 1 / (apart + _NOISE)
    errors = np.full(engines, np.nan)
    triangles = [
        three
        for three in combinations(range(engines), FEWEST_ENGINES)
        if all(pair in distances for pair in combinations(three, 2))
    ]
    if known := sorted({engine for three in triangles for engine in three}):
        overlap = min(min(distances.values()) / _FAR, 1)
        errors[known] = (1 - overlap) * additive_errors(distances, engines)[known]
        errors[known] += overlap * blame[known] / weight[known]
    lost = sizes @ ~read / sizes.sum()
    return np.where(read[sizes > 0].any(0), lost + (1 - lost) * errors, 1.0)


def _parts(weights: Floats) -> Floats:
    return weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))

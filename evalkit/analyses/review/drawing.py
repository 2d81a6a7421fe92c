"""One random order of all the pieces of a run's pages. Each round asks for the next of them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from evalkit.analyses.agreement.stats import additive_errors
from evalkit.analyses.review.pieces import Page, cut_page, edges, flat
from evalkit.scoring.rules import Rules
from evalkit.stats.arrays import Floats

Outputs = Mapping[str, Mapping[str, str]]
"""The text of each engine, by sample."""

VERSION = 1
"""Raise it whenever the pieces or their order could change."""
_PAGES_TO_RANK = 200
_BEHIND_TIMES, _BEHIND_POINTS = 3, 0.1
"""An engine contends unless it seems this far behind the second. Agreement can mislead."""
_TWINS, _FULLER = 0.001, 1.2
"""Engines this near count as one. One with so many times the others' text may alone have it all."""
_MOST_CONTENDERS = 5
_FAR_APART = 0.1
_OF_CONTENDERS, _OF_OTHERS = 0.7, 0.15
"""The attention that a pair gets, where the two likeliest leaders get 1."""
_UNDISPUTED = 0.1


@dataclass(frozen=True)
class Draw:
    id: str
    sample: str
    before: str
    after: str
    texts: list[str]
    """Of each engine."""
    starts: list[int]
    """Where each lies in that engine's page, in code points."""
    edges: Sequence[str]
    """The spaces that `texts` have around a reading."""
    weight: float
    next_key: float | None
    """Pieces come by rising key, an exponential draw over their weight. The last has no next."""


@dataclass(frozen=True)
class Drawing:
    id: str
    rules: dict[str, Any]
    samples: list[str]
    engines: list[str]
    """The likeliest leader first."""
    contenders: int
    digests: list[str]
    lengths: list[int]
    span: list[int]
    """The length by the shortest reading of every piece, and by the longest."""
    totals: list[int]
    """The edit distance of each of `pairs`."""
    scales: list[float]
    """For each pair, the most that a piece's distance is of its weight."""
    disputed: int
    weight_of_character: float
    """The least, in an undisputed line."""
    draws: list[Draw]
    """As far as any round has asked."""

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.engines)), 2))

    def readings(self, draw: Draw) -> set[str]:
        return {text.strip() for text in draw.texts[: self.contenders]}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Drawing:
        return cls(**{**stored, "draws": [Draw(**draw) for draw in stored["draws"]]})


def name_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:10]


def digest_of(outputs: Outputs, engine: str, samples: Sequence[str]) -> str:
    return name_of([outputs.get(sample, {}).get(engine) for sample in samples])


def contending(outputs: Outputs, rules: Rules) -> tuple[list[str], int]:
    """The engines by their likely error, and how many of them could be the best."""
    pages = list(outputs.values())[:: max(1, len(outputs) // _PAGES_TO_RANK)]
    texts = {label: [flat(page[label], rules) for page in pages] for label in pages[0]}
    labels, size = list(texts), len(texts)
    length = max(sum(map(len, each)) for each in texts.values()) or 1
    apart = {
        (one, other): float(_distances(texts[labels[one]], texts[labels[other]]).sum()) / length
        for one, other in combinations(range(size), 2)
    }
    if size == 2 or min(apart.values()) > _FAR_APART:
        # Distances cannot tell which is better, but misreading makes new words.
        words = {label: " ".join(texts[label]).split() for label in labels}
        labels.sort(key=lambda label: (len(set(words[label])) + 1) / (len(words[label]) + 1))
        return labels, min(size, _MOST_CONTENDERS)
    errors = additive_errors(apart, size)
    first, *others = ranked = np.argsort(errors.round(9), kind="stable").tolist()
    second = next((n for n in others if apart[min(first, n), max(first, n)] > _TWINS), first)
    contends = errors <= _BEHIND_TIMES * errors[second] + _BEHIND_POINTS
    sizes = np.array([sum(map(len, texts[label])) for label in labels])
    contends |= sizes > _FULLER * sizes[contends].max()
    ranked.sort(key=lambda number: not contends[number])
    return [labels[number] for number in ranked], min(int(contends.sum()), _MOST_CONTENDERS)


def _distances(first: Sequence[Any], second: Sequence[Any]) -> Any:
    # With a hint, time grows with the number of errors rather than the square of the length.
    return cpdist(first, second, scorer=Levenshtein.distance, score_hint=0)


class Frame:
    """All the pieces, each with the weight that it is drawn with."""

    def __init__(self, outputs: Outputs, rules: Rules) -> None:
        self._outputs, self._rules, self._samples = outputs, rules, list(outputs)
        self.engines, self.contenders = contending(outputs, rules)
        self._digests = [digest_of(outputs, label, self._samples) for label in self.engines]
        pairs = list(combinations(range(len(self.engines)), 2))
        measured = [self._measure(sample, pairs) for sample in self._samples]
        self._firsts = np.cumsum([0, *(each.shape[1] for each in measured)])
        self._lengths, self._distances = np.split(np.hstack(measured), [len(self.engines)])
        contend = np.array([second < self.contenders for _, second in pairs])
        self._disputed = self._distances[contend].any(axis=0)
        attention = np.where(contend, _OF_CONTENDERS, _OF_OTHERS)
        attention[0] = 1
        weights: Floats = np.zeros(len(self._disputed))
        for share, distances in zip(attention, self._distances, strict=True):
            weights = np.maximum(weights, share * distances / max(distances.sum(), 1))
        plain = self._lengths[0] * ~self._disputed
        mass = (weights[self._disputed].sum() or 1) * _UNDISPUTED / (1 - _UNDISPUTED)
        self._of_character = float(mass / max(plain.sum(), 1))
        self._weights = np.maximum(weights, plain * self._of_character)

    def page(self, sample: str) -> Page:
        texts = [self._outputs[sample][label] for label in self.engines]
        return cut_page(texts, self.contenders, self._rules)

    def _measure(self, sample: str, pairs: list[tuple[int, int]]) -> Any:
        page = self.page(sample)
        pieces = [page.pieces(text) for text in range(len(self.engines))]
        distances = [_distances(pieces[one], pieces[other]) for one, other in pairs]
        return np.vstack([np.diff(page.cuts), *distances]).astype(np.int32)

    def id(self, seed: int) -> str:
        rules = self._rules.to_json()
        return name_of(VERSION, seed, rules, self._samples, self.engines, self._digests)

    def draw(self, count: int, seed: int) -> Drawing:
        """The first `count` pieces. The same texts, rules and seed give the same order."""
        name, pieces = self.id(seed), np.flatnonzero(self._weights)
        weights = self._weights[pieces]
        keys = np.random.default_rng(int(name, 16)).exponential(size=len(pieces)) / weights
        order = np.argsort(keys)[: count + 1]
        return Drawing(
            name,
            self._rules.to_json(),
            self._samples,
            self.engines,
            self.contenders,
            self._digests,
            self._lengths.sum(axis=1).tolist(),
            [int(self._lengths.min(axis=0).sum()), int(self._lengths.max(axis=0).sum())],
            self._distances.sum(axis=1).tolist(),
            [float((each[pieces] / weights).max(initial=0)) for each in self._distances],
            int(self._disputed.sum()),
            self._of_character,
            list(self._draws(name, pieces[order[:count]].tolist(), keys[order[1:]].tolist())),
        )

    def _draws(self, name: str, pieces: list[int], keys: list[float]) -> Iterator[Draw]:
        pages: dict[str, Page] = {}
        for position, (piece, key) in enumerate(zip(pieces, [*keys, None], strict=False), 1):
            index = int(np.searchsorted(self._firsts, piece, "right")) - 1
            sample, number = self._samples[index], piece - int(self._firsts[index])
            page = pages[sample] = pages.get(sample) or self.page(sample)
            texts = [page.piece(text, number) for text in range(len(self.engines))]
            guide = page.guides[number]
            context, starts = page.context(guide, number), page.starts(number)
            weight = float(self._weights[piece])
            yield Draw(
                f"{name}-{position}",
                sample,
                *context,
                texts,
                starts,
                edges(texts[guide]),
                weight,
                key,
            )

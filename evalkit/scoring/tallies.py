"""What ISRI's character and word tables are made from, added up page by page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, pairwise
from typing import Any, Self

from evalkit.scoring.pair import Pair
from evalkit.scoring.rules import REJECT
from evalkit.scoring.subsequence import missed_places
from evalkit.scoring.suspects import suspects


class _Counters:
    """Counters by name, which add up, and pass through JSON."""

    def to_json(self) -> dict[str, list[tuple[Any, int]]]:
        return {name: list(counter.items()) for name, counter in vars(self).items()}

    def absorbing(self, stored: Iterable[Mapping[str, Iterable[tuple[Any, int]]]]) -> Self:
        for name, items in chain.from_iterable(part.items() for part in stored):
            counter = getattr(self, name)
            for key, count in items:
                key = tuple(key) if isinstance(key, list) else key
                counter[key] = counter.get(key, 0) + count
        return self


class CharacterTallies(_Counters):
    def __init__(self) -> None:
        self.characters: Counter[str] = Counter()
        self.missed: Counter[str] = Counter()
        self.confusions: Counter[tuple[str, str, bool, int, int]] = Counter()
        """Runs of errors: truth, output, whether it holds a mark, and the length of each side."""
        self.marks: Counter[str] = Counter()

    def add(self, pair: Pair) -> None:
        truth, output, _, uncounted = pair.alignment
        self.characters.update(truth)
        self.characters.subtract(uncounted)
        self.missed.update(pair.alignment.unmatched_truth())
        marks = self._add_marks(pair) if pair.rules.has_marks else set()
        self.confusions.update(
            (
                "".join(truth[start:end]),
                "".join(output[low:high]),
                not marks.isdisjoint(range(low, high)),
                end - start,
                high - low,
            )
            for start, end, low, high in pair.alignment.errors()
        )

    def _add_marks(self, pair: Pair) -> set[int]:
        output, rejects = pair.output, set()
        if REJECT in output:
            rejects = {j for j, character in enumerate(output) if character == REJECT}
        suspected = suspects(pair) - rejects
        self.marks["reject_characters"] += len(rejects)
        if suspected:
            wrong = pair.alignment.wrong()
            self.marks["suspect_markers"] += len(suspected)
            self.marks["false_marks"] += sum(not wrong[j] for j in suspected)
        return rejects | suspected


class WordTallies(_Counters):
    def __init__(self) -> None:
        self.words: Counter[str] = Counter()
        self.missed: Counter[str] = Counter()
        self.distinct_missed: Counter[int] = Counter()
        self.distinct: Counter[int] = Counter()
        """The non-stopwords of each page, by how often they occur on it."""
        self.pages: Counter[int] = Counter()
        self.found_runs: Counter[int] = Counter()
        """Pages, and unbroken runs of found words, by their number of words."""

    def add(self, pair: Pair) -> None:
        lower = pair.rules.without_case
        truth = lower(pair.word_alignment.truth)
        places = missed_places(truth, lower(pair.word_alignment.output))
        lost = [truth[i] for i in places]
        self.words.update(truth)
        self.missed.update(lost)
        stopwords = pair.rules.listed_words
        occurs = Counter([word for word in truth if word not in stopwords])
        self.distinct.update(occurs.values())
        self.distinct_missed.update(n for word, n in Counter(lost).items() if n == occurs.get(word))
        self.pages[len(truth)] += 1
        self.found_runs.update(b - a - 1 for a, b in pairwise([-1, *places, len(truth)]))

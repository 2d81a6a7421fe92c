"""What ISRI's character and word tables are made from, added up page by page."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Generic, TypeVar

from evalkit.scoring.judging import suspects
from evalkit.scoring.rules import REJECT
from evalkit.scoring.subsequence import missed_places

if TYPE_CHECKING:
    from evalkit.scoring.score import Score

K = TypeVar("K")


@dataclass
class Tally(Generic[K]):
    """How often each thing occurred in the truth, and how often it was missed."""

    count: Counter[K] = field(default_factory=Counter)
    missed: Counter[K] = field(default_factory=Counter)


class CharacterTallies:
    def __init__(self) -> None:
        self.characters: Tally[str] = Tally()
        self.confusions: Counter[tuple[str, str, bool, int, int]] = Counter()
        """Runs of errors: truth, output, whether it holds a mark, and the length of each side."""
        self.rejects = self.suspects = self.false_marks = 0

    def add(self, score: Score) -> None:
        truth, output, edits, uncounted = score.alignment
        self.characters.count.update(truth)
        self.characters.count.subtract(uncounted)
        self.characters.missed.update([truth[i] for kind, i, _ in edits if kind != "insert"])
        marks = self._add_marks(score) if score.rules.name == "isri" else set()
        self.confusions.update(
            (
                "".join(truth[start:end]),
                "".join(output[low:high]),
                not marks.isdisjoint(range(low, high)),
                end - start,
                high - low,
            )
            for start, end, low, high in score.alignment.errors()
        )

    def _add_marks(self, score: Score) -> set[int]:
        output, rejects = score.output, set()
        if REJECT in output:
            rejects = {j for j, character in enumerate(output) if character == REJECT}
        suspected = suspects(score) - rejects
        self.rejects += len(rejects)
        if suspected:
            wrong = score.alignment.wrong()
            self.suspects += len(suspected)
            self.false_marks += sum(not wrong[j] for j in suspected)
        return rejects | suspected


class WordTallies:
    def __init__(self, stopwords: set[str]) -> None:
        self.stopwords = stopwords
        self.words: Tally[str] = Tally()
        self.distinct: Tally[int] = Tally()
        """The non-stopwords of each page, by how often they occur on it."""
        self.pages: Counter[int] = Counter()
        self.found_runs: Counter[int] = Counter()
        """Pages, and unbroken runs of found words, by their number of words."""

    def add(self, score: Score) -> None:
        lower = score.rules.without_case
        truth = lower(score.word_alignment.truth)
        places = missed_places(truth, lower(score.word_alignment.output))
        lost = [truth[i] for i in places]
        self.words.count.update(truth)
        self.words.missed.update(lost)
        occurs = Counter([word for word in truth if word not in self.stopwords])
        self.distinct.count.update(occurs.values())
        self.distinct.missed.update(n for word, n in Counter(lost).items() if n == occurs.get(word))
        self.pages[len(truth)] += 1
        self.found_runs.update(b - a - 1 for a, b in pairwise([-1, *places, len(truth)]))
